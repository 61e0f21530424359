/* What the subcommands share. */
#ifndef SV_TOOLS_CLI_CLI_H
#define SV_TOOLS_CLI_CLI_H

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum { EXIT_OK, EXIT_BAD_INPUT, EXIT_BAD_CALL } ExitStatus;

typedef struct {
    const char *name;
    const char *summary;
    /* argv[0] is the subcommand's name. */
    ExitStatus (*run)(int argc, char **argv);
} Subcommand;

extern const Subcommand simplify_subcommand, serve_subcommand, prologue_subcommand;
extern const Subcommand schema_subcommand, fuzz_subcommand, smt_subcommand;

/* Writes "sizevars: MESSAGE" to standard error, and returns EXIT_BAD_INPUT. */
ExitStatus complain(const char *format, ...) PRINTF_LIKE(1);
/* The same with a pointer to --help, and returns EXIT_BAD_CALL. */
ExitStatus complain_of_call(const char *format, ...) PRINTF_LIKE(1);
/* For the ':' or '?' that getopt_long() has just returned. */
ExitStatus complain_of_option(int code, char **argv);

#endif
