/* The engine takes a mask for a remainder and a shift for a quotient. This turns them back, for a query that
 * was written so. */
#include "core/bits.h"
#include "engine/rewrite/write.h"

typedef struct {
    bool masks, shifts;
} Spelling;

static Expr *pair(Context *ctx, sv_kind kind, Expr *a, Expr *b) {
    return expr_node(ctx, kind, (Expr *[]){a, b}, 2);
}

/* The k of a power of two 2**k; else NULL. */
static Expr *exponent_of(Context *ctx, Expr *power) {
    if (power->kind == SV_INT)
        return num_is_pow2(ctx, power->value) ? expr_int(ctx, num_log2(power->value)) : NULL;
    if (power->kind != SV_MUL)
        return power->kind == SV_EXP2 ? power->operands[0] : NULL;
    Expr *sum = NULL;
    for (uint32_t i = power->count; i-- > 0;) {
        Expr *exponent = exponent_of(ctx, power->operands[i]);
        if (!exponent)
            return NULL;
        sum = sum ? expr_binary(ctx, SV_ADD, sum, exponent) : exponent;
    }
    return sum;
}

static bool is_by_literal(const Expr *expr, sv_kind kind) {
    return expr->kind == kind && expr->operands[1]->kind == SV_INT;
}

/* 2**j*((a >> k) & m) is (a & (m << k)) >> (k - j), and with no mask, m is -1. NULL for any other product. */
static Expr *as_field(Context *ctx, Expr *scale, Expr *field) {
    bool has_mask = is_by_literal(field, SV_BIT_AND);
    Expr *shifted = has_mask ? field->operands[0] : field;
    if (!num_is_pow2(ctx, scale->value) || !is_by_literal(shifted, SV_SHIFT_RIGHT))
        return NULL;
    Num count = shifted->operands[1]->value;
    Num rest = num_sub(ctx, count, num_log2(scale->value));
    if (num_sign(rest) < 0 || (!has_mask && num_sign(rest) > 0))
        return NULL;
    Expr *mask = expr_int(ctx, num_shift_left(ctx, has_mask ? field->operands[1]->value : NUM(-1), count));
    Expr *in_place = pair(ctx, SV_BIT_AND, shifted->operands[0], mask);
    return num_is(rest, 0) ? in_place : pair(ctx, SV_SHIFT_RIGHT, in_place, expr_int(ctx, rest));
}

static Expr *product_in_bits(Context *ctx, Expr *product, Spelling uses) {
    Expr *const *factors = product->operands;
    Expr *field = uses.masks && product->count == 2 && factors[0]->kind == SV_INT
                      ? as_field(ctx, factors[0], factors[1])
                      : NULL;
    for (uint32_t i = 0; i < product->count && !field && uses.shifts; i++) {
        if (factors[i]->kind != SV_EXP2)
            continue;
        uint32_t base = ctx->state.operands.count;
        for (uint32_t k = 0; k < product->count; k++)
            if (k != i)
                VEC_PUSH(ctx, ctx->state.operands, factors[k]);
        return pair(ctx, SV_SHIFT_LEFT, expr_from_stack(ctx, SV_MUL, base), factors[i]->operands[0]);
    }
    return field ? field : product;
}

/* The divisor is taken as it was written, and the dividend in bits. */
static Expr *division_in_bits(Context *ctx, Expr *division, Expr *divisor, Spelling uses) {
    Expr *exponent = exponent_of(ctx, divisor);
    if (exponent && division->kind == SV_FLOORDIV)
        return pair(ctx, SV_SHIFT_RIGHT, division->operands[0], exponent);
    if (division->kind == SV_FLOORDIV || !uses.masks || (!exponent && divisor->kind != SV_NEXT_POW2))
        return division;
    Expr *mask = divisor->kind == SV_INT ? expr_int(ctx, num_sub(ctx, divisor->value, NUM(1)))
                                         : expr_sub(ctx, division->operands[1], expr_int(ctx, NUM(1)));
    return pair(ctx, SV_BIT_AND, division->operands[0], mask);
}

static Expr *in_bits(Context *ctx, Expr *expr, Spelling uses, Stamp visit) {
    if (expr->count == 0 || expr->visit == visit)
        return expr->count ? expr->image : expr;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < expr->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, in_bits(ctx, expr->operands[i], uses, visit));
    Expr *image = expr_from_stack(ctx, expr->kind, base);
    if (expr_is_division(expr))
        image = division_in_bits(ctx, image, expr->operands[1], uses);
    else if (expr->kind == SV_MUL)
        image = product_in_bits(ctx, image, uses);
    expr->visit = visit;
    return expr->image = image;
}

/* An answer that gains a mask or a shift is spelled as it would be as a query, or a second call would change
 * it. */
Expr *in_bits_like(Context *ctx, Expr *expr, const Expr *query) {
    Expr *spelled = expr;
    for (Spelling used = {false, false};;) {
        Spelling uses = {used.masks || query->has_bitwise || spelled->has_bitwise,
                         used.shifts || query->has_shift || spelled->has_shift};
        if (uses.masks == used.masks && uses.shifts == used.shifts)
            return spelled;
        spelled = in_bits(ctx, expr, uses, fresh_stamp(ctx));
        used = uses;
    }
}
