/* The arithmetic of checked C and C++. An operation is plain where the intervals of its operands make it
 * safe, and otherwise calls a helper: a function in C, and a lambda in C++.
 *
 * On overflow a helper sets a flag and returns the nearest int64_t. That keeps its result within its
 * interval, so the rest of the expression is still defined. */
#include <string.h>

#include "core/text.h"
#include "core/walk.h"
#include "emit/steps.h"

enum { LONGEST_CHAIN = 16 }; /* a longer list of operands is halved, which keeps the calls shallow */

/* Each uses only those before it. */
typedef enum {
    NO_HELPER,
    HELPER_PLUS,
    HELPER_MINUS,
    HELPER_TIMES,
    HELPER_RAISE,
    HELPER_DISTANCE,
    HELPER_FLOOR_DIV,
    HELPER_CHECKED_DIV,
    HELPER_FLOOR_MOD,
    HELPER_LEAST,
    HELPER_MOST,
    HELPER_DOUBLE,
    HELPER_HALVE,
    HELPER_HALVINGS,
    HELPER_ROUND_UP,
    HELPER_FRACTION,
    HELPER_COUNT,
} Helper;

#define BIT(helper) (1U << (helper))
#define SATURATING(overflows, is_positive, value)                                                            \
    "if (" overflows ") {\n    @ = true;\n    return " is_positive                                           \
    " ? INT64_MAX : INT64_MIN;\n}\nreturn " value ";\n"

/* In a body, `@` is the flag, and `$` passes it on. */
static const struct {
    const char *name, *body;
    unsigned calls;
} helpers[HELPER_COUNT] = {
    [HELPER_PLUS] = {"sv_plus", SATURATING("b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b", "b > 0", "a + b"),
                     0},
    [HELPER_MINUS] = {"sv_minus",
                      SATURATING("b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b", "b < 0", "a - b"), 0},
    [HELPER_TIMES] = {"sv_times",
                      SATURATING("a > 0 ? (b > 0 ? a > INT64_MAX / b : b < INT64_MIN / a)\n"
                                 "          : (b > 0 ? a < INT64_MIN / b : a != 0 && b < INT64_MAX / a)",
                                 "(a < 0) == (b < 0)", "a * b"),
                      0},
    [HELPER_RAISE] =
        {"sv_raise", "int64_t power = 1;\nwhile (b-- > 0)\n    power = sv_times($power, a);\nreturn power;\n",
         BIT(HELPER_TIMES)},
    [HELPER_DISTANCE] = {"sv_distance", "return a < b ? sv_minus($b, a) : sv_minus($a, b);\n",
                         BIT(HELPER_MINUS)},
    [HELPER_FLOOR_DIV] = {"sv_floor_div", "return a / b - (a % b != 0 && (a < 0) != (b < 0));\n", 0},
    [HELPER_CHECKED_DIV] = {"sv_checked_div", "return b == -1 ? sv_minus($0, a) : sv_floor_div(a, b);\n",
                            BIT(HELPER_MINUS) | BIT(HELPER_FLOOR_DIV)},
    [HELPER_FLOOR_MOD] = {"sv_floor_mod",
                          "const int64_t rest = b == -1 ? 0 : a % b;\n"
                          "return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;\n",
                          0},
    [HELPER_LEAST] = {"sv_least", "return a < b ? a : b;\n", 0},
    [HELPER_MOST] = {"sv_most", "return a > b ? a : b;\n", 0},
    [HELPER_DOUBLE] = {"sv_double",
                       "for (b = b < 64 ? b : 64; b > 0; b--)\n    a = sv_times($a, 2);\nreturn a;\n",
                       BIT(HELPER_TIMES)},
    [HELPER_HALVE] = {"sv_halve", "return a >> (b < 63 ? b : 63);\n", 0},
    [HELPER_HALVINGS] = {"sv_halvings", "for (; b > 1; b /= 2)\n    a++;\nreturn a;\n", 0},
    [HELPER_ROUND_UP] = {"sv_round_up", "for (a++; a < b;)\n    a = sv_times($a, 2);\nreturn a;\n",
                         BIT(HELPER_TIMES)},
    [HELPER_FRACTION] = {"sv_fraction",
                         "const uint64_t divisor = a > 1 ? (uint64_t)a : 1;\nuint64_t rest = 1;\n"
                         "while (rest < divisor)\n    rest *= 2;\nrest -= divisor;\n"
                         "for (a = 0, b = b < 128 ? b : 128; b > 0; b--) {\n"
                         "    a = sv_plus($sv_times($a, 2), 2 * rest >= divisor);\n"
                         "    rest = 2 * rest >= divisor ? 2 * rest - divisor : 2 * rest;\n}\n"
                         "return sv_plus($a, rest != 0);\n",
                         BIT(HELPER_PLUS) | BIT(HELPER_TIMES)},
};

