/* PyTorch's operator schemas, and what torchgen derives from them. The engine depends on nothing in this
 * folder. */
#ifndef SV_COMPILER_SCHEMA_SCHEMA_H
#define SV_COMPILER_SCHEMA_SCHEMA_H

#include "core/text.h"

typedef enum { LAZY_UNSUPPORTED, LAZY_CONSTANT, LAZY_VALUE } LazyRole;

typedef struct {
    const char *name, *cpp;
    LazyRole lazy;
} BaseType;

/* `Tensor?[]` is a list of optionals of the base type. */
typedef struct SchemaType {
    enum { TYPE_BASE, TYPE_OPTIONAL, TYPE_LIST } form;
    const BaseType *base;
    const struct SchemaType *element; /* NULL for the base */
    uint32_t length;                  /* of a list; 0 if it is not fixed */
    const char *shape;                /* its text with no lengths, such as "int[]?" */
} SchemaType;

/* An argument or a return. */
typedef struct {
    const SchemaType *type;
    const char *name;          /* a return may have none */
    const char *default_value; /* as written; may be NULL */
    const char *aliasing; /* what follows the base type in brackets, such as "a!" or "a -> *"; may be NULL */
    bool is_written, is_keyword_only;
    size_t offset;
} Parameter;

typedef VEC(Parameter) Parameters;

typedef struct {
    const char *prefix;     /* "" or "NAMESPACE::" */
    const char *name;       /* such as "add_" */
    const char *plain_name; /* the same if it is not in place, and otherwise such as "add" */
    const char *overload;   /* may be "" */
    Parameters arguments, returns;
    sv_schema_kind kind;
} Schema;

static inline bool is_out_argument(const Parameter *argument) {
    return argument->is_keyword_only && argument->is_written;
}

/* Whether a `*` stands before this parameter. */
static inline bool starts_keywords(Parameters parameters, uint32_t position) {
    return parameters.items[position].is_keyword_only &&
           (position == 0 || !parameters.items[position - 1].is_keyword_only);
}

/* types.c */
/* NULL if there is none of this name. */
const BaseType *base_type_named(const char *name);
bool has_type(const Parameter *parameter, const char *shape);
bool is_tensor_like(const Parameter *parameter);
/* Without `symint`, a SymInt is an int, as in the kernels of a back end with no symbolic sizes. */
const char *cpp_argument_type(Context *ctx, const Parameter *argument, bool symint);
const char *cpp_return_type(Context *ctx, Parameters returns);

/* parse.c */
const Schema *parse_schema(Context *ctx, const char *text);
/* NULL if there is none of this name. */
const Parameter *argument_named(const Schema *schema, const char *name);
/* Of an in-place operator: `self`, or else the first argument. */
const Parameter *written_in_place(const Schema *schema);

/* derive.c */
/* The name of its kernel: such as add_out for add.out. */
const char *kernel_name(Context *ctx, const Schema *schema);
const sv_schema *describe_schema(Context *ctx, const Schema *schema);

#endif
