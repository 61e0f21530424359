/* Gives each size its value. An equality becomes a source once all of its sizes but one have values, and the
 * most dependable source is used first. */
#include "base/text.h"
#include "expr/walk.h"
#include "prologue/planner.h"
#include "tensor/shape.h"
#include "text/print.h"

/* Further sources and limits of one size are only checked. */
enum { MOST_ALTERNATIVES = 16 };

/* Best first. The last two determine the size for some inputs only. */
typedef enum { FROM_SIZE, FROM_MULTIPLE, FROM_FACT, FROM_PRODUCT, FROM_STRIDE, GRADE_COUNT } Grade;

typedef struct {
    Expr *size;
    const Claim *claim;
    Solution solution;
    Grade grade;
} Source;

typedef VEC(Source) Sources;

typedef struct {
    bool is_bound;
    VEC(Claim *) claims; /* that use it */
    Sources sources;
} Size;

typedef struct {
    Planner *planner;
    Sources queues[GRADE_COUNT];
    uint32_t taken[GRADE_COUNT];
} Binder;

static Size *state_of(Planner *planner, const Expr *symbol) {
    return NOTE_FOR(planner->ctx, &planner->sizes, symbol, NULL, Size);
}

/* A reading has no declaration, and always has a value. */
static Exprs unbound_sizes_of(Planner *planner, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(planner->ctx, expr, &symbols);
    uint32_t count = 0;
    for (uint32_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->symbol->declaration && !state_of(planner, symbols.items[i])->is_bound)
            symbols.items[count++] = symbols.items[i];
    symbols.count = count;
    return symbols;
}

void require_bound(Planner *planner, Expr *expr) {
    Exprs missing = unbound_sizes_of(planner, expr);
    if (missing.count == 0)
        return;
    const Symbol *size = missing.items[0]->symbol;
    const char *origin = size->declaration->origin;
    fail_on(
        planner->ctx, size->expr, SV_ERROR_SHAPE,
        "cannot bind the size `%.200s`%s: no input's size or stride, and no equality among the facts, can "
        "be solved for it",
        size->name, origin ? format_string(planner->ctx, ", declared at %.200s", origin) : "");
}

/* ---- Sources ---- */

static Grade grade_of(Planner *planner, const Claim *claim, Expr *coefficient) {
    if (claim->kind == CLAIM_STRIDE)
        return FROM_STRIDE;
    if (!is_surely_nonzero(planner, coefficient))
        return FROM_PRODUCT;
    if (claim->kind == CLAIM_FACT)
        return FROM_FACT;
    return expr_is_int(coefficient, 1) ? FROM_SIZE : FROM_MULTIPLE;
}

/* A guard is never a source: it is a question about values that come from elsewhere. */
static void offer(Binder *binder, const Claim *claim) {
    Planner *planner = binder->planner;
    Expr *equality = claim->check.condition;
    if (claim->unbound != 1 || claim->kind == CLAIM_GUARD || equality->kind != SV_EQ)
        return;
    Source source = {.size = unbound_sizes_of(planner, equality).items[0], .claim = claim};
    if (!solve_for(planner->ctx, equality, source.size, &source.solution))
        return;
    source.grade = grade_of(planner, claim, source.solution.coefficient);
    VEC_PUSH(planner->ctx, binder->queues[source.grade], source);
    VEC_PUSH(planner->ctx, state_of(planner, source.size)->sources, source);
}

static bool take_best(Binder *binder, Source *best) {
    for (int grade = 0; grade < GRADE_COUNT; grade++) {
        while (binder->taken[grade] < binder->queues[grade].count) {
            *best = binder->queues[grade].items[binder->taken[grade]++];
            if (!state_of(binder->planner, best->size)->is_bound)
                return true;
        }
    }
    return false;
}

/* ---- Values ---- */

/* It rounds down, so the claim is still to be checked. */
static Expr *value_from(Planner *planner, const Source *source) {
    Solution solution = source->solution;
    check_divisors(planner, solution.coefficient, NULL, source->claim->check.origin);
    check_divisors(planner, solution.product, NULL, source->claim->check.origin);
    if (expr_is_int(solution.coefficient, 1))
        return solution.product;
    return expr_binary(planner->ctx, SV_FLOORDIV, solution.product, solution.coefficient);
}

/* Where the source determines its size; NULL if it always does. */
static Expr *usability_of(Planner *planner, const Source *source) {
    Expr *applies = source->claim->applies;
    if (is_surely_nonzero(planner, source->solution.coefficient))
        return applies;
    Expr *divides = compared_with(planner->ctx, source->solution.coefficient, SV_NE, 0);
    return applies ? expr_binary(planner->ctx, SV_AND, applies, divides) : divides;
}

