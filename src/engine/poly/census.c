#include "engine/poly/census.h"

static void push_atoms(Context *ctx, const Poly *p, unsigned wanted, Stamp census) {
    ctx->fuel -= p->count;
    for (uint32_t i = 0; i < p->count; i++) {
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++) {
            Atom *atom = factor_at(p->terms[i].atom, k);
            if (atom->census_stamp == census || (wanted && !(atom->contents & wanted)))
                continue;
            atom->census_stamp = census;
            for (uint32_t n = 0; n < atom->count; n++)
                if (!wanted || (operand(atom, n)->contents & wanted))
                    push_atoms(ctx, operand(atom, n), wanted, census);
            VEC_PUSH(ctx, engine_of(ctx)->visited, atom);
        }
    }
}

uint32_t poly_push_atoms(Context *ctx, const Poly *p, unsigned wanted) {
    uint32_t base = engine_of(ctx)->visited.count;
    push_atoms(ctx, p, wanted, fresh_stamp(ctx));
    return base;
}

bool poly_contains(Context *ctx, const Poly *p, const Atom *atom) {
    Atoms *stack = &engine_of(ctx)->visited;
    uint32_t base = poly_push_atoms(ctx, p, atom->contents);
    bool found = false;
    while (stack->count > base)
        found |= stack->items[--stack->count] == atom;
    return found;
}

/* The quotient that a division needs: x // c for x % c, and x // (a*b) for x // a % b. */
static Atom *quotient_of(Context *ctx, Atom *division) {
    if (!division->quotient) {
        Atom *inner = poly_as_atom(operand(division, 0));
        if (inner && inner->kind == ATOM_DIV) {
            inner = quotient_of(ctx, inner);
            division->quotient = atom_binary(ctx, ATOM_DIV, operand(inner, 0),
                                             poly_mul(ctx, operand(inner, 1), operand(division, 1)));
        } else if (division->kind == ATOM_MOD) {
            division->quotient = atom_make(ctx, ATOM_DIV, division->operands, 2);
        } else {
            division->quotient = division;
        }
    }
    return division->quotient;
}

uint32_t poly_hard_cost(Context *ctx, Poly *p) {
    if (p->hard || !(p->contents & HAS_HARD))
        return p->hard;
    Atoms *stack = &engine_of(ctx)->visited;
    uint32_t base = poly_push_atoms(ctx, p, HAS_HARD);
    Stamp counted = fresh_stamp(ctx);
    uint32_t hard = 0;
    for (uint32_t i = base; i < stack->count; i++) {
        Atom *atom = stack->items[i];
        if (atom_is(atom, DIVISION_KINDS)) {
            atom = quotient_of(ctx, atom);
            hard += atom->census_stamp != counted;
            atom->census_stamp = counted;
        } else {
            hard += atom_is(atom, CHOICE_KINDS);
        }
    }
    stack->count = base;
    p->hard = hard <= UINT16_MAX ? (uint16_t)hard : 0;
    return hard;
}

bool poly_is_cheaper(Context *ctx, Poly *a, Poly *b) {
    if (a == b)
        return false;
    uint32_t a_hard = poly_hard_cost(ctx, a);
    uint32_t b_hard = poly_hard_cost(ctx, b);
    return a_hard != b_hard ? a_hard < b_hard : a->weight < b->weight;
}
