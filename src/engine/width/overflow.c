/* Seeks an allowed point at which a query overflows a word. Slack is granted only to a query that has one:
 * any other may be known to fit, and then its answer must fit exactly as well. */
#include "core/walk.h"
#include "engine/facts/scopes.h"
#include "engine/rewrite/rewrite.h"
#include "engine/solve/solve.h"
#include "engine/width/reach.h"

enum { MOST_FACTS = 512, MOST_MOVED_ALONE = 6, LONGEST_SHORT_MOVE = 28, SOLVER_SHARE = 24 };

/* How a symbol leaves its example value. Scaling keeps ratios and divisibility; shifting keeps residues. */
typedef enum { MOVE_BY_SCALING, MOVE_BY_SHIFTING, MOVE_DOWN, MOVE_COUNT } Move;

/* The symbols and facts that are tied to the query. The others hold at some point whatever these do, or else
 * there is no point and any answer is right. */
typedef struct {
    Context *ctx;
    Expr *const *queries;
    size_t query_count;
    WordSet seen;
    Exprs symbols, facts;
    Num *examples; /* of the symbols */
    Num far;
    int bits;
} Search;

static void take_symbols_of(Search *search, Expr *expr) {
    if (expr->kind == SV_INT || !set_add(search->ctx, &search->seen, (uintptr_t)expr))
        return;
    for (uint32_t i = 0; i < expr->count; i++)
        take_symbols_of(search, expr->operands[i]);
    if (expr->kind != SV_SYMBOL)
        return;
    if (is_loop_symbol(expr))
        take_symbols_of(search, expr->symbol->declaration->extent);
    if (expr->symbol->definition)
        take_symbols_of(search, expr->symbol->definition);
    if (table_of(expr))
        take_symbols_of(search, table_of(expr)->existence);
    VEC_PUSH(search->ctx, search->symbols, expr); /* after those that its value depends on */
}

/* Saves taking hundreds of facts only to give up. */
static bool has_too_many_facts(const Expr *symbol) {
    uint32_t count = 0;
    for (const Mention *mention = symbol->symbol->mentions; mention && count <= MOST_FACTS;
         mention = mention->next)
        count += fact_of(mention->premise) != NULL;
    return count > MOST_FACTS;
}

static bool take_tied_premises(Search *search) {
    WordSet taken = {0};
    for (uint32_t i = 0; i < search->symbols.count; i++) {
        if (has_too_many_facts(search->symbols.items[i]))
            return false;
        for (const Mention *mention = search->symbols.items[i]->symbol->mentions; mention;
             mention = mention->next) {
            if (taken.used > MOST_FACTS)
                return false;
            Expr *premise = mention->premise.expr;
            if (!premise || !set_add(search->ctx, &taken, (uintptr_t)premise))
                continue;
            take_symbols_of(search, premise);
            if (fact_of(mention->premise))
                VEC_PUSH(search->ctx, search->facts, premise);
        }
    }
    return true;
}

static Num trial_value(Context *ctx, Expr *symbol, const void *unused) {
    (void)ctx;
    (void)unused;
    return symbol->symbol->trial_value;
}

/* A sample that meets the facts, or else a point from the solver. */
static void choose_examples(Search *search) {
    Context *ctx = search->ctx;
    int point = 0;
    while (point + 1 < SAMPLE_COUNT && !is_sample_kept(ctx, point))
        point++;
    search->examples = NEW_ARRAY(ctx, Num, search->symbols.count);
    for (uint32_t i = 0; i < search->symbols.count; i++) {
        Symbol *symbol = search->symbols.items[i]->symbol;
        int64_t sample = symbol->definition ? SAMPLE_UNKNOWN : atom_of_symbol(ctx, symbol)->samples[point];
        search->examples[i] = sample == SAMPLE_UNKNOWN ? NUM(0) : num_from_int64(ctx, sample);
    }
    if (is_sample_kept(ctx, point) || search->facts.count == 0)
        return;
    copy_point(search->symbols, search->examples, false);
    Inquiry *inquiry =
        open_inquiry(ctx, expr_node(ctx, SV_AND, search->facts.items, search->facts.count), NEAR_PREMISES);
    int64_t spared = spare_fuel(ctx, SOLVER_SHARE);
    if (inquiry && inquire(inquiry, expr_bool(ctx, true)) == HAS_POINT)
        copy_point(search->symbols, search->examples, true);
    return_fuel(ctx, spared);
}

