/* Tensors, through the statements and the C API. tests/torch/test_views.py holds random chains against
 * PyTorch. */
#include "support/check.h"

#include <string.h>

#include "support/command.h"

#define SIZES "size n = 8 in 2..\nsize m = 6 in 2..\ninput x [n, m]\n"
#define TRANSPOSED SIZES "tensor t = transpose(x, 0, 1)\n"

static Outcome run_problem(const char *problem) {
    return command_run((Command){.arguments = ARGUMENTS("simplify", "-"), .input = problem});
}

/* The last lines of the output are `expected`. */
static void answers(const char *problem, const char *expected) {
    Outcome outcome = run_problem(problem);
    assert_string_equal(outcome.err, "");
    size_t length = strlen(outcome.out);
    assert_string_equal(outcome.out + (length > strlen(expected) ? length - strlen(expected) : 0), expected);
    outcome_free(&outcome);
}

static void refuses(const char *problem, const char *message) {
    Outcome outcome = run_problem(problem);
    if (!strstr(outcome.err, message))
        fail_msg("expected `%s` in `%s`", message, outcome.err);
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
}

static sv_list parsed(sv_context *ctx, const char *text) {
    sv_list list;
    assert_int_equal(sv_parse_list(ctx, text, &list), SV_OK);
    return list;
}

static void views_need_no_guard_where_a_formula_serves(void **state) {
    (void)state;
    answers("size n = 8\nsize m = 6\ninput x [n, m]\ntensor v = view(x, [m, n])\nlayout v",
            "v [m, n]\nsizes [m, n] strides [Max(n, 1), 1] offset 0 copy false\n");
    answers(SIZES "tensor v = slice(x, -1, 1, 9223372036854775807, 2)\nlayout v",
            "v [n, m // 2]\nsizes [n, m // 2] strides [m, 2] offset 1 copy false\n");
    answers(SIZES "tensor v = slice(x, 0, 0, 5, 1)", "v [Min(n, 5), m]\n");
    answers(SIZES "tensor v = diagonal(x, 0, 0, 1)", "v [Min(n, m)]\n");
    answers("size n = 8 in 2..\nsize a = 4\ninput x [n, 4] strides [a, 1]\ntensor v = view(x, [n, 2, -1])",
            "v [n, 2, 2]\n");
}

static void views_guard_what_they_cannot_prove(void **state) {
    (void)state;
    answers(SIZES "tensor v = view(x, [4, -1])", "  # guards [(n*m) % 4 == 0]\n");
    answers(SIZES "tensor v = select(x, 0, 3)", "v [m]  # guards [n >= 4]\n");
    answers(SIZES "size k = 6\ninput y [k]\ntensor z = broadcast(x, y)", "z [n, m]  # guards [m == k]\n");
}

static void elements_are_read_through_copies(void **state) {
    (void)state;
    answers(TRANSPOSED "tensor f = flatten(t, 0, 1)\nlayout f\nvar i < m\nvar j < n\nf[n*i + j]",
            "sizes [n*m] strides [1] offset 0 copy true\ni + m*j\n");
    answers("input x [4]\ntensor s = select(x, 0, -1)\ns[] + x[x[2]]", "5\n");
}

static void sizes_without_hints_take_the_general_path(void **state) {
    (void)state;
    answers("size u\ninput x [u, 3]\ntensor t = transpose(x, 0, 1)\ntensor f = flatten(t, 0, 1)\nlayout f",
            "f [3*u]\nsizes [3*u] strides [1] offset 0 copy true\n");
    answers("size u\ninput x [u]\ntensor s = squeeze(x, 0)", "s [u]  # guards [u != 1]\n");
}

#define NO_HINT "size u\ninput x [u, 3]\ntensor t = transpose(x, 0, 1)\ntensor f = flatten(t, 0, 1)\n"

