/* Equalities, disequalities and bounds, from proofs that something is not negative. */
#include "engine/prove/prove.h"

#include "core/bisect.h"
#include "engine/facts/samples.h"

bool shows_gap_of_sums(Context *ctx, Poly *a, Poly *b, Num gap, Goals goals) {
    Range above = range_of(ctx, a);
    Range below = range_of(ctx, b);
    if (num_is_finite(below.hi) && !num_less(above.lo, num_add(ctx, below.hi, gap)))
        return true;
    if (num_is_finite(above.hi) && num_less(num_sub(ctx, above.hi, gap), below.lo))
        return false;
    return shows_nonnegative(ctx, poly_combine(ctx, NUM(1), a, NUM(-1), b, num_neg(ctx, gap)), goals);
}

static bool reduces_to_zero(Context *ctx, Poly *p, int equations_left) {
    const Link *equation;
    for (uint32_t i = 0; equations_left > 0 && has_fuel(ctx) && (equation = equation_for(ctx, p, i)); i++) {
        Poly *reduced = reduce_by_equation(ctx, p, equation);
        if (poly_is(reduced, 0) || reduces_to_zero(ctx, reduced, equations_left - 1))
            return true;
    }
    return false;
}

bool shows_zero(Context *ctx, Poly *p, Goals goals) {
    if (poly_is_constant(p))
        return poly_is(p, 0);
    if (samples_signs(ctx, p) & ~(unsigned)SV_ZERO)
        return false;
    return reduces_to_zero(ctx, p, 2) ||
           (shows_nonnegative(ctx, p, goals) && shows_nonnegative(ctx, poly_neg(ctx, p), goals));
}

static bool has_nonzero_factors(Context *ctx, Poly *p, Goals goals) {
    if (!(p->kinds & KIND_BIT(ATOM_PRODUCT)))
        return false;
    const Polys *factors = poly_factors(ctx, p);
    for (uint32_t i = 1; factors->count > 2 && i < factors->count; i++)
        if (!shows_nonzero(ctx, factors->items[i], goals))
            return false;
    return factors->count > 2;
}

bool shows_nonzero(Context *ctx, Poly *p, Goals goals) {
    if (!range_holds_zero(range_of(ctx, p)))
        return true;
    if (poly_is_constant(p) || (samples_signs(ctx, p) & SV_ZERO))
        return false;
    return is_stored_as_nonzero(ctx, p) || !num_is(congruence_of(ctx, p).residue, 0) ||
           shows_at_least(ctx, p, NUM(1), goals) || shows_at_least(ctx, poly_neg(ctx, p), NUM(1), goals) ||
           has_nonzero_factors(ctx, p, goals);
}

static bool may_go_down_to(Context *ctx, Num *most, void *p) {
    return !shows_at_least(ctx, p, num_add(ctx, *most, NUM(1)), FEW_GOALS);
}

static Num lowest_value(Context *ctx, Poly *p, Range range) {
    return least_value(ctx, range.lo, num_min(range.hi, samples_range(ctx, p).lo), may_go_down_to, p);
}

Range proved_range(Context *ctx, Poly *p, Range known) {
    Range range = range_intersect(known, range_of(ctx, p));
    Range negated = range_scale(ctx, range, NUM(-1));
    range.lo = lowest_value(ctx, p, range);
    range.hi = num_neg(ctx, lowest_value(ctx, poly_neg(ctx, p), negated));
    range = range_align(ctx, range, congruence_of(ctx, p));
    return range_is_empty(range) ? known : range;
}
