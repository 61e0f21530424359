/* The statements that declare names and state facts. */
#include <string.h>

#include "statements.h"

/* A declaration, and where its parts are written. */
typedef struct {
    sv_expr *symbol;
    sv_declaration declaration;
    const char *name_at, *hint_at, *range_at;
} Draft;

static bool read_name(Job *job, Draft *draft) {
    draft->name_at = job->cursor;
    draft->symbol = job_read_symbol(job);
    return draft->symbol;
}

static bool read_hint(Job *job, Draft *draft) {
    if (!job_accept(job, "="))
        return true;
    draft->hint_at = job->cursor;
    draft->declaration.hint = job_read_integer(job);
    return draft->declaration.hint;
}

/* An end that is left out keeps its default. */
static bool read_range_end(Job *job, sv_expr **end) {
    if (job_at_end(job) || strncmp(job->cursor, "..", 2) == 0)
        return true;
    *end = job_read_integer(job);
    return *end;
}

static bool read_range(Job *job, Draft *draft) {
    if (!job_accept(job, "in"))
        return true;
    draft->range_at = job->cursor;
    if (!read_range_end(job, &draft->declaration.lo))
        return false;
    if (!job_accept(job, ".."))
        return job_fail(job, job->cursor,
                        "expected `..`; a range is LO..HI, with integer literals as its ends");
    return read_range_end(job, &draft->declaration.hi);
}

static bool expect_end(Job *job, const char *form) {
    return job_at_end(job) || job_fail(job, job->cursor, "expected `%s`, with integer literals", form);
}

static const char *part_to_blame(const Draft *draft, const sv_error *error) {
    if (error->culprit && error->culprit == draft->declaration.hint)
        return draft->hint_at;
    if (error->status == SV_ERROR_CONTRADICTION && (draft->range_at || draft->hint_at))
        return draft->range_at ? draft->range_at : draft->hint_at;
    return draft->name_at;
}

static bool declare(Job *job, const Draft *draft) {
    if (!job_set_origin(job))
        return false;
    if (sv_declare(job->ctx, sv_symbol_name(draft->symbol), &draft->declaration))
        return true;
    const sv_error *error = sv_last_error(job->ctx);
    if (draft->declaration.extent && error->status != SV_ERROR_ARGUMENT)
        return job_fail_in_expression(job);
    return job_fail_in_library(job, part_to_blame(draft, error));
}

bool run_size(Job *job) {
    Draft draft = {.declaration = {.kind = SV_SIZE_SYMBOL}};
    return read_name(job, &draft) && read_hint(job, &draft) && read_range(job, &draft) &&
           expect_end(job, "size NAME [= HINT] [in LO..HI]") && declare(job, &draft);
}

bool run_int(Job *job) {
    Draft draft = {.declaration = {.kind = SV_INT_SYMBOL}};
    return read_name(job, &draft) && read_range(job, &draft) && expect_end(job, "int NAME [in LO..HI]") &&
           declare(job, &draft);
}

bool run_var(Job *job) {
    Draft draft = {.declaration = {.kind = SV_LOOP_SYMBOL}};
    if (!read_name(job, &draft))
        return false;
    if (strncmp(job->cursor, "<=", 2) == 0 || !job_accept(job, "<"))
        return job_fail(job, job->cursor, "expected `<`; a loop variable is declared as `var NAME < EXTENT`");
    draft.declaration.extent = job_parse_rest(job);
    if (draft.declaration.extent && sv_is_condition(draft.declaration.extent))
        return job_fail(job, job->cursor, "the extent is a condition, and must be a number");
    return draft.declaration.extent && declare(job, &draft);
}

bool run_assume(Job *job) {
    sv_expr *condition = job_parse_rest(job);
    return condition && (sv_assume(job->ctx, condition) == SV_OK || job_fail_in_expression(job));
}
