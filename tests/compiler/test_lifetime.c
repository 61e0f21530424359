/* What outlives a scope, a fusion and a compaction. */
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

#include "support/command.h"

static void assert_prints(sv_context *ctx, sv_expr *expr, const char *expected) {
    const char *text = sv_print(ctx, expr);
    assert_string_equal(text ? text : sv_last_error(ctx)->message, expected);
}

/* ---- Scopes ---- */

static void guards_last_as_long_as_their_sizes(void **state) {
    (void)state;
    replies_with("size n = 8; push; var i < n; guard n % 4 == 0; pop; recheck n = 7; n % 2",
                 "true  # guards [n % 4 == 0]\nfalse: n % 4 == 0 (<-e>:4)\n0\n");
    replies_with("size n = 8; size u; push; push; size k = 3; guard k < n; assert u > n; pop; pop; guards",
                 "true  # guards [k < n]\n[n < u (<-e>:7)]\n");
    replies_with("size n = 8; push; guard n > 4; pop rollback; guards; prove n > 4",
                 "true  # guards [n >= 5]\n[]\nunknown\n");
}

static void a_guard_does_not_end_with_the_facts_that_shaped_it(void **state) {
    (void)state;
    replies_with("size n = 8; push; size k = 4; assume n == 2*k; guard n % 4 == 0; pop; recheck n = 6",
                 "true  # guards [k % 2 == 0]\nfalse: n % 4 == 0 (<-e>:5)\n");
    replies_with(
        "size n = 8; guard n > 4; push; size k = 7; guard k > 6; guard n > k; pop; guards",
        "true  # guards [n >= 5]\ntrue  # guards [k >= 7]\ntrue  # guards [k < n]\n[n >= 5 (<-e>:2)]\n");
}

static void the_prologue_has_what_closed_scopes_need(void **state) {
    (void)state;
    Outcome outcome = command_run(
        (Command){.arguments = ARGUMENTS("prologue", "--lang", "python", "-"),
                  .input = "size n = 8\nsize m = 2\ninput x [n, m]\npush\nvar i < 9\nassume m > 0\n"
                           "guard n % 4 == 0\nkernel i + n // m\npop\n"});
    assert_non_null(strstr(outcome.out, "if n % 4 != 0:"));
    assert_non_null(strstr(outcome.out, "ps0 = n // max(m, 1)"));
    outcome_free(&outcome);
}

static void hints_that_break_a_fact_decide_nothing(void **state) {
    (void)state;
    is_refused_with("size n = 3; size m = 5; assume n == m; guard m > 4", "they break the fact `n == m`");
    is_refused_with("size n = 3; size u; assume u < n - 5; guard n > 20", "they break the fact `u < n - 5`");
    is_refused_with("size n = 3; size m = 5; size u; assume u == n; assume u == m; guard m > 4",
                    "they break the fact");
    is_refused_with("size n = 3; var i < 9; assume n > 3 and i < n; guard i < n % 7", "they break the fact");
    is_refused_with("size n = 6; assume n % 4 == 0; input x [n]; tensor y = view(x, [-1, 3])",
                    "they break the fact");
    replies_with("size n = 3; push; assume n > 9; guard n > 4; pop; guard n > 4",
                 "true\nfalse  # guards [n < 5]\n");
}

/* ---- Fused loops ---- */

