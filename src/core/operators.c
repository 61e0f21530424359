#include "core/operators.h"

#include "core/bits.h"

/* From here on, a power of anything but 0, 1 and -1 is beyond 64 bits. */
enum { LARGEST_EXPONENT = 64 };

#define UNUSED __attribute__((unused))

/* Defines NAME_value(), of `a` and `b`. */
#define VALUE(name, is_defined, formula)                                                                     \
    static bool name##_value(UNUSED Context *ctx, UNUSED Num a, UNUSED Num b, Num *value) {                  \
        bool has_value = is_defined;                                                                         \
        *value = has_value ? (formula) : NUM(0);                                                             \
        return has_value;                                                                                    \
    }

/* Defines NAME_interval(), of the ranges `a` and `b`. */
#define INTERVAL(name, ...)                                                                                  \
    static Range name##_interval(UNUSED Context *ctx, UNUSED Range a, UNUSED Range b) {                      \
        return __VA_ARGS__;                                                                                  \
    }

static Range within_a_word(Context *ctx, Range range) {
    Num most = num_from_int64(ctx, INT64_MAX);
    Num least = num_neg(ctx, most);
    return (Range){num_less(range.lo, least) ? NUM_MINUS_INFINITY : num_min(range.lo, most),
                   num_less(most, range.hi) ? NUM_INFINITY : num_max(range.hi, least)};
}

static inline Range loosened(Context *ctx, Range range) {
    return num_is_big(range.lo) || num_is_big(range.hi) ? within_a_word(ctx, range) : range;
}

static Range power_interval(Context *ctx, Range base, Range exponent) {
    if (num_less(NUM(LARGEST_EXPONENT), exponent.lo))
        return RANGE_ALL;
    Range power = {NUM(1), NUM(1)};
    for (int64_t i = 0; i < num_small_value(exponent.lo); i++)
        power = loosened(ctx, range_mul(ctx, power, base));
    return power;
}

// clang-format off
VALUE(sum, true, num_add(ctx, a, b))
VALUE(product, true, num_mul(ctx, a, b))
VALUE(negation, true, num_neg(ctx, a))
VALUE(power, true, num_pow(ctx, a, (uint32_t)num_small_value(b)))
VALUE(quotient, !num_is(b, 0), num_div(ctx, a, b))
VALUE(remainder, !num_is(b, 0), num_mod(ctx, a, b))
VALUE(min, true, num_min(a, b))
VALUE(max, true, num_max(a, b))
VALUE(magnitude, true, num_abs(ctx, a))
VALUE(eq, true, NUM(num_equal(a, b)))
VALUE(ne, true, NUM(!num_equal(a, b)))
VALUE(lt, true, NUM(num_less(a, b)))
VALUE(le, true, NUM(!num_less(b, a)))
VALUE(gt, true, NUM(num_less(b, a)))
VALUE(ge, true, NUM(!num_less(a, b)))
VALUE(not, true, NUM(num_is(a, 0)))
VALUE(last, true, b) /* of a lazy operator that has come as far as b */
VALUE(bit_and, true, num_and(ctx, a, b))
VALUE(bit_or, true, num_or(ctx, a, b))
VALUE(bit_xor, true, num_xor(ctx, a, b))
VALUE(bit_not, true, num_not(ctx, a))
VALUE(left, num_sign(b) >= 0, num_shift_left(ctx, a, b))
VALUE(right, num_sign(b) >= 0, num_shift_right(ctx, a, b))
VALUE(pow2, num_sign(a) >= 0, num_shift_left(ctx, NUM(1), a))
VALUE(log2, num_sign(a) > 0, num_log2(a))
VALUE(next_pow2, true, num_next_pow2(ctx, a))
VALUE(reciprocal, num_sign(b) >= 0, num_reciprocal(ctx, a, b))
VALUE(unknown, false, a) /* it depends on more than its operands: see lookup.h */

INTERVAL(sum, range_add(ctx, a, b))
INTERVAL(negation, range_scale(ctx, a, NUM(-1)))
INTERVAL(min, (Range){num_min(a.lo, b.lo), num_min(a.hi, b.hi)})
INTERVAL(max, (Range){num_max(a.lo, b.lo), num_max(a.hi, b.hi)})
INTERVAL(magnitude, (Range){NUM(0), num_max(num_neg(ctx, a.lo), a.hi)})
INTERVAL(either, range_union(a, b))
INTERVAL(truth, (Range){NUM(0), NUM(1)})
INTERVAL(bit_not, range_not(ctx, a))
INTERVAL(left, range_mul(ctx, a, range_pow2(ctx, b)))
INTERVAL(right, range_div(ctx, a, range_pow2(ctx, b)))
INTERVAL(pow2, range_pow2(ctx, a))
INTERVAL(log2, range_log2(a))
INTERVAL(next_pow2, range_next_pow2(ctx, a))
INTERVAL(reciprocal, (Range){NUM(0), range_pow2(ctx, b).hi})
INTERVAL(unknown, RANGE_ALL)

#define COMPARES (IS_CONDITION | IS_COMPARISON)
#define CONNECTS (IS_CONDITION | TAKES_CONDITIONS | TAKES_MORE | IS_LAZY)

