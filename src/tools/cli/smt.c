/* `sizevars smt`: each answer as an obligation for an SMT solver. */
#include <getopt.h>
#include <limits.h>

#include "job.h"
#include "language.h"
#include "session.h"

static const char help[] =
    "Usage: sizevars smt [--from LANG] FILE...\n"
    "Writes an SMT-LIB script with one obligation for each answer; `unsat` confirms it.\n"
    "The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --from LANG  read expressions as code in python (the default), c, cpp or triton\n"
    "  -h, --help   show this help\n\n"
    "Example:\n"
    "  sizevars smt kernel.szv | cvc5 --lang=smt2 --nl-ext-tplanes\n";

static bool write_obligation(Job *job, sv_expr *query, sv_expr *answer) {
    char label[256];
    (void)snprintf(label, sizeof label, "%.200s:%zu", job->statement->file, job->statement->line);
    const char *script = sv_smt_obligation(job->ctx, label, query, answer, job->is_guard);
    if (script)
        (void)fputs(script, stdout);
    return script || job_fail_in_expression(job);
}

static ExitStatus run(int argc, char **argv) {
    enum { OPTION_FROM = UCHAR_MAX + 1 };
    static const struct option options[] = {
        {"from", required_argument, NULL, OPTION_FROM}, {"help", no_argument, NULL, 'h'}, {0}};
    sv_language source = SV_PYTHON;
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(help, stdout) == EOF ? EXIT_BAD_INPUT : EXIT_OK;
        ExitStatus status =
            code == OPTION_FROM ? read_language(optarg, &source) : complain_of_option(code, argv);
        if (status != EXIT_OK)
            return status;
    }
    if (optind == argc)
        return complain_of_call("nothing to read: give a FILE, or `-` for standard input");
    return run_problem_files((Settings){.source = source},
                             (Output){.is_silent = true, .audit = write_obligation}, NULL, argv + optind);
}

const Subcommand smt_subcommand = {"smt", "write each answer as an obligation for an SMT solver", run};
