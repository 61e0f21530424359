/* `sizevars check`: reports on claims, and fails unless each is proved. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"

static const char help[] =
    "Usage: sizevars check [OPTION]... FILE...\n"
    "Proves or refutes the claims of a kernel for all sizes. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --from LANG  read expressions as python (the default), c, cpp, triton, jax or halide\n"
    "  --json       write each verdict as a JSON object\n"
    "  --draw       draw every small layout, and not only those that are refuted\n"
    "  --strict     change nothing: this command is always strict\n"
    "  -h, --help   show this help\n\n"
    "Statements:\n"
    "  var NAME < EXTENT     a program id, a lane or a loop\n"
    "  mask COND             the steps at which the kernel acts\n"
    "  check COND            the claim that it holds at every step\n"
    "  inside TENSOR[I, ...] the claim that an access is in bounds\n"
    "  injective EXPR, ...   the claim that no two steps give the same values\n"
    "  exclusive EXPR: P     the claim that steps with the same value have the same P\n"
    "  covers EXPR < EXTENT  the claim that the values are exactly those below EXTENT\n\n"
    "Example:\n"
    "  printf 'size n\\nvar i < n + 3\\nmask i < n\\ncovers i < n\\n' | sizevars check -\n\n"
    "Exit status: 0 if there are claims and all are proved, 2 for a wrong call, and otherwise 1.\n";

static void print_indented(const char *lines) {
    while (*lines) {
        int length = (int)strcspn(lines, "\r\n");
        printf("    %.*s\n", length, lines);
        lines += length + (int)strspn(lines + length, "\r\n");
    }
}

/* NULL for an answer that is no verdict on a claim. */
static uint64_t *tally_for(Call *call, const sv_answer *answer) {
    const sv_field *result = sv_field_named(answer->fields, "result");
    const char *word = result && result->text && !result->expr ? result->text : "";
    return strcmp(word, "proved") == 0        ? &call->proved
           : strcmp(word, "proved if") == 0   ? &call->conditional
           : strcmp(word, "refuted") == 0     ? &call->refuted
           : strcmp(word, "not refuted") == 0 ? &call->open
                                              : NULL;
}

static void report_claim(Call *call, const sv_answer *answer) {
    bool is_json = call->run.json;
    uint64_t *tally = tally_for(call, answer);
    if (tally)
        ++*tally;
    if (is_json && (tally || answer->status != SV_OK))
        (void)fputs(answer->text, stdout);
    if (is_json || !tally)
        return;
    printf("%s:%zu: %s", call->run.file, answer->line, answer->text);
    if (tally != &call->proved)
        print_indented(answer->statement);
    const sv_field *picture = sv_field_named(answer->fields, "picture");
    if (picture && (tally == &call->refuted || call->draws_all))
        print_indented(picture->text);
}

ExitStatus report_claims(Call *call) {
    call->run.checks.wants_picture = true;
    call->take_answer = report_claim;
    return run_files(call);
}

void print_tally(const Call *call) {
    printf("# %" PRIu64 " proved, ", call->proved);
    if (call->conditional)
        printf("%" PRIu64 " proved under conditions, ", call->conditional);
    printf("%" PRIu64 " refuted, %" PRIu64 " open\n", call->refuted, call->open);
}

static ExitStatus run(Call *call) {
    if (!call->path_count)
        return complain_of_call("nothing to check: give a FILE, or `-` for standard input");
    call->run.names_file = call->run.json && call->path_count > 1;
    ExitStatus status = report_claims(call);
    if (!call->run.json)
        print_tally(call);
    if (status != EXIT_OK || call->conditional || call->refuted || call->open)
        return EXIT_BAD_INPUT;
    return call->proved
               ? EXIT_OK
               : complain(
                     "no claim was found; write `check`, `inside`, `injective`, `exclusive` or `covers`");
}

const Subcommand check_subcommand = {"check", "prove or refute the claims of a kernel", help, "fjdo", run};
