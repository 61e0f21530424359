/* Text pasted from Triton kernels, MLIR, TVM, JAX, Halide and PyTorch's logs, and casts that need the facts.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pasting.h"
#include "support/repeat.h"

typedef struct {
    char text[1000];
} Transcript;

static bool record(void *user, const sv_answer *answer) {
    Transcript *transcript = user;
    size_t length = strlen(transcript->text);
    (void)snprintf(transcript->text + length, sizeof transcript->text - length, "%s%.*s", answer->text,
                   (int)strcspn(answer->diagnostic, "\n"), answer->diagnostic);
    return true;
}

static Transcript transcript_of(sv_language language, const char *problem) {
    sv_context *ctx = context_with("");
    Transcript transcript = {""};
    sv_set_source_language(ctx, language);
    sv_run_options options = {.semicolons = true, .on_answer = record, .user = &transcript};
    assert_int_equal(sv_run(ctx, problem, &options), SV_OK);
    sv_destroy(ctx);
    return transcript;
}

static void gives(sv_language language, const char *problem, const char *expected) {
    Transcript transcript = transcript_of(language, problem);
    assert_string_equal(transcript.text, expected);
}

static void fails_with(sv_language language, const char *problem, const char *words) {
    Transcript transcript = transcript_of(language, problem);
    if (!strstr(transcript.text, "<text>:") || !strstr(transcript.text, words))
        fail_msg("%s: expected a refusal with %s, got \"%s\"", problem, words, transcript.text);
}

/* ---- Casts ---- */

static void a_cast_is_read_where_the_value_fits(void **state) {
    (void)state;
    gives(SV_CPP, "size n in 0..2147483647; static_cast<int>(n) + (int32_t)(-n - 1)", "-1\n");
    gives(SV_CPP, "size n; assume n <= 1024; var i < n; (int)(i*n) - i*n", "0\n");
    gives(SV_CPP, "(unsigned char)(a & 255) - 256 < 0; (short)(a % 8) < 8", "True\nTrue\n");
    gives(SV_PYTHON, "var i < 128; i.to(tl.int32) + tl.cast(i, tl.int64)", "2*i\n");
    char *deep = repeat_around("(", "(int)(a % 8)", ")", SV_MAX_DEPTH / 2);
    is_refused(SV_CPP, deep, "may wrap");
    free(deep);
    fails_with(SV_CPP, "size n in 0..2147483648; (int)n", "a cast to `int` may wrap");
    fails_with(SV_CPP, "int n in -2147483649..0; (int)n", "a cast to `int` may wrap");
    fails_with(SV_CPP, "size n in 0..128; (char)n", "a cast to `char` may wrap");
    fails_with(SV_CPP, "int n in -1..9; (size_t)n", "a cast to `size_t` may wrap");
    fails_with(SV_CPP, "int n in -1..9; (long unsigned)n", "expected `)`");
    fails_with(SV_CPP, "size x in 0..9; let f(x) = (int)x", "may wrap");
    fails_with(SV_CPP, "size n in 0..9; var i < n; assume (unsigned)(n - 1) < 5", "may wrap");
}

static void every_value_beside_an_unsigned_one_must_fit(void **state) {
    (void)state;
    gives(SV_CPP, "var i < 64; (i + 64u) / 8U; (size_t)i*4UL; i + 0x80000000",
          "i // 8 + 8\n4*i\ni + 2147483648\n");
    gives(SV_CPP, "var i < 64; 4294967296u + i", "i + 4294967296\n");
    fails_with(SV_CPP, "var i < 64; (unsigned)i - 1 < 5", "arithmetic in `unsigned` wraps");
    fails_with(SV_CPP, "var i < 64; i - 1u + 1L", "wraps");
    fails_with(SV_CPP, "var i < 64; 4294967295u + i + 0L*i", "wraps");
    fails_with(SV_CPP, "var i < 64; int k in -1..1; k < (size_t)i", "arithmetic in `size_t` wraps");
    fails_with(SV_CPP, "var i < 64; ~(unsigned)i", "wraps");
    fails_with(SV_TRITON, "var i < 100; i.to(tl.int8)*2", "arithmetic in `int8` wraps");
    fails_with(SV_TRITON, "var i < 250; tl.cdiv(i.to(tl.uint8), 8)", "wraps");
    fails_with(SV_PYTHON, "var i < 4; i + 2u + 1L", "--from cpp");
}

