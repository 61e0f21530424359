/* Awkward formulas: negative, symbolic and nested divisors, choices, huge constants, and near misses of the
 * identities that a simplifier looks for. */
#include "tools/fuzzer/generate.h"

/* Never zero. Most share factors, so that terms cancel. */
static sv_expr *constant(Generator *gen) {
    static const int common[] = {1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 12, 16, 24, 32};
    static const char *const huge[] = {
        "2147483648",           "4294967297",           "4611686018427387903",
        "4611686018427387904",  "9223372036854775807",  "9223372036854775808",
        "18446744073709551616", "55340232221128654848", "340282366920938463463374607431768211457"};
    bool is_negative = random_one_in(&gen->random, 5);
    if (random_one_in(&gen->random, 40)) {
        sv_expr *magnitude = sv_parse(gen->ctx, RANDOM_ITEM(&gen->random, huge));
        return is_negative ? sv_neg(gen->ctx, magnitude) : magnitude;
    }
    int magnitude = RANDOM_ITEM(&gen->random, common);
    return sv_int(gen->ctx, is_negative ? -magnitude : magnitude);
}

static sv_expr *symbol(Generator *gen);

/* Often inside the table at every point, and sometimes read only where it is. */
static sv_expr *lookup(Generator *gen, const ProblemSymbol *table) {
    sv_context *ctx = gen->ctx;
    sv_expr *length = table->declaration.length, *zero = sv_int(ctx, 0);
    sv_expr *index =
        random_one_in(&gen->random, 3) ? sv_int(ctx, random_between(&gen->random, 0, 1)) : symbol(gen);
    if (random_one_in(&gen->random, 4))
        index = sv_add(ctx, index, sv_int(ctx, 1));
    int choice = random_between(&gen->random, 0, 5);
    sv_expr *value = sv_build(
        ctx, SV_LOOKUP, (sv_expr *[]){table->symbol, choice < 2 ? sv_mod(ctx, index, length) : index}, 2);
    sv_expr *is_inside =
        sv_and(ctx, sv_compare(ctx, index, SV_GE, zero), sv_compare(ctx, index, SV_LT, length));
    return choice == 2 ? sv_where(ctx, is_inside, value, constant(gen)) : value;
}

/* A table is drawn more often than its share, since its laws relate one lookup to another. */
static sv_expr *symbol(Generator *gen) {
    const ProblemSymbol *last = &gen->problem->symbols[gen->problem->symbol_count - 1];
    if (last->declaration.length && random_one_in(&gen->random, 3))
        return lookup(gen, last);
    const ProblemSymbol *entry =
        &gen->problem->symbols[random_between(&gen->random, 0, gen->problem->symbol_count - 1)];
    return entry->declaration.length ? lookup(gen, entry) : entry->symbol;
}

static sv_expr *leaf(Generator *gen) {
    if (random_one_in(&gen->random, 30))
        return sv_int(gen->ctx, 0);
    return random_one_in(&gen->random, 5) ? constant(gen) : symbol(gen);
}

sv_expr *generate_divisor(Generator *gen, int depth) {
    if (gen->has_bits && random_one_in(&gen->random, 2))
        return generate_power_of_two(gen, 0);
    int choice = random_between(&gen->random, 0, 9);
    if (choice < 5)
        return constant(gen);
    sv_expr *divisor = choice < 9 ? symbol(gen) : generate_number(gen, depth);
    if (choice == 7)
        return sv_mul(gen->ctx, divisor, generate_divisor(gen, 0));
    if (choice == 8)
        return sv_add(gen->ctx, divisor, constant(gen));
    return divisor == sv_int(gen->ctx, 0) ? constant(gen) : divisor;
}

static sv_expr *weighted_sum(Generator *gen, int depth) {
    sv_expr *terms[4];
    int count = random_between(&gen->random, 2, 4);
    for (int i = 0; i < count; i++) {
        terms[i] = generate_number(gen, i < 2 ? depth : 0);
        if (!random_one_in(&gen->random, 3))
            terms[i] = sv_mul(gen->ctx, generate_divisor(gen, 0), terms[i]);
    }
    return sv_build(gen->ctx, SV_ADD, terms, (size_t)count);
}

/* Mostly `expr` itself: a rule must fire on the identity and hold back on its near miss. */
static sv_expr *nearly(Generator *gen, sv_expr *expr) {
    return random_one_in(&gen->random, 8) ? sv_add(gen->ctx, expr, constant(gen)) : expr;
}

static sv_expr *near_identity(Generator *gen, sv_expr *x) {
    sv_context *ctx = gen->ctx;
    sv_expr *a = generate_divisor(gen, 0);
    sv_expr *b = generate_divisor(gen, 0);
    sv_expr *y = leaf(gen);
    sv_expr *near_x = nearly(gen, x);
    sv_expr *near_a = nearly(gen, a);
    sv_expr *scaled = sv_add(ctx, sv_mul(ctx, near_a, x), y);
    sv_expr *low_digit = sv_mod(ctx, near_x, a);
    switch (random_between(&gen->random, 0, 8)) {
    case 8:
        return sv_add(ctx, sv_mul(ctx, y, sv_mod(ctx, x, sv_mul(ctx, a, b))),
                      sv_modular_indexing(ctx, x, a, b));
    case 0: return sv_add(ctx, low_digit, sv_mul(ctx, near_a, sv_floordiv(ctx, x, a)));
    case 1: return sv_add(ctx, low_digit, sv_mul(ctx, near_a, sv_modular_indexing(ctx, x, a, b)));
    case 2: return sv_sub(ctx, near_x, sv_mul(ctx, near_a, sv_floordiv(ctx, x, a)));
    case 3: return sv_floordiv(ctx, scaled, sv_mul(ctx, a, b));
    case 4: return sv_mod(ctx, scaled, sv_mul(ctx, a, b));
    case 5: return sv_mod(ctx, sv_add(ctx, sv_mod(ctx, x, sv_mul(ctx, near_a, b)), y), a);
    case 6: return sv_floordiv(ctx, sv_mod(ctx, x, sv_mul(ctx, near_a, b)), a);
    default: return sv_floordiv(ctx, sv_add(ctx, sv_floordiv(ctx, x, a), y), b);
    }
}

