/* One statement as it is being run: a cursor over its text, and the reason if it fails. */
#ifndef SV_TOOLS_CLI_JOB_H
#define SV_TOOLS_CLI_JOB_H

#include "answer.h"
#include "cli.h"
#include "sizevars.h"

typedef struct Job {
    sv_context *ctx;
    const Output *output;
    const Statement *statement;
    char *cursor; /* never at a blank */
    const char *blamed;
    bool is_guard;
    bool enters_nest; /* once it has one */
    char message[1024];
} Job;

void job_start(Job *job, sv_context *ctx, const Output *output, const Statement *statement);

/* Consumes a whole word, or punctuation, if it comes next. */
bool job_accept(Job *job, const char *token);
/* Whether nothing but a comment is left. */
bool job_at_end(const Job *job);

/* Those that follow return NULL or false on failure, with the reason in the job. */

/* Makes this statement the origin of the declarations and guards that follow. */
bool job_set_origin(Job *job);
/* Says that the coming answer makes `query` equal to `answer` wherever `query` is defined. */
bool job_claim(Job *job, sv_expr *query, sv_expr *answer);
/* Answers with one value, under the key "result". Returns true. */
bool job_answer(const Job *job, const char *operation, const char *result);
/* Answers with the operation alone. Returns true. */
bool job_answer_nothing(const Job *job, const char *operation);
/* Reads a name that is one word, as a tensor's is, and returns its symbol. */
sv_expr *job_read_word(Job *job);
/* The same for any name of a symbol. */
sv_expr *job_read_symbol(Job *job);
/* Reads an integer literal, with its sign. */
sv_expr *job_read_integer(Job *job);
/* Parses the rest of the statement. The cursor stays, for job_fail_in_expression(). */
sv_expr *job_parse_rest(Job *job);
/* The same for a list with commas, which may be empty. */
bool job_parse_list(Job *job, sv_list *exprs);

bool job_fail(Job *job, const char *blamed, const char *format, ...) PRINTF_LIKE(3);
/* Takes the message from the library's last error. */
bool job_fail_in_library(Job *job, const char *blamed);
/* The same, blaming the error's culprit in the expression at the cursor. */
bool job_fail_in_expression(Job *job);
void job_extend_message(Job *job, const char *text);

#endif
