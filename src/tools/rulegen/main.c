/* rulegen c|smt FILE...: writes rule files to standard output as C, or as obligations for an SMT solver. */
#include <stdio.h>
#include <string.h>

#include "core/text.h"
#include "tools/rulegen/rule.h"

static bool compile(Context *ctx, RuleWriter *write, char **paths, Place *place) {
    jmp_buf boundary;
    ctx->boundary = &boundary;
    if (setjmp(boundary))
        return false;
    Rules rules = {0};
    for (char **path = paths; *path; path++)
        read_rules(ctx, *path, &rules, place);
    Text out = {0};
    write(ctx, &out, &rules, place);
    if (fputs(text_string(&out), stdout) == EOF || fflush(stdout) == EOF)
        fail(ctx, SV_ERROR_ARGUMENT, "cannot write the output");
    return true;
}

int main(int argc, char **argv) {
    if (argc < 3 || (strcmp(argv[1], "c") != 0 && strcmp(argv[1], "smt") != 0)) {
        (void)fputs("usage: rulegen c|smt FILE...\n", stderr);
        return 2;
    }
    Context *ctx = context_create(NULL, 0);
    if (!ctx)
        return 1;
    Place place = {"", 0};
    bool done = compile(ctx, strcmp(argv[1], "c") == 0 ? write_c : write_smt, argv + 2, &place);
    if (!done)
        (void)fprintf(stderr, "%s:%d: %s\n", place.file, place.line, ctx->message);
    context_destroy(ctx);
    return !done;
}
