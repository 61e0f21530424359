/* From an element of a base to the index of a view that holds it. Undoing the views one at a time gives the
 * simplest answer. Where one of them has no inverse, the last view's strides may still have one. */
#include "compiler/digits/digits.h"
#include "compiler/tensor/shape.h"
#include "core/text.h"
#include "engine/engine.h"

/* The index of one tensor, as it is being solved for. */
typedef struct {
    Context *ctx;
    sv_list sizes;
    Expr **index;
    Exprs *conditions;
} Solver;

static Solver start_solver(Context *ctx, const Tensor *tensor, Exprs *conditions) {
    return (Solver){ctx, tensor->layout.sizes, NEW_ARRAY(ctx, Expr *, rank_of(tensor)), conditions};
}

static void add_condition(const Solver *solver, Expr *a, sv_kind relation, Expr *b) {
    VEC_PUSH(solver->ctx, *solver->conditions, expr_binary(solver->ctx, relation, a, b));
}

/* A diagonal's index is found twice, and both values must agree. */
static void set_digit(const Solver *solver, const Digit *digit, Expr *value) {
    if (*digit->index) {
        add_condition(solver, *digit->index, SV_EQ, value);
        return;
    }
    *digit->index = value;
    add_condition(solver, value, SV_LT, digit->size);
}

/* An empty tensor overlaps nothing. */
static Expr *where_filled(const Solver *solver, Expr *a, sv_kind relation, Expr *b) {
    return unless_empty(solver->ctx, solver->sizes, expr_binary(solver->ctx, relation, a, b));
}

static bool is_expected_no_longer(Context *ctx, Expr *a, Expr *b, const void *solver) {
    return is_expected(ctx, where_filled(solver, a, SV_LE, b));
}

/* Positions are distinct if each step is longer than all the shorter ones can reach. Leaves the digits in
 * that order, and sets those that can only be 0. False if they may overlap. */
static bool nest_digits(const Solver *solver, Digits *digits) {
    Context *ctx = solver->ctx;
    Expr *one = literal(ctx, 1);
    Expr *reach = literal(ctx, 0);
    uint32_t kept = 0;
    sort_digits(ctx, *digits, is_expected_no_longer, solver);
    for (uint32_t k = 0; k < digits->count; k++) {
        Digit digit = digits->items[k];
        Expr *is_single = where_filled(solver, digit.size, SV_LE, one);
        if (!is_proved(ctx, is_single) &&
            guard_if_expected(ctx, where_filled(solver, digit.stride, SV_GT, reach))) {
            reach = plus(ctx, reach, times(ctx, digit.stride, minus(ctx, digit.size, one)));
            digits->items[kept++] = digit;
        } else if (guard_if_expected(ctx, is_single)) {
            set_digit(solver, &digit, literal(ctx, 0));
        } else {
            return false;
        }
    }
    digits->count = kept;
    return true;
}

/* Solves position == the sum of the digits' terms. False if there may be several solutions. */
static bool solve_digits(const Solver *solver, Expr *position, Digits digits) {
    Context *ctx = solver->ctx;
    if (!nest_digits(solver, &digits))
        return false;
    add_condition(solver, position, SV_GE, literal(ctx, 0));
    for (uint32_t k = digits.count; k-- > 0;)
        set_digit(solver, &digits.items[k],
                  take_digit(ctx, &position, at_least(ctx, digits.items[k].stride, 1), NULL));
    add_condition(solver, position, SV_EQ, literal(ctx, 0));
    return true;
}

static bool solve_address(const Solver *solver, const Tensor *view, Expr *address) {
    const sv_layout *layout = &view->layout;
    Digits digits = {0};
    for (size_t k = 0; k < rank_of(view); k++)
        VEC_PUSH(solver->ctx, digits,
                 (Digit){layout->strides.items[k], layout->sizes.items[k], .index = &solver->index[k]});
    return solve_digits(solver, minus(solver->ctx, address, layout->offset), digits);
}

/* Solves for the axes that run along the parent's dimension `dim`, where the parent's index is `position`. */
static bool solve_dimension(const Solver *solver, const Tensor *view, size_t dim, Expr *position) {
    Digits digits = {0};
    for (size_t k = 0; k < rank_of(view); k++)
        if (view->axes[k].along >> dim & 1)
            VEC_PUSH(solver->ctx, digits,
                     (Digit){view->axes[k].step, view->axes[k].size, .index = &solver->index[k]});
    return solve_digits(solver, minus(solver->ctx, position, view->corner[dim]), digits);
}

