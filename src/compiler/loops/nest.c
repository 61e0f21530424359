/* The nest before and after fusion. All of this is done outside the loops, where any of them may be empty:
 * inside, `var i < Min(n, 1)` has the extent 1. */
#include "compiler/loops/fusion.h"
#include "engine/engine.h"

static bool is_one(Context *ctx, Expr *extent) {
    if (extent->kind == SV_INT)
        return expr_is_int(extent, 1);
    return shows_zero(ctx, poly_shift(ctx, normalise(ctx, extent), NUM(-1)), FEW_GOALS);
}

/* A loop whose extent uses another must stay inside that one, and neither has a fixed radix. */
static void keep_dependent_loops_apart(Context *ctx, Fusion *fusion, Loop *loop) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    expr_collect_symbols(ctx, loop->extent, stack);
    for (; stack->count > base; stack->count--) {
        const Expr *symbol = stack->items[stack->count - 1];
        if (!symbol->symbol->declaration || symbol->symbol->declaration->kind != SV_LOOP_SYMBOL)
            continue;
        Loop *used = loop;
        while (used > fusion->loops && used->name != symbol)
            used--;
        used->stays_apart = loop->stays_apart = true;
    }
}

static void read_loop(Context *ctx, Fusion *fusion, Loop *loop, Expr *name) {
    Expr *extent = name->symbol->declaration->extent;
    if (extent->kind != SV_INT)
        extent = simplify(ctx, extent);
    *loop = (Loop){.name = name, .extent = extent, .first = loop, .var = name, .size = extent};
    if (is_one(ctx, extent)) {
        loop->fate = LOOP_DROPPED;
        VEC_PUSH(ctx, fusion->dropped, name);
    } else {
        keep_dependent_loops_apart(ctx, fusion, loop);
    }
}

static Reach reach_of_nest(Context *ctx, sv_list formulas, sv_list vars) {
    Expr **given = NEW_ARRAY(ctx, Expr *, formulas.count + vars.count);
    for (size_t i = 0; i < formulas.count; i++)
        given[i] = formulas.items[i];
    for (size_t i = 0; i < vars.count; i++)
        given[formulas.count + i] = vars.items[i]->symbol->declaration->extent;
    return reach_of(ctx, given, formulas.count + vars.count);
}

Expr *count_of_steps(Context *ctx, const Loop *outer, const Loop *inner) {
    Num constant = NUM(1);
    uint32_t base = ctx->state.operands.count;
    for (int side = 0; side < 2; side++) {
        for (const Loop *member = side ? inner : outer; member; member = member->previous) {
            if (member->extent->kind == SV_INT)
                constant = num_mul(ctx, constant, member->extent->value);
            else
                VEC_PUSH(ctx, ctx->state.operands, member->extent);
        }
    }
    if (!num_is(constant, 1) || ctx->state.operands.count == base)
        VEC_PUSH(ctx, ctx->state.operands, expr_int(ctx, constant));
    return expr_from_stack(ctx, SV_MUL, base);
}

Fusion read_nest(Context *ctx, sv_list formulas, const sv_fusion_options *options) {
    sv_list vars = loops_in_scope(ctx);
    size_t reduced = options ? options->reduced : 0;
    if (reduced > vars.count)
        fail(ctx, SV_ERROR_ARGUMENT, "cannot reduce %zu loops of %zu", reduced, vars.count);
    Fusion fusion = {.old_vars = vars,
                     .loops = NEW_ARRAY(ctx, Loop, vars.count),
                     .formulas = NEW_ARRAY(ctx, Expr *, formulas.count),
                     .formula_count = formulas.count,
                     .reach = reach_of_nest(ctx, formulas, vars)};
    fusion.extents = reach_of(ctx, fusion.reach.queries + formulas.count, vars.count);
    for (size_t i = 0; i < formulas.count; i++)
        fusion.formulas[i] = formulas.items[i];
    leave_loops(ctx);
    Loop *innermost = NULL;
    for (size_t i = 0; i < vars.count; i++) {
        Loop *loop = &fusion.loops[i];
        read_loop(ctx, &fusion, loop, vars.items[i]);
        loop->is_reduced = i >= vars.count - reduced;
        innermost = loop->fate == LOOP_LEFT ? loop : innermost;
    }
    if (innermost && options && options->keep_innermost)
        innermost->stays_apart = true;
    return fusion;
}

/* The lists of an sv_nest, as they grow. */
typedef struct {
    VEC(sv_list) groups;
    Exprs vars, sizes, new_values;
    Expr **old_values;
} Answer;

