/* The code that reads an operator's numbers, and lists of them, for the sizes that stand for them. */
#include "emit/operator/operator.h"

/* The size may have the argument's own name, so the value goes by way of a variable of ours. */
static void read_size(ShapeWriter *out, HostSizes *readings, Expr *size, const char *value) {
    Context *ctx = out->writer.ctx;
    const char *variable = format_string(ctx, "sv_argument%u", readings->count);
    WRITE(out, "$0 = $1", "const int64_t $0 = $1;", variable, value);
    VEC_PUSH(ctx, *readings, {size, variable});
}

static const char *as_integer(const ShapeWriter *out, const Argument *argument, const char *value) {
    bool is_symbolic = out->has_symints && argument->parameter->type->base == base_type_named("SymInt");
    return FILL(out, "$0", is_symbolic ? "$0.guard_int(__FILE__, __LINE__)" : "$0", value);
}

/* As in PyTorch, one number stands for all the items of a list of fixed length. */
static void check_length(ShapeWriter *out, const Argument *list, const char *length) {
    Context *ctx = out->writer.ctx;
    uint32_t fixed = list->parameter->type->length;
    const char *wanted = format_string(ctx, "%u", fixed ? fixed : list->sizes.count);
    const char *condition = FILL(out, "$0 != $1", "$0 != $1", length, wanted);
    if (list->length && !fixed)
        condition = FILL(out, "$0 > $1", "$0 > $1", length, wanted);
    else if (fixed)
        condition =
            FILL(out, "$0 and $1 $2 1", "$0 && $1 $2 1", condition, length, list->length ? ">" : "!=");
    REFUSE_IF(out, condition,
              format_string(ctx, "wrong length: expected %s%s items in %s, but there are $0",
                            list->length && !fixed ? "at most " : "", wanted, list->parameter->name),
              length);
}

static const char *item_of(const ShapeWriter *out, const Argument *list, const char *length, uint32_t k) {
    const char *position = format_string(out->writer.ctx, "%u", k);
    const char *index = position;
    if (list->parameter->type->length && k > 0)
        index = FILL(out, "$1 if $0 > 1 else 0", "$0 > 1 ? $1 : 0", length, position);
    const char *item = as_integer(out, list, FILL(out, "$0[$1]", "$0[$1]", name_of(out, list), index));
    if (!list->length)
        return item;
    return FILL(out, "$2 if $0 > $1 else 0", "$0 > $1 ? $2 : 0", length,
                list->parameter->type->length ? "0" : position, item);
}

static void read_list(ShapeWriter *out, HostSizes *readings, const Argument *list) {
    const char *name = name_of(out, list);
    const char *length = FILL(out, "len($0)", "$0.size()", name);
    if (out->writer.language == SV_PYTHON)
        WRITE(out, "$0 = $0 if hasattr($0, \"__len__\") else ($0, )", "", name);
    if (list->sizes.count)
        check_length(out, list, length);
    if (list->length)
        read_size(out, readings, list->length, FILL(out, "$0", "static_cast<int64_t>($0)", length));
    for (uint32_t k = 0; k < list->sizes.count; k++)
        if (list->sizes.items[k])
            read_size(out, readings, list->sizes.items[k], item_of(out, list, length, k));
}

HostSizes read_numbers(ShapeWriter *out) {
    HostSizes readings = {0};
    for (uint32_t i = 0; i < out->op->schema->arguments.count; i++) {
        const Argument *argument = &out->op->arguments[i];
        if (!argument->sizes.count && !argument->length)
            continue;
        const char *form = has_type(argument->parameter, "bool") ? "int($0)" : "$0";
        if (argument->parameter->type->form == TYPE_LIST)
            read_list(out, &readings, argument);
        else
            read_size(out, &readings, argument->sizes.items[0],
                      as_integer(out, argument, FILL(out, form, "$0", name_of(out, argument))));
    }
    return readings;
}
