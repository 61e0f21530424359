/* Names, tables and claims about layouts, as a problem file has them. */
#include <stdio.h>
#include <string.h>

#include "support/check.h"

enum { LONGEST_OUTPUT = 2000 };

static bool append_answer(void *output, const sv_answer *answer) {
    const sv_field *error = sv_field_named(answer->fields, "error");
    size_t length = strlen(output);
    (void)snprintf((char *)output + length, LONGEST_OUTPUT - length, "%s",
                   error ? error->text : answer->text);
    return true;
}

static void answers(const char *text, const char *expected) {
    char output[LONGEST_OUTPUT] = "";
    sv_context *ctx = sv_create(NULL);
    assert_int_equal(
        sv_run(ctx, text, &(sv_run_options){.on_answer = append_answer, .user = output, .semicolons = true}),
        SV_OK);
    sv_destroy(ctx);
    assert_string_equal(output, expected);
}

#define ONE_TO_ONE(setup, value, extent)                                                                     \
    answers(setup "; injective " value "; covers " value " < " extent, "proved\nproved\n")

static void digits_are_one_to_one(void **state) {
    (void)state;
    ONE_TO_ONE("size R in 1..; size C in 1..; var x < R*C", "x % C*R + x // C", "R*C");
    ONE_TO_ONE("size n in 1..; size s; var i < n", "(i + s) % n", "n");
    ONE_TO_ONE("size n; size T in 1..; var t < T; var k < CeilDiv(n - t, T)", "t + k*T", "n");
    ONE_TO_ONE(
        "size C in 1..; size H in 1..; size W in 1..; size r in 1..; var c < C*r*r; var h < H; var w < W",
        "(c // (r*r)*H*r + h*r + c // r % r)*W*r + w*r + c % r", "C*H*W*r*r");
}

static void runs_laid_end_to_end_are_one_to_one(void **state) {
    (void)state;
    ONE_TO_ONE("size K; size S in 1..; var s < S; var k < (s + 1)*K // S - s*K // S", "s*K // S + k", "K");
    ONE_TO_ONE("size n; var i < n; var j < i + 1", "i*(i + 1) // 2 + j", "n*(n + 1) // 2");
    ONE_TO_ONE("size B; size n; table o [B + 1] in 0..n sorted; assume o[0] == 0 and o[B] == n; var b < B; "
               "var j < o[b + 1] - o[b]",
               "o[b] + j", "n");
}

static void grouped_tiles_of_any_size_are_one_to_one(void **state) {
    (void)state;
    ONE_TO_ONE("size M in 1..; size N in 1..; size A in 1..; size B in 1..; size G in 1..; let m = "
               "CeilDiv(M, A); let n = CeilDiv(N, B); var p < m*n; var i < A; var j < B; "
               "let first = G*(p // (G*n)); let rows = Min(m - first, G); let row = A*(first + p % (G*n) % "
               "rows) + i; let col = B*(p % (G*n) // rows) + j; assume row < M and col < N",
               "row*N + col", "M*N");
}

static void a_place_may_have_several_steps_of_one_owner(void **state) {
    (void)state;
    answers("size R; size C; var row < R; var turn < 3; var c < C; exclusive row*C + c: row", "proved\n");
    answers(
        "size C in 1..; var row < 2; var turn < 3; var c < C + 1; exclusive row*C + c: row",
        "refuted at [C = 1, row = 0, turn = 0, c = 1] and [row = 1, turn = 0, c = 0]: collision at [1]\n");
    answers("size exclusive; exclusive - 1 + 1", "exclusive\n");
}

/* Blocks that follow the sizes, strides that allow for 0, and two names for a size. */
#define FROM_A_HOST(mask)                                                                                    \
    "size B; size H; size T; size K; size L; assume L == K; assume B*H <= 65535; "                           \
    "let BT = Min(64, Max(16, NextPow2(T))); let BK = Min(64, NextPow2(K)); var t < CeilDiv(T, BT); "        \
    "var k < CeilDiv(K, BK); var bh < B*H; var i < BT; var j < BK; mask " mask "; "                          \
    "let at = ((bh // H*T + t*BT + i)*Max(1, H) + bh % H)*Max(1, L) + k*BK + j; "

static void a_launch_from_a_host_is_made_plain(void **state) {
    (void)state;
    answers(FROM_A_HOST("t*BT + i < T and k*BK + j < K") "check 0 <= at < B*T*H*L; exclusive at: t, k, bh; "
                                                         "covers at < B*T*H*L",
            "proved\nproved\nproved\n");
}

#define ALIGNED(t)                                                                                           \
    "size " t "0 in -1..2;"                                                                                  \
    "size " t "1 in -1..2;"                                                                                  \
    "size " t "2 in -1..2;"                                                                                  \
    "assume 4*Where(" t "0 == -1, 0, Where(" t "1 > " t "0, M, 1)*Where(" t "2 > " t "0, K, 1)) % 16 == 0;"  \
    "assume 4*Where(" t "1 == -1, 0, Where(" t "0 > " t "1, B, 1)*Where(" t "2 > " t "1, K, 1)) % 16 == 0;"  \
    "assume Where(" t "0 > " t "2, B, 1)*Where(" t "1 > " t "2, M, 1) == 1;"

