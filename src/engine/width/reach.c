/* Collects what a query reaches, and compares other values with that. */
#include "engine/width/reach.h"

#include <stdlib.h>

#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"

enum {
    LONGEST_SPLIT_CHAIN = 16,
    MOST_CEILINGS = 256,
    MOST_EXTENTS = 16,
    MOST_PROOFS = 6,
    LONGEST_COMBINATION = 3
};

Reach exact_reach_of(Context *ctx, Expr *const *queries, size_t count) {
    Range word = ctx->width == SV_WIDTH_UNBOUNDED ? RANGE_ALL
                 : ctx->width == SV_WIDTH_64      ? int64_interval(ctx)
                                                  : INT32_INTERVAL;
    return (Reach){.queries = queries, .query_count = count, .word = word, .most_load = 2, .passed_bits = -1};
}

Reach reach_of(Context *ctx, Expr *const *queries, size_t count) {
    Reach reach = exact_reach_of(ctx, queries, count);
    reach.has_slack = ctx->width == SV_WIDTH_OF_QUERY;
    return reach;
}

/* ---- The values at one step ---- */

/* Whether the facts show that operand `index` is evaluated, given that those before it in a connective are.
 */
static bool is_surely_evaluated(Context *ctx, const Expr *expr, uint32_t index) {
    if (index == 0 || !has_trait(expr->kind, IS_LAZY))
        return true;
    if (expr->kind == SV_WHERE)
        return poly_is(normalise(ctx, expr->operands[0]), index == 1);
    return poly_is(normalise(ctx, expr->operands[index - 1]), expr->kind == SV_AND);
}

static void collect_parts(Context *ctx, Expr *expr, WordSet *seen, Exprs *parts) {
    if (!set_add(ctx, seen, (uintptr_t)expr))
        return;
    if (!expr_is_condition(expr))
        VEC_PUSH(ctx, *parts, expr);
    for (uint32_t i = 0; i < expr->count; i++) {
        if (is_surely_evaluated(ctx, expr, i))
            collect_parts(ctx, computed_operand(expr, i), seen, parts);
        else if (expr->kind != SV_WHERE)
            break;
    }
}

static ReachedValues *values_in_this_state(Context *ctx, Reach *reach) {
    Stamp facts = engine_of(ctx)->facts.stamp;
    if (reach->first && reach->first->facts == facts)
        return reach->first;
    if (reach->latest && reach->latest->facts == facts)
        return reach->latest;
    ReachedValues *values = NEW(ctx, ReachedValues);
    values->facts = facts;
    for (size_t i = 0; i < reach->query_count; i++)
        collect_parts(ctx, reach->queries[i], &values->seen, &values->parts);
    for (uint32_t i = 0; i < values->parts.count; i++)
        set_add(ctx, &values->seen, (uintptr_t)normalise(ctx, values->parts.items[i]));
    ctx->fuel -= values->parts.count;
    return *(reach->first ? &reach->latest : &reach->first) = values;
}

bool is_reached(Context *ctx, Reach *reach, const void *expr_or_poly) {
    return set_has(&values_in_this_state(ctx, reach)->seen, (uintptr_t)expr_or_poly);
}

/* ---- Ceilings ---- */

typedef struct {
    Context *ctx;
    ReachedValues *values;
    WordSet listed;
} Listing;

static void add_ceiling(Listing *listing, Poly *p, bool is_extent) {
    Context *ctx = listing->ctx;
    if (num_less(NUM(INT32_MAX / 2), range_of(ctx, p).hi) && set_add(ctx, &listing->listed, (uintptr_t)p))
        VEC_PUSH(ctx, listing->values->ceilings, (Ceiling){p, samples_of(ctx, p), is_extent});
}

/* A word that holds v holds -1 - v too. */
static void add_value(Listing *listing, Poly *p, bool is_extent) {
    add_ceiling(listing, p, is_extent);
    if (num_less(range_of(listing->ctx, p).lo, NUM(INT32_MIN / 2)))
        add_ceiling(listing, poly_affine(listing->ctx, NUM(-1), p, NUM(-1)), is_extent);
}

static void add_parts(Listing *listing, Exprs parts) {
    Context *ctx = listing->ctx;
    for (uint32_t i = 0; i < parts.count && i < MOST_CEILINGS; i++) {
        Expr *part = parts.items[i];
        add_value(listing, normalise(ctx, part), false);
        bool is_chain = (part->kind == SV_ADD || part->kind == SV_MUL) && part->count <= LONGEST_SPLIT_CHAIN;
        for (uint32_t count = 2; is_chain && count < part->count; count++)
            add_value(listing, normalise(ctx, expr_node(ctx, part->kind, part->operands, count)), false);
    }
}

static bool is_no_loop(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return !is_loop_symbol(symbol) && !symbol->has_local;
}

