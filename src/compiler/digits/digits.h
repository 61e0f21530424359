/* A position as a sum of digits, each times its stride: an address, or the offset of a kernel's step. */
#ifndef SV_COMPILER_DIGITS_DIGITS_H
#define SV_COMPILER_DIGITS_DIGITS_H

#include "core/expr.h"

typedef struct {
    Expr *stride;
    Expr *size; /* the digit is below it; NULL if that is not known */
    union {
        Atom *atom;   /* if it was read off a polynomial */
        Expr **index; /* or else where its value belongs */
    };
} Digit;

typedef VEC(Digit) Digits;

/* Shortest stride first. A digit goes before the earlier ones that it `is_no_longer` than. */
void sort_digits(Context *ctx, Digits digits, bool (*is_no_longer)(Context *, Expr *, Expr *, const void *),
                 const void *data);
/* The atoms of `p` that vary, and that are multiplied by nothing else that does. Their order is a guess. */
Digits digits_in(Context *ctx, Poly *p, bool (*varies)(void *data, Atom *atom), void *data);
/* Takes the digit with the longest stride off `position`. With `last`, what is beyond that stays there. */
Expr *take_digit(Context *ctx, Expr **position, Expr *stride, Expr *last);

#endif
