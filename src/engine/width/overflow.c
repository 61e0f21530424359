/* Seeks an allowed point at which a query overflows a word. Slack is granted only to a query that has one:
 * any other may be known to fit, and then its answer must fit exactly as well. */
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"
#include "engine/solve/solve.h"
#include "engine/width/reach.h"

enum { MOST_FACTS = 512, MOST_MOVED_ALONE = 6, LONGEST_SHORT_MOVE = 28, SOLVER_SHARE = 24 };

/* How a symbol leaves its example value. Scaling keeps ratios and divisibility; shifting keeps residues. */
typedef enum { MOVE_BY_SCALING, MOVE_BY_SHIFTING, MOVE_DOWN, MOVE_COUNT } Move;

/* The premises that are not tied to the query hold at some point whatever these symbols do, or else there is
 * no point and any answer is right. */
typedef struct {
    Context *ctx;
    Exprs queries; /* in the declared symbols */
    Region region;
    Point example;
    Num far;
    int bits;
} Search;

/* A sample that meets the facts, or else a point from the solver. */
static Point example_point(Context *ctx, const Region *region) {
    int point = 0;
    while (point + 1 < SAMPLE_COUNT && !is_sample_kept(ctx, point))
        point++;
    bool is_allowed = go_to_sample(ctx, region->symbols, point) && is_sample_kept(ctx, point);
    int64_t spared = grant_fuel(ctx, ctx->fuel / SOLVER_SHARE);
    Inquiry *inquiry = is_allowed ? NULL : open_inquiry(ctx, all_of(ctx, region->premises), MOST_FACTS);
    if (inquiry)
        (void)inquire(inquiry, expr_bool(ctx, true));
    (void)return_fuel(ctx, spared);
    return save_point(ctx, region->symbols);
}

static Num moved(Search *search, Num example, Move move) {
    Context *ctx = search->ctx;
    if (move == MOVE_BY_SCALING)
        return num_mul(ctx, num_max(example, NUM(1)), search->far);
    return (move == MOVE_DOWN ? num_sub : num_add)(ctx, example, search->far);
}

/* A symbol that moves goes as far as its range allows, and a free loop variable to its last step. */
static void place_symbol(Search *search, Expr *symbol, Num value, bool moves, Move move) {
    Range range = range_at_point(search->ctx, symbol);
    if (moves || (is_loop_symbol(symbol) && !symbol->symbol->mentions))
        value = moved(search, value, move);
    if (!table_of(symbol))
        symbol->symbol->trial_value = num_max(num_min(value, range.hi), range.lo);
}

static int bits_passed_by(Context *ctx, Range seen) {
    size_t length = num_bit_length(num_max(seen.hi, num_sub(ctx, NUM(-1), seen.lo)));
    return length >= 64 ? 64 : length >= 32 ? 32 : 0;
}

/* Moves `only`, or with NULL every symbol. */
static void try_point(Search *search, const Expr *only, Move move) {
    Context *ctx = search->ctx;
    Exprs symbols = search->region.symbols;
    for (uint32_t i = 0; i < symbols.count; i++)
        place_symbol(search, symbols.items[i], search->example.values[i], !only || only == symbols.items[i],
                     move);
    Range seen = {NUM(0), NUM(0)};
    bool is_defined = is_in_region(ctx, &search->region);
    for (size_t i = 0; i < search->queries.count && is_defined; i++)
        is_defined = trace_at_point(ctx, search->queries.items[i], &seen);
    int bits = is_defined ? bits_passed_by(ctx, seen) : 0;
    search->bits = bits > search->bits ? bits : search->bits;
}

static bool try_points(Context *ctx, void *data) {
    Search *search = data;
    Exprs symbols = search->region.symbols;
    search->example = example_point(ctx, &search->region);
    /* At first past 64 bits, and by a multiple of the usual divisors. Facts may stop the sizes short of that.
     */
    search->far = num_mul(ctx, NUM(INT64_C(1) << 52), NUM(81 * 25 * 49 * 11 * 13));
    for (int shift = LONGEST_SHORT_MOVE; shift > 0 && search->bits == 0; shift -= 2) {
        for (uint32_t i = 0; i <= symbols.count && i <= MOST_MOVED_ALONE; i++)
            for (Move move = 0; move < MOVE_COUNT && search->bits < 64; move++)
                try_point(search, i ? symbols.items[i - 1] : NULL, move);
        if (!search->region.has_fact)
            break;
        search->far = NUM(INT64_C(1) << shift);
    }
    return true;
}

/* Counting takes no memory, which gathering the premises would for each new guard. */
static bool has_few_facts(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    int count = 0;
    for (const Mention *mention = symbol->symbol->mentions; mention && count <= MOST_FACTS;
         mention = mention->next)
        count++;
    return count <= MOST_FACTS;
}

/* It has no upper end, and bears only on loops that are never empty and that nothing else bears on. */
static bool is_free_size(const Expr *expr) {
    if (!is_size_symbol(expr) || expr->symbol->definition ||
        num_is_finite(expr->symbol->declaration->range.hi))
        return false;
    for (const Mention *mention = expr->symbol->mentions; mention; mention = mention->next) {
        const Expr *loop = is_declaration(mention->premise) ? mention->premise.expr : NULL;
        if (!loop || !is_loop_symbol(loop) || loop->symbol->mentions ||
            num_sign(loop->symbol->declaration->least_extent) <= 0)
            return false;
    }
    return true;
}

/* A query that is defined everywhere, and evaluates a size that can be anything, needs no search. */
static bool evaluates_a_free_size(Context *ctx, Expr *const *queries, size_t count) {
    Exprs parts = subexpressions_of(ctx, (Exprs){(Expr **)queries, .count = (uint32_t)count});
    bool has_free_size = false;
    for (uint32_t i = 0; i < parts.count; i++) {
        const Expr *part = parts.items[i];
        if (part->has_lazy || part->has_local || (part->kind == SV_SYMBOL && part->symbol->definition) ||
            (has_trait(part->kind, IS_PARTIAL) &&
             (!expr_is_division(part) || num_sign(plain_interval(ctx, part->operands[1]).lo) <= 0)))
            return false;
        has_free_size = has_free_size || is_free_size(part);
    }
    return has_free_size;
}

int bits_overflowed_by(Context *ctx, Expr *const *queries, size_t count) {
    if (evaluates_a_free_size(ctx, queries, count))
        return 64;
    Search search = {.ctx = ctx};
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(ctx, search.queries, in_declared_symbols(ctx, queries[i]));
        if (expr_find_symbol_failing(ctx, search.queries.items[i], has_few_facts) ||
            !region_take(ctx, &search.region, search.queries.items[i], MOST_FACTS))
            return 0;
    }
    region_sort(ctx, &search.region);
    (void)holds_within_limits(ctx, try_points, &search);
    return search.bits;
}
