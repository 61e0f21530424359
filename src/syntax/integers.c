#include "syntax/integers.h"

enum { LONGEST_MASK = 64 };

static Expr *constant(Context *ctx, int value) {
    return expr_int(ctx, NUM(value));
}

static Expr *pair(Context *ctx, sv_kind kind, Expr *left, Expr *right) {
    return expr_node(ctx, kind, (Expr *[]){left, right}, 2);
}

static Expr *power_of_two(Context *ctx, uint32_t exponent) {
    return expr_int(ctx, num_pow(ctx, NUM(2), exponent));
}

Expr *truth_of(Context *ctx, Expr *expr) {
    return expr_is_condition(expr) ? expr : pair(ctx, SV_NE, expr, constant(ctx, 0));
}

Expr *choice_of(Context *ctx, Expr *condition, Expr *then, Expr *otherwise) {
    condition = truth_of(ctx, condition);
    if (expr_is_condition(then) && expr_is_condition(otherwise)) {
        Expr *chosen = pair(ctx, SV_AND, condition, then);
        return expr_binary(ctx, SV_OR, chosen, pair(ctx, SV_AND, expr_negate(ctx, condition), otherwise));
    }
    then = expr_as_number(ctx, then);
    return expr_where(ctx, condition, then, expr_as_number(ctx, otherwise));
}

/* ---- Division ---- */

static Expr *magnitude(Context *ctx, Expr *value) {
    return value->kind == SV_INT ? expr_int(ctx, num_abs(ctx, value->value)) : expr_unary(ctx, SV_ABS, value);
}

/* `result`, negated where `value` is negative. */
static Expr *signed_as(Context *ctx, Expr *value, Expr *result) {
    if (value->kind == SV_INT)
        return num_sign(value->value) >= 0 ? result : expr_unary(ctx, SV_NEG, result);
    Expr *is_natural = pair(ctx, SV_GE, value, constant(ctx, 0));
    return expr_binary(ctx, SV_MUL, result, expr_where(ctx, is_natural, constant(ctx, 1), constant(ctx, -1)));
}

/* The magnitudes are divided, and the signs put back. Each operand is written twice, the division lies in no
 * arm of a Where, and known signs leave nothing but the division. */
Expr *truncated_quotient(Context *ctx, Expr *dividend, Expr *divisor) {
    Expr *size = magnitude(ctx, dividend);
    Expr *quotient = pair(ctx, SV_FLOORDIV, size, magnitude(ctx, divisor));
    return signed_as(ctx, divisor, signed_as(ctx, dividend, quotient));
}

Expr *truncated_remainder(Context *ctx, Expr *dividend, Expr *divisor) {
    Expr *size = magnitude(ctx, dividend);
    return signed_as(ctx, dividend, pair(ctx, SV_MOD, size, magnitude(ctx, divisor)));
}

/* a/b + 1/2 = (2a + b)/2b, rounded down, is one too many exactly where it is an odd integer. */
Expr *nearest_quotient(Context *ctx, Expr *dividend, Expr *divisor) {
    Expr *raised = pair(ctx, SV_ADD, pair(ctx, SV_MUL, constant(ctx, 2), dividend), divisor);
    Expr *twice = pair(ctx, SV_MUL, constant(ctx, 2), divisor);
    Expr *rest = pair(ctx, SV_MOD, raised, pair(ctx, SV_MUL, constant(ctx, 4), divisor));
    Expr *excess = expr_as_number(ctx, pair(ctx, SV_EQ, rest, twice));
    return expr_sub(ctx, pair(ctx, SV_FLOORDIV, raised, twice), excess);
}

/* ---- Powers and bits ---- */

static uint32_t checked_count(Context *ctx, const Expr *count, const char *what, size_t offset) {
    if (count->kind != SV_INT || num_sign(count->value) < 0)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "the %s must be an integer literal, 0 or more", what);
    if (num_less(NUM(SV_MAX_BITS), count->value))
        fail_at(ctx, offset, SV_ERROR_LIMIT, "the %s is more than %d", what, SV_MAX_BITS);
    return (uint32_t)num_small_value(count->value);
}

Expr *power_of(Context *ctx, Expr *base, Expr *exponent, size_t offset) {
    checked_count(ctx, exponent, "exponent", offset);
    return pair(ctx, SV_POW, base, exponent);
}

Expr *shifted(Context *ctx, Expr *value, Expr *count, bool is_left, size_t offset) {
    uint32_t bits = checked_count(ctx, count, is_left ? "count of `<<`" : "count of `>>`", offset);
    Expr *scale = bits > LONGEST_MASK ? pair(ctx, SV_POW, constant(ctx, 2), count) : power_of_two(ctx, bits);
    return is_left ? pair(ctx, SV_MUL, scale, value) : pair(ctx, SV_FLOORDIV, value, scale);
}

/* A run of ones from bit `low` up to bit `high` keeps x % 2**high - x % 2**low. The last run of a negative
 * mask never ends, and keeps x - x % 2**low. */
static Expr *masked(Context *ctx, Expr *value, Num mask) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    if (num_sign(mask) < 0)
        VEC_PUSH(ctx, *stack, value);
    for (uint32_t bit = 1; !num_is(mask, 0) && !num_is(mask, -1); bit++) {
        bool was_set = !num_divides(ctx, NUM(2), mask);
        mask = num_div(ctx, mask, NUM(2));
        if (was_set == !num_divides(ctx, NUM(2), mask))
            continue;
        Expr *low_bits = pair(ctx, SV_MOD, value, power_of_two(ctx, bit));
        VEC_PUSH(ctx, *stack, was_set ? low_bits : expr_unary(ctx, SV_NEG, low_bits));
    }
    return stack->count > base ? expr_from_stack(ctx, SV_ADD, base) : constant(ctx, 0);
}

static bool is_mask(const Expr *expr) {
    return expr->kind == SV_INT && num_bit_length(expr->value) <= LONGEST_MASK;
}

/* a | b = a + b - (a & b), and a ^ b = a + b - 2*(a & b). */
Expr *bitwise_of(Context *ctx, Bitwise operation, Expr *left, Expr *right) {
    if (expr_is_condition(left) && expr_is_condition(right)) {
        if (operation != BITWISE_XOR)
            return pair(ctx, operation == BITWISE_AND ? SV_AND : SV_OR, left, right);
        left = expr_as_number(ctx, left);
        return pair(ctx, SV_NE, left, expr_as_number(ctx, right));
    }
    if (expr_is_condition(left) || expr_is_condition(right) || (!is_mask(left) && !is_mask(right)))
        return NULL;
    Expr *common = is_mask(right) ? masked(ctx, left, right->value) : masked(ctx, right, left->value);
    if (operation == BITWISE_AND)
        return common;
    Expr *excess = operation == BITWISE_OR ? common : pair(ctx, SV_MUL, constant(ctx, 2), common);
    return expr_sub(ctx, pair(ctx, SV_ADD, left, right), excess);
}