static Expr *times(Context *ctx, Expr *a, Expr *b) {
    return expr_is_int(b, 1) ? a : expr_is_int(a, 1) ? b : expr_binary(ctx, SV_MUL, a, b);
}

static bool fits_where_empty(Context *ctx, Fusion *fusion, Expr *size, Expr *has_step) {
    FactState mark = facts_open_case(ctx);
    bool fits =
        !assume_expr(ctx, expr_negate(ctx, has_step)) || is_extent_within_reach(ctx, &fusion->extents, size);
    facts_restore(ctx, mark);
    return fits;
}

/* An empty nest evaluates no formula, so only the old extents vouch for a count there. Any count will do. */
static Expr *safe_where_empty(Context *ctx, Fusion *fusion, Expr *size) {
    Exprs needed = {0};
    for (const Loop *loop = fusion->loops; loop < fusion->loops + fusion->old_vars.count; loop++) {
        if (num_sign(loop->name->symbol->declaration->least_extent) > 0 || !has_only_sizes(ctx, loop->extent))
            continue;
        Expr *has_step = expr_binary(ctx, SV_GT, loop->extent, expr_int(ctx, NUM(0)));
        if (!holds(ctx, has_step, FOR_A_RULE) && !fits_where_empty(ctx, fusion, size, has_step))
            VEC_PUSH(ctx, needed, has_step);
    }
    return needed.count == 0 ? size
                             : expr_where(ctx, expr_node(ctx, SV_AND, needed.items, needed.count), size,
                                          expr_int(ctx, NUM(0)));
}

/* A size that is within the reach only as a product of sizes is not multiplied out. */
static Expr *written_size(Context *ctx, Fusion *fusion, const Loop *last, Expr *simplest) {
    enter_loops(ctx);
    bool is_within = is_extent_within_reach(ctx, &fusion->reach, simplest);
    leave_loops(ctx);
    fusion->extents.passed_bits = fusion->reach.passed_bits;
    return safe_where_empty(ctx, fusion, is_within ? simplest : count_of_steps(ctx, NULL, last));
}

/* Each member is a digit of the fused variable, and weighs the product of the extents inside it. */
static void write_group(Context *ctx, Fusion *fusion, Loop *last, Answer *answer) {
    uint32_t count = 0;
    for (const Loop *member = last; member; member = member->previous)
        count++;
    Expr **names = NEW_ARRAY(ctx, Expr *, count);
    Expr **terms = NEW_ARRAY(ctx, Expr *, count);
    Expr **weights = NEW_ARRAY(ctx, Expr *, count + 1);
    weights[count] = expr_int(ctx, NUM(1));
    uint32_t place = count;
    for (const Loop *member = last; member; member = member->previous) {
        Expr *weight = weights[place--];
        names[place] = member->name;
        terms[place] = times(ctx, weight, member->name);
        weights[place] =
            member == last ? member->extent : simplify_exactly(ctx, times(ctx, member->extent, weight));
    }
    Expr *flat = expr_node(ctx, SV_ADD, terms, count);
    last->final_var = count > 1 ? expr_fused_variable(ctx, last->name, flat) : last->name;
    place = count;
    for (const Loop *member = last; member; member = member->previous, place--) {
        Expr *digit = last->final_var;
        if (member != last)
            digit = expr_binary(ctx, SV_FLOORDIV, digit, radix_of(ctx, weights[place]));
        if (member->previous)
            digit = expr_binary(ctx, SV_MOD, digit, radix_of(ctx, member->extent));
        answer->old_values[member - fusion->loops] = digit;
    }
    VEC_PUSH(ctx, answer->groups, {names, count});
    VEC_PUSH(ctx, answer->vars, last->final_var);
    VEC_PUSH(ctx, answer->sizes, count > 1 ? written_size(ctx, fusion, last, weights[0]) : weights[0]);
    VEC_PUSH(ctx, answer->new_values, flat);
}

/* So that a query on the answer knows their ranges. They stand beside the old variables, and no name leads to
 * them. */
static void declare_fused_variables(Context *ctx, const Answer *answer) {
    for (uint32_t i = 0; i < answer->vars.count; i++)
        if (!answer->vars.items[i]->symbol->declaration)
            scopes_declare(ctx, answer->vars.items[i],
                           &(Declaration){.kind = SV_LOOP_SYMBOL,
                                          .range = {NUM(0), NUM_INFINITY},
                                          .extent = answer->sizes.items[i],
                                          .origin = scopes_of(ctx)->origin});
}

