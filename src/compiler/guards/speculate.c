/* Finds guards that pay. The simplifier runs once with a prover that grants any goal about sizes that is true
 * at the hints, and notes it as a wish. That run only proposes: the wishes that matter become guards, and the
 * answer comes from an ordinary run with those as facts. */
#include "compiler/guards/guards.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { MOST_WISHES = 16 };

static bool all_hold(Context *ctx, const Exprs *guards, Variation variation) {
    for (uint32_t i = 0; i < guards->count; i++)
        if (!holds_at(ctx, guards->items[i], variation))
            return false;
    return true;
}

/* A guard that confines a size to the neighbourhood of its hint would fail at almost every new shape. The
 * size must be free to double, or to halve to 2 or more. */
static bool has_room(Context *ctx, const Exprs *guards, const Expr *size) {
    Num hint = size->symbol->declaration->hint;
    Range range = range_of_atom(ctx, size->symbol->declaration->atom);
    Num others[] = {num_max(num_mul(ctx, hint, NUM(2)), num_add(ctx, hint, NUM(1))),
                    num_div(ctx, hint, NUM(2))};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bool is_allowed = !num_less(others[i], range.lo) && !num_less(range.hi, others[i]);
        if (is_allowed && (num_less(hint, others[i]) || num_less(NUM(1), others[i])) &&
            all_hold(ctx, guards, (Variation){size, others[i]}))
            return true;
    }
    return false;
}

static bool leaves_room(Context *ctx, const Exprs *guards) {
    Exprs sizes = {0};
    expr_collect_symbols(ctx, expr_node(ctx, SV_AND, guards->items, guards->count), &sizes);
    for (uint32_t i = 0; i < sizes.count; i++)
        if (!has_room(ctx, guards, sizes.items[i]))
            return false;
    return all_hold(ctx, guards, (Variation){NULL, NUM(0)});
}

static void wish_for_exact_divisions(Context *ctx, const Poly *p, Polys *wishes) {
    Atoms *stack = &engine_of(ctx)->visited;
    uint32_t base = poly_push_atoms(ctx, p, 0);
    for (uint32_t i = base; i < stack->count; i++) {
        Atom *atom = stack->items[i];
        if (atom->kind == ATOM_SYMBOL && atom->knowledge->extent && atom->knowledge->extent != p &&
            wishes->count < MOST_WISHES && has_fuel(ctx))
            wish_for_exact_divisions(ctx, atom->knowledge->extent, wishes);
        if ((atom->kind != ATOM_DIV && atom->kind != ATOM_MOD) || (atom->contents & HAS_NO_HINT))
            continue;
        /* The dividend as it is, and without the constant that rounds it up. */
        Poly *a = operand(atom, 0);
        Poly *dividends[] = {a, poly_shift(ctx, a, num_neg(ctx, a->constant))};
        for (size_t k = 0; k < COUNT_OF(dividends); k++) {
            Poly *remainder = poly_of(ctx, atom_binary(ctx, ATOM_MOD, dividends[k], operand(atom, 1)));
            if (dividends[k]->count && samples_of(ctx, remainder).at[HINT_SAMPLE] == 0)
                VEC_PUSH(ctx, *wishes, poly_compare(ctx, ATOM_EQ, remainder));
        }
    }
    stack->count = base;
}

static Polys gather_wishes(Context *ctx, Expr *expr) {
    Polys wishes = {0};
    enter_loops(ctx);
    if ((engine_of(ctx)->facts.broken_samples | SAMPLES_OFF_HINTS) == (1 << SAMPLE_COUNT) - 1)
        return wishes; /* the hints break a fact, or leave a loop empty */
    Samples values = samples_of(ctx, normalise(ctx, expr));
    if (values.at[HINT_SAMPLE] == SAMPLE_UNKNOWN && values.at[HINT_SAMPLE + 1] == SAMPLE_UNKNOWN)
        return wishes; /* it divides by zero at the hints */
    wish_for_exact_divisions(ctx, normalise(ctx, expr), &wishes);
    FactState mark = facts_open_case(ctx);
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    engine_of(ctx)->facts.wishes = &wishes;
    engine_of(ctx)->facts.broken_samples |= SAMPLES_OFF_HINTS;
    (void)join_digits(ctx, normalise(ctx, expr));
    facts_restore(ctx, mark);
    return wishes;
}

static bool contains(const Exprs *exprs, const Expr *expr) {
    for (uint32_t i = 0; i < exprs->count; i++)
        if (exprs->items[i] == expr)
            return true;
    return false;
}

/* A guard is computed too, so one that only the simplifier wants must be no wider than the query. */
static void drop_wide_wishes(Context *ctx, Expr *expr, Polys *wishes) {
    Reach reach = reach_of(ctx, &expr, 1);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < wishes->count && kept < MOST_WISHES * MOST_WISHES; i++)
        if (is_poly_within_reach(ctx, &reach, wishes->items[i]))
            wishes->items[kept++] = wishes->items[i];
    wishes->count = kept;
}

