/* The contract in sizevars.h, call by call. */
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define API_TEST(test) cmocka_unit_test_setup_teardown(test, create_context, destroy_context)
#define assert_prints(ctx, expr, expected) assert_string_equal(text_or_error(ctx, expr), expected)
/* For a call that returns a pointer. */
#define assert_fails(ctx, call, expected)                                                                    \
    do {                                                                                                     \
        assert_null(call);                                                                                   \
        assert_int_equal(sv_last_error(ctx)->status, expected);                                              \
    } while (0)

static int create_context(void **state) {
    *state = sv_create(NULL);
    return !*state;
}

static int destroy_context(void **state) {
    sv_destroy(*state);
    sv_thread_cleanup();
    return 0;
}

static const char *text_or_error(sv_context *ctx, sv_expr *expr) {
    const char *text = sv_print(ctx, expr);
    return text ? text : sv_last_error(ctx)->message;
}

static sv_expr *simplified(sv_context *ctx, const char *text) {
    return sv_simplify(ctx, sv_parse(ctx, text));
}

static sv_verdict verdict_on(sv_context *ctx, const char *condition) {
    sv_verdict verdict = SV_UNKNOWN;
    assert_int_equal(sv_prove(ctx, sv_parse(ctx, condition), &verdict), SV_OK);
    return verdict;
}

static sv_status assume(sv_context *ctx, const char *condition) {
    return sv_assume(ctx, sv_parse(ctx, condition));
}

/* The value at a = -7, b = 2. */
static int64_t value_of(sv_context *ctx, sv_expr *expr) {
    sv_binding bindings[] = {{sv_symbol(ctx, "a"), -7}, {sv_symbol(ctx, "b"), 2}};
    int64_t value = 0;
    assert_int_equal(sv_evaluate(ctx, expr, bindings, 2, &value), SV_OK);
    return value;
}

static void a_new_context_has_no_error(void **state) {
    assert_string_equal(sv_version(), SV_VERSION);
    assert_int_equal(sv_last_error(*state)->status, SV_OK);
    assert_non_null(sv_last_error(*state)->message);
    sv_destroy(NULL);
}

static void builders_compute_as_python_does(void **state) {
    sv_context *ctx = *state;
    sv_expr *a = sv_symbol(ctx, "a"), *b = sv_symbol(ctx, "b");
    assert_int_equal(value_of(ctx, sv_add(ctx, a, b)), -5);
    assert_int_equal(value_of(ctx, sv_sub(ctx, a, b)), -9);
    assert_int_equal(value_of(ctx, sv_mul(ctx, a, b)), -14);
    assert_int_equal(value_of(ctx, sv_neg(ctx, a)), 7);
    assert_int_equal(value_of(ctx, sv_floordiv(ctx, a, b)), -4);
    assert_int_equal(value_of(ctx, sv_ceildiv(ctx, a, b)), -3);
    assert_int_equal(value_of(ctx, sv_mod(ctx, a, b)), 1);
    assert_int_equal(value_of(ctx, sv_mod(ctx, b, a)), -5);
    assert_int_equal(value_of(ctx, sv_modular_indexing(ctx, a, b, sv_int(ctx, 3))), 2);
    assert_int_equal(value_of(ctx, sv_min(ctx, a, b)), -7);
    assert_int_equal(value_of(ctx, sv_max(ctx, a, b)), 2);
    assert_int_equal(value_of(ctx, sv_abs(ctx, a)), 7);
    assert_int_equal(value_of(ctx, sv_build(ctx, SV_POW, (sv_expr *[]){a, sv_int(ctx, 3)}, 2)), -343);
    assert_int_equal(value_of(ctx, sv_build(ctx, SV_ADD, (sv_expr *[]){a, b, b}, 3)), -3);
}

