/* Compares a value with the ceilings of a query. */
#include "engine/rewrite/rewrite.h"
#include "engine/width/reach.h"

enum { MOST_PROOFS = 2, LONGEST_COMBINATION = 3 };

/* ---- At the same step ---- */

bool is_value_reached(Context *ctx, Reach *reach, const Poly *p) {
    (void)ceilings_of(ctx, reach, CEILINGS_OF_PARTS);
    return set_has(&reached_values(ctx, reach)->seen, (uintptr_t)p);
}

bool is_below_a_value(Context *ctx, Reach *reach, const Poly *p) {
    const Atom *top = p->count ? factor_at(p->terms[0].atom, 0) : NULL;
    for (Tier tier = 0; top && tier <= CEILINGS_OF_PARTIAL_RESULTS; tier++) {
        Polys ceilings = ceilings_of(ctx, reach, tier);
        for (uint32_t i = 0; i < ceilings.count && has_fuel(ctx); i++) {
            const Poly *ceiling = ceilings.items[i];
            if (ceiling == p ||
                (ceiling->count >= p->count && !((ceiling->contents ^ p->contents) & HAS_LOOP) &&
                 poly_has_factor(ceiling, top) && is_termwise_below(ctx, p, NUM(1), ceiling)))
                return true;
        }
    }
    return false;
}

/* Cancels the first term of p with that of a value w. With the coefficients c and d, p = (c/d)*w + rest/d. */
static double load_in_steps(Context *ctx, Polys values, Poly *p, double best, int steps) {
    best = lesser(best, magnitude_of(range_of(ctx, p)) / LEAST_REACH);
    for (uint32_t i = 0; p->count && steps > 0 && i < values.count && has_fuel(ctx); i++) {
        Num c = p->terms[0].coefficient;
        Num d = poly_coefficient(values.items[i], p->terms[0].atom);
        if (num_is(d, 0))
            continue;
        double scale = fabs(as_double(d));
        double share = fabs(as_double(c)) / scale;
        if (!num_both_small(c, d) || share >= best)
            continue;
        Poly *rest = poly_combine(ctx, d, p, num_neg(ctx, c), values.items[i], NUM(0));
        double limit = (best - share) * scale;
        double load = load_in_steps(ctx, values, rest, limit, steps - 1);
        best = load < limit ? share + load / scale : best;
    }
    return best;
}

double load_as_combination(Context *ctx, Reach *reach, Poly *p) {
    const double useless = 3;
    double load =
        load_in_steps(ctx, ceilings_of(ctx, reach, CEILINGS_OF_PARTS), p, useless, LONGEST_COMBINATION);
    return load < useless ? load : INFINITY;
}

static double ratio_of_terms(Context *ctx, const Expr *sum, const Expr *other) {
    Num c = poly_term(normalise(ctx, sum->operands[0]), 0).coefficient;
    Num d = poly_term(normalise(ctx, other->operands[0]), 0).coefficient;
    if (!num_both_small(c, d) || num_is(d, 0))
        return INFINITY;
    for (uint32_t i = 0; i + 1 < sum->count; i++)
        if (poly_scale(ctx, normalise(ctx, sum->operands[i]), d) !=
            poly_scale(ctx, normalise(ctx, other->operands[i]), c))
            return INFINITY;
    return fabs(as_double(c) / as_double(d));
}

double load_of_partial_sums(Context *ctx, Reach *reach, const Expr *sum) {
    Exprs parts = reached_values(ctx, reach)->parts;
    double best = INFINITY;
    for (uint32_t i = 0; i < parts.count && has_fuel(ctx); i++)
        if (parts.items[i]->kind == SV_ADD && parts.items[i]->count + 1 >= sum->count)
            best = lesser(best, ratio_of_terms(ctx, sum, parts.items[i]));
    return best;
}

/* ---- At any step ---- */

typedef struct {
    Poly *p, *greatest;
    Samples samples;
    int times;
    /* The highest ceilings that are not seen to be too low. */
    Poly *highest[MOST_PROOFS];
    double heights[MOST_PROOFS];
} Comparison;

static inline bool is_seen_above(Context *ctx, const Comparison *comparison, const Poly *ceiling) {
    Samples samples = samples_of(ctx, ceiling);
    for (int k = 0; k < SAMPLE_COUNT; k++)
        if (comparison->samples.at[k] > samples.at[k] && samples.at[k] != SAMPLE_UNKNOWN &&
            is_sample_kept(ctx, k))
            return true;
    return false;
}

static double sampled_height(Context *ctx, const Poly *ceiling) {
    Samples samples = samples_of(ctx, ceiling);
    double height = 1;
    for (int k = 0; k < SAMPLE_COUNT; k++)
        height += fabs((double)samples.at[k]);
    return height;
}

