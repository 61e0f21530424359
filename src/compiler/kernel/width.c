/* Whether 32 bits hold every value met in computing an index, and the guards that would make it so. */
#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "core/walk.h"
#include "engine/engine.h"

/* With more unproved claims than this, no guards are sought. */
enum { MOST_OPEN_CLAIMS = 128 };

typedef struct {
    Context *ctx;
    Table visited;
    Exprs open;    /* the claims that are not proved, those about operands first */
    Expr *culprit; /* the value in the first of them */
    bool gave_up;
} Survey;

static void claim_bound(Survey *survey, Expr *value, sv_kind relation, Num limit, Expr *bypass) {
    Context *ctx = survey->ctx;
    if (holds_against(ctx, value, relation, limit, bypass, FOR_A_PERSON))
        return;
    Expr *claim = unless_bypassed(ctx, bypass, expr_binary(ctx, relation, value, expr_int(ctx, limit)));
    survey->culprit = survey->culprit ? survey->culprit : value;
    VEC_PUSH(ctx, survey->open, claim);
    survey->gave_up |= survey->open.count > MOST_OPEN_CLAIMS || !has_fuel(ctx);
}

static void claim_fits(Survey *survey, Expr *value, Expr *bypass) {
    claim_bound(survey, value, SV_GE, NUM(INT32_MIN), bypass);
    claim_bound(survey, value, SV_LE, NUM(INT32_MAX), bypass);
}

/* Interval arithmetic settles most partial results, and spares building each of them. */
static void claim_partial_results(Survey *survey, Expr *expr, Expr *bypass) {
    Context *ctx = survey->ctx;
    Range range = range_of(ctx, normalise(ctx, expr->operands[0]));
    for (uint32_t count = 2; count < expr->count && !survey->gave_up; count++) {
        Range next = range_of(ctx, normalise(ctx, expr->operands[count - 1]));
        range = (expr->kind == SV_ADD ? range_add : range_mul)(ctx, range, next);
        if (range_is_within(range, INT32_INTERVAL))
            continue;
        ctx->fuel -= count;
        claim_fits(survey, expr_node(ctx, expr->kind, expr->operands, count), bypass);
        if (!has_fuel(ctx) && !survey->culprit)
            survey->culprit = expr;
        survey->gave_up |= !has_fuel(ctx);
    }
}

/* The lower powers of x fit if x and x**n do. */
static void survey_values(Survey *survey, Expr *expr, Expr *bypass) {
    Context *ctx = survey->ctx;
    bool *is_visited = NOTE_FOR(ctx, &survey->visited, expr, bypass, bool);
    if (*is_visited)
        return;
    *is_visited = true;
    for (uint32_t i = 0; i < expr->count && !survey->gave_up; i++)
        survey_values(survey, computed_operand(expr, i),
                      bypass_of_operand(ctx, bypass, expr->kind, expr->operands, i));
    if (survey->gave_up || expr_is_condition(expr))
        return;
    if (expr->kind == SV_ADD || expr->kind == SV_MUL)
        claim_partial_results(survey, expr, bypass);
    /* A remainder takes the quotient too, which outgrows the dividend in INT32_MIN // -1. */
    if (expr->kind == SV_MOD && num_sign(range_of(ctx, normalise(ctx, expr->operands[1])).lo) < 0)
        claim_fits(survey, expr_node(ctx, SV_FLOORDIV, expr->operands, 2), bypass);
    /* These lie between values that fit. */
    if (expr->kind != SV_MOD && expr->kind != SV_MIN && expr->kind != SV_MAX && expr->kind != SV_WHERE)
        claim_fits(survey, expr, bypass);
}

/* Takes a proposed guard as a fact, and appends it in lowest terms. */
static bool adopt_guard(Context *ctx, Expr *proposed, Exprs *guards) {
    leave_loops(ctx);
    Expr *guard = lowest_terms(ctx, proposed);
    if (guard->kind != SV_TRUE)
        VEC_PUSH(ctx, *guards, guard);
    return assume_expr(ctx, guard);
}

/* The whole index comes first, as its guard often covers the parts. */
static bool gather_guards(Context *ctx, Exprs claims, Exprs *guards) {
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    bool found = true;
    for (uint32_t i = claims.count; found && i-- > 0;) {
        Exprs proposed;
        found = guards_to_prove(ctx, claims.items[i], &proposed);
        for (uint32_t k = 0; found && k < proposed.count; k++)
            found = adopt_guard(ctx, proposed.items[k], guards);
    }
    scopes_rewind(ctx, checkpoint);
    return found;
}

static bool are_proved_without(Context *ctx, Exprs claims, Exprs guards, uint32_t skipped) {
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_loops(ctx);
    bool proved = true;
    for (uint32_t i = 0; proved && i < guards.count; i++)
        proved = i == skipped || assume_expr(ctx, guards.items[i]);
    enter_loops(ctx);
    for (uint32_t i = 0; proved && i < claims.count; i++)
        proved = holds(ctx, claims.items[i], FOR_A_RULE);
    scopes_rewind(ctx, checkpoint);
    return proved;
}

static sv_list guards_for(Context *ctx, Exprs claims) {
    Exprs guards = {0};
    if (!gather_guards(ctx, claims, &guards))
        return (sv_list){0};
    for (uint32_t i = guards.count; i-- > 0 && guards.count > 1 && has_fuel(ctx);)
        if (are_proved_without(ctx, claims, guards, i))
            guards.items[i] = guards.items[--guards.count];
    return (sv_list){guards.items, guards.count};
}

sv_width width_of(Context *ctx, Expr *index) {
    (void)normalise(ctx, index); /* reports a divisor that is always zero */
    Survey survey = {.ctx = ctx};
    /* In an arm that is never chosen, such a divisor is no error. */
    FactState mark = facts_open_case(ctx);
    survey_values(&survey, index, NULL);
    facts_restore(ctx, mark);
    sv_width width = {.fits = !survey.culprit, .culprit = survey.culprit};
    if (!width.fits && !survey.gave_up)
        width.guards = guards_for(ctx, survey.open);
    return width;
}
