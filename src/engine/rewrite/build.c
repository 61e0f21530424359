/* One operation at a time: fold what the facts decide, else apply the rules. */
#include "engine/facts/samples.h"
#include "engine/poly/census.h"
#include "engine/rewrite/rules.h"

/* Rules build their right sides through these functions again; this bounds the stack that they use. */
enum { DEEPEST_REWRITE = 40 };

static bool may_rewrite(const Context *ctx) {
    return has_fuel(ctx) && engine_of(ctx)->rewrite_depth < DEEPEST_REWRITE;
}

static Poly *replaced_once(Context *ctx, Mapping *mapping, Atom *atom) {
    (void)mapping;
    return atom->knowledge && atom->knowledge->replacement ? atom->knowledge->replacement
                                                           : poly_of(ctx, atom);
}

/* A chain of equalities is followed in a loop, as it may be far longer than the stack is deep. */
static Poly *end_of_chain(Context *ctx, Poly *p) {
    for (Poly *next;
         has_fuel(ctx) && (next = poly_map(ctx, &(Mapping){replaced_once, fresh_stamp(ctx)}, p)) != p;)
        p = next;
    return p;
}

/* No fact gives any of them a value. */
static bool has_only_free_symbols(const Poly *p) {
    for (uint32_t i = 0; i < p->count; i++) {
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++) {
            const Atom *atom = factor_at(p->terms[i].atom, k);
            if (atom->kind != ATOM_SYMBOL || atom->knowledge->replacement ||
                range_is_point(atom->knowledge->range))
                return false;
        }
    }
    return true;
}

/* NULL if the facts leave the atom as it is. */
static Poly *settled(Context *ctx, Atom *atom) {
    Range range = range_of_atom(ctx, atom);
    if (range_is_point(range)) {
        if (engine_of(ctx)->facts.firings)
            note_firing(ctx, "range", poly_of(ctx, atom), poly_constant(ctx, range.lo));
        return poly_constant(ctx, range.lo);
    }
    if (!atom->knowledge || !atom->knowledge->replacement)
        return NULL;
    if (!may_rewrite(ctx) || has_only_free_symbols(atom->knowledge->replacement))
        return atom->knowledge->replacement;
    engine_of(ctx)->rewrite_depth++;
    Poly *replacement = renormalise(ctx, end_of_chain(ctx, atom->knowledge->replacement));
    engine_of(ctx)->rewrite_depth--;
    return replacement;
}

Poly *build_settled(Context *ctx, Atom *atom) {
    Poly *value = settled(ctx, atom);
    return value ? value : poly_of(ctx, atom);
}

/* While rewrites are held back, a rule's result must stay within the reach. The steps to it need not. */
typedef struct {
    Chooser chooser;
    Holding holding;
    Atom *subject;
    bool must_gain; /* the result must also need fewer hard operations than the subject */
} Filter;

static bool passes_filter(Context *ctx, Chooser *chooser, Poly *result) {
    const Filter *filter = (const Filter *)chooser;
    Poly *subject = poly_of(ctx, filter->subject);
    if (filter->must_gain && poly_hard_cost(ctx, result) >= poly_hard_cost(ctx, subject))
        return false;
    set_holding(ctx, filter->holding);
    bool passes = is_allowed(ctx, result, subject);
    set_holding(ctx, NOT_HELD);
    return passes;
}

static Poly *apply_rules(Context *ctx, Poly *(*rules)(Context *, Atom *, Chooser *), Atom *atom,
                         bool must_gain) {
    Filter filter = {{passes_filter}, set_holding(ctx, NOT_HELD), atom, must_gain};
    Poly *result = rules(ctx, atom, filter.holding || must_gain ? &filter.chooser : NULL);
    set_holding(ctx, filter.holding);
    return result;
}

/* No rule applies to a digit of one number that passes through several periods, unless a fact ties it. */
static bool is_plain_digit(Context *ctx, Atom *division) {
    Atom *number = poly_as_atom(operand(division, 0));
    const Poly *divisor = operand(division, 1);
    if (!number ||
        (number->kind != ATOM_SYMBOL && (number->kind != ATOM_DIV || division->kind != ATOM_MOD)) ||
        engine_of(ctx)->facts.wishes || (divisor->contents & HAS_LOOP))
        return false;
    const Knowledge *known = number->knowledge;
    Range range = range_of_atom(ctx, number);
    Num least = range_of(ctx, divisor).lo;
    if ((known && (known->equations || !num_is(known->congruence.modulus, 1))) || !num_less(NUM(1), least) ||
        !num_is_finite(range.lo) || !num_less(num_add(ctx, range.lo, least), range.hi) ||
        (divisor->count && !(number->contents & HAS_LOOP)))
        return false;
    Num quotient;
    return (number->kind == ATOM_SYMBOL && known && !divisor->count && !known->extent &&
            !known->inequalities) ||
           !samples_quotient(ctx, operand(division, 0), divisor, &quotient);
}

/* Wherever a division is defined its divisor is not zero, which makes one that is never negative positive. */
static Poly *rewrite_division(Context *ctx, Atom *division) {
    Poly *divisor = operand(division, 1);
    if (is_plain_digit(ctx, division))
        return NULL;
    FactState mark = facts_open_case(ctx);
    /* Speculating on a quotient of sizes would confine them to one period. */
    if (!(division->contents & HAS_NO_HINT))
        engine_of(ctx)->facts.wishes = NULL;
    if (divisor->count && !shows_at_least(ctx, divisor, NUM(1), FEW_GOALS) &&
        shows_nonnegative(ctx, divisor, FEW_GOALS) &&
        !learn_nonnegative(ctx, poly_shift(ctx, divisor, NUM(-1)))) {
        facts_restore(ctx, mark);
        return NULL;
    }
    Poly *result = apply_rules(ctx, rules_normal, division, false);
    bool has_other_forms = has_equations(ctx) || (operand(division, 0)->kinds & KIND_BIT(ATOM_DIV) &&
                                                  operand(division, 0)->count > 1);
    if (!result && has_other_forms && engine_of(ctx)->retry_depth < DEEPEST_RETRY) {
        engine_of(ctx)->retry_depth++;
        result = apply_rules(ctx, rules_retry, division, true);
        engine_of(ctx)->retry_depth--;
    }
    facts_restore(ctx, mark);
    return result;
}

