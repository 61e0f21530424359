/* Operator schemas, and how a problem must match one. tests/emit/operator_test.py runs the generated
 * functions. */
#include <stdio.h>
#include <string.h>

#include "support/check.h"
#include "support/command.h"

static const char *or_none(const char *text) {
    return text ? text : "none";
}

#define DERIVES(text, field, expected)                                                                       \
    do {                                                                                                     \
        sv_context *ctx = sv_create(NULL);                                                                   \
        const sv_schema *schema = sv_parse_schema(ctx, text);                                                \
        assert_string_equal(schema ? or_none(schema->field) : sv_last_error(ctx)->message, expected);        \
        sv_destroy(ctx);                                                                                     \
    } while (0)

static void has_kind(const char *text, sv_schema_kind kind) {
    sv_context *ctx = sv_create(NULL);
    const sv_schema *schema = sv_parse_schema(ctx, text);
    assert_int_equal(schema ? (int)schema->kind : -1, kind);
    sv_destroy(ctx);
}

/* `text` has a `^` before the byte to blame. */
static void is_malformed(const char *text, const char *words) {
    char unmarked[200];
    int offset = (int)strcspn(text, "^");
    (void)snprintf(unmarked, sizeof unmarked, "%.*s%s", offset, text, text + offset + 1);
    sv_context *ctx = sv_create(NULL);
    assert_null(sv_parse_schema(ctx, unmarked));
    if (sv_last_error(ctx)->offset != (size_t)offset || !strstr(sv_last_error(ctx)->message, words))
        fail_msg("%s: at %zu: %s", text, sv_last_error(ctx)->offset, sv_last_error(ctx)->message);
    sv_destroy(ctx);
}

static void mismatches(const char *problem, const char *words) {
    Outcome outcome =
        command_run((Command){.arguments = ARGUMENTS("prologue", "--lang", "lazy", "-"), .input = problem});
    if (outcome.status != 1 || *outcome.out || !strstr(outcome.err, words))
        fail_msg("%s\nexpected %s, got: %s", problem, words, outcome.err);
    outcome_free(&outcome);
}

static void spacing_is_free(void **state) {
    (void)state;
    DERIVES(" my :: f . g ( Tensor ( a|b->* ) [ ] x ,* , # note\n str s = \"a, #)\" )->( int n )", text,
            "my::f.g(Tensor(a|b -> *)[] x, *, str s=\"a, #)\") -> int n");
    DERIVES("f(float[2] a=[-1.5e-3,.5], Scalar b=-inf, bool[2] c=[True, False]) -> ()", text,
            "f(float[2] a=[-1.5e-3,.5], Scalar b=-inf, bool[2] c=[True, False]) -> ()");
}

static void kinds(void **state) {
    (void)state;
    has_kind("f(Tensor(a) self) -> Tensor(a)", SV_SCHEMA_FUNCTIONAL);
    has_kind("__xor__(Tensor self) -> Tensor", SV_SCHEMA_FUNCTIONAL);
    has_kind("__ixor__(Tensor(a!) self) -> Tensor(a!)", SV_SCHEMA_INPLACE);
    has_kind("my::f_(Tensor(a0!) x) -> ()", SV_SCHEMA_INPLACE);
    has_kind("f.any(Tensor(a!) x, *, Tensor(b!) y) -> Tensor(b!)", SV_SCHEMA_OUT);
    has_kind("f.out(Tensor self, Tensor(a!) y) -> ()", SV_SCHEMA_MUTABLE);
}

static void dispatcher_signatures(void **state) {
    (void)state;
    DERIVES("f(Tensor?[] a, SymInt? b, int[3]? c, float[]? d, bool[2] e, Scalar? g) -> (SymInt[], Tensor?)",
            dispatcher,
            "::std::tuple<::std::vector<c10::SymInt>,::std::optional<at::Tensor>> f("
            "const c10::List<::std::optional<at::Tensor>> & a, ::std::optional<c10::SymInt> b, "
            "at::OptionalIntArrayRef c, ::std::optional<at::ArrayRef<double>> d, ::std::array<bool,2> e, "
            "const ::std::optional<at::Scalar> & g)");
    DERIVES("my::f.x(str s, *, Tensor(a!) y) -> Tensor(a!)", dispatcher,
            "at::Tensor & f_out(c10::string_view s, at::Tensor & y)");
    DERIVES("f() -> ()", dispatcher, "void f()");
}

