/* The views that move along their parent's dimensions, as_strided, and broadcasting. The rules are those of
 * PyTorch's aten/src/ATen/native/TensorShape.cpp and ExpandUtils.cpp. */
#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"

/* A view in the making. It starts as the whole of its parent. */
typedef struct {
    Request request;
    const Tensor *parent;
    Axis *axes; /* with room for one more than the parent has */
    size_t rank;
    Expr **corner;
} Draft;

static uint64_t only(size_t dim) {
    return (uint64_t)1 << dim;
}

static Draft start_view(Context *ctx, const char *verb, const Tensor *parent) {
    size_t rank = rank_of(parent);
    Draft draft = {{.ctx = ctx, .verb = verb, .shape = parent->layout.sizes},
                   parent,
                   NEW_ARRAY(ctx, Axis, rank + 1),
                   rank,
                   NEW_ARRAY(ctx, Expr *, rank)};
    for (size_t k = 0; k < rank; k++) {
        draft.axes[k] =
            (Axis){.size = parent->layout.sizes.items[k], .step = literal(ctx, 1), .along = only(k)};
        draft.corner[k] = literal(ctx, 0);
    }
    return draft;
}

static Expr *stride_among(Context *ctx, const Axis *axis, Expr *idle_stride, sv_list parent_strides) {
    Expr *stride = idle_stride ? idle_stride : literal(ctx, 0);
    for (size_t k = 0; k < parent_strides.count; k++)
        if (axis->along & only(k))
            stride = plus(ctx, stride, times(ctx, axis->step, parent_strides.items[k]));
    return stride;
}

static Expr *stride_of(Context *ctx, const Axis *axis, const Tensor *parent) {
    return stride_among(ctx, axis, axis->idle_stride, parent->layout.strides);
}

static Expr *exact_stride_of(Context *ctx, const Axis *axis, const Tensor *parent) {
    return simplify_size(ctx, stride_among(ctx, axis, axis->exact_idle_stride, parent->exact_strides));
}

static const Tensor *finish_view(const Draft *draft) {
    Context *ctx = draft->request.ctx;
    Expr **sizes = NEW_ARRAY(ctx, Expr *, draft->rank);
    Expr **strides = NEW_ARRAY(ctx, Expr *, draft->rank);
    Expr **exact_strides = NEW_ARRAY(ctx, Expr *, draft->rank);
    for (size_t k = 0; k < draft->rank; k++) {
        sizes[k] = draft->axes[k].size = simplify_size(ctx, draft->axes[k].size);
        strides[k] = stride_of(ctx, &draft->axes[k], draft->parent);
        exact_strides[k] = exact_stride_of(ctx, &draft->axes[k], draft->parent);
    }
    sv_list corner = simplify_sizes(ctx, (sv_list){draft->corner, rank_of(draft->parent)});
    sv_layout layout = {.sizes = {sizes, draft->rank},
                        .strides = {strides, draft->rank},
                        .offset = address_of(ctx, draft->parent, corner)};
    return tensor_derive(ctx, (Tensor){.kind = TENSOR_AXES,
                                       .layout = layout,
                                       .exact_strides = {exact_strides, draft->rank},
                                       .parent = draft->parent,
                                       .axes = draft->axes,
                                       .corner = corner.items});
}

static void remove_axis(Draft *draft, size_t dim) {
    draft->rank--;
    for (size_t k = dim; k < draft->rank; k++)
        draft->axes[k] = draft->axes[k + 1];
}

static void insert_axis(Draft *draft, size_t dim, Axis axis) {
    for (size_t k = draft->rank++; k > dim; k--)
        draft->axes[k] = draft->axes[k - 1];
    draft->axes[dim] = axis;
}

static size_t dimension(const Draft *draft, int64_t dim) {
    return wrap_dimension(&draft->request, dim, rank_of(draft->parent));
}

static size_t existing_dimension(const Draft *draft, int64_t dim) {
    if (draft->rank == 0)
        refuse(&draft->request, "it has no dimension");
    return dimension(draft, dim);
}

/* ---- Reordering ---- */

