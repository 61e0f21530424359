/* How each language spells each operation. syntax/print.h explains the patterns. */
#include "emit/steps.h"

#define CALL_FORMS                                                                                           \
    [CODE_UNARY_CALL] = {"@0(@1)", PRECEDENCE_ATOM}, [CODE_BINARY_CALL] = {"@0(@1, @2)", PRECEDENCE_ATOM}

#define POWER_FORMS                                                                                          \
    [SV_LOG2] = {"sv_floor_log2", PRECEDENCE_ATOM}, [SV_NEXT_POW2] = {"sv_power_above", PRECEDENCE_ATOM}

static const Target python = {
    .forms =
        {
            [SV_MIN] = {"min", PRECEDENCE_ATOM},
            [SV_MAX] = {"max", PRECEDENCE_ATOM},
            [SV_ABS] = {"abs", PRECEDENCE_ATOM},
            [SV_WHERE] = {"(@1 if @0 else @2)", PRECEDENCE_ATOM},
            [SV_EXP2] = {"(1 << $0)", PRECEDENCE_ATOM},
            [SV_LOG2] = {"((@0).bit_length() - 1)", PRECEDENCE_ATOM},
            [SV_NEXT_POW2] = {"(1 << (max(@0, 1) - 1).bit_length())", PRECEDENCE_ATOM},
            [SV_LOOKUP] = {"@0[@1]", PRECEDENCE_ATOM},
            [SV_RECIPROCAL] =
                {"(lambda d, n: -((d - (1 << (d - 1).bit_length()) << n) // d))(max(@0, 1), @1)",
                 PRECEDENCE_ATOM},
            [CODE_BINDING] = {"@0 := @1, ", PRECEDENCE_ATOM},
            [CODE_BINDINGS] = {"@0@1", PRECEDENCE_ATOM},
            [CODE_BLOCK] = {"(@0@1)[-1]", PRECEDENCE_ATOM},
        },
    .preamble = "",
};

/* `/` rounds towards zero, which is one too high where there is a remainder and the signs differ. */
// clang-format off
#define C_FORMS \
    [SV_FLOORDIV] = {" / ", PRECEDENCE_PRODUCT}, \
    [SV_ABS] = {"(#0 < 0 ? -$0 : #0)", PRECEDENCE_ATOM}, \
    [SV_WHERE] = {"(@0 ? @1 : @2)", PRECEDENCE_ATOM}, \
    [SV_AND] = {" && ", PRECEDENCE_AND}, \
    [SV_OR] = {" || ", PRECEDENCE_OR}, \
    [SV_NOT] = {"!", PRECEDENCE_NOT}, \
    [CODE_FLOORDIV] = {"$0 / $1 - ($0 % $1 != 0 && ($0 ^ $1) < 0)", PRECEDENCE_SUM}, \
    [CODE_MOD] = {"$0 % $1 + ($0 % $1 != 0 && ($0 ^ $1) < 0 ? #1 : 0)", PRECEDENCE_SUM}, \
    [CODE_FLOORDIV_BY_POSITIVE] = {"$0 / $1 - ($0 % $1 < 0)", PRECEDENCE_SUM}, \
    [CODE_MOD_BY_POSITIVE] = {"$0 % $1 + ($0 % $1 < 0 ? #1 : 0)", PRECEDENCE_SUM}, \
    [CODE_MOD_BY_SMALL] = {"($0 % $1 + $1) % $1", PRECEDENCE_PRODUCT}, \
    [CODE_WIDEN] = {"(int64_t)$0", PRECEDENCE_POWER}, \
    [CODE_WRAPPING_SHIFT] = {"(int64_t)((uint64_t)$0 << $1)", PRECEDENCE_POWER}, \
    [SV_LOOKUP] = {"(int64_t)@0[@1]", PRECEDENCE_POWER}, \
    [CODE_BINDING] = {"const int64_t @0 = @1; ", PRECEDENCE_ATOM}, \
    [CODE_BINDINGS] = {"@0@1", PRECEDENCE_ATOM}, \
    [SV_RECIPROCAL] = {"sv_reciprocal", PRECEDENCE_ATOM}, \
    [CODE_BY_RECIPROCAL_32] = {"(int32_t)((uint64_t)(uint32_t)$0*(0x80000000u + (uint32_t)$1) >> (31 + $2))", PRECEDENCE_POWER}, \
    [CODE_BY_RECIPROCAL_64] = {"sv_by_reciprocal(@0, @1, @2)", PRECEDENCE_ATOM}, \
    [CODE_UNSIGNED_32] = {"(uint32_t)$0", PRECEDENCE_POWER}, \
    [CODE_UNSIGNED_64] = {"(uint64_t)$0", PRECEDENCE_POWER}, \
    [CODE_TO_32_BITS] = {"(int32_t)$0", PRECEDENCE_POWER}, \
    POWER_FORMS, \
    CALL_FORMS

