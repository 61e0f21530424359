/* `injective` and `covers` on seeded random layouts, against brute force. SIZEVARS_TEST_MULTIPLIER and
 * SIZEVARS_TEST_SEED are as in test_random.c. */
#include "support/check.h"

#include <stdlib.h>

#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/shrink.h"

enum { LAYOUTS = 150 };

static void verdicts_agree_with_brute_force(void **state) {
    (void)state;
    Verifier *verifier = malloc(sizeof *verifier);
    assert_non_null(verifier);
    verifier_init(verifier);
    sv_context *ctx = sv_create(NULL);
    uint64_t first = setting("SIZEVARS_TEST_SEED", 1),
             count = LAYOUTS * setting("SIZEVARS_TEST_MULTIPLIER", 1);
    uint64_t tested = 0, findings = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        Problem problem;
        sv_reset(ctx);
        generate_layout_problem(ctx, &verifier->oracle, seed, &problem);
        Finding finding = verify_problem(verifier, &problem);
        tested += finding.was_tested;
        if (finding.fault) {
            finding = shrink_problem(verifier, &problem, NULL);
            finding_write(&finding, &problem, stderr);
            findings++;
        }
    }
    sv_destroy(ctx);
    verifier_clear(verifier);
    free(verifier);
    assert_int_equal(findings, 0);
    assert_true(tested > 3 * count / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(verdicts_agree_with_brute_force)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sv_thread_cleanup();
    return failures;
}
