/* Splits loops at the divisors of their variables: with v = d*q + r, v // d is q and v % d is r. */
#include <string.h>

#include "compiler/loops/loops.h"
#include "compiler/plan/plan.h"
#include "compiler/tensor/shape.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { MOST_SPLITS = 16, MOST_DIVISORS_TRIED = 16 };

sv_loops declared_loops(Context *ctx, sv_list formulas, size_t reduced) {
    sv_list vars = loops_in_scope(ctx);
    if (reduced > vars.count)
        fail(ctx, SV_ERROR_ARGUMENT, "cannot reduce %zu loops of %zu", reduced, vars.count);
    Expr **sizes = NEW_ARRAY(ctx, Expr *, vars.count);
    for (size_t i = 0; i < vars.count; i++)
        sizes[i] = vars.items[i]->symbol->declaration->extent;
    return (sv_loops){vars, {sizes, vars.count}, reduced, formulas, vars, vars};
}

static Exprs parts_of(Context *ctx, sv_list formulas) {
    return subexpressions_of(ctx, (Exprs){(Expr **)formulas.items, .count = (uint32_t)formulas.count});
}

/* Those of sizes alone are done before the launch. */
static uint32_t count_divisions(Context *ctx, sv_list formulas) {
    Exprs parts = parts_of(ctx, formulas);
    uint32_t count = 0;
    for (uint32_t i = 0; i < parts.count; i++)
        count += expr_is_division(parts.items[i]) && !has_only_sizes(ctx, parts.items[i]);
    return count;
}

/* x // c % m has the divisor c*m. */
static Exprs divisors_of(Context *ctx, sv_list formulas, const Expr *var) {
    Exprs parts = parts_of(ctx, formulas);
    Exprs divisors = {0};
    WordSet seen = {0};
    for (uint32_t i = 0; i < parts.count && divisors.count < MOST_DIVISORS_TRIED; i++) {
        const Expr *link = parts.items[i];
        if (!expr_is_division(link) || !expr_uses(ctx, link->operands[0], var))
            continue;
        Expr *divisor = link->operands[1];
        for (link = link->operands[0]; link->kind == SV_FLOORDIV; link = link->operands[0])
            divisor = times(ctx, link->operands[1], divisor);
        if (has_only_sizes(ctx, divisor) && set_add(ctx, &seen, (uintptr_t)divisor))
            VEC_PUSH(ctx, divisors, divisor);
    }
    return divisors;
}

/* Only this loop is taken to have a step: a reduction stores its result even if it has none. */
static bool divides_evenly(Context *ctx, Expr *divisor, Expr *extent) {
    Expr *is_multiple = compared_with(ctx, expr_binary(ctx, SV_MOD, extent, divisor), SV_EQ, 0);
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    bool divides = assume_expr(ctx, compared_with(ctx, extent, SV_GT, 0)) &&
                   is_valid(ctx, compared_with(ctx, divisor, SV_GT, 0), FOR_A_RULE) &&
                   holds(ctx, is_multiple, FOR_A_RULE);
    facts_restore(ctx, mark);
    return divides;
}

static bool is_worth_a_vector(Context *ctx, Expr *extent, const sv_plan_options *options) {
    Num steps;
    return value_at_example(ctx, options, extent, &steps)
               ? !num_less(steps, NUM(options->lanes))
               : !is_proved(ctx, compared_with(ctx, extent, SV_LT, options->lanes));
}

static bool is_name_taken(const sv_loops *loops, const Expr *name) {
    for (size_t i = 0; i < loops->vars.count; i++)
        if (loops->vars.items[i]->symbol->namesake == name)
            return true;
    return name->symbol->declaration || name->symbol->mentions || name->symbol->alias ||
           name->symbol->undeclared_atom;
}

static Expr *name_of_outer(Context *ctx, const sv_loops *loops, const Expr *var) {
    for (unsigned number = 1;; number++) {
        const char *text = format_string(ctx, "%s_%u", var->symbol->name, number);
        Expr *name = expr_symbol(ctx, text, strlen(text));
        if (!is_name_taken(loops, name))
            return name;
    }
}

static Expr *new_variable(Context *ctx, Expr *namesake, Expr *value, Expr *extent) {
    Expr *var = expr_fused_variable(ctx, namesake, in_declared_symbols(ctx, value));
    if (!var->symbol->declaration)
        scopes_declare(ctx, var,
                       &(Declaration){.kind = SV_LOOP_SYMBOL,
                                      .range = {NUM(0), NUM_INFINITY},
                                      .extent = extent,
                                      .origin = scopes_of(ctx)->origin});
    return var;
}

