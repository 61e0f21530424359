/* Counts the steps of the loops, as an expression of the launch. */
#include "compiler/claims/steps.h"
#include "core/walk.h"

enum { MOST_MASKS = 8 };

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

static Expr *at_step(Context *ctx, Expr *expr, Expr *loop, Expr *step) {
    return expr_substitute(ctx, expr, &loop, &step, 1);
}

static Expr *subtracted_terms(Context *ctx, Expr *expr) {
    enter_loops(ctx);
    FactState mark = facts_open_case(ctx);
    Poly *p = normalise(ctx, expr);
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < p->count; i++)
        if (num_sign(p->terms[i].coefficient) < 0)
            sum_add_term(ctx, &sum, num_neg(ctx, p->terms[i].coefficient), p->terms[i].atom);
    Expr *terms = write_number(ctx, sum_finish(ctx, &sum));
    facts_restore(ctx, mark);
    return terms;
}

/* The value with every other loop at its first step. */
static Expr *start_of_run(Steps *steps, const Expr *loop) {
    Expr *start = steps->values.items[0];
    for (uint32_t i = 0; i < steps->loops.count; i++)
        if (steps->loops.items[i] != loop)
            start = at_step(steps->ctx, start, steps->loops.items[i], number(steps->ctx, 0));
    return start;
}

/* A negative extent is an empty loop. */
static Expr *length_of(Steps *steps, const Expr *loop) {
    Context *ctx = steps->ctx;
    Expr *extent = extent_of(ctx, loop);
    Expr *is_natural = expr_binary(ctx, SV_GE, extent, number(ctx, 0));
    if (extent->kind == SV_INT)
        return extent;
    if (!is_fixed_at_launch(ctx, extent) || !holds_at_each_launch(steps, is_natural))
        return expr_binary(ctx, SV_MAX, extent, number(ctx, 0));
    add_lemma(steps, expr_bool(ctx, true), is_natural);
    return extent;
}

/* The sum of f(i + 1) - f(i) over a loop is f(extent) - f(0). NULL unless `inner` is that difference. */
static Expr *telescoped(Steps *steps, Expr *inner, Expr *loop, Expr *f) {
    Context *ctx = steps->ctx;
    Expr *next = at_step(ctx, f, loop, expr_binary(ctx, SV_ADD, loop, number(ctx, 1)));
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    /* It must hold at every step of this loop, also where an inner one is empty. */
    leave_out_masks(steps, true);
    Expr *is_step = expr_binary(ctx, SV_AND, expr_binary(ctx, SV_GE, loop, number(ctx, 0)),
                                expr_binary(ctx, SV_LT, loop, extent_of(ctx, loop)));
    Expr *telescopes = expr_binary(ctx, SV_EQ, inner, expr_sub(ctx, next, f));
    bool holds = is_shown(
        steps, at_other_step(steps, expr_binary(ctx, SV_OR, expr_negate(ctx, is_step), telescopes), "'"));
    scopes_rewind(ctx, checkpoint);
    if (!holds)
        return NULL;
    add_lemma(steps, is_step, telescopes);
    return expr_sub(ctx, at_step(ctx, f, loop, length_of(steps, loop)),
                    at_step(ctx, f, loop, number(ctx, 0)));
}

static Expr *summed(Steps *steps, Expr *inner, Expr *loop) {
    Expr *sum = telescoped(steps, inner, loop, subtracted_terms(steps->ctx, inner));
    return sum ? sum : telescoped(steps, inner, loop, start_of_run(steps, loop));
}

/* An extent that depends on a loop may be negative, where it counts for too few steps; one such is harmless,
 * but not a product of two. */
Expr *count_without_masks(Steps *steps) {
    Context *ctx = steps->ctx;
    Exprs loops = steps->loops;
    Expr *count = number(ctx, 1);
    uint32_t dependent = 0;
    for (uint32_t i = loops.count; count && i-- > 0;) {
        Expr *extent = extent_of(ctx, loops.items[i]);
        bool is_fixed = is_fixed_at_launch(ctx, extent);
        if (!is_fixed && ++dependent > 1)
            return NULL;
        count = expr_uses(ctx, count, loops.items[i])
                    ? summed(steps, count, loops.items[i])
                    : expr_binary(ctx, SV_MUL, is_fixed ? length_of(steps, loops.items[i]) : extent, count);
    }
    return count && is_fixed_at_launch(ctx, count) ? count : NULL;
}

/* ---- Masks ----
 * Tiles cover a padded box, and the masks cut off the padding: each says that one coordinate is below its
 * limit. If the steps reach each point of the padded box once, the masks leave as many as the limits multiply
 * to. */

typedef struct {
    Exprs coordinates, limits, padded;
} Box;

