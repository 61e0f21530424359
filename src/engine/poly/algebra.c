/* Taking polynomials apart: coefficients, exact division, comparisons in lowest terms, and substitution. */
#include "engine/poly/poly.h"

/* Long division by a sum gives up beyond this many steps, as each one rewrites the whole dividend. */
enum { LONGEST_DIVISION = 64 };

Num poly_coefficient(const Poly *p, const Atom *monomial) {
    if (!monomial)
        return p->constant;
    uint32_t low = 0;
    for (uint32_t high = p->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (atom_above(p->terms[middle].atom, monomial))
            low = middle + 1;
        else
            high = middle;
    }
    return low < p->count && p->terms[low].atom == monomial ? p->terms[low].coefficient : NUM(0);
}

bool poly_has_factor(const Poly *p, const Atom *atom) {
    for (uint32_t i = 0; i < p->count; i++)
        if (monomial_has(p->terms[i].atom, atom))
            return true;
    return false;
}

Atom *poly_top_atom(const Poly *p) {
    Atom *top = factor_at(p->terms[0].atom, 0);
    if (p->kinds & KIND_BIT(ATOM_PRODUCT))
        for (uint32_t i = 1; i < p->count; i++)
            if (atom_above(factor_at(p->terms[i].atom, 0), top))
                top = factor_at(p->terms[i].atom, 0);
    return top;
}

void poly_split(Context *ctx, Poly *p, Atom *atom, Poly **cofactor, Poly **rest) {
    Sum with = sum_begin(ctx);
    for (uint32_t i = 0; i < p->count; i++) {
        Atom *quotient;
        if (monomial_divide(ctx, p->terms[i].atom, atom, &quotient))
            sum_add_term(ctx, &with, p->terms[i].coefficient, quotient);
    }
    *cofactor = sum_finish(ctx, &with);
    if (!rest)
        return;
    Sum without = sum_begin(ctx);
    without.constant = p->constant;
    for (uint32_t i = 0; i < p->count; i++)
        if (!monomial_has(p->terms[i].atom, atom))
            sum_add_term(ctx, &without, p->terms[i].coefficient, p->terms[i].atom);
    *rest = sum_finish(ctx, &without);
}

Num poly_content(Context *ctx, const Poly *p) {
    Num content = NUM(0);
    for (uint32_t i = 0; i < p->count && !num_is(content, 1); i++)
        content = num_gcd(ctx, p->terms[i].coefficient, content);
    return content;
}

Term poly_common_term(Context *ctx, const Poly *p) {
    Atom *monomial = num_is(p->constant, 0) ? p->terms[0].atom : NULL;
    for (uint32_t i = 1; i < p->count && monomial; i++)
        monomial = monomial_gcd(ctx, monomial, p->terms[i].atom);
    return (Term){num_gcd(ctx, p->constant, poly_content(ctx, p)), monomial};
}

Poly *poly_divide_coefficients(Context *ctx, Poly *p, Num divisor) {
    if (num_is(divisor, 1))
        return p;
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < poly_length(p); i++)
        sum_add_term(ctx, &sum, num_div(ctx, poly_term(p, i).coefficient, divisor), poly_term(p, i).atom);
    return sum_finish(ctx, &sum);
}

Poly *poly_tighten(Context *ctx, Poly *p) {
    return p->count ? poly_divide_coefficients(ctx, p, poly_content(ctx, p)) : p;
}

static Poly *divide_by_term(Context *ctx, Poly *a, Term divisor) {
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < poly_length(a); i++) {
        Term term = poly_term(a, i);
        Atom *quotient;
        if (!num_divides(ctx, divisor.coefficient, term.coefficient) ||
            !monomial_divide(ctx, term.atom, divisor.atom, &quotient)) {
            sum_abandon(ctx, &sum);
            return NULL;
        }
        sum_add_term(ctx, &sum, num_div(ctx, term.coefficient, divisor.coefficient), quotient);
    }
    return sum_finish(ctx, &sum);
}

/* The lexicographic order on monomials, which multiplication preserves. */
static bool leads(Atom *a, Atom *b) {
    for (uint32_t i = 0; i < factor_count(a) && i < factor_count(b); i++)
        if (factor_at(a, i) != factor_at(b, i))
            return atom_above(factor_at(a, i), factor_at(b, i));
    return factor_count(a) > factor_count(b);
}

Term poly_leading_term(const Poly *p) {
    Term lead = poly_term(p, 0);
    for (uint32_t i = 1; i < p->count; i++)
        if (leads(p->terms[i].atom, lead.atom))
            lead = p->terms[i];
    return lead;
}

