/* The strides of an elementwise result. PyTorch packs it, with the dimensions in the order of the operands'
 * strides; the rules are those of aten/src/ATen/TensorIterator.cpp. Here that order is first found for
 * typical sizes, and guarded only if it is not proved to serve for all. An empty result addresses nothing, so
 * proofs leave that case aside. */
#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"

/* Dimensions, from the one with the shortest stride. */
typedef struct {
    size_t dims[SV_MAX_RANK];
} Order;

typedef struct {
    Context *ctx;
    sv_list sizes; /* of the result */
    const Tensor *const *operands;
    size_t count;
    Expr ***strides;   /* of each operand, along each dimension of the result */
    uint64_t units;    /* the dimensions whose size is proved to be 1 */
    Expr *is_atypical; /* the size of another is 0 or 1 */
    bool guards;
    bool has_guessed; /* a guard was needed, and there was no hint */
} Sorter;

/* ---- Questions ---- */

static bool holds_unless_empty(const Sorter *sorter, Expr *condition) {
    return is_proved(sorter->ctx, unless_empty(sorter->ctx, sorter->sizes, condition));
}

static bool typically_holds(const Sorter *sorter, Expr *condition) {
    Context *ctx = sorter->ctx;
    if (is_proved(ctx, expr_binary(ctx, SV_OR, sorter->is_atypical, condition)))
        return true;
    return is_expected(ctx, condition) &&
           !is_proved(ctx, expr_binary(ctx, SV_OR, sorter->is_atypical, expr_negate(ctx, condition)));
}

static bool holds(Sorter *sorter, Expr *a, sv_kind relation, Expr *b) {
    Context *ctx = sorter->ctx;
    Expr *condition = expr_binary(ctx, relation, a, b);
    if (!sorter->guards)
        return typically_holds(sorter, condition);
    if (holds_unless_empty(sorter, condition))
        return true;
    if (holds_unless_empty(sorter, expr_negate(ctx, condition)))
        return false;
    if (weigh_condition(ctx, condition).kind != OUTCOME_NO_HINT)
        return guard_condition(ctx, condition);
    sorter->has_guessed = true;
    return typically_holds(sorter, condition);
}

static bool is_unit(const Sorter *sorter, size_t dim) {
    return sorter->units >> dim & 1;
}

/* ---- The operands ---- */

/* Along a dimension of the result: 0 where the operand lacks it or is stretched. */
static Expr *stride_along(const Sorter *sorter, const Tensor *operand, size_t dim) {
    Context *ctx = sorter->ctx;
    size_t missing = sorter->sizes.count - rank_of(operand);
    if (dim < missing)
        return literal(ctx, 0);
    Expr *stride = operand->exact_strides.items[dim - missing];
    Expr *is_kept =
        expr_binary(ctx, SV_EQ, operand->layout.sizes.items[dim - missing], sorter->sizes.items[dim]);
    return simplify_size(ctx, expr_where(ctx, is_kept, stride, literal(ctx, 0)));
}

static Expr **strides_of(const Sorter *sorter, const Tensor *operand) {
    Expr **strides = NEW_ARRAY(sorter->ctx, Expr *, sorter->sizes.count);
    for (size_t dim = 0; dim < sorter->sizes.count; dim++)
        strides[dim] = stride_along(sorter, operand, dim);
    return strides;
}

/* ---- Sorting ---- */

static Order row_major(size_t rank) {
    Order order = {0};
    for (size_t k = 0; k < rank; k++)
        order.dims[k] = rank - 1 - k;
    return order;
}

typedef enum { STAYS_INSIDE, UNRELATED, MOVES_OUTSIDE } Placement;

/* The first operand that steps along both dimensions decides. If its steps are equal, it moves a longer
 * dimension outside a shorter one, and otherwise leaves the question to the next. */
static Placement placement_of(Sorter *sorter, size_t inner, size_t outer) {
    Expr *zero = literal(sorter->ctx, 0);
    for (size_t i = 0; i < sorter->count; i++) {
        Expr *near = sorter->strides[i][inner];
        Expr *far = sorter->strides[i][outer];
        if (near == zero || far == zero || holds(sorter, near, SV_LE, zero) ||
            holds(sorter, far, SV_LE, zero))
            continue;
        if (holds(sorter, near, SV_LT, far))
            return STAYS_INSIDE;
        if (holds(sorter, near, SV_GT, far) ||
            holds(sorter, sorter->sizes.items[inner], SV_GT, sorter->sizes.items[outer]))
            return MOVES_OUTSIDE;
    }
    return UNRELATED;
}

