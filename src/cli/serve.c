/* `sizevars serve`: one context for the life of a client, with one JSON line out for each line in. */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "journal.h"
#include "language.h"

enum { SPARE_BYTES = 16 << 20 };

typedef struct {
    Session session;
    Journal journal;
    size_t allocated; /* by the context since its last reset; it releases nothing in between */
    size_t live;      /* the same, just after the last rebuild */
} Service;

static void *allocate_counted(void *user, size_t size) {
    ((Service *)user)->allocated += size;
    return malloc(size);
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

/* No answer may rest on a part of what the client has stated, so there is none until it starts again. */
static void give_up_case(Service *service) {
    journal_clear(&service->journal);
    sv_reset(service->session.ctx);
    service->session.case_state = CASE_BROKEN;
    service->allocated = service->live = 0;
}

static void rebuild(Service *service) {
    service->allocated = 0;
    if (!journal_replay(&service->journal, &service->session))
        give_up_case(service);
    service->live = service->allocated;
}

/* Once the context has doubled, the statements that made it grow have paid for the work. A large one may take
 * only half of the room that it had left, so that what is dead never brings it to its limit. */
static bool is_due_for_rebuild(const Service *service) {
    size_t growth = service->allocated - service->live;
    return growth > service->live + SPARE_BYTES || 2 * growth + service->live > SV_DEFAULT_MAX_BYTES;
}

/* A statement that ran out of memory would not do the same again, so it is undone rather than recorded. */
static void tidy_after(Service *service, const Statement *statement, Effect effect) {
    sv_context *ctx = service->session.ctx;
    bool is_out_of_memory = sv_last_error(ctx)->status == SV_ERROR_MEMORY;
    if (effect.succeeded && effect.role == STARTS_CASE)
        service->allocated = service->live = 0;
    if ((effect.succeeded || !is_out_of_memory) && !journal_record(&service->journal, ctx, statement, effect))
        give_up_case(service);
    else if (is_out_of_memory || is_due_for_rebuild(service))
        rebuild(service);
}

static bool means_client_is_gone(int error) {
    return error == EPIPE || error == ECONNRESET;
}

/* main() reports any other failure to write. */
static ExitStatus serve(Service *service, Reader *reader) {
    for (Statement statement; reader_next_line(reader, &statement);) {
        Effect effect = session_serve(&service->session, &statement);
        if (fflush(stdout) != 0 || ferror(stdout)) {
            if (means_client_is_gone(errno))
                clearerr(stdout);
            return EXIT_OK;
        }
        tidy_after(service, &statement, effect);
    }
    if (reader->error && !means_client_is_gone(reader->error))
        return complain("cannot read %s: %s", reader->file, strerror(reader->error));
    return EXIT_OK;
}

/* ---- The call ---- */

enum { OPTION_SPECULATE = UCHAR_MAX + 1, OPTION_FROM, OPTION_LANGUAGE };

static const char help[] =
    "Usage: sizevars serve [OPTION]...\n"
    "Reads one statement a line from standard input, and answers each line with one line of JSON.\n"
    "The statements are those of `sizevars simplify`. `push` and `pop` open and close a scope, and\n"
    "`reset` forgets everything. A statement that fails is answered with an error, and left out.\n\n"
    "Options:\n"
    "  --speculate  rely on the hints where that saves a division, and list the guards\n"
    "  --from LANG  read expressions as code in python (the default), c, cpp or triton\n"
    "  --lang LANG  write expressions as code in python, c, cpp or triton\n"
    "  -h, --help   show this help\n\n"
    "Example:\n"
    "  printf 'var i < 4\\ni // 4\\n' | sizevars serve\n\n"
    "Exit status: 0 when the client is done or gone, 1 if reading or writing fails, 2 for a wrong call.\n";

static ExitStatus run_service(bool speculates, sv_language source, Output output) {
    Service service = {0};
    sv_options options = {
        .allocate = allocate_counted, .release = release, .user = &service, .speculate = speculates};
    if (!session_open(&service.session, &options, source, output))
        return EXIT_BAD_INPUT;
    (void)signal(SIGPIPE, SIG_IGN);
    Reader reader = {.stream = stdin, .file = "<stdin>"};
    ExitStatus status = serve(&service, &reader);
    reader_free(&reader);
    journal_clear(&service.journal);
    session_close(&service.session);
    return status;
}

static ExitStatus run(int argc, char **argv) {
    static const struct option options[] = {{"speculate", no_argument, NULL, OPTION_SPECULATE},
                                            {"from", required_argument, NULL, OPTION_FROM},
                                            {"lang", required_argument, NULL, OPTION_LANGUAGE},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bool speculates = false;
    sv_language source = SV_PYTHON;
    Output output = {.is_json = true};
    ExitStatus status = EXIT_OK;
    for (int code; status == EXIT_OK && (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        output.has_language |= code == OPTION_LANGUAGE;
        switch (code) {
        case OPTION_SPECULATE: speculates = true; break;
        case OPTION_FROM: status = read_language(optarg, &source); break;
        case OPTION_LANGUAGE: status = read_language(optarg, &output.language); break;
        case 'h': return fputs(help, stdout) == EOF ? EXIT_BAD_INPUT : EXIT_OK;
        default: status = complain_of_option(code, argv);
        }
    }
    if (status == EXIT_OK && optind < argc)
        return complain_of_call("the service reads standard input, and takes no FILE such as `%s`",
                                argv[optind]);
    return status == EXIT_OK ? run_service(speculates, source, output) : status;
}

const Subcommand serve_subcommand = {"serve", "answer a client, line by line, over standard input and output",
                                     run};
