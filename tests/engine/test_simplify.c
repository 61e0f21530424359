/* The simplifier, one identity at a time. */
#include "support/check.h"

#include <glob.h>
#include <stdio.h>

static void trivial_divisions_go(void **state) {
    (void)state;
    simplifies("", "x // 1 + y % 1 + 0 // z + 0 % z", "x");
    simplifies("", "(x + 5) // -1", "-5 - x");
    simplifies("var i < 30", "(i + 40) % -50", "(i + 40) % (-50)");
    simplifies("", "17 // 5 + -17 // 5 + -17 % 5", "2");
}

static void exact_terms_leave(void **state) {
    (void)state;
    simplifies("", "(12*x + y + 24) // 4 - 3*x", "y // 4 + 6");
    simplifies("", "(12*x + y + 25) % 4", "(y + 1) % 4");
    simplifies("", "(s*x + y) // s - x", "y // s");
    simplifies("", "(x*(s + t) + y) % (s + t)", "y % (s + t)");
}

static void one_period_is_linear(void **state) {
    (void)state;
    simplifies("var i < 8", "i // 8 + i % 8", "i");
    simplifies("int i in 20..23; int d in 8..10", "i // d", "2");
    simplifies("var a < 5; var b < 3", "(6*a + 6*b + 6) % 7", "6 - a - b");
    simplifies("var k < 2", "(37*k + 5) // 11", "3*k");
    simplifies("size n; var i < n", "(i + 3*n) % n", "i");
    simplifies("size m; size n; var i < m*n", "i // n % m", "i // n");
}

static void common_factors_cancel(void **state) {
    (void)state;
    simplifies("", "6*x // 9", "(2*x) // 3");
    simplifies("", "(s*x) % (s*y)", "s*(x % y)");
    simplifies("", "(x*x - 1) // (x + 1)", "x - 1");
    simplifies("size n in 3..", "x*(n - 2) // (n*n - 4)", "x // (n + 2)");
    simplifies("size a; size b", "x*(a*a + b*b + 1) // ((a*a + b*b + 1)*(a*a + b*b + 2))",
               "x // (a**2 + b**2 + 2)");
}

static void low_parts_do_not_carry(void **state) {
    (void)state;
    simplifies("var i < 4", "(4*x + i) // 12", "x // 3");
    simplifies("var i < 4", "(4*x + i) % 12", "4*(x % 3) + i");
    simplifies("size m; size n; var i < n", "(n*x + i) // (m*n)", "x // m");
    simplifies("size h in 3..; size w in 3..; var j < w - 2", "(x*(w - 2) + j) // (h*w - 2*h - 2*w + 4)",
               "x // (h - 2)");
}

static void nested_divisions_merge(void **state) {
    (void)state;
    simplifies("width unbounded", "(x // 3 + y) // 4", "(x + 3*y) // 12");
    simplifies("width unbounded", "(y - x // 3) // 4", "(3*y - x + 2) // 12");
    simplifies("", "x % 12 // 4 % 3", "x // 4 % 3");
    simplifies("width unbounded", "(3*(x % 8) + y) % 12", "(3*x + y) % 12");
    simplifies("", "10*x % 9", "x % 9");
    simplifies("", "(-3*x + -3*x) % 4", "2*(x % 2)");
    simplifies("", "-x % 2", "x % 2");
    /* Neither merges under a negative divisor. */
    simplifies("var i < 60", "i // 2 // -3", "-((i + 4) // 6)");
    simplifies("int n in -6..", "1 % (2*n) // 2", "-(n*(1 // (2*n)))");
}

static void falling_dividends_are_mirrored(void **state) {
    (void)state;
    simplifies("var i < 24", "(23 - i) // 2 + 2*i", "2*i - i // 2 + 11");
    simplifies("var i < 24", "(23 - i) % 2", "(i + 1) % 2");
    simplifies("var i < 7", "Max(i, 1, 2) % 2", "Max(i, 2) % 2");
    simplifies("size n in 1..; var i < 3*n", "(n - 1 - i // 3) % n", "n - i // 3 - 1");
    simplifies("int n in -9..-1", "n // 8 // n", "(7 - n) // (-8*n)");
    simplifies("int n in -11..-5", "(n - Max((n + 8) % (n*(-4)) - 4, 1, n)) // 7",
               "(n - Max((8 - 3*n) % (-4*n) - 4, 1) + 49) // 7 - 7");
}

