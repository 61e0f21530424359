/* Runs a query again with empty caches, and lists the rules that fire. */
#include "engine/explain/explain.h"
#include "engine/facts/scopes.h"
#include "engine/rewrite/rules.h"
#include "engine/rewrite/write.h"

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

static sv_list conditions_of(Context *ctx, Exprs premises) {
    Exprs conditions = {0};
    for (uint32_t i = 0; i < premises.count; i++) {
        Expr *condition = premise_condition(ctx, premises.items[i]);
        if (condition->kind != SV_TRUE)
            VEC_PUSH(ctx, conditions, condition);
    }
    return (sv_list){conditions.items, conditions.count};
}

static sv_step step_of(Context *ctx, const Firing *firing, const Exprs *premises) {
    bool is_condition = firing->from->kinds & CONDITION_KINDS;
    Style plain = {0};
    sv_step step = {.rule = firing->rule,
                    .from = write_in_style(ctx, firing->from, is_condition, plain).expr,
                    .to = write_in_style(ctx, firing->to, is_condition, plain).expr};
    Exprs needed;
    if (premises && needed_premises(ctx, *premises, step.from, step.to, &needed))
        step.facts = conditions_of(ctx, needed);
    return step;
}

sv_explanation explain(Context *ctx, Expr *query, Expr *answer) {
    Firings firings = firings_of(ctx, query);
    const Exprs *stated = &scopes_of(ctx)->stated;
    sv_step *steps = NEW_ARRAY(ctx, sv_step, firings.count);
    size_t count = 0;
    for (uint32_t i = 0; i < firings.count; i++) {
        if (!repeats_earlier(&firings, i)) {
            steps[count] = step_of(ctx, &firings.items[i], count < MOST_STEPS_WITH_FACTS ? stated : NULL);
            count++;
        }
    }
    Exprs needed;
    (void)needed_premises(ctx, *stated, query, answer, &needed);
    return (sv_explanation){steps, count, .facts = conditions_of(ctx, needed)};
}
