/* The rule compiler, which `make` runs. The grammar of rule files is in docs/rules.md. */
#ifndef SV_TOOLS_RULEGEN_RULE_H
#define SV_TOOLS_RULEGEN_RULE_H

#include "core/expr.h"

typedef struct {
    const char *name;
    bool is_raw; /* its right sides are built as written, without further rewriting */
} Group;

typedef struct {
    const char *name, *file;
    int line;
    Group group;
    Expr *left, *right;
    Expr *condition; /* may be NULL */
    /* The function that proposes values for the witnesses, once or repeatedly; may be NULL. */
    const char *binder;
    bool binder_repeats;
    Exprs witnesses, binder_arguments;
    Exprs totals; /* variables that must be defined everywhere */
    Exprs hints;
} Rule;

typedef VEC(Rule) Rules;

/* Where the reader or a writer is, for the message of a failure. */
typedef struct {
    const char *file;
    int line;
} Place;

void read_rules(Context *ctx, const char *path, Rules *rules, Place *place);
typedef void RuleWriter(Context *ctx, Text *out, const Rules *rules, Place *place);
RuleWriter write_c, write_smt;

/* The symbol behind a variable, or NULL. A condition variable, whose name is capitalised, is read as `P !=
 * 0`. */
Expr *variable_of(Expr *expr);

#endif
