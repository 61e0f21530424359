/* The statements that declare names, state facts and open scopes. */
#include "problem/statements.h"

/* A declaration, and where its parts are written. */
typedef struct {
    sv_expr *symbol;
    sv_declaration declaration;
    const char *name_at, *hint_at, *range_at;
} Draft;

static Draft read_name(Job *job, sv_symbol_kind kind) {
    Draft draft = {.declaration.kind = kind, .name_at = job->in.cursor};
    draft.symbol = read_symbol(job);
    return draft;
}

static sv_optional read_range_end(Job *job) {
    return scan_is_at_end(&job->in) || starts_with(job->in.cursor, "..") ? (sv_optional){0}
                                                                         : sv_given(read_integer(job));
}

static void read_range(Job *job, Draft *draft, const char *form) {
    if (accept(job, "in")) {
        draft->range_at = job->in.cursor;
        draft->declaration.least = read_range_end(job);
        scan_expect(&job->in, "..", "`..`; a range is LO..HI, with integer literals as its ends");
        draft->declaration.most = read_range_end(job);
    }
    if (!scan_is_at_end(&job->in))
        refuse(job, job->in.cursor, "expected `%s`, with integer literals", form);
}

static const char *part_to_blame(const Draft *draft, const sv_error *error) {
    if (error->culprit && error->culprit == draft->declaration.example.value)
        return draft->hint_at;
    if (error->status == SV_ERROR_CONTRADICTION && (draft->range_at || draft->hint_at))
        return draft->range_at ? draft->range_at : draft->hint_at;
    return draft->name_at;
}

static void declare(Job *job, const Draft *draft) {
    set_origin(job);
    if (sv_declare(job->ctx, sv_symbol_name(draft->symbol), &draft->declaration))
        return;
    const sv_error *error = sv_last_error(job->ctx);
    need_of_rest(job, !draft->declaration.extent || error->status == SV_ERROR_ARGUMENT);
    need(job, false, part_to_blame(draft, error));
}

void run_size(Job *job) {
    Draft draft = read_name(job, SV_SIZE_SYMBOL);
    if (accept(job, "=")) {
        draft.hint_at = job->in.cursor;
        draft.declaration.example = sv_given(read_integer(job));
    }
    read_range(job, &draft, "size NAME [= HINT] [in LO..HI]");
    declare(job, &draft);
}

void run_int(Job *job) {
    Draft draft = read_name(job, SV_INT_SYMBOL);
    read_range(job, &draft, "int NAME [in LO..HI]");
    declare(job, &draft);
}

void run_var(Job *job) {
    Draft draft = read_name(job, SV_LOOP_SYMBOL);
    if (starts_with(job->in.cursor, "<=") || !accept(job, "<"))
        scan_fail(&job->in, "`<`; a loop variable is declared as `var NAME < EXTENT`");
    draft.declaration.extent = read_rest(job);
    if (sv_is_condition(draft.declaration.extent))
        refuse(job, job->in.cursor, "the extent is a condition, and must be a number");
    declare(job, &draft);
}

/* Takes `word` off the end of the `length` bytes at `text`, unless it is all of them or an operand. */
static bool take_last_word(const char *text, size_t *length, const char *word) {
    size_t end = *length;
    while (end > 0 && is_space(text[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && is_word_character(text[start - 1]))
        start--;
    size_t before = start;
    while (before > 0 && is_space(text[before - 1]))
        before--;
    bool is_last = is_word(text + start, end - start, word) &&
                   (before == 0 || is_word_character(text[before - 1]) || strchr(")].", text[before - 1]));
    *length = is_last ? before : *length;
    return is_last;
}

static void read_table_range(Job *job, sv_declaration *table, const char *end) {
    const char *dots = strstr(job->in.cursor, "..");
    if (!dots || dots >= end)
        refuse(job, job->in.cursor, "expected a range, LO..HI");
    if (dots > job->in.cursor)
        table->least = sv_given(read_span(job, (size_t)(dots - job->in.cursor)));
    scan_expect(&job->in, "..", "`..`");
    if (job->in.cursor < end && !scan_is_at_end(&job->in))
        table->most = sv_given(read_span(job, (size_t)(end - job->in.cursor)));
}

void run_table(Job *job) {
    static const char form[] = "table NAME [LENGTH] in LO..HI [sorted] [distinct]";
    sv_declaration *table = &(sv_declaration){.kind = SV_TABLE_SYMBOL};
    const char *start = job->in.cursor;
    const char *name = scan_word(&job->in, "a name");
    sv_list length = read_list(job, form);
    if (length.count != 1)
        refuse(job, start, "a table has one length, as in `%s`", form);
    table->length = length.items[0];
    const char *rest = job->in.cursor;
    size_t span = length_until(rest, "#");
    for (int i = 0; i < 2; i++) {
        table->is_distinct |= take_last_word(rest, &span, "distinct");
        table->is_sorted |= take_last_word(rest, &span, "sorted");
    }
    if (span > 0) {
        expect(job, "in", form);
        read_table_range(job, table, rest + span);
    }
    set_origin(job);
    need(job, sv_declare(job->ctx, name, table), start);
}

static void expect_definition(Job *job) {
    if (starts_with(job->in.cursor, "==") || !accept(job, "="))
        scan_fail(&job->in, "`=`, as in `let NAME = EXPR` or `let NAME(PARAMETER, ...) = EXPR`");
}

void run_let(Job *job) {
    const char *start = job->in.cursor;
    const char *name = scan_word(&job->in, "a name");
    if (!accept(job, "(")) {
        expect_definition(job);
        need(job, sv_let(job->ctx, name, read_rest(job)), start);
        return;
    }
    VEC(const char *) parameters = {0};
    while (!accept(job, ")")) {
        if (parameters.count)
            scan_expect(&job->in, ",", "`,` or `)`");
        VEC_PUSH(job->in.ctx, parameters, scan_word(&job->in, "the name of a parameter"));
    }
    expect_definition(job);
    sv_status status =
        sv_let_function(job->ctx, name, (sv_names){parameters.items, parameters.count}, job->in.cursor);
    need(job, status != SV_ERROR_ARGUMENT, start);
    need_parsed(job, status == SV_OK, job->in.cursor);
}

void run_assume(Job *job) {
    need_of_rest(job, sv_assume(job->ctx, read_rest(job)) == SV_OK);
}

void run_mask(Job *job) {
    need_of_rest(job, sv_mask(job->ctx, read_rest(job)) == SV_OK);
}

void run_push(Job *job) {
    expect_end(job, "push");
    need(job, sv_push(job->ctx) == SV_OK, after_blanks(job->in.text));
}

void run_pop(Job *job) {
    sv_status (*close_scope)(sv_context *) = accept(job, "rollback") ? sv_rollback : sv_pop;
    expect_end(job, "pop [rollback]");
    need(job, close_scope(job->ctx) == SV_OK, after_blanks(job->in.text));
}

void run_width(Job *job) {
    static const char *const names[] = {[SV_WIDTH_OF_QUERY] = "query",
                                        [SV_WIDTH_32] = "32",
                                        [SV_WIDTH_64] = "64",
                                        [SV_WIDTH_UNBOUNDED] = "unbounded"};
    size_t width = 0;
    while (!accept(job, names[width]))
        if (++width == COUNT_OF(names))
            scan_fail(&job->in, "32, 64, `unbounded` or `query`");
    expect_end(job, "width BITS");
    sv_index_width lasting = job->ctx->lasting_width;
    need(job, sv_set_index_width(job->ctx, (sv_index_width)width) == SV_OK, job->in.cursor);
    job->ctx->lasting_width = lasting;
}
