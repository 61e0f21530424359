/* Contexts on threads: side by side, and on small stacks. `make test-threads` runs this under TSan. */
#include "support/check.h"

#include <stdio.h>

#include "support/repeat.h"
#include "support/small_stack.h"
#include "support/workload.h"

static void *count_right_answers(void *count) {
    sv_context *ctx = sv_create(NULL);
    char answer[WORKLOAD_ANSWER_BYTES];
    for (int round = 0; round < 50; round++) {
        sv_reset(ctx);
        for (int step = 0; step < WORKLOAD_STEPS; step++)
            *(int *)count += workload_step(ctx, step, answer) && strcmp(answer, workload_answers[step]) == 0;
    }
    sv_destroy(ctx);
    sv_thread_cleanup();
    return NULL;
}

static void contexts_run_side_by_side(void **state) {
    (void)state;
    enum { THREADS = 4 };
    pthread_t threads[THREADS];
    int right[THREADS] = {0};
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_on_small_stack(count_right_answers, &right[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(right[i], 50 * WORKLOAD_STEPS);
    }
}

typedef struct {
    char *text;
    sv_status status;
} Ordeal;

static sv_expr *expr_or_sign(sv_context *ctx, sv_expr *expr) {
    return sv_is_condition(expr) ? expr : sv_compare(ctx, expr, SV_GE, sv_int(ctx, 0));
}

static void *ask_everything(void *argument) {
    Ordeal *ordeal = argument;
    sv_context *ctx = sv_create(&(sv_options){.speculate = true});
    sv_expr *var = sv_declare_var(ctx, "i", sv_declare_size(ctx, "n", 9, 1, SV_NONE));
    sv_expr *expr = sv_parse(ctx, ordeal->text);
    sv_expr *lo = NULL, *hi = NULL;
    sv_stride stride;
    sv_width width;
    sv_access load = {SV_LOAD, expr};
    bool answered = sv_print(ctx, sv_simplify(ctx, expr)) && sv_bounds(ctx, expr, &lo, &hi) == SV_OK &&
                    sv_stride_vars(ctx, expr, (sv_list){&var, 1}, &stride) == SV_OK &&
                    sv_simplify_kernel(ctx, &load, 1, NULL) && sv_fits_32_bits(ctx, expr, &width) == SV_OK &&
                    sv_print_as(ctx, expr, SV_C) &&
                    sv_check(ctx, expr_or_sign(ctx, expr), &(sv_check_options){.draws = 10}) &&
                    sv_smt_obligation(ctx, "deep", expr, expr, false);
    ordeal->status = answered ? SV_OK : sv_last_error(ctx)->status;
    sv_destroy(ctx);
    sv_thread_cleanup();
    return NULL;
}

static sv_status status_of(char *text) {
    Ordeal ordeal = {text, SV_OK};
    pthread_join(start_on_small_stack(ask_everything, &ordeal), NULL);
    free(text);
    return ordeal.status;
}

#define repeated_gives(status, ...) assert_int_equal(status_of(repeat_around(__VA_ARGS__)), status)

/* Near the limit an inner form may nest deeper than the input and be refused; at half of it, none is. */
static void survives_nesting(const char *before, const char *middle, const char *after, size_t levels_each) {
    size_t most = (SV_MAX_DEPTH - 4) / levels_each;
    sv_status status = status_of(repeat_around(before, middle, after, most));
    assert_true(status == SV_OK || status == SV_ERROR_LIMIT);
    repeated_gives(SV_OK, before, middle, after, most / 2);
}

static void the_deepest_input_fits_a_small_stack(void **state) {
    (void)state;
    survives_nesting("", "x + i", " % n % 1000003", 2);
    survives_nesting("(3*", "i", " + y) // 7", 3);
    survives_nesting("(", "i", " + y) % (n + 7)", 2);
    survives_nesting("y // (", "i", ")", 1);
    survives_nesting("y % (", "x", ")", 1);
    survives_nesting("Max(y, 1 + Min(x, ", "i", "))", 3);
    survives_nesting("Abs(", "x", " - i)", 2);
    survives_nesting("Where(x % 7 < y, i, 1 + ", "x", ")", 2);
    survives_nesting("Where(", "x", " % 3 < y, i, z)", 3);
    survives_nesting("x < i or (y < n and (", "z < 3", "))", 2);
    survives_nesting("Min((", "x", " + i) // m, m*(i + 2))", 3);
    survives_nesting("Min((", "i", " + i) // n, n*(i + 2))", 3);
    survives_nesting("-", "x", "", 1);
}

static void huge_input_is_answered_or_refused(void **state) {
    (void)state;
    repeated_gives(SV_ERROR_LIMIT, "(", "x", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "9", "9", "", 10000000);
    repeated_gives(SV_ERROR_LIMIT, "", "(a + b + c + d)**100000", "", 0);
    repeated_gives(SV_ERROR_LIMIT, "", "(a + b + c + d)**1000", "", 0);
    repeated_gives(SV_ERROR_LIMIT, "(", "x", "**200)", 3);
    repeated_gives(SV_OK, "", "(a + b + c + d)**200", "", 0);
    repeated_gives(SV_OK, "i + ", "x", "", 20000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contexts_run_side_by_side),
        cmocka_unit_test(the_deepest_input_fits_a_small_stack),
        cmocka_unit_test(huge_input_is_answered_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
