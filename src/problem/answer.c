#include "problem/answer.h"

#include "problem/utf8.h"

typedef struct Group {
    sv_field field;
    const sv_field **end; /* where the next member is linked */
    GroupStyle style;
    struct Group *outer;
} Group;

/* ---- Fields ---- */

void say(Job *job, const char *plain) {
    if (!job->options->json && job->open->style != HIDDEN_LIST)
        text_add(job->in.ctx, &job->plain, plain);
}

const char *labelled(Job *job, const char *key) {
    say(job, job->plain.count ? " " : "");
    say(job, key);
    say(job, " ");
    return key;
}

static sv_field *append(Job *job, sv_field *field, const char *plain) {
    Group *group = job->open;
    if (group->style == BRACKETED_LIST && group->field.first)
        say(job, ", ");
    say(job, plain);
    *group->end = field;
    group->end = &field->next;
    return field;
}

static sv_field *new_field(Job *job, sv_field_kind kind, const char *key, const char *text) {
    sv_field *field = NEW(job->in.ctx, sv_field);
    *field = (sv_field){.kind = text ? kind : SV_FIELD_NULL, .key = key, .text = text};
    return field;
}

sv_field *put_string(Job *job, const char *key, const char *text) {
    return append(job, new_field(job, SV_FIELD_STRING, key, text), text ? text : "none");
}

sv_field *put_literal(Job *job, const char *key, const char *text) {
    return append(job, new_field(job, SV_FIELD_LITERAL, key, text), text ? text : "");
}

void open_group(Job *job, const char *key, GroupStyle style) {
    Group *group = NEW(job->in.ctx, Group);
    *group = (Group){{.kind = style == BARE_OBJECT ? SV_FIELD_OBJECT : SV_FIELD_LIST, .key = key},
                     &group->field.first,
                     style,
                     job->open};
    if (job->open)
        append(job, &group->field, style == BRACKETED_LIST ? "[" : "");
    job->open = group;
}

void close_group(Job *job) {
    say(job, job->open->style == BRACKETED_LIST ? "]" : "");
    job->open = job->open->outer;
}

const sv_field *fields_of(const Job *job) {
    return &job->whole->field;
}

const sv_field *sv_field_named(const sv_field *object, const char *key) {
    const sv_field *member = object && key && object->kind == SV_FIELD_OBJECT ? object->first : NULL;
    while (member && strcmp(member->key, key) != 0)
        member = member->next;
    return member;
}

/* ---- Expressions ---- */

static const char *spelled_or_null(const Job *job, sv_expr *expr, Place place) {
    sv_language language = job->options->language;
    if (!job->options->as_code || place == AS_PROBLEM_TEXT)
        return sv_print(job->ctx, expr);
    if (place == ON_THE_HOST && language == SV_TRITON)
        language = SV_PYTHON;
    if (place == AS_NAME)
        return sv_name_in(job->ctx, sv_symbol_name(expr), language);
    return (place == IN_KERNEL ? sv_print_as : sv_print_without_facts)(job->ctx, expr, language);
}

const char *spelled(Job *job, sv_expr *expr, Place place) {
    const char *text = spelled_or_null(job, expr, place);
    need_of_rest(job, text);
    return text;
}

void put_expr(Job *job, const char *key, sv_expr *expr, Place place) {
    put_string(job, key, expr ? spelled(job, expr, place) : NULL)->expr = expr;
}

void put_exprs(Job *job, const char *key, sv_list exprs, Place place) {
    open_group(job, key, BRACKETED_LIST);
    for (size_t i = 0; i < exprs.count; i++)
        put_expr(job, NULL, exprs.items[i], place);
    close_group(job);
}

void put_unless_empty(Job *job, const char *lead, const char *key, sv_list exprs, Place place) {
    uint32_t length = job->plain.count;
    say(job, lead);
    put_exprs(job, key, exprs, place);
    job->plain.count = exprs.count ? job->plain.count : length;
}

