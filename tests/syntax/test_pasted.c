/* Text pasted from SymPy, generated code and guard logs. tests/torch/test_pasted.py uses the real printers.
 */
#include <stdio.h>
#include <string.h>

#include "pasting.h"
#include "support/repeat.h"

static void unambiguous_forms_need_no_option(void **state) {
    (void)state;
    reads("c10::div_floor_integer(static_cast<int64_t>(a), static_cast<int64_t>(4L))", "a // 4");
    reads("c10::div_mod(a, 8LL) + std::abs(b)", "a % 8 + Abs(b)");
    reads("std::min<int64_t>({a, b, 3L}) + std::max(a, (int64_t)b)", "Min(a, b, 3) + Max(a, b)");
    reads("(a < b) ? a : b > 0L ? 1L : 0L", "Where(a < b, a, b > 0)");
    reads("!(a < b) && b || false", "a >= b and b != 0");
    reads("not (a < b) || (a > 0L) & (b > 0L)", "a >= b or a > 0 and b > 0");
    reads("(-1L << 63) /* least */ + 0L", "-2**63");
    reads("triton_helpers.div_floor_integer(a,  b) + triton_helpers.remainder_integer(a, 8)", "a//b + a%8");
    reads("tl.where(a < b, tl_math.abs(a), b.to(tl.int64))", "Where(a < b, Abs(a), b)");
    reads("a.to(tl.int64) + (a*b).to(tl.int64) - 1", "a + a*b - 1");
    means(SV_TRITON, "a.to(tl.int64) - b", "a - b");
    reads("1 + a if a < b else b if b else 7", "Where(a < b, 1 + a, Where(b, b, 7))");
    reads("Piecewise((a, a < b), (1, Eq(b, 0)), (2, True))", "Where(a < b, a, Where(b, 2, 1))");
    reads("PowByNatural(a, 3) + (a >> 2)", "a**3 + a//4");
    refused("Piecewise((a, a < b))", "must be True");
}

static void words_of_other_languages_are_still_names(void **state) {
    (void)state;
    simplifies("", "if + else + true + tl + L + math + int64_t - else - true - tl - L - math - int64_t",
               "if");
    simplifies("", "x.tl.y // 1", "x.tl.y");
    simplifies("", "static_cast < a", "static_cast < a");
    reads("(int64_t)-a", "-a");
    reads("(long)+a - (bool)b", "a - (b != 0)");
    simplifies("", "Abs(long) - a", "Abs(long) - a");
    reads("a % 4  # std::min(4L) ? tl.where", "a % 4");
}

static void foreign_text_is_never_read_as_flooring(void **state) {
    (void)state;
    refused("a % 4L", "--from cpp");
    refused("a / b + std::abs(a)", "--from cpp");
    refused("static_cast<int64_t>(a) % b", "--from cpp");
    refused("std::floor(a / 2)", "--from cpp");
    refused("a // 2 > 0 && b > 0", "--from cpp");
    refused("0 <= a < b && b > 0", "--from cpp");
    refused("0 == a < b && b > 0", "--from cpp");
    refused("not a < 4L", "--from cpp");
    refused("~(a < 4L)", "--from cpp");
    refused("010 + 4L", "--from cpp");
    refused("a // 2 + tl.where(a < b, a, b)", "--from triton");
    refused("(a % 2).to(tl.int64)", "--from triton");
}

static void division_truncates_as_in_c(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *forms[] = {read_in(ctx, SV_CPP, "a / b"), read_in(ctx, SV_C, "a % b"),
                        read_in(ctx, SV_TRITON, "a // b"), read_in(ctx, SV_TRITON, "a % b"),
                        read_in(ctx, SV_CPP, "a / -3 % 4 - -7 / b + 7 % b + a % -3")};
    for (int64_t a = -20; a <= 20; a++) {
        for (int64_t b = -7; b <= 7; b += b == -1 ? 2 : 1) {
            int64_t expected[] = {a / b, a % b, a / b, a % b, a / -3 % 4 - -7 / b + 7 % b + a % -3};
            for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
                int64_t value;
                assert_int_equal(evaluate_at(ctx, forms[i], a, b, &value), SV_OK);
                assert_int_equal(value, expected[i]);
            }
        }
    }
    sv_destroy(ctx);
}

