/* Interning of polynomials, and their sums and products. */
#include "engine/poly/poly.h"

#include <stdlib.h>
#include <string.h>

#include "core/table.h"

/* A product of sums that could have more terms than this keeps its factors whole. */
enum { LARGEST_EXPANSION = 512, LONGEST_INSERTION_SORT = 24 };

uint64_t poly_hash(const Poly *p) {
    uint64_t hash = num_hash(p->constant);
    for (uint32_t i = 0; i < p->count; i++)
        hash += (p->terms[i].atom->hash | 1) * (num_hash(p->terms[i].coefficient) + 1);
    return hash_mix(hash, hash >> 32);
}

static inline bool has_terms(const Poly *p, const Term *terms, uint32_t count) {
    if (p->count != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (p->terms[i].atom != terms[i].atom || !num_equal(p->terms[i].coefficient, terms[i].coefficient))
            return false;
    return true;
}

static inline Poly *create(Context *ctx, const Term *terms, uint32_t count, Num constant) {
    Poly *p = arena_alloc(ctx, sizeof *p + count * sizeof *terms);
    memset(&p->count, 0, offsetof(Poly, joined) - offsetof(Poly, count));
    uint64_t weight = count ? 2 * ((uint64_t)count - num_is(constant, 0)) : 0;
    unsigned kinds = 0;
    unsigned contents = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Atom *atom = terms[i].atom;
        p->terms[i] = terms[i];
        kinds |= atom->kinds;
        contents |= atom->contents;
        weight += (uint64_t)atom->weight + (num_is_unit(terms[i].coefficient) ? 0 : 2);
    }
    p->count = count;
    p->weight = weight < UINT32_MAX ? (uint32_t)weight : UINT32_MAX;
    p->kinds = (uint16_t)kinds;
    p->contents = (uint8_t)contents;
    p->constant = constant;
    return p;
}

/* An atom keeps its own polynomial, so that one is in no table. */
Poly *new_poly_of(Context *ctx, Atom *atom) {
    atom->as_poly = create(ctx, &(Term){NUM(1), atom}, 1, NUM(0));
    atom->as_poly->entry.hash = atom->entry.hash;
    return atom->as_poly;
}