/* ---- Triton ---- */

static void tritons_library_is_read_as_it_is_written(void **state) {
    (void)state;
    reads("triton.cdiv(a, b)", "(a + b - 1) // b");
    reads("tl.cdiv(a, b)", "int((a + b - 1) / b)");
    reads("tl.multiple_of(tl.max_contiguous(a, b), [16, 16]) + tl.max_constancy(b, (4, 4))", "a + b");
    gives(SV_PYTHON, "size n; tl.cdiv(n, 64)", "(n + 63) // 64\n");
    gives(SV_PYTHON, "triton.next_power_of_2(-3); triton.next_power_of_2(0); triton.next_power_of_2(1)",
          "0\n0\n1\n");
    gives(SV_PYTHON, "triton.next_power_of_2(64); triton.next_power_of_2(65)", "64\n128\n");
    reads("(a + 63) & ~63", "(a + 63) // 64 * 64");
}

static void a_program_id_and_an_arange_are_variables(void **state) {
    (void)state;
    gives(SV_TRITON,
          "size n; var tl.program_id(0) < n; var tl.arange(0, 64) < 64;"
          "(tl.program_id(axis=0)*64 + tl.arange( 0,64 )) // 64",
          "program_id(0)\n");
    gives(SV_PYTHON, "tl.program_id(0) - tl.program_id(1) + tl.num_programs(0) - program_id(0)",
          "num_programs(0) - program_id(1)\n");
    gives(SV_CPP, "var threadIdx.x < 32; size blockIdx.x; (blockIdx.x*32 + threadIdx.x) / 32",
          "blockIdx.x\n");
    refused("tl.program_id(0) // 4", "--from triton");
    refused("tl.program_id(3)", "0, 1 or 2");
    refused("tl.program_id(k)", "0, 1 or 2");
    refused("tl.arange(4, 8)", "START + tl.arange(0, LENGTH)");
    refused("tl.arange(0, B // 2)", "one name or one number");
    fails_with(SV_PYTHON, "let r(B) = tl.arange(0, B)", "cannot be a parameter");
    fails_with(SV_PYTHON, "var tl.arange(1, 4) < 3", "START +");
}

static void each_axis_has_its_own_variables(void **state) {
    (void)state;
    gives(SV_TRITON, "tl.arange(0, B)[:, None] - tl.arange(0, B)[None, :]",
          "arange(0, B)[:, None] - arange(0, B)\n");
    gives(SV_TRITON, "x[None, :, None] - x[:, None] + x[None, :] - x[:]", "0\n");
    gives(SV_TRITON, "var r[:, None] < 4; var r[None, :] < 8; (8*r[:, None] + r[None, :]) // 8",
          "r[:, None]\n");
    gives(SV_TRITON,
          "size B; let rows = tl.program_id(0)*B + tl.arange(0, B); rows[:, None] - tl.program_id(0)*B",
          "arange(0, B)[:, None]\n");
    fails_with(SV_TRITON, "var r < 4; r[:, None] - r[None, :]", "declare `r[:, None]`");
    is_refused(SV_TRITON, "(p + tl.arange(0, 4))[:, None]", "declare `p[:, None]`");
    is_refused(SV_TRITON, "x[:, :, None]", "only a vector");
    is_refused(SV_TRITON, "x[:, None][:, None]", "cannot be given a new axis");
    is_refused(SV_TRITON, "(a/2)[:, None]", "only integers");
}