static void conditions_count_as_one_or_zero(void **state) {
    sv_context *ctx = *state;
    sv_expr *a = sv_symbol(ctx, "a"), *b = sv_symbol(ctx, "b");
    sv_expr *yes = sv_compare(ctx, a, SV_LT, b), *no = sv_compare(ctx, a, SV_GE, b);
    assert_int_equal(value_of(ctx, sv_and(ctx, yes, no)), 0);
    assert_int_equal(value_of(ctx, sv_or(ctx, no, yes)), 1);
    assert_int_equal(value_of(ctx, sv_not(ctx, no)), 1);
    assert_int_equal(value_of(ctx, sv_where(ctx, no, a, b)), 2);
    assert_int_equal(value_of(ctx, sv_add(ctx, yes, sv_bool(ctx, true))), 2);
}

static void expressions_built_alike_are_one_pointer(void **state) {
    sv_context *ctx = *state;
    sv_expr *a = sv_symbol(ctx, "a");
    assert_ptr_equal(sv_floordiv(ctx, a, sv_int(ctx, 4)), sv_parse(ctx, "FloorDiv(a, 4)"));
    assert_ptr_equal(sv_build(ctx, SV_ADD, &a, 1), a);
    assert_ptr_not_equal(sv_parse(ctx, "a + b"), sv_parse(ctx, "b + a"));
}

static void builders_refuse_what_makes_no_sense(void **state) {
    sv_context *ctx = *state;
    sv_expr *a = sv_symbol(ctx, "a");
    assert_fails(ctx, sv_symbol(ctx, ""), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_symbol(ctx, "1a"), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_symbol(ctx, "a b"), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_symbol(ctx, "and"), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_not(ctx, a), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_where(ctx, a, a, a), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_compare(ctx, a, SV_ADD, a), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_build(ctx, SV_SYMBOL, &a, 1), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_build(ctx, SV_MOD, &a, 1), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_build(ctx, SV_ADD, &a, 0), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_build(ctx, SV_POW, (sv_expr *[]){a, a}, 2), SV_ERROR_ARGUMENT);
}

static void nesting_past_the_limit_is_refused(void **state) {
    sv_context *ctx = *state;
    sv_expr *expr = sv_symbol(ctx, "a");
    for (int depth = 1; depth < SV_MAX_DEPTH; depth++)
        expr = sv_floordiv(ctx, expr, sv_symbol(ctx, "b"));
    assert_non_null(expr);
    assert_fails(ctx, sv_abs(ctx, sv_abs(ctx, expr)), SV_ERROR_LIMIT);
}

static void expressions_can_be_taken_apart(void **state) {
    sv_context *ctx = *state;
    sv_expr *comparison = sv_parse(ctx, "a < 12");
    assert_int_equal(sv_kind_of(comparison), SV_LT);
    assert_true(sv_is_condition(comparison));
    assert_int_equal(sv_operand_count(comparison), 2);
    assert_null(sv_operand(comparison, 2));
    assert_null(sv_symbol_name(comparison));
    assert_string_equal(sv_symbol_name(sv_operand(comparison, 0)), "a");
    assert_false(sv_is_condition(sv_operand(comparison, 0)));

    int64_t value = 0;
    assert_true(sv_int_value(sv_int(ctx, INT64_MIN), &value) && value == INT64_MIN);
    assert_true(sv_int_value(sv_int(ctx, INT64_MAX), &value) && value == INT64_MAX);
    assert_false(sv_int_value(sv_parse(ctx, "9223372036854775808"), &value));
    assert_false(sv_int_value(comparison, &value));
}

static void any_remainder_matches_as_modular_indexing(void **state) {
    sv_context *ctx = *state;
    sv_expr *base = NULL, *divisor = NULL, *modulus = NULL;
    assert_true(sv_match_modular_indexing(sv_parse(ctx, "a // 4 % b"), &base, &divisor, &modulus));
    assert_prints(ctx, base, "a");
    assert_prints(ctx, divisor, "4");
    assert_prints(ctx, modulus, "b");
    assert_true(sv_match_modular_indexing(sv_parse(ctx, "a % b"), &base, &divisor, &modulus));
    assert_null(divisor);
    assert_false(sv_match_modular_indexing(sv_parse(ctx, "a // b"), &base, &divisor, &modulus));
}