static bool solve_axes(const Solver *solver, const Tensor *view, sv_list parent_index) {
    for (size_t dim = 0; dim < parent_index.count; dim++)
        if (!solve_dimension(solver, view, dim, parent_index.items[dim]))
            return false;
    Digits idle = {0};
    Expr *zero = literal(solver->ctx, 0);
    for (size_t k = 0; k < rank_of(view); k++)
        if (!view->axes[k].along)
            VEC_PUSH(solver->ctx, idle, (Digit){zero, view->axes[k].size, .index = &solver->index[k]});
    return solve_digits(solver, zero, idle);
}

/* Turns an index of the view's parent into one of the view. False if that is not known to be unique. */
static bool undo_view(Context *ctx, const Tensor *view, sv_list *index, Exprs *conditions) {
    if (view->kind == TENSOR_RESHAPED) {
        Expr *position = weighted_sum(ctx, *index, contiguous_strides(ctx, view->parent->layout.sizes));
        *index = unflatten(ctx, position, view->layout.sizes);
        return true;
    }
    Solver solver = start_solver(ctx, view, conditions);
    if (view->kind != TENSOR_AXES || !solve_axes(&solver, view, *index))
        return false;
    *index = (sv_list){solver.index, rank_of(view)};
    return true;
}

/* Whether no two elements share an address, judged by the strides alone. */
static bool has_distinct_addresses(Context *ctx, const Tensor *tensor) {
    if (tensor->storage == tensor && !tensor->has_given_strides)
        return true;
    Exprs unused = {0};
    Solver solver = start_solver(ctx, tensor, &unused);
    return solve_address(&solver, tensor, literal(ctx, 0));
}

typedef VEC(const Tensor *) Chain;

/* `chain` runs from the last view back to the first. */
static bool undo_chain(Context *ctx, Chain chain, sv_list *index, Exprs *conditions) {
    for (uint32_t k = chain.count; k-- > 0;)
        if (!undo_view(ctx, chain.items[k], index, conditions))
            return false;
    return true;
}

static Chain chain_between(const Request *request, const Tensor *view, const Tensor *base) {
    Chain chain = {0};
    for (const Tensor *tensor = view; tensor != base; tensor = tensor->parent) {
        if (!tensor->parent)
            refuse(request, "it is not a view of that tensor");
        VEC_PUSH(request->ctx, chain, tensor);
    }
    if (view->storage != base->storage)
        refuse(request, view->doubt == DOUBT_NONE ? "it is a copy"
                                                  : "whether it is a copy depends on a size with no hint");
    return chain;
}

static sv_inverse simplify_inverse(Context *ctx, sv_list index, Exprs conditions) {
    enter_loops(ctx);
    Expr **items = copy_items(ctx, index, 0);
    for (size_t k = 0; k < index.count; k++)
        items[k] = simplify(ctx, items[k]);
    VEC_PUSH(ctx, conditions, expr_bool(ctx, true));
    return (sv_inverse){simplify(ctx, expr_node(ctx, SV_AND, conditions.items, conditions.count)),
                        .index = {items, index.count}};
}

sv_inverse invert_view(Context *ctx, const Tensor *view, const Tensor *base, sv_list index) {
    tensors_of(ctx)->has_used_strides = true;
    Request request = {ctx, "invert the view", view->layout.sizes, "of", base->layout.sizes};
    Chain chain = chain_between(&request, view, base);
    Exprs conditions = {0};
    sv_list undone = index;
    if (has_distinct_addresses(ctx, base) && undo_chain(ctx, chain, &undone, &conditions))
        return simplify_inverse(ctx, undone, conditions);
    conditions.count = 0;
    Solver solver = start_solver(ctx, view, &conditions);
    if (!solve_address(&solver, view, address_of(ctx, base, index)))
        refuse(&request, format_string(ctx, "with the strides %.200s it may overlap itself",
                                       shape_string(ctx, view->layout.strides)));
    return simplify_inverse(ctx, (sv_list){solver.index, rank_of(view)}, conditions);
}