/* Placement is not transitive, so the outcome depends on these very steps: each dimension in turn trades
 * places with those before it that move outside it, until it meets one that stays inside. */
static Order sorted_order(Sorter *sorter) {
    Order order = row_major(sorter->sizes.count);
    for (size_t next = 1; next < sorter->sizes.count; next++) {
        size_t dim = order.dims[next];
        Placement placement = UNRELATED;
        for (size_t place = next, k = next; placement != STAYS_INSIDE && k-- > 0;) {
            placement = placement_of(sorter, order.dims[k], dim);
            if (placement == MOVES_OUTSIDE) {
                order.dims[place] = order.dims[k];
                order.dims[place = k] = dim;
            }
        }
    }
    return order;
}

/* ---- Orders that need no guard ---- */

/* Whether an operand moves no dimension: its strides never fall outwards, and grow past a size of 2 or more.
 */
static bool moves_nothing(const Sorter *sorter, Expr *const *strides) {
    Context *ctx = sorter->ctx;
    for (size_t dim = sorter->sizes.count; dim-- > 0;) {
        Expr *stride = strides[dim];
        Expr *is_idle = compared_with(ctx, stride, SV_EQ, 0);
        for (size_t inner = dim + 1; inner < sorter->sizes.count && !expr_is_int(stride, 0); inner++) {
            Expr *is_long = compared_with(ctx, sorter->sizes.items[inner], SV_GT, 1);
            Expr *least = plus(ctx, strides[inner], expr_as_number(ctx, is_long));
            if (!holds_unless_empty(sorter,
                                    expr_binary(ctx, SV_OR, is_idle, expr_binary(ctx, SV_GE, stride, least))))
                return false;
        }
    }
    return true;
}

static bool stays_row_major(const Sorter *sorter) {
    for (size_t i = 0; i < sorter->count; i++)
        if (!is_contiguous(sorter->ctx, &sorter->operands[i]->layout) &&
            !moves_nothing(sorter, sorter->strides[i]))
            return false;
    return true;
}

/* Those of the first operand that steps along two dimensions, and so has a say; or of the last. */
static Expr *const *leading_strides(const Sorter *sorter) {
    size_t i = 0;
    for (; i + 1 < sorter->count; i++) {
        size_t steps = 0;
        for (size_t dim = 0; dim < sorter->sizes.count; dim++)
            steps += !expr_is_int(sorter->strides[i][dim], 0);
        if (steps > 1)
            break;
    }
    return sorter->strides[i];
}

/* If the leading operand steps along every dimension, the result is sorted by its strides. Where a dimension
 * of size 1 comes makes no difference to any address. */
static bool is_leading_order(const Sorter *sorter, const Order *order) {
    Context *ctx = sorter->ctx;
    Expr *const *strides = leading_strides(sorter);
    for (size_t k = 0; k < sorter->sizes.count; k++) {
        size_t outer = order->dims[k];
        if (!holds_unless_empty(sorter, compared_with(ctx, strides[outer], SV_GT, 0)))
            return false;
        for (size_t j = 0; j < k; j++) {
            size_t inner = order->dims[j];
            Expr *cases[] = {compared_with(ctx, sorter->sizes.items[inner], SV_LE, 1),
                             compared_with(ctx, sorter->sizes.items[outer], SV_LE, 1),
                             expr_binary(ctx, SV_LT, strides[inner], strides[outer])};
            if (!holds_unless_empty(sorter, expr_node(ctx, SV_OR, cases, COUNT_OF(cases))))
                return false;
        }
    }
    return true;
}

/* ---- Packing ---- */

/* As in contiguous_strides(), a size of 0 counts as 1. */
static sv_list packed_strides(const Sorter *sorter, const Order *order) {
    Expr **strides = NEW_ARRAY(sorter->ctx, Expr *, sorter->sizes.count);
    Expr *stride = literal(sorter->ctx, 1);
    for (size_t k = 0; k < sorter->sizes.count; k++) {
        strides[order->dims[k]] = stride;
        stride = times(sorter->ctx, stride, at_least(sorter->ctx, sorter->sizes.items[order->dims[k]], 1));
    }
    return (sv_list){strides, sorter->sizes.count};
}