/* No fact or other extent uses it, so it takes each of its steps whatever the other loops do. */
static bool is_free_loop(const Expr *symbol) {
    return is_loop_symbol(symbol) && !symbol->symbol->mentions;
}

/* Whether the query, being defined at one step, is defined at all the others. */
static bool is_defined_at_every_step(Context *ctx, Exprs all_parts) {
    bool has_lazy_part = false;
    bool may_divide_by_zero = false;
    for (uint32_t i = 0; i < all_parts.count; i++) {
        Expr *part = all_parts.items[i];
        has_lazy_part |= has_trait(part->kind, IS_LAZY);
        if (!has_trait(part->kind, IS_PARTIAL) || (!expr_is_division(part) && !domain_of(ctx, part)))
            continue;
        if (!expr_is_division(part))
            return false;
        if (expr_find_symbol_failing(ctx, part->operands[1], is_no_loop))
            return false;
        may_divide_by_zero |= range_holds_zero(range_of(ctx, normalise(ctx, part->operands[1])));
    }
    return !has_lazy_part || !may_divide_by_zero;
}

/* The query does not compute an extent, only a variable that stays below it. */
static Exprs parts_at_step(Listing *listing, Expr *query, Exprs vars, Exprs step) {
    Context *ctx = listing->ctx;
    WordSet seen = {0};
    Exprs parts = {0};
    for (uint32_t i = 0; i < vars.count; i++) {
        set_add(ctx, &seen, (uintptr_t)step.items[i]);
        if (set_has(&listing->values->seen, (uintptr_t)vars.items[i]))
            VEC_PUSH(ctx, parts, step.items[i]);
    }
    collect_parts(ctx, expr_substitute(ctx, query, vars.items, step.items, vars.count), &seen, &parts);
    return parts;
}

/* An index is mostly largest at the last step of its loops, and a flipped one at the first. */
static void add_corners(Listing *listing, Expr *query) {
    Context *ctx = listing->ctx;
    Exprs all_parts = subexpressions_of(ctx, (Exprs){.items = &query, .count = 1});
    Exprs vars = {0};
    Exprs steps[2] = {{0}, {0}};
    for (uint32_t i = 0; i < all_parts.count; i++) {
        Expr *var = all_parts.items[i];
        if (var->has_local && var->kind == SV_SYMBOL && var->symbol->definition)
            return; /* a temporary would stay at this step */
        if (!is_free_loop(var))
            continue;
        VEC_PUSH(ctx, vars, var);
        VEC_PUSH(ctx, steps[0], expr_sub(ctx, var->symbol->declaration->extent, expr_int(ctx, NUM(1))));
        VEC_PUSH(ctx, steps[1], expr_int(ctx, NUM(0)));
    }
    if (vars.count == 0 || !has_fuel(ctx) || !is_defined_at_every_step(ctx, all_parts))
        return;
    for (size_t corner = 0; corner < COUNT_OF(steps); corner++)
        add_parts(listing, parts_at_step(listing, query, vars, steps[corner]));
}

static double sampled_height(const Ceiling *ceiling) {
    double height = 0;
    for (int k = 0; k < SAMPLE_COUNT; k++)
        height += ceiling->samples.at[k] == SAMPLE_UNKNOWN ? 0x1p63 : (double)ceiling->samples.at[k];
    return height;
}

static int by_falling_height(const void *a, const void *b) {
    double left = sampled_height(a);
    double right = sampled_height(b);
    if (left != right)
        return left < right ? 1 : -1;
    uint64_t left_hash = ((const Ceiling *)a)->value->hash;
    uint64_t right_hash = ((const Ceiling *)b)->value->hash;
    return (left_hash > right_hash) - (left_hash < right_hash);
}

static void list_ceilings(Context *ctx, const Reach *reach, ReachedValues *values) {
    Listing listing = {.ctx = ctx, .values = values};
    add_parts(&listing, values->parts);
    for (size_t i = 0; i < reach->query_count && values->ceilings.count < MOST_CEILINGS; i++)
        add_corners(&listing, reach->queries[i]);
    Exprs loops = visible_loops(ctx);
    for (uint32_t i = loops.count; reach->has_slack && i-- > 0 && i + MOST_EXTENTS >= loops.count;)
        add_ceiling(&listing, normalise(ctx, loops.items[i]->symbol->declaration->extent), true);
    if (values->ceilings.count > 1)
        qsort(values->ceilings.items, values->ceilings.count, sizeof(Ceiling), by_falling_height);
    values->has_ceilings = true;
}

static bool is_seen_above(const Context *ctx, Samples value, const Ceiling *ceiling, int times) {
    for (int k = 0; k < SAMPLE_COUNT; k++)
        if (is_sample_kept(ctx, k) && value.at[k] != SAMPLE_UNKNOWN &&
            ceiling->samples.at[k] != SAMPLE_UNKNOWN && value.at[k] / times > ceiling->samples.at[k])
            return true;
    return false;
}

