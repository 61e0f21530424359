/* Matches a schema's arguments and returns with the declarations of the problem. */
#include <string.h>

#include "compiler/guards/guards.h"
#include "emit/operator/operator.h"
#include "engine/engine.h"
#include "syntax/characters.h"

/* On the trail. */
static const OperatorNote **newest_note(Context *ctx) {
    static const Part part = {sizeof(OperatorNote *), NULL};
    return state_of(ctx, &part);
}

#define MISMATCH(ctx, ...) fail(ctx, SV_ERROR_ARGUMENT, __VA_ARGS__)

/* The entry that it tells more of has just been stated again. */
static void restate_note(Context *ctx, const Record *record) {
    OperatorNote note = *(const OperatorNote *)record->data;
    note.schema = note.entry ? NULL : parse_schema(ctx, describe_schema(ctx, note.schema)->text);
    note.entry = note.entry ? tensors_of(ctx)->newest : NULL;
    note.argument.sizes = list_import(ctx, note.argument.sizes);
    note.result.sizes = list_import(ctx, note.result.sizes);
    note.result.dtype = string_import(ctx, note.result.dtype);
    const char **operands = NEW_ARRAY(ctx, const char *, note.result.operands.count);
    for (size_t k = 0; k < note.result.operands.count; k++)
        operands[k] = string_import(ctx, note.result.operands.items[k]);
    note.result.operands.items = operands;
    add_operator_note(ctx, note);
}

void add_operator_note(Context *ctx, OperatorNote note) {
    OperatorNote *newest = NEW(ctx, OperatorNote);
    *newest = note;
    newest->older = *newest_note(ctx);
    newest->schema = note.schema ? note.schema : schema_in_scope(ctx);
    leave_loops(ctx);
    facts_set(ctx, (void *)newest_note(ctx), newest);
    scopes_record(ctx, (Record){.restate = restate_note, .data = newest});
}

const Schema *schema_in_scope(Context *ctx) {
    return *newest_note(ctx) ? (*newest_note(ctx))->schema : NULL;
}

Argument *operator_argument(const BoundOperator *op, const char *name) {
    const Parameter *parameter = argument_named(op->schema, name);
    return parameter ? &op->arguments[parameter - op->schema->arguments.items] : NULL;
}

static bool is_one_tensor(const Parameter *parameter) {
    return has_type(parameter, "Tensor") || has_type(parameter, "Tensor?");
}

/* ---- Inputs and outputs ---- */

/* The engine takes an input of no fixed rank for a tensor of just the listed sizes, so it must not be used as
 * one. */
static void refuse_use_as_tensor(Context *ctx, const Argument *argument) {
    if (tensors_of(ctx)->has_used_strides || argument->input->tensor->is_used)
        MISMATCH(ctx,
                 "`%.100s` has no fixed rank, so it cannot be an output or an operand, and the problem can "
                 "have no "
                 "elements",
                 argument->parameter->name);
}

static void match_input(Context *ctx, BoundOperator *op, const TensorEntry *input, sv_argument_shape shape) {
    Argument *argument = operator_argument(op, input->name);
    if (!argument)
        MISMATCH(ctx, "the input `%.100s` is not an argument of `%.100s`", input->name, op->schema->name);
    if (!is_one_tensor(argument->parameter))
        MISMATCH(ctx, "the argument `%.100s` has the type %s, so it cannot be an input", input->name,
                 argument->parameter->type->shape);
    bool is_plain = has_type(argument->parameter, "Tensor");
    if (!is_plain && ((shape.has_leading && shape.sizes.count) || input->tensor->has_given_strides))
        MISMATCH(ctx, "the optional argument `%.100s` can have neither strides nor sizes after `...`",
                 input->name);
    shape.sizes = input->sizes;
    argument->input = input;
    argument->shape = shape;
    if (shape.has_leading || shape.expands)
        refuse_use_as_tensor(ctx, argument);
}

