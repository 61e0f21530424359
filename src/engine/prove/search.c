/* Shows goal >= 0 by eliminating its innermost atom: write the goal as cofactor*atom + rest, find the sign of
 * the cofactor, and put in a bound of the atom from that side. Bounds come from the atom's own meaning, from
 * stored inequalities and from its range. Sample points cut off the subgoals that are false. */
#include "engine/facts/samples.h"
#include "engine/poly/census.h"
#include "engine/prove/prove.h"

enum { DEEPEST_GOAL = 32, MOST_FACTS_IN_PROOF = 3, MOST_FACTS_OF_ATOM = 24, DEEPEST_CASE = 24 };

typedef struct {
    Context *ctx;
    int steps_left, depth;
    const Poly *facts_used[MOST_FACTS_IN_PROOF];
    int fact_count;
} Search;

/* goal = cofactor*atom + rest */
typedef struct {
    Atom *atom;
    Poly *cofactor, *rest;
    int side; /* 1 to bound the atom from below, -1 from above */
} Step;

static bool search(Search *s, Poly *goal);

static bool range_shows(Context *ctx, const Poly *goal) {
    return num_sign(range_of(ctx, goal).lo) >= 0;
}

static Poly *goal_at(Context *ctx, const Step *step, Poly *value) {
    return poly_add_product(ctx, step->rest, NUM(1), step->cofactor, value);
}

/* The goal at the bound numerator/denominator, where denominator >= 1. Over the integers goal >= 0 is
 * goal + 1 > 0, and that form survives multiplying through. */
static Poly *goal_at_fraction(Context *ctx, const Step *step, Poly *cofactor, Poly *numerator,
                              Poly *denominator) {
    Poly *scaled =
        poly_add_product(ctx, poly_shift(ctx, denominator, NUM(-1)), NUM(1), denominator, step->rest);
    return poly_add_product(ctx, scaled, NUM(1), cofactor, numerator);
}

/* Divides both by a common factor that is not negative. */
static void cancel_common_factor(Context *ctx, Poly **a, Poly **b) {
    Poly *common = poly_gcd(ctx, *a, *b);
    if (common == engine_of(ctx)->one || !range_shows(ctx, common))
        return;
    Poly *a_part = poly_divide_exactly(ctx, *a, common);
    Poly *b_part = poly_divide_exactly(ctx, *b, common);
    if (a_part && b_part) {
        *a = a_part;
        *b = b_part;
    }
}

/* The same, in lowest terms. */
static Poly *goal_at_ratio(Context *ctx, const Step *step, Poly *numerator, Poly *denominator) {
    Poly *cofactor = poly_divide_exactly(ctx, step->cofactor, denominator);
    if (cofactor)
        return poly_add_product(ctx, step->rest, NUM(1), cofactor, numerator);
    cofactor = step->cofactor;
    cancel_common_factor(ctx, &cofactor, &denominator);
    return goal_at_fraction(ctx, step, cofactor, numerator, denominator);
}

static bool by_bound(Search *s, const Step *step, Poly *bound) {
    return search(s, goal_at(s->ctx, step, bound));
}

static bool by_range(Search *s, const Step *step) {
    Range range = range_of_atom(s->ctx, step->atom);
    Num end = step->side > 0 ? range.lo : range.hi;
    return num_is_finite(end) && by_bound(s, step, poly_constant(s->ctx, end));
}

/* a // d is (a - a % d)/d. A divisor that is not negative is positive wherever the goal is defined. */
static bool by_quotient(Search *s, const Step *step) {
    Context *ctx = s->ctx;
    Poly *a = operand(step->atom, 0);
    Poly *d = operand(step->atom, 1);
    if (poly_is(d, 0) || !search(s, d))
        return false;
    Range remainder = {NUM(0), NUM_INFINITY};
    if (engine_of(ctx)->trail.count > 0)
        remainder = range_intersect(remainder, range_of_atom(ctx, atom_binary(ctx, ATOM_MOD, a, d)));
    Poly *numerator;
    if (step->side < 0)
        numerator = poly_shift(ctx, a, num_neg(ctx, remainder.lo));
    else if (num_less(remainder.hi, range_of(ctx, d).lo))
        numerator = poly_shift(ctx, a, num_neg(ctx, remainder.hi));
    else
        numerator = poly_combine(ctx, NUM(1), a, NUM(-1), d, NUM(1));
    return search(s, goal_at_ratio(ctx, step, numerator, d));
}

