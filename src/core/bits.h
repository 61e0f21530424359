/* Bit operations and powers of two: on numbers, on intervals, and written out in arithmetic. */
#ifndef SV_CORE_BITS_H
#define SV_CORE_BITS_H

#include "core/range.h"

static inline Num num_not(Context *ctx, Num a) {
    return num_sub(ctx, NUM(-1), a);
}

static inline Num num_and(Context *ctx, Num a, Num b) {
    return num_both_small(a, b) ? (Num){a.bits & b.bits} : big_compute(ctx, BIG_AND, a, b);
}

static inline Num num_or(Context *ctx, Num a, Num b) {
    return num_add(ctx, a, num_sub(ctx, b, num_and(ctx, a, b)));
}

static inline Num num_xor(Context *ctx, Num a, Num b) {
    return num_sub(ctx, num_or(ctx, a, b), num_and(ctx, a, b));
}

/* `count` is not negative. */
Num num_shift_left(Context *ctx, Num a, Num count);
Num num_shift_right(Context *ctx, Num a, Num count);
/* Rounded down; `a` is positive. */
Num num_log2(Num a);
Num num_next_pow2(Context *ctx, Num a);
/* See SV_RECIPROCAL. */
Num num_reciprocal(Context *ctx, Num divisor, Num bits);
bool num_is_pow2(Context *ctx, Num a);
/* The least 2**k - 1 that is no less than `a`, which may be infinite. */
Num num_all_ones(Context *ctx, Num a);
/* The greatest power of two that divides `a`; 0 for 0. */
Num num_lowest_bit(Context *ctx, Num a);

Range range_not(Context *ctx, Range a);
Range range_and(Context *ctx, Range a, Range b);
Range range_or(Context *ctx, Range a, Range b);
Range range_xor(Context *ctx, Range a, Range b);
/* These two cover the operands at which they are defined. */
Range range_pow2(Context *ctx, Range count);
Range range_log2(Range a);
Range range_next_pow2(Context *ctx, Range a);

/* `a & b` by quotients and remainders, where one of the two has no bit outside `mask`, or is that literal. */
Expr *and_in_digits(Context *ctx, Expr *a, Expr *b, Num mask);
/* `|`, `^`, `~` and the shifts, by `&`, 2**k and arithmetic. Any other operation is returned as it is. */
Expr *in_and_and_pow2(Context *ctx, Expr *expr);

#endif
