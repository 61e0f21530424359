/* Integer operations of other languages, written exactly in ours. Operands are numbers unless noted. */
#ifndef SV_SYNTAX_INTEGERS_H
#define SV_SYNTAX_INTEGERS_H

#include "core/expr.h"

/* A condition as it is, and a number as `!= 0`. */
Expr *truth_of(Context *ctx, Expr *expr);
/* Takes numbers or conditions. A choice between conditions is a condition. */
Expr *choice_of(Context *ctx, Expr *condition, Expr *then, Expr *otherwise);

/* C's `/` and `%`. */
Expr *truncated_quotient(Context *ctx, Expr *dividend, Expr *divisor);
Expr *truncated_remainder(Context *ctx, Expr *dividend, Expr *divisor);
/* Halide's `/` and `%`: the remainder is never negative, and a divisor of 0 gives 0. */
Expr *euclidean_quotient(Context *ctx, Expr *dividend, Expr *divisor);
Expr *euclidean_remainder(Context *ctx, Expr *dividend, Expr *divisor);
/* The nearest integer; of two, the even one. */
Expr *nearest_quotient(Context *ctx, Expr *dividend, Expr *divisor);

/* Fails, blaming `offset`, unless the exponent is a literal of 0 or more, or the base a power of two. */
Expr *power_of(Context *ctx, Expr *base, Expr *exponent, size_t offset);
Expr *complement_of(Context *ctx, Expr *value);
/* `value`, but undefined wherever `operand` is, if that reads a table: Triton skips no load. */
Expr *after_loads_of(Context *ctx, Expr *operand, Expr *value);

/* Takes numbers or conditions. Of two conditions it is a condition. */
Expr *bitwise_of(Context *ctx, sv_kind kind, Expr *left, Expr *right);
/* Python's int.bit_length(). */
Expr *bit_length_of(Context *ctx, Expr *value);
/* C's (a ^ b) < 0. */
Expr *signs_differ(Context *ctx, Expr *a, Expr *b);

#endif
