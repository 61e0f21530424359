#include "emit/emit.h"

#include <string.h>

#include "core/text.h"
#include "core/walk.h"
#include "emit/steps.h"
#include "engine/engine.h"

static void emit(Context *ctx, Text *text, Expr *expr, sv_language language, bool fits_32_bits) {
    /* Inside a case, a divisor that the facts make zero is no error: its arm may never be chosen. */
    FactState mark = facts_open_case(ctx);
    share_quotients(ctx, (Exprs){&expr, 1, 1}, true);
    text_add(ctx, text, code_of(&(Lowering){ctx, language, .fits_32_bits = fits_32_bits}, expr));
    facts_restore(ctx, mark);
}

void emit_expr(Context *ctx, Text *text, Expr *expr, sv_language language) {
    emit(ctx, text, expr, language, ctx->width == SV_WIDTH_32);
}

static void assume_bound(Context *ctx, Expr *symbol, sv_kind relation, Num bound) {
    if (num_is_finite(bound))
        (void)assume_expr(ctx, expr_binary(ctx, relation, symbol, expr_int(ctx, bound)));
}

/* A symbol of which nothing is known but the declared range of `symbol`. */
static Expr *stand_in_for(Context *ctx, const Symbol *symbol) {
    const char *name = format_string(ctx, "%c%s", STAND_IN_MARK, symbol->name);
    Expr *stand_in = expr_symbol(ctx, name, strlen(name));
    const Declaration *declaration = symbol->declaration;
    if (declaration) {
        bool is_loop = declaration->kind == SV_LOOP_SYMBOL;
        assume_bound(ctx, stand_in, SV_GE, is_loop ? NUM(0) : declaration->range.lo);
        assume_bound(ctx, stand_in, SV_LE, is_loop ? NUM_INFINITY : declaration->range.hi);
    }
    return stand_in;
}

static bool has_conditional_lookup(Context *ctx, Expr *expr) {
    Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->has_lookup && has_trait(parts.items[i]->kind, IS_LAZY))
            return true;
    return false;
}

void emit_without_facts(Context *ctx, Text *text, Expr *expr, sv_language language) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, expr, &symbols);
    Expr **stand_ins = NEW_ARRAY(ctx, Expr *, symbols.count);
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; i < symbols.count; i++)
        stand_ins[i] = stand_in_for(ctx, symbols.items[i]->symbol);
    /* The length of a table has no stand-in. */
    if (expr->has_lookup && language == SV_TRITON && has_conditional_lookup(ctx, expr))
        fail_on(ctx, expr, SV_ERROR_LIMIT,
                "a load under a condition needs the facts to be written in Triton");
    emit(ctx, text, expr_substitute(ctx, expr, symbols.items, stand_ins, symbols.count), language, false);
    facts_restore(ctx, mark);
}

const char *target_preamble(sv_language language) {
    return target_of(language)->preamble;
}
