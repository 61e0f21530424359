/* Guesses from the values at a few points that a part of an expression is something simpler, and has the full
 * procedure prove it. A guess that fails gives another point, which rules out further guesses. */
#include "core/walk.h"
#include "engine/facts/samples.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"
#include "engine/simplify/simplify.h"
#include "engine/solve/solve.h"

enum {
    MOST_POINTS = 16,
    LARGEST_REFINED = 400,
    LARGEST_WITH_PRODUCTS = 20,
    SHARE_OF_FUEL = 16,
    MOST_PREMISES = 24
};

/* Its value at each point at which it is evaluated. */
typedef struct {
    uint32_t known; /* a bit for each point */
    Num values[MOST_POINTS];
} Observations;

typedef struct {
    Context *ctx;
    Expr *whole;
    Effort effort;
    bool tries_products;
    Exprs parts;
    Table observations, images;
    uint32_t point_count;
    int64_t spared;   /* fuel */
    Inquiry *inquiry; /* once there is a guess */
} Refiner;

static Observations *observations_of(Refiner *refiner, const Expr *part) {
    return NOTE_FOR(refiner->ctx, &refiner->observations, part, NULL, Observations);
}

/* Evaluation leaves its value in each part that it comes to. */
static void observe(Refiner *refiner) {
    Num value;
    if (refiner->point_count == MOST_POINTS || !evaluate_at_point(refiner->ctx, refiner->whole, &value))
        return;
    for (uint32_t i = 0; i < refiner->parts.count; i++) {
        const Expr *part = refiner->parts.items[i];
        Observations *seen = observations_of(refiner, part);
        seen->known |= (uint32_t)(part->visit == refiner->whole->visit) << refiner->point_count;
        seen->values[refiner->point_count] = part->visit == refiner->whole->visit ? part->number : NUM(0);
    }
    refiner->point_count++;
}

/* ---- Guesses ---- */

static bool is_on_line(Context *ctx, const Observations *y, Num slope, const Observations *x, Num intercept) {
    for (uint32_t k = 0; k < MOST_POINTS; k++)
        if ((y->known >> k & 1) &&
            !num_equal(y->values[k], num_add(ctx, num_mul(ctx, slope, x->values[k]), intercept)))
            return false;
    return true;
}

/* slope*symbol + intercept, if the part has been on such a line so far. */
static Expr *line_through(Refiner *refiner, const Observations *y, Expr *symbol) {
    Context *ctx = refiner->ctx;
    const Observations *x = observations_of(refiner, symbol);
    int first = __builtin_ctz(y->known);
    for (int k = first + 1; k < MOST_POINTS && !(y->known & ~x->known); k++) {
        Num run = num_sub(ctx, x->values[k], x->values[first]);
        if (!(y->known >> k & 1) || num_is(run, 0))
            continue;
        Num slope = num_div(ctx, num_sub(ctx, y->values[k], y->values[first]), run);
        Num intercept = num_sub(ctx, y->values[first], num_mul(ctx, slope, x->values[first]));
        if (!is_on_line(ctx, y, slope, x, intercept))
            break;
        Expr *scaled = num_is(slope, 1) ? symbol : expr_binary(ctx, SV_MUL, expr_int(ctx, slope), symbol);
        return num_is(intercept, 0) ? scaled : expr_binary(ctx, SV_ADD, scaled, expr_int(ctx, intercept));
    }
    return NULL;
}

static bool is_hard(const Expr *expr) {
    return expr->count && (has_trait(expr->kind, IS_DIVISION | IS_CHOICE));
}

static Expr *guess_for(Refiner *refiner, Expr *part) {
    Context *ctx = refiner->ctx;
    const Observations *seen = observations_of(refiner, part);
    Num first = seen->known ? seen->values[__builtin_ctz(seen->known)] : NUM(0);
    if (is_on_line(ctx, seen, NUM(0), seen, first))
        return expr_is_condition(part) ? expr_bool(ctx, num_is(first, 1)) : expr_int(ctx, first);
    for (uint32_t i = 0; i < part->count && is_hard(part) && part->kind != SV_WHERE; i++)
        if (is_on_line(ctx, seen, NUM(1), observations_of(refiner, part->operands[i]), NUM(0)))
            return part->operands[i];
    Expr *line = NULL;
    for (uint32_t i = 0; i < refiner->parts.count && !line && !expr_is_condition(part); i++)
        if (refiner->parts.items[i]->kind == SV_SYMBOL)
            line = line_through(refiner, seen, refiner->parts.items[i]);
    return line;
}

