/* Checks of what a text means in a source language. */
#ifndef SV_TESTS_SYNTAX_PASTING_H
#define SV_TESTS_SYNTAX_PASTING_H

#include <string.h>

#include "support/check.h"

static inline sv_expr *read_in(sv_context *ctx, sv_language language, const char *text) {
    assert_int_equal(sv_set_source_language(ctx, language), SV_OK);
    sv_expr *expr = sv_parse(ctx, text);
    if (!expr)
        fail_msg("%.200s: %s", text, sv_last_error(ctx)->message);
    assert_int_equal(sv_set_source_language(ctx, SV_PYTHON), SV_OK);
    return expr;
}

static inline sv_status evaluate_at(sv_context *ctx, sv_expr *expr, int64_t a, int64_t b, int64_t *value) {
    sv_binding point[] = {{sv_symbol(ctx, "a"), a}, {sv_symbol(ctx, "b"), b}};
    return sv_evaluate(ctx, expr, point, 2, value);
}

/* Equal to `meaning` wherever that is defined, for small a and b of both signs. */
static inline void means(sv_language language, const char *text, const char *meaning) {
    sv_context *ctx = context_with("");
    sv_expr *pasted = read_in(ctx, language, text);
    sv_expr *expected = read_in(ctx, SV_PYTHON, meaning);
    for (int64_t a = -20; a <= 20; a++) {
        for (int64_t b = -7; b <= 7; b++) {
            int64_t values[2];
            if (evaluate_at(ctx, expected, a, b, &values[0]) == SV_OK &&
                (evaluate_at(ctx, pasted, a, b, &values[1]) != SV_OK || values[0] != values[1]))
                fail_msg("%s is not %s at a = %d, b = %d", text, meaning, (int)a, (int)b);
        }
    }
    sv_destroy(ctx);
}

static inline void is_refused(sv_language language, const char *text, const char *words) {
    sv_context *ctx = context_with("");
    sv_set_source_language(ctx, language);
    if (sv_parse(ctx, text) || !strstr(sv_last_error(ctx)->message, words))
        fail_msg("%s: expected a refusal with %s, got \"%s\"", text, words, sv_last_error(ctx)->message);
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_SYNTAX);
    sv_destroy(ctx);
}

static inline void reduces(const char *setup, sv_language language, const char *text, const char *expected) {
    sv_context *ctx = context_with(setup);
    sv_expr *answer = sv_simplify(ctx, read_in(ctx, language, text));
    assert_non_null(answer);
    assert_string_equal(sv_print(ctx, answer), expected);
    sv_destroy(ctx);
}

#define reads(text, meaning) means(SV_PYTHON, text, meaning)
#define refused(text, words) is_refused(SV_PYTHON, text, words)

#endif