static sv_list with_two_for(Context *ctx, sv_list list, size_t place, Expr *outer, Expr *inner) {
    Expr **items = copy_items(ctx, list, 1);
    memmove(items + place + 1, items + place, (list.count - place) * sizeof(Expr *));
    items[place] = outer;
    items[place + 1] = inner;
    return (sv_list){items, list.count + 1};
}

static sv_list substituted(Context *ctx, sv_list list, sv_list from, sv_list to) {
    Expr **items = copy_items(ctx, list, 0);
    for (size_t i = 0; i < list.count; i++)
        items[i] = expr_substitute(ctx, items[i], from.items, to.items, from.count);
    return (sv_list){items, list.count};
}

/* A fact may bring an old variable back, so those are replaced once more. */
void simplify_indices(Context *ctx, sv_loops *loops) {
    Expr **indices = copy_items(ctx, loops->indices, 0);
    enter_loops(ctx);
    for (size_t i = 0; i < loops->indices.count; i++)
        indices[i] = simplify_exactly(ctx, indices[i]);
    loops->indices =
        substituted(ctx, (sv_list){indices, loops->indices.count}, loops_in_scope(ctx), loops->old_values);
}

/* Where the loop is empty and the divisor is not positive, the inner loop is empty too. */
static sv_loops split_at(Context *ctx, const sv_loops *loops, size_t place, Expr *divisor) {
    Expr *var = loops->vars.items[place];
    leave_loops(ctx);
    Expr *length = protect_divisors(ctx, divisor);
    Expr *count =
        protect_divisors(ctx, simplify_exactly(ctx, divided(ctx, loops->sizes.items[place], divisor)));
    Expr *outer = new_variable(ctx, name_of_outer(ctx, loops, var), divided(ctx, var, divisor), count);
    Expr *inner = new_variable(ctx, var, expr_binary(ctx, SV_MOD, var, divisor), length);
    Expr *value = plus(ctx, times(ctx, divisor, outer), inner);
    Expr *halves[] = {in_declared_symbols(ctx, outer), in_declared_symbols(ctx, inner)};
    sv_loops split = {with_two_for(ctx, loops->vars, place, outer, inner),
                      with_two_for(ctx, loops->sizes, place, count, length),
                      loops->reduced + (place + loops->reduced >= loops->vars.count),
                      substituted(ctx, loops->indices, (sv_list){&var, 1}, (sv_list){&value, 1}),
                      substituted(ctx, loops->old_values, (sv_list){&var, 1}, (sv_list){&value, 1}),
                      with_two_for(ctx, loops->new_values, place, halves[0], halves[1])};
    simplify_indices(ctx, &split);
    return split;
}

static bool is_in_an_extent(Context *ctx, const sv_loops *loops, const Expr *var) {
    for (size_t i = 0; i < loops->sizes.count; i++)
        if (expr_uses(ctx, loops->sizes.items[i], var))
            return true;
    return false;
}

static bool split_once(Context *ctx, sv_loops *loops, size_t place, const sv_plan_options *options) {
    Expr *var = loops->vars.items[place];
    Expr *extent = loops->sizes.items[place];
    Exprs divisors = has_only_sizes(ctx, extent) && !is_in_an_extent(ctx, loops, var)
                         ? divisors_of(ctx, loops->indices, var)
                         : (Exprs){0};
    for (uint32_t i = 0; i < divisors.count && has_fuel(ctx); i++) {
        Expr *divisor = divisors.items[i];
        if ((place + 1 == loops->vars.count && !is_worth_a_vector(ctx, divisor, options)) ||
            !divides_evenly(ctx, divisor, extent))
            continue;
        Checkpoint before = scopes_checkpoint(ctx);
        sv_loops split = split_at(ctx, loops, place, divisor);
        if (count_divisions(ctx, split.indices) < count_divisions(ctx, loops->indices)) {
            *loops = split;
            return true;
        }
        scopes_rewind(ctx, before);
    }
    return false;
}

/* From the inside out. Both halves of a loop get their turn. */
void split_at_divisors(Context *ctx, sv_loops *loops, const sv_plan_options *options) {
    int splits = 0;
    simplify_indices(ctx, loops);
    for (size_t place = loops->vars.count; place-- > 0 && splits < MOST_SPLITS;) {
        if (split_once(ctx, loops, place, options)) {
            splits++;
            place += 2;
        }
    }
}
