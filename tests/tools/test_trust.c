/* The commands that check answers: `fuzz`, `check`, `smt` and `--explain`; and the pitfalls. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/command.h"

static void expect_output(Command command, int status, const char *part) {
    Outcome outcome = command_run(command);
    if (!strstr(outcome.out, part) && !strstr(outcome.err, part))
        fail_msg("expected `%s` in `%s%s`", part, outcome.out, outcome.err);
    assert_int_equal(outcome.status, status);
    outcome_free(&outcome);
}

#define outputs(status, part, text, ...)                                                                     \
    expect_output((Command){.arguments = ARGUMENTS(__VA_ARGS__), .input = (text)}, status, part)

static void check_fails_unless_every_claim_is_proved(void **state) {
    (void)state;
    const char *conditional = "size n = 4\nguard n > 2\ncheck n > 1";
    outputs(0, "# 1 proved, 0 refuted, 0 open", "var i < 8\ncheck i < 8", "check", "-");
    outputs(1, "<stdin>:2: refuted at [i = 7]", "var i < 8\ncheck i < 7", "check", "-");
    outputs(1, "\"result\": \"proved if\", \"needs\": [\"n >= 3\"]", conditional, "check", "--json", "-");
    outputs(1, "no claim was found", "var i < 8\nprove i < 8", "check", "-");
    outputs(1, "# 1 proved", "check 1 < 2\ncheck 1 <", "check", "-");
    outputs(0, "1 proved under conditions", conditional, "fuzz", "-");
    outputs(1, "1 proved under conditions", conditional, "fuzz", "--strict", "-");
    outputs(2, "nothing to check", NULL, "check");
}

static void check_finds_narrow_counterexamples(void **state) {
    (void)state;
    outputs(0, "refuted at [n = 256]", "size n in 1..\nassume n % 256 == 0\ncheck n % 512 == 0", "simplify",
            "-");
    outputs(0, "proved", "size n\nassume n*n*n == 1000003\ncheck n % 3 == 0", "simplify", "-");
    outputs(0, "\"result\": \"refuted\", \"at\": [\"x = -1\"]", "check x // 2 == -(-x // 2) or x >= 0",
            "simplify", "--json", "-");
    outputs(1, "<stdin>:2: refuted at [i = 7]", "var i < 8\ncheck i % 7 == i", "fuzz", "-");
    outputs(0, "proved", "size n\nvar k < 0\ncheck n == 99", "simplify", "-");
    outputs(0, "refuted at [n = 100]", "size n\ncheck n != 100", "simplify", "-");
    outputs(0, "refuted", "size n\ncheck ((((n + 1)**15 // 2)**15 // 2)**15 // 2)**15 % 3 == n**3 % 3",
            "simplify", "-");
    outputs(0, "sampled: 3, wrong: 0", "var i < 5\nvar j < 6\nloops 6*i + j\nbounds i - j", "fuzz", "-");
}

static void a_rival_is_held_to_its_answers(void **state) {
    (void)state;
    outputs(0, "0 findings", NULL, "fuzz", "--count", "600", "--against",
            "\"$SIZEVARS\" simplify --json - 2>/dev/null");
    outputs(1, "# the answer is wrong", NULL, "fuzz", "--against",
            "\"$SIZEVARS\" simplify --json {} 2>/dev/null | sed s/true/false/");
    outputs(0, "0 findings", NULL, "fuzz", "--count", "100", "--against",
            "\"$SIZEVARS\" simplify --json - 2>/dev/null | sed 's,/,\\\\/,g; s,+,\\\\u002b,g'");
    outputs(1, "answered no query", NULL, "fuzz", "--against", "true");
    outputs(2, "whole number", NULL, "fuzz", "--count", "-3");
}

/* Solving these problems' equalities again and again squares a symbol at each point. */
static void sampling_stays_within_the_limit_on_numbers(void **state) {
    (void)state;
    outputs(0, "1 formulas from seed 5607245, 1 with an answer to test, 0 findings", NULL, "fuzz", "--seed",
            "5607245", "--count", "1");
    outputs(0, "1 with an answer to test, 0 findings", NULL, "fuzz", "--seed", "4681437", "--count", "1");
}

/* An equality rewrites the product of two divisors, and neither of them alone. */
static void a_quotient_is_shared_under_an_equality(void **state) {
    (void)state;
    outputs(0, "1 with an answer to test, 0 findings", NULL, "fuzz", "--seed", "1488469", "--count", "1");
    outputs(0, "1 with an answer to test, 0 findings", NULL, "fuzz", "--seed", "1574497", "--count", "1");
}