#define C_HELPERS \
    [SV_POW] = "sv_power", \
    [SV_ABS] = "sv_magnitude", \
    [CODE_FLOORDIV] = "sv_quotient", \
    [CODE_MOD] = "sv_remainder", \
    [CODE_FLOORDIV_BY_POSITIVE] = "sv_quotient", \
    [CODE_MOD_BY_POSITIVE] = "sv_remainder"

/* No name here is one of sizevars.h, so that a host may include both. */
#define C_HELPER_DEFINITIONS \
    "SV_HELPER int64_t sv_quotient(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a ^ b) < 0); }\n" \
    "SV_HELPER int64_t sv_remainder(int64_t a, int64_t b) { return a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0); }\n" \
    "SV_HELPER int64_t sv_magnitude(int64_t a) { return a < 0 ? -a : a; }\n" \
    "SV_HELPER int64_t sv_floor_log2(int64_t a) { return a > 1 ? 1 + sv_floor_log2(a >> 1) : 0; }\n" \
    "SV_HELPER int64_t sv_power_above(int64_t a) { return a > 1 ? (int64_t)2 << sv_floor_log2(a - 1) : 1; }\n" \
    "SV_HELPER int64_t sv_power(int64_t a, int n) {\n" \
    "    int64_t power = 1;\n" \
    "    while (n-- > 0)\n" \
    "        power *= a;\n" \
    "    return power;\n" \
    "}\n" \
    "#ifdef __SIZEOF_INT128__\n" \
    "SV_HELPER int64_t sv_reciprocal(int64_t d, int64_t n) {\n" \
    "    if (d <= 2)\n" \
    "        return 0;\n" \
    "    const uint64_t excess = ((uint64_t)2 << (63 - __builtin_clzll((uint64_t)d - 1))) - (uint64_t)d;\n" \
    "    return __extension__ (int64_t)((((unsigned __int128)excess << (excess ? n : 0)) + (uint64_t)(d - 1)) / (uint64_t)d);\n" \
    "}\n" \
    "SV_HELPER int64_t sv_by_reciprocal(int64_t a, int64_t multiplier, int64_t shift) {\n" \
    "    const uint64_t twice = (uint64_t)a << 1, whole = (uint64_t)multiplier | (uint64_t)1 << 63;\n" \
    "    return __extension__ (int64_t)((uint64_t)((unsigned __int128)twice * whole >> 64) >> shift);\n" \
    "}\n" \
    "#endif\n"
// clang-format on

static const Target c = {
    .forms =
        {
            C_FORMS,
            [SV_MIN] = {"(#0 < #1 ? #0 : #1)", PRECEDENCE_ATOM},
            [SV_MAX] = {"(#0 > #1 ? #0 : #1)", PRECEDENCE_ATOM},
            [CODE_FLAGGED_CALL] = {"@0(&sv_overflow, @1, @2)", PRECEDENCE_ATOM},
            /* A statement expression of GCC and Clang. */
            [CODE_BLOCK] = {"__extension__ ({ @0@1; })", PRECEDENCE_POWER},
            [SV_TRUE] = {"1", PRECEDENCE_ATOM},
            [SV_FALSE] = {"0", PRECEDENCE_ATOM},
        },
    .helpers = {C_HELPERS, [SV_MIN] = "sv_lesser", [SV_MAX] = "sv_greater"},
    .preamble =
        "#include <stdint.h>\n\n"
        "#ifndef SV_HELPER\n"
        "#ifdef __GNUC__\n"
        "#define SV_HELPER static inline __attribute__((unused))\n"
        "#else\n"
        "#define SV_HELPER static inline\n"
        "#endif\n"
        "SV_HELPER int64_t sv_lesser(int64_t a, int64_t b) { return a < b ? a : b; }\n"
        "SV_HELPER int64_t sv_greater(int64_t a, int64_t b) { return a > b ? a : b; }\n" C_HELPER_DEFINITIONS
        "#endif\n",
};