static void each_lane_has_its_own_identifier(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    const char *const names[] = {"program_id(0)",
                                 "program_id(1)",
                                 "num_programs(0)",
                                 "arange(0, 16)",
                                 "arange(0, B)",
                                 "arange(0, B)[:, None]",
                                 "arange(0, B)[:, None, None]",
                                 "x[:, None]",
                                 "x"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_string_equal(sv_print(ctx, sv_symbol(ctx, names[i])), names[i]);
        assert_ptr_equal(sv_parse(ctx, names[i]), sv_symbol(ctx, names[i]));
        assert_null(strpbrk(sv_name_in(ctx, names[i], SV_C), "[](),: "));
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(sv_name_in(ctx, names[i], SV_C), sv_name_in(ctx, names[j], SV_C));
    }
    assert_ptr_equal(sv_symbol(ctx, "tl.program_id(axis=1)"), sv_symbol(ctx, names[1]));
    sv_destroy(ctx);
}

static void a_load_reads_a_table(void **state) {
    (void)state;
    gives(SV_TRITON, "table t [8] in 0..99; var i < 4; tl.load(t + i + 2 - 1); tl.load(t)",
          "t[i + 1]\nt[0]\n");
    gives(SV_TRITON, "table t [8] in 0..99; var i < 9; tl.load(t + i, mask=i < 8, other=0)",
          "Where(i < 8, t[i], 0)\n");
    gives(SV_TRITON, "table t [8] in 0..99; tl.load(t + (k), None, eviction_policy='evict_last')", "t[k]\n");
    fails_with(SV_TRITON, "table t [8] in 0..99; tl.load(t + k, k < 8)", "any value");
    fails_with(SV_TRITON, "table t [8] in 0..99; tl.load(t + k, volatile=True)", "expected `mask`");
    fails_with(SV_TRITON, "input t [8]; tl.load(t + 1)", "declare the pointer");
}

static void triton_skips_no_load(void **state) {
    (void)state;
    gives(SV_TRITON,
          "table t [8] in 0..9; var i < 8; check tl.where(i > 0, tl.load(t + i - 1), 0) <= 9; "
          "check (i == 0) | (tl.load(t + i - 1) <= 9); check tl.load(t + i - 1, i > 0, 0) <= 9",
          "refuted at [i = 0]: undefined\nrefuted at [i = 0]: undefined\nproved\n");
}

static void the_length_of_an_arange_keeps_its_meaning(void **state) {
    (void)state;
    fails_with(SV_TRITON, "let B = 4; var tl.arange(0, B) < B; let B = 8", "an extent has used it");
}

/* ---- Other compilers ---- */

static void mlir_has_words_for_division(void **state) {
    (void)state;
    reads("a floordiv 4 + a mod 8 * 2 - b ceildiv 3", "a//4 + a%8*2 - CeilDiv(b, 3)");
    reads("-a floordiv 4 + a * -3 mod 5 floordiv 2", "(-a)//4 + (-3*a) % 5 // 2");
    reads("affine_map<(a)[b] -> (a floordiv 4 + b)>", "a//4 + b");
    reads("()[a, b] -> (a mod (2*4))", "a % 8");
    gives(SV_PYTHON, "var d0 < 32; injective affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>", "proved\n");
    gives(SV_PYTHON, "#map = affine_map<(d0) -> (d0)>", "");
    refused("a mod -4", "negative");
    refused("affine_map<(a, b) -> (b, a)>", "2 results");
    refused("affine_map<(a) -> (a)", "expected `>`");
}

