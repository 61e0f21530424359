/* Binders that guess a quotient from the ranges and samples of a dividend's terms. */
#include "engine/facts/samples.h"
#include "engine/rewrite/rules.h"

static bool is_positive_constant(const Poly *p) {
    return poly_is_constant(p) && num_sign(p->constant) > 0;
}

static bool has_whole_part(Context *ctx, const Poly *a, Num d) {
    for (uint32_t i = 0; i < a->count; i++)
        if (num_divides(ctx, d, a->terms[i].coefficient))
            return true;
    return num_sign(a->constant) < 0 || !num_less(a->constant, d);
}

bool propose_whole_part(Context *ctx, Poly *a, Poly *d, Poly **q) {
    if (is_positive_constant(d) && !has_whole_part(ctx, a, d->constant))
        return false;
    *q = poly_whole_part(ctx, a, d);
    return !poly_is(*q, 0);
}

/* Whether the prover may know more about `a` than the ranges of its terms say. */
static bool is_entangled(const Poly *a) {
    for (uint32_t i = 0; i < a->count; i++) {
        const Atom *atom = a->terms[i].atom;
        if (atom->kind == ATOM_SYMBOL ? atom->knowledge->extent || atom->knowledge->inequalities
                                      : a->count > 1 || atom->kind != ATOM_MOD)
            return true;
    }
    return false;
}

/* The remainder of `a` with every atom at its least value; false if an atom that matters is unbounded. */
static bool remainder_at_corner(Context *ctx, const Poly *a, Num d, Num *remainder) {
    Num corner = a->constant;
    for (uint32_t i = 0; i < a->count; i++) {
        Range range = range_of_atom(ctx, a->terms[i].atom);
        if (num_is_finite(range.lo) && num_is_finite(range.hi) &&
            num_less(num_sub(ctx, range.hi, range.lo), d))
            corner = num_add(ctx, corner, num_mul(ctx, a->terms[i].coefficient, range.lo));
        else if (!num_divides(ctx, d, a->terms[i].coefficient))
            return false;
    }
    *remainder = num_mod(ctx, corner, d);
    return true;
}

/* a // d as a linear function of a's atoms, if it is one over their box. One step along an atom from the
 * least corner fixes that atom's residue, positive or negative; the residues must then add up to less than a
 * period. */
static Poly *quotient_over_box(Context *ctx, Poly *a, Num d) {
    Num start;
    if (!remainder_at_corner(ctx, a, d, &start))
        return NULL;
    Range reach = {start, start};
    Num rest_at_corner = a->constant;
    Sum quotient = sum_begin(ctx);
    for (uint32_t i = 0; i < a->count; i++) {
        Term term = a->terms[i];
        Num residue = num_mod(ctx, term.coefficient, d);
        if (!num_less(num_add(ctx, start, residue), d))
            residue = num_sub(ctx, residue, d);
        if (!num_is(residue, 0)) {
            Range range = range_of_atom(ctx, term.atom);
            reach = range_add(ctx, reach,
                              range_scale(ctx, (Range){NUM(0), num_sub(ctx, range.hi, range.lo)}, residue));
            rest_at_corner = num_add(ctx, rest_at_corner, num_mul(ctx, residue, range.lo));
        }
        if (num_sign(reach.lo) < 0 || !num_less(reach.hi, d)) {
            sum_abandon(ctx, &quotient);
            return NULL;
        }
        sum_add_term(ctx, &quotient, num_div(ctx, num_sub(ctx, term.coefficient, residue), d), term.atom);
    }
    quotient.constant = num_div(ctx, rest_at_corner, d);
    return sum_finish(ctx, &quotient);
}

/* `whole` is the whole part of a by d. */
static Poly *guess_quotient(Context *ctx, Poly *a, Poly *d, Poly *whole) {
    if (is_positive_constant(d)) {
        Poly *quotient = quotient_over_box(ctx, a, d->constant);
        if (quotient || !(is_entangled(a) || engine_of(ctx)->facts.wishes))
            return quotient;
    }
    whole = whole ? whole : poly_whole_part(ctx, a, d);
    Num periods;
    if (!samples_quotient(ctx, poly_add_product(ctx, a, NUM(-1), whole, d), d, &periods))
        return NULL;
    return poly_shift(ctx, whole, periods);
}

bool propose_linear_quotient(Context *ctx, Poly *a, Poly *d, Poly **q) {
    *q = guess_quotient(ctx, a, d, engine_of(ctx)->zero);
    return *q != NULL;
}

/* The coefficient of the term that moves a % g the most. */
static Num widest_coefficient(Context *ctx, const Poly *a, Num g) {
    Num widest = NUM(1);
    Num most = NUM(-1);
    for (uint32_t i = 0; i < a->count; i++) {
        Num residue = num_mod(ctx, a->terms[i].coefficient, g);
        Range range = range_of_atom(ctx, a->terms[i].atom);
        Num width =
            num_mul(ctx, num_min(residue, num_sub(ctx, g, residue)), num_sub(ctx, range.hi, range.lo));
        if (!num_is(residue, 0) && num_less(most, width)) {
            most = width;
            widest = a->terms[i].coefficient;
        }
    }
    return widest;
}

static double sampled_size(Context *ctx, Term term) {
    double size = 0;
    const int64_t *samples = samples_of_atom(ctx, term.atom);
    for (int k = 0; k < SAMPLE_COUNT; k++)
        size += samples[k] < 0 ? -(double)samples[k] : (double)samples[k];
    double scale = num_is_small(term.coefficient) ? (double)num_small_value(term.coefficient) : 0x1p62;
    return size * (scale < 0 ? -scale : scale);
}

