/* Tries points by evaluation: all of them where they are few, and otherwise some at random. */
#include "core/table.h"
#include "engine/points/points.h"
#include "engine/rewrite/rewrite.h"

enum { MOST_SYMBOLS_ENUMERATED = 64, LONGEST_DRAW_BITS = 44, SMALL_DRAWS = 48 };

static Range known_range(Context *ctx, const Expr *symbol) {
    return range_of_atom(ctx, atom_of_symbol(ctx, symbol->symbol));
}

Range range_at_point(Context *ctx, const Expr *symbol) {
    Range range = known_range(ctx, symbol);
    Num extent;
    if (is_loop_symbol(symbol) &&
        evaluate_at_point(ctx, in_declared_symbols(ctx, symbol->symbol->declaration->extent), &extent))
        range.hi = num_min(range.hi, num_sub(ctx, extent, NUM(1)));
    return range;
}

static bool passes(Exploration *exploration) {
    exploration->ctx->fuel -= exploration->cost;
    if (!is_in_region(exploration->ctx, exploration->region))
        return false;
    exploration->count++;
    return exploration->test(exploration->ctx, exploration->data);
}

static bool enumerate_from(Exploration *exploration, uint32_t index) {
    Context *ctx = exploration->ctx;
    if (index == exploration->region->symbols.count)
        return passes(exploration);
    Expr *symbol = exploration->region->symbols.items[index];
    Range range = range_at_point(ctx, symbol);
    for (Num value = range.lo; !num_less(range.hi, value) && has_fuel(ctx);
         value = num_add(ctx, value, NUM(1))) {
        symbol->symbol->trial_value = value;
        if (enumerate_from(exploration, index + 1))
            return true;
    }
    return false;
}

Solvability enumerate_points(Exploration *exploration) {
    Context *ctx = exploration->ctx;
    Exprs symbols = exploration->region->symbols;
    Num count = NUM(1);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Range range = known_range(ctx, symbols.items[i]);
        count = num_mul(ctx, count, num_add(ctx, num_sub(ctx, range.hi, range.lo), NUM(1)));
        if (i == MOST_SYMBOLS_ENUMERATED || num_less(NUM(ctx->fuel / exploration->cost - 1), count))
            return GAVE_UP;
    }
    return enumerate_from(exploration, 0) ? HAS_POINT : has_fuel(ctx) ? NO_POINT : GAVE_UP;
}

static bool has_truth(Context *ctx, Expr *condition, bool truth) {
    Num value;
    return evaluate_at_point(ctx, condition, &value) && num_is(value, truth);
}

/* Doubling keeps facts about divisibility true, and the first doubling that is enough is the likeliest to
 * keep those about limits. */
static bool is_met_by_doubling(Context *ctx, const Region *region, Symbol *symbol, Expr *condition,
                               bool truth) {
    enum { MOST_DOUBLINGS = 64 };
    Num start = num_max(symbol->trial_value, NUM(1));
    uint32_t enough = MOST_DOUBLINGS + 1;
    for (uint32_t few = 0, tried = MOST_DOUBLINGS / 2; few + 1 < enough;
         tried = enough > MOST_DOUBLINGS ? MOST_DOUBLINGS : (few + enough) / 2) {
        symbol->trial_value = num_mul(ctx, start, num_pow(ctx, NUM(2), tried));
        *(has_truth(ctx, condition, truth) ? &enough : &few) = tried;
    }
    symbol->trial_value = num_mul(ctx, start, num_pow(ctx, NUM(2), enough));
    return enough <= MOST_DOUBLINGS && is_in_region(ctx, region);
}

bool is_met_on_a_ray(Context *ctx, const Region *region, Expr *condition, bool truth) {
    enum { MOST_RAYS = 4 };
    for (uint32_t i = 0; i < region->symbols.count && i < MOST_RAYS; i++) {
        Symbol *symbol = region->symbols.items[i]->symbol;
        Num start = symbol->trial_value;
        symbol->trial_value = known_range(ctx, symbol->expr).lo;
        if (num_is_finite(symbol->trial_value) && has_truth(ctx, condition, truth) &&
            is_in_region(ctx, region))
            return true;
        symbol->trial_value = start;
        if (is_met_by_doubling(ctx, region, symbol, condition, truth))
            return true;
        symbol->trial_value = start;
    }
    return false;
}