static void tvm_names_its_rounding(void **state) {
    (void)state;
    reads("T.floordiv(a, b) + 100*tir.floormod(a, b) + floormod(a, 3)", "a//b + 100*(a%b) + a%3");
    reads("T.truncdiv(a, b) + 100*tvm.tir.truncmod(a, b)", "int(a/b) + 100*(a - b*int(a/b))");
    reads("T.Div(a, b) + 100*T.Mod(a, b)", "int(a/b) + 100*(a - b*int(a/b))");
    reads("T.ceildiv(a, b)", "(a + b - 1) // b");
    reads("T.min(a, T.int64(4)) + T.max(T.Cast(\"int64\", a), T.cast(b, 'int64')) % T.int32(3)",
          "Min(a, 4) + Max(a, b) % 3");
    reads("T.if_then_else(T.likely(a < b), a, T.Select(T.And(a > 0, T.Not(b > 0)), 1, 2))",
          "a if a < b else 1 if a > 0 >= b else 2");
    reads("T.shift_right(a, 2) + T.shift_left(b, 1) + T.bitwise_and(a, T.bitwise_not(3))",
          "a//4 + 2*b + a//4*4");
    refused("T.Cast(\"int32\", a)", "`int32` may wrap");
    refused("T.Cast(\"float16\", a)", "an integer type");
    refused("T.Cast(\"int64\", a / 2 * 2)", "`/` is not an integer operation");
    refused("T.nearbyint(a)", "unknown function");
}

static void jax_writes_powers_with_a_caret(void **state) {
    (void)state;
    reads("floordiv(a, b) + 100*mod(a, b)", "a//b + 100*(a%b)");
    means(SV_JAX, "- a^2 + 3*b^2*a + mod(a, 2)^3 + a // 4", "-a*a + 3*b*b*a + a%2 + a//4");
    gives(SV_PYTHON, "5^2", "7\n");
    refused("mod(a^2, 4)", "--from jax");
    refused("a^2 + floordiv(a, 4)", "--from jax");
}

static void halide_divides_as_euclid_does(void **state) {
    (void)state;
    means(SV_HALIDE, "a / b", "0 if b == 0 else a // b if b > 0 else -(a // -b)");
    means(SV_HALIDE, "a % b", "a % Abs(b) if b else 0");
    gives(SV_HALIDE, "-7/2; -7/-2; 7/-2; -7 % -2; a/0; a % 0", "-4\n4\n-3\n1\n0\n0\n");
    gives(SV_HALIDE, "size n in 1..; var f.s0.x < n; (in.min.0*n + f.s0.x)/n", "in.min.0\n");
    refused("select(a < b, a/2, 0)", "--from halide");
    refused("select(a < b && b > 0, a % 2, 0)", "--from halide");
    is_refused(SV_HALIDE, "floor(a)/2", "floats");
}

static void halide_has_its_own_functions(void **state) {
    (void)state;
    reads("select(likely(a < b) && !(a == 0), min(a, 3), b < 0, 1, max(a, b))",
          "Min(a, 3) if a < b and a != 0 else 1 if b < 0 else Max(a, b)");
    reads("clamp(a, 0, 7)", "Max(Min(a, 7), 0)");
    means(SV_HALIDE, "clamp(a, b, 2)", "Max(Min(a, 2), b)");
    means(SV_HALIDE, "int64(a) + (int64)4 + cast<int>(a % 8) + shift_right(a, 1) + int32(~(a < b))",
          "a + 4 + a%8 + a//2 + (a >= b)");
    refused("clamp(a, b, 2)", "--from halide");
    refused("select(a, b, a < b)", "--from halide");
    is_refused(SV_HALIDE, "select(a, b, 0)", "takes a condition");
    is_refused(SV_HALIDE, "select(a < b, a, b, 0)", "odd number");
    is_refused(SV_HALIDE, "abs(a) - 1", "unsigned");
    is_refused(SV_HALIDE, "a >> b", "negative count");
    is_refused(SV_HALIDE, "(a < 0) + (b < 0)", "one bit");
    is_refused(SV_CPP, "select(a < b, a, b)", "unknown function");
}

