/* The provers do better on a product of sizes than on one of quotients. So for a second try, each count of
 * tiles gets a name, and a size that is a multiple becomes a product. That excludes no point. */
#include <string.h>

#include "compiler/claims/claims.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { MOST_NAMED = 8, MOST_PREMISES_READ = 256 };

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

bool name_quotients(Context *ctx) {
    const Exprs *stated = &scopes_of(ctx)->stated;
    Exprs sources[2] = {{0}, {0}}; /* the facts, and the extents */
    for (uint32_t i = stated->count; i-- > 0 && i + MOST_PREMISES_READ >= stated->count;) {
        Expr *premise = stated->items[i];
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
