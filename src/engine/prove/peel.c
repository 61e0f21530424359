/* Proofs about deep nests of Min and Max, from the outside in. Min(a, b) + r is not negative exactly if
 * neither a + r nor b + r is; and r - Min(a, b) is not if one of r - a and r - b is not. */
#include <stdlib.h>

#include "engine/facts/samples.h"
#include "engine/prove/prove.h"

enum { PEELED = MANY_GOALS + 1, DEEPEST_PEEL = 2 * SV_MAX_DEPTH };

/* One that is added comes first, as splitting it loses nothing. */
static const Term *min_to_peel(const Poly *goal) {
    const Term *found = NULL;
    for (const Term *term = goal->terms; term < goal->terms + goal->count; term++) {
        if (term->atom->kind != ATOM_MIN)
            continue;
        if (num_sign(term->coefficient) > 0 && (!found || term->atom->weight >= found->atom->weight / 2))
            return term;
        found = found ? found : term;
    }
    return found;
}

/* The one that is more like the rest of the goal, by its weight. */
static uint32_t likelier_operand(const Atom *min, int64_t weight) {
    return llabs(operand(min, 1)->weight - weight) < llabs(operand(min, 0)->weight - weight);
}

static bool peel(Context *ctx, Poly *goal, int depth) {
    Range range = range_of(ctx, goal);
    if (num_sign(range.lo) >= 0 || num_sign(range.hi) < 0 || depth == DEEPEST_PEEL || !has_fuel(ctx))
        return num_sign(range.lo) >= 0;
    const Term *min = min_to_peel(goal);
    if (!min || (samples_signs(ctx, goal) & SV_NEGATIVE))
        return !min && shows_nonnegative(ctx, goal, FEW_GOALS);
    if (goal->verdict_stamp == engine_of(ctx)->facts.stamp && goal->verdict_goals == PEELED)
        return goal->is_nonnegative;
    bool needs_both = num_sign(min->coefficient) > 0;
    bool is_shown = needs_both;
    Poly *rest =
        poly_combine(ctx, NUM(1), goal, num_neg(ctx, min->coefficient), poly_of(ctx, min->atom), NUM(0));
    uint32_t first = likelier_operand(min->atom, needs_both ? 0 : rest->weight);
    for (uint32_t i = 0; i < 2 && is_shown == needs_both; i++)
        is_shown = peel(
            ctx, poly_combine(ctx, NUM(1), rest, min->coefficient, operand(min->atom, i ^ first), NUM(0)),
            depth + 1);
    goal->verdict_stamp = engine_of(ctx)->facts.stamp;
    goal->verdict_goals = PEELED;
    return goal->is_nonnegative = is_shown;
}

bool holds_by_peeling(Context *ctx, Poly *condition) {
    const Atom *atom = poly_as_atom(condition);
    if (!atom || atom->kind == ATOM_NE || ctx->fuel-- <= 0)
        return poly_is(condition, 1);
    if (atom_is(atom, COMPARISON_KINDS))
        return peel(ctx, operand(atom, 0), 0) &&
               (atom->kind == ATOM_GE || peel(ctx, poly_neg(ctx, operand(atom, 0)), 0));
    bool is_and = atom->kind == ATOM_AND;
    for (uint32_t i = 0; i < atom->count; i++)
        if (holds_by_peeling(ctx, operand(atom, i)) != is_and)
            return !is_and;
    return is_and;
}