/* At u = 1, PyTorch's f is a view of x. */
static void nothing_rests_on_a_copy_that_may_be_a_view(void **state) {
    (void)state;
    refuses(NO_HINT "tensor s = slice(f, 0, 0, 2, 1)\ntensor a = as_strided(s, [1], [1], 0)",
            "whether it is in a copy depends on a size with no hint");
    refuses(NO_HINT "invert f x[0, 0]", "whether it is a copy depends on a size with no hint");
    answers(NO_HINT "tensor v = view(f, [3, u])\ntensor w = view(v, [3*u])", "w [3*u]\n");
    answers("size u in 2..\ninput x [u, 3]\ntensor t = transpose(x, 0, 1)\ntensor f = flatten(t, 0, 1)\n"
            "tensor a = as_strided(f, [2], [1], 0)\na[1]",
            "3\n");
}

/* At u = 1, PyTorch's r has the strides [1, 3], and it refuses to flatten that with `view`. */
#define MAY_BE_PERMUTED                                                                                      \
    "size u\ninput x [u, 2, 3]\ntensor p = permute(x, [2, 0, 1])\ntensor r = reshape(p, [3*u, 2])\n"

static void a_view_must_exist_whether_or_not_a_reshape_copied(void **state) {
    (void)state;
    refuses(MAY_BE_PERMUTED "tensor v = view(r, [6*u])", "its strides depend on a size with no hint");
    answers(MAY_BE_PERMUTED "tensor v = view(r, [3, u, 1, 2])", "v [3, u, 1, 2]\n");
    answers(MAY_BE_PERMUTED "tensor f = flatten(r, 0, 1)\nvar i < u\nf[2*i + 1]", "6*i + 3\n");
    refuses(MAY_BE_PERMUTED "tensor f = flatten(r, 0, 1)\ninvert f r[0, 0]", "whether it is a copy depends");
}

static void a_result_keeps_the_order_of_its_operands(void **state) {
    (void)state;
    answers(TRANSPOSED "input b [n]\ntensor y = broadcast(b, t)\nlayout y",
            "y [m, n]\nsizes [m, n] strides [1, m] offset 0 copy true\n");
    answers(TRANSPOSED "input w [m, n]\ntensor y = broadcast(w, t)\nlayout y",
            "y [m, n]\nsizes [m, n] strides [n, 1] offset 0 copy true\n");
    refuses(TRANSPOSED "tensor y = broadcast(t, t)\ntensor v = view(y, [-1])", "the strides [1, m]");
    answers("size a = 1\nsize b = 9\ninput x [2, 3] strides [a, b]\ntensor y = broadcast(x)\nlayout y",
            "y [2, 3]  # guards [a >= 1, a < b]\nsizes [2, 3] strides [1, 2] offset 0 copy true\n");
}

#define OPEN_ORDER "size a\nsize b\ninput x [2, 3] strides [a, b]\ntensor y = broadcast(x)\n"

static void an_order_with_no_hint_is_proved_or_not_relied_on(void **state) {
    (void)state;
    answers("size u\ninput x [u, 3]\ntensor t = transpose(x, 0, 1)\ntensor y = broadcast(t, t)\n"
            "tensor back = transpose(y, 0, 1)\ntensor v = view(back, [3*u])\nlayout y",
            "v [3*u]\nsizes [3, u] strides [1, 3] offset 0 copy true\n");
    refuses(OPEN_ORDER "tensor v = view(y, [6])", "its strides depend on a size with no hint");
    refuses(OPEN_ORDER "tensor v = as_strided(y, [2], [1], 0)", "its order in memory depends");
    refuses(OPEN_ORDER "tensor z = broadcast(y)\ntensor v = view(z, [6])", "its strides depend");
}

static void a_negative_index_counts_from_the_end(void **state) {
    (void)state;
    answers(SIZES "x[-1, -2]\nx[-n, 0]", "n*m - 2\n0\n");
    answers("size n\ninput x [n]\nvar i < n\nx[i]\nx[-1 - i]\nx[n - 1]", "i\nn - i - 1\nn - 1\n");
    answers("input x [9]\nvar i < 9\nx[i - 1]\nassume i >= 1\nx[i - 1]", "Where(i < 1, 8, i - 1)\ni - 1\n");
    answers("input x [4]\ntensor s = slice(x, 0, 2, 4, 1)\ninvert s x[-1]", "[1] if True\n");
    sv_context *ctx = context_with("size n = 8 in 1..");
    const sv_tensor *x = sv_input(ctx, "x", parsed(ctx, "n"), NULL);
    assert_string_equal(sv_print(ctx, sv_element(ctx, x, parsed(ctx, "-1"))), "n - 1");
    sv_destroy(ctx);
}

