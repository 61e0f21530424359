/* Splits an expression's text into tokens. Errors leave through fail_at(). */
#ifndef SV_TEXT_LEX_H
#define SV_TEXT_LEX_H

#include "num/num.h"

typedef enum {
    TOKEN_END,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_TRUE,
    TOKEN_FALSE,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_INDEX,
    TOKEN_CLOSE_INDEX,
    TOKEN_COMMA,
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
    TOKEN_AMPERSAND,
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_STAR,
    TOKEN_FLOORDIV,
    TOKEN_PERCENT,
    TOKEN_KIND_COUNT,
} TokenKind;

typedef struct {
    TokenKind kind;
    size_t offset, length;
    Num value; /* of a TOKEN_NUMBER */
} Token;

/* Replaces `token` with the one that follows it in `text`. A zeroed token comes before the first. */
void lex_next(Context *ctx, const char *text, Token *token);
/* The length of the name or reserved word at `start`, or 0. */
size_t lex_word_length(const char *start);
/* TOKEN_NAME unless the word is reserved. */
TokenKind lex_word_kind(const char *word, size_t length);

#endif