/* Whether every operand has the result's sizes, and these strides but for the dimensions in `ignored`. */
static bool all_have(const Sorter *sorter, sv_list strides, uint64_t ignored) {
    Context *ctx = sorter->ctx;
    for (size_t i = 0; i < sorter->count; i++) {
        const sv_layout *layout = &sorter->operands[i]->layout;
        if (!is_proved(ctx, same_shape(ctx, layout->sizes, sorter->sizes)))
            return false;
        for (size_t dim = 0; dim < strides.count; dim++)
            if (!(ignored >> dim & 1) &&
                !holds_unless_empty(sorter,
                                    expr_binary(ctx, SV_EQ, layout->strides.items[dim], strides.items[dim])))
                return false;
    }
    return true;
}

/* Operands that are all packed alike pass their layout on: as contiguous, else as channels last, else as it
 * is. That settles the strides of the dimensions of size 1, which have a say in the next operation's order.
 */
static sv_list strides_in_order(const Sorter *sorter, const Order *order) {
    static const Order channels_last = {{1, 3, 2, 0}};
    sv_list contiguous = contiguous_strides(sorter->ctx, sorter->sizes);
    if (all_have(sorter, contiguous, sorter->units))
        return contiguous;
    if (sorter->sizes.count == 4 && all_have(sorter, packed_strides(sorter, &channels_last), sorter->units))
        return packed_strides(sorter, &channels_last);
    sv_list packed = packed_strides(sorter, order);
    sv_list first = sorter->operands[0]->layout.strides;
    return all_have(sorter, packed, sorter->units) && all_have(sorter, first, 0) ? first : packed;
}

/* ---- The whole ---- */

static Sorter start_sorter(Context *ctx, sv_list sizes, const Tensor *const *operands, size_t count) {
    Sorter sorter = {.ctx = ctx,
                     .sizes = sizes,
                     .operands = operands,
                     .count = count,
                     .strides = NEW_ARRAY(ctx, Expr **, count),
                     .is_atypical = expr_bool(ctx, false)};
    for (size_t dim = 0; dim < sizes.count; dim++) {
        if (is_proved(ctx, compared_with(ctx, sizes.items[dim], SV_EQ, 1)))
            sorter.units |= (uint64_t)1 << dim;
        else
            sorter.is_atypical =
                expr_binary(ctx, SV_OR, sorter.is_atypical, compared_with(ctx, sizes.items[dim], SV_LE, 1));
    }
    for (size_t i = 0; i < count; i++)
        sorter.strides[i] = strides_of(&sorter, operands[i]);
    return sorter;
}

static bool has_one_order(const Sorter *sorter) {
    size_t others = 0;
    for (size_t dim = 0; dim < sorter->sizes.count; dim++)
        others += !is_unit(sorter, dim);
    return others <= 1;
}

static sv_list choose_strides(Sorter *sorter) {
    if (stays_row_major(sorter))
        return contiguous_strides(sorter->ctx, sorter->sizes);
    Order order = sorted_order(sorter);
    if (!has_one_order(sorter) && !is_leading_order(sorter, &order)) {
        sorter->guards = true;
        order = sorted_order(sorter);
    }
    return strides_in_order(sorter, &order);
}

const Tensor *elementwise_result(Context *ctx, sv_list sizes, const Tensor *const *operands, size_t count) {
    Sorter sorter = start_sorter(ctx, sizes, operands, count);
    sv_layout layout = {.sizes = sizes, .strides = choose_strides(&sorter), .offset = literal(ctx, 0)};
    bool is_sure = !sorter.has_guessed;
    for (size_t i = 0; i < count; i++)
        is_sure &= operands[i]->doubt != DOUBT_STRIDES || rank_of(operands[i]) <= 1;
    Doubt doubt = is_sure || has_one_order(&sorter) ? DOUBT_NONE : DOUBT_STRIDES;
    return tensor_derive(ctx, (Tensor){.kind = TENSOR_FRESH, .layout = layout, .doubt = doubt});
}
