/* Adds checks to a plan: each once, and after those of its divisors. */
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "emit/prologue/planner.h"
#include "syntax/print.h"

static Range range_in_plan(Planner *planner, Expr *expr) {
    return declared_interval(planner->ctx, &planner->intervals, expr);
}

bool is_surely_nonzero(Planner *planner, Expr *expr) {
    return !range_holds_zero(range_in_plan(planner, expr));
}

bool is_surely_at_least(Planner *planner, Expr *expr, int64_t least) {
    return !num_less(range_in_plan(planner, expr).lo, NUM(least));
}

static bool *settled_flag(Planner *planner, Expr *condition, Expr *unless) {
    return NOTE_FOR(planner->ctx, &planner->settled, condition, unless, bool);
}

void mark_settled(Planner *planner, Expr *condition) {
    *settled_flag(planner, condition, NULL) = true;
}

/* As in Where(m != 0, n // m, 0). */
static bool is_bypassed_at_zero(Context *ctx, Expr *divisor, Expr *bypass) {
    for (uint32_t i = 0; bypass && bypass->kind == SV_OR && i < bypass->count; i++)
        if (is_bypassed_at_zero(ctx, divisor, bypass->operands[i]))
            return true;
    return bypass == compared_with(ctx, divisor, SV_EQ, 0) || bypass == compared_with(ctx, divisor, SV_LE, 0);
}

/* bypass_of_operand() may leave conditions out, and that would refuse good inputs here. */
static Expr *what_skips(Context *ctx, Expr *lazy, uint32_t index) {
    Expr *condition = lazy->operands[lazy->kind == SV_WHERE ? 0 : index - 1];
    bool runs_if_true = lazy->kind == SV_AND || (lazy->kind == SV_WHERE && index == 1);
    return runs_if_true ? expr_negate(ctx, condition) : condition;
}

static bool *covered_flag(Planner *planner, const Expr *part) {
    return NOTE_FOR(planner->ctx, &planner->covered, part, NULL, bool);
}

static bool is_covered(Context *ctx, void *planner, const Expr *part) {
    (void)ctx;
    return ((Planner *)planner)->covered.count && *covered_flag(planner, part);
}

static void search_divisors(Planner *planner, Expr *expr, Expr *bypass, Expr *outer, const char *origin) {
    Context *ctx = planner->ctx;
    bool *is_searched = expr->count ? NOTE_FOR(ctx, &planner->searched, expr, bypass, bool) : NULL;
    if (!is_searched || *is_searched || *NOTE_FOR(ctx, &planner->searched, expr, outer, bool) ||
        is_covered(ctx, planner, expr))
        return;
    *is_searched = true;
    Expr *operand_bypass = bypass;
    for (uint32_t i = 0; i < expr->count; i++) {
        bool may_be_skipped = i > 0 && has_trait(expr->kind, IS_LAZY);
        if (may_be_skipped)
            operand_bypass = unless_bypassed(ctx, expr->kind == SV_WHERE ? bypass : operand_bypass,
                                             what_skips(ctx, expr, i));
        if (may_be_skipped && expr->operands[i]->size > SV_LARGEST_TREE)
            check_divisors(planner, expr->operands[i], operand_bypass, origin);
        else
            search_divisors(planner, expr->operands[i], operand_bypass, outer, origin);
    }
    if (!expr_is_division(expr)) {
        Expr *domain = domain_of(ctx, expr);
        if (domain && !is_surely_at_least(planner, expr->operands[expr->count - 1],
                                          has_trait(expr->kind, NEEDS_POSITIVE)))
            add_check(planner, (Check){domain, bypass, "undefined operation", origin});
        return;
    }
    Expr *divisor = expr->operands[1];
    if (!is_surely_nonzero(planner, divisor) && !is_bypassed_at_zero(ctx, divisor, bypass))
        add_check(planner,
                  (Check){compared_with(ctx, divisor, SV_NE, 0), bypass, "division by zero", origin});
}

void add_check(Planner *planner, Check check) {
    bool *is_settled = settled_flag(planner, check.condition, check.unless);
    if (*is_settled || *settled_flag(planner, check.condition, NULL))
        return;
    check_divisors(planner, check.condition, check.unless, check.origin);
    *is_settled = true;
    VEC_PUSH(planner->ctx, planner->plan.steps, {.kind = STEP_CHECK, .check = check});
}

/* A shared part that is always evaluated is checked first, and so not again in each arm. */
void check_divisors(Planner *planner, Expr *expr, Expr *bypass, const char *origin) {
    Naming naming = {.is_lazy = true, .has_name = is_covered, .data = planner, .work = &planner->parts_seen};
    Exprs parts = parts_to_name(planner->ctx, expr, &naming);
    for (uint32_t i = 0; i < parts.count; i++) {
        search_divisors(planner, parts.items[i], bypass, bypass, origin);
        *covered_flag(planner, parts.items[i]) = true;
    }
    search_divisors(planner, expr, bypass, bypass, origin);
    for (uint32_t i = 0; i < parts.count; i++)
        *covered_flag(planner, parts.items[i]) = false;
}
