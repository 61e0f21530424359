/* Random problems, against the fuzzer's oracle. SIZEVARS_TEST_MULTIPLIER=N runs N times as many. */
#ifndef SV_TESTS_SUPPORT_TRIAL_H
#define SV_TESTS_SUPPORT_TRIAL_H

#include "support/check.h"

#include <stdlib.h>

#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/sample.h"

enum { PROBLEMS = 1000, POINTS = 12 };

typedef struct {
    sv_context *ctx;
    Problem problem;
    Oracle oracle;
    Point points[POINTS];
    int point_count;
    mpz_t expected, actual;
} Trial;

static inline void require(Trial *trial, bool holds, const char *what) {
    if (holds)
        return;
    problem_write(&trial->problem, stderr);
    fail_msg("%s", what);
}

/* `check` returns whether the problem put an answer to the test; one in `odds` must. */
static inline void run_trials(bool (*check)(Trial *), uint64_t odds) {
    const char *multiplier = getenv("SIZEVARS_TEST_MULTIPLIER");
    uint64_t count = PROBLEMS * (multiplier && *multiplier ? strtoull(multiplier, NULL, 10) : 1);
    uint64_t tested = 0;
    Trial trial = {.ctx = sv_create(NULL)};
    oracle_init(&trial.oracle);
    mpz_inits(trial.expected, trial.actual, NULL);
    for (int i = 0; i < POINTS; i++)
        point_init(&trial.points[i]);
    for (uint64_t seed = 1; seed <= count; seed++) {
        sv_expr *refused = NULL;
        sv_reset(trial.ctx);
        generate_problem(trial.ctx, &trial.oracle, seed, &trial.problem);
        trial.point_count = sample_points(&trial.oracle, trial.points, POINTS);
        tested += problem_load(&trial.problem, &refused) == SV_OK && check(&trial);
    }
    for (int i = 0; i < POINTS; i++)
        point_clear(&trial.points[i]);
    mpz_clears(trial.expected, trial.actual, NULL);
    oracle_clear(&trial.oracle);
    sv_destroy(trial.ctx);
    sv_thread_cleanup();
    assert_true(tested >= count / odds);
}

static inline sv_expr *with_definitions(sv_context *ctx, sv_expr *expr, sv_definitions definitions) {
    for (size_t i = definitions.count; i-- > 0;)
        expr = sv_substitute(ctx, expr, &definitions.items[i].symbol, &definitions.items[i].value, 1);
    return expr;
}

/* Whether `expr`, which is defined, is computed in 32 bits. */
static inline bool stays_in_32_bits(Trial *trial, const Point *point, sv_expr *expr) {
    sv_kind kind = sv_kind_of(expr);
    sv_expr *partial = sv_operand(expr, 0);
    for (size_t i = 0; i < sv_operand_count(expr); i++) {
        sv_expr *operand = sv_operand(expr, i);
        if (i > 0 && (kind == SV_WHERE || kind == SV_AND || kind == SV_OR)) {
            oracle_evaluate(&trial->oracle, point, partial, trial->actual);
            if ((mpz_sgn(trial->actual) != 0) != (kind == SV_WHERE ? i == 1 : kind == SV_AND))
                continue;
        }
        bool is_subtracted = kind == SV_ADD && i > 0 && sv_kind_of(operand) == SV_NEG;
        if (!stays_in_32_bits(trial, point, is_subtracted ? sv_operand(operand, 0) : operand))
            return false;
        if (i > 0 && (kind == SV_ADD || kind == SV_MUL || kind == SV_AND || kind == SV_OR)) {
            partial = sv_build(trial->ctx, kind, (sv_expr *[]){partial, operand}, 2);
            if (oracle_evaluate(&trial->oracle, point, partial, trial->actual) &&
                !mpz_fits_sint_p(trial->actual))
                return false;
        }
    }
    return oracle_evaluate(&trial->oracle, point, expr, trial->actual) && mpz_fits_sint_p(trial->actual);
}

#endif
