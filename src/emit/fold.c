/* Leaves no operation on literals alone. */
#include "core/walk.h"
#include "emit/steps.h"

static bool is_literal(const Expr *expr) {
    return expr->count == 0 && expr->kind != SV_SYMBOL;
}

static uint32_t count_leading_literals(const Expr *expr) {
    uint32_t count = 0;
    while (count < expr->count && is_literal(expr->operands[count]))
        count++;
    return count;
}

static Expr *literal_for(Context *ctx, Expr *constant) {
    Num value = NUM(0);
    (void)expr_evaluate(ctx, constant, NULL, NULL, &value);
    return expr_is_condition(constant) ? expr_bool(ctx, num_is(value, 1)) : expr_int(ctx, value);
}

/* 2*3*x is 6*x. */
static Expr *fold_leading_literals(Context *ctx, Expr *expr, uint32_t count) {
    uint32_t base = ctx->state.operands.count;
    VEC_PUSH(ctx, ctx->state.operands, literal_for(ctx, expr_node(ctx, expr->kind, expr->operands, count)));
    for (uint32_t i = count; i < expr->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, expr->operands[i]);
    return expr_from_stack(ctx, expr->kind, base);
}

/* The operands of `expr` are folded. */
static Expr *fold_node(Context *ctx, Expr *expr) {
    Expr *const *operands = expr->operands;
    uint32_t literals = count_leading_literals(expr);
    if (literals == expr->count)
        return literal_for(ctx, expr);
    if (expr->kind == SV_WHERE)
        return literals == 0 ? expr : operands[operands[0]->kind == SV_TRUE ? 1 : 2];
    if (literals >= 2)
        return fold_leading_literals(ctx, expr, literals);
    if (expr->kind == SV_POW && num_less(operands[1]->value, NUM(2)))
        return expr_is_int(operands[1], 0) ? expr_int(ctx, NUM(1)) : operands[0];
    return expr;
}

static Expr *fold(Context *ctx, Table *images, Expr *expr) {
    if (expr->count == 0)
        return expr;
    Expr **image = NOTE_FOR(ctx, images, expr, NULL, Expr *);
    if (*image)
        return *image;
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] = fold(ctx, images, expr->operands[i]);
    Expr *folded = expr_node(ctx, expr->kind, operands, expr->count);
    if (operands[expr->count - 1]->kind == SV_INT && expr->kind != SV_LOOKUP && domain_of(ctx, folded))
        fail_undefined(ctx, expr);
    *image = fold_node(ctx, folded);
    return *image;
}

Expr *fold_constants(Context *ctx, Expr *expr) {
    Table images = {0};
    return fold(ctx, &images, expr);
}
