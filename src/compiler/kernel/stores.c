/* A reduction stores its result even where it has no step. So the index of that store may use nothing that is
 * known only from the reduced loops, such as that their extents are positive. */
#include "compiler/kernel/kernel.h"
#include "compiler/loops/loops.h"
#include "compiler/tensor/shape.h"
#include "engine/engine.h"

static bool uses_any(Context *ctx, Expr *expr, Exprs symbols) {
    expr = in_declared_symbols(ctx, expr);
    for (uint32_t i = 0; i < symbols.count; i++)
        if (is_loop_symbol(symbols.items[i]) && expr_uses(ctx, expr, symbols.items[i]))
            return true;
    return false;
}

static bool has_a_step(Context *ctx, Premise premise) {
    Expr *extent = is_declaration(premise) ? premise.expr->symbol->declaration->extent : NULL;
    return extent && has_only_sizes(ctx, extent) && is_proved(ctx, compared_with(ctx, extent, SV_GT, 0));
}

/* Those on the reduced loops; none if these always have a step. */
static Premises premises_of_reduction(Context *ctx, size_t reduced) {
    sv_list loops = loops_in_scope(ctx);
    Exprs vars = {0};
    for (size_t i = loops.count - reduced; i < loops.count; i++)
        expr_collect_symbols(ctx, in_declared_symbols(ctx, loops.items[i]), &vars);
    Premises found = {0};
    bool may_be_idle = false;
    leave_loops(ctx);
    for (uint32_t i = 0; i < scopes_of(ctx)->inner.count && reduced; i++) {
        Premise premise = scopes_of(ctx)->inner.items[i];
        if (uses_any(ctx, premise.expr, vars)) {
            VEC_PUSH(ctx, found, premise);
            may_be_idle |= !has_a_step(ctx, premise);
        }
    }
    return may_be_idle ? found : (Premises){0};
}

/* A fact may bring an old variable back, so those are replaced once more. */
static Expr *in_new_loops(Context *ctx, Expr *index, sv_list old_values) {
    sv_list vars = loops_in_scope(ctx);
    enter_loops(ctx);
    index = simplify_exactly(ctx, expr_substitute(ctx, index, vars.items, old_values.items, vars.count));
    return expr_substitute(ctx, index, vars.items, old_values.items, vars.count);
}

/* Simplifies them anew, over the variables of `old_values`, and leaves 0 in their places among `indices`. */
static Stores take_out_stores(Context *ctx, const sv_access *accesses, Exprs indices, sv_list old_values,
                              size_t reduced) {
    Stores stores = {.aside = premises_of_reduction(ctx, reduced)};
    for (uint32_t i = 0; i < indices.count && stores.aside.count; i++) {
        if (accesses[i].kind != SV_REDUCTION)
            continue;
        scopes_set_aside(ctx, stores.aside);
        VEC_PUSH(ctx, stores.places, i);
        VEC_PUSH(ctx, stores.indices, in_new_loops(ctx, accesses[i].index, old_values));
        scopes_set_aside(ctx, (Premises){0});
        indices.items[i] = literal(ctx, 0);
    }
    return stores;
}

sv_list with_stores(Context *ctx, sv_list indices, const Stores *stores) {
    Expr **items = copy_items(ctx, indices, 0);
    for (uint32_t i = 0; i < stores->places.count; i++)
        items[stores->places.items[i]] = stores->indices.items[i];
    return (sv_list){items, indices.count};
}

static void hoist_from_stores(Context *ctx, Stores *stores, sv_list kept_extents) {
    if (stores->indices.count == 0)
        return;
    scopes_set_aside(ctx, stores->aside);
    hoist_sizes(ctx, (Exprs){copy_items(ctx, kept_extents, 0), .count = (uint32_t)kept_extents.count},
                stores->indices);
    scopes_set_aside(ctx, (Premises){0});
}

Hoisted hoist_from_loops(Context *ctx, const sv_access *accesses, sv_loops *loops, size_t declared) {
    Exprs extents = {copy_items(ctx, loops->sizes, 0), .count = (uint32_t)loops->sizes.count};
    Exprs indices = {copy_items(ctx, loops->indices, 0), .count = (uint32_t)loops->indices.count};
    Stores stores = take_out_stores(ctx, accesses, indices, loops->old_values, declared);
    loops->indices = with_stores(ctx, loops->indices, &stores);
    enter_loops(ctx);
    share_quotients(ctx, indices, true);
    hoist_sizes(ctx, extents, indices);
    hoist_from_stores(ctx, &stores, (sv_list){loops->sizes.items, extents.count - loops->reduced});
    return (Hoisted){extents, indices, stores};
}
