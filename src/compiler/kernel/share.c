/* Names the subexpressions that a kernel would compute more than once. A temporary is computed at every step,
 * so it is one that is defined and narrow enough everywhere, or one that the kernel computes at every step
 * anyway. */
#include <string.h>

#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { MANY_USES = 2 };

typedef struct {
    int uses; /* up to MANY_USES */
    bool may_be_undefined, is_always_evaluated, gets_a_name;
    Expr *image;
} Piece;

typedef struct {
    Context *ctx;
    Table parts;
    Reach reach;
    VEC(sv_definition) temporaries;
    WordSet symbols; /* of the kernel, whose names no temporary may take */
    uint32_t names_tried;
} Sharing;

static Piece *part_of(Sharing *sharing, const Expr *expr) {
    return NOTE_FOR(sharing->ctx, &sharing->parts, expr, NULL, Piece);
}

/* A fact about the loop variables may be a mask, and a temporary is computed in masked lanes too. */
static bool may_be_zero(Context *ctx, Expr *divisor) {
    return !has_only_sizes(ctx, divisor) || !shows_nonzero(ctx, normalise(ctx, divisor), FEW_GOALS);
}

static void note_definedness(Sharing *sharing, Expr *expr) {
    Piece *part = part_of(sharing, expr);
    for (uint32_t i = 0; i < expr->count; i++)
        part->may_be_undefined |= part_of(sharing, expr->operands[i])->may_be_undefined;
    if (expr_is_division(expr) && !part->may_be_undefined)
        part->may_be_undefined = may_be_zero(sharing->ctx, expr->operands[1]);
    else if (domain_of(sharing->ctx, expr))
        part->may_be_undefined = true;
}

static void add_uses(Piece *part, int uses, bool is_always_evaluated) {
    part->uses = part->uses + uses < MANY_USES ? part->uses + uses : MANY_USES;
    part->is_always_evaluated |= is_always_evaluated;
}

/* A symbol cannot stand for a condition, and the negation in a - b is no operation of its own. */
static bool deserves_a_name(Sharing *sharing, Expr *expr, const Piece *part) {
    return part->uses == MANY_USES && expr->count > 0 && !expr_is_condition(expr) && expr->kind != SV_NEG &&
           (part->is_always_evaluated ||
            (!part->may_be_undefined && is_within_reach(sharing->ctx, &sharing->reach, expr, false)));
}

/* All the users of `expr` have had their turn. */
static void pass_uses_to_operands(Sharing *sharing, Expr *expr) {
    Piece *part = part_of(sharing, expr);
    part->gets_a_name = deserves_a_name(sharing, expr, part);
    for (uint32_t i = 0; i < expr->count; i++)
        add_uses(part_of(sharing, expr->operands[i]), part->gets_a_name ? 1 : part->uses,
                 part->is_always_evaluated && (i == 0 || !has_trait(expr->kind, IS_LAZY)));
}

/* Temporaries are local to a kernel, so each kernel starts again at 0. */
Expr *new_temporary(Context *ctx, const char *prefix, uint32_t *number, const WordSet *taken, Expr *value) {
    for (;;) {
        const char *name = format_string(ctx, "%s%u", prefix, (*number)++);
        Expr *symbol = expr_symbol(ctx, name, strlen(name));
        if (!symbol->symbol->declaration && !symbol->symbol->mentions && !set_has(taken, (uintptr_t)symbol))
            return expr_temporary(ctx, symbol, value);
    }
}

static void rewrite_over_temporaries(Sharing *sharing, Expr *expr) {
    Context *ctx = sharing->ctx;
    Piece *part = part_of(sharing, expr);
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < expr->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, part_of(sharing, expr->operands[i])->image);
    part->image = expr->count ? expr_from_stack(ctx, expr->kind, base) : expr;
    if (part->gets_a_name) {
        Expr *symbol = new_temporary(ctx, "tmp", &sharing->names_tried, &sharing->symbols, part->image);
        VEC_PUSH(ctx, sharing->temporaries, {symbol, part->image});
        part->image = symbol;
    }
}

sv_definitions share_subexpressions(Context *ctx, Exprs exprs) {
    Sharing sharing = {.ctx = ctx, .reach = exact_reach_of(ctx, exprs.items, exprs.count)};
    Exprs all = subexpressions_of(ctx, exprs);
    enter_loops(ctx);
    for (uint32_t i = 0; i < all.count; i++) {
        note_definedness(&sharing, all.items[i]);
        if (all.items[i]->kind == SV_SYMBOL)
            set_add(ctx, &sharing.symbols, (uintptr_t)all.items[i]);
    }
    for (uint32_t i = 0; i < exprs.count; i++)
        add_uses(part_of(&sharing, exprs.items[i]), 1, true);
    for (uint32_t i = all.count; i-- > 0;)
        pass_uses_to_operands(&sharing, all.items[i]);
    for (uint32_t i = 0; i < all.count; i++)
        rewrite_over_temporaries(&sharing, all.items[i]);
    for (uint32_t i = 0; i < exprs.count; i++)
        exprs.items[i] = part_of(&sharing, exprs.items[i])->image;
    return (sv_definitions){sharing.temporaries.items, sharing.temporaries.count};
}
