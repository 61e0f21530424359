/* Conditions in lowest terms: the multiple and the ends of each symbol, and then what those leave unsaid. */
#include "compiler/guards/guards.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { LARGEST_TRIED_PRIME = 1024 };

/* ---- Congruences ---- */

static Expr *is_in_class(Context *ctx, Expr *number, Num modulus, Num member) {
    if (num_is(modulus, 0))
        return expr_binary(ctx, SV_EQ, number, expr_int(ctx, member));
    return expr_binary(ctx, SV_EQ, expr_binary(ctx, SV_MOD, number, expr_int(ctx, modulus)),
                       expr_int(ctx, num_mod(ctx, member, modulus)));
}

static Solvability find_value(Context *ctx, Expr *number, Expr *condition, Num *value) {
    int64_t spared = grant_fuel(ctx, ctx->fuel / 4);
    Solvability outcome = find(ctx, condition, FOR_A_PERSON, &(sv_check_options){0}).outcome;
    ctx->is_held_back |= return_fuel(ctx, spared);
    return outcome == HAS_POINT && !evaluate_at_point(ctx, number, value) ? GAVE_UP : outcome;
}

/* The part of `modulus` that can be proved, one prime at a time. */
static Num proved_modulus(Context *ctx, Expr *number, Num modulus, Num member) {
    Num proved = NUM(1);
    for (int prime = 2; prime < LARGEST_TRIED_PRIME && num_less(NUM(1), modulus); prime++) {
        for (; num_divides(ctx, NUM(prime), modulus); modulus = num_div(ctx, modulus, NUM(prime))) {
            Num larger = num_mul(ctx, proved, NUM(prime));
            proved = holds(ctx, is_in_class(ctx, number, larger, member), FOR_A_PROOF) ? larger : proved;
        }
    }
    return proved;
}

/* The modulus divides the difference of any two values, so each value outside the class at least halves it.
 */
Congruence proved_congruence(Context *ctx, Expr *number) {
    Num first;
    if (find_value(ctx, number, expr_binary(ctx, SV_EQ, number, number), &first) != HAS_POINT)
        return CONGRUENCE_ALL;
    for (Num modulus = NUM(0), other; !num_is(modulus, 1);) {
        Expr *is_outside = expr_negate(ctx, is_in_class(ctx, number, modulus, first));
        Solvability outcome = find_value(ctx, number, is_outside, &other);
        if (outcome != HAS_POINT)
            return congruence_make(
                ctx, outcome == NO_POINT ? modulus : proved_modulus(ctx, number, modulus, first), first);
        modulus = num_gcd(ctx, modulus, num_sub(ctx, other, first));
    }
    return CONGRUENCE_ALL;
}

/* ---- Conditions ---- */

typedef VEC(sv_requirement) Requirements;

static void assume_each(Context *ctx, const sv_requirement *items, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        scopes_assume_unchecked(ctx, items[i].condition);
    enter_loops(ctx);
}

/* No one question takes the fuel of the others. */
static bool follows(Context *ctx, Expr *condition) {
    int64_t spared = grant_fuel(ctx, ctx->fuel / SV_CLAIM_GRANTS);
    bool is_shown = is_valid(ctx, condition, FOR_A_PERSON);
    ctx->is_held_back |= return_fuel(ctx, spared);
    return is_shown;
}

static void add_conjuncts(Context *ctx, Requirements *list, Expr *condition, size_t source) {
    if (condition->kind != SV_AND)
        VEC_PUSH(ctx, *list, {condition, source});
    for (uint32_t i = 0; condition->kind == SV_AND && i < condition->count; i++)
        add_conjuncts(ctx, list, condition->operands[i], source);
}

static void add_hull(Context *ctx, Exprs *hull, Expr *symbol) {
    int64_t spared = grant_fuel(ctx, ctx->fuel / 8);
    Range range = bound(ctx, symbol, FOR_A_PERSON);
    Congruence class =
        range_is_point(range) ? (Congruence){NUM(0), range.lo} : proved_congruence(ctx, symbol);
    ctx->is_held_back |= return_fuel(ctx, spared);
    VEC_PUSH(ctx, *hull, is_in_class(ctx, symbol, class.modulus, class.residue));
    if (num_is_finite(range.lo))
        VEC_PUSH(ctx, *hull, expr_binary(ctx, SV_GE, symbol, expr_int(ctx, range.lo)));
    if (num_is_finite(range.hi))
        VEC_PUSH(ctx, *hull, expr_binary(ctx, SV_LE, symbol, expr_int(ctx, range.hi)));
}

