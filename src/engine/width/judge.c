/* Judges an answer against the reach of its query: one verdict for each value on the way, as it is written.
 */
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"
#include "engine/width/reach.h"

enum { LARGEST_GLANCED = 4096, DEEPEST_CASE = 12, LONGEST_PROVED_CHAIN = 32 };

/* The least number of a word has no negation in it, so a magnitude must stay a little below the reach. */
#define MOST_HELD_LOAD 0.999

/* What is known of one value. */
typedef struct {
    Range range;
    bool is_held; /* every word that holds the query's values holds this one */
    double load;  /* its magnitude is at most so many times the reach */
} Height;

#define UNKNOWN_HEIGHT ((Height){RANGE_ALL, false, INFINITY})

typedef struct {
    Context *ctx;
    Reach *reach;
    Stamp visit;
    const Expr *step_count; /* of fused loops, whose constant extents are sizes too */
} Judge;

/* ---- By intervals alone ---- */

static bool glance(Context *ctx, Expr *expr, Range word, Range *range) {
    if (expr->kind == SV_SYMBOL)
        *range = expr->symbol->definition ? range_of(ctx, normalise(ctx, expr))
                                          : range_of_atom(ctx, atom_of_symbol(ctx, expr->symbol));
    else
        *range = expr->kind == SV_INT ? (Range){expr->value, expr->value} : (Range){NUM(0), NUM(1)};
    for (uint32_t i = 0; i < expr->count; i++) {
        Range next;
        if (!glance(ctx, expr->operands[i], word, &next))
            return false;
        bool is_first = expr->count > 1 && i <= (expr->kind == SV_WHERE);
        if (expr->kind == SV_MOD && i > 0 && num_equal(range->lo, word.lo))
            return false; /* its quotient by -1 would not fit */
        *range = is_first ? next : short_interval(ctx, expr->kind, i ? *range : next, next);
        if (!range_is_within(*range, word))
            return false;
    }
    return range_is_within(*range, word);
}

/* ---- Heights ---- */

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a < b ? b : a;
}

static bool is_nonnegative(Height height) {
    return num_sign(height.range.lo) >= 0;
}

/* Both describe one value. */
static Height combined(const Judge *judge, Height a, Height b) {
    Range range = range_intersect(a.range, b.range);
    return (Height){range_is_empty(range) ? a.range : range,
                    a.is_held || b.is_held || range_is_within(range, judge->reach->word),
                    lesser(lesser(a.load, b.load), magnitude_of(range) / LEAST_REACH)};
}

static bool is_slack_granted(const Judge *judge, Range range) {
    Reach *reach = judge->reach;
    if (!reach->has_slack)
        return false;
    if (reach->passed_bits < 0)
        reach->passed_bits = bits_overflowed_by(judge->ctx, reach->queries, reach->query_count);
    return reach->passed_bits == 64 ||
           (reach->passed_bits == 32 && range_is_within(range, int64_interval(judge->ctx)));
}

static bool is_acceptable(const Judge *judge, Height height) {
    return height.is_held ||
           (height.load <= judge->reach->most_load && is_slack_granted(judge, height.range));
}