/* Moves `value` to meet a claim such as `size >= m`, whose other sizes have values. */
static Expr *moved_to_meet(Planner *planner, Expr *value, Expr *size, const Claim *claim) {
    Context *ctx = planner->ctx;
    Expr *condition = claim->check.condition;
    if (claim->unbound != 1 || condition->kind < SV_LT || condition->kind > SV_GE)
        return value;
    bool is_left = condition->operands[0] == size;
    Expr *limit = condition->operands[is_left];
    if (condition->operands[!is_left] != size || unbound_sizes_of(planner, limit).count > 0)
        return value;
    check_divisors(planner, limit, NULL, claim->check.origin);
    bool is_floor = (condition->kind >= SV_GT) == is_left;
    if (condition->kind == SV_LT || condition->kind == SV_GT)
        limit = expr_binary(ctx, SV_ADD, limit, literal(ctx, is_floor ? 1 : -1));
    return expr_binary(ctx, is_floor ? SV_MAX : SV_MIN, value, limit);
}

/* A stride that no element is reached by may be anything, so any value of the size describes the tensor. This
 * one is the nearest to the reported stride that is within the size's limits. */
static Expr *idle_value(Planner *planner, const Source *stride) {
    Context *ctx = planner->ctx;
    const Size *state = state_of(planner, stride->size);
    Range range = stride->size->symbol->declaration->range;
    bool divides = is_surely_nonzero(planner, stride->solution.coefficient);
    Expr *value = divides ? value_from(planner, stride) : expr_int(ctx, range.lo);
    bool is_plain_stride = value == stride->claim->check.condition->operands[0];
    if (divides && (!is_plain_stride || num_sign(range.lo) > 0))
        value = expr_binary(ctx, SV_MAX, value, expr_int(ctx, range.lo));
    if (divides && num_is_small(range.hi))
        value = expr_binary(ctx, SV_MIN, value, expr_int(ctx, range.hi));
    for (uint32_t i = 0; i < state->claims.count && i < MOST_ALTERNATIVES; i++)
        value = moved_to_meet(planner, value, stride->size, state->claims.items[i]);
    return value;
}

/* The value from the first source that determines it at run time. */
static Expr *first_usable_value(Planner *planner, const Source *best) {
    Context *ctx = planner->ctx;
    Expr *size = best->size;
    Sources sources = state_of(planner, size)->sources;
    uint32_t count = sources.count < MOST_ALTERNATIVES ? sources.count : MOST_ALTERNATIVES;
    const Source *stride = NULL;
    Expr *values[MOST_ALTERNATIVES];
    Expr *usable[MOST_ALTERNATIVES];
    for (uint32_t i = 0; i < count; i++) {
        values[i] = value_from(planner, &sources.items[i]);
        usable[i] = usability_of(planner, &sources.items[i]);
        if (!usable[i])
            return values[i];
        stride = sources.items[i].grade == FROM_STRIDE ? &sources.items[i] : stride;
    }
    if (!stride)
        add_check(planner, (Check){expr_node(ctx, SV_OR, usable, count), NULL,
                                   format_string(ctx, "cannot determine %s", size->symbol->name),
                                   best->claim->check.origin});
    Expr *value = stride ? idle_value(planner, stride) : value_from(planner, best);
    for (uint32_t i = count; i-- > 0;)
        value = values[i] == value ? value : expr_where(ctx, usable[i], values[i], value);
    return value;
}

/* ---- Steps ---- */

static void check_range(Planner *planner, Expr *size) {
    Context *ctx = planner->ctx;
    const Declaration *declaration = size->symbol->declaration;
    Expr *condition = expr_binary(ctx, SV_GE, size, expr_int(ctx, declaration->range.lo));
    if (num_is_finite(declaration->range.hi))
        condition = expr_binary(ctx, SV_AND, condition,
                                expr_binary(ctx, SV_LE, size, expr_int(ctx, declaration->range.hi)));
    add_check(planner, (Check){condition, NULL, "size out of range", declaration->origin});
}

static void bind(Binder *binder, const Source *source) {
    Planner *planner = binder->planner;
    bool is_dependable = source->grade < FROM_PRODUCT;
    Expr *value = is_dependable ? value_from(planner, source) : first_usable_value(planner, source);
    VEC_PUSH(planner->ctx, planner->plan.steps, {.kind = STEP_BIND, .definition = {source->size, value}});
    check_range(planner, source->size);
    const Check *check = &source->claim->check;
    if (value == source->solution.product && expr_is_int(source->solution.coefficient, 1)) {
        check_divisors(planner, check->condition, NULL, check->origin);
        mark_settled(planner, check->condition);
    } else if (is_dependable) {
        add_check(planner, *check);
    }
    Size *state = state_of(planner, source->size);
    state->is_bound = true;
    for (uint32_t i = 0; i < state->claims.count; i++) {
        state->claims.items[i]->unbound--;
        offer(binder, state->claims.items[i]);
    }
}

void bind_sizes(Planner *planner) {
    Binder binder = {.planner = planner};
    for (uint32_t i = 0; i < planner->claims.count; i++) {
        Claim *claim = &planner->claims.items[i];
        check_printable(planner->ctx, claim->check.condition);
        Exprs sizes = unbound_sizes_of(planner, claim->check.condition);
        claim->unbound = sizes.count;
        for (uint32_t k = 0; k < sizes.count; k++) {
            Size *state = state_of(planner, sizes.items[k]);
            VEC_PUSH(planner->ctx, state->claims, claim);
        }
        offer(&binder, claim);
    }
    for (Source best; take_best(&binder, &best);)
        bind(&binder, &best);
}
