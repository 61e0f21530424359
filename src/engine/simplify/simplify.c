/* Whole queries: improve the polynomial, write it out, and keep it only if it is no worse than the input. */
#include "engine/simplify/simplify.h"
#include "core/walk.h"
#include "engine/poly/census.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"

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

static Candidate candidate_in_style(Context *ctx, Poly *p, const Expr *input, Style style, Style *used) {
    Written written = write_in_style(ctx, p, expr_is_condition(input), style);
    Expr *expr = in_bits_like(ctx, written.expr, input);
    used->lift |= written.used.lift;
    used->absorb |= written.used.absorb;
    return (Candidate){expr, expr == input ? (sv_cost){0} : expr_cost(ctx, &expr, 1),
                       written.has_signed_dividend || expr->has_bitwise || expr->has_shift ? NOT_COUNTED : 0,
                       false};
}

typedef struct {
    Speller speller;
    Candidate *input;
} Replacer;

static Expr *spell_if_it_may_replace(Context *ctx, Speller *speller, Poly *p, Style style) {
    Candidate *input = ((Replacer *)speller)->input;
    Candidate next = candidate_in_style(ctx, p, input->expr, style, &(Style){0});
    return may_replace(ctx, &next, input) ? next.expr : NULL;
}

/* If the candidate is too wide, it gives way to a narrower writing. */
static bool fit_to_reach(Context *ctx, Reach *reach, Poly *p, Style style, Candidate *input,
                         Candidate *next) {
    Expr *narrow = writing_within_reach(ctx, reach, next->expr, p, style,
                                        &(Replacer){{spell_if_it_may_replace}, input}.speller);
    if (narrow && narrow != next->expr)
        *next = (Candidate){narrow, expr_cost(ctx, &narrow, 1), NOT_COUNTED, next->is_first_choice};
    return narrow != NULL;
}

/* The best way to write `p` that may replace the input; its expression is NULL if there is none. */
static Candidate best_writing(Context *ctx, Poly *p, Candidate *input, Reach *reach) {
    static const Style styles[] = {{.lift = true, .absorb = true}, {.lift = true}, {.absorb = true}, {0}};
    Candidate best = {0};
    Style used = {0};
    bool is_refused = false;
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if ((!styles[i].lift && !used.lift) || (!styles[i].absorb && !used.absorb))
            if (i > 0)
                continue;
        Candidate next = candidate_in_style(ctx, p, input->expr, styles[i], &used);
        if (next.expr == input->expr)
            return *input;
        next.is_first_choice = i == 0;
        if (input->cost.operations == SIZE_MAX)
            input->cost = expr_cost(ctx, &input->expr, 1);
        if (may_replace(ctx, &next, input) && (!best.expr || is_better(ctx, &next, &best))) {
            if (!reach || fit_to_reach(ctx, reach, p, styles[i], input, &next))
                best = next;
            else
                is_refused = true;
        }
        bool is_in_bits = input->expr->has_bitwise || input->expr->has_shift;
        if (best.expr && !is_in_bits && (used.lift || used.absorb) &&
            best.cost.hard <= poly_hard_cost(ctx, p))
            break;
    }
    if (is_refused && !best.expr)
        reach->hold.has_refused = true;
    return best;
}

/* One round on `current`, whose polynomial was `previous` if it is an answer; else `current` itself. */
static Candidate next_candidate(Context *ctx, Candidate *current, Poly **previous, Reach *reach) {
    /* A plain polynomial has one form. */
    if (*previous && !((*previous)->kinds & ~PLAIN_KINDS) && !has_equations(ctx))
        return *current;
    /* Some fuel is kept for judging, or a search that spent it all would lose its gains. */
    int64_t spared = grant_fuel(ctx, reach ? ctx->fuel - ctx->fuel / 8 : ctx->fuel);
    Poly *p = improve(ctx, current->expr);
    ctx->is_held_back |= return_fuel(ctx, spared);
    if (p == *previous && current->is_first_choice)
        return *current;
    *previous = p;
    Candidate next = best_writing(ctx, p, current, reach);
    next.signed_dividends = NOT_COUNTED; /* as an input, it is judged by its own text */
    return next.expr ? next : *current;
}

