/* Bit operations, powers of two and tables. */
#include "support/check.h"

#include "support/command.h"

static void repeats_drop_out(void **state) {
    (void)state;
    simplifies("", "x ^ y ^ x", "y");
    simplifies("", "x & x", "x");
    assert_true(has_fired("bits_repeat"));
}

static void disjoint_bits_add(void **state) {
    (void)state;
    simplifies("var r < 64; var c < 64", "((r << 6) | c) >> 6", "r");
    simplifies("", "x | ~x", "-1");
    assert_true(has_fired("bits_disjoint"));
    leaves_unknown("var r < 64; var c < 65", "(r << 6) | c == 64*r + c");
}

static void masks_are_remainders(void **state) {
    (void)state;
    simplifies("", "((x >> 3) << 3) + (x & 7)", "x");
    simplifies("var i < 64", "i & 63", "i");
    assert_true(has_fired("bits_mask"));
    simplifies("var i < 8", "(x ^ i) >> 3", "x >> 3");
    assert_true(has_fired("bits_cut"));
}

static void high_terms_pass_through(void **state) {
    (void)state;
    simplifies("var i < 8", "((8*x + y) ^ i) - 8*x", "y ^ i");
    assert_true(has_fired("bits_high"));
    leaves_unknown("var i < 9", "(8*x + y) ^ i == 8*x + (y ^ i)");
}

static void powers_of_two_are_known(void **state) {
    (void)state;
    simplifies("size j in 0..9; size k in 0..9", "2**(j + k) // 2**j", "2**k");
    simplifies("size k in 0..30", "Log2(4*2**k)", "k + 2");
    simplifies("size k in 0..30", "NextPow2(2**k)", "2**k");
    assert_true(has_fired("pow2_of_sum") && has_fired("log2_of_pow2") && has_fired("next_of_pow2"));
}

static void negative_numbers_have_ones_without_end(void **state) {
    (void)state;
    simplifies("", "-7 >> 200", "-1");
    simplifies("", "-8 | 5", "-3");
    has_bounds("int a in -8..-1; var i < 8", "a ^ i", "-8..-1");
}

static void an_answer_that_gains_a_shift_is_final(void **state) {
    (void)state;
    simplifies("size k in 1..5; int n in 2..100", "(n & -2**k) + 0", "(n >> k) << k");
}

static void a_guard_is_not_tried_at_a_power_too_large_to_compute(void **state) {
    (void)state;
    replies_with("size k = 55; guard 1 << k == 2287542667870730", "false\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_drop_out),
        cmocka_unit_test(disjoint_bits_add),
        cmocka_unit_test(masks_are_remainders),
        cmocka_unit_test(high_terms_pass_through),
        cmocka_unit_test(powers_of_two_are_known),
        cmocka_unit_test(negative_numbers_have_ones_without_end),
        cmocka_unit_test(an_answer_that_gains_a_shift_is_final),
        cmocka_unit_test(a_guard_is_not_tried_at_a_power_too_large_to_compute),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sv_thread_cleanup();
    return failures;
}
