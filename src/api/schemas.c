/* Operator schemas, and what a problem says of its operator. */
#include <string.h>

#include "api/boundary.h"
#include "emit/operator/operator.h"

const sv_schema *sv_parse_schema(sv_context *ctx, const char *text) {
    ENTER(ctx, NULL);
    check_pointer(ctx, text, "a schema");
    return describe_schema(ctx, parse_schema(ctx, text));
}

sv_status sv_operator(sv_context *ctx, const char *text) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, text, "a schema");
    const Schema *schema = parse_schema(ctx, text);
    /* This refuses the types that have no C++. */
    (void)describe_schema(ctx, schema);
    if (schema_in_scope(ctx))
        fail_at(ctx, 0, SV_ERROR_ARGUMENT, "this problem already has the operator `%.100s`",
                schema_in_scope(ctx)->name);
    begin_work(ctx, 0);
    add_operator_note(ctx, (OperatorNote){.schema = schema});
    return SV_OK;
}

static void require_operator(Context *ctx, const void *shape) {
    check_pointer(ctx, shape, "a shape");
    if (!schema_in_scope(ctx))
        fail(ctx, SV_ERROR_ARGUMENT, "only an operator has such a shape; state its schema first, with `op`");
}

static void declare_argument(Context *ctx, const char *name, sv_argument_shape shape) {
    if (shape.has_leading && shape.expands)
        fail(ctx, SV_ERROR_ARGUMENT, "a tensor cannot both have `...` and expand");
    if (shape.most_rank && (!shape.has_leading || shape.most_rank < shape.sizes.count))
        fail(ctx, SV_ERROR_ARGUMENT, "a limit on the rank needs `...`, and room for the sizes after that");
    declare_input(ctx, name, shape.sizes, NULL);
    shape.sizes = tensors_of(ctx)->newest->sizes;
    add_operator_note(ctx, (OperatorNote){.entry = tensors_of(ctx)->newest, .argument = shape});
}

sv_status sv_operator_input(sv_context *ctx, const char *name, const sv_argument_shape *shape) {
    ENTER_STATUS(ctx);
    require_operator(ctx, shape);
    CHECK_SPARE(ctx, shape);
    declare_argument(ctx, name, *shape);
    return SV_OK;
}

static const char *copied_name(Context *ctx, const char *name) {
    check_pointer(ctx, name, "a name");
    return arena_string(ctx, name, strlen(name));
}

static void declare_result(Context *ctx, sv_result_shape shape) {
    if (shape.is_broadcast ? shape.has_leading || shape.sizes.count : shape.operands.count)
        fail(ctx, SV_ERROR_ARGUMENT, "an output has either sizes or operands to broadcast");
    if (shape.operands.count > SV_MAX_ARGUMENTS)
        fail(ctx, SV_ERROR_LIMIT, "a broadcast has at most %d operands", SV_MAX_ARGUMENTS);
    const char **operands = NEW_ARRAY(ctx, const char *, shape.operands.count);
    for (size_t k = 0; k < shape.operands.count; k++)
        operands[k] = copied_name(ctx, shape.operands.items ? shape.operands.items[k] : NULL);
    shape.operands.items = operands;
    shape.dtype = shape.dtype ? copied_name(ctx, shape.dtype) : NULL;
    declare_output(ctx, shape.sizes);
    shape.sizes = tensors_of(ctx)->newest->sizes;
    add_operator_note(ctx, (OperatorNote){.entry = tensors_of(ctx)->newest, .result = shape});
}

sv_status sv_operator_output(sv_context *ctx, const sv_result_shape *shape) {
    ENTER_STATUS(ctx);
    require_operator(ctx, shape);
    CHECK_SPARE(ctx, shape);
    declare_result(ctx, *shape);
    return SV_OK;
}
