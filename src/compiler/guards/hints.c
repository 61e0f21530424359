/* Example values of sizes. */
#include <string.h>

#include "compiler/guards/guards.h"
#include "core/table.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"
#include "syntax/print.h"

static bool has_hint(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return is_size_symbol(symbol) && symbol->symbol->declaration->has_hint;
}

Expr *first_without_hint(Context *ctx, Expr *expr) {
    return expr_find_symbol_failing(ctx, expr, has_hint);
}

void fail_without_hint(Context *ctx, const char *action, Expr *expr, Expr *symbol, Expr *settling) {
    const Declaration *declaration = symbol->symbol->declaration;
    const char *what = is_size_symbol(symbol) ? "has no hint" : "is not a size";
    Text message = {0};
    text_format(ctx, &message, "cannot %s `%.200s`: `%.60s`", action, expr_string(ctx, expr),
                symbol->symbol->name);
    if (declaration && declaration->origin)
        text_format(ctx, &message, ", declared at %.200s,", declaration->origin);
    text_format(ctx, &message, " %s", what);
    if (settling && !is_size_symbol(symbol))
        text_add(ctx, &message, ", and no guard on sizes was found that settles this");
    if (settling)
        text_format(ctx, &message, "; if it always holds, write `assume %.200s`", expr_string(ctx, settling));
    fail_on(ctx, symbol, SV_ERROR_NO_HINT, "%s", message.items);
}

typedef struct {
    Expr *whole;
    const Num *fallback;
} HintQuery;

static Num hint_of(Context *ctx, Expr *symbol, const void *data) {
    const HintQuery *query = data;
    if (has_hint(ctx, symbol))
        return symbol->symbol->declaration->hint;
    if (!is_size_symbol(symbol) || !query->fallback)
        fail_without_hint(ctx, "give a hint for", query->whole, symbol, NULL);
    Range range = range_of_atom(ctx, symbol->symbol->declaration->atom);
    return num_min(num_max(*query->fallback, range.lo), range.hi);
}

Num value_at_hints(Context *ctx, Expr *expr, const Num *fallback) {
    HintQuery query = {expr, fallback};
    if (first_without_hint(ctx, expr)) {
        leave_loops(ctx);
        expr = lowest_terms(ctx, expr); /* an equality may have given the size a value */
    }
    Num value;
    if (!expr_evaluate(ctx, expr, hint_of, &query, &value))
        fail_on(ctx, query.whole, SV_ERROR_DIVISION, "`%.200s` divides by zero at the hints",
                expr_string(ctx, query.whole));
    return value;
}

static Num varied_hint(Context *ctx, Expr *symbol, const void *data) {
    (void)ctx;
    const Variation *variation = data;
    return symbol == variation->size ? variation->value : symbol->symbol->declaration->hint;
}

bool evaluate_at_hints(Context *ctx, Expr *expr, Num *value) {
    return !first_without_hint(ctx, expr) &&
           expr_evaluate(ctx, expr, varied_hint, &(Variation){NULL, NUM(0)}, value);
}

typedef struct {
    Expr *condition;
    Variation variation;
} Probe;

static bool is_true_when_varied(Context *ctx, void *data) {
    const Probe *probe = data;
    Num truth;
    return expr_evaluate(ctx, probe->condition, varied_hint, &probe->variation, &truth) && !num_is(truth, 0);
}

/* A variation is our own choice, so it is no error if it makes a power too large to compute. */
bool holds_at(Context *ctx, Expr *condition, Variation variation) {
    Probe probe = {condition, variation};
    return variation.size ? holds_within_limits(ctx, is_true_when_varied, &probe)
                          : is_true_when_varied(ctx, &probe);
}

static bool is_refuted(Context *ctx, Expr *condition) {
    FactState mark = facts_open_case(ctx);
    bool is_false = !has_zero_divisor(ctx, condition) && ask(ctx, condition, FOR_A_RULE) == SV_REFUTED;
    facts_restore(ctx, mark);
    return is_false;
}

