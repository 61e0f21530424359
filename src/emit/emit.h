/* Expressions as source code of a target language. */
#ifndef SV_EMIT_EMIT_H
#define SV_EMIT_EMIT_H

#include "core/expr.h"

/* The identifier for a user's name: the name itself, unless the target or the generated code has another use
 * for it. It depends on the name and the language alone, and no two names share one. Generated code may take
 * for itself any name that is `sv_` and a letter, and whatever follows. */
const char *target_name(Context *ctx, const char *name, sv_language language);

bool is_python_keyword(const char *name);

/* Whether the C library or a compiler has a function of this name, which a variable may hide but a function
 * not. */
bool is_library_function(const char *name, sv_language language);

/* Appends `expr`, relying on the facts of the current view for the signs of dividends and divisors. */
void emit_expr(Context *ctx, Text *text, Expr *expr, sv_language language);
/* The same, relying only on the declared ranges, and on loop variables not being negative. */
void emit_without_facts(Context *ctx, Text *text, Expr *expr, sv_language language);

/* variant.c */
const sv_variant_code *emit_variant(Context *ctx, const sv_variant *variant, sv_language language);

/* The imports, includes and helpers that emitted text may use. */
const char *target_preamble(sv_language language);

#endif