/* `p` at the last step of each loop that it rises with. */
static Poly *at_last_steps(Context *ctx, Poly *p) {
    Poly *last = p;
    for (uint32_t i = 0; i < p->count; i++) {
        Atom *top = factor_at(p->terms[i].atom, 0);
        if (top->kind == ATOM_SYMBOL && top->knowledge->extent && num_sign(p->terms[i].coefficient) > 0)
            last = poly_substitute(ctx, last, top, poly_shift(ctx, top->knowledge->extent, NUM(-1)));
    }
    return last;
}

/* Multiplying through forgets that the quotient is whole, which matters under a symbolic cofactor. So its
 * last value is guessed, as w - 1 for i // w with i < w*w, and shown to be a bound. */
static bool by_last_quotient(Search *s, const Step *step) {
    Context *ctx = s->ctx;
    Poly *a = operand(step->atom, 0);
    Poly *d = operand(step->atom, 1);
    if (step->side > 0 || !step->cofactor->count || !(a->contents & HAS_LOOP) || poly_is(d, 0) ||
        !range_shows(ctx, d))
        return false;
    Poly *last = at_last_steps(ctx, a);
    Poly *bound = poly_whole_part(ctx, last, d);
    Num periods;
    if (last == a || !poly_is_total(bound) ||
        !samples_quotient(ctx, poly_add_product(ctx, last, NUM(-1), bound, d), d, &periods))
        return false;
    bound = poly_shift(ctx, bound, periods);
    Poly *room = poly_add_product(ctx, poly_combine(ctx, NUM(1), d, NUM(-1), a, NUM(-1)), NUM(1), d, bound);
    return search(s, room) && by_bound(s, step, bound);
}

static bool by_remainder(Search *s, const Step *step) {
    Context *ctx = s->ctx;
    Poly *a = operand(step->atom, 0);
    Poly *d = operand(step->atom, 1);
    if (d->count && search(s, d) &&
        by_bound(s, step, step->side > 0 ? engine_of(ctx)->zero : poly_shift(ctx, d, NUM(-1))))
        return true;
    if (by_range(s, step))
        return true;
    Poly *quotient = poly_of(ctx, atom_binary(ctx, ATOM_DIV, a, d));
    return by_bound(s, step, poly_add_product(ctx, a, NUM(-1), d, quotient));
}

/* The goal with `choice` replaced by `value`, where `condition` holds. */
static bool in_case(Search *s, Poly *goal, Atom *choice, Poly *condition, Poly *value) {
    Context *ctx = s->ctx;
    goal = poly_substitute(ctx, goal, choice, value);
    const Atom *opposite = poly_as_atom(poly_not(ctx, condition));
    if (range_shows(ctx, goal) || (opposite && opposite->kind == ATOM_GE && search(s, operand(opposite, 0))))
        return true;
    if (engine_of(ctx)->facts.case_depth >= DEEPEST_CASE)
        return false;
    FactState mark = facts_open_case(ctx);
    bool shown = !learn_condition(ctx, condition) || search(s, goal);
    facts_restore(ctx, mark);
    return shown;
}

/* The innermost choice has no other in its condition, so its cases are plain facts. One whose condition may
 * be undefined could sit in an arm that is not chosen, and is no ground for cases. */
static Atom *choice_to_split(Context *ctx, Atom *top) {
    Atoms *stack = &engine_of(ctx)->visited;
    uint32_t base = poly_push_atoms(ctx, poly_of(ctx, top), HAS_CHOICE);
    Atom *choice = NULL;
    for (uint32_t i = base; !choice && i < stack->count; i++) {
        Atom *atom = stack->items[i];
        if (atom_is(atom, CHOICE_KINDS) && (atom == top || !(atom->contents & MAY_BE_UNDEFINED)))
            choice = atom;
    }
    stack->count = base;
    return choice;
}

