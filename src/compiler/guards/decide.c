/* Decides a condition by proof, or else by the hints. */
#include "compiler/guards/guards.h"
#include "engine/engine.h"

static bool is_settled(Context *ctx, Expr *condition, Outcome *outcome) {
    sv_verdict verdict = outcome->open->count             ? ask(ctx, condition, FOR_A_COMPILER)
                         : outcome->open->kind == SV_TRUE ? SV_PROVED
                                                          : SV_REFUTED;
    outcome->truth = verdict == SV_PROVED;
    outcome->kind = OUTCOME_PROVED;
    return verdict != SV_UNKNOWN;
}

/* A condition on loop variables is decided if guards make it hold, or fail, at every step. */
static Outcome weigh_inside_loops(Context *ctx, Expr *condition) {
    enter_loops(ctx);
    Outcome outcome = {.open = simplify_unbounded(ctx, condition)};
    if (is_settled(ctx, condition, &outcome))
        return outcome;
    check_hints(ctx);
    outcome.kind = OUTCOME_NEEDS_GUARD;
    outcome.truth = guards_to_prove(ctx, condition, &outcome.guards);
    if (!outcome.truth && !guards_to_prove(ctx, expr_negate(ctx, condition), &outcome.guards)) {
        outcome.kind = OUTCOME_NO_HINT;
        outcome.culprit = first_without_hint(ctx, outcome.open);
        outcome.culprit = outcome.culprit ? outcome.culprit : first_without_hint(ctx, condition);
    }
    return outcome;
}

/* A guard is checked before any loop starts, so it gets no help from a loop not being empty. */
Outcome weigh_condition(Context *ctx, Expr *condition) {
    if (!has_only_sizes(ctx, condition))
        return weigh_inside_loops(ctx, condition);
    leave_loops(ctx);
    Outcome outcome = {.open = lowest_terms(ctx, condition)};
    if (is_settled(ctx, condition, &outcome))
        return outcome;
    outcome.culprit = first_without_hint(ctx, outcome.open);
    if (outcome.culprit && !first_without_hint(ctx, condition)) {
        outcome.open = condition; /* the facts lead from sizes with hints to one without */
        outcome.culprit = NULL;
    }
    outcome.kind = outcome.culprit ? OUTCOME_NO_HINT : OUTCOME_NEEDS_GUARD;
    if (!outcome.culprit) {
        check_hints(ctx);
        outcome.truth = !num_is(value_at_hints(ctx, outcome.open, NULL), 0);
        Expr *asked = first_without_hint(ctx, condition) ? outcome.open : condition;
        VEC_PUSH(ctx, outcome.guards, outcome.truth ? asked : expr_negate(ctx, asked));
    }
    return outcome;
}

void record_outcome(Context *ctx, const Outcome *outcome) {
    for (uint32_t i = 0; i < outcome->guards.count; i++)
        record_guard(ctx, outcome->guards.items[i], false);
}

/* The outcome is a fact in the user's own words too, however the guard came to be written. */
static void commit(Context *ctx, Expr *condition, const Outcome *outcome) {
    record_outcome(ctx, outcome);
    if (outcome->kind == OUTCOME_NEEDS_GUARD && has_only_sizes(ctx, condition))
        mark_as_assumed(ctx, outcome->truth ? condition : expr_negate(ctx, condition));
}

bool guard_condition(Context *ctx, Expr *condition) {
    Outcome outcome = weigh_condition(ctx, condition);
    if (outcome.kind == OUTCOME_NO_HINT)
        fail_without_hint(ctx, "guard on", condition, outcome.culprit, outcome.open);
    commit(ctx, condition, &outcome);
    return outcome.truth;
}

bool guard_condition_or(Context *ctx, Expr *condition, bool fallback) {
    Outcome outcome = weigh_condition(ctx, condition);
    if (outcome.kind == OUTCOME_NO_HINT)
        return fallback;
    commit(ctx, condition, &outcome);
    return outcome.truth;
}

bool maybe_guard(Context *ctx, Expr *condition) {
    Outcome outcome = weigh_condition(ctx, condition);
    if (outcome.kind == OUTCOME_NO_HINT || !outcome.truth ||
        (outcome.guards.count && guards_of(ctx)->is_frozen))
        return false;
    commit(ctx, condition, &outcome);
    return true;
}