static void null_is_inspected_as_false(void **state) {
    (void)state;
    int64_t value = 0;
    sv_expr *part = NULL;
    assert_int_equal(sv_kind_of(NULL), SV_FALSE);
    assert_true(sv_is_condition(NULL));
    assert_int_equal(sv_operand_count(NULL), 0);
    assert_null(sv_operand(NULL, 0));
    assert_null(sv_symbol_name(NULL));
    assert_false(sv_int_value(NULL, &value));
    assert_false(sv_match_modular_indexing(NULL, &part, &part, &part));
}

static void null_passes_through_and_keeps_the_first_reason(void **state) {
    sv_context *ctx = *state;
    sv_expr *a = sv_symbol(ctx, "a"), *yes = sv_bool(ctx, true);
    sv_expr *(*const binary[])(sv_context *, sv_expr *, sv_expr *) = {
        sv_add, sv_sub, sv_mul, sv_floordiv, sv_ceildiv, sv_mod, sv_min, sv_max, sv_and, sv_or};
    sv_expr *(*const unary[])(sv_context *, sv_expr *) = {sv_neg, sv_abs, sv_not, sv_simplify};
    for (size_t i = 0; i < sizeof binary / sizeof *binary; i++) {
        assert_fails(ctx, binary[i](ctx, sv_parse(ctx, "a +"), yes), SV_ERROR_SYNTAX);
        assert_fails(ctx, binary[i](ctx, yes, sv_parse(ctx, "a +")), SV_ERROR_SYNTAX);
    }
    for (size_t i = 0; i < sizeof unary / sizeof *unary; i++)
        assert_fails(ctx, unary[i](ctx, sv_parse(ctx, "a +")), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_modular_indexing(ctx, a, sv_parse(ctx, "a +"), a), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_where(ctx, yes, a, sv_parse(ctx, "a +")), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_compare(ctx, sv_parse(ctx, "a +"), SV_EQ, a), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_substitute(ctx, a, &a, (sv_expr *[]){sv_parse(ctx, "a +")}, 1), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_declare_var(ctx, "i", sv_parse(ctx, "a +")), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_print(ctx, sv_parse(ctx, "a +")), SV_ERROR_SYNTAX);

    sv_verdict verdict = SV_PROVED;
    assert_int_equal(sv_prove(ctx, sv_parse(ctx, "a +"), &verdict), SV_ERROR_SYNTAX);
    assert_int_equal(verdict, SV_UNKNOWN);
    assert_int_equal(sv_is_multiple_of(ctx, a, sv_parse(ctx, "a +"), &verdict), SV_ERROR_SYNTAX);
    assert_int_equal(sv_assume(ctx, sv_parse(ctx, "a +")), SV_ERROR_SYNTAX);
    assert_int_equal(sv_bounds(ctx, sv_parse(ctx, "a +"), &a, &yes), SV_ERROR_SYNTAX);
    assert_int_equal(sv_sign(ctx, sv_parse(ctx, "a +"), &(unsigned){0}), SV_ERROR_SYNTAX);
    assert_int_equal(sv_cost_of(ctx, (sv_expr *[]){sv_parse(ctx, "a +")}, 1, &(sv_cost){0}), SV_ERROR_SYNTAX);
    assert_int_equal(sv_symbols_of(ctx, sv_parse(ctx, "a +"), &(sv_list){0}), SV_ERROR_SYNTAX);
    assert_int_equal(sv_evaluate(ctx, sv_parse(ctx, "a +"), NULL, 0, &(int64_t){0}), SV_ERROR_SYNTAX);
    assert_int_equal(sv_declaration_of(ctx, sv_parse(ctx, "a +"), &(sv_declaration){0}), SV_ERROR_SYNTAX);
}

static void an_old_error_is_not_given_for_a_new_call(void **state) {
    sv_context *ctx = *state;
    assert_fails(ctx, sv_parse(ctx, "a +"), SV_ERROR_SYNTAX);
    assert_fails(ctx, sv_neg(ctx, NULL), SV_ERROR_ARGUMENT);
    assert_int_equal(sv_assume(ctx, sv_bool(ctx, false)), SV_ERROR_CONTRADICTION);
    assert_fails(ctx, sv_simplify(ctx, NULL), SV_ERROR_ARGUMENT);

    sv_expr *lo = NULL, *hi = NULL;
    assert_null(sv_parse(ctx, "a +"));
    assert_int_equal(sv_bounds(ctx, sv_symbol(ctx, "a"), &lo, &hi), SV_OK);
    assert_fails(ctx, sv_print(ctx, hi), SV_ERROR_ARGUMENT);
}

