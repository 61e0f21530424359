/* Collects what a query reaches. */
#include "engine/width/reach.h"

#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"

enum { LONGEST_SPLIT_CHAIN = 16, MOST_CEILINGS = 256, MOST_EXTENTS = 16 };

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

ReachedValues *reached_values(Context *ctx, Reach *reach) {
    Stamp facts = engine_of(ctx)->facts.stamp;
    if (reach->first && reach->first->facts == facts)
        return reach->first;
    if (reach->latest && reach->latest->facts == facts)
        return reach->latest;
    ReachedValues *values = NEW(ctx, ReachedValues);
    values->facts = facts;
    for (size_t i = 0; i < reach->query_count; i++)
        collect_parts(ctx, reach->queries[i], &values->seen, &values->parts);
    ctx->fuel -= values->parts.count;
    return *(reach->first ? &reach->latest : &reach->first) = values;
}

bool is_reached(Context *ctx, Reach *reach, const Expr *expr) {
    return set_has(&reached_values(ctx, reach)->seen, (uintptr_t)expr);
}

/* ---- Ceilings ---- */

typedef struct {
    Context *ctx;
    ReachedValues *values;
    Polys *list;
} Listing;

static void add_ceiling(Listing *listing, Poly *p) {
    if ((p->count || num_less(NUM(LEAST_REACH), num_abs(listing->ctx, p->constant))) &&
        set_add(listing->ctx, &listing->values->seen, (uintptr_t)p) && listing->list->count < MOST_CEILINGS)
        VEC_PUSH(listing->ctx, *listing->list, p);
}

/* A term such as 4*x has no normal form yet, and is mostly below its sum. */
static bool is_scaled(const Expr *part) {
    return part->kind == SV_NEG || (part->kind == SV_MUL && part->count == 2 &&
                                    part->operands[0]->kind == SV_INT && part->operands[1]->has_hard);
}

static void add_parts(Listing *listing, Exprs parts) {
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_INT
                ? num_less(NUM(LEAST_REACH), num_abs(listing->ctx, parts.items[i]->value))
                : !is_scaled(parts.items[i]))
            add_ceiling(listing, normalise(listing->ctx, parts.items[i]));
}

