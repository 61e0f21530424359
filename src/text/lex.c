#include "text/lex.h"

#include <string.h>

/* Any 18 decimal digits fit a small Num. */
enum { SMALL_DECIMAL_DIGITS = 18 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t skip_space(const char *text, size_t offset) {
    for (;;) {
        char c = text[offset];
        if (c == ' ' || (c >= '\t' && c <= '\r'))
            offset++;
        else if (c == '#')
            offset += strcspn(text + offset, "\r\n");
        else
            return offset;
    }
}

/* ---- Words ---- */

size_t lex_word_length(const char *start) {
    size_t length = 0;
    while (is_word_character(start[length]))
        length++;
    return is_digit(*start) ? 0 : length;
}

static bool is_word(const char *word, size_t length, const char *reserved) {
    return length == strlen(reserved) && memcmp(word, reserved, length) == 0;
}

TokenKind lex_word_kind(const char *word, size_t length) {
    switch (*word) {
    case 'a': return is_word(word, length, "and") ? TOKEN_AND : TOKEN_NAME;
    case 'o': return is_word(word, length, "or") ? TOKEN_OR : TOKEN_NAME;
    case 'n': return is_word(word, length, "not") ? TOKEN_NOT : TOKEN_NAME;
    case 'T': return is_word(word, length, "True") ? TOKEN_TRUE : TOKEN_NAME;
    case 'F': return is_word(word, length, "False") ? TOKEN_FALSE : TOKEN_NAME;
    default: return TOKEN_NAME;
    }
}

/* ---- Integer literals, as in Python ---- */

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

static bool is_float_tail(const char *tail) {
    if (*tail == 'e' || *tail == 'E')
        return is_digit(tail[1]) || ((tail[1] == '-' || tail[1] == '+') && is_digit(tail[2]));
    return *tail == '.';
}

static void check_literal_end(Context *ctx, const char *text, const Token *token, Radix radix) {
    size_t end = token->offset + token->length;
    if (radix.base == 10 && is_float_tail(text + end))
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "only integers are allowed, not floating-point numbers");
    if (radix.base == 10 && is_word_character(text[end]))
        fail_at(ctx, end, SV_ERROR_SYNTAX, "a number runs into a name; write `*` to multiply");
    if (is_word_character(text[end]) || token->length == radix.prefix_length)
        fail_at(ctx, end, SV_ERROR_SYNTAX, "expected a digit of base %d", radix.base);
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

static void read_any_literal(Context *ctx, const char *text, Token *token) {
    const char *literal = text + token->offset;
    Radix radix = radix_of(literal);
    token->length = radix.prefix_length + strspn(literal + radix.prefix_length, radix.characters);
    check_literal_end(ctx, text, token, radix);
    const char *digits = significant_digits(ctx, text, token, radix);
    if (radix.base == 10 && *literal == '0' && *digits)
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX,
                "a number cannot have leading zeros; octal starts with `0o`");
    token->value = num_from_digits(ctx, digits, radix.base);
}

/* Short plain decimals, which nearly all literals are, need neither a copy nor GMP. */
static void read_literal(Context *ctx, const char *text, Token *token) {
    const char *literal = text + token->offset;
    int64_t value = 0;
    size_t length = 0;
    for (; length < SMALL_DECIMAL_DIGITS && is_digit(literal[length]); length++)
        value = 10 * value + (literal[length] - '0');
    token->kind = TOKEN_NUMBER;
    token->length = length;
    token->value = NUM(value);
    if (is_word_character(literal[length]) || literal[length] == '.' || (*literal == '0' && length > 1))
        read_any_literal(ctx, text, token);
}

/* ---- Operators, and what people write in their place ---- */

