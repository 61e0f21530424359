/* A problem as a value. Facts cannot be taken out of the middle of a trail, so a question under other
 * premises is put to a second context, the *trial*, whose memory is given back afterwards. */
#ifndef SV_ENGINE_SCOPES_PROBLEM_H
#define SV_ENGINE_SCOPES_PROBLEM_H

#include "engine/scopes/scopes.h"

typedef struct {
    Expr *expr; /* a symbol or a condition */
    PremiseKind kind;
    Declaration declaration;
    Expr *value;       /* if not NULL, the size is a name for this */
    uint32_t position; /* among the premises that were stated */
} Clause;

typedef VEC(Clause) Clauses;

typedef struct {
    Clauses sizes;
    Clauses launch; /* the other symbols but the loops, and the facts on sizes and tables */
    Clauses steps;  /* the loops, the masks and the other facts, in order */
    Exprs terms;    /* what the question is about */
} Problem;

typedef VEC(Problem) Problems;

/* The premises of the current view, in the declared symbols. `tied` is NULL for all, or a Region's `seen`. */
Problem problem_in_view(Context *ctx, Exprs terms, const WordSet *tied);
/* A copy with `value` for `symbol`. */
Problem problem_with(Context *ctx, const Problem *problem, Expr *symbol, Expr *value);
/* With a clause for each operand of an `and`, and none for True. */
Clauses conjuncts_apart(Context *ctx, Clauses clauses);
void state_clause(Context *ctx, const Clause *clause);
/* These two return the way back. The second also enters the loops. */
Checkpoint state_launch(Context *ctx, const Problem *problem);
Checkpoint state_problem(Context *ctx, const Problem *problem);

/* Runs `test` in the trial, with nothing stated and with at most `fuel` of ours. False after any error there.
 */
bool holds_in_trial(Context *ctx, const Problem *problem, int64_t fuel,
                    bool (*test)(Context *trial, Problem *own, void *data), void *data);

#endif
