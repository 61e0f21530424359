/* An answer is no wider than its query: docs/width.md. */
#include "support/check.h"

#include "support/command.h"

#define STAYS(setup, input) simplifies(setup, input, input)

static void a_rewrite_that_would_overflow_is_held_back(void **state) {
    (void)state;
    simplifies("var i < 400000", "(50*(i % 8000) + i // 8000) // 4", "(i // 8000 + 50*(i % 8000)) // 4");
    simplifies("var i < 4000", "(50*(i % 80) + i // 80) // 4", "(i + 4000*(i % 80)) // 320");
    simplifies(
        "int a in 0..2147483647; int b in 0..2147483647; int c in 0..2147483647; size m in 1..2147483647",
        "a*b % m*c % m", "(c*((a*b) % m)) % m");
    simplifies("size n in 0..1000000; size step in 1..9223372036854775807", "CeilDiv(n, step)",
               "(n - 1) // step + 1");
}

static void the_other_gains_are_kept(void **state) {
    (void)state;
    simplifies("var i < 400000; var j < 128", "(50*(i % 8000) + i // 8000) // 4 + j % 32 + 32*(j // 32 % 4)",
               "(i // 8000 + 50*(i % 8000)) // 4 + j");
    simplifies("size s; size t", "Where(s < 9, t % 4 + 4*(t // 4), (t // 3 + s) // 4)",
               "Where(s < 9, t, (s + t // 3) // 4)");
}

static void slack_needs_a_query_that_may_overflow_itself(void **state) {
    (void)state;
    simplifies("size s in 1..", "(s - 1) // 8 + 1", "(s + 7) // 8");
    simplifies("size s in 1..1000", "(s - 1) // 8 + 1", "(s + 7) // 8");
    STAYS("size s in 1..2147483647", "(s - 1) // 8 + 1");
    STAYS("size s in 1..9223372036854775807", "(s - 1) // 8 + 1");
    STAYS("size s in 1..; assume s < 2**31 or s == 5", "(s - 1) // 8 + 1");
}

static void only_a_product_of_open_sizes_is_excused(void **state) {
    (void)state;
    const char *digits = "i % a + a*(i // a % b)";
    simplifies("size a in 1..; size b in 1..; int i", digits, "i % (a*b)");
    simplifies("size a in 1..1000; size b in 1..1000; int i", digits, "i % (a*b)");
    STAYS("size a in 1..1000000; size b in 1..1000000; int i", digits);
    STAYS("size a in 1..; int i", "i // a // a");
    STAYS("size a in 1..; size k in -9..; int i", "i // k // a");
}

static void a_given_width_has_no_slack_and_no_exception(void **state) {
    (void)state;
    STAYS("size s in 1..; width 32", "(s - 1) // 8 + 1");
    STAYS("size s in 1..; width 64", "(s - 1) // 8 + 1");
    simplifies("size s in 1..2147483647; width 64", "(s - 1) // 8 + 1", "(s + 7) // 8");
    STAYS("size a in 1..; size b in 1..; int i; width 32", "i // a // b");
    simplifies("size a in 1..; size b in 1..; int i; assume a*b < 2**31; width 32", "i // a // b",
               "i // (a*b)");
    simplifies("var i < 400000; width 64", "(50*(i % 8000) + i // 8000) // 4",
               "(i + 400000*(i % 8000)) // 32000");
}

static void a_sum_that_only_just_fits_subtracts_first(void **state) {
    (void)state;
    const char *setup = "size w in 2..; size h in 2..; var j < 3; var x < w*h; width 32";
    simplifies(setup, "-1 + w*(x // w) + j + x % w", "j - 1 + x");
    simplifies(setup, "(w*(x // w) - 2 + j + x % w) // 5", "(j - 2 + x) // 5");
}

static void an_arm_reaches_nothing_where_it_is_not_chosen(void **state) {
    (void)state;
    STAYS("size n; size m", "Where(m >= 1, n**40*m, 0)");
    simplifies("size n; size m; width unbounded", "Where(m >= 1, n**40*m, 0)", "n**40*m");
}

static void loops_fuse_only_within_the_width(void **state) {
    (void)state;
    replies_with("var i < 100000; var j < 100000; loops 7",
                 "groups [[i], [j]] sizes [100000, 100000] indices [7]\n");
    command_answers("--width=64", "var i < 100000; var j < 100000; loops 7",
                    "groups [[i, j]] sizes [10000000000] indices [7]\n");
    replies_with("size n; var i < n; var j < n; loops n*i + j; loops 7",
                 "groups [[i, j]] sizes [n**2] indices [j]\ngroups [[i], [j]] sizes [n, n] indices [7]\n");
    command_answers(
        "--width=32",
        "size n; size m; var i < n; var j < m; loops m*i + j; assume n*m < 2**31; loops m*i + j",
        "groups [[i], [j]] sizes [n, m] indices [m*i + j]\ngroups [[i, j]] sizes [n*m] indices [j]\n");
}

