/* The options of all subcommands. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

/* Keeps a long option's letter from being a short option too. */
#define LONG(letter) (UCHAR_MAX + (letter))

static const struct option all_options[] = {
    {"json", no_argument, NULL, LONG('j')},        {"lang", required_argument, NULL, LONG('l')},
    {"lang", required_argument, NULL, LONG('L')},  {"from", required_argument, NULL, LONG('f')},
    {"speculate", no_argument, NULL, LONG('s')},   {"explain", no_argument, NULL, LONG('x')},
    {"width", required_argument, NULL, LONG('w')}, {"statements", no_argument, NULL, LONG('S')},
    {"name", required_argument, NULL, LONG('n')},  {"seed", no_argument, NULL, LONG('R')},
    {"case", required_argument, NULL, LONG('c')},  {"seed", required_argument, NULL, LONG('r')},
    {"count", required_argument, NULL, LONG('N')}, {"seconds", required_argument, NULL, LONG('t')},
    {"echo", no_argument, NULL, LONG('E')},        {"against", required_argument, NULL, LONG('a')},
    {"draw", no_argument, NULL, LONG('d')},        {"strict", no_argument, NULL, LONG('o')},
};

/* Looks among the languages up to `last`. */
static bool find_language(const char *name, sv_language last, sv_language *language) {
    static const char *const names[] = {[SV_PYTHON] = "python", [SV_C] = "c",     [SV_CPP] = "cpp",
                                        [SV_TRITON] = "triton", [SV_JAX] = "jax", [SV_HALIDE] = "halide"};
    for (*language = 0; *language <= last; ++*language)
        if (strcmp(name, names[*language]) == 0)
            return true;
    return false;
}

static ExitStatus read_language(const char *name, sv_language *language) {
    if (find_language(name, SV_TRITON, language))
        return EXIT_OK;
    if (find_language(name, SV_HALIDE, language))
        return complain_of_call("`%s` is only read, with --from; code is written in python, c, cpp or triton",
                                name);
    return complain_of_call("unknown language `%s`; the languages are python, c, cpp and triton", name);
}

static ExitStatus read_source_language(const char *name, sv_language *language) {
    if (find_language(name, SV_HALIDE, language))
        return EXIT_OK;
    return complain_of_call("unknown language `%s`; --from takes python, c, cpp, triton, jax and halide",
                            name);
}

static ExitStatus read_width(const char *name, sv_index_width *width) {
    static const char *const names[] = {
        [SV_WIDTH_32] = "32", [SV_WIDTH_64] = "64", [SV_WIDTH_UNBOUNDED] = "unbounded"};
    for (*width = 0; *width < COUNT_OF(names); ++*width)
        if (names[*width] && strcmp(name, names[*width]) == 0)
            return EXIT_OK;
    return complain_of_call("unknown width `%s`; the widths are 32, 64 and unbounded", name);
}

static ExitStatus read_number(const char *option, uint64_t least, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(optarg, &end, 10);
    if (*optarg < '0' || *optarg > '9' || *end || errno || *number < least)
        return complain_of_call("%s takes a whole number from %" PRIu64 ", not `%s`", option, least, optarg);
    return EXIT_OK;
}

static ExitStatus add_line(Call *call, const char *line) {
    char *longer = NULL;
    if (asprintf(&longer, "%s%s\n", call->text ? call->text : "", line) < 0)
        return complain("out of memory");
    free(call->text);
    call->text = longer;
    return EXIT_OK;
}

/* `code` comes from getopt_long(). */
static ExitStatus take_option(Call *call, int code, char **argv) {
    switch (code) {
    case 'e': return add_line(call, optarg);
    case 'h': call->wants_help = true; break;
    case LONG('j'): call->run.json = true; break;
    case LONG('l'): call->run.as_code = true; return read_language(optarg, &call->run.language);
    case LONG('L'):
        call->prologue.lazy = strcmp(optarg, "lazy") == 0;
        return read_language(call->prologue.lazy ? "cpp" : optarg, &call->prologue.language);
    case LONG('f'): return read_source_language(optarg, &call->source);
    case LONG('s'): call->speculates = true; break;
    case LONG('E'): call->echoes = true; break;
    case LONG('x'): call->run.explains = true; break;
    case LONG('w'): return read_width(optarg, &call->width);
    case LONG('S'): call->prologue.statements_only = true; break;
    case LONG('n'): call->prologue.function = optarg; break;
    case LONG('R'): call->declares_seed = true; break;
    case LONG('c'): call->run.label = optarg; break;
    case LONG('r'): return read_number("--seed", 0, &call->run.checks.seed);
    case LONG('N'): return read_number("--count", 1, &call->run.checks.draws);
    case LONG('t'): return read_number("--seconds", 1, &call->seconds);
    case LONG('a'): call->rival = optarg; break;
    case LONG('d'): call->draws_all = true; break;
    case LONG('o'): call->fails_on_open = true; break;
    case ':': return complain_of_call("option `%s` needs a value", argv[optind - 1]);
    default:
        return optopt > 0 && optopt <= UCHAR_MAX ? complain_of_call("unknown option `-%c`", optopt)
                                                 : complain_of_call("unknown option `%s`", argv[optind - 1]);
    }
    return EXIT_OK;
}

ExitStatus read_options(const Subcommand *subcommand, int argc, char **argv, Call *call) {
    /* No prologue is in Triton, so that stands for no choice. */
    *call = (Call){.run.checks.seed = 1, .prologue.language = SV_TRITON};
    struct option options[COUNT_OF(all_options) + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0, count = 1; i < COUNT_OF(all_options); i++)
        if (strchr(subcommand->options, all_options[i].val - LONG(0)))
            options[count++] = all_options[i];
    const char *short_options = strchr(subcommand->options, 'e') ? ":e:h" : ":h";
    ExitStatus status = EXIT_OK;
    for (int code; status == EXIT_OK && (code = getopt_long(argc, argv, short_options, options, NULL)) != -1;)
        status = take_option(call, code, argv);
    call->paths = argv + optind;
    call->path_count = argc - optind;
    return status;
}
