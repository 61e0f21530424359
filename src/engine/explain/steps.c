/* Runs a query again with empty caches, and lists the rules that fire. */
#include "core/walk.h"
#include "engine/explain/explain.h"
#include "engine/rewrite/rules.h"
#include "engine/rewrite/write.h"
#include "engine/simplify/simplify.h"

/* Later steps are listed without their facts, as finding those takes several queries each. */
enum { MOST_STEPS_WITH_FACTS = 64 };

static Firings firings_of(Context *ctx, Expr *query) {
    Firings firings = {0};
    FactState mark = facts_mark(ctx);
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    engine_of(ctx)->facts.firings = &firings;
    (void)simplify(ctx, query);
    facts_restore(ctx, mark);
    return firings;
}

static bool repeats_earlier(const Firings *firings, uint32_t index) {
    const Firing *firing = &firings->items[index];
    for (uint32_t i = index > MOST_STEPS_WITH_FACTS ? index - MOST_STEPS_WITH_FACTS : 0; i < index; i++)
        if (firings->items[i].from == firing->from && firings->items[i].rule == firing->rule)
            return true;
    return false;
}

static Expr *equality_of(Context *ctx, Expr *a, Expr *b) {
    if (b->kind == SV_TRUE || b->kind == SV_FALSE)
        return b->kind == SV_TRUE ? a : expr_negate(ctx, a);
    return expr_binary(ctx, SV_EQ, expr_as_number(ctx, a), expr_as_number(ctx, b));
}

/* A value of a table that is not declared has no meaning. */
static bool lacks_a_table(Context *ctx, Expr *expr) {
    Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_LOOKUP && !table_of(parts.items[i]->operands[0]))
            return true;
    return false;
}

static bool is_still_equal(Context *trial, Exprs terms, const void *unused) {
    (void)unused;
    Expr *query = terms.items[0];
    Expr *answer = terms.items[1];
    return !lacks_a_table(trial, query) && (simplify(trial, query) == answer ||
                                            holds(trial, equality_of(trial, query, answer), FOR_A_PERSON));
}

static sv_list facts_behind(Context *ctx, Expr *query, Expr *answer) {
    Premises needed =
        needed_premises(ctx, (Exprs){(Expr *[]){query, answer}, 2, 2}, (Inquest){.follows = is_still_equal});
    Exprs facts = {0};
    for (uint32_t i = 0; i < needed.count; i++) {
        Expr *premise = needed.items[i].expr;
        Expr *fact = table_of(premise) ? premise : premise_condition(ctx, premise);
        if (fact->kind != SV_TRUE)
            VEC_PUSH(ctx, facts, fact);
    }
    return (sv_list){facts.items, facts.count};
}

static sv_step step_of(Context *ctx, const Firing *firing, bool with_facts) {
    bool is_condition = firing->from->kinds & CONDITION_KINDS;
    Style plain = {0};
    sv_step step = {.rule = firing->rule,
                    .from = write_in_style(ctx, firing->from, is_condition, plain).expr,
                    .to = write_in_style(ctx, firing->to, is_condition, plain).expr};
    step.facts = with_facts ? facts_behind(ctx, step.from, step.to) : (sv_list){0};
    return step;
}

sv_explanation explain(Context *ctx, Expr *query, Expr *answer) {
    Firings firings = firings_of(ctx, query);
    sv_step *steps = NEW_ARRAY(ctx, sv_step, firings.count);
    size_t count = 0;
    for (uint32_t i = 0; i < firings.count; i++) {
        if (!repeats_earlier(&firings, i)) {
            steps[count] = step_of(ctx, &firings.items[i], count < MOST_STEPS_WITH_FACTS);
            count++;
        }
    }
    return (sv_explanation){steps, count, .facts = facts_behind(ctx, query, answer)};
}
