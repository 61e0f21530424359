/* Intervals and congruences of polynomials, term by term. They hold wherever the polynomial is defined. */
#include "core/bits.h"
#include "engine/facts/facts.h"

static Range range_of_product(Context *ctx, Atom *product) {
    Range range = {NUM(1), NUM(1)};
    for (uint32_t i = 0; i < product->count; i++) {
        bool is_first = i == 0;
        Range factor = range_of_atom(ctx, factor_at(product, i));
        if (i + 1 < product->count && factor_at(product, i) == factor_at(product, i + 1)) {
            factor = range_square(ctx, factor);
            i++;
        }
        range = is_first ? factor : range_mul(ctx, range, factor);
    }
    return range;
}

static Congruence congruence_of_remainder(Context *ctx, const Atom *remainder) {
    Congruence multiple = congruence_mul(ctx, congruence_of(ctx, operand(remainder, 1)), CONGRUENCE_ALL);
    return congruence_add(ctx, congruence_of(ctx, operand(remainder, 0)), multiple);
}

static Range range_of_remainder(Context *ctx, const Atom *remainder) {
    const Poly *dividend = operand(remainder, 0);
    Range range = range_mod(ctx, range_of(ctx, dividend), range_of(ctx, operand(remainder, 1)));
    if (engine_of(ctx)->facts.has_congruences || (dividend->contents & HAS_CHOICE)) {
        Range aligned = range_align(ctx, range, congruence_of_remainder(ctx, remainder));
        return range_is_empty(aligned) ? range : aligned;
    }
    return range;
}

static Range range_of_lookup(Context *ctx, const Atom *lookup) {
    Poly *least = end_of_lookup(lookup, 0);
    Poly *most = end_of_lookup(lookup, 1);
    Range range = {least ? range_of(ctx, least).lo : NUM_MINUS_INFINITY,
                   most ? range_of(ctx, most).hi : NUM_INFINITY};
    return range_is_empty(range) ? RANGE_ALL : range;
}

Poly *end_of_lookup(const Atom *atom, int side) {
    const Atom *table = operator_of(atom) == SV_LOOKUP ? poly_as_atom(operand(atom, 0)) : NULL;
    const Declaration *declaration = table ? table->symbol->declaration : NULL;
    return declaration && declaration->atom == table ? declaration->table_ends[side] : NULL;
}

static Range range_of_operation(Context *ctx, Atom *atom) {
    if (atom->kind == ATOM_PRODUCT)
        return range_of_product(ctx, atom);
    if (atom->kind == ATOM_MOD)
        return range_of_remainder(ctx, atom);
    if (atom_is(atom, CONDITION_KINDS))
        return (Range){NUM(0), NUM(1)};
    if (atom->kind == ATOM_CALL && operator_of(atom) == SV_LOOKUP)
        return range_of_lookup(ctx, atom);
    Range a = range_of(ctx, operand(atom, atom->kind == ATOM_WHERE));
    if (atom->kind == ATOM_GROUP)
        return a;
    const Operator *row = &operators[operator_of(atom)];
    return row->interval(ctx, a,
                         row->operand_count > 1 ? range_of(ctx, operand(atom, row->operand_count - 1)) : a);
}

Range range_of_uncached(Context *ctx, Atom *atom) {
    Range range = range_of_operation(ctx, atom);
    if (atom->knowledge) {
        /* If the two are disjoint there is no point, and either will do. */
        Range both = range_intersect(range, atom->knowledge->range);
        range = range_is_empty(both) ? range : both;
    }
    ctx->fuel -= atom->count;
    atom->range = range;
    atom->range_stamp = engine_of(ctx)->facts.stamp;
    return range;
}

/* sum + coefficient*end, where an open `end` leaves the sum open too. */
static inline Num add_end(Context *ctx, Num sum, Num coefficient, Num end, Num open) {
    if (num_is(end, 0))
        return sum;
    if (!num_both_small(sum, end) && (num_equal(sum, open) || !num_is_finite(end)))
        return open;
    return num_add(ctx, sum, num_mul(ctx, coefficient, end));
}

Range range_of_sum(Context *ctx, Poly *p) {
    Range range = {p->constant, p->constant};
    for (const Term *term = p->terms, *end = term + p->count; term < end; term++) {
        Range own = range_of_atom(ctx, term->atom);
        bool falls = num_sign(term->coefficient) < 0;
        range.lo = add_end(ctx, range.lo, term->coefficient, falls ? own.hi : own.lo, NUM_MINUS_INFINITY);
        range.hi = add_end(ctx, range.hi, term->coefficient, falls ? own.lo : own.hi, NUM_INFINITY);
    }
    p->range = range;
    p->range_stamp = engine_of(ctx)->facts.stamp;
    return range;
}

static Congruence congruence_of_atom(Context *ctx, Atom *atom);

static Congruence congruence_of_operation(Context *ctx, Atom *atom) {
    if (atom->kind == ATOM_MOD)
        return congruence_of_remainder(ctx, atom);
    if (atom_is(atom, CHOICE_KINDS))
        return congruence_union(ctx, congruence_of(ctx, operand(atom, atom->count - 2)),
                                congruence_of(ctx, operand(atom, atom->count - 1)));
    if (atom->kind == ATOM_CALL && (operator_of(atom) == SV_EXP2 || operator_of(atom) == SV_NEXT_POW2))
        return congruence_make(ctx, num_next_pow2(ctx, range_of_atom(ctx, atom).lo), NUM(0));
    if (atom->kind != ATOM_PRODUCT)
        return CONGRUENCE_ALL;
    Congruence product = congruence_of_atom(ctx, factor_at(atom, 0));
    for (uint32_t i = 1; i < atom->count; i++)
        product = congruence_mul(ctx, product, congruence_of_atom(ctx, factor_at(atom, i)));
    return product;
}

/* Congruences are not cached, so heavy atoms, which may share their parts many times over, are not entered.
 */
static Congruence congruence_of_atom(Context *ctx, Atom *atom) {
    enum { HEAVIEST_ENTERED = 200 };
    Congruence own = atom->weight <= HEAVIEST_ENTERED ? congruence_of_operation(ctx, atom) : CONGRUENCE_ALL;
    if (!atom->knowledge || num_is(atom->knowledge->congruence.modulus, 1))
        return own;
    return congruence_intersect(ctx, own, atom->knowledge->congruence);
}

Congruence congruence_of(Context *ctx, const Poly *p) {
    Congruence sum = {NUM(0), p->constant};
    for (uint32_t i = 0; i < p->count && !num_is(sum.modulus, 1); i++) {
        Congruence coefficient = {NUM(0), p->terms[i].coefficient};
        sum = congruence_add(ctx, sum,
                             congruence_mul(ctx, coefficient, congruence_of_atom(ctx, p->terms[i].atom)));
    }
    return sum;
}