const Tensor *tensor_permute(Context *ctx, const Tensor *tensor, sv_dims dims) {
    Draft draft = start_view(ctx, "permute", tensor);
    Expr **written = NEW_ARRAY(ctx, Expr *, dims.count);
    for (size_t k = 0; k < dims.count; k++)
        written[k] = literal(ctx, dims.items[k]);
    draft.request.preposition = "by";
    draft.request.other = (sv_list){written, dims.count};
    if (dims.count != draft.rank)
        refuse(&draft.request, "the ranks differ");
    const Axis *unmoved = draft.axes;
    draft.axes = NEW_ARRAY(ctx, Axis, draft.rank);
    uint64_t taken = 0;
    for (size_t k = 0; k < dims.count; k++) {
        draft.axes[k] = unmoved[dimension(&draft, dims.items[k])];
        if (taken & draft.axes[k].along)
            refuse(&draft.request, "a dimension is repeated");
        taken |= draft.axes[k].along;
    }
    return finish_view(&draft);
}

const Tensor *tensor_transpose(Context *ctx, const Tensor *tensor, int64_t a, int64_t b) {
    Draft draft = start_view(ctx, "transpose", tensor);
    Axis *first = &draft.axes[dimension(&draft, a)];
    Axis *second = &draft.axes[dimension(&draft, b)];
    Axis displaced = *first;
    *first = *second;
    *second = displaced;
    return finish_view(&draft);
}

/* ---- Taking a part ---- */

/* A negative position counts from the end. */
static Expr *wrap_position(Context *ctx, Expr *position, Expr *size) {
    Expr *is_negative = compared_with(ctx, position, SV_LT, 0);
    Expr *from_end = plus(ctx, size, position);
    if (weigh_condition(ctx, is_negative).kind == OUTCOME_NO_HINT)
        return expr_where(ctx, is_negative, from_end, position);
    return guard_condition(ctx, is_negative) ? from_end : position;
}

bool is_open_end(Context *ctx, const Expr *position) {
    return position->kind == SV_INT &&
           !num_less(num_abs(ctx, position->value), num_from_int64(ctx, INT64_MAX));
}

/* A position moved into 0..size. */
static Expr *clamp_position(Context *ctx, Expr *position, Expr *size) {
    if (is_open_end(ctx, position))
        return num_sign(position->value) > 0 ? size : literal(ctx, 0);
    Expr *wrapped = wrap_position(ctx, position, size);
    return simplify_size(ctx, expr_binary(ctx, SV_MIN, at_least(ctx, wrapped, 0), size));
}

const Tensor *tensor_slice(Context *ctx, const Tensor *tensor, int64_t dim, Expr *start, Expr *end,
                           Expr *step) {
    Draft draft = start_view(ctx, "slice", tensor);
    size_t sliced = existing_dimension(&draft, dim);
    Axis *axis = &draft.axes[sliced];
    demand(&draft.request, compared_with(ctx, step, SV_GT, 0), "the step is not positive");
    draft.corner[sliced] = clamp_position(ctx, start, axis->size);
    Expr *length = at_least(ctx, minus(ctx, clamp_position(ctx, end, axis->size), draft.corner[sliced]), 0);
    /* Rounded up, with no value on the way above the length. */
    Expr *one = literal(ctx, 1);
    axis->size = expr_is_int(step, 1) ? length : plus(ctx, divided(ctx, minus(ctx, length, one), step), one);
    axis->step = step;
    return finish_view(&draft);
}

const Tensor *tensor_narrow(Context *ctx, const Tensor *tensor, size_t dim, Expr *start, Expr *length) {
    Draft draft = start_view(ctx, "split", tensor);
    draft.corner[dim] = start;
    draft.axes[dim].size = length;
    return finish_view(&draft);
}

const Tensor *tensor_select(Context *ctx, const Tensor *tensor, int64_t dim, Expr *index) {
    Draft draft = start_view(ctx, "select from", tensor);
    size_t selected = existing_dimension(&draft, dim);
    Expr *size = draft.axes[selected].size;
    Expr *position = draft.corner[selected] = wrap_position(ctx, index, size);
    demand(&draft.request, compared_with(ctx, position, SV_GE, 0), "the index is before the start");
    demand(&draft.request, expr_binary(ctx, SV_LT, position, size), "the index is past the end");
    remove_axis(&draft, selected);
    return finish_view(&draft);
}

