/* Moves what depends on sizes alone out of the loops. */
#include "guards/guards.h"
#include "kernel/kernel.h"
#include "kernel/walk.h"

typedef struct {
    bool varies; /* it uses a loop variable or an `int` */
    Expr *image;
} Part;

typedef struct {
    Context *ctx;
    Table parts;
} Hoisting;

static Part *part_of(Hoisting *hoisting, const Expr *expr) {
    return NOTE_FOR(hoisting->ctx, &hoisting->parts, expr, NULL, Part);
}

static void mark_varying(Hoisting *hoisting, Exprs roots) {
    Exprs all = subexpressions_of(hoisting->ctx, roots);
    for (uint32_t i = 0; i < all.count; i++) {
        Expr *expr = all.items[i];
        Part *part = part_of(hoisting, expr);
        part->varies = expr->kind == SV_SYMBOL && !has_only_sizes(hoisting->ctx, expr);
        for (uint32_t k = 0; k < expr->count; k++)
            part->varies |= part_of(hoisting, expr->operands[k])->varies;
    }
}

/* The operands that depend on sizes alone as one, if there are several and their order does not matter. */
static Expr *invariant_operands(Hoisting *hoisting, const Expr *expr) {
    if (expr->kind != SV_ADD && expr->kind != SV_MUL && expr->kind != SV_MIN && expr->kind != SV_MAX)
        return NULL;
    Exprs invariant = {0};
    for (uint32_t i = 0; i < expr->count; i++)
        if (!part_of(hoisting, expr->operands[i])->varies)
            VEC_PUSH(hoisting->ctx, invariant, expr->operands[i]);
    return invariant.count > 1 ? expr_node(hoisting->ctx, expr->kind, invariant.items, invariant.count)
                               : NULL;
}

static Expr *hoist(Hoisting *hoisting, Expr *expr);

static Expr *hoist_operands(Hoisting *hoisting, const Expr *expr) {
    Context *ctx = hoisting->ctx;
    Expr *invariant = invariant_operands(hoisting, expr);
    bool is_placed = false;
    Exprs operands = {0};
    for (uint32_t i = 0; i < expr->count; i++) {
        if (!invariant || part_of(hoisting, expr->operands[i])->varies) {
            VEC_PUSH(ctx, operands, hoist(hoisting, expr->operands[i]));
        } else if (!is_placed) {
            VEC_PUSH(ctx, operands, precomputed_size_for(ctx, invariant));
            is_placed = true;
        }
    }
    return expr_node(ctx, expr->kind, operands.items, operands.count);
}

/* A size cannot stand for a condition, and the negation in a - b is no operation of its own. */
static Expr *hoist(Hoisting *hoisting, Expr *expr) {
    if (expr->count == 0)
        return expr;
    Part *part = part_of(hoisting, expr);
    if (!part->image) {
        bool stays = part->varies || expr_is_condition(expr) || expr->kind == SV_NEG;
        part->image = stays ? hoist_operands(hoisting, expr) : precomputed_size_for(hoisting->ctx, expr);
    }
    return part->image;
}

void hoist_sizes(Context *ctx, Exprs exprs) {
    Hoisting hoisting = {.ctx = ctx};
    mark_varying(&hoisting, exprs);
    for (uint32_t i = 0; i < exprs.count; i++)
        exprs.items[i] = hoist(&hoisting, exprs.items[i]);
}
