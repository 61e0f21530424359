/* The nest before and after fusion. All of this is done outside the loops, where any of them may be empty:
 * inside, `var i < Min(n, 1)` has the extent 1. */
#include "loops/fusion.h"
#include "rewrite/rewrite.h"
#include "rewrite/scopes.h"

static bool is_one(Context *ctx, Expr *extent) {
    if (extent->kind == SV_INT)
        return expr_is_int(extent, 1);
    return shows_zero(ctx, poly_shift(ctx, normalise(ctx, extent), NUM(-1)), EFFORT_QUICK);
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

Fusion read_nest(Context *ctx, sv_list formulas, const sv_fusion_options *options) {
    sv_list vars = loops_in_scope(ctx);
    size_t reduced = options ? options->reduced : 0;
    if (reduced > vars.count)
        fail(ctx, SV_ERROR_ARGUMENT, "cannot reduce %zu loops of %zu", reduced, vars.count);
    Fusion fusion = {.old_vars = vars,
                     .loops = NEW_ARRAY(ctx, Loop, vars.count),
                     .formulas = NEW_ARRAY(ctx, Expr *, formulas.count),
                     .formula_count = formulas.count};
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

/* Each member is a digit of the fused variable, and weighs the product of the extents inside it. */
static void write_group(Context *ctx, const Fusion *fusion, const Loop *last, Answer *answer) {
    uint32_t count = 0;
    for (const Loop *member = last; member; member = member->previous)
        count++;
    Expr **names = NEW_ARRAY(ctx, Expr *, count);
    Expr **terms = NEW_ARRAY(ctx, Expr *, count);
    Expr *weight = expr_int(ctx, NUM(1));
    uint32_t place = count;
    for (const Loop *member = last; member; member = member->previous) {
        Expr *digit = last->name;
        if (member != last)
            digit = expr_binary(ctx, SV_FLOORDIV, digit, radix_of(ctx, weight));
        if (member->previous)
            digit = expr_binary(ctx, SV_MOD, digit, radix_of(ctx, member->extent));
        answer->old_values[member - fusion->loops] = digit;
        names[--place] = member->name;
        terms[place] = times(ctx, weight, member->name);
        weight = member == last ? member->extent : simplify(ctx, times(ctx, member->extent, weight));
    }
    VEC_PUSH(ctx, answer->groups, {names, count});
    VEC_PUSH(ctx, answer->vars, last->name);
    VEC_PUSH(ctx, answer->sizes, weight);
    VEC_PUSH(ctx, answer->new_values, expr_node(ctx, SV_ADD, terms, count));
}

/* Gives each temporary the name of its group, and each dropped variable its one value. */
static void use_final_names(Context *ctx, const Fusion *fusion, Expr **exprs, size_t count) {
    Exprs from = {0};
    Exprs to = {0};
    for (const Loop *loop = fusion->loops; loop < fusion->loops + fusion->old_vars.count; loop++) {
        if (loop->fate == LOOP_DROPPED || (loop->fate == LOOP_LEFT && loop->var != loop->name)) {
            VEC_PUSH(ctx, from, loop->var);
            VEC_PUSH(ctx, to, loop->fate == LOOP_LEFT ? loop->name : expr_int(ctx, NUM(0)));
        }
    }
    for (size_t i = 0; from.count && i < count; i++)
        if (exprs[i]->kind != SV_INT)
            exprs[i] = expr_substitute(ctx, exprs[i], from.items, to.items, from.count);
}

const sv_nest *write_nest(Context *ctx, const Fusion *fusion) {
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
    sv_nest *nest = NEW(ctx, sv_nest);
    *nest = (sv_nest){.old_vars = fusion->old_vars,
                      .count = count,
                      .groups = answer.groups.items,
                      .vars = {answer.vars.items, count},
                      .sizes = {answer.sizes.items, count},
                      .indices = {fusion->formulas, fusion->formula_count},
                      .old_values = {answer.old_values, old_count},
                      .new_values = {answer.new_values.items, count}};
    return nest;
}
