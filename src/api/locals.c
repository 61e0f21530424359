/* Checks on expressions that hold the fused variables or the temporaries of a kernel. */
#include "api/boundary.h"
#include "core/set.h"

static Exprs symbols_of(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, expr, &symbols);
    return symbols;
}

/* Adds the loop variables that a fused one replaces. */
static void add_replaced(Context *ctx, const Expr *fused, WordSet *replaced) {
    Exprs members = symbols_of(ctx, fused->symbol->flat);
    for (uint32_t i = 0; i < members.count; i++) {
        Expr *member = members.items[i];
        if (is_loop_symbol(member) || member == fused->symbol->namesake)
            set_add(ctx, replaced, (uintptr_t)member);
        if (member->symbol->flat)
            add_replaced(ctx, member, replaced);
    }
}

/* A symbol of `symbols` that is replaced by another of them, or has the name of another; or NULL. */
static Expr *clashing_symbol(Context *ctx, Exprs symbols) {
    WordSet replaced = {0};
    WordSet names = {0};
    for (uint32_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->symbol->flat)
            add_replaced(ctx, symbols.items[i], &replaced);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Expr *symbol = symbols.items[i];
        if (set_has(&replaced, (uintptr_t)symbol) || !set_add(ctx, &names, (uintptr_t)symbol->symbol->name))
            return symbol;
    }
    return NULL;
}

/* Both as it is printed and as it is computed. */
static Expr *clash_in(Context *ctx, Expr *expr) {
    Expr *clash = expr->has_local ? clashing_symbol(ctx, symbols_of(ctx, expr)) : NULL;
    return clash || !expr->has_local ? clash
                                     : clashing_symbol(ctx, symbols_of(ctx, expand_definitions(ctx, expr)));
}

bool mixes_nests(Context *ctx, Expr *expr) {
    return clash_in(ctx, expr) != NULL;
}

Expr *checked_one_nest(Context *ctx, Expr *expr) {
    Expr *clash = clash_in(ctx, expr);
    if (clash)
        fail_on(
            ctx, clash, SV_ERROR_ARGUMENT,
            "`%.60s` belongs to other loops than the rest of this expression; reindex it, or enter the nest",
            clash->symbol->name);
    return expr;
}

Expr *namesake_in(Context *ctx, Expr *expr, Expr *symbol) {
    Exprs symbols = expr->has_local ? symbols_of(ctx, expr) : (Exprs){0};
    Expr *found = symbol;
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (symbols.items[i] == symbol)
            return symbol;
        found = symbols.items[i]->symbol->namesake == symbol ? symbols.items[i] : found;
    }
    return found;
}

Expr *checked_loop_of(Context *ctx, Expr *index, Expr *var) {
    var = namesake_in(ctx, index, checked_symbol(ctx, var));
    if (!is_loop_symbol(var))
        fail_on(ctx, var, SV_ERROR_ARGUMENT, "`%.60s` is not a loop variable", var->symbol->name);
    if (index->has_local || var->has_local)
        checked_one_nest(ctx, expr_node(ctx, SV_ADD, (Expr *[]){index, var}, 2));
    return var;
}

Expr *checked_formula(Context *ctx, Expr *formula) {
    formula = expand_definitions(ctx, checked(ctx, formula));
    Exprs loops = visible_loops(ctx);
    if (!formula->has_local && scopes_of(ctx)->hidden_loops == 0)
        return formula;
    Exprs symbols = symbols_of(ctx, formula);
    for (uint32_t i = 0; i < symbols.count; i++) {
        bool is_visible = !is_loop_symbol(symbols.items[i]) && !symbols.items[i]->has_local;
        for (uint32_t k = 0; k < loops.count && !is_visible; k++)
            is_visible = loops.items[k] == symbols.items[i];
        if (!is_visible)
            fail_on(ctx, symbols.items[i], SV_ERROR_ARGUMENT,
                    "`%.60s` is not one of the loops in scope; reindex the formula, or enter its nest",
                    symbols.items[i]->symbol->name);
    }
    return formula;
}
