/* `sizevars simplify`: answers the queries of problem files. */
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "language.h"
#include "session.h"

enum {
    OPTION_JSON = UCHAR_MAX + 1,
    OPTION_LANGUAGE,
    OPTION_FROM,
    OPTION_SPECULATE,
    OPTION_EXPLAIN,
    OPTION_WIDTH
};

static const char help[] =
    "Usage: sizevars simplify [OPTION]... FILE...\n"
    "       sizevars simplify [OPTION]... -e TEXT [-e TEXT]...\n"
    "Answers each query, one answer a line. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  -e TEXT     read statements from TEXT, with `;` or line breaks between them\n"
    "  --json      write each answer as a JSON object\n"
    "  --from LANG read expressions as code in python (the default), c, cpp or triton\n"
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

typedef struct {
    bool wants_help, wants_json, explains, has_language;
    Settings settings;
    sv_language language;
    char *text; /* the -e arguments, as the lines of a file */
    size_t text_length;
    char **paths;
    int path_count;
} Call;

/* Appends `text` and a line break, with each `;` outside a comment or a quoted key as a line break too. */
static bool append_statements(Call *call, const char *text) {
    char *grown = realloc(call->text, call->text_length + strlen(text) + 1);
    if (!grown)
        return false;
    call->text = grown;
    for (bool in_comment = false; *text;) {
        in_comment = *text == '#' || (in_comment && *text != '\n');
        size_t step = step_length(text);
        memcpy(grown + call->text_length, *text == ';' && !in_comment ? "\n" : text, step);
        call->text_length += step;
        text += step;
    }
    grown[call->text_length++] = '\n';
    return true;
}

/* `code` comes from getopt_long(). */
static ExitStatus take_option(Call *call, int code, char **argv) {
    switch (code) {
    case OPTION_JSON: call->wants_json = true; return EXIT_OK;
    case OPTION_SPECULATE: call->settings.speculates = true; return EXIT_OK;
    case OPTION_WIDTH: return read_width(optarg, &call->settings.width);
    case OPTION_EXPLAIN: call->explains = true; return EXIT_OK;
    case OPTION_LANGUAGE: call->has_language = true; return read_language(optarg, &call->language);
    case OPTION_FROM: return read_language(optarg, &call->settings.source);
    case 'h': call->wants_help = true; return EXIT_OK;
    case 'e': return append_statements(call, optarg) ? EXIT_OK : complain("out of memory");
    default: return complain_of_option(code, argv);
    }
}

static ExitStatus read_call(Call *call, int argc, char **argv) {
    static const struct option options[] = {{"json", no_argument, NULL, OPTION_JSON},
                                            {"lang", required_argument, NULL, OPTION_LANGUAGE},
                                            {"from", required_argument, NULL, OPTION_FROM},
                                            {"speculate", no_argument, NULL, OPTION_SPECULATE},
                                            {"explain", no_argument, NULL, OPTION_EXPLAIN},
                                            {"width", required_argument, NULL, OPTION_WIDTH},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int code; (code = getopt_long(argc, argv, ":e:h", options, NULL)) != -1;) {
        ExitStatus status = take_option(call, code, argv);
        if (status != EXIT_OK)
            return status;
    }
    call->paths = argv + optind;
    call->path_count = argc - optind;
    if (call->text && call->path_count)
        return complain_of_call("give files or -e, not both; is the TEXT before `%s` in quotes?",
                                *call->paths);
    if (!call->text && !call->path_count && !call->wants_help)
        return complain_of_call("nothing to simplify: give a FILE, `-` for standard input, or -e TEXT");
    return EXIT_OK;
}

static ExitStatus run_call(const Call *call) {
    if (call->wants_help) {
        (void)fputs(help, stdout);
        return EXIT_OK;
    }
    FILE *text = call->text ? fmemopen(call->text, call->text_length, "r") : NULL;
    if (call->text && !text)
        return complain("out of memory");
    Output output = {.explains = call->explains,
                     .is_json = call->wants_json,
                     .names_files = call->path_count > 1,
                     .has_language = call->has_language,
                     .language = call->language};
    return run_problem_files(call->settings, output, text, call->paths);
}

static ExitStatus run(int argc, char **argv) {
    Call call = {0};
    ExitStatus status = read_call(&call, argc, argv);
    if (status == EXIT_OK)
        status = run_call(&call);
    free(call.text);
    return status;
}

const Subcommand simplify_subcommand = {"simplify", "answer the queries in problem files", run};