static void a_bound_that_failed_is_not_an_open_end(void **state) {
    sv_context *ctx = *state;
    assert_fails(ctx, sv_declare(ctx, "n", &(sv_declaration){.most = sv_given(sv_parse(ctx, "4 +"))}),
                 SV_ERROR_SYNTAX);
    assert_non_null(sv_declare(ctx, "n", &(sv_declaration){.most = sv_given(sv_parse(ctx, "4"))}));
    assert_prints(ctx, sv_simplify(ctx, sv_parse(ctx, "n // 5")), "0");
}

/* A new field takes its room from SV_SPARE. These sizes change only with the version of the shared library.
 */
static void structs_keep_their_sizes(void **state) {
    (void)state;
    if (sizeof(void *) != 8)
        skip();
    const size_t sizes[] = {sizeof(sv_options),          sizeof(sv_declaration),    sizeof(sv_step),
                            sizeof(sv_explanation),      sizeof(sv_stride),         sizeof(sv_fusion_options),
                            sizeof(sv_check_options),    sizeof(sv_width),          sizeof(sv_inverse),
                            sizeof(sv_prologue_options), sizeof(sv_argument_shape), sizeof(sv_result_shape),
                            sizeof(sv_run_options)};
    const size_t released[] = {80, 120, 72, 64, 56, 48, 56, 64, 56, 56, 72, 80, 176};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        assert_int_equal(sizes[i], released[i]);
}

static void options_of_a_later_version_are_refused(void **state) {
    sv_context *ctx = *state;
    assert_null(sv_create(&(sv_options){.spare[3] = 1}));
    assert_fails(ctx, sv_declare(ctx, "n", &(sv_declaration){.spare[0] = 1}), SV_ERROR_ARGUMENT);
    assert_fails(ctx, sv_simplify_loops(ctx, (sv_list){0}, &(sv_fusion_options){.spare[1] = 1}),
                 SV_ERROR_ARGUMENT);
    assert_int_equal(sv_run(ctx, "1", &(sv_run_options){.spare[2] = 1}), SV_ERROR_ARGUMENT);
}

static void cost_counts_each_quotient_once(void **state) {
    sv_context *ctx = *state;
    sv_list exprs = {0};
    sv_cost cost = {0};
    assert_int_equal(sv_parse_list(ctx, "a // 4, a % 4, Max(a // 4, b)", &exprs), SV_OK);
    assert_int_equal(exprs.count, 3);
    assert_int_equal(sv_cost_of(ctx, exprs.items, exprs.count, &cost), SV_OK);
    assert_int_equal(cost.hard, 2);
    assert_int_equal(cost.operations, 3);
}

static void symbols_are_listed_as_written(void **state) {
    sv_context *ctx = *state;
    sv_list symbols = {0};
    assert_int_equal(sv_symbols_of(ctx, sv_parse(ctx, "z*a + z // 2"), &symbols), SV_OK);
    assert_int_equal(symbols.count, 2);
    assert_prints(ctx, symbols.items[0], "z");
    assert_prints(ctx, symbols.items[1], "a");
}

static void substitution_is_simultaneous(void **state) {
    sv_context *ctx = *state;
    sv_expr *from[] = {sv_symbol(ctx, "a"), sv_symbol(ctx, "b"), sv_parse(ctx, "a % 3")};
    sv_expr *to[] = {from[1], from[0], sv_int(ctx, 0)};
    assert_ptr_equal(sv_substitute(ctx, sv_parse(ctx, "Max(a // b, a % 3)"), from, to, 3),
                     sv_parse(ctx, "Max(b // a, 0)"));
}

