/* Fuses loops two at a time. For i < m and j < n, a new variable f < m*n gives i = f // n and j = f % n, so
 * every fusion is right; the only question is whether the simplifier can remove the new division. Strides
 * only rule out pairs for which it cannot.
 *
 * Each f is declared beside the old variables, which keep their facts. None of those is about f. */
#include <string.h>

#include "compiler/loops/fusion.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

typedef struct {
    Fusion nest;
    /* Those of the formulas as given, not as simplified: for j < 6, `j // 2 % 3` is `j // 2`, but it needs
     * its remainder back to fuse. */
    size_t hard_allowed;
    Expr **trial;  /* room for one more set of formulas */
    Exprs retired; /* the variables that fusions have replaced */
    /* Where there is a mask: each temporary, and its value in the declared variables. */
    Exprs fused, flat;
    bool has_mask;
    bool may_be_idle; /* it may have no step, at sizes that no condition on the extents picks out */
    uint32_t temporaries, round;
} Search;

/* ---- Which pairs to try ---- */

static Poly *const *strides_of(Context *ctx, const Fusion *nest, Loop *loop) {
    if (!loop->strides) {
        loop->strides = NEW_ARRAY(ctx, Poly *, nest->formula_count);
        for (size_t i = 0; i < nest->formula_count; i++) {
            Poly *formula = normalise(ctx, nest->formulas[i]);
            ctx->fuel -= 1 + formula->count;
            loop->strides[i] = linear_coefficient(ctx, formula, loop->var);
        }
    }
    return loop->strides;
}

/* a*i + b*j is b*f + (a - b*n)*(f // n), which keeps its division unless a = b*n. */
static bool strides_line_up(Context *ctx, Poly *outer_stride, Poly *inner_stride, Expr *inner_size) {
    Poly *span = poly_mul(ctx, inner_stride, normalise(ctx, inner_size));
    if (span == outer_stride)
        return true;
    bool has_other_forms = has_equations(ctx) || (span->kinds | outer_stride->kinds) >= KIND_BIT(ATOM_GROUP);
    return has_other_forms && shows_zero(ctx, join_digits(ctx, poly_sub(ctx, outer_stride, span)), FEW_GOALS);
}

static bool is_worth_trying(Context *ctx, const Search *search, Loop *outer, Loop *inner) {
    if (outer->fate != LOOP_LEFT || inner->fate != LOOP_LEFT || outer->stays_apart || inner->stays_apart ||
        outer->is_reduced != inner->is_reduced)
        return false;
    if (outer->round + 1 < search->round && inner->round + 1 < search->round)
        return false; /* the last round saw this very pair */
    if (poly_is(normalise(ctx, outer->size), 1))
        return true; /* it has one step or none, so any stride will do */
    Poly *const *outer_strides = strides_of(ctx, &search->nest, outer);
    Poly *const *inner_strides = strides_of(ctx, &search->nest, inner);
    for (size_t i = 0; i < search->nest.formula_count; i++) {
        ctx->fuel--;
        if (outer_strides[i] && inner_strides[i] &&
            !strides_line_up(ctx, outer_strides[i], inner_strides[i], inner->size))
            return false;
    }
    return true;
}

/* ---- One trial ---- */

/* A formula has had its slack, and a fusion may not add to that. */
static Expr *simplify_again(Context *ctx, Expr *expr) {
    Reach reach = reach_of(ctx, &expr, 1);
    reach.most_load = 1;
    return simplify_within(ctx, expr, &reach);
}

/* In a nest with no step the facts may contradict each other, and a divisor that seems zero is no error. */
static Expr *leniently(Context *ctx, Expr *(*simplifier)(Context *, Expr *), Expr *expr) {
    FactState mark = facts_open_case(ctx);
    Expr *simplest = simplifier(ctx, expr);
    facts_restore(ctx, mark);
    return simplest;
}

