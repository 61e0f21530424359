/* One pass over a whole expression. */
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"

Poly *improve(Context *ctx, Expr *expr) {
    Poly *p = normalise(ctx, expr);
    return trade_for_cheaper(ctx, expr->kind == SV_ADD ? p : join_digits(ctx, p));
}

Expr *lowest_terms(Context *ctx, Expr *expr) {
    Expr *lowest = (expr_is_condition(expr) ? write_condition : write_number)(ctx, improve(ctx, expr));
    return safe_answer(ctx, lowest, expr);
}

Poly *normal_condition(Context *ctx, Expr *condition) {
    Poly *p = normalise(ctx, condition);
    if ((p->kinds & CONNECTIVE_KINDS) || (p->contents & HAS_CHOICE))
        p = condition->normal = trade_for_cheaper(ctx, p);
    return p;
}
