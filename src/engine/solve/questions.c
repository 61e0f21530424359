/* When to call the full procedure. It costs ten times what the quick prover does, so it runs only where that
 * has failed, and the sample points leave hope. */
#include "engine/facts/samples.h"
#include "engine/facts/scopes.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"
#include "engine/solve/solve.h"

enum { NONLINEAR_SHARE = 24, DEEP_NEST = 24, NEAREST_PREMISES = 6 };

/* Ranges tell all about a sum of symbols that nothing ties together. */
static bool is_sum_of_free_symbols(const Poly *p) {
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

/* A search with products need not end, and a compiler asks often. */
static int64_t spare_fuel_if_nonlinear(Context *ctx, const Inquiry *inquiry) {
    return spare_fuel(ctx, is_nonlinear(inquiry) ? NONLINEAR_SHARE : 1);
}

/* Moves a symbol that `open` is linear in to where that changes its truth. */
static bool is_met_at_a_root(Context *ctx, const Region *region, Expr *condition, bool truth, int point) {
    const Atom *comparison = poly_as_atom(condition->normal);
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
static bool is_met_near_a_sample(Context *ctx, Expr *condition, bool truth, uint32_t most_premises) {
    Region region = {0};
    int point = __builtin_ctz(~(unsigned)engine_of(ctx)->facts.broken_samples);
    if (condition->has_local || expand_definitions(ctx, condition) != condition)
        return false;
    (void)region_take(ctx, &region, condition, most_premises);
    return go_to_sample(ctx, region.symbols, point) &&
           (is_met_at_a_root(ctx, &region, condition, truth, point) ||
            is_met_on_a_ray(ctx, &region, condition, truth));
}

/* `seen` has the signs of its values at the samples. */
static sv_verdict solve_for_verdict(Context *ctx, Expr *condition, Poly *open, unsigned seen,
                                    uint32_t most_premises) {
    Inquiry *inquiry = open_inquiry(ctx, condition, most_premises);
    if (!inquiry)
        return SV_UNKNOWN;
    Expr *simplest = write_condition(ctx, open);
    inquiry_prepare(inquiry, simplest);
    int64_t spared = spare_fuel_if_nonlinear(ctx, inquiry);
    sv_verdict verdict = SV_UNKNOWN;
    if (!(seen & SV_ZERO) && inquire(inquiry, expr_negate(ctx, simplest)) == NO_POINT)
        verdict = SV_PROVED;
    else if (!(seen & SV_POSITIVE) && inquire(inquiry, simplest) == NO_POINT)
        verdict = SV_REFUTED;
    return_fuel(ctx, spared);
    /* Among many products the search loses its way, and the nearest premises are often enough. */
    uint32_t taken = region_of(inquiry)->premises.count;
    if (verdict == SV_UNKNOWN && is_nonlinear(inquiry) && most_premises > NEAR_PREMISES &&
        taken > NEAREST_PREMISES)
        return solve_for_verdict(ctx, condition, open, seen, NEAREST_PREMISES);
    return verdict;
}

typedef struct {
    Expr *condition;
    sv_verdict verdict;
    uint32_t most_premises;
} Question;

static bool settle(Context *ctx, void *data) {
    Question *question = data;
    Poly *open = question->condition->normal;
    unsigned seen = samples_signs(ctx, open);
    bool is_seen_false = seen & SV_ZERO;
    if (seen == (SV_ZERO | SV_POSITIVE) || is_plainly_open(poly_as_atom(open)) ||
        (seen && is_met_near_a_sample(ctx, question->condition, is_seen_false, question->most_premises)))
        return true;
    if (holds_by_peeling(ctx, is_seen_false ? poly_not(ctx, open) : open))
        question->verdict = is_seen_false ? SV_REFUTED : SV_PROVED;
    else
        question->verdict = solve_for_verdict(ctx, question->condition, open, seen, question->most_premises);
    return true;
}

/* The rules would try a proof at each level of a deep nest. Without fuel, it is read as it is written. */
bool holds_as_written(Context *ctx, Expr *condition) {
    if (condition->depth <= DEEP_NEST)
        return false;
    FactState mark = facts_mark(ctx);
    int64_t fuel = ctx->fuel;
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    ctx->fuel = 0;
    Poly *written = normalise(ctx, condition);
    ctx->fuel = fuel;
    int64_t spared = spare_fuel(ctx, 4);
    bool holds = holds_by_peeling(ctx, written);
    return_fuel(ctx, spared);
    facts_restore(ctx, mark);
    return holds;
}

sv_verdict decide_fully(Context *ctx, Expr *condition, uint32_t most_premises) {
    if (holds_as_written(ctx, condition))
        return SV_PROVED;
    Question question = {condition, decide(ctx, condition), most_premises};
    if (question.verdict == SV_UNKNOWN)
        (void)holds_within_limits(ctx, settle, &question);
    return question.verdict;
}

Range exact_bounds_of(Context *ctx, Expr *expr) {
    Range range = bounds_of(ctx, expr);
    Poly *p = normalise(ctx, expr);
    Range seen = samples_range(ctx, p);
    bool is_exact = range_is_within(range, seen) || is_sum_of_free_symbols(p);
    Inquiry *inquiry = is_exact ? NULL : open_inquiry(ctx, expr, MANY_PREMISES);
    if (!inquiry)
        return range;
    Expr *simplest = write_number(ctx, p);
    inquiry_prepare(inquiry, simplest);
    Num ends[] = {range.lo, num_neg(ctx, range.hi)};
    for (int side = 0; side < 2; side++) {
        int64_t spared = spare_fuel_if_nonlinear(ctx, inquiry);
        ends[side] =
            least_value(inquiry, simplest, side ? -1 : 1, ends[side], side ? num_neg(ctx, seen.hi) : seen.lo);
        return_fuel(ctx, spared);
    }
    Range exact = {ends[0], num_neg(ctx, ends[1])};
    return range_is_empty(exact) ? range : exact;
}

/* A long list of facts is tested each time that it has doubled, so that stating it takes linear time. */
bool are_facts_contradictory(Context *ctx, Expr *fact) {
    if (samples_signs(ctx, engine_of(ctx)->one))
        return false;
    uint32_t stated = scopes_of(ctx)->stated.count;
    Inquiry *inquiry = open_inquiry(ctx, fact, stated & (stated - 1) ? NEAR_PREMISES : MANY_PREMISES);
    if (!inquiry)
        return false;
    int64_t spared = spare_fuel(ctx, is_nonlinear(inquiry) ? 4 * NONLINEAR_SHARE : 2);
    bool is_contradictory = inquire(inquiry, expr_bool(ctx, true)) == NO_POINT;
    return_fuel(ctx, spared);
    return is_contradictory;
}
