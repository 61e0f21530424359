/* Runs statements against one context. */
#ifndef SV_CLI_SESSION_H
#define SV_CLI_SESSION_H

#include "answer.h"
#include "cli.h"
#include "sizevars.h"

typedef struct {
    sv_context *ctx;
    Output output;
    bool starts_list; /* for `output` */
    enum {
        CASE_SOUND,
        CASE_BROKEN,  /* a declaration or fact has failed */
        CASE_SKIPPING /* and the user has been told that the rest is skipped */
    } case_state;
} Session;

/* What a statement is to those after it. */
typedef enum {
    QUERY,   /* nothing, unless it records a guard or names a precomputed size */
    PREMISE, /* a declaration or a fact */
    VIEW,    /* a premise that has an answer */
    FREEZES,
    OPENS_SCOPE,
    CLOSES_SCOPE,
    STARTS_CASE,
} Role;

/* What a statement has done to the context. The sizes and guards may come from one that then failed. */
typedef struct {
    Role role;
    bool succeeded;
    size_t guard_mark; /* its guards are those recorded since */
    sv_definitions precomputed;
} Effect;

/* Creates the context, which reads expressions in `source`. Complains if that fails. */
bool session_open(Session *session, const sv_options *options, sv_language source, Output output);
void session_close(Session *session);

/* Writes the statement's answer, if it has one. On failure, reports that and returns false. */
bool session_run(Session *session, const Statement *statement);
/* The same for a service: any statement has exactly one answer, nothing goes to standard error, a failure
 * leaves the case sound, and `reset` is a statement. */
Effect session_serve(Session *session, const Statement *statement);

typedef ExitStatus (*FileUser)(void *request, Reader *reader);
/* Calls `use` with a reader of the file, or of standard input for `-`. Complains if it cannot be read. */
ExitStatus with_reader(const char *path, FileUser use, void *request);

/* Runs and closes `text`, if it is not NULL, and then the files of `paths`, which ends with NULL. */
ExitStatus run_problem_files(const sv_options *options, sv_language source, Output output, FILE *text,
                             char *const *paths);

#endif