static void lazy_nodes(void **state) {
    (void)state;
    DERIVES("_blur_2d.ScalarList(Tensor x) -> Tensor", lazy_node, "Blur2dScalarlist");
    DERIVES("f(Storage s) -> Tensor", lazy_node, "none");
    sv_context *ctx = sv_create(NULL);
    sv_names values = sv_parse_schema(ctx, "f(int a, Tensor[] b, SymInt[] c, SymInt? d) -> ()")->lazy_values;
    assert_int_equal(values.count, 2);
    assert_string_equal(values.items[0], "b");
    assert_string_equal(values.items[1], "d");
    sv_destroy(ctx);
}

static void variants(void **state) {
    (void)state;
    DERIVES("f_.x(Tensor(c!) self, *, int k=1) -> Tensor(c!)", out_variant,
            "f.x_out(Tensor self, *, int k=1, Tensor(c!) out) -> Tensor(c!)");
    DERIVES("f_functional(Tensor x) -> (Tensor p, Tensor[] r)", out_variant,
            "f.out(Tensor x, *, Tensor(a!) out0, Tensor(b!)[] out1) -> ()");
    DERIVES("f(Tensor x, Tensor(a!) y) -> Tensor", out_variant,
            "f.out(Tensor x, Tensor(a!) y, *, Tensor(b!) out) -> Tensor(b!)");
    DERIVES("f(int n, *, ScalarType? dtype, Layout? layout, Device? device, bool? pin_memory) -> Tensor",
            out_variant, "f.out(int n, *, Tensor(a!) out) -> Tensor(a!)");
    DERIVES("f(Tensor x) -> int", out_variant, "none");
    DERIVES("cut.n(Tensor(a -> *) x, int n=2) -> Tensor(a)[]", copy_variant,
            "cut_copy.n(Tensor x, int n=2) -> Tensor[]");
    DERIVES("f_(Tensor(a!) self) -> Tensor(a!)", copy_variant, "none");
}

static void an_out_variant_is_one_that_torchgen_takes(void **state) {
    (void)state;
    DERIVES("f(Tensor x) -> (Tensor, int)", out_variant, "none");
    DERIVES("f(Tensor x, Tensor(a!) y) -> (float, Tensor[])", out_variant, "none");
    DERIVES("f_(Tensor(a!) self) -> (Tensor(a!), int)", out_variant, "none");
    DERIVES("f_(Tensor(a!) self) -> ()", out_variant, "none");
    DERIVES("f_(Tensor(a!)[] self) -> int", out_variant, "none");
    DERIVES("f.functional(Tensor x) -> Tensor", out_variant, "none");
    DERIVES("f(Tensor out) -> Tensor", out_variant, "none");
    DERIVES("f(Tensor out1) -> (Tensor, Tensor)", out_variant, "none");
    DERIVES("f_(Tensor(a!) self, int out) -> Tensor(a!)", out_variant, "none");
    DERIVES("f(Tensor out) -> (Tensor, Tensor)", out_variant,
            "f.out(Tensor out, *, Tensor(a!) out0, Tensor(b!) out1) -> (Tensor(a!), Tensor(b!))");
}

static void a_malformed_schema_is_blamed_at_its_column(void **state) {
    (void)state;
    is_malformed("^(Tensor x) -> ()", "name");
    is_malformed("f(^Tensr x) -> ()", "`Tensr`");
    is_malformed("f(Tensor^) -> ()", "name");
    is_malformed("f(Tensor^\xC2\xA0x) -> ()", "non-ASCII");
    is_malformed("f(Tensor(^!) x) -> ()", "alias");
    is_malformed("f(int x, int ^x) -> ()", "already");
    is_malformed("f(*, int x, ^*, int y) -> ()", "a type");
    is_malformed("f(int[^0] x) -> ()", "length");
    is_malformed("f(int x=^007) -> ()", "default");
    is_malformed("f(str x=^'a) -> ()", "string");
    is_malformed("f(^bool[] x) -> ()", "length");
    is_malformed("f(int????????^? x) -> ()", "at most 8");
    is_malformed("f(*, Tensor(a!) y, int ^k) -> ()", "before the out");
    is_malformed("^f_(Tensor self) -> Tensor", "in-place");
    is_malformed("f(Tensor x) -> ^Tensor(a!)", "(a!)");
    is_malformed("f(*, Tensor(a!) out) -> ^Tensor", "`out`");
    is_malformed("f(Tensor x)^", "`->`");
    is_malformed("f() -> Tensor y^, int", "the end");
}

