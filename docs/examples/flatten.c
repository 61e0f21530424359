/* flatten.c: reads a [rows, 32] tensor through one flat loop. */
#include <sizevars.h>
#include <stdio.h>

static bool show(sv_context *ctx, const char *label, sv_expr *index) {
    const char *text = sv_print(ctx, sv_simplify(ctx, index));
    if (!text) {
        fprintf(stderr, "%s\n", sv_last_error(ctx)->message);
        return false;
    }
    printf("%s: %s\n", label, text);
    return true;
}

int main(void) {
    sv_context *ctx = sv_create(NULL);
    if (!ctx)
        return 1;
    sv_expr *width = sv_int(ctx, 32);
    sv_expr *rows = sv_declare_size(ctx, "rows", SV_NONE, 1, SV_NONE);
    sv_expr *i = sv_declare_var(ctx, "i", sv_mul(ctx, rows, width));
    sv_expr *row = sv_modular_indexing(ctx, i, width, rows);
    sv_expr *offset = sv_add(ctx, sv_mul(ctx, width, row), sv_mod(ctx, i, width));
    bool ok = show(ctx, "offset", offset);

    ok = ok && sv_push(ctx) == SV_OK && sv_assume(ctx, sv_parse(ctx, "rows == 1")) == SV_OK;
    ok = ok && show(ctx, "row, if there is only one", row);
    ok = ok && sv_pop(ctx) == SV_OK && show(ctx, "row", row);
    sv_destroy(ctx);
    return !ok;
}
