/* Kernels and their plans, precomputed sizes, vector lanes and index width. */
#include "compiler/kernel/kernel.h"

#include "api/boundary.h"
#include "compiler/guards/guards.h"
#include "compiler/plan/plan.h"
#include "core/bits.h"
#include "engine/engine.h"
#include "syntax/print.h"

static void check_reduction(Context *ctx, Expr *index, size_t reduced) {
    Exprs loops = visible_loops(ctx);
    Exprs symbols = {0};
    expr_collect_symbols(ctx, index, &symbols);
    for (size_t k = reduced < loops.count ? loops.count - reduced : 0; k < loops.count; k++)
        for (uint32_t i = 0; i < symbols.count; i++)
            if (symbols.items[i] == loops.items[k])
                fail_on(ctx, loops.items[k], SV_ERROR_ARGUMENT,
                        "a reduced value is stored at `%.200s`, which uses the reduced loop `%.60s`",
                        expr_string(ctx, index), loops.items[k]->symbol->name);
}

static Expr *checked_access(Context *ctx, sv_access access, size_t reduced) {
    if ((unsigned)access.kind > SV_INDEX_EXPR)
        fail(ctx, SV_ERROR_ARGUMENT, "%d is not a kind of access", (int)access.kind);
    Expr *index = checked_formula(ctx, access.index);
    if (access.kind == SV_REDUCTION)
        check_reduction(ctx, index, reduced);
    return index;
}

/* Begins the work on them. A plan takes that of several queries. */
static const sv_access *checked_accesses(Context *ctx, const sv_access *accesses, size_t count,
                                         size_t reduced, size_t least_work) {
    if (count > 0)
        check_pointer(ctx, accesses, "a list of accesses");
    VEC(sv_access) own = {0};
    size_t size = scopes_of(ctx)->inner.count + least_work;
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(ctx, own, ((sv_access){accesses[i].kind, checked_access(ctx, accesses[i], reduced)}));
        size += accesses[i].index->size;
    }
    begin_work(ctx, size);
    enter_loops(ctx);
    return own.items;
}

const sv_kernel *sv_simplify_kernel(sv_context *ctx, const sv_access *accesses, size_t count,
                                    const sv_fusion_options *options) {
    ENTER(ctx, NULL);
    CHECK_SPARE(ctx, options);
    return simplify_kernel(ctx, checked_accesses(ctx, accesses, count, options ? options->reduced : 0, 0),
                           count, options);
}

enum { WORK_OF_A_PLAN = 1200, MOST_LANES = 1 << 16 };

static sv_plan_options checked_plan_options(Context *ctx, const sv_plan_options *given) {
    CHECK_SPARE(ctx, given);
    sv_plan_options options = given ? *given : (sv_plan_options){0};
    options.lanes += options.lanes == 0;
    if (options.lanes < 1 || options.lanes > MOST_LANES || !num_is_pow2(ctx, NUM(options.lanes)))
        fail(ctx, SV_ERROR_ARGUMENT, "the number of lanes must be a power of two, up to %d", MOST_LANES);
    if (options.block < 0 || options.block > INT32_MAX)
        fail(ctx, SV_ERROR_ARGUMENT, "a block has 0 to %d steps", INT32_MAX);
    if (options.block % options.lanes)
        fail(ctx, SV_ERROR_ARGUMENT, "a block must hold whole vectors");
    if (options.example.count)
        check_pointer(ctx, options.example.items, "an example");
    for (size_t i = 0; i < options.example.count; i++)
        if (checked_symbol(ctx, options.example.items[i].symbol) &&
            checked(ctx, options.example.items[i].value)->kind != SV_INT)
            fail(ctx, SV_ERROR_ARGUMENT, "the example of a size must be an integer literal");
    return options;
}

const sv_plan *sv_plan_kernel(sv_context *ctx, const sv_access *accesses, size_t count,
                              const sv_plan_options *options) {
    ENTER(ctx, NULL);
    sv_plan_options own = checked_plan_options(ctx, options);
    return plan_kernel(ctx, checked_accesses(ctx, accesses, count, own.reduced, WORK_OF_A_PLAN), count, &own);
}

const sv_loops *sv_split_at_divisors(sv_context *ctx, sv_list formulas, const sv_plan_options *options) {
    ENTER(ctx, NULL);
    sv_plan_options own = checked_plan_options(ctx, options);
    check_list(ctx, formulas.items, formulas.count);
    sv_access *loads = NEW_ARRAY(ctx, sv_access, formulas.count);
    for (size_t i = 0; i < formulas.count; i++)
        loads[i] = (sv_access){SV_LOAD, formulas.items[i]};
    sv_loops *loops = NEW(ctx, sv_loops);
    formulas =
        indices_of(ctx, checked_accesses(ctx, loads, formulas.count, 0, WORK_OF_A_PLAN), formulas.count);
    *loops = declared_loops(ctx, formulas, own.reduced);
    split_at_divisors(ctx, loops, &own);
    return loops;
}

sv_expr *sv_test_for_natural(sv_context *ctx, sv_expr *number, const sv_plan_options *options) {
    ENTER(ctx, NULL);
    sv_plan_options own = checked_plan_options(ctx, options);
    begin_query(ctx, checked_number(ctx, number));
    return test_for_natural(ctx, number, &own);
}

sv_expr *sv_lookup_precomputed_size(sv_context *ctx, sv_expr *expr) {
    ENTER(ctx, NULL);
    Expr *number = checked_number(ctx, expr);
    if (number->count > 0 && !has_only_sizes(ctx, number))
        fail_on(ctx, expr, SV_ERROR_ARGUMENT, "cannot precompute `%.200s`: it does not depend on sizes alone",
                expr_string(ctx, expr));
    begin_work(ctx, node_count_of(ctx, number));
    leave_loops(ctx);
    (void)normalise(ctx, number); /* reports a divisor that is always zero */
    return precomputed_size_for(ctx, number);
}

sv_status sv_precomputed_sizes(sv_context *ctx, sv_definitions *sizes) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, sizes, "a place for the sizes");
    *sizes = precomputed_in_scope(ctx);
    return SV_OK;
}

sv_status sv_lanes(sv_context *ctx, sv_expr *index, sv_expr *var, int64_t lanes, sv_lane_pattern *pattern) {
    if (pattern)
        *pattern = SV_LANES_UNKNOWN;
    ENTER_STATUS(ctx);
    Expr *number = expand_definitions(ctx, checked_number(ctx, index));
    Expr *loop = checked_loop_of(ctx, number, var);
    check_pointer(ctx, pattern, "a place for the pattern");
    if (lanes < 1)
        fail(ctx, SV_ERROR_ARGUMENT, "a vector has at least one lane");
    begin_query(ctx, number);
    *pattern = lane_pattern(ctx, number, loop, num_from_int64(ctx, lanes));
    return SV_OK;
}

sv_status sv_fits_32_bits(sv_context *ctx, sv_expr *index, sv_width *width) {
    if (width)
        *width = (sv_width){0};
    ENTER_STATUS(ctx);
    check_pointer(ctx, width, "a place for the answer");
    begin_query(ctx, checked(ctx, index));
    *width = width_of(ctx, index);
    return SV_OK;
}
