#include "core/bisect.h"

enum { FAR_BITS = 70, LONGEST_GALLOP_BITS = 256 };

/* One of the two ends is often the answer, so they are tried before the gap is halved. With no upper end, the
 * stride grows instead. */
static Num next_try(Context *ctx, Num known, Num seen, uint32_t round) {
    if (!num_is_finite(seen))
        return num_add(ctx, known, num_sub(ctx, num_pow(ctx, NUM(16), round), NUM(1)));
    if (round % 4 == 0)
        return num_sub(ctx, seen, NUM(1));
    return round == 1 ? known : num_div(ctx, num_add(ctx, known, seen), NUM(2));
}

Num least_value(Context *ctx, Num known, Num seen, Probe probe, void *data) {
    for (uint32_t round = 0; num_less(known, seen) && has_fuel(ctx); round++) {
        bool is_open = !num_is_finite(known) && (round > 0 || !num_is_finite(seen));
        uint32_t far_bits = FAR_BITS + (uint32_t)(num_is_finite(seen) ? num_bit_length(seen) : 0);
        Num tried =
            is_open ? num_neg(ctx, num_pow(ctx, NUM(2), far_bits)) : next_try(ctx, known, seen, round);
        Num found = tried;
        if (!probe(ctx, &found, data))
            known = num_add(ctx, tried, NUM(1));
        else if (is_open)
            break;
        else
            seen = found;
        if (!num_is_finite(seen) && 4 * round > LONGEST_GALLOP_BITS)
            break; /* only facts that no point satisfies allow every bound */
    }
    return known;
}
