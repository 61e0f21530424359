/* The simplifier. A polynomial is "normal" when no rule of the group `normal` applies inside it under the
 * current facts. Every result equals its input wherever the input is defined. */
#ifndef SV_ENGINE_REWRITE_REWRITE_H
#define SV_ENGINE_REWRITE_REWRITE_H

#include "engine/prove/prove.h"

/* build.c: operations on normal operands, with normal results. */
Poly *build_div(Context *ctx, Poly *a, Poly *d);
Poly *build_mod(Context *ctx, Poly *a, Poly *d);
Poly *build_min(Context *ctx, Poly *a, Poly *b);
Poly *build_max(Context *ctx, Poly *a, Poly *b);
Poly *build_where(Context *ctx, Poly *condition, Poly *then, Poly *otherwise);
/* `kind` is ATOM_GE, ATOM_EQ or ATOM_NE. */
Poly *build_comparison(Context *ctx, AtomKind kind, Poly *p);
Poly *build_and(Context *ctx, Poly *a, Poly *b);
Poly *build_or(Context *ctx, Poly *a, Poly *b);
/* An operator with no atom of its own, which takes an only operand twice. */
Poly *build_call(Context *ctx, sv_kind kind, Poly *a, Poly *b);
/* What the facts replace the atom with, or the atom. */
Poly *build_settled(Context *ctx, Atom *atom);

/* bits.c */
/* A number that has every bit that `p` may have. */
Num possible_bits(Context *ctx, const Poly *p);
/* These two give NULL where no rule applies. */
Poly *rewrite_call(Context *ctx, Atom *call);
Poly *divide_bitwise(Context *ctx, Atom *division);

/* normalise.c */
Atom *atom_of_symbol(Context *ctx, Symbol *symbol);
Poly *normalise(Context *ctx, Expr *expr);
/* Interval arithmetic on the expression as it is written, narrowed by the normal form of each part. */
Range range_as_written(Context *ctx, Expr *expr);
/* Brings a polynomial up to date with the facts. */
Poly *renormalise(Context *ctx, Poly *p);
/* The same where `condition` holds; NULL if it is seen never to. */
Poly *renormalise_if(Context *ctx, Poly *condition, Poly *p);

/* assume.c */
/* Learns a normal condition, and turns equalities into replacements. False if no point is left. */
bool assume_condition(Context *ctx, Poly *condition);
bool assume_expr(Context *ctx, Expr *condition);
/* Makes these very words true, and their negation false. */
void mark_as_assumed(Context *ctx, Expr *condition);

/* join.c: cancels and shares quotients across the terms of a sum. */
Poly *join_digits(Context *ctx, Poly *p);

/* trade.c: tries rewrites whose worth depends on the whole expression. */
Poly *trade_for_cheaper(Context *ctx, Poly *p);

/* protect.c */
/* An expression that is defined at every point of the current facts, and equals `expr` where that is. */
Expr *protect_divisors(Context *ctx, Expr *expr);
/* `answer`, with its divisors protected so that a host which computes every operand can compute it wherever
 * it can compute `query`. NULL if that takes more. */
Expr *protect_like(Context *ctx, Expr *answer, Expr *query);
/* The same for an answer that is defined wherever the query is. */
Expr *as_safe_as(Context *ctx, Expr *answer, Expr *query);

/* quotients.c */
/* Rewrites the expressions in place so that together they divide once for each quotient. A remainder that
 * must be spelt out for that takes more operations, and is left unless `spells_remainders`. */
void share_quotients(Context *ctx, Exprs exprs, bool spells_remainders);

/* simplify.c */
/* The cheapest form found that is no wider than `expr`; see reach.h. */
Expr *simplify(Context *ctx, Expr *expr);
/* The same with no slack, for an expression that may have used it up. */
Expr *simplify_exactly(Context *ctx, Expr *expr);
/* The same for an expression that is within `reach`, and equals a value of its query. */
Expr *simplify_within(Context *ctx, Expr *expr, struct Reach *reach);
/* The cheapest form found, however wide: for the engine's own use. */
Expr *simplify_unbounded(Context *ctx, Expr *expr);
/* The engine's own spelling, even where that takes more operations than the given one. */
Expr *lowest_terms(Context *ctx, Expr *expr);
sv_verdict decide(Context *ctx, Expr *condition);
/* Whether `value` is proved to be in this relation to `bound`, unless it is bypassed; see core/walk.h. */
bool shows_bound(Context *ctx, Expr *value, sv_kind relation, Num bound, Expr *bypass);
Range bounds_of(Context *ctx, Expr *expr);

#endif
