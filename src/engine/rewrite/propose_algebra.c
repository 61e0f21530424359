/* Binders that look at the terms and factors of polynomials, and not at their values. */
#include "engine/rewrite/rules.h"

enum { HEAVIEST_MIN_ENTERED = 1000 };

static bool all_terms_fall(const Poly *p);

/* A Min of falling operands is the negation of a Max, and turns its term round. */
static bool term_falls(Term term) {
    bool falls = num_sign(term.coefficient) < 0;
    for (uint32_t i = 0; i < factor_count(term.atom); i++) {
        const Atom *factor = factor_at(term.atom, i);
        falls ^= factor->kind == ATOM_MIN && factor->weight < HEAVIEST_MIN_ENTERED &&
                 all_terms_fall(operand(factor, 0));
    }
    return falls;
}

static bool all_terms_fall(const Poly *p) {
    for (uint32_t i = 0; i < p->count; i++)
        if (!term_falls(p->terms[i]))
            return false;
    return p->count > 0;
}

/* Under a divisor that falls too, taking out its multiples would turn the dividend round again. */
bool propose_falling(Context *ctx, Poly *a, Poly *d) {
    (void)ctx;
    for (uint32_t i = 0; i < d->count; i++)
        if (term_falls(d->terms[i]))
            return false;
    return all_terms_fall(a);
}

bool propose_exact_quotient(Context *ctx, Poly *a, Poly *d, Poly **q) {
    *q = poly_divide_exactly(ctx, a, d);
    return *q != NULL;
}

bool propose_common_factor(Context *ctx, Poly *a, Poly *b, Poly **g, Poly **a_part, Poly **b_part) {
    if (poly_length(a) == 0 || poly_length(b) == 0 ||
        (a->count && num_is_unit(a->terms[0].coefficient) && !b->count))
        return false;
    *g = poly_gcd(ctx, a, b);
    return *g != engine_of(ctx)->one && propose_exact_quotient(ctx, a, *g, a_part) &&
           propose_exact_quotient(ctx, b, *g, b_part);
}

bool propose_common_terms(Context *ctx, Poly *a, Poly *b, Poly **t) {
    if (!a->count || !b->count)
        return false;
    Sum common = sum_begin(ctx);
    for (uint32_t i = 0; i < poly_length(a); i++) {
        Term term = poly_term(a, i);
        if (num_equal(poly_coefficient(b, term.atom), term.coefficient))
            sum_add_term(ctx, &common, term.coefficient, term.atom);
    }
    *t = sum_finish(ctx, &common);
    return !poly_is(*t, 0);
}

/* Each atom that divides every term. */
bool propose_one_factor(Context *ctx, Cursor *cursor, Poly *a, Poly **g, Poly **rest) {
    if (!(a->kinds & KIND_BIT(ATOM_PRODUCT)))
        return false;
    Atom *common = poly_common_term(ctx, a).atom;
    if (cursor->index >= factor_count(common))
        return false;
    *g = poly_of(ctx, factor_at(common, cursor->index));
    return propose_exact_quotient(ctx, a, *g, rest);
}

/* As a*b == 8*q does for 4. A longer equation may too. */
static bool brings_factor_of(Context *ctx, const Link *equation, Num d) {
    const Poly *zero = equation->poly;
    return zero->count > 2 ||
           (zero->count == 2 &&
            num_divides(ctx, d, zero->terms[zero->terms[0].atom == equation->lead.atom].coefficient));
}

/* Both operands through one equation: with s == 8*(s // 8), the pair of s // (s // 8) shows its common
 * factor. */
bool propose_reduced_pair(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **e) {
    for (;;) {
        bool is_in_divisor = cursor->last != NULL;
        const Link *equation = equation_for(ctx, is_in_divisor ? d : a, cursor->position++);
        if (!equation && is_in_divisor)
            return false;
        if (!equation) {
            cursor->last = a;
            cursor->position = 0;
        } else if (meets_equation(is_in_divisor ? a : d, equation) ||
                   (!d->count && brings_factor_of(ctx, equation, d->constant))) {
            *b = reduce_by_equation(ctx, a, equation);
            *e = reduce_by_equation(ctx, d, equation);
            return true;
        }
    }
}
