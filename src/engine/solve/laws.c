/* What the solver knows of bit operations, powers of two and tables. An operand with few bits is taken apart,
 * which is exact. Otherwise the operation is an unknown that obeys some laws. */
#include "core/bits.h"
#include "core/walk.h"
#include "engine/solve/system.h"

enum {
    MOST_BITS_TAKEN_APART = 16,
    LONGEST_MASK = 128,
    MOST_POWER_CASES = 34,
    MOST_RELATED_POWERS = 8,
    FUEL_FOR_A_LAW = 64
};

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

static Expr *pair(Context *ctx, sv_kind kind, Expr *a, Expr *b) {
    return expr_node(ctx, kind, (Expr *[]){a, b}, 2);
}

static Expr *twice(Context *ctx, Expr *a) {
    return pair(ctx, SV_MUL, number(ctx, 2), a);
}

static void require_true(Encoder *encoder, Expr *law) {
    VEC_PUSH(encoder->solver->ctx, encoder->conditions, encode(encoder, law));
}

static void require_unless(Encoder *encoder, Expr *excuse, Expr *law) {
    require_true(encoder, pair(encoder->solver->ctx, SV_OR, excuse, law));
}

/* ---- a & b ---- */

static Num bits_of(Context *ctx, Encoded a) {
    Num lowest = num_lowest_bit(
        ctx, num_gcd(ctx, a.value->count ? poly_content(ctx, a.value) : NUM(0), a.value->constant));
    bool is_bounded = num_sign(a.range.lo) >= 0 && num_is_finite(a.range.hi);
    return num_and(ctx, num_neg(ctx, lowest), is_bounded ? num_all_ones(ctx, a.range.hi) : NUM(-1));
}

Expr *in_plainer_terms(Encoder *encoder, Expr *expr) {
    Context *ctx = encoder->solver->ctx;
    if (expr->kind != SV_BIT_AND)
        return in_and_and_pow2(ctx, expr);
    Encoded sides[] = {encoded(encoder, expr->operands[0]), encoded(encoder, expr->operands[1])};
    for (int side = 0; side < 2; side++) {
        Num mask = sides[side].value->constant;
        if (!sides[side].value->count && num_bit_length(mask) <= LONGEST_MASK)
            return and_in_digits(ctx, expr->operands[!side], expr_int(ctx, mask), mask);
    }
    Num common = num_and(ctx, bits_of(ctx, sides[0]), bits_of(ctx, sides[1]));
    bool is_short = num_is(common, 0) || (num_sign(common) > 0 &&
                                          num_bit_length(num_div(ctx, common, num_lowest_bit(ctx, common))) <=
                                              MOST_BITS_TAKEN_APART);
    return is_short ? and_in_digits(ctx, expr->operands[0], expr->operands[1], common) : expr;
}

static void require_laws_of_and(Encoder *encoder, Expr *both) {
    Context *ctx = encoder->solver->ctx;
    Expr *zero = number(ctx, 0);
    Expr *sum = pair(ctx, SV_ADD, both->operands[0], both->operands[1]);
    Expr *is_natural = pair(ctx, SV_GE, both, zero);
    for (int side = 0; side < 2; side++) {
        Expr *a = both->operands[side];
        Expr *b = both->operands[!side];
        Expr *is_lower = pair(ctx, SV_LE, both, a);
        require_unless(encoder, pair(ctx, SV_LT, a, zero), pair(ctx, SV_AND, is_natural, is_lower));
        /* With b negative, a | b is too, and a & b has the sign of a. */
        require_unless(encoder, pair(ctx, SV_GE, b, zero),
                       pair(ctx, SV_AND, is_lower, pair(ctx, SV_GT, both, sum)));
    }
    /* a ^ b is 0 only for a == b. */
    require_unless(encoder, pair(ctx, SV_NE, both->operands[0], both->operands[1]),
                   pair(ctx, SV_EQ, both, both->operands[0]));
    require_unless(encoder, pair(ctx, SV_NE, twice(ctx, both), sum),
                   pair(ctx, SV_EQ, both->operands[0], both->operands[1]));
}

/* ---- Powers of two ---- */

/* The condition on its operand under which `power` is 2**k. */
static Expr *case_of_power(Context *ctx, Expr *power, int64_t k, Expr *value) {
    Expr *operand = power->operands[0];
    if (power->kind == SV_EXP2)
        return pair(ctx, SV_EQ, operand, number(ctx, k));
    Expr *fits = pair(ctx, SV_LE, operand, value);
    return k == 0 ? fits : pair(ctx, SV_AND, fits, pair(ctx, SV_GT, twice(ctx, operand), value));
}

