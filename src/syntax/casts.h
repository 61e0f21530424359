/* The scalar types of C++ and Triton, and conversion to them. */
#ifndef SV_SYNTAX_CASTS_H
#define SV_SYNTAX_CASTS_H

#include "syntax/values.h"

typedef struct Type Type;

/* The type whose name is at `start`, and the length of that; or NULL. */
const Type *type_at(const char *start, size_t *length);
/* Fails, naming the type, where the conversion could wrap or lose digits. */
Value type_convert(const Site *where, const Type *type, Value value);

#endif
