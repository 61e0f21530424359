/* Claims that one condition holds at every point. */
#include "compiler/claims/claims.h"
#include "core/walk.h"
#include "engine/engine.h"

sv_finding finding_of(Witness witness) {
    sv_verdict verdicts[] = {[NO_POINT] = SV_PROVED, [HAS_POINT] = SV_REFUTED, [GAVE_UP] = SV_UNKNOWN};
    return (sv_finding){verdicts[witness.outcome], .at = witness.at, .points = witness.points_tried};
}

/* It takes half of the fuel at most, as a claim has several questions. */
sv_finding find_example(Context *ctx, Expr *condition, const sv_check_options *options) {
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    Witness witness = find(ctx, condition, FOR_A_PERSON, options);
    (void)return_fuel(ctx, spared);
    return finding_of(witness);
}

Expr *mentioning(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, expr, &symbols);
    Expr *sum = symbols.count ? expr_node(ctx, SV_ADD, symbols.items, symbols.count) : expr_int(ctx, NUM(0));
    return expr_binary(ctx, SV_EQ, sum, sum);
}

sv_finding seek_undefined(Context *ctx, Expr *expr, const sv_check_options *options) {
    expr = in_declared_symbols(ctx, expr);
    Expr *defined = definedness_in_claim(ctx, expr);
    if (!defined)
        return (sv_finding){.verdict = SV_PROVED};
    sv_finding finding = find_example(
        ctx, expr_binary(ctx, SV_AND, expr_negate(ctx, defined), mentioning(ctx, expr)), options);
    finding.is_undefined = finding.verdict == SV_REFUTED;
    return finding;
}

sv_finding check_claim(Context *ctx, Expr *claim, const sv_check_options *options) {
    sv_finding finding = seek_undefined(ctx, claim, options);
    bool is_defined = finding.verdict == SV_PROVED;
    if (finding.verdict != SV_REFUTED)
        finding = find_example(ctx, expr_negate(ctx, claim), options);
    if (finding.verdict == SV_REFUTED)
        finding.parts = named_parts(ctx, claim);
    else if (!is_defined)
        finding.verdict = SV_UNKNOWN;
    return finding;
}
