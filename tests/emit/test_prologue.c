/* The C API of prologues. tests/emit/prologue_test.py runs the generated code. */
#include "support/check.h"

#include <string.h>

static const sv_prologue_options python = {.language = SV_PYTHON};

static void the_seed_ends_with_a_rollback(void **unused) {
    (void)unused;
    sv_context *ctx = context_with("var i < 8");
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_int_equal(sv_push(ctx), SV_OK);
    sv_expr *seed = sv_random_seed(ctx);
    assert_string_equal(sv_symbol_name(seed), "seed");
    assert_ptr_equal(sv_random_seed(ctx), seed);
    assert_non_null(strstr(sv_prologue(ctx, &python), "seed = "));
    assert_int_equal(sv_pop(ctx), SV_OK);
    assert_non_null(strstr(sv_prologue(ctx, &python), "seed = "));
    assert_int_equal(sv_rollback(ctx), SV_OK);
    assert_null(strstr(sv_prologue(ctx, &python), "seed"));
    assert_non_null(sv_declare_int(ctx, "seed", 0, 1));
    assert_null(sv_random_seed(ctx));
    sv_destroy(ctx);
}

static void a_prologue_can_be_asked_for_again_after_a_failure(void **unused) {
    (void)unused;
    sv_context *ctx = context_with("size n; size m; assume m <= n");
    sv_list sizes;
    assert_int_equal(sv_parse_list(ctx, "2*n + 1, Abs(n - 3)**2 % (m - 1), m + n", &sizes), SV_OK);
    assert_non_null(sv_input(ctx, "x", (sv_list){sizes.items, 2}, NULL));
    assert_null(sv_prologue(ctx, &python));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_SHAPE);
    assert_ptr_equal(sv_last_error(ctx)->culprit, sv_symbol(ctx, "m"));
    assert_non_null(sv_input(ctx, "y", sizes, NULL));
    for (sv_language language = SV_PYTHON; language <= SV_CPP; language++) {
        sv_prologue_options options = {.language = language};
        const char *code = sv_prologue(ctx, &options);
        assert_non_null(strstr(code, "expected m <= n"));
        assert_string_equal(sv_prologue(ctx, &options), code);
    }
    sv_destroy(ctx);
}

static void sizes_that_the_host_has_are_checked_and_not_bound(void **unused) {
    (void)unused;
    sv_context *ctx = context_with("size n in 2..; size m; assume m == 4*n; int k");
    sv_expr *symbols[] = {sv_symbol(ctx, "n"), sv_symbol(ctx, "k")};
    sv_prologue_options options = {.statements_only = true, .given_sizes = &(sv_list){symbols, 1}};
    const char *code = sv_prologue(ctx, &options);
    assert_ptr_equal(strstr(code, "if n < 2:\n"), code);
    assert_non_null(strstr(code, "\nm = 4*n\n"));
    options.statements_only = false;
    assert_null(sv_prologue(ctx, &options));
    options = (sv_prologue_options){.statements_only = true, .given_sizes = &(sv_list){symbols, 2}};
    assert_null(sv_prologue(ctx, &options));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_ARGUMENT);
    sv_destroy(ctx);
}

static void wrong_options_are_refused(void **unused) {
    (void)unused;
    sv_context *ctx = context_with("");
    assert_null(sv_prologue(ctx, NULL));
    assert_null(sv_prologue(ctx, &(sv_prologue_options){.language = SV_TRITON}));
    assert_null(sv_prologue(ctx, &(sv_prologue_options){.language = SV_C, .function = "div"}));
    assert_null(sv_prologue(ctx, &(sv_prologue_options){.function = "f()"}));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_ARGUMENT);
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seed_ends_with_a_rollback),
        cmocka_unit_test(a_prologue_can_be_asked_for_again_after_a_failure),
        cmocka_unit_test(sizes_that_the_host_has_are_checked_and_not_bound),
        cmocka_unit_test(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
