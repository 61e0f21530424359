/* The shapes of results that are computed, or that data chooses from. The rules are those of PyTorch's
 * aten/src/ATen/native/ReduceOps.cpp, LinearAlgebra.cpp, UpSample.h and TensorAdvancedIndexing.cpp. */
#include "compiler/tensor/shape.h"

const Tensor *contiguous_result(Context *ctx, sv_list sizes, const Tensor *const *operands, size_t count,
                                Pieces pieces) {
    check_rank(ctx, sizes.count);
    sizes = simplify_sizes(ctx, sizes);
    /* PyTorch often keeps the order of an operand that is not contiguous. */
    bool is_sure = true;
    for (size_t i = 0; i < count && is_sure && sizes.count > 1; i++)
        is_sure = operands[i]->doubt != DOUBT_STRIDES && is_contiguous(ctx, &operands[i]->layout);
    sv_layout layout = {.sizes = sizes, .strides = contiguous_strides(ctx, sizes), .offset = literal(ctx, 0)};
    return tensor_derive(ctx, (Tensor){.kind = TENSOR_FRESH,
                                       .layout = layout,
                                       .doubt = is_sure ? DOUBT_NONE : DOUBT_STRIDES,
                                       .pieces = pieces});
}

const Tensor *computed(Context *ctx, Exprs sizes, const Tensor *a, const Tensor *b) {
    return contiguous_result(ctx, (sv_list){sizes.items, sizes.count}, (const Tensor *[]){a, b}, b ? 2 : 1,
                             (Pieces){0});
}

const Tensor *tensor_empty(Context *ctx, sv_list sizes) {
    demand_nonnegative(&(Request){.ctx = ctx, .verb = "make", .shape = sizes}, sizes, "a size is negative");
    return contiguous_result(ctx, sizes, NULL, 0, (Pieces){0});
}

const Tensor *tensor_reduce(Context *ctx, const Tensor *tensor, sv_dims dims, bool keeps_dims,
                            bool needs_an_element) {
    Request request = {.ctx = ctx, .verb = "reduce", .shape = tensor->layout.sizes};
    uint64_t reduced = dims.count ? set_of_dimensions(&request, dims) : UINT64_MAX;
    Exprs sizes = {0};
    for (size_t k = 0; k < rank_of(tensor); k++) {
        bool is_reduced = reduced >> k & 1;
        if (is_reduced && needs_an_element)
            demand_positive(&request, (sv_list){&request.shape.items[k], 1}, "a reduced dimension is empty");
        if (!is_reduced || keeps_dims)
            VEC_PUSH(ctx, sizes, is_reduced ? literal(ctx, 1) : request.shape.items[k]);
    }
    return computed(ctx, sizes, tensor, NULL);
}

static sv_list batch_of(sv_list sizes) {
    return (sv_list){sizes.items, sizes.count > 2 ? sizes.count - 2 : 0};
}

/* A vector is a row on the left and a column on the right, and leaves no dimension. */
const Tensor *tensor_matmul(Context *ctx, const Tensor *left, const Tensor *right) {
    sv_list a = left->layout.sizes;
    sv_list b = right->layout.sizes;
    Request request = {ctx, "multiply", a, "by", b};
    if (a.count == 0 || b.count == 0)
        refuse(&request, "a scalar is no matrix");
    demand(&request, expr_binary(ctx, SV_EQ, a.items[a.count - 1], b.items[batch_of(b).count]),
           "the inner sizes differ");
    Exprs sizes = {0};
    append_items(ctx, &sizes, broadcast_shapes(ctx, batch_of(a), batch_of(b)));
    if (a.count > 1)
        VEC_PUSH(ctx, sizes, a.items[a.count - 2]);
    if (b.count > 1)
        VEC_PUSH(ctx, sizes, b.items[b.count - 1]);
    return computed(ctx, sizes, left, right);
}

const Tensor *tensor_resize(Context *ctx, const Tensor *tensor, sv_list extents) {
    Request request = {ctx, "resize", tensor->layout.sizes, "to", extents};
    if (extents.count == 0 || extents.count + 2 != rank_of(tensor))
        refuse(&request, "there must be one size for each dimension after the batch and the channels");
    demand_positive(&request, last_items(request.shape, extents.count + 1),
                    "it has no channels or no extent");
    demand_positive(&request, extents, "a size is not positive");
    Exprs sizes = {0};
    append_items(ctx, &sizes, (sv_list){request.shape.items, 2});
    append_items(ctx, &sizes, extents);
    return computed(ctx, sizes, tensor, NULL);
}

/* ---- Gathers ---- */

/* As in PyTorch, a scalar has one dimension of size 1. */
static sv_list sizes_or_one(Context *ctx, const Tensor *tensor) {
    Exprs sizes = {0};
    VEC_PUSH(ctx, sizes, literal(ctx, 1));
    return rank_of(tensor) ? tensor->layout.sizes : (sv_list){sizes.items, 1};
}

static void demand_a_choice(const Request *request, Expr *size) {
    Context *ctx = request->ctx;
    demand(request, unless_empty(ctx, request->other, compared_with(ctx, size, SV_GT, 0)),
           "the dimension is empty");
}

const Tensor *tensor_gather(Context *ctx, const Tensor *tensor, int64_t dim, const Tensor *index) {
    Request request = {ctx, "gather from", tensor->layout.sizes, "by", index->layout.sizes};
    size_t gathered = wrap_dimension(&request, dim, rank_of(tensor));
    sv_list from = sizes_or_one(ctx, tensor);
    sv_list by = sizes_or_one(ctx, index);
    demand(&request, unless_empty(ctx, by, expr_bool(ctx, from.count == by.count)), "the ranks differ");
    demand_a_choice(&request, from.items[gathered]);
    for (size_t k = 0; k < from.count && from.count == by.count; k++)
        if (k != gathered)
            demand(&request, unless_empty(ctx, by, expr_binary(ctx, SV_LE, by.items[k], from.items[k])),
                   "the index is longer in another dimension");
    return contiguous_result(ctx, request.other, NULL, 0, (Pieces){0});
}

const Tensor *tensor_index_select(Context *ctx, const Tensor *tensor, int64_t dim, const Tensor *index) {
    Request request = {ctx, "select from", tensor->layout.sizes, "by", index->layout.sizes};
    size_t selected = wrap_dimension(&request, dim, rank_of(tensor));
    Expr *count = element_count(ctx, request.other);
    if (rank_of(index) > 1)
        refuse(&request, "the index is not a vector");
    Expr **sizes = copy_items(ctx, request.shape, 1);
    if (rank_of(tensor) == 0)
        demand(&request, compared_with(ctx, count, SV_EQ, 1), "a scalar takes one index");
    else
        demand_a_choice(&request, sizes[selected]);
    sizes[selected] = count;
    return contiguous_result(ctx, (sv_list){sizes, rank_of(tensor)}, NULL, 0, (Pieces){0});
}

const Tensor *tensor_embedding(Context *ctx, const Tensor *weight, const Tensor *index) {
    Request request = {ctx, "look up rows of", weight->layout.sizes, "by", index->layout.sizes};
    if (rank_of(weight) != 2)
        refuse(&request, "it is not a matrix");
    demand_a_choice(&request, request.shape.items[0]);
    Expr **sizes = copy_items(ctx, request.other, 1);
    sizes[rank_of(index)] = request.shape.items[1];
    return contiguous_result(ctx, (sv_list){sizes, rank_of(index) + 1}, NULL, 0, (Pieces){0});
}