static uint64_t draw(uint64_t *state, uint64_t count) {
    *state = hash_mix(hash_mix(*state, 1), 2);
    return (*state >> 8) % count;
}

/* Formulas tend to go wrong at the ends of a range, and at or next to their own constants. */
static Num drawn_value(Context *ctx, uint64_t *state, Range range, Num old, const Expr *guide) {
    uint64_t bits = draw(state, 1 + draw(state, LONGEST_DRAW_BITS));
    Num distance = NUM(draw(state, UINT64_C(2) << bits));
    while (guide->count > 0)
        guide = guide->operands[draw(state, guide->count)];
    Num origin = num_min(num_max(NUM(0), range.lo), range.hi);
    switch (draw(state, 8)) {
    case 0: return num_sub(ctx, num_is_finite(range.hi) ? range.hi : origin, distance);
    case 1: return num_is_finite(range.hi) ? range.hi : num_mul(ctx, old, NUM(2 + draw(state, 2)));
    case 2: return num_add(ctx, guide->kind == SV_INT ? guide->value : old, NUM((int64_t)draw(state, 3) - 1));
    case 3:
        return num_is_finite(range.lo) ? num_add(ctx, range.lo, distance) : num_sub(ctx, origin, distance);
    default: return num_add(ctx, origin, distance);
    }
}

/* Among many sizes and limits, only a small point is likely to meet all facts. A loop is often at its end. */
static Num small_value(Context *ctx, uint64_t *state, const Expr *symbol, Range range) {
    if (is_loop_symbol(symbol) && num_is_finite(range.hi) && draw(state, 2))
        return range.hi;
    return num_add(ctx, num_min(num_max(NUM(0), range.lo), range.hi), NUM(draw(state, 5) / 2));
}

/* With no guide, the values are small. */
static void wander(Context *ctx, uint64_t *state, Exprs symbols, const Expr *guide) {
    uint64_t odds = 1 + draw(state, guide ? symbols.count + 1 : 2);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Symbol *symbol = symbols.items[i]->symbol;
        Range range = range_at_point(ctx, symbols.items[i]);
        Num value = draw(state, odds) ? symbol->trial_value
                    : !guide          ? small_value(ctx, state, symbols.items[i], range)
                                      : drawn_value(ctx, state, range, symbol->trial_value, guide);
        if (num_less(range.hi, value) && !range_is_empty(range) && num_is_finite(range.lo))
            value = num_add(ctx, range.lo,
                            num_mod(ctx, value, num_add(ctx, num_sub(ctx, range.hi, range.lo), NUM(1))));
        symbol->trial_value = num_max(num_min(value, range.hi), range.lo);
    }
}

static bool passes_within_limits(Context *ctx, void *exploration) {
    (void)ctx;
    return passes(exploration);
}

bool sample_points_near(Exploration *exploration, Expr *guide, uint64_t seed, uint64_t draws) {
    Context *ctx = exploration->ctx;
    Exprs symbols = exploration->region->symbols;
    Num *allowed = NEW_ARRAY(ctx, Num, symbols.count);
    /* A point may be a whole launch to walk, so the small ones get only a share of the fuel. */
    int64_t kept = ctx->fuel - ctx->fuel / 8;
    for (uint64_t step = 0; step < draws && has_fuel(ctx); step++) {
        for (uint32_t i = 0; i < symbols.count; i++)
            allowed[i] = symbols.items[i]->symbol->trial_value;
        uint64_t count = exploration->count;
        if (step > 0)
            wander(ctx, &seed, symbols, step < SMALL_DRAWS && ctx->fuel > kept ? NULL : guide);
        if (holds_within_limits(ctx, passes_within_limits, exploration))
            return true;
        for (uint32_t i = 0; i < symbols.count && count > 0 && count == exploration->count; i++)
            symbols.items[i]->symbol->trial_value = allowed[i];
    }
    return false;
}
