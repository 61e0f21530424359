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
Poly *normalise_anew(Context *ctx, Expr *expr);

static inline Poly *normalise(Context *ctx, Expr *expr) {
    const FactState *facts = &engine_of(ctx)->facts;
    return expr->normal_stamp == facts->stamp && expr->hold_stamp == facts->hold_stamp
               ? expr->normal
               : normalise_anew(ctx, expr);
}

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

/* parts.c */
/* For size == value, where the value has a quotient of that size: the value with a new symbol for the
 * quotient. NULL if it is not of that form. */
Poly *in_a_new_part(Context *ctx, Atom *size, Poly *value);
/* An equal polynomial in the declared symbols. It is not normal. */
Poly *without_parts(Context *ctx, Poly *p);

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
/* The same for an answer that is defined wherever the query is; or the query, if that is then no dearer. */
Expr *safe_answer(Context *ctx, Expr *answer, Expr *query);

/* whole.c */
/* The normal form, after joins and trades. */
Poly *improve(Context *ctx, Expr *expr);
/* That as an expression, even where it takes more operations than the given one. */
Expr *lowest_terms(Context *ctx, Expr *expr);
/* The normal form of a condition, after the trades that may decide it. */
Poly *normal_condition(Context *ctx, Expr *condition);

/* Whether a rewrite may give `p` for `replaced`. */
static inline bool is_allowed(Context *ctx, Poly *p, Poly *replaced) {
    const FactState *facts = &engine_of(ctx)->facts;
    return !facts->holding || p == replaced || facts->hold->allows(ctx, facts->hold, p, replaced);
}

/* Returns what it was. */
static inline Holding set_holding(Context *ctx, Holding holding) {
    Holding was = engine_of(ctx)->facts.holding;
    engine_of(ctx)->facts.holding = holding;
    engine_of(ctx)->facts.hold_stamp = holding ? engine_of(ctx)->facts.hold->stamps[holding] : 0;
    return was;
}

#endif
