/* A point to show to a person: it meets every premise, is as small as can be found, and has been evaluated.
 */
#include "core/walk.h"
#include "engine/facts/facts.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"
#include "engine/solve/solve.h"

enum {
    DEFAULT_DRAWS = 10000,
    MOST_NODES_ENUMERATED = 1 << 24,
    FEW_NODES = 1 << 19,
    MOST_SYMBOLS_SHRUNK = 24
};

typedef struct {
    Expr *condition; /* in the declared symbols */
    const sv_check_options *options;
    Inquiry *inquiry;
    Exploration exploration;
    Solvability outcome;
} Hunt;

static bool meets_condition(Context *ctx, void *condition) {
    return is_true_at_point(ctx, condition);
}

/* Starts each symbol at its hint, or as near to 0 as it may be. */
static void place_plainly(Context *ctx, Exprs symbols, uint32_t first) {
    for (uint32_t i = first; i < symbols.count; i++) {
        Symbol *symbol = symbols.items[i]->symbol;
        Range range = range_of_atom(ctx, atom_of_symbol(ctx, symbol));
        symbol->trial_value = symbol->declaration && symbol->declaration->has_hint
                                  ? symbol->declaration->hint
                                  : num_min(num_max(NUM(0), range.lo), range.hi);
    }
}

/* ---- Shrinking ---- */

static void copy_point(Exprs symbols, Num *point, bool saves) {
    for (uint32_t i = 0; i < symbols.count; i++) {
        Num *value = &symbols.items[i]->symbol->trial_value;
        *(saves ? &point[i] : value) = saves ? *value : point[i];
    }
}

/* Brings each symbol in turn as near to 0 as those before it allow. */
static void shrink(Context *ctx, Inquiry *inquiry) {
    Exprs symbols = region_of(inquiry)->symbols;
    Num *best = NEW_ARRAY(ctx, Num, symbols.count);
    copy_point(symbols, best, true);
    for (uint32_t i = 0; i < symbols.count && i < MOST_SYMBOLS_SHRUNK; i++) {
        Expr *symbol = symbols.items[i];
        Range range = range_of_atom(ctx, atom_of_symbol(ctx, symbol->symbol));
        Expr *magnitude = num_sign(range.lo) >= 0 ? symbol : expr_unary(ctx, SV_ABS, symbol);
        Num least = num_abs(ctx, num_min(num_max(NUM(0), range.lo), range.hi));
        for (int round = 0; num_less(least, num_abs(ctx, best[i])) && has_fuel(ctx); round++) {
            Num below = num_sub(ctx, num_abs(ctx, best[i]), NUM(1));
            Num tried = round % 4 == 0 ? below
                        : round == 1   ? least
                                       : num_div(ctx, num_add(ctx, least, below), NUM(2));
            if (inquire(inquiry, expr_binary(ctx, SV_LE, magnitude, expr_int(ctx, tried))) == HAS_POINT)
                copy_point(symbols, best, true);
            else
                least = num_add(ctx, tried, NUM(1));
        }
        inquiry_narrow(inquiry, expr_binary(ctx, SV_EQ, symbol, expr_int(ctx, best[i])));
    }
    copy_point(symbols, best, false);
}

/* ---- The search ---- */

static Solvability enumerate_up_to(Hunt *hunt, uint64_t nodes) {
    uint64_t size = hunt->condition->size + (uint64_t)hunt->exploration.region->symbols.count;
    for (uint32_t i = 0; i < hunt->exploration.region->premises.count; i++)
        size += hunt->exploration.region->premises.items[i]->size;
    return enumerate_points(&hunt->exploration, nodes / size);
}

static Solvability sample(Context *ctx, Hunt *hunt) {
    const sv_check_options *options = hunt->options;
    ctx->fuel = ctx->options.fuel;
    Inquiry *anywhere = open_inquiry(ctx, hunt->condition, UINT32_MAX);
    place_plainly(ctx, hunt->exploration.region->symbols, 0);
    if (anywhere && !is_in_region(ctx, hunt->exploration.region))
        (void)inquire(anywhere, expr_bool(ctx, true));
    return sample_points_near(&hunt->exploration, hunt->condition, options->seed ? options->seed : 1,
                              options->draws ? options->draws : DEFAULT_DRAWS)
               ? HAS_POINT
               : GAVE_UP;
}

