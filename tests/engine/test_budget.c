/* The work of a query is bounded by its fuel, and follows the graph of an expression, not its tree. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

/* In a step, `K` stands for its number, and `J` for the one before. `q` and `d` are `p` and `c` one step
 * earlier. */
static const char *const number_steps[] = {"Where(p < K, p + 1, p // 2)",
                                           "Where(p + 1 >= n, p + 1 - n, p + 1)",
                                           "(p + p // 3) % 1000",
                                           "Min(p + K, 2*p)",
                                           "Max(p - K, q)",
                                           "(p*K + q) % n",
                                           "p ^ (p >> 3)",
                                           "Where(c, p, q + K)",
                                           "Where(p == 1, m, p)",
                                           "p + q",
                                           "Abs(p - q - K)",
                                           "p // m + p % m",
                                           "Where(m > K, p, p + 1)",
                                           "(p & q) + 1",
                                           "p // Max(q, 1)",
                                           "Where(p != 0, q // p, K)"};
static const char *const condition_steps[] = {"Where(c, i != K, n > K)",
                                              "(c and i != K) or (c and n > K)",
                                              "p < q + K or c",
                                              "not c or (c and p % 2 == 0)",
                                              "c and d",
                                              "(c or m > K) and (d or i < K)"};

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static int write_step(char *text, const char *step, int number) {
    int length = 0;
    for (; *step; step++)
        length += *step == 'K' || *step == 'J' ? sprintf(text + length, "%d", number - (*step == 'J'))
                                               : sprintf(text + length, "%c", *step);
    return length;
}

static void run_step(sv_context *ctx, const char *name, const char *earlier, const char *step, int number) {
    char text[200];
    int length = snprintf(text, sizeof text, "let z = %s\nlet %s = ", name, name);
    length += write_step(text + length, step, number);
    (void)sprintf(text + length, "\nlet %s = z", earlier);
    assert_int_equal(sv_run(ctx, text, NULL), SV_OK);
}

static sv_context *chain_of(const char *const steps[2], const char *condition_step, int depth, int64_t fuel) {
    sv_context *ctx = sv_create(&(sv_options){.fuel = fuel});
    assert_int_equal(
        sv_run(ctx,
               "size n in 1..\nsize m in 1..\nvar i < n\nlet p = i\nlet q = m\nlet c = i < 5\nlet d = m > 2",
               NULL),
        SV_OK);
    for (int k = 1; k <= depth; k++) {
        run_step(ctx, "p", "q", steps[k % 2], k);
        run_step(ctx, "c", "d", condition_step, k);
    }
    return ctx;
}

enum {
    SIMPLIFY,
    SIMPLIFY_CONDITION,
    PROVE,
    BOUNDS,
    FITS,
    LANES,
    PRINT,
    CHECK,
    INJECTIVE,
    COVERS,
    QUERY_COUNT
};

static bool is_answered(sv_context *ctx, int query) {
    sv_expr *p = sv_parse(ctx, "p"), *c = sv_parse(ctx, "c"), *lo, *hi;
    sv_check_options few = {.draws = 100};
    switch (query) {
    case SIMPLIFY: return sv_print(ctx, sv_simplify(ctx, p));
    case SIMPLIFY_CONDITION: return sv_print(ctx, sv_simplify(ctx, c));
    case PROVE: return sv_prove(ctx, c, &(sv_verdict){0}) == SV_OK;
    case BOUNDS: return sv_bounds(ctx, p, &lo, &hi) == SV_OK;
    case FITS: return sv_fits_32_bits(ctx, p, &(sv_width){0}) == SV_OK;
    case LANES: return sv_run(ctx, "lanes 4 i p", NULL) == SV_OK;
    case PRINT: return sv_print_as(ctx, p, SV_C) || sv_last_error(ctx)->status == SV_ERROR_LIMIT;
    case CHECK: return sv_check(ctx, c, &few);
    case INJECTIVE: return sv_check_injective(ctx, (sv_list){&p, 1}, &few);
    default: return sv_check_covers(ctx, p, sv_parse(ctx, "n"), &few);
    }
}

/* The budget is that of the header, and the pass that is under way when it ends. SIZEVARS_DEEP_CHAINS asks
 * for more chains. */
static void no_query_on_a_deep_chain_passes_its_budget(void **state) {
    (void)state;
    enum { FUEL = 40000, DEPTH = 44, LAST_PASS = 20000 };
    for (unsigned chain = 0; chain < setting("SIZEVARS_DEEP_CHAINS", 40); chain++) {
        unsigned seed = chain;
        const char *steps[] = {number_steps[rand_r(&seed) % COUNT_OF(number_steps)],
                               number_steps[rand_r(&seed) % COUNT_OF(number_steps)]};
        sv_context *ctx = chain_of(steps, condition_steps[rand_r(&seed) % COUNT_OF(condition_steps)],
                                   4 + rand_r(&seed) % DEPTH, FUEL);
        for (int query = 0; query < QUERY_COUNT; query++) {
            uint64_t before = sv_work_done(ctx);
            if (!is_answered(ctx, query))
                fail_msg("chain %u, query %d: %s", chain, query, sv_last_error(ctx)->message);
            uint64_t work = sv_work_done(ctx) - before;
            if (work > (uint64_t)FUEL * (query >= CHECK ? SV_CLAIM_GRANTS : SV_MOST_GRANTS) + LAST_PASS)
                fail_msg("chain %u, query %d: %llu terms of work", chain, query, (unsigned long long)work);
        }
        sv_destroy(ctx);
    }
}

