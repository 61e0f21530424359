/* Bounds in terms of the sizes. Each is a guess, which is kept if it is proved. */
#include "core/walk.h"
#include "engine/facts/samples.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"
#include "engine/simplify/simplify.h"

enum { MOST_FACTS_TRIED = 8, LARGEST_GUESSED = 400 };

static Expr *end_by_parts(Context *ctx, Expr *expr, int side);

static Expr *constant_end(Context *ctx, Range range, int side) {
    Num end = side > 0 ? range.hi : range.lo;
    return num_is_finite(end) ? expr_int(ctx, end) : NULL;
}

static Expr *predecessor(Context *ctx, Expr *expr) {
    return expr ? expr_binary(ctx, SV_ADD, expr, expr_int(ctx, NUM(-1))) : NULL;
}

/* The side of operand `index` that takes the whole to `side`, if the operands keep their signs. */
static int side_of_operand(Context *ctx, Expr *expr, uint32_t index, int side) {
    if (expr->kind == SV_NEG || (expr->kind == SV_FLOORDIV && index == 1))
        return -side;
    for (uint32_t i = 0; i < expr->count && expr->kind == SV_MUL; i++)
        side *= i != index && num_sign(range_of(ctx, normalise(ctx, expr->operands[i])).hi) <= 0 ? -1 : 1;
    return side;
}

/* Interval arithmetic, with expressions for ends. */
static Expr *end_of_operation(Context *ctx, Expr *expr, int side) {
    if (expr->kind == SV_MOD || expr->kind == SV_SYMBOL) {
        Expr *limit = expr->count            ? expr->operands[1]
                      : is_loop_symbol(expr) ? expr->symbol->declaration->extent
                                             : NULL;
        return side > 0 && limit ? predecessor(ctx, end_by_parts(ctx, limit, 1)) : NULL;
    }
    bool is_where = expr->kind == SV_WHERE;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = is_where; i < expr->count; i++) {
        Expr *end = end_by_parts(ctx, expr->operands[i], side_of_operand(ctx, expr, i, side));
        if (end)
            VEC_PUSH(ctx, ctx->state.operands, end);
    }
    uint32_t found = ctx->state.operands.count - base;
    if (found == expr->count - is_where || (found > 0 && expr->kind == (side > 0 ? SV_MIN : SV_MAX)))
        return expr_from_stack(ctx, !is_where ? expr->kind : side > 0 ? SV_MAX : SV_MIN, base);
    ctx->state.operands.count = base;
    return NULL;
}

static Expr *end_by_parts(Context *ctx, Expr *expr, int side) {
    if (has_only_sizes(ctx, expr))
        return expr;
    if (expr->kind == SV_LOOKUP && table_of(expr->operands[0]))
        return table_of(expr->operands[0])->ends[side > 0];
    Expr *end = ctx->fuel-- > 0 && expr->kind != SV_ABS && expr->kind != SV_LOOKUP
                    ? end_of_operation(ctx, expr, side)
                    : NULL;
    return end ? end : constant_end(ctx, range_of(ctx, normalise(ctx, expr)), side);
}

/* Puts each loop, from the innermost, at the end that the samples favour. This sees what cancels. */
static Expr *end_at_a_corner(Context *ctx, Expr *expr, int side) {
    Exprs loops = scopes_of(ctx)->loops;
    for (uint32_t i = loops.count; i-- > 0 && expr->size <= LARGEST_GUESSED && has_fuel(ctx);) {
        Expr *ends[] = {expr_int(ctx, NUM(0)), predecessor(ctx, loops.items[i]->symbol->declaration->extent)};
        Expr *first = expr_substitute(ctx, expr, &loops.items[i], &ends[0], 1);
        Expr *last = expr_substitute(ctx, expr, &loops.items[i], &ends[1], 1);
        if (has_zero_divisor(ctx, first) || has_zero_divisor(ctx, last))
            return NULL;
        unsigned rise = samples_signs(ctx, normalise(ctx, expr_sub(ctx, last, first)));
        expr = rise & (side > 0 ? SV_POSITIVE : SV_NEGATIVE) ? last : first;
    }
    return expr;
}

typedef struct {
    Expr *expr, *best;
    int side;
    Exprs computed; /* what the kernel computes: the expression, the extents and the masks */
} Choice;

static bool is_beyond(Context *ctx, Expr *a, int side, Expr *b) {
    return holds(ctx, expr_binary(ctx, side > 0 ? SV_GE : SV_LE, a, b), FOR_A_COMPILER);
}

