/* The functions of the expression syntax, such as FloorDiv and Where, and those of pasted code. */
#ifndef SV_SYNTAX_FUNCTIONS_H
#define SV_SYNTAX_FUNCTIONS_H

#include "syntax/values.h"

typedef struct Function Function;

/* The function whose name is the `length` bytes at `offset`. If there is none, fails and suggests one. */
const Function *function_named(Context *ctx, sv_language language, const char *text, size_t offset,
                               size_t length);
/* Whether the arguments are written in pairs, as in Piecewise((a, c), (b, True)). */
bool function_takes_pairs(const Function *function);
/* Whether it rounds its argument, as floor() does. */
bool function_rounds(const Function *function);
/* Whether JAX prints it, in whose text `^` is a power. */
bool function_is_jax(const Function *function);
Value function_apply(const Site *where, const Function *function, const Value *arguments, uint32_t count);

#endif
