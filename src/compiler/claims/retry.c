/* Second tries at a proof, under more facts that together exclude no point. */
#include <string.h>

#include "compiler/claims/claims.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { MOST_NAMED = 8, MOST_PREMISES_READ = 256, MOST_CASES = 1024 };

/* ---- Naming quotients ----
 * The provers do better on a product of sizes than on one of quotients. So each count of tiles gets a name,
 * and a size that is a multiple becomes a product. */

static Expr *size_for(Context *ctx, Expr *value, uint32_t number) {
    const char *name = format_string(ctx, "<quotient %u>", number);
    Expr *size = expr_symbol(ctx, name, strlen(name));
    Poly *normal = normalise(ctx, value);
    declare_symbol(ctx, size, &(Declaration){.kind = SV_SIZE_SYMBOL, .range = range_of(ctx, normal)});
    Samples samples = samples_of(ctx, normal);
    memcpy(size->symbol->declaration->atom->samples, samples.at, sizeof samples.at);
    return size;
}

static bool is_defined_quotient(Context *ctx, Expr *quotient) {
    Expr *defined = definedness_of(ctx, quotient);
    return has_only_sizes(ctx, quotient) && !has_zero_divisor(ctx, quotient) &&
           (!defined || decide(ctx, defined) == SV_PROVED);
}

/* The equality that names it; NULL if it needs no name. */
static Expr *naming_of_quotient(Context *ctx, Expr *quotient, uint32_t number) {
    if (quotient->kind != SV_FLOORDIV || !is_defined_quotient(ctx, quotient) ||
        !(normalise(ctx, quotient)->contents & HAS_QUOTIENT))
        return NULL;
    bool is_negated = num_sign(range_of(ctx, normalise(ctx, quotient)).hi) <= 0;
    Expr *count = is_negated ? expr_unary(ctx, SV_NEG, quotient) : quotient;
    return expr_binary(ctx, SV_EQ, size_for(ctx, count, number), count);
}

static Expr *naming_of_multiple(Context *ctx, Expr *remainder, uint32_t number) {
    if (remainder->kind != SV_MOD || !is_size_symbol(remainder->operands[0]) ||
        !is_defined_quotient(ctx, remainder) || !poly_is(normalise(ctx, remainder), 0))
        return NULL;
    Expr *count = size_for(ctx, expr_node(ctx, SV_FLOORDIV, remainder->operands, 2), number);
    return expr_binary(ctx, SV_EQ, remainder->operands[0],
                       expr_binary(ctx, SV_MUL, remainder->operands[1], count));
}

/* False if there is nothing to name. */
static bool name_quotients(Context *ctx) {
    const Premises *stated = &scopes_of(ctx)->stated;
    Exprs sources[2] = {{0}, {0}}; /* the facts, and the extents */
    for (uint32_t i = stated->count; i-- > 0 && i + MOST_PREMISES_READ >= stated->count;) {
        Expr *premise = stated->items[i].expr;
        VEC_PUSH(ctx, sources[is_loop_symbol(premise)],
                 is_loop_symbol(premise) ? premise->symbol->declaration->extent : premise);
    }
    uint32_t named = 0;
    for (int is_extent = 0; is_extent < 2; is_extent++) {
        Exprs parts = subexpressions_of(ctx, sources[is_extent]);
        for (uint32_t i = 0; i < parts.count && named < MOST_NAMED; i++) {
            ctx->fuel = ctx->options.fuel;
            leave_loops(ctx);
            Expr *naming = (is_extent ? naming_of_quotient : naming_of_multiple)(ctx, parts.items[i], named);
            if (naming)
                scopes_assume_unchecked(ctx, naming);
            named += naming != NULL;
        }
    }
    enter_loops(ctx);
    return named > 0;
}

/* ---- Fixing exponents ----
 * With a constant for each exponent, masks and shifts are remainders and quotients by constants. */

static Exprs exponents_in(Context *ctx, Expr *subject, bool takes_only_sizes) {
    Exprs sources = {0};
    Exprs counts = {0};
    Exprs symbols = {0};
    VEC_PUSH(ctx, sources, subject);
    for (uint32_t i = 0; i < scopes_of(ctx)->loops.count; i++)
        VEC_PUSH(ctx, sources, scopes_of(ctx)->loops.items[i]->symbol->declaration->extent);
    Exprs parts = subexpressions_of(ctx, sources);
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_POW2 || has_trait(parts.items[i]->kind, IS_SHIFT))
            VEC_PUSH(ctx, counts, parts.items[i]->operands[parts.items[i]->count - 1]);
    parts = subexpressions_of(ctx, counts);
    for (uint32_t i = 0; i < parts.count; i++)
        if (is_size_symbol(parts.items[i]) || (!takes_only_sizes && is_loop_symbol(parts.items[i])))
            VEC_PUSH(ctx, symbols, parts.items[i]);
    return symbols;
}

/* A size's range is taken outside the loops, which may be empty. */
static Range range_of_exponent(Context *ctx, Expr *symbol) {
    ctx->fuel = ctx->options.fuel;
    (is_size_symbol(symbol) ? leave_loops : enter_loops)(ctx);
    return range_of(ctx, normalise(ctx, symbol));
}

static bool holds_in_each_case(Context *ctx, Exprs exponents, uint32_t index, Retry retry) {
    if (index == exponents.count) {
        enter_loops(ctx);
        return retry.prove(ctx, retry.data);
    }
    Expr *symbol = exponents.items[index];
    Range range = range_of_exponent(ctx, symbol);
    bool holds = true;
    for (Num value = range.lo; holds && !num_less(range.hi, value); value = num_add(ctx, value, NUM(1))) {
        Checkpoint checkpoint = scopes_checkpoint(ctx);
        scopes_assume_unchecked(ctx, expr_binary(ctx, SV_EQ, symbol, expr_int(ctx, value)));
        holds = holds_in_each_case(ctx, exponents, index + 1, retry);
        scopes_rewind(ctx, checkpoint);
    }
    return holds;
}

static bool holds_for_each_exponent(Context *ctx, Retry retry) {
    Exprs exponents = exponents_in(ctx, retry.subject, retry.is_about_all_steps);
    Num cases = NUM(1);
    for (uint32_t i = 0; i < exponents.count && !num_less(NUM(MOST_CASES), cases); i++) {
        Range range = range_of_exponent(ctx, exponents.items[i]);
        cases = num_mul(ctx, cases, num_add(ctx, num_sub(ctx, range.hi, range.lo), NUM(1)));
    }
    return exponents.count > 0 && !num_less(NUM(MOST_CASES), cases) &&
           holds_in_each_case(ctx, exponents, 0, retry);
}

bool holds_at_second_try(Context *ctx, Retry retry) {
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    bool holds = name_quotients(ctx) && retry.prove(ctx, retry.data);
    scopes_rewind(ctx, checkpoint);
    return holds || holds_for_each_exponent(ctx, retry);
}
