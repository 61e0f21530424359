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

/* `sizevars simplify -e STATEMENTS`, with an option unless that is NULL, prints just `expected`. */
void command_answers(const char *option, const char *statements, const char *expected);
#define replies_with(statements, expected) command_answers(NULL, statements, expected)
/* The same call reports an error that holds `message`. */
void is_refused_with(const char *statements, const char *message);

#endif
