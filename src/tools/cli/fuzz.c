/* `sizevars fuzz`: holds answers against an independent evaluator. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "language.h"
#include "session.h"
#include "statements.h"
#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/shrink.h"

enum { OPTION_SEED = UCHAR_MAX + 1, OPTION_COUNT, OPTION_SECONDS, OPTION_AGAINST, OPTION_FROM };
enum { DEFAULT_COUNT = 10000, BATCH = 500, MOST_FINDINGS = 3 };

static const char help[] =
    "Usage: sizevars fuzz [--seed N] [--count N] [--seconds N] [--against COMMAND]\n"
    "       sizevars fuzz [--seed N] [--count N] [--from LANG] FILE...\n"
    "Checks answers with an independent evaluator: to random formulas, or to the queries of a FILE.\n\n"
    "Options:\n"
    "  --seed N           the first formula; formula N is the same on every machine (default 1)\n"
    "  --count N          how many formulas, or with a FILE, how many draws a query (default 10000)\n"
    "  --seconds N        stop after so long\n"
    "  --against COMMAND  test a shell command that reads a problem file, from standard input or\n"
    "                     where it has {}, and writes JSON lines as `sizevars simplify --json` does\n"
    "  --from LANG        read a FILE's expressions as code in python (the default), c, cpp or triton\n"
    "  -h, --help         show this help\n\n"
    "Examples:\n"
    "  sizevars fuzz --seed 1000000 --seconds 60\n"
    "  sizevars fuzz --against 'python3 my_simplifier.py {}'\n"
    "  sizevars fuzz formulas.szv\n\n"
    "Exit status: 0 if nothing is found, 1 on a finding or an error in the input, 2 for a wrong call.\n";

typedef struct {
    uint64_t seed, count, seconds; /* 0 is no limit on the count or the time */
    const char *command;
    sv_language source;
    bool wants_help;
} Call;

typedef struct {
    Call call;
    sv_context *ctx;
    Verifier verifier;
    uint64_t done, tested, answered, findings;
} Run;

/* ---- Random formulas ---- */

static void make_problem(Run *run, uint64_t index, Problem *problem) {
    sv_reset(run->ctx);
    generate_problem(run->ctx, &run->verifier.oracle, run->call.seed + index, problem);
    if (!run->call.command)
        vary_query_kind(problem);
}

static size_t write_problem(void *data, size_t index, FILE *out) {
    Run *run = data;
    Problem problem;
    make_problem(run, run->done + index, &problem);
    return problem_write(&problem, out);
}

static void take_finding(Run *run, Problem *problem, Finding finding) {
    run->tested += finding.was_tested;
    if (!finding.fault)
        return;
    run->findings++;
    Problem original = *problem;
    Finding smallest = shrink_problem(&run->verifier, problem, NULL);
    /* A rival may be wrong only in the company of other problems. */
    if (!smallest.fault)
        finding.point = NULL;
    finding_write(smallest.fault ? &smallest : &finding, smallest.fault ? problem : &original, stdout);
}

static bool run_batch(Run *run, size_t count) {
    Reply replies[BATCH] = {0};
    const char *command = run->call.command;
    bool ran = !command || rival_ask(command, write_problem, run, count, replies);
    for (size_t i = 0; ran && i < count && run->findings < MOST_FINDINGS; i++, run->done++) {
        Problem problem;
        make_problem(run, run->done, &problem);
        run->answered += !command || replies[i].is_given;
        take_finding(run, &problem,
                     command ? verify_reply(&run->verifier, &problem, &replies[i])
                             : verify_problem(&run->verifier, &problem));
    }
    if (!ran)
        complain("cannot run `%s`: %s", command, strerror(errno));
    else if (run->answered == 0)
        complain("`%s` answered no query; it must write a JSON line with \"line\" and \"result\" for each",
                 command);
    for (size_t i = 0; i < count; i++)
        reply_free(&replies[i]);
    return ran && run->answered > 0;
}

static double seconds_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool run_batches(Run *run) {
    const Call *call = &run->call;
    bool shows_progress = isatty(STDERR_FILENO);
    bool works = true;
    for (double start = seconds_now(), elapsed = 0; works && run->findings < MOST_FINDINGS;) {
        uint64_t left = call->count ? call->count - run->done : BATCH;
        if (left == 0 || (call->seconds && elapsed >= (double)call->seconds))
            break;
        works = run_batch(run, left < BATCH ? (size_t)left : BATCH);
        elapsed = seconds_now() - start;
        if (shows_progress) {
            (void)fflush(stdout);
            (void)fprintf(stderr, "\033[K%" PRIu64 " formulas in %.0f s\r", run->done, elapsed);
            (void)fflush(stderr);
        }
    }
    if (shows_progress) {
        (void)fputs("\033[K", stderr);
        (void)fflush(stderr);
    }
    return works;
}

