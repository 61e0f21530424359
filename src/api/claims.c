/* Claims: a proof, or else a counterexample. */
#include "api/boundary.h"
#include "core/walk.h"

/* A person is waiting for the verdict, and not a compiler. */
enum { GRANTS_FOR_A_CLAIM = 8 };

static sv_finding seek(Context *ctx, Expr *condition, const sv_check_options *options) {
    ctx->fuel = ctx->options.fuel > INT64_MAX / GRANTS_FOR_A_CLAIM ? INT64_MAX
                                                                   : GRANTS_FOR_A_CLAIM * ctx->options.fuel;
    /* Inside a case, a divisor that is always zero is no error. */
    FactState mark = facts_open_case(ctx);
    Expr *opposite = expr_negate(ctx, condition);
    bool is_plain = holds_as_written(ctx, opposite) || decide(ctx, opposite) == SV_PROVED ||
                    holds_by_peeling(ctx, opposite->normal);
    sv_finding finding = is_plain ? (sv_finding){.verdict = SV_PROVED}
                                  : find_witness(ctx, condition, options ? options : &(sv_check_options){0});
    facts_restore(ctx, mark);
    return finding;
}

static const sv_finding *kept(Context *ctx, sv_finding finding) {
    sv_finding *copy = NEW(ctx, sv_finding);
    *copy = finding;
    return copy;
}

/* A condition that always holds, and makes a point give a value to each symbol of `expr`. */
static Expr *mentioning(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, expr, &symbols);
    Expr *sum = symbols.count ? expr_node(ctx, SV_ADD, symbols.items, symbols.count) : expr_int(ctx, NUM(0));
    return expr_binary(ctx, SV_EQ, sum, sum);
}

const sv_finding *sv_check(sv_context *ctx, sv_expr *claim, const sv_check_options *options) {
    ENTER(ctx, NULL);
    CHECK_SPARE(ctx, options);
    begin_query(ctx, checked_condition(ctx, claim));
    Expr *defined = definedness_of(ctx, claim);
    sv_finding finding =
        defined
            ? seek(ctx, expr_binary(ctx, SV_AND, expr_negate(ctx, defined), mentioning(ctx, claim)), options)
            : (sv_finding){.verdict = SV_PROVED};
    if (finding.verdict == SV_REFUTED)
        return kept(ctx, finding);
    bool is_defined = finding.verdict == SV_PROVED;
    finding = seek(ctx, expr_negate(ctx, claim), options);
    finding.verdict = finding.verdict == SV_PROVED && !is_defined ? SV_UNKNOWN : finding.verdict;
    return kept(ctx, finding);
}

const sv_finding *sv_find_example(sv_context *ctx, sv_expr *condition, const sv_check_options *options) {
    ENTER(ctx, NULL);
    CHECK_SPARE(ctx, options);
    begin_query(ctx, checked_condition(ctx, condition));
    return kept(ctx, seek(ctx, condition, options));
}
