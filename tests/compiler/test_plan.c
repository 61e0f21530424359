/* Plans for a launch: split loops, placed values, reciprocals, and the tests of the variants. */
#include "support/check.h"

#include <string.h>

#include "support/trial.h"

/* ---- Textbook cases ---- */

static const sv_plan *plan_for(sv_context *ctx, const char *index, sv_plan_options options) {
    const sv_plan *plan = sv_plan_kernel(ctx, &(sv_access){SV_LOAD, sv_parse(ctx, index)}, 1, &options);
    assert_non_null(plan);
    return plan;
}

static void splits(const char *setup, const char *index, int64_t lanes, size_t count, const char *innermost) {
    sv_context *ctx = context_with(setup);
    sv_list sizes = plan_for(ctx, index, (sv_plan_options){.lanes = lanes})->loops->sizes;
    assert_int_equal(sizes.count, count);
    assert_string_equal(sv_print(ctx, sizes.items[count - 1]), innermost);
    sv_destroy(ctx);
}

static void loops_split_at_proved_divisors(void **state) {
    (void)state;
    splits("size h = 12; size d = 64; size p; var i < h*d", "p*(i // d) + i % d", 8, 2, "d");
    splits("size h = 12; size d = 4; size p; var i < h*d", "p*(i // d) + i % d", 8, 1, "h*d");
    splits("size n = 768; size d = 64; size p; var i < n", "p*(i // d) + i % d", 8, 1, "n");
    splits("size n; assume n % 7 == 0; var i < n; var k < 96", "97*(i % 7) + 9999*(i // 7) + k", 8, 3, "96");
}

static void a_vector_divides_once_and_has_one_mask(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 4096; size w = 64; size p = 80; var i < n");
    const char *index = "Where(i % w < p, p*(i // w), 0)";
    const sv_variant *fastest = plan_for(ctx, index, (sv_plan_options){.lanes = 4})->variants;
    assert_true(fastest->has_vectors && fastest->bits == 32);
    assert_int_equal(fastest->accesses[0].pattern, SV_LANES_UNIFORM);
    sv_guard_list guards;
    assert_true(sv_guards(ctx, 0, &guards) == SV_OK && guards.count == 0);
    sv_destroy(ctx);
}

static void a_square_has_32_bits_while_it_fits(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 64 in 1..; var i < n");
    const sv_plan *plan = plan_for(ctx, "i*i", (sv_plan_options){.lanes = 1});
    sv_expr *choice = sv_expand_definitions(ctx, plan->choice);
    for (int64_t n = 46341; n <= 46342; n++) {
        int64_t variant = -1;
        assert_int_equal(sv_evaluate(ctx, choice, &(sv_binding){sv_parse(ctx, "n"), n}, 1, &variant), SV_OK);
        assert_int_equal(plan->variants[variant].bits, n == 46341 ? 32 : 64);
    }
    sv_destroy(ctx);
}

static void a_sign_is_tested_only_if_the_example_has_it(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 9; size w = 7; var i < n");
    assert_string_equal(sv_print(ctx, sv_test_for_natural(ctx, sv_parse(ctx, "i + w"), NULL)), "True");
    assert_string_equal(sv_print(ctx, sv_test_for_natural(ctx, sv_parse(ctx, "i + w - 3"), NULL)), "w >= 3");
    assert_string_equal(sv_print(ctx, sv_test_for_natural(ctx, sv_parse(ctx, "i + w - 8"), NULL)), "False");
    sv_destroy(ctx);
}

static int64_t value_without_steps(sv_context *ctx, sv_expr *index, sv_expr *var) {
    sv_binding point[] = {
        {sv_parse(ctx, "m"), 4}, {sv_parse(ctx, "n"), 0}, {sv_parse(ctx, "p"), 3}, {var, 2}};
    int64_t value = -1;
    assert_int_equal(sv_evaluate(ctx, sv_expand_definitions(ctx, index), point, 4, &value), SV_OK);
    return value;
}