/* The height of an operation, from those of its operands. A unary one has the same operand twice. */
static Height height_of_operation(const Judge *judge, sv_kind kind, Height a, Height b) {
    Height result = {short_interval(judge->ctx, kind, a.range, b.range), false, INFINITY};
    switch (kind) {
    case SV_ADD: {
        bool cancel = (is_nonnegative(a) && num_sign(b.range.hi) <= 0) ||
                      (is_nonnegative(b) && num_sign(a.range.hi) <= 0);
        result.is_held = cancel && a.is_held && b.is_held;
        result.load = cancel ? greater(a.load, b.load) : a.load + b.load;
        break;
    }
    case SV_MUL: result.load = lesser(a.load * magnitude_of(b.range), b.load * magnitude_of(a.range)); break;
    case SV_NEG:
    case SV_ABS:
        result.is_held = a.is_held && is_nonnegative(a);
        result.load = a.load;
        break;
    case SV_FLOORDIV:
        result.is_held = a.is_held && (is_nonnegative(a) || is_nonnegative(b));
        result.load = num_is_small(b.range.lo) && num_less(NUM(1), b.range.lo)
                          ? a.load / as_double(b.range.lo) + 1.0 / LEAST_REACH
                          : a.load;
        break;
    case SV_MOD: {
        bool is_below_dividend = is_nonnegative(a) && is_nonnegative(b);
        result.is_held = b.is_held || (is_below_dividend && a.is_held);
        result.load = is_below_dividend ? lesser(a.load, b.load) : b.load;
        break;
    }
    case SV_MIN:
    case SV_MAX:
    case SV_WHERE:
        result.is_held = a.is_held && b.is_held;
        result.load = greater(a.load, b.load);
        break;
    case SV_BIT_AND:
    case SV_BIT_OR:
    case SV_BIT_XOR:
    case SV_BIT_NOT:
    case SV_SHIFT_RIGHT:
    case SV_LOG2:
        result.is_held = a.is_held && b.is_held;
        break; /* they need no bit that their operands lack */
    default: break;
    }
    return combined(judge, result, result);
}

/* From the normal form, with no search. */
static Height height_at_a_glance(const Judge *judge, Expr *expr, Height known) {
    Poly *p = normalise(judge->ctx, expr);
    Height height = combined(judge, known, (Height){range_of(judge->ctx, p), false, INFINITY});
    if (!height.is_held && is_reached(judge->ctx, judge->reach, p))
        height = combined(judge, height, (Height){RANGE_ALL, true, 1});
    /* The query may fit in 64 bits, so slack will take a bound. */
    if (judge->reach->passed_bits == 32 && !range_is_within(height.range, INT32_INTERVAL))
        height.range = proved_range(judge->ctx, p, height.range);
    if (height.load > 1 && expr->kind == SV_SYMBOL && is_named_by_query(judge->ctx, judge->reach, expr))
        height.load = 1;
    return height;
}

static Height height_from_load(double load) {
    return (Height){RANGE_ALL, load <= MOST_HELD_LOAD, load};
}

/* The height of the part of `p` above zero; `most` is a bound of it. */
static Height upper_height(const Judge *judge, Poly *p, Num most) {
    Context *ctx = judge->ctx;
    Reach *reach = judge->reach;
    Height height =
        combined(judge, (Height){{NUM(0), num_max(most, NUM(0))}, false, INFINITY}, UNKNOWN_HEIGHT);
    if (height.is_held)
        return height;
    if (is_below_reach(ctx, reach, p, 1, false))
        return (Height){height.range, true, 1};
    if (shows_at_least(ctx, poly_neg(ctx, p), num_neg(ctx, reach->word.hi), FEW_GOALS))
        return combined(judge, height, (Height){{NUM(0), reach->word.hi}, true, INFINITY});
    if (!reach->has_slack)
        return height;
    Num constant = num_max(p->constant, NUM(1));
    if (!num_less(NUM(LEAST_REACH), constant) &&
        is_below_reach(ctx, reach, poly_shift(ctx, p, num_neg(ctx, constant)), 1, true))
        height.load = 1 + as_double(constant) / LEAST_REACH;
    else if (is_below_reach(ctx, reach, p, 2, true))
        height.load = 2;
    return height;
}

static Height height_by_proof(const Judge *judge, Expr *expr, Height known) {
    Context *ctx = judge->ctx;
    Poly *p = normalise(ctx, expr);
    known = combined(judge, known, height_from_load(load_as_combination(ctx, judge->reach, p)));
    if (is_acceptable(judge, known))
        return known;
    if (!is_nonnegative(known) && shows_nonnegative(ctx, p, FEW_GOALS))
        known.range.lo = num_min(NUM(0), known.range.hi);
    Height above = upper_height(judge, p, known.range.hi);
    Height below = {.is_held = true};
    if (!is_nonnegative(known) && (above.is_held || above.load <= judge->reach->most_load)) {
        /* -1 - p fits where p does, but its magnitude is one less. */
        below =
            upper_height(judge, poly_affine(ctx, NUM(-1), p, NUM(-1)), num_sub(ctx, NUM(-1), known.range.lo));
        below.load += 1.0 / LEAST_REACH;
    }
    Range range = {NUM_MINUS_INFINITY, above.range.hi};
    return combined(judge, known,
                    (Height){range, above.is_held && below.is_held, greater(above.load, below.load)});
}

