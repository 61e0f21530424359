#include "syntax/literals.h"

#include <stdlib.h>

#include "syntax/characters.h"

/* ---- Floating-point literals ---- */

static size_t exponent_length(const char *tail) {
    if (*tail != 'e' && *tail != 'E')
        return 0;
    size_t prefix = 1 + (tail[1] == '-' || tail[1] == '+');
    return is_digit(tail[prefix]) ? prefix + digit_count(tail + prefix) : 0;
}

/* 0 if the literal is an integer. */
static size_t float_length(const char *literal) {
    size_t whole = digit_count(literal);
    size_t length = literal[whole] == '.' ? whole + 1 + digit_count(literal + whole + 1) : whole;
    length += exponent_length(literal + length);
    return length > whole ? length : 0;
}

bool float_literal_value(Context *ctx, const char *literal, size_t length, Num *numerator, Num *denominator) {
    enum { LONGEST_LITERAL = 64, LARGEST_EXPONENT = 64 };
    if (length > LONGEST_LITERAL)
        return false;
    const char *point = memchr(literal, '.', length);
    long exponent = 0;
    size_t i = 0;
    for (*numerator = NUM(0); i < length && (is_digit(literal[i]) || literal[i] == '.'); i++) {
        if (literal[i] == '.')
            continue;
        *numerator = num_add(ctx, num_mul(ctx, *numerator, NUM(10)), NUM(literal[i] - '0'));
        exponent -= point && literal + i > point;
    }
    long written = i < length ? strtol(literal + i + 1, NULL, 10) : 0;
    if (written < -LARGEST_EXPONENT || written > LARGEST_EXPONENT)
        return false;
    exponent += written;
    Num scale = num_pow(ctx, NUM(10), (uint32_t)labs(exponent));
    *denominator = exponent < 0 ? scale : NUM(1);
    *numerator = exponent < 0 ? *numerator : num_mul(ctx, *numerator, scale);
    return true;
}

/* ---- Integer literals ---- */

typedef struct {
    int base;
    size_t prefix_length;
    const char *characters;
    size_t most_digits; /* of a number below 2**SV_MAX_BITS */
} Radix;

static Radix radix_of(const char *literal) {
    switch (literal[0] == '0' ? literal[1] : 0) {
    case 'x':
    case 'X': return (Radix){16, 2, "0123456789abcdefABCDEF_", SV_MAX_BITS / 4};
    case 'o':
    case 'O': return (Radix){8, 2, "01234567_", SV_MAX_BITS / 3 + 1};
    case 'b':
    case 'B': return (Radix){2, 2, "01_", SV_MAX_BITS};
    default: return (Radix){10, 0, "0123456789_", SV_MAX_BITS * (size_t)30103 / 100000 + 1};
    }
}

/* The digits without prefix, underscores or leading zeros. */
static const char *significant_digits(Context *ctx, const char *text, const Token *token, Radix radix) {
    size_t end = token->offset + token->length;
    char *digits =
        arena_alloc(ctx, (token->length < radix.most_digits ? token->length : radix.most_digits) + 1);
    size_t count = 0;
    for (size_t i = token->offset + radix.prefix_length; i < end; i++) {
        if (text[i] == '_' && (i + 1 == end || text[i + 1] == '_'))
            fail_at(ctx, i, SV_ERROR_SYNTAX, "`_` in a number must be followed by a digit");
        if (text[i] == '_' || (text[i] == '0' && count == 0))
            continue;
        if (count == radix.most_digits)
            fail_at(ctx, token->offset, SV_ERROR_LIMIT, "a number has more than %d bits", SV_MAX_BITS);
        digits[count++] = text[i];
    }
    digits[count] = '\0';
    return digits;
}

/* As in 4u, 4ll, 4f or 4i64, none of which is a product. */
static bool is_type_suffix(const char *word, size_t length) {
    return (length > 0 && length <= 3 && strspn(word, "uUlL") == length) ||
           is_one_of(word, length, "f F i8 i16 i32 i64 u8 u16 u32 u64 isize usize");
}

static void check_literal_end(Context *ctx, const char *text, const Token *token, Radix radix) {
    size_t end = token->offset + token->length;
    size_t length = word_length(text + end);
    if (radix.base == 10 && is_type_suffix(text + end, length))
        fail_at(ctx, end, SV_ERROR_SYNTAX,
                "a number runs into `%.*s`, which may be a name or a type's suffix", (int)length, text + end);
    if (radix.base == 10 && length)
        fail_at(ctx, end, SV_ERROR_SYNTAX, "a number runs into a name; %s", HOW_TO_MULTIPLY);
    if (is_word_character(text[end]) || token->length == radix.prefix_length)
        fail_at(ctx, end, SV_ERROR_SYNTAX, "expected a digit of base %d", radix.base);
}

static bool is_unsigned_suffix(const char *suffix, size_t length) {
    return is_one_of(suffix, length, "u U ul UL uL Ul lu LU ull ULL uLL Ull llu LLU");
}

/* A literal that is not decimal is unsigned where only the unsigned type of its width holds it. */
static void read_cpp_suffix(Context *ctx, const char *text, Dialect dialect, Token *token, Radix radix) {
    const char *suffix = text + token->offset + token->length;
    size_t length = word_length(suffix);
    size_t bits = num_bit_length(token->value);
    bool has_u = is_unsigned_suffix(suffix, length);
    if (has_u && length == 1)
        require_stated_dialect(ctx, dialect, token->offset, "a `u` after a number makes it unsigned");
    if (has_u || (radix.base != 10 && (bits == 64 || (bits == 32 && !length))))
        token->unsigned_bits = bits <= 32 && length <= 1 ? 32 : 64;
    if (has_u || is_one_of(suffix, length, "L LL l ll"))
        token->length += length;
}

static void read_integer(Context *ctx, const char *text, Dialect dialect, Token *token) {
    const char *literal = text + token->offset;
    Radix radix = radix_of(literal);
    if (has_c_syntax(dialect.language) && *literal == '0' && is_digit(literal[1])) {
        require_stated_dialect(ctx, dialect, token->offset, "a leading zero means octal");
        radix = radix_of("0o");
        radix.prefix_length = 0;
    }
    token->length = radix.prefix_length + strspn(literal + radix.prefix_length, radix.characters);
    const char *digits = significant_digits(ctx, text, token, radix);
    if (radix.base == 10 && *literal == '0' && *digits)
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX,
                "a number cannot have leading zeros; octal starts with `0o`");
    token->value = num_from_digits(ctx, digits, radix.base);
    if (has_c_syntax(dialect.language) && token->length > radix.prefix_length)
        read_cpp_suffix(ctx, text, dialect, token, radix);
    check_literal_end(ctx, text, token, radix);
}

void read_any_literal(Context *ctx, const char *text, Dialect dialect, Token *token) {
    const char *literal = text + token->offset;
    token->length = float_length(literal);
    token->kind = token->length ? TOKEN_FLOAT : TOKEN_NUMBER;
    if (token->kind == TOKEN_NUMBER)
        read_integer(ctx, text, dialect, token);
    else if (is_word_character(literal[token->length]))
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX,
                "a floating-point number with the suffix `%c` has no exact integer meaning",
                literal[token->length]);
}
