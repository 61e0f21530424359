/* The rules for bit operations and powers of two. They rest on which bits a value may have, which the
 * language of rules/ cannot say; tests/engine/rules/bits.smt2 states and proves each by its name. */
#include "core/bits.h"
#include "engine/rewrite/rules.h"

enum { HEAVIEST_ENTERED = 400, MOST_LEAVES = 16 };

static Poly *fired(Context *ctx, const char *rule, Atom *subject, Poly *result) {
    note_firing(ctx, rule, poly_of(ctx, subject), result);
    return result;
}

/* ---- Known bits ---- */

static Num bits_of_atom(Context *ctx, Atom *atom) {
    Range range = range_of_atom(ctx, atom);
    Num bits = num_sign(range.lo) >= 0 && num_is_finite(range.hi) ? num_all_ones(ctx, range.hi) : NUM(-1);
    if (!has_trait(operator_of(atom), IS_BITWISE) || atom->weight > HEAVIEST_ENTERED)
        return bits;
    Num a = possible_bits(ctx, operand(atom, 0));
    Num b = possible_bits(ctx, operand(atom, 1));
    return num_and(ctx, bits, (operator_of(atom) == SV_BIT_AND ? num_and : num_or)(ctx, a, b));
}

/* Terms that share no bit add with no carry. */
static Num bits_of_terms(Context *ctx, const Poly *p) {
    Num bits = p->constant;
    for (const Term *term = p->terms; term < p->terms + p->count; term++) {
        Num own = num_is_pow2(ctx, term->coefficient)
                      ? num_mul(ctx, term->coefficient, bits_of_atom(ctx, term->atom))
                      : NUM(-1);
        if (!num_is(num_and(ctx, bits, own), 0))
            return NUM(-1);
        bits = num_or(ctx, bits, own);
    }
    return bits;
}

Num possible_bits(Context *ctx, const Poly *p) {
    if (!p->count)
        return p->constant;
    Range range = range_of(ctx, p);
    Congruence congruence = congruence_of(ctx, p);
    Num lowest = num_lowest_bit(ctx, num_gcd(ctx, congruence.modulus, congruence.residue));
    Num bits = num_and(ctx, bits_of_terms(ctx, p), num_neg(ctx, lowest));
    bool is_bounded = num_sign(range.lo) >= 0 && num_is_finite(range.hi);
    return is_bounded ? num_and(ctx, bits, num_all_ones(ctx, range.hi)) : bits;
}

static bool is_power_atom(const Atom *atom) {
    return operator_of(atom) == SV_EXP2 || operator_of(atom) == SV_NEXT_POW2;
}

static bool is_power_of_two(Context *ctx, const Poly *p) {
    if (poly_length(p) != 1 || !num_is_pow2(ctx, poly_term(p, 0).coefficient))
        return false;
    Atom *monomial = poly_term(p, 0).atom;
    for (uint32_t i = 0; i < factor_count(monomial); i++)
        if (!is_power_atom(factor_at(monomial, i)))
            return false;
    return true;
}

/* Whether `high` is a multiple of a symbolic power of two, and `low` lies below that. */
static bool are_apart(Context *ctx, Poly *high, Poly *low) {
    Term common = high->count ? poly_common_term(ctx, high) : (Term){0};
    Atom *powers = NULL;
    for (uint32_t i = 0; i < factor_count(common.atom); i++)
        powers = is_power_atom(factor_at(common.atom, i))
                     ? monomial_mul(ctx, powers, factor_at(common.atom, i))
                     : powers;
    return powers && shows_nonnegative(ctx, low, FEW_GOALS) &&
           shows_at_least(
               ctx, poly_sub(ctx, poly_of_term(ctx, num_lowest_bit(ctx, common.coefficient), powers), low),
               NUM(1), FEW_GOALS);
}

static bool are_disjoint(Context *ctx, Poly *a, Poly *b) {
    return poly_is(poly_add(ctx, a, b), -1) ||
           num_is(num_and(ctx, possible_bits(ctx, a), possible_bits(ctx, b)), 0) || are_apart(ctx, a, b) ||
           are_apart(ctx, b, a);
}

/* ---- &, | and ^ ---- */