/* The guards on the strides of other tensors say nothing of this one. */
static void facts_on_other_sizes_do_not_hide_a_proof(void **state) {
    (void)state;
    answers("size M in 1..; size N in 1..; size K in 1..; size B in 1..;" ALIGNED(
                "p") "assume 4*K % 16 == 0;"
                     "assume 12*N*M % 16 == 0;"
                     "assume CeilDiv(M, 64)*CeilDiv(N, 128) < 2**31;"
                     "var pid < CeilDiv(M, 64)*CeilDiv(N, 128);"
                     "var k < CeilDiv(K, 64);"
                     "var i < 128;"
                     "var j < 64;"
                     "let rows = Min(CeilDiv(M, 64) - pid // (CeilDiv(N, 128)*8)*8, 8);"
                     "let rest = pid % (CeilDiv(N, 128)*8);"
                     "let n = Where(rows >= 0, rest // rows, -(rest // -rows))*128 + i;"
                     "mask 0 <= n < N and 64*k + j < K;"
                     "check 0 <= n*K + 64*k + j < K*N",
            "proved\n");
}

static void making_it_plain_hides_no_fault(void **state) {
    (void)state;
    static const char *const faulty[] = {
        FROM_A_HOST("t*BT + i <= T and k*BK + j < K") "check 0 <= at < B*T*H*L",
        FROM_A_HOST("t*BT + i < T and k*BK + j <= K") "exclusive at: t, k, bh",
        FROM_A_HOST("t*BT + i < T and k*BK + j < K and BT > 16") "covers at < B*T*H*L",
        "size n; size m; size k; assume m == k; var z < n; var i < m; covers i < k",
    };
    for (size_t i = 0; i < sizeof faulty / sizeof *faulty; i++) {
        char output[LONGEST_OUTPUT] = "";
        sv_context *ctx = sv_create(NULL);
        sv_run_options options = {.on_answer = append_answer, .user = output, .semicolons = true};
        assert_int_equal(sv_run(ctx, faulty[i], &options), SV_OK);
        assert_memory_equal(output, "refuted", sizeof "refuted" - 1);
        sv_destroy(ctx);
    }
}

static void swizzles_are_one_to_one(void **state) {
    (void)state;
    ONE_TO_ONE("size rows; var r < rows; var c < 64; let o = 64*r + c", "o ^ ((o >> 3) & 63)", "64*rows");
    ONE_TO_ONE("size k in 1..8; size s in 0..7; assume s < k; var i < 2**k", "i ^ (1 << s)", "2**k");
    ONE_TO_ONE("size n; table p [n] in 0..n - 1 distinct; var i < n", "p[i]", "n");
}

static void a_table_that_the_claim_does_not_read_still_gets_values(void **state) {
    (void)state;
    answers("size N; table t [1] in 0..N; var j < t[0]; check N <= 1",
            "refuted at [N = 2, t[0] = 1, j = 0]\n");
}

static void a_jagged_row_that_is_cut_short_leaves_a_hole(void **state) {
    (void)state;
    answers("size B in 1..; size N; table at [B + 1] in 0..N sorted; assume at[0] == 0; assume at[B] == N; "
            "var b < B; var t < at[b + 1] - at[b]; assume t < 64; covers at[b] + t < N",
            "refuted at [B = 1, N = 65, at[0] = 0, at[1] = 65]: hole at [64]\n");
}

static void a_collision_shows_both_steps(void **state) {
    (void)state;
    answers("var r < 4096; var c < 4096; let row = 4095*r; injective row + c",
            "refuted at [r = 0, c = 4095] where [row = 0] and [r = 1, c = 0] where [row = 4095]: collision "
            "at [4095]\n");
    answers("int base in 0..1; var i < 2; injective base + i",
            "refuted at [base = 1, i = 0] and [base = 0, i = 1]: collision at [1]\n");
}

static void a_hole_is_found_where_a_loop_is_empty_or_too_long_to_walk(void **state) {
    (void)state;
    answers("size n; var i < n; var h < 2; covers i + h < n + 1", "refuted at [n = 0]: hole at [0]\n");
    answers("var i < 0; covers i < 1", "refuted at []: hole at [0]\n");
    answers("var r < 4096; var c < 4096; covers 4097*r + c < 4097*4096", "refuted at []: hole at [4096]\n");
    answers("size n; var t < CeilDiv(n, 4); var v < 4; covers 4*t + v < n",
            "refuted at [n = 1, t = 0, v = 1]: outside at [1]\n");
}

static void an_undefined_step_refutes(void **state) {
    (void)state;
    answers("size n; table t [n] in 0..9; var i < n; check t[i + 1] < 10",
            "refuted at [n = 1, i = 0]: undefined\n");
    answers("var i < 4; injective 8 >> (i - 1)", "refuted at [i = 0]: undefined\n");
    answers("size n; table t [n]; var b < n; var j < t[b + 1]",
            "the extent reads outside a table, or is otherwise undefined, at [n = 1, b = 0]");
}

