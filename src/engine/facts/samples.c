#include "engine/facts/samples.h"

#include <string.h>

#include "core/table.h"

enum { ALL_BROKEN = (1 << SAMPLE_COUNT) - 1, FARTHEST_END = 1 << 20 };

static int64_t sample_from(Num value) {
    return num_is_small(value) ? num_small_value(value) : SAMPLE_UNKNOWN;
}

static int64_t add(int64_t a, int64_t b) {
    int64_t sum;
    return a == SAMPLE_UNKNOWN || b == SAMPLE_UNKNOWN || __builtin_add_overflow(a, b, &sum) ? SAMPLE_UNKNOWN
                                                                                            : sum;
}

static int64_t multiply(int64_t a, int64_t b) {
    int64_t product;
    return a == SAMPLE_UNKNOWN || b == SAMPLE_UNKNOWN || __builtin_mul_overflow(a, b, &product)
               ? SAMPLE_UNKNOWN
               : product;
}

/* At least 1; 64 for SAMPLE_UNKNOWN. */
static int bits_of(int64_t value) {
    return 64 - __builtin_clrsbll(value);
}

void samples_set(Atom *atom, Samples samples) {
    int64_t any = 0;
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        atom->samples[k] = samples.at[k];
        any |= samples.at[k] < 0 ? ~samples.at[k] : samples.at[k];
    }
    atom->sample_bits = (uint8_t)bits_of(any);
}

/* A repeatable number in 0..count-1. */
static int64_t scatter(const Atom *symbol, int point, int64_t count) {
    uint64_t random = hash_mix(hash_mix(symbol->hash, (uint64_t)point), 0) >> 32;
    return (int64_t)((random * (uint64_t)(count < UINT32_MAX ? count : UINT32_MAX)) >> 32);
}

/* Points 0 and 1 are the example input, where real facts hold; 2 is as small, and 3 large. A multiple of the
 * hint keeps facts about divisibility true. */
void samples_choose(Atom *symbol, Range range, const Num *hint) {
    int64_t lo = num_is_small(range.lo) ? num_small_value(range.lo) : -(INT64_C(1) << 62);
    int64_t hi = num_is_small(range.hi) ? num_small_value(range.hi) : INT64_C(1) << 62;
    int64_t anchor = sample_from(num_min(num_max(NUM(0), range.lo), range.hi));
    int64_t example = hint ? sample_from(*hint) : add(anchor, 2 + scatter(symbol, 0, 9));
    Samples wanted = {{
        example,
        hi < FARTHEST_END && !hint ? hi : add(example, hint ? 0 : scatter(symbol, 1, 40) - 20),
        lo > -FARTHEST_END ? lo : add(anchor, -1 - scatter(symbol, 2, 60)),
        hint ? multiply(example, 12) : add(anchor, scatter(symbol, 3, hi < FARTHEST_END ? 7 : 5000)),
    }};
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        int64_t value = wanted.at[k] < lo ? lo : wanted.at[k];
        wanted.at[k] = wanted.at[k] == SAMPLE_UNKNOWN || anchor == SAMPLE_UNKNOWN ? SAMPLE_UNKNOWN
                       : value > hi                                               ? hi
                                                                                  : value;
    }
    samples_set(symbol, wanted);
}

/* The first step, the last, and two between. */
void samples_choose_in_loop(Atom *symbol, Samples extent) {
    Samples steps = {{0}};
    for (int k = 1; k < SAMPLE_COUNT; k++)
        if (extent.at[k] >= 1)
            steps.at[k] = k == 1 ? extent.at[k] - 1 : scatter(symbol, k, extent.at[k]);
    samples_set(symbol, steps);
}

static int64_t apply(AtomKind kind, int64_t a, int64_t b) {
    if (a == SAMPLE_UNKNOWN)
        return a;
    if (kind == ATOM_AND || kind == ATOM_OR)
        return (a != 0) == (kind == ATOM_AND) ? b : a;
    if (b == SAMPLE_UNKNOWN)
        return b;
    switch (kind) {
    case ATOM_DIV: return b ? floor_div(a, b) : SAMPLE_UNKNOWN;
    case ATOM_MOD: return b ? floor_mod(a, b) : SAMPLE_UNKNOWN;
    case ATOM_MIN: return a < b ? a : b;
    case ATOM_MAX: return a < b ? b : a;
    case ATOM_GE: return a >= 0;
    case ATOM_EQ: return a == 0;
    case ATOM_NE: return a != 0;
    default: return a;
    }
}

static Samples samples_of_where(Context *ctx, const Atom *where) {
    Samples value = samples_of(ctx, operand(where, 0));
    Samples then = samples_of(ctx, operand(where, 1));
    Samples otherwise = samples_of(ctx, operand(where, 2));
    for (int k = 0; k < SAMPLE_COUNT; k++)
        if (value.at[k] != SAMPLE_UNKNOWN)
            value.at[k] = value.at[k] ? then.at[k] : otherwise.at[k];
    return value;
}

static Samples samples_of_call(Context *ctx, const Atom *call) {
    Samples value = samples_of(ctx, operand(call, 0));
    Samples b = samples_of(ctx, operand(call, call->count - 2));
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        Num result;
        bool is_long = operator_of(call) == SV_EXP2 && value.at[k] > 62;
        bool is_known = !is_long && value.at[k] != SAMPLE_UNKNOWN && b.at[k] != SAMPLE_UNKNOWN &&
                        operators[operator_of(call)].apply(ctx, num_from_int64(ctx, value.at[k]),
                                                           num_from_int64(ctx, b.at[k]), &result);
        value.at[k] = is_known ? sample_from(result) : SAMPLE_UNKNOWN;
    }
    return value;
}

