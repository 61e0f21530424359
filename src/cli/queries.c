/* The statements that ask about one expression. */
#include "statements.h"

bool run_simplify(Job *job) {
    sv_expr *expr = job_parse_rest(job);
    if (!expr || !job_set_origin(job))
        return false;
    const char *result = spell_expr(job->output, sv_simplify(job->ctx, expr));
    return result ? job_answer(job, "simplify", result) : job_fail_in_expression(job);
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
    return job_answer(job, "prove", words[verdict]);
}

/* An open end has no digits. */
static bool print_bound(sv_context *ctx, sv_expr *bound, const char **digits) {
    *digits = bound ? sv_print(ctx, bound) : NULL;
    return *digits || !bound;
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
    answer_begin(job->output, job->statement, "bounds");
    answer_integer(job->output, "lo", lo_digits);
    answer_punctuation(job->output, "..");
    answer_integer(job->output, "hi", hi_digits);
    answer_end(job->output);
    return true;
}
