#include "core/bits.h"

#include "core/expr.h"

/* A bound on a longer power is given up. */
enum { LONGEST_BOUNDED_POWER = 1024 };

/* ---- Numbers ---- */

static Num power_of_two(Context *ctx, int64_t exponent) {
    return exponent >= 0 && exponent < 61 ? NUM(INT64_C(1) << exponent)
                                          : num_pow(ctx, NUM(2), (uint32_t)exponent);
}

static int64_t length_of(Num a) {
    return num_is(a, 0) ? 0 : (int64_t)num_bit_length(a);
}

Num num_shift_left(Context *ctx, Num a, Num count) {
    if (num_is(a, 0))
        return a;
    return num_mul(ctx, a, power_of_two(ctx, num_small_value(num_min(count, NUM(SV_MAX_BITS + 1)))));
}

Num num_shift_right(Context *ctx, Num a, Num count) {
    if (!num_less(count, NUM(length_of(a))))
        return NUM(num_sign(a) < 0 ? -1 : 0);
    return num_div(ctx, a, power_of_two(ctx, num_small_value(count)));
}

Num num_log2(Num a) {
    return num_is_finite(a) ? NUM(length_of(a) - 1) : a;
}

Num num_all_ones(Context *ctx, Num a) {
    if (num_sign(a) <= 0 || !num_is_finite(a))
        return num_max(a, NUM(0));
    Num half = num_sub(ctx, power_of_two(ctx, length_of(a) - 1), NUM(1));
    return num_add(ctx, num_add(ctx, half, half), NUM(1));
}

Num num_next_pow2(Context *ctx, Num a) {
    return num_add(ctx, num_all_ones(ctx, num_sub(ctx, num_max(a, NUM(1)), NUM(1))), NUM(1));
}

Num num_lowest_bit(Context *ctx, Num a) {
    return num_and(ctx, a, num_neg(ctx, a));
}

Num num_reciprocal(Context *ctx, Num divisor, Num bits) {
    Num d = num_max(divisor, NUM(1));
    return num_div_up(ctx, num_shift_left(ctx, num_sub(ctx, num_next_pow2(ctx, d), d), bits), d);
}

bool num_is_pow2(Context *ctx, Num a) {
    return num_sign(a) > 0 && num_equal(num_lowest_bit(ctx, a), a);
}

/* ---- Intervals ---- */

Range range_not(Context *ctx, Range a) {
    return (Range){num_not(ctx, a.hi), num_not(ctx, a.lo)};
}

/* Clearing a bit lowers a number unless it clears the sign, and the leading ones that both have stay. */
Range range_and(Context *ctx, Range a, Range b) {
    bool is_a_natural = num_sign(a.lo) >= 0;
    bool is_b_natural = num_sign(b.lo) >= 0;
    if (is_a_natural || is_b_natural)
        return (Range){NUM(0), num_min(is_a_natural ? a.hi : b.hi, is_b_natural ? b.hi : a.hi)};
    bool are_negative = num_sign(a.hi) < 0 && num_sign(b.hi) < 0;
    return (Range){num_not(ctx, num_all_ones(ctx, num_not(ctx, num_min(a.lo, b.lo)))),
                   (are_negative ? num_min : num_max)(a.hi, b.hi)};
}

Range range_or(Context *ctx, Range a, Range b) {
    return range_not(ctx, range_and(ctx, range_not(ctx, a), range_not(ctx, b)));
}

/* 1 if no value is negative, -1 if all are, and otherwise 0. */
static int side_of(Range a) {
    return (num_sign(a.lo) >= 0) - (num_sign(a.hi) < 0);
}

Range range_xor(Context *ctx, Range a, Range b) {
    Range both = range_union(a, b);
    Num ones = num_all_ones(ctx, num_max(both.hi, num_not(ctx, both.lo)));
    int side = side_of(a) * side_of(b);
    return (Range){side > 0 ? NUM(0) : num_not(ctx, ones), side < 0 ? NUM(-1) : ones};
}

Range range_pow2(Context *ctx, Range count) {
    Num longest = NUM(LONGEST_BOUNDED_POWER);
    return (Range){num_shift_left(ctx, NUM(1), num_min(num_max(count.lo, NUM(0)), longest)),
                   num_less(longest, count.hi) ? NUM_INFINITY
                                               : num_shift_left(ctx, NUM(1), num_max(count.hi, NUM(0)))};
}

Range range_log2(Range a) {
    return (Range){num_log2(num_max(a.lo, NUM(1))), num_log2(num_max(a.hi, NUM(1)))};
}

Range range_next_pow2(Context *ctx, Range a) {
    return (Range){num_next_pow2(ctx, a.lo), num_next_pow2(ctx, a.hi)};
}

/* ---- In arithmetic ---- */

static Expr *pair(Context *ctx, sv_kind kind, Expr *a, Expr *b) {
    return expr_node(ctx, kind, (Expr *[]){a, b}, 2);
}

/* The number that the bits of `a` make from the one worth `low` to below the one worth `high`; with `high` 0,
 * all the rest. */
static Expr *field_of(Context *ctx, Expr *a, Num low, Num high) {
    Expr *rest = num_is(low, 1) ? a : pair(ctx, SV_FLOORDIV, a, expr_int(ctx, low));
    return num_is(high, 0) ? rest : pair(ctx, SV_MOD, rest, expr_int(ctx, num_div(ctx, high, low)));
}

/* A literal takes a whole run of its ones at a time. Adding a run's lowest bit carries to just above it. */
Expr *and_in_digits(Context *ctx, Expr *a, Expr *b, Num mask) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    bool is_literal = b->kind == SV_INT && num_equal(b->value, mask);
    while (!num_is(mask, 0)) {
        Num low = num_lowest_bit(ctx, mask);
        Num high = is_literal ? num_lowest_bit(ctx, num_add(ctx, mask, low)) : num_add(ctx, low, low);
        Expr *field = field_of(ctx, a, low, high);
        field = is_literal ? field : pair(ctx, SV_MIN, field, field_of(ctx, b, low, high));
        VEC_PUSH(ctx, *stack, pair(ctx, SV_MUL, expr_int(ctx, low), field));
        mask = num_sub(ctx, mask, num_sub(ctx, high, low));
    }
    return stack->count > base ? expr_from_stack(ctx, SV_ADD, base) : expr_int(ctx, NUM(0));
}

Expr *in_and_and_pow2(Context *ctx, Expr *expr) {
    if (!has_trait(expr->kind, IS_BITWISE | IS_SHIFT) || expr->kind == SV_BIT_AND)
        return expr;
    Expr *a = expr->operands[0];
    Expr *b = expr->operands[expr->count - 1];
    if (expr->kind == SV_BIT_NOT)
        return expr_sub(ctx, expr_int(ctx, NUM(-1)), a);
    if (has_trait(expr->kind, IS_SHIFT))
        return pair(ctx, expr->kind == SV_SHIFT_LEFT ? SV_MUL : SV_FLOORDIV, a, expr_unary(ctx, SV_EXP2, b));
    Expr *times = expr_int(ctx, NUM(expr->kind == SV_BIT_OR ? -1 : -2));
    return expr_node(ctx, SV_ADD, (Expr *[]){a, b, pair(ctx, SV_MUL, times, pair(ctx, SV_BIT_AND, a, b))}, 3);
}
