/* The scalar types of other languages, and conversion to them. */
#ifndef SV_SYNTAX_CASTS_H
#define SV_SYNTAX_CASTS_H

#include "syntax/values.h"

typedef struct Type Type;

/* The type whose name is at `start`, and the length of that; or NULL. */
const Type *type_at(sv_language language, const char *start, size_t *length);
/* The type with a name such as `int32`, which Triton, TVM and Halide share; or NULL. */
const Type *sized_type(const char *name, size_t length);
/* Fails, naming the type, where the conversion could wrap or lose digits. */
Value type_convert(const Site *where, const Type *type, Value value);
/* Records that the text has a literal of C's unsigned type of 32 or 64 bits. */
void note_unsigned_literal(const Site *site, unsigned bits);
/* While Wrapping.is_checked, fails unless the value is proved to fit. */
void refuse_wrapping(const Site *site, Value value);
bool is_int32(const Type *type);

#endif