static const Target cpp = {
    .forms =
        {
            C_FORMS,
            [SV_MIN] = {"std::min<int64_t>", PRECEDENCE_ATOM},
            [SV_MAX] = {"std::max<int64_t>", PRECEDENCE_ATOM},
            [CODE_FLAGGED_CALL] = {"@0(@1, @2)", PRECEDENCE_ATOM},
            [CODE_BLOCK] = {"[&] { @0return @1; }()", PRECEDENCE_POWER},
            [SV_TRUE] = {"true", PRECEDENCE_ATOM},
            [SV_FALSE] = {"false", PRECEDENCE_ATOM},
        },
    .helpers = {C_HELPERS},
    .preamble = "#include <stdint.h>\n\n"
                "#include <algorithm>\n\n"
                "#ifndef SV_HELPER\n"
                "#define SV_HELPER inline\n" C_HELPER_DEFINITIONS "#endif\n",
};

/* Triton's `//` and `%` truncate on tensors, and round down on constexprs; each form is right under both.
 * For b > 0, a // b == ~(~a // b). That keeps negative dividends out of the chosen lanes, as Inductor's
 * floordiv does, because Triton's analysis of contiguous values mishandles them. */
#define TRITON_FLOORDIV(a, b) a " // " b " - tl.where(" TRITON_WAS_TRUNCATED(a, b) ", 1, 0)"
#define TRITON_MOD(a, b) a " % " b " + tl.where(" TRITON_WAS_TRUNCATED(a, b) ", " b ", 0)"
#define TRITON_WAS_TRUNCATED(a, b) "(" a " % " b " != 0) & ((" a " % " b " < 0) != (" b " < 0))"
#define TRITON_FLOORDIV_BY_POSITIVE(a, b) "tl.where(" a " < 0, ~(~" a " // " b "), " a " // " b ")"
#define TRITON_MOD_BY_POSITIVE(a, b) "tl.where(" a " < 0, " b " + ~(~" a " % " b "), " a " % " b ")"
#define TRITON_WIDE(a) "tl.cast(tl.cast(" a ", tl.uint32), tl.uint64)"
#define TRITON_HELPER(signature, value) "\n\n@triton.jit\ndef " signature ":\n    return " value "\n"