/* NULL if it uses more than sizes, or is too wide. 3*n - 3 may be where 3*(n - 1) is not. */
static Expr *narrow_guess(Context *ctx, const Choice *choice, Expr *guess) {
    Reach reach = reach_of(ctx, choice->computed.items, choice->computed.count);
    Expr *simplest = safe_answer(ctx, simplify_unbounded(ctx, guess), guess);
    if (!has_only_sizes(ctx, simplest))
        return NULL;
    if (is_within_reach(ctx, &reach, simplest, false))
        return simplest;
    guess = simplify_exactly(ctx, guess);
    return has_only_sizes(ctx, guess) && is_within_reach(ctx, &reach, guess, false) ? guess : NULL;
}

/* A later guess must be nowhere looser than the best. */
static void offer(Context *ctx, Choice *choice, Expr *guess) {
    if (!guess || has_zero_divisor(ctx, guess))
        return;
    Expr *defined = definedness_of(ctx, guess);
    if (defined && !holds(ctx, defined, FOR_A_COMPILER))
        return;
    guess = narrow_guess(ctx, choice, guess);
    if (guess && is_beyond(ctx, guess, choice->side, choice->expr) &&
        (!choice->best || (!is_beyond(ctx, guess, choice->side, choice->best) &&
                           is_beyond(ctx, choice->best, choice->side, guess))))
        choice->best = guess;
}

/* A mask such as `expr + 1 < n` gives a bound, once the two sides are moved. */
static void offer_facts(Context *ctx, Choice *choice) {
    const Premises *inner = &scopes_of(ctx)->inner;
    for (uint32_t i = inner->count, tried = 0; i-- > 0 && tried < MOST_FACTS_TRIED;) {
        Expr *fact = inner->items[i].expr;
        for (uint32_t k = 0; k < (fact->kind == SV_AND ? fact->count : 1); k++, tried++) {
            Expr *part = fact->kind == SV_AND ? fact->operands[k] : fact;
            if (!expr_is_comparison(part) || part->kind == SV_NE)
                continue;
            bool rises = part->kind == SV_GE || part->kind == SV_GT;
            Expr *room = expr_sub(ctx, part->operands[!rises], part->operands[rises]);
            room = part->kind == SV_LT || part->kind == SV_GT ? predecessor(ctx, room) : room;
            offer(ctx, choice,
                  choice->side > 0 ? expr_binary(ctx, SV_ADD, choice->expr, room)
                                   : expr_sub(ctx, choice->expr, room));
        }
    }
}

static bool choose_a_corner(Context *ctx, void *data) {
    Choice *choice = data;
    offer(ctx, choice, end_at_a_corner(ctx, choice->expr, choice->side));
    return true;
}

static bool choose_by_parts(Context *ctx, void *data) {
    Choice *choice = data;
    offer(ctx, choice, end_by_parts(ctx, choice->expr, choice->side));
    offer_facts(ctx, choice);
    return true;
}

/* A loose constant may pass a word that all the values fit in. Then the word's end may be proved instead. */
static Expr *constant_in_word(Context *ctx, Expr *expr, int side) {
    Expr *constant = constant_end(ctx, bound(ctx, expr, FOR_A_PERSON), side);
    Range word = exact_reach_of(ctx, &expr, 1).word;
    if (!constant || range_is_within((Range){constant->value, constant->value}, word))
        return constant;
    int passed = ctx->width == SV_WIDTH_OF_QUERY ? bits_overflowed_by(ctx, &expr, 1) : 0;
    word = passed == 64 ? RANGE_ALL : passed == 32 ? int64_interval(ctx) : word;
    if (range_is_within((Range){constant->value, constant->value}, word))
        return constant;
    Expr *end = constant_end(ctx, word, side);
    return is_beyond(ctx, end, side, expr) ? end : NULL;
}

Expr *bound_in_sizes(Context *ctx, Expr *expr, int side) {
    Choice choice = {simplify(ctx, expr), .side = side};
    const Premises *inner = &scopes_of(ctx)->inner;
    VEC_PUSH(ctx, choice.computed, expr);
    for (uint32_t i = 0; i < inner->count; i++)
        VEC_PUSH(ctx, choice.computed,
                 !is_declaration(inner->items[i]) ? inner->items[i].expr
                                                  : inner->items[i].expr->symbol->declaration->extent);
    FactState mark = facts_open_case(ctx);
    (void)holds_within_limits(ctx, choose_a_corner, &choice);
    (void)holds_within_limits(ctx, choose_by_parts, &choice);
    facts_restore(ctx, mark);
    Expr *constant = constant_in_word(ctx, expr, side);
    return !choice.best || (constant && is_beyond(ctx, choice.best, side, constant)) ? constant : choice.best;
}
