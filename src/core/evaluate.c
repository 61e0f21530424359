/* The value of an expression at one point. */
#include "core/lookup.h"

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

/* No kernel computes a table's shape, so its values are not noted. */
static TableSize size_of(Evaluation *evaluation, const TableShape *table) {
    Evaluation aside = *evaluation;
    aside.seen = NULL;
    aside.visit = fresh_stamp(aside.ctx);
    TableSize size = {value_of(&aside, table->length), RANGE_ALL, table->is_sorted, table->is_distinct};
    if (table->ends[0])
        size.values.lo = value_of(&aside, table->ends[0]);
    if (table->ends[1])
        size.values.hi = value_of(&aside, table->ends[1]);
    evaluation->is_undefined = aside.is_undefined;
    return size;
}

static Num look_up(Evaluation *evaluation, Expr *name, Num index) {
    Context *ctx = evaluation->ctx;
    Cells cells = cells_numbered(ctx, evaluation->lookup(ctx, name, evaluation->data));
    TableSize size = table_of(name) ? size_of(evaluation, table_of(name)) : (TableSize){.length = NUM(0)};
    evaluation->is_undefined |= num_sign(index) < 0 || !num_less(index, size.length);
    return evaluation->is_undefined ? NUM(0) : value_in_table(ctx, cells, size, index);
}

static Num compute(Evaluation *evaluation, Expr *expr) {
    if (expr->kind == SV_SYMBOL)
        return evaluation->lookup(evaluation->ctx, expr, evaluation->data);
    if (expr->count == 0)
        return expr->kind == SV_INT ? expr->value : NUM(expr->kind == SV_TRUE);
    if (expr->kind == SV_LOOKUP)
        return look_up(evaluation, expr->operands[0], value_of(evaluation, expr->operands[1]));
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

bool table_size_at(Context *ctx, const TableShape *table, Lookup lookup, const void *data, TableSize *size) {
    Evaluation evaluation = {ctx, lookup, data, 0, false, NULL};
    *size = size_of(&evaluation, table);
    return !evaluation.is_undefined;
}
