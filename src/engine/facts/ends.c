/* Bounds that are polynomials. Each atom keeps its least and greatest value over the loops, in terms of the
 * sizes, and most conditions follow from adding those up. They hold wherever the polynomial is defined. */
#include "engine/facts/facts.h"

enum { LONGEST_END = 32, LONGEST_PAID_SUM = 64 };
/* A term is spent in parts, so that s*t can outweigh both s and t where those are at least 2. */
enum { PARTS = 12 };

/* ---- Terms that outweigh others ---- */

/* The least value of a/divisor, if that is a product of factors that are not negative; or else 0. */
static Num least_ratio(Context *ctx, Atom *a, Atom *divisor) {
    if (a->kind != ATOM_PRODUCT || (divisor->signature & ~a->signature))
        return NUM(0);
    Num ratio = NUM(1);
    uint32_t matched = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        Atom *factor = a->operands[i].factor;
        if (matched < factor_count(divisor) && factor == factor_at(divisor, matched)) {
            matched++;
            continue;
        }
        Num least = range_of_atom(ctx, factor).lo;
        if (num_sign(least) <= 0)
            return NUM(0);
        ratio = num_mul(ctx, ratio, least);
    }
    return matched == factor_count(divisor) ? ratio : NUM(0);
}

/* k*m*r >= k*least(r)*m, so added multiples of m may pay for `debt`, a subtracted one. The lowest pay first.
 */
static void pay_for(Context *ctx, Term *debt, Term *terms, uint32_t count) {
    for (Term *term = terms + count; term-- > terms && num_sign(debt->coefficient) < 0;) {
        Num rate = num_sign(term->coefficient) > 0 ? least_ratio(ctx, term->atom, debt->atom) : NUM(0);
        if (num_is(rate, 0))
            continue;
        Num spent = num_min(term->coefficient, num_neg(ctx, num_div(ctx, debt->coefficient, rate)));
        term->coefficient = num_sub(ctx, term->coefficient, spent);
        debt->coefficient = num_add(ctx, debt->coefficient, num_mul(ctx, spent, rate));
    }
}

/* Whether the sum, which it pops, is at least 0 by its ranges once its subtracted terms are paid for. */
static bool is_outweighed(Context *ctx, Sum *sum) {
    uint32_t count = sum_merge(ctx, sum);
    Term *terms = engine_of(ctx)->terms.items + sum->base;
    ctx->fuel -= count;
    for (uint32_t i = 0; i < count; i++)
        terms[i].coefficient = num_mul(ctx, NUM(PARTS), terms[i].coefficient);
    bool is_bounded = true;
    for (uint32_t i = 0; i < count && is_bounded; i++) {
        if (num_sign(terms[i].coefficient) > 0)
            continue;
        Range range = range_of_atom(ctx, terms[i].atom);
        if (count <= LONGEST_PAID_SUM && num_sign(range.lo) >= 0)
            pay_for(ctx, &terms[i], terms, count);
        is_bounded = num_sign(terms[i].coefficient) >= 0 || num_is_finite(range.hi);
    }
    Num least = num_mul(ctx, NUM(PARTS), sum->constant);
    for (uint32_t i = 0; i < count && is_bounded; i++) {
        Range range = range_of_atom(ctx, terms[i].atom);
        Num own =
            num_mul(ctx, terms[i].coefficient, num_sign(terms[i].coefficient) < 0 ? range.hi : range.lo);
        is_bounded = num_is_finite(own);
        least = is_bounded ? num_add(ctx, least, own) : least;
    }
    sum_abandon(ctx, sum);
    return is_bounded && num_less(NUM(-PARTS), least);
}

bool is_termwise_below(Context *ctx, const Poly *p, Num times, const Poly *ceiling) {
    Sum room = sum_begin(ctx);
    sum_add(ctx, &room, times, ceiling);
    sum_add(ctx, &room, NUM(-1), p);
    return is_outweighed(ctx, &room);
}

/* ---- The ends of atoms ---- */

static Poly *end_of_atom(Context *ctx, Atom *atom, bool is_upper);

static bool is_natural(Context *ctx, const Poly *p) {
    return num_sign(range_of(ctx, p).lo) >= 0;
}

/* With a + 1 <= q*d + rest, a // d is at most q - 1 if rest <= 0, and at most q if rest <= d. */
static Poly *greatest_quotient(Context *ctx, Poly *a, Poly *d) {
    Poly *last = d->contents & HAS_LOOP || !is_natural(ctx, d) ? NULL : end_over_loops(ctx, a, true);
    if (!last || poly_is(d, 0))
        return NULL;
    Poly *count = poly_shift(ctx, last, NUM(1));
    Poly *whole = poly_whole_part(ctx, count, d);
    Poly *rest = poly_add_product(ctx, count, NUM(-1), whole, d);
    if (is_termwise_below(ctx, rest, NUM(0), d))
        return poly_shift(ctx, whole, NUM(-1));
    return is_termwise_below(ctx, rest, NUM(1), d) ? whole
                                                   : poly_of(ctx, atom_binary(ctx, ATOM_DIV, last, d));
}