/* a & mask, if the mask is one run of ones; else NULL. */
static Poly *by_field(Context *ctx, Poly *a, Poly *mask) {
    Poly *above = poly_shift(ctx, mask, NUM(1));
    if (is_power_of_two(ctx, above))
        return build_mod(ctx, a, above);
    Poly *low = mask->count ? poly_neg(ctx, mask) : poly_constant(ctx, num_lowest_bit(ctx, mask->constant));
    Poly *high = poly_add(ctx, mask, low);
    if (!is_power_of_two(ctx, low) || (!poly_is(high, 0) && !is_power_of_two(ctx, high)))
        return NULL;
    Poly *field = build_div(ctx, a, low);
    if (!poly_is(high, 0))
        field = build_mod(ctx, field, poly_constant(ctx, num_div(ctx, high->constant, low->constant)));
    return poly_mul(ctx, low, field);
}

static Poly *masked(Context *ctx, Poly *a, Poly *mask) {
    if (mask->count)
        return by_field(ctx, a, mask);
    Num bits = possible_bits(ctx, a);
    Num kept = num_and(ctx, bits, mask->constant);
    if (num_equal(kept, bits))
        return a;
    Poly *field = by_field(ctx, a, mask);
    return field ? field : by_field(ctx, a, poly_constant(ctx, kept));
}

/* The operands of a chain of one operation. */
typedef struct {
    sv_kind kind;
    Poly *items[MOST_LEAVES];
    uint32_t count;
    bool has_merged;
} Leaves;

static bool take_leaves(Context *ctx, Leaves *leaves, Poly *p) {
    const Atom *atom = poly_as_atom(p);
    if (atom && operator_of(atom) == leaves->kind)
        return ctx->fuel-- > 0 && take_leaves(ctx, leaves, operand(atom, 0)) &&
               take_leaves(ctx, leaves, operand(atom, 1));
    for (Poly **leaf = leaves->items; leaf < leaves->items + leaves->count; leaf++) {
        bool are_constant = !p->count && !(*leaf)->count;
        if (*leaf != p && !are_constant)
            continue;
        leaves->has_merged = true;
        if (are_constant)
            *leaf = build_call(ctx, leaves->kind, *leaf, p);
        else if (leaves->kind == SV_BIT_XOR)
            *leaf = leaves->items[--leaves->count];
        return true;
    }
    if (leaves->count == MOST_LEAVES)
        return false;
    leaves->items[leaves->count++] = p;
    return true;
}

static Poly *without_repeats(Context *ctx, Atom *chain) {
    Leaves leaves = {.kind = operator_of(chain)};
    if (!take_leaves(ctx, &leaves, poly_of(ctx, chain)) || !leaves.has_merged)
        return NULL;
    Poly *result = leaves.count ? leaves.items[0] : engine_of(ctx)->zero;
    for (uint32_t i = 1; i < leaves.count; i++)
        result = build_call(ctx, leaves.kind, result, leaves.items[i]);
    return result;
}

/* a | b is a + b - (a & b), and a ^ b is a + b - 2*(a & b). */
static Poly *from_common_bits(Context *ctx, sv_kind kind, Poly *a, Poly *b, Poly *common) {
    if (kind == SV_BIT_AND)
        return common;
    return join_digits(ctx, poly_combine(ctx, NUM(1), poly_add(ctx, a, b), NUM(kind == SV_BIT_OR ? -1 : -2),
                                         common, NUM(0)));
}

/* The terms of `a` that lie above every bit of `b` pass through `|` and `^`, and vanish under `&`. */
static Poly *past_high_terms(Context *ctx, sv_kind kind, Poly *a, Poly *b) {
    Num bits = possible_bits(ctx, b);
    if (num_sign(bits) <= 0)
        return NULL;
    Num cut = num_add(ctx, num_all_ones(ctx, bits), NUM(1));
    Sum sum = sum_begin(ctx);
    for (const Term *term = a->terms; term < a->terms + a->count; term++)
        if (num_is(num_mod(ctx, term->coefficient, cut), 0))
            sum_add(ctx, &sum, term->coefficient, poly_of(ctx, term->atom));
    Poly *high = sum_finish(ctx, &sum);
    if (!high->count)
        return NULL;
    Poly *low = build_call(ctx, kind, poly_sub(ctx, a, high), b);
    return kind == SV_BIT_AND ? low : poly_add(ctx, high, low);
}

