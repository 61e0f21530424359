/* The reasons for an answer: its premises, the rules behind it, and its obligation for an SMT solver. */
#ifndef SV_ENGINE_EXPLAIN_EXPLAIN_H
#define SV_ENGINE_EXPLAIN_EXPLAIN_H

#include "core/expr.h"

/* premises.c. A premise is a declared symbol, or a fact or guard. */
/* What a premise says, as a condition. */
Expr *premise_condition(Context *ctx, Expr *premise);
const char *obligation_for(Context *ctx, const char *label, Expr *query, Expr *answer, bool is_guard);

/* needs.c */
/* Premises from which the engine finds that `query` is `answer`, none of them idle. If it cannot find that
 * even from all of them, returns false. */
bool needed_premises(Context *ctx, Exprs premises, Expr *query, Expr *answer, Exprs *needed);

/* steps.c */
sv_explanation explain(Context *ctx, Expr *query, Expr *answer);

#endif
