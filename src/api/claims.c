/* Claims: a proof, or else a search for a counterexample. */
#include "api/boundary.h"
#include "tools/fuzzer/survey.h"

enum { DEFAULT_DRAWS = 10000 };

static sv_finding *new_finding(Context *ctx, const sv_check_options *options, const char *obstacle) {
    ENTER(ctx, NULL);
    CHECK_SPARE(ctx, options);
    if (obstacle)
        fail(ctx, SV_ERROR_LIMIT, "%s",
             obstacle == ctx->message ? "the claim is too large to sample" : obstacle);
    return NEW(ctx, sv_finding);
}

static bool copy_counterexample(Context *ctx, const Survey *survey, sv_finding *finding) {
    ENTER(ctx, false);
    sv_definition *at = NEW_ARRAY(ctx, sv_definition, survey->problem.symbol_count);
    for (int i = 0; i < survey->problem.symbol_count; i++)
        at[i] = (sv_definition){survey->problem.symbols[i].symbol,
                                expr_int(ctx, num_from_mpz(ctx, survey->counterexample.values[i]))};
    finding->verdict = SV_REFUTED;
    finding->at = (sv_definitions){at, (size_t)survey->problem.symbol_count};
    return true;
}

const sv_finding *sv_check(sv_context *ctx, sv_expr *claim, const sv_check_options *options) {
    sv_verdict verdict = SV_UNKNOWN;
    sv_finding *finding = sv_prove(ctx, claim, &verdict) == SV_OK ? new_finding(ctx, options, NULL) : NULL;
    if (finding && verdict == SV_PROVED)
        finding->verdict = SV_PROVED;
    if (!finding || verdict == SV_PROVED)
        return finding;
    Survey survey;
    const char *obstacle = survey_run(&survey, ctx, claim, sv_bool(ctx, true), options ? options->seed : 1,
                                      options && options->draws ? options->draws : DEFAULT_DRAWS);
    finding->points = survey.points;
    bool is_copied = !survey.is_refuted || copy_counterexample(ctx, &survey, finding);
    survey_clear(&survey);
    return obstacle ? new_finding(ctx, options, obstacle) : is_copied ? finding : NULL;
}
