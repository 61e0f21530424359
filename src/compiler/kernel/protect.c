/* Makes an expression safe to compute anywhere: a divisor that may be 0 becomes 1 there, and any other
 * operation is 0 outside its domain. */
#include "compiler/kernel/kernel.h"
#include "core/walk.h"
#include "engine/engine.h"

static bool compares_with_zero(Context *ctx, Expr *bypass, Expr *value, sv_kind relation) {
    Expr *claim = expr_binary(ctx, relation, value, expr_int(ctx, NUM(0)));
    return decide(ctx, unless_bypassed(ctx, bypass, claim)) == SV_PROVED;
}

static Expr *nonzero_divisor(Context *ctx, Expr *bypass, Expr *divisor) {
    if (compares_with_zero(ctx, bypass, divisor, SV_NE))
        return divisor;
    Expr *one = expr_int(ctx, NUM(1));
    if (compares_with_zero(ctx, bypass, divisor, SV_GE))
        return expr_binary(ctx, SV_MAX, divisor, one);
    return expr_where(ctx, expr_binary(ctx, SV_EQ, divisor, expr_int(ctx, NUM(0))), one, divisor);
}

/* Operands come first, because a proof says nothing about the points where its claim is undefined. */
static Expr *protect(Context *ctx, Table *images, Expr *expr, Expr *bypass) {
    if (expr->count == 0)
        return expr;
    Expr **image = NOTE_FOR(ctx, images, expr, bypass, Expr *);
    if (*image)
        return *image;
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] =
            protect(ctx, images, expr->operands[i], bypass_of_operand(ctx, bypass, expr->kind, operands, i));
    if (expr_is_division(expr))
        operands[1] = nonzero_divisor(ctx, bypass, operands[1]);
    *image = expr_node(ctx, expr->kind, operands, expr->count);
    Expr *domain = expr_is_division(expr) ? NULL : domain_of(ctx, *image);
    if (domain && decide(ctx, unless_bypassed(ctx, bypass, domain)) != SV_PROVED)
        *image = expr_where(ctx, domain, *image, expr_int(ctx, NUM(0)));
    return *image;
}

Expr *protect_divisors(Context *ctx, Expr *expr) {
    Table images = {0};
    return protect(ctx, &images, expr, NULL);
}
