/* The text of sv_print_as(), and the names in it. tests/emit/test_printers_run.c runs such text. */
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

#include "support/command.h"
#include "support/repeat.h"

#define prints(language, setup, input, expected)                                                             \
    check_print(HERE, sv_print_as, language, setup, input, expected)
#define prints_without_facts(language, setup, input, expected)                                               \
    check_print(HERE, sv_print_without_facts, language, setup, input, expected)

typedef const char *Print(sv_context *ctx, sv_expr *expr, sv_language language);

static void check_print(Caller caller, Print *print, sv_language language, const char *setup,
                        const char *input, const char *expected) {
    sv_context *ctx = context_at(caller, setup);
    const char *text = print(ctx, sv_parse(ctx, input), language);
    _assert_string_equal(text ? text : sv_last_error(ctx)->message, expected, caller.file, caller.line);
    sv_destroy(ctx);
}

static void python_uses_its_builtins(void **state) {
    (void)state;
    prints(SV_PYTHON, "", "Min(a, b, 3) + Abs(a)**2 // -4", "min(a, b, 3) + abs(a)**2 // (-4)");
    prints(SV_PYTHON, "", "2*Where(a < b or not b > 0, a, -b)", "2*(a if a < b or not (b > 0) else -b)");
}

static void division_is_bare_only_when_proved(void **state) {
    (void)state;
    prints(SV_C, "size n; var i < n", "(n - 1 - i) // 4 % n", "(n - 1 - i) / 4 % n");
    prints(SV_C, "size n", "a // n", "a / n - (a % n < 0)");
    prints(SV_C, "", "a % 8", "(a % 8 + 8) % 8");
    prints(SV_C, "size n", "n // a", "n / a - (n % a != 0 && (n ^ a) < 0)");
    prints(SV_C, "", "Where(a < 0, 0, a // 2)", "(a < 0 ? 0 : a / 2)");
    prints(SV_CPP, "", "a > 0 and a % 2 == 0", "a > 0 && a % 2 == 0");
    prints(SV_TRITON, "var i < 100", "i // 4 % 5", "i // 4 % 5");
    prints(SV_TRITON, "", "a // 4", "tl.where(a < 0, ~(~a // 4), a // 4)");
}

static void nothing_is_computed_in_too_few_bits(void **state) {
    (void)state;
    prints(SV_C, "", "2147483647*2", "4294967294");
    prints(SV_C, "", "65536*65536*x", "4294967296*x");
    prints(SV_C, "", "2147483647*Where(x > 0, 2, 1)", "2147483647*(int64_t)(x > 0 ? 2 : 1)");
    prints(SV_C, "", "x - 2**63", "x + INT64_MIN");
    prints(SV_CPP, "", "Max(x, 1)", "std::max<int64_t>(x, 1)");
    prints(SV_TRITON, "var i < 1000; var j < 64", "64*i + j", "64*i + j");
    prints(SV_TRITON, "size n; var i < n; var j < 64", "64*i + j", "64*tl.cast(i, tl.int64) + j");
    prints(SV_TRITON, "size n; assume 64*n < 2**31; var i < n; var j < 64", "64*i + j", "64*i + j");
    prints(SV_TRITON, "", "x < 2**31", "x < tl.full([], 2147483648, tl.int64)");
}

static void triton_protects_divisors_in_arms(void **state) {
    (void)state;
    prints(SV_TRITON, "size n; size m", "Where(n > 0, m // n, 0)",
           "tl.where(n > 0, m // tl.maximum(n, 1), 0)");
    prints(SV_TRITON, "size n; size m", "n == 0 or m % n == 0", "(n == 0) | (m % tl.maximum(n, 1) == 0)");
    prints(SV_TRITON, "size n in 1..; size m", "Where(m > 4, m // n, 0)", "tl.where(m > 4, m // n, 0)");
}

static void facts_can_be_left_aside(void **state) {
    (void)state;
    prints(SV_C, "size n; assume n >= 8", "(n - 8) // 4", "(n - 8) / 4");
    prints_without_facts(SV_C, "size n; assume n >= 8", "(n - 8) // 4", "(n - 8) / 4 - ((n - 8) % 4 < 0)");
    prints_without_facts(SV_C, "size n in 8..", "(n - 8) // 4", "(n - 8) / 4");
    prints_without_facts(SV_C, "var i < 4", "i // 2 + (3 - i) % 2", "i / 2 + ((3 - i) % 2 + 2) % 2");
}

static void what_no_target_can_compute_is_refused(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    assert_null(sv_print_as(ctx, sv_parse(ctx, "x + 2**63"), SV_C));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_LIMIT);
    assert_null(sv_print_as(ctx, sv_parse(ctx, "x // (1 - 1)"), SV_TRITON));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_DIVISION);
    assert_null(sv_print_as(ctx, sv_int(ctx, 1), (sv_language)9));
    assert_null(sv_name_in(ctx, "a b", SV_C));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_ARGUMENT);
    assert_null(sv_preamble((sv_language)9));
    sv_destroy(ctx);
}

