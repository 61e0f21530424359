/* Equations solved for one term, to be tried on polynomials that hold a multiple of it. */
#include "engine/facts/facts.h"

/* The newest equations of one atom that are looked at. */
enum { MOST_TRIED = 16 };

void learn_equation(Context *ctx, Poly *zero, Term lead) {
    for (uint32_t i = 0; i < zero->count; i++) {
        Atom *quotient;
        if (zero->terms[i].atom != lead.atom &&
            monomial_divide(ctx, zero->terms[i].atom, lead.atom, &quotient))
            return; /* reducing by it would never end */
    }
    Knowledge *knowledge = facts_edit(ctx, factor_at(lead.atom, 0));
    Link *link = arena_alloc(ctx, sizeof *link);
    *link = (Link){knowledge->equations, zero, lead};
    knowledge->equations = link;
    engine_of(ctx)->facts.equation_count++;
}

static bool divide_by_lead(Context *ctx, Term term, const Link *equation, Term *quotient) {
    if (!monomial_divide(ctx, term.atom, equation->lead.atom, &quotient->atom) ||
        !num_divides(ctx, equation->lead.coefficient, term.coefficient))
        return false;
    quotient->coefficient = num_div(ctx, term.coefficient, equation->lead.coefficient);
    return true;
}

static bool applies_before(Context *ctx, const Poly *p, uint32_t end, const Link *equation) {
    Term quotient;
    for (uint32_t i = 0; i < end; i++)
        if (divide_by_lead(ctx, p->terms[i], equation, &quotient))
            return true;
    return false;
}

const Link *equation_for(Context *ctx, const Poly *p, uint32_t index) {
    for (uint32_t i = 0; has_equations(ctx) && i < p->count; i++) {
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++) {
            const Knowledge *knowledge = factor_at(p->terms[i].atom, k)->knowledge;
            const Link *equation = knowledge ? knowledge->equations : NULL;
            Term quotient;
            for (int tried = 0; equation && tried < MOST_TRIED; equation = equation->next, tried++)
                if (divide_by_lead(ctx, p->terms[i], equation, &quotient) &&
                    !applies_before(ctx, p, i, equation) && index-- == 0)
                    return equation;
        }
    }
    return NULL;
}

Poly *reduce_by_equation(Context *ctx, Poly *p, const Link *equation) {
    Sum multiple = sum_begin(ctx);
    for (uint32_t i = 0; i < p->count; i++) {
        Term quotient;
        if (divide_by_lead(ctx, p->terms[i], equation, &quotient))
            sum_add_term(ctx, &multiple, quotient.coefficient, quotient.atom);
    }
    return poly_add_product(ctx, p, NUM(-1), sum_finish(ctx, &multiple), equation->poly);
}

bool meets_equation(const Poly *p, const Link *equation) {
    const Poly *zero = equation->poly;
    for (uint32_t i = 0; i < zero->count; i++) {
        Atom *monomial = zero->terms[i].atom;
        for (uint32_t k = 0; monomial != equation->lead.atom && k < factor_count(monomial); k++)
            if (poly_has_factor(p, factor_at(monomial, k)))
                return true;
    }
    return zero->count == 1;
}
