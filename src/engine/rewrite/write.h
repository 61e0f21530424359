/* From a polynomial back to an expression with few operations. */
#ifndef SV_ENGINE_REWRITE_WRITE_H
#define SV_ENGINE_REWRITE_WRITE_H

#include "engine/poly/poly.h"

/* The first two choices can stop two divisions from sharing a quotient, so a caller may need to try without
 * them. */
typedef struct {
    bool lift;   /* add whole periods to a dividend that may be negative */
    bool absorb; /* write (s + 7) // 8 - 1 as (s - 1) // 8 */
    /* Write x + j - 1 as x - 1 + j, and m*n*i as i*m*n, whose values on the way stay below the total. */
    bool is_ordered;
} Style;

typedef struct {
    Expr *expr;
    Style used;               /* the choices that made a difference */
    bool has_signed_dividend; /* one that is not shown to be non-negative */
} Written;

/* `is_condition` tells True from 1. */
Written write_in_style(Context *ctx, Poly *p, bool is_condition, Style style);
Expr *write_number(Context *ctx, Poly *p);
Expr *write_condition(Context *ctx, Poly *p);

/* dress.c: whether the dividend is not shown to be non-negative where the division is defined. */
bool may_divide_negative(Context *ctx, Poly *dividend, Poly *divisor);
/* Brings back Max, and lifts dividends if asked. Fills in all of `written` but its expression. */
Poly *dress(Context *ctx, Poly *p, bool lift, Written *written);
/* write_bits.c: uses masks and shifts for divisions by powers of two, as far as `query` does. */
Expr *in_bits_like(Context *ctx, Expr *expr, const Expr *query);

#endif
