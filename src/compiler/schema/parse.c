/* Reads [NAMESPACE::]NAME[.OVERLOAD](ARGUMENT, ..., *, ARGUMENT, ...) -> RETURNS.
 * An argument is TYPE NAME[=DEFAULT], and a type is BASE[(ALIASING)] with any `?`, `[]` and `[N]` after it.
 */
#include <stdlib.h>
#include <string.h>

#include "compiler/schema/schema.h"
#include "syntax/scan.h"

enum { MOST_SUFFIXES = 8, MOST_LENGTH_DIGITS = 6 };

/* ---- Types ---- */

static void read_alias_set(Scanner *scanner, Text *text) {
    for (const char *joint = ""; !*joint || scan_accept(scanner, joint); joint = "|")
        text_format(scanner->ctx, text, "%s%s", joint,
                    scan_word(scanner, "the name of an alias set, such as `a`"));
}

/* After the bracket: a, a!, a|b or a -> * */
static void read_aliasing(Scanner *scanner, Parameter *parameter) {
    Text text = {0};
    read_alias_set(scanner, &text);
    parameter->is_written = scan_accept(scanner, "!");
    text_add(scanner->ctx, &text, parameter->is_written ? "!" : "");
    if (scan_accept(scanner, "->")) {
        bool is_wildcard = scan_accept(scanner, "*");
        text_add(scanner->ctx, &text, is_wildcard ? " -> *" : " -> ");
        if (!is_wildcard)
            read_alias_set(scanner, &text);
    }
    scan_expect(scanner, ")", "`)` after the alias mark");
    parameter->aliasing = text.items;
}

static uint32_t read_list_length(Scanner *scanner) {
    size_t digits = digit_count(scanner->cursor);
    if (*scanner->cursor == '0' || digits > MOST_LENGTH_DIGITS)
        scan_fail(scanner, "a length from 1 to 999999");
    uint32_t length = (uint32_t)strtoul(scan_take(scanner, digits), NULL, 10);
    scan_expect(scanner, "]", "`]`");
    return length;
}

static const SchemaType *new_type(Context *ctx, SchemaType draft) {
    SchemaType *type = NEW(ctx, SchemaType);
    *type = draft;
    return type;
}

static const SchemaType *read_suffix(Scanner *scanner, const SchemaType *element) {
    SchemaType type = {.form = *scanner->cursor == '[' ? TYPE_LIST : TYPE_OPTIONAL, element->base, element};
    scan_skip(scanner, 1);
    type.length = type.form == TYPE_LIST ? read_list_length(scanner) : 0;
    type.shape = format_string(scanner->ctx, "%s%s", element->shape, type.form == TYPE_LIST ? "[]" : "?");
    return new_type(scanner->ctx, type);
}

static Parameter read_type(Scanner *scanner) {
    Context *ctx = scanner->ctx;
    Parameter parameter = {.offset = scan_offset(scanner)};
    const char *name = scan_word(scanner, "a type");
    const BaseType *base = base_type_named(name);
    if (!base)
        fail_at(ctx, parameter.offset, SV_ERROR_SYNTAX, "unknown type `%.100s`", name);
    parameter.type = new_type(ctx, (SchemaType){.base = base, .shape = base->name});
    if (is_tensor_like(&parameter) && scan_accept(scanner, "("))
        read_aliasing(scanner, &parameter);
    for (int count = 0; *scanner->cursor == '?' || *scanner->cursor == '['; count++) {
        if (count == MOST_SUFFIXES)
            fail_at(ctx, scan_offset(scanner), SV_ERROR_LIMIT, "a type has at most %d lists and optionals",
                    count);
        parameter.type = read_suffix(scanner, parameter.type);
    }
    return parameter;
}

/* ---- Defaults: those that Python reads with the same meaning, and names ---- */

static size_t string_length(Scanner *scanner) {
    const char *end = scanner->cursor + 1;
    for (; *end != *scanner->cursor; end += *end == '\\' ? 2 : 1) {
        if ((unsigned char)*end < ' ')
            scan_fail(scanner, "this string to end on its line, with no control character");
        if (*end == '\\' && (!end[1] || !strchr("\\'\"abfnrtv", end[1])))
            fail_at(scanner->ctx, (size_t)(end - scanner->text), SV_ERROR_SYNTAX, "unknown escape");
    }
    return (size_t)(end + 1 - scanner->cursor);
}

