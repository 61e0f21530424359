/* GMP's integers allocate, and end the process if that fails. So this computes on limbs in the arena and on
 * the stack, with those functions of GMP that take no memory of their own. */
#include "core/num.h"

#include <string.h>

#include <gmp.h>

#include "core/table.h"
#include "core/text.h"

#define SMALL_LIMIT (INT64_C(1) << 62)

enum { WORD_LIMBS = 64 / GMP_NUMB_BITS, MOST_LIMBS = SV_MAX_BITS / GMP_NUMB_BITS };

typedef struct {
    Entry entry;
    mp_size_t signed_size;
    mp_limb_t limbs[];
} Big;

static const Big *big_of(Num a) {
    return (const Big *)(uintptr_t)((a.bits < 0 ? -a.bits : a.bits) -
                                    1); // NOLINT(performance-no-int-to-ptr): a tagged pointer
}

static Num num_of(const Big *big) {
    int64_t tagged = (int64_t)(uintptr_t)big + 1;
    return (Num){big->signed_size < 0 ? -tagged : tagged};
}

static _Noreturn void fail_too_big(Context *ctx) {
    fail(ctx, SV_ERROR_LIMIT, "a number has more than %d bits", SV_MAX_BITS);
}

/* ---- Limbs ---- */

/* The highest limb is not 0. */
typedef struct {
    const mp_limb_t *limbs;
    mp_size_t size;
} Magnitude;

static Magnitude trimmed(const mp_limb_t *limbs, mp_size_t size) {
    while (size > 0 && limbs[size - 1] == 0)
        size--;
    return (Magnitude){limbs, size};
}

static Magnitude magnitude_of_word(int64_t value, mp_limb_t storage[WORD_LIMBS]) {
    uint64_t word = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (int i = 0; i < WORD_LIMBS; i++)
        storage[i] = (mp_limb_t)(word >> i * GMP_NUMB_BITS);
    return trimmed(storage, WORD_LIMBS);
}

static Magnitude magnitude_of(Num a, mp_limb_t storage[WORD_LIMBS]) {
    if (num_is_small(a))
        return magnitude_of_word(num_small_value(a), storage);
    return (Magnitude){big_of(a)->limbs, big_of(a)->signed_size * num_sign(a)};
}

/* Its 64 bits from limb number `first` on. */
static uint64_t word_of(Magnitude a, mp_size_t first) {
    uint64_t word = 0;
    for (int i = 0; i < WORD_LIMBS && first + i < a.size; i++)
        word |= (uint64_t)a.limbs[first + i] << i * GMP_NUMB_BITS;
    return word;
}

static int compare_magnitudes(Magnitude a, Magnitude b) {
    int order = a.size == b.size ? mpn_cmp(a.limbs, b.limbs, a.size) : a.size < b.size ? -1 : 1;
    return (order > 0) - (order < 0);
}

/* The hash is the same for limbs of any size. */
static Num num_from_limbs(Context *ctx, const mp_limb_t *limbs, mp_size_t size, bool is_negative) {
    Magnitude value = trimmed(limbs, size);
    if (value.size <= WORD_LIMBS && word_of(value, 0) < (uint64_t)SMALL_LIMIT + is_negative)
        return NUM(is_negative ? -(int64_t)word_of(value, 0) : (int64_t)word_of(value, 0));
    if (value.size > MOST_LIMBS)
        fail_too_big(ctx);
    int64_t words = (value.size + WORD_LIMBS - 1) / WORD_LIMBS;
    mp_size_t signed_size = is_negative ? -value.size : value.size;
    size_t bytes = (size_t)value.size * sizeof *limbs;
    uint64_t hash = (uint64_t)(is_negative ? -words : words);
    for (mp_size_t i = 0; i < value.size; i += WORD_LIMBS)
        hash = hash_mix(hash, word_of(value, i));
    ctx->fuel -= words;
    for (Entry *entry = table_chain(&ctx->state.numbers, hash); entry; entry = entry->next) {
        const Big *known = (const Big *)entry;
        if (known->signed_size == signed_size && memcmp(known->limbs, limbs, bytes) == 0)
            return num_of(known);
    }
    Big *big = arena_alloc(ctx, sizeof *big + bytes);
    big->signed_size = signed_size;
    memcpy(big->limbs, limbs, bytes);
    table_insert(ctx, &ctx->state.numbers, &big->entry, hash);
    return num_of(big);
}

