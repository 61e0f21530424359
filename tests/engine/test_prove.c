/* The prover and the bounds. */
#include "support/check.h"

#include <stdio.h>

static void loop_extents_bound_their_variables(void **state) {
    (void)state;
    proves("size a; size b; var x < a*b", "x // b < a");
    proves("size a; size b; var i < a; var j < b", "b*i + j < a*b");
    leaves_unknown("size a; size b; var i < a; var j < b", "b*i + j < a*b - 1");
    proves("size n; var i < n; var j < i", "j + 2 <= n");
    proves("size n; var b < (n + 31) // 32", "32*b < n");
    refutes("size n; var i < n", "n == 0");
    proves("size n; var i < n; var j < i", "n >= 2");
    proves("size w; var i < w*w", "(i // w)*(2*w - 1) <= (w - 1)*(2*w - 1)");
    leaves_unknown("size w; var i < w*w", "(i // w)*(2*w - 1) < (w - 1)*(2*w - 1)");
}

static void quotients_and_remainders_are_related(void **state) {
    (void)state;
    proves("size b; size c in 1..", "b >= b % c");
    proves("size n", "n - n % 16 >= 0");
    refutes("", "8*(x // 8) > x");
    leaves_unknown("size n in 1..", "n // 8 > 0");
    proves("size a in 1..; size b in 2..", "a % (a*b) != 0");
}

static void stored_facts_combine(void **state) {
    (void)state;
    refutes("assume p + q + r > 2", "p + q + r == 0");
    proves("assume a < b; assume b < c", "a + 2 <= c");
    proves("size a; size b in 1..; assume 6*a*b*b <= 1000", "5*a*b <= 1000");
    proves("size h; size w; assume h*w <= 6400", "(h // 8)*(w // 8) <= 100");
    leaves_unknown("size h; size w; assume h*w <= 6400", "(h // 8)*(w // 8) <= 99");
    proves("size a; size b; assume a != b; assume a <= b", "a < b");
    proves("size s; assume s // 8 != 1; assume s // 8 != 0", "s >= 16");
}

static void congruences_decide_equalities(void **state) {
    (void)state;
    proves("", "3*x + 10 != 0");
    proves("assume s % 8 == 0", "(s + 4) % 4 == 0");
    proves("assume s % 4 == 1; assume s % 3 == 2", "s % 12 == 5");
    proves("", "Max(3*x + 1, 9*y + 4) % 3 == 1");
    leaves_unknown("size a; size b", "(2*a + 2)*b % 6 == 0");
}

static void cases_are_split(void **state) {
    (void)state;
    proves("", "Max(x, y) >= Min(x, z)");
    proves("", "x < 20 or x >= 19");
    refutes("", "x < y and y < x");
    proves("int x in 1..4095; int y in 1..4095", "x*y < 2048*(x + y)");
    refutes("", "Where(x == 3, 4, 2) == 0");
}

static void bounds_see_through_shared_terms(void **state) {
    (void)state;
    has_bounds("var w < 12; var t < 512", "t + 16*w - 16*(t // 16)", "0..191");
    has_bounds("size n", "n - n % 16", "0..");
    has_bounds("var x < 13; var y < 10; assume 10*x + y >= 6", "10*x + y", "6..129");
    has_bounds("int x in -99..99; assume x // 3 >= -11; assume x // 3 <= -5", "x", "-33..-13");
    has_bounds("", "(320*x + 255) % 256", "63..255");
    has_bounds("int a in -9..4; int d in -2..0", "a // d", "-4..9");
    has_bounds("size n; var i < n", "i - n", "..-1");
    has_bounds("size u in 0..9223372036854775806", "4*u", "0..36893488147419103224");
    has_bounds("", "x", "..");
    /* Joining these digits saves a division, and must not widen the range. */
    has_bounds("var x < 3; var y < 72",
               "4*((y + 644) // 72 % 9) + 40*((648*x + y + 644) // 648 % 3) + (y + 644) // 8 % 9", "0..120");
}

