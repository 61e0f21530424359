#include "compiler/digits/digits.h"

#include <math.h>

#include "engine/engine.h"

enum { MOST_DIGITS = 32 };

void sort_digits(Context *ctx, Digits digits, bool (*is_no_longer)(Context *, Expr *, Expr *, const void *),
                 const void *data) {
    for (uint32_t sorted = 1; sorted < digits.count; sorted++) {
        Digit next = digits.items[sorted];
        uint32_t k = sorted;
        for (; k > 0 && is_no_longer(ctx, next.stride, digits.items[k - 1].stride, data); k--)
            digits.items[k] = digits.items[k - 1];
        digits.items[k] = next;
    }
}

static double typical_length(Context *ctx, Expr *stride) {
    Samples samples = samples_of(ctx, normalise(ctx, stride));
    double length = 0;
    for (int k = 0; k < SAMPLE_COUNT; k++)
        length += fabs((double)samples.at[k]);
    return length;
}

static bool is_typically_no_longer(Context *ctx, Expr *a, Expr *b, const void *unused) {
    (void)unused;
    return typical_length(ctx, a) <= typical_length(ctx, b);
}

Digits digits_in(Context *ctx, Poly *p, bool (*varies)(void *data, Atom *atom), void *data) {
    Digits digits = {0};
    WordSet seen = {0};
    for (uint32_t i = 0; i < p->count && digits.count < MOST_DIGITS; i++) {
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++) {
            Atom *atom = factor_at(p->terms[i].atom, k);
            if (!set_add(ctx, &seen, (uintptr_t)atom) || !varies(data, atom))
                continue;
            Poly *stride;
            poly_split(ctx, p, atom, &stride, NULL);
            bool is_fixed = true;
            for (uint32_t n = 0; n < stride->count && is_fixed; n++)
                is_fixed = !varies(data, stride->terms[n].atom);
            if (is_fixed)
                VEC_PUSH(ctx, digits, {write_number(ctx, stride), .atom = atom});
        }
    }
    sort_digits(ctx, digits, is_typically_no_longer, NULL);
    return digits;
}

Expr *take_digit(Context *ctx, Expr **position, Expr *stride, Expr *last) {
    Expr *digit = expr_is_int(stride, 1) ? *position : expr_binary(ctx, SV_FLOORDIV, *position, stride);
    digit = last ? expr_binary(ctx, SV_MIN, digit, last) : digit;
    *position = last ? expr_sub(ctx, *position, expr_binary(ctx, SV_MUL, stride, digit))
                     : expr_binary(ctx, SV_MOD, *position, stride);
    return digit;
}
