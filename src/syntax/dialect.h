/* Which language a text is read in. */
#ifndef SV_SYNTAX_DIALECT_H
#define SV_SYNTAX_DIALECT_H

#include "core/context.h"

typedef struct {
    sv_language language; /* never SV_C, which is read as SV_CPP */
    bool is_inferred;     /* from the text's own forms; the caller asked for SV_PYTHON */
} Dialect;

Dialect dialect_of(Context *ctx, const char *text, sv_language stated);
/* For a spelling that Python has too, with another meaning. `difference` says what it means here. */
void require_stated_dialect(Context *ctx, Dialect dialect, size_t offset, const char *difference);
/* Whether the word is one such as `math` or `tl`, whose members are functions and types. */
bool is_module(const char *word, size_t length);

#endif
