/* The example steers a plan: it says which loops are long, and which tests are worth making. */
#include "compiler/guards/guards.h"
#include "compiler/plan/plan.h"
#include "compiler/tensor/shape.h"
#include "engine/engine.h"

bool value_at_example(Context *ctx, const sv_plan_options *options, Expr *expr, Num *value) {
    sv_definitions example = options->example;
    Expr **sizes = NEW_ARRAY(ctx, Expr *, 2 * example.count);
    for (size_t i = 0; i < example.count; i++) {
        sizes[i] = example.items[i].symbol;
        sizes[example.count + i] = example.items[i].value;
    }
    expr = expand_definitions(ctx, expr);
    return evaluate_at_hints(ctx, expr_substitute(ctx, expr, sizes, sizes + example.count, example.count),
                             value);
}

bool is_false_at_example(Context *ctx, const sv_plan_options *options, Expr *condition) {
    Num truth;
    return value_at_example(ctx, options, condition, &truth) && num_is(truth, 0);
}

/* The bound is defined inside the loops, but the test runs outside them. */
Expr *test_for_natural(Context *ctx, Expr *number, const sv_plan_options *options) {
    if (holds(ctx, compared_with(ctx, number, SV_GE, 0), FOR_A_COMPILER))
        return expr_bool(ctx, true);
    Expr *least = bound_in_sizes(ctx, number, -1);
    if (!least)
        return expr_bool(ctx, false);
    leave_loops(ctx);
    Expr *test = simplify(ctx, protect_divisors(ctx, compared_with(ctx, least, SV_GE, 0)));
    return is_false_at_example(ctx, options, test) ? expr_bool(ctx, false) : test;
}
