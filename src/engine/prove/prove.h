/* The prover. "Shows" means: true at every point of the current facts where the polynomial is defined.
 * False only means that no proof was found. */
#ifndef SV_ENGINE_PROVE_PROVE_H
#define SV_ENGINE_PROVE_PROVE_H

#include "engine/facts/facts.h"

/* How many goals one proof may try. */
typedef enum { FEW_GOALS = 48, MANY_GOALS = 400 } Goals;

/* search.c */
bool shows_nonnegative(Context *ctx, Poly *p, Goals goals);

/* peel.c: shows a condition, however deep its Min and Max are. */
bool holds_by_peeling(Context *ctx, Poly *condition);

/* prove.c */
/* a - b >= gap */
bool shows_gap_of_sums(Context *ctx, Poly *a, Poly *b, Num gap, Goals goals);

static inline bool shows_gap(Context *ctx, Poly *a, Poly *b, Num gap, Goals goals) {
    return a->count || b->count ? shows_gap_of_sums(ctx, a, b, gap, goals)
                                : !num_less(a->constant, num_add(ctx, b->constant, gap));
}

static inline bool shows_at_least(Context *ctx, Poly *p, Num bound, Goals goals) {
    return !num_less(range_of(ctx, p).lo, bound) ||
           (p->count && shows_gap_of_sums(ctx, p, engine_of(ctx)->zero, bound, goals));
}

bool shows_zero(Context *ctx, Poly *p, Goals goals);
bool shows_nonzero(Context *ctx, Poly *p, Goals goals);
/* The tightest constant bounds that can be shown, starting from ones that are `known` to hold. */
Range proved_range(Context *ctx, Poly *p, Range known);

#endif
