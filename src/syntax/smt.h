/* Expressions as SMT-LIB terms. Each subexpression gets a value and a flag that says whether it is defined.
 */
#ifndef SV_SYNTAX_SMT_H
#define SV_SYNTAX_SMT_H

#include "core/expr.h"

typedef struct {
    const char *value, *defined;
} SmtTerm;

typedef struct {
    Context *ctx;
    Text *out;
    Table terms, intervals;
    Exprs lookups;
    uint32_t names, logic_offset;
    uint64_t functions; /* a bit for each kind that has been defined */
} SmtScript;

/* Starts an obligation that stands alone; `label` is echoed before its verdict. */
SmtScript smt_begin(Context *ctx, Text *out, const char *label);
/* Declares what `expr` needs. The value of an undefined division is left open. */
SmtTerm smt_term(SmtScript *script, Expr *expr);
/* Declares a symbol that stands for any expression, which may be undefined. */
void smt_declare_partial(SmtScript *script, Expr *symbol);
void smt_assert(SmtScript *script, const char *formula);
/* That `condition` is defined and true. */
const char *smt_holds(SmtScript *script, Expr *condition);
/* That `answer` is defined and has the value of `query`. */
const char *smt_agrees(SmtScript *script, Expr *query, Expr *answer);
/* Asks for a counterexample to `claim`, so the verdict `unsat` proves it. */
void smt_finish(SmtScript *script, const char *claim);

#endif