static void digits_join(void **state) {
    (void)state;
    simplifies("", "ModularIndexing(i, 1, 32) + 32*ModularIndexing(i, 32, 4)", "i % 128");
    simplifies("", "ModularIndexing(i, 1, 32) + 32*FloorDiv(i, 32)", "i");
    simplifies("size a; size b; size c; var i < a*b*c", "i % c + c*(i // c % b) + b*c*(i // (b*c) % a)", "i");
    simplifies("var x < 8; var y < 15", "10*((15*x + y) // 10) + (15*x + y) % 10", "15*x + y");
    simplifies("", "x % 2 + (x + 1) % 2", "1");
    simplifies("", "2*((5*x + y) // 2) + (x + y) % 2", "5*x + y");
    simplifies("var i < 72", "(i + 644) // 648 - (i + 68) // 72", "0");
    simplifies("size n", "n // 2 - (n // 2 + 1) // 2", "n // 4");
    simplifies("", "(5*(x // 3) + y) // 4 - (x + 3*y) // 12", "x // 3");
    simplifies("", "x - 8*(x // 8)", "x % 8");
    simplifies("var y < 5", "(16*y + x + 64*(x // 16)) // 80", "x // 16");
    simplifies("var y < 5", "(16*y + x + 64*(x // 16)) % 80", "x % 16 + 16*y");
    /* 30 is not the period of the higher digit. */
    simplifies("", "i % 30 + 32*(i // 32 % 4)", "i % 30 + 32*(i // 32 % 4)");
    simplifies("", "x % 4 + 4*(x // 4 % 8) + 100*(x // 32 % 5)", "x % 32 + 100*(x // 32 % 5)");
    simplifies("", "x // 2 % 2 + 2*(x // 4 % 8) + 100*(x // 32 % 5)", "x // 2 % 16 + 100*(x // 32 % 5)");
    simplifies("", "x // 4 % 8 + 8*(x // 32 % 5)", "x // 4 % 40");
}

static void facts_about_residues_are_used(void **state) {
    (void)state;
    simplifies("assume x % 4 == 1", "(x + 2) // 4", "x // 4");
    simplifies("assume x % 4 == 0", "(x + 3) % 8 - 3", "x % 8");
    simplifies("size s in 8..; assume s % 8 == 0", "s // (s // 8)", "8");
    simplifies("size s in 8..; assume s % 8 == 0", "(s + x*(s // 8)) % (s // 8)", "0");
    simplifies("size s; assume s % 8 == 0", "8*(s // 8)", "s");
    simplifies("size p; assume (p + 3) % 8 == 0; var v < 99; var l < 8",
               "(8*v + l) % (p + 3) - 8*v % (p + 3)", "l");
    simplifies("size s; assume s % 4 == 0; assume s // 4 % 9 == 0", "9*(s // 36) + s // 4", "2*(s // 4)");
    simplifies("size s; assume s % 32 == 0", "(s - 4) // 4 + 1", "s // 4");
    simplifies("size s; size t; assume t % s == 0; assume s % 2 == 0", "2*(s // 2)*(t // s)", "t");
    simplifies("size s in 8..; assume s % (s // 4) == 0; assume s // (s // 4) == 4", "s % 4 + s", "s");
    const char *product = "size a in 1..; size b in 1..; var x < 9; var y < 99; assume a*b % 8 == 0";
    simplifies(product, "x*a*b // (a*b // 8)", "8*x");
    simplifies(product, "(x*a*b + y) % (a*b // 8)", "y % ((a*b) // 8)");
    simplifies(product, "(x*a*b + y) % 4", "y % 4");
    simplifies("size a in 1..; size b in 1..; assume a % b == 0", "a // (a // b)", "b");
    simplifies("size a in 1..; size b in 1..; assume a % b == 0", "(a*x + y) % b", "y % b");
    simplifies("size n in 1..; size t in 1..; assume n % t == 0", "CeilDiv(n, t)", "n // t");
    simplifies("size n in 1..; size t in 1..; assume n % t == 0", "t*((n + t - 1) // t)", "n");
}

static void a_long_chain_of_equalities_is_followed(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    char fact[64];
    for (int i = 300; i > 0; i--) {
        (void)snprintf(fact, sizeof fact, "a%d == a%d + 1", i, i - 1);
        assert_int_equal(sv_assume(ctx, sv_parse(ctx, fact)), SV_OK);
    }
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "a300 - a0"))), "300");
    sv_destroy(ctx);
}

static void thousands_of_digits_join(void **state) {
    (void)state;
    enum { PAIRS = 3000 };
    sv_context *ctx = context_with("width unbounded");
    sv_expr *terms[PAIRS * 2];
    char name[16];
    for (size_t i = 0; i < PAIRS; i++) {
        (void)snprintf(name, sizeof name, "a%zu", i);
        terms[i] = sv_mod(ctx, sv_symbol(ctx, name), sv_int(ctx, 8));
        terms[PAIRS + i] =
            sv_mul(ctx, sv_int(ctx, 8), sv_floordiv(ctx, sv_symbol(ctx, name), sv_int(ctx, 8)));
    }
    sv_expr *answer = sv_simplify(ctx, sv_build(ctx, SV_ADD, terms, sizeof terms / sizeof *terms));
    sv_cost cost;
    assert_int_equal(sv_cost_of(ctx, &answer, 1, &cost), SV_OK);
    assert_int_equal(cost.hard, 0);
    assert_int_equal(cost.operations, PAIRS - 1);
    sv_destroy(ctx);
}

