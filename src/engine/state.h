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

/* Enough to return the facts to an earlier state. */
typedef struct {
    Stamp stamp;
    uint32_t trail_length;
    uint16_t case_depth;    /* how many temporary assumptions are open */
    uint8_t revisit_depth;  /* how many of those only take a fact again */
    uint8_t broken_samples; /* bit k: sample point k breaks a fact */
    bool has_congruences, has_equations, has_disequalities;
    bool is_bare;        /* the facts stated so far are being left aside */
    struct Reach *reach; /* while rewrites are held back: what their results must stay within */
    /* The rewriting under that reach goes by the second stamp, while the facts have the first. */
    Stamp held_at, held_stamp;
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
    bool (*is_within_reach)(Context *ctx, struct Reach *reach, Poly *p); /* while rewrites are held back */
} Engine;

static inline Engine *engine_of(const Context *ctx) {
    return (Engine *)ctx->tail;
}

#endif
