/* Numbers as Python and C++ write them. */
#ifndef SV_SYNTAX_LITERALS_H
#define SV_SYNTAX_LITERALS_H

#include "syntax/lex.h"

/* With `*` alone, a // 2b would become (a // 2)*b. */
#define HOW_TO_MULTIPLY "write `*` to multiply, and brackets around a product that divides"

/* Fills in the TOKEN_NUMBER or TOKEN_FLOAT that starts at token->offset. */
void read_any_literal(Context *ctx, const char *text, Dialect dialect, Token *token);
/* The decimal value of a TOKEN_FLOAT. False if it has too many digits, or too large an exponent. */
bool float_literal_value(Context *ctx, const char *literal, size_t length, Num *numerator, Num *denominator);

#endif
