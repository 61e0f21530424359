/* The functions of the expression syntax, such as FloorDiv and Where. */
#ifndef SV_TEXT_FUNCTIONS_H
#define SV_TEXT_FUNCTIONS_H

#include "expr/expr.h"

typedef struct Function Function;

/* The function whose name is the `length` bytes at `offset`. If there is none, fails and suggests one. */
const Function *function_named(Context *ctx, const char *text, size_t offset, size_t length);
/* Applies it to the operand stack from `base` up, which it pops. A wrong count is blamed on `offset`. */
Expr *function_apply(Context *ctx, const Function *function, uint32_t base, size_t offset);

#endif