Poly *poly_divide_exactly(Context *ctx, Poly *a, Poly *divisor) {
    if (poly_length(divisor) == 0)
        return NULL;
    if (poly_is(divisor, 1))
        return a;
    if (poly_length(divisor) == 1)
        return divide_by_term(ctx, a, poly_term(divisor, 0));
    Term lead = poly_leading_term(divisor);
    Poly *quotient = engine_of(ctx)->zero;
    for (int step = 0; poly_length(a) > 0; step++) {
        Term top = poly_leading_term(a);
        Atom *monomial;
        if (step == LONGEST_DIVISION || poly_length(a) == 1 ||
            !num_divides(ctx, lead.coefficient, top.coefficient) ||
            !monomial_divide(ctx, top.atom, lead.atom, &monomial))
            return NULL;
        Poly *part = poly_of_term(ctx, num_div(ctx, top.coefficient, lead.coefficient), monomial);
        a = poly_add_product(ctx, a, NUM(-1), part, divisor);
        quotient = poly_add(ctx, quotient, part);
    }
    return quotient;
}

/* The terms that `divisor` divides, and the floor of the one that differs from it by a constant factor. */
static Poly *whole_part_by_term(Context *ctx, Poly *a, Term divisor) {
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < poly_length(a); i++) {
        Term term = poly_term(a, i);
        Atom *quotient;
        if (term.atom == divisor.atom)
            sum_add_term(ctx, &sum, num_div(ctx, term.coefficient, divisor.coefficient), NULL);
        else if (num_divides(ctx, divisor.coefficient, term.coefficient) &&
                 monomial_divide(ctx, term.atom, divisor.atom, &quotient))
            sum_add_term(ctx, &sum, num_div(ctx, term.coefficient, divisor.coefficient), quotient);
    }
    return sum_finish(ctx, &sum);
}

/* Whether a - part*divisor has fewer terms than `a`, the constant aside. */
static bool shortens(Context *ctx, const Poly *a, Term part, const Poly *divisor) {
    int change = 0;
    for (uint32_t i = 0; i < poly_length(divisor); i++) {
        Term term = poly_term(divisor, i);
        Atom *monomial = monomial_mul(ctx, part.atom, term.atom);
        Num present = poly_coefficient(a, monomial);
        if (monomial)
            change +=
                num_is(present, 0) - num_equal(present, num_mul(ctx, part.coefficient, term.coefficient));
    }
    ctx->fuel -= divisor->count;
    return change < 0;
}

/* A term whose product with `divisor` takes more terms out of `a` than it brings in, or NULL. */
static Poly *shortening_multiple(Context *ctx, Poly *a, Poly *divisor) {
    for (uint32_t k = 0; k < divisor->count && k < 2; k++) {
        Term lead = divisor->terms[k];
        for (uint32_t i = 0; i < a->count; i++) {
            Atom *monomial;
            if (!num_divides(ctx, lead.coefficient, a->terms[i].coefficient) ||
                !monomial_divide(ctx, a->terms[i].atom, lead.atom, &monomial))
                continue;
            Term part = {num_div(ctx, a->terms[i].coefficient, lead.coefficient), monomial};
            if (shortens(ctx, a, part, divisor))
                return poly_of_term(ctx, part.coefficient, part.atom);
        }
    }
    return NULL;
}

Poly *poly_whole_part(Context *ctx, Poly *a, Poly *divisor) {
    if (poly_length(divisor) <= 1)
        return poly_is(divisor, 0) ? divisor : whole_part_by_term(ctx, a, poly_term(divisor, 0));
    Poly *whole = poly_divide_exactly(ctx, a, divisor);
    if (whole)
        return whole;
    whole = engine_of(ctx)->zero;
    for (Poly *part; (a->count <= LONGEST_DIVISION || (a->count <= 2 * divisor->count && has_fuel(ctx))) &&
                     poly_length(divisor) <= 2 * a->count + 1 &&
                     (part = shortening_multiple(ctx, a, divisor));) {
        whole = poly_add(ctx, whole, part);
        a = poly_add_product(ctx, a, NUM(-1), part, divisor);
    }
    return whole;
}

Poly *poly_compare(Context *ctx, AtomKind kind, Poly *p) {
    if (kind == ATOM_GE) {
        if (poly_is_constant(p))
            return poly_bool(ctx, num_sign(p->constant) >= 0);
        return poly_of(ctx, atom_unary(ctx, kind, poly_tighten(ctx, p)));
    }
    if (poly_is_constant(p))
        return poly_bool(ctx, poly_is(p, 0) == (kind == ATOM_EQ));
    Num content = poly_content(ctx, p);
    if (!num_divides(ctx, content, p->constant))
        return poly_bool(ctx, kind == ATOM_NE);
    if (num_sign(p->terms[0].coefficient) < 0)
        content = num_neg(ctx, content);
    return poly_of(ctx, atom_unary(ctx, kind, poly_divide_coefficients(ctx, p, content)));
}

