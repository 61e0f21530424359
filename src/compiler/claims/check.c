/* Claims that one condition holds at every point. */
#include "compiler/claims/claims.h"
#include "core/walk.h"
#include "engine/engine.h"

/* A person is waiting for the verdict, and not a compiler. */
enum { GRANTS_FOR_A_CLAIM = 8, LARGEST_RETRIED = 2000 };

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

/* Each part of a conjunction may be undefined only where one before it is false. */
static bool is_proved_by_parts(Context *ctx, void *data) {
    Expr *claim = data;
    static const sv_check_options no_sampling = {.draws = 1};
    if (claim->kind != SV_AND)
        return seek_point(ctx, expr_negate(ctx, claim), &no_sampling).verdict == SV_PROVED;
    for (uint32_t i = 0; i < claim->count; i++)
        if (claim->size > LARGEST_RETRIED || !is_proved_by_parts(ctx, claim->operands[i]))
            return false;
    return true;
}

/* `subject`, if given, has more symbols to show. */
static sv_finding seek_counterexample(Context *ctx, Expr *claim, Expr *subject,
                                      const sv_check_options *options) {
    Expr *denial = expr_negate(ctx, claim);
    sv_finding finding = seek_point(
        ctx, subject ? expr_binary(ctx, SV_AND, denial, mentioning(ctx, subject)) : denial, options);
    if (finding.verdict != SV_UNKNOWN)
        return finding;
    if ((claim->kind == SV_AND && is_proved_by_parts(ctx, claim)) ||
        holds_at_second_try(ctx, (Retry){claim, false, is_proved_by_parts, claim}))
        finding.verdict = SV_PROVED;
    return finding;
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
    sv_finding finding = seek_counterexample(ctx, defined, expr, options);
    finding.is_undefined = finding.verdict == SV_REFUTED;
    return finding;
}

sv_finding check_claim(Context *ctx, Expr *claim, const sv_check_options *options) {
    sv_finding finding = seek_undefined(ctx, claim, options);
    bool is_defined = finding.verdict == SV_PROVED;
    if (finding.verdict != SV_REFUTED)
        finding = seek_counterexample(ctx, claim, NULL, options);
    if (finding.verdict == SV_REFUTED)
        finding.parts = named_parts(ctx, claim);
    else if (!is_defined)
        finding.verdict = SV_UNKNOWN;
    return finding;
}
