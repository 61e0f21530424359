/* Loop nests: the strides of an index, and the fusion of loops. The caller has checked the arguments and
 * filled the fuel. Each function leaves the declarations and facts as it found them, but may switch between
 * their two views (engine/scopes/scopes.h). */
#ifndef SV_COMPILER_LOOPS_LOOPS_H
#define SV_COMPILER_LOOPS_LOOPS_H

#include "core/expr.h"

typedef struct {
    sv_nest nest;
    const Declaration *const *old_loops; /* how each old variable was declared */
    sv_definitions temporaries;          /* of a kernel */
} Nest;

/* fuse.c: sv_simplify_loops(). `options` may be NULL. */
Nest *fuse_loops(Context *ctx, sv_list formulas, const sv_fusion_options *options);
/* nest.c: opens a scope in which the names mean the nest's variables and temporaries. */
void enter_nest(Context *ctx, const Nest *nest);

/* tiles.c: sv_split_loop(). `tile` and `lane` are undeclared symbols. */
const sv_tiles *split_loop(Context *ctx, Expr *var, Expr *length, Expr *tile, Expr *lane, sv_list formulas);

/* strides.c */
/* The loop variables in scope, outermost first, in a list that later declarations leave alone. */
sv_list loops_in_scope(Context *ctx);
/* The c in p = c*var + rest, where c uses no loop variable and `rest` does not use `var`; else NULL. */
Poly *linear_coefficient(Context *ctx, Poly *p, Expr *var);
sv_stride stride_along(Context *ctx, Expr *index, Expr *var);
/* Puts 0 for each of `vars`, and simplifies nothing. */
Expr *with_zeros(Context *ctx, Expr *expr, sv_list vars);
/* The index where all of `vars` are 0; NULL if it divides by zero there. */
Expr *offset_at_zero(Context *ctx, Expr *index, sv_list vars);
Num stride_hint(Context *ctx, Expr *index, Expr *var);

#endif