/* 0 if there is none. */
static size_t number_length(const char *start) {
    const char *digits = start + (*start == '-');
    const char *end = digits + digit_count(digits);
    if (starts_with(digits, "inf") && word_length(digits) == strlen("inf"))
        return (size_t)(digits - start) + strlen("inf");
    if (end - digits > 1 && *digits == '0')
        return 0;
    bool has_digits = end > digits || (*end == '.' && is_digit(end[1]));
    end += *end == '.' ? 1 + digit_count(end + 1) : 0;
    const char *exponent = *end == 'e' || *end == 'E' ? end + 1 + (end[1] == '-' || end[1] == '+') : NULL;
    end = exponent && is_digit(*exponent) ? exponent + digit_count(exponent) : end;
    return has_digits ? (size_t)(end - start) : 0;
}

static size_t item_length(Scanner *scanner) {
    const char *start = scanner->cursor;
    if (*start == '"' || *start == '\'')
        return string_length(scanner);
    size_t length = word_length(scanner->cursor) ? word_length(start) : number_length(start);
    if (!length)
        scan_fail(scanner, "a default: a number, a string, a name or a list");
    return length;
}

static const char *read_default(Scanner *scanner) {
    if (!scan_accept(scanner, "["))
        return scan_take(scanner, item_length(scanner));
    Text text = {0};
    while (!scan_accept(scanner, "]")) {
        const char *comma = scanner->cursor;
        if (text.count) {
            scan_expect(scanner, ",", "`,` or `]`");
            text_add(scanner->ctx, &text, comma[1] == ' ' ? ", " : ",");
        }
        size_t length = item_length(scanner);
        if (word_length(scanner->cursor) && !is_one_of(scanner->cursor, length, "True False None"))
            scan_fail(scanner, "a number, a string, `True`, `False` or `None`");
        text_add(scanner->ctx, &text, scan_take(scanner, length));
    }
    return format_string(scanner->ctx, "[%s]", text_string(&text));
}

/* ---- Arguments and returns ---- */

const Parameter *argument_named(const Schema *schema, const char *name) {
    for (uint32_t i = 0; i < schema->arguments.count; i++)
        if (strcmp(schema->arguments.items[i].name, name) == 0)
            return &schema->arguments.items[i];
    return NULL;
}

static void add_parameter(Context *ctx, Parameters *parameters, Parameter parameter) {
    if (parameters->count == SV_MAX_ARGUMENTS)
        fail_at(ctx, parameter.offset, SV_ERROR_LIMIT, "a schema has at most %d arguments or returns",
                SV_MAX_ARGUMENTS);
    VEC_PUSH(ctx, *parameters, parameter);
}

static void read_argument(Scanner *scanner, Schema *schema, bool is_keyword_only) {
    Context *ctx = scanner->ctx;
    Parameter argument = read_type(scanner);
    size_t name_offset = scan_offset(scanner);
    argument.name = scan_word(scanner, "the argument's name");
    argument.is_keyword_only = is_keyword_only;
    if (argument_named(schema, argument.name))
        fail_at(ctx, name_offset, SV_ERROR_SYNTAX, "there is already an argument `%.100s`", argument.name);
    if (schema->kind == SV_SCHEMA_OUT && !argument.is_written)
        fail_at(ctx, name_offset, SV_ERROR_SYNTAX, "`%.100s` must come before the out arguments",
                argument.name);
    if (scan_accept(scanner, "="))
        argument.default_value = read_default(scanner);
    if (is_out_argument(&argument))
        schema->kind = SV_SCHEMA_OUT;
    add_parameter(ctx, &schema->arguments, argument);
}

static void read_arguments(Scanner *scanner, Schema *schema) {
    scan_expect(scanner, "(", "`(` and the arguments");
    if (scan_accept(scanner, ")"))
        return;
    bool is_keyword_only = false;
    do {
        if (!is_keyword_only && scan_accept(scanner, "*")) {
            is_keyword_only = true;
            scan_expect(scanner, ",", "`,` and an argument after `*`");
        }
        read_argument(scanner, schema, is_keyword_only);
    } while (scan_accept(scanner, ","));
    scan_expect(scanner, ")", "`,` or `)`");
}

static void read_return(Scanner *scanner, Schema *schema) {
    Parameter result = read_type(scanner);
    result.name = word_length(scanner->cursor) ? scan_word(scanner, "a name") : NULL;
    add_parameter(scanner->ctx, &schema->returns, result);
}

static void read_returns(Scanner *scanner, Schema *schema) {
    scan_expect(scanner, "->", "`->` and what is returned");
    if (!scan_accept(scanner, "(")) {
        read_return(scanner, schema);
    } else if (!scan_accept(scanner, ")")) {
        do
            read_return(scanner, schema);
        while (scan_accept(scanner, ","));
        scan_expect(scanner, ")", "`,` or `)`");
    }
}

