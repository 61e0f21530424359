/* Reads one instruction of a host, down to the values that it takes. It counts what the instruction costs,
 * and writes it so that every value on the way fits in the host's types. */
#include "compiler/ssa/ssa.h"
#include "core/bits.h"
#include "core/walk.h"
#include "syntax/integers.h"

enum { SIGN_FIX = 2 }; /* what a division by a constant costs more if it truncates */

typedef struct {
    Context *ctx;
    int bits;
    Reading reading;
    Table divided;
    Table read; /* the result for each part */
} FormulaReader;

static Expr *read_part(FormulaReader *reader, Expr *part);
static Expr *read_operation(FormulaReader *reader, Expr *part);

static Expr *literal(Context *ctx, int value) {
    return expr_int(ctx, NUM(value));
}

static Expr *last_operand_of(const Expr *expr) {
    return expr->operands[expr->count - 1];
}

static void charge(FormulaReader *reader, sv_opcode op, const Expr *last) {
    reader->reading.cost += cost_of_instruction(reader->ctx, op, last);
}

/* Any back end sees that much by itself. */
static bool is_plainly_natural(Context *ctx, const Expr *number) {
    return num_sign(plain_interval(ctx, number).lo) >= 0;
}

/* Values of several types may have one expression. Any that is sure vouches for it. */
static void take_value(FormulaReader *reader, const SsaValue *value) {
    int narrowest_sure = INT32_MAX, widest = 0;
    for (; value; value = value->namesake) {
        widest = widest > value->reading.widest ? widest : value->reading.widest;
        if (value->reading.is_sure && value->reading.widest < narrowest_sure)
            narrowest_sure = value->reading.widest;
    }
    reader->reading.is_sure &= narrowest_sure != INT32_MAX;
    widest = narrowest_sure < widest ? narrowest_sure : widest;
    reader->reading.widest = reader->reading.widest > widest ? reader->reading.widest : widest;
}

/* ---- Division that truncates ---- */

/* With a positive divisor, raising a negative dividend by all but 1 of it rounds towards zero. */
static Expr *read_truncating(FormulaReader *reader, sv_kind kind, Expr *const operands[2]) {
    Context *ctx = reader->ctx;
    Expr *a = read_part(reader, operands[0]), *b = read_part(reader, operands[1]);
    charge(reader, kind == SV_MOD ? SV_OP_REM : SV_OP_DIV, b);
    reader->reading.cost += b->kind == SV_INT && !is_plainly_natural(ctx, a) ? SIGN_FIX : 0;
    reader->reading.has_wrap |= !is_proved_natural(ctx, b);
    if (is_proved_natural(ctx, a))
        return expr_binary(ctx, kind, a, b);
    Expr *rise = expr_where(ctx, expr_binary(ctx, SV_LT, a, literal(ctx, 0)),
                            expr_sub(ctx, b, literal(ctx, 1)), literal(ctx, 0));
    Expr *result = expr_binary(ctx, kind, expr_binary(ctx, SV_ADD, a, rise), b);
    return kind == SV_MOD ? expr_sub(ctx, result, rise) : result;
}

/* ---- Unsigned operands ---- */

/* The signed operand, if `part` reads a whole value or literal as unsigned. */
static Expr *signed_operand_of(Context *ctx, const Expr *part, int *bits) {
    Expr *operand = match_unsigned(ctx, part, bits);
    if (operand && operand->kind == SV_INT)
        return range_is_within((Range){operand->value, operand->value}, range_of_type(ctx, *bits)) ? operand
                                                                                                   : NULL;
    for (const SsaValue *value = operand ? value_spelt_as(ctx, operand) : NULL; value;
         value = value->namesake)
        if (value->shown.bits == *bits)
            return operand;
    return NULL;
}

static bool has_unsigned_operands(Context *ctx, const Expr *part, Expr *operands[2]) {
    int bits[2] = {0};
    for (int i = 0; i < 2; i++)
        operands[i] = part->count == 2 ? signed_operand_of(ctx, part->operands[i], &bits[i]) : NULL;
    return operands[0] && operands[1] && bits[0] == bits[1];
}

/* Read as unsigned, the negative numbers lie above the others. */
static Expr *read_unsigned_comparison(FormulaReader *reader, sv_kind relation, Expr *const operands[2]) {
    Context *ctx = reader->ctx;
    bool is_less = relation == SV_LT || relation == SV_LE;
    Expr *a = read_part(reader, operands[0]), *b = read_part(reader, operands[1]);
    Expr *low = is_less ? a : b, *high = is_less ? b : a, *as_signed = expr_binary(ctx, relation, a, b);
    charge(reader, SV_OP_LT, NULL);
    if (relation == SV_EQ || relation == SV_NE)
        return as_signed;
    Expr *is_natural = expr_binary(ctx, SV_GE, low, literal(ctx, 0));
    Expr *both = expr_binary(ctx, SV_AND, is_natural, as_signed);
    if (is_proved_natural(ctx, high))
        return both;
    Expr *is_high = expr_binary(ctx, SV_LT, high, literal(ctx, 0));
    return expr_binary(ctx, SV_OR, both,
                       expr_binary(ctx, SV_AND, is_high, expr_binary(ctx, SV_OR, is_natural, as_signed)));
}

static Expr *read_unsigned(FormulaReader *reader, Expr *part, Expr *operand) {
    operand = read_part(reader, operand);
    if (is_proved_natural(reader->ctx, operand))
        return operand;
    Num modulus = part->operands[1]->value;
    reader->reading.has_wrap |= num_less(range_of_type(reader->ctx, reader->reading.widest).hi, modulus);
    return expr_binary(reader->ctx, SV_MOD, operand, part->operands[1]);
}

