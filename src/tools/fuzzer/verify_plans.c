/* Checks the answers that come with guards or with a new loop nest. */
#include "tools/fuzzer/verify.h"

static bool holds_at(Verifier *verifier, const Point *point, sv_expr *condition) {
    return oracle_evaluate(&verifier->oracle, point, condition, verifier->actual) &&
           mpz_sgn(verifier->actual) != 0;
}

static bool all_hold_at(Verifier *verifier, const Point *point, sv_guard_list guards) {
    for (size_t i = 0; i < guards.count; i++)
        if (!holds_at(verifier, point, guards.items[i]->condition))
            return false;
    return true;
}

/* The hints are the witness's values. */
static bool all_hold_at_hints(Verifier *verifier, sv_guard_list guards) {
    point_at_witness(&verifier->oracle, &verifier->scratch);
    return all_hold_at(verifier, &verifier->scratch, guards);
}

Finding verify_under_guards(Verifier *verifier, const Problem *problem, sv_expr *answer) {
    sv_guard_list guards = {NULL, 0};
    const char *text = sv_print(problem->ctx, answer);
    if (sv_guards(problem->ctx, 0, &guards) != SV_OK || !all_hold_at_hints(verifier, guards))
        return (Finding){FAULT_BAD_GUARD, text, NULL, true};
    for (int i = 0; i < verifier->point_count; i++) {
        const Point *point = &verifier->points[i];
        if (all_hold_at(verifier, point, guards) && fault_at(verifier, i, answer))
            return (Finding){FAULT_WRONG, text, point, true};
        if (all_hold_at(verifier, point, guards) && is_too_wide_at(verifier, point, answer))
            return (Finding){FAULT_WIDER, text, point, true};
    }
    return (Finding){.was_tested = verifier->point_count > 0};
}

static int position_of(const Problem *problem, const sv_expr *symbol) {
    int i = 0;
    while (i + 1 < problem->symbol_count && problem->symbols[i].symbol != symbol)
        i++;
    return i;
}

/* Counts through a group in row-major order. False if the group's size is not the product of its extents. */
static bool fuse_point(Verifier *verifier, const Problem *problem, const Point *point, sv_list group,
                       sv_expr *size) {
    mpz_t flat, steps;
    mpz_init(flat);
    mpz_init_set_ui(steps, 1);
    int last = 0;
    for (size_t k = 0; k < group.count; k++) {
        last = position_of(problem, group.items[k]);
        oracle_evaluate(&verifier->oracle, point, problem->symbols[last].declaration.extent,
                        verifier->actual);
        mpz_mul(steps, steps, verifier->actual);
        mpz_mul(flat, flat, verifier->actual);
        mpz_add(flat, flat, point->values[last]);
    }
    bool is_right = oracle_evaluate(&verifier->oracle, &verifier->scratch, size, verifier->actual) &&
                    mpz_cmp(verifier->actual, steps) == 0;
    mpz_set(verifier->scratch.values[last], flat);
    mpz_clears(flat, steps, NULL);
    return is_right;
}

/* A loop that is in no group must be at 0, as it has one step. */
static bool nest_agrees_at(Verifier *verifier, const Problem *problem, const sv_nest *nest, int index) {
    const Point *point = &verifier->points[index];
    point_copy(problem, &verifier->scratch, point);
    int moving = 0;
    for (size_t i = 0; i < nest->old_vars.count; i++)
        moving += mpz_sgn(point->values[position_of(problem, nest->old_vars.items[i])]);
    for (size_t i = 0; i < nest->count; i++) {
        for (size_t k = 0; k < nest->groups[i].count; k++)
            moving -= mpz_sgn(point->values[position_of(problem, nest->groups[i].items[k])]);
        if (!fuse_point(verifier, problem, point, nest->groups[i], nest->sizes.items[i]))
            return false;
    }
    return moving == 0 &&
           oracle_evaluate(&verifier->oracle, &verifier->scratch, nest->indices.items[0], verifier->actual) &&
           mpz_cmp(verifier->actual, verifier->expected[index]) == 0;
}

/* A fused variable is below its extent. So with those checked, an index may have what they have. */
static bool is_nest_too_wide_at(Verifier *verifier, const Problem *problem, const sv_nest *nest,
                                const Point *point) {
    Problem with_extents = *problem;
    for (size_t i = 0; i < nest->count; i++) {
        if (is_too_wide_at(verifier, point, nest->sizes.items[i]))
            return true;
        with_extents.query = sv_max(problem->ctx, with_extents.query, nest->sizes.items[i]);
    }
    verifier->oracle.problem = &with_extents;
    bool is_too_wide = is_too_wide_at(verifier, &verifier->scratch, nest->indices.items[0]);
    verifier->oracle.problem = problem;
    return is_too_wide;
}

Finding verify_nest(Verifier *verifier, const Problem *problem, const sv_nest *nest) {
    for (int i = 0; i < verifier->point_count; i++) {
        const Point *point = &verifier->points[i];
        verifier->oracle.gave_up = false;
        bool agrees = nest_agrees_at(verifier, problem, nest, i);
        if (verifier->oracle.gave_up)
            continue;
        Fault fault = !agrees                                               ? FAULT_WRONG
                      : is_nest_too_wide_at(verifier, problem, nest, point) ? FAULT_WIDER
                                                                            : FAULT_NONE;
        if (fault)
            return (Finding){fault, sv_print(problem->ctx, nest->indices.items[0]), point, true};
    }
    return (Finding){.was_tested = verifier->point_count > 0};
}
