/* What the tables of functions share. functions.c has those that any text may use, and dialect_functions.c
 * those of one tool. */
#ifndef SV_SYNTAX_FUNCTION_TABLE_H
#define SV_SYNTAX_FUNCTION_TABLE_H

#include "syntax/functions.h"

typedef struct {
    Site site;
    const Function *function;
    const Value *arguments;
    uint32_t count;
} Call;

struct Function {
    const char *name;
    uint32_t arity;
    bool takes_more;
    bool is_not_cpp;                  /* C++ has no such function, or another by this name */
    sv_kind kind;                     /* the node to make of the arguments, as numbers */
    int variant;                      /* a Rounding, or the sv_kind of a bit operation */
    Value (*build)(const Call *call); /* if given, it makes the value, and may use `kind` or `variant` */
};

static inline Expr *number(const Call *call, uint32_t index) {
    return value_number(call->site.ctx, call->arguments[index]);
}

Value build_identity(const Call *call);
Value build_bitwise(const Call *call);
Value build_choice(const Call *call);

/* NULL if no tool whose text may be read as `language` has a function of this name. */
const Function *dialect_function(sv_language language, const char *name, size_t length);

#endif