/* ---- The whole ---- */

/* `add_` and `__iadd__` are in place, and `__add__` is not. */
static const char *plain_name_of(Context *ctx, const char *name) {
    size_t length = strlen(name);
    if (length < strlen("__x__") || !starts_with(name, "__") || strcmp(name + length - 2, "__") != 0)
        return length > 1 && name[length - 1] == '_' ? arena_string(ctx, name, length - 1) : name;
    bool assigns = name[2] == 'i' && is_one_of(name + 3, length - strlen("__i__"),
                                               "add sub mul div mod pow lshift rshift and xor or");
    return assigns ? format_string(ctx, "__%s", name + 3) : name;
}

static void read_operator_name(Scanner *scanner, Schema *schema) {
    schema->name = scan_word(scanner, "the operator's name");
    bool has_namespace = scan_accept(scanner, "::");
    schema->prefix = has_namespace ? format_string(scanner->ctx, "%s::", schema->name) : "";
    schema->name = has_namespace ? scan_word(scanner, "the operator's name") : schema->name;
    schema->plain_name = plain_name_of(scanner->ctx, schema->name);
    bool has_overload = scan_accept(scanner, ".");
    if (has_overload && !word_length(scanner->cursor))
        scan_fail(scanner, "the name of the overload");
    schema->overload = scan_take(scanner, has_overload ? word_length(scanner->cursor) : 0);
}

/* As in torchgen, only a write to an argument after `self` makes an operator mutable. */
static sv_schema_kind kind_of(Context *ctx, const Schema *schema, size_t name_offset) {
    const Parameter *self = argument_named(schema, "self");
    if (schema->plain_name != schema->name) {
        if (schema->kind == SV_SCHEMA_OUT)
            fail_at(ctx, name_offset, SV_ERROR_SYNTAX, "an in-place operator cannot have out arguments");
        if (!schema->arguments.count || !written_in_place(schema)->is_written)
            fail_at(
                ctx, name_offset, SV_ERROR_SYNTAX,
                "this is the name of an in-place operator, which needs an argument like `Tensor(a!) self`");
        return SV_SCHEMA_INPLACE;
    }
    uint32_t first = self ? (uint32_t)(self - schema->arguments.items) + 1 : 0;
    for (uint32_t i = first; i < schema->arguments.count && schema->kind != SV_SCHEMA_OUT; i++)
        if (schema->arguments.items[i].is_written)
            return SV_SCHEMA_MUTABLE;
    return schema->kind;
}

const Parameter *written_in_place(const Schema *schema) {
    const Parameter *self = argument_named(schema, "self");
    return self ? self : schema->arguments.items;
}

static void check_written_return(Context *ctx, const Schema *schema, const Parameter *result) {
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        const Parameter *argument = &schema->arguments.items[i];
        if (argument->is_written && strcmp(argument->aliasing, result->aliasing) == 0)
            return;
    }
    fail_at(ctx, result->offset, SV_ERROR_SYNTAX, "no argument is marked `(%.100s)`", result->aliasing);
}

/* If anything is returned, it is the out arguments in their order. */
static void check_out_returns(Context *ctx, const Schema *schema) {
    for (uint32_t i = 0, k = 0; i < schema->arguments.count && k < schema->returns.count; i++) {
        const Parameter *out = &schema->arguments.items[i];
        const Parameter *result = is_out_argument(out) ? &schema->returns.items[k++] : NULL;
        if (result && (!result->aliasing || strcmp(result->aliasing, out->aliasing) != 0))
            fail_at(ctx, result->offset, SV_ERROR_SYNTAX,
                    "this must be the out argument `%.100s`, marked `(%.100s)`", out->name, out->aliasing);
    }
}

const Schema *parse_schema(Context *ctx, const char *text) {
    Scanner scanner = scan_start(ctx, text);
    Schema *schema = NEW(ctx, Schema);
    size_t name_offset = scan_offset(&scanner);
    read_operator_name(&scanner, schema);
    read_arguments(&scanner, schema);
    read_returns(&scanner, schema);
    if (!scan_is_at_end(&scanner))
        scan_fail(&scanner, "the end of the schema");
    schema->kind = kind_of(ctx, schema, name_offset);
    check_out_returns(ctx, schema);
    for (uint32_t i = 0; i < schema->returns.count; i++)
        if (schema->returns.items[i].is_written)
            check_written_return(ctx, schema, &schema->returns.items[i]);
    return schema;
}
