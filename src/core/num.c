#include "core/num.h"

#include <string.h>

#include "core/table.h"
#include "core/text.h"

_Static_assert(sizeof(mp_limb_t) == sizeof(int64_t) && sizeof(long) == sizeof(int64_t),
               "sizevars needs 64-bit words");

#define SMALL_LIMIT (INT64_C(1) << 62)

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

mpz_srcptr num_view(Num a, mpz_ptr view, mp_limb_t *limb) {
    int64_t value = num_small_value(a);
    *limb = (mp_limb_t)(value < 0 ? -value : value);
    const Big *big = num_is_small(a) ? NULL : big_of(a);
    const mpz_t read_only =
        MPZ_ROINIT_N(big ? (mp_limb_t *)big->limbs : limb, big ? (int)big->signed_size : num_sign(a));
    *view = *read_only;
    return view;
}

Num num_from_mpz(Context *ctx, mpz_srcptr value) {
    if (mpz_fits_slong_p(value) && mpz_get_si(value) >= -SMALL_LIMIT && mpz_get_si(value) < SMALL_LIMIT)
        return NUM(mpz_get_si(value));
    if (mpz_size(value) * GMP_NUMB_BITS > SV_MAX_BITS && mpz_sizeinbase(value, 2) > SV_MAX_BITS)
        fail_too_big(ctx);
    size_t size = mpz_size(value);
    const mp_limb_t *limbs = mpz_limbs_read(value);
    mp_size_t signed_size = mpz_sgn(value) * (mp_size_t)size;
    uint64_t hash = (uint64_t)signed_size;
    for (size_t i = 0; i < size; i++)
        hash = hash_mix(hash, limbs[i]);
    ctx->fuel -= (int64_t)size;
    for (Entry *entry = table_chain(&ctx->state.numbers, hash); entry; entry = entry->next) {
        const Big *known = (const Big *)entry;
        if (known->signed_size == signed_size && memcmp(known->limbs, limbs, size * sizeof *limbs) == 0)
            return num_of(known);
    }
    Big *big = arena_alloc(ctx, sizeof *big + size * sizeof *limbs);
    big->signed_size = signed_size;
    memcpy(big->limbs, limbs, size * sizeof *limbs);
    table_insert(ctx, &ctx->state.numbers, &big->entry, hash);
    return num_of(big);
}

Num num_from_int64(Context *ctx, int64_t value) {
    if (value >= -SMALL_LIMIT && value < SMALL_LIMIT)
        return NUM(value);
    mpz_set_si(ctx->big_result, value);
    return num_from_mpz(ctx, ctx->big_result);
}

Num num_from_digits(Context *ctx, const char *digits, int base) {
    digits += strspn(digits, "0");
    if (strlen(digits) > SV_MAX_BITS)
        fail_too_big(ctx);
    mpz_set_str(ctx->big_result, *digits ? digits : "0", base);
    return num_from_mpz(ctx, ctx->big_result);
}

bool num_to_int64(Num a, int64_t *value) {
    if (num_is_small(a)) {
        *value = num_small_value(a);
        return true;
    }
    mpz_t view;
    mp_limb_t limb;
    if (!num_is_finite(a) || !mpz_fits_slong_p(num_view(a, view, &limb)))
        return false;
    *value = mpz_get_si(view);
    return true;
}

size_t num_bit_length(Num a) {
    mpz_t view;
    mp_limb_t limb;
    return mpz_sizeinbase(num_view(a, view, &limb), 2);
}

uint64_t big_hash(Num a) {
    return big_of(a)->entry.hash;
}

int big_compare(Num a, Num b) {
    if (num_is_small(a) != num_is_small(b))
        return num_is_small(a) ? -num_sign(b) : num_sign(a);
    mpz_t views[2];
    mp_limb_t limbs[2];
    int order = mpz_cmp(num_view(a, views[0], &limbs[0]), num_view(b, views[1], &limbs[1]));
    return (order > 0) - (order < 0);
}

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

__attribute__((noinline)) static Num compute_with_gmp(Context *ctx, BigOperation operation, Num a, Num b) {
    static void (*const compute[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [BIG_ADD] = mpz_add,    [BIG_SUB] = mpz_sub, [BIG_MUL] = mpz_mul, [BIG_DIV] = mpz_fdiv_q,
        [BIG_MOD] = mpz_fdiv_r, [BIG_GCD] = mpz_gcd, [BIG_AND] = mpz_and,
    };

    mpz_t views[2];
    mp_limb_t limbs[2];
    compute[operation](ctx->big_result, num_view(a, views[0], &limbs[0]), num_view(b, views[1], &limbs[1]));
    return num_from_mpz(ctx, ctx->big_result);
}

Num big_compute(Context *ctx, BigOperation operation, Num a, Num b) {
    if (!num_is_finite(a) || !num_is_finite(b))
        return compute_limit(operation, a, b);
    return compute_with_gmp(ctx, operation, a, b);
}

Num num_pow(Context *ctx, Num base, uint32_t exponent) {
    if ((num_bit_length(base) - 1) * exponent > SV_MAX_BITS)
        fail_too_big(ctx);
    mpz_t view;
    mp_limb_t limb;
    mpz_pow_ui(ctx->big_result, num_view(base, view, &limb), exponent);
    return num_from_mpz(ctx, ctx->big_result);
}

static void print_small(Context *ctx, Text *text, int64_t value) {
    char digits[24];
    char *start = digits + sizeof digits;
    for (int64_t rest = value < 0 ? -value : value; rest || start == digits + sizeof digits; rest /= 10)
        *--start = (char)('0' + rest % 10);
    if (value < 0)
        *--start = '-';
    text_add_span(ctx, text, start, (size_t)(digits + sizeof digits - start));
}

void num_print(Context *ctx, Text *text, Num a) {
    if (num_is_small(a)) {
        print_small(ctx, text, num_small_value(a));
        return;
    }
    mpz_t view;
    mp_limb_t limb;
    VEC_RESERVE(ctx, *text, mpz_sizeinbase(num_view(a, view, &limb), 10) + 2);
    text->count += (uint32_t)strlen(mpz_get_str(text->items + text->count, 10, view));
}

double big_to_double(Num a) {
    enum { MOST_BITS = 480 }; /* its square is finite too */
    mpz_t view;
    mp_limb_t limb = 0;
    return num_bit_length(a) > MOST_BITS ? 0x1p480 * num_sign(a) : mpz_get_d(num_view(a, view, &limb));
}
