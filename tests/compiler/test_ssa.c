/* Machine arithmetic, values, and the cheapest code. */
#include "support/check.h"

#include "sizevars_ssa.h"

static int64_t value_of(sv_context *ctx, sv_expr *expr) {
    int64_t value = 0;
    assert_int_equal(sv_evaluate(ctx, expr, NULL, 0, &value), SV_OK);
    return value;
}

static bool is_proved(sv_context *ctx, sv_expr *condition) {
    sv_verdict verdict = SV_UNKNOWN;
    assert_int_equal(sv_prove(ctx, condition, &verdict), SV_OK);
    return verdict == SV_PROVED;
}

static sv_expr *is(sv_context *ctx, sv_expr *a, sv_kind relation, sv_expr *b) {
    return sv_build(ctx, relation, (sv_expr *[]){a, b}, 2);
}

static const sv_value *loop_to(sv_context *ctx, sv_expr *end) {
    return sv_declare_loop(ctx, sv_int(ctx, 0), end, sv_int(ctx, 1), 64, NULL);
}

static const sv_code *code_for(sv_context *ctx, sv_expr *formula) {
    return sv_cheapest_code(ctx, (sv_list){&formula, 1}, 64, (sv_values){0});
}

static void the_builders_compute_as_the_machine_does(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    for (int a = INT8_MIN; a <= INT8_MAX; a += 5)
        for (int b = INT8_MIN; b <= INT8_MAX; b += 3) {
            sv_expr *x = sv_int(ctx, a), *y = sv_int(ctx, b);
            assert_int_equal(value_of(ctx, sv_wrap(ctx, sv_mul(ctx, x, y), 8)), (int8_t)(a * b));
            assert_int_equal(value_of(ctx, sv_unsigned(ctx, x, 8)), (uint8_t)a);
            assert_int_equal(value_of(ctx, sv_truncdiv(ctx, x, y)), a / b);
            assert_int_equal(value_of(ctx, sv_truncmod(ctx, x, y)), a % b);
            assert_int_equal(value_of(ctx, sv_udiv(ctx, x, y, 8)), (int8_t)((uint8_t)a / (uint8_t)b));
            assert_int_equal(value_of(ctx, sv_urem(ctx, x, y, 8)), (int8_t)((uint8_t)a % (uint8_t)b));
        }
    assert_null(sv_wrap(ctx, sv_int(ctx, 1), 0));
    assert_null(sv_wrap(ctx, sv_int(ctx, 1), 65));
    sv_destroy(ctx);
}

static void a_wrap_is_dropped_only_where_the_facts_rule_it_out(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *n = sv_declare_value(ctx, SV_ANY_NUMBER, 32, NULL)->expr, *one = sv_int(ctx, 1);
    const sv_value *after = sv_define_value(ctx, sv_wrap(ctx, sv_add(ctx, n, one), 32), 32, NULL);
    assert_false(is_proved(ctx, is(ctx, after->expr, SV_GT, n)));
    sv_expr *i = sv_declare_loop(ctx, sv_int(ctx, 0), n, one, 32, NULL)->expr;
    const sv_value *next = sv_define_value(ctx, sv_wrap(ctx, sv_add(ctx, i, one), 32), 32, NULL);
    assert_true(is_proved(ctx, is(ctx, next->expr, SV_GT, i)));
    sv_destroy(ctx);
}

static void a_loop_has_a_start_and_a_step(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *i = sv_declare_loop(ctx, sv_int(ctx, -3), sv_int(ctx, 20), sv_int(ctx, 8), 64, NULL)->expr;
    assert_true(is_proved(ctx, is(ctx, i, SV_LE, sv_int(ctx, 13))));
    assert_false(is_proved(ctx, is(ctx, i, SV_LT, sv_int(ctx, 13))));
    assert_false(is_proved(ctx, is(ctx, i, SV_GT, sv_int(ctx, -3))));
    sv_destroy(ctx);
}

static void the_increment_of_a_loop_may_wrap(void **state) {
    (void)state;
    const struct {
        int64_t end, step;
        int bits;
        bool may_wrap;
    } loops[] = {{120, 100, 8, true},
                 {28, 100, 8, false},
                 {29, 100, 8, true},
                 {INT32_MAX, 4, 32, true},
                 {INT32_MAX, 1, 32, false},
                 {INT64_MAX, 4096, 64, false},
                 {INT64_MAX, INT64_C(1) << 60, 64, true}};
    for (size_t k = 0; k < sizeof loops / sizeof *loops; k++) {
        sv_context *ctx = context_with("");
        sv_expr *zero = sv_int(ctx, 0), *end = sv_int(ctx, loops[k].end), *step = sv_int(ctx, loops[k].step);
        sv_expr *i = sv_declare_loop(ctx, zero, end, step, loops[k].bits, NULL)->expr;
        assert_int_equal(is_proved(ctx, is(ctx, i, SV_GE, zero)), !loops[k].may_wrap);
        assert_true(is_proved(ctx, is(ctx, i, SV_LT, end)));
        sv_destroy(ctx);
    }
}

static void several_results_come_from_the_values_in_scope(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *n = sv_declare_value(ctx, SV_NATURAL_NUMBER, 64, NULL)->expr;
    const sv_value *row = loop_to(ctx, n), *column = loop_to(ctx, n);
    sv_expr *flat = sv_add(ctx, sv_mul(ctx, row->expr, n), column->expr);
    sv_expr *digits[] = {sv_truncdiv(ctx, flat, n), sv_truncmod(ctx, flat, n)};
    const sv_code *code = sv_cheapest_code(ctx, (sv_list){digits, 2}, 64, (sv_values){0});
    assert_true(code->is_cheaper);
    assert_ptr_equal(code->results[0]->value, row);
    assert_ptr_equal(code->results[1]->value, column);
    sv_destroy(ctx);
}

static void a_value_is_used_until_it_is_erased_or_its_scope_ends(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *n = sv_declare_value(ctx, SV_NATURAL_NUMBER, 64, NULL)->expr;
    sv_expr *third = sv_floordiv(ctx, n, sv_int(ctx, 3));
    assert_false(code_for(ctx, third)->is_cheaper);
    sv_push(ctx);
    const sv_value *inner = sv_define_value(ctx, third, 64, NULL);
    assert_ptr_equal(code_for(ctx, third)->results[0]->value, inner);
    sv_pop(ctx);
    assert_false(code_for(ctx, third)->is_cheaper);
    assert_int_equal(sv_erase_value(ctx, sv_define_value(ctx, third, 64, NULL)), SV_OK);
    assert_false(code_for(ctx, third)->is_cheaper);
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_builders_compute_as_the_machine_does),
        cmocka_unit_test(a_wrap_is_dropped_only_where_the_facts_rule_it_out),
        cmocka_unit_test(a_loop_has_a_start_and_a_step),
        cmocka_unit_test(the_increment_of_a_loop_may_wrap),
        cmocka_unit_test(several_results_come_from_the_values_in_scope),
        cmocka_unit_test(a_value_is_used_until_it_is_erased_or_its_scope_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
