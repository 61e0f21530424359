/* Answers that are expressions. */
#ifndef SV_ENGINE_SIMPLIFY_SIMPLIFY_H
#define SV_ENGINE_SIMPLIFY_SIMPLIFY_H

#include "engine/ask/ask.h"
#include "engine/width/reach.h"

/* quotients.c */
/* Rewrites the expressions in place so that together they divide once for each quotient. A remainder that
 * must be spelt out for that takes more operations, and is left unless `spells_remainders`. */
void share_quotients(Context *ctx, Exprs exprs, bool spells_remainders);

/* The same for one expression, with the spellings of divisions that are computed elsewhere. */
Expr *sharing_quotients_with(Context *ctx, Expr *expr, Exprs computed);

/* spellings.c */
/* The answer to `query`, with each quotient spelt as in the earlier answers of the scope. */
Expr *spelt_as_before(Context *ctx, Expr *answer, Expr *query);

/* simplify.c */
/* The cheapest form found that is no wider than `expr`; see reach.h. */
Expr *simplify(Context *ctx, Expr *expr);
/* The same, spelt like the earlier answers that the user has in this scope. */
Expr *simplify_for_user(Context *ctx, Expr *expr);
/* As simplify(), with no slack, for an expression that may have used it up. */
Expr *simplify_exactly(Context *ctx, Expr *expr);
/* The same for an expression that is within `reach`, and equals a value of its query. */
Expr *simplify_within(Context *ctx, Expr *expr, Reach *reach);
/* The cheapest form found, however wide: for the engine's own use. */
Expr *simplify_unbounded(Context *ctx, Expr *expr);
/* The same with every method of proof, for a question of the user's own. */
Expr *simplify_thoroughly(Context *ctx, Expr *expr);

/* refine.c */
/* Replaces each part that is shown to equal a constant, an operand, or a multiple of a symbol. */
Expr *refine(Context *ctx, Expr *expr, Effort effort);

/* ends.c */
/* An upper bound over the sizes if `side` is 1, and a lower one if it is -1; NULL if none is found. */
Expr *bound_in_sizes(Context *ctx, Expr *expr, int side);

#endif
