/* Every question goes through one table of methods, from the cheapest on, until one settles it. */
#include "core/walk.h"
#include "engine/ask/methods.h"
#include "engine/facts/samples.h"

/* A method gets one part in `share` of the fuel that is left. So no failure can starve those after it. */
static const struct {
    Method *run;
    Effort least_effort;
    int share;
} methods[] = {
    // clang-format off
    {as_written,          FOR_A_COMPILER, 4},
    {by_rewriting,        FOR_A_RULE,     2},
    {at_samples,          FOR_A_COMPILER, 2},
    {near_samples,        FOR_A_COMPILER, 2},
    {by_peeling,          FOR_A_COMPILER, 4},
    {at_few_points,       FOR_A_PROOF,    32},
    {by_digits,           FOR_A_PROOF,    8},
    {by_short_search,     FOR_A_COMPILER, 2},
    {at_some_points,      FOR_A_PERSON,   16},
    {by_plain_restating,  FOR_A_PERSON,   4},
    {by_nearest_premises, FOR_A_PROOF,    8},
    {by_tight_ranges,     FOR_A_PROOF,    8},
    {by_settled_choices,  FOR_A_PERSON,   4},
    {by_residues,         FOR_A_PROOF,    8},
    {by_restating,        FOR_A_PERSON,   2},
    {by_parts,            FOR_A_PROOF,    2},
    {by_long_search,      FOR_A_PROOF,    8},
    {at_all_points,       FOR_A_PERSON,   1},
    {at_fixed_sizes,      FOR_A_PERSON,   4},
    {at_many_points,      FOR_A_PERSON,   2},
    // clang-format on
};

typedef struct {
    Method *method;
    Question *question;
    Solvability outcome;
} Turn;

static bool take_turn(Context *ctx, void *data) {
    Turn *turn = data;
    turn->outcome = turn->method(ctx, turn->question);
    return true;
}

/* A limit on input stops the rewriting of what the user wrote, but only makes a later method give up. */
static Solvability try_method(Context *ctx, size_t row, Question *question, bool *is_cut_short) {
    Turn turn = {methods[row].run, question, GAVE_UP};
    int64_t spared = grant_fuel(ctx, ctx->fuel / methods[row].share);
    if (turn.method == by_rewriting)
        (void)take_turn(ctx, &turn);
    else
        (void)holds_within_limits(ctx, take_turn, &turn);
    if (return_fuel(ctx, spared)) {
        *is_cut_short = true;
        engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    }
    return turn.outcome;
}

/* `outcomes` says, for false and for true, whether the condition is that somewhere. Those that are GAVE_UP at
 * first are sought, until one has no point. */
static void settle(Context *ctx, Question *question, Solvability outcomes[2]) {
    bool was_held_back = ctx->is_held_back;
    bool is_cut_short = false;
    for (size_t row = 0; row < COUNT_OF(methods); row++) {
        for (int truth = 0; truth < 2 && question->effort >= methods[row].least_effort; truth++) {
            question->truth = truth;
            if (outcomes[truth] == GAVE_UP)
                outcomes[truth] = try_method(ctx, row, question, &is_cut_short);
            if (outcomes[truth] == NO_POINT || (outcomes[0] == HAS_POINT && outcomes[1] == HAS_POINT)) {
                ctx->is_held_back = was_held_back;
                return;
            }
        }
    }
    ctx->is_held_back |= is_cut_short;
}

sv_verdict ask(Context *ctx, Expr *condition, Effort effort) {
    Solvability outcomes[] = {GAVE_UP, GAVE_UP};
    settle(ctx, &(Question){condition, .effort = effort}, outcomes);
    return outcomes[false] == NO_POINT ? SV_PROVED : outcomes[true] == NO_POINT ? SV_REFUTED : SV_UNKNOWN;
}

bool holds(Context *ctx, Expr *condition, Effort effort) {
    Solvability outcomes[] = {GAVE_UP, HAS_POINT};
    settle(ctx, &(Question){condition, .effort = effort}, outcomes);
    return outcomes[false] == NO_POINT;
}

/* Inside a case, a divisor that is always zero is no error. */
bool is_valid(Context *ctx, Expr *condition, Effort effort) {
    Expr *defined = definedness_of(ctx, condition);
    FactState mark = facts_open_case(ctx);
    bool is_shown = !has_zero_divisor(ctx, condition) && (!defined || holds(ctx, defined, effort)) &&
                    holds(ctx, condition, effort);
    facts_restore(ctx, mark);
    return is_shown;
}

bool holds_against(Context *ctx, Expr *value, sv_kind relation, Num limit, Expr *bypass, Effort effort) {
    Expr *claim = expr_binary(ctx, relation, value, expr_int(ctx, limit));
    return (bypass && holds(ctx, claim, FOR_A_RULE)) ||
           holds(ctx, unless_bypassed(ctx, bypass, claim), effort);
}

Witness find(Context *ctx, Expr *condition, Effort effort, const sv_check_options *options) {
    Question question = {condition, .effort = effort, .options = options};
    Solvability outcomes[] = {HAS_POINT, GAVE_UP};
    enter_loops(ctx);
    /* Inside a case, a divisor that is always zero is no error. */
    FactState mark = facts_open_case(ctx);
    settle(ctx, &question, outcomes);
    Witness witness = outcomes[true] == HAS_POINT
                          ? witness_for(ctx, &question)
                          : (Witness){outcomes[true], .points_tried = question.points_tried};
    facts_restore(ctx, mark);
    return witness;
}

/* A long list of facts is tested each time that it has doubled, so that stating it takes linear time. */
static bool are_facts_contradictory(Context *ctx, Expr *fact) {
    enum { LINEAR_SHARE = 2, NONLINEAR_SHARE = 96 };
    if (samples_signs(ctx, engine_of(ctx)->one))
        return false;
    uint32_t stated = scopes_of(ctx)->stated.count;
    Inquiry *inquiry = open_inquiry(ctx, fact, stated & (stated - 1) ? NEAR_PREMISES : MANY_PREMISES);
    if (!inquiry)
        return false;
    int64_t spared = grant_fuel(ctx, ctx->fuel / (is_nonlinear(inquiry) ? NONLINEAR_SHARE : LINEAR_SHARE));
    bool is_contradictory = inquire(inquiry, expr_bool(ctx, true)) == NO_POINT;
    (void)return_fuel(ctx, spared);
    return is_contradictory;
}

void assume_consistent(Context *ctx, Expr *fact) {
    if (!scopes_assume(ctx, fact) || are_facts_contradictory(ctx, fact))
        fail_on(ctx, fact, SV_ERROR_CONTRADICTION, "the fact is false at every point allowed so far");
}