static const Helper helper_for[KIND_LIMIT] = {
    [SV_ADD] = HELPER_PLUS,          [SV_MUL] = HELPER_TIMES,          [SV_NEG] = HELPER_MINUS,
    [SV_POW] = HELPER_RAISE,         [SV_FLOORDIV] = HELPER_FLOOR_DIV, [SV_MOD] = HELPER_FLOOR_MOD,
    [SV_MIN] = HELPER_LEAST,         [SV_MAX] = HELPER_MOST,           [SV_ABS] = HELPER_DISTANCE,
    [SV_SHIFT_LEFT] = HELPER_DOUBLE, [SV_EXP2] = HELPER_DOUBLE,        [SV_SHIFT_RIGHT] = HELPER_HALVE,
    [SV_LOG2] = HELPER_HALVINGS,     [SV_NEXT_POW2] = HELPER_ROUND_UP, [SV_RECIPROCAL] = HELPER_FRACTION};

bool may_set_flag(Helpers called) {
    return called & (BIT(HELPER_PLUS) | BIT(HELPER_MINUS) | BIT(HELPER_TIMES));
}

static Helpers with_callees(Helper helper) {
    return BIT(helper) | helpers[helper].calls;
}

/* ---- Operations ---- */

static Range range_of_code(Context *ctx, Code code) {
    return range_intersect(code.range, int64_interval(ctx));
}

static bool holds(Code code, Range range) {
    return code.is_wide ? num_is_finite(range.lo) && num_is_finite(range.hi)
                        : range_is_within(range, (Range){NUM(-INT32_MAX), NUM(INT32_MAX)});
}

/* A prologue has no preamble, and a form that repeats an operand could grow exponentially. */
static bool is_operator(const Lowering *lowering, sv_kind kind) {
    const char *form = target_of(lowering->language)->forms[kind].spelling;
    return form ? !helper_for[kind] && !strstr(form, "sv_")
                : kind != SV_POW && kind != SV_EXP2 && !has_trait(kind, IS_SHIFT);
}

static Code call(const Lowering *lowering, Helper helper, Code a, Code b) {
    Code parts[] = {verbatim(lowering, helpers[helper].name, true), a, b};
    parts[0].helpers = with_callees(helper);
    return code_node(lowering, may_set_flag(with_callees(helper)) ? CODE_FLAGGED_CALL : CODE_BINARY_CALL,
                     parts, 3);
}

static Code by_helper(Lowering *lowering, sv_kind kind, Code a, Code b) {
    Context *ctx = lowering->ctx;
    if (!helper_for[kind])
        fail(ctx, SV_ERROR_LIMIT, "a prologue cannot compute `%s`", operators[kind].name);
    if (operators[kind].operand_count == 1)
        a = lower(lowering, expr_int(ctx, NUM(kind == SV_EXP2)), NULL);
    bool may_negate_least = kind == SV_FLOORDIV &&
                            num_equal(range_of_code(ctx, a).lo, int64_interval(ctx).lo) &&
                            range_is_within((Range){NUM(-1), NUM(-1)}, b.range);
    return kind == SV_ABS ? call(lowering, HELPER_DISTANCE, b, a)
                          : call(lowering, may_negate_least ? HELPER_CHECKED_DIV : helper_for[kind], a, b);
}