const Tensor *tensor_unfold(Context *ctx, const Tensor *tensor, int64_t dim, Expr *size, Expr *step) {
    Draft draft = start_view(ctx, "unfold", tensor);
    Axis *windows = &draft.axes[dimension(&draft, dim)];
    Expr *one = literal(ctx, 1);
    demand(&draft.request, compared_with(ctx, size, SV_GE, 0), "the window's size is negative");
    demand(&draft.request, expr_binary(ctx, SV_LE, size, draft.rank ? windows->size : one),
           "the window is longer than the dimension");
    demand(&draft.request, compared_with(ctx, step, SV_GT, 0), "the step is not positive");
    Expr *idle_stride = draft.rank ? NULL : one;
    Axis window = {size, one, windows->along, idle_stride, idle_stride};
    if (draft.rank) {
        windows->size = plus(ctx, divided(ctx, minus(ctx, windows->size, size), step), one);
        windows->step = step;
    }
    insert_axis(&draft, draft.rank, window);
    return finish_view(&draft);
}

const Tensor *tensor_diagonal(Context *ctx, const Tensor *tensor, Expr *offset, int64_t a, int64_t b) {
    Draft draft = start_view(ctx, "take a diagonal of", tensor);
    size_t rows = dimension(&draft, a);
    size_t columns = dimension(&draft, b);
    if (rows == columns)
        refuse(&draft.request, "the two dimensions are the same");
    Expr *first_row = at_least(ctx, expr_unary(ctx, SV_NEG, offset), 0);
    Expr *first_column = at_least(ctx, offset, 0);
    Expr *room = expr_binary(ctx, SV_MIN, minus(ctx, draft.axes[rows].size, first_row),
                             minus(ctx, draft.axes[columns].size, first_column));
    /* An empty diagonal keeps its parent's offset. */
    Expr *exists = compared_with(ctx, room, SV_GT, 0);
    draft.corner[rows] = expr_where(ctx, exists, first_row, literal(ctx, 0));
    draft.corner[columns] = expr_where(ctx, exists, first_column, literal(ctx, 0));
    remove_axis(&draft, rows > columns ? rows : columns);
    remove_axis(&draft, rows > columns ? columns : rows);
    insert_axis(
        &draft, draft.rank,
        (Axis){.size = at_least(ctx, room, 0), .step = literal(ctx, 1), .along = only(rows) | only(columns)});
    return finish_view(&draft);
}

/* ---- Dimensions of size 1 ---- */

/* The rank of the result depends on the size, so one with no hint is asserted not to be 1. */
const Tensor *tensor_squeeze(Context *ctx, const Tensor *tensor, int64_t dim) {
    Draft draft = start_view(ctx, "squeeze", tensor);
    size_t squeezed = dimension(&draft, dim);
    if (draft.rank == 0)
        return finish_view(&draft);
    Expr *is_one = compared_with(ctx, draft.axes[squeezed].size, SV_EQ, 1);
    if (guard_if_expected(ctx, is_one))
        remove_axis(&draft, squeezed);
    else
        demand(&draft.request, expr_negate(ctx, is_one), "the size is 1");
    return finish_view(&draft);
}

/* A dimension of size 1 in front of `next`, with the stride that PyTorch gives it. */
static Axis unit_axis(Context *ctx, const Axis *next, const Tensor *parent) {
    Expr *one = literal(ctx, 1);
    if (!next)
        return (Axis){one, one, 0, one, one};
    return (Axis){one, one, 0, times(ctx, next->size, stride_of(ctx, next, parent)),
                  times(ctx, next->size, exact_stride_of(ctx, next, parent))};
}

const Tensor *tensor_unsqueeze(Context *ctx, const Tensor *tensor, int64_t dim) {
    Draft draft = start_view(ctx, "unsqueeze", tensor);
    size_t added = wrap_dimension(&draft.request, dim, draft.rank + 1);
    insert_axis(&draft, added, unit_axis(ctx, added < draft.rank ? &draft.axes[added] : NULL, tensor));
    return finish_view(&draft);
}

/* ---- Broadcasting ---- */