static void evaluation_is_exact_or_fails(void **state) {
    sv_context *ctx = *state;
    assert_int_equal(value_of(ctx, sv_parse(ctx, "b**100 // b**98")), 4);
    assert_int_equal(value_of(ctx, sv_parse(ctx, "Where(b == 2, 5, a // (b - 2))")), 5);
    sv_binding two = {sv_symbol(ctx, "b"), 2};
    int64_t value = 0;
    assert_int_equal(sv_evaluate(ctx, sv_parse(ctx, "a + b"), &two, 1, &value), SV_ERROR_ARGUMENT);
    assert_int_equal(sv_evaluate(ctx, sv_parse(ctx, "1 // (b - 2)"), &two, 1, &value), SV_ERROR_DIVISION);
    assert_int_equal(sv_evaluate(ctx, sv_parse(ctx, "b**63"), &two, 1, &value), SV_ERROR_LIMIT);
}

static void errors_point_at_their_cause(void **state) {
    sv_context *ctx = *state;
    assert_fails(ctx, sv_parse(ctx, "ab / 2"), SV_ERROR_SYNTAX);
    assert_int_equal(sv_last_error(ctx)->offset, 3);
    assert_non_null(sv_parse(ctx, "ab // 2"));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_SYNTAX);

    assert_fails(ctx, simplified(ctx, "c + a % (b - b)"), SV_ERROR_DIVISION);
    assert_non_null(sv_last_error(ctx)->culprit);
    assert_int_equal(sv_locate(ctx, "c + Abs(a)", sv_parse(ctx, "Abs(a)")), 4);
    assert_int_equal(sv_locate(ctx, "c + Abs(a)", sv_symbol(ctx, "z")), 0);
}

static void declarations_can_be_read_back(void **state) {
    sv_context *ctx = *state;
    sv_expr *size = sv_declare_size(ctx, "s", 64, 2, SV_NONE);
    sv_declaration found = {0};
    assert_int_equal(sv_declaration_of(ctx, size, &found), SV_OK);
    assert_true(found.kind == SV_SIZE_SYMBOL && found.example.value == sv_int(ctx, 64));
    assert_true(found.least.value == sv_int(ctx, 2) && !found.most.value && !found.extent);
    assert_int_equal(sv_declaration_of(ctx, sv_declare_var(ctx, "i", size), &found), SV_OK);
    assert_true(found.kind == SV_LOOP_SYMBOL && found.extent == size);
    assert_int_equal(sv_declaration_of(ctx, sv_symbol(ctx, "free"), &found), SV_OK);
    assert_true(found.kind == SV_INT_SYMBOL && !found.least.value && !found.most.value);

    char origin[] = "model.py:7";
    sv_expr *loaded = sv_declare(ctx, "n", &(sv_declaration){.kind = SV_INT_SYMBOL, .origin = origin});
    memset(origin, 0, sizeof origin);
    assert_int_equal(sv_declaration_of(ctx, loaded, &found), SV_OK);
    assert_string_equal(found.origin, "model.py:7");
}

static void a_hint_is_not_a_fact(void **state) {
    assert_non_null(sv_declare_size(*state, "s", 64, 2, SV_NONE));
    assert_int_equal(verdict_on(*state, "s == 64"), SV_UNKNOWN);
    assert_int_equal(verdict_on(*state, "s >= 2"), SV_PROVED);
}

static void a_failed_declaration_declares_nothing(void **state) {
    sv_context *ctx = *state;
    assert_fails(ctx, sv_declare_int(ctx, "n", 5, 4), SV_ERROR_CONTRADICTION);
    assert_null(sv_declare_size(ctx, "n", 1, 2, 8));
    assert_null(sv_declare_var(ctx, "n", sv_int(ctx, -1)));
    assert_int_equal(verdict_on(ctx, "n >= 0"), SV_UNKNOWN);
    assert_non_null(sv_declare_int(ctx, "n", -8, 8));
    assert_fails(ctx, sv_declare_int(ctx, "n", 0, 1), SV_ERROR_ARGUMENT);
    assert_int_equal(verdict_on(ctx, "n >= 0"), SV_UNKNOWN);

    assert_int_equal(assume(ctx, "late > 0"), SV_OK);
    assert_fails(ctx, sv_declare_int(ctx, "late", 0, 9), SV_ERROR_ARGUMENT);
}

