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
bool shows_at_least(Context *ctx, Poly *p, Num bound, Goals goals);
bool shows_zero(Context *ctx, Poly *p, Goals goals);
bool shows_nonzero(Context *ctx, Poly *p, Goals goals);
/* The tightest constant bounds that can be shown, starting from ones that are `known` to hold. */
Range proved_range(Context *ctx, Poly *p, Range known);

#endif
