/* Moves what depends on sizes alone out of the loops. It is then computed at every launch, also at sizes
 * where the kernel would never have come to it, and must not overflow there. */
#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "core/walk.h"
#include "engine/engine.h"

typedef struct {
    bool varies;     /* it uses a loop variable or an `int` */
    Expr *images[2]; /* where every step evaluates it, and where only some may */
} Piece;

typedef struct {
    Context *ctx;
    Table parts;
    Expr *has_steps; /* a condition on sizes; NULL if there is none that says so */
    Reach launch;    /* what is computed even so: the extents and the sizes */
} Hoisting;

static Piece *part_of(Hoisting *hoisting, const Expr *expr) {
    return NOTE_FOR(hoisting->ctx, &hoisting->parts, expr, NULL, Piece);
}

static void mark_varying(Hoisting *hoisting, Exprs roots) {
    Exprs all = subexpressions_of(hoisting->ctx, roots);
    for (uint32_t i = 0; i < all.count; i++) {
        Expr *expr = all.items[i];
        Piece *part = part_of(hoisting, expr);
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

/* The precomputed size for an expression of sizes, or NULL if it has to stay where it is. */
static Expr *size_for(Hoisting *hoisting, Expr *value, bool may_be_skipped) {
    Context *ctx = hoisting->ctx;
    leave_loops(ctx);
    bool is_always_needed = !may_be_skipped && hoisting->has_steps && hoisting->has_steps->kind == SV_TRUE;
    if (is_always_needed || is_within_reach(ctx, &hoisting->launch, value, false))
        return precomputed_size_for(ctx, value);
    if (may_be_skipped || !hoisting->has_steps)
        return NULL;
    return precomputed_size_for(ctx, expr_where(ctx, hoisting->has_steps, value, expr_int(ctx, NUM(0))));
}

/* `expr` with `invariant` in the place of the first of the operands that it gathers. */
static Expr *regrouped(Hoisting *hoisting, const Expr *expr, Expr *invariant) {
    Exprs operands = {0};
    for (uint32_t i = 0; i < expr->count; i++) {
        bool varies = part_of(hoisting, expr->operands[i])->varies;
        if (varies || invariant)
            VEC_PUSH(hoisting->ctx, operands, varies ? expr->operands[i] : invariant);
        invariant = varies ? invariant : NULL;
    }
    return expr_node(hoisting->ctx, expr->kind, operands.items, operands.count);
}

/* Another order has other partial results. */
static bool may_regroup(Hoisting *hoisting, Expr *expr, Expr *invariant) {
    Context *ctx = hoisting->ctx;
    Reach reach = reach_of(ctx, &expr, 1);
    reach.most_load = 1;
    enter_loops(ctx);
    return is_within_reach(ctx, &reach, regrouped(hoisting, expr, invariant), true);
}

static Expr *hoist(Hoisting *hoisting, Expr *expr, bool may_be_skipped);

static Expr *hoist_operands(Hoisting *hoisting, Expr *expr, bool may_be_skipped) {
    Context *ctx = hoisting->ctx;
    Expr *invariant = part_of(hoisting, expr)->varies ? invariant_operands(hoisting, expr) : NULL;
    Expr *size = invariant && may_regroup(hoisting, expr, invariant)
                     ? size_for(hoisting, invariant, may_be_skipped)
                     : NULL;
    if (size)
        expr = regrouped(hoisting, expr, size);
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] =
            hoist(hoisting, expr->operands[i], may_be_skipped || (i > 0 && has_trait(expr->kind, IS_LAZY)));
    return expr_node(ctx, expr->kind, operands, expr->count);
}

/* A size cannot stand for a condition, and the negation in a - b is no operation of its own. */
static Expr *hoist(Hoisting *hoisting, Expr *expr, bool may_be_skipped) {
    if (expr->count == 0)
        return expr;
    Piece *part = part_of(hoisting, expr);
    Expr **image = &part->images[may_be_skipped];
    if (!*image && !part->varies && !expr_is_condition(expr) && expr->kind != SV_NEG)
        *image = size_for(hoisting, expr, may_be_skipped);
    if (!*image)
        *image = hoist_operands(hoisting, expr, may_be_skipped);
    return *image;
}

static Expr *condition_for_steps(Context *ctx, Exprs extents) {
    Exprs open = {0};
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; i < extents.count; i++) {
        Expr *has_step = expr_binary(ctx, SV_GT, extents.items[i], expr_int(ctx, NUM(0)));
        if (!holds(ctx, has_step, FOR_A_RULE))
            VEC_PUSH(ctx, open, has_step);
    }
    facts_restore(ctx, mark);
    Expr *all = open.count ? expr_node(ctx, SV_AND, open.items, open.count) : expr_bool(ctx, true);
    return has_only_sizes(ctx, all) ? all : NULL;
}

/* The extents and the symbols that use sizes alone. */
static Exprs computed_at_launch(Hoisting *hoisting, Exprs extents, Exprs indices) {
    Context *ctx = hoisting->ctx;
    Exprs found = {0};
    Exprs parts = subexpressions_of(ctx, indices);
    for (uint32_t i = 0; i < parts.count; i++)
        if (is_size_symbol(parts.items[i]))
            VEC_PUSH(ctx, found, parts.items[i]);
    for (uint32_t i = 0; i < extents.count; i++)
        if (!part_of(hoisting, extents.items[i])->varies)
            VEC_PUSH(ctx, found, extents.items[i]);
    return found;
}

void hoist_sizes(Context *ctx, Exprs extents, Exprs indices) {
    Hoisting hoisting = {.ctx = ctx, .has_steps = expr_bool(ctx, true)};
    mark_varying(&hoisting, extents);
    mark_varying(&hoisting, indices);
    Expr *has_steps = condition_for_steps(ctx, extents);
    Exprs given = computed_at_launch(&hoisting, extents, indices);
    hoisting.launch = reach_of(ctx, given.items, given.count);
    for (uint32_t i = 0; i < extents.count; i++)
        extents.items[i] = hoist(&hoisting, extents.items[i], false);
    hoisting.has_steps = has_steps;
    for (uint32_t i = 0; i < indices.count; i++)
        indices.items[i] = hoist(&hoisting, indices.items[i], false);
}