/* With the hints put in, what is left of a fact is judged by the declarations and the other facts. */
static bool is_broken_by_hints(Context *ctx, Expr *fact) {
    for (uint32_t i = 0; fact->kind == SV_AND && i < fact->count; i++)
        if (is_broken_by_hints(ctx, fact->operands[i]))
            return true;
    if (fact->kind == SV_AND || !has_only_sizes(ctx, fact))
        return false;
    if (!first_without_hint(ctx, fact))
        return !holds_at(ctx, fact, (Variation){NULL, NUM(0)});
    leave_loops(ctx);
    Exprs symbols = {0};
    expr_collect_symbols(ctx, fact, &symbols);
    Expr **values = NEW_ARRAY(ctx, Expr *, symbols.count);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Expr *value =
            has_hint(ctx, symbols.items[i]) ? symbols.items[i] : lowest_terms(ctx, symbols.items[i]);
        Num hint;
        values[i] = evaluate_at_hints(ctx, value, &hint) ? expr_int(ctx, hint) : symbols.items[i];
        if (values[i]->kind == SV_INT &&
            !range_is_within((Range){hint, hint}, symbols.items[i]->symbol->declaration->range))
            return true;
    }
    Expr *left = expr_substitute(ctx, fact, symbols.items, values, symbols.count);
    return left != fact && is_refuted(ctx, left);
}

Expr *fact_broken_by_hints(Context *ctx) {
    Scopes *scopes = scopes_of(ctx);
    bool is_inside = scopes->entered > 0;
    Expr *broken = NULL;
    while (!broken && scopes->true_at_hints < scopes->stated.count) {
        Premise premise = scopes->stated.items[scopes->true_at_hints];
        if (!is_declaration(premise) && premise.kind != PREMISE_MASK && is_broken_by_hints(ctx, premise.expr))
            broken = premise.expr;
        else
            scopes->true_at_hints++;
    }
    if (is_inside)
        enter_loops(ctx);
    return broken;
}

void check_hints(Context *ctx) {
    Expr *fact = fact_broken_by_hints(ctx);
    if (fact)
        fail_on(ctx, fact, SV_ERROR_CONTRADICTION, "cannot decide by the hints: they break the fact `%.200s`",
                expr_string(ctx, fact));
}

/* A size that may be shared, for as long as its declaration is in scope. */
typedef struct {
    Entry entry;
    Expr *symbol;
    const Declaration *declaration;
} Duck;

static Expr *find_duck(Context *ctx, Num example) {
    for (Entry *entry = table_chain(&guards_of(ctx)->ducks, hash_mix(0, num_hash(example))); entry;
         entry = entry->next) {
        const Duck *duck = (const Duck *)entry;
        if (duck->symbol->symbol->declaration == duck->declaration &&
            num_equal(duck->declaration->hint, example))
            return duck->symbol;
    }
    return NULL;
}

static void share_size(Context *ctx, Expr *symbol);

static void restate_duck(Context *ctx, const Record *record) {
    share_size(ctx, expr_import(ctx, record->subject));
}

static void share_size(Context *ctx, Expr *symbol) {
    Duck *duck = NEW(ctx, Duck);
    *duck = (Duck){.symbol = symbol, .declaration = symbol->symbol->declaration};
    table_insert(ctx, &guards_of(ctx)->ducks, &duck->entry, hash_mix(0, num_hash(duck->declaration->hint)));
    scopes_record(ctx, (Record){.restate = restate_duck, .subject = symbol});
}

static Expr *unused_symbol(Context *ctx) {
    for (;;) {
        const char *name = format_string(ctx, "s%u", guards_of(ctx)->allocated_sizes++);
        if (!symbol_find(ctx, name, strlen(name)))
            return expr_symbol(ctx, name, strlen(name));
    }
}

Expr *allocate_size(Context *ctx, Num example, bool duck) {
    if (duck && num_less(example, NUM(2)))
        return expr_int(ctx, example);
    Expr *symbol = duck ? find_duck(ctx, example) : NULL;
    if (symbol)
        return symbol;
    symbol = unused_symbol(ctx);
    scopes_declare(ctx, symbol,
                   &(Declaration){.kind = SV_SIZE_SYMBOL,
                                  .range = {NUM(duck ? 2 : 0), NUM_INFINITY},
                                  .has_hint = true,
                                  .hint = example,
                                  .origin = scopes_of(ctx)->origin});
    if (duck)
        share_size(ctx, symbol);
    return symbol;
}