/* A glance at the ranges under every ceiling comes before a proof under the highest few. */
bool is_below_reach(Context *ctx, Reach *reach, Poly *p, int times, bool counts_extents) {
    ReachedValues *values = values_in_this_state(ctx, reach);
    if (!values->has_ceilings)
        list_ceilings(ctx, reach, values);
    Samples sampled = samples_of(ctx, p);
    Poly *rooms[MOST_PROOFS];
    int room_count = 0;
    for (uint32_t i = 0; i < values->ceilings.count && has_fuel(ctx); i++) {
        const Ceiling *ceiling = &values->ceilings.items[i];
        if ((ceiling->is_extent && !counts_extents) || is_seen_above(ctx, sampled, ceiling, times))
            continue;
        Poly *room = poly_combine(ctx, NUM(times), ceiling->value, NUM(-1), p, NUM(0));
        if (num_sign(range_of(ctx, room).lo) >= 0)
            return true;
        if (room_count < MOST_PROOFS)
            rooms[room_count++] = room;
    }
    for (int i = 0; i < room_count; i++)
        if (shows_nonnegative(ctx, rooms[i], FEW_GOALS))
            return true;
    return false;
}

bool is_named_by_query(Context *ctx, Reach *reach, const Expr *symbol) {
    if (reach->names.size == 0) {
        Exprs queries = {0};
        for (size_t i = 0; i < reach->query_count; i++)
            VEC_PUSH(ctx, queries, expand_definitions(ctx, reach->queries[i]));
        Exprs parts = subexpressions_of(ctx, queries);
        for (uint32_t k = 0; k < parts.count; k++)
            set_add(ctx, &reach->names, (uintptr_t)parts.items[k]);
    }
    return set_has(&reach->names, (uintptr_t)symbol);
}

/* ---- Combinations ---- */

/* Cancels the first term of p with that of a value w. With the coefficients c and d, p = (c/d)*w + rest/d. */
static double load_in_steps(Context *ctx, const ReachedValues *values, Poly *p, double best, int steps) {
    double by_range = magnitude_of(range_of(ctx, p)) / LEAST_REACH;
    best = by_range < best ? by_range : best;
    for (uint32_t i = 0;
         p->count && steps > 0 && i < values->parts.count && i < MOST_CEILINGS && has_fuel(ctx); i++) {
        Poly *value = normalise(ctx, values->parts.items[i]);
        Num c = p->terms[0].coefficient;
        Num d = poly_coefficient(value, p->terms[0].atom);
        if (num_is(d, 0))
            continue;
        double scale = fabs(as_double(d));
        double share = fabs(as_double(c)) / scale;
        if (!num_both_small(c, d) || share >= best)
            continue;
        Poly *rest = poly_combine(ctx, d, p, num_neg(ctx, c), value, NUM(0));
        double limit = (best - share) * scale;
        double load = load_in_steps(ctx, values, rest, limit, steps - 1);
        best = load < limit ? share + load / scale : best;
    }
    return best;
}

double load_as_combination(Context *ctx, Reach *reach, Poly *p) {
    const double useless = 3;
    double load = load_in_steps(ctx, values_in_this_state(ctx, reach), p, useless, LONGEST_COMBINATION);
    return load < useless ? load : INFINITY;
}

static double ratio_of_terms(Context *ctx, const Expr *sum, const Expr *other) {
    Poly *first = normalise(ctx, sum->operands[0]);
    Poly *other_first = normalise(ctx, other->operands[0]);
    Num c = poly_term(first, 0).coefficient;
    Num d = poly_term(other_first, 0).coefficient;
    if (!num_both_small(c, d) || num_is(d, 0))
        return INFINITY;
    for (uint32_t i = 0; i + 1 < sum->count; i++)
        if (!poly_is(poly_combine(ctx, d, normalise(ctx, sum->operands[i]), num_neg(ctx, c),
                                  normalise(ctx, other->operands[i]), NUM(0)),
                     0))
            return INFINITY;
    return fabs(as_double(c) / as_double(d));
}

double load_of_partial_sums(Context *ctx, Reach *reach, const Expr *sum) {
    Exprs parts = values_in_this_state(ctx, reach)->parts;
    double best = INFINITY;
    for (uint32_t i = 0; i < parts.count && i < MOST_CEILINGS; i++) {
        if (parts.items[i]->kind == SV_ADD && parts.items[i]->count + 1 >= sum->count) {
            double ratio = ratio_of_terms(ctx, sum, parts.items[i]);
            best = ratio < best ? ratio : best;
        }
    }
    return best;
}
