/* A whole plan: fuse, split, hoist, and then one variant for each test that pays. */
#include "compiler/plan/plan.h"

#include <string.h>

#include "compiler/kernel/kernel.h"
#include "compiler/loops/loops.h"
#include "compiler/tensor/shape.h"
#include "engine/engine.h"

typedef struct {
    Context *ctx;
    sv_plan *plan;
    VEC(sv_variant) variants;
    Exprs precomputed;
} Planning;

static sv_loops *loops_to_run(Context *ctx, sv_list formulas, const sv_plan_options *options) {
    sv_loops *loops = NEW(ctx, sv_loops);
    *loops = declared_loops(ctx, formulas, options->reduced);
    if (options->keeps_loops) {
        simplify_indices(ctx, loops);
        return loops;
    }
    const sv_nest *nest = &fuse_loops(ctx, formulas, &(sv_fusion_options){.reduced = options->reduced})->nest;
    size_t reduced = count_reduced(ctx, nest, options->reduced);
    *loops = (sv_loops){nest->vars, nest->sizes, reduced, nest->indices, nest->old_values, nest->new_values};
    split_at_divisors(ctx, loops, options);
    return loops;
}

/* The conditions that the loops from `first` to `end` have a step, as far as sizes decide that and it is not
 * proved. */
static Exprs conditions_for_steps(Context *ctx, sv_list extents, size_t first, size_t end) {
    Exprs conditions = {0};
    for (size_t i = first; i < end; i++) {
        Expr *has_step = compared_with(ctx, extents.items[i], SV_GT, 0);
        if (has_only_sizes(ctx, has_step) && !is_proved(ctx, has_step))
            VEC_PUSH(ctx, conditions, has_step);
    }
    return conditions;
}

/* A value is computed outside the inner loops, so the outermost has no step unless they have. */
static sv_list extents_to_run(Context *ctx, sv_list extents, size_t reduced) {
    Exprs needed = conditions_for_steps(ctx, extents, 1, extents.count - reduced);
    Expr **items = copy_items(ctx, extents, 0);
    if (needed.count && has_only_sizes(ctx, items[0]))
        items[0] = precomputed_size_for(ctx, expr_where(ctx, all_of(ctx, needed), items[0], literal(ctx, 0)));
    return (sv_list){items, extents.count};
}

static Body general_body(Context *ctx, const sv_access *given, sv_loops *loops,
                         const sv_plan_options *options) {
    size_t count = loops->indices.count;
    Hoisted hoisted = hoist_from_loops(ctx, given, loops, options->reduced);
    Exprs extents = hoisted.extents;
    sv_list indices = with_stores(ctx, (sv_list){hoisted.indices.items, count}, &hoisted.stores);
    Body body = {options,
                 loops,
                 {extents.items, extents.count},
                 given,
                 NEW_ARRAY(ctx, sv_placed_access, count),
                 count,
                 NEW_ARRAY(ctx, int64_t, extents.count),
                 .bits = 64,
                 .aside = hoisted.stores.aside};
    for (size_t i = 0; i < count; i++)
        body.accesses[i].index = indices.items[i];
    for (size_t i = 0; i < extents.count; i++)
        body.lanes[i] = 1;
    return body;
}

static Body copy_of(Context *ctx, const Body *body) {
    Body copy = *body;
    copy.accesses = memcpy(NEW_ARRAY(ctx, sv_placed_access, body->count), body->accesses,
                           body->count * sizeof *body->accesses);
    copy.lanes = memcpy(NEW_ARRAY(ctx, int64_t, body->extents.count), body->lanes,
                        body->extents.count * sizeof *body->lanes);
    copy.test = (Exprs){0};
    append_items(ctx, &copy.test, (sv_list){body->test.items, body->test.count});
    return copy;
}

/* ---- Variants ---- */

/* Leaves out what the conditions before it imply. False if the test never passes. */
static bool shorten(Context *ctx, Exprs *test) {
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    uint32_t kept = 0;
    bool may_pass = true;
    for (uint32_t i = 0; i < test->count && may_pass; i++) {
        if (holds(ctx, test->items[i], FOR_A_RULE))
            continue;
        may_pass = assume_expr(ctx, test->items[i]);
        test->items[kept++] = test->items[i];
    }
    test->count = kept;
    facts_restore(ctx, mark);
    return may_pass;
}

static Exprs masks_of(Context *ctx, const Body *body, bool has_whole_blocks) {
    Exprs masks = {0};
    for (size_t i = 0; i < body->extents.count; i++) {
        Expr *var = body->loops->vars.items[i];
        Expr *step = body->lanes[i] > 1 ? first_of_vector(ctx, var, body->lanes[i]) : var;
        VEC_PUSH(ctx, masks,
                 has_whole_blocks && i + 1 == body->extents.count
                     ? expr_bool(ctx, true)
                     : expr_binary(ctx, SV_LT, step, body->extents.items[i]));
    }
    return masks;
}

