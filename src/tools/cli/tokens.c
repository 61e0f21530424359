#include "tokens.h"

#include <ctype.h>
#include <string.h>

/* Inside brackets, a statement may go on after a comment or a line break. */
static char *skip_filler(char *text) {
    while (*text == '#' || isspace((unsigned char)*text))
        text += *text == '#' ? strcspn(text, "\r\n") : 1;
    return text;
}

bool accept_token(Job *job, const char *token) {
    if (!job_accept(job, token))
        return false;
    job->cursor = skip_filler(job->cursor);
    return true;
}

bool expect_token(Job *job, const char *token, const char *form) {
    return accept_token(job, token) || job_fail(job, job->cursor, "expected `%s`, as in `%s`", token, form);
}

bool expect_finished(Job *job, const char *form) {
    return job_at_end(job) || job_fail(job, job->cursor, "expected the end of the statement `%s`", form);
}

/* The first of `stops` that is outside the brackets opened from `text` on, or else the end of the text. */
static char *find_outside_brackets(char *text, const char *stops) {
    size_t depth = 0;
    for (text = skip_filler(text); *text && (depth || !strchr(stops, *text));
         text = skip_filler(text + step_length(text)))
        depth = brackets_open_after(*text, depth);
    return text;
}

bool read_until(Job *job, const char *stops, sv_list *exprs) {
    char *end = find_outside_brackets(job->cursor, stops);
    char displaced = *end;
    *end = '\0';
    bool is_read = job_parse_list(job, exprs);
    *end = displaced;
    job->cursor = end;
    return is_read;
}

bool read_list(Job *job, sv_list *exprs, const char *form) {
    return expect_token(job, "[", form) && read_until(job, ")]", exprs) && expect_token(job, "]", form);
}

const char *read_word(Job *job) {
    const char *name = sv_symbol_name(job_read_word(job));
    job->cursor = skip_filler(job->cursor);
    return name;
}
