/* Building and inspecting expressions. */
#include "api/boundary.h"

sv_expr *sv_int(sv_context *ctx, int64_t value) {
    ENTER(ctx, NULL);
    return expr_int(ctx, num_from_int64(ctx, value));
}

sv_expr *sv_bool(sv_context *ctx, bool value) {
    ENTER(ctx, NULL);
    return expr_bool(ctx, value);
}

sv_expr *sv_symbol(sv_context *ctx, const char *name) {
    ENTER(ctx, NULL);
    Expr *symbol = symbol_named(ctx, name);
    return symbol->symbol->alias && symbol->symbol->alias->kind == SV_SYMBOL ? symbol->symbol->alias : symbol;
}

static bool takes(sv_kind kind, size_t count) {
    if (!is_kind(kind) || kind == SV_INT || kind == SV_SYMBOL)
        return false;
    return has_trait(kind, TAKES_MORE) ? count >= 1 : count == operators[kind].operand_count;
}

static Expr *checked_operand(Context *ctx, sv_kind kind, size_t index, Expr *operand) {
    if (takes_condition_at(kind, index))
        return checked_condition(ctx, operand);
    if (kind == SV_LOOKUP && index == 0) {
        if (!table_of(checked(ctx, operand)))
            fail_on(ctx, operand, SV_ERROR_ARGUMENT, "expected a table in scope");
        return operand;
    }
    operand = checked_number(ctx, operand);
    if (kind == SV_POW && index == 1) {
        if (operand->kind != SV_INT || num_sign(operand->value) < 0)
            fail_on(ctx, operand, SV_ERROR_ARGUMENT, "an exponent must be a literal that is not negative");
        if (num_less(NUM(SV_MAX_BITS), operand->value))
            fail_on(ctx, operand, SV_ERROR_LIMIT, "an exponent is limited to %d", SV_MAX_BITS);
    }
    return operand;
}

static Expr *build_checked(Context *ctx, sv_kind kind, sv_expr *const *operands, size_t count) {
    if (!takes(kind, count))
        fail(ctx, SV_ERROR_ARGUMENT, "kind %d cannot be built from %zu operands", (int)kind, count);
    if (count > 0)
        check_pointer(ctx, operands, "operands");
    uint32_t base = ctx->state.operands.count;
    VEC_RESERVE(ctx, ctx->state.operands, count);
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(ctx, ctx->state.operands, checked_operand(ctx, kind, i, operands[i]));
    return expr_from_stack(ctx, kind, base);
}

sv_expr *sv_build(sv_context *ctx, sv_kind kind, sv_expr *const *operands, size_t count) {
    ENTER(ctx, NULL);
    return build_checked(ctx, kind, operands, count);
}

static sv_expr *binary(sv_context *ctx, sv_kind kind, sv_expr *a, sv_expr *b) {
    ENTER(ctx, NULL);
    return expr_binary(ctx, kind, checked_operand(ctx, kind, 0, a), checked_operand(ctx, kind, 1, b));
}

sv_expr *sv_add(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_ADD, a, b);
}

sv_expr *sv_sub(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return sv_add(ctx, a, sv_neg(ctx, b));
}

sv_expr *sv_mul(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_MUL, a, b);
}

sv_expr *sv_neg(sv_context *ctx, sv_expr *a) {
    return sv_build(ctx, SV_NEG, &a, 1);
}

sv_expr *sv_floordiv(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_FLOORDIV, a, b);
}

sv_expr *sv_ceildiv(sv_context *ctx, sv_expr *a, sv_expr *b) {
    ENTER(ctx, NULL);
    return expr_ceil_div(ctx, checked_number(ctx, a), checked_number(ctx, b));
}

sv_expr *sv_mod(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_MOD, a, b);
}

sv_expr *sv_modular_indexing(sv_context *ctx, sv_expr *base, sv_expr *divisor, sv_expr *modulus) {
    ENTER(ctx, NULL);
    return expr_modular_indexing(ctx, checked_number(ctx, base), checked_number(ctx, divisor),
                                 checked_number(ctx, modulus));
}

sv_expr *sv_min(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_MIN, a, b);
}

sv_expr *sv_max(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_MAX, a, b);
}

sv_expr *sv_abs(sv_context *ctx, sv_expr *a) {
    return sv_build(ctx, SV_ABS, &a, 1);
}

sv_expr *sv_where(sv_context *ctx, sv_expr *condition, sv_expr *then, sv_expr *otherwise) {
    return sv_build(ctx, SV_WHERE, (sv_expr *[]){condition, then, otherwise}, 3);
}

sv_expr *sv_compare(sv_context *ctx, sv_expr *a, sv_kind relation, sv_expr *b) {
    ENTER(ctx, NULL);
    if (!is_kind(relation) || !has_trait(relation, IS_COMPARISON))
        fail(ctx, SV_ERROR_ARGUMENT, "kind %d is not a comparison", (int)relation);
    return expr_binary(ctx, relation, checked_number(ctx, a), checked_number(ctx, b));
}

sv_expr *sv_and(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_AND, a, b);
}

sv_expr *sv_or(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return binary(ctx, SV_OR, a, b);
}

sv_expr *sv_not(sv_context *ctx, sv_expr *a) {
    return sv_build(ctx, SV_NOT, &a, 1);
}

sv_kind sv_kind_of(const sv_expr *expr) {
    return expr ? (sv_kind)expr->kind : SV_FALSE;
}

const char *sv_kind_name(sv_kind kind) {
    return is_kind(kind) ? operators[kind].name : NULL;
}

bool sv_is_condition(const sv_expr *expr) {
    return !expr || expr_is_condition(expr);
}

size_t sv_operand_count(const sv_expr *expr) {
    return expr ? expr->count : 0;
}

sv_expr *sv_operand(const sv_expr *expr, size_t index) {
    return index < sv_operand_count(expr) ? expr->operands[index] : NULL;
}

bool sv_int_value(const sv_expr *expr, int64_t *value) {
    return sv_kind_of(expr) == SV_INT && value && num_to_int64(expr->value, value);
}

const char *sv_symbol_name(const sv_expr *expr) {
    return sv_kind_of(expr) == SV_SYMBOL ? expr->symbol->name : NULL;
}

bool sv_match_modular_indexing(const sv_expr *expr, sv_expr **base, sv_expr **divisor, sv_expr **modulus) {
    if (sv_kind_of(expr) != SV_MOD || !base || !divisor || !modulus)
        return false;
    Expr *dividend = expr->operands[0];
    bool has_divisor = dividend->kind == SV_FLOORDIV;
    *base = has_divisor ? dividend->operands[0] : dividend;
    *divisor = has_divisor ? dividend->operands[1] : NULL;
    *modulus = expr->operands[1];
    return true;
}
