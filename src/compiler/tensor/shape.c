#include "compiler/tensor/shape.h"

#include <inttypes.h>

#include "compiler/guards/guards.h"
#include "core/text.h"
#include "engine/engine.h"
#include "syntax/print.h"

/* ---- Arithmetic ---- */

Expr *literal(Context *ctx, int64_t value) {
    return expr_int(ctx, num_from_int64(ctx, value));
}

Expr *plus(Context *ctx, Expr *a, Expr *b) {
    if (expr_is_int(a, 0) || expr_is_int(b, 0))
        return expr_is_int(a, 0) ? b : a;
    return expr_binary(ctx, SV_ADD, a, b);
}

Expr *minus(Context *ctx, Expr *a, Expr *b) {
    return plus(ctx, a, expr_unary(ctx, SV_NEG, b));
}

Expr *times(Context *ctx, Expr *a, Expr *b) {
    if (expr_is_int(a, 1) || expr_is_int(b, 1))
        return expr_is_int(a, 1) ? b : a;
    return expr_binary(ctx, SV_MUL, a, b);
}

Expr *divided(Context *ctx, Expr *a, Expr *b) {
    return expr_is_int(b, 1) ? a : expr_binary(ctx, SV_FLOORDIV, a, b);
}

Expr *at_least(Context *ctx, Expr *a, int64_t least) {
    if (a->kind == SV_INT)
        return expr_int(ctx, num_max(a->value, NUM(least)));
    return expr_binary(ctx, SV_MAX, a, literal(ctx, least));
}

Expr *compared_with(Context *ctx, Expr *a, sv_kind relation, int64_t b) {
    return expr_binary(ctx, relation, a, literal(ctx, b));
}

Expr *element_count(Context *ctx, sv_list sizes) {
    Expr *product = literal(ctx, 1);
    for (size_t k = 0; k < sizes.count; k++)
        product = times(ctx, product, sizes.items[k]);
    return product;
}

Expr *weighted_sum(Context *ctx, sv_list index, sv_list strides) {
    Expr *sum = literal(ctx, 0);
    for (size_t k = 0; k < index.count; k++)
        if (!expr_is_int(index.items[k], 0))
            sum = plus(ctx, sum, times(ctx, strides.items[k], index.items[k]));
    return sum;
}

sv_list contiguous_strides(Context *ctx, sv_list sizes) {
    Expr **strides = NEW_ARRAY(ctx, Expr *, sizes.count);
    Expr *stride = literal(ctx, 1);
    for (size_t k = sizes.count; k-- > 0;) {
        strides[k] = stride;
        stride = times(ctx, stride, at_least(ctx, sizes.items[k], 1));
    }
    return (sv_list){strides, sizes.count};
}

Expr *emptiness(Context *ctx, sv_list sizes) {
    Expr *any = expr_bool(ctx, false);
    for (size_t k = 0; k < sizes.count; k++)
        any = expr_binary(ctx, SV_OR, any, compared_with(ctx, sizes.items[k], SV_LE, 0));
    return any;
}

Expr *unless_empty(Context *ctx, sv_list sizes, Expr *condition) {
    return expr_binary(ctx, SV_OR, emptiness(ctx, sizes), condition);
}

Expr *same_shape(Context *ctx, sv_list a, sv_list b) {
    Expr *all = expr_bool(ctx, a.count == b.count);
    for (size_t k = 0; k < a.count && a.count == b.count; k++)
        all = expr_binary(ctx, SV_AND, all, expr_binary(ctx, SV_EQ, a.items[k], b.items[k]));
    return all;
}

Expr **copy_items(Context *ctx, sv_list list, size_t extra) {
    Expr **items = NEW_ARRAY(ctx, Expr *, list.count + extra);
    for (size_t k = 0; k < list.count; k++)
        items[k] = list.items[k];
    return items;
}

void append_items(Context *ctx, Exprs *items, sv_list list) {
    for (size_t k = 0; k < list.count; k++)
        VEC_PUSH(ctx, *items, list.items[k]);
}

