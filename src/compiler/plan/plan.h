/* A plan for a kernel's launch: its loops, and the variants of its body. docs/plans.md describes it. */
#ifndef SV_COMPILER_PLAN_PLAN_H
#define SV_COMPILER_PLAN_PLAN_H

#include "engine/engine.h"

/* plan.c */
const sv_plan *plan_kernel(Context *ctx, const sv_access *accesses, size_t count,
                           const sv_plan_options *options);

/* split.c */
/* The loops in scope, with these formulas. */
sv_loops declared_loops(Context *ctx, sv_list formulas, size_t reduced);
void simplify_indices(Context *ctx, sv_loops *loops);
void split_at_divisors(Context *ctx, sv_loops *loops, const sv_plan_options *options);

/* example.c */
/* The value of an expression of sizes at the example, or else at the hints. False if it has none. */
bool value_at_example(Context *ctx, const sv_plan_options *options, Expr *expr, Num *value);
bool is_false_at_example(Context *ctx, const sv_plan_options *options, Expr *condition);
Expr *test_for_natural(Context *ctx, Expr *number, const sv_plan_options *options);

/* The body of a kernel, on its way to a variant. */
typedef struct {
    const sv_plan_options *options;
    const sv_loops *loops;
    sv_list extents;        /* over precomputed sizes, as the indices are */
    const sv_access *given; /* for their kinds */
    sv_placed_access *accesses;
    size_t count;
    int64_t *lanes; /* for each loop */
    bool has_vectors;
    Exprs test;
    int bits;
    Premises aside; /* as in Stores */
} Body;

/* vectors.c */
/* Writes each index as a part that is uniform in a vector and one that is not, and adds the conditions for
 * that to the test. With `follows_example`, it adds none that is false there. False if no loop is worth
 * vectors. */
bool split_into_lanes(Context *ctx, Body *body, bool follows_example);
/* 1 for all but the variable of a loop with vectors. */
int64_t lanes_of(const Body *body, const Expr *var);
/* The first step of the vector that `var` is in. */
Expr *first_of_vector(Context *ctx, Expr *var, int64_t lanes);

/* limits.c */
/* Adds conditions under which every value fits in 32 bits, in whatever order sums are taken and however
 * products are multiplied out. False if some value has no bound. */
bool limit_to_32_bits(Context *ctx, const Body *body, Exprs *test);

/* values.c */
/* Fills in all of `variant` but its test and its precomputed sizes. */
void place_values(Context *ctx, const Body *body, Exprs masks, sv_variant *variant);

#endif