static sv_expr *choice_between(Generator *gen, sv_expr *first, int depth) {
    sv_expr *second = generate_number(gen, depth);
    switch (random_between(&gen->random, 0, 4)) {
    case 0: return sv_min(gen->ctx, first, second);
    case 1: return sv_max(gen->ctx, first, second);
    case 2: return sv_build(gen->ctx, SV_MAX, (sv_expr *[]){first, second, leaf(gen)}, 3);
    case 3: return sv_where(gen->ctx, generate_comparison(gen, first), first, second);
    default: return sv_where(gen->ctx, generate_condition(gen, depth), first, second);
    }
}

/* A divisor is non-zero in the arm that divides by it. For a host that computes both arms, it may be made
 * non-zero everywhere. */
static sv_expr *guarded_division(Generator *gen, sv_expr *dividend) {
    sv_expr *divisor = symbol(gen);
    sv_expr *is_usable = sv_compare(gen->ctx, divisor, SV_NE, sv_int(gen->ctx, 0));
    if (random_one_in(&gen->random, 2))
        divisor = sv_where(gen->ctx, is_usable, divisor, sv_int(gen->ctx, 1));
    return sv_where(gen->ctx, is_usable, sv_floordiv(gen->ctx, dividend, divisor), generate_number(gen, 1));
}

static sv_expr *rare_operation(Generator *gen, sv_expr *operand, int depth) {
    sv_context *ctx = gen->ctx;
    switch (random_between(&gen->random, 0, 5)) {
    case 0: return sv_neg(ctx, operand);
    case 1: return sv_abs(ctx, operand);
    case 2: return sv_ceildiv(ctx, operand, generate_divisor(gen, depth));
    case 3: return guarded_division(gen, operand);
    case 4: return sv_add(ctx, operand, generate_condition(gen, 0));
    default:
        return sv_build(ctx, SV_POW, (sv_expr *[]){operand, sv_int(ctx, random_between(&gen->random, 0, 3))},
                        2);
    }
}

sv_expr *generate_number(Generator *gen, int depth) {
    if (depth <= 0 || random_one_in(&gen->random, 12))
        return leaf(gen);
    if (gen->has_bits && !random_one_in(&gen->random, 4))
        return generate_bit_formula(gen, depth);
    if (random_one_in(&gen->random, 5))
        return weighted_sum(gen, depth - 1);
    sv_context *ctx = gen->ctx;
    sv_expr *operand = generate_number(gen, depth - 1);
    switch (random_between(&gen->random, 0, 12)) {
    case 0: return sv_sub(ctx, operand, generate_number(gen, depth - 1));
    case 1: return sv_mul(ctx, operand, generate_number(gen, depth - 2));
    case 2:
    case 3: return sv_floordiv(ctx, operand, generate_divisor(gen, depth - 1));
    case 4:
    case 5: return sv_mod(ctx, operand, generate_divisor(gen, depth - 1));
    case 6: {
        sv_expr *divisor = generate_divisor(gen, 0);
        return sv_modular_indexing(ctx, operand, divisor, generate_divisor(gen, 0));
    }
    case 7:
    case 8: return near_identity(gen, operand);
    case 9:
    case 10: return choice_between(gen, operand, depth - 2);
    default: return rare_operation(gen, operand, depth - 1);
    }
}

sv_expr *generate_comparison(Generator *gen, sv_expr *expr) {
    static const sv_kind relations[] = {SV_EQ, SV_NE, SV_LT, SV_LE, SV_GT, SV_GE};
    sv_kind relation = relations[random_between(&gen->random, 0, 5)];
    if (random_one_in(&gen->random, 3))
        return sv_compare(gen->ctx, expr, relation, generate_number(gen, 1));
    if (random_one_in(&gen->random, 4))
        return sv_compare(gen->ctx, expr, relation, sv_int(gen->ctx, 0));
    sv_expr *moved = sv_add(gen->ctx, expr, sv_int(gen->ctx, random_between(&gen->random, -1, 1)));
    return sv_compare(gen->ctx, expr, relation, generate_value_of(gen, moved));
}

sv_expr *generate_condition(Generator *gen, int depth) {
    if (random_one_in(&gen->random, 60))
        return sv_bool(gen->ctx, random_one_in(&gen->random, 2));
    if (depth <= 0 || random_one_in(&gen->random, 2))
        return generate_comparison(gen, generate_number(gen, depth));
    sv_expr *first = generate_condition(gen, depth - 1);
    switch (random_between(&gen->random, 0, 4)) {
    case 0: return sv_not(gen->ctx, first);
    case 1:
    case 2: return sv_and(gen->ctx, first, generate_condition(gen, depth - 1));
    default: return sv_or(gen->ctx, first, generate_condition(gen, depth - 1));
    }
}