const char *shape_string(Context *ctx, sv_list sizes) {
    Text text = {0};
    text_add(ctx, &text, "[");
    for (size_t k = 0; k < sizes.count; k++) {
        text_add(ctx, &text, k ? ", " : "");
        print_expr(ctx, &text, sizes.items[k]);
    }
    text_add(ctx, &text, "]");
    return text.items;
}

/* ---- Questions ---- */

Expr *simplify_size(Context *ctx, Expr *expr) {
    leave_loops(ctx);
    return simplify(ctx, expr);
}

sv_list simplify_sizes(Context *ctx, sv_list sizes) {
    Expr **items = copy_items(ctx, sizes, 0);
    for (size_t k = 0; k < sizes.count; k++)
        items[k] = simplify_size(ctx, items[k]);
    return (sv_list){items, sizes.count};
}

bool is_proved(Context *ctx, Expr *condition) {
    leave_loops(ctx);
    return holds(ctx, condition, FOR_A_COMPILER);
}

bool is_expected(Context *ctx, Expr *condition) {
    Outcome outcome = weigh_condition(ctx, condition);
    return outcome.kind != OUTCOME_NO_HINT && outcome.truth;
}

bool guard_if_expected(Context *ctx, Expr *condition) {
    return is_expected(ctx, condition) && guard_condition(ctx, condition);
}

bool is_contiguous(Context *ctx, const sv_layout *layout) {
    sv_list strides = contiguous_strides(ctx, layout->sizes);
    for (size_t k = 0; k < strides.count; k++)
        if (!is_proved(ctx, expr_binary(ctx, SV_EQ, layout->strides.items[k], strides.items[k])))
            return false;
    return true;
}

/* ---- Refusals ---- */

void refuse(const Request *request, const char *reason) {
    Context *ctx = request->ctx;
    const char *other = "";
    if (request->preposition)
        other = format_string(ctx, " %s %.300s", request->preposition, shape_string(ctx, request->other));
    fail(ctx, SV_ERROR_SHAPE, "cannot %s %.300s%s: %s", request->verb, shape_string(ctx, request->shape),
         other, reason);
}

void demand(const Request *request, Expr *condition, const char *reason) {
    Context *ctx = request->ctx;
    Outcome outcome = weigh_condition(ctx, condition);
    if (outcome.kind == OUTCOME_NO_HINT)
        record_guard(ctx, condition, true);
    else if (outcome.truth)
        guard_condition(ctx, condition);
    else
        refuse(request,
               outcome.kind == OUTCOME_PROVED ? reason : format_string(ctx, "%s at the hints", reason));
}

void demand_nonnegative(const Request *request, sv_list values, const char *reason) {
    for (size_t k = 0; k < values.count; k++)
        demand(request, compared_with(request->ctx, values.items[k], SV_GE, 0), reason);
}

void demand_positive(const Request *request, sv_list values, const char *reason) {
    for (size_t k = 0; k < values.count; k++)
        demand(request, compared_with(request->ctx, values.items[k], SV_GT, 0), reason);
}

uint64_t set_of_dimensions(const Request *request, sv_dims dims) {
    uint64_t set = 0;
    for (size_t i = 0; i < dims.count; i++) {
        uint64_t member = (uint64_t)1 << wrap_dimension(request, dims.items[i], request->shape.count);
        if (set & member)
            refuse(request, "a dimension is repeated");
        set |= member;
    }
    return set;
}

size_t wrap_dimension(const Request *request, int64_t dim, size_t count) {
    int64_t limit = count ? (int64_t)count : 1;
    if (dim < -limit || dim >= limit)
        refuse(request, format_string(request->ctx, "dimension %" PRId64 " is not in %" PRId64 "..%" PRId64,
                                      dim, -limit, limit - 1));
    return (size_t)(dim < 0 ? dim + limit : dim);
}
