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
    scopes_set_width(ctx, width);
    ctx->lasting_width = width;
    return SV_OK;
}

sv_status sv_prove(sv_context *ctx, sv_expr *condition, sv_verdict *verdict) {
    if (verdict)
        *verdict = SV_UNKNOWN;
    ENTER_STATUS(ctx);
    begin_query(ctx, checked_condition(ctx, condition));
    check_pointer(ctx, verdict, "a place for the verdict");
    *verdict = ask(ctx, condition, FOR_A_PERSON);
    return SV_OK;
}

sv_status sv_bounds(sv_context *ctx, sv_expr *expr, sv_expr **lo, sv_expr **hi) {
    ENTER_STATUS(ctx);
    Expr *number = checked_number(ctx, expr);
    check_pointer(ctx, lo, "a place for the lower bound");
    check_pointer(ctx, hi, "a place for the upper bound");
    begin_query(ctx, number);
    Range range = bound(ctx, number, FOR_A_PERSON);
    *lo = end_of_range(ctx, range.lo);
    *hi = end_of_range(ctx, range.hi);
    return SV_OK;
}

sv_status sv_bounds_in_sizes(sv_context *ctx, sv_expr *expr, sv_expr **lo, sv_expr **hi) {
    ENTER_STATUS(ctx);
    Expr *number = checked_number(ctx, expr);
    check_pointer(ctx, lo, "a place for the lower bound");
    check_pointer(ctx, hi, "a place for the upper bound");
    begin_query(ctx, number);
    *lo = bound_in_sizes(ctx, number, -1);
    *hi = bound_in_sizes(ctx, number, 1);
    return SV_OK;
}

sv_status sv_congruence(sv_context *ctx, sv_expr *expr, sv_expr **modulus, sv_expr **residue) {
    ENTER_STATUS(ctx);
    Expr *number = checked_number(ctx, expr);
    check_pointer(ctx, modulus, "a place for the modulus");
    check_pointer(ctx, residue, "a place for the residue");
    begin_query(ctx, number);
    Congruence class = proved_congruence(ctx, number);
    *modulus = expr_int(ctx, class.modulus);
    *residue = expr_int(ctx, class.residue);
    return SV_OK;
}

sv_status sv_lowest_terms(sv_context *ctx, sv_expr *const *conditions, size_t count,
                          sv_requirements *result) {
    ENTER_STATUS(ctx);
    check_list(ctx, conditions, count);
    check_pointer(ctx, result, "a place for the result");
    Exprs given = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(ctx, given, checked_condition(ctx, conditions[i]));
    begin_claim(ctx, all_of(ctx, given));
    *result = in_lowest_terms(ctx, list_of(given));
    return SV_OK;
}

static unsigned possible_signs(Context *ctx, Expr *number) {
    static const struct {
        unsigned sign;
        sv_kind otherwise;
    } signs[] = {{SV_NEGATIVE, SV_GE}, {SV_ZERO, SV_NE}, {SV_POSITIVE, SV_LE}};
    unsigned possible = samples_signs(ctx, normalise(ctx, number));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (!(possible & signs[i].sign) &&
            !holds(ctx, expr_binary(ctx, signs[i].otherwise, number, expr_int(ctx, NUM(0))), FOR_A_PERSON))
            possible |= signs[i].sign;
    return possible;
}

sv_status sv_sign(sv_context *ctx, sv_expr *expr, unsigned *signs) {
    ENTER_STATUS(ctx);
    Expr *number = checked_number(ctx, expr);
    check_pointer(ctx, signs, "a place for the signs");
    begin_query(ctx, number);
    *signs = possible_signs(ctx, number);
    return SV_OK;
}

sv_status sv_is_multiple_of(sv_context *ctx, sv_expr *expr, sv_expr *divisor, sv_verdict *verdict) {
    return sv_prove(ctx, sv_compare(ctx, sv_mod(ctx, expr, divisor), SV_EQ, sv_int(ctx, 0)), verdict);
}
