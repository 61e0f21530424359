/* The steps from an expression to source code: fold it, lower it to the operations that the target has, and
 * print those in the target's forms. */
#ifndef SV_EMIT_STEPS_H
#define SV_EMIT_STEPS_H

#include "syntax/print.h"

/* The further kinds of node in lowered code, which only the printer reads. In it, SV_FLOORDIV and SV_MOD are
 * the target's own operators. */
enum {
    CODE_FLOORDIV = KIND_LIMIT, /* these two are right for any signs */
    CODE_MOD,
    CODE_FLOORDIV_BY_POSITIVE,
    CODE_MOD_BY_POSITIVE,
    CODE_MOD_BY_SMALL, /* by a positive literal that can be doubled in 32 bits */
    CODE_NONZERO,      /* 1 in place of 0 */
    CODE_WIDEN,        /* to 64 bits */
    CODE_WIDE_LITERAL,
    CODE_UNARY_CALL, /* the first operand is the function */
    CODE_BINARY_CALL,
    CODE_KIND_COUNT,
};

typedef struct {
    Form forms[CODE_KIND_COUNT];
    /* The functions of the preamble, for operands that are too long for a form to repeat them. */
    const char *helpers[CODE_KIND_COUNT];
    const char *preamble;
} Target;

/* A symbol whose name starts with this stands in for the rest of that name, and shares no fact with it. */
#define STAND_IN_MARK '\''

/* emit_targets.c */
const Target *target_of(sv_language language);

/* emit_fold.c */
/* Computes the parts that a compiler would compute too narrowly, or warn of. Uses no fact. */
Expr *fold_constants(Context *ctx, Expr *expr);

/* emit_lower.c */
Expr *lower_expr(Context *ctx, Expr *expr, sv_language language, bool fits_32_bits);

#endif
