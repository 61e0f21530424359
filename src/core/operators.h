/* One description of each kind of node. docs/extending.md shows how to add one. */
#ifndef SV_CORE_OPERATORS_H
#define SV_CORE_OPERATORS_H

#include "core/precedence.h"
#include "core/range.h"

enum {
    IS_CONDITION = 1,     /* its value is true or false */
    TAKES_CONDITIONS = 2, /* so are all of its operands */
    IS_COMPARISON = 4,
    TAKES_MORE = 8, /* any number of operands, from the left */
    COMMUTES = 16,
    IS_LAZY = 32, /* the operands after the first are evaluated only for some values of those before them */
    IS_DIVISION = 64,
    IS_CHOICE = 128,      /* a hard operation, as a division is */
    NEEDS_NATURAL = 256,  /* it is undefined where its last operand is negative ... */
    NEEDS_POSITIVE = 512, /* ... or where that is below 1 */
    IS_PARTIAL = IS_DIVISION | NEEDS_NATURAL | NEEDS_POSITIVE,
    IS_BITWISE = 1024,
    IS_SHIFT = 2048,
};

typedef struct {
    const char *name;
    /* An infix or prefix sign; or, with PRECEDENCE_ATOM, the name by which the parser reads a call, or a
     * pattern as in syntax/print.h. */
    const char *spelling;
    Precedence precedence;
    uint32_t operand_count;
    unsigned traits;
    /* These two take an only operand twice, and the arms of a Where. The first is false where the operation
     * is undefined, and the second holds every value that it has elsewhere. */
    bool (*apply)(Context *ctx, Num a, Num b, Num *value);
    Range (*interval)(Context *ctx, Range a, Range b);
} Operator;

/* The kinds from here to twice this are for lowered code, and have no traits. */
enum { KIND_LIMIT = 48 };

extern const Operator operators[2 * KIND_LIMIT];

static inline bool has_trait(unsigned kind, unsigned traits) {
    return operators[kind].traits & traits;
}

static inline bool takes_condition_at(unsigned kind, size_t index) {
    return has_trait(kind, TAKES_CONDITIONS) || (kind == SV_WHERE && index == 0);
}

/* Whether a caller's number is an sv_kind. */
bool is_kind(sv_kind kind);

#define INT32_INTERVAL ((Range){NUM(INT32_MIN), NUM(INT32_MAX)})

Range int64_interval(Context *ctx);
/* The operator's interval, with each end infinite or within +-INT64_MAX, so that a long chain stays cheap. */
Range short_interval(Context *ctx, sv_kind kind, Range a, Range b);

#endif
