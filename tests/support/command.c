#include "support/command.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"

enum { MOST_ARGUMENTS = 32, STREAM_COUNT = 3, SIGNAL_STATUS = 128 };

static char *contents_of(FILE *stream) {
    assert_int_equal(fseek(stream, 0, SEEK_END), 0);
    size_t length = (size_t)ftell(stream);
    char *text = calloc(length + 1, 1);
    assert_non_null(text);
    rewind(stream);
    assert_int_equal(fread(text, 1, length, stream), length);
    return text;
}

static int spawn_and_wait(const Command *command, FILE *const streams[STREAM_COUNT]) {
    const char *path = getenv("SIZEVARS");
    char *argv[MOST_ARGUMENTS + 2] = {(char *)(path ? path : "build/sizevars")};
    for (size_t i = 0; command->arguments[i]; i++) {
        assert_true(i < MOST_ARGUMENTS);
        argv[i + 1] = (char *)command->arguments[i];
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    if (command->merges_errors)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int error = posix_spawn(&child, argv[0], &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_msg("cannot run %s: %s", argv[0], strerror(error));
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
}

/* Files rather than pipes, so that no amount of input or output can block either side. */
Outcome command_run(Command command) {
    FILE *streams[STREAM_COUNT] = {
        tmpfile(), command.output_path ? fopen(command.output_path, "w") : tmpfile(), tmpfile()};
    for (int i = 0; i < STREAM_COUNT; i++)
        assert_non_null(streams[i]);
    if (command.input) {
        size_t length = command.input_length ? command.input_length : strlen(command.input);
        assert_int_equal(fwrite(command.input, 1, length, streams[STDIN_FILENO]), length);
        rewind(streams[STDIN_FILENO]);
    }
    Outcome outcome = {.status = spawn_and_wait(&command, streams)};
    outcome.out = command.output_path ? strdup("") : contents_of(streams[STDOUT_FILENO]);
    outcome.err = contents_of(streams[STDERR_FILENO]);
    for (int i = 0; i < STREAM_COUNT; i++)
        assert_int_equal(fclose(streams[i]), 0);
    return outcome;
}

void outcome_free(Outcome *outcome) {
    free(outcome->out);
    free(outcome->err);
}

void command_answers(const char *option, const char *statements, const char *expected) {
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("simplify", "-e", statements, option)});
    assert_string_equal(outcome.err, "");
    assert_string_equal(outcome.out, expected);
    outcome_free(&outcome);
}

void is_refused_with(const char *statements, const char *message) {
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("simplify", "-e", statements)});
    assert_string_equal(strstr(outcome.err, message) ? message : outcome.err, message);
    outcome_free(&outcome);
}