/* No name that a user can write has a space. */
static Expr *declare_temporary(Context *ctx, Search *search, Expr *extent) {
    const char *name = format_string(ctx, "fused loop %u", search->temporaries++);
    Expr *var = expr_symbol(ctx, name, strlen(name));
    declare_symbol(ctx, var,
                   &(Declaration){.kind = SV_LOOP_SYMBOL, .range = {NUM(0), NUM_INFINITY}, .extent = extent});
    enter_loops(ctx);
    return var;
}

static bool is_trial_affordable(Context *ctx, const Search *search) {
    return expr_cost(ctx, search->trial, search->nest.formula_count).hard <= search->hard_allowed;
}

/* Writes the formulas to `trial`, with `digits` for the two variables retired last. True if they will do. */
static bool rewrite_formulas(Context *ctx, Search *search, Expr *const digits[2],
                             Expr *(*simplifier)(Context *, Expr *)) {
    const Fusion *nest = &search->nest;
    sv_list retired = {search->retired.items, search->retired.count};
    for (size_t i = 0; i < nest->formula_count; i++) {
        Expr *formula = expr_substitute(ctx, nest->formulas[i], retired.items + retired.count - 2, digits, 2);
        ctx->fuel -= 1 + formula->count;
        if (formula != nest->formulas[i]) {
            formula = leniently(ctx, simplifier, formula);
            /* An assumed equality can bring an old variable back. */
            if (with_zeros(ctx, formula, retired) != formula)
                return false;
        }
        search->trial[i] = formula;
    }
    return is_trial_affordable(ctx, search);
}

static Expr *in_old_variables(Context *ctx, const Search *search, Expr *expr) {
    return expr_substitute(ctx, expr, search->fused.items, search->flat.items, search->fused.count);
}

/* A fused variable knows no mask, so its formulas seem to reach what only the steps that are left out would.
 */
static bool is_within_reach_of_mask(Context *ctx, Search *search, Expr *var, const Loop *outer,
                                    const Loop *inner) {
    if (!search->has_mask)
        return true;
    Expr *count = expr_binary(ctx, SV_ADD, expr_binary(ctx, SV_MUL, inner->size, outer->var), inner->var);
    Expr *flat = in_old_variables(ctx, search, count);
    VEC_PUSH(ctx, search->fused, var);
    VEC_PUSH(ctx, search->flat, flat);
    FactState mark = facts_open_case(ctx);
    bool is_within = true;
    for (size_t i = 0; i < search->nest.formula_count && is_within; i++) {
        Expr *formula = search->trial[i];
        is_within = formula == search->nest.formulas[i] ||
                    is_within_reach(ctx, &search->nest.reach, in_old_variables(ctx, search, formula), true);
    }
    facts_restore(ctx, mark);
    return is_within;
}

/* Where no step is taken no formula is evaluated, so only the old extents vouch for the count. */
static bool is_count_within_reach(Context *ctx, Search *search, Expr *count) {
    Fusion *nest = &search->nest;
    if (!is_extent_within_reach(ctx, &nest->reach, count))
        return false;
    if (!search->may_be_idle)
        return true;
    leave_loops(ctx);
    nest->extents.passed_bits = nest->reach.passed_bits;
    bool is_within = is_extent_within_reach(ctx, &nest->extents, count);
    enter_loops(ctx);
    return is_within;
}

static void accept_trial(Search *search) {
    Expr **spare = search->nest.formulas;
    search->nest.formulas = search->trial;
    search->trial = spare;
}