static Poly *decide_comparison(Context *ctx, Atom *comparison) {
    Poly *p = operand(comparison, 0);
    if (comparison->kind == ATOM_GE) {
        if (shows_nonnegative(ctx, p, MANY_GOALS))
            return engine_of(ctx)->one;
        return shows_at_least(ctx, poly_neg(ctx, p), NUM(1), MANY_GOALS) ? engine_of(ctx)->zero : NULL;
    }
    if (shows_nonzero(ctx, p, MANY_GOALS))
        return engine_of(ctx)->zero;
    return shows_zero(ctx, p, MANY_GOALS) ? engine_of(ctx)->one : NULL;
}

static Poly *rewrite(Context *ctx, Atom *atom) {
    if (atom->kind == ATOM_CALL)
        return rewrite_call(ctx, atom);
    if (atom_is(atom, DIVISION_KINDS)) {
        Poly *cut = atom->contents & HAS_CALL ? divide_bitwise(ctx, atom) : NULL;
        return cut ? cut : rewrite_division(ctx, atom);
    }
    Poly *result = apply_rules(ctx, rules_normal, atom, false);
    if (!result && atom_is(atom, COMPARISON_KINDS) && (result = decide_comparison(ctx, atom)))
        note_firing(ctx, "proof", poly_of(ctx, atom), result);
    return result;
}

static Poly *build_anew(Context *ctx, Atom *atom) {
    Poly *result = settled(ctx, atom);
    if (!result && may_rewrite(ctx)) {
        engine_of(ctx)->rewrite_depth++;
        result = rewrite(ctx, atom);
        engine_of(ctx)->rewrite_depth--;
        return result ? result : poly_of(ctx, atom);
    }
    return result;
}

/* What the rules give freely serves every query, and is seldom too wide. */
static Poly *build(Context *ctx, Atom *atom) {
    /* A retry has fewer retries left, so its results are kept apart: answers must not depend on earlier
     * queries. */
    Stamp stamp = engine_of(ctx)->facts.stamp * (DEEPEST_RETRY + 1) + engine_of(ctx)->retry_depth;
    Poly *result = atom->normal;
    if (atom->normal_stamp != stamp) {
        Holding holding = set_holding(ctx, NOT_HELD);
        result = build_anew(ctx, atom);
        set_holding(ctx, holding);
        if (!result)
            return poly_of(ctx, atom);
        atom->normal = result;
        atom->normal_stamp = stamp;
    }
    if (!engine_of(ctx)->facts.holding || is_allowed(ctx, result, poly_of(ctx, atom)))
        return result;
    result = build_anew(ctx, atom);
    return result ? result : poly_of(ctx, atom);
}

/* A division by 0 is defined nowhere, so any value will do. */
Poly *build_div(Context *ctx, Poly *a, Poly *d) {
    if (poly_is(d, 0))
        return d;
    return build(ctx, atom_binary(ctx, ATOM_DIV, a, d));
}

Poly *build_mod(Context *ctx, Poly *a, Poly *d) {
    if (poly_is(d, 0))
        return d;
    if (poly_is_constant(a) && poly_is_constant(d))
        return poly_constant(ctx, num_mod(ctx, a->constant, d->constant));
    return build(ctx, atom_binary(ctx, ATOM_MOD, a, d));
}

Poly *build_min(Context *ctx, Poly *a, Poly *b) {
    return build(ctx, atom_binary(ctx, ATOM_MIN, a, b));
}

Poly *build_max(Context *ctx, Poly *a, Poly *b) {
    return poly_neg(ctx, build_min(ctx, poly_neg(ctx, a), poly_neg(ctx, b)));
}

Poly *build_where(Context *ctx, Poly *condition, Poly *then, Poly *otherwise) {
    if (poly_is_constant(condition))
        return poly_is(condition, 1) ? then : otherwise;
    return build(ctx, atom_where(ctx, condition, then, otherwise));
}

Poly *build_comparison(Context *ctx, AtomKind kind, Poly *p) {
    if (kind == ATOM_NE)
        return poly_not(ctx, build_comparison(ctx, ATOM_EQ, p));
    Poly *comparison = poly_compare(ctx, kind, p);
    return poly_is_constant(comparison) ? comparison : build(ctx, poly_as_atom(comparison));
}

Poly *build_and(Context *ctx, Poly *a, Poly *b) {
    return renormalise(ctx, poly_of(ctx, atom_binary(ctx, ATOM_AND, a, b)));
}

Poly *build_or(Context *ctx, Poly *a, Poly *b) {
    return renormalise(ctx, poly_of(ctx, atom_binary(ctx, ATOM_OR, a, b)));
}

Poly *build_call(Context *ctx, sv_kind kind, Poly *a, Poly *b) {
    Num value;
    if (!a->count && !b->count && operators[kind].apply(ctx, a->constant, b->constant, &value))
        return poly_constant(ctx, value);
    return build(ctx, atom_call(ctx, kind, a, b));
}
