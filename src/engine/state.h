/* The engine's state. It lies straight after the context, so that the hot loops reach it with no load. */
#ifndef SV_ENGINE_STATE_H
#define SV_ENGINE_STATE_H

#include "core/expr.h"

typedef VEC(Poly *) Polys;
typedef VEC(Atom *) Atoms;

/* One use of a rule. */
typedef struct {
    const char *rule;
    Poly *from, *to;
} Firing;

typedef VEC(Firing) Firings;

/* What a rewrite must pass, so that its result stays within the reach of the query. */
typedef enum { NOT_HELD, HELD_BY_ESTIMATE, HELD_BY_PROOF } Holding;

typedef struct Hold {
    bool (*allows)(Context *ctx, struct Hold *hold, Poly *p, Poly *replaced);
    Stamp stamps[3];  /* for each Holding; the first is 0 */
    bool has_refused; /* every writing of some answer */
} Hold;

/* Enough to return the facts to an earlier state. */
typedef struct {
    Stamp stamp;
    uint32_t trail_length, equation_count;
    uint16_t case_depth;    /* how many temporary assumptions are open */
    uint8_t revisit_depth;  /* how many of those only take a fact again */
    uint8_t broken_samples; /* bit k: sample point k breaks a fact */
    bool has_congruences, has_disequalities;
    bool is_bare; /* the facts stated so far are being left aside */
    uint8_t holding;
    Hold *hold;       /* unless NOT_HELD */
    Stamp hold_stamp; /* with `stamp`, it names what the results of rewriting depend on */
    Polys *wishes;    /* while speculating: the conditions that the prover has granted */
    Firings *firings; /* while explaining */
} FactState;

typedef struct {
    Table atoms, polys;
    Poly *zero, *one;
    uint32_t declaration_count, atom_count;

    /* Scratch stacks: a function pushes above the current count and restores it. */
    VEC(struct Term) terms;
    Polys values;
    Atoms visited;

    FactState facts;
    VEC(struct Undo) trail;
    struct Scopes *scopes;

    uint32_t rewrite_depth, retry_depth;
    struct Spelling *spelling;
} Engine;

static inline Engine *engine_of(const Context *ctx) {
    return (Engine *)ctx->tail;
}

#endif
