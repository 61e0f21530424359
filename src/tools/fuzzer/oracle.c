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
    *oracle = (Oracle){.problem = NULL};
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

static bool read_symbol(const Problem *problem, const Point *point, const sv_expr *symbol, mpz_t value) {
    int index = problem_find(problem, symbol);
    if (index >= 0)
        mpz_set(value, point->values[index]);
    return index >= 0;
}

/* ---- Arithmetic ---- */

/* No number here has so many bits that a greater count would matter. */
static unsigned long count_of(const mpz_t count) {
    enum { GREATEST_COUNT = 1 << 30 };
    return mpz_cmp_ui(count, GREATEST_COUNT) < 0 ? mpz_get_ui(count) : GREATEST_COUNT;
}

static void round_up_to_power(mpz_t value) {
    if (mpz_sgn(value) <= 0)
        mpz_set_ui(value, 1);
    if (mpz_popcount(value) > 1)
        mpz_ui_pow_ui(value, 2, mpz_sizeinbase(value, 2));
}

static void take_reciprocal(mpz_t value, unsigned long bits) {
    mpz_t power;
    if (mpz_sgn(value) <= 0)
        mpz_set_ui(value, 1);
    mpz_init_set(power, value);
    round_up_to_power(power);
    mpz_mul_2exp(power, power, bits);
    mpz_cdiv_q(value, power, value);
    mpz_ui_pow_ui(power, 2, bits);
    mpz_sub(value, value, power);
    mpz_clear(power);
}

static bool is_defined(sv_kind kind, const mpz_t last_operand) {
    switch (kind) {
    case SV_FLOORDIV:
    case SV_MOD: return mpz_sgn(last_operand) != 0;
    case SV_SHIFT_LEFT:
    case SV_SHIFT_RIGHT:
    case SV_RECIPROCAL:
    case SV_EXP2: return mpz_sgn(last_operand) >= 0;
    case SV_LOG2: return mpz_sgn(last_operand) > 0;
    default: return true;
    }
}

/* left = left OP right, or OP left. GMP's "fdiv" rounds down, as Python does. */
static bool apply(sv_kind kind, mpz_t left, const mpz_t right) {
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
    case SV_SHIFT_LEFT: mpz_mul_2exp(left, left, count_of(right)); break;
    case SV_SHIFT_RIGHT: mpz_fdiv_q_2exp(left, left, count_of(right)); break;
    case SV_EXP2: mpz_ui_pow_ui(left, 2, count_of(left)); break;
    case SV_LOG2: mpz_set_ui(left, mpz_sizeinbase(left, 2) - 1); break;
    case SV_NEXT_POW2: round_up_to_power(left); break;
    case SV_RECIPROCAL: take_reciprocal(left, count_of(right)); break;
    case SV_LOOKUP:
    case SV_INT:
    case SV_SYMBOL:
    case SV_TRUE:
    case SV_FALSE:
    case SV_WHERE: return false;
    }
    return true;
}

static size_t least_bits_of_result(sv_kind kind, const mpz_t left, const mpz_t right) {
    switch (kind) {
    case SV_MUL: return mpz_sizeinbase(left, 2) - 1 + mpz_sizeinbase(right, 2);
    case SV_POW: return (mpz_sizeinbase(left, 2) - 1) * mpz_get_ui(right);
    case SV_SHIFT_LEFT: return mpz_sgn(left) ? mpz_sizeinbase(left, 2) + count_of(right) : 0;
    case SV_EXP2: return count_of(left) + 1;
    case SV_RECIPROCAL: return count_of(right);
    default: return 0;
    }
}

static bool is_affordable(Oracle *oracle, sv_kind kind, const mpz_t left, const mpz_t right) {
    bool is_short = least_bits_of_result(kind, left, right) <= SV_MAX_BITS;
    oracle->gave_up |= !is_short;
    return is_short;
}

static bool note_length(Oracle *oracle, const mpz_t value) {
    size_t bits = mpz_sizeinbase(value, 2);
    oracle->most_bits = bits > oracle->most_bits ? bits : oracle->most_bits;
    return true;
}

