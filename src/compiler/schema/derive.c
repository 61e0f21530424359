/* What follows from a schema: its signature, its lazy node and its variants. The rules are those of
 * torchgen/api/dispatcher.py, api/lazy.py and native_function_generation.py. */
#include <string.h>

#include "compiler/schema/schema.h"
#include "syntax/characters.h"

/* ---- Text ---- */

static void write_suffixes(Context *ctx, Text *text, const SchemaType *type) {
    if (!type->element)
        return;
    write_suffixes(ctx, text, type->element);
    if (type->length)
        text_format(ctx, text, "[%u]", type->length);
    else
        text_add(ctx, text, type->form == TYPE_LIST ? "[]" : "?");
}

static const char *parameters_text(Context *ctx, Parameters parameters) {
    Text text = {0};
    for (uint32_t i = 0; i < parameters.count; i++) {
        const Parameter *parameter = &parameters.items[i];
        text_format(ctx, &text, "%s%s%s", i ? ", " : "", starts_keywords(parameters, i) ? "*, " : "",
                    parameter->type->base->name);
        if (parameter->aliasing)
            text_format(ctx, &text, "(%s)", parameter->aliasing);
        write_suffixes(ctx, &text, parameter->type);
        if (parameter->name)
            text_format(ctx, &text, " %s", parameter->name);
        if (parameter->default_value)
            text_format(ctx, &text, "=%s", parameter->default_value);
    }
    return text_string(&text);
}

static const char *schema_text(Context *ctx, const Schema *schema) {
    bool is_tuple = schema->returns.count != 1;
    return format_string(ctx, "%s%s%s%s(%s) -> %s%s%s", schema->prefix, schema->name,
                         *schema->overload ? "." : "", schema->overload,
                         parameters_text(ctx, schema->arguments), is_tuple ? "(" : "",
                         parameters_text(ctx, schema->returns), is_tuple ? ")" : "");
}

/* ---- The dispatcher and lazy tensors ---- */

const char *kernel_name(Context *ctx, const Schema *schema) {
    return format_string(ctx, "%s%s", schema->name, schema->kind == SV_SCHEMA_OUT ? "_out" : "");
}

static const char *dispatcher_signature(Context *ctx, const Schema *schema) {
    Text parameters = {0};
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        const Parameter *argument = &schema->arguments.items[i];
        text_format(ctx, &parameters, "%s%s %s", i ? ", " : "", cpp_argument_type(ctx, argument, true),
                    argument->name);
    }
    return format_string(ctx, "%s %s(%s)", cpp_return_type(ctx, schema->returns), kernel_name(ctx, schema),
                         text_string(&parameters));
}

/* The words of the name and the overload, each with one capital. The case does not depend on the locale. */
static const char *lazy_node_name(Context *ctx, const Schema *schema) {
    const char *words = format_string(ctx, "_%s_%s", schema->name, schema->overload);
    Text name = {0};
    for (const char *letter = words + 1; *letter; letter++) {
        char small = (char)(*letter | ' ');
        char cased = (char)(small < 'a' || small > 'z' ? *letter : letter[-1] == '_' ? small - ' ' : small);
        text_add_span(ctx, &name, &cased, *letter != '_');
    }
    return text_string(&name);
}

static bool is_lazy_value(const Parameter *argument) {
    return argument->type->base->lazy == LAZY_VALUE && !starts_with(argument->type->shape, "SymInt[]");
}

static void describe_lazy_node(Context *ctx, const Schema *schema, sv_schema *description) {
    const char **values = NEW_ARRAY(ctx, const char *, schema->arguments.count);
    size_t count = 0;
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        const Parameter *argument = &schema->arguments.items[i];
        if (argument->type->base->lazy == LAZY_UNSUPPORTED)
            return;
        if (is_lazy_value(argument))
            values[count++] = argument->name;
    }
    description->lazy_node = lazy_node_name(ctx, schema);
    description->lazy_values = (sv_names){values, count};
}

/* ---- Variants ---- */

static Parameter without_aliasing(Parameter parameter) {
    parameter.aliasing = NULL;
    parameter.is_written = false;
    return parameter;
}

/* Whether the four arguments that make up TensorOptions start at `first`. */
static bool are_tensor_options(Parameters arguments, uint32_t first) {
    static const char *const options[][2] = {
        {"ScalarType", "dtype"}, {"Layout", "layout"}, {"Device", "device"}, {"bool", "pin_memory"}};
    for (uint32_t k = 0; k < COUNT_OF(options); k++) {
        const Parameter *argument = first + k < arguments.count ? &arguments.items[first + k] : NULL;
        if (!argument || !argument->is_keyword_only ||
            strcmp(argument->type->base->name, options[k][0]) != 0 ||
            strcmp(argument->name, options[k][1]) != 0)
            return false;
    }
    return true;
}

/* A functional operator's out tensor stands in for its TensorOptions. */
static Parameters inputs_of_out_variant(Context *ctx, const Schema *schema) {
    enum { OPTION_COUNT = 4 };
    Parameters inputs = {0};
    bool is_functional = schema->kind == SV_SCHEMA_FUNCTIONAL;
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        const Parameter *argument = &schema->arguments.items[i];
        bool is_self = schema->kind == SV_SCHEMA_INPLACE && argument == written_in_place(schema);
        if (is_functional && are_tensor_options(schema->arguments, i))
            i += OPTION_COUNT - 1;
        else
            VEC_PUSH(ctx, inputs, is_functional || is_self ? without_aliasing(*argument) : *argument);
    }
    return inputs;
}

