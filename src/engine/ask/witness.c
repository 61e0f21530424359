/* A point to show to a person: it meets every premise, is as small as can be found, and has been evaluated.
 */
#include "core/bisect.h"
#include "engine/ask/methods.h"

enum { MOST_SYMBOLS_SHRUNK = 24, SHARE_OF_A_PROBE = 16 };

typedef struct {
    Inquiry *inquiry;
    Expr *sought; /* in the declared symbols */
    Expr *magnitude;
    Point best;
} Shrinking;

static bool is_witness(Context *ctx, void *data) {
    const Shrinking *shrinking = data;
    return is_in_region(ctx, region_of(shrinking->inquiry)) && is_true_at_point(ctx, shrinking->sought);
}

static bool finds_smaller(Context *ctx, Num *most, void *data) {
    Shrinking *shrinking = data;
    Expr *is_smaller = expr_binary(ctx, SV_LE, shrinking->magnitude, expr_int(ctx, *most));
    int64_t spared = grant_fuel(ctx, ctx->fuel / SHARE_OF_A_PROBE);
    Solvability outcome = inquire(shrinking->inquiry, is_smaller);
    (void)return_fuel(ctx, spared);
    if (outcome != HAS_POINT || !holds_within_limits(ctx, is_witness, data))
        return false;
    shrinking->best = save_point(ctx, shrinking->best.symbols);
    return evaluate_at_point(ctx, shrinking->magnitude, most);
}

/* Brings each symbol in turn as near to 0 as those before it allow. */
static void shrink(Context *ctx, Shrinking *shrinking) {
    Exprs symbols = region_of(shrinking->inquiry)->symbols;
    shrinking->best = save_point(ctx, symbols);
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2 < ctx->options.fuel ? ctx->fuel / 2 : ctx->options.fuel);
    inquiry_narrow(shrinking->inquiry, shrinking->sought);
    for (uint32_t i = 0; i < symbols.count && i < MOST_SYMBOLS_SHRUNK; i++) {
        Expr *symbol = symbols.items[i];
        if (table_of(symbol))
            continue;
        Range range = range_of_atom(ctx, atom_of_symbol(ctx, symbol->symbol));
        shrinking->magnitude = num_sign(range.lo) >= 0 ? symbol : expr_unary(ctx, SV_ABS, symbol);
        (void)least_value(ctx, num_abs(ctx, num_min(num_max(NUM(0), range.lo), range.hi)),
                          num_abs(ctx, shrinking->best.values[i]), finds_smaller, shrinking);
        inquiry_narrow(shrinking->inquiry,
                       expr_binary(ctx, SV_EQ, symbol, expr_int(ctx, shrinking->best.values[i])));
    }
    (void)return_fuel(ctx, spared);
    go_to_point(shrinking->best);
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
        Inquiry *inquiry = open_inquiry(ctx, region->premises.items[i], UINT32_MAX);
        Solvability outcome = inquiry ? inquire(inquiry, region->premises.items[i]) : GAVE_UP;
        if (outcome != HAS_POINT)
            return outcome;
    }
    region_sort(ctx, region);
    return HAS_POINT;
}

static sv_definitions point_of(Context *ctx, Region *region, Expr *condition) {
    VEC_PUSH(ctx, region->premises, in_declared_symbols(ctx, condition));
    return in_names_of(ctx, describe_point(ctx, region->symbols, region->premises), condition);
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

Witness witness_for(Context *ctx, Question *question) {
    Expr *condition = question->condition;
    Shrinking shrinking = {question->inquiry, .sought = in_declared_symbols(ctx, condition)};
    Region *region = region_of(question->inquiry);
    if (!question->is_least)
        shrink(ctx, &shrinking);
    WordSet tied = {0};
    for (uint32_t i = 0; i < region->symbols.count; i++)
        set_add(ctx, &tied, (uintptr_t)region->symbols.items[i]);
    Solvability outcome = meet_other_premises(ctx, region);
    if (outcome == HAS_POINT && holds_within_limits(ctx, is_witness, &shrinking))
        return (Witness){HAS_POINT, .at = point_of(ctx, region, condition)};
    Expr *wider = outcome == HAS_POINT ? with_other_tables(ctx, condition, region, &tied) : NULL;
    return wider
               ? find(ctx, wider, question->effort, question->options)
               : (Witness){outcome == NO_POINT ? NO_POINT : GAVE_UP, .points_tried = question->points_tried};
}