static const Argument *source_of(Context *ctx, const BoundOperator *op, const TensorEntry *output) {
    const char *input = output->tensor ? output->tensor->layout.input : NULL;
    const Argument *source = input ? operator_argument(op, input) : NULL;
    if (source && has_type(source->parameter, "Tensor?"))
        MISMATCH(ctx, "`%.100s` may be None, so no output can come from it; list the output's sizes", input);
    return source;
}

static void match_entries(Context *ctx, BoundOperator *op) {
    const OperatorNote *note = *newest_note(ctx);
    for (const TensorEntry *entry = tensors_of(ctx)->newest; entry; entry = entry->older) {
        while (note && !note->entry)
            note = note->older;
        OperatorNote more = note && note->entry == entry ? *note : (OperatorNote){0};
        note = more.entry ? more.older : note;
        if (entry->kind == ENTRY_INPUT)
            match_input(ctx, op, entry, more.argument);
        if (entry->kind == ENTRY_OUTPUT)
            VEC_PUSH(ctx, op->results, {.shape = more.result, .source = source_of(ctx, op, entry)});
    }
    for (uint32_t i = 0, k = op->results.count; i + 1 < k; i++, k--) {
        Result newer = op->results.items[i];
        op->results.items[i] = op->results.items[k - 1];
        op->results.items[k - 1] = newer;
    }
}

/* ---- Results ---- */

static bool can_broadcast(const Parameter *parameter) {
    return is_one_tensor(parameter) || has_type(parameter, "Scalar") || has_type(parameter, "Scalar?");
}

static sv_names tensor_inputs(Context *ctx, const Schema *schema) {
    const char **names = NEW_ARRAY(ctx, const char *, schema->arguments.count);
    size_t count = 0;
    for (uint32_t i = 0; i < schema->arguments.count; i++)
        if (is_tensor_like(&schema->arguments.items[i]) && !is_out_argument(&schema->arguments.items[i]))
            names[count++] = schema->arguments.items[i].name;
    return (sv_names){names, count};
}

static void match_operands(Context *ctx, BoundOperator *op, sv_names *operands) {
    if (!operands->count)
        *operands = tensor_inputs(ctx, op->schema);
    bool is_never_empty = false;
    for (size_t k = 0; k < operands->count; k++) {
        Argument *operand = operator_argument(op, operands->items[k]);
        if (!operand || !can_broadcast(operand->parameter))
            MISMATCH(ctx,
                     "cannot broadcast `%.100s`, which is no single Tensor or Scalar argument of `%.100s`",
                     operands->items[k], op->schema->name);
        operand->is_operand = true;
        is_never_empty |= operand->parameter->type->form == TYPE_BASE;
    }
    if (!is_never_empty)
        MISMATCH(ctx, "a broadcast needs an argument of `%.100s` that is not optional", op->schema->name);
}

static void match_dtype(Context *ctx, const BoundOperator *op, Result *result) {
    static const char *const scalar_types[][2] = {
        {"bool", "at::kBool"},
        {"uint8", "at::kByte"},
        {"int8", "at::kChar"},
        {"int16", "at::kShort"},
        {"int32", "at::kInt"},
        {"int64", "at::kLong"},
        {"float16", "at::kHalf"},
        {"bfloat16", "at::kBFloat16"},
        {"float32", "at::kFloat"},
        {"float64", "at::kDouble"},
        {"complex64", "at::kComplexFloat"},
        {"complex128", "at::kComplexDouble"},
    };
    const Argument *argument = operator_argument(op, result->shape.dtype);
    if (argument && (has_type(argument->parameter, "Tensor") || has_type(argument->parameter, "ScalarType")))
        return;
    for (size_t i = 0; i < COUNT_OF(scalar_types); i++)
        if (strcmp(scalar_types[i][0], result->shape.dtype) == 0)
            result->scalar_type = scalar_types[i][1];
    if (!result->scalar_type)
        MISMATCH(ctx,
                 "the dtype `%.100s` is neither a type such as int64 nor a Tensor or ScalarType that is "
                 "never None",
                 result->shape.dtype);
}

static bool is_destination(const Schema *schema, const Parameter *parameter) {
    return is_out_argument(parameter) ||
           (schema->kind == SV_SCHEMA_INPLACE && parameter == written_in_place(schema));
}

