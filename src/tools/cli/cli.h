/* What the subcommands share. */
#ifndef SV_TOOLS_CLI_CLI_H
#define SV_TOOLS_CLI_CLI_H

#include "sizevars.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum { EXIT_OK, EXIT_BAD_INPUT, EXIT_BAD_CALL } ExitStatus;

/* One call of the command: what it asks for, and how it is going. */
typedef struct Call {
    sv_run_options run;
    sv_prologue_options prologue;
    sv_language source;
    sv_index_width width;
    bool wants_help, echoes, speculates, declares_seed, draws_all, fails_on_open;
    uint64_t seconds;
    const char *rival;
    char *text; /* the -e arguments, one a line */
    char **paths;
    int path_count;

    /* Is shown each answer. If NULL, the answer is printed. */
    void (*take_answer)(struct Call *call, const sv_answer *answer);
    sv_context *ctx;
    int input, read_error;
    bool has_failed, is_client_gone;
    uint64_t proved, conditional, refuted, open; /* claims */
    uint64_t sampled, wrong;                     /* answers */
} Call;

typedef struct {
    const char *name, *summary, *help;
    const char *options; /* their letters in options.c */
    ExitStatus (*run)(Call *call);
} Subcommand;

extern const Subcommand simplify_subcommand, serve_subcommand, prologue_subcommand;
extern const Subcommand schema_subcommand, check_subcommand, fuzz_subcommand, smt_subcommand;

/* main.c */
/* Writes "sizevars: MESSAGE" to standard error, and returns EXIT_BAD_INPUT. */
ExitStatus complain(const char *format, ...) PRINTF_LIKE(1);
/* The same with a pointer to --help, and returns EXIT_BAD_CALL. */
ExitStatus complain_of_call(const char *format, ...) PRINTF_LIKE(1);

/* options.c */
/* argv[0] is the subcommand's name. */
ExitStatus read_options(const Subcommand *subcommand, int argc, char **argv, Call *call);

/* check.c */
/* As run_files(), but shows and counts only the verdicts on claims. */
ExitStatus report_claims(Call *call);
void print_tally(const Call *call);

/* files.c */
/* Runs a file, standard input for `-`, or for NULL the text of the call. */
ExitStatus run_file(Call *call, const char *path);
/* Runs each file of the call as a new problem. */
ExitStatus run_files(Call *call);

#endif