/* The same for a symbolic g: the stride of the largest term that g does not divide. */
static Poly *widest_stride(Context *ctx, Poly *a, Poly *g) {
    Poly *rest = poly_add_product(ctx, a, NUM(-1), poly_whole_part(ctx, a, g), g);
    if (!rest->count)
        return rest;
    Term widest = rest->terms[0];
    for (uint32_t i = 1; i < rest->count; i++)
        if (sampled_size(ctx, rest->terms[i]) > sampled_size(ctx, widest))
            widest = rest->terms[i];
    Poly *stride = poly_of_term(ctx, widest.coefficient, widest.atom);
    if (poly_length(g) > 1 && (widest.atom->contents & (HAS_LOOP | HAS_INT)))
        poly_split(ctx, rest, factor_at(widest.atom, 0), &stride, NULL);
    return stride;
}

/* Walks down the factors g of d, each time taking in the term that is most in the way, until a // g is known.
 */
bool propose_low_part(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **g, Poly **e, Poly **h) {
    for (Poly *factor = cursor->last ? cursor->last : d; has_fuel(ctx); factor = *g) {
        if (is_positive_constant(factor))
            *g = poly_constant(ctx,
                               num_gcd(ctx, factor->constant, widest_coefficient(ctx, a, factor->constant)));
        else
            *g = poly_gcd(ctx, widest_stride(ctx, a, factor), factor);
        if (*g == engine_of(ctx)->one || *g == factor || poly_neg(ctx, *g) == factor)
            return false;
        cursor->last = *g;
        if ((*h = guess_quotient(ctx, a, *g, NULL)) && propose_exact_quotient(ctx, d, *g, e))
            return true;
    }
    return false;
}

/* As much of a's constant as lies above a multiple of g, the part of d modulo which a is known. */
bool propose_residue_slack(Context *ctx, Poly *a, Poly *d, Poly **g, Poly **e, Poly **j) {
    if (!engine_of(ctx)->facts.has_congruences || !is_positive_constant(d) || num_sign(a->constant) <= 0)
        return false;
    Congruence known = congruence_of(ctx, a);
    Num modulus = num_gcd(ctx, known.modulus, d->constant);
    *g = poly_constant(ctx, modulus);
    *e = poly_constant(ctx, num_div(ctx, d->constant, modulus));
    *j = poly_constant(ctx, num_min(a->constant, num_mod(ctx, known.residue, modulus)));
    return !poly_is(*j, 0);
}

/* The multiples of d by which coefficients differ from 1. */
bool propose_excess_over_one(Context *ctx, Poly *a, Poly *d, Poly **q) {
    if (!is_positive_constant(d))
        return false;
    Sum excess = sum_begin(ctx);
    for (uint32_t i = 0; i < a->count; i++)
        if (!num_is_unit(a->terms[i].coefficient) &&
            num_is(num_mod(ctx, a->terms[i].coefficient, d->constant), 1))
            sum_add_term(ctx, &excess, num_div(ctx, a->terms[i].coefficient, d->constant), a->terms[i].atom);
    *q = sum_finish(ctx, &excess);
    return !poly_is(*q, 0);
}

bool propose_excess_of_inner_quotient(Context *ctx, Poly *a, Poly *d, Poly **q) {
    for (uint32_t i = 0; is_positive_constant(d) && i < a->count; i++) {
        Term term = a->terms[i];
        for (int unit = 1; term.atom->kind == ATOM_DIV && unit >= -1; unit -= 2) {
            Num excess = num_sub(ctx, term.coefficient, NUM(unit));
            if (!num_is(excess, 0) && num_divides(ctx, d->constant, excess)) {
                *q = poly_of_term(ctx, num_div(ctx, excess, d->constant), term.atom);
                return true;
            }
        }
    }
    return false;
}

/* How far below zero the subtracted loop variables of `a` can take it, in terms of the sizes. */
static Poly *depth_of_descent(Context *ctx, const Poly *a) {
    Poly *depth = poly_constant(ctx, num_neg(ctx, a->constant));
    for (uint32_t i = 0; i < a->count; i++) {
        Term term = a->terms[i];
        Atom *top = factor_at(term.atom, 0);
        Atom *stride;
        if (!(term.atom->contents & (HAS_LOOP | HAS_INT)))
            depth = poly_sub(ctx, depth, poly_of_term(ctx, term.coefficient, term.atom));
        else if (num_sign(term.coefficient) < 0 && top->kind == ATOM_SYMBOL && top->knowledge->extent &&
                 monomial_divide(ctx, term.atom, top, &stride))
            depth = poly_add_product(ctx, depth, NUM(-1), poly_of_term(ctx, term.coefficient, stride),
                                     poly_shift(ctx, top->knowledge->extent, NUM(-1)));
    }
    return depth;
}

bool propose_periods_below_zero(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **j) {
    if (cursor->index == 0) {
        *j = engine_of(ctx)->one;
        return true;
    }
    Num least_divisor = range_of(ctx, d).lo;
    Num least = range_of(ctx, a).lo;
    if (cursor->index > 1 || num_sign(least_divisor) <= 0)
        return false;
    if (num_is_finite(least)) {
        *j = poly_constant(ctx, num_div_up(ctx, num_neg(ctx, least), least_divisor));
        return true;
    }
    Poly *height = poly_neg(ctx, depth_of_descent(ctx, a));
    *j = poly_neg(ctx, poly_is_constant(d) ? poly_divide_coefficients(ctx, height, d->constant)
                                           : poly_whole_part(ctx, height, d));
    return true;
}