static void truncation_leaves_once_signs_are_known(void **state) {
    (void)state;
    reduces("size a; size b", SV_CPP, "a / b", "a // b");
    reduces("size a; size b", SV_CPP, "a % b", "a % b");
    reduces("size a; size b; size c", SV_TRITON, "a // b % c", "a // b % c");
    reduces("size a; size b; size c", SV_TRITON, "a % b // c", "a % b // c");
    reduces("size a; size b; size c", SV_TRITON, "a // (b // c)", "a // (b // c)");
    reduces("size n; var i < 32*n", SV_CPP, "i % 32L + 32L*(i / 32L % n)", "i");
    reduces("size n; size m; var i < n*m", SV_TRITON, "i % n + n*(i // n % m)", "i");
    reduces("", SV_CPP, "a / 4 * 4 + a % 4", "a");
}

static void deep_truncation_stays_small(void **state) {
    (void)state;
    char *text = repeat_around("(", "a", " / b + c) % d", 12);
    char *floored = repeat_around("(", "a", " // b + c) % d", 12);
    sv_context *ctx = context_with("size a; size b; size c; size d; width unbounded");
    sv_expr *answer = sv_simplify(ctx, read_in(ctx, SV_CPP, text));
    assert_non_null(answer);
    assert_ptr_equal(answer, sv_simplify(ctx, sv_parse(ctx, floored)));
    sv_reset(ctx);
    sv_expr *of_any_sign = sv_simplify(ctx, read_in(ctx, SV_CPP, text));
    sv_cost cost;
    assert_int_equal(sv_cost_of(ctx, &of_any_sign, 1, &cost), SV_OK);
    assert_in_range(cost.hard, 24, 4 * 24);
    sv_destroy(ctx);
    free(text);
    free(floored);
}

static void cpp_has_its_own_rules(void **state) {
    (void)state;
    means(SV_CPP, "a < b < 1", "(a < b) < 1");
    means(SV_CPP, "a == b < 1", "a == (b < 1)");
    means(SV_CPP, "a < b & b == 2 | a == 0", "a < b and b == 2 or a == 0");
    means(SV_CPP, "!a + 1", "(a == 0) + 1");
    means(SV_CPP, "not a < b", "(a == 0) < b");
    means(SV_CPP, "~a + ~(a < b)", "-2 - a - (a < b)");
    means(SV_CPP, "010 + 0x10L + 0xFFFFFFFFL + a", "24 + 4294967295 + a");
    means(SV_CPP, "(long long)a + int64_t(b) + (bool)a + (int)(a < b)", "a + b + (a != 0) + (a < b)");
    means(SV_CPP, "(long)(std::floor(a / 2.0) / 4 * 4)", "a // 2");
    means(SV_CPP, "(long)((a < b ? std::floor(a) : b) / 2 * 2)", "Min(a, b)");
    is_refused(SV_CPP, "a // 2", "comment");
    is_refused(SV_CPP, "a--b", "`--`");
    is_refused(SV_CPP, "a - 4UL", "`unsigned long` wraps");
    is_refused(SV_CPP, "a - 0x80000000", "unsigned");
    is_refused(SV_CPP, "089", "base 8");
    is_refused(SV_CPP, "static_cast<int32_t>(a)", "`int32_t`");
    is_refused(SV_CPP, "(unsigned long)a", "`unsigned long`");
    is_refused(SV_CPP, "std::min<int>(a, b)", "`int`");
    is_refused(SV_CPP, "static_cast<Index>(a)", "`Index`");
    is_refused(SV_TRITON, "static_cast<int64_t>(a)", "--from cpp");
    is_refused(SV_CPP, "std::round(a/2.0)", "float");
    is_refused(SV_CPP, "(long)(a*0.5f)", "suffix `f`");
    means(SV_CPP, "a & 1 == b", "a & int(1 == b)");
    is_refused(SV_CPP, "round(a / 2.0)", "`round`");
    is_refused(SV_CPP, "math.ceil(a / 2)", "`math.ceil`");
    is_refused(SV_TRITON, "a.to(tl.int32)", "`int32`");
}

