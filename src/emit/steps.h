/* The steps from an expression to source code: fold it, lower it to the operations that the target has, and
 * print those in the target's forms. */
#ifndef SV_EMIT_STEPS_H
#define SV_EMIT_STEPS_H

#include "syntax/print.h"

/* The further kinds of node in lowered code, which only the printer reads. In it, SV_FLOORDIV and SV_MOD are
 * the target's own operators. */
enum {
    CODE_FLOORDIV = KIND_LIMIT, /* these two are right for any signs */
    CODE_MOD,
    CODE_FLOORDIV_BY_POSITIVE,
    CODE_MOD_BY_POSITIVE,
    CODE_MOD_BY_SMALL, /* by a positive literal that can be doubled in 32 bits */
    CODE_NONZERO,      /* 1 in place of 0 */
    CODE_WIDEN,        /* to 64 bits */
    CODE_TO_32_BITS,
    CODE_WIDE_LITERAL,
    CODE_WRAPPING_SHIFT, /* to the left, of a number that may be negative */
    CODE_MASKED_LOOKUP,  /* the third operand is the mask */
    CODE_UNARY_CALL,     /* the first operand is the function */
    CODE_BINARY_CALL,
    CODE_FLAGGED_CALL, /* a binary one that may report an overflow */
    CODE_BINDING,      /* a name and its value; in Triton also the bindings before it */
    CODE_BINDINGS,     /* two runs of those */
    CODE_BLOCK,        /* the bindings, and a value that uses them; in Triton also the name of their tuple */
    CODE_BY_RECIPROCAL_32, /* a dividend, a multiplier and a shift: see sv_placed_value */
    CODE_BY_RECIPROCAL_64,
    CODE_UNSIGNED_32, /* casts */
    CODE_UNSIGNED_64,
    CODE_KIND_COUNT,
};

typedef struct {
    Form forms[CODE_KIND_COUNT];
    /* The functions of the preamble, for operands that are too long for a form to repeat them. */
    const char *helpers[CODE_KIND_COUNT];
    const char *preamble;
} Target;

/* A symbol whose name starts with this stands in for the rest of that name, and shares no fact with it. */
#define STAND_IN_MARK '\''

/* A set of the functions that checked C and C++ may call. */
typedef unsigned Helpers;

typedef struct {
    Expr *expr;
    uint32_t length; /* in nodes, with the repeats; counts only until it is too long to repeat */
    bool is_wide;    /* its type surely has 64 bits */
    /* It has a divisor that is made 1 where it would be 0, and no proof covers its value there. */
    bool is_protected;
    Range range;     /* in checked code */
    Helpers helpers; /* likewise */
} Code;

typedef struct Lowering {
    Context *ctx;
    sv_language language;
    bool fits_32_bits; /* the caller vouches for that */
    /* If not NULL, the code is checked: it is what tests the facts, so it relies only on the ranges that this
     * gives, and it reports an overflow. Returns the code for the symbol. */
    const char *(*read_symbol)(void *reader, const Expr *symbol, Range *range);
    void *reader;
    Table lowered;           /* under the temporaries in scope */
    Table names;             /* the code for each of those */
    uint32_t next_temporary; /* its number */
    uint64_t parts_seen;
} Lowering;

typedef struct {
    const char *name, *value;
} Temporary;

/* For statements: the temporaries come first, in their order. */
typedef struct {
    VEC(Temporary) temporaries;
    const char *value;
    Helpers helpers;
} Listing;

/* targets.c */
const Target *target_of(sv_language language);

/* fold.c */
/* Computes the parts that a compiler would compute too narrowly, or warn of. Uses no fact. */
Expr *fold_constants(Context *ctx, Expr *expr);

/* lower.c */
/* `bypass` is as in core/walk.h. */
Code lower(Lowering *lowering, Expr *expr, Expr *bypass);
Code code_node(const Lowering *lowering, int kind, const Code *operands, uint32_t count);
Code verbatim(const Lowering *lowering, const char *text, bool is_wide);

/* temporaries.c */
/* The code for `part` if it is a temporary in scope, and else NULL. */
const Code *temporary_of(Lowering *lowering, const Expr *part);
/* The same as lower(), with the shared parts of a large `expr` as temporaries inside the one expression. */
Code lower_as_block(Lowering *lowering, Expr *expr, Expr *bypass);
const char *text_of(const Lowering *lowering, Code code);
/* The whole of `expr` as one expression, or as statements and an expression. */
const char *code_of(Lowering *lowering, Expr *expr);
Listing listing_of(Lowering *lowering, Expr *expr);

/* checked.c */
/* For an operation on numbers, in C or C++. */
Code lower_checked(Lowering *lowering, Expr *expr, const Code *operands);
/* Whether one of them may set `sv_overflow`. */
bool may_set_flag(Helpers called);
/* What their callers need at the start of their block, and in C at file scope. */
void write_local_helpers(Context *ctx, Text *text, Helpers called, sv_language language, const char *indent);
void write_file_helpers(Context *ctx, Text *text, Helpers called);

#endif
