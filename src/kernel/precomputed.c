/* Precomputed sizes. Each is a declared size that the facts replace with its value, so no normal form and no
 * guard contains one. */
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "guards/guards.h"
#include "kernel/kernel.h"
#include "kernel/walk.h"
#include "rewrite/rewrite.h"
#include "rewrite/scopes.h"

/* Later facts may change the normal form of a value. So many of the newest values are normalised again. */
enum { MOST_VALUES_REVISITED = 32 };

typedef struct Size {
    Entry entry;
    sv_definition definition;
    const Declaration *declaration;
    const Poly *normal; /* of the value, when it was defined */
    const struct Size *older;
    uint32_t position; /* among those in scope, from 0 */
} Size;

/* The tables keep the sizes of scopes that have ended. */
typedef struct Precomputed {
    const Size *newest; /* on the trail */
    Table by_value, by_symbol;
    uint32_t names_tried;
} Precomputed;

static Precomputed *precomputed_of(Context *ctx) {
    if (!ctx->state.precomputed)
        ctx->state.precomputed = NEW(ctx, Precomputed);
    return ctx->state.precomputed;
}

static bool is_in_scope(const Size *size) {
    return size && size->definition.symbol->symbol->declaration == size->declaration;
}

static const Size **slot_of_symbol(Context *ctx, const Expr *symbol) {
    return NOTE_FOR(ctx, &precomputed_of(ctx)->by_symbol, symbol, NULL, const Size *);
}

static const Size *find_by_value(Context *ctx, const Poly *normal) {
    const Precomputed *all = precomputed_of(ctx);
    for (Entry *entry = table_chain(&all->by_value, normal->entry.hash); entry; entry = entry->next) {
        const Size *size = (const Size *)entry;
        if (size->normal == normal && is_in_scope(size))
            return size;
    }
    const Size *size = all->newest;
    for (int seen = 0; size && seen < MOST_VALUES_REVISITED && has_fuel(ctx); size = size->older, seen++)
        if (normalise(ctx, size->definition.value) == normal)
            return size;
    return NULL;
}

/* A name is never given twice, so an expression that outlives a scope cannot take on another value. */
static Expr *unused_name(Context *ctx) {
    for (;;) {
        const char *name = format_string(ctx, "ps%u", precomputed_of(ctx)->names_tried++);
        if (!symbol_find(ctx, name, strlen(name)))
            return expr_symbol(ctx, name, strlen(name));
    }
}

static Num declared_hint(Context *ctx, Expr *symbol, const void *unused) {
    (void)ctx;
    (void)unused;
    return symbol->symbol->declaration->hint;
}

static Expr *declare_with_value(Context *ctx, Expr *value, Poly *normal) {
    Declaration declaration = {
        .kind = SV_SIZE_SYMBOL, .range = range_of(ctx, normal), .origin = ctx->state.origin};
    declaration.has_hint =
        !first_without_hint(ctx, value) && expr_evaluate(ctx, value, declared_hint, NULL, &declaration.hint);
    Expr *symbol = unused_name(ctx);
    scopes_declare(ctx, symbol, &declaration);
    facts_edit(ctx, symbol->symbol->declaration->atom)->replacement = normal;
    return symbol;
}

static const Size *define(Context *ctx, Expr *value, Poly *normal) {
    Precomputed *all = precomputed_of(ctx);
    Expr *symbol = declare_with_value(ctx, value, normal);
    Size *size = NEW(ctx, Size);
    *size = (Size){.definition = {symbol, value},
                   .declaration = symbol->symbol->declaration,
                   .normal = normal,
                   .older = all->newest,
                   .position = all->newest ? all->newest->position + 1 : 0};
    table_insert(ctx, &all->by_value, &size->entry, normal->entry.hash);
    *slot_of_symbol(ctx, symbol) = size;
    facts_set(ctx, &all->newest, size);
    return size;
}

/* The value is computed before the loops, even if they are empty, so it gets no help from them. */
Expr *precomputed_size_for(Context *ctx, Expr *expr) {
    if (expr->count == 0)
        return expr;
    leave_loops(ctx);
    /* `expr` may come from an arm that is never chosen, where a zero divisor is no error. */
    FactState mark = facts_open_case(ctx);
    Expr *value = simplify(ctx, protect_divisors(ctx, simplify(ctx, expand_precomputed(ctx, expr))));
    Poly *normal = normalise(ctx, value);
    const Size *known = find_by_value(ctx, normal);
    facts_restore(ctx, mark);
    if (value->count == 0)
        return value;
    return (known ? known : define(ctx, value, normal))->definition.symbol;
}

static int by_position(const void *a, const void *b) {
    uint32_t left = (*(const Size *const *)a)->position;
    uint32_t right = (*(const Size *const *)b)->position;
    return (left > right) - (left < right);
}

sv_definitions precomputed_used_by(Context *ctx, Exprs exprs) {
    if (!precomputed_of(ctx)->newest)
        return (sv_definitions){0};
    Exprs parts = subexpressions_of(ctx, exprs);
    VEC(const Size *) used = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        const Size *size = parts.items[i]->kind == SV_SYMBOL ? *slot_of_symbol(ctx, parts.items[i]) : NULL;
        if (is_in_scope(size))
            VEC_PUSH(ctx, used, size);
    }
    if (used.count > 1)
        qsort((void *)used.items, used.count, sizeof(const Size *), by_position);
    sv_definition *items = NEW_ARRAY(ctx, sv_definition, used.count);
    for (uint32_t i = 0; i < used.count; i++)
        items[i] = used.items[i]->definition;
    return (sv_definitions){items, used.count};
}

sv_definitions precomputed_in_scope(Context *ctx) {
    const Size *newest = precomputed_of(ctx)->newest;
    size_t count = newest ? (size_t)newest->position + 1 : 0;
    sv_definition *items = NEW_ARRAY(ctx, sv_definition, count);
    for (const Size *size = newest; size; size = size->older)
        items[size->position] = size->definition;
    return (sv_definitions){items, count};
}

Expr *expand_precomputed(Context *ctx, Expr *expr) {
    sv_definitions used = precomputed_used_by(ctx, (Exprs){.items = &expr, .count = 1});
    Exprs symbols = {0};
    Exprs values = {0};
    for (size_t i = 0; i < used.count; i++) {
        VEC_PUSH(ctx, symbols, used.items[i].symbol);
        VEC_PUSH(ctx, values, used.items[i].value);
    }
    return used.count ? expr_substitute(ctx, expr, symbols.items, values.items, used.count) : expr;
}
