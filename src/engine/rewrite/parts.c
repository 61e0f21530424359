/* Divisibility as a substitution. Where s % d == 0, the size s is replaced by d*q, for a new symbol q that is
 * called a part of s. The rules then see the factor d as they see any other, and the writer brings back s. */
#include "engine/facts/samples.h"
#include "engine/poly/census.h"
#include "engine/rewrite/rewrite.h"
#include "engine/rewrite/write.h"

enum { MOST_LEFT_OVER = 4 };

/* ---- Making a part ---- */

/* The one atom of `value` that holds `size`, if that is a quotient of it by something else. */
static Atom *quotient_holding(Context *ctx, const Poly *value, Atom *size) {
    Atom *quotient = NULL;
    for (uint32_t i = 0; i < value->count; i++) {
        for (uint32_t k = 0; k < factor_count(value->terms[i].atom); k++) {
            Atom *atom = factor_at(value->terms[i].atom, k);
            if (atom == quotient || (atom->kind == ATOM_SYMBOL && atom != size))
                continue;
            if (quotient || atom->kind != ATOM_DIV || operand(atom, 0)->count != 1 ||
                operand(atom, 0)->terms[0].atom != size || poly_contains(ctx, operand(atom, 1), size))
                return NULL;
            quotient = atom;
        }
    }
    return quotient;
}

/* s // 4 // 9 is s // 36. */
static Atom *in_one_division(Context *ctx, Atom *quotient) {
    const Atom *inner = poly_as_atom(operand(quotient, 0));
    const Poly *d = operand(quotient, 1);
    inner = inner && is_part(inner) ? meaning_of(inner) : NULL;
    if (!inner || d->count || num_sign(d->constant) <= 0 || operand(inner, 1)->count)
        return quotient;
    return atom_binary(ctx, ATOM_DIV, operand(inner, 0), poly_scale(ctx, operand(inner, 1), d->constant));
}

Poly *in_a_new_part(Context *ctx, Atom *size, Poly *value) {
    const FactState *facts = &engine_of(ctx)->facts;
    /* What is derived in a case is written after it has closed, when the size no longer has that value. */
    bool is_lasting = facts->case_depth == facts->revisit_depth;
    Atom *quotient = is_lasting && !((size->contents | value->contents) & (HAS_LOOP | HAS_INT))
                         ? quotient_holding(ctx, value, size)
                         : NULL;
    if (!quotient)
        return NULL;
    Atom *part = atom_for_part(ctx, size, in_one_division(ctx, quotient));
    part->knowledge = knowledge_new(ctx, range_of_atom(ctx, quotient));
    samples_set(part, samples_of(ctx, poly_of(ctx, quotient)));
    return poly_substitute(ctx, value, quotient, poly_of(ctx, part));
}

/* ---- Bringing back the sizes ---- */

typedef struct {
    Mapping mapping;
    const Atom *spared; /* the part that is merged last; may be NULL */
    const Atom *kept;   /* and the one that is not merged in this sum */
    bool coarsens;      /* a part that is left over takes up its coefficient where it can */
    Atom *left_over[MOST_LEFT_OVER];
    uint32_t left_over_count;
} Merging;

typedef struct {
    Atom *whole;
    Poly *value;
    Term multiple; /* of its value, that makes up a term */
} Merger;

/* The largest whole of `part` that divides the term. */
static Merger merger_of(Context *ctx, Term term, Atom *part) {
    Merger largest = {0};
    for (Atom *whole = part; is_part(whole);) {
        whole = whole_of(whole);
        Poly *value = build_settled(ctx, whole);
        Term own = poly_term(value, 0);
        Atom *monomial;
        if (value->count == 1 && monomial_has(own.atom, part) &&
            num_divides(ctx, own.coefficient, term.coefficient) &&
            monomial_divide(ctx, term.atom, own.atom, &monomial))
            largest = (Merger){whole, value, {num_div(ctx, term.coefficient, own.coefficient), monomial}};
    }
    return largest;
}