static void jax_and_halide_are_only_read(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    for (sv_language language = SV_JAX; language <= SV_HALIDE; language++) {
        assert_null(sv_print_as(ctx, sv_int(ctx, 1), language));
        assert_non_null(strstr(sv_last_error(ctx)->message, "only read"));
        assert_null(sv_print_without_facts(ctx, sv_int(ctx, 1), language));
        assert_null(sv_name_in(ctx, "n", language));
        assert_null(sv_preamble(language));
        assert_null(sv_prologue(ctx, &(sv_prologue_options){.language = language}));
    }
    sv_destroy(ctx);
}

/* ---- Python and PyTorch ---- */

static void bit_length_ignores_the_sign(void **state) {
    (void)state;
    reads("a.bit_length()", "(Abs(a) > 0) + (Abs(a) > 1) + (Abs(a) > 3) + (Abs(a) > 7) + (Abs(a) > 15)");
    gives(SV_PYTHON, "(0).bit_length(); 1 << (65 - 1).bit_length()", "0\n128\n");
}

#define HEADER "V1231 13:17:20.818000 9099 site-packages/torch/_dynamo/guards.py:4693] [0/0] "

static void a_line_of_the_log_is_its_condition(void **state) {
    (void)state;
    reads(HEADER "[__guards] +- LAMBDA_GUARD: (a % 4) == 0  # if x.size(0)%4==0:  # f.py:4 in f",
          "a % 4 == 0");
    reads("[rank0]:" HEADER "[__guards] | | +- EQUALS_MATCH: a == 3", "a == 3");
    reads("+- LAMBDA_GUARD: 2 <= a", "a >= 2");
    reads(HEADER "runtime_assert a >= 0 [guard added] torch._check(n >= 0)", "a >= 0");
    means(SV_CPP, "eval (forcing_spec) Eq(a//2, -1) [guard added] at f.py:4", "a//2 == -1");
    gives(SV_PYTHON, "assume " HEADER "eval Eq(s0, 4) [guard added] if f(x; y  # f.py:4\ns0 + 1\n(s0)",
          "5\n4\n");
    refused(HEADER "[__guards] | +- TENSOR_MATCH: check_tensor(L['x'])", "no guard on integers");
    refused("eval a > 0 [guard added] f\neval b > 0 [guard added] g", "expected an operator");
}

static void the_new_words_give_way_to_names(void **state) {
    (void)state;
    gives(SV_PYTHON, "mod mod 1 + floordiv*0 + select*0 + T*0 + triton*0 + eval*0 + arange*0 + None*0",
          "0\n");
    gives(SV_PYTHON, "T.size(0); T.min; triton.x; (int32) - 0", "T.size()[0]\nT.min\ntriton.x\nint32\n");
    gives(SV_PYTHON,
          "let clamp(x) = x // 2; let mod(x) = x; let arange(x) = x; clamp(-7) % 3 ^ mod(arange(1))", "3\n");
    gives(SV_PYTHON, "T.to(tl.int64)", "T\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cast_is_read_where_the_value_fits),
        cmocka_unit_test(every_value_beside_an_unsigned_one_must_fit),
        cmocka_unit_test(tritons_library_is_read_as_it_is_written),
        cmocka_unit_test(a_program_id_and_an_arange_are_variables),
        cmocka_unit_test(each_axis_has_its_own_variables),
        cmocka_unit_test(each_lane_has_its_own_identifier),
        cmocka_unit_test(a_load_reads_a_table),
        cmocka_unit_test(triton_skips_no_load),
        cmocka_unit_test(the_length_of_an_arange_keeps_its_meaning),
        cmocka_unit_test(mlir_has_words_for_division),
        cmocka_unit_test(tvm_names_its_rounding),
        cmocka_unit_test(jax_writes_powers_with_a_caret),
        cmocka_unit_test(halide_divides_as_euclid_does),
        cmocka_unit_test(halide_has_its_own_functions),
        cmocka_unit_test(jax_and_halide_are_only_read),
        cmocka_unit_test(bit_length_ignores_the_sign),
        cmocka_unit_test(a_line_of_the_log_is_its_condition),
        cmocka_unit_test(the_new_words_give_way_to_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
