/* Counts operations. Subexpressions are told apart by a hash that ignores the order of commuting operands;
 * a collision could only misjudge a cost. */
#include "core/expr.h"
#include "core/set.h"
#include "core/table.h"

enum { INLINE_SLOTS = 128 };

typedef struct {
    Context *ctx;
    Stamp visit;
    sv_cost cost;
    WordSet seen;
} Tally;

static bool first_sight(Tally *tally, uint64_t key) {
    return set_add(tally->ctx, &tally->seen, key | 1);
}

static uint64_t identity_of(const Expr *expr) {
    return expr->count ? (uint64_t)expr->number.bits : expr->entry.hash;
}

/* The same for every way to split one divisor into factors. */
static uint64_t divisor_product(const Expr *divisor) {
    if (divisor->kind == SV_INT)
        return num_is_small(divisor->value) ? (uint64_t)num_small_value(divisor->value) : divisor->entry.hash;
    if (divisor->kind != SV_MUL)
        return identity_of(divisor) | 1;
    uint64_t product = 1;
    for (uint32_t i = 0; i < divisor->count; i++) {
        const Expr *factor = divisor->operands[i];
        product *= factor->kind == SV_INT ? divisor_product(factor) : identity_of(factor) | 1;
    }
    return product;
}

/* x // c and x % c need one quotient, and so do x // a % b and x // (a*b). */
static uint64_t quotient_of(const Expr *division) {
    uint64_t divisor = divisor_product(division->operands[1]);
    const Expr *dividend = division->operands[0];
    for (; dividend->kind == SV_FLOORDIV; dividend = dividend->operands[0])
        divisor *= divisor_product(dividend->operands[1]);
    return hash_mix(hash_mix(1, identity_of(dividend)), divisor);
}

static void count_node(Tally *tally, const Expr *expr) {
    uint32_t operations = expr->count == 1 || expr->kind == SV_WHERE ? 1 : expr->count - 1;
    tally->cost.operations += operations;
    if (has_trait(expr->kind, IS_CHOICE))
        tally->cost.hard += operations;
    else if (expr_is_division(expr))
        tally->cost.hard += first_sight(tally, quotient_of(expr));
}

/* What a later operand of a sum is printed as subtracting, or NULL. */
static Expr *subtrahend_of(Context *ctx, Expr *operand) {
    if (operand->kind == SV_NEG)
        return operand->operands[0];
    Expr *first = operand->kind == SV_MUL ? operand->operands[0] : NULL;
    if (!first || first->kind != SV_INT || num_sign(first->value) >= 0)
        return NULL;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < operand->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, i ? operand->operands[i] : expr_unary(ctx, SV_NEG, first));
    return expr_from_stack(ctx, SV_MUL, base);
}

static uint64_t visit(Tally *tally, Expr *expr) {
    if (expr->count == 0 || expr->visit == tally->visit)
        return identity_of(expr);
    bool commutes =
        has_trait(expr->kind, COMMUTES) && (expr->count == 2 || !has_trait(expr->kind, IS_CHOICE));
    uint64_t identity = 0;
    for (uint32_t i = 0; i < expr->count; i++) {
        Expr *operand = expr->operands[i];
        Expr *subtrahend = expr->kind == SV_ADD && i > 0 ? subtrahend_of(tally->ctx, operand) : NULL;
        uint64_t part = hash_mix(subtrahend != NULL, visit(tally, subtrahend ? subtrahend : operand));
        identity = commutes ? identity + part : hash_mix(identity, part);
    }
    identity = hash_mix(identity, expr->kind);
    expr->visit = tally->visit;
    expr->number.bits = (int64_t)identity;
    if (first_sight(tally, identity))
        count_node(tally, expr);
    return identity;
}

sv_cost expr_cost(Context *ctx, Expr *const *exprs, size_t count) {
    uint64_t seen[INLINE_SLOTS] = {0};
    Tally tally = {ctx, fresh_stamp(ctx), {0, 0}, {seen, INLINE_SLOTS, 0}};
    for (size_t i = 0; i < count; i++)
        visit(&tally, exprs[i]);
    return tally.cost;
}

Expr *cheaper_of(Context *ctx, Expr *a, Expr *b) {
    return a != b && costs_less(expr_cost(ctx, &b, 1), expr_cost(ctx, &a, 1)) ? b : a;
}