static Num moved(Search *search, Num example, Move move) {
    Context *ctx = search->ctx;
    if (move == MOVE_BY_SCALING)
        return num_mul(ctx, num_max(example, NUM(1)), search->far);
    return (move == MOVE_DOWN ? num_sub : num_add)(ctx, example, search->far);
}

/* A symbol that moves goes as far as its range allows, and a loop variable to its last step. False if it has
 * no value there. */
static bool place_symbol(Search *search, Expr *expr, Num value, bool moves, Move move) {
    Context *ctx = search->ctx;
    Symbol *symbol = expr->symbol;
    if (symbol->definition)
        return expr_evaluate(ctx, symbol->definition, trial_value, NULL, &symbol->trial_value);
    Atom *atom = atom_of_symbol(ctx, symbol);
    Range range = symbol->declaration ? symbol->declaration->range : RANGE_ALL;
    if (is_loop_symbol(expr)) {
        if (!expr_evaluate(ctx, symbol->declaration->extent, trial_value, NULL, &range.hi))
            return false;
        range.hi = num_sub(ctx, range.hi, NUM(1));
    }
    Range known = range_of_atom(ctx, atom);
    if (moves || (is_loop_symbol(expr) && !symbol->mentions))
        value = num_max(num_min(moved(search, value, move), known.hi), known.lo);
    symbol->trial_value = num_max(num_min(value, range.hi), range.lo);
    return !range_is_empty(range);
}

static int bits_passed_by(Context *ctx, Range seen) {
    size_t length = num_bit_length(num_max(seen.hi, num_sub(ctx, NUM(-1), seen.lo)));
    return length >= 64 ? 64 : length >= 32 ? 32 : 0;
}

/* Moves `only`, or with NULL every symbol. */
static void try_point(Search *search, const Expr *only, Move move) {
    Context *ctx = search->ctx;
    for (uint32_t i = 0; i < search->symbols.count; i++)
        if (!place_symbol(search, search->symbols.items[i], search->examples[i],
                          !only || only == search->symbols.items[i], move))
            return;
    Num truth;
    for (uint32_t i = 0; i < search->facts.count; i++)
        if (!expr_evaluate(ctx, search->facts.items[i], trial_value, NULL, &truth) || num_is(truth, 0))
            return;
    Range seen = {NUM(0), NUM(0)};
    for (size_t i = 0; i < search->query_count; i++)
        if (!expr_trace(ctx, search->queries[i], trial_value, NULL, &seen))
            return;
    int bits = bits_passed_by(ctx, seen);
    search->bits = bits > search->bits ? bits : search->bits;
}

static bool try_points(Context *ctx, void *data) {
    Search *search = data;
    choose_examples(search);
    /* At first past 64 bits, and by a multiple of the usual divisors. Facts may stop the sizes short of that.
     */
    search->far = num_mul(ctx, NUM(INT64_C(1) << 52), NUM(81 * 25 * 49 * 11 * 13));
    for (int shift = LONGEST_SHORT_MOVE; shift > 0 && search->bits == 0; shift -= 2) {
        for (uint32_t i = 0; i <= search->symbols.count && i <= MOST_MOVED_ALONE; i++)
            for (Move move = 0; move < MOVE_COUNT && search->bits < 64; move++)
                try_point(search, i ? search->symbols.items[i - 1] : NULL, move);
        if (search->facts.count == 0)
            break;
        search->far = NUM(INT64_C(1) << shift);
    }
    return true;
}

int bits_overflowed_by(Context *ctx, Expr *const *queries, size_t count) {
    Search search = {.ctx = ctx, .queries = queries, .query_count = count};
    for (size_t i = 0; i < count; i++)
        take_symbols_of(&search, queries[i]);
    if (take_tied_premises(&search))
        (void)holds_within_limits(ctx, try_points, &search);
    return search.bits;
}