/* `limbs` has room for `size` of them, which is no less than `a` has. */
static void copy_limbs(mp_limb_t *limbs, mp_size_t size, Magnitude a) {
    memset(limbs, 0, (size_t)size * sizeof *limbs);
    memcpy(limbs, a.limbs, (size_t)a.size * sizeof *limbs);
}

/* ---- Conversion ---- */

Num num_from_int64(Context *ctx, int64_t value) {
    if (value >= -SMALL_LIMIT && value < SMALL_LIMIT)
        return NUM(value);
    mp_limb_t storage[WORD_LIMBS];
    return num_from_limbs(ctx, storage, magnitude_of_word(value, storage).size, value < 0);
}

OWN_FRAME Num num_from_digits(Context *ctx, const char *digits, int base) {
    mp_limb_t limbs[MOST_LIMBS + 1];
    mp_size_t size = 1;
    limbs[0] = 0;
    for (; *digits && size <= MOST_LIMBS; digits++) {
        int digit = *digits <= '9' ? *digits - '0' : (*digits | ' ') - 'a' + 10;
        limbs[size] = mpn_mul_1(limbs, limbs, size, (mp_limb_t)base);
        (void)mpn_add_1(limbs, limbs, size + 1, (mp_limb_t)digit);
        size += limbs[size] != 0;
    }
    return num_from_limbs(ctx, limbs, size, false);
}

bool num_to_int64(Num a, int64_t *value) {
    if (num_is_small(a)) {
        *value = num_small_value(a);
        return true;
    }
    Magnitude size = num_is_finite(a) ? magnitude_of(a, NULL) : (Magnitude){0};
    if (size.size != WORD_LIMBS || word_of(size, 0) > (uint64_t)INT64_MAX + (num_sign(a) < 0))
        return false;
    *value = (int64_t)(num_sign(a) < 0 ? -word_of(size, 0) : word_of(size, 0));
    return true;
}

size_t num_bit_length(Num a) {
    mp_limb_t storage[WORD_LIMBS];
    Magnitude size = magnitude_of(a, storage);
    return size.size ? mpn_sizeinbase(size.limbs, size.size, 2) : 1;
}

uint64_t big_hash(Num a) {
    return big_of(a)->entry.hash;
}

int big_compare(Num a, Num b) {
    if (num_is_small(a) != num_is_small(b))
        return num_is_small(a) ? -num_sign(b) : num_sign(a);
    if (num_sign(a) != num_sign(b))
        return num_sign(a) < num_sign(b) ? -1 : 1;
    mp_limb_t storage[2][WORD_LIMBS];
    return num_sign(a) * compare_magnitudes(magnitude_of(a, storage[0]), magnitude_of(b, storage[1]));
}

/* ---- Arithmetic ---- */

static Num infinity_with_sign(int sign) {
    if (sign == 0)
        return NUM(0);
    return sign > 0 ? NUM_INFINITY : NUM_MINUS_INFINITY;
}

/* Range arithmetic never adds opposite infinities. */
static Num compute_limit(BigOperation operation, Num a, Num b) {
    if (operation == BIG_ADD)
        return num_is_finite(a) ? b : a;
    if (operation == BIG_SUB)
        return num_is_finite(a) ? (Num){-b.bits} : a;
    int sign = num_sign(a) * num_sign(b);
    if (operation == BIG_DIV && num_is_finite(a))
        return NUM(sign < 0 ? -1 : 0);
    return infinity_with_sign(sign);
}

/* A finite number. */
typedef struct {
    Magnitude size;
    bool is_negative;
} Signed;