/* An only operand is given twice. */
static Code lower_pair(Lowering *lowering, sv_kind kind, Code a, Code b) {
    Context *ctx = lowering->ctx;
    Range range = short_interval(ctx, kind, range_of_code(ctx, a), range_of_code(ctx, b));
    Code code = code_node(lowering, kind, (Code[]){a, b}, operators[kind].operand_count);
    bool is_plain = has_trait(kind, IS_DIVISION)
                        ? num_sign(a.range.lo) >= 0 && num_sign(b.range.lo) >= 0 && num_sign(b.range.hi) > 0
                        : has_trait(kind, IS_BITWISE) || (holds(code, range) && is_operator(lowering, kind));
    if (!is_plain)
        code = by_helper(lowering, kind, a, b);
    else if (kind == SV_ADD || kind == SV_MUL)
        code.expr = expr_binary(ctx, kind, a.expr, b.expr);
    code.range = range;
    return code;
}

static Code lower_difference(Lowering *lowering, Code a, Code b) {
    Context *ctx = lowering->ctx;
    Range range = short_interval(ctx, SV_ADD, range_of_code(ctx, a),
                                 short_interval(ctx, SV_NEG, range_of_code(ctx, b), b.range));
    Code code = code_node(lowering, SV_ADD, (Code[]){a, b}, 2);
    if (holds(code, range))
        code.expr = expr_sub(ctx, a.expr, b.expr);
    else
        code = call(lowering, HELPER_MINUS, a, b);
    code.range = range;
    return code;
}

static Code lower_chain(Lowering *lowering, Expr *expr, const Code *operands, uint32_t start, uint32_t end) {
    if (end - start > LONGEST_CHAIN) {
        Code first = lower_chain(lowering, expr, operands, start, (start + end) / 2);
        return lower_pair(lowering, expr->kind, first,
                          lower_chain(lowering, expr, operands, (start + end) / 2, end));
    }
    Code result = operands[start];
    for (uint32_t i = start + 1; i < end; i++)
        result = computed_operand(expr, i) != expr->operands[i]
                     ? lower_difference(lowering, result, lower(lowering, computed_operand(expr, i), NULL))
                     : lower_pair(lowering, expr->kind, result, operands[i]);
    return result;
}

Code lower_checked(Lowering *lowering, Expr *expr, const Code *operands) {
    if (expr->kind != SV_WHERE)
        return expr->count == 1 ? lower_pair(lowering, expr->kind, operands[0], operands[0])
                                : lower_chain(lowering, expr, operands, 0, expr->count);
    Code code = code_node(lowering, SV_WHERE, operands, 3);
    code.range = range_union(operands[1].range, operands[2].range);
    return code;
}

/* ---- Definitions ---- */

static void write_body(Context *ctx, Text *text, const char *body, bool is_c, const char *indent) {
    for (const char *next = body; *next; next++) {
        if (next == body || next[-1] == '\n')
            text_format(ctx, text, "%s    ", indent);
        if (*next == '@')
            text_add(ctx, text, is_c ? "*overflow" : "sv_overflow");
        else if (*next == '$')
            text_add(ctx, text, is_c ? "overflow, " : "");
        else
            text_add_span(ctx, text, next, 1);
    }
}

void write_local_helpers(Context *ctx, Text *text, Helpers called, sv_language language, const char *indent) {
    if (may_set_flag(called))
        text_format(ctx, text, "%sbool sv_overflow = false;\n", indent);
    for (Helper k = HELPER_PLUS; k < HELPER_COUNT && language == SV_CPP; k++) {
        if (!(called & BIT(k)))
            continue;
        text_format(ctx, text, "%sconst auto %s = [&](int64_t a, int64_t b) -> int64_t {\n", indent,
                    helpers[k].name);
        write_body(ctx, text, helpers[k].body, false, indent);
        text_format(ctx, text, "%s};\n", indent);
    }
    if (called && language == SV_CPP)
        text_add(ctx, text, "\n");
}

/* Each has its own include guard, so that several prologues can share a file. */
void write_file_helpers(Context *ctx, Text *text, Helpers called) {
    for (Helper k = HELPER_PLUS; k < HELPER_COUNT; k++) {
        if (!(called & BIT(k)))
            continue;
        const char *name = helpers[k].name;
        text_format(ctx, text,
                    "#ifndef SV_DEFINED_%s\n#define SV_DEFINED_%s\n"
                    "static inline int64_t %s(%sint64_t a, int64_t b) {\n",
                    name, name, name, may_set_flag(with_callees(k)) ? "bool *overflow, " : "");
        write_body(ctx, text, helpers[k].body, true, "");
        text_add(ctx, text, "}\n#endif\n\n");
    }
}