/* The limit, rounded up to a whole number of steps of one of the loops that the coordinate uses. */
static Expr *padded_limit(Steps *steps, Expr *coordinate, Expr *limit) {
    Context *ctx = steps->ctx;
    for (uint32_t i = steps->loops.count; i-- > 0;) {
        Expr *tile = extent_of(ctx, steps->loops.items[i]);
        Expr *padded = expr_binary(ctx, SV_MUL, tile, expr_ceil_div(ctx, limit, tile));
        if (expr_uses(ctx, coordinate, steps->loops.items[i]) && is_fixed_at_launch(ctx, tile) &&
            is_shown(steps, expr_binary(ctx, SV_LT, coordinate, padded)))
            return padded;
    }
    return NULL;
}

static bool take_mask(Steps *steps, Box *box, Expr *mask) {
    Context *ctx = steps->ctx;
    for (uint32_t i = 0; mask->kind == SV_AND && i < mask->count; i++)
        if (!take_mask(steps, box, mask->operands[i]))
            return false;
    if (mask->kind == SV_AND)
        return true;
    if (is_shown(steps, mask)) {
        add_lemma(steps, is_a_step(steps, false), mask);
        return true;
    }
    if (!expr_is_comparison(mask) || mask->kind == SV_EQ || mask->kind == SV_NE ||
        box->limits.count == MOST_MASKS)
        return false;
    bool falls = mask->kind == SV_GT || mask->kind == SV_GE;
    Expr *coordinate = mask->operands[falls];
    Expr *limit = mask->operands[!falls];
    limit =
        mask->kind == SV_LE || mask->kind == SV_GE ? expr_binary(ctx, SV_ADD, limit, number(ctx, 1)) : limit;
    Expr *is_natural = expr_binary(ctx, SV_GE, coordinate, number(ctx, 0));
    Expr *padded = is_fixed_at_launch(ctx, limit) && is_shown(steps, is_natural)
                       ? padded_limit(steps, coordinate, limit)
                       : NULL;
    if (!padded)
        return false;
    add_lemma(steps, is_a_step(steps, false),
              expr_binary(ctx, SV_AND, is_natural, expr_binary(ctx, SV_LT, coordinate, padded)));
    VEC_PUSH(ctx, box->coordinates, coordinate);
    VEC_PUSH(ctx, box->limits, limit);
    VEC_PUSH(ctx, box->padded, padded);
    return true;
}

static Expr *product_of(Context *ctx, Exprs factors) {
    return factors.count ? expr_node(ctx, SV_MUL, factors.items, factors.count) : number(ctx, 1);
}

/* A loop that is no part of a mask is a coordinate as it stands. */
static bool take_free_loops(Steps *steps, Box *box) {
    Context *ctx = steps->ctx;
    Expr *masked = product_of(ctx, box->coordinates);
    for (uint32_t i = 0; i < steps->loops.count; i++) {
        Expr *loop = steps->loops.items[i];
        if (expr_uses(ctx, masked, loop))
            continue;
        if (!is_fixed_at_launch(ctx, extent_of(ctx, loop)))
            return false;
        VEC_PUSH(ctx, box->coordinates, loop);
        Expr *length = length_of(steps, loop);
        VEC_PUSH(ctx, box->limits, length);
        VEC_PUSH(ctx, box->padded, length);
    }
    return true;
}

static bool fills_padded_box(Steps *steps, const Box *box, Expr *unmasked) {
    Context *ctx = steps->ctx;
    Exprs needs = {0};
    for (uint32_t i = 0; i < box->limits.count; i++) {
        VEC_PUSH(ctx, needs, expr_binary(ctx, SV_GE, box->limits.items[i], number(ctx, 0)));
        VEC_PUSH(ctx, needs, expr_binary(ctx, SV_LE, box->limits.items[i], box->padded.items[i]));
    }
    VEC_PUSH(ctx, needs, expr_binary(ctx, SV_GE, unmasked, product_of(ctx, box->padded)));
    leave_out_masks(steps, true);
    add_lemma(steps, expr_bool(ctx, true), all_of(ctx, needs));
    for (uint32_t i = 0; i < needs.count; i++)
        if (!is_shown(steps, needs.items[i]))
            return false;
    return true;
}

static Expr *count_under_masks(Steps *steps, Expr *unmasked) {
    Box box = {0};
    leave_out_masks(steps, false);
    for (uint32_t i = 0; i < steps->premises.count; i++)
        if (steps->premises.items[i]->kind != SV_SYMBOL && !take_mask(steps, &box, steps->premises.items[i]))
            return NULL;
    if (box.limits.count == 0)
        return unmasked;
    bool is_box = take_free_loops(steps, &box) && is_shown_injective(steps, box.coordinates, false) &&
                  fills_padded_box(steps, &box, unmasked);
    return is_box ? product_of(steps->ctx, box.limits) : NULL;
}

Expr *count_with_masks(Steps *steps) {
    Context *ctx = steps->ctx;
    Expr *count = count_without_masks(steps);
    if (!count || steps->premises.count == steps->loops.count)
        return count;
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    count = count_under_masks(steps, count);
    scopes_rewind(ctx, checkpoint);
    return count;
}
