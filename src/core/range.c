#include "core/range.h"

/* Repeated multiplication would take bounds past the limit on numbers, so longer ones are given up. */
enum { LONGEST_BOUND_BITS = 2048 };

static bool is_too_long(Num a) {
    return num_is_big(a) && num_bit_length(a) > LONGEST_BOUND_BITS;
}

static Range loosen(Range range) {
    if (is_too_long(range.lo))
        range.lo = num_sign(range.lo) > 0 ? NUM(INT32_MAX) : NUM_MINUS_INFINITY;
    if (is_too_long(range.hi))
        range.hi = num_sign(range.hi) < 0 ? NUM(INT32_MIN) : NUM_INFINITY;
    return range;
}

static Range span_of(Num a, Num b, Num c, Num d) {
    return (Range){num_min(num_min(a, b), num_min(c, d)), num_max(num_max(a, b), num_max(c, d))};
}

/* Of numbers that are not negative. */
static Num product_of_ends(Context *ctx, Num a, Num b) {
    if (num_is_finite(a) && num_is_finite(b))
        return num_mul(ctx, a, b);
    return num_is(a, 0) || num_is(b, 0) ? NUM(0) : NUM_INFINITY;
}

Range range_mul(Context *ctx, Range a, Range b) {
    if (!num_both_small(a.lo, b.lo) || num_is_big(a.hi) || num_is_big(b.hi)) {
        a = loosen(a);
        b = loosen(b);
    }
    if (num_sign(a.lo) >= 0 && num_sign(b.lo) >= 0)
        return (Range){num_mul(ctx, a.lo, b.lo), product_of_ends(ctx, a.hi, b.hi)};
    return span_of(num_mul(ctx, a.lo, b.lo), num_mul(ctx, a.lo, b.hi), num_mul(ctx, a.hi, b.lo),
                   num_mul(ctx, a.hi, b.hi));
}

Range range_square(Context *ctx, Range a) {
    Range square = range_mul(ctx, a, a);
    square.lo = num_max(square.lo, NUM(0));
    return square;
}

static Range negate(Context *ctx, Range range) {
    return range_scale(ctx, range, NUM(-1));
}

static inline Range div_by_positive(Context *ctx, Range dividend, Range divisor) {
    Num lo = num_is(dividend.lo, 0)
                 ? dividend.lo
                 : num_div(ctx, dividend.lo, num_sign(dividend.lo) < 0 ? divisor.lo : divisor.hi);
    return (Range){lo, num_is_finite(dividend.hi)
                           ? num_div(ctx, dividend.hi, num_sign(dividend.hi) < 0 ? divisor.hi : divisor.lo)
                           : dividend.hi};
}

static inline Range mod_by_positive(Context *ctx, Range dividend, Range divisor) {
    Num largest = num_is_finite(divisor.hi) ? num_sub(ctx, divisor.hi, NUM(1)) : divisor.hi;
    return (Range){NUM(0), num_sign(dividend.lo) >= 0 ? num_min(largest, dividend.hi) : largest};
}

static Range positive_part(Range range) {
    return (Range){num_max(range.lo, NUM(1)), range.hi};
}

/* a // d is -a // -d and a % d is -(-a % -d), so negative divisors reduce to positive ones. */
static Range over_both_signs(Context *ctx, Range dividend, Range divisor, bool is_remainder) {
    Range (*by_positive)(Context *, Range, Range) = is_remainder ? mod_by_positive : div_by_positive;
    bool has_positive = num_sign(divisor.hi) > 0;
    Range result = has_positive ? by_positive(ctx, dividend, positive_part(divisor)) : RANGE_ALL;
    if (num_sign(divisor.lo) >= 0)
        return result;
    Range mirrored = by_positive(ctx, negate(ctx, dividend), positive_part(negate(ctx, divisor)));
    if (is_remainder)
        mirrored = negate(ctx, mirrored);
    return has_positive ? range_union(result, mirrored) : mirrored;
}

Range range_div(Context *ctx, Range dividend, Range divisor) {
    return num_sign(divisor.lo) > 0 ? div_by_positive(ctx, dividend, divisor)
                                    : over_both_signs(ctx, dividend, divisor, false);
}

Range range_mod(Context *ctx, Range dividend, Range divisor) {
    return num_sign(divisor.lo) > 0 ? mod_by_positive(ctx, dividend, divisor)
                                    : over_both_signs(ctx, dividend, divisor, true);
}

Range range_align(Context *ctx, Range range, Congruence congruence) {
    Num modulus = congruence.modulus;
    if (num_is(modulus, 0))
        return range_intersect(range, (Range){congruence.residue, congruence.residue});
    if (num_is_finite(range.lo))
        range.lo = num_add(ctx, range.lo, num_mod(ctx, num_sub(ctx, congruence.residue, range.lo), modulus));
    if (num_is_finite(range.hi))
        range.hi = num_sub(ctx, range.hi, num_mod(ctx, num_sub(ctx, range.hi, congruence.residue), modulus));
    return range;
}

Congruence congruence_make(Context *ctx, Num modulus, Num residue) {
    if (is_too_long(modulus) || is_too_long(residue))
        return CONGRUENCE_ALL;
    return (Congruence){modulus, num_is(modulus, 0) ? residue : num_mod(ctx, residue, modulus)};
}

Congruence congruence_add(Context *ctx, Congruence a, Congruence b) {
    return congruence_make(ctx, num_gcd(ctx, a.modulus, b.modulus), num_add(ctx, a.residue, b.residue));
}

/* (m*i + r)*(n*j + s) = m*n*i*j + m*s*i + n*r*j + r*s */
Congruence congruence_mul(Context *ctx, Congruence a, Congruence b) {
    Num cross = num_gcd(ctx, num_mul(ctx, a.modulus, b.residue), num_mul(ctx, b.modulus, a.residue));
    return congruence_make(ctx, num_gcd(ctx, num_mul(ctx, a.modulus, b.modulus), cross),
                           num_mul(ctx, a.residue, b.residue));
}

Congruence congruence_union(Context *ctx, Congruence a, Congruence b) {
    Num modulus = num_gcd(ctx, num_gcd(ctx, a.modulus, b.modulus), num_sub(ctx, a.residue, b.residue));
    return congruence_make(ctx, modulus, a.residue);
}

/* The Chinese remainder theorem by stepping through the sparser class, which suits real moduli. */
Congruence congruence_intersect(Context *ctx, Congruence a, Congruence b) {
    enum { MOST_STEPS = 256 };
    if (num_is(a.modulus, 0) || num_is(b.modulus, 0))
        return num_is(a.modulus, 0) ? a : b;
    if (num_less(a.modulus, b.modulus))
        return congruence_intersect(ctx, b, a);
    Num period = num_div(ctx, b.modulus, num_gcd(ctx, a.modulus, b.modulus));
    Num member = a.residue;
    for (int step = 0; step < MOST_STEPS && num_less(NUM(step), period); step++) {
        if (num_divides(ctx, b.modulus, num_sub(ctx, member, b.residue)))
            return congruence_make(ctx, num_mul(ctx, a.modulus, period), member);
        member = num_add(ctx, member, a.modulus);
    }
    return a;
}
