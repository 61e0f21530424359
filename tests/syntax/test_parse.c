/* The parser and the printer, through the public API. */
#include <string.h>

#include "support/check.h"
#include "support/repeat.h"
#include "support/small_stack.h"

static int create_context(void **state) {
    *state = sv_create(NULL);
    return *state ? 0 : -1;
}

static int destroy_context(void **state) {
    sv_destroy(*state);
    return 0;
}

static sv_expr *parsed(sv_context *ctx, const char *text) {
    sv_expr *expr = sv_parse(ctx, text);
    if (!expr)
        fail_msg("%.100s: %s", text, sv_last_error(ctx)->message);
    return expr;
}

static void assert_refused(sv_context *ctx, const char *text, sv_status status, size_t offset,
                           const char *words) {
    if (sv_parse(ctx, text))
        fail_msg("%.100s: accepted", text);
    const sv_error *error = sv_last_error(ctx);
    if (error->status != status || error->offset != offset || !strstr(error->message, words))
        fail_msg("%.100s: status %d at %zu: %s", text, error->status, error->offset, error->message);
}

#define prints_as(text, expected) assert_string_equal(sv_print(*state, parsed(*state, text)), expected)
#define is_canonical(text) prints_as(text, text)
#define reads_as(text, other) assert_ptr_equal(parsed(*state, text), parsed(*state, other))
#define refused(text, offset, words) assert_refused(*state, text, SV_ERROR_SYNTAX, offset, words)

static void precedence_is_pythons(void **state) {
    reads_as("-2**2", "-(2**2)");
    reads_as("-a*b", "(-a)*b");
    reads_as("-a // b", "(-a) // b");
    reads_as("a*b//c*d", "((a*b)//c)*d");
    reads_as("a // b // c % d", "((a // b) // c) % d");
    reads_as("a + b*c**2", "a + (b*(c**2))");
    reads_as("a // -b*c", "(a // (-b))*c");
    reads_as("a - b - c", "a + (-b) + (-c)");
    reads_as("a < b <= c != d", "a < b and b <= c and c != d");
    reads_as("not a < b and c < d or True", "((not (a < b)) and (c < d)) or True");
    reads_as("(a < b) | ~(c < d) & True", "a < b or (not c < d and True)");
    reads_as("a | b ^ c & ~d >> k", "a | (b ^ (c & ((~d) >> k)))");
    reads_as("2**3**2", "2**(3**2)");
    reads_as("(a < b) & (c < d) == 1", "Where(a < b and c < d, 1, 0) == 1");
}

static void functions_mean_their_operators(void **state) {
    reads_as("FloorDiv(a, b) + CleanDiv(a, b) + IndexingDiv(a, b)", "a//b + a//b + a//b");
    reads_as("Mod(a, b) + PythonMod(a, b)", "a%b + a%b");
    reads_as("ModularIndexing(a, d, m)", "a // d % m");
    reads_as("ModularIndexing(a, 1, m)", "a % m");
    reads_as("CeilDiv(a, b)", "-(-a // b)");
    reads_as("min(a, b) + max(a, b, c,) + abs(a)", "Min(a, b) + Max(a, b, c) + Abs(a)");
    reads_as("Identity(Eq(a, b)) or Ne(a, b)", "a == b or a != b");
    prints_as("min + Max", "min + Max");
}

static void numbers_and_conditions_convert_as_in_python(void **state) {
    reads_as("not n", "n == 0");
    reads_as("Where(n, a, b)", "Where(n != 0, a, b)");
    reads_as("(a < b)*3 + True", "Where(a < b, 1, 0)*3 + 1");
    reads_as("Max(a < b, +False)", "Max(Where(a < b, 1, 0), 0)");
    reads_as("Where(a < b, c < d, 2)", "Where(a < b, Where(c < d, 1, 0), 2)");
    reads_as("Where(a < b, c < d, e < f)", "a < b and c < d or a >= b and e < f");
}

static void literals_are_pythons(void **state) {
    prints_as("1_000 + 0xfF + 0X_10 + 0o17 + 0b101 + 00 + 0_0", "1000 + 255 + 16 + 15 + 5 + 0 + 0");
    is_canonical("999999999999999999 + 4611686018427387904 + (-9223372036854775808)");
    is_canonical("-340282366920938463463374607431768211456");
    reads_as("a**(2)", "a**2");
    reads_as("a # one\r\n\t+ b # \xE2\x88\x92 two", "a + b");
}

