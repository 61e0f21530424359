/* Runs statements against one context. */
#ifndef SV_CLI_SESSION_H
#define SV_CLI_SESSION_H

#include "answer.h"
#include "cli.h"
#include "sizevars.h"

typedef struct {
    sv_context *ctx;
    Output output;
    enum {
        CASE_SOUND,
        CASE_BROKEN,  /* a declaration or fact has failed */
        CASE_SKIPPING /* and the user has been told that the rest is skipped */
    } case_state;
} Session;

/* Writes the statement's answer, if it has one. On failure, reports that and returns false. */
bool session_run(Session *session, const Statement *statement);

/* Runs and closes `text`, if it is not NULL, and then the files of `paths`, which ends with NULL. */
ExitStatus run_problem_files(const sv_options *options, Output output, FILE *text, char *const *paths);

#endif
