#include "syntax/lex.h"

#include "syntax/characters.h"
#include "syntax/literals.h"

/* Any 18 decimal digits fit a small Num. */
enum { SMALL_DECIMAL_DIGITS = 18 };

static size_t skip_space(Context *ctx, const char *text, Dialect dialect, size_t offset) {
    for (;;) {
        char c = text[offset];
        if (is_space(c)) {
            offset++;
        } else if (c == '#') {
            offset += comment_length(text + offset);
        } else if (c == '/' && text[offset + 1] == '*' && has_c_syntax(dialect.language)) {
            const char *end = strstr(text + offset + 2, "*/");
            if (!end)
                fail_at(ctx, offset, SV_ERROR_SYNTAX, "this comment is never closed");
            offset = (size_t)(end + 2 - text);
        } else {
            return offset;
        }
    }
}

/* ---- Words and numbers ---- */

static TokenKind word_kind(const char *word, size_t length, sv_language language) {
    switch (*word) {
    case 'a': return is_word(word, length, "and") ? TOKEN_AND : TOKEN_NAME;
    case 'o': return is_word(word, length, "or") ? TOKEN_OR : TOKEN_NAME;
    case 'n': return is_word(word, length, "not") ? TOKEN_NOT : TOKEN_NAME;
    case 'i': return is_word(word, length, "if") ? TOKEN_IF : TOKEN_NAME;
    case 'T': return is_word(word, length, "True") ? TOKEN_TRUE : TOKEN_NAME;
    case 'F': return is_word(word, length, "False") ? TOKEN_FALSE : TOKEN_NAME;
    case 't': return has_c_syntax(language) && is_word(word, length, "true") ? TOKEN_TRUE : TOKEN_NAME;
    case 'f': return has_c_syntax(language) && is_word(word, length, "false") ? TOKEN_FALSE : TOKEN_NAME;
    default: return TOKEN_NAME;
    }
}

bool lex_is_reserved(const char *word, size_t length) {
    TokenKind kind = word_kind(word, length, SV_PYTHON);
    return kind != TOKEN_NAME && kind != TOKEN_IF;
}

/* Short plain decimals, which nearly all literals are, need neither a copy nor GMP. */
static void read_literal(Context *ctx, const char *text, Dialect dialect, Token *token) {
    const char *literal = text + token->offset;
    int64_t value = 0;
    size_t length = 0;
    for (; length < SMALL_DECIMAL_DIGITS && is_digit(literal[length]); length++)
        value = 10 * value + (literal[length] - '0');
    token->kind = TOKEN_NUMBER;
    token->length = length;
    token->value = NUM(value);
    token->unsigned_bits = 0;
    if (is_word_character(literal[length]) || literal[length] == '.' || (*literal == '0' && length > 1))
        read_any_literal(ctx, text, dialect, token);
}

/* ---- Operators, and what people write in their place ---- */

static _Noreturn void fail_on_character(Context *ctx, const char *text, size_t offset) {
    static const struct {
        const char *spelling, *message;
    } mistakes[] = {
        {"=<", "`=<` is not an operator; write `<=`"},
        {"=>", "`=>` is not an operator; write `>=` to compare, or `not (a) or (b)` for an implication"},
        {"=", "`=` is not an operator; write `==` to compare"},
        {"&&", "`&&` is not an operator; write `and`"},
        {"||", "`||` is not an operator; write `or`"},
        {"!", "`!` is not an operator; for `!a` write `(not a)`, with the brackets"},
        {"<>", "`<>` is not an operator; write `!=`"},
        {"?", "`?` is not an operator; write Where(condition, a, b)"},
        {"::", "`::` belongs to C++, and this text is read as another language"},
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
    case '/': return start[1] == '/' ? TOKEN_DOUBLE_SLASH : TOKEN_END;
    case '=': return start[1] == '=' ? TOKEN_EQ : TOKEN_END;
    case '!': return start[1] == '=' ? TOKEN_NE : TOKEN_END;
    case '<': return start[1] == '=' ? TOKEN_LE : start[1] == '<' ? TOKEN_SHIFT_LEFT : TOKEN_END;
    case '>': return start[1] == '=' ? TOKEN_GE : start[1] == '>' ? TOKEN_SHIFT_RIGHT : TOKEN_END;
    default: return TOKEN_END;
    }
}

