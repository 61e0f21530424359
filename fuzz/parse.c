/* Any bytes are an expression or a placed error in every source language, and printed text means the same. */
#include "target.h"

/* At one point, where both are defined or neither is. */
static bool same_value(sv_context *ctx, sv_expr *a, sv_expr *b) {
    enum { MOST_SYMBOLS = 512 };
    sv_binding point[MOST_SYMBOLS];
    sv_list symbols;
    if (sv_symbols_of(ctx, a, &symbols) != SV_OK || symbols.count > MOST_SYMBOLS)
        return true;
    for (size_t i = 0; i < symbols.count; i++)
        point[i] = (sv_binding){symbols.items[i], (int64_t)(i * 7 % 23) - 5};
    int64_t values[2] = {0, 0};
    sv_status first = sv_evaluate(ctx, a, point, symbols.count, &values[0]);
    sv_status second = sv_evaluate(ctx, b, point, symbols.count, &values[1]);
    return first >= SV_ERROR_LIMIT || second >= SV_ERROR_LIMIT || (first == second && values[0] == values[1]);
}

static sv_expr *read_in(sv_context *ctx, const char *text, sv_language language) {
    sv_set_source_language(ctx, language);
    sv_expr *expr = sv_parse(ctx, text);
    expect(expr || (sv_last_error(ctx)->offset <= strlen(text) && *sv_last_error(ctx)->message),
           "an error has a place");
    expect(sv_locate(ctx, text, sv_operand(expr, 0)) <= strlen(text), "a part lies within the text");
    sv_set_source_language(ctx, SV_PYTHON);
    return expr;
}

static void check_printing(sv_context *ctx, sv_expr *expr) {
    /* Each operand of a truncating division is written twice, so nested ones print at great length. */
    enum { MOST_HARD_OPERATIONS = 30 };
    sv_cost cost;
    if (sv_cost_of(ctx, &expr, 1, &cost) != SV_OK || cost.hard > MOST_HARD_OPERATIONS)
        return;
    const char *printed = sv_print(ctx, expr);
    sv_expr *reread = printed ? sv_parse(ctx, printed) : NULL;
    if (reread)
        expect(same_value(ctx, expr, reread), "printed text has the same value");
    else
        expect(sv_last_error(ctx)->status >= SV_ERROR_LIMIT, "printed text is read back");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = as_string(data, size);
    for (sv_language language = SV_PYTHON; language <= SV_HALIDE; language++) {
        sv_context *ctx = sv_create(FUZZ_OPTIONS);
        sv_expr *expr = read_in(ctx, text, language);
        if (expr)
            check_printing(ctx, expr);
        sv_destroy(ctx);
    }
    free(text);
    return 0;
}
