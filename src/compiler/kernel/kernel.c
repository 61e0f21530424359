/* A whole kernel: fuse, simplify, hoist, share. */
#include "compiler/kernel/kernel.h"

#include "compiler/loops/loops.h"
#include "engine/engine.h"

const sv_kernel *simplify_kernel(Context *ctx, sv_list indices, const sv_fusion_options *options) {
    Nest *fused = fuse_loops(ctx, indices, options);
    const sv_nest *nest = &fused->nest;

    /* The extents, then the indices. An extent is needed before its loop starts, so it uses no temporary. */
    Expr **body = NEW_ARRAY(ctx, Expr *, nest->count + indices.count);
    Exprs all = {.items = body, .count = (uint32_t)(nest->count + indices.count)};
    Exprs accesses = {.items = body + nest->count, .count = (uint32_t)indices.count};
    for (size_t i = 0; i < nest->count; i++)
        body[i] = nest->sizes.items[i];
    for (size_t i = 0; i < indices.count; i++)
        accesses.items[i] = nest->indices.items[i];

    enter_loops(ctx);
    share_quotients(ctx, accesses, true);
    sv_kernel *kernel = NEW(ctx, sv_kernel);
    hoist_sizes(ctx, (Exprs){.items = body, .count = (uint32_t)nest->count}, accesses);
    kernel->precomputed = precomputed_used_by(ctx, all);
    kernel->temporaries = fused->temporaries = share_subexpressions(ctx, accesses);
    kernel->nest = nest;
    kernel->sizes = (sv_list){body, nest->count};
    kernel->indices = (sv_list){accesses.items, accesses.count};
    return kernel;
}
