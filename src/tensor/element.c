/* Where an element lies. */
#include "tensor/shape.h"

Expr *address_of(Context *ctx, const Tensor *tensor, sv_list index) {
    return plus(ctx, weighted_sum(ctx, index, tensor->layout.strides), tensor->layout.offset);
}

/* No divisor is 0, even where there is no element. */
sv_list unflatten(Context *ctx, Expr *position, sv_list sizes) {
    sv_list strides = contiguous_strides(ctx, sizes);
    Expr **index = NEW_ARRAY(ctx, Expr *, sizes.count);
    for (size_t k = 0; k < sizes.count; k++) {
        index[k] = divided(ctx, position, strides.items[k]);
        if (k > 0)
            index[k] = expr_binary(ctx, SV_MOD, index[k], at_least(ctx, sizes.items[k], 1));
    }
    return (sv_list){index, sizes.count};
}

Expr *element_of(Context *ctx, const Tensor *tensor, sv_list index) {
    ctx->state.has_used_strides = true;
    Expr *address = address_of(ctx, tensor, index);
    while (tensor->storage->kind == TENSOR_COPY) {
        tensor = tensor->storage->parent;
        address = address_of(ctx, tensor, unflatten(ctx, address, tensor->layout.sizes));
    }
    return address;
}

void check_index(Context *ctx, const Tensor *tensor, sv_list index) {
    if (index.count != rank_of(tensor))
        refuse(&(Request){ctx, "index", tensor->layout.sizes, "with", index}, "the ranks differ");
}

Expr *read_tensor_use(Context *ctx, const char *text, size_t start, size_t length, const sv_list *index) {
    enum { LONGEST_QUOTED_NAME = 100 };
    const char *name = text + start;
    int quoted = length < LONGEST_QUOTED_NAME ? (int)length : LONGEST_QUOTED_NAME;
    const Tensor *tensor = tensor_named(ctx, name, length);
    if (tensor && !index)
        fail_at(ctx, start, SV_ERROR_SYNTAX,
                "`%.*s` is a tensor; write `%.*s[...]` for the offset of an element", quoted, name, quoted,
                name);
    if (!index)
        return NULL;
    if (!tensor)
        fail_at(ctx, start, SV_ERROR_SYNTAX, "`%.*s` is not a tensor", quoted, name);
    if (index->count != rank_of(tensor))
        fail_at(ctx, start, SV_ERROR_SHAPE, "cannot index %.300s with %.300s: the ranks differ",
                shape_string(ctx, tensor->layout.sizes), shape_string(ctx, *index));
    return element_of(ctx, tensor, *index);
}
