/* What a code generator asks about a kernel: precomputed sizes, temporaries, vector lanes and index width. */
#ifndef SV_COMPILER_KERNEL_KERNEL_H
#define SV_COMPILER_KERNEL_KERNEL_H

#include "core/expr.h"
#include "core/set.h"
#include "engine/engine.h"

/* kernel.c */
const sv_kernel *simplify_kernel(Context *ctx, const sv_access *accesses, size_t count,
                                 const sv_fusion_options *options);
sv_list indices_of(Context *ctx, const sv_access *accesses, size_t count);
/* How many loops of `nest` come from the last `reduced` in scope. */
size_t count_reduced(Context *ctx, const sv_nest *nest, size_t reduced);

/* stores.c */
/* The stores of a reduction that may have no step. */
typedef struct {
    Premises aside; /* what does not hold where they run */
    VEC(uint32_t) places;
    Exprs indices;
} Stores;

/* The extents and indices of a kernel, over precomputed sizes. An index that is in `stores` is 0 here. */
typedef struct {
    Exprs extents, indices;
    Stores stores;
} Hoisted;

/* Enters the loops. `declared` of those in scope are reduced, and they became the last `loops->reduced`. The
 * stores among `loops->indices` are simplified anew. */
Hoisted hoist_from_loops(Context *ctx, const sv_access *accesses, sv_loops *loops, size_t declared);
sv_list with_stores(Context *ctx, sv_list indices, const Stores *stores);

/* precomputed.c: sizes with a known value. They last as long as the sizes in it. */
/* A literal, a size or a precomputed size that equals `expr`, an expression of sizes, wherever that is
 * defined. */
Expr *precomputed_size_for(Context *ctx, Expr *expr);
/* The same for one that is defined at all sizes, and keeps its spelling. */
Expr *precomputed_as_written(Context *ctx, Expr *expr);
/* Both lists are oldest first. No value uses another precomputed size. */
sv_definitions precomputed_in_scope(Context *ctx);
sv_definitions precomputed_used_by(Context *ctx, Exprs exprs);

/* hoist.c */
/* Replaces, in place, the largest parts that depend on sizes alone with precomputed sizes. */
void hoist_sizes(Context *ctx, Exprs extents, Exprs indices);

/* share.c */
/* Replaces, in place, the subexpressions that would be computed twice with temporaries. */
sv_definitions share_subexpressions(Context *ctx, Exprs exprs);

/* A temporary whose name is `prefix` and the next number that makes it neither a name in scope nor one of
 * `taken`. */
Expr *new_temporary(Context *ctx, const char *prefix, uint32_t *number, const WordSet *taken, Expr *value);

/* lanes.c */
sv_lane_pattern lane_pattern(Context *ctx, Expr *index, Expr *var, Num lanes);

/* width.c */
sv_width width_of(Context *ctx, Expr *index);

/* seed.c */
/* NULL until a kernel has asked for it. */
Expr *seed_in_scope(Context *ctx);
Expr *declare_seed(Context *ctx, const char *origin);

#endif