static Samples samples_of_operation(Context *ctx, Atom *atom) {
    if (atom->kind == ATOM_WHERE)
        return samples_of_where(ctx, atom);
    if (atom->kind == ATOM_CALL)
        return samples_of_call(ctx, atom);
    Samples value;
    if (atom->kind == ATOM_PRODUCT) {
        memcpy(value.at, samples_of_atom(ctx, factor_at(atom, 0)), sizeof value.at);
        for (uint32_t i = 1; i < atom->count; i++) {
            const int64_t *factor = samples_of_atom(ctx, factor_at(atom, i));
            for (int k = 0; k < SAMPLE_COUNT; k++)
                value.at[k] = multiply(value.at[k], factor[k]);
        }
        return value;
    }
    value = samples_of(ctx, operand(atom, 0));
    for (uint32_t i = atom->count > 1; i < atom->count; i++) {
        Samples next = i ? samples_of(ctx, operand(atom, i)) : value;
        for (int k = 0; k < SAMPLE_COUNT; k++)
            value.at[k] = apply(atom->kind, value.at[k], next.at[k]);
    }
    return value;
}

const int64_t *samples_of_atom(Context *ctx, Atom *atom) {
    if (!atom->sample_bits)
        samples_set(atom, samples_of_operation(ctx, atom));
    return atom->samples;
}

Samples samples_of_constant(Num value) {
    Samples samples;
    for (int k = 0; k < SAMPLE_COUNT; k++)
        samples.at[k] = sample_from(value);
    return samples;
}

/* A short sum of short terms cannot overflow, and needs no test. */
const Samples *new_samples_of(Context *ctx, Poly *p) {
    enum { SHORT_BITS = 56, SHORT_SUM = 64 };
    Samples sum = samples_of_constant(p->constant);
    bool is_short = p->count < SHORT_SUM && bits_of(sum.at[0]) <= SHORT_BITS;
    for (const Term *term = p->terms, *end = term + p->count; term < end; term++) {
        const int64_t *value =
            term->atom->sample_bits ? term->atom->samples : samples_of_atom(ctx, term->atom);
        int64_t coefficient = sample_from(term->coefficient);
        is_short = is_short && term->atom->sample_bits + bits_of(coefficient) <= SHORT_BITS;
        for (int k = 0; k < SAMPLE_COUNT && is_short; k++)
            sum.at[k] += coefficient * value[k];
        for (int k = 0; k < SAMPLE_COUNT && !is_short; k++)
            sum.at[k] = add(sum.at[k], multiply(coefficient, value[k]));
    }
    p->samples = arena_alloc(ctx, sizeof sum);
    *p->samples = sum;
    return p->samples;
}

static unsigned sign_of(int64_t value) {
    if (value == SAMPLE_UNKNOWN)
        return 0;
    if (value == 0)
        return SV_ZERO;
    return value < 0 ? SV_NEGATIVE : SV_POSITIVE;
}

unsigned samples_signs(Context *ctx, const Poly *p) {
    if (engine_of(ctx)->facts.broken_samples == ALL_BROKEN)
        return 0;
    Samples value = samples_of(ctx, p);
    unsigned signs = 0;
    for (int k = 0; k < SAMPLE_COUNT; k++)
        signs |= is_sample_kept(ctx, k) ? sign_of(value.at[k]) : 0;
    return signs;
}

Range samples_range(Context *ctx, const Poly *p) {
    Samples value = samples_of(ctx, p);
    Range seen = {NUM_INFINITY, NUM_MINUS_INFINITY};
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        if (is_sample_kept(ctx, k) && value.at[k] != SAMPLE_UNKNOWN) {
            Num point = num_from_int64(ctx, value.at[k]);
            seen = range_union(seen, (Range){point, point});
        }
    }
    return seen;
}

void samples_keep(Context *ctx, const Poly *p, unsigned signs) {
    /* A constant beyond every sample, as in n < 2**63, has the last word. */
    bool is_outweighed = num_is_big(p->constant);
    Samples value =
        samples_of(ctx, is_outweighed ? poly_shift(ctx, (Poly *)p, num_neg(ctx, p->constant)) : p);
    for (int k = 0; k < SAMPLE_COUNT; k++)
        if (!(sign_of(!is_outweighed              ? value.at[k]
                      : bits_of(value.at[k]) < 62 ? num_sign(p->constant)
                                                  : SAMPLE_UNKNOWN) &
              signs))
            engine_of(ctx)->facts.broken_samples |= (uint8_t)(1 << k);
}

bool samples_quotient(Context *ctx, const Poly *a, const Poly *d, Num *quotient) {
    Samples dividend = samples_of(ctx, a);
    Samples divisor = samples_of(ctx, d);
    int64_t agreed = SAMPLE_UNKNOWN;
    for (int k = 0; k < SAMPLE_COUNT; k++) {
        int64_t value =
            is_sample_kept(ctx, k) ? apply(ATOM_DIV, dividend.at[k], divisor.at[k]) : SAMPLE_UNKNOWN;
        if (value != SAMPLE_UNKNOWN && agreed != SAMPLE_UNKNOWN && value != agreed)
            return false;
        agreed = value == SAMPLE_UNKNOWN ? agreed : value;
    }
    /* With nothing seen, 0 is the likeliest. */
    *quotient = num_from_int64(ctx, agreed == SAMPLE_UNKNOWN ? 0 : agreed);
    return true;
}
