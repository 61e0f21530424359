/* Counts operations. Subexpressions are told apart by their hashes, which ignore the order of commuting
 * operands; a collision could only misjudge a cost. */
#include "core/expr.h"
#include "core/set.h"
#include "core/table.h"

enum { INLINE_SLOTS = 64 };

typedef struct {
    Context *ctx;
    Stamp visit;
    sv_cost cost;
    WordSet seen;
} Tally;

static bool first_sight(Tally *tally, uint64_t key) {
    return set_add(tally->ctx, &tally->seen, key | 1);
}

/* The same for every way to split one divisor into factors. */
static uint64_t divisor_product(const Expr *divisor) {
    if (divisor->kind == SV_INT)
        return num_is_small(divisor->value) ? (uint64_t)num_small_value(divisor->value) : divisor->entry.hash;
    if (divisor->kind != SV_MUL)
        return divisor->entry.hash | 1;
    uint64_t product = 1;
    for (uint32_t i = 0; i < divisor->count; i++) {
        const Expr *factor = divisor->operands[i];
        product *= factor->kind == SV_INT ? divisor_product(factor) : factor->entry.hash | 1;
    }
    return product;
}

uint64_t hash_of_quotient(const Expr *division) {
    uint64_t divisor = divisor_product(division->operands[1]);
    const Expr *dividend = division->operands[0];
    for (; dividend->kind == SV_FLOORDIV; dividend = dividend->operands[0])
        divisor *= divisor_product(dividend->operands[1]);
    return hash_mix(hash_mix(1, dividend->entry.hash), divisor);
}

/* What a later operand of a sum is printed as subtracting, or else as adding. */
static Expr *without_sign(Context *ctx, Expr *operand) {
    if (!has_negative_scale(operand))
        return operand->kind == SV_NEG ? operand->operands[0] : operand;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < operand->count; i++)
        VEC_PUSH(ctx, ctx->state.operands,
                 i ? operand->operands[i] : expr_unary(ctx, SV_NEG, operand->operands[0]));
    return expr_from_stack(ctx, SV_MUL, base);
}

static void visit(Tally *tally, Expr *expr) {
    expr->visit = tally->visit;
    if (!first_sight(tally, expr->entry.hash))
        return;
    uint32_t operations = expr->count == 1 || expr->kind == SV_WHERE ? 1 : expr->count - 1;
    tally->cost.operations += operations;
    if (has_trait(expr->kind, IS_CHOICE | IS_DIVISION))
        tally->cost.hard += expr_is_division(expr) ? first_sight(tally, hash_of_quotient(expr)) : operations;
    for (uint32_t i = 0; i < expr->count; i++) {
        Expr *operand = expr->operands[i];
        if (operand->count > 0 && expr->kind == SV_ADD && i > 0)
            operand = without_sign(tally->ctx, operand);
        if (operand->count > 0 && operand->visit != tally->visit)
            visit(tally, operand);
    }
}

sv_cost expr_cost(Context *ctx, Expr *const *exprs, size_t count) {
    uint64_t seen[INLINE_SLOTS] = {0};
    Tally tally = {ctx, fresh_stamp(ctx), {0, 0}, {seen, INLINE_SLOTS, 0}};
    for (size_t i = 0; i < count; i++)
        if (exprs[i]->count > 0)
            visit(&tally, exprs[i]);
    return tally.cost;
}

Expr *cheaper_of(Context *ctx, Expr *a, Expr *b) {
    return a != b && costs_less(expr_cost(ctx, &b, 1), expr_cost(ctx, &a, 1)) ? b : a;
}