/* Likewise for one character. The first half of `&&`, `<>` and the like is no operator. */
static TokenKind short_operator(const char *start) {
    switch (start[0]) {
    case '(': return TOKEN_OPEN;
    case ')': return TOKEN_CLOSE;
    case '[': return TOKEN_OPEN_INDEX;
    case ']': return TOKEN_CLOSE_INDEX;
    case ',': return TOKEN_COMMA;
    case '.': return TOKEN_DOT;
    case '+': return TOKEN_PLUS;
    case '-': return TOKEN_MINUS;
    case '*': return TOKEN_STAR;
    case '/': return TOKEN_SLASH;
    case '%': return TOKEN_PERCENT;
    case '~': return TOKEN_TILDE;
    case '^': return TOKEN_CARET;
    case '&': return start[1] == '&' ? TOKEN_END : TOKEN_AMPERSAND;
    case '|': return start[1] == '|' ? TOKEN_END : TOKEN_BAR;
    case '<': return start[1] == '>' ? TOKEN_END : TOKEN_LT;
    case '>': return TOKEN_GT;
    default: return TOKEN_END;
    }
}

/* False unless the operator is one that only C++ has. A `//` is refused rather than skipped: whoever meant
 * a division by it would get the dividend alone. */
static bool read_cpp_operator(Context *ctx, const char *text, Dialect dialect, Token *token) {
    static const struct {
        const char *spelling;
        TokenKind kind;
    } operators[] = {
        {"&&", TOKEN_AND},     {"||", TOKEN_OR},        {"!=", TOKEN_NE},
        {"!", TOKEN_NOT},      {"::", TOKEN_SCOPE},     {":", TOKEN_COLON},
        {"?", TOKEN_QUESTION}, {"{", TOKEN_OPEN_BRACE}, {"}", TOKEN_CLOSE_BRACE},
    };
    const char *start = text + token->offset;
    if (starts_with(start, "//")) {
        require_stated_dialect(ctx, dialect, token->offset, "`//` starts a comment");
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX,
                "`//` starts a comment in C++; write `#` for a comment, or FloorDiv(a, b) to round down");
    }
    if (starts_with(start, "++") || starts_with(start, "--"))
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "`%.2s` changes a variable in C++", start);
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (starts_with(start, operators[i].spelling)) {
            token->kind = operators[i].kind;
            token->length = strlen(operators[i].spelling);
            return true;
        }
    }
    return false;
}

static void read_operator(Context *ctx, const char *text, Dialect dialect, Token *token) {
    if (has_c_syntax(dialect.language) && read_cpp_operator(ctx, text, dialect, token))
        return;
    token->kind = long_operator(text + token->offset);
    token->length = 2;
    if (token->kind != TOKEN_END)
        return;
    token->kind = short_operator(text + token->offset);
    token->length = 1;
    if (token->kind == TOKEN_CARET && dialect.language == SV_JAX)
        token->kind = TOKEN_POWER;
    if (token->kind == TOKEN_END)
        fail_on_character(ctx, text, token->offset);
}

void lex_next(Context *ctx, const char *text, Dialect dialect, Token *token) {
    size_t previous_end = token->offset + token->length;
    token->offset = skip_space(ctx, text, dialect, previous_end);
    const char *start = text + token->offset;
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        read_literal(ctx, text, dialect, token);
    } else if (is_word_character(*start)) {
        token->length = word_length(start);
        token->kind = word_kind(start, token->length, dialect.language);
    } else if (*start) {
        read_operator(ctx, text, dialect, token);
    } else {
        /* What is missing at the end belongs straight after the last token, not after a comment. */
        *token = (Token){.kind = TOKEN_END, .offset = previous_end};
    }
}