/* The solver is weak on operators that it has no encoding for, so with those a few points are just tried. */
static bool hunt_in_region(Context *ctx, void *data) {
    Hunt *hunt = data;
    Poly *normal = normalise(ctx, hunt->condition);
    hunt->outcome = normal->contents & HAS_CALL ? enumerate_up_to(hunt, FEW_NODES) : GAVE_UP;
    if (hunt->outcome != GAVE_UP)
        return true;
    inquiry_narrow(hunt->inquiry, write_condition(ctx, normal));
    hunt->outcome = inquire(hunt->inquiry, expr_bool(ctx, true));
    if (hunt->outcome == GAVE_UP && (hunt->outcome = enumerate_up_to(hunt, MOST_NODES_ENUMERATED)) != GAVE_UP)
        return true;
    if (hunt->outcome == GAVE_UP)
        hunt->outcome = sample(ctx, hunt);
    ctx->fuel = ctx->options.fuel;
    if (hunt->outcome == HAS_POINT)
        shrink(ctx, hunt->inquiry);
    return true;
}

/* A premise that is not tied to the condition may still rule out every point. */
static Solvability meet_other_premises(Context *ctx, Region *region) {
    uint32_t tied_symbols = region->symbols.count;
    uint32_t tied_premises = region->premises.count;
    region_take_all(ctx, region);
    place_plainly(ctx, region->symbols, tied_symbols);
    for (uint32_t i = tied_premises; i < region->premises.count; i++) {
        if (is_true_at_point(ctx, region->premises.items[i]))
            continue;
        ctx->fuel = ctx->options.fuel;
        Inquiry *inquiry = open_inquiry(ctx, region->premises.items[i], UINT32_MAX);
        Solvability outcome = inquiry ? inquire(inquiry, region->premises.items[i]) : GAVE_UP;
        if (outcome != HAS_POINT)
            return outcome;
    }
    region_sort(ctx, region);
    return HAS_POINT;
}

/* A fused variable takes the place of the one whose name it has. */
static sv_definitions point_of(Context *ctx, Exprs symbols, Expr *condition) {
    Exprs asked = {0};
    expr_collect_symbols(ctx, expand_definitions(ctx, condition), &asked);
    sv_definition *items = NEW_ARRAY(ctx, sv_definition, symbols.count);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Expr *symbol = symbols.items[i];
        for (uint32_t k = 0; k < asked.count && condition->has_local; k++)
            symbol = asked.items[k]->symbol->namesake == symbols.items[i] ? asked.items[k] : symbol;
        Num value = NUM(0);
        (void)evaluate_at_point(ctx, in_declared_symbols(ctx, symbol), &value);
        items[i] = (sv_definition){symbol, expr_int(ctx, value)};
    }
    return (sv_definitions){items, symbols.count};
}

sv_finding find_witness(Context *ctx, Expr *condition, const sv_check_options *options) {
    Hunt hunt = {in_declared_symbols(ctx, condition), options, open_inquiry(ctx, condition, UINT32_MAX),
                 .outcome = GAVE_UP};
    if (!hunt.inquiry)
        return (sv_finding){.verdict = SV_UNKNOWN};
    Region *region = region_of(hunt.inquiry);
    hunt.exploration = (Exploration){ctx, region, meets_condition, hunt.condition, 0};
    if (!holds_within_limits(ctx, hunt_in_region, &hunt))
        hunt.outcome = GAVE_UP;
    if (hunt.outcome == HAS_POINT)
        hunt.outcome = meet_other_premises(ctx, region);
    if (hunt.outcome == HAS_POINT && is_in_region(ctx, region) && is_true_at_point(ctx, hunt.condition))
        return (sv_finding){.verdict = SV_REFUTED, .at = point_of(ctx, region->symbols, condition)};
    return (sv_finding){.verdict = hunt.outcome == NO_POINT ? SV_PROVED : SV_UNKNOWN,
                        .points = hunt.exploration.count};
}