/* The outputs stand for the tensors that are written, or else for those that are returned, in order. */
static void match_destinations(Context *ctx, BoundOperator *op) {
    const Schema *schema = op->schema;
    uint32_t count = 0;
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        const Parameter *parameter = &schema->arguments.items[i];
        if (!is_destination(schema, parameter))
            continue;
        if (!has_type(parameter, "Tensor"))
            MISMATCH(ctx, "cannot check `%.100s` against an output, since it is not one tensor",
                     parameter->name);
        if (count == op->results.count)
            MISMATCH(ctx, "no `output` gives the shape of the argument `%.100s`", parameter->name);
        op->results.items[count++].destination = &op->arguments[i];
    }
    bool returns_list = false;
    for (uint32_t i = 0, written = count; i < schema->returns.count && !written; i++) {
        count += is_one_tensor(&schema->returns.items[i]);
        returns_list |=
            is_tensor_like(&schema->returns.items[i]) && !is_one_tensor(&schema->returns.items[i]);
    }
    if (op->results.count < count || (op->results.count > count && !returns_list))
        MISMATCH(ctx,
                 "`%.100s` needs %u `output` statement%s, one for each tensor that it returns, but has %u",
                 schema->name, count, count == 1 ? "" : "s", op->results.count);
}

/* An input with sizes after its `...` leads before one without, and among those `self` is first. */
static int claim_to_lead(const Argument *argument) {
    if (!argument || !argument->shape.has_leading || !has_type(argument->parameter, "Tensor"))
        return 0;
    return argument->shape.sizes.count ? 3 : strcmp(argument->parameter->name, "self") == 0 ? 2 : 1;
}

static const Argument *find_leader(const BoundOperator *op) {
    const Argument *leader = NULL;
    for (uint32_t i = 0; i < op->schema->arguments.count; i++)
        if (claim_to_lead(&op->arguments[i]) > claim_to_lead(leader))
            leader = &op->arguments[i];
    return leader;
}

static void match_result(Context *ctx, BoundOperator *op, Result *result) {
    if (result->shape.is_broadcast)
        match_operands(ctx, op, &result->shape.operands);
    if (result->shape.dtype)
        match_dtype(ctx, op, result);
    if (result->shape.has_leading && !op->leader)
        MISMATCH(ctx, "an output starts with `...`, but no input does");
}

/* ---- Numbers ---- */

/* NULL if the problem does not use the name. */
static Expr *size_for(Context *ctx, const Parameter *parameter, const char *name) {
    Expr *expr = expr_symbol(ctx, name, strlen(name));
    const Symbol *symbol = expr->symbol;
    if (!symbol->declaration && !symbol->mentions)
        return NULL;
    if (!symbol->declaration || symbol->declaration->kind != SV_SIZE_SYMBOL)
        MISMATCH(ctx, "`%.100s` stands for the argument `%.100s`, so it must be declared with `size`", name,
                 parameter->name);
    return expr;
}

static Expr *size_for_part(Context *ctx, const BoundOperator *op, const Parameter *list, const char *part) {
    const char *name = format_string(ctx, "%s_%s", list->name, part);
    const Parameter *namesake = argument_named(op->schema, name);
    Expr *size = namesake && is_tensor_like(namesake) ? NULL : size_for(ctx, list, name);
    if (size && namesake)
        MISMATCH(ctx, "`%.100s` could be that argument or a part of `%.100s`", name, list->name);
    return size;
}

static void match_list(Context *ctx, const BoundOperator *op, Argument *list) {
    const Parameter *parameter = list->parameter;
    uint32_t fixed = parameter->type->length;
    list->length = size_for_part(ctx, op, parameter, "length");
    for (uint32_t k = 0; k < SV_MAX_RANK; k++) {
        Expr *item = size_for_part(ctx, op, parameter, format_string(ctx, "%u", k));
        if (item && (parameter->type->form != TYPE_LIST || (fixed && k >= fixed)))
            MISMATCH(ctx, "the size `%.100s` cannot be bound: the argument `%.100s` %s", item->symbol->name,
                     parameter->name, fixed ? "is not that long" : "may be None");
        while (item && list->sizes.count <= k)
            VEC_PUSH(ctx, list->sizes, list->sizes.count == k ? item : NULL);
    }
    if (list->length && parameter->type->form != TYPE_LIST)
        MISMATCH(ctx, "the argument `%.100s` may be None, so it has no length", parameter->name);
}

