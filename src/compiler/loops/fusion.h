/* A loop nest while it is being fused: nest.c reads it from the scope and writes the answer, and fuse.c does
 * the work between. */
#ifndef SV_COMPILER_LOOPS_FUSION_H
#define SV_COMPILER_LOOPS_FUSION_H

#include "compiler/loops/loops.h"
#include "engine/engine.h"

/* One declared loop. While it is the last member of its group, it also stands for the group. */
typedef struct Loop {
    Expr *name;
    Expr *extent;          /* simplified outside the loops, so right for an empty nest too */
    struct Loop *previous; /* the next outer member of its group */
    enum { LOOP_LEFT, LOOP_ABSORBED, LOOP_DROPPED } fate;
    bool is_reduced, stays_apart;

    /* Of the group. */
    struct Loop *first;
    Expr *var;       /* as the formulas call it: `name`, or a temporary once it is fused */
    Expr *final_var; /* as the answer calls it */
    Expr *size;      /* right only inside the loops */
    Poly **strides;  /* once known: the linear_coefficient() in each formula */
    uint32_t round;  /* in which it last grew */
} Loop;

typedef struct {
    sv_list old_vars;
    Loop *loops; /* one for each of them */
    Exprs dropped;
    Expr **formulas;
    size_t formula_count;
    Reach reach;   /* of the formulas and the extents as given */
    Reach extents; /* of those alone */
} Fusion;

/* The nest in scope, with its loops of extent 1 dropped. */
Fusion read_nest(Context *ctx, sv_list formulas, const sv_fusion_options *options);
/* The product of the extents of both groups, as a product; `outer` may be NULL. */
Expr *count_of_steps(Context *ctx, const Loop *outer, const Loop *inner);
/* The temporaries must be out of scope. */
Nest *write_nest(Context *ctx, Fusion *fusion);

/* What to divide by to split off a loop of this extent. An empty loop has no step to split, so 1 will do. */
static inline Expr *radix_of(Context *ctx, Expr *extent) {
    return expr_is_int(extent, 0) ? expr_int(ctx, NUM(1)) : extent;
}

#endif
