/* `sizevars simplify`: answers the queries of problem files. */
#include <stdio.h>
#include <string.h>

#include "cli.h"

static const char help[] =
    "Usage: sizevars simplify [OPTION]... FILE...\n"
    "       sizevars simplify [OPTION]... -e TEXT [-e TEXT]...\n"
    "Answers each query, one answer a line. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  -e TEXT     read statements from TEXT, with `;` or line breaks between them\n"
    "  --json      write each answer as a JSON object\n"
    "  --echo      show each statement, with its answer under it\n"
    "  --from LANG read expressions as python (the default), c, cpp, triton, jax or halide\n"
    "  --lang LANG write expressions as code in python, c, cpp or triton\n"
    "  --speculate rely on the hints where that saves a division, and list the guards\n"
    "  --explain   list the rules that fire, and the facts that they take\n"
    "  --width N   every query fits in 32 or 64 bits, and so must its answer; or `unbounded`\n"
    "  -h, --help  show this help\n\n"
    "Statements:\n"
    "  size NAME [= HINT] [in LO..HI]  a size; by default 0 or more\n"
    "  var NAME < EXTENT               a loop variable, from 0\n"
    "  int NAME [in LO..HI]            any other integer\n"
    "  assume COND                     a fact\n"
    "  mask COND                       the steps at which a kernel acts\n"
    "  EXPR, or simplify EXPR          the cheapest equal expression found\n"
    "  prove COND                      true, false or unknown\n"
    "  bounds EXPR                     constant bounds, as LO..HI\n"
    "  check A == B                    proved, a counterexample, or not refuted\n"
    "  guard COND                      true or false, by proof or else by the hints\n"
    "  loops EXPR, ...                 the loops, fused as far as the formulas allow\n"
    "  strides EXPR                    the step of each loop variable\n"
    "  case LABEL                      forget everything, and start a new problem\n\n"
    "Examples:\n"
    "  sizevars simplify -e 'var i < 128; i % 32 + 32*(i // 32 % 4)'\n"
    "  sizevars simplify -e 'size n in 1..; var i < n; prove i // n == 0'\n"
    "  sizevars simplify --json kernel.szv\n\n"
    "Exit status: 0 on success, 1 for an error in the input, 2 for a wrong call.\n";

static void echo(Call *call, const sv_answer *answer) {
    (void)call;
    bool starts_case = strcmp(answer->op, "case") == 0 && answer->line > 1;
    printf("%s%s\n%s%s", starts_case ? "\n" : "", answer->statement, *answer->text ? "  => " : "",
           answer->text);
}

static ExitStatus run(Call *call) {
    if (call->echoes && call->run.json)
        return complain_of_call("--echo is for plain output; in JSON, match answers by \"line\"");
    call->take_answer = call->echoes ? echo : NULL;
    if (call->text && call->path_count)
        return complain_of_call("give files or -e, not both; is the TEXT before `%s` in quotes?",
                                *call->paths);
    if (!call->text && !call->path_count)
        return complain_of_call("nothing to simplify: give a FILE, `-` for standard input, or -e TEXT");
    call->run.semicolons = call->text;
    call->run.names_file = call->path_count > 1;
    return call->text ? run_file(call, NULL) : run_files(call);
}

const Subcommand simplify_subcommand = {"simplify", "answer the queries in problem files", help, "ejlfsxwE",
                                        run};
