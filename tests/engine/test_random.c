/* Seeded random problems, checked against the fuzzer's oracle.
 * SIZEVARS_TEST_MULTIPLIER=N runs N times as many, and SIZEVARS_TEST_SEED=N starts at that seed. */
#include "support/check.h"

#include <stdlib.h>

#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/shrink.h"
#include "tools/fuzzer/survey.h"

enum { PROBLEMS = 5000, MAX_FINDINGS = 10 };

static int create_verifier(void **state) {
    *state = malloc(sizeof(Verifier));
    if (*state)
        verifier_init(*state);
    return !*state;
}

static int destroy_verifier(void **state) {
    verifier_clear(*state);
    free(*state);
    sv_thread_cleanup();
    return 0;
}

/* `tolerated` is a kind of fault that these options excuse. */
static void run_problems(Verifier *verifier, const sv_options *options, uint64_t count, Fault tolerated) {
    sv_context *ctx = sv_create(options);
    uint64_t first = setting("SIZEVARS_TEST_SEED", 1), tested = 0;
    int findings = 0;
    count *= setting("SIZEVARS_TEST_MULTIPLIER", 1);
    for (uint64_t i = 0; i < count && findings < MAX_FINDINGS; i++) {
        Problem problem;
        sv_reset(ctx);
        generate_any_problem(ctx, &verifier->oracle, first + i, &problem);
        Finding finding = verify_problem(verifier, &problem);
        tested += finding.was_tested;
        if (finding.fault && finding.fault != tolerated) {
            finding = shrink_problem(verifier, &problem, options);
            finding_write(&finding, &problem, stderr);
            findings++;
        }
    }
    sv_destroy(ctx);
    assert_int_equal(findings, 0);
    assert_true(tested > count / 2);
}

static void answers_hold_at_every_sampled_point(void **state) {
    run_problems(*state, NULL, PROBLEMS, FAULT_NONE);
}

/* A second call has fresh fuel, and may get further. */
static void answers_hold_when_fuel_runs_out(void **state) {
    run_problems(*state, &(sv_options){.fuel = 1}, PROBLEMS / 5, FAULT_UNSTABLE);
}

/* The fault in `answer` as a simplification of `query`, for any integers a and b. */
static Fault fault_in(Verifier *verifier, const char *query, const char *answer) {
    sv_context *ctx = context_with("");
    Problem problem = {.ctx = ctx, .symbol_count = 2, .query = sv_parse(ctx, query)};
    problem.symbols[0] = (ProblemSymbol){sv_symbol(ctx, "a"), {.kind = SV_INT_SYMBOL}, sv_int(ctx, 0)};
    problem.symbols[1] = (ProblemSymbol){sv_symbol(ctx, "b"), {.kind = SV_INT_SYMBOL}, sv_int(ctx, 1)};
    Finding finding = verify_answer(verifier, &problem, sv_parse(ctx, answer));
    sv_destroy(ctx);
    assert_true(finding.was_tested);
    return finding.fault;
}

static void the_oracle_computes_as_python_does(void **state) {
    assert_int_equal(fault_in(*state, "-7 // 2", "-4"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "7 % -2", "-1"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "2**64 - 1", "18446744073709551615"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "Max(a, -a)", "Abs(a)"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "0", "Where(a != 0, a % a, 0)"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "True", "a == 0 or a // a == 1"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "(-6 & 11) + 100*(-6 | 11) + 10000*(-6 ^ 11)", "-150490"), FAULT_NONE);
    assert_int_equal(fault_in(*state, "(-7 >> 1) + (-7 >> 2**70) + (0 << 2**70) + (-3 << 4)", "-53"),
                     FAULT_NONE);
    assert_int_equal(fault_in(*state, "Log2(7) + 10*Log2(8) + 100*NextPow2(-5) + 1000*NextPow2(5)", "8132"),
                     FAULT_NONE);
}

static void the_oracle_catches_false_identities(void **state) {
    assert_int_equal(fault_in(*state, "(2*a + 2)*b % 6", "0"), FAULT_WRONG);
    assert_int_equal(fault_in(*state, "-a // 2", "-(a // 2)"), FAULT_WRONG);
    assert_int_equal(fault_in(*state, "a % b >= 0", "True"), FAULT_WRONG);
    assert_int_equal(fault_in(*state, "b", "a*b // a"), FAULT_UNDEFINED);
    assert_int_equal(fault_in(*state, "(a << 2) | b", "4*a + b"), FAULT_WRONG);
    assert_int_equal(fault_in(*state, "a", "(a << b) >> b"), FAULT_UNDEFINED);
}

static void an_exponentially_large_tree_is_surveyed(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n; table t [n + 1] in 0..n sorted; var i < n");
    sv_expr *start = sv_parse(ctx, "t[i + 1] - t[i]"), *chain = start;
    for (int i = 0; i < 100; i++)
        chain = sv_max(ctx, chain, sv_neg(ctx, chain));
    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        Survey survey;
        assert_null(survey_run(&survey, ctx, chain, is_wrong ? sv_int(ctx, 0) : start, 1, 200));
        assert_true(survey.points > 50);
        assert_int_equal(survey.is_refuted, is_wrong);
        survey_clear(&survey);
    }
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_oracle_computes_as_python_does),
        cmocka_unit_test(the_oracle_catches_false_identities),
        cmocka_unit_test(an_exponentially_large_tree_is_surveyed),
        cmocka_unit_test(answers_hold_at_every_sampled_point),
        cmocka_unit_test(answers_hold_when_fuel_runs_out),
    };
    return cmocka_run_group_tests(tests, create_verifier, destroy_verifier);
}
