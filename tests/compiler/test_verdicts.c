/* What a verdict may rest on, and what an answer promises to the host that runs it. */
#include "support/check.h"
#include "support/command.h"

#include <stdio.h>
#include <string.h>

static void a_claim_under_a_guard_names_it(void **state) {
    (void)state;
    replies_with(
        "size B = 1 in 1..; size T = 9 in 1..; input x [B, T, 8]; tensor t = transpose(x, 0, 1); "
        "tensor rows = reshape(t, [T*B, 8]); var b < B; var s < T; var d < 8; injective 8*s + d; "
        "covers 8*s + d < B*T*8; injective b, s, d; check d < 7",
        "t [T, B, 8]\nrows [T, 8]  # guards [B == 1]; B is pinned to 1 by [B == 1]\n"
        "proved if [B == 1]\nproved if [B == 1]\nproved\nrefuted at [B = 1, T = 9, b = 0, s = 0, d = 7]\n");
}

static void a_claim_under_an_assertion_names_it(void **state) {
    (void)state;
    replies_with("size a in 1..; size b in 1..; input x [a]; input y [b]; tensor z = broadcast(x, y); "
                 "var i < Max(a, b); inside y[i]",
                 "z [a]  # guards [a == b]\nproved if [a == b]\n");
}

static void an_element_of_a_guarded_view_needs_the_guard(void **state) {
    (void)state;
    sv_context *ctx =
        context_with("size n = 8; input x [n]; tensor v = view(x, [-1, 4]); var i < n // 4; var j < 4");
    sv_expr *place = sv_parse(ctx, "v[i, j]");
    const sv_finding *finding = sv_check_covers(ctx, place, sv_parse(ctx, "n"), NULL);
    assert_int_equal(finding->verdict, SV_PROVED_IF);
    assert_int_equal(finding->needs.count, 1);
    assert_string_equal(sv_print(ctx, finding->needs.items[0]), "n % 4 == 0");
    sv_destroy(ctx);
}

static void a_mask_rules_out_no_size(void **state) {
    (void)state;
    replies_with("size n in 1..; var i < n; mask n > 4; covers i < n; prove n > 3",
                 "refuted at [n = 1]: hole at [0]\ntrue\n");
    replies_with("size n in 1..; var i < n; assume n > 4; covers i < n", "proved\n");
    replies_with("size n in 1..; var i < 8*CeilDiv(n, 8); assume i < n and n % 8 == 0; covers i < n",
                 "refuted at [n = 1]: hole at [0]\n");
    replies_with("size n in 1..; table flag [1] in 0..1; var i < n; mask flag[0] == 1; covers i < n",
                 "refuted at [n = 1, flag[0] = 0]: hole at [0]\n");
    replies_with("size n in 1..; var p < 1; var i < n; assume 8*p + 4 < n; covers i < n",
                 "refuted at [n = 1]: hole at [0]\n");
    replies_with("size n in 1..; var i < n; mask False; covers i < n", "refuted at [n = 1]: hole at [0]\n");
}

static void a_mask_reaches_no_prologue(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 2; input x [n]; var i < n");
    assert_int_equal(sv_mask(ctx, sv_parse(ctx, "n > 77")), SV_OK);
    assert_null(strstr(sv_prologue(ctx, &(sv_prologue_options){.language = SV_PYTHON}), "77"));
    sv_destroy(ctx);
    replies_with(
        "size n; size m; var i < n; mask m > 0; kernel i + n // m",
        "groups [[i]] sizes [n] indices [ps0 + i] precomputed [ps0 = n // Max(m, 1)] temporaries []\n");
}

static void mask_is_still_a_name(void **state) {
    (void)state;
    replies_with("int mask; mask + 1 - 1; mask -1; mask", "mask\nmask - 1\nmask\n");
}

static void a_mask_that_reads_outside_refutes(void **state) {
    (void)state;
    replies_with(
        "size n in 1..; table keep [n] in 0..1; var i < 4*CeilDiv(n, 4); assume keep[i] == 1; check i < n",
        "refuted at [n = 1, i = 1]: undefined in keep[i] == 1\n");
    replies_with(
        "size n in 1..; table keep [n] in 0..1; var i < 4*CeilDiv(n, 4); mask i < n; mask keep[i] == 1; "
        "check i < n",
        "proved\n");
}

static void a_negative_index_is_outside(void **state) {
    (void)state;
    replies_with("size n in 1..; input y [n]; var i < n; check 0 <= y[i - 1] < n; covers y[i - 1] < n; check "
                 "y[i] < n",
                 "refuted at [n = 1, i = 0]: undefined\nrefuted at [n = 1, i = 0]: undefined\nproved\n");
}