static Atom *negated(Context *ctx, const Atom *atom) {
    if (atom->kind == ATOM_GE)
        return atom_unary(ctx, ATOM_GE, poly_affine(ctx, NUM(-1), operand(atom, 0), NUM(-1)));
    if (atom->kind == ATOM_EQ || atom->kind == ATOM_NE)
        return atom_unary(ctx, atom->kind == ATOM_EQ ? ATOM_NE : ATOM_EQ, operand(atom, 0));
    uint32_t base = engine_of(ctx)->values.count;
    for (uint32_t i = 0; i < atom->count; i++)
        VEC_PUSH(ctx, engine_of(ctx)->values, poly_not(ctx, operand(atom, i)));
    return atom_from_stack(ctx, atom->kind == ATOM_AND ? ATOM_OR : ATOM_AND, base);
}

Poly *poly_not(Context *ctx, Poly *condition) {
    if (poly_is_constant(condition))
        return poly_bool(ctx, poly_is(condition, 0));
    Atom *atom = condition->terms[0].atom;
    if (!atom->negation)
        atom->negation = poly_of(ctx, negated(ctx, atom));
    return atom->negation;
}

Poly *condition_of_choice(Context *ctx, const Atom *choice) {
    if (choice->kind == ATOM_WHERE)
        return operand(choice, 0);
    return poly_compare(ctx, ATOM_GE, poly_sub(ctx, operand(choice, 1), operand(choice, 0)));
}

static Poly *map_monomial(Context *ctx, Mapping *mapping, Atom *atom) {
    if (atom->image_stamp == mapping->stamp)
        return atom->image;
    Poly *image;
    if (atom->kind == ATOM_PRODUCT) {
        uint32_t base = engine_of(ctx)->values.count;
        bool changed = false;
        for (uint32_t i = 0; i < atom->count; i++) {
            Poly *factor = map_monomial(ctx, mapping, factor_at(atom, i));
            changed |= poly_as_atom(factor) != factor_at(atom, i);
            VEC_PUSH(ctx, engine_of(ctx)->values, factor);
        }
        image = changed ? poly_product_from_stack(ctx, base) : poly_of(ctx, atom);
        engine_of(ctx)->values.count = base;
    } else {
        image = mapping->image_of(ctx, mapping, atom);
    }
    atom->image = image;
    atom->image_stamp = mapping->stamp;
    return image;
}

Poly *poly_map(Context *ctx, Mapping *mapping, Poly *p) {
    Sum sum = sum_begin(ctx);
    sum.constant = p->constant;
    uint32_t added = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        Atom *atom = p->terms[i].atom;
        const Poly *image =
            atom->image_stamp == mapping->stamp ? atom->image : map_monomial(ctx, mapping, atom);
        if (image == atom->as_poly && added == 0)
            continue;
        for (; added < i; added++)
            sum_add_term(ctx, &sum, p->terms[added].coefficient, p->terms[added].atom);
        sum_add(ctx, &sum, p->terms[added++].coefficient, image);
    }
    return added ? sum_finish(ctx, &sum) : p;
}

Poly *atom_map_operands(Context *ctx, Mapping *mapping, Atom *atom,
                        Poly *(*transform)(Context *, Mapping *, Poly *)) {
    if (atom->kind == ATOM_SYMBOL)
        return poly_of(ctx, atom);
    if (atom_is(atom, COMPARISON_KINDS))
        return poly_compare(ctx, atom->kind, transform(ctx, mapping, operand(atom, 0)));
    uint32_t base = engine_of(ctx)->values.count;
    bool is_same = true;
    for (uint32_t i = 0; i < atom->count; i++) {
        Poly *image = operand(atom, i)->count ? transform(ctx, mapping, operand(atom, i)) : operand(atom, i);
        is_same &= image == operand(atom, i);
        VEC_PUSH(ctx, engine_of(ctx)->values, image);
    }
    atom = is_same ? atom : atom_from_stack(ctx, atom->kind, base);
    engine_of(ctx)->values.count = base;
    return poly_of(ctx, atom);
}

typedef struct {
    Mapping mapping;
    Atom *atom;
    Poly *replacement;
} Substitution;

static Poly *substituted(Context *ctx, Mapping *mapping, Atom *factor) {
    const Substitution *substitution = (const Substitution *)mapping;
    if (factor == substitution->atom)
        return substitution->replacement;
    /* Only a greater atom can hold the one being replaced. */
    if (!atom_above(factor, substitution->atom))
        return poly_of(ctx, factor);
    return atom_map_operands(ctx, mapping, factor, poly_map);
}

Poly *poly_substitute(Context *ctx, Poly *p, Atom *atom, Poly *replacement) {
    Substitution substitution = {{substituted, fresh_stamp(ctx)}, atom, replacement};
    return poly_map(ctx, &substitution.mapping, p);
}
