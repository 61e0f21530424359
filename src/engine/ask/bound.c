/* Constant bounds: from the quick prover, and then from the solver. */
#include "core/bisect.h"
#include "core/walk.h"
#include "engine/ask/methods.h"
#include "engine/facts/samples.h"
#include "engine/rewrite/write.h"

enum { NONLINEAR_SHARE = 24, MOST_SYMBOLS_TIGHTENED = 8 };

typedef struct {
    Inquiry *inquiry;
    Expr *number;
} Descent;

static bool may_go_down_to(Context *ctx, Num *most, void *data) {
    const Descent *descent = data;
    Solvability outcome =
        inquire(descent->inquiry, expr_binary(ctx, SV_LE, descent->number, expr_int(ctx, *most)));
    Num value;
    if (outcome == HAS_POINT && evaluate_at_point(ctx, descent->number, &value))
        *most = num_min(*most, value);
    return outcome != NO_POINT;
}

static Range solved_range(Context *ctx, Expr *number, Range range) {
    Poly *p = normalise(ctx, number);
    Range seen = samples_range(ctx, p);
    bool is_exact = range_is_within(range, seen) || is_sum_of_free_symbols(p);
    Inquiry *inquiry = is_exact ? NULL : open_inquiry(ctx, number, MANY_PREMISES);
    if (!inquiry)
        return range;
    number = in_declared_symbols(ctx, write_number(ctx, p));
    inquiry_prepare(inquiry, number);
    Num ends[] = {range.lo, num_neg(ctx, range.hi)};
    for (int side = 0; side < 2; side++) {
        int64_t spared = grant_fuel(ctx, ctx->fuel / (is_nonlinear(inquiry) ? NONLINEAR_SHARE : 2));
        Descent descent = {inquiry, side ? expr_unary(ctx, SV_NEG, number) : number};
        ends[side] =
            least_value(ctx, ends[side], side ? num_neg(ctx, seen.hi) : seen.lo, may_go_down_to, &descent);
        ctx->is_held_back |= return_fuel(ctx, spared);
    }
    Range exact = {ends[0], num_neg(ctx, ends[1])};
    return range_is_empty(exact) ? range : exact;
}

bool learn_tight_ranges(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, in_declared_symbols(ctx, expr), &symbols);
    Stamp before = engine_of(ctx)->facts.stamp;
    for (uint32_t i = 0; i < symbols.count && symbols.count <= MOST_SYMBOLS_TIGHTENED; i++) {
        Expr *symbol = symbols.items[i];
        Poly *p = normalise(ctx, symbol);
        Range known = range_of(ctx, p);
        Inquiry *inquiry =
            symbol->symbol->mentions && !table_of(symbol) ? open_inquiry(ctx, symbol, NEAR_PREMISES) : NULL;
        Range range = inquiry && !is_nonlinear(inquiry) ? solved_range(ctx, symbol, known) : known;
        if (num_less(known.lo, range.lo))
            (void)learn_nonnegative(ctx, poly_shift(ctx, p, num_neg(ctx, range.lo)));
        if (num_less(range.hi, known.hi))
            (void)learn_nonnegative(ctx, poly_affine(ctx, NUM(-1), p, range.hi));
    }
    return engine_of(ctx)->facts.stamp != before;
}

static Range known_range(Context *ctx, Expr *part, Range by_operands) {
    Range range = range_intersect(by_operands, range_of(ctx, normalise(ctx, part)));
    return range_is_empty(range) ? by_operands : range;
}

/* Joining digits can hide a range that the terms show as they are written. */
static Range quick_range(Context *ctx, Expr *number) {
    Poly *p = improve(ctx, number);
    FactState mark = facts_open_case(ctx);
    Range written = number->has_lazy ? RANGE_ALL : interval_of(ctx, &(Table){0}, number, known_range);
    facts_restore(ctx, mark);
    return proved_range(ctx, p, written);
}

Range bound(Context *ctx, Expr *number, Effort effort) {
    Range range = quick_range(ctx, number);
    if (effort == FOR_A_RULE)
        return range;
    bool has_products = normalise(ctx, number)->kinds & ~KIND_BIT(ATOM_SYMBOL);
    FactState mark = facts_open_case(ctx);
    if (effort >= FOR_A_PROOF && has_products &&
        !range_is_within(range, samples_range(ctx, normalise(ctx, number))) &&
        learn_tight_ranges(ctx, number))
        range = proved_range(ctx, normalise(ctx, number), range);
    range = solved_range(ctx, number, range);
    facts_restore(ctx, mark);
    return range;
}