static Num sum_of(Context *ctx, Signed a, Signed b) {
    if (compare_magnitudes(a.size, b.size) < 0)
        return sum_of(ctx, b, a);
    mp_limb_t sum[a.size.size + 1];
    copy_limbs(sum, a.size.size + 1, a.size);
    if (b.size.size)
        (void)(a.is_negative == b.is_negative ? mpn_add : mpn_sub)(sum, sum, a.size.size + 1, b.size.limbs,
                                                                   b.size.size);
    return num_from_limbs(ctx, sum, a.size.size + 1, a.is_negative);
}

static Num product_of(Context *ctx, Signed a, Signed b) {
    if (a.size.size < b.size.size)
        return product_of(ctx, b, a);
    if (b.size.size == 0)
        return NUM(0);
    mp_size_t size = a.size.size + b.size.size;
    mp_limb_t product[size], scratch[mpn_sec_mul_itch(a.size.size, b.size.size) + 1];
    mpn_sec_mul(product, a.size.limbs, a.size.size, b.size.limbs, b.size.size, scratch);
    return num_from_limbs(ctx, product, size, a.is_negative != b.is_negative);
}

/* Leaves the remainder in `rest`, and gives its size. `quotient` has as many limbs, which start as 0. */
static mp_size_t divide_limbs(mp_limb_t *quotient, mp_limb_t *rest, mp_size_t size, Magnitude divisor) {
    if (size < divisor.size)
        return size;
    if (divisor.size == 1) {
        rest[0] = mpn_divrem_1(quotient, 0, rest, size, divisor.limbs[0]);
    } else {
        mp_limb_t scratch[mpn_sec_div_qr_itch(size, divisor.size)];
        quotient[size - divisor.size] =
            mpn_sec_div_qr(quotient, rest, size, divisor.limbs, divisor.size, scratch);
    }
    return trimmed(rest, divisor.size).size;
}

/* Where the signs differ, rounding down takes the quotient one further from 0. */
static Num division_of(Context *ctx, Signed a, Signed b, bool wants_remainder) {
    mp_limb_t quotient[a.size.size + 1], rest[a.size.size + 1];
    copy_limbs(rest, a.size.size + 1, a.size);
    memset(quotient, 0, sizeof quotient);
    Magnitude remainder = {rest, divide_limbs(quotient, rest, a.size.size, b.size)};
    bool goes_further = remainder.size > 0 && a.is_negative != b.is_negative;
    if (wants_remainder)
        return sum_of(ctx, (Signed){remainder, a.is_negative}, goes_further ? b : (Signed){{rest, 0}, false});
    (void)mpn_add_1(quotient, quotient, a.size.size + 1, goes_further);
    return num_from_limbs(ctx, quotient, a.size.size + 1, a.is_negative != b.is_negative);
}

static Num divisor_in_common(Context *ctx, Magnitude a, Magnitude b) {
    mp_size_t most = (a.size > b.size ? a.size : b.size) + 1, sizes[] = {a.size, b.size};
    mp_limb_t quotient[most], numbers[2][most];
    copy_limbs(numbers[0], most, a);
    copy_limbs(numbers[1], most, b);
    int turn = 0;
    for (; sizes[!turn] > 0; turn = !turn) {
        ctx->fuel -= sizes[turn] * GMP_NUMB_BITS / 1024;
        sizes[turn] =
            divide_limbs(quotient, numbers[turn], sizes[turn], (Magnitude){numbers[!turn], sizes[!turn]});
    }
    return num_from_limbs(ctx, numbers[turn], sizes[turn], false);
}

/* In two's complement, with one more limb for the sign. */
static Num bits_in_common(Context *ctx, Signed a, Signed b) {
    mp_size_t size = (a.size.size > b.size.size ? a.size.size : b.size.size) + 1;
    mp_limb_t bits[2][size];
    for (int i = 0; i < 2; i++) {
        copy_limbs(bits[i], size, (i ? b : a).size);
        if ((i ? b : a).is_negative)
            (void)mpn_neg(bits[i], bits[i], size);
    }
    mpn_and_n(bits[0], bits[0], bits[1], size);
    if (a.is_negative && b.is_negative)
        (void)mpn_neg(bits[0], bits[0], size);
    return num_from_limbs(ctx, bits[0], size, a.is_negative && b.is_negative);
}