/* Rounds go on while they lower the cost. A new spelling at the same cost is taken only if it is final or
 * leads to a lower one, so there is no cycle, and a query on the answer ends where this one did. With a
 * reach, every step stays within it. */
static Expr *simplify_in_rounds(Context *ctx, Expr *expr, Reach *reach) {
    Candidate current = {expr, {0, SIZE_MAX}, NOT_COUNTED, false};
    for (Poly *previous = NULL;;) {
        Candidate next = next_candidate(ctx, &current, &previous, reach);
        if (next.expr == current.expr)
            return current.expr;
        if (!costs_less(next.cost, current.cost)) {
            Candidate after = next_candidate(ctx, &next, &previous, reach);
            if (after.expr == next.expr || !costs_less(after.cost, next.cost))
                return after.expr == next.expr ? next.expr : current.expr;
            next = after;
        }
        current = next;
    }
}

Expr *simplify_unbounded(Context *ctx, Expr *expr) {
    return simplify_in_rounds(ctx, expr, NULL);
}

/* ---- Staying within the reach ---- */

static Expr *held_answer(Context *ctx, Expr *expr, Reach *reach, Holding holding) {
    FactState mark = facts_mark(ctx);
    hold_rewrites(ctx, reach, holding);
    reach->hold.has_refused = false;
    Expr *answer = simplify_in_rounds(ctx, expr, reach);
    facts_restore(ctx, mark);
    return answer;
}

static Expr *narrow_answer(Context *ctx, Table *answers, Expr *part, Reach *reach);

/* An operand that is evaluated only under a condition reaches nothing elsewhere, so it is its own query. */
static Expr *with_narrow_operands(Context *ctx, Table *answers, Expr *expr, Reach *reach) {
    if (expr->count == 0)
        return expr;
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        Expr *operand = computed_operand(expr, i);
        if (i > 0 && has_trait(expr->kind, IS_LAZY)) {
            FactState mark = facts_open_case(ctx);
            operands[i] = simplify_exactly(ctx, operand);
            facts_restore(ctx, mark);
        } else {
            operands[i] = narrow_answer(ctx, answers, operand, reach);
        }
        if (operand != expr->operands[i])
            operands[i] = expr_unary(ctx, SV_NEG, operands[i]);
    }
    return expr_node(ctx, expr->kind, operands, expr->count);
}

static Expr *narrow_answer(Context *ctx, Table *answers, Expr *part, Reach *reach) {
    if (part->count == 0 || !has_fuel(ctx))
        return part;
    Expr **answer = NOTE_FOR(ctx, answers, part, NULL, Expr *);
    if (!*answer) {
        *answer = held_answer(ctx, part, reach, HELD_BY_ESTIMATE);
        if (reach->hold.has_refused)
            *answer = held_answer(ctx, with_narrow_operands(ctx, answers, part, reach), reach, HELD_BY_PROOF);
    }
    return *answer;
}

/* The estimate mostly keeps the rewrites within the reach. Where no writing of their result is then shown to
 * be, each of them must be. If it is multiplying out that goes too far, the operands are answered apart. */
static Expr *cheapest_within(Context *ctx, Expr *expr, Reach *reach) {
    Expr *answer = held_answer(ctx, expr, reach, HELD_BY_ESTIMATE);
    if (reach->hold.has_refused && has_fuel(ctx))
        answer = held_answer(ctx, answer, reach, HELD_BY_PROOF);
    if (!reach->hold.has_refused)
        return answer;
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    Expr *by_parts = with_narrow_operands(ctx, &(Table){0}, expr, reach);
    by_parts = by_parts == expr ? answer : held_answer(ctx, by_parts, reach, HELD_BY_PROOF);
    ctx->is_held_back |= return_fuel(ctx, spared);
    return cheaper_of(ctx, answer, by_parts) != answer && is_within_reach(ctx, reach, by_parts, true)
               ? by_parts
               : answer;
}