static void equalities_replace(void **state) {
    (void)state;
    simplifies("size a; size b; size c; assume c == b; assume b == 2*a", "c // 2", "a");
    simplifies("size a; size b; assume b == a // 3", "a // 3 + 1", "b + 1");
    simplifies("size a; size b; assume b % 4 == 0; assume b == a", "a % 4", "0");
    simplifies("size a; assume a == 6", "x // a", "x // 6");
}

static void dividends_stay_non_negative(void **state) {
    (void)state;
    simplifies("var i < 8; var j < 8", "(i - j + 7) // 4", "(i - j + 7) // 4");
    simplifies("var i < 8; var j < 8", "(i - j + 35) % 5 + 0*j + x // 1", "x + (i - j + 10) % 5");
    simplifies("size n in 1..; var i < n; var j < n", "(i - j + n) % n", "(n + i - j) % n");
    simplifies("size n in 1..; var i < 4*n; var j < 9", "(4*n - 1 - i + j) // 4 + x % 1",
               "(4*n - i + j - 1) // 4");
    simplifies("size s in 1..", "(s - 1) // 8 + x - x", "(s - 1) // 8");
    simplifies("size n; size m", "(n + m - 1) // m", "(n + m - 1) // m");
    simplifies("size s in 2..10", "(6 - s) // (s - 5) // 8 % 2", "((7*s - 34) // (8*s - 40) + 37) % 2");
    simplifies("size s in 2..; var i < s*s; int n in -14..-2; width unbounded",
               "(1 % i)*((12 // n + i) // i // 4)", "(1 % i)*((-9*n*i - 12) // (-4*n*i) - 2)");
    simplifies("size s in 2..; var i < 30*s; width unbounded", "(s*(5*s + 1 - i) + (5*s + 1 - i) // 5) // 5",
               "(5*s*(30*s - i + 7) - i + 1) // 25 - s*(5*s + 1)");
}

static void min_and_max_follow_the_facts(void **state) {
    (void)state;
    simplifies("size n in 2..", "Max(1, n) + Min(n, n + 1)", "2*n");
    simplifies("", "Min(x + z, y + z)", "z + Min(x, y)");
    simplifies("", "Max(6*x, 6*y)", "6*Max(x, y)");
    simplifies("var i < 9", "Abs(i) + Abs(-i - 1)", "2*i + 1");
    simplifies("", "Abs(x - y) + 0", "Abs(x - y)");
    simplifies("", "Max(7, Max(x, 3))", "Max(x, 7)");
    simplifies("", "Min(x, Max(y, Min(x, z)))", "Min(x, Max(y, z))");
    simplifies("", "Max(Min(x, y), Min(x, z))", "Min(x, Max(y, z))");
    simplifies("", "Min(x, y) + Max(x, y)", "x + y");
    simplifies("", "Min(x, y)*Max(x, y)", "x*y");
    simplifies("", "Min(x // 4, y // 4)", "Min(x, y) // 4");
    simplifies("", "Max(x // 4, y // 4)", "Max(x, y) // 4");
}

static void choices_merge(void **state) {
    (void)state;
    simplifies("", "Where(x < y, z + 1, 1 + z)", "z + 1");
    simplifies("", "Where(x == 3, 3, x)", "x");
    simplifies("size n", "n == Min(n, 128)", "n <= 128");
    simplifies("size i", "Min(i, 9) == 9", "i >= 9");
    simplifies("size i; size n", "Min(i, n + 9) == 4", "i == 4");
    simplifies("", "Where(x != 3, x, 3)", "x");
    simplifies("", "Where(x < y, x, y)", "Min(x, y)");
    simplifies("", "Where(x < y, y, x)", "Max(x, y)");
    simplifies("", "Where(x < 3, Where(y < 3, b, a), b)", "Where(x < 3 and y >= 3, a, b)");
    simplifies("", "Where(x < 3, Where(y < 3, a, b), b)", "Where(x < 3 and y < 3, a, b)");
    simplifies("", "Where(x < 3, a, Where(y < 3, a, b))", "Where(x < 3 or y < 3, a, b)");
    simplifies("", "Where(x < 3, a, Where(y < 3, b, a))", "Where(x < 3 or y >= 3, a, b)");
    simplifies("", "Where(x < 3, a + z, b + z)", "z + Where(x < 3, a, b)");
    simplifies("", "Where(x < 3, a, 0) + Where(x < 3, 0, b)", "Where(x < 3, a, b)");
    simplifies("", "Where(x < 3, a // 4, b // 4)", "Where(x < 3, a, b) // 4");
    simplifies("", "Where(x < 3, a % 4, b % 4)", "Where(x < 3, a, b) % 4");
    simplifies("size n", "Where(n > 0, Max(n, 1), Max(n, 1) + x)", "Where(n >= 1, n, x + 1)");
}