static sv_definitions precomputed_of(Context *ctx, const sv_variant *variant, sv_list extents) {
    Exprs all = {0};
    append_items(ctx, &all, extents);
    append_items(ctx, &all, variant->test);
    append_items(ctx, &all, variant->masks);
    for (size_t i = 0; i < variant->access_count; i++)
        VEC_PUSH(ctx, all, variant->accesses[i].index);
    for (size_t i = 0; i < variant->value_count; i++) {
        const sv_placed_value *value = &variant->values[i];
        VEC_PUSH(ctx, all, value->value);
        if (value->multiplier)
            append_items(ctx, &all, (sv_list){(Expr *[]){value->multiplier, value->shift}, 2});
    }
    return precomputed_used_by(ctx, all);
}

/* No variant follows one that has no test. */
static void add_variant(Planning *planning, Body body, bool has_whole_blocks) {
    Context *ctx = planning->ctx;
    uint32_t count = planning->variants.count;
    body = copy_of(ctx, &body);
    if ((count && planning->variants.items[count - 1].test.count == 0) || !shorten(ctx, &body.test))
        return;
    sv_variant variant;
    place_values(ctx, &body, masks_of(ctx, &body, has_whole_blocks), &variant);
    variant.has_vectors = body.has_vectors;
    variant.test = (sv_list){body.test.items, body.test.count};
    variant.precomputed = precomputed_of(ctx, &variant, planning->plan->sizes);
    for (size_t i = 0; i < variant.precomputed.count; i++)
        VEC_PUSH(ctx, planning->precomputed, variant.precomputed.items[i].symbol);
    VEC_PUSH(ctx, planning->variants, variant);
}

static void add_whole_blocks(Planning *planning, const Body *body) {
    Context *ctx = planning->ctx;
    Expr *innermost = body->extents.count ? body->extents.items[body->extents.count - 1] : NULL;
    if (body->options->block <= 1 || !innermost || !has_only_sizes(ctx, innermost))
        return;
    Body whole = copy_of(ctx, body);
    VEC_PUSH(ctx, whole.test,
             compared_with(ctx, expr_binary(ctx, SV_MOD, innermost, literal(ctx, body->options->block)),
                           SV_EQ, 0));
    add_variant(planning, whole, true);
}

/* Taking the lanes out regroups sums, which only the test of 32 bits makes safe. Where the example allows no
 * vector, other sizes may. */
static void add_tested_variants(Planning *planning, const Body *general) {
    Context *ctx = planning->ctx;
    Body narrow = copy_of(ctx, general);
    narrow.bits = 32;
    narrow.test = conditions_for_steps(ctx, general->extents, 0, general->extents.count);
    if (!limit_to_32_bits(ctx, general, &narrow.test)) {
        add_whole_blocks(planning, general);
        return;
    }
    Body vectors = copy_of(ctx, &narrow);
    vectors.has_vectors = split_into_lanes(ctx, &vectors, true) || split_into_lanes(ctx, &vectors, false);
    add_whole_blocks(planning, &vectors);
    if (vectors.has_vectors)
        add_variant(planning, vectors, false);
    add_variant(planning, narrow, false);
}

/* The tests are short and in their order, so they are not rewritten. */
static Expr *choice_among(Context *ctx, const sv_plan *plan) {
    Expr *choice = literal(ctx, (int64_t)plan->count - 1);
    for (size_t i = plan->count; i > 1; i--) {
        sv_list test = plan->variants[i - 2].test;
        choice = expr_where(ctx, expr_node(ctx, SV_AND, test.items, (uint32_t)test.count),
                            literal(ctx, (int64_t)i - 2), choice);
    }
    return precomputed_as_written(ctx, choice);
}

const sv_plan *plan_kernel(Context *ctx, const sv_access *accesses, size_t count,
                           const sv_plan_options *options) {
    Planning planning = {ctx, .plan = NEW(ctx, sv_plan)};
    sv_plan *plan = planning.plan;
    sv_loops *loops = loops_to_run(ctx, indices_of(ctx, accesses, count), options);
    Body general = general_body(ctx, accesses, loops, options);
    plan->loops = loops;
    plan->sizes = extents_to_run(ctx, general.extents, plan->loops->reduced);
    if (!options->has_one_variant)
        add_tested_variants(&planning, &general);
    add_variant(&planning, general, false);
    plan->variants = planning.variants.items;
    plan->count = planning.variants.count;
    plan->choice = choice_among(ctx, plan);
    plan->precomputed = precomputed_used_by(ctx, planning.precomputed);
    return plan;
}