/* ---- The exception ---- */

static bool uses_open_sizes_once(const Judge *judge, const Expr *expr, bool is_count, WordSet *used) {
    if (expr->kind == SV_SYMBOL)
        return is_size_symbol(expr) && !expr->symbol->definition &&
               !num_is_finite(expr->symbol->declaration->range.hi) &&
               set_add(judge->ctx, used, (uintptr_t)expr);
    for (uint32_t i = 0; i < expr->count; i++)
        if ((expr->kind == SV_MUL && expr->operands[i]->kind == SV_INT && !is_count) ||
            !uses_open_sizes_once(judge, expr->operands[i], is_count && expr->kind == SV_MUL, used))
            return false;
    return expr->kind != SV_POW && expr->kind != SV_POW2 && expr->kind != SV_SHIFT_LEFT;
}

/* A product of sizes that have no upper end, none used twice, counts as the number of elements of a tensor.
 */
static bool is_element_count(const Judge *judge, Expr *expr, Range range) {
    WordSet used = {0};
    return expr->kind == SV_MUL && expr->size <= LARGEST_GLANCED && judge->reach->has_slack &&
           uses_open_sizes_once(judge, expr, expr == judge->step_count, &used) && used.used > 0 &&
           is_slack_granted(judge, range);
}

/* ---- Walking the answer ---- */

static bool judge_value(Judge *judge, Expr *expr, Height *height);

static bool is_settled(const Judge *judge, Expr *expr, Height *height) {
    if (is_acceptable(judge, *height) || is_element_count(judge, expr, height->range))
        return true;
    *height = height_by_proof(judge, expr, *height);
    return is_acceptable(judge, *height);
}

/* The operands from `first` on cannot take a sum or a product towards zero. */
static uint32_t start_of_rising_operands(Context *ctx, const Expr *chain) {
    uint32_t first = chain->count;
    while (first > 0 && shows_at_least(ctx, normalise(ctx, chain->operands[first - 1]),
                                       NUM(chain->kind == SV_MUL), FEW_GOALS))
        first--;
    return first;
}

/* What the height of a whole says of a part that lies between it and zero. */
static Height height_of_part(Height whole) {
    return (Height){range_union(whole.range, (Range){NUM(0), NUM(0)}), whole.is_held, whole.load};
}

static bool judge_operand_of_chain(Judge *judge, Expr *chain, uint32_t index, Height *height) {
    Expr *operand = computed_operand(chain, index);
    if (operand == chain->operands[index])
        return judge_value(judge, operand, height);
    *height = UNKNOWN_HEIGHT;
    if (!judge_value(judge, operand, height))
        return false;
    *height = height_of_operation(judge, SV_NEG, *height, *height);
    return true;
}

