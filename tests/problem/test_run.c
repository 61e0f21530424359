/* Problem text through the library. The tests of the command cover each statement's wording. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

typedef struct {
    char text[4096];
    const char *unread;
    int answers, last_answer;
} Transcript;

static bool transcribe(void *user, const sv_answer *answer) {
    Transcript *transcript = user;
    size_t length = strlen(transcript->text);
    snprintf(transcript->text + length, sizeof transcript->text - length, "%s%.*s", answer->text,
             (int)strcspn(answer->diagnostic, "\n"), answer->diagnostic);
    return ++transcript->answers != transcript->last_answer;
}

static void assert_transcript(const char *text, const char *expected) {
    sv_context *ctx = sv_create(NULL);
    Transcript transcript = {0};
    assert_int_equal(
        sv_run(ctx, text,
               &(sv_run_options){.on_answer = transcribe, .user = &transcript, .semicolons = true}),
        SV_OK);
    sv_destroy(ctx);
    assert_string_equal(transcript.text, expected);
}

static bool inspect_nest(void *ctx, const sv_answer *answer) {
    assert_string_equal(answer->op, "loops");
    assert_int_equal(answer->line, 2);
    const sv_field *group = sv_field_named(answer->fields, "groups")->first;
    assert_true(group->kind == SV_FIELD_LIST && !group->next);
    assert_string_equal(group->first->next->text, "j");
    assert_ptr_equal(sv_field_named(answer->fields, "sizes")->first->expr, sv_parse(ctx, "4*n"));
    assert_null(sv_field_named(sv_field_named(answer->fields, "none"), "key"));
    return sv_assume(ctx, sv_parse(ctx, "n == 3")) == SV_OK;
}

static void answers_have_fields_and_expressions(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n; var i < n; var j < 4");
    assert_int_equal(
        sv_run(ctx, "\nloops 4*i + j", &(sv_run_options){.on_answer = inspect_nest, .user = ctx}), SV_OK);
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "n"))), "3");
    sv_destroy(ctx);
}

static void with_no_handler_the_first_failure_ends_the_run(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    assert_int_equal(sv_run(ctx, "size n\nn // 0\nassume n < 4", NULL), SV_ERROR_DIVISION);
    assert_string_equal(sv_last_error(ctx)->message, "<text>:2:6: the divisor is always zero");
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "Abs(n) // 4"))), "n // 4");
    sv_destroy(ctx);
}

static size_t read_one_byte(void *user, char *buffer, size_t capacity) {
    Transcript *transcript = user;
    assert_true(capacity > 0);
    *buffer = *transcript->unread;
    return *buffer && transcript->unread++;
}

static void text_may_come_in_any_pieces_and_is_not_read_ahead(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    Transcript transcript = {.unread = "< 4\r\n(i //\r\n 4)\r\ni\r\n", .last_answer = 2};
    assert_int_equal(
        sv_run(ctx, "\xEF\xBB\xBFvar i ",
               &(sv_run_options){.on_answer = transcribe, .read = read_one_byte, .user = &transcript}),
        SV_OK);
    assert_string_equal(transcript.text, "0\n");
    assert_string_equal(transcript.unread, "i\r\n");
    sv_destroy(ctx);
}

static void the_origin_of_the_caller_comes_back(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_declaration found;
    assert_int_equal(sv_set_origin(ctx, "model.py:1"), SV_OK);
    assert_int_equal(sv_run(ctx, "size n", NULL), SV_OK);
    assert_int_equal(sv_declaration_of(ctx, sv_declare_size(ctx, "m", 2, 0, 9), &found), SV_OK);
    assert_string_equal(found.origin, "model.py:1");
    sv_destroy(ctx);
}

static void files_have_every_kind_of_guard(void **state) {
    (void)state;
    assert_transcript("size u; guard_or u > 1, False; guard_or u > 1, True; guard_or u >= 0, False",
                      "false\ntrue\ntrue\n");
    assert_transcript("size n = 8; guard_or n > 9, True", "false  # guards [n < 10]\n");
    assert_transcript("size n = 8; maybe_guard n > 9; maybe_guard n % 4 == 0",
                      "unknown\ntrue  # guards [n % 4 == 0]\n");
    assert_transcript("guard_or a > 1",
                      "<text>:1:10: expected `guard_or COND, True` or `guard_or COND, False`");
}

static void files_have_signs_and_schemas(void **state) {
    (void)state;
    assert_transcript("size n; sign n; sign (-n - 1); sign x",
                      "[zero, positive]\n[negative]\n[negative, zero, positive]\n");
    assert_transcript("schema f(int", "<text>:1:13: expected the argument's name");
}

static void a_width_lasts_until_the_next_case(void **state) {
    (void)state;
    assert_transcript(
        "width unbounded; size m in 1..; a*b % m*c % m; case next; size m in 1..; a*b % m*c % m",
        "(a*b*c) % m\n(c*((a*b) % m)) % m\n");
}

static void a_new_keyword_gives_way_to_a_name(void **state) {
    (void)state;
    assert_transcript("sign; sign - 1; sign -1; width*2; guard_or if schema > 0 else 1; maybe_guard == 0 or "
                      "maybe_guard != 0",
                      "sign\nsign - 1\nsign - 1\n2*width\nWhere(schema >= 1, guard_or, 1)\nTrue\n");
    assert_transcript("Reciprocal + 1; let Reciprocal(d, n) = n - d; Reciprocal(3, 5)",
                      "Reciprocal + 1\n2\n");
    assert_transcript("Reciprocal(3, 5)", "11\n");
}

static void a_choice_in_c_asks_for_no_plan(void **state) {
    (void)state;
    sv_context *ctx = context_with("size lanes in 1..9; var i < 8");
    Transcript transcript = {0};
    sv_run_options options = {.on_answer = transcribe, .user = &transcript};
    assert_int_equal(sv_set_source_language(ctx, SV_C), SV_OK);
    assert_int_equal(sv_run(ctx, "kernel i < 9 ? i : lanes\nkernel i < 9 ? i : lanes: lanes 1", &options),
                     SV_OK);
    assert_string_equal(transcript.text,
                        "groups [[i]] sizes [8] indices [i] precomputed [] temporaries []\n"
                        "vars [i] sizes [8] old_values [i] choice 0\nprecomputed []\n"
                        "variant 0: bits 32 lanes [1] test []\n  masks [i < 8]\n  index i\n");
    sv_destroy(ctx);
}

static void *allocate_until_spent(void *calls_left, size_t size) {
    return --*(int *)calls_left == 0 ? NULL : malloc(size);
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

/* In the sanitized build each object is an allocation. */
static void each_allocation_of_a_run_may_fail(void **state) {
    (void)state;
    for (int failing = 2, calls_left = 0; calls_left <= 0; failing++) {
        calls_left = failing;
        sv_context *ctx = sv_create(
            &(sv_options){.allocate = allocate_until_spent, .release = release, .user = &calls_left});
        sv_status status = sv_run(ctx, "size n = 8\ninput x [n]\ntensor y = view(x, [2, -1])\nguards", NULL);
        assert_true(status == SV_OK || (status == SV_ERROR_MEMORY && calls_left <= 0));
        sv_destroy(ctx);
    }
}

