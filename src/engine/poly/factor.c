/* Factors and common divisors of symbolic divisors. Shapes are mostly of degree one in some size, and those
 * split by exact division alone; the rest go to FLINT. */
#include "engine/poly/flint_bridge.h"
#include "engine/poly/poly.h"

enum { MOST_FACTORED_TERMS = 128 };

/* An atom that no term of `p` holds twice, or NULL. */
static Atom *atom_of_degree_one(Context *ctx, Poly *p, Poly **cofactor, Poly **rest) {
    for (uint32_t i = 0; i < p->count; i++) {
        Atom *atom = factor_at(p->terms[i].atom, 0);
        poly_split(ctx, p, atom, cofactor, rest);
        if (!poly_has_factor(*cofactor, atom))
            return atom;
    }
    return NULL;
}

/* `p` has no common term. Of cofactor*atom + rest, every factor but one divides both parts. */
static void add_factors_of_sum(Context *ctx, Poly *p, Polys *factors) {
    Poly *cofactor;
    Poly *rest;
    if ((p->kinds & KIND_BIT(ATOM_PRODUCT)) && p->count <= MOST_FACTORED_TERMS) {
        if (!atom_of_degree_one(ctx, p, &cofactor, &rest)) {
            flint_add_factors(ctx, p, factors);
            return;
        }
        const Polys *candidates = poly_factors(ctx, cofactor);
        for (uint32_t i = 1; i < candidates->count; i++) {
            Poly *quotient = poly_divide_exactly(ctx, p, candidates->items[i]);
            if (quotient) {
                VEC_PUSH(ctx, *factors, candidates->items[i]);
                p = quotient;
            }
        }
    }
    VEC_PUSH(ctx, *factors, p);
}

const Polys *poly_factors(Context *ctx, Poly *p) {
    if (p->factors)
        return p->factors;
    Polys *factors = NEW(ctx, Polys);
    Term common = poly_length(p) == 1 ? poly_term(p, 0) : poly_common_term(ctx, p);
    VEC_PUSH(ctx, *factors, NULL);
    for (uint32_t i = 0; i < factor_count(common.atom); i++)
        VEC_PUSH(ctx, *factors, poly_of(ctx, factor_at(common.atom, i)));
    if (poly_length(p) > 1)
        add_factors_of_sum(
            ctx, poly_divide_exactly(ctx, p, poly_of_term(ctx, common.coefficient, common.atom)), factors);
    /* A factor such as s - 2 is more often positive than 2 - s. */
    for (uint32_t i = 1; i < factors->count; i++) {
        if (num_sign(poly_leading_term(factors->items[i]).coefficient) < 0) {
            factors->items[i] = poly_neg(ctx, factors->items[i]);
            common.coefficient = num_neg(ctx, common.coefficient);
        }
    }
    factors->items[0] = poly_constant(ctx, common.coefficient);
    p->factors = factors;
    return factors;
}

Poly *poly_gcd(Context *ctx, Poly *a, Poly *divisor) {
    if (poly_length(a) == 0)
        return divisor;
    Term a_common = poly_common_term(ctx, a);
    Term divisor_common = poly_common_term(ctx, divisor);
    Poly *gcd = poly_of_term(ctx, num_gcd(ctx, a_common.coefficient, divisor_common.coefficient),
                             monomial_gcd(ctx, a_common.atom, divisor_common.atom));
    if (poly_length(a) == 1 || poly_length(divisor) == 1)
        return gcd;
    const Polys *factors = poly_factors(ctx, divisor);
    for (uint32_t i = 1; i < factors->count; i++) {
        Poly *factor = factors->items[i];
        Poly *quotient = poly_length(factor) > 1 ? poly_divide_exactly(ctx, a, factor) : NULL;
        if (quotient) {
            gcd = poly_mul(ctx, gcd, factor);
            a = quotient;
        }
    }
    return gcd;
}
