/* What a user has stated, as it was written. */
#ifndef SV_ENGINE_FACTS_PREMISE_H
#define SV_ENGINE_FACTS_PREMISE_H

#include "core/expr.h"

typedef enum {
    PREMISE_SYMBOL, /* a declaration; that of a loop variable says that it is below its extent */
    PREMISE_FACT,   /* on sizes alone */
    PREMISE_GUARD,  /* or an assertion */
    PREMISE_INNER,  /* any other fact */
    PREMISE_MASK,   /* it holds at the steps that act, and so rules out no size */
} PremiseKind;

typedef struct {
    Expr *expr; /* a symbol or a condition */
    PremiseKind kind;
    struct Guard *guard;
} Premise;

typedef VEC(Premise) Premises;

/* A premise that uses a symbol. For the name of a tensor, it has no `expr`. */
typedef struct Mention {
    const struct Mention *next;
    Premise premise;
} Mention;

static inline bool is_declaration(Premise premise) {
    return premise.kind == PREMISE_SYMBOL;
}

/* NULL for a declaration. */
static inline Expr *fact_of(Premise premise) {
    return is_declaration(premise) ? NULL : premise.expr;
}

/* NULL unless the user has given it as a fact. */
static inline Expr *assumption_of(Premise premise) {
    return premise.kind == PREMISE_FACT || premise.kind == PREMISE_INNER ? premise.expr : NULL;
}

static inline bool holds_outside_loops(Premise premise) {
    return premise.kind == PREMISE_FACT || premise.kind == PREMISE_GUARD;
}

#endif