static const char *const sizes_clash = "a size differs, and is not 1";

/* Whether `size` is a 1 that stretches to `target`. A proof is tried before any guard, and equal sizes before
 * a size that is pinned to 1. */
static bool stretches(Context *ctx, Expr *size, Expr *target) {
    Expr *is_one = compared_with(ctx, size, SV_EQ, 1);
    Expr *are_equal = expr_binary(ctx, SV_EQ, size, target);
    if (is_proved(ctx, is_one))
        return !is_proved(ctx, are_equal);
    return !is_expected(ctx, are_equal) && guard_if_expected(ctx, is_one);
}

static Axis expand_axis(const Draft *draft, Axis axis, Expr *target) {
    const Request *request = &draft->request;
    Context *ctx = request->ctx;
    demand(request, compared_with(ctx, target, SV_GE, 0), "a size is negative");
    if (stretches(ctx, axis.size, target)) {
        Expr *exact = expr_where(ctx, compared_with(ctx, target, SV_EQ, 1),
                                 exact_stride_of(ctx, &axis, draft->parent), literal(ctx, 0));
        return (Axis){.size = target, .step = axis.step, .exact_idle_stride = exact};
    }
    demand(request, expr_binary(ctx, SV_EQ, axis.size, target), sizes_clash);
    return axis;
}

/* The step is 0 or 1, as the size turns out. */
static Axis expand_axis_if_one(const Draft *draft, Axis axis, Expr *target) {
    Context *ctx = draft->request.ctx;
    Expr *is_one = compared_with(ctx, axis.size, SV_EQ, 1);
    Expr *are_equal = expr_binary(ctx, SV_EQ, axis.size, target);
    if (is_proved(ctx, is_one) || is_proved(ctx, are_equal))
        return expand_axis(draft, axis, target);
    demand(&draft->request, compared_with(ctx, target, SV_GE, 0), "a size is negative");
    demand(&draft->request, expr_binary(ctx, SV_OR, is_one, are_equal), sizes_clash);
    axis.step = simplify_size(ctx, expr_where(ctx, is_one, literal(ctx, 0), axis.step));
    axis.size = target;
    return axis;
}

static const Tensor *expanded(Context *ctx, const Tensor *tensor, sv_list sizes,
                              Axis (*expand)(const Draft *, Axis, Expr *)) {
    Draft draft = start_view(ctx, "expand", tensor);
    draft.request.preposition = "to";
    draft.request.other = sizes;
    if (sizes.count < draft.rank)
        refuse(&draft.request, "the rank cannot fall");
    size_t added = sizes.count - draft.rank;
    Axis *axes = NEW_ARRAY(ctx, Axis, sizes.count);
    for (size_t k = sizes.count; k-- > 0;) {
        if (k >= added)
            axes[k] = draft.axes[k - added];
        else if (draft.rank)
            axes[k] = unit_axis(ctx, &axes[k + 1], tensor);
        else
            axes[k] = (Axis){.size = literal(ctx, 1), .step = literal(ctx, 1)};
        if (k < added || !guard_if_expected(ctx, compared_with(ctx, sizes.items[k], SV_EQ, -1)))
            axes[k] = expand(&draft, axes[k], sizes.items[k]);
    }
    draft.axes = axes;
    draft.rank = sizes.count;
    return finish_view(&draft);
}

const Tensor *tensor_expand(Context *ctx, const Tensor *tensor, sv_list sizes) {
    return expanded(ctx, tensor, sizes, expand_axis);
}

const Tensor *tensor_expand_any(Context *ctx, const Tensor *tensor, sv_list sizes) {
    return expanded(ctx, tensor, sizes, expand_axis_if_one);
}

static Expr *broadcast_size(const Request *request, Expr *a, Expr *b) {
    Context *ctx = request->ctx;
    if (is_proved(ctx, compared_with(ctx, b, SV_EQ, 1)))
        return a;
    if (stretches(ctx, a, b))
        return b;
    if (!stretches(ctx, b, a))
        demand(request, expr_binary(ctx, SV_EQ, a, b), sizes_clash);
    return a;
}

