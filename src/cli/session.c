#include "session.h"

#include <string.h>

#include "diagnostic.h"
#include "statements.h"

static bool run_case(Job *job) {
    sv_reset(job->ctx);
    return true;
}

typedef struct {
    const char *keyword;
    bool (*run)(Job *job);
    /* A query's failure is its own. Later statements rely on a premise, so they are skipped if it fails. */
    enum { STARTS_CASE, PREMISE, QUERY } role;
} StatementKind;

static const StatementKind kinds[] = {
    {"case", run_case, STARTS_CASE}, {"size", run_size, PREMISE},     {"var", run_var, PREMISE},
    {"int", run_int, PREMISE},       {"assume", run_assume, PREMISE}, {"simplify", run_simplify, QUERY},
    {"prove", run_prove, QUERY},     {"bounds", run_bounds, QUERY},
};

/* `asume n > 0` fails as an expression at its second word, but the first is the likelier mistake. */
static bool run_bare_expression(Job *job) {
    char *word = job->cursor;
    if (run_simplify(job))
        return true;
    char *word_end = word + word_length(word);
    if (job->blamed == word_end || job->blamed != skip_blanks(word_end) || !word_length(job->blamed))
        return false;
    job_extend_message(job, " (a statement is an expression, or starts with one of:");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        job_extend_message(job, " ");
        job_extend_message(job, kinds[i].keyword);
    }
    job_extend_message(job, ")");
    return false;
}

static const StatementKind *read_keyword(Job *job) {
    static const StatementKind bare_expression = {"", run_bare_expression, QUERY};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (job_accept(job, kinds[i].keyword))
            return &kinds[i];
    return &bare_expression;
}

static void skip_statement(Session *session, const Statement *statement) {
    if (session->case_state == CASE_BROKEN)
        diagnose_note(statement, "the rest of this case is skipped, because a declaration or fact failed");
    session->case_state = CASE_SKIPPING;
}

bool session_run(Session *session, const Statement *statement) {
    Job job;
    job_start(&job, session->ctx, &session->output, statement);
    const StatementKind *kind = read_keyword(&job);
    if (kind->role == STARTS_CASE)
        session->case_state = CASE_SOUND;
    if (session->case_state != CASE_SOUND) {
        skip_statement(session, statement);
        return true;
    }
    if (statement->defect)
        job_fail(&job, strchr(statement->text, '\0'), "%s", statement->defect);
    else if (kind->run(&job))
        return true;
    answer_error(&session->output, statement, job.message);
    diagnose(statement, job.blamed, job.message);
    if (kind->role != QUERY)
        session->case_state = CASE_BROKEN;
    return false;
}

bool session_run_file(Session *session, FILE *stream, const char *name) {
    sv_reset(session->ctx);
    session->case_state = CASE_SOUND;
    Reader reader = {.stream = stream, .file = name};
    bool succeeded = true;
    for (Statement statement; !ferror(stdout) && reader_next(&reader, &statement);)
        succeeded &= session_run(session, &statement);
    if (reader.error)
        complain("cannot read %s: %s", name, strerror(reader.error));
    reader_free(&reader);
    return succeeded && !reader.error;
}