static void triton_does_no_arithmetic_on_conditions_alone(void **state) {
    (void)state;
    is_refused(SV_TRITON, "(a < 0) + (b < 0)", "one bit");
    is_refused(SV_TRITON, "(a < 0)*(b < 0) + (a < b)", "one bit");
    is_refused(SV_TRITON, "(a < 0) // (b < 0) + (a < b)", "one bit");
    is_refused(SV_TRITON, "-(a < b)", "one bit");
    is_refused(SV_TRITON, "tl.maximum(a < 0, b < 0) + (a < b)", "one bit");
    is_refused(SV_TRITON, "tl.abs(a < 0) + (a < b)", "one bit");
    means(SV_TRITON, "(a < 0).to(tl.int32) + (b < 0) + a*(a < b)", "(a < 0) + (b < 0) + a*(a < b)");
}

static void real_constants_are_not_names(void **state) {
    (void)state;
    refused("floor(pi*a)", "`pi` is a constant");
    refused("math.ceil(Max(a*E, 1) / 2)", "`E` is a constant");
    is_refused(SV_CPP, "(long)(M_PI*a)", "`M_PI` is a constant");
    reduces("size E", SV_PYTHON, "floor(E/2)", "E // 2");
    reduces("", SV_PYTHON, "floor(a) - a + pi", "pi");
}

static void infinities_are_names_only_if_declared(void **state) {
    (void)state;
    refused("Min(a, int_oo)", "`int_oo` is a constant");
    refused("a > -oo", "`oo` is a constant");
    refused("zoo*0", "`zoo` is a constant");
    refused("floor(nan)", "`nan` is a constant");
    refused("floor(inf/2)", "`inf` is a constant");
    is_refused(SV_CPP, "std::min(a, int_oo)", "`int_oo` is a constant");
    is_refused(SV_TRITON, "tl.minimum(a, oo)", "`oo` is a constant");
    reduces("size inf; var nan < inf; int int_oo", SV_PYTHON, "nan % inf + int_oo - int_oo", "nan");
}

static void advice_keeps_the_value(void **state) {
    (void)state;
    is_refused(SV_TRITON, "a / 2", "write FloorDiv(a, b) to divide and round down");
    is_refused(SV_CPP, "Round(a)", "`Round`; if it is a factor");
    refused("tl.abs(!a + 1)", "`(not a)`, with the brackets");
    refused("a > 0 => b > 0", "for an implication");
    refused("a + 4u", "a type's suffix");
    refused("a // 2b", "brackets around a product that divides");
}

static void bits_are_read_as_in_twos_complement(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    for (int mask = -20; mask <= 20; mask++) {
        char text[100];
        (void)snprintf(text, sizeof text, "(a & %d) + 100*(%d | a) + 10000*(a ^ %d)", mask, mask, mask);
        sv_expr *expr = read_in(ctx, SV_CPP, text);
        for (int64_t a = -40, value; a <= 40; a++) {
            assert_int_equal(evaluate_at(ctx, expr, a, 0, &value), SV_OK);
            assert_int_equal(value, (a & mask) + 100 * (mask | a) + 10000 * (a ^ mask));
        }
    }
    sv_destroy(ctx);
    reads("a & 7 == 0", "a % 8 == 0");
    reads("BitwiseFn_bitwise_and(a, 3)", "a % 4");
    reads("BitwiseFn_bitwise_xor(a, b)", "(a | b) - (a & b)");
    reads("(1 << (a)) + 1L", "2**a + 1");
    reads("PowByNatural(2, a)", "1 << a");
    means(SV_CPP, "(a ^ b) < 0", "(a < 0) != (b < 0)");
    means(SV_CPP, "-(a ^ b) < 0", "(a ^ b) > 0");
}

