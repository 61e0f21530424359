/* Whole queries: improve the polynomial, write it out, and keep it only if it is no worse than the input. */
#include "expr/census.h"
#include "rewrite/rewrite.h"
#include "rewrite/write.h"

enum { MOST_ROUNDS = 12, NOT_COUNTED = -1 };

typedef struct {
    Expr *expr;
    sv_cost cost;
    int64_t signed_dividends; /* counted on request */
    bool is_first_choice;     /* written in the style that is tried first */
} Candidate;

static void push_dividends(Context *ctx, Expr *expr, Stamp visit) {
    if (expr->count == 0 || expr->visit == visit)
        return;
    expr->visit = visit;
    if (expr_is_division(expr))
        VEC_PUSH(ctx, ctx->state.operands, expr->operands[0]);
    for (uint32_t i = 0; i < expr->count; i++)
        push_dividends(ctx, expr->operands[i], visit);
}

/* The divisions whose dividend may be negative. */
static int64_t signed_dividends(Context *ctx, Candidate *candidate) {
    if (candidate->signed_dividends != NOT_COUNTED)
        return candidate->signed_dividends;
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    push_dividends(ctx, candidate->expr, fresh_stamp(ctx));
    /* A dividend may come from an arm that is never chosen, where a zero divisor is no error. */
    FactState mark = facts_open_case(ctx);
    candidate->signed_dividends = 0;
    for (; stack->count > base; stack->count--)
        candidate->signed_dividends +=
            !shows_nonnegative(ctx, normalise(ctx, stack->items[stack->count - 1]), EFFORT_QUICK);
    facts_restore(ctx, mark);
    return candidate->signed_dividends;
}

static bool has_more_signed_dividends(Context *ctx, Candidate *a, Candidate *b) {
    return signed_dividends(ctx, a) > 0 && a->signed_dividends > signed_dividends(ctx, b);
}

static bool may_replace(Context *ctx, Candidate *candidate, Candidate *input) {
    if (candidate->cost.hard != input->cost.hard)
        return candidate->cost.hard < input->cost.hard;
    return candidate->cost.operations <= input->cost.operations &&
           !has_more_signed_dividends(ctx, candidate, input);
}

static bool is_better(Context *ctx, Candidate *a, Candidate *b) {
    if (a->cost.hard != b->cost.hard)
        return a->cost.hard < b->cost.hard;
    if (signed_dividends(ctx, a) != signed_dividends(ctx, b))
        return a->signed_dividends < b->signed_dividends;
    return a->cost.operations < b->cost.operations;
}

/* The best way to write `p` that may replace the input; its expression is NULL if there is none. */
static Candidate best_writing(Context *ctx, Poly *p, Candidate *input) {
    static const Style styles[] = {{true, true}, {true, false}, {false, true}, {false, false}};
    Candidate best = {0};
    Style used = {false, false};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if ((!styles[i].lift && !used.lift) || (!styles[i].absorb && !used.absorb))
            if (i > 0)
                continue;
        Written written = write_in_style(ctx, p, expr_is_condition(input->expr), styles[i]);
        if (written.expr == input->expr)
            return *input;
        used = (Style){used.lift || written.used.lift, used.absorb || written.used.absorb};
        Candidate next = {written.expr, expr_cost(ctx, &written.expr, 1),
                          written.has_signed_dividend ? NOT_COUNTED : 0, i == 0};
        if (input->cost.operations == SIZE_MAX)
            input->cost = expr_cost(ctx, &input->expr, 1);
        if (may_replace(ctx, &next, input) && (!best.expr || is_better(ctx, &next, &best)))
            best = next;
        if (best.expr && (used.lift || used.absorb) && best.cost.hard <= poly_hard_cost(ctx, p))
            break;
    }
    return best;
}

static Poly *improve(Context *ctx, Expr *expr) {
    Poly *p = normalise(ctx, expr);
    return trade_for_cheaper(ctx, expr->kind == SV_ADD ? p : join_digits(ctx, p));
}

/* Spellings of one cost may lead to each other; from any of them, the same one is chosen. */
static Expr *settle_cycle(Expr *const *cycle, int count) {
    Expr *chosen = cycle[0];
    for (int i = 1; i < count; i++)
        if (cycle[i]->entry.hash < chosen->entry.hash)
            chosen = cycle[i];
    return chosen;
}

/* An answer is simplified again until that changes nothing. */
static Expr *simplify_fully(Context *ctx, Expr *expr) {
    Expr *seen[MOST_ROUNDS];
    Candidate current = {expr, {0, SIZE_MAX}, NOT_COUNTED, false};
    Poly *previous = NULL;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        seen[round] = current.expr;
        Poly *p = improve(ctx, current.expr);
        if (p == previous && current.is_first_choice)
            break;
        Candidate next = best_writing(ctx, p, &current);
        if (!next.expr || next.expr == current.expr)
            break;
        for (int i = 0; i < round; i++)
            if (seen[i] == next.expr)
                return settle_cycle(seen + i, round + 1 - i);
        current = next;
        current.signed_dividends = NOT_COUNTED; /* an input is judged by its own text */
        previous = p;
        if (p->kinds < KIND_BIT(ATOM_GROUP) && !ctx->state.facts.has_equations)
            break; /* a plain polynomial has one form */
    }
    return current.expr;
}

Expr *simplify(Context *ctx, Expr *expr) {
    if (expr->answer_stamp != ctx->state.facts.stamp) {
        expr->answer = simplify_fully(ctx, expr);
        expr->answer_stamp = ctx->state.facts.stamp;
    }
    return expr->answer;
}

sv_verdict decide(Context *ctx, Expr *condition) {
    Poly *p = normalise(ctx, condition);
    if (p->kinds >= KIND_BIT(ATOM_AND) || (p->contents & HAS_CHOICE))
        p = condition->normal = trade_for_cheaper(ctx, p);
    if (!poly_is_constant(p))
        return SV_UNKNOWN;
    return poly_is(p, 1) ? SV_PROVED : SV_REFUTED;
}

Range bounds_of(Context *ctx, Expr *expr) {
    Range written = range_as_written(ctx, expr);
    return proved_range(ctx, improve(ctx, expr), written);
}
