/* Example values of sizes. */
#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "guards/guards.h"
#include "rewrite/rewrite.h"
#include "rewrite/scopes.h"
#include "text/print.h"

static bool is_size(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return symbol->symbol->declaration && symbol->symbol->declaration->kind == SV_SIZE_SYMBOL;
}

static bool has_hint(const Context *ctx, const Expr *symbol) {
    return is_size(ctx, symbol) && symbol->symbol->declaration->has_hint;
}

Expr *first_without_hint(Context *ctx, Expr *expr) {
    return expr_find_symbol_failing(ctx, expr, has_hint);
}

bool has_only_sizes(Context *ctx, Expr *expr) {
    return !expr_find_symbol_failing(ctx, expr, is_size);
}

void fail_without_hint(Context *ctx, const char *action, Expr *expr, Expr *symbol, Expr *settling) {
    const Declaration *declaration = symbol->symbol->declaration;
    const char *what = is_size(ctx, symbol) ? "has no hint" : "is not a size";
    Text message = {0};
    text_format(ctx, &message, "cannot %s `%.200s`: `%.60s`", action, expr_string(ctx, expr),
                symbol->symbol->name);
    if (declaration && declaration->origin)
        text_format(ctx, &message, ", declared at %.200s,", declaration->origin);
    text_format(ctx, &message, " %s", what);
    if (settling && !is_size(ctx, symbol))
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
    if (!is_size(ctx, symbol) || !query->fallback)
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

/* A size that may be shared, for as long as its declaration is in scope. */
typedef struct {
    Entry entry;
    Expr *symbol;
    const Declaration *declaration;
} Duck;

static Expr *find_duck(const Context *ctx, Num example) {
    for (Entry *entry = table_chain(&ctx->state.ducks, hash_mix(0, num_hash(example))); entry;
         entry = entry->next) {
        const Duck *duck = (const Duck *)entry;
        if (duck->symbol->symbol->declaration == duck->declaration &&
            num_equal(duck->declaration->hint, example))
            return duck->symbol;
    }
    return NULL;
}

static Expr *unused_symbol(Context *ctx) {
    for (;;) {
        const char *name = format_string(ctx, "s%u", ctx->state.allocated_sizes++);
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
                                  .origin = ctx->state.origin});
    if (duck) {
        Duck *entry = NEW(ctx, Duck);
        *entry = (Duck){.symbol = symbol, .declaration = symbol->symbol->declaration};
        table_insert(ctx, &ctx->state.ducks, &entry->entry, hash_mix(0, num_hash(example)));
    }
    return symbol;
}