/* A sum or a product is taken from the left. `height` is what is known of the whole. */
static bool judge_chain(Judge *judge, Expr *chain, Height *height) {
    Context *ctx = judge->ctx;
    uint32_t rising = start_of_rising_operands(ctx, chain);
    if (rising < chain->count && !is_element_count(judge, chain, height->range))
        (void)is_settled(judge, chain, height);
    Height part = rising == 0 ? height_of_part(*height) : UNKNOWN_HEIGHT;
    Height any_partial = part;
    if (rising > 0 && chain->kind == SV_ADD && chain->count > 2)
        any_partial = height_from_load(load_of_partial_sums(ctx, judge->reach, chain));
    Height partial = any_partial;
    if (!judge_value(judge, chain->operands[0], &partial))
        return false;
    for (uint32_t count = 2; count <= chain->count; count++) {
        Height next = part;
        if (!judge_operand_of_chain(judge, chain, count - 1, &next))
            return false;
        partial = combined(judge, height_of_operation(judge, chain->kind, partial, next),
                           count < chain->count ? any_partial : part);
        if (count >= rising && (chain->kind == SV_MUL || is_nonnegative(partial)))
            partial = combined(judge, partial, height_of_part(*height));
        if (count == chain->count || is_acceptable(judge, partial))
            continue;
        if (count > LONGEST_PROVED_CHAIN)
            return false;
        Expr *prefix = expr_node(ctx, chain->kind, chain->operands, count);
        partial = height_at_a_glance(judge, prefix, partial);
        if (!is_settled(judge, prefix, &partial))
            return false;
    }
    *height = combined(judge, *height, partial);
    return true;
}

/* Takes a condition as a fact for the operands that it leads to. False if they are never reached. */
static bool enter_case(Judge *judge, Poly *condition) {
    Context *ctx = judge->ctx;
    judge->visit = fresh_stamp(ctx);
    return engine_of(ctx)->facts.case_depth > DEEPEST_CASE || assume_condition(ctx, condition);
}

static bool judge_arm(Judge judge, Expr *arm, Poly *condition, Height *height) {
    FactState mark = facts_open_case(judge.ctx);
    bool is_chosen = enter_case(&judge, condition);
    bool is_within = !is_chosen || judge_value(&judge, arm, height);
    facts_restore(judge.ctx, mark);
    if (!is_chosen)
        *height = (Height){{NUM(0), NUM(0)}, true, 0};
    return is_within;
}

static bool judge_where(Judge *judge, Expr *where, Height *height) {
    Poly *condition = normalise(judge->ctx, where->operands[0]);
    Height then = *height;
    Height otherwise = *height;
    if (!judge_value(judge, where->operands[0], &UNKNOWN_HEIGHT) ||
        !judge_arm(*judge, where->operands[1], condition, &then) ||
        !judge_arm(*judge, where->operands[2], poly_not(judge->ctx, condition), &otherwise))
        return false;
    *height = combined(judge, *height, height_of_operation(judge, SV_WHERE, then, otherwise));
    return is_settled(judge, where, height);
}

static bool judge_connective(Judge judge, Expr *connective) {
    Context *ctx = judge.ctx;
    FactState mark = facts_open_case(ctx);
    bool is_within = true;
    for (uint32_t i = 0; is_within && i < connective->count; i++) {
        Height truth = UNKNOWN_HEIGHT;
        is_within = judge_value(&judge, connective->operands[i], &truth);
        Poly *condition = normalise(ctx, connective->operands[i]);
        if (i + 1 < connective->count &&
            !enter_case(&judge, connective->kind == SV_AND ? condition : poly_not(ctx, condition)))
            break;
    }
    facts_restore(ctx, mark);
    return is_within;
}

static bool judge_operands(Judge *judge, Expr *expr, Height *height) {
    Height first = UNKNOWN_HEIGHT;
    if (!judge_value(judge, expr->operands[0], &first))
        return false;
    Height result = expr->count == 1 ? height_of_operation(judge, expr->kind, first, first) : first;
    for (uint32_t i = 1; i < expr->count; i++) {
        Height next = UNKNOWN_HEIGHT;
        if (!judge_value(judge, expr->operands[i], &next))
            return false;
        /* A remainder takes the quotient too, which outgrows the dividend in INT32_MIN // -1. */
        if (expr->kind == SV_MOD && !is_nonnegative(first) && !is_nonnegative(next) &&
            !judge_value(judge, expr_node(judge->ctx, SV_FLOORDIV, expr->operands, 2), &UNKNOWN_HEIGHT))
            return false;
        result = height_of_operation(judge, expr->kind, result, next);
    }
    *height = combined(judge, *height, result);
    return true;
}

