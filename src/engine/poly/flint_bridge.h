/* The library's only use of FLINT. */
#ifndef SV_ENGINE_POLY_FLINT_BRIDGE_H
#define SV_ENGINE_POLY_FLINT_BRIDGE_H

#include "engine/poly/poly.h"

/* Appends polynomials whose product is `p`, a sum with no common term: its irreducible factors, or `p` itself
 * when it is too large to factor. */
void flint_add_factors(Context *ctx, Poly *p, Polys *factors);
void flint_release_thread(void);

#endif