OWN_FRAME static Num compute_finite(Context *ctx, BigOperation operation, Num left, Num right) {
    mp_limb_t storage[2][WORD_LIMBS];
    Signed a = {magnitude_of(left, storage[0]), num_sign(left) < 0};
    Signed b = {magnitude_of(right, storage[1]), num_sign(right) < 0};
    switch (operation) {
    case BIG_ADD: return sum_of(ctx, a, b);
    case BIG_SUB: return sum_of(ctx, a, (Signed){b.size, !b.is_negative});
    case BIG_MUL: return product_of(ctx, a, b);
    case BIG_DIV:
    case BIG_MOD: return division_of(ctx, a, b, operation == BIG_MOD);
    case BIG_GCD: return divisor_in_common(ctx, a.size, b.size);
    default: return bits_in_common(ctx, a, b);
    }
}

Num big_compute(Context *ctx, BigOperation operation, Num a, Num b) {
    if (!num_is_finite(a) || !num_is_finite(b))
        return compute_limit(operation, a, b);
    return compute_finite(ctx, operation, a, b);
}

Num num_pow(Context *ctx, Num base, uint32_t exponent) {
    if ((uint64_t)(num_bit_length(base) - 1) * exponent > SV_MAX_BITS)
        fail_too_big(ctx);
    if (exponent == 0)
        return NUM(1);
    Num root = num_pow(ctx, base, exponent / 2);
    return num_mul(ctx, root, exponent % 2 ? num_mul(ctx, root, base) : root);
}

/* ---- Text and floats ---- */

static void print_small(Context *ctx, Text *text, int64_t value) {
    char digits[24];
    char *start = digits + sizeof digits;
    for (int64_t rest = value < 0 ? -value : value; rest || start == digits + sizeof digits; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (value < 0)
        *--start = '-';
    text_add_span(ctx, text, start, (size_t)(digits + sizeof digits - start));
}

/* Seven digits at a time fit in any limb. They come from the lowest on, so they are reversed at the end. */
OWN_FRAME void num_print_in_base(Context *ctx, Text *text, Num a, unsigned base) {
    enum { DIGITS_AT_A_TIME = 7 };
    mp_limb_t storage[WORD_LIMBS], chunk = 1;
    Magnitude size = magnitude_of(a, storage);
    mp_limb_t rest[size.size + 1];
    copy_limbs(rest, size.size + 1, size);
    for (int i = 0; i < DIGITS_AT_A_TIME; i++)
        chunk *= base;
    uint32_t first = text->count;
    for (mp_size_t left = size.size; left > 0 || text->count == first;) {
        mp_limb_t digits = left ? mpn_divrem_1(rest, 0, rest, left, chunk) : 0;
        left = trimmed(rest, left).size;
        for (int i = 0; i < DIGITS_AT_A_TIME && (left || digits || text->count == first); i++, digits /= base)
            text_add_span(ctx, text, &"0123456789abcdef"[digits % base], 1);
    }
    for (uint32_t low = first, high = text->count - 1; low < high; low++, high--) {
        char digit = text->items[low];
        text->items[low] = text->items[high];
        text->items[high] = digit;
    }
}

void num_print(Context *ctx, Text *text, Num a) {
    if (num_is_small(a)) {
        print_small(ctx, text, num_small_value(a));
        return;
    }
    text_add(ctx, text, num_sign(a) < 0 ? "-" : "");
    num_print_in_base(ctx, text, a, 10);
}

double big_to_double(Num a) {
    enum { MOST_BITS = 480 }; /* its square is finite too */
    mpz_t view;
    return num_bit_length(a) > MOST_BITS
               ? 0x1p480 * num_sign(a)
               : mpz_get_d(mpz_roinit_n(view, big_of(a)->limbs, big_of(a)->signed_size));
}