static void an_index_that_only_a_guard_keeps_inside_needs_it(void **state) {
    (void)state;
    replies_with("size n; size w = 3; input x [n]; assert w <= n; var i < w; injective x[n - w + i]",
                 "proved if [w <= n]\n");
    replies_with("size n; input x [n]; check x[n - 1] < n", "refuted at [n = 0]: undefined\n");
}

static void an_extent_that_divides_by_zero_at_a_step_refutes(void **state) {
    (void)state;
    replies_with("size n; var i < n; var j < 8 // i; check i > 0",
                 "refuted at [n = 1, i = 0]: undefined in 8 // i\n");
}

static void a_guard_keeps_the_guard_of_its_divisor(void **state) {
    (void)state;
    replies_with("size n = 64; size k = 2; var i < n; guard i < 2*(n // Max(k, 1))",
                 "true  # guards [n <= 2*(n // Max(k, 1))]\n");
}

static void a_negation_of_c_may_follow_a_keyword(void **state) {
    (void)state;
    command_answers("--from=cpp", "var i < 4; mask !(i > 2); check !(i > 2)", "proved\n");
}

static void a_negative_extent_is_an_empty_loop(void **state) {
    (void)state;
    replies_with("size n in 1..; assume n % 2 == 1; var i < n - 4; var k < 5; covers i + k < n",
                 "refuted at [n = 1]: hole at [0]\n");
    replies_with("size n; size m; var i < n - 4; var j < m - 4; covers (m - 4)*i + j < (n - 4)*(m - 4)",
                 "refuted at [n = 0, m = 0]: hole at [0]\n");
}

static void thread_ids_are_unsigned(void **state) {
    (void)state;
    is_refused_with("var threadIdx.x < 32; assume threadIdx.x - 1 >= 0", "is unsigned in CUDA");
    is_refused_with("size n; Min(blockIdx.y - n, 4)", "is unsigned in CUDA");
    is_refused_with("var threadIdx.x < 32; (int64_t)(threadIdx.x - 1)", "is unsigned in CUDA");
    replies_with("var threadIdx.x < 32; let t = threadIdx.x; t - 1 >= 0; threadIdx.x - 1 + 1 < 32",
                 "threadIdx.x >= 1\nTrue\n");
}

static void a_divisor_keeps_its_guard(void **state) {
    (void)state;
    simplifies("", "Where(b == 0, -1, a // Where(b == 0, 1, b))",
               "Where(b == 0, -1, a // Where(b == 0, 1, b))");
    simplifies("size a; size b", "Min(b, 1)*(a // Max(b, 1))", "Min(b, 1)*(a // Max(b, 1))");
    simplifies("size a; size b", "b > 0 and a % Max(b, 1) == 0", "b > 0 and a % Max(b, 1) == 0");
    simplifies("size a; size b", "Where(b > 0, (2*a) // 2 // Max(b, 1), 0)",
               "Where(b >= 1, a // Max(b, 1), 0)");
    simplifies("size a; size b", "Where(b > 0, (2*a) // 2 // b, 0)", "Where(b >= 1, a // b, 0)");
    simplifies("size n in 1..; size i; table t [n]", "Where(i < n, t[Min(i, n - 1)], 0)",
               "Where(i < n, t[Min(i, n - 1)], 0)");
}

#define DIGITS "size b in 1..; size c in 1..; size n; var i < n"

static void one_quotient_is_one_division(void **state) {
    (void)state;
    simplifies(DIGITS, "i // (b*c) + 5*(i // c % b)", "i // c // b + 5*(i // c % b)");
    command_answers("--lang=c", DIGITS "; i % (b*c) + i // c % b", "(i - b*c*(i / c / b)) + i / c % b\n");
    replies_with(DIGITS "; kernel i % c, i // c % b, i // c // b",
                 "groups [[i]] sizes [n] indices [i % c, tmp0 % b, tmp0 // b] precomputed [] temporaries "
                 "[tmp0 = i // c]\n");
}

static void one_quotient_has_one_spelling_across_answers(void **state) {
    (void)state;
    replies_with(DIGITS "; i % c; i // c % b; i // c // b", "i % c\ni // c % b\ni // c // b\n");
    replies_with(DIGITS "; i // c % b; 2*(i // (c*b))", "i // c % b\n2*(i // c // b)\n");
    replies_with(DIGITS "; i // c // b; i // c % b", "i // (b*c)\ni // c - b*(i // (b*c))\n");
    /* A closed scope, a division by literals and one of sizes leave no trace. */
    replies_with(DIGITS "; push; i // c % b; pop; i // c // b", "i // c % b\ni // (b*c)\n");
    replies_with(DIGITS "; i // 3 % 5; i // 3 // 5", "i // 3 % 5\ni // 15\n");
    replies_with(DIGITS "; n // c % b; n // c // b", "n // c % b\nn // (b*c)\n");
}

