/* `sizevars serve`: one context for the life of a client, with one JSON line out for each line in. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "language.h"
#include "session.h"

static bool means_client_is_gone(int error) {
    return error == EPIPE || error == ECONNRESET;
}

/* main() reports any other failure to write. */
static ExitStatus serve(Session *session, Reader *reader) {
    for (Statement statement; reader_next_line(reader, &statement);) {
        session_serve(session, &statement);
        if (fflush(stdout) != 0 || ferror(stdout)) {
            if (means_client_is_gone(errno))
                clearerr(stdout);
            return EXIT_OK;
        }
    }
    if (reader->error && !means_client_is_gone(reader->error))
        return complain("cannot read %s: %s", reader->file, strerror(reader->error));
    return EXIT_OK;
}

/* ---- The call ---- */

enum { OPTION_SPECULATE = UCHAR_MAX + 1, OPTION_FROM, OPTION_LANGUAGE, OPTION_WIDTH };

static const char help[] =
    "Usage: sizevars serve [OPTION]...\n"
    "Reads one statement a line from standard input, and answers each line with one line of JSON.\n"
    "The statements are those of `sizevars simplify`. `push` and `pop` open and close a scope, and\n"
    "`reset` forgets everything. A statement that fails is answered with an error, and left out.\n\n"
    "Options:\n"
    "  --speculate  rely on the hints where that saves a division, and list the guards\n"
    "  --from LANG  read expressions as code in python (the default), c, cpp or triton\n"
    "  --lang LANG  write expressions as code in python, c, cpp or triton\n"
    "  --width BITS every query fits in 32 or 64 bits, and so must its answer; or `unbounded`\n"
    "  -h, --help   show this help\n\n"
    "Example:\n"
    "  printf 'var i < 4\\ni // 4\\n' | sizevars serve\n\n"
    "Exit status: 0 when the client is done or gone, 1 if reading or writing fails, 2 for a wrong call.\n";

static ExitStatus run_service(Settings settings, Output output) {
    Session session;
    if (!session_open(&session, settings, output))
        return EXIT_BAD_INPUT;
    (void)signal(SIGPIPE, SIG_IGN);
    Reader reader = {.stream = stdin, .file = "<stdin>"};
    ExitStatus status = serve(&session, &reader);
    reader_free(&reader);
    session_close(&session);
    return status;
}

static ExitStatus run(int argc, char **argv) {
    static const struct option options[] = {{"speculate", no_argument, NULL, OPTION_SPECULATE},
                                            {"from", required_argument, NULL, OPTION_FROM},
                                            {"lang", required_argument, NULL, OPTION_LANGUAGE},
                                            {"width", required_argument, NULL, OPTION_WIDTH},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    Settings settings = {0};
    Output output = {.is_json = true};
    ExitStatus status = EXIT_OK;
    for (int code; status == EXIT_OK && (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        output.has_language |= code == OPTION_LANGUAGE;
        switch (code) {
        case OPTION_SPECULATE: settings.speculates = true; break;
        case OPTION_WIDTH: status = read_width(optarg, &settings.width); break;
        case OPTION_FROM: status = read_language(optarg, &settings.source); break;
        case OPTION_LANGUAGE: status = read_language(optarg, &output.language); break;
        case 'h': return fputs(help, stdout) == EOF ? EXIT_BAD_INPUT : EXIT_OK;
        default: status = complain_of_option(code, argv);
        }
    }
    if (status == EXIT_OK && optind < argc)
        return complain_of_call("the service reads standard input, and takes no FILE such as `%s`",
                                argv[optind]);
    return status == EXIT_OK ? run_service(settings, output) : status;
}

const Subcommand serve_subcommand = {"serve", "answer a client, line by line, over standard input and output",
                                     run};
