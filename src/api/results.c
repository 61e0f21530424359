/* The operations that give new tensors. */
#include "api/tensors.h"
#include "compiler/tensor/shape.h"

static void begin_pair(Context *ctx, const Tensor *a, const Tensor *b) {
    (void)begin_operation(ctx, (const Tensor *[]){a, b}, 2);
}

const sv_tensor *sv_empty(sv_context *ctx, sv_list sizes) {
    ENTER(ctx, NULL);
    sv_list checked_shape = checked_sizes(ctx, sizes);
    begin_work(ctx, sizes.count * sizes.count);
    return tensor_empty(ctx, checked_shape);
}

const sv_tensor *sv_cat(sv_context *ctx, const sv_tensor *const *tensors, size_t count, int64_t dim) {
    ENTER(ctx, NULL);
    return tensor_cat(ctx, begin_operation(ctx, tensors, count), count, dim);
}

/* There may be more pieces than a tensor has dimensions. */
static void split(Context *ctx, const Tensor *tensor, sv_list sizes, int64_t dim, const Tensor **pieces) {
    begin_view(ctx, tensor);
    check_list(ctx, sizes.items, sizes.count);
    check_pointer(ctx, (const void *)pieces, "a place for the pieces");
    Expr **items = copy_items(ctx, sizes, 0);
    for (size_t i = 0; i < sizes.count; i++)
        items[i] = checked_size(ctx, items[i]);
    begin_work(ctx, sizes.count * rank_of(tensor) * rank_of(tensor));
    tensor_split(ctx, tensor, (sv_list){items, sizes.count}, dim, pieces);
}

sv_status sv_split(sv_context *ctx, const sv_tensor *tensor, sv_list sizes, int64_t dim,
                   const sv_tensor **pieces) {
    ENTER_STATUS(ctx);
    split(ctx, tensor, sizes, dim, pieces);
    return SV_OK;
}

const sv_tensor *sv_pad(sv_context *ctx, const sv_tensor *tensor, sv_list amounts, sv_pad_mode mode) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    if ((unsigned)mode > SV_PAD_CIRCULAR)
        fail(ctx, SV_ERROR_ARGUMENT, "there is no such mode of padding");
    return tensor_pad(ctx, tensor, checked_sizes(ctx, amounts), mode);
}

const sv_tensor *sv_flip(sv_context *ctx, const sv_tensor *tensor, sv_dims dims) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_flip(ctx, tensor, checked_dims(ctx, dims));
}

const sv_tensor *sv_python_slice(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *start,
                                 sv_expr *end, sv_expr *step) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    sv_list range = checked_sizes(ctx, (sv_list){(Expr *[]){start, end, step}, 3});
    return tensor_python_slice(ctx, tensor, dim, range.items[0], range.items[1], range.items[2]);
}

const sv_tensor *sv_tile(sv_context *ctx, const sv_tensor *tensor, sv_list counts) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_tile(ctx, tensor, checked_sizes(ctx, counts));
}

const sv_tensor *sv_sum(sv_context *ctx, const sv_tensor *tensor, sv_dims dims, bool keep_dims) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_reduce(ctx, tensor, checked_dims(ctx, dims), keep_dims, false);
}

const sv_tensor *sv_amax(sv_context *ctx, const sv_tensor *tensor, sv_dims dims, bool keep_dims) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_reduce(ctx, tensor, checked_dims(ctx, dims), keep_dims, true);
}

const sv_tensor *sv_matmul(sv_context *ctx, const sv_tensor *a, const sv_tensor *b) {
    ENTER(ctx, NULL);
    begin_pair(ctx, a, b);
    return tensor_matmul(ctx, a, b);
}

/* `window` may be NULL. */
static const sv_window *checked_window(Context *ctx, const sv_window *window) {
    CHECK_SPARE(ctx, window);
    sv_window *copy = NEW(ctx, sv_window);
    *copy = window ? *window : *copy;
    sv_list *lists[] = {&copy->stride, &copy->padding, &copy->dilation, &copy->output_padding};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = checked_sizes(ctx, *lists[i]);
    sv_optional *numbers[] = {&copy->groups, &copy->ceil_mode};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i]->is_given || numbers[i]->value)
            *numbers[i] = sv_given(checked_size(ctx, numbers[i]->value));
    return copy;
}

const sv_tensor *sv_conv(sv_context *ctx, const sv_tensor *input, const sv_tensor *weight,
                         const sv_window *window) {
    ENTER(ctx, NULL);
    begin_pair(ctx, input, weight);
    return tensor_conv(ctx, input, weight, checked_window(ctx, window), false);
}

const sv_tensor *sv_conv_transpose(sv_context *ctx, const sv_tensor *input, const sv_tensor *weight,
                                   const sv_window *window) {
    ENTER(ctx, NULL);
    begin_pair(ctx, input, weight);
    return tensor_conv(ctx, input, weight, checked_window(ctx, window), true);
}

const sv_tensor *sv_pool(sv_context *ctx, const sv_tensor *input, sv_list kernel, const sv_window *window) {
    ENTER(ctx, NULL);
    begin_view(ctx, input);
    sv_list checked_kernel = checked_sizes(ctx, kernel);
    return tensor_pool(ctx, input, checked_kernel, checked_window(ctx, window));
}

const sv_tensor *sv_resize(sv_context *ctx, const sv_tensor *tensor, sv_list sizes) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_resize(ctx, tensor, checked_sizes(ctx, sizes));
}

const sv_tensor *sv_gather(sv_context *ctx, const sv_tensor *tensor, int64_t dim, const sv_tensor *index) {
    ENTER(ctx, NULL);
    begin_pair(ctx, tensor, index);
    return tensor_gather(ctx, tensor, dim, index);
}

const sv_tensor *sv_index_select(sv_context *ctx, const sv_tensor *tensor, int64_t dim,
                                 const sv_tensor *index) {
    ENTER(ctx, NULL);
    begin_pair(ctx, tensor, index);
    return tensor_index_select(ctx, tensor, dim, index);
}

const sv_tensor *sv_embedding(sv_context *ctx, const sv_tensor *weight, const sv_tensor *index) {
    ENTER(ctx, NULL);
    begin_pair(ctx, weight, index);
    return tensor_embedding(ctx, weight, index);
}

const sv_tensor *sv_broadcast_any(sv_context *ctx, const sv_tensor *const *operands, size_t count) {
    ENTER(ctx, NULL);
    return tensor_broadcast_any(ctx, begin_operation(ctx, operands, count), count);
}

const sv_tensor *sv_expand_any(sv_context *ctx, const sv_tensor *tensor, sv_list sizes) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_expand_any(ctx, tensor, checked_sizes(ctx, sizes));
}
