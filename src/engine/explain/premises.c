/* Declarations and facts as plain conditions. */
#include <string.h>

#include "core/text.h"
#include "engine/explain/explain.h"
#include "engine/scopes/scopes.h"
#include "syntax/smt.h"

Expr *premise_condition(Context *ctx, Expr *premise) {
    if (premise->kind != SV_SYMBOL)
        return premise;
    const Declaration *declaration = premise->symbol->declaration;
    uint32_t base = ctx->state.operands.count;
    if (num_is_finite(declaration->range.lo))
        VEC_PUSH(ctx, ctx->state.operands,
                 expr_binary(ctx, SV_GE, premise, expr_int(ctx, declaration->range.lo)));
    if (num_is_finite(declaration->range.hi))
        VEC_PUSH(ctx, ctx->state.operands,
                 expr_binary(ctx, SV_LE, premise, expr_int(ctx, declaration->range.hi)));
    if (declaration->extent)
        VEC_PUSH(ctx, ctx->state.operands, expr_binary(ctx, SV_LT, premise, declaration->extent));
    return ctx->state.operands.count > base ? expr_from_stack(ctx, SV_AND, base) : expr_bool(ctx, true);
}

/* The lemmas of a claim have symbols of their own for the steps, with a mark that no user's name has. */
static bool is_outside_symbol(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return is_size_symbol(symbol) || table_of(symbol) ||
           symbol->symbol->name[strlen(symbol->symbol->name) - 1] == '\'';
}

const char *obligation_for(Context *ctx, const char *label, Expr *query, Expr *answer, bool is_guard) {
    bool is_outside_loops = is_guard && !expr_find_symbol_failing(ctx, query, is_outside_symbol);
    Text out = {0};
    SmtScript script = smt_begin(ctx, &out, label);
    const Premises *stated = &scopes_of(ctx)->stated;
    for (uint32_t i = 0; i < stated->count; i++)
        if (!is_outside_loops || holds_outside_loops(stated->items[i]) ||
            is_size_symbol(stated->items[i].expr))
            smt_assert(&script, smt_holds(&script, in_declared_symbols(
                                                       ctx, premise_condition(ctx, stated->items[i].expr))));
    query = in_declared_symbols(ctx, query);
    smt_assert(&script, smt_term(&script, query).defined);
    smt_finish(&script, smt_agrees(&script, query, in_declared_symbols(ctx, answer)));
    return out.items;
}