static void a_rounded_up_quotient_has_one_spelling(void **state) {
    (void)state;
    replies_with(
        "size n; int t; assume 0 <= t < 4; -(-n // 4); int k; assume 0 <= k < Max(Min(n - t*((n + 3) // 4), "
        "(n + 3) // 4), 0); int base; t*-(-n // 4) + k + base",
        "(n + 3) // 4\nk + base + t*((n + 3) // 4)\n");
}

static void triton_widens_a_load(void **state) {
    (void)state;
    command_answers("--lang=triton", "table t [4] in 0..1000; table u [4]; var i < 4; 64*t[i]; u[i]",
                    "64*tl.cast(tl.load(t + i), tl.int32)\ntl.cast(tl.load(u + i), tl.int64)\n");
}

static void an_assertion_says_that_it_is_defined(void **state) {
    (void)state;
    replies_with("size n; size m; assert n % m < m; guards", "[m != 0 (<-e>:3)]\n");
}

static void the_domain_of_one_arm_shapes_no_guard_of_another(void **state) {
    (void)state;
    sv_context *ctx = context_with("int n; width unbounded");
    sv_expr *answer = sv_simplify(
        ctx, sv_parse(ctx, "Where(n >= 0, n >> n, 1) | Where(n != 0, 5 // Where(n != 0, n, 1), n)"));
    sv_expr *n = sv_parse(ctx, "n"), *value = sv_int(ctx, -2029);
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_substitute(ctx, answer, &n, &value, 1))), "-1");
    sv_destroy(ctx);
}

static void a_range_stays_within_the_width(void **state) {
    (void)state;
    const char *query =
        "size a in 1..2147483646; size b in 1..1073741822; size k in 0..30; range a // b // 2**k + b";
    command_answers("--width=32", query, "b + a // b // 2**k..b + a // b // 2**k\n");
    query = "int a in 1..2147483646; int b in 1..1073741822; int k in 0..30; range a // b // 2**k + b";
    command_answers("--width=32", query, "1..2147483647\n");
    replies_with(query, "1..2147483647\n");
    replies_with("size n in 1..1000000000; var i < n; range 3*i", "0..3*(n - 1)\n");
    replies_with("int k in 0..1099511627776; range k", "0..1099511627776\n");
}

static void an_open_end_of_a_size_is_open(void **state) {
    (void)state;
    sv_context *ctx = sv_create(NULL);
    sv_expr *clamped = sv_max(ctx, sv_declare_size(ctx, "offset", SV_NONE, SV_NONE, SV_NONE), sv_int(ctx, 0));
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, clamped)), "Max(offset, 0)");
    sv_destroy(ctx);
}

static void an_explanation_lists_just_what_is_needed(void **state) {
    (void)state;
    Outcome outcome = command_run((Command){
        .arguments = ARGUMENTS(
            "simplify", "--explain", "-e",
            "size n in 1..8; size m in 1..; assume m > 3; table t [m] in 0..7; var i < m; prove t[i] < 8")});
    assert_non_null(strstr(outcome.out, "# in all, by [table t [m] in 0..7]\n"));
    outcome_free(&outcome);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_claim_under_a_guard_names_it),
        cmocka_unit_test(a_claim_under_an_assertion_names_it),
        cmocka_unit_test(an_element_of_a_guarded_view_needs_the_guard),
        cmocka_unit_test(a_mask_rules_out_no_size),
        cmocka_unit_test(a_mask_reaches_no_prologue),
        cmocka_unit_test(mask_is_still_a_name),
        cmocka_unit_test(a_mask_that_reads_outside_refutes),
        cmocka_unit_test(a_negative_index_is_outside),
        cmocka_unit_test(an_index_that_only_a_guard_keeps_inside_needs_it),
        cmocka_unit_test(an_extent_that_divides_by_zero_at_a_step_refutes),
        cmocka_unit_test(a_guard_keeps_the_guard_of_its_divisor),
        cmocka_unit_test(a_negation_of_c_may_follow_a_keyword),
        cmocka_unit_test(a_negative_extent_is_an_empty_loop),
        cmocka_unit_test(thread_ids_are_unsigned),
        cmocka_unit_test(a_divisor_keeps_its_guard),
        cmocka_unit_test(one_quotient_is_one_division),
        cmocka_unit_test(one_quotient_has_one_spelling_across_answers),
        cmocka_unit_test(a_rounded_up_quotient_has_one_spelling),
        cmocka_unit_test(triton_widens_a_load),
        cmocka_unit_test(an_assertion_says_that_it_is_defined),
        cmocka_unit_test(the_domain_of_one_arm_shapes_no_guard_of_another),
        cmocka_unit_test(a_range_stays_within_the_width),
        cmocka_unit_test(an_open_end_of_a_size_is_open),
        cmocka_unit_test(an_explanation_lists_just_what_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
