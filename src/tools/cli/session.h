/* Runs statements against one context. */
#ifndef SV_TOOLS_CLI_SESSION_H
#define SV_TOOLS_CLI_SESSION_H

#include "answer.h"
#include "cli.h"
#include "sizevars.h"

typedef struct {
    bool speculates;
    sv_language source;
    sv_index_width width;
} Settings;

typedef struct {
    sv_context *ctx;
    size_t live_bytes; /* what the context held when it was last compacted */
    bool ran_out_of_memory;
    Output output;
    bool starts_list; /* for `output` */
    enum {
        CASE_SOUND,
        CASE_BROKEN,  /* a declaration or fact has failed */
        CASE_SKIPPING /* and the user has been told that the rest is skipped */
    } case_state;
} Session;

/* Creates the context. Complains if that fails. */
bool session_open(Session *session, Settings settings, Output output);
void session_close(Session *session);

/* Writes the statement's answer, if it has one. On failure, reports that and returns false. */
bool session_run(Session *session, const Statement *statement);
/* The same for a service: any statement has exactly one answer, nothing goes to standard error, a failure
 * leaves the case sound, and `reset` is a statement. */
void session_serve(Session *session, const Statement *statement);

typedef ExitStatus (*FileUser)(void *request, Reader *reader);
/* Calls `use` with a reader of the file, or of standard input for `-`. Complains if it cannot be read. */
ExitStatus with_reader(const char *path, FileUser use, void *request);

/* Runs and closes `text`, if it is not NULL, and then the files of `paths`, which ends with NULL. */
ExitStatus run_problem_files(Settings settings, Output output, FILE *text, char *const *paths);

#endif
