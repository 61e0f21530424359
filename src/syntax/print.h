/* Writes expressions in the syntax that parse.h reads, or in a dialect with the same brackets. */
#ifndef SV_SYNTAX_PRINT_H
#define SV_SYNTAX_PRINT_H

#include "core/expr.h"
#include "core/precedence.h"

/* How one kind of node is written: an operator, the name of a function, or a pattern. In a pattern, `@0` is
 * operand 0 as it is, `#0` has brackets if it is looser than a sum, and `$0` if it is looser than a power. */
typedef struct {
    const char *spelling;
    Precedence precedence;
} Form;

#define PATTERN_SLOTS "@#$"

/* A large expression names its shared parts where they first appear, as in (t0 := a + b)*t0. */
void print_expr(Context *ctx, Text *text, const Expr *expr);
const char *expr_string(Context *ctx, const Expr *expr);
/* `dialect` has a form for each kind in `expr`, even those past sv_kind. One with no spelling keeps ours.
 * Fails with SV_ERROR_LIMIT past SV_MAX_PRINTED nodes. */
void print_in_dialect(Context *ctx, Text *text, const Expr *expr, const Form *dialect);

#endif
