/* New tensors, the sources of their elements, and loops split into tiles. PyTorch is the judge of their
 * shapes in tests/torch/test_results.py. */
#include <string.h>

#include "support/check.h"

#include "support/command.h"

static void each_operation_is_a_statement(void **state) {
    (void)state;
    replies_with("size n in 1..; size h in 3..; input x [n, 4, h]; input w [6, 2, 3]; input i [5]; "
                 "tensor a = conv(x, w, stride=2, padding=[1], groups=2); "
                 "tensor b = conv_transpose(a, w, stride=2, output_padding=1); "
                 "tensor c = pool(x, [3], stride=2, ceil_mode=True); tensor d = resize(x, [3*h // 2]); "
                 "tensor e = empty([h, 7]); tensor f = matmul(x, e); tensor g = sum(f, [0], keepdim=True); "
                 "tensor j = amax(f, [-1]); tensor k = index_select(x, 1, i); tensor l = embedding(e, j); "
                 "tensor m = gather(x, 2, f); tensor o, p = split(x, [1, h - 1], -1)",
                 "a [n, 6, (h + 1) // 2]\n"
                 "b [n, 2, 2*((h + 3) // 2)]\n"
                 "c [n, 4, h // 2]\n"
                 "d [n, 4, (3*h) // 2]\n"
                 "e [h, 7]\n"
                 "f [n, 4, 7]\n"
                 "g [1, 4, 7]\n"
                 "j [n, 4]\n"
                 "k [n, 5, h]\n"
                 "l [n, 4, 7]\n"
                 "m [n, 4, 7]\n"
                 "o [n, 4, 1], p [n, 4, h - 1]\n");
}

static void a_pad_and_a_join_have_offsets_and_masks(void **state) {
    (void)state;
    replies_with(
        "size n; size m; input x [n]; input y [m]; tensor p = pad(x, [2, 0]); tensor c = cat([p, y], 0); "
        "var i < n + m + 2; source c[i]; source c[1]; assume i >= n + 2; source c[i]",
        "p [n + 2]\n"
        "c [n + m + 2]\n"
        "x at i - 2 if i - 1 <= n and i >= 2; y at i - n - 2 if n + 2 <= i\n"
        "none\n"
        "y at i - n - 2 if True\n");
}

static void an_element_is_read_through_flips_and_tiles(void **state) {
    (void)state;
    replies_with(
        "size n in 3..; input x [1, n]; tensor r = python_slice(x, 1, -1, -9223372036854775807, -2); "
        "tensor t = tile(x, [2]); tensor p = pad(x, [2, 2], mode=reflect); var i < (n + 1) // 2; "
        "r[0, i]; t[0, n + i]; p[0, 0]",
        "r [1, (n + 1) // 2]\nt [1, 2*n]\np [1, n + 4]\nn - 2*i - 1\ni\n2\n");
}

static void a_broadcast_need_not_guess(void **state) {
    (void)state;
    replies_with("size a = 3; size b = 3; input x [a]; input y [b]; tensor z = broadcast_any(x, y); "
                 "tensor e = expand_any(x, [*z]); layout e",
                 "z [Where(a == 1, b, a)]  # guards [a == 1 or b == 1 or a == b]\n"
                 "e [Where(a == 1, b, a)]\n"
                 "sizes [Where(a == 1, b, a)] strides [Where(a == 1, 0, 1)] offset 0 copy false\n");
}

static void whole_tiles_have_no_mask(void **state) {
    (void)state;
    replies_with("size n; var i < n; split i into t, l < 64: i < n, i // 64, 4*i % 256",
                 "count n // 64 whole [True, t, 4*l] tail_start 64*(n // 64) tail_length n % 64 tail [True, "
                 "n // 64, 4*l]\n");
}

static void sources_survive_compaction(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n; input x [n]; input y [2]; tensor f = flip(x, [0]); "
                                   "tensor c = cat([f, y, f], 0); var i < n");
    assert_int_equal(sv_compact(ctx), SV_OK);
    sv_expr *index = sv_parse(ctx, "n + 2 + i");
    sv_sources sources;
    assert_int_equal(sv_sources_of(ctx, sv_find_tensor(ctx, "c"), (sv_list){&index, 1}, &sources), SV_OK);
    assert_int_equal(sources.count, 1);
    assert_string_equal(sources.items[0].name, "x");
    assert_string_equal(sv_print(ctx, sources.items[0].offset), "n - i - 1");
    sv_destroy(ctx);
}

static void too_many_pieces_are_refused(void **state) {
    (void)state;
    sv_context *ctx = context_with("input x [1]; var i < 2**40");
    const sv_tensor *tensor = sv_find_tensor(ctx, "x");
    for (int k = 0; k < 40; k++)
        tensor = sv_cat(ctx, (const sv_tensor *[]){tensor, tensor}, 2, 0);
    sv_expr *index = sv_symbol(ctx, "i");
    sv_sources sources;
    assert_int_equal(sv_sources_of(ctx, tensor, (sv_list){&index, 1}, &sources), SV_ERROR_LIMIT);
    sv_destroy(ctx);
}

static void refuses(const char *problem, const char *words) {
    sv_context *ctx = sv_create(NULL);
    assert_int_not_equal(sv_run(ctx, problem, &(sv_run_options){.semicolons = true}), SV_OK);
    if (!strstr(sv_last_error(ctx)->message, words))
        fail_msg("%s: %s", problem, sv_last_error(ctx)->message);
    sv_destroy(ctx);
}

static void mistakes_are_named(void **state) {
    (void)state;
    refuses("input x [2, 3]; tensor y = matmul(x, x)", "the inner sizes differ");
    refuses("input x [2, 3]; tensor y = pool(x, [2], groups=2)", "expected `pool(");
    refuses("input x [2, 3]; tensor y = split(x, [1, 1], 0)", "one name for each");
    refuses("input x [2, 3]; tensor t = transpose(x, 0, 1); tensor f = flip(t, [0]); tensor v = view(f, [6])",
            "PyTorch's kernel");
    refuses("size n; size k; var i < n; split i into t, l < k: i", "known to be positive");
    refuses("size n; var i < n; split i into t, l < 4: i + l", "`l` is in use");
}

static void the_new_words_give_way_to_names(void **state) {
    (void)state;
    replies_with("int source; int split; source + split - source; split", "split\nsplit\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_is_a_statement),
        cmocka_unit_test(a_pad_and_a_join_have_offsets_and_masks),
        cmocka_unit_test(an_element_is_read_through_flips_and_tiles),
        cmocka_unit_test(a_broadcast_need_not_guess),
        cmocka_unit_test(whole_tiles_have_no_mask),
        cmocka_unit_test(sources_survive_compaction),
        cmocka_unit_test(too_many_pieces_are_refused),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_new_words_give_way_to_names),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sv_thread_cleanup();
    return failures;
}