static void an_element_is_checked_against_its_shape(void **state) {
    (void)state;
    answers("size n; input x [n, 4]; var i < 4*n; inside x[i // 4, i % 4]; inside x[i // 4 - 1, 0]",
            "proved\nrefuted at [n = 1, i = 0]\n");
}

static void a_table_has_values_and_a_tensor_addresses(void **state) {
    (void)state;
    answers("size n; input x [n + 1]; table t [n + 1] in 0..9 sorted; var b < n; x[b + 1] - x[b]; bounds t[b "
            "+ 1] - t[b]",
            "1\n0..9\n");
    answers("size n; table t [n] sorted distinct # rising\nvar i < n; prove t[i] >= t[0] + i", "true\n");
    answers("table t [4] in 0..2 distinct", "there is no such table, as `4 == 0 or 4 <= 2 + 0 + 1` is false");
    answers("table t [4]; t + 1", "`t` is a table; write `t[INDEX]` for a value in it");
    answers("table t [4]; var b < 4; var i < 64; lanes 8 i t[b]; lanes 8 i t[b] + i; lanes 8 i t[i % 4]",
            "uniform\ncontiguous\nunknown\n");
}

static void a_parameter_captures_no_name(void **state) {
    (void)state;
    answers("let g = i + 1; let f(i) = g + 2*i; f(5)", "i + 11\n");
    answers("let a = n + 1; let a = 2*a; a - 2*n", "2\n");
    answers("let a = a + 1", "`a` is used before it is defined");
    answers("let f(a, b) = a; f(1)", "f takes 2 arguments, not 1");
    answers("push; let a = 3; a; pop; a + 0", "3\na\n");
}

static void answers_use_a_name_unless_it_can_be_cheaper(void **state) {
    (void)state;
    answers("size n in 1..; var p < n; let a = x // 3 % 5; let b = p % n + x // 7; a + b",
            "x // 7 + a + p\n");
}

static void new_keywords_give_way_to_names(void **state) {
    (void)state;
    answers("let + table*2 - covers - let; inside - inside", "2*table - covers\n0\n");
}

static void names_and_tables_survive_compaction(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n; table t [n] in 0..7; var i < n; let v = t[i]; let f(a) = a + v");
    assert_int_equal(sv_compact(ctx), SV_OK);
    assert_int_equal(sv_check(ctx, sv_parse(ctx, "f(1) <= 8"), NULL)->verdict, SV_PROVED);
    assert_int_equal(sv_check(ctx, sv_parse(ctx, "f(1) <= 7"), NULL)->verdict, SV_REFUTED);
    sv_destroy(ctx);
}

static void points_are_tried_where_the_solver_gives_up(void **state) {
    (void)state;
    char text[LONGEST_OUTPUT] = "size d0 = 1 in 1..";
    for (int i = 1; i < 14; i++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text),
                       "; size d%d = %d in 1..; assume d%d %% d%d == 0", i, 1 << i, i, i - 1);
    sv_context *ctx = context_with(text);
    assert_int_equal(sv_check(ctx, sv_parse(ctx, "d1 == d0"), NULL)->verdict, SV_REFUTED);
    assert_int_equal(sv_check(ctx, sv_parse(ctx, "d2 % d0 == 0"), NULL)->verdict, SV_PROVED);
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_are_one_to_one),
        cmocka_unit_test(runs_laid_end_to_end_are_one_to_one),
        cmocka_unit_test(grouped_tiles_of_any_size_are_one_to_one),
        cmocka_unit_test(a_place_may_have_several_steps_of_one_owner),
        cmocka_unit_test(a_launch_from_a_host_is_made_plain),
        cmocka_unit_test(facts_on_other_sizes_do_not_hide_a_proof),
        cmocka_unit_test(making_it_plain_hides_no_fault),
        cmocka_unit_test(swizzles_are_one_to_one),
        cmocka_unit_test(a_table_that_the_claim_does_not_read_still_gets_values),
        cmocka_unit_test(a_jagged_row_that_is_cut_short_leaves_a_hole),
        cmocka_unit_test(a_collision_shows_both_steps),
        cmocka_unit_test(a_hole_is_found_where_a_loop_is_empty_or_too_long_to_walk),
        cmocka_unit_test(an_undefined_step_refutes),
        cmocka_unit_test(an_element_is_checked_against_its_shape),
        cmocka_unit_test(a_table_has_values_and_a_tensor_addresses),
        cmocka_unit_test(a_parameter_captures_no_name),
        cmocka_unit_test(answers_use_a_name_unless_it_can_be_cheaper),
        cmocka_unit_test(new_keywords_give_way_to_names),
        cmocka_unit_test(names_and_tables_survive_compaction),
        cmocka_unit_test(points_are_tried_where_the_solver_gives_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