static void a_failed_fact_leaves_no_part_behind(void **state) {
    sv_context *ctx = *state;
    sv_declare_int(ctx, "n", 0, 9);
    assert_int_equal(assume(ctx, "a > 0 and n > 9"), SV_ERROR_CONTRADICTION);
    assert_int_equal(verdict_on(ctx, "a > 0"), SV_UNKNOWN);
    assert_int_equal(assume(ctx, "n + 1"), SV_ERROR_ARGUMENT);
}

static void cached_answers_go_with_their_facts(void **state) {
    sv_context *ctx = *state;
    sv_declare_int(ctx, "n", 0, SV_NONE);
    sv_expr *remainder = sv_parse(ctx, "n % 8");
    assert_ptr_equal(sv_simplify(ctx, remainder), remainder);
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_int_equal(assume(ctx, "n < 8"), SV_OK);
    assert_prints(ctx, sv_simplify(ctx, remainder), "n");
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_int_equal(assume(ctx, "n == 3"), SV_OK);
    assert_prints(ctx, sv_simplify(ctx, remainder), "3");
    assert_int_equal(sv_pop(ctx), SV_OK);
    assert_prints(ctx, sv_simplify(ctx, remainder), "n");
    assert_int_equal(verdict_on(ctx, "n < 8"), SV_PROVED);
    assert_int_equal(sv_pop(ctx), SV_OK);
    assert_ptr_equal(sv_simplify(ctx, remainder), remainder);
    assert_int_equal(assume(ctx, "n >= 8"), SV_OK);
    assert_int_equal(verdict_on(ctx, "n < 8"), SV_REFUTED);
    assert_int_equal(sv_pop(ctx), SV_ERROR_ARGUMENT);
}

static void a_loop_is_known_to_run_only_inside_it(void **state) {
    sv_context *ctx = *state;
    sv_expr *size = sv_declare_size(ctx, "s", SV_NONE, 0, SV_NONE);
    sv_push(ctx);
    sv_declare_var(ctx, "i", size);
    assert_int_equal(verdict_on(ctx, "s >= 1 and i >= 0"), SV_PROVED);
    sv_pop(ctx);
    assert_int_equal(verdict_on(ctx, "s >= 1"), SV_UNKNOWN);
    assert_int_equal(verdict_on(ctx, "i >= 0"), SV_UNKNOWN);
    assert_non_null(sv_declare_int(ctx, "i", -4, -1));
    assert_int_equal(verdict_on(ctx, "i >= 0"), SV_REFUTED);
}

static void a_divisor_is_non_zero_only_in_its_own_query(void **state) {
    sv_context *ctx = *state;
    sv_declare_size(ctx, "s", SV_NONE, 0, SV_NONE);
    assert_prints(ctx, simplified(ctx, "a*s // s"), "a");
    assert_int_equal(verdict_on(ctx, "s > 0"), SV_UNKNOWN);
}

static void a_reset_forgets_facts_and_scopes(void **state) {
    sv_context *ctx = *state;
    sv_push(ctx);
    sv_declare_int(ctx, "n", 0, 7);
    assert_int_equal(verdict_on(ctx, "n < 8"), SV_PROVED);
    sv_reset(ctx);
    assert_int_equal(verdict_on(ctx, "n < 8"), SV_UNKNOWN);
    assert_int_equal(sv_pop(ctx), SV_ERROR_ARGUMENT);
}

static void contexts_share_nothing(void **state) {
    sv_context *other = context_with("int n in 0..7");
    assert_int_equal(verdict_on(other, "n < 8"), SV_PROVED);
    assert_int_equal(verdict_on(*state, "n < 8"), SV_UNKNOWN);
    sv_destroy(other);
}

static void bounds_may_be_open_or_huge(void **state) {
    (void)state;
    has_bounds("var i < 6; var j < 32", "32*i + j", "0..191");
    has_bounds("size s = 8 in 2..", "-s", "..-2");
    has_bounds("", "a", "..");
    has_bounds("int n in -1..1", "n * 2**64", "-18446744073709551616..18446744073709551616");
}