/* Puts the variable of its group for each temporary, and for each dropped variable its one value. */
static void use_final_names(Context *ctx, const Fusion *fusion, Expr **exprs, size_t count) {
    Exprs from = {0};
    Exprs to = {0};
    for (const Loop *loop = fusion->loops; loop < fusion->loops + fusion->old_vars.count; loop++) {
        if (loop->fate == LOOP_DROPPED || (loop->fate == LOOP_LEFT && loop->var != loop->name)) {
            VEC_PUSH(ctx, from, loop->var);
            VEC_PUSH(ctx, to, loop->fate == LOOP_LEFT ? loop->final_var : expr_int(ctx, NUM(0)));
        }
    }
    for (size_t i = 0; from.count && i < count; i++)
        if (exprs[i]->kind != SV_INT)
            exprs[i] = expr_substitute(ctx, exprs[i], from.items, to.items, from.count);
}

Nest *write_nest(Context *ctx, Fusion *fusion) {
    size_t old_count = fusion->old_vars.count;
    Answer answer = {.old_values = NEW_ARRAY(ctx, Expr *, old_count)};
    leave_loops(ctx);
    for (size_t i = 0; i < old_count; i++) {
        if (fusion->loops[i].fate == LOOP_LEFT)
            write_group(ctx, fusion, &fusion->loops[i], &answer);
        else if (fusion->loops[i].fate == LOOP_DROPPED)
            answer.old_values[i] = expr_int(ctx, NUM(0));
    }
    size_t count = answer.vars.count;
    use_final_names(ctx, fusion, fusion->formulas, fusion->formula_count);
    use_final_names(ctx, fusion, answer.sizes.items, count);
    declare_fused_variables(ctx, &answer);
    const Declaration **old_loops = NEW_ARRAY(ctx, const Declaration *, old_count);
    for (size_t i = 0; i < old_count; i++)
        old_loops[i] = fusion->old_vars.items[i]->symbol->declaration;
    Nest *nest = NEW(ctx, Nest);
    nest->old_loops = old_loops;
    nest->nest = (sv_nest){.old_vars = fusion->old_vars,
                           .count = count,
                           .groups = answer.groups.items,
                           .vars = {answer.vars.items, count},
                           .sizes = {answer.sizes.items, count},
                           .indices = {fusion->formulas, fusion->formula_count},
                           .old_values = {answer.old_values, old_count},
                           .new_values = {answer.new_values.items, count}};
    return nest;
}

static bool is_made_from_visible_loops(const Context *ctx, const Nest *nest) {
    Exprs loops = visible_loops(ctx);
    bool agrees = loops.count == nest->nest.old_vars.count;
    for (uint32_t i = 0; agrees && i < loops.count; i++)
        agrees = loops.items[i]->symbol->declaration == nest->old_loops[i];
    for (size_t i = 0; agrees && i < nest->nest.count; i++)
        agrees = is_loop_symbol(nest->nest.vars.items[i]);
    return agrees;
}

/* The name of a variable that is fused away stands for its digit of the new one. */
void enter_nest(Context *ctx, const Nest *nest) {
    if (scopes_of(ctx)->hidden_loops > 0)
        fail(ctx, SV_ERROR_ARGUMENT, "a fused nest has been entered already; pop its scope first");
    if (!is_made_from_visible_loops(ctx, nest))
        fail(ctx, SV_ERROR_ARGUMENT, "the nest was not made from the loops that are in scope");
    const sv_nest *loops = &nest->nest;
    Checkpoint start = scopes_checkpoint(ctx);
    scopes_push(ctx);
    scopes_of(ctx)->pushed.count--; /* a failure must not leave it open */
    for (size_t i = 0; i < loops->old_vars.count; i++)
        if (loops->old_values.items[i] != loops->old_vars.items[i])
            scopes_alias(ctx, loops->old_vars.items[i], loops->old_values.items[i]);
    for (size_t i = 0; i < loops->count; i++)
        if (loops->vars.items[i]->has_local)
            scopes_alias(ctx, loops->vars.items[i]->symbol->namesake, loops->vars.items[i]);
    for (size_t i = 0; i < nest->temporaries.count; i++)
        scopes_alias(ctx, nest->temporaries.items[i].symbol->symbol->namesake,
                     nest->temporaries.items[i].symbol);
    scopes_replace_loops(ctx, loops->vars);
    VEC_PUSH(ctx, scopes_of(ctx)->pushed, start);
}
