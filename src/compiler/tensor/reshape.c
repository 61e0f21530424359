/* view, reshape and flatten. A run is a series of old dimensions that steps through memory evenly, and a view
 * exists if the new dimensions can be dealt out to the runs. This is computeStride() of PyTorch's
 * aten/src/ATen/TensorUtils.cpp, reordered so that it asks for a guard only where the outcome depends on one.
 */
#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"
#include "core/text.h"

/* ---- The new shape ---- */

static Expr *infer_size(const Request *request, sv_list other_sizes) {
    Context *ctx = request->ctx;
    Expr *count = element_count(ctx, request->shape);
    Expr *others = element_count(ctx, other_sizes);
    for (size_t k = 0; k < other_sizes.count; k++)
        demand(request, compared_with(ctx, other_sizes.items[k], SV_GT, 0),
               "-1 is ambiguous, as another size is 0");
    demand(request, compared_with(ctx, expr_binary(ctx, SV_MOD, count, others), SV_EQ, 0),
           "the other sizes do not divide the number of elements");
    return divided(ctx, count, others);
}

/* The sizes asked for, with -1 filled in. */
static sv_list complete_shape(const Request *request) {
    Context *ctx = request->ctx;
    sv_list shape = request->other;
    Expr **sizes = copy_items(ctx, shape, 0);
    Expr **open = NULL;
    for (size_t k = 0; k < shape.count; k++) {
        if (!guard_if_expected(ctx, compared_with(ctx, sizes[k], SV_EQ, -1))) {
            demand(request, compared_with(ctx, sizes[k], SV_GE, 0), "a size is negative");
            continue;
        }
        if (open)
            refuse(request, "only one size can be -1");
        open = &sizes[k];
        *open = literal(ctx, 1);
    }
    shape.items = sizes;
    if (open)
        *open = infer_size(request, shape);
    else
        demand(request,
               expr_binary(ctx, SV_EQ, element_count(ctx, request->shape), element_count(ctx, shape)),
               "the numbers of elements differ");
    return simplify_sizes(ctx, shape);
}

/* ---- Runs ---- */

/* Both shapes are walked from their last dimension. */
typedef struct {
    Context *ctx;
    const sv_layout *old;
    sv_list sizes;
    Expr **strides;
    size_t undealt;        /* so many new dimensions have no stride yet */
    Expr *length, *stride; /* of the current run */
    bool trusts_strides;   /* the old ones are PyTorch's; if not, only a dimension of size 1 extends a run */
    Doubt doubt;           /* if it finds no view: whether PyTorch may */
} Dealer;

typedef bool (*Test)(Dealer *dealer, Expr *condition);

/* Any strides do for an empty tensor, so a proof may leave that case aside. */
static bool by_proof(Dealer *dealer, Expr *condition) {
    return is_proved(dealer->ctx, unless_empty(dealer->ctx, dealer->old->sizes, condition));
}

static bool by_guard(Dealer *dealer, Expr *condition) {
    return guard_if_expected(dealer->ctx, condition);
}

/* Whether the old tensor is contiguous wherever the condition holds, but for its dimensions of size 1. Any
 * view of it then has the strides of a copy. */
static bool is_row_major_if(Dealer *dealer, Expr *condition) {
    Context *ctx = dealer->ctx;
    const sv_layout *old = dealer->old;
    sv_list strides = contiguous_strides(ctx, old->sizes);
    for (size_t k = 0; k < strides.count; k++) {
        Expr *cases[] = {expr_negate(ctx, condition), compared_with(ctx, old->sizes.items[k], SV_EQ, 1),
                         expr_binary(ctx, SV_EQ, old->strides.items[k], strides.items[k])};
        if (!by_proof(dealer, expr_node(ctx, SV_OR, cases, COUNT_OF(cases))))
            return false;
    }
    return true;
}

/* Passes nothing, and guards that the condition is false. With no hint for that, PyTorch may find a view. */
static bool rule_out(Dealer *dealer, Expr *condition) {
    Expr *fails = expr_negate(dealer->ctx, condition);
    if (!by_guard(dealer, fails) && !by_proof(dealer, fails) && dealer->doubt != DOUBT_STRIDES)
        dealer->doubt = is_row_major_if(dealer, condition) ? DOUBT_STORAGE : DOUBT_STRIDES;
    return false;
}

static void start_run(Dealer *dealer, size_t dim) {
    dealer->length = dealer->old->sizes.items[dim];
    dealer->stride = dealer->old->strides.items[dim];
}

/* Gives the run to the new dimensions from `first` on. */
static void deal(Dealer *dealer, size_t first) {
    for (Expr *stride = dealer->stride; dealer->undealt > first;) {
        dealer->strides[--dealer->undealt] = stride;
        stride = times(dealer->ctx, stride, dealer->sizes.items[dealer->undealt]);
    }
}

/* Adds the old dimension `dim` to the run, if it carries on where the run stops. */
static bool extend_run(Dealer *dealer, size_t dim, Test passes) {
    Context *ctx = dealer->ctx;
    Expr *size = dealer->old->sizes.items[dim];
    Expr *next = times(ctx, dealer->length, dealer->stride);
    Expr *carries_on = expr_binary(ctx, SV_EQ, dealer->old->strides.items[dim], next);
    if (!(dealer->trusts_strides && passes(dealer, carries_on)) &&
        !passes(dealer, compared_with(ctx, size, SV_EQ, 1)))
        return false;
    dealer->length = times(ctx, dealer->length, size);
    return true;
}

