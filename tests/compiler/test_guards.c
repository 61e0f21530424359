/* Hints, guards and speculation. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/sample.h"

static const char *joined(sv_context *ctx, sv_guard_list guards) {
    static char text[1024];
    text[0] = '\0';
    for (size_t i = 0; i < guards.count; i++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", i ? "; " : "",
                       sv_print(ctx, guards.items[i]->condition));
    return text;
}

static sv_guard_list all_guards(sv_context *ctx) {
    sv_guard_list guards = {0};
    assert_int_equal(sv_guards(ctx, 0, &guards), SV_OK);
    return guards;
}

#define assert_guards(ctx, expected) assert_string_equal(joined(ctx, all_guards(ctx)), expected)

static bool guard(sv_context *ctx, const char *condition) {
    bool truth = false;
    assert_int_equal(sv_guard(ctx, sv_parse(ctx, condition), &truth), SV_OK);
    return truth;
}

#define guards_as(setup, condition, outcome, expected)                                                       \
    do {                                                                                                     \
        sv_context *own = context_with(setup);                                                               \
        assert_int_equal(guard(own, condition), outcome);                                                    \
        assert_guards(own, expected);                                                                        \
        sv_destroy(own);                                                                                     \
    } while (0)

#define speculates(setup, input, answer, expected)                                                           \
    do {                                                                                                     \
        sv_context *own = context_with(setup);                                                               \
        sv_set_speculation(own, true);                                                                       \
        assert_string_equal(sv_print(own, sv_simplify(own, sv_parse(own, input))), answer);                  \
        assert_guards(own, expected);                                                                        \
        sv_destroy(own);                                                                                     \
    } while (0)

static void guards_are_weakest_and_in_lowest_terms(void **state) {
    (void)state;
    guards_as("size n = 13", "n // 8 > 0", true, "n >= 8");
    guards_as("size n = 5", "n // 8 > 0", false, "n < 8");
    guards_as("size n = 13", "6*n > 4", true, "n >= 1");
    guards_as("size n = 1536", "n % 256 == 0", true, "n % 256 == 0");
    guards_as("size n = 20", "n // 8 == 2", true, "n >= 16; n < 24");
    guards_as("size a = 4; size b = 4", "a <= b", true, "a <= b");
    guards_as("size a = 4; size b = 9", "a == b", false, "a != b");
    guards_as("size a = 4 in 1..; size b = 9", "a*b >= 2*a", true, "b >= 2");
    guards_as("size n = 13 in 8..", "n // 8 > 0", true, "");
}

static void a_running_loop_is_no_excuse(void **state) {
    (void)state;
    guards_as("size n = 5; var i < n", "n > 0", true, "n >= 1");
    guards_as("size n = 5; int t; assume 0 <= t < n", "n > 0", true, "n >= 1");
    guards_as("size n = 5; var i < n", "i < n", true, "");
    guards_as("size n = 5; var i < n", "i < 8", true, "n < 9");
    guards_as("size n = 4; var i < n; var j < i", "j < 100", true, "n < 102");
}

static void every_guard_is_zero_or_positive(void **state) {
    (void)state;
    sv_context *ctx = context_with("size a = 8; size b = 3; size c = 5");
    assert_int_equal(sv_set_origin(ctx, "model.py:3"), SV_OK);
    assert_true(guard(ctx, "a % 4 == 0") && guard(ctx, "b >= 2") && guard(ctx, "c != 7"));
    sv_guard_list guards = all_guards(ctx);
    assert_int_equal(guards.items[0]->kind, SV_ZERO_GUARD);
    assert_string_equal(sv_print(ctx, guards.items[0]->expr), "a % 4");
    assert_int_equal(guards.items[1]->kind, SV_POSITIVE_GUARD);
    assert_string_equal(sv_print(ctx, guards.items[1]->expr), "b - 1");
    assert_string_equal(sv_print(ctx, guards.items[2]->expr), "Abs(c - 7)");
    assert_string_equal(guards.items[2]->origin, "model.py:3");
    sv_destroy(ctx);
}

static void implied_guards_are_dropped_until_a_rollback(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 32");
    assert_true(guard(ctx, "n > 4") && guard(ctx, "n % 4 == 0") && guard(ctx, "n > 2"));
    assert_guards(ctx, "n >= 5; n % 4 == 0");
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_true(guard(ctx, "n >= 20") && guard(ctx, "n % 16 == 0"));
    assert_guards(ctx, "n >= 20; n % 16 == 0");
    assert_int_equal(sv_rollback(ctx), SV_OK);
    assert_guards(ctx, "n >= 5; n % 4 == 0");
    sv_verdict verdict;
    assert_int_equal(sv_prove(ctx, sv_parse(ctx, "n >= 20"), &verdict), SV_OK);
    assert_int_equal(verdict, SV_UNKNOWN);
    sv_destroy(ctx);
}

static void a_guard_that_keeps_a_divisor_from_zero_stays(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 4; size m = 2");
    assert_true(guard(ctx, "m // n < 96") && guard(ctx, "n > 0") && guard(ctx, "m < 9"));
    assert_guards(ctx, "m // n < 96; m < 9");
    sv_destroy(ctx);
}

/* Each link divides by the one before it, so the cases in which the last has a value double with each. */
static void an_assertion_on_a_chain_of_guarded_divisors_stays_whole(void **state) {
    (void)state;
    sv_context *ctx = context_with("size a = 5 in 0..50");
    sv_expr *link = sv_parse(ctx, "a"), *hole = sv_parse(ctx, "x");
    for (int i = 0; i < 12; i++)
        link = sv_substitute(ctx, sv_parse(ctx, "Where(x != 0 and a % x > 1, x - a, a + 7) % 89"), &hole,
                             &link, 1);
    assert_int_equal(sv_assert_at_run_time(ctx, sv_build(ctx, SV_NE, (sv_expr *[]){link, sv_int(ctx, 1)}, 2)),
                     SV_OK);
    assert_int_equal(all_guards(ctx).count, 1);
    sv_destroy(ctx);
}