static void a_fused_variable_has_its_own_range(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n; var i < n; var j < 4");
    sv_expr *formula = sv_parse(ctx, "(4*i + j) % 8");
    const sv_nest *nest = sv_simplify_loops(ctx, (sv_list){&formula, 1}, NULL);
    sv_expr *index = nest->indices.items[0];
    sv_expr *j = sv_symbol(ctx, "j");
    assert_prints(ctx, sv_simplify(ctx, index), "j % 8");
    assert_prints(ctx, sv_simplify(ctx, sv_floordiv(ctx, nest->vars.items[0], sv_parse(ctx, "4*n"))), "0");
    sv_width width;
    assert_int_equal(sv_fits_32_bits(ctx, sv_mul(ctx, sv_int(ctx, 1000), nest->vars.items[0]), &width),
                     SV_OK);
    assert_false(width.fits);

    sv_lane_pattern pattern;
    assert_int_equal(sv_lanes(ctx, index, j, 16, &pattern), SV_OK);
    assert_int_equal(pattern, SV_LANES_UNKNOWN);
    assert_int_equal(sv_lanes(ctx, index, j, 8, &pattern), SV_OK);
    assert_int_equal(pattern, SV_LANES_CONTIGUOUS);
    int64_t value = 0;
    assert_int_equal(sv_evaluate(ctx, index, &(sv_binding){j, 13}, 1, &value), SV_OK);
    assert_int_equal(value, 5);

    assert_int_equal(sv_lanes(ctx, index, sv_symbol(ctx, "i"), 8, &pattern), SV_ERROR_ARGUMENT);
    assert_null(sv_simplify(ctx, sv_add(ctx, index, j)));
    assert_null(sv_print(ctx, sv_add(ctx, index, j)));
    assert_null(sv_simplify_loops(ctx, nest->indices, NULL));
    sv_destroy(ctx);
}

static void an_entered_nest_gives_the_names_their_new_meaning(void **state) {
    (void)state;
    replies_with("size n; var i < n; var j < 4; enter loops (4*i + j) % 8; j % 8; fits32 1000*j; i; strides "
                 "2*j; pop; j % 8",
                 "groups [[i, j]] sizes [4*n] indices [j % 8]\nj % 8\nunknown\nj // 4\nvars [j] strides [2] "
                 "offset 0\nj\n");
    replies_with("var i < 64; enter kernel i // 2, 3*(i // 2); bounds tmp0; lanes 2 i tmp0; pop; bounds tmp0",
                 "groups [[i]] sizes [64] indices [tmp0, 3*tmp0] precomputed [] temporaries [tmp0 = i // "
                 "2]\n0..31\nuniform\n..\n");
    replies_with("var i < 3; var j < 4; enter loops 4*i + j; injective j % 9",
                 "groups [[i, j]] sizes [12] indices [j]\n"
                 "refuted at [i = 0, j = 0] and [i = 2, j = 9]: collision at [0]\n");
    replies_with("enter; enter - 1; rollback", "enter\nenter - 1\nrollback\n");
}

static void a_nest_is_entered_only_from_its_own_loops(void **state) {
    (void)state;
    sv_context *ctx = context_with("var i < 3");
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_non_null(sv_declare_var(ctx, "j", sv_int(ctx, 4)));
    const sv_nest *nest = sv_simplify_loops(ctx, (sv_list){NULL, 0}, NULL);
    assert_int_equal(sv_pop(ctx), SV_OK);
    assert_non_null(sv_declare_var(ctx, "j", sv_int(ctx, 2)));
    assert_int_equal(sv_enter_nest(ctx, nest), SV_ERROR_ARGUMENT);
    assert_prints(ctx, sv_simplify(ctx, sv_mod(ctx, nest->vars.items[0], sv_int(ctx, 8))), "j % 8");
    sv_destroy(ctx);
}

/* ---- Contexts ---- */

static void another_contexts_expression_is_refused(void **state) {
    (void)state;
    sv_context *mine = context_with("var i < 4");
    sv_context *other = context_with("var i < 400");
    const char *const texts[] = {"i // 4", "i", "7", "True"};
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++) {
        assert_non_null(sv_parse(mine, texts[k]));
        assert_prints(mine, sv_simplify(mine, sv_parse(other, texts[k])),
                      "the expression belongs to another context");
    }
    assert_null(sv_declare(mine, "n", &(sv_declaration){.least.value = sv_int(other, 3)}));
    sv_destroy(mine);
    sv_destroy(other);
}