static void add_partial_results(Listing *listing, Exprs parts) {
    Context *ctx = listing->ctx;
    for (uint32_t i = 0; i < parts.count && listing->list->count < MOST_CEILINGS; i++) {
        Expr *part = parts.items[i];
        if (is_scaled(part))
            add_ceiling(listing, normalise(ctx, part));
        if ((part->kind != SV_ADD && part->kind != SV_MUL) || part->count < 3 ||
            part->count > LONGEST_SPLIT_CHAIN)
            continue;
        Poly *partial = normalise(ctx, part->operands[0]);
        for (uint32_t k = 1; k + 1 < part->count; k++) {
            partial =
                (part->kind == SV_ADD ? poly_add : poly_mul)(ctx, partial, normalise(ctx, part->operands[k]));
            add_ceiling(listing, partial);
        }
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

/* The free loops of a query, or none if it may not be evaluated at their other steps. */
static Exprs movable_loops_of(Context *ctx, Expr *query) {
    Exprs all_parts = subexpressions_of(ctx, (Exprs){.items = &query, .count = 1});
    Exprs vars = {0};
    for (uint32_t i = 0; i < all_parts.count; i++) {
        Expr *var = all_parts.items[i];
        if (var->has_local && var->kind == SV_SYMBOL && var->symbol->definition)
            return (Exprs){0}; /* a temporary would stay at this step */
        if (is_free_loop(var))
            VEC_PUSH(ctx, vars, var);
    }
    return vars.count && has_fuel(ctx) && is_defined_at_every_step(ctx, all_parts) ? vars : (Exprs){0};
}

static Expr *end_of_loop(Context *ctx, const Expr *var, bool is_last) {
    return is_last ? expr_sub(ctx, var->symbol->declaration->extent, expr_int(ctx, NUM(1)))
                   : expr_int(ctx, NUM(0));
}

/* The query does not compute an extent, only a variable that stays below it. */
static void add_corner(Listing *listing, Expr *query, Exprs vars, bool is_last) {
    Context *ctx = listing->ctx;
    Expr **step = NEW_ARRAY(ctx, Expr *, vars.count);
    WordSet seen = {0};
    Exprs parts = {0};
    for (uint32_t i = 0; i < vars.count; i++) {
        step[i] = end_of_loop(ctx, vars.items[i], is_last);
        set_add(ctx, &seen, (uintptr_t)step[i]);
        if (set_has(&listing->values->seen, (uintptr_t)vars.items[i]))
            VEC_PUSH(ctx, parts, step[i]);
    }
    collect_parts(ctx, expr_substitute(ctx, query, vars.items, step, vars.count), &seen, &parts);
    parts.count = parts.count < MOST_CEILINGS ? parts.count : MOST_CEILINGS;
    add_parts(listing, parts);
    add_partial_results(listing, parts);
}

/* An index is mostly largest at the last step of its loops, and a flipped one at the first. */
static void add_corners(Listing *listing, const Reach *reach) {
    for (size_t i = 0; i < reach->query_count && listing->list->count < MOST_CEILINGS; i++) {
        Exprs vars = movable_loops_of(listing->ctx, reach->queries[i]);
        for (int corner = 0; corner < 2 && vars.count > 0; corner++)
            add_corner(listing, reach->queries[i], vars, corner == 0);
    }
}

static bool falls_with(const Poly *p, const Atom *var) {
    for (uint32_t i = 0; i < p->count; i++)
        if (monomial_has(p->terms[i].atom, var))
            return num_sign(p->terms[i].coefficient) < 0;
    return false;
}

/* A query with no lazy operator evaluates each of its parts at every step. */
static void add_summit(Listing *listing, Reach *reach) {
    Context *ctx = listing->ctx;
    for (size_t i = 0; i < reach->query_count; i++) {
        Expr *query = reach->queries[i];
        Expr *summit = query->has_lazy ? NULL : summit_of(ctx, reach);
        Exprs vars = summit && expr_uses(ctx, query, summit) ? movable_loops_of(ctx, query) : (Exprs){0};
        if (vars.count == 0)
            continue;
        Expr **step = NEW_ARRAY(ctx, Expr *, vars.count);
        for (uint32_t k = 0; k < vars.count; k++)
            step[k] =
                end_of_loop(ctx, vars.items[k],
                            !falls_with(normalise(ctx, summit), atom_of_symbol(ctx, vars.items[k]->symbol)));
        add_ceiling(listing, normalise(ctx, expr_substitute(ctx, summit, vars.items, step, vars.count)));
        return;
    }
}

static void add_extents(Listing *listing) {
    Context *ctx = listing->ctx;
    Exprs loops = visible_loops(ctx);
    for (uint32_t i = loops.count; i-- > 0 && i + MOST_EXTENTS >= loops.count;)
        VEC_PUSH(ctx, *listing->list, normalise(ctx, loops.items[i]->symbol->declaration->extent));
}

Polys ceilings_of(Context *ctx, Reach *reach, Tier tier) {
    ReachedValues *values = reached_values(ctx, reach);
    if (values->listed & 1U << tier)
        return values->ceilings[tier];
    values->listed |= 1U << tier;
    Listing listing = {ctx, values, &values->ceilings[tier]};
    if (tier == CEILINGS_OF_PARTS)
        add_parts(&listing, values->parts);
    else if (tier == CEILINGS_OF_PARTIAL_RESULTS)
        add_partial_results(&listing, values->parts);
    else if (tier == CEILINGS_OF_THE_SUMMIT)
        add_summit(&listing, reach);
    else if (tier == CEILINGS_AT_CORNERS)
        add_corners(&listing, reach);
    else if (reach->has_slack)
        add_extents(&listing);
    for (uint32_t i = 0; i < listing.list->count; i++)
        if (!(listing.list->items[i]->contents & HAS_LOOP))
            VEC_PUSH(ctx, values->in_sizes[tier], listing.list->items[i]);
    return values->ceilings[tier];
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
