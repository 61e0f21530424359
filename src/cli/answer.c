/* Nothing here formats or flushes, which would cost as much as a small query does. A failed write sticks to
 * the stream, and main() reports it. */
#include "answer.h"

#include "utf8.h"

static void put_span(const char *start, size_t length) {
    (void)fwrite(start, 1, length, stdout);
}

static void put(const char *text) {
    (void)fputs(text, stdout);
}

static void put_count(size_t count) {
    char digits[3 * sizeof count];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + count % 10);
        count /= 10;
    } while (count);
    put_span(digits + start, sizeof digits - start);
}

/* The length of the start of `text` that JSON takes as it is. */
static size_t unescaped_length(const char *text) {
    const char *end = text;
    while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\' && utf8_length(end))
        end += utf8_length(end);
    return (size_t)(end - text);
}

static void put_escaped(unsigned char byte) {
    if (byte == '"' || byte == '\\')
        printf("\\%c", byte);
    else
        printf("\\u%04x", byte < ' ' ? byte : 0xFFFDU);
}

static void put_json_string(const char *text) {
    put("\"");
    while (*text) {
        size_t length = unescaped_length(text);
        put_span(text, length);
        text += length;
        if (*text)
            put_escaped((unsigned char)*text++);
    }
    put("\"");
}

static void put_key(const char *key) {
    put(", \"");
    put(key);
    put("\": ");
}

static void begin_object(const Output *output, const Statement *statement) {
    put("{\"line\": ");
    put_count(statement->line);
    if (output->names_files)
        answer_string(output, "file", statement->file);
}

void answer_begin(const Output *output, const Statement *statement, const char *operation) {
    if (!output->is_json)
        return;
    begin_object(output, statement);
    answer_string(output, "op", operation);
}

void answer_string(const Output *output, const char *key, const char *value) {
    if (output->is_json) {
        put_key(key);
        put_json_string(value);
    } else {
        put(value);
    }
}

void answer_integer(const Output *output, const char *key, const char *digits) {
    if (output->is_json)
        put_key(key);
    if (digits || output->is_json)
        put(digits ? digits : "null");
}

void answer_punctuation(const Output *output, const char *punctuation) {
    if (!output->is_json)
        put(punctuation);
}

void answer_end(const Output *output) {
    put(output->is_json ? "}\n" : "\n");
}

void answer_error(const Output *output, const Statement *statement, const char *message) {
    if (!output->is_json)
        return;
    begin_object(output, statement);
    answer_string(output, "error", message);
    answer_end(output);
}