static unsigned signs_of(sv_context *ctx, const char *text) {
    unsigned signs = 0;
    assert_int_equal(sv_sign(ctx, sv_parse(ctx, text), &signs), SV_OK);
    return signs;
}

static void signs_are_those_not_ruled_out(void **state) {
    sv_context *ctx = *state;
    sv_declare_var(ctx, "i", sv_declare_size(ctx, "s", SV_NONE, 0, SV_NONE));
    assert_int_equal(signs_of(ctx, "i - s"), SV_NEGATIVE);
    assert_int_equal(signs_of(ctx, "i // s"), SV_ZERO);
    assert_int_equal(signs_of(ctx, "i*s"), SV_ZERO | SV_POSITIVE);
    assert_int_equal(signs_of(ctx, "a"), SV_NEGATIVE | SV_ZERO | SV_POSITIVE);
}

static void has_congruence(sv_context *ctx, const char *text, int64_t modulus, int64_t residue) {
    sv_expr *found[2];
    assert_int_equal(sv_congruence(ctx, sv_parse(ctx, text), &found[0], &found[1]), SV_OK);
    assert_ptr_equal(found[0], sv_int(ctx, modulus));
    assert_ptr_equal(found[1], sv_int(ctx, residue));
}

static void a_congruence_follows_from_the_meaning_of_the_facts(void **state) {
    sv_context *ctx = *state;
    has_congruence(ctx, "a", 1, 0);
    has_congruence(ctx, "6*a + 9*b - 1", 3, 2);
    has_congruence(ctx, "a*(a + 1)", 2, 0);
    assert_int_equal(assume(ctx, "4*(a // 2 // 2) == a and (a + 1) % 3 == 0"), SV_OK);
    has_congruence(ctx, "a", 12, 8);
    assert_int_equal(assume(ctx, "0 <= a < 20"), SV_OK);
    has_congruence(ctx, "a", 0, 8);
}

static void has_lowest_terms(sv_context *ctx, const char *const *texts, size_t count, const char *expected) {
    sv_expr *given[8];
    for (size_t i = 0; i < count; i++)
        given[i] = sv_parse(ctx, texts[i]);
    sv_requirements found;
    assert_int_equal(sv_lowest_terms(ctx, given, count, &found), SV_OK);
    char text[256] = "";
    for (size_t i = 0; i < found.count; i++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), "%zu: %s; ", found.items[i].source,
                       sv_print(ctx, found.items[i].condition));
    assert_string_equal(text, expected);
}

static void conditions_come_into_lowest_terms(void **state) {
    sv_context *ctx = *state;
    sv_declare_size(ctx, "n", SV_NONE, 0, SV_NONE);
    sv_declare_size(ctx, "m", SV_NONE, 0, SV_NONE);
    has_lowest_terms(ctx, NULL, 0, "");
    has_lowest_terms(ctx, (const char *[]){"n % 2 == 0", "n // 2 % 2 == 0 and n > 1", "n < 100", "n < 2**70"},
                     4, "1: n % 4 == 0; 1: n >= 4; 2: n <= 96; ");
    has_lowest_terms(ctx, (const char *[]){"n <= m + 1", "n <= m"}, 2, "1: n <= m; ");
    has_lowest_terms(ctx, (const char *[]){"n % (m - n) != m - n"}, 1, "0: n % (m - n) != m - n; ");
}

static sv_verdict is_multiple(sv_context *ctx, const char *text, const char *divisor) {
    sv_verdict verdict = SV_UNKNOWN;
    assert_int_equal(sv_is_multiple_of(ctx, sv_parse(ctx, text), sv_parse(ctx, divisor), &verdict), SV_OK);
    return verdict;
}

