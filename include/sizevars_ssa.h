/* sizevars for a compiler in SSA form. The conventions of sizevars.h hold here too. docs/ssa.md shows a pass.
 */
#ifndef SIZEVARS_SSA_H
#define SIZEVARS_SSA_H

#include "sizevars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Machine arithmetic ----
 * These builders are exact at either sign, and use no fact. An integer of `bits` bits, from 1 to 64, is known
 * by its signed value. So an addition that may wrap is sv_wrap() of sv_add(). */

/* The signed integer that has the low `bits` bits of `value`. */
sv_expr *sv_wrap(sv_context *ctx, sv_expr *value, int bits);
/* The unsigned one. Compare two of these for an unsigned comparison. */
sv_expr *sv_unsigned(sv_context *ctx, sv_expr *value, int bits);
/* a / b, rounded towards zero, as in C. */
sv_expr *sv_truncdiv(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Its remainder, which has the sign of a. */
sv_expr *sv_truncmod(sv_context *ctx, sv_expr *a, sv_expr *b);
/* The quotient of a and b, both read as unsigned. */
sv_expr *sv_udiv(sv_context *ctx, sv_expr *a, sv_expr *b, int bits);
/* Its remainder. */
sv_expr *sv_urem(sv_context *ctx, sv_expr *a, sv_expr *b, int bits);

/* ---- Values ----
 * A value is one that the host's IR has, from where it is defined to the end of the scope. So open a scope
 * for each block, and go through its instructions in order. sv_compact() forgets the values.
 *
 * A formula is what one instruction computes, in terms of the `expr` of values and of literals. Arithmetic
 * outside sv_wrap() is as LLVM's with `nsw`: where it overflows, the result may be anything. `bits` is the
 * width of the result, or for a condition that of what it compares. */

typedef struct {
    sv_expr *expr; /* for use in formulas, facts and queries */
    int bits;
    void *user; /* the host's own handle, as it was given */
} sv_value;

typedef enum {
    SV_ANY_NUMBER,
    SV_NATURAL_NUMBER, /* such as the length of a tensor */
    SV_ANY_CONDITION,
} sv_value_kind;

/* A value of which nothing else is known, such as an argument or a load. It gets a new symbol. */
const sv_value *sv_declare_value(sv_context *ctx, sv_value_kind kind, int bits, void *user);
/* The variable of a loop that runs from `start` to before `end`, by a positive `step`. It gets a new symbol.
 * Its increment may wrap, so it is known not to be below `start` only where the facts rule that out. If your
 * increment cannot wrap, first assume that `end - 1 + step` fits the type. */
const sv_value *sv_declare_loop(sv_context *ctx, sv_expr *start, sv_expr *end, sv_expr *step, int bits,
                                void *user);
/* The result of an instruction. Its `expr` leaves out each wrap that the facts rule out. If one is left, or
 * if the formula has grown long, it is a new symbol that has the formula's bounds. */
const sv_value *sv_define_value(sv_context *ctx, sv_expr *formula, int bits, void *user);
/* Says that the IR no longer has this value. Its `expr` stays valid. */
sv_status sv_erase_value(sv_context *ctx, const sv_value *value);

/* ---- The cheapest code ---- */

typedef enum {
    SV_OP_VALUE, /* one that the host has; extend its sign or truncate it, if it has another width */
    SV_OP_CONSTANT,
    SV_OP_ADD, /* these three wrap */
    SV_OP_SUB,
    SV_OP_MUL,
    SV_OP_DIV, /* neither operand of these two is negative, so they may be signed or unsigned */
    SV_OP_REM,
    SV_OP_FLOORDIV,    /* signed, by a positive divisor */
    SV_OP_SHIFT_RIGHT, /* signed, by a constant */
    SV_OP_MIN,         /* signed, as are the next one and the comparisons */
    SV_OP_MAX,
    SV_OP_AND, /* these three take two numbers or two conditions */
    SV_OP_OR,
    SV_OP_XOR,
    SV_OP_SELECT,
    SV_OP_EQ,
    SV_OP_NE,
    SV_OP_LT,
    SV_OP_LE,
    SV_OP_GT,
    SV_OP_GE,
} sv_opcode;

typedef struct sv_instruction sv_instruction;
struct sv_instruction {
    sv_opcode op;
    size_t position; /* in its code */
    bool is_condition;
    const sv_instruction *operands[3]; /* earlier ones; NULL past the last */
    const sv_value *value;             /* of SV_OP_VALUE */
    int64_t constant;                  /* of SV_OP_CONSTANT; a condition is 1 or 0 */
};

/* All of it may run, in order: nothing divides by zero where the formulas do not. */
typedef struct {
    bool is_cheaper; /* than the formulas as they are written; if not, there is no instruction */
    int bits;        /* of all its numbers; cast a result that has another width */
    const sv_instruction *const *instructions;
    size_t count;
    const sv_instruction *const *results; /* one for each formula */
} sv_code;

typedef struct {
    const sv_value *const *items;
    size_t count;
} sv_values;

/* The instructions that are cheapest to add to the values in scope, and that compute all the formulas. The
 * `dying` values have no other use, so it counts as a gain to do without them. */
const sv_code *sv_cheapest_code(sv_context *ctx, sv_list formulas, int bits, sv_values dying);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
