/* A text shows itself to be C++, Triton or Halide by a form that the problem language does not have. */
#include "syntax/dialect.h"

#include "syntax/casts.h"
#include "syntax/characters.h"
#include "syntax/sources.h"

static const char triton_modules[] = "tl tl_math libdevice triton_helpers";

bool is_module(const char *word, size_t length) {
    return is_one_of(word, length, "math torch") || is_one_of(word, length, triton_modules);
}

size_t tvm_module_length(const char *name) {
    size_t package = starts_with(name, "tvm.") ? strlen("tvm.") : 0;
    size_t length = word_length(name + package);
    bool is_tvm = name[package + length] == '.' && is_one_of(name + package, length, "T tir tirx te");
    return is_tvm ? package + length + 1 : 0;
}

size_t library_call_length(const char *name) {
    size_t module = starts_with(name, "triton.") ? strlen("triton.") : tvm_module_length(name);
    size_t member = module ? word_length(name + module) : 0;
    bool is_method = is_one_of(name + module, member, "to bit_length size stride " SOURCE_METHODS);
    return member && !is_method && *after_space(name + module + member) == '(' ? module + member : 0;
}

bool names_formula(Context *ctx, const char *name, size_t length) {
    const Symbol *symbol = symbol_find(ctx, name, length);
    return symbol && symbol->formula;
}

static const char *after_words(const char *text) {
    while (is_word_character(*text) || is_space(*text))
        text++;
    return text;
}

/* Whether `<` starts <TYPE>( and not a comparison. */
static bool is_template_argument(const char *opening) {
    const char *end = after_words(opening + 1);
    return *end == '>' && *after_space(end + 1) == '(';
}

/* `word` may be a number. */
static sv_language shown_by_word(const char *word, size_t length) {
    if (is_digit(*word))
        return word[length - 1] == 'L' ? SV_CPP : SV_PYTHON;
    const char *next = after_space(word + length);
    if (*next == '.')
        return is_one_of(word, length, triton_modules) ? SV_TRITON : SV_PYTHON;
    if (*next == '<')
        return is_word(word, length, "static_cast") && is_template_argument(next) ? SV_CPP : SV_PYTHON;
    return is_word(word, length, "int64_t") && *next == '(' ? SV_CPP : SV_PYTHON;
}

/* (TYPE) before an operand or a sign. */
static bool is_c_cast(const char *start) {
    size_t length;
    const char *inside = *start == '(' ? after_space(start + 1) : NULL;
    if (!inside || !type_at(SV_CPP, inside, &length) || *after_space(inside + length) != ')')
        return false;
    const char *operand = after_space(after_space(inside + length) + 1);
    return is_word_character(*operand) || (*operand && strchr("(+-~", *operand));
}

/* Whether some bracket holds nothing but words. */
static bool has_bracketed_word(const char *text) {
    for (; (text = strchr(text, '(')); text++)
        if (*after_words(text + 1) == ')')
            return true;
    return false;
}

static bool is_cpp_operator(const char *start) {
    return *start == '?' || (*start == '!' && start[1] != '=') ||
           (start[1] == *start && strchr(":&|", *start));
}

/* The length of a comment, an attribute or a quoted key, in which nothing counts. */
static size_t unread_length(const char *start) {
    if (*start == '#')
        return strcspn(start, "\r\n");
    if (*start == '.')
        return 1 + word_length(start + 1);
    return quoted_string_length(start);
}

static sv_language shown_by(const char *text) {
    /* Each of the forms has one of these, and most text has none. */
    if (!strpbrk(text, "?!:&|._L") && !has_bracketed_word(text))
        return SV_PYTHON;
    bool follows_word = false; /* or an attribute, and then a bracket is that of a call */
    for (size_t length; *text; text += length ? length : 1) {
        for (length = 0; is_word_character(text[length]);)
            length++;
        bool is_cpp = is_cpp_operator(text) || (!follows_word && is_c_cast(text));
        sv_language shown = length ? shown_by_word(text, length) : is_cpp ? SV_CPP : SV_PYTHON;
        follows_word = length || *text == '.' || (follows_word && is_space(*text));
        if (shown != SV_PYTHON)
            return shown;
        length += unread_length(text);
    }
    return SV_PYTHON;
}

static bool calls_halide(Context *ctx, const char *text) {
    if (!strstr(text, "select") && !strstr(text, "clamp") && !strstr(text, "likely"))
        return false;
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        if (is_one_of(text, length, "select clamp likely likely_if_innermost") &&
            *after_space(text + length) == '(' && !names_formula(ctx, text, length))
            return true;
        length += unread_length(text);
    }
    return false;
}

Dialect dialect_of(Context *ctx, const char *text, sv_language stated) {
    if (stated == SV_TRITON && shown_by(text) == SV_CPP)
        fail_at(ctx, 0, SV_ERROR_SYNTAX, "this looks like C++, not Triton; read it with `--from cpp`");
    if (stated != SV_PYTHON)
        return (Dialect){stated == SV_C ? SV_CPP : stated, false};
    sv_language shown = shown_by(text);
    if (shown != SV_TRITON && calls_halide(ctx, text))
        shown = SV_HALIDE;
    return (Dialect){shown, shown != SV_PYTHON};
}

void require_stated_dialect(Context *ctx, Dialect dialect, size_t offset, const char *difference) {
    static const struct {
        const char *name, *option;
    } languages[] = {
        [SV_CPP] = {"C++", "cpp"}, [SV_TRITON] = {"Triton", "triton"}, [SV_HALIDE] = {"Halide", "halide"}};
    if (dialect.is_inferred)
        fail_at(ctx, offset, SV_ERROR_SYNTAX,
                "this looks like %s, where %s; read it with `--from %s`, or write all of it as Python",
                languages[dialect.language].name, difference, languages[dialect.language].option);
}
