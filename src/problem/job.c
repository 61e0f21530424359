#include "problem/job.h"

#include "syntax/lanes.h"

void need(Job *job, bool succeeded, const char *blamed) {
    if (succeeded)
        return;
    const sv_error *error = sv_last_error(job->ctx);
    fail_at(job->in.ctx, (size_t)(blamed - job->in.text), error->status, "%s", error->message);
}

void need_parsed(Job *job, bool succeeded, const char *start) {
    need(job, succeeded, succeeded ? start : start + sv_last_error(job->ctx)->offset);
}

void need_of_rest(Job *job, bool succeeded) {
    if (succeeded)
        return;
    sv_error error = *sv_last_error(job->ctx);
    const char *message = format_string(job->in.ctx, "%s", error.message);
    fail_at(job->in.ctx, scan_offset(&job->in) + sv_locate(job->ctx, job->in.cursor, error.culprit),
            error.status, "%s", message);
}

void expect(Job *job, const char *token, const char *form) {
    if (!accept(job, token))
        refuse(job, job->in.cursor, "expected `%s`, as in `%s`", token, form);
}

void expect_end(Job *job, const char *form) {
    if (!scan_is_at_end(&job->in))
        refuse(job, job->in.cursor, "expected the end of the statement `%s`", form);
}

sv_expr *read_span(Job *job, size_t length) {
    const char *start = job->in.cursor;
    sv_expr *expr = sv_parse(job->ctx, scan_take(&job->in, length));
    need_parsed(job, expr, start);
    return expr;
}

static sv_expr *read_plain_symbol(Job *job) {
    const char *start = job->in.cursor;
    sv_expr *symbol = sv_symbol(job->ctx, scan_word(&job->in, "a name"));
    need(job, symbol, start);
    return symbol;
}

const char *read_word(Job *job) {
    return sv_symbol_name(read_plain_symbol(job));
}

static sv_expr *read_lane(Job *job, const Lane *lane) {
    const char *start = job->in.cursor;
    if (lane->mistake)
        refuse(job, start, "%s", lane->mistake);
    sv_expr *symbol = sv_symbol(job->ctx, scan_take(&job->in, lane->length));
    need(job, symbol, start);
    return symbol;
}

sv_expr *read_symbol(Job *job) {
    const char *start = job->in.cursor;
    Lane lane = lane_at(start);
    if (lane.length)
        return read_lane(job, &lane);
    if (name_length(start) == word_length(start))
        return read_plain_symbol(job);
    sv_expr *parsed = read_span(job, name_length(start));
    /* The element x[i] of a tensor may come out as a symbol too, but under another name. */
    if (!sv_symbol_name(parsed) || strncmp(sv_symbol_name(parsed), start, word_length(start) + 1) != 0)
        refuse(job, start, "expected a name");
    return parsed;
}

sv_expr *read_integer(Job *job) {
    const char *start = job->in.cursor;
    const char *end = after_blanks(start + (*start == '-' || *start == '+'));
    if (!is_digit(*end))
        refuse(job, end, "expected an integer literal; use `assume` to relate names");
    while (is_word_character(*end))
        end++;
    /* A lone point belongs to the number, so that the parser refuses it as floating-point. */
    return read_span(job, (size_t)(end - start) + (end[0] == '.' && end[1] != '.'));
}

sv_expr *read_rest(Job *job) {
    sv_expr *expr = sv_parse(job->ctx, job->in.cursor);
    need_parsed(job, expr, job->in.cursor);
    return expr;
}

/* `text` is a copy of what is at `start`. */
static sv_list parse_list_at(Job *job, const char *start, const char *text) {
    sv_list exprs = {NULL, 0};
    need_parsed(job, !*text || *text == '#' || sv_parse_list(job->ctx, text, &exprs) == SV_OK, start);
    return exprs;
}

sv_list read_rest_as_list(Job *job) {
    return parse_list_at(job, job->in.cursor, job->in.cursor);
}

sv_list read_up_to(Job *job, const char *end) {
    const char *start = job->in.cursor;
    return parse_list_at(job, start, scan_take(&job->in, (size_t)(end - start)));
}

sv_list read_until(Job *job, const char *stops) {
    return read_up_to(job, job->in.cursor + length_until(job->in.cursor, stops));
}

sv_list read_items(Job *job) {
    const char *start = job->in.cursor;
    if (!accept(job, "*"))
        return read_until(job, ")]");
    const sv_layout *layout = sv_layout_of(sv_find_tensor(job->ctx, read_word(job)));
    need(job, layout, start);
    return layout ? layout->sizes : (sv_list){0};
}

sv_list read_list(Job *job, const char *form) {
    expect(job, "[", form);
    sv_list exprs = read_items(job);
    expect(job, "]", form);
    return exprs;
}

/* The end of a path says more than its start. */
void set_origin(Job *job) {
    enum { LONGEST_PATH = 128 };
    const char *file = job->options->file;
    size_t excess = strlen(file) > LONGEST_PATH ? strlen(file) - LONGEST_PATH : 0;
    Text origin = {0};
    text_add(job->in.ctx, &origin, excess ? "..." : "");
    text_add(job->in.ctx, &origin, file + excess);
    text_add(job->in.ctx, &origin, ":");
    text_add(job->in.ctx, &origin, digits_of(job->in.ctx, job->statement->line));
    need(job, sv_set_origin(job->ctx, origin.items) == SV_OK, job->in.cursor);
}

static void report(Job *job, sv_claim made) {
    const sv_run_options *options = job->options;
    if (!options->on_claim)
        return;
    need_of_rest(job, made.query && made.answer);
    if (!options->on_claim(options->user, &made))
        fail_at(job->in.ctx, scan_offset(&job->in), SV_ERROR_ARGUMENT, "the handler has refused the claim");
}

void claim(Job *job, sv_expr *query, sv_expr *answer) {
    report(job, (sv_claim){job->statement->line, query, answer, .is_guard = strstr(job->op, "guard")});
}

void leave_open(Job *job, sv_expr *condition) {
    if (job->options->on_claim)
        report(job, (sv_claim){job->statement->line, condition, sv_bool(job->ctx, true), .is_open = true});
}

void claim_lemma(Job *job, sv_expr *lemma, bool is_open) {
    if (job->options->on_claim)
        report(job, (sv_claim){job->statement->line, lemma, sv_bool(job->ctx, true), true, is_open});
}
