/* The shapes of convolution and pooling. The rules are those of PyTorch's
 * aten/src/ATen/native/Convolution.cpp and Pool.h. */
#include "compiler/tensor/shape.h"
#include "core/text.h"

/* What slides along one dimension. */
typedef struct {
    Expr *size, *kernel, *stride, *padding, *dilation, *output_padding;
} Slide;

static Expr *setting(const Request *request, sv_list list, size_t k, Expr *fallback) {
    if (list.count > 1 && list.count != request->other.count)
        refuse(request, format_string(request->ctx, "%.200s has neither one item nor one for each dimension",
                                      shape_string(request->ctx, list)));
    return list.count ? list.items[list.count > 1 ? k : 0] : fallback;
}

/* The request's other shape is the kernel's. */
static Slide slide_along(const Request *request, const sv_window *window, size_t k, Expr *default_stride) {
    Context *ctx = request->ctx;
    Slide slide = {last_items(request->shape, request->other.count).items[k],
                   request->other.items[k],
                   setting(request, window->stride, k, default_stride),
                   setting(request, window->padding, k, literal(ctx, 0)),
                   setting(request, window->dilation, k, literal(ctx, 1)),
                   setting(request, window->output_padding, k, literal(ctx, 0))};
    demand_positive(request, (sv_list){(Expr *[]){slide.kernel, slide.stride, slide.dilation}, 3},
                    "the kernel, the stride or the dilation is not positive");
    demand_nonnegative(request, (sv_list){(Expr *[]){slide.padding, slide.output_padding}, 2},
                       "the padding is negative");
    return slide;
}

/* From a window's first element to its last. */
static Expr *reach_of_kernel(Context *ctx, Slide slide) {
    return times(ctx, slide.dilation, minus(ctx, slide.kernel, literal(ctx, 1)));
}

/* How far the first window can move within the padded dimension. */
static Expr *room_to_slide(Context *ctx, Slide slide) {
    Expr *padded = plus(ctx, slide.size, times(ctx, literal(ctx, 2), slide.padding));
    return minus(ctx, minus(ctx, padded, reach_of_kernel(ctx, slide)), literal(ctx, 1));
}

static Expr *windows_within(const Request *request, Slide slide, Expr *room) {
    Context *ctx = request->ctx;
    demand(request, compared_with(ctx, room, SV_GE, 0), "the kernel is longer than the padded dimension");
    return plus(ctx, divided(ctx, room, slide.stride), literal(ctx, 1));
}

/* The batch, if there is one. */
static Exprs start_result(const Request *request) {
    size_t rank = request->shape.count;
    size_t slid = request->other.count;
    if (slid == 0 || rank < slid + 1 || rank > slid + 2)
        refuse(request, "it must have the channels, any batch before them, and the kernel's dimensions");
    demand_positive(request, last_items(request->shape, slid + 1), "it has no channels or no extent");
    Exprs sizes = {0};
    append_items(request->ctx, &sizes, (sv_list){request->shape.items, rank - slid - 1});
    return sizes;
}

/* ---- Convolution ---- */

static Expr *filters_of(const Request *request, sv_list weight, const sv_window *window, bool is_transposed) {
    Context *ctx = request->ctx;
    Expr *groups = window->groups.is_given ? window->groups.value : literal(ctx, 1);
    Expr *channels = last_items(request->shape, request->other.count + 1).items[0];
    demand_positive(request, (sv_list){(Expr *[]){groups, weight.items[0], weight.items[1]}, 3},
                    "the groups or the weight's channels are not positive");
    demand(request, compared_with(ctx, expr_binary(ctx, SV_MOD, weight.items[0], groups), SV_EQ, 0),
           "the groups do not divide the weight's first size");
    Expr *of_all_groups = times(ctx, groups, weight.items[1]);
    demand(request, expr_binary(ctx, SV_EQ, channels, is_transposed ? weight.items[0] : of_all_groups),
           "the channels are not those of the weight");
    return is_transposed ? of_all_groups : weight.items[0];
}

static Expr *transposed_size(const Request *request, Slide slide) {
    Context *ctx = request->ctx;
    demand(
        request,
        expr_binary(ctx, SV_LT, slide.output_padding, expr_binary(ctx, SV_MAX, slide.stride, slide.dilation)),
        "the output padding is below neither the stride nor the dilation");
    Expr *last_start = times(ctx, slide.stride, minus(ctx, slide.size, literal(ctx, 1)));
    Expr *last = plus(ctx, plus(ctx, last_start, reach_of_kernel(ctx, slide)), slide.output_padding);
    Expr *size = minus(ctx, plus(ctx, last, literal(ctx, 1)), times(ctx, literal(ctx, 2), slide.padding));
    demand_positive(request, (sv_list){&size, 1}, "the padding leaves no element");
    return size;
}

const Tensor *tensor_conv(Context *ctx, const Tensor *input, const Tensor *weight, const sv_window *window,
                          bool is_transposed) {
    sv_list kernel = last_items(weight->layout.sizes, rank_of(weight) > 2 ? rank_of(weight) - 2 : 0);
    Request request = {ctx, "convolve", input->layout.sizes, "with the kernel", kernel};
    Exprs sizes = start_result(&request);
    VEC_PUSH(ctx, sizes, filters_of(&request, weight->layout.sizes, window, is_transposed));
    for (size_t k = 0; k < kernel.count; k++) {
        Slide slide = slide_along(&request, window, k, literal(ctx, 1));
        VEC_PUSH(ctx, sizes,
                 is_transposed ? transposed_size(&request, slide)
                               : windows_within(&request, slide, room_to_slide(ctx, slide)));
    }
    return computed(ctx, sizes, input, weight);
}

/* ---- Pooling ---- */

/* The ceiling mode adds a window that sticks out at the end, unless it would start in the padding. */
static Expr *pooled_size(const Request *request, Slide slide, Expr *rounds_up) {
    Context *ctx = request->ctx;
    Expr *one = literal(ctx, 1);
    demand(request, expr_binary(ctx, SV_LE, slide.padding, divided(ctx, slide.kernel, literal(ctx, 2))),
           "the padding is more than half the kernel");
    Expr *spare = expr_where(ctx, rounds_up, minus(ctx, slide.stride, one), literal(ctx, 0));
    Expr *windows = windows_within(request, slide, plus(ctx, room_to_slide(ctx, slide), spare));
    Expr *last_start = minus(ctx, plus(ctx, slide.size, slide.padding), one);
    Expr *starts = plus(ctx, divided(ctx, last_start, slide.stride), one);
    return expr_where(ctx, rounds_up, expr_binary(ctx, SV_MIN, windows, starts), windows);
}

const Tensor *tensor_pool(Context *ctx, const Tensor *input, sv_list kernel, const sv_window *window) {
    Request request = {ctx, "pool", input->layout.sizes, "with the kernel", kernel};
    Exprs sizes = start_result(&request);
    Expr *channels = request.shape.items[sizes.count];
    VEC_PUSH(ctx, sizes, channels);
    Expr *rounds_up = window->ceil_mode.is_given ? compared_with(ctx, window->ceil_mode.value, SV_NE, 0)
                                                 : expr_bool(ctx, false);
    for (size_t k = 0; k < kernel.count; k++)
        VEC_PUSH(ctx, sizes,
                 pooled_size(&request, slide_along(&request, window, k, kernel.items[k]), rounds_up));
    return computed(ctx, sizes, input, NULL);
}
