/* A whole kernel: fuse, simplify, hoist, share. */
#include "compiler/kernel/kernel.h"

#include "compiler/loops/loops.h"
#include "compiler/tensor/shape.h"

sv_list indices_of(Context *ctx, const sv_access *accesses, size_t count) {
    Expr **indices = NEW_ARRAY(ctx, Expr *, count);
    for (size_t i = 0; i < count; i++)
        indices[i] = accesses[i].index;
    return (sv_list){indices, count};
}

size_t count_reduced(Context *ctx, const sv_nest *nest, size_t reduced) {
    sv_list vars = loops_in_scope(ctx);
    size_t count = 0;
    for (size_t i = 0; i < nest->count; i++)
        for (size_t k = vars.count - reduced; k < vars.count; k++)
            count += nest->groups[i].items[0] == vars.items[k];
    return count;
}

/* An extent is needed before its loop starts, so it uses no temporary. */
const sv_kernel *simplify_kernel(Context *ctx, const sv_access *accesses, size_t count,
                                 const sv_fusion_options *options) {
    Nest *fused = fuse_loops(ctx, indices_of(ctx, accesses, count), options);
    sv_nest *nest = &fused->nest;
    size_t reduced = options ? options->reduced : 0;
    sv_loops loops = {.sizes = nest->sizes,
                      .old_values = nest->old_values,
                      .indices = nest->indices,
                      .reduced = count_reduced(ctx, nest, reduced)};
    Hoisted hoisted = hoist_from_loops(ctx, accesses, &loops, reduced);
    sv_list indices = {hoisted.indices.items, count};
    nest->indices = loops.indices;

    sv_kernel *kernel = NEW(ctx, sv_kernel);
    *kernel = (sv_kernel){.nest = nest, .sizes = {hoisted.extents.items, hoisted.extents.count}};
    Exprs all = {0};
    append_items(ctx, &all, kernel->sizes);
    append_items(ctx, &all, with_stores(ctx, indices, &hoisted.stores));
    kernel->precomputed = precomputed_used_by(ctx, all);
    kernel->temporaries = fused->temporaries = share_subexpressions(ctx, hoisted.indices);
    kernel->indices = with_stores(ctx, indices, &hoisted.stores);
    return kernel;
}
