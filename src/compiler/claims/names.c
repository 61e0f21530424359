/* The names that `let` gives. The parser puts the value for a name, so only reports and answers know of them.
 */
#include "compiler/claims/claims.h"
#include "core/walk.h"
#include "engine/engine.h"

typedef struct Name {
    const struct Name *older;
    Expr *symbol, *value;
} Name;

typedef struct {
    const Name *newest; /* on the trail */
} Names;

static const Part names_part = {sizeof(Names), NULL};

static void restate_value(Context *ctx, const Record *record) {
    name_value(ctx, expr_import(ctx, record->subject), expr_import(ctx, (Expr *)record->data));
}

void name_value(Context *ctx, Expr *name, Expr *value) {
    Names *names = state_of(ctx, &names_part);
    Name *newest = NEW(ctx, Name);
    leave_loops(ctx);
    *newest = (Name){names->newest, name, value};
    facts_set(ctx, &names->newest, newest);
    facts_set(ctx, &name->symbol->alias, value);
    facts_set(ctx, &name->symbol->formula, NULL);
    scopes_record(ctx, (Record){.restate = restate_value, .subject = name, .data = value});
}

static void restate_formula(Context *ctx, const Record *record) {
    const Formula *old = record->data;
    name_formula(ctx, expr_import(ctx, record->subject),
                 (Formula){list_import(ctx, old->parameters), expr_import(ctx, old->body)});
}

void name_formula(Context *ctx, Expr *name, Formula formula) {
    Formula *own = NEW(ctx, Formula);
    *own = formula;
    leave_loops(ctx);
    facts_set(ctx, &name->symbol->formula, own);
    facts_set(ctx, &name->symbol->alias, NULL);
    scopes_record(ctx, (Record){.restate = restate_formula, .subject = name, .data = own});
}

bool has_names(const Context *ctx) {
    const Names *names = state_if_any(ctx, &names_part);
    return names && names->newest;
}

typedef VEC(const Name *) NameList;

/* Those that still have their meaning, and are operations in `expr`; oldest first. */
static NameList names_in(Context *ctx, Expr *expr) {
    const Names *names = state_if_any(ctx, &names_part);
    NameList used = {0};
    if (!has_names(ctx))
        return used;
    Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
    WordSet unnamed = {0};
    for (uint32_t i = 0; i < parts.count; i++)
        set_add(ctx, &unnamed, (uintptr_t)parts.items[i]);
    for (const Name *name = names->newest; name; name = name->older)
        if (name->symbol->symbol->alias == name->value && name->value->count &&
            set_has(&unnamed, (uintptr_t)name->value) && set_add(ctx, &unnamed, (uintptr_t)name->symbol + 1))
            VEC_PUSH(ctx, used, name);
    for (uint32_t i = 0; i < used.count / 2; i++) {
        const Name *first = used.items[i];
        used.items[i] = used.items[used.count - 1 - i];
        used.items[used.count - 1 - i] = first;
    }
    return used;
}

sv_definitions named_parts(Context *ctx, Expr *expr) {
    NameList names = names_in(ctx, expr);
    VEC(sv_definition) parts = {0};
    for (uint32_t i = 0; i < names.count; i++) {
        const Name *name = names.items[i];
        Num value;
        if (evaluate_at_point(ctx, in_declared_symbols(ctx, name->value), &value))
            VEC_PUSH(ctx, parts,
                     {name->symbol, expr_is_condition(name->value) ? expr_bool(ctx, num_is(value, 1))
                                                                   : expr_int(ctx, value)});
    }
    return (sv_definitions){parts.items, parts.count};
}

/* ---- Names in answers ---- */

/* A name that the query surely computes is defined and fits wherever the query does. */
static Table names_by_value(Context *ctx, NameList names, Expr *query) {
    Table by_value = {0};
    Reach reach = exact_reach_of(ctx, &query, 1);
    for (uint32_t i = 0; i < names.count; i++) {
        Expr *value = names.items[i]->value;
        if (expr_is_condition(value) || value == query)
            continue;
        *NOTE_FOR(ctx, &by_value, value, NULL, const Name *) = names.items[i];
        if (is_reached(ctx, &reach, value))
            *NOTE_FOR(ctx, &by_value, normalise(ctx, value), NULL, const Name *) = names.items[i];
    }
    return by_value;
}

Expr *with_names(Context *ctx, Expr *query, Expr *answer) {
    NameList names = names_in(ctx, query);
    if (names.count == 0)
        return answer;
    FactState mark = facts_open_case(ctx);
    Table by_value = names_by_value(ctx, names, query);
    Exprs parts = subexpressions_of(ctx, (Exprs){&answer, 1, 1});
    Exprs from = {0};
    Exprs to = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *part = parts.items[i];
        const Name *name = *NOTE_FOR(ctx, &by_value, part, NULL, const Name *);
        if (!name && part->count && !expr_is_condition(part))
            name = *NOTE_FOR(ctx, &by_value, normalise(ctx, part), NULL, const Name *);
        if (!name || cheaper_of(ctx, name->value, part) != name->value)
            continue;
        VEC_PUSH(ctx, from, part);
        VEC_PUSH(ctx, to, expr_temporary(ctx, name->symbol, name->value));
    }
    facts_restore(ctx, mark);
    return expr_substitute(ctx, answer, from.items, to.items, from.count);
}
