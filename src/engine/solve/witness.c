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

static bool is_witness(Context *ctx, void *data) {
    const Hunt *hunt = data;
    return is_in_region(ctx, hunt->exploration.region) && is_true_at_point(ctx, hunt->condition);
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

void copy_point(Exprs symbols, Num *point, bool saves) {
    for (uint32_t i = 0; i < symbols.count; i++) {
        Num *value = &symbols.items[i]->symbol->trial_value;
        *(saves ? &point[i] : value) = saves ? *value : point[i];
    }
}

/* Brings each symbol in turn as near to 0 as those before it allow. */
static void shrink(Context *ctx, const Hunt *hunt) {
    Inquiry *inquiry = hunt->inquiry;
    Exprs symbols = region_of(inquiry)->symbols;
    Num *best = NEW_ARRAY(ctx, Num, symbols.count);
    copy_point(symbols, best, true);
    for (uint32_t i = 0; i < symbols.count && i < MOST_SYMBOLS_SHRUNK; i++) {
        Expr *symbol = symbols.items[i];
        if (table_of(symbol))
            continue;
        Range range = range_of_atom(ctx, atom_of_symbol(ctx, symbol->symbol));
        Expr *magnitude = num_sign(range.lo) >= 0 ? symbol : expr_unary(ctx, SV_ABS, symbol);
        Num least = num_abs(ctx, num_min(num_max(NUM(0), range.lo), range.hi));
        for (int round = 0; num_less(least, num_abs(ctx, best[i])) && has_fuel(ctx); round++) {
            Num below = num_sub(ctx, num_abs(ctx, best[i]), NUM(1));
            Num tried = round % 4 == 0 ? below
                        : round == 1   ? least
                                       : num_div(ctx, num_add(ctx, least, below), NUM(2));
            if (inquire(inquiry, expr_binary(ctx, SV_LE, magnitude, expr_int(ctx, tried))) == HAS_POINT &&
                holds_within_limits(ctx, is_witness, (void *)hunt))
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

/* The solver is weak on operators that it has no exact encoding for, so with those a few points are just
 * tried. */
static bool try_few_points(Context *ctx, void *data) {
    Hunt *hunt = data;
    if (normalise(ctx, hunt->condition)->contents & HAS_CALL)
        hunt->outcome = enumerate_up_to(hunt, FEW_NODES);
    return false;
}

static bool solve(Context *ctx, void *data) {
    Hunt *hunt = data;
    inquiry_narrow(hunt->inquiry, write_condition(ctx, normalise(ctx, hunt->condition)));
    hunt->outcome = inquire(hunt->inquiry, expr_bool(ctx, true));
    return true;
}

static bool try_all_points(Context *ctx, void *data) {
    (void)ctx;
    Hunt *hunt = data;
    hunt->outcome = enumerate_up_to(hunt, MOST_NODES_ENUMERATED);
    return false;
}

/* It sets out from the hints, or if they break a fact from any point that the solver finds. */
static bool sample(Context *ctx, void *data) {
    Hunt *hunt = data;
    const sv_check_options *options = hunt->options;
    const Region *region = hunt->exploration.region;
    ctx->fuel = ctx->options.fuel;
    place_plainly(ctx, region->symbols, 0);
    if (!is_in_region(ctx, region) && region->premises.count) {
        Inquiry *anywhere = open_inquiry(
            ctx, expr_node(ctx, SV_AND, region->premises.items, region->premises.count), UINT32_MAX);
        if (anywhere)
            (void)inquire(anywhere, expr_bool(ctx, true));
    }
    if (sample_points_near(&hunt->exploration, hunt->condition, options->seed ? options->seed : 1,
                           options->draws ? options->draws : DEFAULT_DRAWS))
        hunt->outcome = HAS_POINT;
    return true;
}

/* A way that meets a limit gives up, and leaves the question to the next. Each returns whether its point may
 * not be the smallest. */
static void hunt_in_region(Context *ctx, Hunt *hunt) {
    static bool (*const ways[])(Context *, void *) = {try_few_points, solve, try_all_points, sample};
    bool may_shrink = false;
    for (size_t i = 0; i < COUNT_OF(ways) && hunt->outcome == GAVE_UP; i++)
        may_shrink = holds_within_limits(ctx, ways[i], hunt);
    ctx->fuel = ctx->options.fuel;
    if (hunt->outcome == HAS_POINT && may_shrink)
        shrink(ctx, hunt);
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

/* ---- The report ---- */

typedef VEC(sv_definition) Definitions;

static void describe_table(Context *ctx, Expr *table, Exprs parts, Definitions *point) {
    Cells cells = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *part = parts.items[i];
        Cell cell;
        if (part->kind == SV_LOOKUP && part->operands[0] == table &&
            evaluate_at_point(ctx, part->operands[1], &cell.index) &&
            evaluate_at_point(ctx, part, &cell.value))
            cells_insert(ctx, &cells, cell);
    }
    for (uint32_t i = 0; i < cells.count; i++)
        VEC_PUSH(ctx, *point,
                 {expr_binary(ctx, SV_LOOKUP, table, expr_int(ctx, cells.items[i].index)),
                  expr_int(ctx, cells.items[i].value)});
}

sv_definitions describe_point(Context *ctx, Exprs symbols, Exprs readers) {
    Definitions point = {0};
    Exprs parts = subexpressions_of(ctx, readers);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Num value = NUM(0);
        if (table_of(symbols.items[i]))
            describe_table(ctx, symbols.items[i], parts, &point);
        else if (evaluate_at_point(ctx, in_declared_symbols(ctx, symbols.items[i]), &value))
            VEC_PUSH(ctx, point, {symbols.items[i], expr_int(ctx, value)});
    }
    return (sv_definitions){point.items, point.count};
}

/* A fused variable takes the place of the one whose name it has. */
static sv_definitions point_of(Context *ctx, Region *region, Expr *condition) {
    Exprs asked = {0};
    expr_collect_symbols(ctx, expand_definitions(ctx, condition), &asked);
    for (Expr **symbol = region->symbols.items;
         condition->has_local && symbol < region->symbols.items + region->symbols.count; symbol++)
        for (uint32_t k = 0; k < asked.count; k++)
            *symbol = asked.items[k]->symbol->namesake == *symbol ? asked.items[k] : *symbol;
    VEC_PUSH(ctx, region->premises, in_declared_symbols(ctx, condition));
    return describe_point(ctx, region->symbols, region->premises);
}

/* A table's shape ties it to its sizes, but they do not lead to it. NULL if the region has gained none. */
static Expr *with_other_tables(Context *ctx, Expr *condition, const Region *region, const WordSet *tied) {
    Expr *wider = condition;
    for (uint32_t i = 0; i < region->symbols.count; i++) {
        Expr *table = region->symbols.items[i];
        if (table_of(table) && !set_has(tied, (uintptr_t)table))
            wider = expr_binary(ctx, SV_AND, wider, expr_binary(ctx, SV_EQ, table, table));
    }
    return wider == condition ? NULL : wider;
}

sv_finding find_witness(Context *ctx, Expr *condition, const sv_check_options *options) {
    Hunt hunt = {in_declared_symbols(ctx, condition), options, open_inquiry(ctx, condition, UINT32_MAX),
                 .outcome = GAVE_UP};
    if (!hunt.inquiry)
        return (sv_finding){.verdict = SV_UNKNOWN};
    Region *region = region_of(hunt.inquiry);
    hunt.exploration = (Exploration){ctx, region, meets_condition, hunt.condition, 0};
    hunt_in_region(ctx, &hunt);
    WordSet tied = {0};
    for (uint32_t i = 0; i < region->symbols.count; i++)
        set_add(ctx, &tied, (uintptr_t)region->symbols.items[i]);
    if (hunt.outcome == HAS_POINT)
        hunt.outcome = meet_other_premises(ctx, region);
    if (hunt.outcome == HAS_POINT && holds_within_limits(ctx, is_witness, &hunt))
        return (sv_finding){.verdict = SV_REFUTED, .at = point_of(ctx, region, condition)};
    Expr *wider = hunt.outcome == HAS_POINT ? with_other_tables(ctx, condition, region, &tied) : NULL;
    if (wider)
        return find_witness(ctx, wider, options);
    return (sv_finding){.verdict = hunt.outcome == NO_POINT ? SV_PROVED : SV_UNKNOWN,
                        .points = hunt.exploration.count};
}
