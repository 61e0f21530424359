/* Interval and congruence arithmetic. */
#ifndef SV_CORE_RANGE_H
#define SV_CORE_RANGE_H

#include "core/num.h"

/* Both ends are included. `lo` is never plus infinity, and `hi` never minus infinity. */
typedef struct {
    Num lo, hi;
} Range;

/* The values modulus*k + residue. Modulus 0 is one value, and modulus 1 says nothing. */
typedef struct {
    Num modulus, residue;
} Congruence;

#define RANGE_ALL ((Range){NUM_MINUS_INFINITY, NUM_INFINITY})
#define CONGRUENCE_ALL ((Congruence){NUM(1), NUM(0)})

static inline bool range_is_point(Range range) {
    return num_equal(range.lo, range.hi);
}

static inline bool range_is_empty(Range range) {
    return num_less(range.hi, range.lo);
}

static inline bool range_holds_zero(Range range) {
    return num_sign(range.lo) <= 0 && num_sign(range.hi) >= 0;
}

static inline bool range_is_within(Range range, Range limits) {
    return !num_less(range.lo, limits.lo) && !num_less(limits.hi, range.hi);
}

static inline Range range_intersect(Range a, Range b) {
    return (Range){num_max(a.lo, b.lo), num_min(a.hi, b.hi)};
}

static inline Range range_union(Range a, Range b) {
    return (Range){num_min(a.lo, b.lo), num_max(a.hi, b.hi)};
}

static inline Range range_add(Context *ctx, Range a, Range b) {
    bool is_open = !num_is_finite(a.hi) || !num_is_finite(b.hi);
    return (Range){num_add(ctx, a.lo, b.lo), is_open ? NUM_INFINITY : num_add(ctx, a.hi, b.hi)};
}

static inline Range range_scale(Context *ctx, Range a, Num factor) {
    Num lo = num_mul(ctx, a.lo, factor);
    Num hi = num_mul(ctx, a.hi, factor);
    return num_sign(factor) < 0 ? (Range){hi, lo} : (Range){lo, hi};
}

Range range_mul(Context *ctx, Range a, Range b);
Range range_square(Context *ctx, Range a);
/* These two cover the divisors other than zero. */
Range range_div(Context *ctx, Range dividend, Range divisor);
Range range_mod(Context *ctx, Range dividend, Range divisor);
/* Moves both ends inwards to members of the congruence class. */
Range range_align(Context *ctx, Range range, Congruence congruence);

Congruence congruence_make(Context *ctx, Num modulus, Num residue);
Congruence congruence_add(Context *ctx, Congruence a, Congruence b);
Congruence congruence_mul(Context *ctx, Congruence a, Congruence b);
Congruence congruence_union(Context *ctx, Congruence a, Congruence b);
/* Some class that holds every common member. */
Congruence congruence_intersect(Context *ctx, Congruence a, Congruence b);

#endif