/* The terms are in order, with no zero coefficient. */
static inline Poly *find_or_create(Context *ctx, const Term *terms, uint32_t count, Num constant) {
    uint64_t hash = (uint64_t)constant.bits;
    for (uint32_t i = 0; i < count; i++)
        hash += terms[i].atom->entry.hash * ((uint64_t)terms[i].coefficient.bits + 1);
    hash = hash_spread(hash);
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

Poly *intern_constant(Context *ctx, Num value) {
    return find_or_create(ctx, NULL, 0, value);
}

static Poly *intern_sum(Context *ctx, const Term *terms, uint32_t count, Num constant) {
    return find_or_create(ctx, terms, count, constant);
}

static inline Poly *intern(Context *ctx, const Term *terms, uint32_t count, Num constant) {
    if (count == 0)
        return poly_constant(ctx, constant);
    if (count == 1 && num_is(constant, 0) && num_is(terms->coefficient, 1))
        return poly_of(ctx, terms->atom);
    return intern_sum(ctx, terms, count, constant);
}

void polys_init(Context *ctx) {
    engine_of(ctx)->zero = intern_constant(ctx, NUM(0));
    engine_of(ctx)->one = intern_constant(ctx, NUM(1));
}

Poly *poly_of_term(Context *ctx, Num coefficient, Atom *monomial) {
    if (!monomial || num_is(coefficient, 0))
        return poly_constant(ctx, coefficient);
    return intern(ctx, &(Term){coefficient, monomial}, 1, NUM(0));
}

/* Room for `count` terms above the top of the term stack. */
static inline Term *term_buffer(Context *ctx, size_t count) {
    VEC_RESERVE(ctx, engine_of(ctx)->terms, count);
    return engine_of(ctx)->terms.items + engine_of(ctx)->terms.count;
}

static inline Term *copy_scaled(Context *ctx, Term *out, Num k, const Term *term, const Term *end) {
    for (; term < end; term++)
        *out++ = (Term){num_mul(ctx, k, term->coefficient), term->atom};
    return out;
}

Poly *poly_affine(Context *ctx, Num k, Poly *a, Num constant) {
    if (num_is(k, 1) && num_is(constant, 0))
        return a;
    constant = num_add(ctx, constant, num_mul(ctx, k, a->constant));
    if (num_is(k, 1) || num_is(k, 0) || !a->count)
        return intern(ctx, a->terms, num_is(k, 0) ? 0 : a->count, constant);
    Term *terms = term_buffer(ctx, a->count);
    copy_scaled(ctx, terms, k, a->terms, a->terms + a->count);
    return intern(ctx, terms, a->count, constant);
}

static Poly *merge(Context *ctx, Num j, const Poly *a, Num k, const Poly *b, Num constant) {
    Term *terms = term_buffer(ctx, (size_t)a->count + b->count);
    Term *out = terms;
    const Term *left = a->terms;
    const Term *right = b->terms;
    const Term *left_end = left + a->count;
    const Term *right_end = right + b->count;
    while (left < left_end && right < right_end) {
        if (left->atom == right->atom) {
            *out =
                (Term){num_add(ctx, num_mul(ctx, j, left->coefficient), num_mul(ctx, k, right->coefficient)),
                       left->atom};
            out += !num_is(out->coefficient, 0);
            left++;
            right++;
        } else if (atom_above(left->atom, right->atom)) {
            *out++ = (Term){num_mul(ctx, j, left->coefficient), left->atom};
            left++;
        } else {
            *out++ = (Term){num_mul(ctx, k, right->coefficient), right->atom};
            right++;
        }
    }
    out = copy_scaled(ctx, copy_scaled(ctx, out, j, left, left_end), k, right, right_end);
    return intern(ctx, terms, (uint32_t)(out - terms), num_add(ctx, constant, num_mul(ctx, j, a->constant)));
}

Poly *poly_combine(Context *ctx, Num j, Poly *a, Num k, Poly *b, Num constant) {
    if (!a->count || num_is(j, 0))
        return poly_affine(ctx, k, b, num_add(ctx, constant, num_mul(ctx, j, a->constant)));
    constant = num_add(ctx, constant, num_mul(ctx, k, b->constant));
    return !b->count || num_is(k, 0) ? poly_affine(ctx, j, a, constant) : merge(ctx, j, a, k, b, constant);
}

static int compare_terms(const void *left, const void *right) {
    const Atom *a = ((const Term *)left)->atom;
    const Atom *b = ((const Term *)right)->atom;
    return atom_above(b, a) - atom_above(a, b);
}

/* A long sum is sorted first, so that each of its terms finds its place at once. */
uint32_t sum_merge(Context *ctx, const Sum *sum) {
    uint32_t count = engine_of(ctx)->terms.count - sum->base;
    if (count <= 1)
        return count;
    Term *terms = engine_of(ctx)->terms.items + sum->base;
    if (count > LONGEST_INSERTION_SORT)
        qsort(terms, count, sizeof *terms, compare_terms);
    Term *end = terms + 1;
    for (const Term *next = end; next < terms + count; next++) {
        Term term = *next;
        Term *slot = end;
        for (; slot > terms && atom_above(term.atom, slot[-1].atom); slot--)
            *slot = slot[-1];
        if (slot > terms && slot[-1].atom == term.atom) {
            term.coefficient = num_add(ctx, term.coefficient, slot[-1].coefficient);
            slot[-1] = term;
            slot -= num_is(term.coefficient, 0);
            const Term *rest = slot + 1 + num_is(term.coefficient, 0);
            while (rest <= end)
                *slot++ = *rest++;
            end = slot;
        } else {
            *slot = term;
            end++;
        }
    }
    engine_of(ctx)->terms.count = sum->base + (uint32_t)(end - terms);
    return (uint32_t)(end - terms);
}

Poly *sum_finish(Context *ctx, const Sum *sum) {
    uint32_t count = engine_of(ctx)->terms.count - sum->base;
    count = count > 1 ? sum_merge(ctx, sum) : count;
    sum_abandon(ctx, sum);
    return count ? intern(ctx, engine_of(ctx)->terms.items + sum->base, count, sum->constant)
                 : poly_constant(ctx, sum->constant);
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

static Poly *add_product_of_sums(Context *ctx, Poly *a, Num k, Poly *b, Poly *c) {
    uint64_t b_length = poly_length(b);
    uint64_t c_length = poly_length(c);
    if (b_length > 1 && c_length > 1 && b_length * c_length > LARGEST_EXPANSION) {
        b = grouped(ctx, b);
        c = grouped(ctx, c);
    }
    Sum sum = sum_begin(ctx);
    sum_add(ctx, &sum, NUM(1), a);
    for (const Term *left = b->terms; left < b->terms + b->count; left++) {
        Num scale = num_mul(ctx, k, left->coefficient);
        for (const Term *right = c->terms; right < c->terms + c->count; right++)
            sum_add_term(ctx, &sum, num_mul(ctx, scale, right->coefficient),
                         monomial_mul(ctx, left->atom, right->atom));
        if (!num_is(c->constant, 0))
            sum_add_term(ctx, &sum, num_mul(ctx, scale, c->constant), left->atom);
    }
    sum_add(ctx, &sum, num_mul(ctx, k, b->constant), c);
    return sum_finish(ctx, &sum);
}

Poly *poly_add_product(Context *ctx, Poly *a, Num k, Poly *b, Poly *c) {
    if (b->count && c->count)
        return add_product_of_sums(ctx, a, k, b, c);
    Num factor = (b->count ? c : b)->constant;
    return num_is(factor, 0)
               ? a
               : poly_combine(ctx, NUM(1), a, num_mul(ctx, k, factor), b->count ? b : c, NUM(0));
}

Poly *poly_mul(Context *ctx, Poly *a, Poly *b) {
    if (a->count && b->count)
        return add_product_of_sums(ctx, engine_of(ctx)->zero, NUM(1), a, b);
    return a->count ? poly_scale(ctx, a, b->constant) : poly_scale(ctx, b, a->constant);
}

/* Multiplies the single terms among the values from `base` up, and leaves only the sums there. */
static Term product_of_terms(Context *ctx, uint32_t base) {
    Polys *stack = &engine_of(ctx)->values;
    Atoms *factors = &engine_of(ctx)->visited;
    uint32_t first = factors->count;
    uint32_t kept = base;
    Num coefficient = NUM(1);
    for (uint32_t i = base; i < stack->count; i++) {
        Poly *p = stack->items[i];
        if (poly_length(p) > 1) {
            stack->items[kept++] = p;
            continue;
        }
        Term term = poly_term(p, 0);
        coefficient = num_mul(ctx, coefficient, term.coefficient);
        if (term.atom)
            push_factors_in_order(ctx, first, term.atom);
    }
    stack->count = kept;
    uint32_t count = factors->count - first;
    factors->count = first;
    return (Term){coefficient, count ? monomial_from(ctx, factors->items + first, count) : NULL};
}

/* All the sums are grouped or none, so that a product has one form however it is ordered. */
Poly *poly_product_from_stack(Context *ctx, uint32_t base) {
    Polys *stack = &engine_of(ctx)->values;
    Term term = product_of_terms(ctx, base);
    uint64_t terms = 1;
    for (uint32_t i = base; i < stack->count && terms <= LARGEST_EXPANSION; i++)
        terms *= poly_length(stack->items[i]);
    bool blows_up = stack->count > base + 1 && terms > LARGEST_EXPANSION;
    Poly *product = poly_of_term(ctx, term.coefficient, term.atom);
    for (uint32_t i = base; i < stack->count; i++)
        product = poly_mul(ctx, product, blows_up ? grouped(ctx, stack->items[i]) : stack->items[i]);
    stack->count = base;
    return product;
}