#define EACH_OPERATOR(ROW) \
    ROW(SV_INT,      "int",      "",      ATOM,       0, 0,                                 NULL,            NULL) \
    ROW(SV_SYMBOL,   "symbol",   "",      ATOM,       0, 0,                                 NULL,            NULL) \
    ROW(SV_ADD,      "add",      " + ",   SUM,        2, TAKES_MORE | COMMUTES,             sum_value,       sum_interval) \
    ROW(SV_MUL,      "mul",      "*",     PRODUCT,    2, TAKES_MORE | COMMUTES,             product_value,   range_mul) \
    ROW(SV_NEG,      "neg",      "-",     SIGN,       1, 0,                                 negation_value,  negation_interval) \
    ROW(SV_POW,      "pow",      "**",    POWER,      2, 0,                                 power_value,     power_interval) \
    ROW(SV_FLOORDIV, "floordiv", " // ",  PRODUCT,    2, IS_DIVISION,                       quotient_value,  range_div) \
    ROW(SV_MOD,      "mod",      " % ",   PRODUCT,    2, IS_DIVISION,                       remainder_value, range_mod) \
    ROW(SV_MIN,      "min",      "Min",   ATOM,       2, TAKES_MORE | COMMUTES | IS_CHOICE, min_value,       min_interval) \
    ROW(SV_MAX,      "max",      "Max",   ATOM,       2, TAKES_MORE | COMMUTES | IS_CHOICE, max_value,       max_interval) \
    ROW(SV_ABS,      "abs",      "Abs",   ATOM,       1, IS_CHOICE,                         magnitude_value, magnitude_interval) \
    ROW(SV_WHERE,    "where",    "Where", ATOM,       3, IS_LAZY | IS_CHOICE,               last_value,      either_interval) \
    ROW(SV_EQ,       "eq",       " == ",  COMPARISON, 2, COMPARES,                          eq_value,        truth_interval) \
    ROW(SV_NE,       "ne",       " != ",  COMPARISON, 2, COMPARES,                          ne_value,        truth_interval) \
    ROW(SV_LT,       "lt",       " < ",   COMPARISON, 2, COMPARES,                          lt_value,        truth_interval) \
    ROW(SV_LE,       "le",       " <= ",  COMPARISON, 2, COMPARES,                          le_value,        truth_interval) \
    ROW(SV_GT,       "gt",       " > ",   COMPARISON, 2, COMPARES,                          gt_value,        truth_interval) \
    ROW(SV_GE,       "ge",       " >= ",  COMPARISON, 2, COMPARES,                          ge_value,        truth_interval) \
    ROW(SV_AND,      "and",      " and ", AND,        2, CONNECTS,                          last_value,      truth_interval) \
    ROW(SV_OR,       "or",       " or ",  OR,         2, CONNECTS,                          last_value,      truth_interval) \
    ROW(SV_NOT,      "not",      "not ",  NOT,        1, IS_CONDITION | TAKES_CONDITIONS,   not_value,       truth_interval) \
    ROW(SV_TRUE,     "true",     "True",  ATOM,       0, IS_CONDITION,                      NULL,            truth_interval) \
    ROW(SV_FALSE,    "false",    "False", ATOM,       0, IS_CONDITION,                      NULL,            truth_interval) \
    ROW(SV_BIT_AND,     "bit_and",     " & ",      AMPERSAND, 2, IS_BITWISE | COMMUTES,    bit_and_value,   range_and) \
    ROW(SV_BIT_OR,      "bit_or",      " | ",      BAR,       2, IS_BITWISE | COMMUTES,    bit_or_value,    range_or) \
    ROW(SV_BIT_XOR,     "bit_xor",     " ^ ",      CARET,     2, IS_BITWISE | COMMUTES,    bit_xor_value,   range_xor) \
    ROW(SV_BIT_NOT,     "bit_not",     "~",        SIGN,      1, IS_BITWISE,               bit_not_value,   bit_not_interval) \
    ROW(SV_SHIFT_LEFT,  "shift_left",  " << ",     SHIFT,     2, IS_SHIFT | NEEDS_NATURAL, left_value,      left_interval) \
    ROW(SV_SHIFT_RIGHT, "shift_right", " >> ",     SHIFT,     2, IS_SHIFT | NEEDS_NATURAL, right_value,     right_interval) \
    ROW(SV_EXP2,        "pow2",        "2**",      POWER,     1, NEEDS_NATURAL,            pow2_value,      pow2_interval) \
    ROW(SV_LOG2,        "log2",        "Log2",     ATOM,      1, NEEDS_POSITIVE,           log2_value,      log2_interval) \
    ROW(SV_NEXT_POW2,   "next_pow2",   "NextPow2", ATOM,      1, 0,                        next_pow2_value, next_pow2_interval) \
    ROW(SV_LOOKUP,      "lookup",      "@0[@1]",   ATOM,      2, NEEDS_NATURAL,            unknown_value,   unknown_interval) \
    ROW(SV_RECIPROCAL,  "reciprocal",  "Reciprocal", ATOM,    2, NEEDS_NATURAL,            reciprocal_value, reciprocal_interval)

#define AS_ELEMENT(kind, name, spelling, precedence, count, traits, apply, interval) \
    [kind] = {name, spelling, PRECEDENCE_##precedence, count, traits, apply, interval},
#define AS_CASE(kind, ...) case kind:

const Operator operators[2 * KIND_LIMIT] = {EACH_OPERATOR(AS_ELEMENT)};

/* This switch also makes a missing row an error. */
bool is_kind(sv_kind kind) {
    switch (kind) {
        EACH_OPERATOR(AS_CASE) return true;
    }
    return false;
}
// clang-format on

Range int64_interval(Context *ctx) {
    return (Range){num_from_int64(ctx, INT64_MIN), num_from_int64(ctx, INT64_MAX)};
}

Range short_interval(Context *ctx, sv_kind kind, Range a, Range b) {
    if (kind == SV_ADD)
        return loosened(ctx, range_add(ctx, a, b));
    if (has_trait(kind, IS_DIVISION) && num_is(b.lo, 0) && num_is(b.hi, 0))
        return RANGE_ALL;
    return loosened(ctx, operators[kind].interval(ctx, loosened(ctx, a), loosened(ctx, b)));
}
