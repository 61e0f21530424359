/* Integers that never wrap. A Num is one word: twice a small value, or a tagged pointer to an interned big
 * one, negated if that is negative. So equal numbers have equal bits, and the word has the sign of the
 * number. Two more words stand for the open ends of a range. */
#ifndef SV_CORE_NUM_H
#define SV_CORE_NUM_H

#include "core/context.h"

typedef struct {
    int64_t bits;
} Num;

/* For values of at most 62 bits. */
#define NUM(small) ((Num){2 * (int64_t)(small)})
/* Odd like a tagged pointer, and with the sign of what they stand for. */
#define NUM_INFINITY ((Num){INT64_MAX})
#define NUM_MINUS_INFINITY ((Num){-INT64_MAX})

typedef enum { BIG_ADD, BIG_SUB, BIG_MUL, BIG_DIV, BIG_MOD, BIG_GCD, BIG_AND } BigOperation;

__attribute__((cold)) Num big_compute(Context *ctx, BigOperation operation, Num a, Num b);
__attribute__((cold, pure)) int big_compare(Num a, Num b);
__attribute__((cold, pure)) uint64_t big_hash(Num a);

Num num_from_int64(Context *ctx, int64_t value);
/* `digits` is terminated and holds only digits of the base. */
Num num_from_digits(Context *ctx, const char *digits, int base);
bool num_to_int64(Num a, int64_t *value);
__attribute__((cold, pure)) double big_to_double(Num a);
size_t num_bit_length(Num a);
Num num_pow(Context *ctx, Num base, uint32_t exponent);
void num_print(Context *ctx, Text *text, Num a);
/* Its magnitude, in a base up to 16. */
void num_print_in_base(Context *ctx, Text *text, Num a, unsigned base);

static inline bool num_is_small(Num a) {
    return !(a.bits & 1);
}

static inline bool num_both_small(Num a, Num b) {
    return !((a.bits | b.bits) & 1);
}

static inline int64_t num_small_value(Num a) {
    return a.bits >> 1;
}

/* Of a finite number; beyond the range of a double, a large one with its sign. */
static inline double num_to_double(Num a) {
    return num_is_small(a) ? (double)num_small_value(a) : big_to_double(a);
}

static inline bool num_is_finite(Num a) {
    return a.bits != INT64_MAX && a.bits != -INT64_MAX;
}

static inline bool num_is_big(Num a) {
    return !num_is_small(a) && num_is_finite(a);
}

static inline bool num_equal(Num a, Num b) {
    return a.bits == b.bits;
}

static inline bool num_is(Num a, int64_t small) {
    return a.bits == 2 * small;
}

static inline bool num_is_unit(Num a) {
    return num_is(a, 1) || num_is(a, -1);
}

static inline bool num_less(Num a, Num b) {
    if (num_both_small(a, b))
        return a.bits < b.bits;
    if (a.bits == INT64_MAX || b.bits == -INT64_MAX)
        return false;
    return b.bits == INT64_MAX || a.bits == -INT64_MAX || big_compare(a, b) < 0;
}

static inline int num_sign(Num a) {
    return a.bits < 0 ? -1 : a.bits != 0;
}

static inline Num num_min(Num a, Num b) {
    return num_less(b, a) ? b : a;
}

static inline Num num_max(Num a, Num b) {
    return num_less(a, b) ? b : a;
}

static inline uint64_t num_hash(Num a) {
    return num_is_small(a) ? (uint64_t)a.bits : big_hash(a);
}

static inline Num num_add(Context *ctx, Num a, Num b) {
    Num sum;
    if (num_both_small(a, b) && !__builtin_add_overflow(a.bits, b.bits, &sum.bits))
        return sum;
    return big_compute(ctx, BIG_ADD, a, b);
}

static inline Num num_sub(Context *ctx, Num a, Num b) {
    Num difference;
    if (num_both_small(a, b) && !__builtin_sub_overflow(a.bits, b.bits, &difference.bits))
        return difference;
    return big_compute(ctx, BIG_SUB, a, b);
}

/* The same number for a context that has not made it. */
static inline Num num_import(Context *ctx, Num a) {
    return num_is_big(a) ? big_compute(ctx, BIG_ADD, a, NUM(0)) : a;
}

/* Zero times an infinity is zero. */
static inline Num num_mul(Context *ctx, Num a, Num b) {
    Num product;
    if (num_both_small(a, b) && !__builtin_mul_overflow(num_small_value(a), b.bits, &product.bits))
        return product;
    return big_compute(ctx, BIG_MUL, a, b);
}

static inline Num num_neg(Context *ctx, Num a) {
    return num_sub(ctx, NUM(0), a);
}

static inline Num num_abs(Context *ctx, Num a) {
    return num_sign(a) < 0 ? num_neg(ctx, a) : a;
}

/* Python's `//` and `%` on words; b is not 0, and the pair is not INT64_MIN and -1. */
static inline int64_t floor_div(int64_t a, int64_t b) {
    if (b == 0)
        __builtin_unreachable();
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline int64_t floor_mod(int64_t a, int64_t b) {
    int64_t rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Rounds down; b is not 0. An infinite operand gives the limit. */
static inline Num num_div(Context *ctx, Num a, Num b) {
    if (num_both_small(a, b) && !num_is(b, -1))
        return NUM(floor_div(num_small_value(a), num_small_value(b)));
    return big_compute(ctx, BIG_DIV, a, b);
}

static inline Num num_div_up(Context *ctx, Num a, Num b) {
    return num_neg(ctx, num_div(ctx, num_neg(ctx, a), b));
}

/* Takes the sign of b, which is not 0. Both are finite. */
static inline Num num_mod(Context *ctx, Num a, Num b) {
    if (num_both_small(a, b))
        return (Num){floor_mod(a.bits, b.bits)};
    return big_compute(ctx, BIG_MOD, a, b);
}

static inline bool num_divides(Context *ctx, Num divisor, Num a) {
    return num_is(divisor, 1) || num_is(num_mod(ctx, a, divisor), 0);
}

/* Never negative; gcd(0, a) is |a|. */
static inline Num num_gcd(Context *ctx, Num a, Num b) {
    if (!num_both_small(a, b))
        return big_compute(ctx, BIG_GCD, a, b);
    while (b.bits) {
        Num rest = {a.bits % b.bits};
        a = b;
        b = rest;
    }
    return num_abs(ctx, a);
}

#endif
