/* The `sizevars` command: picks a subcommand, and makes sure that its output was written. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

static const Subcommand *const subcommands[] = {&simplify_subcommand, &check_subcommand,  &serve_subcommand,
                                                &prologue_subcommand, &schema_subcommand, &fuzz_subcommand,
                                                &smt_subcommand};

static void write_complaint(const char *format, va_list arguments, const char *ending) {
    (void)fflush(stdout);
    (void)fputs("sizevars: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputs(ending, stderr);
    (void)fflush(stderr);
}

ExitStatus complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_complaint(format, arguments, "\n");
    va_end(arguments);
    return EXIT_BAD_INPUT;
}

ExitStatus complain_of_call(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_complaint(format, arguments, "\nTry `sizevars --help`.\n");
    va_end(arguments);
    return EXIT_BAD_CALL;
}

static ExitStatus print_help(void) {
    puts("Usage: sizevars COMMAND [OPTION]... [FILE]...\n"
         "Simplifies tensor shape and index expressions, and proves facts about them.\n\n"
         "Commands:");
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        printf("  %-11s %s\n", subcommands[i]->name, subcommands[i]->summary);
    puts("\nOptions:\n"
         "  -h, --help  show this help; after a command, show that command's\n"
         "  --version   show the version\n\n"
         "Examples:\n"
         "  sizevars simplify -e 'var i < 128; i % 32 + 32*(i // 32 % 4)'\n"
         "  sizevars simplify --json kernel.szv\n"
         "  sizevars check kernel.szv\n"
         "  sizevars prologue --lang python kernel.szv\n\n"
         "Exit status: 0 on success, 1 for an error in the input, 2 for a wrong call.");
    return EXIT_OK;
}

static ExitStatus run_in_context(const Subcommand *subcommand, Call *call) {
    call->ctx = sv_create(&(sv_options){.speculate = call->speculates});
    bool is_ready = sv_set_source_language(call->ctx, call->source) == SV_OK &&
                    sv_set_index_width(call->ctx, call->width) == SV_OK;
    ExitStatus status = is_ready ? subcommand->run(call) : complain("out of memory");
    sv_destroy(call->ctx);
    sv_thread_cleanup();
    return status;
}

static ExitStatus run_subcommand(const Subcommand *subcommand, int argc, char **argv) {
    Call call;
    ExitStatus status = read_options(subcommand, argc, argv, &call);
    if (status == EXIT_OK && call.wants_help)
        (void)fputs(subcommand->help, stdout);
    else if (status == EXIT_OK)
        status = run_in_context(subcommand, &call);
    free(call.text);
    return status;
}

static ExitStatus dispatch(int argc, char **argv) {
    if (argc < 2)
        return complain_of_call("no command given; the usual one is `sizevars simplify FILE`");
    const char *word = argv[1];
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (strcmp(word, subcommands[i]->name) == 0)
            return run_subcommand(subcommands[i], argc - 1, argv + 1);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return print_help();
    if (strcmp(word, "--version") == 0) {
        printf("sizevars %s\n", sv_version());
        return EXIT_OK;
    }
    return complain_of_call("unknown %s `%s`; the usual call is `sizevars simplify FILE`",
                            *word == '-' ? "option" : "command", word);
}

int main(int argc, char **argv) {
    /* Each message is flushed whole, rather than written a character at a time. */
    (void)setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    ExitStatus status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = complain("cannot write the output: %s", strerror(errno));
    return (int)status;
}
