#include "session.h"

#include <errno.h>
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
    /* The word is a keyword only where it cannot be a name, so that adding it broke no problem file. */
    bool yields_to_names;
} StatementKind;

static const StatementKind kinds[] = {
    {"case", run_case, STARTS_CASE, false}, {"size", run_size, PREMISE, false},
    {"var", run_var, PREMISE, false},       {"int", run_int, PREMISE, false},
    {"assume", run_assume, PREMISE, false}, {"simplify", run_simplify, QUERY, false},
    {"prove", run_prove, QUERY, false},     {"bounds", run_bounds, QUERY, false},
    {"guard", run_guard, QUERY, false},     {"loops", run_loops, QUERY, false},
    {"strides", run_strides, QUERY, true},  {"kernel", run_kernel, QUERY, true},
    {"lanes", run_lanes, QUERY, true},      {"fits32", run_fits32, QUERY, true},
    {"hint", run_hint, QUERY, true},        {"guards", run_guards, QUERY, true},
    {"recheck", run_recheck, QUERY, true},  {"assert", run_assert, PREMISE, true},
    {"freeze", run_freeze, PREMISE, true},  {"push", run_push, PREMISE, true},
    {"pop", run_pop, PREMISE, true},        {"check", run_check, QUERY, true},
    {"input", run_input, PREMISE, false},   {"tensor", run_tensor, PREMISE, false},
    {"layout", run_layout, QUERY, false},   {"output", run_output, PREMISE, false},
    {"invert", run_invert, QUERY, true},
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

/* With the cursor after `word`: whether an operator or an index follows, or `word` is declared and no operand
 * does. */
static bool is_used_as_name(const Job *job, const char *word) {
    if (*job->cursor && strchr("+*/%<>=!&|[", *job->cursor))
        return true;
    if (!job_at_end(job) && *job->cursor != '-')
        return false;
    sv_declaration declaration;
    return sv_declaration_of(job->ctx, sv_symbol(job->ctx, word), &declaration) == SV_OK &&
           declaration.origin;
}

static const StatementKind *read_keyword(Job *job) {
    static const StatementKind bare_expression = {"", run_bare_expression, QUERY, false};
    char *start = job->cursor;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!job_accept(job, kinds[i].keyword))
            continue;
        if (!kinds[i].yields_to_names || !is_used_as_name(job, kinds[i].keyword))
            return &kinds[i];
        job->cursor = start;
        break;
    }
    return &bare_expression;
}

static void skip_statement(Session *session, const Statement *statement) {
    if (session->case_state == CASE_BROKEN)
        diagnose_note(statement, "the rest of this case is skipped, because a declaration or fact failed");
    session->case_state = CASE_SKIPPING;
}

bool session_run(Session *session, const Statement *statement) {
    Job job;
    bool starts_list = false;
    session->output.ctx = session->ctx;
    session->output.guard_mark = sv_guard_mark(session->ctx);
    session->output.starts_list = &starts_list;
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

/* Runs every statement of a file, as a new problem. False if any failed, or the file could not be read. */
static bool session_run_file(Session *session, FILE *stream, const char *name) {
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

/* Closes `stream`, which is NULL if opening it has just failed. */
static bool run_stream(Session *session, FILE *stream, const char *name) {
    if (!stream) {
        complain("cannot read %s: %s", name, strerror(errno));
        return false;
    }
    bool succeeded = session_run_file(session, stream, name);
    if (stream != stdin)
        (void)fclose(stream);
    return succeeded;
}

static bool run_path(Session *session, const char *path) {
    if (strcmp(path, "-") == 0)
        return run_stream(session, stdin, "<stdin>");
    return run_stream(session, fopen(path, "r"), path);
}

ExitStatus run_problem_files(const sv_options *options, Output output, FILE *text, char *const *paths) {
    Session session = {.ctx = sv_create(options), .output = output};
    if (!session.ctx)
        return complain("out of memory");
    bool succeeded = !text || run_stream(&session, text, "<-e>");
    for (; *paths && !ferror(stdout); paths++)
        succeeded &= run_path(&session, *paths);
    sv_destroy(session.ctx);
    sv_thread_cleanup();
    return succeeded ? EXIT_OK : EXIT_BAD_INPUT;
}
