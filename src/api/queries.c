/* Questions that the facts answer. */
#include "api/boundary.h"
#include "compiler/guards/guards.h"
#include "engine/engine.h"

sv_expr *sv_simplify(sv_context *ctx, sv_expr *expr) {
    ENTER(ctx, NULL);
    begin_query(ctx, checked(ctx, expr));
    Expr *answer = simplify_speculating(ctx, expr);
    /* An assumed equality can bring back a variable that has been fused away. */
    return expr->has_local && mixes_nests(ctx, expr_node(ctx, SV_ADD, (Expr *[]){expr, answer}, 2)) ? expr
                                                                                                    : answer;
}

sv_status sv_set_index_width(sv_context *ctx, sv_index_width width) {
    ENTER_STATUS(ctx);
    if ((unsigned)width > SV_WIDTH_UNBOUNDED)
        fail(ctx, SV_ERROR_ARGUMENT, "%d is not an sv_index_width", (int)width);
    if (width != ctx->width)
        scopes_touch(ctx);
    ctx->width = width;
    return SV_OK;
}

sv_status sv_prove(sv_context *ctx, sv_expr *condition, sv_verdict *verdict) {
    if (verdict)
        *verdict = SV_UNKNOWN;
    ENTER_STATUS(ctx);
    begin_query(ctx, checked_condition(ctx, condition));
    check_pointer(ctx, verdict, "a place for the verdict");
    *verdict = decide_fully(ctx, condition);
    return SV_OK;
}

sv_status sv_bounds(sv_context *ctx, sv_expr *expr, sv_expr **lo, sv_expr **hi) {
    ENTER_STATUS(ctx);
    Expr *number = checked_number(ctx, expr);
    check_pointer(ctx, lo, "a place for the lower bound");
    check_pointer(ctx, hi, "a place for the upper bound");
    begin_query(ctx, number);
    Range range = exact_bounds_of(ctx, number);
    *lo = end_of_range(ctx, range.lo);
    *hi = end_of_range(ctx, range.hi);
    return SV_OK;
}

static unsigned possible_signs(Context *ctx, Poly *p) {
    return (shows_nonnegative(ctx, p, EFFORT_THOROUGH) ? 0 : SV_NEGATIVE) |
           (shows_nonzero(ctx, p, EFFORT_THOROUGH) ? 0 : SV_ZERO) |
           (shows_nonnegative(ctx, poly_neg(ctx, p), EFFORT_THOROUGH) ? 0 : SV_POSITIVE);
}

sv_status sv_sign(sv_context *ctx, sv_expr *expr, unsigned *signs) {
    ENTER_STATUS(ctx);
    Expr *number = checked_number(ctx, expr);
    check_pointer(ctx, signs, "a place for the signs");
    begin_query(ctx, number);
    *signs = possible_signs(ctx, normalise(ctx, number));
    return SV_OK;
}

sv_status sv_is_multiple_of(sv_context *ctx, sv_expr *expr, sv_expr *divisor, sv_verdict *verdict) {
    return sv_prove(ctx, sv_compare(ctx, sv_mod(ctx, expr, divisor), SV_EQ, sv_int(ctx, 0)), verdict);
}