/* An equality gives a dividend a constant that is a huge multiple of its divisor. */
static void a_dividend_is_lowered_only_once(void **state) {
    (void)state;
    outputs(0, "1 with an answer to test, 0 findings", NULL, "fuzz", "--seed", "1400409", "--count", "1");
}

static void each_claim_is_an_obligation(void **state) {
    (void)state;
    Outcome outcome =
        command_run((Command){.arguments = ARGUMENTS("smt", "-"),
                              .input = "size n = 9\nn % 1\nprove n > 3\nguard n > 3\nbounds n"});
    assert_non_null(strstr(outcome.out, "(echo \"<stdin>:2\")"));
    assert_non_null(strstr(outcome.out, "<stdin>:3: open"));
    assert_non_null(strstr(outcome.out, "<stdin>:4"));
    assert_non_null(strstr(outcome.out, "<stdin>:5"));
    outcome_free(&outcome);
}

static void a_guard_is_checked_outside_the_loops(void **state) {
    (void)state;
    Outcome outcome = command_run(
        (Command){.arguments = ARGUMENTS("smt", "-"), .input = "size n = 0\nvar i < n\nguard n >= 1"});
    assert_non_null(strstr(outcome.out, "|v.n|"));
    assert_null(strstr(outcome.out, "|v.i|"));
    outcome_free(&outcome);
}

static void an_explanation_names_only_the_facts_that_count(void **state) {
    (void)state;
    outputs(0, "true\n  # proof: a < c => True, by [a < b, b < c]\n  # in all, by [a < b, b < c]\n",
            "assume a < b\nassume d < a\nassume b < c\nprove a < c", "simplify", "--explain", "-");
}

static size_t hard_cost(const char *text) {
    sv_context *ctx = sv_create(NULL);
    sv_expr *expr = sv_parse(ctx, text);
    sv_cost cost = {0};
    assert_int_equal(sv_cost_of(ctx, &expr, 1, &cost), SV_OK);
    sv_destroy(ctx);
    return cost.hard;
}

static void expect_as_good(const char *query, const char *answer, const char *expected) {
    if (strncmp(query, "loops ", 6) == 0) {
        long loops = -1;
        for (const char *at = answer; at < strstr(answer, " sizes "); at++)
            loops += *at == '[';
        assert_int_equal(loops, strtol(expected, NULL, 10));
    } else if (strncmp(query, "prove ", 6) == 0 || strncmp(query, "bounds ", 7) == 0) {
        assert_string_equal(answer, expected);
    } else if (hard_cost(answer) > hard_cost(expected)) {
        fail_msg("`%.200s` is harder than `%.200s`", answer, expected);
    }
}

static bool is_query(const char *line) {
    static const char *const others[] = {"#", " ", "\n", "case ", "size ", "var ", "int ", "assume "};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strncmp(line, others[i], strlen(others[i])) == 0)
            return false;
    return true;
}

/* Each answer is right at sample points, and as good as the `#: expected` line under its query. */
static void the_pitfalls_are_avoided(void **state) {
    (void)state;
    const char *path = "tests/engine/pitfalls.szv";
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("simplify", path)});
    assert_int_equal(outcome.status, 0);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *line = NULL, *answers = outcome.out, query[16] = "";
    const char *answer = "";
    int compared = 0;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (is_query(line)) {
            (void)snprintf(query, sizeof query, "%s", line);
            answer = strsep(&answers, "\n");
        } else if (strncmp(line, "#: expected ", 12) == 0) {
            line[strcspn(line, "\n")] = '\0';
            expect_as_good(query, answer, line + 12);
            compared++;
        }
    }
    assert_true(compared > 50);
    free(line);
    (void)fclose(file);
    outcome_free(&outcome);
    /* The status is 1 for the cases with too many symbols to sample. */
    outputs(1, ", wrong: 0", NULL, "fuzz", "--count", "100", path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(check_fails_unless_every_claim_is_proved),
        cmocka_unit_test(check_finds_narrow_counterexamples),
        cmocka_unit_test(a_rival_is_held_to_its_answers),
        cmocka_unit_test(sampling_stays_within_the_limit_on_numbers),
        cmocka_unit_test(a_quotient_is_shared_under_an_equality),
        cmocka_unit_test(a_dividend_is_lowered_only_once),
        cmocka_unit_test(each_claim_is_an_obligation),
        cmocka_unit_test(a_guard_is_checked_outside_the_loops),
        cmocka_unit_test(an_explanation_names_only_the_facts_that_count),
        cmocka_unit_test(the_pitfalls_are_avoided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
