/* Claims: a proof, or else a counterexample. */
#include "compiler/claims/claims.h"

#include "api/boundary.h"

static const sv_finding *kept(Context *ctx, sv_finding finding) {
    sv_finding *copy = NEW(ctx, sv_finding);
    *copy = finding;
    return copy;
}

static const sv_check_options *checked_options(Context *ctx, const sv_check_options *options) {
    static const sv_check_options defaults = {0};
    CHECK_SPARE(ctx, options);
    return options ? options : &defaults;
}

const sv_finding *sv_check(sv_context *ctx, sv_expr *claim, const sv_check_options *options) {
    ENTER(ctx, NULL);
    begin_claim(ctx, checked_condition(ctx, claim));
    return kept(ctx, verdict_on(ctx, (KernelClaim){CLAIM_HOLDS, {(Expr *[]){claim}, 1}},
                                checked_options(ctx, options)));
}

const sv_finding *sv_find_example(sv_context *ctx, sv_expr *condition, const sv_check_options *options) {
    ENTER(ctx, NULL);
    begin_claim(ctx, checked_condition(ctx, condition));
    return kept(ctx, find_example(ctx, condition, checked_options(ctx, options)));
}

/* Adds `values` to `numbers`, and begins a claim about all of them. */
static sv_list begin_claim_on(Context *ctx, Exprs numbers, sv_list values) {
    check_list(ctx, values.items, values.count);
    if (values.count == 0)
        fail(ctx, SV_ERROR_ARGUMENT, "expected at least one value");
    for (size_t i = 0; i < values.count; i++)
        VEC_PUSH(ctx, numbers, checked_number(ctx, values.items[i]));
    begin_claim(ctx, expr_node(ctx, SV_ADD, numbers.items, numbers.count));
    return list_of(numbers);
}

const sv_finding *sv_check_injective(sv_context *ctx, sv_list values, const sv_check_options *options) {
    ENTER(ctx, NULL);
    KernelClaim claim = {CLAIM_INJECTIVE, begin_claim_on(ctx, (Exprs){0}, values)};
    return kept(ctx, verdict_on(ctx, claim, checked_options(ctx, options)));
}

const sv_finding *sv_check_exclusive(sv_context *ctx, sv_expr *place, sv_list owners,
                                     const sv_check_options *options) {
    ENTER(ctx, NULL);
    Exprs first = {0};
    VEC_PUSH(ctx, first, checked_number(ctx, place));
    KernelClaim claim = {CLAIM_EXCLUSIVE, begin_claim_on(ctx, first, owners)};
    return kept(ctx, verdict_on(ctx, claim, checked_options(ctx, options)));
}

const sv_finding *sv_check_covers(sv_context *ctx, sv_expr *value, sv_expr *extent,
                                  const sv_check_options *options) {
    ENTER(ctx, NULL);
    Expr *values[] = {checked_number(ctx, value), checked_number(ctx, extent)};
    begin_claim(ctx, values[0]);
    return kept(ctx,
                verdict_on(ctx, (KernelClaim){CLAIM_COVERS, {values, 2}}, checked_options(ctx, options)));
}