static void pinning_names_its_guards(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 8; size m = 3");
    assert_true(guard(ctx, "m < n") && guard(ctx, "n % 8 == 0") && guard(ctx, "n < 16"));
    sv_guard_list guards = all_guards(ctx);
    const sv_guard_info *last = guards.items[guards.count - 1];
    assert_int_equal(last->pin_count, 1);
    assert_string_equal(sv_print(ctx, last->pins[0].size), "n");
    assert_string_equal(sv_print(ctx, last->pins[0].value), "8");
    assert_string_equal(joined(ctx, last->pins[0].guards), "m < n; n % 8 == 0; n < 16");
    sv_destroy(ctx);
}

static void a_size_without_a_hint_is_never_guarded(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_set_origin(ctx, "model.py:7");
    sv_declare_size(ctx, "u", SV_NONE, 0, SV_NONE);
    sv_expr *condition = sv_parse(ctx, "u // 2 > 1");
    bool truth = false;
    assert_int_equal(sv_guard(ctx, condition, &truth), SV_ERROR_NO_HINT);
    assert_string_equal(sv_last_error(ctx)->message,
                        "cannot guard on `u // 2 > 1`: `u`, declared at model.py:7, has no hint; "
                        "if it always holds, write `assume u >= 4`");
    assert_int_equal(sv_guard_or(ctx, condition, true, &truth), SV_OK);
    assert_true(truth);
    assert_int_equal(sv_maybe_guard(ctx, condition, &truth), SV_OK);
    assert_false(truth);
    assert_guards(ctx, "");
    assert_int_equal(sv_assert_at_run_time(ctx, condition), SV_OK);
    assert_true(all_guards(ctx).items[0]->is_assertion);
    assert_true(guard(ctx, "u > 2"));
    assert_guards(ctx, "u >= 4");
    sv_destroy(ctx);
}

static void the_named_guards_do_what_they_say(void **state) {
    (void)state;
    sv_context *ctx = context_with("size a = 4; size b = 6; size c = 6; size d = 12");
    sv_expr *a = sv_symbol(ctx, "a"), *b = sv_symbol(ctx, "b"), *c = sv_symbol(ctx, "c"),
            *d = sv_symbol(ctx, "d");
    bool holds = true;
    assert_int_equal(sv_guard_equals(ctx, a, b), SV_ERROR_CONTRADICTION);
    assert_int_equal(sv_guard_lt(ctx, b, c), SV_ERROR_CONTRADICTION);
    assert_int_equal(sv_maybe_guard_list_equals(ctx, (sv_list){(sv_expr *[]){b, a}, 2},
                                                (sv_list){(sv_expr *[]){c, d}, 2}, &holds),
                     SV_OK);
    assert_false(holds);
    assert_true(sv_maybe_guard_lt(ctx, b, a, &holds) == SV_OK && !holds);
    assert_true(sv_maybe_guard_leq(ctx, d, a, &holds) == SV_OK && !holds);
    assert_guards(ctx, "");
    assert_ptr_equal(sv_guard_min(ctx, b, a), a);
    assert_ptr_equal(sv_guard_max(ctx, a, b), b);
    assert_int_equal(sv_guard_leq(ctx, a, b), SV_OK);
    assert_true(sv_maybe_guard_multiple_of(ctx, d, sv_int(ctx, 4), &holds) == SV_OK && holds);
    assert_guards(ctx, "a <= b; d % 4 == 0");
    int64_t value = 0;
    assert_int_equal(sv_guard_static_shape(ctx, sv_add(ctx, c, c), &value), SV_OK);
    assert_int_equal(value, 12);
    assert_guards(ctx, "a <= b; d % 4 == 0; c == 6");
    sv_destroy(ctx);
}