static void rounded_fractions_are_integers(void **state) {
    (void)state;
    reads("floor(a/2) + floor(a/49 + b/7)", "a//2 + (a + 7*b)//49");
    reads("ceiling(a/3 + 1/3)", "(a + 3)//3");
    reads("floor(a/b - 1/(2*b))", "(2*a - 1)//(2*b)");
    reads("floor(Max(a/b, 3/2)) + floor(Abs(a/b))", "Max(a//b, 1) + Abs(a)//Abs(b)");
    reads("CeilToInt(IntTrueDiv(a, 4)) + FloorToInt(FloatTrueDiv(ToFloat(a), 7.0))", "(a + 3)//4 + a//7");
    reads("TruncToInt(1.5*ToFloat(a))", "Where(a < 0, -(-3*a//2), 3*a//2)");
    reads("RoundToInt(IntTrueDiv(a, 2))", "a//2 + (a % 4 == 3)");
    reads("round(a / -2)", "-(a//2 + (a % 4 == 3))");
    reads("math.floor((1/2)*a) + math.ceil((a - 3)/b + 1)", "a//2 + CeilDiv(a - 3, b) + 1");
    reads("math.trunc(2.5e-1*torch.sym_float(a*a))", "a*a//4");
    reads("math.floor(a/b if b else 0.5)", "Where(b, a//b, 0)");
    reads("static_cast<int64_t>(std::floor((1.0/2.0)*a))", "a//2");
    reads("std::ceil(static_cast<double>(a) / static_cast<double>(3L))", "(a + 2)//3");
    reads("libdevice.floor((1/2)*a).to(tl.int32)", "a//2");
    reads("libdevice.ceil(a.to(tl.float64) / tl.full([], 3.0, tl.float64)).to(tl.int64)", "(a + 2)//3");
}

static void other_floats_are_refused_by_name(void **state) {
    (void)state;
    refused("math.floor((1/49)*a)", "`math.floor` rounds a float");
    refused("math.ceil((1/3)*a + (1/3))", "`math.ceil`");
    refused("math.floor(a/3*3)", "`math.floor`");
    refused("math.floor(a + 0.5 + 9007199254740992)", "`math.floor`");
    refused("FloorToInt(0.333333333333333*ToFloat(a))", "`FloorToInt`");
    refused("floor(IntTrueDiv(a, 49)*49)", "`floor`");
    refused("libdevice.floor(a / 7).to(tl.int32)", "float32");
    refused("std::floor(a)*9007199254740993L", "too large");
    refused("floor(sqrt(a))", "`sqrt` is a floating-point");
    refused("CeilToInt(OpaqueUnaryFn_log2(ToFloat(a)))", "`OpaqueUnaryFn_log2` is a floating-point");
    refused("RoundDecimal(a, 1)", "`RoundDecimal`");
    refused("ToFloat(a) + 1", "`ToFloat` gives a float");
    refused("IntTrueDiv(a, 2) < 3", "`IntTrueDiv`");
    refused("floor(a/2 % 3)", "`/` is not an integer operation");
    refused("math.inf", "`math.inf`");
}

