/* A machine's operations as formulas, the way back from those, and what each costs. */
#include "compiler/ssa/ssa.h"
#include "core/bits.h"
#include "core/walk.h"
#include "syntax/integers.h"

static Num power_of_two(Context *ctx, int exponent) {
    return num_shift_left(ctx, NUM(1), NUM(exponent));
}

static Expr *pair_of(Context *ctx, sv_kind kind, Expr *left, Num right) {
    return expr_node(ctx, kind, (Expr *[]){left, expr_int(ctx, right)}, 2);
}

Range range_of_type(Context *ctx, int bits) {
    Num half = power_of_two(ctx, bits - 1);
    return (Range){num_neg(ctx, half), num_sub(ctx, half, NUM(1))};
}

Expr *as_unsigned(Context *ctx, Expr *value, int bits) {
    return pair_of(ctx, SV_MOD, value, power_of_two(ctx, bits));
}

Expr *wrapped(Context *ctx, Expr *value, int bits) {
    Num half = power_of_two(ctx, bits - 1);
    return pair_of(ctx, SV_ADD, as_unsigned(ctx, pair_of(ctx, SV_ADD, value, half), bits),
                   num_neg(ctx, half));
}

static bool is_power_of_two(Context *ctx, const Expr *expr) {
    return expr && expr->kind == SV_INT && num_is_pow2(ctx, expr->value);
}

Expr *match_unsigned(Context *ctx, const Expr *expr, int *bits) {
    if (expr->kind != SV_MOD || !is_power_of_two(ctx, expr->operands[1]))
        return NULL;
    *bits = (int)num_small_value(num_log2(expr->operands[1]->value));
    return *bits >= 1 && *bits <= 64 ? expr->operands[0] : NULL;
}

Expr *match_wrapped(Context *ctx, const Expr *expr, int *bits) {
    const Expr *raised = expr->kind == SV_ADD ? match_unsigned(ctx, expr->operands[0], bits) : NULL;
    Expr *value = raised && raised->kind == SV_ADD ? raised->operands[0] : NULL;
    return value && wrapped(ctx, value, *bits) == expr ? value : NULL;
}

/* The magnitude of a literal may have come from either sign. */
static Expr *before_magnitude(Context *ctx, Expr *magnitude, bool is_negative) {
    if (magnitude->kind == SV_INT)
        return is_negative ? expr_int(ctx, num_neg(ctx, magnitude->value)) : magnitude;
    return magnitude->kind == SV_ABS && !is_negative ? magnitude->operands[0] : NULL;
}

sv_kind match_truncating(Context *ctx, const Expr *expr, Expr *operands[2]) {
    const Expr *division = expr;
    for (int depth = 0; depth < 2 && (division->kind == SV_MUL || division->kind == SV_NEG); depth++)
        division = division->operands[0];
    for (int signs = 0; signs < 4 && expr_is_division(division); signs++) {
        Expr *a = operands[0] = before_magnitude(ctx, division->operands[0], signs & 1);
        Expr *b = operands[1] = before_magnitude(ctx, division->operands[1], signs & 2);
        if (a && b &&
            (division->kind == SV_MOD ? truncated_remainder : truncated_quotient)(ctx, a, b) == expr)
            return division->kind;
    }
    return SV_INT;
}

Expr *left_operand_of(Context *ctx, const Expr *expr) {
    return expr_node(ctx, expr->kind, expr->operands, expr->count - 1);
}

bool is_proved_within(Context *ctx, Expr *value, Range range) {
    return holds_against(ctx, value, SV_LE, range.hi, NULL, FOR_A_COMPILER) &&
           holds_against(ctx, value, SV_GE, range.lo, NULL, FOR_A_COMPILER);
}

bool is_proved_natural(Context *ctx, Expr *value) {
    return holds_against(ctx, value, SV_GE, NUM(0), NULL, FOR_A_COMPILER);
}

/* A back end turns a division by a constant into a multiply, or into a shift. */
int64_t cost_of_instruction(Context *ctx, sv_opcode op, const Expr *last) {
    int64_t division = is_power_of_two(ctx, last) ? 1 : last && last->kind == SV_INT ? 4 : 20;
    switch (op) {
    case SV_OP_VALUE:
    case SV_OP_CONSTANT: return 0;
    case SV_OP_MUL: return is_power_of_two(ctx, last) ? 1 : 2;
    case SV_OP_DIV: return division;
    case SV_OP_REM: return division == 4 ? division + 3 : division;
    case SV_OP_FLOORDIV: return division + 4;
    case SV_OP_MIN:
    case SV_OP_MAX:
    case SV_OP_SELECT: return 2;
    default: return 1;
    }
}

int64_t saving_by_sharing(Context *ctx, Table *divided, const Expr *division) {
    enum { SECOND_RESULT = 3 };
    bool *is_divided = NOTE_FOR(ctx, divided, division->operands[0], division->operands[1], bool);
    int64_t own =
        cost_of_instruction(ctx, division->kind == SV_MOD ? SV_OP_REM : SV_OP_DIV, division->operands[1]);
    int64_t saving = *is_divided && own > SECOND_RESULT ? own - SECOND_RESULT : 0;
    *is_divided = true;
    return saving;
}