/* It is one of the first few powers that its range allows, or a multiple of the next. */
static Expr *cases_of_power(Encoder *encoder, Expr *power) {
    Context *ctx = encoder->solver->ctx;
    Range range = encoded(encoder, power).range;
    Num value = num_next_pow2(ctx, range.lo);
    Exprs cases = {0};
    for (; cases.count < MOST_POWER_CASES && !num_less(range.hi, value); value = num_add(ctx, value, value)) {
        Expr *literal = expr_int(ctx, value);
        VEC_PUSH(ctx, cases,
                 pair(ctx, SV_AND, case_of_power(ctx, power, num_small_value(num_log2(value)), literal),
                      pair(ctx, SV_EQ, power, literal)));
    }
    Expr *next = expr_int(ctx, value);
    Expr *rest = pair(ctx, SV_AND, pair(ctx, SV_GE, power, next),
                      pair(ctx, SV_EQ, pair(ctx, SV_MOD, power, next), number(ctx, 0)));
    if (power->kind == SV_EXP2)
        rest = expr_binary(ctx, SV_AND, rest,
                           pair(ctx, SV_GE, power->operands[0], expr_int(ctx, num_log2(value))));
    VEC_PUSH(ctx, cases, num_less(range.hi, value) ? expr_bool(ctx, false) : rest);
    return expr_node(ctx, SV_OR, cases.items, cases.count);
}

/* One that is undefined has the value 0. Two others are equal, or a factor of 2 apart. */
static void relate_powers(Encoder *encoder, Expr *a, Expr *b) {
    Context *ctx = encoder->solver->ctx;
    Expr *is_below = pair(ctx, SV_LE, twice(ctx, a), b);
    require_unless(encoder, pair(ctx, SV_GE, a, b), is_below);
    if (a->kind != b->kind)
        return;
    require_unless(encoder, pair(ctx, SV_GT, a->operands[0], b->operands[0]), pair(ctx, SV_LE, a, b));
    if (a->kind == SV_EXP2)
        require_unless(encoder, pair(ctx, SV_GE, a->operands[0], b->operands[0]), is_below);
}

static void require_laws_of_power(Encoder *encoder, Expr *power) {
    Context *ctx = encoder->solver->ctx;
    Expr *operand = power->operands[0];
    Expr *is_undefined =
        power->kind == SV_EXP2 ? pair(ctx, SV_LT, operand, number(ctx, 0)) : expr_bool(ctx, false);
    require_unless(encoder, is_undefined, cases_of_power(encoder, power));
    require_true(encoder, pair(ctx, power->kind == SV_EXP2 ? SV_GT : SV_GE, power, operand));
    if (power->kind == SV_NEXT_POW2)
        require_unless(encoder, pair(ctx, SV_EQ, power, number(ctx, 1)),
                       pair(ctx, SV_LT, power, twice(ctx, operand)));
    for (uint32_t i = 0; i < encoder->powers.count && i < MOST_RELATED_POWERS; i++) {
        relate_powers(encoder, power, encoder->powers.items[i]);
        relate_powers(encoder, encoder->powers.items[i], power);
    }
    VEC_PUSH(ctx, encoder->powers, power);
}

static void require_law_of_log2(Encoder *encoder, Expr *log) {
    Context *ctx = encoder->solver->ctx;
    Expr *a = log->operands[0];
    Expr *power = expr_unary(ctx, SV_EXP2, log);
    require_unless(encoder, pair(ctx, SV_LT, a, number(ctx, 1)),
                   pair(ctx, SV_AND, pair(ctx, SV_LE, power, a), pair(ctx, SV_LT, a, twice(ctx, power))));
}

/* ---- Tables ---- */

/* Leaving a law out only weakens a proof, since a point is evaluated before it is believed. */
static void require_laws_of_lookup(Encoder *encoder, Expr *lookup) {
    Context *ctx = encoder->solver->ctx;
    require_true(encoder, law_of_lookup(ctx, lookup));
    for (uint32_t i = encoder->lookups.count; i-- > 0 && has_fuel(ctx);) {
        if (encoder->lookups.items[i]->operands[0] != lookup->operands[0])
            continue;
        require_true(encoder, law_of_lookups(ctx, encoder->lookups.items[i], lookup));
        ctx->fuel -= FUEL_FOR_A_LAW;
    }
    VEC_PUSH(ctx, encoder->lookups, lookup);
}

void read_table(Encoder *encoder, Expr *table) {
    Context *ctx = encoder->solver->ctx;
    TableSize size;
    Cells cells = {0};
    bool has_size = table_size_at_point(ctx, table, &size);
    for (uint32_t i = 0; i < encoder->lookups.count && has_size; i++) {
        Expr *lookup = encoder->lookups.items[i];
        Num index = true_value(encoder->solver, encode(encoder, lookup->operands[1]));
        if (lookup->operands[0] == table && num_sign(index) >= 0 && num_less(index, size.length))
            cells_insert(ctx, &cells, (Cell){index, true_value(encoder->solver, encode(encoder, lookup))});
    }
    table->symbol->trial_value = number_for_cells(ctx, cells);
}

void require_laws(Encoder *encoder, Expr *expr) {
    if (expr->kind == SV_LOOKUP)
        require_laws_of_lookup(encoder, expr);
    bool has_laws = expr->kind == SV_BIT_AND || expr->kind == SV_EXP2 || expr->kind == SV_NEXT_POW2 ||
                    expr->kind == SV_LOG2;
    if (!has_laws || !encode(encoder, expr)->count || in_plainer_terms(encoder, expr) != expr)
        return;
    (expr->kind == SV_BIT_AND ? require_laws_of_and
     : expr->kind == SV_LOG2  ? require_law_of_log2
                              : require_laws_of_power)(encoder, expr);
}
