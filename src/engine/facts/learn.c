/* Stores a fact where the prover will look for it, and passes what it says on to the atoms inside it. */
#include "engine/facts/facts.h"
#include "engine/facts/samples.h"

enum { DEEPEST_CONSEQUENCE = 8, LONGEST_PROPAGATED_SUM = 16 };

static bool learn_at_least_zero(Context *ctx, Poly *p, int depth);
static bool learn_range(Context *ctx, Atom *atom, Range range, int depth);

static void link_inequality(Context *ctx, Poly *p) {
    for (uint32_t i = 0; i < p->count; i++) {
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++) {
            Atom *factor = factor_at(p->terms[i].atom, k);
            const Link *known = factor->knowledge ? factor->knowledge->inequalities : NULL;
            if (!known || known->poly != p) {
                const Link *link = link_new(ctx, known, p);
                facts_edit(ctx, factor)->inequalities = link;
            }
        }
    }
}

/* From p = k*atom + rest >= 0, what follows for the operands of the atom. */
static bool learn_about_operands(Context *ctx, Poly *p, Term term, int depth) {
    Atom *atom = term.atom;
    if (atom->kind != ATOM_GROUP && atom->kind != ATOM_DIV && atom->kind != ATOM_MIN)
        return true;
    Num k = term.coefficient;
    Poly *rest = poly_combine(ctx, NUM(1), p, num_neg(ctx, k), poly_of(ctx, atom), NUM(0));
    Poly *a = operand(atom, 0);
    if (atom->kind == ATOM_GROUP)
        return learn_at_least_zero(ctx, poly_combine(ctx, k, a, NUM(1), rest, NUM(0)), depth);
    Poly *b = operand(atom, 1);
    if (atom->kind == ATOM_MIN)
        return num_sign(k) < 0 ||
               (learn_at_least_zero(ctx, poly_combine(ctx, k, a, NUM(1), rest, NUM(0)), depth) &&
                learn_at_least_zero(ctx, poly_combine(ctx, k, b, NUM(1), rest, NUM(0)), depth));
    /* The fact is defined, so a divisor that is not negative is positive:
     * a // b + rest >= 0 is a + b*rest >= 0, and rest - a // b >= 0 is b*(rest + 1) - 1 - a >= 0. */
    if (!num_is_unit(k) || num_sign(range_of(ctx, b).lo) < 0)
        return true;
    if (num_is(k, -1))
        a = poly_combine(ctx, NUM(1), b, NUM(-1), a, NUM(-1));
    return learn_at_least_zero(ctx, poly_add_product(ctx, a, NUM(1), b, rest), depth);
}

/* Each factor of a product of non-negative numbers lies within the product's range over the others'. */
static bool learn_about_factors(Context *ctx, Atom *product, Range range, int depth) {
    for (uint32_t i = 0; i < product->count; i++)
        if (num_sign(range_of_atom(ctx, factor_at(product, i)).lo) < 0)
            return true;
    for (uint32_t i = 0; i < product->count && i < LONGEST_PROPAGATED_SUM; i++) {
        Range others = {NUM(1), NUM(1)};
        for (uint32_t k = 0; k < product->count; k++)
            if (k != i)
                others = range_mul(ctx, others, range_of_atom(ctx, factor_at(product, k)));
        Range own = RANGE_ALL;
        if (num_sign(range.lo) > 0 && num_sign(others.hi) > 0)
            own.lo = num_div_up(ctx, range.lo, others.hi);
        if (num_sign(others.lo) > 0)
            own.hi = num_div(ctx, range.hi, others.lo);
        if (!learn_range(ctx, factor_at(product, i), own, depth))
            return false;
    }
    return true;
}