static void frozen_guards_stay_as_they_are(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 5; var i < n");
    assert_true(guard(ctx, "n > 2"));
    sv_freeze_guards(ctx, true);
    sv_set_speculation(ctx, true);
    bool truth = true;
    assert_true(guard(ctx, "n > 1"));
    assert_int_equal(sv_guard(ctx, sv_parse(ctx, "n > 3"), &truth), SV_ERROR_FROZEN);
    assert_true(sv_maybe_guard(ctx, sv_parse(ctx, "n > 3"), &truth) == SV_OK && !truth);
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "i % 8"))), "i % 8");
    assert_guards(ctx, "n >= 3");
    sv_destroy(ctx);
}

static const char *failure_at(sv_context *ctx, int64_t a, int64_t b) {
    const sv_guard_info *failed = NULL;
    sv_binding sizes[] = {{sv_symbol(ctx, "a"), a}, {sv_symbol(ctx, "b"), b}};
    assert_int_equal(sv_check_guards(ctx, sizes, 2, &failed), SV_OK);
    return failed ? sv_print(ctx, failed->condition) : "none";
}

static void new_sizes_are_checked(void **state) {
    (void)state;
    sv_context *ctx = context_with("size a = 12 in 2..; size b = 4; assume a < 1000");
    assert_true(guard(ctx, "a % b == 0") && guard(ctx, "b < 9"));
    assert_string_equal(failure_at(ctx, 24, 8), "none");
    assert_string_equal(failure_at(ctx, 24, 12), "b < 9");
    assert_string_equal(failure_at(ctx, 25, 12), "a % b == 0");
    assert_string_equal(failure_at(ctx, 24, 0), "a % b == 0");
    assert_string_equal(failure_at(ctx, 1, 1), "a >= 2");
    assert_string_equal(failure_at(ctx, 1000, 1), "a < 1000");
    sv_destroy(ctx);
}

static void sizes_come_from_examples(void **state) {
    (void)state;
    sv_context *ctx = context_with("size s0; size u in 3..9");
    sv_expr *first = sv_allocate_size(ctx, 8, true);
    assert_string_equal(sv_print(ctx, first), "s1");
    assert_ptr_equal(sv_allocate_size(ctx, 8, true), first);
    assert_string_equal(sv_print(ctx, sv_allocate_size(ctx, 8, false)), "s2");
    assert_string_equal(sv_print(ctx, sv_allocate_size(ctx, 1, true)), "1");
    assert_null(sv_allocate_size(ctx, -1, false));
    sv_push(ctx);
    sv_expr *scoped = sv_allocate_size(ctx, 5, true);
    sv_pop(ctx);
    assert_ptr_not_equal(sv_allocate_size(ctx, 5, true), scoped);
    int64_t hint = 0;
    assert_int_equal(sv_size_hint(ctx, sv_parse(ctx, "s1*u"), SV_NONE, &hint), SV_ERROR_NO_HINT);
    assert_int_equal(sv_size_hint(ctx, sv_parse(ctx, "s1*u + s0"), 100, &hint), SV_OK);
    assert_int_equal(hint, 8 * 9 + 100);
    assert_int_equal(sv_assume(ctx, sv_parse(ctx, "s0 == 2*s1")), SV_OK);
    assert_int_equal(sv_size_hint(ctx, sv_parse(ctx, "s0"), SV_NONE, &hint), SV_OK);
    assert_int_equal(hint, 16);
    sv_destroy(ctx);
}

