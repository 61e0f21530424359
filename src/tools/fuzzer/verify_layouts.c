/* `injective`, `exclusive` and `covers`: a proof is held against every step of some small launches, and a
 * counterexample is evaluated. */
#include "tools/fuzzer/sample.h"
#include "tools/fuzzer/steps.h"
#include "tools/fuzzer/verify.h"

enum { LAUNCHES_DRAWN = 48, STEPS_FOR_A_PROOF = 1000, LARGEST_RISE = 7 };

/* ---- Proofs ---- */

/* The sizes start at their least, and may rise further with each draw. */
static bool draw_launch(Verifier *verifier, Random *random, int draw) {
    const Problem *problem = verifier->oracle.problem;
    int most_rise = (draw + 3) / 4 < LARGEST_RISE ? (draw + 3) / 4 : LARGEST_RISE;
    for (int i = 0; i < problem->symbol_count; i++) {
        const sv_declaration *declaration = &problem->symbols[i].declaration;
        mpz_ptr value = verifier->scratch.values[i];
        if (declaration->kind == SV_TABLE_SYMBOL)
            mpz_set_ui(value, (uint16_t)random_bits(random));
        else if (oracle_evaluate(&verifier->oracle, NULL, declaration->least.value, value))
            mpz_add_ui(value, value, (unsigned long)random_between(random, 0, most_rise));
    }
    return is_allowed_launch(&verifier->oracle, &verifier->scratch);
}

static bool has_collision(const Steps *steps, bool has_owners) {
    for (const Step *step = steps->items + 1; step < steps->items + steps->count; step++)
        if (step->values[0] == step[-1].values[0] &&
            (has_owners ? step->values[1] != step[-1].values[1]
                        : step->values[1] == step[-1].values[1] && step->position != step[-1].position))
            return true;
    return false;
}

static bool covers_exactly(const Steps *steps, const mpz_t extent) {
    long reached = 0;
    for (const Step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step->values[0] < 0 || step->values[0] > reached)
            return false;
        reached = step->values[0] + 1;
    }
    return reached ? mpz_cmp_si(extent, reached) == 0 : mpz_sgn(extent) <= 0;
}

static bool claim_fails(Verifier *verifier, const Steps *steps) {
    const Problem *problem = verifier->oracle.problem;
    if (steps->has_undefined || problem->kind != QUERY_COVERS)
        return steps->has_undefined || has_collision(steps, problem->kind == QUERY_EXCLUSIVE);
    return !oracle_evaluate(&verifier->oracle, &verifier->scratch, problem->second, verifier->actual) ||
           !covers_exactly(steps, verifier->actual);
}

static bool claim_has_meaning(Verifier *verifier, const Steps *steps) {
    const Problem *problem = verifier->oracle.problem;
    return steps->count > 0 &&
           (problem->kind != QUERY_COVERS ||
            oracle_evaluate(&verifier->oracle, &verifier->scratch, problem->second, verifier->actual));
}

/* Gives `suspected` with the first launch that `shows_it`. */
static Finding try_launches(Verifier *verifier, bool (*shows_it)(Verifier *, const Steps *),
                            Finding suspected) {
    Random random = {~verifier->oracle.problem->seed};
    Steps steps;
    int total = 0;
    for (int draw = 0; draw < LAUNCHES_DRAWN && total < STEPS_FOR_A_PROOF; draw++) {
        if (!draw_launch(verifier, &random, draw))
            continue;
        bool is_whole = list_steps(&verifier->oracle, &verifier->scratch, &steps);
        if (is_whole && shows_it(verifier, &steps))
            return (Finding){suspected.fault, suspected.answer, &verifier->scratch, true};
        total += steps.count;
    }
    return (Finding){.was_tested = total > 0};
}

/* ---- Counterexamples ---- */

static bool has_value(Verifier *verifier, const Point *point, sv_expr *expr, sv_expr *literal) {
    mpz_ptr expected = verifier->expected[0];
    return oracle_evaluate(&verifier->oracle, NULL, literal, expected) &&
           oracle_evaluate(&verifier->oracle, point, expr, verifier->actual) &&
           mpz_cmp(verifier->actual, expected) == 0;
}

static bool is_step_to(Verifier *verifier, const Point *point, sv_list place) {
    const Problem *problem = verifier->oracle.problem;
    bool has_second = problem->kind == QUERY_INJECTIVE && problem->second;
    return place.count == 1U + has_second && is_allowed_point(&verifier->oracle, point) &&
           has_value(verifier, point, problem->query, place.items[0]) &&
           (!has_second || has_value(verifier, point, problem->second, place.items[1]));
}

