/* Feeds files to the library, and writes what it answers. A failed write sticks to the stream, and main()
 * reports it. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

static size_t read_input(void *user, char *buffer, size_t capacity) {
    Call *call = user;
    ssize_t length = read(call->input, buffer, capacity);
    call->read_error = length < 0 ? errno : 0;
    return length < 0 ? 0 : (size_t)length;
}

static bool on_answer(void *user, const sv_answer *answer) {
    Call *call = user;
    if (call->read_error)
        return false;
    if (call->take_answer)
        call->take_answer(call, answer);
    else
        (void)fputs(answer->text, stdout);
    if (*answer->diagnostic && !call->run.serves) {
        call->has_failed = true;
        (void)fflush(stdout);
        (void)fputs(answer->diagnostic, stderr);
        (void)fflush(stderr);
    }
    return !ferror(stdout);
}

ExitStatus run_file(Call *call, const char *path) {
    bool is_stdin = !path || strcmp(path, "-") == 0;
    call->input = is_stdin ? STDIN_FILENO : open(path, O_RDONLY);
    call->read_error = call->input < 0 ? errno : 0;
    call->run.file = !path ? "<-e>" : is_stdin ? "<stdin>" : path;
    call->run.read = path ? read_input : NULL;
    call->run.on_answer = on_answer;
    call->run.user = call;
    call->run.compacts = true;
    sv_status status = call->read_error ? SV_OK : sv_run(call->ctx, call->text, &call->run);
    if (!is_stdin && call->input >= 0)
        (void)close(call->input);
    if (call->read_error && !(call->run.serves && call->read_error == ECONNRESET))
        return complain("cannot read %s: %s", call->run.file, strerror(call->read_error));
    if (status != SV_OK)
        return complain("%s", sv_last_error(call->ctx)->message);
    return call->has_failed ? EXIT_BAD_INPUT : EXIT_OK;
}

ExitStatus run_files(Call *call) {
    bool succeeded = true;
    for (int i = 0; i < call->path_count && !ferror(stdout); i++) {
        sv_reset(call->ctx);
        succeeded &= run_file(call, call->paths[i]) == EXIT_OK;
    }
    return succeeded ? EXIT_OK : EXIT_BAD_INPUT;
}