/* Such a size would look bound to the list, and have nothing to do with it. */
static void refuse_parts(Context *ctx, const BoundOperator *op, const Parameter *list) {
    for (uint32_t k = 0; k <= SV_MAX_RANK; k++) {
        const char *name = k < SV_MAX_RANK ? format_string(ctx, "%s_%u", list->name, k)
                                           : format_string(ctx, "%s_length", list->name);
        if (!argument_named(op->schema, name) && expr_symbol(ctx, name, strlen(name))->symbol->declaration)
            MISMATCH(ctx, "the size `%.100s` cannot be bound: the argument `%.100s` has the type %s", name,
                     list->name, list->type->shape);
    }
}

static void match_numbers(Context *ctx, const BoundOperator *op, Argument *argument) {
    const Parameter *parameter = argument->parameter;
    const char *shape = parameter->type->shape;
    bool is_list = starts_with(shape, "int[]") || starts_with(shape, "SymInt[]");
    Expr *size = argument->input ? NULL : size_for(ctx, parameter, parameter->name);
    if (size && is_list)
        MISMATCH(ctx, "the argument `%.100s` is a list; its items are the sizes %.100s_0, %.100s_1 and so on",
                 parameter->name, parameter->name, parameter->name);
    if (size && !has_type(parameter, "int") && !has_type(parameter, "SymInt") && !has_type(parameter, "bool"))
        MISMATCH(ctx, "the argument `%.100s` has the type %s, so it cannot be a size", parameter->name,
                 shape);
    if (size)
        VEC_PUSH(ctx, argument->sizes, size);
    if (is_list && !strstr(shape, "][") && !strstr(shape, "?["))
        match_list(ctx, op, argument);
    else if (strchr(shape, '['))
        refuse_parts(ctx, op, parameter);
}

/* A prologue skips a fact on an undeclared name, so a misspelt argument would lose its check. */
static void refuse_undeclared_names(Context *ctx, const Schema *schema) {
    Exprs mentioned = scopes_of(ctx)->mentioned;
    for (uint32_t i = 0; i < mentioned.count; i++) {
        const Symbol *symbol = mentioned.items[i]->symbol;
        if (!symbol->declaration && !tensor_named(ctx, symbol->name, strlen(symbol->name)))
            MISMATCH(ctx, "`%.100s` is neither declared nor an argument of `%.100s`", symbol->name,
                     schema->name);
    }
}

BoundOperator match_operator(Context *ctx) {
    const Schema *schema = schema_in_scope(ctx);
    BoundOperator op = {schema, NEW_ARRAY(ctx, Argument, schema->arguments.count), {0}, NULL};
    for (uint32_t i = 0; i < schema->arguments.count; i++)
        op.arguments[i].parameter = &schema->arguments.items[i];
    match_entries(ctx, &op);
    op.leader = find_leader(&op);
    for (uint32_t i = 0; i < op.results.count; i++)
        match_result(ctx, &op, &op.results.items[i]);
    for (uint32_t i = 0; i < schema->arguments.count; i++) {
        Argument *argument = &op.arguments[i];
        const Parameter *parameter = argument->parameter;
        if (has_type(parameter, "Tensor") && !argument->input && !argument->is_operand &&
            !is_out_argument(parameter))
            MISMATCH(ctx, "the argument `%.100s` has no `input`; `input %.100s [...]` takes any shape",
                     parameter->name, parameter->name);
        if (argument->input || !tensor_named(ctx, parameter->name, strlen(parameter->name)))
            match_numbers(ctx, &op, argument);
    }
    match_destinations(ctx, &op);
    refuse_undeclared_names(ctx, schema);
    return op;
}