static bool is_collision(Verifier *verifier, const sv_finding *finding) {
    const Problem *problem = verifier->oracle.problem;
    Point *first = &verifier->scratch, *second = &verifier->points[0];
    point_copy(problem, second, first);
    point_assign(&verifier->oracle, second, finding->other);
    int moved_loops = 0, moved_sizes = 0;
    for (int i = 0; i < problem->symbol_count; i++) {
        bool has_moved = mpz_cmp(first->values[i], second->values[i]) != 0;
        bool counts = problem->kind != QUERY_EXCLUSIVE || problem->symbols[i].symbol == problem->second;
        moved_loops += has_moved && counts && problem->symbols[i].declaration.kind == SV_LOOP_SYMBOL;
        moved_sizes += has_moved && problem->symbols[i].declaration.kind == SV_SIZE_SYMBOL;
    }
    return moved_loops && !moved_sizes && is_step_to(verifier, first, finding->place) &&
           is_step_to(verifier, second, finding->place);
}

static bool is_place_inside(Verifier *verifier, sv_expr *place) {
    mpz_ptr extent = verifier->expected[0];
    return oracle_evaluate(&verifier->oracle, &verifier->scratch, verifier->oracle.problem->second, extent) &&
           oracle_evaluate(&verifier->oracle, NULL, place, verifier->actual) &&
           mpz_sgn(verifier->actual) >= 0 && mpz_cmp(verifier->actual, extent) < 0;
}

/* Only the start of a long table is shown, and a large launch is not walked. */
static bool is_hole(Verifier *verifier, sv_list place) {
    Oracle *oracle = &verifier->oracle;
    int64_t missed = 0;
    if (place.count != 1 || !is_allowed_launch(oracle, &verifier->scratch) ||
        !is_place_inside(verifier, place.items[0]))
        return false;
    Steps steps;
    oracle->gave_up = !list_steps(oracle, &verifier->scratch, &steps) || oracle->lacks_cell;
    for (int i = 0; sv_int_value(place.items[0], &missed) && i < steps.count; i++)
        if (steps.items[i].values[0] == missed)
            return false;
    return true;
}

static bool is_undefined(Verifier *verifier) {
    Oracle *oracle = &verifier->oracle;
    const Problem *problem = oracle->problem;
    const Point *point = &verifier->scratch;
    bool lacks_second = problem->second && !oracle_evaluate(oracle, point, problem->second, verifier->actual);
    if (lacks_second && problem->kind == QUERY_COVERS)
        return is_allowed_launch(oracle, point);
    return is_allowed_point(oracle, point) &&
           (lacks_second || !oracle_evaluate(oracle, point, problem->query, verifier->actual));
}

static bool refutes_layout(Verifier *verifier, const sv_finding *finding) {
    if (finding->is_undefined)
        return is_undefined(verifier);
    if (verifier->oracle.problem->kind != QUERY_COVERS)
        return is_collision(verifier, finding);
    if (finding->is_missed)
        return is_hole(verifier, finding->place);
    return is_step_to(verifier, &verifier->scratch, finding->place) &&
           !is_place_inside(verifier, finding->place.items[0]);
}

/* ---- Either ---- */

static const sv_finding *ask(const Problem *problem) {
    sv_check_options options = {.draws = 100, .wants_picture = problem->seed % 3 == 0};
    sv_expr *refused = NULL, *values[] = {problem->query, problem->second};
    if (problem_load(problem, &refused) != SV_OK)
        return NULL;
    if (problem->kind == QUERY_EXCLUSIVE)
        return sv_check_exclusive(problem->ctx, values[0], (sv_list){values + 1, 1}, &options);
    return problem->kind == QUERY_COVERS
               ? sv_check_covers(problem->ctx, values[0], values[1], &options)
               : sv_check_injective(problem->ctx, (sv_list){values, values[1] ? 2 : 1}, &options);
}

Finding verify_layout(Verifier *verifier, const Problem *problem) {
    verifier->oracle.problem = problem;
    const sv_finding *finding = ask(problem);
    if (!finding)
        return try_launches(
            verifier, claim_has_meaning,
            (Finding){.fault = FAULT_REFUSED, .answer = sv_last_error(problem->ctx)->message});
    if (finding->verdict == SV_REFUTED)
        return verify_refutation(verifier, finding, refutes_layout);
    if (finding->verdict == SV_PROVED)
        return try_launches(verifier, claim_fails, (Finding){.fault = FAULT_WRONG, .answer = "proved"});
    return (Finding){.fault = FAULT_NONE};
}
