/* The premises that bear on a question, and points to try them at. */
#include <stdlib.h>

#include "core/lookup.h"
#include "engine/facts/samples.h"
#include "engine/points/points.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"

static void take_symbols(Context *ctx, Region *region, Expr *expr) {
    if (expr->kind == SV_INT || !set_add(ctx, &region->seen, (uintptr_t)expr))
        return;
    for (uint32_t i = 0; i < expr->count; i++)
        take_symbols(ctx, region, expr->operands[i]);
    if (table_of(expr))
        take_symbols(ctx, region, table_of(expr)->existence);
    if (expr->kind == SV_SYMBOL)
        VEC_PUSH(ctx, region->symbols, expr);
}

/* Outside the loops, only facts about sizes hold. A fused variable is told by the loops that it replaces. */
static void take_premise(Context *ctx, Region *region, Premise premise) {
    Expr *expr = premise.expr;
    bool is_loop = premise.kind == PREMISE_SYMBOL;
    if (!expr || (is_loop && expr->has_local) || !is_in_view(ctx, premise) ||
        !set_add(ctx, &region->seen, (uintptr_t)expr + 1))
        return;
    Expr *condition = in_declared_symbols(
        ctx, is_loop ? expr_binary(ctx, SV_LT, expr, expr->symbol->declaration->extent) : expr);
    VEC_PUSH(ctx, region->premises, condition);
    region->has_fact |= !is_loop;
    take_symbols(ctx, region, condition);
}

bool region_take(Context *ctx, Region *region, Expr *expr, uint32_t most) {
    take_symbols(ctx, region, expr);
    for (; region->closed < region->symbols.count; region->closed++) {
        Expr *symbol = region->symbols.items[region->closed];
        if (is_loop_symbol(symbol))
            take_premise(ctx, region, (Premise){symbol, .kind = PREMISE_SYMBOL});
        for (const Mention *mention = symbol->symbol->mentions; mention; mention = mention->next) {
            take_premise(ctx, region, mention->premise);
            if (region->premises.count > most)
                return false;
        }
    }
    return true;
}

void region_take_all(Context *ctx, Region *region) {
    const Premises *stated = &scopes_of(ctx)->stated;
    for (uint32_t i = 0; i < stated->count; i++)
        if (!is_declaration(stated->items[i]) || is_loop_symbol(stated->items[i].expr))
            take_premise(ctx, region, stated->items[i]);
}

static uint64_t rank_of(const Expr *symbol) {
    const Declaration *declaration = symbol->symbol->declaration;
    const Atom *atom = declaration ? declaration->atom : symbol->symbol->undeclared_atom;
    return (uint64_t)(declaration != NULL) << 32 | (uint32_t)atom->order;
}

static int compare_ranks(const void *a, const void *b) {
    uint64_t left = rank_of(*(Expr *const *)a);
    uint64_t right = rank_of(*(Expr *const *)b);
    return (left > right) - (left < right);
}

void region_sort(Context *ctx, Region *region) {
    for (uint32_t i = 0; i < region->symbols.count; i++)
        (void)atom_of_symbol(ctx, region->symbols.items[i]->symbol);
    if (region->symbols.count > 1)
        qsort((void *)region->symbols.items, region->symbols.count, sizeof(Expr *), compare_ranks);
}

static Num trial_value(Context *ctx, Expr *symbol, const void *unused) {
    (void)ctx;
    (void)unused;
    return symbol->symbol->trial_value;
}

bool evaluate_at_point(Context *ctx, Expr *expr, Num *value) {
    return expr_evaluate(ctx, expr, trial_value, NULL, value);
}

bool trace_at_point(Context *ctx, Expr *expr, Range *seen) {
    return expr_trace(ctx, expr, trial_value, NULL, seen);
}

bool is_true_at_point(Context *ctx, Expr *condition) {
    Num truth;
    return evaluate_at_point(ctx, condition, &truth) && !num_is(truth, 0);
}

bool go_to_sample(Context *ctx, Exprs symbols, int point) {
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (symbols.items[i]->kind != SV_SYMBOL)
            continue;
        Symbol *symbol = symbols.items[i]->symbol;
        int64_t value = atom_of_symbol(ctx, symbol)->samples[point];
        if (value == SAMPLE_UNKNOWN)
            return false;
        symbol->trial_value = num_from_int64(ctx, value);
    }
    return true;
}

bool table_size_at_point(Context *ctx, const Expr *table, TableSize *size) {
    return table_size_at(ctx, table_of(table), trial_value, NULL, size);
}

static bool is_table_allowed(Context *ctx, const Expr *table) {
    TableSize size;
    return is_true_at_point(ctx, table_of(table)->existence) && table_size_at_point(ctx, table, &size) &&
           do_cells_fit(ctx, cells_numbered(ctx, table->symbol->trial_value), size);
}

bool is_in_region(Context *ctx, const Region *region) {
    for (uint32_t i = 0; i < region->symbols.count; i++) {
        const Symbol *symbol = region->symbols.items[i]->symbol;
        if (table_of(symbol->expr) && !is_table_allowed(ctx, symbol->expr))
            return false;
        if (symbol->declaration &&
            !range_is_within((Range){symbol->trial_value, symbol->trial_value}, symbol->declaration->range))
            return false;
    }
    for (uint32_t i = 0; i < region->premises.count; i++)
        if (!is_true_at_point(ctx, region->premises.items[i]))
            return false;
    return true;
}

Point save_point(Context *ctx, Exprs symbols) {
    Point point = {symbols, NEW_ARRAY(ctx, Num, symbols.count)};
    for (uint32_t i = 0; i < symbols.count; i++)
        point.values[i] = symbols.items[i]->symbol->trial_value;
    return point;
}

void go_to_point(Point point) {
    for (uint32_t i = 0; i < point.symbols.count; i++)
        point.symbols.items[i]->symbol->trial_value = point.values[i];
}

Expr *pinned_here(Context *ctx, Exprs symbols) {
    Exprs pins = {0};
    for (uint32_t i = 0; i < symbols.count; i++) {
        Expr *symbol = symbols.items[i];
        if (!table_of(symbol))
            VEC_PUSH(ctx, pins, expr_binary(ctx, SV_EQ, symbol, expr_int(ctx, symbol->symbol->trial_value)));
    }
    return all_of(ctx, pins);
}
