/* Splits a loop into whole tiles and a tail. */
#include "compiler/loops/loops.h"
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "engine/engine.h"

static void declare_loop(Context *ctx, Expr *var, Expr *extent) {
    scopes_declare(ctx, var,
                   &(Declaration){.kind = SV_LOOP_SYMBOL, .range = {NUM(0), NUM_INFINITY}, .extent = extent});
}

/* A fact may bring the old variable back, so it is replaced twice. */
static sv_list formulas_at(Context *ctx, sv_list formulas, Expr *var, Expr *value) {
    Expr **items = copy_items(ctx, formulas, 0);
    enter_loops(ctx);
    for (size_t i = 0; i < formulas.count; i++) {
        items[i] = simplify(ctx, expr_substitute(ctx, items[i], &var, &value, 1));
        items[i] = expr_substitute(ctx, items[i], &var, &value, 1);
    }
    return (sv_list){items, formulas.count};
}

const sv_tiles *split_loop(Context *ctx, Expr *var, Expr *length, Expr *tile, Expr *lane, sv_list formulas) {
    Expr *extent = var->symbol->declaration->extent;
    if (!is_proved(ctx, compared_with(ctx, length, SV_GT, 0)))
        fail_on(ctx, length, SV_ERROR_ARGUMENT, "the length of a tile must be known to be positive");
    sv_tiles *tiles = NEW(ctx, sv_tiles);
    tiles->count = simplify_size(ctx, divided(ctx, extent, length));
    tiles->tail_length = simplify_size(ctx, expr_binary(ctx, SV_MOD, extent, length));
    tiles->tail_start = simplify_size(ctx, times(ctx, length, tiles->count));

    Checkpoint outside = scopes_checkpoint(ctx);
    declare_loop(ctx, tile, tiles->count);
    declare_loop(ctx, lane, length);
    tiles->whole = formulas_at(ctx, formulas, var, plus(ctx, times(ctx, length, tile), lane));
    scopes_rewind(ctx, outside);
    declare_loop(ctx, lane, tiles->tail_length);
    tiles->tail = formulas_at(ctx, formulas, var, plus(ctx, tiles->tail_start, lane));
    scopes_rewind(ctx, outside);
    return tiles;
}
