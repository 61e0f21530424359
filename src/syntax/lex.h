/* Splits an expression's text into tokens. Errors leave through fail_at(). */
#ifndef SV_SYNTAX_LEX_H
#define SV_SYNTAX_LEX_H

#include "core/num.h"
#include "syntax/dialect.h"

typedef enum {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_FLOAT,
    TOKEN_NAME,
    TOKEN_TRUE,
    TOKEN_FALSE,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_INDEX,
    TOKEN_CLOSE_INDEX,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_COMMA,
    TOKEN_DOT,
    TOKEN_SCOPE,
    TOKEN_COLON,
    TOKEN_QUESTION,
    TOKEN_IF, /* a name, except where an operator belongs */
    TOKEN_NOT,
    TOKEN_TILDE,
    TOKEN_POWER,
    TOKEN_OR,
    TOKEN_AND,
    TOKEN_EQ,
    TOKEN_NE,
    TOKEN_LT,
    TOKEN_LE,
    TOKEN_GT,
    TOKEN_GE,
    TOKEN_BAR,
    TOKEN_CARET,
    TOKEN_AMPERSAND,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_SLASH,
    TOKEN_DOUBLE_SLASH,
    TOKEN_PERCENT,
    TOKEN_KIND_COUNT,
} TokenKind;

typedef struct {
    TokenKind kind;
    unsigned unsigned_bits; /* of a TOKEN_NUMBER that is unsigned in C; else 0 */
    size_t offset, length;
    Num value; /* of a TOKEN_NUMBER */
} Token;

/* Replaces `token` with the one that follows it in `text`. A zeroed token comes before the first. */
void lex_next(Context *ctx, const char *text, Dialect dialect, Token *token);
/* Whether Python's syntax keeps the word from being a name. */
bool lex_is_reserved(const char *word, size_t length);

#endif
