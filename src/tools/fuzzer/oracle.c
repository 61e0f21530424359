#include "tools/fuzzer/oracle.h"

void point_init(Point *point) {
    for (int i = 0; i < MAX_SYMBOLS; i++)
        mpz_init(point->values[i]);
}

void point_clear(Point *point) {
    for (int i = 0; i < MAX_SYMBOLS; i++)
        mpz_clear(point->values[i]);
}

void point_copy(const Problem *problem, Point *to, const Point *from) {
    for (int i = 0; i < problem->symbol_count; i++)
        mpz_set(to->values[i], from->values[i]);
}

void oracle_init(Oracle *oracle) {
    oracle->problem = NULL;
    oracle->gave_up = false;
    oracle->most_bits = 0;
    for (int i = 0; i <= SV_MAX_DEPTH; i++)
        mpz_init(oracle->operands[i]);
}

void oracle_clear(Oracle *oracle) {
    for (int i = 0; i <= SV_MAX_DEPTH; i++)
        mpz_clear(oracle->operands[i]);
}

static bool read_literal(sv_context *ctx, sv_expr *literal, mpz_t value) {
    int64_t word = 0;
    if (sv_int_value(literal, &word) && word == (long)word) {
        mpz_set_si(value, (long)word);
        return true;
    }
    const char *digits = sv_print(ctx, literal);
    return digits && mpz_set_str(value, digits, 10) == 0;
}

/* A fused variable takes the place of the one whose name it has. */
static bool read_symbol(const Problem *problem, const Point *point, const sv_expr *symbol, mpz_t value) {
    for (int i = 0; i < problem->symbol_count; i++) {
        if (sv_symbol_name(problem->symbols[i].symbol) == sv_symbol_name(symbol)) {
            mpz_set(value, point->values[i]);
            return true;
        }
    }
    return false;
}

/* left = left OP right, or OP left. GMP's "fdiv" rounds down, as Python does. */
static bool apply(sv_kind kind, mpz_t left, const mpz_t right) {
    if ((kind == SV_FLOORDIV || kind == SV_MOD) && mpz_sgn(right) == 0)
        return false;
    switch (kind) {
    case SV_ADD: mpz_add(left, left, right); break;
    case SV_MUL: mpz_mul(left, left, right); break;
    case SV_POW: mpz_pow_ui(left, left, mpz_get_ui(right)); break;
    case SV_FLOORDIV: mpz_fdiv_q(left, left, right); break;
    case SV_MOD: mpz_fdiv_r(left, left, right); break;
    case SV_MIN: mpz_set(left, mpz_cmp(left, right) < 0 ? left : right); break;
    case SV_MAX: mpz_set(left, mpz_cmp(left, right) > 0 ? left : right); break;
    case SV_EQ: mpz_set_ui(left, mpz_cmp(left, right) == 0); break;
    case SV_NE: mpz_set_ui(left, mpz_cmp(left, right) != 0); break;
    case SV_LT: mpz_set_ui(left, mpz_cmp(left, right) < 0); break;
    case SV_LE: mpz_set_ui(left, mpz_cmp(left, right) <= 0); break;
    case SV_GT: mpz_set_ui(left, mpz_cmp(left, right) > 0); break;
    case SV_GE: mpz_set_ui(left, mpz_cmp(left, right) >= 0); break;
    case SV_AND:
    case SV_OR: mpz_set(left, right); break;
    case SV_NEG: mpz_neg(left, left); break;
    case SV_ABS: mpz_abs(left, left); break;
    case SV_NOT: mpz_set_ui(left, mpz_sgn(left) == 0); break;
    case SV_BIT_AND: mpz_and(left, left, right); break;
    case SV_BIT_OR: mpz_ior(left, left, right); break;
    case SV_BIT_XOR: mpz_xor(left, left, right); break;
    case SV_BIT_NOT: mpz_com(left, left); break;
    case SV_SHIFT_LEFT:
    case SV_SHIFT_RIGHT:
    case SV_POW2:
    case SV_LOG2:
    case SV_NEXT_POW2:
    case SV_LOOKUP:
    case SV_INT:
    case SV_SYMBOL:
    case SV_TRUE:
    case SV_FALSE:
    case SV_WHERE: return false;
    }
    return true;
}

static bool is_affordable(Oracle *oracle, sv_kind kind, const mpz_t left, const mpz_t right) {
    if (kind != SV_MUL && kind != SV_POW)
        return true;
    size_t bits = mpz_sizeinbase(left, 2) - 1;
    bits = kind == SV_MUL ? bits + mpz_sizeinbase(right, 2) : bits * mpz_get_ui(right);
    oracle->gave_up |= bits > SV_MAX_BITS;
    return bits <= SV_MAX_BITS;
}

static bool note_length(Oracle *oracle, const mpz_t value) {
    size_t bits = mpz_sizeinbase(value, 2);
    oracle->most_bits = bits > oracle->most_bits ? bits : oracle->most_bits;
    return true;
}

static bool evaluate(Oracle *oracle, const Point *point, sv_expr *expr, int depth, mpz_t value) {
    sv_kind kind = sv_kind_of(expr);
    if (kind == SV_INT)
        return read_literal(oracle->problem->ctx, expr, value) && note_length(oracle, value);
    if (kind == SV_SYMBOL)
        return read_symbol(oracle->problem, point, expr, value) && note_length(oracle, value);
    if (kind == SV_TRUE || kind == SV_FALSE) {
        mpz_set_ui(value, kind == SV_TRUE);
        return true;
    }
    if (depth > SV_MAX_DEPTH || !evaluate(oracle, point, sv_operand(expr, 0), depth + 1, value))
        return false;
    if (kind == SV_WHERE)
        return evaluate(oracle, point, sv_operand(expr, mpz_sgn(value) ? 1 : 2), depth + 1, value);
    if (sv_operand_count(expr) == 1)
        return apply(kind, value, value);
    for (size_t i = 1, count = sv_operand_count(expr); i < count; i++) {
        if (kind == (mpz_sgn(value) ? SV_OR : SV_AND))
            break;
        if (!evaluate(oracle, point, sv_operand(expr, i), depth + 1, oracle->operands[depth]) ||
            !is_affordable(oracle, kind, value, oracle->operands[depth]) ||
            !apply(kind, value, oracle->operands[depth]))
            return false;
        note_length(oracle, value);
    }
    return true;
}

bool oracle_evaluate(Oracle *oracle, const Point *point, sv_expr *expr, mpz_t value) {
    return expr && evaluate(oracle, point, expr, 0, value);
}
