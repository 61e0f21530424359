/* `sizevars prologue`: runs one problem, and prints its prologue. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

static const char help[] =
    "Usage: sizevars prologue --lang LANG [OPTION]... FILE\n"
    "Prints code that binds the sizes of a problem from its inputs, checks its facts and guards,\n"
    "and computes its output shapes. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --lang LANG   python, cpp or c; or, for a problem with an `op`, lazy\n"
    "  --from LANG   read expressions as python (the default), c, cpp, triton, jax or halide\n"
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

static ExitStatus complain_of_library(Call *call) {
    call->has_failed = true;
    return complain("%s", sv_last_error(call->ctx)->message);
}

static void declare_seed_if_asked(Call *call) {
    if (call->declares_seed && !sv_random_seed(call->ctx))
        complain_of_library(call);
}

/* Queries run for their guards and precomputed sizes, and their answers are dropped. */
static void follow_cases(Call *call, const sv_answer *answer) {
    if (strcmp(answer->op, "case") == 0 && answer->status == SV_OK)
        declare_seed_if_asked(call);
}

static ExitStatus run(Call *call) {
    if (call->prologue.language == SV_TRITON)
        return complain_of_call(
            "a prologue needs `--lang python`, `--lang cpp`, `--lang c` or `--lang lazy`");
    if (call->path_count != 1)
        return complain_of_call("a prologue is made from one FILE, or from `-` for standard input");
    if (call->prologue.statements_only && call->prologue.function)
        return complain_of_call("with --statements there is no function for --name to name");
    call->run.one_problem = true;
    call->take_answer = follow_cases;
    declare_seed_if_asked(call);
    if (run_file(call, *call->paths) != EXIT_OK)
        return EXIT_BAD_INPUT;
    const char *code = sv_prologue(call->ctx, &call->prologue);
    (void)fputs(code ? code : "", stdout);
    return code ? EXIT_OK : complain_of_library(call);
}

const Subcommand prologue_subcommand = {"prologue", "print code that binds sizes and checks guards", help,
                                        "LfSnRcsw", run};