static void a_long_ring_buffer_is_checked(void **state) {
    (void)state;
    sv_context *ctx = chain_of((const char *[]){number_steps[1], number_steps[1]}, "c", 30, 0);
    assert_int_equal(sv_check(ctx, sv_parse(ctx, "p < 0"), NULL)->verdict, SV_REFUTED);
    assert_int_equal(sv_check(ctx, sv_parse(ctx, "0 <= p < n"), NULL)->verdict, SV_PROVED);
    sv_destroy(ctx);
}

/* Each is at twice the depth at which it once took minutes. */
static void deep_chains_take_little_memory(void **state) {
    (void)state;
    static const struct {
        const char *start, *step, *query;
        int depth;
    } chains[] = {
        {"size n in 1..\nvar i < n\nlet p = i", "let p = Where(p < K, p + 1, p // 2)", "p", 32},
        {"size n\nvar i < n\nlet c = i < 5", "let c = Where(c, i != K, n > K)", "prove c", 60},
        {"size n = 64 in 1..\nvar i < n\nlet c = i < 5", "let c = (c and i != K) or (c and n > K)", "prove c",
         48},
        {"size n\ninput y0 [n]", "size nK\ninput xK [nK]\ntensor yK = broadcast_any(yJ, xK)", "", 40},
    };
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        char text[4000];
        int length = sprintf(text, "%s\n", chains[i].start);
        for (int k = 1; k <= chains[i].depth; k++) {
            length += write_step(text + length, chains[i].step, k);
            text[length++] = '\n';
        }
        (void)sprintf(text + length, "%s", chains[i].query);
        sv_context *ctx = sv_create(&(sv_options){.max_bytes = 100 << 20});
        assert_int_equal(sv_run(ctx, text, &(sv_run_options){.compacts = true}), SV_OK);
        sv_destroy(ctx);
    }
}

static void a_formula_that_doubles_is_refused(void **state) {
    (void)state;
    sv_context *ctx = context_with("let f(x) = (x + 1) // 2");
    sv_status status = SV_OK;
    for (int k = 1; k < 30 && status == SV_OK; k++) {
        char text[100];
        (void)snprintf(text, sizeof text, "let f(x) = f(x) + f(x + %d)", 1 << k);
        status = sv_run(ctx, text, NULL);
    }
    assert_int_equal(status, SV_ERROR_LIMIT);
    sv_destroy(ctx);
}

static sv_verdict verdict_with(int64_t fuel, const char *condition, bool *is_held_back) {
    sv_context *ctx = sv_create(&(sv_options){.fuel = fuel});
    sv_verdict verdict = SV_UNKNOWN;
    assert_int_equal(sv_run(ctx, "size k in 0..20\nsize n\nvar i < 2**k\nvar j < n", NULL), SV_OK);
    assert_int_equal(sv_prove(ctx, sv_parse(ctx, condition), &verdict), SV_OK);
    *is_held_back = sv_ran_out_of_fuel(ctx);
    sv_destroy(ctx);
    return verdict;
}

static void the_flag_says_that_more_fuel_could_help(void **state) {
    (void)state;
    bool is_held_back = false;
    assert_int_equal(verdict_with(20, "((j << k) | i) >> k == j", &is_held_back), SV_UNKNOWN);
    assert_true(is_held_back);
    assert_int_equal(verdict_with(0, "((j << k) | i) >> k == j", &is_held_back), SV_PROVED);
    assert_false(is_held_back);
    assert_int_equal(verdict_with(0, "i*j < n + 7", &is_held_back), SV_UNKNOWN);
    assert_false(is_held_back);
}

static void *cancel(void *ctx) {
    sv_cancel(ctx);
    return NULL;
}

/* The claim is true, and with this fuel the search would go on for hours. */
static void another_thread_cancels_a_query(void **state) {
    (void)state;
    sv_context *ctx = sv_create(&(sv_options){.fuel = INT64_C(1) << 40});
    assert_int_equal(sv_run(ctx, "size a in 1..10000\nsize b in 1..10000\nsize c in 1..10000", NULL), SV_OK);
    sv_expr *claim = sv_parse(ctx, "a**3 + b**3 != c**3");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel, ctx), 0);
    assert_int_equal(sv_check(ctx, claim, NULL)->verdict, SV_UNKNOWN);
    pthread_join(thread, NULL);
    assert_true(sv_ran_out_of_fuel(ctx));
    sv_resume(ctx);
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "a % 10001"))), "a");
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_query_on_a_deep_chain_passes_its_budget),
        cmocka_unit_test(a_long_ring_buffer_is_checked),
        cmocka_unit_test(deep_chains_take_little_memory),
        cmocka_unit_test(a_formula_that_doubles_is_refused),
        cmocka_unit_test(the_flag_says_that_more_fuel_could_help),
        cmocka_unit_test(another_thread_cancels_a_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
