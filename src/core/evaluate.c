/* The value of an expression at one point. */
#include "core/expr.h"

typedef struct {
    Context *ctx;
    Lookup lookup;
    const void *data;
    Stamp visit;
    bool is_undefined;
    Range *seen; /* may be NULL */
} Evaluation;

static Num value_of(Evaluation *evaluation, Expr *expr);

static Num apply(Evaluation *evaluation, sv_kind kind, Num a, Num b) {
    Num value;
    evaluation->is_undefined |= !operators[kind].apply(evaluation->ctx, a, b, &value);
    return value;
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
    if (expr->count == 1)
        return apply(evaluation, expr->kind, value, value);
    if (expr->kind == SV_WHERE)
        return value_of(evaluation, expr->operands[num_is(value, 0) ? 2 : 1]);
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
    return !evaluation.is_undefined;
}

bool expr_trace(Context *ctx, Expr *expr, Lookup lookup, const void *data, Range *seen) {
    Evaluation evaluation = {ctx, lookup, data, fresh_stamp(ctx), false, seen};
    (void)value_of(&evaluation, expr);
    return !evaluation.is_undefined;
}
