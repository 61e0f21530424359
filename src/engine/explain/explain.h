/* The reasons for an answer: its premises, the rules behind it, and its obligation for an SMT solver. */
#ifndef SV_ENGINE_EXPLAIN_EXPLAIN_H
#define SV_ENGINE_EXPLAIN_EXPLAIN_H

#include "engine/scopes/problem.h"

/* premises.c */
/* What a premise says, as a condition. */
Expr *premise_condition(Context *ctx, Expr *premise);
const char *obligation_for(Context *ctx, const char *label, Expr *query, Expr *answer, bool is_guard);

/* needs.c */
typedef struct {
    bool (*may_be_idle)(Context *ctx, Premise premise); /* NULL if any may */
    /* Asks again in a context that has only some of the premises. */
    bool (*follows)(Context *trial, Exprs terms, const void *data);
    const void *data;
} Inquest;

/* The premises in scope, less those that are shown to be idle. */
Premises needed_premises(Context *ctx, Exprs terms, Inquest inquest);

/* steps.c */
sv_explanation explain(Context *ctx, Expr *query, Expr *answer);

#endif
