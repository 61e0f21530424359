/* Tries steps one by one, at launches that are small enough for that. */
#include "compiler/claims/steps.h"

enum { MOST_STEPS = 1 << 21, SAMPLES_FOR_ALL_FUEL = 16 };

typedef struct {
    const Steps *steps;
    int64_t budget, cost; /* in nodes that are evaluated */
    bool (*visit)(void *data);
    void *data;
} Walk;

/* `outer` is the product of the extents so far, by which a walk that is too long is known early. */
static WalkEnd walk_from(Walk *walk, uint32_t index, int64_t outer) {
    Context *ctx = walk->steps->ctx;
    const Exprs *premises = &walk->steps->premises;
    walk->budget -= index < premises->count ? 1 : walk->cost;
    for (; index < premises->count && premises->items[index]->kind != SV_SYMBOL; index++) {
        walk->budget -= node_count_of(ctx, premises->items[index]);
        if (!is_true_at_point(ctx, premises->items[index]))
            return WALK_FINISHED;
    }
    if (index == premises->count)
        return walk->visit(walk->data) ? WALK_STOPPED : WALK_FINISHED;
    Expr *loop = premises->items[index];
    Num extent;
    if (!evaluate_at_point(ctx, extent_of(ctx, loop), &extent))
        return WALK_FINISHED;
    if (num_less(NUM(MOST_STEPS / outer), extent) || num_less(NUM(walk->budget / walk->cost), extent))
        return WALK_TOO_LONG;
    WalkEnd end = WALK_FINISHED;
    for (int64_t step = 0; num_less(NUM(step), extent) && end == WALK_FINISHED; step++) {
        loop->symbol->trial_value = NUM(step);
        end = walk->budget < 0 || is_halted(ctx)
                  ? WALK_TOO_LONG
                  : walk_from(walk, index + 1, outer * num_small_value(extent));
    }
    return end;
}

/* An `int` has no steps to walk. */
WalkEnd walk_steps(const Steps *steps, int64_t fuel, bool (*visit)(void *data), void *data) {
    Context *ctx = steps->ctx;
    fuel = fuel < ctx->fuel ? fuel : ctx->fuel;
    int64_t budget = (fuel < INT32_MAX ? fuel : INT32_MAX) * NODES_FOR_A_UNIT;
    Walk walk = {steps, budget, 1, visit, data};
    if (steps->step_symbols.count > steps->loops.count || steps->loops.count > SV_MAX_DEPTH)
        return WALK_TOO_LONG;
    sv_cost cost = expr_cost(ctx, steps->values.items, steps->values.count);
    walk.cost += (int64_t)(cost.operations + steps->values.count);
    WalkEnd end = walk_from(&walk, 0, 1);
    ctx->fuel -= (budget - walk.budget) / NODES_FOR_A_UNIT;
    return end;
}

typedef struct {
    Steps *steps;
    WalkEnd (*test)(Steps *steps, int64_t fuel, void *data);
    void *data;
    bool samples, is_incomplete;
    int64_t fuel_for_one;
    Solvability outcome;
} Search;

static bool has_fault(Context *ctx, void *data) {
    (void)ctx;
    Search *search = data;
    WalkEnd end = search->test(search->steps, search->fuel_for_one, search->data);
    search->is_incomplete |= end == WALK_TOO_LONG;
    return end == WALK_STOPPED;
}

static bool run_search(Context *ctx, void *data) {
    enum { DRAWS = 2000, COST_OF_A_LAUNCH = 32 };
    Search *search = data;
    const Steps *steps = search->steps;
    Region region = {0};
    for (uint32_t i = 0; i < steps->launch_symbols.count; i++)
        (void)region_take(ctx, &region, steps->launch_symbols.items[i], UINT32_MAX);
    region_sort(ctx, &region);
    Exploration exploration = {ctx, &region, has_fault, search, .cost = COST_OF_A_LAUNCH};
    search->fuel_for_one = search->samples ? ctx->fuel / SAMPLES_FOR_ALL_FUEL : ctx->fuel;
    if (!search->samples)
        search->outcome = enumerate_points(&exploration);
    else if (sample_points_near(&exploration, is_a_step(steps, true), steps->options->seed + 1, DRAWS))
        search->outcome = HAS_POINT;
    return true;
}

Solvability search_launches(Steps *steps, bool samples,
                            WalkEnd (*test)(Steps *steps, int64_t fuel, void *data), void *data) {
    Context *ctx = steps->ctx;
    Search search = {steps, test, data, samples, .outcome = GAVE_UP};
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_out_masks(steps, true);
    int64_t spared = grant_fuel(ctx, ctx->fuel / (samples ? 4 : 2));
    if (!samples || seek_launch(steps, expr_bool(ctx, true), FOR_A_PROOF).outcome == HAS_POINT)
        (void)holds_within_limits(ctx, run_search, &search);
    ctx->is_held_back |= return_fuel(ctx, spared);
    scopes_rewind(ctx, checkpoint);
    return search.outcome == NO_POINT && search.is_incomplete ? GAVE_UP : search.outcome;
}