/* Starts a new run at `dim`, if the next few new dimensions have as many elements as the current one. */
static bool end_run(Dealer *dealer, size_t dim, Test passes) {
    Context *ctx = dealer->ctx;
    size_t first = dealer->undealt;
    for (Expr *count = literal(ctx, 1); !passes(dealer, expr_binary(ctx, SV_EQ, count, dealer->length));) {
        if (first == 0)
            return false;
        count = times(ctx, count, dealer->sizes.items[--first]);
    }
    while (first > 0 && expr_is_int(dealer->sizes.items[first - 1], 1))
        first--;
    deal(dealer, first);
    start_run(dealer, dim);
    return true;
}

static bool take_dimension(Dealer *dealer, size_t dim, Test passes) {
    return extend_run(dealer, dim, passes) || end_run(dealer, dim, passes);
}

/* False if there is no view; the guards then say that PyTorch finds none, as far as there are hints. */
static bool deal_strides(Dealer *dealer) {
    size_t dim = dealer->old->sizes.count - 1;
    start_run(dealer, dim);
    while (dim-- > 0)
        if (!take_dimension(dealer, dim, by_proof) && !take_dimension(dealer, dim, by_guard))
            return dealer->trusts_strides && take_dimension(dealer, dim, rule_out);
    deal(dealer, 0);
    return true;
}

/* ---- The new strides ---- */

/* Guards the answer, as far as there are hints. */
static bool is_empty(Context *ctx, sv_list sizes) {
    for (size_t k = 0; k < sizes.count; k++)
        if (guard_if_expected(ctx, compared_with(ctx, sizes.items[k], SV_EQ, 0)))
            return true;
    for (size_t k = 0; k < sizes.count; k++)
        (void)guard_if_expected(ctx, compared_with(ctx, sizes.items[k], SV_GT, 0));
    return false;
}

/* Replaces the contiguous strides of `draft` with those of a view of its parent. If there is none, it gives
 * the copy its doubt, and returns false. */
static bool find_view_strides(Context *ctx, Tensor *draft) {
    const sv_layout *old = &draft->parent->layout;
    sv_layout *layout = &draft->layout;
    bool trusts_strides = draft->parent->doubt != DOUBT_STRIDES || old->sizes.count == 0;
    Expr *is_unchanged = same_shape(ctx, old->sizes, layout->sizes);
    if (trusts_strides && is_contiguous(ctx, old))
        return true;
    if (is_proved(ctx, is_unchanged) || is_empty(ctx, old->sizes)) {
        if (guard_condition_or(ctx, is_unchanged, false))
            layout->strides = old->strides;
        return true;
    }
    size_t rank = layout->sizes.count;
    Dealer dealer = {.ctx = ctx,
                     .old = old,
                     .sizes = layout->sizes,
                     .strides = NEW_ARRAY(ctx, Expr *, rank),
                     .undealt = rank,
                     .trusts_strides = trusts_strides,
                     .doubt = trusts_strides ? DOUBT_NONE : DOUBT_STRIDES};
    if (!deal_strides(&dealer)) {
        draft->doubt = dealer.doubt;
        return false;
    }
    layout->strides = (sv_list){dealer.strides, rank};
    return true;
}

/* A view if there is one, and otherwise a copy. */
static Tensor reshaped(Context *ctx, const Tensor *tensor, sv_list sizes) {
    Tensor draft = {.kind = TENSOR_COPY, .parent = tensor};
    draft.layout =
        (sv_layout){.sizes = sizes, .strides = contiguous_strides(ctx, sizes), .offset = literal(ctx, 0)};
    if (find_view_strides(ctx, &draft)) {
        draft.kind = TENSOR_RESHAPED;
        draft.layout.offset = tensor->layout.offset;
    }
    return draft;
}

const Tensor *tensor_view(Context *ctx, const Tensor *tensor, sv_list sizes) {
    Request request = {ctx, "view", tensor->layout.sizes, "as", sizes};
    Tensor draft = reshaped(ctx, tensor, complete_shape(&request));
    if (draft.kind == TENSOR_COPY)
        refuse(&request,
               tensor->doubt == DOUBT_STRIDES
                   ? "its strides depend on a size with no hint, or on PyTorch's kernel; `reshape` can copy"
                   : format_string(ctx, "the strides %.200s are not known to allow it; `reshape` can copy",
                                   shape_string(ctx, tensor->layout.strides)));
    return tensor_derive(ctx, draft);
}

const Tensor *tensor_reshape(Context *ctx, const Tensor *tensor, sv_list sizes) {
    Request request = {ctx, "reshape", tensor->layout.sizes, "to", sizes};
    return tensor_derive(ctx, reshaped(ctx, tensor, complete_shape(&request)));
}

const Tensor *tensor_flatten(Context *ctx, const Tensor *tensor, int64_t first, int64_t last) {
    sv_list old = tensor->layout.sizes;
    Request request = {.ctx = ctx, .verb = "flatten", .shape = old};
    size_t from = wrap_dimension(&request, first, old.count);
    size_t to = wrap_dimension(&request, last, old.count);
    if (from > to)
        refuse(&request, "the first dimension comes after the last");
    Expr **sizes = copy_items(ctx, old, 1);
    size_t rank = from + 1;
    sizes[from] = element_count(ctx, (sv_list){sizes + from, old.count ? to - from + 1 : 0});
    for (size_t k = to + 1; k < old.count; k++)
        sizes[rank++] = old.items[k];
    return tensor_derive(ctx, reshaped(ctx, tensor, simplify_sizes(ctx, (sv_list){sizes, rank})));
}