static void stores(const char *setup, const char *index, int64_t expected) {
    sv_context *ctx = context_with(setup);
    sv_access accesses[] = {{SV_LOAD, sv_parse(ctx, "r + x*p*p")}, {SV_REDUCTION, sv_parse(ctx, index)}};
    const sv_kernel *kernel = sv_simplify_kernel(ctx, accesses, 2, &(sv_fusion_options){.reduced = 1});
    assert_int_equal(value_without_steps(ctx, kernel->indices.items[1], kernel->nest->vars.items[0]),
                     expected);
    const sv_plan *plan = sv_plan_kernel(ctx, accesses, 2, &(sv_plan_options){.reduced = 1});
    const sv_variant *general = &plan->variants[plan->count - 1];
    assert_int_equal(value_without_steps(ctx, general->accesses[1].index, plan->loops->vars.items[0]),
                     expected);
    sv_destroy(ctx);
}

static void an_empty_reduction_stores_at_the_right_index(void **state) {
    (void)state;
    const char *loops = "size m; size n; size p; var x < m; var r < n";
    stores(loops, "x + p*p", 11);
    stores(loops, "x % (p*p)", 2);
    stores(loops, "x*Max(n, 1)", 2);
    stores(loops, "(n - 1 + x // 3) // p", -1);
    stores("size m; size n; size p; var x < m; var r < 8; mask r < n", "x*Max(n, 1)", 2);
}

/* tests/engine/rules/reciprocal.smt2 has the proof for every width. */
static void a_reciprocal_divides_every_number_of_a_short_type(void **state) {
    (void)state;
    enum { TOP = 1 << 11 };
    sv_context *ctx = context_with("size d");
    sv_expr *multiplier = sv_parse(ctx, "Reciprocal(d, 11)"), *next = sv_parse(ctx, "NextPow2(d)");
    for (int64_t d = 0; d < TOP; d++) {
        int64_t m = -1, power = 0, wrong = 0;
        sv_binding divisor = {sv_parse(ctx, "d"), d};
        assert_int_equal(sv_evaluate(ctx, multiplier, &divisor, 1, &m), SV_OK);
        assert_int_equal(sv_evaluate(ctx, next, &divisor, 1, &power), SV_OK);
        for (int64_t n = 0; n < TOP; n++)
            wrong += n * (TOP + m) / (TOP * power) != n / (d ? d : 1);
        assert_true(m >= 0 && m < TOP && wrong == 0);
    }
    sv_destroy(ctx);
}

/* ---- Random problems ---- */

typedef struct {
    Trial *trial;
    const sv_plan *plan;
    const sv_variant *variant;
    const Point *point;
} Step;

/* In the declared symbols. */
static sv_expr *written_out(Step step, sv_expr *part) {
    sv_context *ctx = step.trial->ctx;
    const sv_placed_value *values = step.variant->values;
    for (size_t i = step.variant->value_count; i-- > 0;)
        part = sv_substitute(ctx, part, &values[i].symbol, &values[i].value, 1);
    const sv_loops *loops = step.plan->loops;
    return sv_substitute(ctx, sv_expand_definitions(ctx, part), loops->vars.items, loops->new_values.items,
                         loops->vars.count);
}

/* Evaluates into `actual`, and gives the sign. */
static int run(Step step, sv_expr *part) {
    bool is_defined =
        oracle_evaluate(&step.trial->oracle, step.point, written_out(step, part), step.trial->actual);
    require(step.trial, is_defined, "a part of the plan is undefined");
    return mpz_sgn(step.trial->actual);
}

/* `claim` is about _a, _b, _c and _d. */
static void require_of(Step step, const char *claim, sv_list parts) {
    sv_context *ctx = step.trial->ctx;
    sv_expr *holes[] = {sv_parse(ctx, "_a"), sv_parse(ctx, "_b"), sv_parse(ctx, "_c"), sv_parse(ctx, "_d")};
    require(step.trial, run(step, sv_substitute(ctx, sv_parse(ctx, claim), holes, parts.items, parts.count)),
            claim);
}

