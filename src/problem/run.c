/* sv_run(): takes the statements in turn, and reports on each. */
#include "api/boundary.h"
#include "compiler/guards/guards.h"
#include "problem/statements.h"

typedef struct {
    Context *ctx;
    sv_run_options options;
    Reader reader;
    Context *scratch;  /* for one statement */
    size_t live_bytes; /* what the context held when it was last compacted */
    void *reserve;     /* a service's room to compact in, once the allocator has nothing left */
    bool ran_out_of_memory;
    bool is_chosen, has_started; /* the case is the one with the label; a statement has been run */
    enum {
        CASE_SOUND,
        CASE_BROKEN,  /* a declaration or fact has failed */
        CASE_SKIPPING /* and the user has been told that the rest is skipped */
    } case_state;
} Run;

static void release_reserve(Run *run) {
    if (run->reserve)
        run->ctx->options.release(run->ctx->options.user, run->reserve);
    run->reserve = NULL;
}

/* Once the context has doubled, the statements that made it grow have paid for compacting it. A large one may
 * take only half of the room that it had left, so that what is dead never brings it to its limit. */
static void shed_dead_memory(Run *run) {
    enum { SPARE_BYTES = 16 << 20, RESERVE_BYTES = 1 << 20 };
    size_t held = sv_bytes_held(run->ctx);
    size_t live = run->live_bytes < held ? run->live_bytes : held;
    bool is_due = run->ran_out_of_memory || held - live > live + SPARE_BYTES ||
                  2 * held - live > run->ctx->options.max_bytes;
    if (run->ran_out_of_memory)
        release_reserve(run);
    if (is_due)
        (void)sv_compact(run->ctx);
    if (run->options.serves && !run->reserve)
        run->reserve = run->ctx->options.allocate(run->ctx->options.user, RESERVE_BYTES);
    run->live_bytes = is_due ? sv_bytes_held(run->ctx) : live;
}

static bool is_label(const char *text, const char *label) {
    size_t length = strcspn(text, "#");
    while (length > 0 && is_space(text[length - 1]))
        length--;
    return is_word(text, length, label);
}

/* False if the statement fails. Its text may take much memory, which is that statement's failure too. */
static bool try_statement(Run *run, Job *job, const StatementKind *kind, const char **text) {
    jmp_buf boundary;
    run->scratch->boundary = &boundary;
    if (setjmp(boundary))
        return false;
    if (job->statement->defect)
        refuse(job, strchr(job->in.text, '\0'), "%s", job->statement->defect);
    if (kind->role == STARTS_CASE && run->options.one_problem && run->has_started)
        refuse(job, job->in.cursor,
               run->options.label ? "a second case has this label"
                                  : "a second problem starts here; pick one with --case LABEL");
    start_answer(job);
    kind->run(job);
    if (kind->role == QUERY || kind->role == VIEW || run->options.serves)
        *text = finish_answer(job);
    return true;
}

/* A guard that could not be reported is taken back. The expressions of a query end with it, and so does their
 * reliance on guards. */
static bool try_in_isolation(Run *run, Job *job, const StatementKind *kind, const char **text) {
    Context *ctx = run->ctx;
    bool has_scopes = scopes_of(ctx) && kind->role != STARTS_CASE;
    Checkpoint before = has_scopes ? scopes_checkpoint(ctx) : (Checkpoint){0};
    size_t relied_on = job->guard_mark ? guards_of(ctx)->relied_on : 0;
    bool has_run = try_statement(run, job, kind, text);
    if (!has_run && has_scopes && sv_guard_mark(ctx) > job->guard_mark)
        scopes_rewind(ctx, before);
    if (kind->role == QUERY && sv_guard_mark(ctx))
        guards_of(ctx)->relied_on = relied_on;
    return has_run;
}

static void report_failure(Run *run, Job *job, const StatementKind *kind, sv_answer *answer) {
    const sv_error *error = &run->scratch->error;
    suggest_keywords(job, kind);
    answer->status = error->status;
    answer->diagnostic = diagnostic_of(job, error);
    if (!run->options.on_answer)
        fail(run->reader.memory, error->status, "%.*s", (int)strcspn(answer->diagnostic, "\n"),
             answer->diagnostic);
    job->op = NULL;
    start_answer(job);
    put_string(job, "error", error->message);
    const char *text = finish_answer(job);
    answer->text = run->options.json ? text : "";
    /* A query's failure is its own. Later statements rely on any other, so they are skipped. */
    if (kind->role != QUERY && !run->options.serves)
        run->case_state = CASE_BROKEN;
}