static void each_line_of_a_file_has_its_answer(void **state) {
    (void)state;
    Outcome outcome =
        command_run((Command){.arguments = ARGUMENTS("schema", "--json", "-"),
                              .input = "\xEF\xBB\xBF# ours\r\nf(int x\r\n\r\ng(str s='\"') -> ()"});
    assert_string_equal(
        outcome.out, "{\"line\": 2, \"error\": \"expected `,` or `)`\"}\n"
                     "{\"line\": 4, \"op\": \"schema\", \"schema\": \"g(str s='\\\"') -> ()\", \"kind\": "
                     "\"functional\", \"dispatcher\": \"void g(c10::string_view s)\", \"lazy_node\": \"G\", "
                     "\"lazy_values\": []}\n");
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
}

#define OP "op f(Tensor x, int k, int[2] pair, int[]? maybe, float p, Tensor? bias) -> Tensor\n"
#define WHOLE OP "input x [3]\noutput y [3]\n"

static void a_mismatch_names_the_argument(void **state) {
    (void)state;
    mismatches(OP "output y []", "`x` has no `input`");
    mismatches(WHOLE "input z [1]", "`z` is not an argument");
    mismatches(WHOLE "input k [1]", "`k` has the type int");
    mismatches(WHOLE "size p", "`p` has the type float");
    mismatches(WHOLE "size bias", "`bias` has the type Tensor?");
    mismatches(WHOLE "assume k > 0", "`k`, so it must be declared with `size`");
    mismatches(WHOLE "assume pair_1 > 0", "`pair`, so it must be declared with `size`");
    mismatches(WHOLE "assume piar_1 > 0", "`piar_1` is neither");
    mismatches(WHOLE "size pair", "pair_0");
    mismatches("op f(Tensor[] z) -> ()\nsize z_length", "`z` has the type Tensor[]");
    mismatches("op f(bool[2] z) -> ()\nsize z_1", "`z` has the type bool[]");
    mismatches(OP "input x [3]\ninput bias [3]\noutput bias", "`bias` may be None");
    mismatches(WHOLE "size pair_2", "`pair` is not that long");
    mismatches(WHOLE "size maybe_0", "`maybe` may be None");
    mismatches(WHOLE "size n\ninput bias [n]", "cannot bind the size `n`");
    mismatches(WHOLE "output z [1]", "needs 1 `output`");
    mismatches(OP "output broadcast(x, k)", "`k`");
    mismatches(OP "input x [3]\noutput y [3] dtype int7", "`int7`");
    mismatches(OP "input x [3]\noutput y [..., 3]", "no input does");
    mismatches(OP "input x [..., 3]\noutput x", "`x` has no fixed rank");
    mismatches(OP "input x [..., 3]\ntensor v = unsqueeze(x, 0)\noutput v", "`x` has no fixed rank");
    mismatches("op f(*, Tensor(a!) out) -> Tensor(a!)", "`out`");
    mismatches("op f(Tensor x, Tensor[] more) -> Tensor\noutput broadcast()", "`more`");
    mismatches("op f(Tensor? x) -> Tensor\noutput broadcast()", "not optional");
    mismatches("op f(int k_0, int[2] k) -> ()\nsize k_0", "`k_0` could be");
    mismatches(WHOLE OP, "already has the operator");
    mismatches("input x [...]", "`op`");
    mismatches("push\n" OP "pop", "needs an operator");
}

static void a_lazy_shape_has_the_type_that_its_output_names(void **state) {
    (void)state;
    Outcome outcome =
        command_run((Command){.arguments = ARGUMENTS("prologue", "--lang", "lazy", "-"),
                              .input = "op f(Tensor x, Tensor w, ScalarType? dtype) -> (Tensor, Tensor)\n"
                                       "input x [2]\ninput w [2]\noutput w\noutput indices [2] dtype int64"});
    assert_non_null(strstr(outcome.out,
                           "return {torch::lazy::Shape(dtype.value_or(w.scalar_type()), sv_output0), "
                           "torch::lazy::Shape(at::kLong, sv_output1)};"));
    outcome_free(&outcome);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spacing_is_free),
        cmocka_unit_test(kinds),
        cmocka_unit_test(dispatcher_signatures),
        cmocka_unit_test(lazy_nodes),
        cmocka_unit_test(variants),
        cmocka_unit_test(an_out_variant_is_one_that_torchgen_takes),
        cmocka_unit_test(a_malformed_schema_is_blamed_at_its_column),
        cmocka_unit_test(each_line_of_a_file_has_its_answer),
        cmocka_unit_test(a_mismatch_names_the_argument),
        cmocka_unit_test(a_lazy_shape_has_the_type_that_its_output_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