static Poly *rewrite_bitwise(Context *ctx, Atom *atom) {
    sv_kind kind = operator_of(atom);
    Poly *a = operand(atom, 0);
    Poly *b = operand(atom, 1);
    Poly *shorter = without_repeats(ctx, atom);
    if (shorter)
        return fired(ctx, "bits_repeat", atom, shorter);
    if (are_disjoint(ctx, a, b))
        return fired(ctx, "bits_disjoint", atom, from_common_bits(ctx, kind, a, b, engine_of(ctx)->zero));
    for (int side = 0; side < 2; side++) {
        Poly *value = side ? b : a;
        Poly *mask = side ? a : b;
        bool is_low_mask = is_power_of_two(ctx, poly_shift(ctx, mask, NUM(1)));
        Poly *common = masked(ctx, value, mask);
        if (common && (kind == SV_BIT_AND || common == value || (kind == SV_BIT_OR && is_low_mask)))
            return fired(ctx, "bits_mask", atom, from_common_bits(ctx, kind, a, b, common));
    }
    shorter = past_high_terms(ctx, kind, a, b);
    shorter = shorter ? shorter : past_high_terms(ctx, kind, b, a);
    return shorter ? fired(ctx, "bits_high", atom, shorter) : NULL;
}

/* Cutting bits off at either end commutes with the operation. It pays where that leaves a constant. */
Poly *divide_bitwise(Context *ctx, Atom *division) {
    const Atom *atom = poly_as_atom(operand(division, 0));
    Poly *divisor = operand(division, 1);
    if (!atom || !has_trait(operator_of(atom), IS_BITWISE) || !is_power_of_two(ctx, divisor))
        return NULL;
    Poly *(*cut)(Context *, Poly *, Poly *) = division->kind == ATOM_DIV ? build_div : build_mod;
    Poly *a = cut(ctx, operand(atom, 0), divisor);
    Poly *b = cut(ctx, operand(atom, 1), divisor);
    return a->count && b->count ? NULL
                                : fired(ctx, "bits_cut", division, build_call(ctx, operator_of(atom), a, b));
}

/* ---- Powers of two ---- */

static Poly *pow2_of(Context *ctx, Poly *count) {
    return build_call(ctx, SV_EXP2, count, count);
}

static Poly *rewrite_pow2(Context *ctx, Atom *atom) {
    enum { LONGEST_SPLIT = 4, LARGEST_SPLIT_CONSTANT = 64 };
    Poly *count = operand(atom, 0);
    if (poly_length(count) < 2 || poly_length(count) > LONGEST_SPLIT ||
        num_less(NUM(LARGEST_SPLIT_CONSTANT), count->constant))
        return NULL;
    Term last = poly_term(count, poly_length(count) - 1);
    Poly *a = poly_of_term(ctx, last.coefficient, last.atom);
    Poly *b = poly_sub(ctx, count, a);
    if (!shows_nonnegative(ctx, a, FEW_GOALS) || !shows_nonnegative(ctx, b, FEW_GOALS))
        return NULL;
    Poly *first = pow2_of(ctx, a);
    return fired(ctx, "pow2_of_sum", atom, poly_mul(ctx, first, pow2_of(ctx, b)));
}

static Poly *rewrite_log2(Context *ctx, Atom *atom) {
    Poly *power = operand(atom, 0);
    Atom *inner = power->count == 1 && is_power_of_two(ctx, power) ? power->terms[0].atom : NULL;
    if (!inner || operator_of(inner) != SV_EXP2)
        return NULL;
    return fired(ctx, "log2_of_pow2", atom,
                 poly_shift(ctx, operand(inner, 0), num_log2(power->terms[0].coefficient)));
}

Poly *rewrite_call(Context *ctx, Atom *call) {
    switch (operator_of(call)) {
    case SV_BIT_AND:
    case SV_BIT_OR:
    case SV_BIT_XOR: return rewrite_bitwise(ctx, call);
    case SV_EXP2: return rewrite_pow2(ctx, call);
    case SV_LOG2: return rewrite_log2(ctx, call);
    case SV_NEXT_POW2:
        return is_power_of_two(ctx, operand(call, 0)) ? fired(ctx, "next_of_pow2", call, operand(call, 0))
                                                      : NULL;
    default: return NULL;
    }
}
