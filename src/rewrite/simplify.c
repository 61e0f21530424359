/* Whole queries: improve the polynomial, write it out, and keep it only if it is no worse than the input. */
#include "expr/census.h"
#include "rewrite/rewrite.h"
#include "rewrite/write.h"

enum { NOT_COUNTED = -1 };

typedef struct {
    Expr *expr;
    sv_cost cost;
    int64_t signed_dividends; /* counted on request */
    bool is_first_choice;     /* written in the style that is tried first */
} Candidate;

static void push_divisions(Context *ctx, Expr *expr, Stamp visit) {
    if (expr->count == 0 || expr->visit == visit)
        return;
    expr->visit = visit;
    if (expr_is_division(expr))
        VEC_PUSH(ctx, ctx->state.operands, expr);
    for (uint32_t i = 0; i < expr->count; i++)
        push_divisions(ctx, expr->operands[i], visit);
}

/* The divisions whose dividend may be negative. */
static int64_t signed_dividends(Context *ctx, Candidate *candidate) {
    if (candidate->signed_dividends != NOT_COUNTED)
        return candidate->signed_dividends;
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    push_divisions(ctx, candidate->expr, fresh_stamp(ctx));
    /* A dividend may come from an arm that is never chosen, where a zero divisor is no error. */
    FactState mark = facts_open_case(ctx);
    candidate->signed_dividends = 0;
    for (; stack->count > base; stack->count--) {
        Expr *const *operands = stack->items[stack->count - 1]->operands;
        Poly *dividend = normalise(ctx, operands[0]);
        candidate->signed_dividends += may_divide_negative(ctx, dividend, normalise(ctx, operands[1]));
    }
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

/* One round on `current`, whose polynomial was `previous` if it is an answer; else `current` itself. */
static Candidate next_candidate(Context *ctx, Candidate *current, Poly **previous) {
    /* A plain polynomial has one form. */
    if (*previous && (*previous)->kinds < KIND_BIT(ATOM_GROUP) && !ctx->state.facts.has_equations)
        return *current;
    Poly *p = improve(ctx, current->expr);
    if (p == *previous && current->is_first_choice)
        return *current;
    *previous = p;
    Candidate next = best_writing(ctx, p, current);
    next.signed_dividends = NOT_COUNTED; /* as an input, it is judged by its own text */
    return next.expr ? next : *current;
}

static bool costs_less(const Candidate *a, const Candidate *b) {
    return a->cost.hard != b->cost.hard ? a->cost.hard < b->cost.hard
                                        : a->cost.operations < b->cost.operations;
}

/* Rounds go on while they lower the cost. A new spelling at the same cost is taken only if it is final or
 * leads to a lower one, so there is no cycle, and a query on the answer ends where this one did. */
static Expr *simplify_fully(Context *ctx, Expr *expr) {
    Candidate current = {expr, {0, SIZE_MAX}, NOT_COUNTED, false};
    for (Poly *previous = NULL;;) {
        Candidate next = next_candidate(ctx, &current, &previous);
        if (next.expr == current.expr)
            return current.expr;
        if (!costs_less(&next, &current)) {
            Candidate after = next_candidate(ctx, &next, &previous);
            if (after.expr == next.expr || !costs_less(&after, &next))
                return after.expr == next.expr ? next.expr : current.expr;
            next = after;
        }
        current = next;
    }
}

Expr *simplify(Context *ctx, Expr *expr) {
    if (expr->answer_stamp != ctx->state.facts.stamp) {
        expr->answer = simplify_fully(ctx, expr);
        expr->answer_stamp = ctx->state.facts.stamp;
    }
    return expr->answer;
}

Expr *lowest_terms(Context *ctx, Expr *expr) {
    return (expr_is_condition(expr) ? write_condition : write_number)(ctx, improve(ctx, expr));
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
