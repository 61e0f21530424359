/* The `check` statement: a proof, or else a search for a counterexample. */
#include <stdlib.h>

#include "statements.h"
#include "tools/fuzzer/survey.h"

void tally_survey(Sampling *sampling, const Survey *survey) {
    sampling->claims += survey->points > 0;
    sampling->unsampled += survey->points == 0;
    sampling->findings += survey->is_refuted;
}

void answer_counterexample(const Output *output, const Survey *survey) {
    answer_list_open(output, "at");
    for (int i = 0; i < survey->problem.symbol_count; i++) {
        char *binding = survey_binding(survey, i);
        answer_string(output, NULL, binding);
        free(binding);
    }
    answer_list_close(output);
}

static void answer_survey(const Job *job, const Survey *survey) {
    Output output = *job->output;
    output.is_silent = output.is_silent && !output.shows_checks;
    answer_begin(&output, job->statement, "check");
    answer_string(&output, "result", !survey ? "proved" : survey->is_refuted ? "refuted" : "not refuted");
    if (survey && survey->is_refuted) {
        answer_punctuation(&output, " at ");
        answer_counterexample(&output, survey);
    } else if (survey) {
        char digits[24];
        *write_count(digits, survey->points) = '\0';
        answer_punctuation(&output, " in ");
        answer_integer(&output, "points", digits);
        answer_punctuation(&output, " points");
    }
    answer_end(&output);
}

bool run_check(Job *job) {
    sv_expr *claim = job_parse_rest(job);
    sv_verdict verdict = SV_UNKNOWN;
    if (!claim)
        return false;
    if (sv_prove(job->ctx, claim, &verdict) != SV_OK)
        return job_fail_in_expression(job);
    if (verdict == SV_PROVED) {
        if (!job_claim(job, claim, sv_bool(job->ctx, true)))
            return false;
        answer_survey(job, NULL);
        return true;
    }
    Sampling *sampling = job->output->sampling;
    Survey survey;
    const char *obstacle =
        survey_run(&survey, job->ctx, claim, sv_bool(job->ctx, true), sampling ? sampling->seed : 1,
                   sampling ? sampling->draws : DEFAULT_DRAWS);
    if (!obstacle)
        answer_survey(job, &survey);
    if (sampling)
        tally_survey(sampling, &survey);
    survey_clear(&survey);
    return !obstacle || job_fail(job, job->cursor, "%s", obstacle);
}