static void python_gets_huge_literals_in_hexadecimal(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    char *expected = repeat_around("", "(-0x1", "0", 5000);
    const char *text = sv_print_as(ctx, sv_simplify(ctx, sv_parse(ctx, "-2**20000")), SV_PYTHON);
    assert_memory_equal(text, expected, strlen(expected));
    assert_string_equal(text + strlen(expected), ")");
    free(expected);
    sv_destroy(ctx);
}

static void nested_forms_stay_linear(void **state) {
    (void)state;
    char *input = repeat_around("Where(c > 0, b // Abs(Min(", "a", " % b, c)**2 - 9), 1)", 30);
    sv_context *ctx = context_with("");
    for (sv_language language = SV_PYTHON; language <= SV_TRITON; language++) {
        const char *text = sv_print_as(ctx, sv_parse(ctx, input), language);
        assert_non_null(text);
        assert_in_range(strlen(text), 1, 5 * strlen(input));
    }
    sv_destroy(ctx);
    free(input);
}

static void only_names_that_clash_change(void **state) {
    (void)state;
    prints(SV_PYTHON, "", "lambda + len + double + N + XBLOCK + x_",
           "lambda_ + len_ + double + N + XBLOCK + x_");
    prints(SV_C, "", "lambda + double + N + EOF + size_t + x_", "lambda + double_ + N + EOF_ + size_t_ + x_");
    prints(SV_CPP, "", "new + new_ + _X + a__b + sv_x",
           "new_ + sv_0new_0 + sv_0_0X + sv_0a_0_0b + sv_0sv_0x");
    prints(SV_TRITON, "", "tl < triton", "tl_ < triton_");
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Every name of four of these pieces, which include all that renaming adds. */
static void no_two_names_share_an_identifier(void **state) {
    (void)state;
    static const char *const pieces[] = {"", "_", "0", "sv", "if", "I", "t"};
    enum { PIECES = sizeof pieces / sizeof *pieces, NAMES = PIECES * PIECES * PIECES * PIECES };
    static const char *pairs[NAMES][2];
    sv_context *ctx = context_with("");
    for (sv_language language = SV_PYTHON; language <= SV_TRITON; language++) {
        size_t count = 0;
        for (int number = 0; number < NAMES; number++) {
            char name[16] = "", *end = name;
            for (int rest = number; rest; rest /= PIECES)
                end = stpcpy(end, pieces[rest % PIECES]);
            pairs[count][1] = sv_symbol_name(sv_symbol(ctx, name));
            pairs[count][0] = sv_name_in(ctx, name, language);
            count += pairs[count][0] != NULL;
        }
        assert_true(count > NAMES / 2);
        qsort((void *)pairs, count, sizeof *pairs, compare_strings);
        for (size_t i = 1; i < count; i++)
            if (strcmp(pairs[i - 1][0], pairs[i][0]) == 0)
                assert_string_equal(pairs[i - 1][1], pairs[i][1]);
    }
    sv_destroy(ctx);
}

static void answers_in_c(const char *statements, const char *expected) {
    Outcome outcome =
        command_run((Command){.arguments = ARGUMENTS("simplify", "--lang", "c", "-e", statements)});
    assert_string_equal(outcome.out, expected);
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
}

static void the_command_prints_each_answer_under_its_own_facts(void **state) {
    (void)state;
    answers_in_c("size new; new // 2", "new_ / 2\n");
    answers_in_c("size n = 9; size m = 2; guard n >= m; guard (n - m) % 3 == 1",
                 "true  # guards [m <= n]\ntrue  # guards [((n - m) % 3 + 3) % 3 == 1]\n");
    answers_in_c("var i < 4; var do < 8; loops (8*i + do) // 3",
                 "groups [[i, do_]] sizes [32] indices [do_ / 3]\n");
    answers_in_c(
        "var i < 99; kernel (i + 1) // 3 % 5, (i + 1) // 3",
        "groups [[i]] sizes [99] indices [tmp0 % 5, tmp0] precomputed [] temporaries [tmp0 = (i + 1) / 3]\n");
}

static void the_command_refuses_an_unknown_language(void **state) {
    (void)state;
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("simplify", "--lang", "rust", "-e", "1")});
    assert_int_equal(outcome.status, 2);
    assert_non_null(strstr(outcome.err, "unknown language `rust`"));
    outcome_free(&outcome);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(python_uses_its_builtins),
        cmocka_unit_test(division_is_bare_only_when_proved),
        cmocka_unit_test(nothing_is_computed_in_too_few_bits),
        cmocka_unit_test(triton_protects_divisors_in_arms),
        cmocka_unit_test(facts_can_be_left_aside),
        cmocka_unit_test(what_no_target_can_compute_is_refused),
        cmocka_unit_test(python_gets_huge_literals_in_hexadecimal),
        cmocka_unit_test(nested_forms_stay_linear),
        cmocka_unit_test(only_names_that_clash_change),
        cmocka_unit_test(no_two_names_share_an_identifier),
        cmocka_unit_test(the_command_prints_each_answer_under_its_own_facts),
        cmocka_unit_test(the_command_refuses_an_unknown_language),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sv_thread_cleanup();
    return failures;
}