static void the_printer_brackets_what_could_be_misread(void **state) {
    is_canonical("i % 32 + 32*(i // 32 % 4) - 3*x");
    is_canonical("(2*x) // 3 + (-x) // 2 + x // (-2) + x % (2*y) + x // (y // 2)");
    is_canonical("-(x // 2) - (a - b) - (-c)");
    is_canonical("(x // 2)*3 + x*(-3) + (a + b)*c");
    is_canonical("-x**2 + (-x)**2 + (-2)**3 + (x**2)**3");
    is_canonical("Min(a, b) + Abs(a) + Where(a < b, 1, 0)");
    is_canonical("a < b and (c < d or not (a == c))");
    prints_as("a + -3*x + -4 + -y", "a + (-3*x) - 4 - y");
    prints_as("a + -3*(x//2)", "a + (-3*(x // 2))");
    prints_as("a + -3*x//2", "a + (-3*x) // 2");
}

static void mistakes_are_named_and_placed(void **state) {
    refused("a / b", 2, "`//`");
    refused("a = b", 2, "`==`");
    refused("a if c", 6, "`else`");
    refused("a < 3 & b < 4", 6, "binds tighter");
    refused("a < b & c < d", 6, "binds tighter");
    refused("a and b < c", 2, "takes conditions");
    refused("a < b or c", 6, "takes conditions");
    refused("a + not b", 4, "brackets");
    refused("a**b", 1, "literal");
    refused("a**-1", 1, "0 or more");
    refused("a b", 2, "expected an operator, found `b`");
    refused("a, b", 1, "found `,`");
    refused("a +  # more", 3, "expected an expression");
    refused("", 0, "expected an expression");
    refused("Max(a, (b) + (c", 13, "never closed");
    refused("Max(a, (b)", 3, "never closed");
    refused("(a))", 3, "closes no bracket");
    refused("a \xE2\x88\x92 b", 2, "U+2212");
    refused("caf\xC3\xA9", 3, "non-ASCII");
    refused("a\x1B", 1, "control character");
}

static void bad_calls_are_named(void **state) {
    refused("1 + FloorDiv(a)", 4, "FloorDiv takes 2 arguments, not 1");
    refused("Abs(a, b)", 0, "Abs takes 1 argument, not 2");
    refused("Min()", 0, "Min takes at least 2 arguments, not 0");
    refused("Min(a,, b)", 6, "expected an expression");
    refused("1 + Floordiv(a, b)", 4, "did you mean `FloorDiv`?");
    refused("ModularIndex(a, 1, 2)", 0, "did you mean `ModularIndexing`?");
    refused("n(a + b)", 0, "write `*`");
}

