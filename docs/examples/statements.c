/* statements.c: mixes problem text with calls. */
#include <sizevars.h>
#include <stdio.h>

static bool show(void *user, const sv_answer *answer) {
    (void)user;
    const sv_field *result = sv_field_named(answer->fields, "result");
    if (result)
        printf("line %zu, %s: %s\n", answer->line, answer->op, result->text);
    fputs(answer->diagnostic, stdout);
    return true;
}

int main(void) {
    sv_context *ctx = sv_create(NULL);
    bool ok = sv_declare_size(ctx, "n", 12, 1, SV_NONE) && sv_run(ctx, "var i < 4*n", NULL) == SV_OK;
    sv_run_options options = {.on_answer = show, .semicolons = true};
    ok = ok && sv_run(ctx, "i // 4 % n; check i < 4*n - 1; i / 2", &options) == SV_OK;
    sv_destroy(ctx);
    return !ok;
}
