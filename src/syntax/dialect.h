/* Which language a text is read in. */
#ifndef SV_SYNTAX_DIALECT_H
#define SV_SYNTAX_DIALECT_H

#include "core/context.h"

typedef struct {
    sv_language language; /* never SV_C, which is read as SV_CPP */
    bool is_inferred;     /* from the text's own forms; the caller asked for SV_PYTHON */
} Dialect;

/* Halide is written in C++, and prints its expressions so. */
static inline bool has_c_syntax(sv_language language) {
    return language == SV_CPP || language == SV_HALIDE;
}

Dialect dialect_of(Context *ctx, const char *text, sv_language stated);
/* For a spelling that Python has too, with another meaning. `difference` says what it means here. */
void require_stated_dialect(Context *ctx, Dialect dialect, size_t offset, const char *difference);
/* Whether the word is one such as `math` or `tl`, whose members are functions and types. */
bool is_module(const char *word, size_t length);
/* The length of `T.`, `tir.` or the like at `name`, or 0. */
size_t tvm_module_length(const char *name);
/* The length of a name such as T.min or triton.cdiv that is being called, or 0. Anywhere else, `T` and
 * `triton` are names like any other. */
size_t library_call_length(const char *name);
/* Whether `let` has defined a function of this name, which then hides any other. */
bool names_formula(Context *ctx, const char *name, size_t length);

#endif
