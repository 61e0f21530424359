/* Strides and loop fusion. */
#include <stdlib.h>

#include "api/tensors.h"
#include "compiler/loops/loops.h"
#include "core/walk.h"
#include "engine/engine.h"

/* Checks the arguments that every question about strides has, and returns the index as a number. `vars`
 * become those that the index means by their names. */
static Expr *begin_stride_query(Context *ctx, Expr *index, sv_list *vars) {
    Expr *number = expand_definitions(ctx, checked_number(ctx, index));
    check_list(ctx, vars->items, vars->count);
    Expr **loops = NEW_ARRAY(ctx, Expr *, vars->count);
    for (size_t i = 0; i < vars->count; i++)
        loops[i] = checked_loop_of(ctx, number, vars->items[i]);
    vars->items = loops;
    begin_query(ctx, number);
    return number;
}

static void check_results(Context *ctx, const void *results, sv_list vars) {
    if (vars.count)
        check_pointer(ctx, results, "a place for the results");
}

sv_status sv_loop_vars(sv_context *ctx, sv_list *vars) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, vars, "a place for the variables");
    *vars = loops_in_scope(ctx);
    return SV_OK;
}

sv_status sv_stride_vars(sv_context *ctx, sv_expr *index, sv_list vars, sv_stride *strides) {
    ENTER_STATUS(ctx);
    Expr *number = begin_stride_query(ctx, index, &vars);
    check_results(ctx, strides, vars);
    for (size_t i = 0; i < vars.count; i++)
        strides[i] = stride_along(ctx, number, vars.items[i]);
    return SV_OK;
}

sv_expr *sv_offset_var(sv_context *ctx, sv_expr *index, sv_list vars) {
    ENTER(ctx, NULL);
    Expr *number = begin_stride_query(ctx, index, &vars);
    Expr *offset = offset_at_zero(ctx, number, vars);
    if (!offset)
        fail_on(ctx, index, SV_ERROR_DIVISION, "the index divides by zero where the variables are 0");
    return offset;
}

sv_status sv_stride_hints(sv_context *ctx, sv_expr *index, sv_list vars, int64_t *hints) {
    ENTER_STATUS(ctx);
    Expr *number = begin_stride_query(ctx, index, &vars);
    check_results(ctx, hints, vars);
    for (size_t i = 0; i < vars.count; i++)
        hints[i] = checked_int64(ctx, stride_hint(ctx, number, vars.items[i]));
    return SV_OK;
}

typedef struct {
    Num magnitude;
    size_t position;
} RankedStride;

static int compare_strides(const void *left, const void *right) {
    const RankedStride *a = left;
    const RankedStride *b = right;
    if (num_equal(a->magnitude, b->magnitude))
        return (a->position > b->position) - (a->position < b->position);
    return num_less(a->magnitude, b->magnitude) ? -1 : 1;
}

sv_status sv_stride_order(sv_context *ctx, sv_expr *index, sv_list vars, size_t *order) {
    ENTER_STATUS(ctx);
    Expr *number = begin_stride_query(ctx, index, &vars);
    check_results(ctx, order, vars);
    RankedStride *ranked = NEW_ARRAY(ctx, RankedStride, vars.count);
    for (size_t i = 0; i < vars.count; i++) {
        Num hint = stride_hint(ctx, number, vars.items[i]);
        ranked[i] = (RankedStride){num_is(hint, 0) ? NUM_INFINITY : num_abs(ctx, hint), i};
    }
    qsort(ranked, vars.count, sizeof *ranked, compare_strides);
    for (size_t i = 0; i < vars.count; i++)
        order[i] = ranked[i].position;
    return SV_OK;
}

static sv_list begin_formulas(Context *ctx, sv_list formulas) {
    check_list(ctx, formulas.items, formulas.count);
    size_t size = scopes_of(ctx)->loops.count;
    Exprs expanded = {0};
    for (size_t i = 0; i < formulas.count; i++) {
        VEC_PUSH(ctx, expanded, checked_formula(ctx, formulas.items[i]));
        size += formulas.items[i]->size;
    }
    begin_work(ctx, size);
    return list_of(expanded);
}