void put_definitions(Job *job, const char *key, sv_definitions definitions, Place place) {
    open_group(job, key, BRACKETED_LIST);
    for (size_t i = 0; i < definitions.count; i++) {
        const char *name =
            spelled(job, definitions.items[i].symbol, place == AS_PROBLEM_TEXT ? place : AS_NAME);
        put_string(
            job, NULL,
            format_string(job->in.ctx, "%s = %s", name, spelled(job, definitions.items[i].value, place)));
    }
    close_group(job);
}

/* ---- Guards ---- */

void put_guard(Job *job, const char *key, const sv_guard_info *guard) {
    put_expr(job, key, guard->condition, BEFORE_KERNEL);
}

static void put_guards(Job *job, const char *key, sv_guard_list guards) {
    open_group(job, key, BRACKETED_LIST);
    for (size_t i = 0; i < guards.count; i++)
        put_guard(job, NULL, guards.items[i]);
    close_group(job);
}

static void put_pin(Job *job, const sv_pin *pin) {
    if (job->open == job->whole)
        open_group(job, "pinned", BARE_LIST);
    open_group(job, NULL, BARE_OBJECT);
    say(job, "; ");
    put_string(job, "size", spelled_or_null(job, pin->size, AS_NAME))->expr = pin->size;
    say(job, " is pinned to ");
    put_literal(job, "value", sv_print(job->ctx, pin->value))->expr = pin->value;
    put_guards(job, labelled(job, "by"), pin->guards);
    close_group(job);
}

static void put_new_guards(Job *job) {
    sv_guard_list guards;
    need_of_rest(job, sv_guards(job->ctx, job->guard_mark, &guards) == SV_OK);
    say(job, "  #");
    put_guards(job, labelled(job, "guards"), guards);
    for (size_t i = 0; i < guards.count; i++)
        for (size_t k = 0; k < guards.items[i]->pin_count; k++)
            put_pin(job, &guards.items[i]->pins[k]);
}

/* ---- JSON ---- */

static void write_string(Context *ctx, Text *json, const char *text) {
    text_add(ctx, json, "\"");
    for (const char *end = text; *end; text = ++end) {
        while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\' && utf8_length(end))
            end += utf8_length(end);
        text_add_span(ctx, json, text, (size_t)(end - text));
        if (!*end)
            break;
        if (*end == '"' || *end == '\\')
            text_format(ctx, json, "\\%c", *end);
        else
            text_format(ctx, json, "\\u%04x", (unsigned char)*end < ' ' ? (unsigned char)*end : 0xFFFDU);
    }
    text_add(ctx, json, "\"");
}

static void write_field(Context *ctx, Text *json, const sv_field *field) {
    if (field->key) {
        write_string(ctx, json, field->key);
        text_add(ctx, json, ": ");
    }
    if (field->kind == SV_FIELD_STRING) {
        write_string(ctx, json, field->text);
    } else if (field->kind == SV_FIELD_LIST || field->kind == SV_FIELD_OBJECT) {
        text_add(ctx, json, field->kind == SV_FIELD_LIST ? "[" : "{");
        for (const sv_field *member = field->first; member; member = member->next) {
            write_field(ctx, json, member);
            text_add(ctx, json, member->next ? ", " : "");
        }
        text_add(ctx, json, field->kind == SV_FIELD_LIST ? "]" : "}");
    } else {
        text_add(ctx, json, field->text ? field->text : "null");
    }
}

/* ---- The whole answer ---- */

/* A failed statement has no `op`. */
void start_answer(Job *job) {
    job->open = NULL;
    open_group(job, NULL, BARE_OBJECT);
    job->whole = job->open;
    put_literal(job, "line", digits_of(job->in.ctx, job->statement->line));
    if (job->options->names_file)
        put_string(job, "file", job->options->file);
    if (job->op)
        put_string(job, "op", job->op);
    job->plain.count = 0;
}

const char *finish_answer(Job *job) {
    if (sv_guard_mark(job->ctx) > job->guard_mark)
        put_new_guards(job);
    if (job->options->json)
        write_field(job->in.ctx, &job->plain, fields_of(job));
    text_add(job->in.ctx, &job->plain, "\n");
    return job->plain.items;
}
