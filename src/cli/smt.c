/* `sizevars smt`: each answer as an obligation for an SMT solver. */
#include <getopt.h>

#include "job.h"
#include "session.h"

static const char help[] =
    "Usage: sizevars smt FILE...\n"
    "Writes an SMT-LIB script with one obligation for each answer; `unsat` confirms it.\n"
    "The FILE `-` is standard input.\n\n"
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
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int code = getopt_long(argc, argv, ":h", options, NULL);
    if (code == 'h')
        return fputs(help, stdout) == EOF ? EXIT_BAD_INPUT : EXIT_OK;
    if (code != -1)
        return complain_of_option(code, argv);
    if (optind == argc)
        return complain_of_call("nothing to read: give a FILE, or `-` for standard input");
    return run_problem_files(NULL, (Output){.is_silent = true, .audit = write_obligation}, NULL,
                             argv + optind);
}

const Subcommand smt_subcommand = {"smt", "write each answer as an obligation for an SMT solver", run};