static void a_suggested_function_has_the_same_value(void **state) {
    refused("floor_mod(a, b)", 0, "did you mean `Mod`?");
    refused("floor_div(a, b)", 0, "did you mean `FloorDiv`?");
    refused("FloorDvi(a, b)", 0, "did you mean `FloorDiv`?");
    refused("ModularIndexng(a, 1, 2)", 0, "did you mean `ModularIndexing`?");
    refused("maximum(a, b)", 0, "did you mean `Max`?");
    const char *const others[] = {"trunc_div(a, b)", "TruncMod(a, b)",  "CeilMod(a, b)",
                                  "fmod(a, b)",      "Div(a, b)",       "Le(a, b)",
                                  "Mix(a, b)",       "Mul(a, b)",       "tl.fdiv(a, b)",
                                  "tl.argmax(a, b)", "std::rint(a)",    "std::fabs(a)",
                                  "TruncToUInt(a)",  "math.fmod(a, b)", "BitwiseFn_bitwise_nor(a, 1)"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        refused(others[i], 0, "`; if it is a factor");
}

static void bad_literals_are_named(void **state) {
    refused("a + 007", 4, "leading zeros");
    refused("a + 1.5", 4, "floating-point");
    refused("a + .5", 4, "floating-point");
    refused("a + 1e3", 4, "floating-point");
    refused("2x", 1, "write `*`");
    refused("1__0", 1, "followed by a digit");
    refused("1_", 1, "followed by a digit");
    refused("0x", 2, "base 16");
    refused("0b12", 3, "base 2");
}

static void lists_are_parsed_and_parts_located(void **state) {
    const char *text = "a + b // c, 2*ModularIndexing(a, 0, 4), b // c,";
    sv_list list;
    assert_int_equal(sv_parse_list(*state, text, &list), SV_OK);
    assert_int_equal(list.count, 3);
    assert_int_equal(sv_locate(*state, text, list.items[2]), 4);
    assert_int_equal(sv_locate(*state, text, parsed(*state, "c")), 9);
    assert_int_equal(sv_locate(*state, text, parsed(*state, "a // 0")), 14);
    assert_int_equal(sv_locate(*state, text, parsed(*state, "absent")), 0);
    assert_int_equal(sv_parse_list(*state, "a,, b", &list), SV_ERROR_SYNTAX);
}

static void only_names_make_symbols(void **state) {
    assert_non_null(sv_symbol(*state, "_android9"));
    const char *const others[] = {"", "9a", "a b", "a+b", "and", "not", "True"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_null(sv_symbol(*state, others[i]));
}

/* ---- Limits ---- */

typedef struct {
    sv_context *ctx;
    char *text;
    sv_status status;
} RoundTrip;

static void *parse_and_print(void *argument) {
    RoundTrip *trip = argument;
    const char *printed = sv_print(trip->ctx, sv_parse(trip->ctx, trip->text));
    trip->status = printed && sv_parse(trip->ctx, printed) ? SV_OK : sv_last_error(trip->ctx)->status;
    return NULL;
}

/* Frees `text`. */
static sv_status status_on_small_stack(sv_context *ctx, char *text) {
    RoundTrip trip = {ctx, text, SV_OK};
    pthread_join(start_on_small_stack(parse_and_print, &trip), NULL);
    free(text);
    return trip.status;
}

#define repeated_gives(status, ...)                                                                          \
    assert_int_equal(status_on_small_stack(*state, repeat_around(__VA_ARGS__)), status)

static void long_and_deep_input_is_read(void **state) {
    repeated_gives(SV_OK, "a - 2*b + ", "c", "", 100000);
    repeated_gives(SV_OK, "a*", "c", "", 200000);
    repeated_gives(SV_OK, "a < b and ", "True", "", 100000);
    repeated_gives(SV_OK, "a < ", "b", "", 100000);
    repeated_gives(SV_OK, "(", "a", ")", SV_MAX_DEPTH);
    repeated_gives(SV_OK, "Max(a, ", "b", ")", SV_MAX_DEPTH);
    repeated_gives(SV_OK, "a*(", "b", ")", SV_MAX_DEPTH);
    repeated_gives(SV_OK, "-", "a", "", SV_MAX_DEPTH);
    repeated_gives(SV_OK, "Where(a >= 1, a + 1, ", "b", ")", 90);
    repeated_gives(SV_OK, "", "0x", "f", SV_MAX_BITS / 4);
    repeated_gives(SV_OK, "", "1", "0", 19728);
}

static void input_past_a_limit_is_refused(void **state) {
    repeated_gives(SV_ERROR_LIMIT, "(", "a", ")", SV_MAX_DEPTH + 1);
    repeated_gives(SV_ERROR_LIMIT, "(", "", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "-", "1", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "not ", "a", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "2**", "2", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "", "a", " // 2", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "Max(a, b < ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "True or True and not a < True | True & a + b*-(", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "a if b else ", "c", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "a ? b : ", "c", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "(int64_t)", "a", "", 1000000);
    repeated_gives(SV_ERROR_LIMIT, "std::max(a, b*", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "static_cast<long>(a + ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "tl.cast(a + ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "math.floor(a / ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "T.cast(a mod ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "tl.multiple_of(a // ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "std::max(a, b << ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "select(a / ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "t[a + ", "", "", 1000);
    repeated_gives(SV_ERROR_LIMIT, "9", "", "", 10000000);
    repeated_gives(SV_ERROR_LIMIT, "9", "", "", 19729);
    assert_refused(*state, "(a + b)**100000", SV_ERROR_LIMIT, 7, "exponent");
}

static void a_large_text_names_its_shared_parts(void **state) {
    sv_expr *expr = parsed(*state, "a");
    for (int i = 0; i < 40; i++)
        expr = sv_floordiv(*state, expr, expr);
    const char *text = sv_print(*state, expr);
    assert_in_range(strlen(text), 100, 1000);
    assert_ptr_equal(parsed(*state, text), expr);
    expr = sv_add(*state, expr, parsed(*state, "t0 + t_1"));
    assert_ptr_equal(parsed(*state, sv_print(*state, expr)), expr);
}

/* ---- Printing then parsing keeps the value ---- */

static sv_expr *random_condition(sv_context *ctx, unsigned *seed, int depth);

static sv_expr *random_number(sv_context *ctx, unsigned *seed, int depth) {
    if (depth <= 0 || rand_r(seed) % 5 == 0)
        return rand_r(seed) % 2 ? sv_int(ctx, rand_r(seed) % 11 - 5)
                                : sv_symbol(ctx, rand_r(seed) % 2 ? "a" : "b");
    sv_kind kind = (sv_kind)(SV_ADD + rand_r(seed) % (SV_WHERE - SV_ADD + 1));
    sv_expr *operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = random_number(ctx, seed, depth - 1);
    switch (kind) {
    case SV_NEG:
    case SV_ABS: return sv_build(ctx, kind, operands, 1);
    case SV_FLOORDIV:
    case SV_MOD: return sv_build(ctx, kind, operands, 2);
    case SV_POW: return sv_build(ctx, kind, (sv_expr *[]){operands[0], sv_int(ctx, rand_r(seed) % 3)}, 2);
    case SV_WHERE: return sv_where(ctx, random_condition(ctx, seed, depth - 1), operands[0], operands[1]);
    default: return sv_build(ctx, kind, operands, 2 + (size_t)rand_r(seed) % 2);
    }
}

static sv_expr *random_condition(sv_context *ctx, unsigned *seed, int depth) {
    sv_kind kind = (sv_kind)(SV_EQ + rand_r(seed) % ((depth > 0 ? SV_NOT : SV_GE) - SV_EQ + 1));
    sv_expr *operands[2];
    for (int i = 0; i < 2; i++)
        operands[i] = (kind <= SV_GE ? random_number : random_condition)(ctx, seed, depth - 1);
    return sv_build(ctx, kind, operands, kind == SV_NOT ? 1 : 2);
}

static void printing_then_parsing_keeps_the_value(void **state) {
    sv_context *ctx = *state;
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        sv_reset(ctx);
        sv_expr *expr = (round % 4 ? random_number : random_condition)(ctx, &seed, 4);
        assert_non_null(expr);
        const char *text = sv_print(ctx, expr);
        sv_expr *reread = parsed(ctx, text);
        assert_string_equal(sv_print(ctx, reread), text);
        sv_binding point[] = {{sv_symbol(ctx, "a"), round % 17 - 8}, {sv_symbol(ctx, "b"), round % 13 - 6}};
        int64_t values[2] = {0, 0};
        sv_status status = sv_evaluate(ctx, expr, point, 2, &values[0]);
        if (sv_evaluate(ctx, reread, point, 2, &values[1]) != status || values[0] != values[1])
            fail_msg("round %d changed the value of %s", round, text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(precedence_is_pythons),
        cmocka_unit_test(functions_mean_their_operators),
        cmocka_unit_test(numbers_and_conditions_convert_as_in_python),
        cmocka_unit_test(literals_are_pythons),
        cmocka_unit_test(the_printer_brackets_what_could_be_misread),
        cmocka_unit_test(mistakes_are_named_and_placed),
        cmocka_unit_test(bad_calls_are_named),
        cmocka_unit_test(a_suggested_function_has_the_same_value),
        cmocka_unit_test(bad_literals_are_named),
        cmocka_unit_test(lists_are_parsed_and_parts_located),
        cmocka_unit_test(only_names_make_symbols),
        cmocka_unit_test(long_and_deep_input_is_read),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(a_large_text_names_its_shared_parts),
        cmocka_unit_test(printing_then_parsing_keeps_the_value),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