static Poly *one_below(Context *ctx, Poly *limit) {
    Poly *most = end_over_loops(ctx, limit, true);
    return most ? poly_shift(ctx, most, NUM(-1)) : NULL;
}

/* NULL if its range says as much. */
static Poly *greatest_by_meaning(Context *ctx, const Atom *atom) {
    if (atom->kind == ATOM_SYMBOL)
        return atom->knowledge->extent ? one_below(ctx, atom->knowledge->extent) : NULL;
    Poly *first = operand(atom, 0);
    Poly *last = operand(atom, atom->count - 1);
    if (atom->kind == ATOM_DIV)
        return greatest_quotient(ctx, first, last);
    if (atom->kind == ATOM_MOD)
        return last->count && is_natural(ctx, last) ? one_below(ctx, last) : NULL;
    /* The first operand of a Min is the one with the outer loops, unless the second is a constant. */
    return atom->kind == ATOM_MIN && last->count ? end_over_loops(ctx, first, true) : NULL;
}

/* A product rises with each of its factors if the others are not negative. */
static Poly *end_of_product(Context *ctx, Atom *product, bool is_upper) {
    Poly *end = engine_of(ctx)->one;
    Atom *sizes = NULL;
    uint32_t indices = 0;
    while (indices < product->count && (factor_at(product, indices)->contents & HAS_LOOP))
        indices++;
    for (uint32_t i = 0; i < product->count; i++)
        if ((i > 0 || indices > 1) && num_sign(range_of_atom(ctx, factor_at(product, i)).lo) < 0)
            return NULL;
    for (uint32_t i = 0; i < indices; i++) {
        Poly *own = end_of_atom(ctx, factor_at(product, i), is_upper);
        if (!own || (uint64_t)poly_length(own) * poly_length(end) > LONGEST_END)
            return NULL;
        end = poly_mul(ctx, end, own);
    }
    if (poly_is(end, 0))
        return end;
    sizes = monomial_from(ctx, (Atom *const *)product->operands + indices, product->count - indices);
    return sizes ? poly_mul(ctx, end, poly_of(ctx, sizes)) : end;
}

static Poly *new_end_of_atom(Context *ctx, Atom *atom, bool is_upper) {
    if (atom->kind == ATOM_PRODUCT)
        return end_of_product(ctx, atom, is_upper);
    Poly *end = is_upper && has_fuel(ctx) ? greatest_by_meaning(ctx, atom) : NULL;
    Range range = range_of_atom(ctx, atom);
    Num constant = is_upper ? range.hi : range.lo;
    return end && end->count         ? end
           : num_is_finite(constant) ? poly_constant(ctx, end ? num_min(constant, end->constant) : constant)
                                     : end;
}

static Poly *end_of_atom(Context *ctx, Atom *atom, bool is_upper) {
    Stamp stamp = 4 * engine_of(ctx)->facts.stamp;
    if (atom->ends_stamp - stamp >= 4)
        atom->ends_stamp = stamp;
    if (!(atom->ends_stamp & (1U << is_upper))) {
        atom->ends_stamp |= 1U << is_upper;
        atom->ends[is_upper] = NULL;
        atom->ends[is_upper] = new_end_of_atom(ctx, atom, is_upper);
    }
    return atom->ends[is_upper];
}

/* ---- The ends of sums ---- */

/* False, with the sum popped, if some term has no such end. */
static bool add_ends(Context *ctx, Sum *sum, const Poly *p, bool is_upper) {
    sum->constant = p->constant;
    for (uint32_t i = 0; i < p->count; i++) {
        Term term = p->terms[i];
        if (!(term.atom->contents & HAS_LOOP)) {
            sum_add_term(ctx, sum, term.coefficient, term.atom);
            continue;
        }
        const Poly *end = end_of_atom(ctx, term.atom, is_upper == (num_sign(term.coefficient) > 0));
        if (!end) {
            sum_abandon(ctx, sum);
            return false;
        }
        sum_add(ctx, sum, term.coefficient, end);
    }
    return true;
}

Poly *end_over_loops(Context *ctx, Poly *p, bool is_upper) {
    if (!(p->contents & HAS_LOOP))
        return p;
    Sum sum = sum_begin(ctx);
    Poly *end = add_ends(ctx, &sum, p, is_upper) ? sum_finish(ctx, &sum) : NULL;
    return end && end->count <= LONGEST_END ? end : NULL;
}

bool is_nonnegative_by_ends(Context *ctx, const Poly *p) {
    Sum least = sum_begin(ctx);
    return add_ends(ctx, &least, p, false) && is_outweighed(ctx, &least);
}
