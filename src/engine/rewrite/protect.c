/* Makes an expression safe to compute anywhere: a divisor that may be 0 becomes 1 there, and any other
 * operation is 0 outside its domain. */
#include <string.h>

#include "core/set.h"
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"

typedef struct {
    Table images;
    bool is_eager;   /* the host computes every operand, so no `Where` protects one */
    bool has_failed; /* and so only a division can be protected */
    WordSet natural; /* then the divisors that are never negative, also where that host would fail */
} Protection;

static bool is_shown(Context *ctx, Expr *bypass, Expr *claim) {
    return poly_is(normal_condition(ctx, unless_bypassed(ctx, bypass, claim)), 1);
}

static bool compares_with_zero(Context *ctx, Expr *bypass, Expr *value, sv_kind relation) {
    return is_shown(ctx, bypass, expr_binary(ctx, relation, value, expr_int(ctx, NUM(0))));
}

static Expr *nonzero_divisor(Context *ctx, const Protection *protection, Expr *bypass, const Expr *written,
                             Expr *divisor) {
    if (compares_with_zero(ctx, bypass, divisor, SV_NE))
        return divisor;
    Expr *one = expr_int(ctx, NUM(1));
    if (protection->is_eager ? set_has(&protection->natural, (uintptr_t)written)
                             : compares_with_zero(ctx, bypass, divisor, SV_GE))
        return expr_binary(ctx, SV_MAX, divisor, one);
    return expr_where(ctx, expr_binary(ctx, SV_EQ, divisor, expr_int(ctx, NUM(0))), one, divisor);
}

/* Operands come first, because a proof says nothing about the points where its claim is undefined. */
static Expr *protect(Context *ctx, Protection *protection, Expr *expr, Expr *bypass) {
    if (expr->count == 0)
        return expr;
    Expr **image = NOTE_FOR(ctx, &protection->images, expr, bypass, Expr *);
    if (*image)
        return *image;
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    memcpy(operands, expr->operands, expr->count * sizeof(Expr *));
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] =
            protect(ctx, protection, expr->operands[i],
                    protection->is_eager ? NULL : bypass_of_operand(ctx, bypass, expr->kind, operands, i));
    if (expr_is_division(expr))
        operands[1] = nonzero_divisor(ctx, protection, bypass, expr->operands[1], operands[1]);
    *image = expr_node(ctx, expr->kind, operands, expr->count);
    Expr *domain = expr_is_division(expr) ? NULL : domain_of(ctx, *image);
    if (domain && !is_shown(ctx, bypass, domain)) {
        *image = expr_where(ctx, domain, *image, expr_int(ctx, NUM(0)));
        protection->has_failed = true;
    }
    return *image;
}

Expr *protect_divisors(Context *ctx, Expr *expr) {
    return protect(ctx, &(Protection){0}, expr, NULL);
}

/* ---- Hosts that compute every operand ---- */

static bool may_skip_a_partial_operation(Context *ctx, Exprs parts) {
    Exprs skippable = {0};
    for (uint32_t i = 0; i < parts.count; i++)
        for (uint32_t k = 1; k < parts.items[i]->count && has_trait(parts.items[i]->kind, IS_LAZY); k++)
            VEC_PUSH(ctx, skippable, parts.items[i]->operands[k]);
    skippable = subexpressions_of(ctx, skippable);
    for (uint32_t i = 0; i < skippable.count; i++)
        if (domain_of(ctx, skippable.items[i]))
            return true;
    return false;
}

static WordSet natural_divisors_of(Context *ctx, Expr *expr) {
    WordSet natural = {0};
    Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *part = parts.items[i];
        if (expr_is_division(part) && domain_of(ctx, part) &&
            compares_with_zero(ctx, NULL, part->operands[1], SV_GE))
            set_add(ctx, &natural, (uintptr_t)part->operands[1]);
    }
    return natural;
}

/* The domains of the query hold only in such a host. So they may say that a divisor needs no guard, but must
 * not shape one: the answer has to be right in every host. */
Expr *protect_like(Context *ctx, Expr *answer, Expr *query) {
    Protection protection = {.is_eager = true};
    Exprs parts = subexpressions_of(ctx, (Exprs){&query, 1, 1});
    FactState mark = facts_open_case(ctx);
    protection.natural = natural_divisors_of(ctx, answer);
    bool is_ever_safe = true;
    for (uint32_t i = 0; i < parts.count && is_ever_safe; i++) {
        Expr *domain = domain_of(ctx, parts.items[i]);
        *NOTE_FOR(ctx, &protection.images, parts.items[i], NULL, Expr *) = parts.items[i];
        is_ever_safe = !domain || (!has_zero_divisor(ctx, parts.items[i]) && assume_expr(ctx, domain));
    }
    Expr *safe = is_ever_safe ? protect(ctx, &protection, answer, NULL) : answer;
    facts_restore(ctx, mark);
    return protection.has_failed ? NULL : safe;
}

/* Rules take an arm's condition as a fact, and so may strip the guard off a divisor. */
Expr *safe_answer(Context *ctx, Expr *answer, Expr *query) {
    if (answer == query || !answer->has_lazy ||
        !may_skip_a_partial_operation(ctx, subexpressions_of(ctx, (Exprs){&answer, 1, 1})))
        return answer;
    Expr *safe = protect_like(ctx, answer, query);
    return safe == answer ? answer : safe ? cheaper_of(ctx, query, safe) : query;
}
