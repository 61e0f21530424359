/* The distinct atoms of a polynomial at every depth, and what they cost. */
#ifndef SV_ENGINE_POLY_CENSUS_H
#define SV_ENGINE_POLY_CENSUS_H

#include "engine/poly/poly.h"

/* Pushes each distinct factor on the atom stack, inner ones first, skipping those whose contents have no bit
 * of `wanted` (0 skips none). Returns the stack's earlier count, which the caller restores. */
uint32_t poly_push_atoms(Context *ctx, const Poly *p, unsigned wanted);
bool poly_contains(Context *ctx, const Poly *p, const Atom *atom);
/* The distinct quotients and choices. */
uint32_t poly_hard_cost(Context *ctx, Poly *p);
/* Fewer hard operations, or as many and less weight. */
bool poly_is_cheaper(Context *ctx, Poly *a, Poly *b);

#endif
