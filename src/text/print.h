/* Writes expressions in the syntax that parse.h reads. */
#ifndef SV_TEXT_PRINT_H
#define SV_TEXT_PRINT_H

#include "expr/expr.h"

/* Fails with SV_ERROR_LIMIT past SV_MAX_PRINTED nodes. */
void print_expr(Context *ctx, Text *text, const Expr *expr);
const char *expr_string(Context *ctx, const Expr *expr);

#endif
