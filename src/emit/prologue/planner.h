/* The parts of plan_prologue(). */
#ifndef SV_EMIT_PROLOGUE_PLANNER_H
#define SV_EMIT_PROLOGUE_PLANNER_H

#include "emit/prologue/plan.h"

/* Something that must hold. An equality among the first three kinds may also give a size its value. */
typedef struct {
    enum { CLAIM_SIZE, CLAIM_STRIDE, CLAIM_FACT, CLAIM_GUARD } kind;
    Check check;
    Expr *applies;    /* of a stride: the opposite of `check.unless` */
    uint32_t unbound; /* how many of its sizes have no value yet */
} Claim;

typedef struct {
    Context *ctx;
    const PlanOptions *options;
    Plan plan;
    VEC(Claim) claims;
    Table sizes, intervals, settled, searched;
    Table covered; /* the shared parts whose divisors have been checked for all of the current arm */
    uint64_t parts_seen;
} Planner;

/* checks.c */
/* Whether the declared ranges alone keep `expr` from zero, or from going below `least`. */
bool is_surely_nonzero(Planner *planner, Expr *expr);
bool is_surely_at_least(Planner *planner, Expr *expr, int64_t least);
/* Checks the divisors of `expr`, each only where it is evaluated. `bypass` is as in core/walk.h. */
void check_divisors(Planner *planner, Expr *expr, Expr *bypass, const char *origin);
/* Adds the check after those of its divisors, unless an earlier step has settled it. */
void add_check(Planner *planner, Check check);
void mark_settled(Planner *planner, Expr *condition);

/* solve.c */
/* coefficient*unknown == product */
typedef struct {
    Expr *coefficient, *product;
} Solution;

/* False unless the equality is linear in `unknown`. */
bool solve_for(Context *ctx, Expr *equality, Expr *unknown, Solution *solution);
/* Equalities with one of `unknowns` each, that follow from those `equalities` that are linear in them. */
Exprs solve_system(Context *ctx, Exprs equalities, Exprs unknowns);

/* bind.c */
/* Defines every size that the claims determine, and checks its range. */
void bind_sizes(Planner *planner);
/* Fails, naming the size, if `expr` has one that is not defined. */
void require_bound(Planner *planner, Expr *expr);

#endif