/* A factor is accepted only if this machine's doubles give every multiple of it exactly. */
static void accepted_factors_agree_with_doubles(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    int accepted = 0;
    for (int p = 1; p <= 12; p++) {
        for (int q = 2; q <= 100; q++) {
            char text[100];
            (void)snprintf(text, sizeof text, "math.floor((%d/%d)*a)", p, q);
            if (!sv_parse(ctx, text))
                continue;
            accepted++;
            for (int64_t k = 1; k < (int64_t)1 << 36; k += 1 + k / 300) {
                volatile double product = ((double)p / q) * (double)(k * q);
                if (product != (double)(k * p))
                    fail_msg("%s is inexact at a = %lld", text, (long long)(k * q));
            }
        }
    }
    assert_in_range(accepted, 600, 1100);
    sv_destroy(ctx);
}

static void our_own_code_is_read_back(void **state) {
    (void)state;
    const char *const texts[] = {"a // b + a % b",
                                 "a // 4 + a % 4 + a % 4611686018427387905",
                                 "(a // b // b // 3 + a) % b // b % 5",
                                 "Min(a, b, 3) + Max(a*b, Abs(a)) + a**5",
                                 "Where(b != 0 and not a < b, a // b, 5000000000*a)",
                                 "Max(Min(Abs(a // 3 + b), b // 2), a % 3)",
                                 "Min(a, -9223372036854775808) // 8"};
    sv_context *ctx = context_with("");
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        for (sv_language language = SV_PYTHON; language <= SV_TRITON; language++) {
            const char *code = sv_print_as(ctx, sv_parse(ctx, texts[i]), language);
            assert_non_null(code);
            means(language, code, texts[i]);
        }
    }
    sv_destroy(ctx);
}

static void the_language_is_a_setting(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    assert_int_equal(sv_set_source_language(ctx, SV_CPP), SV_OK);
    assert_int_equal(sv_set_source_language(ctx, (sv_language)9), SV_ERROR_ARGUMENT);
    sv_reset(ctx);
    sv_list list;
    assert_int_equal(sv_parse_list(ctx, "010, 1 + a / 0", &list), SV_OK);
    assert_ptr_equal(list.items[0], sv_int(ctx, 8));
    assert_null(sv_simplify(ctx, list.items[1]));
    assert_int_equal(sv_locate(ctx, "010, 1 + a / 0", sv_last_error(ctx)->culprit), 13);
    sv_destroy(ctx);
}

/* ---- Sources ---- */

static void sources_are_names(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    const char *const names[] = {"L['x'].size()[0]",
                                 "L['x'].stride()[0]",
                                 "L['x'].size()[-1]",
                                 "L['x'].size()[1]",
                                 "L['n']",
                                 "G['n']",
                                 "L['xs'][0].storage_offset()",
                                 "L['self'].weight.size()[0]",
                                 "L['self.weight'].size()[0]",
                                 "L['a b']",
                                 "L['a_b']",
                                 "L['a']['b']",
                                 "L['a'].b",
                                 "L['a'][0]",
                                 "L['a']['0']",
                                 "x.size()[0]",
                                 "sv_0L_kn"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        sv_expr *symbol = sv_declare_size(ctx, names[i], SV_NONE, 2, SV_NONE);
        assert_non_null(symbol);
        assert_string_equal(sv_print(ctx, symbol), names[i]);
        for (sv_language language = SV_PYTHON; language <= SV_TRITON; language++) {
            assert_ptr_equal(read_in(ctx, language, names[i]), symbol);
            const char *identifier = sv_name_in(ctx, names[i], language);
            assert_string_equal(sv_print_as(ctx, symbol, language), identifier);
            assert_null(strpbrk(identifier, "[]().'- "));
            assert_null(strstr(identifier, "__"));
            for (size_t j = 0; j < i; j++)
                assert_string_not_equal(identifier, sv_name_in(ctx, names[j], language));
        }
    }
    sv_expr *first = sv_symbol(ctx, names[0]);
    assert_ptr_equal(sv_symbol(ctx, "L[ \"x\" ] . size( )[ 0 ]"), first);
    assert_ptr_equal(sv_parse(ctx, "L[\"x\"].size(0)"), first);
    assert_ptr_equal(sv_parse(ctx, "L['x'].stride(0)"), sv_symbol(ctx, names[1]));
    assert_non_null(strstr(sv_smt_obligation(ctx, "", first, first, false), "|v.L['x'].size()[0]|"));
    sv_destroy(ctx);
    simplifies("", "2*L['x::y'].size()[0] % 2 + L['tl.x'] // 1", "L['tl.x']");
}

