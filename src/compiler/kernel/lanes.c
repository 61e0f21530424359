/* How an index varies across a vector: compares it at lanes*block + lane and at lanes*block.
 *
 * The facts and inner extents that mention the variable are not carried over to `block` and `lane`. They need
 * not hold in lane 0, from which a vector load takes its address. Helper symbols have names in
 * angle brackets, which no user can write. */
#include <string.h>

#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

static bool is_size_or_loop(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return symbol->symbol->declaration && symbol->symbol->declaration->kind != SV_INT_SYMBOL;
}

static Expr *declare_loop(Context *ctx, const char *name, Expr *extent) {
    Expr *symbol = expr_symbol(ctx, name, strlen(name));
    declare_symbol(ctx, symbol,
                   &(Declaration){.kind = SV_LOOP_SYMBOL, .range = {NUM(0), NUM_INFINITY}, .extent = extent});
    state_premise(ctx, (Premise){symbol, .kind = PREMISE_SYMBOL});
    return symbol;
}

/* The distinct subexpressions of the divisors in `index`, and of the other operands that can make it
 * undefined. */
static Exprs parts_of_divisors(Context *ctx, Expr *index) {
    Exprs parts = subexpressions_of(ctx, (Exprs){.items = &index, .count = 1});
    Exprs divisors = {0};
    for (uint32_t i = 0; i < parts.count; i++)
        if (has_trait(parts.items[i]->kind, IS_PARTIAL))
            VEC_PUSH(ctx, divisors, parts.items[i]->operands[parts.items[i]->count - 1]);
    return subexpressions_of(ctx, divisors);
}

static bool has_divisor_using(Context *ctx, Expr *index, const Expr *var) {
    Exprs parts = parts_of_divisors(ctx, index);
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i] == var)
            return true;
    return false;
}

/* Replaces a size that is a multiple of `width` with width*vectors, a factor that the division rules see. */
static void count_in_vectors(Context *ctx, Expr *size, Expr *width) {
    Expr *is_multiple = expr_binary(ctx, SV_EQ, expr_binary(ctx, SV_MOD, size, width), expr_int(ctx, NUM(0)));
    if (!holds(ctx, is_multiple, FOR_A_RULE))
        return;
    Declaration declaration = *size->symbol->declaration;
    declaration.range = range_div(ctx, declaration.range, (Range){width->value, width->value});
    declaration.hint = num_div(ctx, declaration.hint, width->value);
    const char *name = format_string(ctx, "<vectors in %s>", size->symbol->name);
    Expr *vectors = expr_symbol(ctx, name, strlen(name));
    declare_symbol(ctx, vectors, &declaration);
    (void)assume_expr(ctx, expr_binary(ctx, SV_EQ, size, expr_binary(ctx, SV_MUL, width, vectors)));
}

static void count_divisors_in_vectors(Context *ctx, Expr *index, Expr *width) {
    Exprs parts = parts_of_divisors(ctx, index);
    leave_loops(ctx);
    for (uint32_t i = 0; i < parts.count && has_fuel(ctx); i++)
        if (parts.items[i]->kind == SV_SYMBOL && has_only_sizes(ctx, parts.items[i]))
            count_in_vectors(ctx, parts.items[i], width);
    enter_loops(ctx);
}

static sv_lane_pattern compare_with_lane_0(Context *ctx, Expr *index, Expr *var, Expr *start, Expr *lane) {
    Expr *step = expr_binary(ctx, SV_ADD, start, lane);
    if (!scopes_assume(ctx, expr_binary(ctx, SV_LT, step, var->symbol->declaration->extent)))
        return SV_LANES_UNIFORM; /* the loop is empty */
    (void)facts_open_case(ctx);
    Expr *first = expr_substitute(ctx, index, &var, &start, 1);
    /* Where lane 0 divides by zero, a proof would say nothing about the other lanes. */
    if (has_divisor_using(ctx, index, var))
        first = protect_divisors(ctx, first);
    Expr *distance = expr_sub(ctx, expr_substitute(ctx, index, &var, &step, 1), first);
    if (holds(ctx, expr_binary(ctx, SV_EQ, distance, expr_int(ctx, NUM(0))), FOR_A_PERSON))
        return SV_LANES_UNIFORM;
    return holds(ctx, expr_binary(ctx, SV_EQ, distance, lane), FOR_A_PERSON) ? SV_LANES_CONTIGUOUS
                                                                             : SV_LANES_UNKNOWN;
}

sv_lane_pattern lane_pattern(Context *ctx, Expr *index, Expr *var, Num lanes) {
    (void)normalise(ctx, index); /* reports a divisor that is always zero */
    /* An `int` is loaded from a tensor, so each lane has its own. */
    if (expr_find_symbol_failing(ctx, index, is_size_or_loop))
        return SV_LANES_UNKNOWN;
    Expr *width = expr_int(ctx, lanes);
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    count_divisors_in_vectors(ctx, index, width);
    Expr *blocks = simplify_unbounded(ctx, expr_ceil_div(ctx, var->symbol->declaration->extent, width));
    Expr *start = expr_binary(ctx, SV_MUL, width, declare_loop(ctx, "<block>", blocks));
    Expr *lane = declare_loop(ctx, "<lane>", width);
    sv_lane_pattern pattern = compare_with_lane_0(ctx, index, var, start, lane);
    scopes_rewind(ctx, checkpoint);
    return pattern;
}
