/* Running out of memory, and not running out of it. */
#include "support/check.h"

#include <gmp.h>
#include <stdlib.h>
#include <string.h>

#include "support/workload.h"

typedef struct {
    long calls, failing_call;
    long blocks, most_blocks;
} Heap;

static void *allocate(void *user, size_t size) {
    Heap *heap = user;
    if (++heap->calls == heap->failing_call)
        return NULL;
    if (++heap->blocks > heap->most_blocks)
        heap->most_blocks = heap->blocks;
    return malloc(size);
}

static void release(void *user, void *memory) {
    ((Heap *)user)->blocks--;
    free(memory);
}

static sv_context *context_on(Heap *heap, size_t max_bytes) {
    return sv_create(
        &(sv_options){.allocate = allocate, .release = release, .user = heap, .max_bytes = max_bytes});
}

/* The step that fails is run again in the same context, and every answer must be the usual one. */
static int failures_in_workload(sv_context *ctx) {
    int failures = 0;
    char answer[WORKLOAD_ANSWER_BYTES];
    for (int step = 0; step < WORKLOAD_STEPS; step++) {
        if (!workload_step(ctx, step, answer)) {
            failures++;
            assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_MEMORY);
            assert_true(workload_step(ctx, step, answer));
        }
        /* A precomputed size whose call failed has used up its name. */
        if (!failures || answer[0] != 'p')
            assert_string_equal(answer, workload_answers[step]);
    }
    return failures;
}

/* In the sanitized build each object is an allocation, so this fails every one of them. */
static void each_allocation_may_fail(void **state) {
    (void)state;
    for (long call = 1;; call++) {
        Heap heap = {.failing_call = call};
        sv_context *ctx = context_on(&heap, 0);
        int failures = ctx ? failures_in_workload(ctx) : 1;
        sv_destroy(ctx);
        assert_int_equal(heap.blocks, 0);
        assert_int_equal(failures, heap.calls >= call);
        if (heap.calls < call)
            break;
    }
    sv_thread_cleanup();
}

static void the_byte_limit_may_strike_anywhere(void **state) {
    (void)state;
    bool finished = false;
    for (size_t limit = 8; !finished; limit += 1000) {
        Heap heap = {0};
        sv_context *ctx = context_on(&heap, limit);
        char answer[WORKLOAD_ANSWER_BYTES];
        int step = 0;
        bool is_answered = true;
        while (step < WORKLOAD_STEPS && (is_answered = workload_step(ctx, step, answer)) &&
               strcmp(answer, workload_answers[step]) == 0)
            step++;
        finished = step == WORKLOAD_STEPS;
        /* Near the limit a query gives its best answer so far, and says so. */
        assert_true(finished ||
                    (is_answered ? sv_ran_out_of_fuel(ctx) : sv_last_error(ctx)->status == SV_ERROR_MEMORY));
        sv_destroy(ctx);
        assert_int_equal(heap.blocks, 0);
    }
    sv_thread_cleanup();
}

static void resets_hold_memory_flat(void **state) {
    (void)state;
#ifdef SV_CHECKED_ARENA
    const int queries = 5000;
#else
    const int queries = 1000000;
#endif
    Heap heap = {0};
    sv_context *ctx = context_on(&heap, 0);
    long early_peak = 0;
    for (int i = 0; i < queries; i++) {
        sv_reset(ctx);
        sv_expr *var = sv_declare_var(ctx, "i", sv_int(ctx, 100 + i));
        assert_ptr_equal(sv_simplify(ctx, sv_mod(ctx, var, sv_int(ctx, 200 + i))), var);
        early_peak = i < 100 ? heap.most_blocks : early_peak;
    }
    assert_int_equal(heap.most_blocks, early_peak);
    sv_destroy(ctx);
}

static void *refuse_gmp(size_t size) {
    fail_msg("GMP asks for %zu bytes, and would abort without them", size);
    return NULL;
}

static void the_longest_numbers_take_no_memory_from_gmp(void **state) {
    (void)state;
    mp_set_memory_functions(refuse_gmp, NULL, NULL);
    proves("let a = 3**20000; let b = 7**11000", "a*b // b == a and (a*b + 5) % a == 5");
    simplifies("int x; let a = 3**20000; let b = 7**11000", "a*b*x // (2*a*b)", "x // 2");
    sv_context *ctx = context_with("");
    const char *digits = sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "10**19000 - 1")));
    assert_ptr_equal(sv_simplify(ctx, sv_parse(ctx, digits)),
                     sv_simplify(ctx, sv_parse(ctx, "10**19000 - 1")));
    sv_destroy(ctx);
    mp_set_memory_functions(NULL, NULL, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_byte_limit_may_strike_anywhere),
        cmocka_unit_test(resets_hold_memory_flat),
        cmocka_unit_test(the_longest_numbers_take_no_memory_from_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