static bool by_cases(Search *s, Poly *goal, Atom *top) {
    Context *ctx = s->ctx;
    Atom *choice = (top->contents & HAS_CHOICE) && s->steps_left > 0 ? choice_to_split(ctx, top) : NULL;
    if (!choice)
        return false;
    Poly *condition = condition_of_choice(ctx, choice);
    return in_case(s, goal, choice, condition, operand(choice, choice->count - 2)) &&
           in_case(s, goal, choice, poly_not(ctx, condition), operand(choice, choice->count - 1));
}

/* A Min is at most each of its operands, at any depth. This looks at ranges alone, so that a long chain costs
 * no steps. */
static bool by_any_operand(Context *ctx, const Step *step, const Atom *min) {
    for (uint32_t i = 0; i < 2 && has_fuel(ctx); i++) {
        const Atom *inner = poly_as_atom(operand(min, i));
        if (inner && inner->kind == ATOM_MIN ? by_any_operand(ctx, step, inner)
                                             : range_shows(ctx, goal_at(ctx, step, operand(min, i))))
            return true;
    }
    return false;
}

/* Of numbers that are not negative, a & b is at most each, and a | b and a ^ b are at most their sum. */
static bool by_call(Search *s, const Step *step) {
    Context *ctx = s->ctx;
    const Atom *call = step->atom;
    sv_kind kind = operator_of(call);
    Poly *a = operand(call, 0);
    Poly *b = operand(call, call->count - 2);
    Poly *end = end_of_lookup(call, step->side < 0);
    if (end)
        return by_bound(s, step, end);
    if (step->side > 0)
        return (kind == SV_NEXT_POW2 && by_bound(s, step, a)) ||
               (kind == SV_EXP2 && by_bound(s, step, poly_shift(ctx, a, NUM(1))));
    if (kind == SV_BIT_AND)
        return (search(s, a) && by_bound(s, step, a)) || (search(s, b) && by_bound(s, step, b));
    return has_trait(kind, IS_BITWISE) && search(s, a) && search(s, b) &&
           by_bound(s, step, poly_add(ctx, a, b));
}

static bool by_meaning(Search *s, const Step *step) {
    Atom *atom = step->atom;
    switch (atom->kind) {
    case ATOM_SYMBOL:
        return (step->side < 0 && atom->knowledge && atom->knowledge->extent &&
                by_bound(s, step, poly_shift(s->ctx, atom->knowledge->extent, NUM(-1)))) ||
               by_range(s, step);
    case ATOM_DIV: return by_last_quotient(s, step) || by_quotient(s, step) || by_range(s, step);
    case ATOM_MOD: return by_remainder(s, step);
    case ATOM_MIN:
        return (step->side < 0 &&
                ((s->depth == 1 && by_any_operand(s->ctx, step, atom)) ||
                 by_bound(s, step, operand(atom, 0)) || by_bound(s, step, operand(atom, 1)))) ||
               by_range(s, step);
    case ATOM_GROUP: return by_range(s, step) || by_bound(s, step, operand(atom, 0));
    case ATOM_CALL: return by_call(s, step) || by_range(s, step);
    default: return by_range(s, step);
    }
}

static bool is_in_use(const Search *s, const Poly *fact) {
    for (int i = 0; i < s->fact_count; i++)
        if (s->facts_used[i] == fact)
            return true;
    return false;
}

/* The goal at the bound that `fact` gives, or NULL if it bounds the atom from the other side. */
static Poly *goal_at_fact(Context *ctx, const Step *step, Poly *fact) {
    Poly *cofactor;
    Poly *rest;
    poly_split(ctx, fact, step->atom, &cofactor, &rest);
    Poly *denominator = poly_scale(ctx, cofactor, NUM(step->side));
    int least = num_sign(range_of(ctx, denominator).lo);
    if (least < 0)
        return NULL;
    Poly *numerator = poly_scale(ctx, rest, NUM(-step->side));
    if (least > 0)
        return goal_at_ratio(ctx, step, numerator, denominator);
    /* A factor g that may be zero goes with the atom: the fact bounds g*atom. */
    cofactor = step->cofactor;
    cancel_common_factor(ctx, &cofactor, &denominator);
    if (num_sign(range_of(ctx, denominator).lo) <= 0 ||
        !range_shows(ctx, poly_scale(ctx, cofactor, NUM(step->side))))
        return NULL;
    return goal_at_fraction(ctx, step, cofactor, numerator, denominator);
}

