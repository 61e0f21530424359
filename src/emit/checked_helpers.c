/* The arithmetic of generated C and C++, as functions in C and as lambdas in C++.
 *
 * On overflow a helper sets a flag and returns the nearest int64_t. That keeps its result within the interval
 * that spell.c has relied on, so the rest of the expression is still defined. */
#include "core/text.h"
#include "emit/prologue/writer.h"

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
    [HELPER_ORDER] = {"sv_order", "return (a > b) - (a < b);\n", 0},
};

static const unsigned flag_setters = BIT(HELPER_PLUS) | BIT(HELPER_MINUS) | BIT(HELPER_TIMES);

static const char c_refusal[] =
    "#ifndef SV_DEFINED_sv_refuse\n"
    "#define SV_DEFINED_sv_refuse\n"
    "static inline bool sv_refuse(char *message, size_t capacity, const char *format, ...) {\n"
    "    va_list values;\n"
    "    va_start(values, format);\n"
    "    vsnprintf(message, capacity, format, values);\n"
    "    va_end(values);\n"
    "    return false;\n"
    "}\n"
    "#endif\n\n";

const char *use_helper(Writer *writer, Helper helper) {
    writer->helpers |= BIT(helper) | helpers[helper].calls;
    return helpers[helper].name;
}

bool helper_may_overflow(Helper helper) {
    return (BIT(helper) | helpers[helper].calls) & flag_setters;
}

static void write_body(const Writer *writer, Text *text, const char *body, const char *indent) {
    bool is_c = writer->language == SV_C;
    for (const char *next = body; *next; next++) {
        if (next == body || next[-1] == '\n')
            text_format(writer->ctx, text, "%s    ", indent);
        if (*next == '@')
            text_add(writer->ctx, text, is_c ? "*overflow" : "sv_overflow");
        else if (*next == '$')
            text_add(writer->ctx, text, is_c ? "overflow, " : "");
        else
            text_add_span(writer->ctx, text, next, 1);
    }
}

void write_local_helpers(const Writer *writer, Text *text) {
    const char *indent = writer->indent;
    if (writer->helpers & flag_setters)
        text_format(writer->ctx, text, "%sbool sv_overflow = false;\n", indent);
    for (Helper k = 0; k < HELPER_COUNT && writer->language == SV_CPP; k++) {
        if (!(writer->helpers & BIT(k)))
            continue;
        text_format(writer->ctx, text, "%sconst auto %s = [&](int64_t a, int64_t b) -> int64_t {\n", indent,
                    helpers[k].name);
        write_body(writer, text, helpers[k].body, indent);
        text_format(writer->ctx, text, "%s};\n", indent);
    }
    if (writer->helpers && writer->language == SV_CPP)
        text_add(writer->ctx, text, "\n");
}

/* Each has its own include guard, so that several prologues can share a file. */
void write_file_helpers(const Writer *writer, Text *text) {
    if (writer->can_fail)
        text_add(writer->ctx, text, c_refusal);
    for (Helper k = 0; k < HELPER_COUNT; k++) {
        if (!(writer->helpers & BIT(k)))
            continue;
        const char *name = helpers[k].name;
        text_format(writer->ctx, text,
                    "#ifndef SV_DEFINED_%s\n#define SV_DEFINED_%s\n"
                    "static inline int64_t %s(%sint64_t a, int64_t b) {\n",
                    name, name, name, helper_may_overflow(k) ? "bool *overflow, " : "");
        write_body(writer, text, helpers[k].body, "");
        text_add(writer->ctx, text, "}\n#endif\n\n");
    }
}
