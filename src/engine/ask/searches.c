/* The methods that try points. */
#include "core/table.h"
#include "core/walk.h"
#include "engine/ask/methods.h"
#include "engine/facts/samples.h"

enum { FEW_DRAWS = 100, DEFAULT_DRAWS = 10000, MOST_LAUNCHES = 24 };

/* ---- Points that only show that a proof is hopeless ---- */

bool is_sum_of_free_symbols(const Poly *p) {
    for (uint32_t i = 0; i < p->count; i++) {
        const Atom *atom = p->terms[i].atom;
        if (atom->kind != ATOM_SYMBOL || atom->symbol->mentions || atom->knowledge->extent)
            return false;
    }
    return true;
}

static bool is_plainly_open(const Atom *condition) {
    const Poly *p = operand(condition, 0);
    return atom_is(condition, COMPARISON_KINDS) && (condition->kind == ATOM_GE || p->count == 1) &&
           is_sum_of_free_symbols(p);
}

Solvability at_samples(Context *ctx, Question *question) {
    const Atom *open = poly_as_atom(question->normal);
    bool is_seen = !question->options &&
                   (!open || is_plainly_open(open) ||
                    (samples_signs(ctx, question->normal) & (question->truth ? SV_POSITIVE : SV_ZERO)));
    return is_seen ? HAS_POINT : GAVE_UP;
}

/* Moves a symbol that the condition is linear in to where that changes its truth. */
static bool is_met_at_a_root(Context *ctx, const Region *region, const Question *question, int point) {
    Expr *condition = question->condition;
    bool truth = question->truth;
    const Atom *comparison = poly_as_atom(question->normal);
    const Poly *p = operand(comparison, 0);
    int64_t value = atom_is(comparison, COMPARISON_KINDS) ? samples_of(ctx, p).at[point] : SAMPLE_UNKNOWN;
    for (const Term *term = p->terms; term < p->terms + p->count && value != SAMPLE_UNKNOWN; term++) {
        if (term->atom->kind != ATOM_SYMBOL || !set_has(&region->seen, (uintptr_t)term->atom->symbol->expr))
            continue;
        Num *symbol = &term->atom->symbol->trial_value;
        Num start = *symbol;
        Num target = NUM(comparison->kind == ATOM_GE && !truth ? -1 : 0);
        *symbol = num_add(ctx, start,
                          num_div(ctx, num_sub(ctx, target, num_from_int64(ctx, value)), term->coefficient));
        Num result;
        if (evaluate_at_point(ctx, condition, &result) && num_is(result, truth) && is_in_region(ctx, region))
            return true;
        *symbol = start;
    }
    return false;
}

/* Most open conditions just vary, and a point near a sample shows that far sooner than the solver would. */
Solvability near_samples(Context *ctx, Question *question) {
    Expr *condition = question->condition;
    if (question->options || !samples_signs(ctx, question->normal) || condition->has_local ||
        expand_definitions(ctx, condition) != condition)
        return GAVE_UP;
    Region region = {0};
    int point = __builtin_ctz(~(unsigned)engine_of(ctx)->facts.broken_samples);
    (void)region_take(ctx, &region, condition,
                      question->effort < FOR_A_PROOF ? NEAR_PREMISES : MANY_PREMISES);
    bool is_met = go_to_sample(ctx, region.symbols, point) &&
                  (is_met_at_a_root(ctx, &region, question, point) ||
                   is_met_on_a_ray(ctx, &region, condition, question->truth));
    return is_met ? HAS_POINT : GAVE_UP;
}

/* ---- Enumerating and sampling ---- */

void place_plainly(Context *ctx, Exprs symbols, uint32_t first) {
    for (uint32_t i = first; i < symbols.count; i++) {
        Symbol *symbol = symbols.items[i]->symbol;
        Range range = range_of_atom(ctx, atom_of_symbol(ctx, symbol));
        symbol->trial_value = symbol->declaration && symbol->declaration->has_hint
                                  ? symbol->declaration->hint
                                  : num_min(num_max(NUM(0), range.lo), range.hi);
    }
}

static bool meets_condition(Context *ctx, void *condition) {
    return is_true_at_point(ctx, condition);
}

/* Its region is NULL if there is none. */
static Exploration exploration_of(Context *ctx, Question *question) {
    if (!inquiry_of(ctx, question))
        return (Exploration){0};
    const Region *region = region_of(question->inquiry);
    Expr *sought = in_declared_symbols(ctx, sought_by(ctx, question));
    int64_t nodes = node_count_of(ctx, sought) + (int64_t)region->symbols.count;
    for (uint32_t i = 0; i < region->premises.count; i++)
        nodes += node_count_of(ctx, region->premises.items[i]);
    return (Exploration){ctx, region, meets_condition, sought, .cost = 1 + nodes / NODES_FOR_A_UNIT};
}

Solvability at_all_points(Context *ctx, Question *question) {
    Exploration exploration = exploration_of(ctx, question);
    Solvability outcome = exploration.region ? enumerate_points(&exploration) : GAVE_UP;
    question->is_least = outcome == HAS_POINT;
    return outcome;
}

