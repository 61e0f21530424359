/* What is known about atoms in the current state, and how to add to it and take it back. */
#ifndef SV_ENGINE_FACTS_FACTS_H
#define SV_ENGINE_FACTS_FACTS_H

#include "engine/poly/poly.h"

/* One stored fact in the list of an atom that it is about. */
typedef struct Link {
    const struct Link *next;
    Poly *poly;
    Term lead; /* of an equation: the term that it is solved for */
} Link;

/* Holds wherever the atom is defined. Never changed in place, so that the trail can bring it back. */
typedef struct Knowledge {
    Range range;
    Congruence congruence;
    Poly *replacement;
    Poly *extent;             /* of a loop variable, unless it is constant */
    const Link *inequalities; /* poly >= 0, with the atom as a factor of some term */
    const Link *equations;    /* poly == 0, with the atom as the top factor of the lead */
    bool has_holes;           /* it is stored as unequal to some constant */
} Knowledge;

typedef struct Undo {
    void *slot; /* the address of a pointer */
    void *value;
} Undo;

/* state.c */
static inline FactState facts_mark(const Context *ctx) {
    FactState mark = engine_of(ctx)->facts;
    mark.trail_length = engine_of(ctx)->trail.count;
    return mark;
}

/* Opens a case: facts learnt from here on are dropped by facts_restore() of the result. */
static inline FactState facts_open_case(Context *ctx) {
    FactState mark = facts_mark(ctx);
    engine_of(ctx)->facts.case_depth++;
    return mark;
}

void facts_restore(Context *ctx, FactState mark);
/* For optional work on expressions that the user did not write: false if `test` is, or if it meets one of the
 * limits on input. */
bool holds_within_limits(Context *ctx, bool (*test)(Context *ctx, void *data), void *data);
/* Sets a pointer until the facts are restored, and outdates every cached result. */
void facts_set(Context *ctx, void *slot, void *value);
Knowledge *knowledge_new(Context *ctx, Range range);
/* A copy to change, which is the atom's knowledge until the facts are restored. */
Knowledge *facts_edit(Context *ctx, Atom *atom);
const Link *link_new(Context *ctx, const Link *next, Poly *poly);

/* ranges.c */
Range range_of_uncached(Context *ctx, Atom *atom);
Range range_of_sum(Context *ctx, Poly *p);
Congruence congruence_of(Context *ctx, const Poly *p);
/* The least value of the table that `atom` reads, or with `side` 1 the greatest; NULL if there is none. */
Poly *end_of_lookup(const Atom *atom, int side);

static inline Range range_of_atom(Context *ctx, Atom *atom) {
    if (atom->kind == ATOM_SYMBOL)
        return atom->knowledge->range;
    return atom->range_stamp == engine_of(ctx)->facts.stamp ? atom->range : range_of_uncached(ctx, atom);
}

static inline Range range_of(Context *ctx, const Poly *p) {
    if (poly_is_constant(p))
        return (Range){p->constant, p->constant};
    return p->range_stamp == engine_of(ctx)->facts.stamp ? p->range : range_of_sum(ctx, (Poly *)p);
}

/* ends.c */
/* A bound of `p` at every step of the loops, with no loop variable in it; NULL if none is found. */
Poly *end_over_loops(Context *ctx, Poly *p, bool is_upper);
bool is_nonnegative_by_ends(Context *ctx, const Poly *p);
/* Whether p <= times*ceiling, because each term of `p` is outweighed by multiples of itself. */
bool is_termwise_below(Context *ctx, const Poly *p, Num times, const Poly *ceiling);

/* learn.c: each returns false if it sees that no point is left. */
bool learn_nonnegative(Context *ctx, Poly *p);
bool learn_nonzero(Context *ctx, Poly *p);
bool learn_condition(Context *ctx, Poly *condition);
/* Whether p != 0 has been learnt as such. */
bool is_stored_as_nonzero(Context *ctx, Poly *p);

/* equations.c: equalities that are no replacements, such as s == 8*(s // 8), used only on request. */
static inline bool has_equations(const Context *ctx) {
    return engine_of(ctx)->facts.equation_count > 0;
}

void learn_equation(Context *ctx, Poly *zero, Term lead);
/* Equation number `index` of those whose lead divides a term of `p`, or NULL. */
const Link *equation_for(Context *ctx, const Poly *p, uint32_t index);
/* Whether the equation brings in no atom, or one that is a factor in `p` already. If not, nothing can cancel.
 */
bool meets_equation(const Poly *p, const Link *equation);
/* `p` with the multiples of the equation's lead written through its other terms. */
Poly *reduce_by_equation(Context *ctx, Poly *p, const Link *equation);

#endif
