/* The solver's memory, and the values at its point. */
#include "engine/solve/system.h"

#include <string.h>

enum { FIRST_SCRATCH_BYTES = 1 << 14 };

Solver *solver_of(Context *ctx) {
    static const Part part = {sizeof(Solver), NULL};
    Solver *solver = state_of(ctx, &part);
    solver->ctx = ctx;
    solver->scratch.used = solver->unknowns_used = solver->depth = 0;
    return solver;
}

Poly *new_unknown(Solver *solver) {
    Context *ctx = solver->ctx;
    if (solver->unknowns_used == solver->unknowns.count)
        VEC_PUSH(ctx, solver->unknowns, atom_for_unknown(ctx, solver->unknowns.count));
    return poly_of(ctx, solver->unknowns.items[solver->unknowns_used++]);
}

/* A chunk that is full stays where it is, for those who still use it. */
void *scratch_alloc(Solver *solver, size_t size) {
    Scratch *scratch = &solver->scratch;
    size = (size + 7) & ~(size_t)7;
    if (scratch->used + size >= scratch->size) {
        size_t larger = 2 * (scratch->size + size) + FIRST_SCRATCH_BYTES;
        *scratch = (Scratch){arena_alloc(solver->ctx, larger), 0, larger};
    }
    scratch->used += size;
    return memset(scratch->chunk + scratch->used - size, 0, size);
}

void scratch_release(Solver *solver, Scratch mark) {
    solver->scratch.used = solver->scratch.chunk == mark.chunk ? mark.used : 0;
}

Polys scratch_copy(Solver *solver, Polys list, uint32_t extra) {
    Polys copy = {SCRATCH(solver, Poly *, list.count + extra + 1), list.count, list.count + extra + 1};
    for (uint32_t i = 0; i < list.count; i++)
        copy.items[i] = list.items[i];
    return copy;
}

size_t term_count_of(Polys list) {
    size_t count = 0;
    for (uint32_t i = 0; i < list.count; i++)
        count += list.items[i]->count;
    return count;
}

Atoms scratch_atoms(Solver *solver, size_t term_count) {
    return (Atoms){SCRATCH(solver, Atom *, term_count + 2), 0, (uint32_t)term_count + 2};
}

void index_monomials(Solver *solver, Polys list, Stamp stamp, Atoms *monomials) {
    for (uint32_t i = 0; i < list.count; i++) {
        for (uint32_t k = 0; k < list.items[i]->count; k++) {
            Atom *atom = list.items[i]->terms[k].atom;
            if (atom->index_stamp == stamp)
                continue;
            atom->index_stamp = stamp;
            atom->index = monomials->count;
            VEC_PUSH(solver->ctx, *monomials, atom);
        }
    }
}

/* ---- Values ---- */

typedef Num (*Valuation)(Solver *solver, const Poly *p);

static Num compute(Solver *solver, Atom *atom, Valuation value_of) {
    Context *ctx = solver->ctx;
    Num value = NUM(atom->kind != ATOM_OR);
    if (atom->kind == ATOM_PRODUCT) {
        for (uint32_t i = 0; i < atom->count; i++)
            value = num_mul(ctx, value, value_of(solver, poly_of(ctx, factor_at(atom, i))));
    } else if (atom_is(atom, CONNECTIVE_KINDS)) {
        for (uint32_t i = 0; i < atom->count && num_is(value, atom->kind == ATOM_AND); i++)
            value = value_of(solver, operand(atom, i));
    } else if (atom->kind == ATOM_GROUP) {
        value = value_of(solver, operand(atom, 0));
    } else {
        Num first = value_of(solver, operand(atom, 0));
        Num last = atom->kind == ATOM_CALL ? value_of(solver, operand(atom, atom->count - 2)) : NUM(0);
        (void)operators[operator_of(atom)].apply(ctx, first, last, &value);
    }
    return value;
}

/* An unknown that no constraint has used is 0. */
static Num relaxed_value_of_atom(Solver *solver, Atom *atom) {
    if (atom->value_stamp != solver->point)
        set_value(solver, atom, atom->kind == ATOM_SYMBOL ? NUM(0) : compute(solver, atom, relaxed_value));
    return atom->value;
}

/* It follows the tree of an atom, so a heavy one takes fuel. */
Num true_value_of_atom(Solver *solver, Atom *atom) {
    enum { LIGHT_ATOM = 64 };
    solver->ctx->fuel -= atom->kind == ATOM_CALL || atom->weight > LIGHT_ATOM;
    if (atom->kind == ATOM_SYMBOL || !has_fuel(solver->ctx))
        return relaxed_value_of_atom(solver, atom);
    return compute(solver, atom, true_value);
}

static inline Num sum_of(Solver *solver, const Poly *p, Num (*value_of)(Solver *solver, Atom *atom)) {
    Context *ctx = solver->ctx;
    Num sum = p->constant;
    for (uint32_t i = 0; i < p->count; i++)
        sum = num_add(ctx, sum, num_mul(ctx, p->terms[i].coefficient, value_of(solver, p->terms[i].atom)));
    return sum;
}

Num relaxed_value(Solver *solver, const Poly *p) {
    return sum_of(solver, p, relaxed_value_of_atom);
}

Num true_value(Solver *solver, const Poly *p) {
    return sum_of(solver, p, true_value_of_atom);
}