static void speculation_pays_and_never_pins(void **state) {
    (void)state;
    speculates("size n = 5 in 1..; var i < n", "i % 8", "i", "n < 9");
    speculates("size n = 9 in 2..; var i < 3", "(i + n - 6) % 64", "n + i - 6", "n >= 6; n < 68");
    speculates("size s = 64", "8*(s // 8)", "s", "s % 8 == 0");
    speculates("size a = 4; size b = 9", "Min(a, b)", "a", "a <= b");
    speculates("size n = 50; var i < n", "i % 8", "i % 8", "");
    speculates("size n = 9", "n // 2", "n // 2", "");
    speculates("size n = 2 in 2..; var i < n", "i // 2", "i // 2", "");
    speculates("size n = 1", "Min(n, 1)", "Min(n, 1)", "");
    speculates("size n in 2..; size m = 0", "n % (m // n)", "n % (m // n)", "");
    speculates("size u; var i < u", "i % 8", "i % 8", "");
}

static bool guards_hold(Oracle *oracle, const Point *point, sv_guard_list guards, mpz_t scratch) {
    for (size_t i = 0; i < guards.count; i++)
        if (!oracle_evaluate(oracle, point, guards.items[i]->condition, scratch) || mpz_sgn(scratch) == 0)
            return false;
    return true;
}

/* Returns the number of points, allowed by new guards, at which the answer was checked. */
static int check_under_guards(Oracle *oracle, const Problem *problem, sv_expr *answer) {
    enum { POINTS = 24 };
    sv_guard_list guards = all_guards(problem->ctx);
    Point points[POINTS];
    mpz_t expected, actual;
    mpz_inits(expected, actual, NULL);
    for (int i = 0; i < POINTS; i++)
        point_init(&points[i]);
    int checked = 0;
    for (int i = guards.count ? sample_points(oracle, points, POINTS) : 0; i-- > 0;) {
        if (!guards_hold(oracle, &points[i], guards, actual) ||
            !oracle_evaluate(oracle, &points[i], problem->query, expected))
            continue;
        if (!oracle_evaluate(oracle, &points[i], answer, actual) || mpz_cmp(actual, expected) != 0) {
            problem_write(problem, stderr);
            fail_msg("wrong under the guards: %s", sv_print(problem->ctx, answer));
        }
        checked++;
    }
    for (int i = 0; i < POINTS; i++)
        point_clear(&points[i]);
    mpz_clears(expected, actual, NULL);
    return checked;
}

static void answers_hold_wherever_their_guards_do(void **state) {
    (void)state;
    sv_context *ctx = sv_create(&(sv_options){.speculate = true});
    Oracle *oracle = malloc(sizeof *oracle);
    oracle_init(oracle);
    int checked = 0;
    for (uint64_t seed = 1; seed <= 6000; seed++) {
        Problem problem;
        sv_expr *refused = NULL;
        bool truth = false;
        sv_reset(ctx);
        generate_problem(ctx, oracle, seed, &problem);
        if (problem_load(&problem, &refused) != SV_OK)
            continue;
        sv_expr *answer = problem.kind != QUERY_PROVE ? sv_simplify(ctx, problem.query) : NULL;
        if (problem.kind == QUERY_PROVE && sv_guard(ctx, problem.query, &truth) == SV_OK)
            answer = sv_bool(ctx, truth);
        if (answer)
            checked += check_under_guards(oracle, &problem, answer);
    }
    assert_true(checked > 1000);
    oracle_clear(oracle);
    free(oracle);
    sv_destroy(ctx);
    sv_thread_cleanup();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guards_are_weakest_and_in_lowest_terms),
        cmocka_unit_test(a_running_loop_is_no_excuse),
        cmocka_unit_test(every_guard_is_zero_or_positive),
        cmocka_unit_test(implied_guards_are_dropped_until_a_rollback),
        cmocka_unit_test(a_guard_that_keeps_a_divisor_from_zero_stays),
        cmocka_unit_test(an_assertion_on_a_chain_of_guarded_divisors_stays_whole),
        cmocka_unit_test(pinning_names_its_guards),
        cmocka_unit_test(a_size_without_a_hint_is_never_guarded),
        cmocka_unit_test(the_named_guards_do_what_they_say),
        cmocka_unit_test(frozen_guards_stay_as_they_are),
        cmocka_unit_test(new_sizes_are_checked),
        cmocka_unit_test(sizes_come_from_examples),
        cmocka_unit_test(speculation_pays_and_never_pins),
        cmocka_unit_test(answers_hold_wherever_their_guards_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
