/* Runs the `sizevars` command, whose path is in the environment variable SIZEVARS. */
#ifndef SIZEVARS_TESTS_COMMAND_H
#define SIZEVARS_TESTS_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Only `arguments` is required. */
typedef struct {
    const char *const *arguments; /* ends with NULL */
    const char *input;
    size_t input_length;     /* for an input that holds NUL bytes */
    const char *output_path; /* where standard output goes, instead of into the outcome */
    bool merges_errors;      /* standard error goes where standard output does */
} Command;

typedef struct {
    int status; /* 128 plus the signal, if one ended it */
    char *out, *err;
} Outcome;

/* Fails the test if the command cannot be started. */
Outcome command_run(Command command);
void outcome_free(Outcome *outcome);

#endif
