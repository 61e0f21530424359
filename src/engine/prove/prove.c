/* Equalities, disequalities and bounds, from proofs that something is not negative. */
#include "engine/prove/prove.h"

#include "engine/facts/samples.h"

bool shows_at_least(Context *ctx, Poly *p, Num bound, Effort effort) {
    Range range = range_of(ctx, p);
    if (!num_less(range.lo, bound) || num_less(range.hi, bound))
        return !num_less(range.lo, bound);
    return shows_nonnegative(ctx, poly_shift(ctx, p, num_neg(ctx, bound)), effort);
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

bool shows_zero(Context *ctx, Poly *p, Effort effort) {
    if (poly_is_constant(p))
        return poly_is(p, 0);
    if (samples_signs(ctx, p) & ~(unsigned)SV_ZERO)
        return false;
    return reduces_to_zero(ctx, p, 2) ||
           (shows_nonnegative(ctx, p, effort) && shows_nonnegative(ctx, poly_neg(ctx, p), effort));
}

static bool has_nonzero_factors(Context *ctx, Poly *p, Effort effort) {
    if (!(p->kinds & KIND_BIT(ATOM_PRODUCT)))
        return false;
    const Polys *factors = poly_factors(ctx, p);
    for (uint32_t i = 1; factors->count > 2 && i < factors->count; i++)
        if (!shows_nonzero(ctx, factors->items[i], effort))
            return false;
    return factors->count > 2;
}

bool shows_nonzero(Context *ctx, Poly *p, Effort effort) {
    if (!range_holds_zero(range_of(ctx, p)))
        return true;
    if (poly_is_constant(p) || (samples_signs(ctx, p) & SV_ZERO))
        return false;
    return is_stored_as_nonzero(ctx, p) || !num_is(congruence_of(ctx, p).residue, 0) ||
           shows_at_least(ctx, p, NUM(1), effort) || shows_at_least(ctx, poly_neg(ctx, p), NUM(1), effort) ||
           has_nonzero_factors(ctx, p, effort);
}

/* Gallops up from a bound that holds, then bisects. Nothing above `most` can be a bound. */
static Num raise_bound(Context *ctx, Poly *p, Num bound, Num most) {
    Num stride = NUM(1);
    bool galloping = true;
    while (num_less(bound, most) && num_sign(stride) > 0 && has_fuel(ctx)) {
        Num tried = num_min(num_add(ctx, bound, stride), most);
        if (shows_at_least(ctx, p, tried, EFFORT_QUICK)) {
            bound = tried;
        } else {
            most = num_sub(ctx, tried, NUM(1));
            galloping = false;
        }
        stride =
            galloping ? num_mul(ctx, stride, NUM(16)) : num_div_up(ctx, num_sub(ctx, most, bound), NUM(2));
        if (num_bit_length(stride) > 256)
            break; /* only facts that no point satisfies allow every bound */
    }
    return bound;
}

static Num lowest_value(Context *ctx, Poly *p, Range range) {
    Num most = num_min(range.hi, samples_range(ctx, p).lo);
    if (num_is_finite(most) && shows_at_least(ctx, p, most, EFFORT_QUICK))
        return most;
    if (num_is_finite(range.lo))
        return raise_bound(ctx, p, range.lo, most);
    static const uint32_t exponents[] = {8, 40, 130};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        Num low = num_neg(ctx, num_pow(ctx, NUM(2), exponents[i]));
        if (shows_at_least(ctx, p, low, EFFORT_QUICK))
            return raise_bound(ctx, p, low, most);
    }
    return range.lo;
}

Range proved_range(Context *ctx, Poly *p, Range known) {
    Range range = range_intersect(known, range_of(ctx, p));
    Range negated = range_scale(ctx, range, NUM(-1));
    range.lo = lowest_value(ctx, p, range);
    range.hi = num_neg(ctx, lowest_value(ctx, poly_neg(ctx, p), negated));
    range = range_align(ctx, range, congruence_of(ctx, p));
    return range_is_empty(range) ? known : range;
}
