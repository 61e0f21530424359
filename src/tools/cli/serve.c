/* `sizevars serve`: one context for the life of a client, with one JSON line out for each line in. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>

#include "cli.h"

static const char help[] =
    "Usage: sizevars serve [OPTION]...\n"
    "Reads one statement a line from standard input, and answers each line with one line of JSON.\n"
    "The statements are those of `sizevars simplify`. `push` and `pop` open and close a scope, and\n"
    "`reset` forgets everything. A statement that fails is answered with an error, and left out.\n\n"
    "Options:\n"
    "  --speculate  rely on the hints where that saves a division, and list the guards\n"
    "  --from LANG  read expressions as python (the default), c, cpp, triton, jax or halide\n"
    "  --lang LANG  write expressions as code in python, c, cpp or triton\n"
    "  --width BITS every query fits in 32 or 64 bits, and so must its answer; or `unbounded`\n"
    "  -h, --help   show this help\n\n"
    "Example:\n"
    "  printf 'var i < 4\\ni // 4\\n' | sizevars serve\n\n"
    "Exit status: 0 when the client is done or gone, 1 if reading or writing fails, 2 for a wrong call.\n";

static void reply(Call *call, const sv_answer *answer) {
    bool is_written = fputs(answer->text, stdout) != EOF && fflush(stdout) == 0;
    call->is_client_gone = !is_written && (errno == EPIPE || errno == ECONNRESET);
}

static ExitStatus run(Call *call) {
    if (call->path_count)
        return complain_of_call("the service reads standard input, and takes no FILE such as `%s`",
                                *call->paths);
    (void)signal(SIGPIPE, SIG_IGN);
    call->run.serves = call->run.json = true;
    call->take_answer = reply;
    ExitStatus status = run_file(call, "-");
    if (call->is_client_gone)
        clearerr(stdout);
    return status;
}

const Subcommand serve_subcommand = {"serve", "answer a client, line by line, over standard input and output",
                                     help, "sflw", run};