/* The solver is weak on operators that it has no exact encoding for. */
Solvability at_few_points(Context *ctx, Question *question) {
    return question->normal->contents & HAS_CALL ? at_all_points(ctx, question) : GAVE_UP;
}

/* It sets out from the hints, or if they break a fact from any point that the solver finds. */
static Solvability sample(Context *ctx, Question *question, uint64_t draws) {
    Exploration exploration = exploration_of(ctx, question);
    const Region *region = exploration.region;
    if (!region)
        return GAVE_UP;
    place_plainly(ctx, region->symbols, 0);
    if (!is_in_region(ctx, region)) {
        int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
        Solvability outcome = inquire(question->inquiry, expr_bool(ctx, true));
        (void)return_fuel(ctx, spared);
        if (outcome == NO_POINT)
            return NO_POINT;
    }
    uint64_t seed = question->options && question->options->seed ? question->options->seed : 1;
    bool is_found =
        sample_points_near(&exploration, in_declared_symbols(ctx, question->condition), seed, draws);
    question->points_tried = exploration.count;
    return is_found ? HAS_POINT : GAVE_UP;
}

Solvability at_some_points(Context *ctx, Question *question) {
    return sample(ctx, question, FEW_DRAWS);
}

Solvability at_many_points(Context *ctx, Question *question) {
    const sv_check_options *options = question->options;
    return options ? sample(ctx, question, options->draws ? options->draws : DEFAULT_DRAWS) : GAVE_UP;
}

/* ---- Sampling the sizes alone ----
 * Two steps seldom meet by chance. But at fixed sizes nearly all is linear, and the solver finds them. */

static bool is_met_at_these_sizes(Context *ctx, const Question *question) {
    Exprs symbols = region_of(question->inquiry)->symbols;
    Exprs sizes = {0};
    for (uint32_t i = 0; i < symbols.count; i++)
        if (is_size_symbol(symbols.items[i]))
            VEC_PUSH(ctx, sizes, symbols.items[i]);
    int64_t spared = grant_fuel(ctx, ctx->fuel / 8);
    Solvability outcome = inquire(
        question->inquiry, expr_binary(ctx, SV_AND, pinned_here(ctx, sizes), sought_by(ctx, question)));
    (void)return_fuel(ctx, spared);
    return outcome == HAS_POINT;
}

/* Mostly a little, but in later rounds now and then a large power of two. */
static int64_t drawn_rise(uint32_t round, uint32_t place) {
    uint64_t drawn = hash_mix(hash_mix(round, place), 1) >> 8;
    if (round < 2)
        return round + 1;
    return drawn % 3 ? (int64_t)(drawn / 3 % 3) : INT64_C(1) << (drawn / 3 % (round + 4));
}

/* Sizes that facts tie must grow together, so the solver gets a lower bound for each. */
static bool goes_to_larger_sizes(Context *ctx, Inquiry *inquiry, Point least, uint32_t round) {
    Exprs bounds = {0};
    go_to_point(least);
    for (uint32_t i = 0; i < least.symbols.count; i++) {
        Expr *size = least.symbols.items[i];
        if (!size || !is_size_symbol(size))
            continue;
        Num bound = num_add(ctx, size->symbol->trial_value, NUM(drawn_rise(round, i)));
        bound = num_min(bound, range_at_point(ctx, size).hi);
        VEC_PUSH(ctx, bounds, expr_binary(ctx, SV_GE, size, expr_int(ctx, bound)));
    }
    int64_t spared = grant_fuel(ctx, ctx->fuel / 16);
    bool is_found = inquire(inquiry, all_of(ctx, bounds)) == HAS_POINT;
    (void)return_fuel(ctx, spared);
    return is_found;
}

/* The least sizes hide many faults, so each in turn is raised by one from there, and then all of them. */
Solvability at_fixed_sizes(Context *ctx, Question *question) {
    Inquiry *inquiry = question->options ? inquiry_of(ctx, question) : NULL;
    if (!inquiry || !is_nonlinear(inquiry) || inquire(inquiry, expr_bool(ctx, true)) != HAS_POINT)
        return GAVE_UP;
    Point least = save_point(ctx, region_of(inquiry)->symbols);
    for (uint32_t i = 0; i <= least.symbols.count && i < MOST_LAUNCHES; i++) {
        go_to_point(least);
        Expr *raised = i ? least.symbols.items[i - 1] : NULL;
        if (raised && !is_size_symbol(raised))
            continue;
        if (raised)
            raised->symbol->trial_value = num_add(ctx, raised->symbol->trial_value, NUM(1));
        if (is_met_at_these_sizes(ctx, question))
            return HAS_POINT;
    }
    for (uint32_t round = 0; round < MOST_LAUNCHES && has_fuel(ctx); round++)
        if (goes_to_larger_sizes(ctx, inquiry, least, round) && is_met_at_these_sizes(ctx, question))
            return HAS_POINT;
    return GAVE_UP;
}