Expr *simplify_within(Context *ctx, Expr *expr, Reach *reach) {
    for (;;) {
        Expr *cheapest = cheapest_within(ctx, expr, reach);
        Expr *safe = safe_answer(ctx, cheapest, expr);
        if (safe == cheapest || safe == expr)
            return safe;
        expr = safe;
    }
}

Expr *simplify_exactly(Context *ctx, Expr *expr) {
    Reach reach = exact_reach_of(ctx, &expr, 1);
    return simplify_within(ctx, expr, &reach);
}

/* Where the query's own spelling is kept, this still takes out each `0 +` and `1*`. */
static Expr *without_neutrals(Context *ctx, Expr *expr, Stamp visit) {
    if (!expr->has_neutral || expr->visit == visit)
        return expr->has_neutral ? expr->image : expr;
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    bool is_same = true;
    for (uint32_t i = 0; i < expr->count; i++) {
        if (!is_neutral(expr->kind, expr->operands[i], i) || (i + 1 == expr->count && stack->count == base))
            VEC_PUSH(ctx, *stack, without_neutrals(ctx, expr->operands[i], visit));
        is_same = is_same && stack->count == base + i + 1 && stack->items[base + i] == expr->operands[i];
    }
    Expr *image = is_same                                       ? expr
                  : stack->count == base + 1 && expr->count > 1 ? stack->items[base]
                                                                : expr_from_stack(ctx, expr->kind, base);
    stack->count = base;
    expr->visit = visit;
    return expr->image = image;
}

static Expr *tidied(Context *ctx, Expr *answer) {
    Expr *plain = without_neutrals(ctx, answer, fresh_stamp(ctx));
    Expr *shared = plain;
    if (plain->has_nested_division)
        share_quotients(ctx, (Exprs){&shared, 1, 1}, false);
    return shared == plain ? plain : cheaper_of(ctx, plain, shared);
}

static Expr *simplify_plainly(Context *ctx, Expr *expr, Reach *reach) {
    Expr *answer = simplify_within(ctx, expr, reach);
    for (Expr *plain; (plain = tidied(ctx, answer)) != answer;)
        answer = simplify_within(ctx, plain, reach);
    return answer;
}

/* The full procedure has the last word. Each round lowers the cost. */
static Expr *simplify_fully(Context *ctx, Expr *expr, Reach *reach, Effort effort) {
    Expr *answer = simplify_plainly(ctx, expr, reach);
    sv_verdict verdict =
        expr_is_condition(answer) && answer->count ? ask(ctx, answer, FOR_A_PERSON) : SV_UNKNOWN;
    if (verdict != SV_UNKNOWN)
        return expr_bool(ctx, verdict == SV_PROVED);
    for (Expr *next; (next = refine(ctx, answer, effort)) != answer; answer = next) {
        Expr *bare = simplify_plainly(ctx, next, reach);
        next = safe_answer(ctx, bare, answer);
        next = next == bare ? next : simplify_plainly(ctx, next, reach);
        if (cheaper_of(ctx, answer, next) == answer || !is_within_reach(ctx, reach, next, true))
            break;
    }
    return answer;
}

/* Choices are settled first, since the rules may cancel a divisor whose being nonzero settles one. */
Expr *simplify_thoroughly(Context *ctx, Expr *expr) {
    Reach reach = {.word = RANGE_ALL};
    return simplify_fully(ctx, expr->has_lazy ? refine(ctx, expr, FOR_A_PERSON) : expr, &reach, FOR_A_PERSON);
}

Expr *simplify(Context *ctx, Expr *expr) {
    if (expr->answer_stamp != engine_of(ctx)->facts.stamp) {
        Reach reach = reach_of(ctx, &expr, 1);
        expr->answer = simplify_fully(ctx, expr, &reach, FOR_A_COMPILER);
        expr->answer_stamp = engine_of(ctx)->facts.stamp;
        expr->is_answer_given = false;
    }
    return expr->answer;
}

Expr *simplify_for_user(Context *ctx, Expr *expr) {
    Expr *answer = simplify(ctx, expr);
    if (!expr->is_answer_given)
        expr->answer = spelt_as_before(ctx, answer, expr);
    expr->is_answer_given = true;
    return expr->answer;
}