static void an_index_that_is_always_out_of_range_is_refused(void **state) {
    (void)state;
    refuses(SIZES "1 + x[0, m]", "4:5: cannot index [n, m] with [0, m]: it is out of range in dimension 1");
    refuses(SIZES "var i < n\nx[-n - 1 - i, 0]", "out of range in dimension 0");
    refuses(TRANSPOSED "invert t x[n, 0]", "out of range in dimension 0");
    answers("input x [0]\nvar i < 0\nx[i]", "0\n");
    answers("input x [4]\nWhere(k > 0, x[2 // (k - k)], 1) >= 0", "True\n");
}

static void inverses_find_the_index(void **state) {
    (void)state;
    answers("input x [10]\ntensor v = unfold(x, 0, 2, 4)\nvar i < 10\ninvert v x[i]",
            "[i // 4, i % 4] if i % 4 < 2\n");
    answers("input x [4, 4]\ntensor v = diagonal(x, 0, 0, 1)\nvar i < 4\nvar j < 4\ninvert v x[i, j]",
            "[i] if i == j\n");
    answers("input x [4]\ntensor e = expand(x, [3, 4])\ntensor v = select(e, 0, 1)\nvar i < 4\ninvert v x[i]",
            "[i] if True\n");
    answers("input x []\ntensor e = expand(x, [0, 2])\ninvert e x[]", "[0, 0] if False\n");
    answers("size n = 0\ninput x []\ntensor e = expand(x, [2*n])\ninvert e x[]",
            "[0] if False  # guards [n < 1]; n is pinned to 0 by [n < 1]\n");
}

static void overlaps_and_copies_have_no_inverse(void **state) {
    (void)state;
    refuses(SIZES "tensor v = expand(x, [2, n, m])\ninvert v x[i, j]", "may overlap itself");
    refuses("input x [9]\ntensor v = unfold(x, 0, 3, 2)\ninvert v x[i]", "may overlap itself");
    refuses("input x [3] strides [0]\ntensor v = unsqueeze(x, 0)\ninvert v x[i]", "may overlap itself");
    refuses(TRANSPOSED "tensor f = flatten(t, 0, 1)\ninvert f x[i, j]", "it is a copy");
    refuses(TRANSPOSED "invert x t[i, j]", "it is not a view of that tensor");
    refuses("input x [3]\nsize x", "already the name of a tensor");
}

static void errors_show_both_shapes(void **state) {
    (void)state;
    refuses(SIZES "tensor v = view(x, [n, 5])",
            "cannot view [n, m] as [n, 5]: the numbers of elements differ at the hints");
    refuses(TRANSPOSED "tensor v = view(t, [-1])", "cannot view [m, n] as [-1]: the strides [1, m]");
    refuses(SIZES "tensor v = expand(x, [m])", "cannot expand [n, m] to [m]");
    refuses(SIZES "tensor v = permute(x, [0])", "cannot permute [n, m] by [0]");
    refuses(SIZES "input y [5]\ntensor v = broadcast(x, y)", "cannot broadcast [n, m] with [5]");
    refuses(SIZES "1 + x[i]", "cannot index [n, m] with [i]");
    refuses("input x [4]\ntensor v = as_strided(x, [3], [2], 0)", "past the end of the storage");
}

static void statements_name_their_mistakes(void **state) {
    (void)state;
    refuses(SIZES "tensor v = slice(x, 0, 1)", "expected `,`, as in `slice(TENSOR, DIM, START, END, STEP)`");
    refuses(SIZES "tensor v = squeeze(x, n)", "a dimension must be a small integer literal");
    refuses(SIZES "tensor v = narrow(x)", "expected one of: view reshape");
    refuses(SIZES "x[1, 2", "never closed");
    refuses("input x [k]", "only names declared with `size`");
    refuses("input x [-1]", "the size `-1` is negative");
    refuses("input x [2, 3] strides [1]", "the ranks differ");
    answers(SIZES "tensor v = view( # why (\r\n x, [m, # a, b]\r\n n,],) # done", "v [m, n]\n");
}