static void compaction_keeps_all_that_is_live(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 8 in 1..99999999999999999999; size m = 12; assume m > 2");
    sv_list sizes;
    assert_int_equal(sv_operator(ctx, "f(Tensor x) -> Tensor"), SV_OK);
    assert_int_equal(sv_parse_list(ctx, "n, m", &sizes), SV_OK);
    const sv_tensor *turned = sv_transpose(ctx, sv_input(ctx, "x", sizes, NULL), 0, 1);
    assert_non_null(sv_name_tensor(ctx, "y", sv_flatten(ctx, turned, 0, 1)));
    assert_int_equal(sv_operator_output(ctx, &(sv_result_shape){.is_broadcast = true, .dtype = "int64"}),
                     SV_OK);
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_non_null(sv_declare_var(ctx, "i", sv_parse(ctx, "n")));
    assert_non_null(sv_declare_var(ctx, "j", sv_parse(ctx, "m")));
    assert_int_equal(sv_guard_true(ctx, sv_parse(ctx, "m % 4 == 0")), SV_OK);
    assert_non_null(sv_lookup_precomputed_size(ctx, sv_parse(ctx, "n*m + 1")));
    sv_expr *flat = sv_parse(ctx, "m*i + j");
    assert_int_equal(sv_enter_nest(ctx, sv_simplify_loops(ctx, (sv_list){&flat, 1}, NULL)), SV_OK);
    for (int k = 0; k < 20000; k++)
        assert_non_null(sv_simplify(ctx, sv_mod(ctx, sv_symbol(ctx, "j"), sv_int(ctx, k + 1))));

    const sv_prologue_options python = {.language = SV_PYTHON};
    char *before = strdup(sv_prologue(ctx, &python));
    size_t held = sv_bytes_held(ctx);
    assert_int_equal(sv_compact(ctx), SV_OK);
    assert_true(sv_bytes_held(ctx) < held / 20);
    assert_string_equal(sv_prologue(ctx, &python), before);
    assert_prints(ctx, sv_simplify(ctx, sv_parse(ctx, "y[j] + j // (ps0 - 1) + m % 2")),
                  "j // n + m*(j % n)");
    assert_int_equal(sv_pop(ctx) | sv_pop(ctx), SV_OK);
    assert_int_equal(sv_compact(ctx), SV_OK);
    assert_prints(ctx, sv_simplify(ctx, sv_parse(ctx, "ps0 - n*m + m % 4")), "1");
    assert_int_equal(sv_pop(ctx), SV_ERROR_ARGUMENT);
    free(before);
    sv_destroy(ctx);
}

static void an_extent_is_checked_after_its_scope(void **state) {
    (void)state;
    const char *scope =
        "size n = 8\ninput x [n]\npush\nvar i < n - 2\nvar j < n - 2\nkernel i*(n - 2) + j\npop\n";
    Outcome outcome =
        command_run((Command){.arguments = ARGUMENTS("prologue", "--lang", "python", "-"), .input = scope});
    assert_non_null(strstr(outcome.out, "if n - 2 < 0:"));
    outcome_free(&outcome);
    replies_with("size n = 8; push; var i < n - 2; pop; recheck n = 1", "false: n - 2 >= 0 (<-e>:3)\n");
    replies_with("size n = 8; push; var i < n - 2; pop rollback; recheck n = 1", "true\n");
}

static void a_recheck_computes_the_precomputed_sizes(void **state) {
    (void)state;
    replies_with(
        "size n = 4; size m = 4; var i < 8; kernel i*(n*m); assume ps0 <= 100; recheck n = 50, m = 50",
        "groups [[i]] sizes [8] indices [ps0*i] precomputed [ps0 = n*m] temporaries []\nfalse: ps0 <= 100\n");
}

static void hints_must_leave_room_for_a_size_without_one(void **state) {
    (void)state;
    is_refused_with("size n = 8; size u; assume n + u == 2; guard n > 1", "they break the fact `n + u == 2`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_extent_is_checked_after_its_scope),
        cmocka_unit_test(a_recheck_computes_the_precomputed_sizes),
        cmocka_unit_test(hints_must_leave_room_for_a_size_without_one),
        cmocka_unit_test(guards_last_as_long_as_their_sizes),
        cmocka_unit_test(a_guard_does_not_end_with_the_facts_that_shaped_it),
        cmocka_unit_test(the_prologue_has_what_closed_scopes_need),
        cmocka_unit_test(hints_that_break_a_fact_decide_nothing),
        cmocka_unit_test(a_fused_variable_has_its_own_range),
        cmocka_unit_test(an_entered_nest_gives_the_names_their_new_meaning),
        cmocka_unit_test(a_nest_is_entered_only_from_its_own_loops),
        cmocka_unit_test(another_contexts_expression_is_refused),
        cmocka_unit_test(compaction_keeps_all_that_is_live),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
