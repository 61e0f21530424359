#include "session.h"

#include <errno.h>
#include <string.h>

#include "diagnostic.h"
#include "statements.h"

static bool run_case(Job *job) {
    sv_reset(job->ctx);
    return true;
}

/* What a statement is to those after it. */
typedef enum {
    QUERY,   /* they do not rely on it */
    PREMISE, /* they do */
    VIEW,    /* a premise that has an answer */
    STARTS_CASE,
} Role;

typedef struct {
    const char *keyword;
    bool (*run)(Job *job);
    Role role;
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
    {"input", run_input, PREMISE, false},   {"tensor", run_tensor, VIEW, false},
    {"layout", run_layout, QUERY, false},   {"output", run_output, PREMISE, false},
    {"invert", run_invert, QUERY, true},    {"op", run_op, PREMISE, true},
    {"enter", run_enter, VIEW, true},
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
    if (strcmp(word, "enter") == 0)
        return strncmp(job->cursor, "loops", 5) != 0 && strncmp(job->cursor, "kernel", 6) != 0;
    if (*job->cursor && strchr("+*/%<>=!&|[", *job->cursor))
        return true;
    if (!job_at_end(job) && *job->cursor != '-')
        return false;
    sv_declaration declaration;
    return sv_declaration_of(job->ctx, sv_symbol(job->ctx, word), &declaration) == SV_OK &&
           declaration.origin;
}

/* Such as input.size()[0], size['x'] or int(n/2). A case's label may be any text. */
static bool starts_with_operand(char *text) {
    const char *step = text + word_length(text);
    return (*step == '.' || (*step == '[' && step_length(step) > 1) || strncmp(text, "int(", 4) == 0) &&
           !case_label(text);
}

static const StatementKind *read_keyword(Job *job) {
    static const StatementKind bare_expression = {"", run_bare_expression, QUERY, false};
    char *start = job->cursor;
    if (starts_with_operand(start))
        return &bare_expression;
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

/* Once the context has doubled, the statements that made it grow have paid for compacting it. A large one may
 * take only half of the room that it had left, so that what is dead never brings it to its limit. */
static void shed_dead_memory(Session *session) {
    enum { SPARE_BYTES = 16 << 20 };
    size_t held = sv_bytes_held(session->ctx);
    size_t live = session->live_bytes < held ? session->live_bytes : held;
    bool is_due = session->ran_out_of_memory || held - live > live + SPARE_BYTES ||
                  2 * held - live > SV_DEFAULT_MAX_BYTES;
    if (is_due)
        (void)sv_compact(session->ctx);
    session->ran_out_of_memory = false;
    session->live_bytes = is_due ? sv_bytes_held(session->ctx) : live;
}

static void start_job(Session *session, const Statement *statement, Job *job) {
    shed_dead_memory(session);
    session->output.guard_mark = sv_guard_mark(session->ctx);
    job_start(job, session->ctx, &session->output, statement);
}

/* Answers with the error if the statement fails. */
static bool run_job(Session *session, Job *job, const StatementKind *kind) {
    const Statement *statement = job->statement;
    if (statement->defect)
        job_fail(job, strchr(statement->text, '\0'), "%s", statement->defect);
    else if (kind->run(job))
        return true;
    session->ran_out_of_memory = sv_last_error(job->ctx)->status == SV_ERROR_MEMORY;
    answer_error(job->output, statement, job->message);
    return false;
}

bool session_run(Session *session, const Statement *statement) {
    Job job;
    start_job(session, statement, &job);
    const StatementKind *kind = read_keyword(&job);
    if (kind->role == STARTS_CASE)
        session->case_state = CASE_SOUND;
    if (session->case_state != CASE_SOUND) {
        skip_statement(session, statement);
        return true;
    }
    if (run_job(session, &job, kind))
        return true;
    diagnose(statement, job.blamed, job.message);
    /* A query's failure is its own. Later statements rely on any other, so they are skipped. */
    if (kind->role != QUERY)
        session->case_state = CASE_BROKEN;
    return false;
}

/* ---- A service ---- */

static bool run_blank(Job *job) {
    return job_answer_nothing(job, "blank");
}

/* In a file `reset` is a name, as any undeclared word is. Here it is one unless it stands alone, undeclared.
 */
static const StatementKind *read_service_keyword(Job *job) {
    static const StatementKind blank = {"", run_blank, QUERY, false};
    static const StatementKind reset = {"reset", run_case, STARTS_CASE, true};
    char *start = job->cursor;
    if (job_at_end(job))
        return &blank;
    if (job_accept(job, reset.keyword) && job_at_end(job) && !is_used_as_name(job, reset.keyword))
        return &reset;
    job->cursor = start;
    return read_keyword(job);
}

void session_serve(Session *session, const Statement *statement) {
    Job job;
    start_job(session, statement, &job);
    const StatementKind *kind = read_service_keyword(&job);
    if (run_job(session, &job, kind) && kind->role != QUERY && kind->role != VIEW)
        job_answer_nothing(&job, kind->keyword);
}

/* ---- Sessions and files ---- */

bool session_open(Session *session, Settings settings, Output output) {
    *session = (Session){.ctx = sv_create(&(sv_options){.speculate = settings.speculates}), .output = output};
    session->output.ctx = session->ctx;
    session->output.starts_list = &session->starts_list;
    if (sv_set_source_language(session->ctx, settings.source) == SV_OK &&
        sv_set_index_width(session->ctx, settings.width) == SV_OK)
        return true;
    session_close(session);
    complain("out of memory");
    return false;
}

void session_close(Session *session) {
    sv_destroy(session->ctx);
    sv_thread_cleanup();
}

/* Runs every statement of a file, as a new problem. */
static ExitStatus run_file(void *request, Reader *reader) {
    Session *session = request;
    sv_reset(session->ctx);
    session->case_state = CASE_SOUND;
    bool succeeded = true;
    for (Statement statement; !ferror(stdout) && reader_next(reader, &statement);)
        succeeded &= session_run(session, &statement);
    return succeeded ? EXIT_OK : EXIT_BAD_INPUT;
}

/* Closes `stream`, which is NULL if opening it has just failed. */
static ExitStatus use_stream(FILE *stream, const char *name, FileUser use, void *request) {
    if (!stream)
        return complain("cannot read %s: %s", name, strerror(errno));
    Reader reader = {.stream = stream, .file = name};
    ExitStatus status = use(request, &reader);
    if (reader.error)
        status = complain("cannot read %s: %s", name, strerror(reader.error));
    reader_free(&reader);
    if (stream != stdin)
        (void)fclose(stream);
    return status;
}

ExitStatus with_reader(const char *path, FileUser use, void *request) {
    bool is_stdin = strcmp(path, "-") == 0;
    return use_stream(is_stdin ? stdin : fopen(path, "r"), is_stdin ? "<stdin>" : path, use, request);
}

ExitStatus run_problem_files(Settings settings, Output output, FILE *text, char *const *paths) {
    Session session;
    if (!session_open(&session, settings, output))
        return EXIT_BAD_INPUT;
    bool succeeded = !text || use_stream(text, "<-e>", run_file, &session) == EXIT_OK;
    for (; *paths && !ferror(stdout); paths++)
        succeeded &= with_reader(*paths, run_file, &session) == EXIT_OK;
    session_close(&session);
    return succeeded ? EXIT_OK : EXIT_BAD_INPUT;
}