/* Max(a, b) would be wrong for 0 and 1. */
static Expr *broadcast_any_size(const Request *request, Expr *a, Expr *b) {
    Context *ctx = request->ctx;
    Expr *cases[] = {compared_with(ctx, a, SV_EQ, 1), compared_with(ctx, b, SV_EQ, 1),
                     expr_binary(ctx, SV_EQ, a, b)};
    demand(request, expr_node(ctx, SV_OR, cases, COUNT_OF(cases)), sizes_clash);
    return simplify_size(ctx, expr_where(ctx, cases[0], b, a));
}

static sv_list broadcast_by(Context *ctx, sv_list a, sv_list b,
                            Expr *(*join)(const Request *, Expr *, Expr *)) {
    Request request = {ctx, "broadcast", a, "with", b};
    sv_list longer = a.count > b.count ? a : b;
    Expr **sizes = copy_items(ctx, longer, 0);
    for (size_t back = 1; back <= a.count && back <= b.count; back++)
        sizes[longer.count - back] = join(&request, a.items[a.count - back], b.items[b.count - back]);
    return (sv_list){sizes, longer.count};
}

sv_list broadcast_shapes(Context *ctx, sv_list a, sv_list b) {
    return broadcast_by(ctx, a, b, broadcast_size);
}

const Tensor *tensor_broadcast_any(Context *ctx, const Tensor *const *operands, size_t count) {
    sv_list sizes = {NULL, 0};
    for (size_t i = 0; i < count; i++)
        sizes = broadcast_by(ctx, sizes, operands[i]->layout.sizes, broadcast_any_size);
    return contiguous_result(ctx, sizes, operands, count, (Pieces){0});
}

const Tensor *tensor_broadcast(Context *ctx, const Tensor *const *operands, size_t count) {
    sv_list sizes = {NULL, 0};
    for (size_t i = 0; i < count; i++)
        sizes = broadcast_shapes(ctx, sizes, operands[i]->layout.sizes);
    return elementwise_result(ctx, simplify_sizes(ctx, sizes), operands, count);
}

/* ---- Any strides ---- */

/* One past the offset of the last element, if there is one. */
static Expr *end_of(Context *ctx, const sv_layout *layout) {
    Expr *one = literal(ctx, 1);
    Expr **last = copy_items(ctx, layout->sizes, 0);
    for (size_t k = 0; k < layout->sizes.count; k++)
        last[k] = minus(ctx, last[k], one);
    return plus(ctx, weighted_sum(ctx, (sv_list){last, layout->sizes.count}, layout->strides),
                plus(ctx, layout->offset, one));
}

/* Of an input, only the memory from its first element to its last is known to exist. */
static Expr *storage_size(Context *ctx, const Tensor *storage) {
    sv_list sizes = storage->layout.sizes;
    if (!storage->has_given_strides)
        return element_count(ctx, sizes);
    return expr_where(ctx, emptiness(ctx, sizes), literal(ctx, 0), end_of(ctx, &storage->layout));
}

const Tensor *tensor_as_strided(Context *ctx, const Tensor *tensor, sv_list sizes, sv_list strides,
                                Expr *offset) {
    if (sizes.count != strides.count)
        refuse(&(Request){ctx, "lay out", sizes, "with the strides", strides}, "the ranks differ");
    Request request = {ctx, "restride", tensor->layout.sizes, "as", sizes};
    if (tensor->doubt != DOUBT_NONE)
        refuse(&request, tensor->storage->kind == TENSOR_COPY
                             ? "whether it is in a copy depends on a size with no hint"
                             : "its order in memory depends on a size with no hint, or on PyTorch's kernel");
    demand_nonnegative(&request, sizes, "a size is negative");
    demand_nonnegative(&request, strides, "a stride is negative");
    demand(&request, compared_with(ctx, offset, SV_GE, 0), "the offset is negative");
    sv_layout layout = {.sizes = sizes, .strides = strides, .offset = offset};
    Expr *fits = expr_binary(ctx, SV_LE, end_of(ctx, &layout), storage_size(ctx, tensor->storage));
    demand(&request, unless_empty(ctx, sizes, fits), "it reaches past the end of the storage");
    return tensor_derive(ctx, (Tensor){.kind = TENSOR_STRIDED, .layout = layout, .parent = tensor});
}