static bool uses_alias_set(const Schema *schema, char letter) {
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        const char *set = schema->arguments.items[i].aliasing;
        for (; set && is_word_character(*set); set += word_length(set) + (set[word_length(set)] == '|'))
            if (*set == letter && word_length(set) == 1)
                return true;
    }
    return false;
}

/* False if an argument has the name already. */
static bool add_out_argument(Context *ctx, Schema *variant, Parameter out, const char *name) {
    if (argument_named(variant, name))
        return false;
    out.name = name;
    out.is_keyword_only = true;
    VEC_PUSH(ctx, variant->arguments, out);
    return true;
}

/* An out operator returns its out arguments if all are single tensors, and otherwise nothing. So each return
 * must be a new tensor, or a list or optional of those, and have a letter and a name left for it. */
static bool add_outs_for_returns(Context *ctx, const Schema *schema, Schema *variant) {
    bool are_all_tensors = true;
    for (uint32_t i = 0; i < schema->returns.count; i++)
        are_all_tensors &= has_type(&schema->returns.items[i], "Tensor");
    variant->returns = (Parameters){0};
    char letter = 'a';
    for (uint32_t i = 0; i < schema->returns.count; i++, letter++) {
        const Parameter *result = &schema->returns.items[i];
        while (letter <= 'z' && uses_alias_set(schema, letter))
            letter++;
        if (letter > 'z' || result->is_written || !is_tensor_like(result))
            return false;
        Parameter out = {
            .type = result->type, .aliasing = format_string(ctx, "%c!", letter), .is_written = true};
        if (are_all_tensors)
            VEC_PUSH(ctx, variant->returns, out);
        const char *name = schema->returns.count == 1 ? "out" : format_string(ctx, "out%u", i);
        if (!add_out_argument(ctx, variant, out, name))
            return false;
    }
    return schema->returns.count > 0;
}

/* The variant keeps the returns, so they must be `self` if that is a single tensor, and otherwise none. */
static bool add_out_for_self(Context *ctx, const Schema *schema, Schema *variant) {
    const Parameter *self = written_in_place(schema);
    const Parameter *result = schema->returns.count == 1 ? schema->returns.items : NULL;
    bool returns_self = result && has_type(result, "Tensor") && result->is_written &&
                        strcmp(result->aliasing, self->aliasing) == 0;
    if (has_type(self, "Tensor") ? !returns_self : schema->returns.count > 0)
        return false;
    Parameter out = {.type = self->type, .aliasing = self->aliasing, .is_written = true};
    return add_out_argument(ctx, variant, out, "out");
}

static bool has_tensor_options(const Schema *schema) {
    for (uint32_t i = 0; i < schema->arguments.count; i++)
        if (are_tensor_options(schema->arguments, i))
            return true;
    return false;
}

static const char *without_suffix(Context *ctx, const char *name, const char *suffix) {
    size_t kept = strlen(name) - strlen(suffix);
    return strlen(name) > strlen(suffix) && strcmp(name + kept, suffix) == 0 ? arena_string(ctx, name, kept)
                                                                             : name;
}

static const char *out_variant(Context *ctx, const Schema *schema) {
    if (schema->kind == SV_SCHEMA_OUT)
        return NULL;
    Schema variant = *schema;
    variant.name = without_suffix(ctx, schema->plain_name, "_functional");
    variant.overload = *schema->overload ? format_string(ctx, "%s_out", schema->overload) : "out";
    variant.arguments = inputs_of_out_variant(ctx, schema);
    /* Only a functional operator may have TensorOptions, or that word in its overload. */
    if (has_tensor_options(&variant) || strstr(variant.overload, "functional"))
        return NULL;
    bool has_outs = schema->kind == SV_SCHEMA_INPLACE ? add_out_for_self(ctx, schema, &variant)
                                                      : add_outs_for_returns(ctx, schema, &variant);
    return has_outs ? schema_text(ctx, &variant) : NULL;
}

/* A view returns an alias of an argument that it does not write. */
static const char *copy_variant(Context *ctx, const Schema *schema) {
    Schema variant = {schema->prefix, format_string(ctx, "%s_copy", schema->name),
                      .overload = schema->overload};
    bool is_view = false;
    for (uint32_t i = 0; i < schema->returns.count; i++) {
        is_view |= schema->returns.items[i].aliasing && !schema->returns.items[i].is_written;
        VEC_PUSH(ctx, variant.returns, without_aliasing(schema->returns.items[i]));
    }
    for (uint32_t i = 0; i < schema->arguments.count; i++)
        VEC_PUSH(ctx, variant.arguments, without_aliasing(schema->arguments.items[i]));
    return is_view && schema->kind == SV_SCHEMA_FUNCTIONAL ? schema_text(ctx, &variant) : NULL;
}

const sv_schema *describe_schema(Context *ctx, const Schema *schema) {
    sv_schema *description = NEW(ctx, sv_schema);
    *description = (sv_schema){.text = schema_text(ctx, schema),
                               .kind = schema->kind,
                               .dispatcher = dispatcher_signature(ctx, schema),
                               .out_variant = out_variant(ctx, schema),
                               .copy_variant = copy_variant(ctx, schema)};
    describe_lazy_node(ctx, schema, description);
    return description;
}