static _Noreturn void fail_on_character(Context *ctx, const char *text, size_t offset) {
    static const struct {
        const char *spelling, *message;
    } mistakes[] = {
        {"/", "`/` is not an integer operation; write `//` to divide and round down"},
        {"^", "`^` is not an operator; write `**` for a power"},
        {"=<", "`=<` is not an operator; write `<=`"},
        {"=>", "`=>` is not an operator; write `>=`"},
        {"=", "`=` is not an operator; write `==` to compare"},
        {"&&", "`&&` is not an operator; write `and`"},
        {"||", "`||` is not an operator; write `or`"},
        {"!", "`!` is not an operator; write `not`"},
        {"<<", "`<<` is not an operator; multiply by a power of 2"},
        {">>", "`>>` is not an operator; divide by a power of 2 with `//`"},
        {"<>", "`<>` is not an operator; write `!=`"},
        {"?", "`?` is not an operator; write Where(condition, a, b)"},
        {"\\", "`\\` does not continue a line; put the expression in brackets"},
        {"\xC2\xA0", "a non-ASCII no-break space (U+00A0); write a plain space"},
        {"\xC3\x97", "a non-ASCII multiplication sign (U+00D7); write `*`"},
        {"\xE2\x80\x93", "a non-ASCII dash (U+2013); write `-`"},
        {"\xE2\x88\x92", "a non-ASCII minus sign (U+2212); write `-`"},
        {"\xE2\x89\xA4", "a non-ASCII comparison sign (U+2264); write `<=`"},
        {"\xE2\x89\xA5", "a non-ASCII comparison sign (U+2265); write `>=`"},
        {"\xEF\xBB\xBF", "a non-ASCII byte-order mark (U+FEFF); remove it"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        if (starts_with(text + offset, mistakes[i].spelling))
            fail_at(ctx, offset, SV_ERROR_SYNTAX, "%s", mistakes[i].message);
    unsigned char byte = (unsigned char)text[offset];
    if (byte == '.' && is_digit(text[offset + 1]))
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "only integers are allowed, not floating-point numbers");
    if (byte > 0x7F)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "a non-ASCII character (byte 0x%02X) outside a comment", byte);
    if (byte < ' ' || byte == 0x7F)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "a control character (byte 0x%02X)", byte);
    fail_at(ctx, offset, SV_ERROR_SYNTAX, "unexpected character `%c`", byte);
}

/* TOKEN_END if the two characters are no operator. */
static TokenKind long_operator(const char *start) {
    switch (start[0]) {
    case '*': return start[1] == '*' ? TOKEN_POWER : TOKEN_END;
    case '/': return start[1] == '/' ? TOKEN_FLOORDIV : TOKEN_END;
    case '=': return start[1] == '=' ? TOKEN_EQ : TOKEN_END;
    case '!': return start[1] == '=' ? TOKEN_NE : TOKEN_END;
    case '<': return start[1] == '=' ? TOKEN_LE : TOKEN_END;
    case '>': return start[1] == '=' ? TOKEN_GE : TOKEN_END;
    default: return TOKEN_END;
    }
}

/* Likewise for one character. The first half of `&&`, `<<` and the like is no operator. */
static TokenKind short_operator(const char *start) {
    switch (start[0]) {
    case '(': return TOKEN_OPEN;
    case ')': return TOKEN_CLOSE;
    case '[': return TOKEN_OPEN_INDEX;
    case ']': return TOKEN_CLOSE_INDEX;
    case ',': return TOKEN_COMMA;
    case '+': return TOKEN_PLUS;
    case '-': return TOKEN_MINUS;
    case '*': return TOKEN_STAR;
    case '%': return TOKEN_PERCENT;
    case '~': return TOKEN_TILDE;
    case '&': return start[1] == '&' ? TOKEN_END : TOKEN_AMPERSAND;
    case '|': return start[1] == '|' ? TOKEN_END : TOKEN_BAR;
    case '<': return start[1] == '<' || start[1] == '>' ? TOKEN_END : TOKEN_LT;
    case '>': return start[1] == '>' ? TOKEN_END : TOKEN_GT;
    default: return TOKEN_END;
    }
}

static void read_operator(Context *ctx, const char *text, Token *token) {
    token->kind = long_operator(text + token->offset);
    token->length = 2;
    if (token->kind != TOKEN_END)
        return;
    token->kind = short_operator(text + token->offset);
    token->length = 1;
    if (token->kind == TOKEN_END)
        fail_on_character(ctx, text, token->offset);
}

void lex_next(Context *ctx, const char *text, Token *token) {
    size_t previous_end = token->offset + token->length;
    token->offset = skip_space(text, previous_end);
    const char *start = text + token->offset;
    if (is_digit(*start)) {
        read_literal(ctx, text, token);
    } else if (is_word_character(*start)) {
        token->length = lex_word_length(start);
        token->kind = lex_word_kind(start, token->length);
    } else if (*start) {
        read_operator(ctx, text, token);
    } else {
        /* What is missing at the end belongs straight after the last token, not after a comment. */
        *token = (Token){.kind = TOKEN_END, .offset = previous_end};
    }
}
