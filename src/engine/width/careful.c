/* An equal polynomial that is narrower as it is written. Multiplying out hides why a query stays in its
 * range: n*i + (n - 1 - j) becomes n*(i + 1) - j - 1, which passes through the count of all elements. */
#include "engine/rewrite/rewrite.h"
#include "engine/width/reach.h"

enum { LONGEST_FLIPPED_SUM = 64 };

typedef struct {
    Mapping mapping;
    Reach *reach;
} Care;

/* An index that is subtracted wherever it occurs in `p`, at or after term `*position`; or NULL. */
static Atom *next_falling_index(const Poly *p, uint32_t *position) {
    while (*position < p->count) {
        Atom *index = factor_at(p->terms[(*position)++].atom, 0);
        bool falls = (index->contents & HAS_LOOP) != 0;
        for (uint32_t i = 0; i < p->count && falls; i++)
            falls = num_sign(p->terms[i].coefficient) < 0 || !monomial_has(p->terms[i].atom, index);
        if (falls)
            return index;
    }
    return NULL;
}

static uint32_t subtracted_count(const Poly *p) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < poly_length(p); i++)
        count += num_sign(poly_term(p, i).coefficient) < 0;
    return count;
}

/* With `last` the greatest value of i, -c*i is c*(last - i) - c*last, and the group is not negative. */
static Poly *with_flips(Context *ctx, Mapping *mapping, Poly *p) {
    Poly *flipped = p;
    uint32_t position = 0;
    for (Atom *index; p->count <= LONGEST_FLIPPED_SUM && (index = next_falling_index(p, &position));) {
        Poly *last = end_over_loops(ctx, poly_of(ctx, index), true);
        if (!last || !poly_is_total(last))
            continue;
        Poly *cofactor;
        Poly *rest;
        poly_split(ctx, flipped, index, &cofactor, &rest);
        Poly *group = poly_of(ctx, atom_unary(ctx, ATOM_GROUP, poly_sub(ctx, last, poly_of(ctx, index))));
        Poly *next = poly_add_product(ctx, rest, NUM(1), cofactor, poly_sub(ctx, last, group));
        flipped = subtracted_count(next) < subtracted_count(flipped) ? next : flipped;
    }
    return poly_map(ctx, mapping, flipped);
}

/* (s + 7) // 8 as (s - 1) // 8 + 1, unless the query has that dividend too. */
static bool is_lowered(Context *ctx, Reach *reach, const Atom *quotient) {
    Poly *a = operand(quotient, 0);
    Poly *d = operand(quotient, 1);
    return !d->count && num_sign(d->constant) > 0 && num_sign(a->constant) > 0 &&
           !num_less(range_of(ctx, a).lo, d->constant) && !range_is_within(range_of(ctx, a), reach->word) &&
           !is_value_reached(ctx, reach, a);
}

static Poly *careful(Context *ctx, Mapping *mapping, Atom *atom) {
    bool lowers = atom->kind == ATOM_DIV && is_lowered(ctx, ((Care *)mapping)->reach, atom);
    if (lowers)
        atom =
            atom_binary(ctx, ATOM_DIV, poly_sub(ctx, operand(atom, 0), operand(atom, 1)), operand(atom, 1));
    Poly *image =
        atom_map_operands(ctx, mapping, atom, atom_is(atom, DIVISION_KINDS) ? with_flips : poly_map);
    return poly_shift(ctx, image, NUM(lowers));
}

Poly *in_careful_form(Context *ctx, Reach *reach, Poly *p) {
    return with_flips(ctx, &(Care){{careful, fresh_stamp(ctx)}, reach}.mapping, p);
}
