/* The sizes at which a kernel fits in 32 bits. Each value gets a height and a depth, expressions of sizes
 * between which it lies. Those of a sum add up its terms', so they hold for the partial sums of any order
 * too. Nothing here uses a fact about the loops: a masked step may compute its index as well. */
#include "compiler/plan/plan.h"
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "engine/engine.h"

/* -depth <= value <= height, and neither is negative. */
typedef struct {
    Expr *height, *depth;
} Span;

typedef struct {
    Context *ctx;
    const Body *body;
    Table spans, intervals;
    Exprs sizes, ends; /* what must fit: the sizes themselves, and the other values */
    bool is_unbounded;
} Limits;

static Span span_of(Limits *limits, Expr *expr);

static Expr *product(Context *ctx, Expr *a, Expr *b) {
    return expr_is_int(a, 0) ? a : expr_is_int(b, 0) ? b : times(ctx, a, b);
}

static Expr *greater_of(Context *ctx, Expr *a, Expr *b) {
    return expr_is_int(a, 0) ? b : expr_is_int(b, 0) ? a : expr_binary(ctx, SV_MAX, a, b);
}

static Expr *above_zero(Context *ctx, Expr *size) {
    if (holds(ctx, compared_with(ctx, size, SV_LE, 0), FOR_A_RULE))
        return literal(ctx, 0);
    return holds(ctx, compared_with(ctx, size, SV_GE, 0), FOR_A_RULE) ? size : at_least(ctx, size, 0);
}

static Span noted(Limits *limits, Span span) {
    VEC_PUSH(limits->ctx, limits->ends, span.height);
    VEC_PUSH(limits->ctx, limits->ends, span.depth);
    return span;
}

static Span span_by_declarations(Limits *limits, Expr *expr) {
    Context *ctx = limits->ctx;
    Range range = declared_interval(ctx, &limits->intervals, expr);
    limits->is_unbounded |= !num_is_finite(range.lo) || !num_is_finite(range.hi);
    if (limits->is_unbounded)
        return (Span){literal(ctx, 0), literal(ctx, 0)};
    return (Span){expr_int(ctx, num_max(range.hi, NUM(0))),
                  expr_int(ctx, num_max(num_neg(ctx, range.lo), NUM(0)))};
}

static Span span_of_leaf(Limits *limits, Expr *leaf) {
    Context *ctx = limits->ctx;
    const Body *body = limits->body;
    for (size_t i = 0; i < body->loops->vars.count; i++) {
        if (body->loops->vars.items[i] != leaf)
            continue;
        Expr *count = noted(limits, span_of(limits, body->extents.items[i])).height;
        if (i + 1 == body->loops->vars.count && body->options->block > 1)
            count = plus(ctx, count, literal(ctx, body->options->block - 1));
        return (Span){above_zero(ctx, minus(ctx, count, literal(ctx, 1))), literal(ctx, 0)};
    }
    if (table_of(leaf))
        return (Span){literal(ctx, 0), literal(ctx, 0)};
    if (!is_size_symbol(leaf))
        return span_by_declarations(limits, leaf);
    Span span = {above_zero(ctx, leaf), above_zero(ctx, expr_unary(ctx, SV_NEG, leaf))};
    VEC_PUSH(ctx, limits->sizes, span.height);
    VEC_PUSH(ctx, limits->sizes, span.depth);
    return span;
}

static Span span_of_division(Context *ctx, const Expr *division, Span a, Span d) {
    Expr *divisor = division->operands[1];
    if (division->kind == SV_MOD)
        return (Span){above_zero(ctx, minus(ctx, d.height, literal(ctx, 1))), d.depth};
    if (!expr_is_int(d.depth, 0))
        return (Span){greater_of(ctx, a.height, a.depth), greater_of(ctx, a.height, a.depth)};
    if (!has_only_sizes(ctx, divisor))
        return a;
    divisor =
        holds(ctx, compared_with(ctx, divisor, SV_GT, 0), FOR_A_RULE) ? divisor : at_least(ctx, divisor, 1);
    return (Span){divided(ctx, a.height, divisor),
                  expr_is_int(a.depth, 0) ? a.depth : expr_ceil_div(ctx, a.depth, divisor)};
}

/* A factor may be 0, so the result says nothing of its operands. */
static Span span_of_product(Limits *limits, Span a, Span b) {
    Context *ctx = limits->ctx;
    (void)noted(limits, a);
    (void)noted(limits, b);
    return (Span){plus(ctx, product(ctx, a.height, b.height), product(ctx, a.depth, b.depth)),
                  plus(ctx, product(ctx, a.height, b.depth), product(ctx, a.depth, b.height))};
}