/* (atom + c) % d == r puts the atom in a congruence class. */
static bool learn_residue(Context *ctx, const Atom *remainder, Num residue, int depth) {
    const Poly *dividend = operand(remainder, 0);
    const Poly *divisor = operand(remainder, 1);
    if (divisor->count || poly_is(divisor, 0) || dividend->count != 1 ||
        !num_is_unit(dividend->terms[0].coefficient))
        return true;
    Atom *atom = dividend->terms[0].atom;
    residue = num_mul(ctx, dividend->terms[0].coefficient, num_sub(ctx, residue, dividend->constant));
    Knowledge *knowledge = facts_edit(ctx, atom);
    knowledge->congruence = congruence_intersect(
        ctx, knowledge->congruence, congruence_make(ctx, num_abs(ctx, divisor->constant), residue));
    engine_of(ctx)->facts.has_congruences = true;
    return learn_range(ctx, atom, RANGE_ALL, depth);
}

static bool is_hole(Context *ctx, Atom *atom, Num value) {
    return num_is_finite(value) &&
           is_stored_as_nonzero(ctx, poly_shift(ctx, poly_of(ctx, atom), num_neg(ctx, value)));
}

/* Moves the ends of `range` past values that the atom cannot take. */
static Range without_gaps(Context *ctx, Atom *atom, Range range) {
    const Knowledge *knowledge = atom->knowledge;
    range = range_align(ctx, range, knowledge->congruence);
    while (knowledge->has_holes && !range_is_empty(range) && has_fuel(ctx)) {
        Range step = {NUM(is_hole(ctx, atom, range.lo)), NUM(-is_hole(ctx, atom, range.hi))};
        if (range_is_point(step))
            break;
        range = range_align(ctx, range_add(ctx, range, step), knowledge->congruence);
    }
    return range;
}

/* sign*atom >= sign*end has just been stored as a range. */
static bool learn_from_end(Context *ctx, Atom *atom, int sign, Num end, int depth) {
    Poly *p = poly_affine(ctx, NUM(sign), poly_of(ctx, atom), num_mul(ctx, NUM(-sign), end));
    if (atom->kind == ATOM_PRODUCT)
        link_inequality(ctx, p);
    return learn_about_operands(ctx, p, p->terms[0], depth);
}

static bool learn_range(Context *ctx, Atom *atom, Range range, int depth) {
    Range old = range_of_atom(ctx, atom);
    range = range_intersect(old, range);
    if (atom->knowledge)
        range = without_gaps(ctx, atom, range);
    if (range_is_empty(range))
        return false;
    bool lo_rose = num_less(old.lo, range.lo);
    bool hi_fell = num_less(range.hi, old.hi);
    if (!lo_rose && !hi_fell)
        return true;
    facts_edit(ctx, atom)->range = range;
    if (++depth > DEEPEST_CONSEQUENCE)
        return true;
    if (atom->kind == ATOM_SYMBOL)
        return !lo_rose || !atom->knowledge->extent ||
               learn_at_least_zero(
                   ctx, poly_shift(ctx, atom->knowledge->extent, num_sub(ctx, NUM(-1), range.lo)), depth);
    if (atom->kind == ATOM_MOD)
        return !range_is_point(range) || learn_residue(ctx, atom, range.lo, depth);
    return (!lo_rose || learn_from_end(ctx, atom, 1, range.lo, depth)) &&
           (!hi_fell || learn_from_end(ctx, atom, -1, range.hi, depth)) &&
           (atom->kind != ATOM_PRODUCT || learn_about_factors(ctx, atom, range, depth));
}

/* Term `index` of p >= 0 is at least minus the greatest value of the others. */
static bool learn_about_term(Context *ctx, const Poly *p, uint32_t index, int depth) {
    Num others = p->constant;
    for (uint32_t i = 0; i < p->count && num_is_finite(others); i++)
        if (i != index)
            others =
                num_add(ctx, others,
                        range_scale(ctx, range_of_atom(ctx, p->terms[i].atom), p->terms[i].coefficient).hi);
    if (!num_is_finite(others))
        return true;
    Term term = p->terms[index];
    Num end = num_div(ctx, others, num_abs(ctx, term.coefficient));
    Range range = num_sign(term.coefficient) > 0 ? (Range){num_neg(ctx, end), NUM_INFINITY}
                                                 : (Range){NUM_MINUS_INFINITY, end};
    return learn_range(ctx, term.atom, range, depth);
}