static void a_counterexample_is_the_smallest(void **state) {
    (void)state;
    assert_transcript("size n; check n < 5", "refuted at [n = 5]\n");
    assert_transcript(
        "var b < 4; var i < 128*72; var c < 4; var j < 128*72; check b == c or 9200*b + i != 9200*c + j",
        "refuted at [b = 0, i = 9200, c = 1, j = 0]\n");
    assert_transcript("int x in 0..4294967295; check x*2454267027 // 2**34 == x // 7",
                      "refuted at [x = 3435973841]\n");
    assert_transcript("size m in 2..; assume m % 7 == 3; size n; check n != 2",
                      "refuted at [m = 3, n = 2]\n");
}

static void a_claim_fails_where_it_divides_by_zero(void **state) {
    (void)state;
    assert_transcript("size n; check n // n == 1; check n == 0 or n // n == 1; check n // 0 == 1",
                      "refuted at [n = 0]: undefined\nproved\nrefuted at [n = 0]: undefined\n");
}

static void a_guard_that_the_facts_imply_is_not_recorded(void **state) {
    (void)state;
    assert_transcript("size a = 3; size b = 1; assume a + b >= 3 and a - b >= 2; assume b < a; size h = 32; "
                      "assume h % 16 == 0; guard h // 2 % 2 == 0 and a >= 3; guards",
                      "true\n[]\n");
}

static void a_range_is_in_terms_of_the_sizes(void **state) {
    (void)state;
    assert_transcript(
        "size n; size m; var i < n; var j < m; range m*i + j; range n - i; range x % m; range x",
        "0..n*m - 1\n1..n\n0..m - 1\n..\n");
    assert_transcript("size n; var p < CeilDiv(n, 64); var l < 64; assume 64*p + l < n; range 64*p + l",
                      "0..n - 1\n");
}

static void a_width_ends_with_a_case_of_a_later_run(void **state) {
    (void)state;
    sv_context *ctx = context_with("width unbounded");
    assert_int_equal(sv_run(ctx, "case\nsize m in 1..", NULL), SV_OK);
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "a*b % m*c % m"))),
                        "(c*((a*b) % m)) % m");
    sv_destroy(ctx);
}

static size_t fail_to_read(void *user, char *buffer, size_t capacity) {
    (void)user;
    memset(buffer, '1', capacity);
    return (size_t)-1;
}

static void a_failed_read_fails_the_run(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    assert_int_equal(sv_run(ctx, NULL, &(sv_run_options){.read = fail_to_read}), SV_ERROR_ARGUMENT);
    sv_destroy(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counterexample_is_the_smallest),
        cmocka_unit_test(a_claim_fails_where_it_divides_by_zero),
        cmocka_unit_test(a_guard_that_the_facts_imply_is_not_recorded),
        cmocka_unit_test(a_range_is_in_terms_of_the_sizes),
        cmocka_unit_test(a_width_ends_with_a_case_of_a_later_run),
        cmocka_unit_test(a_failed_read_fails_the_run),
        cmocka_unit_test(answers_have_fields_and_expressions),
        cmocka_unit_test(with_no_handler_the_first_failure_ends_the_run),
        cmocka_unit_test(text_may_come_in_any_pieces_and_is_not_read_ahead),
        cmocka_unit_test(the_origin_of_the_caller_comes_back),
        cmocka_unit_test(files_have_every_kind_of_guard),
        cmocka_unit_test(files_have_signs_and_schemas),
        cmocka_unit_test(a_width_lasts_until_the_next_case),
        cmocka_unit_test(a_new_keyword_gives_way_to_a_name),
        cmocka_unit_test(a_choice_in_c_asks_for_no_plan),
        cmocka_unit_test(each_allocation_of_a_run_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