static ExitStatus fuzz_randomly(const Call *call) {
    if (call->source != SV_PYTHON)
        return complain_of_call("--from is for a FILE; random formulas are in Python's syntax");
    Run *run = calloc(1, sizeof *run);
    if (!run || !(run->ctx = sv_create(NULL))) {
        free(run);
        return complain("out of memory");
    }
    run->call = *call;
    verifier_init(&run->verifier);
    run->verifier.rival = call->command;
    bool passed = run_batches(run) && run->findings == 0;
    printf("# %" PRIu64 " formulas from seed %" PRIu64 ", %" PRIu64 " with an answer to test, %" PRIu64
           " finding%s\n",
           run->done, call->seed, run->tested, run->findings, run->findings == 1 ? "" : "s");
    verifier_clear(&run->verifier);
    sv_destroy(run->ctx);
    sv_thread_cleanup();
    free(run);
    return passed ? EXIT_OK : EXIT_BAD_INPUT;
}

/* ---- Users' files ---- */

static bool sample_answer(Job *job, sv_expr *query, sv_expr *answer) {
    Sampling *sampling = job->output->sampling;
    Survey survey;
    const char *obstacle = survey_run(&survey, job->ctx, query, answer, sampling->seed, sampling->draws);
    tally_survey(sampling, &survey);
    if (survey.is_refuted) {
        Output output = *job->output;
        output.is_silent = false;
        answer_begin(&output, job->statement, "fuzz");
        answer_punctuation(&output, "sizevars is wrong at ");
        answer_counterexample(&output, &survey);
        answer_end(&output);
    }
    survey_clear(&survey);
    return !obstacle || job_fail(job, job->cursor, "%s", obstacle);
}

static ExitStatus fuzz_files(const Call *call, char **paths) {
    if (call->command || call->seconds)
        return complain_of_call("--against and --seconds are for random formulas, and take no FILE");
    Sampling sampling = {.seed = call->seed, .draws = call->count};
    Output output = {.is_silent = true, .shows_checks = true, .audit = sample_answer, .sampling = &sampling};
    ExitStatus status = run_problem_files((Settings){.source = call->source}, output, NULL, paths);
    if (sampling.unsampled)
        printf("# no point was found for %" PRIu64 " of the claims\n", sampling.unsampled);
    printf("# %" PRIu64 " claims tested, %" PRIu64 " finding%s\n", sampling.claims, sampling.findings,
           sampling.findings == 1 ? "" : "s");
    return sampling.findings ? EXIT_BAD_INPUT : status;
}

/* ---- The call ---- */

static ExitStatus read_number(const char *option, uint64_t least, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(optarg, &end, 10);
    if (*optarg < '0' || *optarg > '9' || *end || errno || *number < least)
        return complain_of_call("%s takes a whole number from %" PRIu64 ", not `%s`", option, least, optarg);
    return EXIT_OK;
}

static ExitStatus take_option(Call *call, int code, char **argv) {
    switch (code) {
    case OPTION_SEED: return read_number("--seed", 0, &call->seed);
    case OPTION_COUNT: return read_number("--count", 1, &call->count);
    case OPTION_SECONDS: return read_number("--seconds", 1, &call->seconds);
    case OPTION_AGAINST: call->command = optarg; return EXIT_OK;
    case OPTION_FROM: return read_language(optarg, &call->source);
    case 'h': call->wants_help = true; return EXIT_OK;
    default: return complain_of_option(code, argv);
    }
}

static ExitStatus run(int argc, char **argv) {
    static const struct option options[] = {{"seed", required_argument, NULL, OPTION_SEED},
                                            {"count", required_argument, NULL, OPTION_COUNT},
                                            {"seconds", required_argument, NULL, OPTION_SECONDS},
                                            {"against", required_argument, NULL, OPTION_AGAINST},
                                            {"from", required_argument, NULL, OPTION_FROM},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    Call call = {.seed = 1};
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        ExitStatus status = take_option(&call, code, argv);
        if (status != EXIT_OK)
            return status;
    }
    if (call.wants_help)
        return fputs(help, stdout) == EOF ? EXIT_BAD_INPUT : EXIT_OK;
    if (!call.count && !call.seconds)
        call.count = DEFAULT_COUNT;
    return optind < argc ? fuzz_files(&call, argv + optind) : fuzz_randomly(&call);
}

const Subcommand fuzz_subcommand = {"fuzz", "test answers with an independent evaluator", run};
