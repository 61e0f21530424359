/* Judges an answer against the reach of its query: one verdict for each value on the way, as it is written.
 */
#include "core/walk.h"
#include "engine/points/points.h"
#include "engine/rewrite/rewrite.h"
#include "engine/width/reach.h"

enum { LARGEST_GLANCED = 4096, DEEPEST_CASE = 12, LONGEST_PROVED_CHAIN = 32, LONGEST_TRIED_EXACTLY = 2 };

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
    bool searches;
    const Expr *step_count; /* of fused loops, whose constant extents are sizes too */
} Judge;

/* ---- Heights ---- */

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

/* Facts that bound a value mostly keep the query in its word too, and then the search for slack is in vain.
 */
static bool is_likely_acceptable(const Judge *judge, Height height) {
    return height.is_held || ((judge->reach->passed_bits >= 0 || !num_is_finite(height.range.hi)) &&
                              is_acceptable(judge, height));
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

/* ---- By intervals alone ---- */

typedef struct {
    Height height;
    bool is_within; /* so is every value on the way to it */
    bool has_loop;
    Poly *value; /* once needed */
} Note;

static Note *new_note(const Judge *judge, Expr *expr);

static inline Note *note_of(const Judge *judge, Expr *expr) {
    return expr->visit == judge->visit ? (Note *)expr->note : new_note(judge, expr);
}

static void describe_symbol(Context *ctx, Expr *symbol, Note *note) {
    Poly *value = symbol->symbol->definition ? normalise(ctx, symbol) : NULL;
    Atom *atom = value ? NULL : atom_of_symbol(ctx, symbol->symbol);
    note->height.range = value ? range_of(ctx, value) : range_of_atom(ctx, atom);
    note->has_loop = (value ? value->contents : atom->contents) & HAS_LOOP;
}

static void describe_operation(const Judge *judge, Expr *expr, Note *note) {
    Range word = judge->reach->word;
    Range range = {NUM(0), NUM(1)};
    judge->ctx->fuel -= expr->count / NODES_FOR_A_UNIT;
    for (uint32_t i = 0; i < expr->count; i++) {
        Expr *operand = expr->operands[i];
        const Note *below = operand->kind == SV_INT ? NULL : note_of(judge, operand);
        Range next = below ? below->height.range : (Range){operand->value, operand->value};
        note->is_within &= (below ? below->is_within : range_is_within(next, word)) &&
                           (i < 2 || range_is_within(range, word));
        note->has_loop |= below && below->has_loop;
        /* The quotient of the least number by -1 would not fit. */
        note->is_within &= expr->kind != SV_MOD || i == 0 || num_less(word.lo, range.lo);
        bool is_first = expr->count > 1 && i <= (expr->kind == SV_WHERE);
        range = is_first ? next : short_interval(judge->ctx, expr->kind, i ? range : next, next);
    }
    note->height.range = range;
}

static Note *new_note(const Judge *judge, Expr *expr) {
    Note *note = arena_alloc(judge->ctx, sizeof *note);
    *note = (Note){{{expr->value, expr->value}, false, INFINITY}, true, false, NULL};
    if (expr->kind == SV_SYMBOL)
        describe_symbol(judge->ctx, expr, note);
    else if (expr->kind != SV_INT)
        describe_operation(judge, expr, note);
    note->is_within &= range_is_within(note->height.range, judge->reach->word);
    expr->note = note;
    expr->visit = judge->visit;
    return note;
}

/* ---- Comparing with the query ---- */

static Poly *combined_value(Context *ctx, sv_kind kind, Poly *a, Poly *b) {
    return (kind == SV_ADD ? poly_add : poly_mul)(ctx, a, b);
}

/* An answer's sums need no joining, so they are only multiplied out. */
static Poly *value_of(const Judge *judge, Expr *expr) {
    Context *ctx = judge->ctx;
    if ((expr->kind != SV_ADD && expr->kind != SV_MUL && expr->kind != SV_NEG) ||
        expr->count > LONGEST_PROVED_CHAIN)
        return normalise(ctx, expr);
    Note *note = note_of(judge, expr);
    if (!note->value) {
        Poly *value = value_of(judge, expr->operands[0]);
        for (uint32_t i = 1; i < expr->count; i++)
            value = combined_value(ctx, expr->kind, value, value_of(judge, expr->operands[i]));
        note->value = expr->kind == SV_NEG ? poly_neg(ctx, value) : value;
    }
    return note->value;
}

static Height height_from_load(double load) {
    return (Height){RANGE_ALL, load <= MOST_HELD_LOAD, load};
}

/* From its range, and from the values of the query at the same step. */
static Height height_at_a_glance(const Judge *judge, Poly *p, Height known) {
    Context *ctx = judge->ctx;
    Height height = combined(judge, known, (Height){range_of(ctx, p), false, INFINITY});
    if (!height.is_held && (is_value_reached(ctx, judge->reach, p) ||
                            (is_nonnegative(height) && is_below_a_value(ctx, judge->reach, p))))
        return combined(judge, height, (Height){RANGE_ALL, true, 1});
    if (!height.is_held && !is_nonnegative(height) && is_nonnegative_by_ends(ctx, p))
        height.range.lo = num_min(NUM(0), height.range.hi);
    return height;
}

/* The height of the part of `p` above zero; `most` is a bound of it. */
static Height upper_height(const Judge *judge, Poly *p, Num most, bool searches) {
    Context *ctx = judge->ctx;
    Reach *reach = judge->reach;
    Height height =
        combined(judge, (Height){{NUM(0), num_max(most, NUM(0))}, false, INFINITY}, UNKNOWN_HEIGHT);
    if (height.is_held)
        return height;
    if (searches && num_is_finite(most) &&
        shows_at_least(ctx, poly_neg(ctx, p), num_neg(ctx, reach->word.hi), FEW_GOALS))
        return combined(judge, height, (Height){{NUM(0), reach->word.hi}, true, INFINITY});
    if (is_below_reach(ctx, reach, p, 1, false, searches))
        return (Height){height.range, true, 1};
    if (!reach->has_slack)
        return height;
    Num constant = num_max(p->constant, NUM(1));
    if (!num_less(NUM(LEAST_REACH), constant) &&
        is_below_reach(ctx, reach, poly_shift(ctx, p, num_neg(ctx, constant)), 1, true, searches))
        height.load = 1 + as_double(constant) / LEAST_REACH;
    else if (is_below_reach(ctx, reach, p, 2, true, searches))
        height.load = 2;
    return height;
}

static Height height_by_ceilings(const Judge *judge, Poly *p, Height known, bool searches) {
    Context *ctx = judge->ctx;
    Height above = upper_height(judge, p, known.range.hi, searches);
    Height below = {.is_held = true};
    if (!is_nonnegative(known) && (above.is_held || above.load <= judge->reach->most_load)) {
        /* -1 - p fits where p does, but its magnitude is one less. */
        below = upper_height(judge, poly_affine(ctx, NUM(-1), p, NUM(-1)),
                             num_sub(ctx, NUM(-1), known.range.lo), searches);
        below.load += 1.0 / LEAST_REACH;
    }
    Range range = {NUM_MINUS_INFINITY, above.range.hi};
    return combined(judge, known,
                    (Height){range, above.is_held && below.is_held, greater(above.load, below.load)});
}

static Height height_by_proof(const Judge *judge, Poly *p, Height known) {
    Context *ctx = judge->ctx;
    known = combined(judge, known, height_from_load(load_as_combination(ctx, judge->reach, p)));
    if (is_likely_acceptable(judge, known))
        return known;
    if (!is_nonnegative(known) && shows_nonnegative(ctx, p, FEW_GOALS))
        known.range.lo = num_min(NUM(0), known.range.hi);
    /* A search that fails is dear, so for a long sum with slack it seeks the weakest bound that will do. */
    if (p->count > LONGEST_TRIED_EXACTLY && !num_is_finite(known.range.hi) &&
        is_slack_granted(judge, known.range)) {
        bool is_within =
            is_below_reach(ctx, judge->reach, p, 2, true, true) &&
            (is_nonnegative(known) || is_below_reach(ctx, judge->reach, poly_neg(ctx, p), 2, true, true));
        return combined(judge, known, height_from_load(is_within ? 2 : INFINITY));
    }
    return height_by_ceilings(judge, p, known, true);
}

/* ---- The exception ---- */

static bool uses_open_sizes_once(const Judge *judge, const Expr *expr, bool is_count, WordSet *used) {
    if (expr->kind == SV_SYMBOL)
        return is_size_symbol(expr) && !expr->symbol->definition &&
               !num_is_finite(expr->symbol->declaration->range.hi) &&
               !num_less(expr->symbol->declaration->range.lo, NUM(0)) &&
               set_add(judge->ctx, used, (uintptr_t)expr);
    for (uint32_t i = 0; i < expr->count; i++)
        if ((expr->kind == SV_MUL && expr->operands[i]->kind == SV_INT && !is_count) ||
            !uses_open_sizes_once(judge, expr->operands[i], is_count && expr->kind == SV_MUL, used))
            return false;
    return expr->kind != SV_POW && expr->kind != SV_EXP2 && expr->kind != SV_SHIFT_LEFT;
}

/* A product of natural sizes that have no upper end, none used twice, counts as the number of elements of a
 * tensor. */
static bool is_element_count(const Judge *judge, Expr *expr, uint32_t count, Range range) {
    if (expr->kind != SV_MUL || expr->size > LARGEST_GLANCED || !judge->reach->has_slack)
        return false;
    WordSet used = {0};
    expr = expr_node(judge->ctx, SV_MUL, expr->operands, count);
    return uses_open_sizes_once(judge, expr, expr == judge->step_count, &used) && used.used > 0 &&
           is_slack_granted(judge, range);
}

/* ---- Walking the answer ---- */

static bool judge_value(Judge *judge, Expr *expr, Height *height);

static Height proved_height(const Judge *judge, Poly *normal, Height known) {
    Context *ctx = judge->ctx;
    Height **proved = NOTE_FOR(ctx, &reached_values(ctx, judge->reach)->heights, normal, NULL, Height *);
    if (!*proved) {
        Height *found = NEW(ctx, Height);
        *found = height_at_a_glance(judge, normal, known);
        *found = found->is_held ? *found : height_by_proof(judge, normal, *found);
        *proved = found;
    }
    return combined(judge, known, **proved);
}

/* The facts often bound the factors of a product, and not what they multiply out to. */
static Range proved_range_by_factors(Context *ctx, Expr *expr, Range known) {
    Range product = expr->kind == SV_MUL ? (Range){NUM(1), NUM(1)} : RANGE_ALL;
    for (uint32_t i = 0; expr->kind == SV_MUL && i < expr->count; i++)
        product = short_interval(ctx, SV_MUL, product,
                                 proved_range(ctx, normalise(ctx, expr->operands[i]), RANGE_ALL));
    return range_is_within(product, int64_interval(ctx)) ? product
                                                         : proved_range(ctx, normalise(ctx, expr), known);
}

static bool is_settled_by_search(const Judge *judge, Expr *expr, Height *height) {
    Poly *normal = normalise(judge->ctx, expr);
    *height = proved_height(judge, normal, *height);
    if (is_acceptable(judge, *height) || is_element_count(judge, expr, expr->count, height->range))
        return true;
    if (judge->reach->passed_bits != 32)
        return false;
    /* The query may fit in 64 bits, so slack takes a bound. */
    *height = combined(judge, *height,
                       (Height){proved_range_by_factors(judge->ctx, expr, height->range), false, INFINITY});
    return is_acceptable(judge, *height) || is_element_count(judge, expr, expr->count, height->range);
}

/* For the first `count` operands of `expr`, whose value is `p`. The cheaper tests come first. */
static bool is_value_settled(const Judge *judge, Expr *expr, uint32_t count, Poly *p, Height *height) {
    *height = height_at_a_glance(judge, p, *height);
    if (height->is_held || (judge->reach->passed_bits > 0 && is_acceptable(judge, *height)))
        return true;
    bool is_open_size = !(p->contents & (HAS_LOOP | HAS_INT)) && !num_is_finite(height->range.hi);
    if (is_open_size && is_element_count(judge, expr, count, height->range))
        return true;
    *height = height_by_ceilings(judge, p, *height, false);
    if (is_likely_acceptable(judge, *height))
        return true;
    return judge->searches &&
           is_settled_by_search(
               judge, count < expr->count ? expr_node(judge->ctx, expr->kind, expr->operands, count) : expr,
               height);
}

static bool is_settled(const Judge *judge, Expr *expr, Height *height) {
    if (!height->is_held && height->load > 1 && expr->kind == SV_SYMBOL && judge->reach->has_slack &&
        is_named_by_query(judge->ctx, judge->reach, expr))
        height->load = 1;
    return height->is_held || is_value_settled(judge, expr, expr->count, value_of(judge, expr), height);
}

/* Whether the operand cannot take a sum or a product towards zero. An index that starts at 0 mostly does. */
static bool is_rising(const Judge *judge, const Expr *chain, Expr *operand) {
    Num least = NUM(chain->kind == SV_MUL);
    const Note *note = note_of(judge, operand);
    Range range = note->height.range;
    if (!num_less(range.lo, least) || num_sign(range.hi) <= 0 || (num_is(range.lo, 0) && note->has_loop))
        return !num_less(range.lo, least);
    return shows_at_least(judge->ctx, value_of(judge, operand), least, FEW_GOALS);
}

/* The operands from the result on are all rising. */
static uint32_t start_of_rising(const Judge *judge, const Expr *chain, uint32_t end) {
    while (end > 0 && is_rising(judge, chain, chain->operands[end - 1]))
        end--;
    return end;
}

/* What the height of a whole says of a part that lies between it and zero. */
static Height height_of_part(Height whole) {
    return (Height){range_union(whole.range, (Range){NUM(0), NUM(0)}), whole.is_held, whole.load};
}

/* What the height of a whole sum or product says of its operands and its partial results. */
typedef struct {
    Expr *expr;
    uint32_t rising; /* the operands from here on are all rising */
    uint32_t index;  /* of a product: the one factor that may be 0, if that is how it is; or its count */
    Height part;     /* of what lies between the whole and zero */
    Height any_partial;
    Poly *value; /* of the first `summed` operands */
    uint32_t summed;
} Chain;

static Chain chain_of(const Judge *judge, Expr *expr, Height *height) {
    Chain chain = {expr, start_of_rising(judge, expr, expr->count), expr->count,
                   .any_partial = UNKNOWN_HEIGHT};
    if (expr->kind == SV_MUL && chain.rising > 0 && start_of_rising(judge, expr, chain.rising - 1) == 0)
        chain.index = chain.rising - 1;
    if ((chain.rising < expr->count || chain.index < expr->count) && !height->is_held &&
        (note_of(judge, expr)->has_loop || !is_element_count(judge, expr, expr->count, height->range)))
        (void)is_settled(judge, expr, height);
    chain.part = height_of_part(*height);
    if (chain.rising == 0)
        chain.any_partial = chain.part;
    else if (expr->kind == SV_ADD && expr->count > LONGEST_PROVED_CHAIN)
        chain.any_partial = height_from_load(load_of_partial_sums(judge->ctx, judge->reach, expr));
    return chain;
}

static bool judge_operand(Judge *judge, const Chain *chain, uint32_t index, Height *height) {
    Expr *operand = computed_operand(chain->expr, index);
    bool is_subtracted = operand != chain->expr->operands[index];
    *height = !is_subtracted && (chain->rising == 0 || chain->index == index) ? chain->part : UNKNOWN_HEIGHT;
    if (!judge_value(judge, operand, height))
        return false;
    if (is_subtracted)
        *height = height_of_operation(judge, SV_NEG, *height, *height);
    return true;
}

/* For the first `count` operands, but not all. */
static bool is_partial_settled(const Judge *judge, Chain *chain, uint32_t count, Height *partial) {
    Expr *expr = chain->expr;
    *partial = combined(judge, *partial, chain->any_partial);
    if (!partial->is_held && count >= chain->rising && (expr->kind == SV_MUL || is_nonnegative(*partial)))
        *partial = combined(judge, *partial, chain->part);
    if (partial->is_held || count > LONGEST_PROVED_CHAIN)
        return is_acceptable(judge, *partial);
    for (; chain->summed < count; chain->summed++) {
        Poly *next = value_of(judge, expr->operands[chain->summed]);
        chain->value = chain->summed ? combined_value(judge->ctx, expr->kind, chain->value, next) : next;
    }
    return is_value_settled(judge, expr, count, chain->value, partial);
}

/* A sum or a product is taken from the left. `height` is what is known of the whole. */
static bool judge_chain(Judge *judge, Expr *expr, Height *height) {
    Chain chain = chain_of(judge, expr, height);
    Height partial;
    if (!judge_operand(judge, &chain, 0, &partial))
        return false;
    for (uint32_t count = 2; count <= expr->count; count++) {
        Height next;
        if (!judge_operand(judge, &chain, count - 1, &next))
            return false;
        partial = height_of_operation(judge, expr->kind, partial, next);
        if (count < expr->count && !is_partial_settled(judge, &chain, count, &partial))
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
    Note *note = note_of(judge, expr);
    *height = combined(judge, *height, note->height);
    if (note->is_within || (expr->count == 0 && height->is_held))
        return true;
    if (ctx->fuel-- <= 0)
        return false;
    if (is_reached(ctx, judge->reach, expr))
        *height = combined(judge, *height, (Height){RANGE_ALL, true, 1});
    else if (!judge_new_value(judge, expr, height))
        return false;
    note->height = *height;
    note->is_within = true;
    return true;
}

typedef struct {
    Reach *reach;
    Expr *expr;
    bool equals_query, is_extent, is_plain;
} Trial;

static bool run_trial(Context *ctx, void *data) {
    const Trial *trial = data;
    Expr *expr = trial->expr;
    Judge judge = {ctx, trial->reach, fresh_stamp(ctx), !trial->is_plain, trial->is_extent ? expr : NULL};
    if (note_of(&judge, expr)->is_within)
        return true;
    Height height = trial->equals_query ? (Height){RANGE_ALL, true, 1} : UNKNOWN_HEIGHT;
    if (!judge_value(&judge, expr, &height))
        return false;
    return !trial->is_extent || height.is_held || is_element_count(&judge, expr, expr->count, height.range) ||
           is_below_reach(ctx, trial->reach, poly_shift(ctx, normalise(ctx, expr), NUM(-1)), 1, true, true);
}

bool passes_aside(Context *ctx, const Reach *reach, bool (*test)(Context *, void *), void *data) {
    if (!num_is_finite(reach->word.hi))
        return true;
    FactState mark = facts_open_case(ctx);
    if (engine_of(ctx)->facts.holding)
        set_holding(ctx, HELD_BY_ESTIMATE);
    engine_of(ctx)->facts.firings = NULL;
    bool is_within = holds_within_limits(ctx, test, data);
    facts_restore(ctx, mark);
    return is_within;
}

bool is_within_reach(Context *ctx, Reach *reach, Expr *expr, bool equals_query) {
    return passes_aside(ctx, reach, run_trial, &(Trial){reach, expr, .equals_query = equals_query});
}

bool is_extent_within_reach(Context *ctx, Reach *reach, Expr *extent) {
    return passes_aside(ctx, reach, run_trial, &(Trial){reach, extent, .is_extent = true});
}

bool is_plainly_within_reach(Context *ctx, Reach *reach, Expr *expr) {
    return passes_aside(ctx, reach, run_trial, &(Trial){reach, expr, .equals_query = true, .is_plain = true});
}