static const Target triton = {
    .forms =
        {
            [SV_MIN] = {"tl.minimum", PRECEDENCE_ATOM},
            [SV_MAX] = {"tl.maximum", PRECEDENCE_ATOM},
            [SV_ABS] = {"tl.abs", PRECEDENCE_ATOM},
            [SV_WHERE] = {"tl.where", PRECEDENCE_ATOM},
            [SV_AND] = {" & ", PRECEDENCE_AMPERSAND},
            [SV_OR] = {" | ", PRECEDENCE_BAR},
            /* On a constexpr, ~True is -2. */
            [SV_NOT] = {"$0 == 0", PRECEDENCE_COMPARISON},
            [CODE_FLOORDIV] = {TRITON_FLOORDIV("$0", "$1"), PRECEDENCE_SUM},
            [CODE_MOD] = {TRITON_MOD("$0", "$1"), PRECEDENCE_SUM},
            [CODE_FLOORDIV_BY_POSITIVE] = {TRITON_FLOORDIV_BY_POSITIVE("$0", "$1"), PRECEDENCE_ATOM},
            [CODE_MOD_BY_POSITIVE] = {TRITON_MOD_BY_POSITIVE("$0", "$1"), PRECEDENCE_ATOM},
            [CODE_NONZERO] = {"tl.where(#0 == 0, 1, @0)", PRECEDENCE_ATOM},
            /* An argument that Triton has specialised to 1 is a constexpr, which has no `.to`. */
            [CODE_WIDEN] = {"tl.cast(@0, tl.int64)", PRECEDENCE_ATOM},
            /* A bare literal would be unsigned, or take the type of the other operand. */
            [CODE_WIDE_LITERAL] = {"tl.full([], @0, tl.int64)", PRECEDENCE_ATOM},
            [CODE_TO_32_BITS] = {"tl.cast(@0, tl.int32)", PRECEDENCE_ATOM},
            [SV_LOOKUP] = {"tl.load(@0 + $1)", PRECEDENCE_ATOM},
            [CODE_MASKED_LOOKUP] = {"tl.load(@0 + $1, mask=@2, other=0)", PRECEDENCE_ATOM},
            [CODE_BINDING] = {"[@0 + (@1,) for @0 in @2]", PRECEDENCE_ATOM},
            /* Triton follows what is uniform through a wide product, but not through `tl.umulhi`. */
            [CODE_BY_RECIPROCAL_32] = {"tl.cast(" TRITON_WIDE("@0") "*" TRITON_WIDE(
                                           "$1 + -2147483648") " >> " TRITON_WIDE("$2 + 31") ", tl.int32)",
                                       PRECEDENCE_ATOM},
            [CODE_BY_RECIPROCAL_64] = {"tl.cast(tl.umulhi(tl.cast(@0, tl.uint64) << 1, tl.cast(@1, "
                                       "tl.uint64) | 1 << 63) >> tl.cast(@2, tl.uint64), tl.int64)",
                                       PRECEDENCE_ATOM},
            [CODE_UNSIGNED_32] = {"tl.cast(@0, tl.uint32)", PRECEDENCE_ATOM},
            [CODE_UNSIGNED_64] = {"tl.cast(@0, tl.uint64)", PRECEDENCE_ATOM},
            [CODE_BLOCK] = {"[@1 for @2 in @0][0]", PRECEDENCE_ATOM},
            POWER_FORMS,
            CALL_FORMS,
        },
    .helpers =
        {
            [SV_POW] = "sv_power",
            [CODE_FLOORDIV] = "sv_quotient",
            [CODE_MOD] = "sv_remainder",
            [CODE_FLOORDIV_BY_POSITIVE] = "sv_quotient_by_positive",
            [CODE_MOD_BY_POSITIVE] = "sv_remainder_by_positive",
            [CODE_NONZERO] = "sv_nonzero",
        },
    // clang-format off
    .preamble = "import triton\n"
                "import triton.language as tl\n"
                TRITON_HELPER("sv_quotient(a, b)", TRITON_FLOORDIV("a", "b"))
                TRITON_HELPER("sv_remainder(a, b)", TRITON_MOD("a", "b"))
                TRITON_HELPER("sv_quotient_by_positive(a, b)", TRITON_FLOORDIV_BY_POSITIVE("a", "b"))
                TRITON_HELPER("sv_remainder_by_positive(a, b)", TRITON_MOD_BY_POSITIVE("a", "b"))
                TRITON_HELPER("sv_nonzero(a)", "tl.where(a == 0, 1, a)")
                "\n\n@triton.jit\n"
                "def sv_power(a, n: tl.constexpr):\n"
                "    power = tl.cast(a, tl.int64)\n"
                "    for _ in tl.static_range(n - 1):\n"
                "        power = power * a\n"
                "    return power\n"
                "\n\n@triton.jit\n"
                "def sv_floor_log2(a):\n"
                "    wide = tl.cast(a, tl.int64)\n"
                "    log = wide * 0\n"
                "    for step in tl.static_range(6):\n"
                "        log += tl.where(wide >> (log + (32 >> step)) > 0, 32 >> step, 0)\n"
                "    return log\n"
                TRITON_HELPER("sv_power_above(a)", "tl.where(a > 1, tl.cast(2, tl.int64) << sv_floor_log2(a - 1), 1)"),
    // clang-format on
};

const Target *target_of(sv_language language) {
    static const Target *const targets[] = {
        [SV_PYTHON] = &python, [SV_C] = &c, [SV_CPP] = &cpp, [SV_TRITON] = &triton};
    return targets[language];
}
