#include "job.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

void job_start(Job *job, sv_context *ctx, const Output *output, const Statement *statement) {
    job->ctx = ctx;
    job->output = output;
    job->statement = statement;
    job->cursor = skip_blanks(statement->text);
    job->blamed = job->cursor;
    job->is_guard = false;
    job->enters_nest = false;
    job->message[0] = '\0';
}

bool job_accept(Job *job, const char *token) {
    if (*job->cursor != *token)
        return false;
    size_t length = strlen(token);
    if (strncmp(job->cursor, token, length) != 0 || (word_length(token) && word_length(job->cursor + length)))
        return false;
    job->cursor = skip_blanks(job->cursor + length);
    return true;
}

bool job_at_end(const Job *job) {
    return !*job->cursor || *job->cursor == '#';
}

/* Hands the text from the cursor to `end` to a library call, and moves past it. */
static sv_expr *read_with(Job *job, sv_expr *(*read)(sv_context *ctx, const char *text), char *end) {
    char displaced = *end;
    *end = '\0';
    sv_expr *expr = read(job->ctx, job->cursor);
    *end = displaced;
    if (expr)
        job->cursor = skip_blanks(end);
    else
        job_fail_in_library(job, job->cursor);
    return expr;
}

sv_expr *job_read_word(Job *job) {
    char *end = job->cursor + word_length(job->cursor);
    if ((unsigned char)*end > 0x7F)
        job_fail(job, end, "a non-ASCII character; a name has only ASCII letters, digits and `_`");
    else if (end == job->cursor)
        job_fail(job, end, "expected a name");
    else
        return read_with(job, sv_symbol, end);
    return NULL;
}

sv_expr *job_read_symbol(Job *job) {
    char *start = job->cursor;
    size_t word = word_length(start);
    size_t length = name_length(start);
    if (length == word)
        return job_read_word(job);
    sv_expr *parsed = read_with(job, sv_parse, start + length);
    if (!parsed) {
        job->blamed += sv_last_error(job->ctx)->offset;
        return NULL;
    }
    /* The element x[i] of a tensor may come out as a symbol too, but under another name. */
    const char *name = sv_symbol_name(parsed);
    if (name && strncmp(name, start, word + 1) == 0)
        return parsed;
    job_fail(job, start, "expected a name");
    return NULL;
}

sv_expr *job_read_integer(Job *job) {
    char *digits = skip_blanks(job->cursor + (*job->cursor == '-' || *job->cursor == '+'));
    if (!isdigit((unsigned char)*digits)) {
        job_fail(job, digits, "expected an integer literal; use `assume` to relate names");
        return NULL;
    }
    char *end = digits + word_length(digits);
    /* A lone point belongs to the number, so that the parser refuses it as floating-point. */
    return read_with(job, sv_parse, end + (end[0] == '.' && end[1] != '.'));
}

sv_expr *job_parse_rest(Job *job) {
    sv_expr *expr = sv_parse(job->ctx, job->cursor);
    if (!expr)
        job_fail_in_library(job, job->cursor + sv_last_error(job->ctx)->offset);
    return expr;
}

bool job_parse_list(Job *job, sv_list *exprs) {
    *exprs = (sv_list){NULL, 0};
    return job_at_end(job) || sv_parse_list(job->ctx, job->cursor, exprs) == SV_OK ||
           job_fail_in_library(job, job->cursor + sv_last_error(job->ctx)->offset);
}

bool job_fail(Job *job, const char *blamed, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(job->message, sizeof job->message, format, arguments);
    va_end(arguments);
    job->blamed = blamed;
    return false;
}

bool job_fail_in_library(Job *job, const char *blamed) {
    return job_fail(job, blamed, "%s", sv_last_error(job->ctx)->message);
}

bool job_fail_in_expression(Job *job) {
    const sv_expr *culprit = sv_last_error(job->ctx)->culprit;
    job_fail_in_library(job, job->cursor);
    if (culprit)
        job->blamed += sv_locate(job->ctx, job->cursor, culprit);
    return false;
}

void job_extend_message(Job *job, const char *text) {
    size_t length = strlen(job->message);
    (void)snprintf(job->message + length, sizeof job->message - length, "%s", text);
}

bool job_set_origin(Job *job) {
    enum { LONGEST_PATH = 128 };
    char origin[2 * LONGEST_PATH];
    const char *file = job->statement->file;
    /* The end of a path says more than its start. */
    size_t excess = strlen(file) > LONGEST_PATH ? strlen(file) - LONGEST_PATH : 0;
    char *end = stpcpy(stpcpy(origin, excess ? "..." : ""), file + excess);
    *end++ = ':';
    *write_count(end, job->statement->line) = '\0';
    return sv_set_origin(job->ctx, origin) == SV_OK || job_fail_in_library(job, job->cursor);
}

bool job_answer(const Job *job, const char *operation, const char *result) {
    answer_begin(job->output, job->statement, operation);
    answer_string(job->output, "result", result);
    answer_end(job->output);
    return true;
}

bool job_answer_nothing(const Job *job, const char *operation) {
    answer_begin(job->output, job->statement, operation);
    answer_end(job->output);
    return true;
}

bool job_claim(Job *job, sv_expr *query, sv_expr *answer) {
    return !job->output->audit || job->output->audit(job, query, answer);
}