/* It takes up more factors, or leaves more of the coefficient for the other parts. */
static bool is_better(Context *ctx, Term a, Term b) {
    return factor_count(a.atom) != factor_count(b.atom)
               ? factor_count(a.atom) < factor_count(b.atom)
               : num_less(num_abs(ctx, b.coefficient), num_abs(ctx, a.coefficient));
}

static Merger best_merger(Context *ctx, const Merging *merging, Term term) {
    Merger best = {0};
    Merger last = {0};
    for (uint32_t k = 0; k < factor_count(term.atom); k++) {
        if (factor_at(term.atom, k) == merging->kept)
            continue;
        Merger next = merger_of(ctx, term, factor_at(term.atom, k));
        if (factor_at(term.atom, k) == merging->spared)
            last = next;
        else if (next.whole && (!best.whole || is_better(ctx, next.multiple, best.multiple)))
            best = next;
    }
    return best.whole ? best : last;
}

/* The size that `part` comes from, as d*part + r; the coefficient is 1 if it has no such form. */
static Term outermost_whole(Context *ctx, Atom *part, Num *rest) {
    Atom *whole = part;
    while (is_part(whole))
        whole = whole_of(whole);
    const Poly *value = build_settled(ctx, whole);
    *rest = value->constant;
    return (Term){value->count == 1 && value->terms[0].atom == part ? value->terms[0].coefficient : NUM(1),
                  whole};
}

/* With s = 32*q, the term 4*q*t is (s // 8)*t. */
static Term coarsened(Context *ctx, Term term) {
    Num k = num_abs(ctx, term.coefficient);
    for (uint32_t i = 0; num_less(NUM(1), k) && i < factor_count(term.atom); i++) {
        Atom *part = factor_at(term.atom, i);
        Num rest = NUM(1);
        Term whole = is_part(part) ? outermost_whole(ctx, part, &rest) : term;
        Atom *others;
        if (!num_is(rest, 0) || !num_less(k, whole.coefficient) || !num_divides(ctx, k, whole.coefficient) ||
            !monomial_divide(ctx, term.atom, part, &others))
            continue;
        Poly *quotient = poly_of(ctx, atom_binary(ctx, ATOM_DIV, poly_of(ctx, whole.atom),
                                                  poly_constant(ctx, num_div(ctx, whole.coefficient, k))));
        return (Term){NUM(num_sign(term.coefficient)),
                      (others ? poly_mul(ctx, poly_of(ctx, others), quotient) : quotient)->terms[0].atom};
    }
    return term;
}

/* With s = d*q + r, the term t*d*q is t*(s - r). */
static void add_merged(Context *ctx, const Merging *merging, Sum *sum, Term term) {
    Merger merger =
        term.atom && (term.atom->contents & HAS_PART) ? best_merger(ctx, merging, term) : (Merger){0};
    if (!merger.whole) {
        term = merging->coarsens && term.atom ? coarsened(ctx, term) : term;
        sum_add_term(ctx, sum, term.coefficient, term.atom);
        return;
    }
    Sum rest = sum_begin(ctx);
    add_merged(ctx, merging, &rest, merger.multiple);
    Poly *multiple = sum_finish(ctx, &rest);
    Poly *lead = poly_shift(ctx, poly_of(ctx, merger.whole), num_neg(ctx, merger.value->constant));
    sum_add(ctx, sum, NUM(1), poly_mul(ctx, multiple, lead));
}

static Poly *merged_terms(Context *ctx, const Merging *merging, const Poly *p) {
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < poly_length(p); i++)
        add_merged(ctx, merging, &sum, poly_term(p, i));
    return sum_finish(ctx, &sum);
}

static const Atom *first_part_in(const Poly *p) {
    for (uint32_t i = 0; i < p->count; i++)
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++)
            if (is_part(factor_at(p->terms[i].atom, k)))
                return factor_at(p->terms[i].atom, k);
    return NULL;
}

