/* The library's only use of FLINT. */
#ifndef SV_EXPR_FLINT_BRIDGE_H
#define SV_EXPR_FLINT_BRIDGE_H

#include "expr/poly.h"

/* Appends polynomials whose product is `p`, a sum with no common term: its irreducible factors, or `p` itself
 * when it is too large to factor. */
void flint_add_factors(Context *ctx, Poly *p, Polys *factors);
void flint_release_thread(void);

#endif
