/* Loop nests: the strides of an index, and the fusion of loops. The caller has checked the arguments and
 * filled the fuel. Each function leaves the declarations and facts as it found them. */
#ifndef SV_LOOPS_LOOPS_H
#define SV_LOOPS_LOOPS_H

#include "expr/expr.h"

/* fuse.c: sv_simplify_loops(). `options` may be NULL. */
const sv_nest *fuse_loops(Context *ctx, sv_list formulas, const sv_fusion_options *options);

#endif