/* False to stop the run. */
static bool run_statement(Run *run, const Statement *statement) {
    Job job = {run->ctx, &run->options, statement, scan_start(run->scratch, statement->text),
               .guard_mark = sv_guard_mark(run->ctx)};
    const StatementKind *kind = read_keyword(&job);
    job.op = kind->keyword;
    if (kind->role == STARTS_CASE)
        run->case_state = CASE_SOUND;
    if (run->case_state == CASE_SKIPPING)
        return true;
    sv_answer answer = {statement->line, kind->keyword, statement->text, .text = "", .diagnostic = ""};
    bool has_failed = run->case_state == CASE_SOUND && !try_in_isolation(run, &job, kind, &answer.text);
    run->scratch->boundary = run->reader.memory->boundary;
    if (has_failed) {
        report_failure(run, &job, kind, &answer);
    } else if (run->case_state == CASE_BROKEN) {
        run->case_state = CASE_SKIPPING;
        answer.op = job.op = "skipped";
        start_answer(&job);
        answer.diagnostic = format_string(
            run->scratch,
            "%s:%zu: note: the rest of this case is skipped, because a declaration or fact failed\n",
            run->options.file, statement->line);
    }
    answer.fields = fields_of(&job);
    run->has_started = true;
    run->ran_out_of_memory = answer.status == SV_ERROR_MEMORY;
    bool goes_on = !run->options.on_answer || run->options.on_answer(run->options.user, &answer);
    return goes_on && !(has_failed && kind->role == STARTS_CASE && run->options.one_problem);
}

static void run_statements(Run *run) {
    const char *wanted = run->options.label;
    for (Statement statement; read_statement(&run->reader, &statement);) {
        if (wanted && case_label(statement.text))
            run->is_chosen = is_label(case_label(statement.text), wanted);
        if (wanted && !run->is_chosen)
            continue;
        if (run->options.compacts)
            shed_dead_memory(run);
        context_clear(run->scratch);
        if (!run_statement(run, &statement))
            return;
    }
    if (wanted && !run->has_started)
        fail(run->reader.memory, SV_ERROR_ARGUMENT, "%s has no case `%s`", run->options.file, wanted);
}

/* The error that ends the run, or NULL. `origin` is the caller's, which the statements replace. */
static const sv_error *run_to_end(Run *run, const char *origin) {
    Context *memory = run->reader.memory;
    const char *volatile kept = NULL;
    const sv_error *volatile error = NULL;
    jmp_buf boundary;
    memory->boundary = &boundary;
    if (setjmp(boundary)) {
        error = memory->error.status ? &memory->error : &run->scratch->error;
    } else {
        kept = origin ? arena_string(memory, origin, strlen(origin)) : NULL;
        run_statements(run);
    }
    if (run->has_started)
        (void)sv_set_origin(run->ctx, kept);
    return error;
}

static sv_status check_run(Context *ctx, const sv_run_options *options) {
    ENTER_STATUS(ctx);
    CHECK_SPARE(ctx, options);
    if (options->keyword && !statement_named(options->keyword))
        fail(ctx, SV_ERROR_ARGUMENT, "there is no statement `%.100s`", options->keyword);
    return SV_OK;
}

static sv_status fail_run(Context *ctx, const sv_error *error) {
    ENTER_STATUS(ctx);
    fail(ctx, error->status, "%s", error->message);
}

sv_status sv_run(sv_context *ctx, const char *text, const sv_run_options *options) {
    static const sv_error no_memory = {.status = SV_ERROR_MEMORY, .message = "out of memory"};
    Run run = {ctx, .options = options ? *options : (sv_run_options){0}};
    sv_status status = check_run(ctx, &run.options);
    if (status != SV_OK)
        return status;
    run.options.file = run.options.file ? run.options.file : "<text>";
    run.scratch = context_create(&ctx->options, 0);
    run.reader = (Reader){context_create(&ctx->options, 0), &run.options, text,
                          .unread_end = text ? strchr(text, '\0') : NULL};
    const sv_error *error =
        run.scratch && run.reader.memory ? run_to_end(&run, scopes_of(ctx)->origin) : &no_memory;
    status = error ? fail_run(ctx, error) : SV_OK;
    release_reserve(&run);
    sv_destroy(run.scratch);
    sv_destroy(run.reader.memory);
    return status;
}