/* It is computed as a product. Past 30 factors, only one of 0, 1 and -1 would fit. */
static Span span_of_power(Limits *limits, Expr *power, Span base) {
    int64_t exponent = num_small_value(power->operands[1]->value);
    if (exponent < 1 || exponent > 30) {
        (void)noted(limits, base);
        return span_by_declarations(limits, power);
    }
    Span span = base;
    while (--exponent)
        span = span_of_product(limits, span, base);
    return span;
}

static Span span_of_pair(Limits *limits, const Expr *expr, Span a, Span b) {
    Context *ctx = limits->ctx;
    if (expr->kind == SV_ADD)
        return (Span){plus(ctx, a.height, b.height), plus(ctx, a.depth, b.depth)};
    if (expr->kind == SV_MUL)
        return span_of_product(limits, a, b);
    /* A divisor may be large, and a choice may drop an operand. */
    (void)noted(limits, a);
    (void)noted(limits, b);
    if (expr_is_division(expr))
        return span_of_division(ctx, expr, a, b);
    return (Span){greater_of(ctx, a.height, b.height), greater_of(ctx, a.depth, b.depth)};
}

static Span span_of_operation(Limits *limits, Expr *expr) {
    Context *ctx = limits->ctx;
    Span span = span_of(limits, expr->operands[0]);
    if (expr->kind == SV_NEG)
        return (Span){span.depth, span.height};
    if (expr->kind == SV_ABS)
        return (Span){greater_of(ctx, span.height, span.depth), literal(ctx, 0)};
    if (expr->kind == SV_POW)
        return span_of_power(limits, expr, span);
    bool is_arithmetic =
        expr->kind == SV_ADD || expr->kind == SV_MUL || has_trait(expr->kind, IS_DIVISION | IS_CHOICE);
    for (uint32_t i = 1; i < expr->count; i++)
        span = span_of_pair(limits, expr, span, span_of(limits, expr->operands[i]));
    if (is_arithmetic)
        return span;
    (void)noted(limits, span);
    return span_by_declarations(limits, expr);
}

static Span span_of(Limits *limits, Expr *expr) {
    Span *span = NOTE_FOR(limits->ctx, &limits->spans, expr, NULL, Span);
    if (!span->height)
        *span = expr->count ? span_of_operation(limits, expr) : span_of_leaf(limits, expr);
    return *span;
}

static bool note_all(Context *ctx, void *data) {
    Limits *limits = data;
    (void)ctx;
    for (size_t i = 0; i < limits->body->loops->vars.count; i++)
        (void)noted(limits, span_of(limits, limits->body->loops->vars.items[i]));
    for (size_t i = 0; i < limits->body->count; i++)
        (void)noted(limits, span_of(limits, limits->body->accesses[i].index));
    return !limits->is_unbounded;
}

/* An end that is below an earlier one needs no test. */
static void add_limit(Context *ctx, Expr *end, Exprs *tested, Exprs *test) {
    for (uint32_t i = 0; i < tested->count && end->kind != SV_INT; i++)
        if (end == tested->items[i] || holds(ctx, expr_binary(ctx, SV_LE, end, tested->items[i]), FOR_A_RULE))
            return;
    VEC_PUSH(ctx, *tested, end);
    VEC_PUSH(ctx, *test, compared_with(ctx, end, SV_LE, INT32_MAX));
}

/* The sizes come first, so that the test of their products cannot overflow. Then the last value is mostly the
 * highest. */
bool limit_to_32_bits(Context *ctx, const Body *body, Exprs *test) {
    Limits limits = {ctx, .body = body};
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    bool is_bounded = true;
    for (uint32_t i = 0; i < test->count && is_bounded; i++)
        is_bounded = assume_expr(ctx, test->items[i]);
    is_bounded = is_bounded && holds_within_limits(ctx, note_all, &limits);
    Exprs tested = {0};
    for (uint32_t i = 0; i < limits.sizes.count && is_bounded; i++)
        add_limit(ctx, limits.sizes.items[i], &tested, test);
    for (uint32_t i = limits.ends.count; i-- > 0 && is_bounded;)
        add_limit(ctx, limits.ends.items[i], &tested, test);
    facts_restore(ctx, mark);
    return is_bounded;
}