static void answers_stay_defined(void **state) {
    (void)state;
    simplifies("size n", "Where(n == 0, 0, n*x // n) + 0", "Where(n == 0, 0, x)");
    simplifies("size n", "Where(n > 0, x // n, 0)", "Where(n >= 1, x // n, 0)");
    simplifies("size n", "n != 0 and x // n > 2", "n != 0 and x // n >= 3");
    simplifies("size n", "Where(n == 0, x // n, 1)", "Where(n == 0, 0, 1)");
}

static void conditions_lose_their_divisions(void **state) {
    (void)state;
    simplifies("", "x // 4 >= 3", "x >= 12");
    simplifies("", "x // 4 < 3", "x < 12");
    simplifies("", "x // 10 == 5 and x % 10 < 7", "x < 57 and x >= 50");
    simplifies("width unbounded", "y == x // 10", "10*y <= x and x - 9 <= 10*y");
    simplifies("width unbounded", "x // 10 == y", "10*y <= x and x - 9 <= 10*y");
    simplifies("", "Min(x, y) > 3", "x >= 4 and y >= 4");
    simplifies("", "Max(x, y) > 3", "x >= 4 or y >= 4");
    simplifies("", "Where(x < 3, y, 2) > 4", "x < 3 and y >= 5");
    simplifies("", "Where(x < 3, y, 2) != 4", "x >= 3 or y != 4");
    simplifies("size n in 1..", "n*x >= 3*n", "x >= 3");
    simplifies("size n in 1..", "n*x == 3*n", "x == 3");
    simplifies("var i < 9", "x // 10 == i", "10*i <= x and x - 9 <= 10*i");
}

static void numbers_never_wrap(void **state) {
    (void)state;
    simplifies("var x < 4096; var y < 1024", "(9223372036854775807*x + x + y) // 4611686018427387904", "2*x");
    simplifies("", "2**64*x // 2**62", "4*x");
    simplifies("", "-9223372036854775808 // -1", "9223372036854775808");
}

static void answers_are_factored_again(void **state) {
    (void)state;
    simplifies("", "a*c + a*d + b*c + b*d", "(c + d)*(a + b)");
    simplifies("size m; size n; width unbounded", "m*n*x + n*y + z", "n*(m*x + y) + z");
    simplifies("", "4*x - 4*y + 1", "4*(x - y) + 1");
}

/* Runs last, from the root of the project. */
static void every_rule_has_fired(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("rules/*.rules", 0, NULL, &files), 0);
    int rules = 0, idle = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *file = fopen(files.gl_pathv[i], "r");
        assert_non_null(file);
        char line[512], name[64], colon[2];
        while (fgets(line, sizeof line, file)) {
            if (sscanf(line, "%63[a-z_0-9]%1[:]", name, colon) != 2)
                continue;
            rules++;
            if (!has_fired(name) && ++idle)
                print_error("no test fires the rule %s\n", name);
        }
        (void)fclose(file);
    }
    globfree(&files);
    assert_true(rules > 0);
    assert_int_equal(idle, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trivial_divisions_go),
        cmocka_unit_test(exact_terms_leave),
        cmocka_unit_test(one_period_is_linear),
        cmocka_unit_test(common_factors_cancel),
        cmocka_unit_test(low_parts_do_not_carry),
        cmocka_unit_test(nested_divisions_merge),
        cmocka_unit_test(falling_dividends_are_mirrored),
        cmocka_unit_test(digits_join),
        cmocka_unit_test(facts_about_residues_are_used),
        cmocka_unit_test(thousands_of_digits_join),
        cmocka_unit_test(equalities_replace),
        cmocka_unit_test(a_long_chain_of_equalities_is_followed),
        cmocka_unit_test(dividends_stay_non_negative),
        cmocka_unit_test(min_and_max_follow_the_facts),
        cmocka_unit_test(choices_merge),
        cmocka_unit_test(answers_stay_defined),
        cmocka_unit_test(conditions_lose_their_divisions),
        cmocka_unit_test(numbers_never_wrap),
        cmocka_unit_test(answers_are_factored_again),
        cmocka_unit_test(every_rule_has_fired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