static Exprs acceptable_wishes(Context *ctx, Expr *expr, bool needs_room) {
    Polys wishes = gather_wishes(ctx, expr);
    if (needs_room)
        drop_wide_wishes(ctx, expr, &wishes);
    Exprs guards = {0};
    leave_loops(ctx);
    for (uint32_t i = 0; i < wishes.count && guards.count < MOST_WISHES; i++) {
        Expr *guard = write_condition(ctx, wishes.items[i]);
        if (contains(&guards, guard))
            continue;
        VEC_PUSH(ctx, guards, guard);
        if (!(needs_room ? leaves_room(ctx, &guards) : all_hold(ctx, &guards, (Variation){NULL, NUM(0)})))
            guards.count--;
    }
    return guards;
}

static bool pins_a_size(Context *ctx, Expr *guard) {
    Exprs sizes = {0};
    expr_collect_symbols(ctx, guard, &sizes);
    for (uint32_t i = 0; i < sizes.count; i++)
        if (range_is_point(proved_range(ctx, normalise(ctx, sizes.items[i]), RANGE_ALL)))
            return true;
    return false;
}

/* Lower is better: the hard operations left with all guards but number `skipped`, or 0 for a proved
 * condition. */
static size_t score_with(Context *ctx, Expr *expr, bool is_claim, const Exprs *guards, uint32_t skipped) {
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_loops(ctx);
    bool usable = true;
    for (uint32_t i = 0; i < guards->count; i++)
        usable = usable && (i == skipped || assume_expr(ctx, guards->items[i]));
    for (uint32_t i = 0; i < guards->count && !is_claim; i++)
        usable = usable && !pins_a_size(ctx, guards->items[i]);
    enter_loops(ctx);
    size_t score = SIZE_MAX;
    /* Under a guard that is only being tried, a divisor of zero is no error. */
    engine_of(ctx)->facts.case_depth++;
    if (usable && is_claim) {
        score = !holds(ctx, expr, FOR_A_RULE);
    } else if (usable) {
        Expr *answer = simplify(ctx, expr);
        score = expr_cost(ctx, &answer, 1).hard;
    }
    scopes_rewind(ctx, checkpoint);
    return score;
}

/* Keeps those of the guards that the score needs; none unless they bring it below `plain`. */
static void keep_needed(Context *ctx, Expr *expr, bool is_claim, size_t plain, Exprs *guards) {
    leave_loops(ctx);
    for (uint32_t i = 0; i < guards->count; i++) {
        Expr *safe = definedness_of(ctx, guards->items[i]) ? protect_like(ctx, guards->items[i], expr) : NULL;
        guards->items[i] = safe ? safe : guards->items[i];
    }
    size_t best = guards->count ? score_with(ctx, expr, is_claim, guards, UINT32_MAX) : plain;
    if (best >= plain)
        guards->count = 0;
    for (uint32_t i = guards->count; i-- > 0;) {
        if (score_with(ctx, expr, is_claim, guards, i) > best)
            continue;
        guards->count--;
        for (uint32_t k = i; k < guards->count; k++)
            guards->items[k] = guards->items[k + 1];
    }
}

/* Those with which `expr` needs fewer hard operations; none if there are none. */
static Exprs guards_to_simplify(Context *ctx, Expr *expr) {
    enter_loops(ctx);
    Expr *answer = simplify(ctx, expr);
    size_t plain = expr_cost(ctx, &answer, 1).hard;
    Exprs guards = plain > 0 ? acceptable_wishes(ctx, expr, true) : (Exprs){0};
    keep_needed(ctx, expr, false, plain, &guards);
    return guards;
}

bool guards_to_prove(Context *ctx, Expr *condition, Exprs *guards) {
    enter_loops(ctx);
    *guards = (Exprs){0};
    if (holds(ctx, condition, FOR_A_RULE))
        return true;
    *guards = acceptable_wishes(ctx, condition, false);
    keep_needed(ctx, condition, true, 1, guards);
    return guards->count > 0;
}

Expr *simplify_speculating(Context *ctx, Expr *expr) {
    if (!ctx->options.speculate || guards_of(ctx)->is_frozen || fact_broken_by_hints(ctx))
        return simplify_for_user(ctx, expr);
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    Exprs guards = guards_to_simplify(ctx, expr);
    if (return_fuel(ctx, spared) || ctx->is_held_back) {
        guards.count = 0; /* the search was cut short, so they may not pay */
        scopes_touch(ctx);
    }
    record_outcome(ctx, &(Outcome){.guards = guards});
    enter_loops(ctx);
    /* The plain run has found no divisor that is always zero, and one that our own guards make so is no
     * error. */
    FactState mark = facts_open_case(ctx);
    Expr *answer = simplify_for_user(ctx, expr);
    facts_restore(ctx, mark);
    return answer;
}
