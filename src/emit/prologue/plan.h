/* What a prologue does, as steps that belong to no language.
 *
 * The engine's facts are the very things to be checked, so nothing in this folder asks it anything. A step
 * relies only on the steps before it: they have shown that its divisors are not zero, and that the sizes in
 * its arithmetic are within their declared ranges. */
#ifndef SV_EMIT_PROLOGUE_PLAN_H
#define SV_EMIT_PROLOGUE_PLAN_H

#include "compiler/tensor/tensor.h"

/* A number that an input reports, or that the host's code has in a variable. In a step it is a symbol with a
 * name like `x.size(0)`. */
typedef enum { READ_RANK, READ_SIZE, READ_STRIDE, READ_OFFSET, READ_VARIABLE } ReadingKind;

typedef struct {
    const char *input; /* or the variable */
    ReadingKind kind;
    int dim; /* may count from the end */
} Reading;

typedef struct {
    Expr *condition;
    Expr *unless;        /* where the condition need not hold, and is not evaluated; may be NULL */
    const char *problem; /* what a failure is called */
    const char *origin;  /* may be NULL */
} Check;

typedef struct {
    enum { STEP_INPUT, STEP_CHECK, STEP_BIND, STEP_PRECOMPUTE, STEP_SEED, STEP_VIEW, STEP_OUTPUT } kind;
    Check check;
    sv_definition definition; /* the seed has no value */
    const char *name;         /* of an input or a view; for an output, of the input that it lists, if any */
    bool reads_strides;       /* of an input */
    sv_layout layout;         /* a view's offset is in the storage; an output has only sizes */
} Step;

typedef struct {
    VEC(Step) steps;
    Table readings;
} Plan;

typedef enum {
    INPUT_WHOLE,
    INPUT_TRAILING, /* its sizes are the tensor's last ones */
    INPUT_LISTED,   /* it is not read; its sizes are computed like an output's, for the host to check */
    INPUT_IGNORED,
} InputUse;

typedef struct {
    Expr *size;
    const char *variable;
} HostSize;

typedef VEC(HostSize) HostSizes;

/* All but the first are for a host that has parameters of its own. */
typedef struct {
    bool with_views;
    bool ignores_contiguity; /* only strides that were given are checked */
    sv_list given_sizes;     /* the host has defined them under their own names */
    HostSizes host_sizes;
    InputUse (*use_of_input)(const void *host, const char *name); /* NULL takes each one whole */
    const void *host;
} PlanOptions;

/* For the declarations, facts, guards and tensors in scope. */
Plan plan_prologue(Context *ctx, const PlanOptions *options);
/* NULL if `symbol` is a user's. */
const Reading *reading_of(Context *ctx, Plan *plan, const Expr *symbol);

#endif