/* NULL if no guess is proved. */
static Expr *proved_guess(Refiner *refiner, Expr *part, Expr *bypass) {
    Context *ctx = refiner->ctx;
    for (Expr *guess, *last = NULL; has_fuel(ctx) && (guess = guess_for(refiner, part)) && guess != last;
         last = guess) {
        if (!refiner->inquiry && !(refiner->inquiry = open_inquiry(ctx, refiner->whole, MOST_PREMISES)))
            break;
        Expr *agrees = !expr_is_condition(part) ? expr_binary(ctx, SV_EQ, part, guess)
                       : guess->kind == SV_TRUE ? part
                                                : expr_negate(ctx, part);
        Expr *differs = expr_negate(ctx, unless_bypassed(ctx, bypass, agrees));
        if (refiner->effort == FOR_A_PERSON && holds(ctx, expr_negate(ctx, differs), FOR_A_PERSON))
            return guess;
        inquiry_prepare(refiner->inquiry, differs);
        if (is_nonlinear(refiner->inquiry) && !refiner->tries_products)
            break;
        Solvability outcome = inquire(refiner->inquiry, differs);
        if (outcome != HAS_POINT)
            return outcome == NO_POINT ? guess : NULL;
        observe(refiner);
    }
    return NULL;
}

static Expr *refined(Refiner *refiner, Expr *expr, Expr *bypass) {
    Context *ctx = refiner->ctx;
    if (expr->count == 0 || (!expr_is_condition(expr) && !expr->has_hard))
        return expr;
    Expr **image = NOTE_FOR(ctx, &refiner->images, expr, bypass, Expr *);
    if (*image)
        return *image;
    /* A person's guess at the whole must leave fuel for its parts. */
    int64_t spared = grant_fuel(ctx, refiner->effort == FOR_A_PERSON ? ctx->fuel / 2 : ctx->fuel);
    *image = proved_guess(refiner, expr, bypass);
    ctx->is_held_back |= return_fuel(ctx, spared);
    if (*image)
        return *image;
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] = refined(refiner, expr->operands[i],
                              bypass_of_operand(ctx, bypass, expr->kind, expr->operands, i));
    return *image = expr_node(ctx, expr->kind, operands, expr->count);
}

/* ---- When to try ---- */

static bool has_no_fact(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    const Mention *mention = symbol->symbol->mentions;
    while (mention && is_declaration(mention->premise))
        mention = mention->next;
    return !mention;
}

static bool is_declared_plainly(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return !symbol->has_local && !symbol->symbol->definition;
}

static bool refine_whole(Context *ctx, void *data) {
    Refiner *refiner = data;
    refiner->parts = subexpressions_of(ctx, (Exprs){&refiner->whole, 1, 1});
    for (int point = 0; point < SAMPLE_COUNT; point++)
        if (is_sample_kept(ctx, point) && go_to_sample(ctx, refiner->parts, point))
            observe(refiner);
    refiner->whole = refined(refiner, refiner->whole, NULL);
    return true;
}

static bool has_no_inner_fact(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    const Mention *mention = symbol->symbol->mentions;
    while (mention && (is_declaration(mention->premise) || holds_outside_loops(mention->premise)))
        mention = mention->next;
    return !mention;
}

static bool has_choice(const Expr *expr) {
    for (uint32_t i = 0; i < expr->count; i++)
        if (has_choice(expr->operands[i]))
            return true;
    return has_trait(expr->kind, IS_CHOICE);
}

/* With products a guess is nearly always wrong, and slow to refute. The rules do as well with quotients,
 * unless a fact is about the loops. */
static bool is_worth_products(Context *ctx, Expr *expr) {
    return expr->size <= LARGEST_WITH_PRODUCTS &&
           (has_choice(expr) || expr_find_symbol_failing(ctx, expr, has_no_inner_fact));
}

/* Without facts, the rewriter has done what this could. */
Expr *refine(Context *ctx, Expr *expr, Effort effort) {
    if (expr->size > LARGEST_REFINED || (!expr_is_condition(expr) && !expr->has_hard) ||
        (effort < FOR_A_PERSON && !expr_find_symbol_failing(ctx, expr, has_no_fact)))
        return expr;
    bool tries_products = effort == FOR_A_PERSON || is_worth_products(ctx, expr);
    if ((expr->is_nonlinear && !tries_products) || expr_find_symbol_failing(ctx, expr, is_declared_plainly))
        return expr;
    Refiner refiner = {
        .ctx = ctx,
        .whole = expr,
        .effort = effort,
        .tries_products = tries_products,
        .spared = grant_fuel(ctx, effort < FOR_A_PERSON ? ctx->fuel / SHARE_OF_FUEL : ctx->fuel / 2)};
    FactState mark = facts_open_case(ctx);
    (void)holds_within_limits(ctx, refine_whole, &refiner);
    facts_restore(ctx, mark);
    ctx->is_held_back |= return_fuel(ctx, refiner.spared);
    return refiner.whole;
}