/* The multiples and ends that `given` implies and the facts do not. Their sources are still to be found. */
static Requirements hulls_of(Context *ctx, Requirements given) {
    Region region = {0};
    Exprs conditions = {0};
    for (uint32_t i = 0; i < given.count; i++)
        VEC_PUSH(ctx, conditions, given.items[i].condition);
    expr_collect_symbols(ctx, in_declared_symbols(ctx, all_of(ctx, conditions)), &region.symbols);
    region_sort(ctx, &region);
    Exprs implied = {0};
    Checkpoint start = scopes_checkpoint(ctx);
    assume_each(ctx, given.items, given.count);
    for (uint32_t i = 0; i < region.symbols.count; i++)
        if (!table_of(region.symbols.items[i]))
            add_hull(ctx, &implied, region.symbols.items[i]);
    scopes_rewind(ctx, start);
    Requirements hulls = {0};
    enter_loops(ctx);
    for (uint32_t i = 0; i < implied.count; i++) {
        if (follows(ctx, implied.items[i]))
            continue;
        VEC_PUSH(ctx, hulls, {implied.items[i], SIZE_MAX});
        assume_each(ctx, &hulls.items[hulls.count - 1], 1);
    }
    scopes_rewind(ctx, start);
    return hulls;
}

static void find_sources(Context *ctx, Requirements hulls, Requirements given) {
    Checkpoint start = scopes_checkpoint(ctx);
    for (uint32_t i = 0; i < given.count; i++) {
        assume_each(ctx, &given.items[i], 1);
        for (sv_requirement *hull = hulls.items; hull < hulls.items + hulls.count; hull++)
            if (hull->source == SIZE_MAX && (i + 1 == given.count || follows(ctx, hull->condition)))
                hull->source = given.items[i].source;
    }
    scopes_rewind(ctx, start);
}

/* Those that the facts leave open, simplified unless that would lose a divisor's being nonzero. */
static Requirements still_open(Context *ctx, Requirements given) {
    Requirements open = {0};
    for (uint32_t i = 0; i < given.count; i++) {
        sv_requirement one = given.items[i];
        if (follows(ctx, one.condition))
            continue;
        int64_t spared = grant_fuel(ctx, ctx->fuel / SV_CLAIM_GRANTS);
        Expr *defined = definedness_of(ctx, one.condition);
        if (!defined || holds(ctx, defined, FOR_A_PROOF))
            one.condition = simplify(ctx, one.condition);
        ctx->is_held_back |= return_fuel(ctx, spared);
        VEC_PUSH(ctx, open, one);
    }
    return open;
}

static uint32_t symbol_count_of(Context *ctx, Expr *condition) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, condition, &symbols);
    return symbols.count;
}

/* Where the hulls pin some symbols, a condition on several may come to speak of one, and give its ends. */
static Requirements tighter_hulls(Context *ctx, Requirements hulls, Requirements given) {
    Requirements plainer = {0};
    bool has_new_ends = false;
    Checkpoint start = scopes_checkpoint(ctx);
    assume_each(ctx, hulls.items, hulls.count);
    for (uint32_t i = 0; i < hulls.count; i++)
        VEC_PUSH(ctx, plainer, hulls.items[i]);
    for (uint32_t i = 0; i < given.count && has_fuel(ctx); i++) {
        if (symbol_count_of(ctx, given.items[i].condition) < 2)
            continue;
        Requirements open = still_open(ctx, (Requirements){&given.items[i], 1, 1});
        if (open.count && symbol_count_of(ctx, open.items[0].condition) == 1) {
            add_conjuncts(ctx, &plainer, open.items[0].condition, open.items[0].source);
            has_new_ends = true;
        }
    }
    scopes_rewind(ctx, start);
    return has_new_ends ? hulls_of(ctx, plainer) : hulls;
}

/* They are tested in order, so one that may be undefined can need any before it. */
static bool follows_from_others(Context *ctx, Requirements list, uint32_t position) {
    Checkpoint start = scopes_checkpoint(ctx);
    assume_each(ctx, list.items, position);
    for (uint32_t i = position + 1; i < list.count && !definedness_of(ctx, list.items[i].condition); i++)
        assume_each(ctx, &list.items[i], 1);
    bool is_implied = follows(ctx, list.items[position].condition);
    scopes_rewind(ctx, start);
    return is_implied;
}

sv_requirements in_lowest_terms(Context *ctx, sv_list conditions) {
    Requirements given = {0};
    for (size_t i = 0; i < conditions.count; i++)
        add_conjuncts(ctx, &given, conditions.items[i], i);
    Requirements all = tighter_hulls(ctx, hulls_of(ctx, given), given);
    find_sources(ctx, all, given);
    Checkpoint start = scopes_checkpoint(ctx);
    assume_each(ctx, all.items, all.count);
    Requirements rest = still_open(ctx, given);
    for (uint32_t i = rest.count; i-- > 0 && has_fuel(ctx);) {
        if (!follows_from_others(ctx, rest, i))
            continue;
        for (uint32_t k = i + 1; k < rest.count; k++)
            rest.items[k - 1] = rest.items[k];
        rest.count--;
    }
    scopes_rewind(ctx, start);
    for (uint32_t i = 0; i < rest.count; i++)
        VEC_PUSH(ctx, all, rest.items[i]);
    return (sv_requirements){all.items, all.count};
}
