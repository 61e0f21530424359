/* Claims that one condition holds at every point. */
#include "compiler/claims/claims.h"
#include "core/walk.h"
#include "engine/engine.h"

/* A person is waiting for the verdict, and not a compiler. */
enum { GRANTS_FOR_A_CLAIM = 8 };

static void refuel(Context *ctx) {
    if (!has_fuel(ctx))
        scopes_touch(ctx);
    ctx->fuel = ctx->options.fuel > INT64_MAX / GRANTS_FOR_A_CLAIM ? INT64_MAX
                                                                   : GRANTS_FOR_A_CLAIM * ctx->options.fuel;
}

sv_finding seek_point(Context *ctx, Expr *condition, const sv_check_options *options) {
    enter_loops(ctx);
    refuel(ctx);
    /* Inside a case, a divisor that is always zero is no error. */
    FactState mark = facts_open_case(ctx);
    Expr *opposite = expr_negate(ctx, condition);
    bool is_plain = holds_as_written(ctx, opposite) || decide(ctx, opposite) == SV_PROVED ||
                    holds_by_peeling(ctx, opposite->normal);
    sv_finding finding =
        is_plain ? (sv_finding){.verdict = SV_PROVED} : find_witness(ctx, condition, options);
    if (finding.verdict == SV_UNKNOWN) {
        refuel(ctx);
        finding.verdict = decide_fully(ctx, opposite, MANY_PREMISES) == SV_PROVED ? SV_PROVED : SV_UNKNOWN;
    }
    facts_restore(ctx, mark);
    return finding;
}

Expr *mentioning(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, expr, &symbols);
    Expr *sum = symbols.count ? expr_node(ctx, SV_ADD, symbols.items, symbols.count) : expr_int(ctx, NUM(0));
    return expr_binary(ctx, SV_EQ, sum, sum);
}

sv_finding seek_undefined(Context *ctx, Expr *expr, const sv_check_options *options) {
    Expr *defined = definedness_of(ctx, in_declared_symbols(ctx, expr));
    if (!defined)
        return (sv_finding){.verdict = SV_PROVED};
    sv_finding finding = seek_point(
        ctx,
        expr_binary(ctx, SV_AND, expr_negate(ctx, defined), mentioning(ctx, in_declared_symbols(ctx, expr))),
        options);
    finding.is_undefined = finding.verdict == SV_REFUTED;
    return finding;
}

sv_finding check_claim(Context *ctx, Expr *claim, const sv_check_options *options) {
    sv_finding finding = seek_undefined(ctx, claim, options);
    bool is_defined = finding.verdict == SV_PROVED;
    if (finding.verdict != SV_REFUTED)
        finding = seek_point(ctx, expr_negate(ctx, claim), options);
    if (finding.verdict == SV_REFUTED)
        finding.parts = named_parts(ctx, claim);
    else if (!is_defined)
        finding.verdict = SV_UNKNOWN;
    return finding;
}
