#include "syntax/integers.h"

#include "core/bits.h"

static Expr *constant(Context *ctx, int value) {
    return expr_int(ctx, NUM(value));
}

static Expr *pair(Context *ctx, sv_kind kind, Expr *left, Expr *right) {
    return expr_node(ctx, kind, (Expr *[]){left, right}, 2);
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

/* `result` where `value` is not 0, and 0 where it is. */
static Expr *unless_zero(Context *ctx, Expr *value, Expr *result) {
    if (value->kind == SV_INT)
        return expr_is_int(value, 0) ? value : result;
    return expr_where(ctx, truth_of(ctx, value), result, constant(ctx, 0));
}

Expr *euclidean_quotient(Context *ctx, Expr *dividend, Expr *divisor) {
    Expr *quotient = pair(ctx, SV_FLOORDIV, dividend, magnitude(ctx, divisor));
    return unless_zero(ctx, divisor, signed_as(ctx, divisor, quotient));
}

Expr *euclidean_remainder(Context *ctx, Expr *dividend, Expr *divisor) {
    return unless_zero(ctx, divisor, pair(ctx, SV_MOD, dividend, magnitude(ctx, divisor)));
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

Expr *power_of(Context *ctx, Expr *base, Expr *exponent, size_t offset) {
    if (exponent->kind == SV_INT && num_less(NUM(SV_MAX_BITS), exponent->value))
        fail_at(ctx, offset, SV_ERROR_LIMIT, "the exponent is more than %d", SV_MAX_BITS);
    if (exponent->kind == SV_INT && num_sign(exponent->value) >= 0)
        return pair(ctx, SV_POW, base, exponent);
    if (base->kind != SV_INT || !num_is_pow2(ctx, base->value) || num_is(base->value, 1))
        fail_at(ctx, offset, SV_ERROR_SYNTAX,
                "the exponent must be an integer literal, 0 or more, unless the base is 2");
    exponent = expr_as_number(ctx, exponent);
    Expr *bits = expr_int(ctx, num_log2(base->value));
    return expr_unary(ctx, SV_EXP2, expr_is_int(bits, 1) ? exponent : pair(ctx, SV_MUL, bits, exponent));
}

Expr *complement_of(Context *ctx, Expr *value) {
    return value->kind == SV_INT ? expr_int(ctx, num_not(ctx, value->value))
                                 : expr_unary(ctx, SV_BIT_NOT, value);
}

Expr *bitwise_of(Context *ctx, sv_kind kind, Expr *left, Expr *right) {
    bool are_conditions = expr_is_condition(left) && expr_is_condition(right);
    if (are_conditions && kind != SV_BIT_XOR)
        return pair(ctx, kind == SV_BIT_AND ? SV_AND : SV_OR, left, right);
    left = expr_as_number(ctx, left);
    return pair(ctx, are_conditions ? SV_NE : kind, left, expr_as_number(ctx, right));
}

Expr *after_loads_of(Context *ctx, Expr *operand, Expr *value) {
    if (!operand->has_lookup)
        return value;
    Expr *zero = pair(ctx, SV_MUL, constant(ctx, 0), expr_as_number(ctx, operand));
    return expr_is_condition(value) ? pair(ctx, SV_AND, pair(ctx, SV_EQ, zero, constant(ctx, 0)), value)
                                    : pair(ctx, SV_ADD, value, zero);
}

Expr *bit_length_of(Context *ctx, Expr *value) {
    Expr *highest_bit = expr_unary(ctx, SV_LOG2, magnitude(ctx, value));
    return unless_zero(ctx, value, pair(ctx, SV_ADD, highest_bit, constant(ctx, 1)));
}

Expr *signs_differ(Context *ctx, Expr *a, Expr *b) {
    Expr *is_negative = pair(ctx, SV_LT, a, constant(ctx, 0));
    Expr *if_negative = pair(ctx, SV_GE, b, constant(ctx, 0));
    return choice_of(ctx, is_negative, if_negative, expr_negate(ctx, if_negative));
}
