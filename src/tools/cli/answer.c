/* Nothing here formats or flushes, which would cost as much as a small query does. A failed write sticks to
 * the stream, and main() reports it. */
#include "answer.h"

#include "utf8.h"

const char *spell_expr(const Output *output, sv_expr *expr) {
    return output->has_language ? sv_print_as(output->ctx, expr, output->language)
                                : sv_print(output->ctx, expr);
}

const char *spell_without_facts(const Output *output, sv_expr *expr) {
    return output->has_language ? sv_print_without_facts(output->ctx, expr, output->language)
                                : sv_print(output->ctx, expr);
}

const char *spell_name(const Output *output, const sv_expr *symbol) {
    const char *name = sv_symbol_name(symbol);
    return output->has_language ? sv_name_in(output->ctx, name, output->language) : name;
}

const char *spell_guard(const Output *output, const sv_guard_info *guard) {
    const char *text = guard ? spell_without_facts(output, guard->condition) : NULL;
    if (text)
        return text;
    return output->has_language && (output->language == SV_C || output->language == SV_CPP) ? "0" : "False";
}

static void put_span(const Output *output, const char *start, size_t length) {
    if (!output->is_silent)
        (void)fwrite(start, 1, length, stdout);
}

static void put(const Output *output, const char *text) {
    if (!output->is_silent)
        (void)fputs(text, stdout);
}

char *write_count(char *start, size_t count) {
    char *end = start + 1;
    for (size_t rest = count; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > start; count /= 10)
        *--digit = (char)('0' + count % 10);
    return end;
}

static void put_count(const Output *output, size_t count) {
    char digits[3 * sizeof count];
    put_span(output, digits, (size_t)(write_count(digits, count) - digits));
}

/* The length of the start of `text` that JSON takes as it is. */
static size_t unescaped_length(const char *text) {
    const char *end = text;
    while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\' && utf8_length(end))
        end += utf8_length(end);
    return (size_t)(end - text);
}

static void put_escaped(const Output *output, unsigned char byte) {
    char escape[8];
    if (byte == '"' || byte == '\\')
        (void)snprintf(escape, sizeof escape, "\\%c", byte);
    else
        (void)snprintf(escape, sizeof escape, "\\u%04x", byte < ' ' ? byte : 0xFFFDU);
    put(output, escape);
}

static void put_json_string(const Output *output, const char *text) {
    put(output, "\"");
    while (*text) {
        size_t length = unescaped_length(text);
        put_span(output, text, length);
        text += length;
        if (*text)
            put_escaped(output, (unsigned char)*text++);
    }
    put(output, "\"");
}

/* Starts a member of the object, or with no key an element of the open list. */
static void put_key(const Output *output, const char *key) {
    if (key && output->is_json) {
        put(output, ", \"");
        put(output, key);
        put(output, "\": ");
    } else if (!key && !*output->starts_list) {
        put(output, ", ");
    }
    *output->starts_list = false;
}

static void begin_object(const Output *output, const Statement *statement) {
    put(output, "{\"line\": ");
    put_count(output, statement->line);
    if (output->names_files)
        answer_string(output, "file", statement->file);
}

void answer_begin(const Output *output, const Statement *statement, const char *operation) {
    if (output->shows_checks) {
        put(output, statement->file);
        put(output, ":");
        put_count(output, statement->line);
        put(output, ": ");
    }
    if (!output->is_json)
        return;
    begin_object(output, statement);
    answer_string(output, "op", operation);
}

static void put_string(const Output *output, const char *value) {
    if (!value)
        put(output, output->is_json ? "null" : "none");
    else if (output->is_json)
        put_json_string(output, value);
    else
        put(output, value);
}

void answer_string(const Output *output, const char *key, const char *value) {
    put_key(output, key);
    put_string(output, value);
}

void answer_list_open(const Output *output, const char *key) {
    put_key(output, key);
    put(output, "[");
    *output->starts_list = true;
}

void answer_list_close(const Output *output) {
    put(output, "]");
    *output->starts_list = false;
}

void answer_object_open(const Output *output, const char *key, const char *value) {
    if (output->is_json) {
        put_key(output, NULL);
        put(output, "{");
        put_json_string(output, key);
        put(output, ": ");
    }
    (output->is_json ? put_json_string : put)(output, value);
}

void answer_object_close(const Output *output) {
    put(output, output->is_json ? "}" : "");
}

void answer_list(const Output *output, const char *key, const char *const *items, size_t count) {
    answer_list_open(output, key);
    for (size_t i = 0; i < count; i++)
        answer_string(output, NULL, items[i]);
    answer_list_close(output);
}

void answer_integer(const Output *output, const char *key, const char *digits) {
    put_key(output, key);
    if (digits || output->is_json)
        put(output, digits ? digits : "null");
}

void answer_punctuation(const Output *output, const char *punctuation) {
    if (!output->is_json)
        put(output, punctuation);
}

static void put_guards(const Output *output, const char *key, sv_guard_list guards) {
    answer_list_open(output, key);
    for (size_t i = 0; i < guards.count; i++)
        answer_string(output, NULL, spell_guard(output, guards.items ? guards.items[i] : NULL));
    answer_list_close(output);
}

static void put_pin(const Output *output, const sv_pin *pin, bool is_first) {
    if (output->is_json)
        put(output, is_first ? ", \"pinned\": [{\"size\": " : ", {\"size\": ");
    answer_punctuation(output, "; ");
    put_string(output, spell_name(output, pin->size));
    answer_punctuation(output, " is pinned to ");
    answer_integer(output, "value", sv_print(output->ctx, pin->value));
    answer_punctuation(output, " by ");
    put_guards(output, "by", pin->guards);
    put(output, output->is_json ? "}" : "");
}

static void put_new_guards(const Output *output) {
    sv_guard_list guards;
    if (sv_guards(output->ctx, output->guard_mark, &guards) != SV_OK)
        guards = (sv_guard_list){NULL, 1};
    answer_punctuation(output, "  # guards ");
    put_guards(output, "guards", guards);
    size_t pins = 0;
    for (size_t i = 0; guards.items && i < guards.count; i++)
        for (size_t k = 0; k < guards.items[i]->pin_count; k++)
            put_pin(output, &guards.items[i]->pins[k], pins++ == 0);
    put(output, pins && output->is_json ? "]" : "");
}

void answer_end(const Output *output) {
    if (sv_guard_mark(output->ctx) > output->guard_mark)
        put_new_guards(output);
    put(output, output->is_json ? "}\n" : "\n");
}

void answer_error(const Output *output, const Statement *statement, const char *message) {
    if (!output->is_json)
        return;
    begin_object(output, statement);
    answer_string(output, "error", message);
    answer_end(output);
}