static void nothing_is_hoisted_to_where_it_could_overflow(void **state) {
    (void)state;
    replies_with(
        "size n; var i < 9; kernel Where(n < 100, n**9*i, i)",
        "groups [[i]] sizes [9] indices [Where(n < 100, n**9*i, i)] precomputed [] temporaries []\n");
    replies_with(
        "size n; size m; var i < m; kernel n**9*i",
        "groups [[i]] sizes [m] indices [ps0*i] precomputed [ps0 = Where(m >= 1, n**9, 0)] temporaries []\n");
    replies_with("int a; var i < 9; kernel Where(i < a, 1, a**9), Where(a < 2*i, a**9, 3)",
                 "groups [[i]] sizes [9] indices [Where(i < a, 1, a**9), Where(a < 2*i, a**9, 3)] "
                 "precomputed [] temporaries []\n");
}

static void a_stride_that_is_never_taken_is_not_computed(void **state) {
    (void)state;
    replies_with("size n; size m; var i < m; strides n*(n*i)",
                 "vars [i] strides [Where(m > 1, n**2, 0)] offset 0\n");
    replies_with("size n; var i < 8; strides n*(n*i)", "vars [i] strides [n**2] offset 0\n");
}

static void a_step_that_the_mask_leaves_out_reaches_nothing(void **state) {
    (void)state;
    replies_with("var i < 13570; var j < 13244; assume j == i*i; "
                 "loops 308*((13570*j + i + 2) % 4945) + ((13570*j + i + 1) % 583510 + 1) // 583510 > 94864",
                 "groups [[i], [j]] sizes [13570, 13244] indices [308*((i*(13570*i + 1) + 2) % 4945) + "
                 "((i*(13570*i + 1) + 1) % 583510 + 1) // 583510 >= 94865]\n");
    replies_with("size n; size m; var i < n; var j < m; assume i + j < 100; loops m*i + j",
                 "groups [[i, j]] sizes [n*m] indices [j]\n");
}

static void a_guard_is_no_wider_than_its_condition(void **state) {
    (void)state;
    replies_with("size n = 9 in 0..2147483647; size m = 2 in 0..2147483647; guard n // 4 >= m",
                 "true  # guards [m <= n // 4]\n");
    replies_with("size n = 9 in 0..1000; size m = 2 in 0..1000; guard n // 4 >= m",
                 "true  # guards [4*m <= n]\n");
}

static void printed_code_negates_nothing(void **state) {
    (void)state;
    command_answers("--lang=c", "int x in 0..9; int b in 0..4294967296; x + (-2147483648)*b",
                    "x + (-2147483648*b)\n");
    command_answers("--lang=c", "int x in 0..9; int b in 0..4294967295; x + (-2147483648)*b",
                    "x - 2147483648*b\n");
}

static void triton_needs_no_cast_in_a_given_width(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n; var i < n; width 32");
    assert_string_equal(sv_print_as(ctx, sv_parse(ctx, "64*i + 1"), SV_TRITON), "64*i + 1");
    assert_string_equal(sv_print_without_facts(ctx, sv_parse(ctx, "64*n"), SV_TRITON),
                        "64*tl.cast(n, tl.int64)");
    sv_destroy(ctx);
}

static void a_constant_factor_is_no_count_of_elements(void **state) {
    (void)state;
    simplifies("size m in 1..; var i < 1000000", "i // m // 4096", "i // m // 4096");
    simplifies("size m in 1..; var i < 1000000", "i // 65536 < m", "i // 65536 < m");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_constant_factor_is_no_count_of_elements),
        cmocka_unit_test(a_rewrite_that_would_overflow_is_held_back),
        cmocka_unit_test(the_other_gains_are_kept),
        cmocka_unit_test(slack_needs_a_query_that_may_overflow_itself),
        cmocka_unit_test(only_a_product_of_open_sizes_is_excused),
        cmocka_unit_test(a_given_width_has_no_slack_and_no_exception),
        cmocka_unit_test(a_sum_that_only_just_fits_subtracts_first),
        cmocka_unit_test(an_arm_reaches_nothing_where_it_is_not_chosen),
        cmocka_unit_test(loops_fuse_only_within_the_width),
        cmocka_unit_test(nothing_is_hoisted_to_where_it_could_overflow),
        cmocka_unit_test(a_stride_that_is_never_taken_is_not_computed),
        cmocka_unit_test(a_step_that_the_mask_leaves_out_reaches_nothing),
        cmocka_unit_test(a_guard_is_no_wider_than_its_condition),
        cmocka_unit_test(printed_code_negates_nothing),
        cmocka_unit_test(triton_needs_no_cast_in_a_given_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
