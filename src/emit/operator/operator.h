/* Shape functions: prologues that have an operator's parameters. */
#ifndef SV_EMIT_OPERATOR_OPERATOR_H
#define SV_EMIT_OPERATOR_OPERATOR_H

#include "compiler/schema/schema.h"
#include "emit/prologue/writer.h"

/* What a problem says of its operator. Each is a schema, or tells more of an input or an output than the
 * engine knows. The list sits on the outer trail, newest first. */
typedef struct OperatorNote {
    const struct OperatorNote *older;
    const Schema *schema;
    const TensorEntry *entry;
    sv_argument_shape argument;
    sv_result_shape result;
} OperatorNote;

/* How one argument of the schema is declared in the problem. */
typedef struct {
    const Parameter *parameter;
    const TensorEntry *input;
    sv_argument_shape shape;
    bool is_operand; /* of a broadcast */
    Exprs sizes;     /* of a number, or of the items of a list; NULL for an item that has none */
    Expr *length;    /* of a list; may be NULL */
} Argument;

typedef struct {
    sv_result_shape shape;
    const Argument *destination; /* the in-place or out tensor; may be NULL */
    const Argument *source;      /* the input that it is, or is a view of; may be NULL */
    const char *scalar_type;     /* in C++, if `shape.dtype` names one and no argument */
} Result;

typedef struct {
    const Schema *schema;
    Argument *arguments; /* one for each of the schema's */
    VEC(Result) results;
    const Argument *leader; /* the input that gives `...` its sizes; may be NULL */
} BoundOperator;

/* match.c */
void add_operator_note(Context *ctx, OperatorNote note);
/* NULL if the problem has none. */
const Schema *schema_in_scope(Context *ctx);
/* Fails, naming the argument, where the schema and the declarations do not agree. */
BoundOperator match_operator(Context *ctx);
/* NULL if there is none of this name. */
Argument *operator_argument(const BoundOperator *op, const char *name);

/* function.c */
/* With `name` NULL, a lazy shape function has the name that torchgen calls. */
const char *write_shape_function(Context *ctx, sv_language language, const char *name, bool is_lazy);

/* The parts of write_shape_function(). */
typedef struct {
    Writer writer;
    const BoundOperator *op;
    bool is_lazy, has_symints;
    bool broadcasts; /* it calls sv_broadcast */
} ShapeWriter;

/* lines.c */
/* The text for the writer's language, with `values` put for $0, $1, ... */
const char *fill(const ShapeWriter *out, const char *python, const char *cpp, const char *const *values);
#define FILL(out, python, cpp, ...) fill(out, python, cpp, (const char *const[]){__VA_ARGS__})
#define WRITE(out, ...) write_line(&(out)->writer, FILL(out, __VA_ARGS__))
/* `message` has $0, $1, ... for the values, which are code that gives a number or a shape. */
void refuse_if(ShapeWriter *out, const char *condition, const char *message, const char *const *values);
#define REFUSE_IF(out, condition, message, ...)                                                              \
    refuse_if(out, condition, message, (const char *const[]){__VA_ARGS__})
const char *name_of(const ShapeWriter *out, const Argument *argument);
/* The value of an optional argument, and the condition that it has one; NULL for one that always has. */
const char *value_of_argument(const ShapeWriter *out, const Argument *argument);
const char *presence_of(const ShapeWriter *out, const Argument *argument);
const char *shape_of(const ShapeWriter *out, const Argument *tensor);

/* numbers.c */
/* Reads the numbers and lists that are bound to sizes into variables, and lists those. */
HostSizes read_numbers(ShapeWriter *out);

/* shapes.c */
/* These come before and after the plan's statements. The second returns the results. */
void write_rank_limits(ShapeWriter *out);
void write_results(ShapeWriter *out);
/* What they may call; in C++, a lambda. */
const char *broadcast_helper(const ShapeWriter *out);

#endif