static bool try_fusing(Context *ctx, Search *search, Loop *outer, Loop *inner) {
    Expr *size = leniently(ctx, simplify_unbounded, expr_binary(ctx, SV_MUL, outer->size, inner->size));
    if (num_sign(range_of(ctx, normalise(ctx, size)).hi) < 0)
        return false; /* later facts have made an extent negative */
    Expr *var = declare_temporary(ctx, search, size);
    Expr *radix = radix_of(ctx, inner->size);
    Expr *digits[] = {expr_binary(ctx, SV_FLOORDIV, var, radix), expr_binary(ctx, SV_MOD, var, radix)};
    VEC_PUSH(ctx, search->retired, outer->var);
    VEC_PUSH(ctx, search->retired, inner->var);
    /* Most pairs fail on cost, which is the quicker test. */
    if (!rewrite_formulas(ctx, search, digits, simplify_unbounded) ||
        !is_count_within_reach(ctx, search, count_of_steps(ctx, outer, inner)) ||
        !rewrite_formulas(ctx, search, digits, simplify_again) ||
        !is_within_reach_of_mask(ctx, search, var, outer, inner)) {
        search->retired.count -= 2;
        return false;
    }
    accept_trial(search);
    outer->fate = LOOP_ABSORBED;
    inner->first->previous = outer;
    inner->first = outer->first;
    inner->var = var;
    inner->size = size;
    inner->strides = NULL;
    inner->round = search->round;
    return true;
}

/* ---- The search ---- */

/* Near pairs first, so that the order of the steps changes as little as it must. */
static bool fuse_pairs(Context *ctx, Search *search, bool is_interchange) {
    size_t count = search->nest.old_vars.count;
    bool has_fused = false;
    for (size_t distance = 1; distance < count; distance++) {
        for (size_t i = 0; i + distance < count && ctx->fuel-- > 0; i++) {
            Loop *outer = &search->nest.loops[is_interchange ? i + distance : i];
            Loop *inner = &search->nest.loops[is_interchange ? i : i + distance];
            has_fused |= is_worth_trying(ctx, search, outer, inner) && try_fusing(ctx, search, outer, inner);
        }
    }
    return has_fused;
}

/* Formulas that are simplified one by one may stop sharing a quotient; then they stay as they are. */
static void simplify_formulas(Context *ctx, Search *search) {
    size_t count = search->nest.formula_count;
    for (size_t i = 0; i < count; i++)
        search->trial[i] = simplify(ctx, search->nest.formulas[i]);
    search->hard_allowed = expr_cost(ctx, search->nest.formulas, count).hard;
    if (is_trial_affordable(ctx, search))
        accept_trial(search);
}

static bool has_mask(Context *ctx) {
    const Premises *inner = &scopes_of(ctx)->inner;
    for (uint32_t i = 0; i < inner->count; i++)
        if (!is_declaration(inner->items[i]) && has_loop_variable(ctx, inner->items[i].expr))
            return true;
    return false;
}

/* A mask may leave out every step, and so may a loop whose extent uses more than sizes. */
static bool may_be_idle(Context *ctx) {
    const Premises *inner = &scopes_of(ctx)->inner;
    for (uint32_t i = 0; i < inner->count; i++) {
        const Declaration *loop =
            is_declaration(inner->items[i]) ? inner->items[i].expr->symbol->declaration : NULL;
        if (loop ? num_sign(loop->least_extent) <= 0 && !has_only_sizes(ctx, loop->extent)
                 : inner->items[i].kind == PREMISE_MASK)
            return true;
    }
    return has_mask(ctx);
}

Nest *fuse_loops(Context *ctx, sv_list formulas, const sv_fusion_options *options) {
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    Search search = {.nest = read_nest(ctx, formulas, options),
                     .trial = NEW_ARRAY(ctx, Expr *, formulas.count),
                     .has_mask = has_mask(ctx),
                     .may_be_idle = may_be_idle(ctx)};
    enter_loops(ctx);
    simplify_formulas(ctx, &search);
    for (bool has_fused = true; has_fused;) {
        search.round++;
        has_fused = fuse_pairs(ctx, &search, false);
        has_fused |= fuse_pairs(ctx, &search, true);
    }
    scopes_rewind(ctx, checkpoint);
    return write_nest(ctx, &search.nest);
}
