/* The statements that ask about one expression. */
#include "statements.h"

/* `answer` is NULL if the query stays open. */
static bool conclude(Job *job, const char *operation, sv_expr *query, sv_expr *answer, const char *result) {
    sv_explanation explanation;
    bool explains = job->output->explains;
    if (!result || (explains && sv_explain(job->ctx, query, answer ? answer : query, &explanation) != SV_OK))
        return job_fail_in_expression(job);
    if (answer && !job_claim(job, query, answer))
        return false;
    answer_begin(job->output, job->statement, operation);
    answer_string(job->output, "result", result);
    if (explains)
        answer_explanation(job->output, &explanation);
    answer_end(job->output);
    return true;
}

bool run_simplify(Job *job) {
    sv_expr *expr = job_parse_rest(job);
    if (!expr || !job_set_origin(job))
        return false;
    sv_expr *answer = sv_simplify(job->ctx, expr);
    return conclude(job, "simplify", expr, answer, spell_expr(job->output, answer));
}

bool run_prove(Job *job) {
    static const char *const words[] = {
        [SV_UNKNOWN] = "unknown", [SV_PROVED] = "true", [SV_REFUTED] = "false"};
    sv_expr *condition = job_parse_rest(job);
    if (!condition)
        return false;
    sv_verdict verdict = SV_UNKNOWN;
    if (sv_prove(job->ctx, condition, &verdict) != SV_OK)
        return job_fail_in_expression(job);
    sv_expr *truth = verdict == SV_UNKNOWN ? NULL : sv_bool(job->ctx, verdict == SV_PROVED);
    return conclude(job, "prove", condition, truth, words[verdict]);
}

/* An open end has no digits. */
static bool print_bound(sv_context *ctx, sv_expr *bound, const char **digits) {
    *digits = bound ? sv_print(ctx, bound) : NULL;
    return *digits || !bound;
}

static bool claim_bounds(Job *job, sv_expr *expr, sv_expr *lo, sv_expr *hi) {
    if (!job->output->audit || (!lo && !hi))
        return true;
    sv_context *ctx = job->ctx;
    sv_expr *within = sv_and(ctx, sv_compare(ctx, lo ? lo : expr, SV_LE, expr),
                             sv_compare(ctx, expr, SV_LE, hi ? hi : expr));
    return job_claim(job, within, sv_bool(ctx, true));
}

bool run_bounds(Job *job) {
    sv_expr *expr = job_parse_rest(job);
    if (!expr)
        return false;
    sv_expr *lo = NULL;
    sv_expr *hi = NULL;
    const char *lo_digits = NULL;
    const char *hi_digits = NULL;
    if (sv_bounds(job->ctx, expr, &lo, &hi) != SV_OK || !print_bound(job->ctx, lo, &lo_digits) ||
        !print_bound(job->ctx, hi, &hi_digits))
        return job_fail_in_expression(job);
    if (!claim_bounds(job, expr, lo, hi))
        return false;
    answer_begin(job->output, job->statement, "bounds");
    answer_integer(job->output, "lo", lo_digits);
    answer_punctuation(job->output, "..");
    answer_integer(job->output, "hi", hi_digits);
    answer_end(job->output);
    return true;
}
