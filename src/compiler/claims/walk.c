/* Tries steps one by one, at launches that are small enough for that. */
#include "compiler/claims/steps.h"

/* The budgets count the nodes that are evaluated. */
enum {
    BUDGET_FOR_ALL = 1 << 25,
    BUDGET_FOR_SAMPLES = 1 << 22,
    BUDGET_FOR_A_SAMPLE = 1 << 18,
    MOST_LAUNCHES = 1 << 16,
    MOST_STEPS = 1 << 21
};

typedef struct {
    const Steps *steps;
    int64_t *budget, cost;
    bool (*visit)(void *data);
    void *data;
} Walk;

/* `outer` is the product of the extents so far, by which a walk that is too long is known early. */
static WalkEnd walk_from(Walk *walk, uint32_t index, int64_t outer) {
    Context *ctx = walk->steps->ctx;
    const Exprs *premises = &walk->steps->premises;
    *walk->budget -= index < premises->count ? 1 : walk->cost;
    for (; index < premises->count && premises->items[index]->kind != SV_SYMBOL; index++) {
        *walk->budget -= premises->items[index]->size;
        if (!is_true_at_point(ctx, premises->items[index]))
            return WALK_FINISHED;
    }
    if (index == premises->count)
        return walk->visit(walk->data) ? WALK_STOPPED : WALK_FINISHED;
    Expr *loop = premises->items[index];
    Num extent;
    if (!evaluate_at_point(ctx, extent_of(ctx, loop), &extent))
        return WALK_FINISHED;
    if (num_less(NUM(MOST_STEPS / outer), extent) || num_less(NUM(*walk->budget / walk->cost), extent))
        return WALK_TOO_LONG;
    WalkEnd end = WALK_FINISHED;
    for (int64_t step = 0; num_less(NUM(step), extent) && end == WALK_FINISHED; step++) {
        loop->symbol->trial_value = NUM(step);
        end = *walk->budget < 0 ? WALK_TOO_LONG : walk_from(walk, index + 1, outer * num_small_value(extent));
    }
    return end;
}

/* An `int` has no steps to walk. */
WalkEnd walk_steps(const Steps *steps, int64_t *budget, bool (*visit)(void *data), void *data) {
    Walk walk = {steps, budget, 1, visit, data};
    if (steps->step_symbols.count > steps->loops.count || steps->loops.count > SV_MAX_DEPTH)
        return WALK_TOO_LONG;
    sv_cost cost = expr_cost(steps->ctx, steps->values.items, steps->values.count);
    walk.cost += (int64_t)(cost.operations + steps->values.count);
    return walk_from(&walk, 0, 1);
}

typedef struct {
    Steps *steps;
    WalkEnd (*test)(Steps *steps, int64_t *budget, void *data);
    void *data;
    bool samples, is_incomplete;
    int64_t budget;
    Solvability outcome;
} Search;

static bool has_fault(Context *ctx, void *data) {
    (void)ctx;
    Search *search = data;
    int64_t granted =
        search->samples && search->budget > BUDGET_FOR_A_SAMPLE ? BUDGET_FOR_A_SAMPLE : search->budget;
    int64_t left = granted;
    WalkEnd end = granted > 0 ? search->test(search->steps, &left, search->data) : WALK_TOO_LONG;
    search->budget -= granted - left;
    search->is_incomplete |= end == WALK_TOO_LONG;
    return end == WALK_STOPPED;
}

static bool run_search(Context *ctx, void *data) {
    enum { DRAWS = 2000 };
    Search *search = data;
    const Steps *steps = search->steps;
    Region region = {0};
    for (uint32_t i = 0; i < steps->launch_symbols.count; i++)
        (void)region_take(ctx, &region, steps->launch_symbols.items[i], UINT32_MAX);
    region_sort(ctx, &region);
    Exploration exploration = {ctx, &region, has_fault, search, 0};
    if (search->samples) {
        bool is_found =
            sample_points_near(&exploration, is_a_step(steps, true), steps->options->seed + 1, DRAWS);
        search->outcome = is_found ? HAS_POINT : GAVE_UP;
    } else {
        search->outcome = enumerate_points(&exploration, MOST_LAUNCHES);
    }
    return true;
}

Solvability search_launches(Steps *steps, bool samples,
                            WalkEnd (*test)(Steps *steps, int64_t *budget, void *data), void *data) {
    Context *ctx = steps->ctx;
    Search search = {steps,  test, data, samples, false, samples ? BUDGET_FOR_SAMPLES : BUDGET_FOR_ALL,
                     GAVE_UP};
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_out_masks(steps, true);
    if (!samples || seek_launch(steps, expr_bool(ctx, true)).verdict == SV_REFUTED)
        (void)holds_within_limits(ctx, run_search, &search);
    scopes_rewind(ctx, checkpoint);
    return search.outcome == NO_POINT && search.is_incomplete ? GAVE_UP : search.outcome;
}
