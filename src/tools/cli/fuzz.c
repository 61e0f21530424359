/* `sizevars fuzz`: holds answers against an independent evaluator. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"
#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/shrink.h"
#include "tools/fuzzer/survey.h"

enum { DEFAULT_COUNT = 10000, BATCH = 500, MOST_FINDINGS = 3 };

static const char help[] =
    "Usage: sizevars fuzz [--seed N] [--count N] [--seconds N] [--against COMMAND]\n"
    "       sizevars fuzz [--seed N] [--count N] [--from LANG] [--strict] [--draw] FILE...\n"
    "Tests sizevars on random formulas, or on the queries and claims of a FILE. An independent\n"
    "evaluator samples every answer. To check a kernel, use `sizevars check`.\n\n"
    "Options:\n"
    "  --seed N           the first formula; formula N is the same on every machine (default 1)\n"
    "  --count N          how many formulas, or with a FILE, how many draws a query (default 10000)\n"
    "  --seconds N        stop after so long\n"
    "  --against COMMAND  test a shell command that reads a problem file, from standard input or\n"
    "                     where it has {}, and writes JSON lines as `sizevars simplify --json` does\n"
    "  --from LANG        read a FILE's expressions as python (the default), c, cpp, triton, jax or halide\n"
    "  --strict           fail on a claim that is open or needs a guard, too\n"
    "  --draw             draw every small layout, and not only those that are refuted\n"
    "  -h, --help         show this help\n\n"
    "Examples:\n"
    "  sizevars fuzz --seed 1000000 --seconds 60\n"
    "  sizevars fuzz --against 'python3 my_simplifier.py {}'\n"
    "  sizevars fuzz formulas.szv\n\n"
    "Exit status: 0 if nothing is found, 1 on a finding, a refuted claim or an error in the input,\n"
    "2 for a wrong call.\n";

typedef struct {
    Call call;
    Verifier verifier;
    uint64_t done, tested, answered, findings;
} Run;

/* ---- Random formulas ---- */

static void make_problem(Run *run, uint64_t index, Problem *problem) {
    sv_reset(run->call.ctx);
    (run->call.rival ? generate_problem : generate_any_problem)(run->call.ctx, &run->verifier.oracle,
                                                                run->call.run.checks.seed + index, problem);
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
    const char *command = run->call.rival;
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
        uint64_t left = call->run.checks.draws ? call->run.checks.draws - run->done : BATCH;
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
    if (call->draws_all || call->fails_on_open)
        return complain_of_call("--draw and --strict are for a FILE");
    Run *run = calloc(1, sizeof *run);
    if (!run)
        return complain("out of memory");
    run->call = *call;
    verifier_init(&run->verifier);
    run->verifier.rival = call->rival;
    bool passed = run_batches(run) && run->findings == 0;
    printf("# %" PRIu64 " formulas from seed %" PRIu64 ", %" PRIu64 " with an answer to test, %" PRIu64
           " finding%s\n",
           run->done, call->run.checks.seed, run->tested, run->findings, run->findings == 1 ? "" : "s");
    verifier_clear(&run->verifier);
    free(run);
    return passed ? EXIT_OK : EXIT_BAD_INPUT;
}

/* ---- Users' files ---- */

static bool sample_answer(void *user, const sv_claim *claim) {
    Call *call = user;
    if (claim->is_open)
        return true;
    Survey survey;
    const char *obstacle = survey_run(&survey, call->ctx, claim->query, claim->answer, call->run.checks.seed,
                                      call->run.checks.draws);
    call->sampled += survey.points > 0;
    call->wrong += survey.is_refuted;
    if (survey.is_refuted) {
        printf("%s:%zu: sizevars is wrong at [", call->run.file, claim->line);
        point_write(&survey.problem, &survey.counterexample, stdout);
        puts("]");
    }
    if (obstacle)
        call->has_failed = complain("%s:%zu: %s", call->run.file, claim->line, obstacle);
    survey_clear(&survey);
    return true;
}

static ExitStatus fuzz_files(Call *call) {
    if (call->rival || call->seconds)
        return complain_of_call("--against and --seconds are for random formulas, and take no FILE");
    call->run.on_claim = sample_answer;
    ExitStatus status = report_claims(call);
    printf("# answers of sizevars sampled: %" PRIu64 ", wrong: %" PRIu64 "\n", call->sampled, call->wrong);
    print_tally(call);
    bool is_unsettled = call->open || call->conditional;
    return call->wrong || call->refuted || (is_unsettled && call->fails_on_open) ? EXIT_BAD_INPUT : status;
}

static ExitStatus run(Call *call) {
    if (!call->run.checks.draws && !call->seconds)
        call->run.checks.draws = DEFAULT_COUNT;
    return call->path_count ? fuzz_files(call) : fuzz_randomly(call);
}

const Subcommand fuzz_subcommand = {"fuzz", "test answers with an independent evaluator", help, "rNtafdo",
                                    run};
