/* Interning of polynomials, and their sums and products. */
#include "engine/poly/poly.h"

#include <stdlib.h>

#include "core/table.h"

/* A product of sums that could have more terms than this keeps its factors whole. */
enum { LARGEST_EXPANSION = 512, LONGEST_INSERTION_SORT = 24 };

static bool has_terms(const Poly *p, const Term *terms, uint32_t count) {
    if (p->count != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (p->terms[i].atom != terms[i].atom || !num_equal(p->terms[i].coefficient, terms[i].coefficient))
            return false;
    return true;
}

static uint64_t hash_of_term(uint64_t atom_hash, Num coefficient) {
    return (atom_hash | 1) * (num_hash(coefficient) + 1);
}

static Poly *create(Context *ctx, const Term *terms, uint32_t count, Num constant) {
    Poly *p = arena_alloc(ctx, sizeof *p + count * sizeof *terms);
    uint64_t weight = count ? 2 * ((uint64_t)count - num_is(constant, 0)) : 0;
    unsigned kinds = 0;
    unsigned contents = 0;
    uint64_t hash = num_hash(constant);
    for (uint32_t i = 0; i < count; i++) {
        p->terms[i] = terms[i];
        hash += hash_of_term(terms[i].atom->hash, terms[i].coefficient);
        kinds |= terms[i].atom->kinds;
        contents |= terms[i].atom->contents;
        weight += (uint64_t)terms[i].atom->weight + (num_is_unit(terms[i].coefficient) ? 0 : 2);
    }
    p->hash = hash_mix(hash, hash >> 32);
    p->count = count;
    p->weight = weight < UINT32_MAX ? (uint32_t)weight : UINT32_MAX;
    p->kinds = (uint16_t)kinds;
    p->contents = (uint8_t)contents;
    p->verdict_stamp = p->joined_stamp = 0;
    p->hard = 0;
    p->factors = NULL;
    p->constant = constant;
    return p;
}

/* The terms are in order, with no zero coefficient. */
static Poly *intern(Context *ctx, const Term *terms, uint32_t count, Num constant) {
    uint64_t hash = num_hash(constant);
    for (uint32_t i = 0; i < count; i++)
        hash += hash_of_term(terms[i].atom->entry.hash, terms[i].coefficient);
    hash = hash_mix(hash, hash >> 32);
    spend_fuel(ctx, count + 1);
    ctx->work_done += count + 1;
    for (Entry *entry = table_chain(&engine_of(ctx)->polys, hash); entry; entry = entry->next) {
        Poly *known = (Poly *)entry;
        if (entry->hash == hash && num_equal(known->constant, constant) && has_terms(known, terms, count))
            return known;
    }
    Poly *p = create(ctx, terms, count, constant);
    table_insert(ctx, &engine_of(ctx)->polys, &p->entry, hash);
    return p;
}

void polys_init(Context *ctx) {
    engine_of(ctx)->zero = intern(ctx, NULL, 0, NUM(0));
    engine_of(ctx)->one = intern(ctx, NULL, 0, NUM(1));
}

Poly *poly_constant(Context *ctx, Num value) {
    if (num_is(value, 0) || num_is(value, 1))
        return poly_bool(ctx, num_is(value, 1));
    return intern(ctx, NULL, 0, value);
}

Poly *poly_of_term(Context *ctx, Num coefficient, Atom *monomial) {
    if (!monomial || num_is(coefficient, 0))
        return poly_constant(ctx, coefficient);
    return intern(ctx, &(Term){coefficient, monomial}, 1, NUM(0));
}

Poly *poly_combine(Context *ctx, Num j, Poly *a, Num k, Poly *b, Num constant) {
    uint32_t a_count = num_is(j, 0) ? 0 : a->count;
    uint32_t b_count = num_is(k, 0) ? 0 : b->count;
    constant =
        num_add(ctx, constant, num_add(ctx, num_mul(ctx, j, a->constant), num_mul(ctx, k, b->constant)));
    if (!b_count && num_is(j, 1))
        return num_equal(constant, a->constant) ? a : intern(ctx, a->terms, a_count, constant);
    if (!a_count && num_is(k, 1))
        return num_equal(constant, b->constant) ? b : intern(ctx, b->terms, b_count, constant);
    if (!a_count && !b_count)
        return poly_constant(ctx, constant);
    VEC_RESERVE(ctx, engine_of(ctx)->terms, (size_t)a_count + b_count);
    Term *terms = engine_of(ctx)->terms.items + engine_of(ctx)->terms.count;
    uint32_t count = 0;
    const Term *left = a->terms;
    const Term *right = b->terms;
    const Term *left_end = left + a_count;
    const Term *right_end = right + b_count;
    while (left < left_end || right < right_end) {
        Term term;
        if (left < left_end && right < right_end && left->atom == right->atom) {
            Num sum = num_add(ctx, num_mul(ctx, j, left->coefficient), num_mul(ctx, k, right->coefficient));
            term = (Term){sum, left->atom};
            left++;
            right++;
        } else if (right == right_end || (left < left_end && atom_above(left->atom, right->atom))) {
            term = (Term){num_mul(ctx, j, left->coefficient), left->atom};
            left++;
        } else {
            term = (Term){num_mul(ctx, k, right->coefficient), right->atom};
            right++;
        }
        terms[count] = term;
        count += !num_is(term.coefficient, 0);
    }
    return intern(ctx, terms, count, constant);
}

void sum_add(Context *ctx, Sum *sum, Num k, const Poly *p) {
    VEC_RESERVE(ctx, engine_of(ctx)->terms, p->count);
    Term *terms = engine_of(ctx)->terms.items + engine_of(ctx)->terms.count;
    for (uint32_t i = 0; i < p->count; i++)
        terms[i] = (Term){num_mul(ctx, k, p->terms[i].coefficient), p->terms[i].atom};
    engine_of(ctx)->terms.count += p->count;
    sum->constant = num_add(ctx, sum->constant, num_mul(ctx, k, p->constant));
}

static int compare_terms(const void *left, const void *right) {
    const Atom *a = ((const Term *)left)->atom;
    const Atom *b = ((const Term *)right)->atom;
    return atom_above(b, a) - atom_above(a, b);
}

static void sort_terms(Term *terms, uint32_t count) {
    if (count > LONGEST_INSERTION_SORT) {
        qsort(terms, count, sizeof *terms, compare_terms);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        Term term = terms[i];
        uint32_t slot = i;
        for (; slot > 0 && atom_above(term.atom, terms[slot - 1].atom); slot--)
            terms[slot] = terms[slot - 1];
        terms[slot] = term;
    }
}

Poly *sum_finish(Context *ctx, const Sum *sum) {
    uint32_t count = engine_of(ctx)->terms.count - sum->base;
    if (count == 0)
        return poly_constant(ctx, sum->constant);
    Term *terms = engine_of(ctx)->terms.items + sum->base;
    sort_terms(terms, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count;) {
        Term term = terms[i++];
        for (; i < count && terms[i].atom == term.atom; i++)
            term.coefficient = num_add(ctx, term.coefficient, terms[i].coefficient);
        if (!num_is(term.coefficient, 0))
            terms[kept++] = term;
    }
    sum_abandon(ctx, sum);
    return intern(ctx, terms, kept, sum->constant);
}

/* A sum as one term: its common term times the rest, kept whole. */
static Poly *grouped(Context *ctx, Poly *p) {
    if (poly_length(p) <= 1)
        return p;
    Term common = poly_common_term(ctx, p);
    if (num_sign(p->terms[0].coefficient) < 0)
        common.coefficient = num_neg(ctx, common.coefficient);
    Poly *rest = poly_divide_exactly(ctx, p, poly_of_term(ctx, common.coefficient, common.atom));
    return poly_of_term(ctx, common.coefficient,
                        monomial_mul(ctx, common.atom, atom_unary(ctx, ATOM_GROUP, rest)));
}

Poly *poly_add_product(Context *ctx, Poly *a, Num k, Poly *b, Poly *c) {
    if (poly_is_constant(b))
        return poly_combine(ctx, NUM(1), a, num_mul(ctx, k, b->constant), c, NUM(0));
    if (poly_is_constant(c))
        return poly_combine(ctx, NUM(1), a, num_mul(ctx, k, c->constant), b, NUM(0));
    uint64_t b_length = poly_length(b);
    uint64_t c_length = poly_length(c);
    if (b_length > 1 && c_length > 1 && b_length * c_length > LARGEST_EXPANSION) {
        b = grouped(ctx, b);
        c = grouped(ctx, c);
    }
    Sum sum = sum_begin(ctx);
    sum_add(ctx, &sum, NUM(1), a);
    for (uint32_t i = 0; i < poly_length(b); i++) {
        Term left = poly_term(b, i);
        Num scale = num_mul(ctx, k, left.coefficient);
        for (uint32_t n = 0; n < poly_length(c); n++) {
            Term right = poly_term(c, n);
            sum_add_term(ctx, &sum, num_mul(ctx, scale, right.coefficient),
                         monomial_mul(ctx, left.atom, right.atom));
        }
    }
    return sum_finish(ctx, &sum);
}

Poly *poly_mul(Context *ctx, Poly *a, Poly *b) {
    if (a == engine_of(ctx)->one || b == engine_of(ctx)->one)
        return a == engine_of(ctx)->one ? b : a;
    return poly_add_product(ctx, engine_of(ctx)->zero, NUM(1), a, b);
}

/* All the factors are grouped or none, so that a product has one form however it is ordered. */
Poly *poly_product_from_stack(Context *ctx, uint32_t base) {
    Polys *stack = &engine_of(ctx)->values;
    uint64_t terms = 1;
    uint32_t sums = 0;
    for (uint32_t i = base; i < stack->count; i++) {
        if (poly_length(stack->items[i]) > 1) {
            sums++;
            terms = terms > LARGEST_EXPANSION ? terms : terms * poly_length(stack->items[i]);
        }
    }
    bool blows_up = sums > 1 && terms > LARGEST_EXPANSION;
    Poly *product = engine_of(ctx)->one;
    for (uint32_t i = base; i < stack->count; i++)
        product = poly_mul(ctx, product, blows_up ? grouped(ctx, stack->items[i]) : stack->items[i]);
    stack->count = base;
    return product;
}