/* The low bits are the same at either sign. */
static Expr *read_low_bits(FormulaReader *reader, const Expr *part, Expr *const operands[2]) {
    Expr *modulus = operands[1];
    if (part->kind != SV_MOD || modulus->kind != SV_INT || !num_is_pow2(reader->ctx, modulus->value))
        return NULL;
    charge(reader, SV_OP_REM, modulus);
    return expr_binary(reader->ctx, SV_MOD, read_part(reader, operands[0]), modulus);
}

/* ---- Any operation ---- */

static void charge_division(FormulaReader *reader, const Expr *part, const Expr *divisor) {
    int bits;
    bool is_unsigned = signed_operand_of(reader->ctx, part->operands[0], &bits) ||
                       (divisor->kind == SV_INT && is_plainly_natural(reader->ctx, part->operands[0]));
    charge(reader, part->kind == SV_MOD ? SV_OP_REM : SV_OP_DIV, divisor);
    reader->reading.cost -= saving_by_sharing(reader->ctx, &reader->divided, part);
    if (!is_unsigned)
        reader->reading.cost += cost_of_instruction(reader->ctx, SV_OP_FLOORDIV, divisor) -
                                cost_of_instruction(reader->ctx, SV_OP_DIV, divisor);
}

/* A subtraction and a cast of a condition come free with their users. */
static void charge_operation(FormulaReader *reader, const Expr *written, const Expr *read) {
    const Expr *last = last_operand_of(read);
    bool is_cast = read->kind == SV_WHERE && expr_is_int(read->operands[1], 1) && expr_is_int(last, 0);
    if (expr_is_division(read))
        charge_division(reader, written, last);
    else if (read->kind == SV_MUL)
        charge(reader, SV_OP_MUL, read->operands[0]->kind == SV_INT ? read->operands[0] : last);
    else if (read->kind != SV_NEG && !is_cast)
        charge(reader, has_trait(read->kind, IS_CHOICE) ? SV_OP_SELECT : SV_OP_ADD, NULL);
}

static Expr *read_plain(FormulaReader *reader, Expr *part) {
    Context *ctx = reader->ctx;
    Exprs operands = {0};
    bool is_long = has_trait(part->kind, TAKES_MORE) && part->count > 2;
    if (is_long)
        VEC_PUSH(ctx, operands, read_part(reader, left_operand_of(ctx, part)));
    for (uint32_t i = is_long ? part->count - 1 : 0; i < part->count; i++)
        VEC_PUSH(ctx, operands, read_part(reader, part->operands[i]));
    Expr *read = expr_node(ctx, part->kind, operands.items, operands.count);
    charge_operation(reader, part, read);
    return read;
}

static Expr *read_wrapped(FormulaReader *reader, Expr *operand, int bits) {
    Expr *exact = operand->count && !value_spelt_as(reader->ctx, operand) ? read_operation(reader, operand)
                                                                          : read_part(reader, operand);
    reader->reading.has_wrap =
        reader->reading.has_wrap || !is_proved_within(reader->ctx, exact, range_of_type(reader->ctx, bits));
    return exact;
}

static Expr *read_operation(FormulaReader *reader, Expr *part) {
    Context *ctx = reader->ctx;
    Expr *operands[2];
    int bits;
    sv_kind division = match_truncating(ctx, part, operands);
    if (division != SV_INT)
        return read_truncating(reader, division, operands);
    if ((operands[0] = match_wrapped(ctx, part, &bits)))
        return read_wrapped(reader, operands[0], bits);
    if ((operands[0] = signed_operand_of(ctx, part, &bits)))
        return read_unsigned(reader, part, operands[0]);
    if (!has_unsigned_operands(ctx, part, operands))
        return read_plain(reader, part);
    Expr *read = expr_is_comparison(part) ? read_unsigned_comparison(reader, part->kind, operands)
                                          : read_low_bits(reader, part, operands);
    return read ? read : read_plain(reader, part);
}

/* The one that is wrapped, or that is a choice or a comparison, cannot overflow. */
static Expr *read_checked(FormulaReader *reader, Expr *part) {
    Context *ctx = reader->ctx;
    int bits = reader->bits;
    Expr *read = read_operation(reader, part);
    if (reader->reading.is_sure && !expr_is_condition(read) && !has_trait(read->kind, IS_CHOICE) &&
        !match_wrapped(ctx, part, &bits))
        reader->reading.is_sure =
            range_is_within(range_of(ctx, normalise(ctx, read)), range_of_type(ctx, bits));
    return read;
}

static Expr *read_part(FormulaReader *reader, Expr *part) {
    Context *ctx = reader->ctx;
    if (part->kind == SV_INT)
        reader->reading.has_wrap |=
            !range_is_within((Range){part->value, part->value}, range_of_type(ctx, reader->reading.widest));
    if (part->count == 0)
        return part;
    Expr **read = NOTE_FOR(ctx, &reader->read, part, NULL, Expr *);
    const SsaValue *value = *read ? NULL : value_spelt_as(ctx, part);
    if (value)
        take_value(reader, value);
    if (!*read)
        *read = value ? part : read_checked(reader, part);
    return *read;
}

/* A formula that is a value already takes no instruction, or repeats one. */
Reading read_formulas(Context *ctx, Exprs formulas, int bits) {
    FormulaReader reader = {ctx, bits, .reading = {.widest = bits, .is_sure = true}};
    for (uint32_t i = 0; i < formulas.count; i++) {
        const SsaValue *same = formulas.items[i]->count ? value_spelt_as(ctx, formulas.items[i]) : NULL;
        reader.reading.cost += same && same->shown.bits == bits ? same->reading.cost : 0;
        formulas.items[i] = read_part(&reader, formulas.items[i]);
    }
    return reader.reading;
}
