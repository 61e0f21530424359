/* Precomputed sizes. Each is a declared size with a definition, so no normal form and no guard contains one.
 */
#include <stdlib.h>
#include <string.h>

#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "core/table.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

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

static void carry_over(void *fresh, const void *old) {
    ((Precomputed *)fresh)->names_tried = ((const Precomputed *)old)->names_tried;
}

static Precomputed *precomputed_of(Context *ctx) {
    static const Part part = {sizeof(Precomputed), carry_over};
    return state_of(ctx, &part);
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

static void declare_with_value(Context *ctx, Expr *symbol, Expr *value, Poly *normal, const char *origin) {
    Declaration declaration = {.kind = SV_SIZE_SYMBOL, .range = range_of(ctx, normal), .origin = origin};
    declaration.has_hint = evaluate_at_hints(ctx, value, &declaration.hint);
    declare_symbol(ctx, symbol, &declaration);
    state_premise(ctx, (Premise){symbol, .kind = PREMISE_SYMBOL});
    symbol->symbol->definition = value;
}

static void restate_size(Context *ctx, const Record *record);

static const Size *define(Context *ctx, Expr *symbol, Expr *value, Poly *normal, const char *origin) {
    Precomputed *all = precomputed_of(ctx);
    declare_with_value(ctx, symbol, value, normal, origin);
    Size *size = NEW(ctx, Size);
    *size = (Size){.definition = {symbol, value},
                   .declaration = symbol->symbol->declaration,
                   .normal = normal,
                   .older = all->newest,
                   .position = all->newest ? all->newest->position + 1 : 0};
    table_insert(ctx, &all->by_value, &size->entry, normal->entry.hash);
    *slot_of_symbol(ctx, symbol) = size;
    facts_set(ctx, &all->newest, size);
    scopes_record(ctx, (Record){.restate = restate_size, .data = size, .is_lasting = true});
    return size;
}

/* A fact that has ended with its scope may have kept a divisor from zero. */
static void restate_size(Context *ctx, const Record *record) {
    const Size *old = record->data;
    Expr *value = expr_import(ctx, old->definition.value);
    if (!has_only_sizes(ctx, value))
        return;
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    value = protect_divisors(ctx, value);
    Poly *normal = normalise(ctx, value);
    facts_restore(ctx, mark);
    (void)define(ctx, expr_import(ctx, old->definition.symbol), value, normal,
                 string_import(ctx, old->declaration->origin));
}

/* `expr` may come from an arm that is never chosen, where a zero divisor is no error. */
static Expr *size_for(Context *ctx, Expr *expr, bool simplifies) {
    if (expr->count == 0)
        return expr;
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    Expr *value = expand_definitions(ctx, expr);
    if (simplifies)
        value = simplify_exactly(ctx, protect_divisors(ctx, simplify_exactly(ctx, value)));
    Poly *normal = normalise(ctx, value);
    const Size *known = find_by_value(ctx, normal);
    facts_restore(ctx, mark);
    if (value->count == 0 || (!simplifies && !normal->count))
        return value->count ? expr_int(ctx, normal->constant) : value;
    return (known ? known : define(ctx, unused_name(ctx), value, normal, scopes_of(ctx)->origin))
        ->definition.symbol;
}

/* The value is computed before the loops, even if they are empty, so it gets no help from them. */
Expr *precomputed_size_for(Context *ctx, Expr *expr) {
    return size_for(ctx, expr, true);
}

Expr *precomputed_as_written(Context *ctx, Expr *expr) {
    return size_for(ctx, expr, false);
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