/* The atom's own bounds come after a glance at each fact, and before a search from each. */
static bool by_any_bound(Search *s, const Step *step) {
    const Link *fact = step->atom->knowledge ? step->atom->knowledge->inequalities : NULL;
    if (!fact || s->fact_count == MOST_FACTS_IN_PROOF)
        return by_meaning(s, step);
    Polys *stack = &engine_of(s->ctx)->values;
    uint32_t base = stack->count;
    bool shown = false;
    for (int tried = 0; fact && !shown && tried < MOST_FACTS_OF_ATOM; fact = fact->next, tried++) {
        Poly *goal = is_in_use(s, fact->poly) ? NULL : goal_at_fact(s->ctx, step, fact->poly);
        if (goal) {
            shown = range_shows(s->ctx, goal);
            VEC_PUSH(s->ctx, *stack, goal);
            VEC_PUSH(s->ctx, *stack, fact->poly);
        }
    }
    shown = shown || by_meaning(s, step);
    for (uint32_t i = base; !shown && i < stack->count; i += 2) {
        s->facts_used[s->fact_count++] = stack->items[i + 1];
        shown = search(s, stack->items[i]);
        s->fact_count--;
    }
    stack->count = base;
    return shown;
}

static bool eliminate(Search *s, Poly *goal) {
    Step step = {.atom = poly_top_atom(goal), .side = 1};
    poly_split(s->ctx, goal, step.atom, &step.cofactor, &step.rest);
    bool shown;
    if (search(s, step.cofactor)) {
        shown = by_any_bound(s, &step);
    } else {
        /* With a cofactor of either sign, the goal is least at one of the two ends. */
        shown = search(s, poly_neg(s->ctx, step.cofactor)) || by_any_bound(s, &step);
        step.side = -1;
        shown = shown && by_any_bound(s, &step);
    }
    return shown || by_cases(s, goal, step.atom);
}

static bool is_worth_trying(Context *ctx, const Poly *goal, Range range) {
    return num_sign(range.hi) >= 0 && has_fuel(ctx) && !(samples_signs(ctx, goal) & SV_NEGATIVE);
}

/* While speculating, a goal about sizes that is true at the hints is granted, and noted. */
static bool is_granted(Context *ctx, Poly *goal) {
    if (!engine_of(ctx)->facts.wishes || (goal->contents & HAS_NO_HINT) ||
        samples_of(ctx, goal).at[HINT_SAMPLE] < 0)
        return false;
    VEC_PUSH(ctx, *engine_of(ctx)->facts.wishes, poly_compare(ctx, ATOM_GE, goal));
    return true;
}

static bool search(Search *s, Poly *goal) {
    Range range = range_of(s->ctx, goal);
    if (num_sign(range.lo) >= 0)
        return true;
    if (s->steps_left <= 0 || s->depth >= DEEPEST_GOAL || !is_worth_trying(s->ctx, goal, range))
        return false;
    if (is_nonnegative_by_ends(s->ctx, goal) || is_granted(s->ctx, goal))
        return true;
    s->steps_left--;
    s->depth++;
    bool shown = eliminate(s, poly_tighten(s->ctx, goal));
    s->depth--;
    return shown;
}

/* Only whole searches are cached, so that a verdict does not depend on what was asked before. */
bool shows_nonnegative(Context *ctx, Poly *p, Goals goals) {
    if (p->verdict_stamp == engine_of(ctx)->facts.stamp && p->verdict_goals == goals)
        return p->is_nonnegative;
    Search s = {.ctx = ctx, .steps_left = (int)goals};
    bool shown = search(&s, p);
    if (shown || has_fuel(ctx)) {
        p->verdict_stamp = engine_of(ctx)->facts.stamp;
        p->verdict_goals = (uint16_t)goals;
        p->is_nonnegative = shown;
    }
    return shown;
}