/* Divided by `times`. */
static void take_samples(Context *ctx, Comparison *comparison, const Poly *value) {
    comparison->samples = samples_of(ctx, value);
    for (int k = 0; k < SAMPLE_COUNT; k++)
        if (comparison->samples.at[k] != SAMPLE_UNKNOWN)
            comparison->samples.at[k] /= comparison->times;
}

static Poly *by_all_equations(Context *ctx, Poly *p) {
    enum { MOST_REDUCTIONS = 4 };
    const Link *equation;
    for (int i = 0; i < MOST_REDUCTIONS && (equation = equation_for(ctx, p, 0)); i++)
        p = reduce_by_equation(ctx, p, equation);
    return p;
}

static bool is_greatest_below(Context *ctx, const Comparison *comparison, Poly *ceiling) {
    Num times = NUM(comparison->times);
    return !is_seen_above(ctx, comparison, ceiling) &&
           (is_termwise_below(ctx, comparison->greatest, times, ceiling) ||
            (has_equations(ctx) && is_termwise_below(ctx, by_all_equations(ctx, comparison->greatest), times,
                                                     by_all_equations(ctx, ceiling))));
}

static Polys ceilings_in_sizes(Context *ctx, Reach *reach, Tier tier) {
    (void)ceilings_of(ctx, reach, tier);
    return reached_values(ctx, reach)->in_sizes[tier];
}

static bool is_below_by_ends(Context *ctx, Reach *reach, Comparison *comparison, bool counts_extents) {
    static const Tier tiers[] = {CEILINGS_OF_PARTS, CEILINGS_OF_EXTENTS, CEILINGS_OF_THE_SUMMIT,
                                 CEILINGS_OF_PARTIAL_RESULTS};
    comparison->greatest = end_over_loops(ctx, comparison->p, true);
    if (!comparison->greatest)
        return false;
    take_samples(ctx, comparison, comparison->greatest);
    for (size_t k = 0; k < COUNT_OF(tiers); k++) {
        Polys ceilings = tiers[k] == CEILINGS_OF_EXTENTS && !counts_extents
                             ? (Polys){0}
                             : ceilings_in_sizes(ctx, reach, tiers[k]);
        for (uint32_t i = 0; i < ceilings.count && has_fuel(ctx); i++)
            if (is_greatest_below(ctx, comparison, ceilings.items[i]))
                return true;
    }
    return false;
}

/* If a glance does not tell, the ceiling is kept while it is among the highest. */
static bool is_below_at_a_glance(Context *ctx, Comparison *comparison, Poly *ceiling) {
    if (is_seen_above(ctx, comparison, ceiling) || !num_less(NUM(LEAST_REACH), range_of(ctx, ceiling).hi))
        return false;
    if (is_termwise_below(ctx, comparison->p, NUM(comparison->times), ceiling))
        return true;
    double height = sampled_height(ctx, ceiling);
    for (int i = 0; i < MOST_PROOFS; i++) {
        if (comparison->heights[i] < height) {
            Poly *lower = comparison->highest[i];
            double lower_height = comparison->heights[i];
            comparison->highest[i] = ceiling;
            comparison->heights[i] = height;
            ceiling = lower;
            height = lower_height;
        }
    }
    return false;
}

/* A word that holds v holds -1 - v too. */
static bool is_below_by_search(Context *ctx, Reach *reach, Comparison comparison, Tier first, Tier last) {
    take_samples(ctx, &comparison, comparison.p);
    for (Tier tier = first; tier <= last; tier++) {
        Polys ceilings = ceilings_of(ctx, reach, tier);
        for (uint32_t i = 0; i < ceilings.count && has_fuel(ctx); i++) {
            Poly *ceiling = ceilings.items[i];
            if (is_below_at_a_glance(ctx, &comparison, ceiling) ||
                (tier != CEILINGS_OF_EXTENTS && num_less(range_of(ctx, ceiling).lo, NUM(-LEAST_REACH)) &&
                 is_below_at_a_glance(ctx, &comparison, poly_affine(ctx, NUM(-1), ceiling, NUM(-1)))))
                return true;
        }
    }
    for (int i = 0; i < MOST_PROOFS && comparison.highest[i]; i++) {
        Poly *room =
            poly_combine(ctx, NUM(comparison.times), comparison.highest[i], NUM(-1), comparison.p, NUM(0));
        if (shows_nonnegative(ctx, room, FEW_GOALS))
            return true;
    }
    return false;
}

bool is_below_reach(Context *ctx, Reach *reach, Poly *p, int times, bool counts_extents, bool searches) {
    Comparison comparison = {.p = p, .times = times};
    if (!searches)
        return is_below_by_ends(ctx, reach, &comparison, counts_extents);
    return is_below_by_search(ctx, reach, comparison, 0,
                              counts_extents ? CEILINGS_OF_EXTENTS : CEILINGS_OF_THE_SUMMIT) ||
           is_below_by_search(ctx, reach, comparison, CEILINGS_AT_CORNERS, CEILINGS_AT_CORNERS);
}
