/* The statements about hints, guards and scopes. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "statements.h"

bool run_guard(Job *job) {
    sv_expr *condition = job_parse_rest(job);
    bool truth = false;
    if (!condition || !job_set_origin(job))
        return false;
    if (sv_guard(job->ctx, condition, &truth) != SV_OK)
        return job_fail_in_expression(job);
    job->is_guard = true;
    return job_claim(job, condition, sv_bool(job->ctx, truth)) &&
           job_answer(job, "guard", truth ? "true" : "false");
}

bool run_assert(Job *job) {
    sv_expr *condition = job_parse_rest(job);
    return condition && job_set_origin(job) &&
           (sv_assert_at_run_time(job->ctx, condition) == SV_OK || job_fail_in_expression(job));
}

static bool expect_nothing(Job *job) {
    return job_at_end(job) || job_fail(job, job->cursor, "expected the end of the statement");
}

/* "n >= 8 (file:3)" in plain output, and ["n >= 8", "file:3"] in JSON. */
static void answer_guard(const Job *job, const char *key, const sv_guard_info *guard) {
    const char *condition = spell_guard(job->output, guard);
    if (job->output->is_json) {
        answer_list(job->output, key, (const char *[]){condition, guard->origin}, 2);
        return;
    }
    answer_string(job->output, key, condition);
    if (guard->origin) {
        answer_punctuation(job->output, " (");
        answer_punctuation(job->output, guard->origin);
        answer_punctuation(job->output, ")");
    }
}

bool run_guards(Job *job) {
    sv_guard_list guards;
    if (!expect_nothing(job))
        return false;
    if (sv_guards(job->ctx, 0, &guards) != SV_OK)
        return job_fail_in_library(job, job->cursor);
    answer_begin(job->output, job->statement, "guards");
    answer_list_open(job->output, "result");
    for (size_t i = 0; i < guards.count; i++)
        answer_guard(job, NULL, guards.items[i]);
    answer_list_close(job->output);
    answer_end(job->output);
    return true;
}

bool run_hint(Job *job) {
    sv_expr *expr = job_parse_rest(job);
    int64_t hint = 0;
    if (!expr)
        return false;
    if (sv_size_hint(job->ctx, expr, SV_NONE, &hint) != SV_OK)
        return job_fail_in_expression(job);
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRId64, hint);
    return job_answer(job, "hint", digits);
}

/* NAME = VALUE, ... */
static bool read_bindings(Job *job, sv_binding *bindings, size_t *count) {
    do {
        sv_binding *binding = &bindings[(*count)++];
        if (!(binding->symbol = job_read_symbol(job)))
            return false;
        if (!job_accept(job, "="))
            return job_fail(job, job->cursor, "expected `=`; write `recheck NAME = VALUE, ...`");
        const char *value_at = job->cursor;
        sv_expr *value = job_read_integer(job);
        if (!value || !sv_int_value(value, &binding->value))
            return value && job_fail(job, value_at, "the value does not fit in 64 bits");
    } while (job_accept(job, ","));
    return expect_nothing(job);
}

static bool answer_recheck(Job *job, const sv_binding *bindings, size_t count) {
    const sv_guard_info *failed = NULL;
    if (sv_check_guards(job->ctx, bindings, count, &failed) != SV_OK)
        return job_fail_in_library(job, job->cursor);
    answer_begin(job->output, job->statement, "recheck");
    answer_string(job->output, "result", failed ? "false" : "true");
    if (failed) {
        answer_punctuation(job->output, ": ");
        answer_guard(job, "failed", failed);
    }
    answer_end(job->output);
    return true;
}

bool run_recheck(Job *job) {
    /* A binding takes at least four characters, its comma included. */
    sv_binding *bindings = calloc(strlen(job->cursor) / 4 + 2, sizeof *bindings);
    if (!bindings)
        return job_fail(job, job->cursor, "out of memory");
    size_t count = 0;
    bool answered = read_bindings(job, bindings, &count) && answer_recheck(job, bindings, count);
    free(bindings);
    return answered;
}

bool run_freeze(Job *job) {
    if (!expect_nothing(job))
        return false;
    sv_freeze_guards(job->ctx, true);
    return true;
}

bool run_push(Job *job) {
    return expect_nothing(job) && (sv_push(job->ctx) == SV_OK || job_fail_in_library(job, job->blamed));
}

bool run_pop(Job *job) {
    sv_status (*close_scope)(sv_context *) = job_accept(job, "rollback") ? sv_rollback : sv_pop;
    return expect_nothing(job) && (close_scope(job->ctx) == SV_OK || job_fail_in_library(job, job->blamed));
}