const sv_nest *sv_simplify_loops(sv_context *ctx, sv_list formulas, const sv_fusion_options *options) {
    ENTER(ctx, NULL);
    CHECK_SPARE(ctx, options);
    return &fuse_loops(ctx, begin_formulas(ctx, formulas), options)->nest;
}

/* A name that nothing uses, not even the formulas. */
static Expr *new_variable(Context *ctx, const char *name, sv_list formulas) {
    Expr *var = symbol_named(ctx, name);
    Exprs parts = subexpressions_of(ctx, (Exprs){(Expr **)formulas.items, (uint32_t)formulas.count, 0});
    bool is_used = var->symbol->declaration || var->symbol->mentions || var->symbol->alias;
    for (uint32_t i = 0; i < parts.count; i++)
        is_used |= parts.items[i] == var;
    if (is_used)
        fail_on(ctx, var, SV_ERROR_ARGUMENT, "`%.60s` is in use; a new variable needs a new name", name);
    return var;
}

static const sv_tiles *split(Context *ctx, Expr *var, Expr *length, const char *tile, const char *lane,
                             sv_list formulas) {
    var = checked_symbol(ctx, var);
    var = var->symbol->alias && var->symbol->alias->kind == SV_SYMBOL ? var->symbol->alias : var;
    if (!is_loop_symbol(var) || !has_only_sizes(ctx, var->symbol->declaration->extent))
        fail_on(ctx, var, SV_ERROR_ARGUMENT, "`%.60s` is not a loop variable whose extent uses sizes alone",
                var->symbol->name);
    length = checked_size(ctx, length);
    (void)checked_formula(ctx, var);
    formulas = begin_formulas(ctx, formulas);
    Expr *vars[] = {new_variable(ctx, tile, formulas), new_variable(ctx, lane, formulas)};
    if (vars[0] == vars[1])
        fail_on(ctx, vars[0], SV_ERROR_ARGUMENT, "the tile and the lane need different names");
    return split_loop(ctx, var, length, vars[0], vars[1], formulas);
}

const sv_tiles *sv_split_loop(sv_context *ctx, sv_expr *var, sv_expr *length, const char *tile,
                              const char *lane, sv_list formulas) {
    ENTER(ctx, NULL);
    return split(ctx, var, length, tile, lane, formulas);
}

/* Like a NULL expression, a NULL nest keeps the error that caused it. */
static void check_nest(Context *ctx, const sv_nest *nest) {
    check_result(ctx, nest, "a loop nest");
    check_list(ctx, nest->old_vars.items, nest->old_vars.count);
}

sv_status sv_enter_nest(sv_context *ctx, const sv_nest *nest) {
    ENTER_STATUS(ctx);
    check_nest(ctx, nest);
    begin_work(ctx, 0);
    enter_nest(ctx, (const Nest *)nest);
    return SV_OK;
}

sv_expr *sv_reindex(sv_context *ctx, const sv_nest *nest, sv_expr *expr) {
    ENTER(ctx, NULL);
    check_nest(ctx, nest);
    return expr_substitute(ctx, checked(ctx, expr), nest->old_vars.items, nest->old_values.items,
                           nest->old_vars.count);
}

sv_status sv_prune(sv_context *ctx, const sv_nest *nest, sv_list items, sv_list *kept) {
    ENTER_STATUS(ctx);
    check_nest(ctx, nest);
    check_list(ctx, items.items, items.count);
    check_pointer(ctx, kept, "a place for the items");
    if (items.count != nest->old_vars.count)
        fail(ctx, SV_ERROR_ARGUMENT, "expected one item for each of %zu loops, but got %zu",
             nest->old_vars.count, items.count);
    Exprs left = {0};
    for (size_t i = 0; i < items.count && left.count < nest->count; i++)
        if (nest->old_vars.items[i] == nest->groups[left.count].items[nest->groups[left.count].count - 1])
            VEC_PUSH(ctx, left, items.items[i]);
    *kept = list_of(left);
    return SV_OK;
}