#define PARTS(...)                                                                                           \
    ((sv_list){(sv_expr *[]){__VA_ARGS__}, sizeof((sv_expr *[]){__VA_ARGS__}) / sizeof(sv_expr *)})

static void check_value(Step step, const sv_placed_value *value) {
    sv_expr *dividend = sv_operand(value->value, 0);
    (void)run(step, value->value);
    if (value->is_unsigned)
        require_of(step, "_a >= 0 and _b > 0", PARTS(dividend, sv_operand(value->value, 1)));
    if (value->multiplier && step.variant->bits == 32)
        require_of(step, "_a*(2**31 + _b) >> 31 + _c == _d",
                   PARTS(dividend, value->multiplier, value->shift, value->value));
}

static void check_variant(Step step, sv_expr *index) {
    const sv_variant *variant = step.variant;
    for (size_t i = 0; i < variant->test.count; i++)
        if (!run(step, variant->test.items[i]))
            return;
    for (size_t i = 0; i < variant->value_count; i++)
        check_value(step, &variant->values[i]);
    for (size_t i = 0; i < step.plan->sizes.count; i++) {
        require_of(step, "0 <= _a < _b and _b % _c == 0",
                   PARTS(step.plan->loops->vars.items[i], step.plan->sizes.items[i],
                         sv_int(step.trial->ctx, variant->lanes[i])));
        require(step.trial, run(step, variant->masks.items[i]), "a mask hides a step");
    }
    const sv_placed_access *access = variant->accesses;
    require_of(step, "_a == _b", PARTS(access->index, index));
    if (access->start)
        require_of(step, "_a % _b == 0 and 0 <= _c < _b",
                   PARTS(access->start, sv_int(step.trial->ctx, access->alignment), access->lane));
    for (size_t i = 0; i <= variant->value_count && variant->bits == 32; i++) {
        (void)run(step, i < variant->value_count ? variant->values[i].value : access->index);
        require(step.trial, mpz_fits_sint_p(step.trial->actual), "a value passes 32 bits");
    }
}

static bool is_defined_at_all_points(Trial *trial, sv_expr *index) {
    for (int i = 0; i < trial->point_count; i++)
        if (!oracle_evaluate(&trial->oracle, &trial->points[i], index, trial->expected))
            return false;
    return true;
}

static bool check_plan(Trial *trial) {
    sv_expr *index = sv_mul(trial->ctx, trial->problem.query, sv_int(trial->ctx, 1));
    sv_plan_options options = {
        .lanes = 1 << trial->problem.seed % 3, .block = 4, .keeps_loops = trial->problem.seed % 2};
    const sv_plan *plan = sv_plan_kernel(trial->ctx, &(sv_access){SV_LOAD, index}, 1, &options);
    if (!plan || !is_defined_at_all_points(trial, index))
        return false;
    require(trial, plan->variants[plan->count - 1].test.count == 0, "the last variant has a test");
    for (int i = 0; i < trial->point_count; i++)
        for (size_t k = 0; k < plan->count; k++)
            check_variant((Step){trial, plan, &plan->variants[k], &trial->points[i]}, index);
    return plan->variants[0].value_count > 0;
}

static void each_variant_is_right_where_its_test_passes(void **state) {
    (void)state;
    run_trials(check_plan, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_split_at_proved_divisors),
        cmocka_unit_test(a_vector_divides_once_and_has_one_mask),
        cmocka_unit_test(a_square_has_32_bits_while_it_fits),
        cmocka_unit_test(a_sign_is_tested_only_if_the_example_has_it),
        cmocka_unit_test(an_empty_reduction_stores_at_the_right_index),
        cmocka_unit_test(a_reciprocal_divides_every_number_of_a_short_type),
        cmocka_unit_test(each_variant_is_right_where_its_test_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