static void sources_and_tensors_stay_apart(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *sizes[] = {sv_int(ctx, 4), sv_int(ctx, 8)};
    assert_non_null(sv_input(ctx, "L", (sv_list){sizes, 2}, NULL));
    assert_ptr_equal(sv_simplify(ctx, sv_parse(ctx, "L[1, 2]")), sv_int(ctx, 10));
    assert_int_equal(sv_kind_of(sv_parse(ctx, "L['x'].size()[0]")), SV_SYMBOL);
    assert_null(sv_parse(ctx, "L.size(0)"));
    assert_non_null(strstr(sv_last_error(ctx)->message, "is a tensor"));
    assert_null(sv_symbol(ctx, "L['x'] + 1"));
    assert_null(sv_input(ctx, "L['x']", (sv_list){sizes, 2}, NULL));
    assert_ptr_equal(sv_declare_int(ctx, "G[\"y\"].size(0)", 0, 9), sv_parse(ctx, "G['y'].size()[0]"));
    assert_string_equal(sv_name_in(ctx, "G[\"y\"]", SV_C), "sv_0G_ky");
    sv_destroy(ctx);
    refused("L['x|y']", "closing quote");
    refused("L['x", "closing quote");
    refused("L['x'].size()[i]", "integer literal");
    refused("L['x'].size()", "dimension");
    refused("L['x'].is_contiguous()", "`is_contiguous`");
}

/* Here the source x.size(1) is the extent of dimension 0 of the input x. */
static void a_prologue_keeps_sources_apart_from_what_it_reads(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *size = sv_declare_size(ctx, sv_symbol_name(sv_parse(ctx, "x.size(1)")), SV_NONE, 2, SV_NONE);
    sv_expr *sizes[] = {size, sv_int(ctx, 8)};
    assert_non_null(sv_input(ctx, "x", (sv_list){sizes, 2}, NULL));
    const char *code = sv_prologue(ctx, &(sv_prologue_options){.language = SV_PYTHON});
    assert_non_null(strstr(code, "sv_0x_asize_c_i1 = sv_x_size[0]"));
    assert_non_null(strstr(code, "but x.size()[1] = {sv_0x_asize_c_i1}"));
    sv_destroy(ctx);
    refused("x.storage_offset()", "prologues");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unambiguous_forms_need_no_option),
        cmocka_unit_test(words_of_other_languages_are_still_names),
        cmocka_unit_test(foreign_text_is_never_read_as_flooring),
        cmocka_unit_test(division_truncates_as_in_c),
        cmocka_unit_test(truncation_leaves_once_signs_are_known),
        cmocka_unit_test(deep_truncation_stays_small),
        cmocka_unit_test(cpp_has_its_own_rules),
        cmocka_unit_test(triton_does_no_arithmetic_on_conditions_alone),
        cmocka_unit_test(real_constants_are_not_names),
        cmocka_unit_test(infinities_are_names_only_if_declared),
        cmocka_unit_test(advice_keeps_the_value),
        cmocka_unit_test(bits_are_read_as_in_twos_complement),
        cmocka_unit_test(rounded_fractions_are_integers),
        cmocka_unit_test(other_floats_are_refused_by_name),
        cmocka_unit_test(accepted_factors_agree_with_doubles),
        cmocka_unit_test(our_own_code_is_read_back),
        cmocka_unit_test(the_language_is_a_setting),
        cmocka_unit_test(sources_are_names),
        cmocka_unit_test(sources_and_tensors_stay_apart),
        cmocka_unit_test(a_prologue_keeps_sources_apart_from_what_it_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