static bool operate(Oracle *oracle, sv_kind kind, mpz_t left, const mpz_t right) {
    return is_defined(kind, right) && is_affordable(oracle, kind, left, right) && apply(kind, left, right) &&
           note_length(oracle, left);
}

/* ---- Tables ---- */

static bool evaluate(Oracle *oracle, const Point *point, sv_expr *expr, int depth, mpz_t value);

/* Either way, the caller clears the shape. */
static bool read_shape(Oracle *oracle, const Point *point, int index, int depth, TableShape *shape) {
    const sv_declaration *table = &oracle->problem->symbols[index].declaration;
    *shape = (TableShape){.has_lo = table->least.value,
                          .has_hi = table->most.value,
                          .is_sorted = table->is_sorted,
                          .is_distinct = table->is_distinct};
    mpz_inits(shape->length, shape->lo, shape->hi, NULL);
    return table->length && evaluate(oracle, point, table->length, depth, shape->length) &&
           (!shape->has_lo || evaluate(oracle, point, table->least.value, depth, shape->lo)) &&
           (!shape->has_hi || evaluate(oracle, point, table->most.value, depth, shape->hi)) &&
           shape_exists(shape);
}

static void clear_shape(TableShape *shape) {
    mpz_clears(shape->length, shape->lo, shape->hi, NULL);
}

/* False unless entry `k` of the counterexample is a cell of `table`. */
static bool read_given_cell(const Oracle *oracle, size_t k, const sv_expr *table, mpz_t index, mpz_t value) {
    sv_definition cell = oracle->cells->items[k];
    return sv_operand(cell.symbol, 0) == table &&
           read_literal(oracle->problem->ctx, sv_operand(cell.symbol, 1), index) &&
           read_literal(oracle->problem->ctx, cell.value, value);
}

static bool find_given_cell(Oracle *oracle, const sv_expr *table, const mpz_t index, mpz_t value) {
    mpz_t given;
    mpz_init(given);
    bool is_found = false;
    for (size_t k = 0; k < oracle->cells->count && !is_found; k++)
        is_found = read_given_cell(oracle, k, table, given, value) && mpz_cmp(given, index) == 0;
    mpz_clear(given);
    oracle->lacks_cell |= !is_found;
    return is_found;
}

static bool look_up(Oracle *oracle, const Point *point, sv_expr *lookup, int depth, mpz_t value) {
    int table = problem_find(oracle->problem, sv_operand(lookup, 0));
    mpz_ptr index = oracle->operands[depth];
    if (table < 0 || !evaluate(oracle, point, sv_operand(lookup, 1), depth + 1, index))
        return false;
    TableShape shape;
    bool is_read = read_shape(oracle, point, table, depth + 1, &shape) && mpz_sgn(index) >= 0 &&
                   mpz_cmp(index, shape.length) < 0;
    if (is_read && !(oracle->cells && find_given_cell(oracle, sv_operand(lookup, 0), index, value)))
        shape_read(&shape, mpz_get_ui(point->values[table]), index, value);
    clear_shape(&shape);
    return is_read && note_length(oracle, value);
}

/* ---- Expressions ---- */

static bool evaluate_operation(Oracle *oracle, const Point *point, sv_expr *expr, int depth, mpz_t value) {
    sv_kind kind = sv_kind_of(expr);
    if (kind == SV_LOOKUP)
        return look_up(oracle, point, expr, depth, value);
    bool is_lazy = kind == SV_WHERE || kind == SV_AND || kind == SV_OR;
    for (size_t i = 1; is_lazy && oracle->is_eager && i < sv_operand_count(expr); i++)
        if (!evaluate(oracle, point, sv_operand(expr, i), depth + 1, value))
            return false;
    if (!evaluate(oracle, point, sv_operand(expr, 0), depth + 1, value))
        return false;
    if (kind == SV_WHERE)
        return evaluate(oracle, point, sv_operand(expr, mpz_sgn(value) ? 1 : 2), depth + 1, value);
    if (sv_operand_count(expr) == 1)
        return operate(oracle, kind, value, value);
    for (size_t i = 1, count = sv_operand_count(expr); i < count; i++) {
        if (kind == (mpz_sgn(value) ? SV_OR : SV_AND))
            break;
        if (!evaluate(oracle, point, sv_operand(expr, i), depth + 1, oracle->operands[depth]) ||
            !operate(oracle, kind, value, oracle->operands[depth]))
            return false;
    }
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
    if (oracle->memo && memo_recall(oracle->memo, expr, value))
        return true;
    oracle->gave_up |= depth > SV_MAX_DEPTH;
    if (depth > SV_MAX_DEPTH || !evaluate_operation(oracle, point, expr, depth, value))
        return false;
    bool has_room = !oracle->memo || memo_keep(oracle->memo, expr, value);
    oracle->gave_up |= !has_room;
    return has_room;
}

