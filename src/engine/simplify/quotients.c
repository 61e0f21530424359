/* The cost counts x // a % b and x // (a*b) as one quotient, but a machine shares a division only between
 * x // d and x % d. So all the divisions of one quotient are written with the operands of one of them. */
#include "core/set.h"
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/simplify/simplify.h"

typedef struct {
    Table carriers; /* for each quotient, a division that is computed at every step */
    Table images;
    Table *arms; /* the images of operands that may be skipped, each shared by itself */
    bool spells_remainders;
} Sharing;

static bool is_natural(Context *ctx, Expr *value) {
    return holds(ctx, expr_binary(ctx, SV_GE, value, expr_int(ctx, NUM(0))), FOR_A_COMPILER);
}

/* x // a // b is x // (a*b) unless b is negative. */
static Expr **carrier_of(Context *ctx, Sharing *sharing, Expr *division) {
    Expr *dividend = division->operands[0];
    Expr *divisor = division->operands[1];
    for (Expr *outer = division; dividend->kind == SV_FLOORDIV && is_natural(ctx, outer->operands[1]);) {
        outer = dividend;
        divisor = expr_binary(ctx, SV_MUL, outer->operands[1], divisor);
        dividend = outer->operands[0];
    }
    return NOTE_FOR(ctx, &sharing->carriers, normalise(ctx, dividend), normalise(ctx, divisor), Expr *);
}

/* A remainder is dearer to rewrite than a quotient, and a longer dividend leaves a smaller divisor. */
static bool is_better_carrier(const Expr *a, const Expr *b) {
    return a->kind != b->kind ? a->kind == SV_MOD : a->operands[0]->size > b->operands[0]->size;
}

/* It cannot be the source of a quotient that it is computed from. */
static bool holds_own_quotient(Context *ctx, Sharing *sharing, Expr *division, Expr **carrier) {
    Exprs parts = subexpressions_of(ctx, (Exprs){division->operands, 2, 2});
    for (uint32_t i = 0; i < parts.count; i++)
        if (expr_is_division(parts.items[i]) && carrier_of(ctx, sharing, parts.items[i]) == carrier)
            return true;
    return false;
}

static void choose_carriers(Context *ctx, Sharing *sharing, Expr *expr, WordSet *seen) {
    if (expr->count == 0 || !set_add(ctx, seen, (uintptr_t)expr))
        return;
    for (uint32_t i = 0; i < (has_trait(expr->kind, IS_LAZY) ? 1 : expr->count); i++)
        choose_carriers(ctx, sharing, expr->operands[i], seen);
    Expr **carrier = expr_is_division(expr) ? carrier_of(ctx, sharing, expr) : NULL;
    if (carrier && (!*carrier ||
                    (is_better_carrier(expr, *carrier) && !holds_own_quotient(ctx, sharing, expr, carrier))))
        *carrier = expr;
}

static Expr *shared(Context *ctx, Sharing *sharing, Expr *expr);

/* x % m is x - m*(x // m), whose values on the way stay below x if neither is negative. */
static Expr *by_carrier(Context *ctx, Sharing *sharing, Expr *division, Expr *const *operands) {
    Expr *carrier = *carrier_of(ctx, sharing, division);
    if (!carrier ||
        (carrier->operands[0] == division->operands[0] && carrier->operands[1] == division->operands[1]) ||
        (division->kind == SV_MOD && !(sharing->spells_remainders && is_natural(ctx, division->operands[0]) &&
                                       is_natural(ctx, division->operands[1]))))
        return NULL;
    Expr *dividend = shared(ctx, sharing, carrier->operands[0]);
    Expr *quotient = expr_binary(ctx, SV_FLOORDIV, dividend, shared(ctx, sharing, carrier->operands[1]));
    return division->kind == SV_FLOORDIV
               ? quotient
               : expr_sub(ctx, operands[0], expr_binary(ctx, SV_MUL, operands[1], quotient));
}

static Expr *shared_by_itself(Context *ctx, const Sharing *outer, Expr *arm) {
    Expr **image = NOTE_FOR(ctx, outer->arms, arm, NULL, Expr *);
    if (!*image) {
        Sharing sharing = {.arms = outer->arms, .spells_remainders = outer->spells_remainders};
        *image = arm;
        choose_carriers(ctx, &sharing, arm, &(WordSet){0});
        *image = sharing.carriers.count ? shared(ctx, &sharing, arm) : arm;
    }
    return *image;
}

static Expr *shared(Context *ctx, Sharing *sharing, Expr *expr) {
    Expr **image = expr->count && has_fuel(ctx) ? NOTE_FOR(ctx, &sharing->images, expr, NULL, Expr *) : &expr;
    if (*image)
        return *image;
    *image = expr; /* in case two carriers need each other */
    ctx->fuel--;
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] = shared(ctx, sharing, expr->operands[i]);
        if (i > 0 && has_trait(expr->kind, IS_LAZY))
            operands[i] = shared_by_itself(ctx, sharing, operands[i]);
    }
    Expr *rewritten = expr_is_division(expr) ? by_carrier(ctx, sharing, expr, operands) : NULL;
    return *image = rewritten ? rewritten : expr_node(ctx, expr->kind, operands, expr->count);
}

typedef struct {
    Exprs exprs;
    Exprs computed; /* divisions that are at hand, and so the carriers of their quotients */
    bool spells_remainders;
} Request;

static bool share_in_all(Context *ctx, void *data) {
    const Request *request = data;
    Sharing sharing = {.arms = &(Table){0}, .spells_remainders = request->spells_remainders};
    WordSet seen = {0};
    for (uint32_t i = 0; i < request->exprs.count; i++)
        choose_carriers(ctx, &sharing, request->exprs.items[i], &seen);
    for (uint32_t i = 0; i < request->computed.count; i++)
        *carrier_of(ctx, &sharing, request->computed.items[i]) = request->computed.items[i];
    for (uint32_t i = 0; i < request->exprs.count; i++)
        request->exprs.items[i] = shared(ctx, &sharing, request->exprs.items[i]);
    return true;
}

static void share(Context *ctx, Request request) {
    /* Inside a case, a divisor that is zero is no error: its arm may never be chosen. */
    FactState mark = facts_open_case(ctx);
    (void)holds_within_limits(ctx, share_in_all, &request);
    facts_restore(ctx, mark);
}

void share_quotients(Context *ctx, Exprs exprs, bool spells_remainders) {
    share(ctx, (Request){exprs, .spells_remainders = spells_remainders});
}

Expr *sharing_quotients_with(Context *ctx, Expr *expr, Exprs computed) {
    share(ctx, (Request){{&expr, 1, 1}, computed, true});
    return expr;
}