static void facts_combine_however_many_it_takes(void **state) {
    (void)state;
    proves("assume a < b; assume b < c; assume c < d; assume d < e", "a + 4 <= e");
    proves("assume x + y >= 1; assume x - y >= 1", "x >= 1");
    proves("assume x == 1 or x == 5", "x % 4 == 1");
    proves("size h; assume h % 16 == 0", "h // 2 % 2 == 0");
    proves("var f < 512; var g < 512; assume f % 32 == g % 32; assume f // 32 == g // 32", "f == g");
    refutes("size a; size b", "3*a + 5*b == 7");
    proves("int x in 0..4294967295", "x*3435973837 // 2**34 == x // 5");
}

static void divisibility_is_the_same_in_any_spelling(void **state) {
    (void)state;
    proves("size n in 1..; size d in 1..; size e in 1..; assume n % d == 0; assume d % e == 0",
           "n % e == 0 and n >= d");
    proves("size n; size k; size j; size d in 1..; size e in 1..; assume n == d*k; assume d == e*j",
           "n % e == 0");
    proves("size n; size d in 1..; int i; assume i < n; assume i % d == 0; assume n % d == 0", "i + d <= n");
    proves("size n; size B in 1..; assume CeilDiv(n, B)*B == n; var p < CeilDiv(n, B); var l < B",
           "B*p + l < n");
    has_bounds("size p; size q; assume p + q >= 1", "3*p // (p + q)", "0..3");
}

static void other_answers_gain_too(void **state) {
    (void)state;
    simplifies("size n; var at < n; assume n % 8 == 0; assume at % 8 == 0", "Min(8, n - at)", "8");
    simplifies("int x in ..-5", "0 + 1*(1 - 31*x) // 1 % 2", "(x + 1) % 2");
    has_bounds("int x; int y; assume x + y <= 9; assume x - y <= 4; assume x >= 0", "x", "0..6");
}

static void contradictory_facts_are_noticed(void **state) {
    (void)state;
    sv_context *ctx = context_with("assume a < b; assume b < c; assume c < d; assume d < e");
    assert_int_equal(sv_assume(ctx, sv_parse(ctx, "e < a + 4")), SV_ERROR_CONTRADICTION);
    assert_int_equal(sv_assume(ctx, sv_parse(ctx, "a % 6 == 1 and a % 4 == 2")), SV_ERROR_CONTRADICTION);
    sv_destroy(ctx);
}

static sv_expr *clamps(sv_context *ctx, sv_expr *value, int depth) {
    for (int i = 0; i < depth; i++)
        value = sv_max(ctx, sv_min(ctx, sv_add(ctx, value, sv_int(ctx, 1 + i % 3)), sv_symbol(ctx, "top")),
                       sv_int(ctx, 0));
    return value;
}

static void long_chains_and_deep_clamps_are_proved_within_the_usual_fuel(void **state) {
    (void)state;
    sv_context *ctx = context_with("size top");
    char fact[32];
    for (int i = 0; i < 500; i++) {
        snprintf(fact, sizeof fact, "a%d < a%d", i, i + 1);
        assert_int_equal(sv_assume(ctx, sv_parse(ctx, fact)), SV_OK);
    }
    sv_expr *claims[] = {sv_parse(ctx, "a0 + 500 <= a500"),
                         sv_compare(ctx, clamps(ctx, sv_parse(ctx, "y"), 100), SV_LE,
                                    clamps(ctx, sv_parse(ctx, "y + 1"), 100))};
    for (size_t i = 0; i < 2; i++) {
        sv_verdict verdict = SV_UNKNOWN;
        assert_int_equal(sv_prove(ctx, claims[i], &verdict), SV_OK);
        assert_int_equal(verdict, SV_PROVED);
    }
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_combine_however_many_it_takes),
        cmocka_unit_test(divisibility_is_the_same_in_any_spelling),
        cmocka_unit_test(other_answers_gain_too),
        cmocka_unit_test(contradictory_facts_are_noticed),
        cmocka_unit_test(long_chains_and_deep_clamps_are_proved_within_the_usual_fuel),
        cmocka_unit_test(loop_extents_bound_their_variables),
        cmocka_unit_test(quotients_and_remainders_are_related),
        cmocka_unit_test(stored_facts_combine),
        cmocka_unit_test(congruences_decide_equalities),
        cmocka_unit_test(cases_are_split),
        cmocka_unit_test(bounds_see_through_shared_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