static void multiples_are_proved_or_refuted(void **state) {
    sv_context *ctx = *state;
    assert_int_equal(is_multiple(ctx, "a*b + a", "b + 1"), SV_PROVED);
    assert_int_equal(is_multiple(ctx, "4*a + 2", "4"), SV_REFUTED);
    assert_int_equal(is_multiple(ctx, "a", "4"), SV_UNKNOWN);
    assert_int_equal(assume(ctx, "a % 8 == 0"), SV_OK);
    assert_int_equal(is_multiple(ctx, "a", "4"), SV_PROVED);
    sv_verdict verdict = SV_PROVED;
    assert_int_equal(sv_is_multiple_of(ctx, sv_int(ctx, 4), sv_int(ctx, 0), &verdict), SV_ERROR_DIVISION);
}

typedef struct {
    size_t allocated, released;
    bool is_exhausted;
} Heap;

static void *heap_allocate(void *user, size_t size) {
    Heap *heap = user;
    heap->allocated += !heap->is_exhausted;
    return heap->is_exhausted ? NULL : malloc(size);
}

static void heap_release(void *user, void *memory) {
    ((Heap *)user)->released += memory != NULL;
    free(memory);
}

static void fill_memory(sv_context *ctx) {
    int64_t value = 0;
    while (value < 1000000 && sv_int(ctx, value))
        value++;
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_MEMORY);
}

static void a_failing_allocator_is_survived(void **state) {
    (void)state;
    Heap heap = {.is_exhausted = true};
    sv_options options = {.allocate = heap_allocate, .release = heap_release, .user = &heap};
    assert_null(sv_create(&options));
    heap.is_exhausted = false;
    sv_context *ctx = sv_create(&options);
    heap.is_exhausted = true;
    fill_memory(ctx);
    heap.is_exhausted = false;
    assert_prints(ctx, simplified(ctx, "a % 4 + 4*(a // 4)"), "a");
    sv_destroy(ctx);
    assert_true(heap.allocated > 0);
    assert_int_equal(heap.released, heap.allocated);
}

static void a_reset_recovers_from_the_byte_limit(void **state) {
    (void)state;
    sv_context *ctx = sv_create(&(sv_options){.max_bytes = 1 << 20});
    fill_memory(ctx);
    sv_reset(ctx);
    assert_prints(ctx, simplified(ctx, "a % 4 + 4*(a // 4)"), "a");
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        API_TEST(a_new_context_has_no_error),
        API_TEST(builders_compute_as_python_does),
        API_TEST(conditions_count_as_one_or_zero),
        API_TEST(expressions_built_alike_are_one_pointer),
        API_TEST(builders_refuse_what_makes_no_sense),
        API_TEST(nesting_past_the_limit_is_refused),
        API_TEST(expressions_can_be_taken_apart),
        API_TEST(any_remainder_matches_as_modular_indexing),
        API_TEST(null_is_inspected_as_false),
        API_TEST(null_passes_through_and_keeps_the_first_reason),
        API_TEST(an_old_error_is_not_given_for_a_new_call),
        API_TEST(a_bound_that_failed_is_not_an_open_end),
        API_TEST(structs_keep_their_sizes),
        API_TEST(options_of_a_later_version_are_refused),
        API_TEST(cost_counts_each_quotient_once),
        API_TEST(symbols_are_listed_as_written),
        API_TEST(substitution_is_simultaneous),
        API_TEST(evaluation_is_exact_or_fails),
        API_TEST(errors_point_at_their_cause),
        API_TEST(declarations_can_be_read_back),
        API_TEST(a_hint_is_not_a_fact),
        API_TEST(a_failed_declaration_declares_nothing),
        API_TEST(a_failed_fact_leaves_no_part_behind),
        API_TEST(cached_answers_go_with_their_facts),
        API_TEST(a_loop_is_known_to_run_only_inside_it),
        API_TEST(a_divisor_is_non_zero_only_in_its_own_query),
        API_TEST(a_reset_forgets_facts_and_scopes),
        API_TEST(contexts_share_nothing),
        API_TEST(bounds_may_be_open_or_huge),
        API_TEST(signs_are_those_not_ruled_out),
        API_TEST(a_congruence_follows_from_the_meaning_of_the_facts),
        API_TEST(conditions_come_into_lowest_terms),
        API_TEST(multiples_are_proved_or_refuted),
        API_TEST(a_failing_allocator_is_survived),
        API_TEST(a_reset_recovers_from_the_byte_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