/* A part that is left over in one term stays in the others too, so that it can be taken out of the sum. */
static Poly *merged(Context *ctx, Mapping *mapping, Poly *p) {
    Merging *merging = (Merging *)mapping;
    if (!(p->contents & HAS_PART))
        return p;
    Poly *wholes = merged_terms(ctx, merging, p);
    merging->kept = wholes != p && p->count > 1 ? first_part_in(wholes) : NULL;
    wholes = merging->kept ? merged_terms(ctx, merging, p) : wholes;
    merging->kept = NULL;
    return poly_map(ctx, mapping, wholes);
}

/* The least k that makes k*p whole, if `p` is a constant and a multiple of one part; or else 1. */
static Num scale_to_whole(Context *ctx, const Poly *p) {
    Atom *atom = p->count == 1 ? p->terms[0].atom : NULL;
    if (!atom || !is_part(atom))
        return NUM(1);
    Num d = num_abs(ctx, outermost_whole(ctx, atom, &(Num){0}).coefficient);
    return num_div(ctx, d, num_gcd(ctx, d, p->terms[0].coefficient));
}

/* With s = 4*q, q // 3 is s // 12, q < 3 is s < 12, and q % 3 == 0 is s % 12 == 0. */
static Atom *scaled_to_whole(Context *ctx, Atom *atom) {
    Poly *p = operand(atom, 0);
    const Atom *inner = atom->kind != ATOM_GE && atom_is(atom, COMPARISON_KINDS) ? poly_as_atom(p) : NULL;
    const Atom *division = atom->kind == ATOM_DIV ? atom : inner && inner->kind == ATOM_MOD ? inner : NULL;
    if (division ? operand(division, 0)->count && operand(division, 1)->count
                 : !atom_is(atom, COMPARISON_KINDS))
        return atom;
    Num d = scale_to_whole(ctx, division ? operand(division, !operand(division, 0)->count) : p);
    if (!division) {
        bool is_upper = atom->kind == ATOM_GE && num_sign(p->terms[0].coefficient) < 0;
        return atom_unary(ctx, atom->kind,
                          poly_affine(ctx, d, p, is_upper ? num_sub(ctx, d, NUM(1)) : NUM(0)));
    }
    Atom *scaled = atom_binary(ctx, division->kind, poly_scale(ctx, operand(division, 0), d),
                               poly_scale(ctx, operand(division, 1), d));
    return division == atom ? scaled : atom_unary(ctx, atom->kind, poly_of(ctx, scaled));
}

/* A part that is left over is written as the quotient that it stands for. */
static Poly *without_part(Context *ctx, Mapping *mapping, Atom *atom) {
    Merging *merging = (Merging *)mapping;
    if (!(atom->contents & HAS_PART))
        return poly_of(ctx, atom);
    if (!is_part(atom))
        return atom_map_operands(ctx, mapping, scaled_to_whole(ctx, atom), merged);
    if (merging->left_over_count < MOST_LEFT_OVER)
        merging->left_over[merging->left_over_count++] = atom;
    Poly *dividend = poly_map(ctx, mapping, operand(meaning_of(atom), 0));
    return poly_of(ctx,
                   atom_binary(ctx, ATOM_DIV, dividend, merged(ctx, mapping, operand(meaning_of(atom), 1))));
}

/* Where several are left over, one of them may do for all. */
Poly *without_parts(Context *ctx, Poly *p) {
    if (!(p->contents & HAS_PART))
        return p;
    Merging first = {.mapping = {without_part, fresh_stamp(ctx)}};
    Poly *best = merged(ctx, &first.mapping, p);
    if (first.left_over_count > 0) {
        Poly *coarse = merged(ctx, &(Merging){{without_part, fresh_stamp(ctx)}, .coarsens = true}.mapping, p);
        best = coarse == best || poly_hard_cost(ctx, coarse) <= poly_hard_cost(ctx, best) ? coarse : best;
    }
    for (uint32_t i = 0; first.left_over_count > 1 && i < first.left_over_count; i++) {
        Merging next = {.mapping = {without_part, fresh_stamp(ctx)}, .spared = first.left_over[i]};
        Poly *other = merged(ctx, &next.mapping, p);
        best = poly_hard_cost(ctx, other) < poly_hard_cost(ctx, best) ? other : best;
    }
    return best;
}