static void start_evaluation(Oracle *oracle) {
    if (oracle->memo)
        memo_forget(oracle->memo);
}

bool oracle_evaluate(Oracle *oracle, const Point *point, sv_expr *expr, mpz_t value) {
    start_evaluation(oracle);
    return expr && evaluate(oracle, point, expr, 0, value);
}

/* ---- Points ---- */

void point_at_witness(Oracle *oracle, Point *point) {
    for (int i = 0; i < oracle->problem->symbol_count; i++)
        oracle_evaluate(oracle, NULL, oracle->problem->symbols[i].witness, point->values[i]);
}

void point_assign(Oracle *oracle, Point *point, sv_definitions at) {
    for (size_t k = 0; k < at.count; k++) {
        int index = problem_find(oracle->problem, at.items[k].symbol);
        if (index >= 0)
            oracle_evaluate(oracle, NULL, at.items[k].value, point->values[index]);
    }
}

static bool allows_given_cells(const Oracle *oracle, const sv_expr *table, const TableShape *shape) {
    mpz_t index, value, run, rise;
    mpz_inits(index, value, run, rise, NULL);
    bool allows = true;
    for (size_t k = 0; allows && k < oracle->cells->count; k++) {
        if (!read_given_cell(oracle, k, table, index, value))
            continue;
        allows = shape_allows(shape, index, value);
        for (size_t other = 0; allows && other < oracle->cells->count; other++) {
            if (!read_given_cell(oracle, other, table, run, rise))
                continue;
            mpz_sub(run, run, index);
            mpz_sub(rise, rise, value);
            allows = mpz_sgn(run) < 0 || shape_allows_step(shape, run, rise);
        }
    }
    mpz_clears(index, value, run, rise, NULL);
    return allows;
}

bool oracle_allows_table(Oracle *oracle, const Point *point, int index) {
    TableShape shape;
    start_evaluation(oracle);
    bool allows =
        read_shape(oracle, point, index, 0, &shape) &&
        (!oracle->cells || allows_given_cells(oracle, oracle->problem->symbols[index].symbol, &shape));
    clear_shape(&shape);
    return allows;
}

static void write_table(const Problem *problem, const Point *point, int table, FILE *out) {
    enum { MOST_CELLS_SHOWN = 16 };
    Oracle oracle;
    Memo memo = {0};
    TableShape shape;
    mpz_t index, value;
    oracle_init(&oracle);
    mpz_inits(index, value, NULL);
    oracle.problem = problem;
    oracle.memo = &memo;
    bool exists = read_shape(&oracle, point, table, 0, &shape);
    fputc('[', out);
    for (unsigned long k = 0; exists && k < MOST_CELLS_SHOWN && mpz_cmp_ui(shape.length, k) > 0; k++) {
        mpz_set_ui(index, k);
        shape_read(&shape, mpz_get_ui(point->values[table]), index, value);
        gmp_fprintf(out, k ? ", %Zd" : "%Zd", value);
    }
    fputs(mpz_cmp_ui(shape.length, MOST_CELLS_SHOWN) > 0 ? ", ...]" : "]", out);
    clear_shape(&shape);
    mpz_clears(index, value, NULL);
    memo_clear(&memo);
    oracle_clear(&oracle);
}

void point_write(const Problem *problem, const Point *point, FILE *out) {
    for (int i = 0; i < problem->symbol_count; i++) {
        fprintf(out, "%s%s = ", i ? ", " : "", sv_symbol_name(problem->symbols[i].symbol));
        if (problem->symbols[i].declaration.length)
            write_table(problem, point, i, out);
        else
            gmp_fprintf(out, "%Zd", point->values[i]);
    }
}