bool is_stored_as_nonzero(Context *ctx, Poly *p) {
    return engine_of(ctx)->facts.has_disequalities &&
           num_sign(range_of(ctx, poly_compare(ctx, ATOM_NE, p)).lo) > 0;
}

static bool learn_at_least_zero(Context *ctx, Poly *p, int depth) {
    Range range = range_of(ctx, p);
    if (num_sign(range.lo) >= 0 || num_sign(range.hi) < 0)
        return num_sign(range.lo) >= 0;
    if (p->count == 1)
        return learn_about_term(ctx, p, 0, depth);
    p = poly_tighten(ctx, p);
    while (is_stored_as_nonzero(ctx, p))
        p = poly_shift(ctx, p, NUM(-1));
    link_inequality(ctx, p);
    if (p->count > LONGEST_PROPAGATED_SUM || ++depth > DEEPEST_CONSEQUENCE || !has_fuel(ctx))
        return true;
    for (uint32_t i = 0; i < p->count; i++)
        if (!learn_about_term(ctx, p, i, depth))
            return false;
    return learn_about_operands(ctx, p, p->terms[0], depth);
}

bool learn_nonnegative(Context *ctx, Poly *p) {
    samples_keep(ctx, p, SV_ZERO | SV_POSITIVE);
    return learn_at_least_zero(ctx, p, 0);
}

static bool learn_hole(Context *ctx, Atom *atom) {
    facts_edit(ctx, atom)->has_holes = true;
    return learn_range(ctx, atom, RANGE_ALL, 0);
}

static bool learn_truth(Context *ctx, Poly *condition) {
    samples_keep(ctx, condition, SV_POSITIVE);
    return learn_range(ctx, poly_as_atom(condition), (Range){NUM(1), NUM(1)}, DEEPEST_CONSEQUENCE) &&
           learn_range(ctx, poly_as_atom(poly_not(ctx, condition)), (Range){NUM(0), NUM(0)},
                       DEEPEST_CONSEQUENCE);
}

bool learn_nonzero(Context *ctx, Poly *p) {
    Poly *condition = poly_compare(ctx, ATOM_NE, p);
    if (poly_is_constant(condition))
        return poly_is(condition, 1);
    p = operand(poly_as_atom(condition), 0);
    engine_of(ctx)->facts.has_disequalities = true;
    if (!learn_truth(ctx, condition))
        return false;
    if (p->count == 1 && !learn_hole(ctx, p->terms[0].atom))
        return false;
    Atom *common = poly_common_term(ctx, p).atom;
    for (uint32_t i = 0; i < factor_count(common); i++)
        if (poly_of(ctx, factor_at(common, i)) != p &&
            !learn_nonzero(ctx, poly_of(ctx, factor_at(common, i))))
            return false;
    return true;
}

bool learn_condition(Context *ctx, Poly *condition) {
    if (poly_is_constant(condition))
        return poly_is(condition, 1);
    Atom *atom = poly_as_atom(condition);
    Poly *first = operand(atom, 0);
    switch (atom->kind) {
    case ATOM_GE: return learn_nonnegative(ctx, first);
    case ATOM_EQ: return learn_nonnegative(ctx, first) && learn_nonnegative(ctx, poly_neg(ctx, first));
    case ATOM_NE: return learn_nonzero(ctx, first);
    case ATOM_OR: return learn_truth(ctx, condition);
    default:
        for (uint32_t i = 0; i < atom->count; i++)
            if (!learn_condition(ctx, operand(atom, i)))
                return false;
        return true;
    }
}
