/* Integer operations of other languages, written exactly in ours. Operands are numbers unless noted. */
#ifndef SV_SYNTAX_INTEGERS_H
#define SV_SYNTAX_INTEGERS_H

#include "core/expr.h"

typedef enum { BITWISE_AND, BITWISE_OR, BITWISE_XOR } Bitwise;

/* A condition as it is, and a number as `!= 0`. */
Expr *truth_of(Context *ctx, Expr *expr);
/* Takes numbers or conditions. A choice between conditions is a condition. */
Expr *choice_of(Context *ctx, Expr *condition, Expr *then, Expr *otherwise);

/* C's `/` and `%`. */
Expr *truncated_quotient(Context *ctx, Expr *dividend, Expr *divisor);
Expr *truncated_remainder(Context *ctx, Expr *dividend, Expr *divisor);
/* The nearest integer; of two, the even one. */
Expr *nearest_quotient(Context *ctx, Expr *dividend, Expr *divisor);

/* These fail, blaming `offset`, unless the second operand is a literal of 0 or more. */
Expr *power_of(Context *ctx, Expr *base, Expr *exponent, size_t offset);
Expr *shifted(Context *ctx, Expr *value, Expr *count, bool is_left, size_t offset);
/* In two's complement. NULL unless an operand is a literal of at most 64 bits, or both are conditions. */
Expr *bitwise_of(Context *ctx, Bitwise operation, Expr *left, Expr *right);

#endif
