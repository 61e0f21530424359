/* Reads the parts of a statement that may go on over lines. `form` shows the statement, for a message. */
#ifndef SV_TOOLS_CLI_TOKENS_H
#define SV_TOOLS_CLI_TOKENS_H

#include "job.h"

bool accept_token(Job *job, const char *token);
bool expect_token(Job *job, const char *token, const char *form);
bool expect_finished(Job *job, const char *form);
/* Reads expressions with commas between them, as far as one of `stops`. */
bool read_until(Job *job, const char *stops, sv_list *exprs);
/* The same in square brackets. */
bool read_list(Job *job, sv_list *exprs, const char *form);
const char *read_word(Job *job);

#endif
