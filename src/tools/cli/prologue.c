/* `sizevars prologue`: runs one problem, and prints its prologue. */

#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "cli.h"
#include "diagnostic.h"
#include "language.h"
#include "session.h"

enum {
    OPTION_LANGUAGE = UCHAR_MAX + 1,
    OPTION_FROM,
    OPTION_STATEMENTS,
    OPTION_NAME,
    OPTION_SEED,
    OPTION_CASE,
    OPTION_SPECULATE,
    OPTION_WIDTH
};

static const char help[] =
    "Usage: sizevars prologue --lang LANG [OPTION]... FILE\n"
    "Prints code that binds the sizes of a problem from its inputs, checks its facts and guards,\n"
    "and computes its output shapes. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --lang LANG   python, cpp or c; or, for a problem with an `op`, lazy\n"
    "  --from LANG   read expressions as code in python (the default), c, cpp or triton\n"
    "  --statements  print the statements alone, with the views, for a wrapper of your own\n"
    "  --name NAME   the name of the function; by default `prologue`\n"
    "  --seed        declare `seed`, and draw it at random in each call\n"
    "  --case LABEL  the problem to take from a file that has several\n"
    "  --speculate   let the queries rely on the hints, as `sizevars simplify` does\n"
    "  --width BITS  let the queries rely on this width, as `sizevars simplify` does\n"
    "  -h, --help    show this help\n\n"
    "Example:\n"
    "  printf 'size n\\ninput x [2*n]\\noutput y [n]\\n' | sizevars prologue --lang python -\n\n"
    "Exit status: 0 on success, 1 for an error in the input, 2 for a wrong call.\n";

typedef struct {
    bool wants_help, wants_seed, has_language;
    Settings settings;
    sv_prologue_options options;
    const char *label, *path;
} Request;

static ExitStatus take_prologue_option(Request *request, int code, char **argv) {
    switch (code) {
    case OPTION_LANGUAGE:
        request->has_language = true;
        request->options.lazy = strcmp(optarg, "lazy") == 0;
        return read_language(request->options.lazy ? "cpp" : optarg, &request->options.language);
    case OPTION_FROM: return read_language(optarg, &request->settings.source);
    case OPTION_STATEMENTS: request->options.statements_only = true; return EXIT_OK;
    case OPTION_NAME: request->options.function = optarg; return EXIT_OK;
    case OPTION_SEED: request->wants_seed = true; return EXIT_OK;
    case OPTION_CASE: request->label = optarg; return EXIT_OK;
    case OPTION_SPECULATE: request->settings.speculates = true; return EXIT_OK;
    case OPTION_WIDTH: return read_width(optarg, &request->settings.width);
    case 'h': request->wants_help = true; return EXIT_OK;
    default: return complain_of_option(code, argv);
    }
}

static ExitStatus read_request(Request *request, int argc, char **argv) {
    static const struct option options[] = {{"lang", required_argument, NULL, OPTION_LANGUAGE},
                                            {"from", required_argument, NULL, OPTION_FROM},
                                            {"statements", no_argument, NULL, OPTION_STATEMENTS},
                                            {"name", required_argument, NULL, OPTION_NAME},
                                            {"seed", no_argument, NULL, OPTION_SEED},
                                            {"case", required_argument, NULL, OPTION_CASE},
                                            {"speculate", no_argument, NULL, OPTION_SPECULATE},
                                            {"width", required_argument, NULL, OPTION_WIDTH},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        ExitStatus status = take_prologue_option(request, code, argv);
        if (status != EXIT_OK)
            return status;
    }
    request->path = argv[optind];
    if (request->wants_help)
        return EXIT_OK;
    if (!request->has_language || request->options.language == SV_TRITON)
        return complain_of_call(
            "a prologue needs `--lang python`, `--lang cpp`, `--lang c` or `--lang lazy`");
    if (argc - optind != 1)
        return complain_of_call("a prologue is made from one FILE, or from `-` for standard input");
    if (request->options.statements_only && request->options.function)
        return complain_of_call("with --statements there is no function for --name to name");
    return EXIT_OK;
}

/* ---- Running one problem ---- */

static bool is_label(const char *text, const char *label) {
    size_t length = strcspn(text, "#");
    while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return strlen(label) == length && strncmp(text, label, length) == 0;
}

static bool has_seed_if_wanted(const Request *request, sv_context *ctx) {
    if (!request->wants_seed || sv_random_seed(ctx))
        return true;
    complain("%s", sv_last_error(ctx)->message);
    return false;
}

static bool run_problem(const Request *request, Session *session, Reader *reader) {
    bool is_chosen = !request->label;
    bool has_started = false;
    bool succeeded = has_seed_if_wanted(request, session->ctx);
    for (Statement statement; reader_next(reader, &statement);) {
        const char *label = case_label(statement.text);
        if (label && request->label)
            is_chosen = is_label(label, request->label);
        if (!is_chosen)
            continue;
        if (label && has_started) {
            diagnose(&statement, label,
                     request->label ? "a second case has this label"
                                    : "a second problem starts here; pick one with --case LABEL");
            return false;
        }
        has_started = true;
        succeeded &=
            session_run(session, &statement) && (!label || has_seed_if_wanted(request, session->ctx));
    }
    if (!reader->error && request->label && !has_started)
        complain("%s has no case `%s`", reader->file, request->label);
    return succeeded && !reader->error && (has_started || !request->label);
}

/* Queries run for their guards and precomputed sizes, and their answers are dropped. */
static ExitStatus print_prologue(void *call, Reader *reader) {
    const Request *request = call;
    Session session;
    if (!session_open(&session, request->settings, (Output){.is_silent = true}))
        return EXIT_BAD_INPUT;
    ExitStatus status = EXIT_BAD_INPUT;
    if (run_problem(request, &session, reader)) {
        const char *code = sv_prologue(session.ctx, &request->options);
        status = code ? EXIT_OK : complain("%s", sv_last_error(session.ctx)->message);
        (void)fputs(code ? code : "", stdout);
    }
    session_close(&session);
    return status;
}

static ExitStatus run_prologue(int argc, char **argv) {
    Request request = {0};
    ExitStatus status = read_request(&request, argc, argv);
    if (status != EXIT_OK)
        return status;
    if (request.wants_help) {
        (void)fputs(help, stdout);
        return EXIT_OK;
    }
    return with_reader(request.path, print_prologue, &request);
}

const Subcommand prologue_subcommand = {"prologue", "print code that binds sizes and checks guards",
                                        run_prologue};
