#include "expr/interval.h"

/* From here on, a power of anything but 0, 1 and -1 is beyond 64 bits. */
enum { LARGEST_EXPONENT = 64 };

Range int64_interval(Context *ctx) {
    return (Range){num_from_int64(ctx, INT64_MIN), num_from_int64(ctx, INT64_MAX)};
}

/* Keeps the ends short, however many operations follow. */
static Range loosened(Context *ctx, Range range) {
    Num most = num_from_int64(ctx, INT64_MAX);
    Num least = num_neg(ctx, most);
    return (Range){num_less(range.lo, least) ? NUM_MINUS_INFINITY : num_min(range.lo, most),
                   num_less(most, range.hi) ? NUM_INFINITY : num_max(range.hi, least)};
}

static Range power_of(Context *ctx, Range base, Num exponent) {
    if (num_less(NUM(LARGEST_EXPONENT), exponent))
        return RANGE_ALL;
    Range power = {NUM(1), NUM(1)};
    for (int64_t i = 0; i < num_small_value(exponent); i++)
        power = loosened(ctx, range_mul(ctx, power, base));
    return power;
}

static Range exact_interval(Context *ctx, sv_kind kind, Range a, Range b) {
    bool is_zero = num_is(b.lo, 0) && num_is(b.hi, 0);
    switch (kind) {
    case SV_ADD: return range_add(ctx, a, b);
    case SV_MUL: return range_mul(ctx, a, b);
    case SV_NEG: return range_scale(ctx, a, NUM(-1));
    case SV_POW: return power_of(ctx, a, b.lo);
    case SV_FLOORDIV: return is_zero ? RANGE_ALL : range_div(ctx, a, b);
    case SV_MOD: return is_zero ? RANGE_ALL : range_mod(ctx, a, b);
    case SV_MIN: return (Range){num_min(a.lo, b.lo), num_min(a.hi, b.hi)};
    case SV_MAX: return (Range){num_max(a.lo, b.lo), num_max(a.hi, b.hi)};
    case SV_ABS: return (Range){NUM(0), num_max(num_neg(ctx, a.lo), a.hi)};
    case SV_WHERE: return range_union(a, b);
    default: return (Range){NUM(0), NUM(1)};
    }
}

Range interval_of_operation(Context *ctx, sv_kind kind, Range a, Range b) {
    return loosened(ctx, exact_interval(ctx, kind, loosened(ctx, a), loosened(ctx, b)));
}
