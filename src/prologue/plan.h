/* What a prologue does, as steps that belong to no language.
 *
 * The engine's facts are the very things to be checked, so nothing in this folder asks it anything. A step
 * relies only on the steps before it: they have shown that its divisors are not zero, and that the sizes in
 * its arithmetic are within their declared ranges. */
#ifndef SV_PROLOGUE_PLAN_H
#define SV_PROLOGUE_PLAN_H

#include "tensor/tensor.h"

/* A number that an input reports. In a step it is a symbol with a name like `x.size(0)`. */
typedef enum { READ_RANK, READ_SIZE, READ_STRIDE, READ_OFFSET } ReadingKind;

typedef struct {
    const char *input;
    ReadingKind kind;
    size_t dim;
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
    const char *name;         /* of an input or a view */
    sv_layout layout;         /* a view's offset is in the storage; an output has only sizes */
} Step;

typedef struct {
    VEC(Step) steps;
    Table readings;
} Plan;

/* For the declarations, facts, guards and tensors in scope. */
Plan plan_prologue(Context *ctx, bool with_views);
/* NULL if `symbol` is a user's. */
const Reading *reading_of(Context *ctx, Plan *plan, const Expr *symbol);

#endif