static bool judge_new_value(Judge *judge, Expr *expr, Height *height) {
    if (expr->kind == SV_WHERE)
        return judge_where(judge, expr, height);
    if (expr->kind == SV_AND || expr->kind == SV_OR)
        return judge_connective(*judge, expr);
    bool is_chain = expr->kind == SV_ADD || expr->kind == SV_MUL;
    if (expr->count > 0 && !(is_chain ? judge_chain : judge_operands)(judge, expr, height))
        return false;
    return is_settled(judge, expr, height);
}

/* Whether every value on the way to `expr` is acceptable. `height` is what is known of it, before and after.
 */
static bool judge_value(Judge *judge, Expr *expr, Height *height) {
    Context *ctx = judge->ctx;
    if (expr->visit == judge->visit) {
        *height = combined(judge, *height, *(const Height *)expr->note);
        return true;
    }
    if (ctx->fuel-- <= 0)
        return false;
    *height = expr_is_condition(expr) ? (Height){{NUM(0), NUM(1)}, true, 0}
                                      : height_at_a_glance(judge, expr, *height);
    if (expr->count == 0 ? height->is_held : is_reached(ctx, judge->reach, expr))
        return true;
    if (!judge_new_value(judge, expr, height))
        return false;
    Height *note = arena_alloc(ctx, sizeof *note);
    *note = *height;
    expr->note = note;
    expr->visit = judge->visit;
    return true;
}

typedef struct {
    Reach *reach;
    Expr *expr;
    Poly *p; /* if `expr` is still to be written */
    bool equals_query, is_extent;
} Trial;

static bool run_trial(Context *ctx, void *data) {
    const Trial *trial = data;
    Expr *expr = trial->expr;
    if (!expr)
        expr = write_in_style(ctx, trial->p, trial->p->kinds & CONDITION_KINDS, (Style){0}).expr;
    Range range;
    if (expr->size <= LARGEST_GLANCED && glance(ctx, expr, trial->reach->word, &range))
        return true;
    Judge judge = {ctx, trial->reach, fresh_stamp(ctx), trial->is_extent ? expr : NULL};
    Height height = trial->equals_query ? (Height){RANGE_ALL, true, 1} : UNKNOWN_HEIGHT;
    if (!judge_value(&judge, expr, &height))
        return false;
    return !trial->is_extent || height.is_held || is_element_count(&judge, expr, height.range) ||
           is_below_reach(ctx, trial->reach, poly_shift(ctx, normalise(ctx, expr), NUM(-1)), 1, true);
}

/* A trial is no part of the answer: it fires no rule for an explanation, and in its case a
 * divisor of zero is no error. */
static bool passes(Context *ctx, Trial trial) {
    if (!num_is_finite(trial.reach->word.hi))
        return true;
    FactState mark = facts_open_case(ctx);
    engine_of(ctx)->facts.reach = NULL;
    engine_of(ctx)->facts.firings = NULL;
    bool is_within = holds_within_limits(ctx, run_trial, &trial);
    facts_restore(ctx, mark);
    return is_within;
}

bool is_within_reach(Context *ctx, Reach *reach, Expr *expr, bool equals_query) {
    return passes(ctx, (Trial){.reach = reach, .expr = expr, .equals_query = equals_query});
}

bool is_extent_within_reach(Context *ctx, Reach *reach, Expr *extent) {
    return passes(ctx, (Trial){.reach = reach, .expr = extent, .is_extent = true});
}

bool is_poly_within_reach(Context *ctx, Reach *reach, Poly *p) {
    enum { UNTRIED, WITHIN, BEYOND };
    int *verdict = engine_of(ctx)->facts.stamp == reach->held_at
                       ? NOTE_FOR(ctx, &reach->verdicts, p, NULL, int)
                       : &(int){UNTRIED};
    if (*verdict == UNTRIED)
        *verdict = passes(ctx, (Trial){.reach = reach, .p = p, .equals_query = true}) ? WITHIN : BEYOND;
    return *verdict == WITHIN;
}
