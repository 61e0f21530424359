/* Formulas on bits: masks, fields, swizzles, powers of two, and near misses of their identities.
 * In a pattern, $a, $b and $c are any numbers, $j and $k are counts, $m and $n masks, and $p a power of two.
 */
#include "tools/fuzzer/generate.h"

static const char *const counts[] = {"$a",       "$a % 8",   "$a & 7",     "Min($a, 31)", "Max($a, 0) % 64",
                                     "$k + $j",  "$k + 1",   "$k - 1",     "2*$k",        "31 - $k",
                                     "Log2($a)", "Log2($p)", "Min($j, $k)"};

static const char *const powers[] = {"2**$k", "2**$k", "1 << $k", "4 << $k", "NextPow2($a)", "2**$j*2**$k"};

static const char *const masks[] = {"$p - 1", "$p - 1", "-$p", "~($p - 1)", "$p", "($p - 1) << $k", "~$p"};

static const char *const formulas[] = {
    "$a & $b",
    "$a | $b",
    "$a ^ $b",
    "~$a",
    "$a & $m",
    "$a | $m",
    "$a ^ $m",
    "$a << $k",
    "$a >> $k",
    "$p",
    "Log2($a)",
    "NextPow2($a)",
    "$a >> $k & $m",
    "($a & $m) >> $k",
    "$a & $m & $n",
    "($a & $m) | ($b & $n)",
    "($a & $m) + ($a & ~$m)",
    "($a & $m) ^ ($b & ~$m)",
    "($a << $k) | $b",
    "($a << $k) | ($b & ((1 << $k) - 1))",
    "$p*$a ^ $b % $p",
    "(($a >> $k) << $k) + ($a & (2**$k - 1))",
    "($a << $k) >> $j",
    "$a >> $k >> $j",
    "$a << $k << $j",
    "$a ^ (($a & $m) >> $k)",
    "$p*$a + ($b ^ ($a & $m))",
    "($a ^ $b) // $p",
    "($a | $m) % $p",
    "($a & $b) >> $k",
    "$a ^ $b ^ $a",
    "($a | $b) | ($c | $a)",
    "($a & $m) & ($b & $a)",
    "($a & $b) + ($a | $b)",
    "($a ^ $b) + 2*($a & $b)",
    "$a & ($a - 1)",
    "$a & -$a",
    "$a | ~$a",
    "($a + $p - 1) & -$p",
    "(($a - 1) | ($p - 1)) + 1",
    "2**($j + $k) // 2**$j",
    "$p % 2**$k",
    "$a >> Log2($p)",
    "2**Log2($a) - $a",
    "NextPow2($a) - 2*$a",
    "NextPow2($p*$a)",
    "Log2($p*$a)",
    "Where($a >= 0, $b >> $a, $c)",
    "Where($a > 0, Log2($a), $b)",
};

static sv_expr *draw_filling(Generator *gen, char hole, Holes *holes);

static sv_expr *instance_of(Generator *gen, const char *pattern, int depth) {
    return fill_pattern(gen, pattern, &(Holes){.draw = draw_filling, .depth = depth});
}

/* The first symbol of a problem on bits is a size that suits. */
static sv_expr *count(Generator *gen, int depth) {
    static const int literals[] = {0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 8, 16, 30, 31, 32, 63, 64};
    int choice = random_between(&gen->random, 0, 9);
    if (choice < 5)
        return sv_int(gen->ctx, RANDOM_ITEM(&gen->random, literals));
    if (choice < 8 || depth < -1)
        return gen->problem->symbols[0].symbol;
    return instance_of(gen, RANDOM_ITEM(&gen->random, counts), depth - 1);
}

sv_expr *generate_power_of_two(Generator *gen, int depth) {
    if (random_one_in(&gen->random, 2))
        return sv_int(gen->ctx, INT64_C(1) << random_between(&gen->random, 0, 6));
    return instance_of(gen, RANDOM_ITEM(&gen->random, powers), depth - 1);
}

static sv_expr *mask(Generator *gen, int depth) {
    static const int64_t literals[] = {0,  1,  3,   7,   15,        31,         63,        255,
                                       6,  12, 56,  448, 5,         10,         85,        -1,
                                       -2, -8, -64, -57, INT32_MAX, UINT32_MAX, INT32_MIN, INT64_MAX};
    if (random_one_in(&gen->random, 3))
        return instance_of(gen, RANDOM_ITEM(&gen->random, masks), depth - 1);
    return sv_int(gen->ctx, RANDOM_ITEM(&gen->random, literals));
}

static sv_expr *draw_filling(Generator *gen, char hole, Holes *holes) {
    switch (hole) {
    case 'j':
    case 'k': return count(gen, holes->depth < 1 ? holes->depth : 1);
    case 'm':
    case 'n': return mask(gen, holes->depth);
    case 'p': return generate_power_of_two(gen, holes->depth < 1 ? holes->depth : 1);
    default: return generate_number(gen, holes->depth - (hole != 'a'));
    }
}

sv_expr *generate_bit_formula(Generator *gen, int depth) {
    sv_expr *formula = instance_of(gen, RANDOM_ITEM(&gen->random, formulas), depth - 1);
    return random_one_in(&gen->random, 6) ? with_a_slip(gen, formula) : formula;
}