static void a_name_is_a_tensor_or_an_integer(void **state) {
    (void)state;
    refuses(SIZES "input n [2]", "`n` is already an integer");
    refuses(SIZES "input x [2]", "`x` is already a tensor");
    refuses(SIZES "size x", "`x` is");
    refuses(SIZES "x + 1", "`x` is a tensor");
    refuses(SIZES "n[0]", "`n` is not a tensor");
    answers("input invert [4]\ninvert[2]", "2\n");
    answers("push\ninput x [4]\npop\nsize x\nx + 0", "x\n");
}

static void a_failed_view_leaves_no_guard(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 8; size m = 6");
    const sv_tensor *t = sv_transpose(ctx, sv_input(ctx, "x", parsed(ctx, "n, m"), NULL), 0, 1);
    assert_null(sv_squeeze(ctx, sv_view(ctx, t, parsed(ctx, "4, -1")), 0));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_SHAPE);
    assert_int_equal(sv_guard_mark(ctx), 0);
    sv_freeze_guards(ctx, true);
    assert_null(sv_select(ctx, t, 0, sv_int(ctx, 3)));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_FROZEN);
    sv_destroy(ctx);
}

static void a_tensor_ends_with_its_scope(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 8; var i < n");
    const sv_tensor *x = sv_input(ctx, "x", parsed(ctx, "n, 4"), NULL);
    assert_int_equal(sv_push(ctx), SV_OK);
    const sv_tensor *row = sv_name_tensor(ctx, "row", sv_select(ctx, x, 1, sv_int(ctx, 3)));
    assert_string_equal(sv_print(ctx, sv_element(ctx, row, parsed(ctx, "i"))), "4*i + 3");
    assert_string_equal(sv_layout_of(row)->input, "x");
    assert_int_equal(sv_pop(ctx), SV_OK);
    assert_null(sv_find_tensor(ctx, "row"));
    assert_int_equal(sv_output_tensor(ctx, row), SV_ERROR_ARGUMENT);
    assert_null(sv_layout_of(row));
    sv_context *other = context_with("");
    assert_int_equal(sv_output_tensor(other, x), SV_ERROR_ARGUMENT);
    sv_destroy(other);
    assert_ptr_equal(sv_find_tensor(ctx, "x"), x);
    sv_destroy(ctx);
}

static void the_rank_is_at_most_64(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    const sv_tensor *tensor = sv_input(ctx, "x", (sv_list){NULL, 0}, NULL);
    for (int rank = 0; rank < 64; rank++)
        tensor = sv_unsqueeze(ctx, tensor, -1);
    assert_non_null(sv_transpose(ctx, tensor, 0, 63));
    assert_null(sv_unsqueeze(ctx, tensor, 0));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_LIMIT);
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_need_no_guard_where_a_formula_serves),
        cmocka_unit_test(views_guard_what_they_cannot_prove),
        cmocka_unit_test(elements_are_read_through_copies),
        cmocka_unit_test(sizes_without_hints_take_the_general_path),
        cmocka_unit_test(nothing_rests_on_a_copy_that_may_be_a_view),
        cmocka_unit_test(a_view_must_exist_whether_or_not_a_reshape_copied),
        cmocka_unit_test(a_result_keeps_the_order_of_its_operands),
        cmocka_unit_test(an_order_with_no_hint_is_proved_or_not_relied_on),
        cmocka_unit_test(a_negative_index_counts_from_the_end),
        cmocka_unit_test(an_index_that_is_always_out_of_range_is_refused),
        cmocka_unit_test(inverses_find_the_index),
        cmocka_unit_test(overlaps_and_copies_have_no_inverse),
        cmocka_unit_test(errors_show_both_shapes),
        cmocka_unit_test(statements_name_their_mistakes),
        cmocka_unit_test(a_name_is_a_tensor_or_an_integer),
        cmocka_unit_test(a_failed_view_leaves_no_guard),
        cmocka_unit_test(a_tensor_ends_with_its_scope),
        cmocka_unit_test(the_rank_is_at_most_64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
