/* The values that a host's IR has, and the cheapest instructions to add to them. */
#ifndef SV_COMPILER_SSA_SSA_H
#define SV_COMPILER_SSA_SSA_H

#include "engine/engine.h"
#include "sizevars_ssa.h"

/* A number that overflows with no sv_wrap() around it is poison: it may be anything, and so may all that uses
 * it. A formula is *sure* if it cannot be. */
typedef struct {
    int widest; /* every value on the way fits in so many bits, unless it is poison */
    bool is_sure;
    bool has_wrap; /* that the facts do not rule out */
    int64_t cost;  /* of its own instructions, as they are written */
} Reading;

typedef struct SsaValue {
    sv_value shown;
    Reading reading;
    Exprs symbols;
    uint32_t record;           /* it is in scope for as long as this record is */
    struct SsaValue *namesake; /* an earlier one with the same expression */
    bool is_erased;
} SsaValue;

typedef VEC(SsaValue *) SsaValues;

/* machine.c */
Range range_of_type(Context *ctx, int bits);
Expr *as_unsigned(Context *ctx, Expr *value, int bits);
Expr *wrapped(Context *ctx, Expr *value, int bits);
/* The operand of as_unsigned() or wrapped(), if `expr` is their result; else NULL. */
Expr *match_unsigned(Context *ctx, const Expr *expr, int *bits);
Expr *match_wrapped(Context *ctx, const Expr *expr, int *bits);
/* SV_FLOORDIV or SV_MOD if `expr` is truncated_quotient() or truncated_remainder(), and else SV_INT. */
sv_kind match_truncating(Context *ctx, const Expr *expr, Expr *operands[2]);
/* A node with more than two operands computes this first: the same node without its last operand. */
Expr *left_operand_of(Context *ctx, const Expr *expr);
bool is_proved_within(Context *ctx, Expr *value, Range range);
bool is_proved_natural(Context *ctx, Expr *value);
/* In rough cycles. `last` is the divisor or the second factor, or NULL. */
int64_t cost_of_instruction(Context *ctx, sv_opcode op, const Expr *last);
/* One division gives both the quotient and the remainder. `divided` has those that have been counted. */
int64_t saving_by_sharing(Context *ctx, Table *divided, const Expr *division);

/* formulas.c */
/* Rewrites them in place, to no purpose if it finds a wrap. */
Reading read_formulas(Context *ctx, Exprs formulas, int bits);

/* values.c */
SsaValue *declare_value(Context *ctx, sv_value_kind kind, int bits);
SsaValue *declare_loop(Context *ctx, Expr *start, Expr *end, Expr *step, int bits);
SsaValue *define_value(Context *ctx, Expr *formula, int bits);
bool is_value_in_scope(const Context *ctx, const SsaValue *value);
/* The latest in scope with this very expression, or NULL. */
SsaValue *value_spelt_as(Context *ctx, const Expr *expr);
/* The latest that are in scope, newest first. */
SsaValues recent_values(Context *ctx);

/* code.c */
/* It changes the context's width. */
sv_code cheapest_code(Context *ctx, sv_list formulas, int bits, SsaValues dying);

/* instructions.c */
typedef struct {
    SsaValue *value;
    Poly *normal;
} Offer;

/* What the code for some formulas may rely on. */
typedef struct {
    int bits;
    VEC(Offer) offers;
    Polys divisors; /* that the formulas divide by in any case */
    bool is_sure;
} Setting;

/* The cost, or INT64_MAX if there is no such code. */
int64_t select_instructions(Context *ctx, const Setting *setting, Exprs results, sv_code *code);

#endif
