/* The reasons for an answer. */
#include "api/boundary.h"
#include "engine/engine.h"

static Expr *checked_answer(Context *ctx, Expr *query, Expr *answer) {
    return expr_is_condition(checked(ctx, query)) ? checked_condition(ctx, answer)
                                                  : checked_number(ctx, answer);
}

sv_status sv_explain(sv_context *ctx, sv_expr *query, sv_expr *answer, sv_explanation *explanation) {
    ENTER_STATUS(ctx);
    Expr *claimed = checked_answer(ctx, query, answer);
    check_pointer(ctx, explanation, "a place for the explanation");
    begin_claim(ctx, query);
    *explanation = explain(ctx, query, claimed);
    return SV_OK;
}

const char *sv_smt_obligation(sv_context *ctx, const char *label, sv_expr *query, sv_expr *answer,
                              bool is_guard) {
    ENTER(ctx, NULL);
    check_pointer(ctx, label, "a label");
    return obligation_for(ctx, label, query, checked_answer(ctx, query, answer), is_guard);
}
