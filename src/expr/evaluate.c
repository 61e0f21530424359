/* The value of an expression at one point. */
#include "expr/expr.h"

typedef struct {
    Context *ctx;
    Lookup lookup;
    const void *data;
    Stamp visit;
    bool divided_by_zero;
    Range *seen; /* may be NULL */
} Evaluation;

static Num value_of(Evaluation *evaluation, Expr *expr);

static Num apply(Evaluation *evaluation, sv_kind kind, Num a, Num b) {
    Context *ctx = evaluation->ctx;
    if ((kind == SV_FLOORDIV || kind == SV_MOD) && num_is(b, 0)) {
        evaluation->divided_by_zero = true;
        return b;
    }
    switch (kind) {
    case SV_ADD: return num_add(ctx, a, b);
    case SV_MUL: return num_mul(ctx, a, b);
    case SV_POW: return num_pow(ctx, a, (uint32_t)num_small_value(b));
    case SV_FLOORDIV: return num_div(ctx, a, b);
    case SV_MOD: return num_mod(ctx, a, b);
    case SV_MIN: return num_min(a, b);
    case SV_MAX: return num_max(a, b);
    case SV_EQ: return NUM(num_equal(a, b));
    case SV_NE: return NUM(!num_equal(a, b));
    case SV_LT: return NUM(num_less(a, b));
    case SV_LE: return NUM(!num_less(b, a));
    case SV_GT: return NUM(num_less(b, a));
    case SV_GE: return NUM(!num_less(a, b));
    default: return b; /* `and`, `or` that did not stop at a */
    }
}

static Num noted(Evaluation *evaluation, Num value) {
    if (evaluation->seen)
        *evaluation->seen = range_union(*evaluation->seen, (Range){value, value});
    return value;
}

static Num compute(Evaluation *evaluation, Expr *expr) {
    if (expr->kind == SV_SYMBOL)
        return evaluation->lookup(evaluation->ctx, expr, evaluation->data);
    if (expr->count == 0)
        return expr->kind == SV_INT ? expr->value : NUM(expr->kind == SV_TRUE);
    Num value = value_of(evaluation, expr->operands[0]);
    switch (expr->kind) {
    case SV_NEG: return num_neg(evaluation->ctx, value);
    case SV_ABS: return num_abs(evaluation->ctx, value);
    case SV_NOT: return NUM(num_is(value, 0));
    case SV_WHERE: return value_of(evaluation, expr->operands[num_is(value, 0) ? 2 : 1]);
    default: break;
    }
    for (uint32_t i = 1; i < expr->count; i++) {
        if (expr->kind == (num_is(value, 0) ? SV_AND : SV_OR))
            break;
        value =
            apply(evaluation, expr->kind, noted(evaluation, value), value_of(evaluation, expr->operands[i]));
    }
    return value;
}

static Num value_of(Evaluation *evaluation, Expr *expr) {
    if (expr->visit != evaluation->visit) {
        expr->number = noted(evaluation, compute(evaluation, expr));
        expr->visit = evaluation->visit;
    }
    return expr->number;
}

bool expr_evaluate(Context *ctx, Expr *expr, Lookup lookup, const void *data, Num *value) {
    Evaluation evaluation = {ctx, lookup, data, fresh_stamp(ctx), false, NULL};
    *value = value_of(&evaluation, expr);
    return !evaluation.divided_by_zero;
}

bool expr_trace(Context *ctx, Expr *expr, Lookup lookup, const void *data, Range *seen) {
    Evaluation evaluation = {ctx, lookup, data, fresh_stamp(ctx), false, seen};
    (void)value_of(&evaluation, expr);
    return !evaluation.divided_by_zero;
}
