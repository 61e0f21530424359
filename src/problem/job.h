/* One statement as it is being run. Statements use the public calls on the problem's context. All that they
 * need besides comes from a scratch context, the scanner's, and a failure leaves through that one. */
#ifndef SV_PROBLEM_JOB_H
#define SV_PROBLEM_JOB_H

#include "core/text.h"
#include "problem/reader.h"
#include "syntax/scan.h"

typedef struct {
    sv_context *ctx;
    const sv_run_options *options;
    const Statement *statement;
    Scanner in;
    const char *op;
    size_t guard_mark; /* the answer lists the guards recorded since */

    /* answer.c */
    struct Group *whole, *open;
    Text plain;
} Job;

/* `blamed` points into the statement. */
#define refuse(job, blamed, ...)                                                                             \
    fail_at((job)->in.ctx, (size_t)((blamed) - (job)->in.text), SV_ERROR_SYNTAX, __VA_ARGS__)
/* Unless a call has succeeded, fails with its error. */
void need(Job *job, bool succeeded, const char *blamed);
/* The same for a call that has read the text from `start` on. */
void need_parsed(Job *job, bool succeeded, const char *start);
/* The same, blaming the error's culprit in the expressions at the cursor. */
void need_of_rest(Job *job, bool succeeded);

static inline bool accept(Job *job, const char *token) {
    return scan_accept(&job->in, token);
}

/* `form` shows the statement, for a message. */
void expect(Job *job, const char *token, const char *form);
void expect_end(Job *job, const char *form);

/* A name that is one word, as a tensor's is. */
const char *read_word(Job *job);
/* Any name of a symbol. */
sv_expr *read_symbol(Job *job);
/* An integer literal, with its sign. */
sv_expr *read_integer(Job *job);
/* An expression of so many bytes. */
sv_expr *read_span(Job *job, size_t length);
/* The rest of the statement. The cursor stays, for need_of_rest(). */
sv_expr *read_rest(Job *job);
/* The same for a list with commas, which may be empty. */
sv_list read_rest_as_list(Job *job);
/* Such a list, as far as `end`, or as one of `stops`. */
sv_list read_up_to(Job *job, const char *end);
sv_list read_until(Job *job, const char *stops);
/* Such a list up to a closing bracket, or `*TENSOR` for its sizes. */
sv_list read_items(Job *job);
/* The same, in square brackets. */
sv_list read_list(Job *job, const char *form);

/* Makes this statement the origin of the declarations and guards that follow. */
void set_origin(Job *job);
/* Says that the answer makes `query` equal to `answer` wherever `query` is defined. */
void claim(Job *job, sv_expr *query, sv_expr *answer);
void leave_open(Job *job, sv_expr *condition);
/* One of the lemmas of an sv_finding. */
void claim_lemma(Job *job, sv_expr *lemma, bool is_open);

/* diagnostic.c */
/* "file:line:column: message", the line, and a caret under the byte to blame. */
const char *diagnostic_of(const Job *job, const sv_error *error);

#endif
