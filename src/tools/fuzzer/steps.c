#include "tools/fuzzer/steps.h"

#include <stdlib.h>

#include "tools/fuzzer/sample.h"

typedef struct {
    Oracle *oracle;
    Point *point;
    Steps *steps;
    int visits_left, position;
    mpz_t value;
} Walker;

static bool is_launch_kind(sv_symbol_kind kind) {
    return kind == SV_SIZE_SYMBOL || kind == SV_TABLE_SYMBOL;
}

static bool is_fixed_at_launch(const Problem *problem, const sv_expr *expr) {
    for (int i = 0; i < problem->symbol_count; i++)
        if (!is_launch_kind(problem->symbols[i].declaration.kind) &&
            mentions(expr, problem->symbols[i].symbol))
            return false;
    return true;
}

bool is_allowed_launch(Oracle *oracle, const Point *point) {
    const Problem *problem = oracle->problem;
    mpz_t value;
    mpz_init(value);
    bool is_allowed = true;
    for (int i = 0; is_allowed && i < problem->symbol_count; i++) {
        const sv_declaration *declaration = &problem->symbols[i].declaration;
        if (is_launch_kind(declaration->kind))
            is_allowed = is_allowed_value(oracle, point, i);
        else if (declaration->extent && is_fixed_at_launch(problem, declaration->extent))
            is_allowed = oracle_evaluate(oracle, point, declaration->extent, value);
    }
    for (int i = 0; is_allowed && i < problem->fact_count; i++)
        is_allowed = problem->is_mask[i] || !is_fixed_at_launch(problem, problem->facts[i]) ||
                     (oracle_evaluate(oracle, point, problem->facts[i], value) && mpz_sgn(value) != 0);
    mpz_clear(value);
    return is_allowed;
}

static bool read_word(Walker *walker, sv_expr *expr, long *word) {
    bool is_defined = oracle_evaluate(walker->oracle, walker->point, expr, walker->value);
    walker->oracle->gave_up |= is_defined && !mpz_fits_slong_p(walker->value);
    *word = mpz_get_si(walker->value);
    return is_defined && !walker->oracle->gave_up;
}

static bool take_step(Walker *walker) {
    const Problem *problem = walker->oracle->problem;
    Steps *steps = walker->steps;
    if (!satisfies_facts(walker->oracle, walker->point)) {
        steps->has_undefined |= meets_undefined_mask(walker->oracle, walker->point);
        return true;
    }
    if (steps->count == MOST_STEPS)
        return false;
    Step step = {.position = walker->position};
    bool has_second = problem->kind != QUERY_COVERS && problem->second;
    if (read_word(walker, problem->query, &step.values[0]) &&
        (!has_second || read_word(walker, problem->second, &step.values[1])))
        steps->items[steps->count++] = step;
    else
        steps->has_undefined = true;
    return true;
}

static bool read_range(Walker *walker, const sv_declaration *declaration, long *first, long *last) {
    if (!declaration->extent)
        return read_word(walker, declaration->least.value, first) &&
               read_word(walker, declaration->most.value, last);
    *first = 0;
    bool is_defined = read_word(walker, declaration->extent, last);
    *last = *last > 0 ? *last - 1 : -1;
    return is_defined;
}

/* Runs through the symbols of one kind from `index` on: first the loops, and inside them the `int`s. */
static bool walk_from(Walker *walker, sv_symbol_kind kind, int index) {
    const Problem *problem = walker->oracle->problem;
    while (index < problem->symbol_count && problem->symbols[index].declaration.kind != kind)
        index++;
    if (index == problem->symbol_count) {
        walker->position += kind == SV_LOOP_SYMBOL;
        return kind == SV_LOOP_SYMBOL ? walk_from(walker, SV_INT_SYMBOL, 0) : take_step(walker);
    }
    long first = 0, last = 0;
    bool goes_on = read_range(walker, &problem->symbols[index].declaration, &first, &last);
    for (long value = first; goes_on && value <= last; value++) {
        mpz_set_si(walker->point->values[index], value);
        goes_on = walker->visits_left-- > 0 && walk_from(walker, kind, index + 1);
    }
    return goes_on;
}

static int compare_steps(const void *a, const void *b) {
    const long *left = ((const Step *)a)->values, *right = ((const Step *)b)->values;
    int k = left[0] == right[0];
    return (left[k] > right[k]) - (left[k] < right[k]);
}

bool list_steps(Oracle *oracle, Point *point, Steps *steps) {
    Walker walker = {.oracle = oracle, .point = point, .steps = steps, .visits_left = 4 * MOST_STEPS};
    steps->count = 0;
    steps->has_undefined = oracle->gave_up = false;
    mpz_init(walker.value);
    bool is_whole = walk_from(&walker, SV_LOOP_SYMBOL, 0) && !oracle->gave_up;
    mpz_clear(walker.value);
    qsort(steps->items, (size_t)steps->count, sizeof *steps->items, compare_steps);
    return is_whole;
}
