/* Questions on a position in a tensor, digit by digit. The solver loses its way in a product of five sizes,
 * but each digit is small, and often just what a mask says. */
#include "engine/ask/methods.h"
#include "engine/rewrite/write.h"

enum { MOST_RADICES = 8, MOST_SPLITS = 40, MOST_TERMS = 128 };

typedef struct {
    Context *ctx;
    int splits_left;
} Search;

/* `p` is radix*high + low. */
typedef struct {
    Poly *radix, *high, *low;
} Split;

static bool is_compound(const Poly *p) {
    return (p->kinds & KIND_BIT(ATOM_PRODUCT)) && (p->contents & (HAS_LOOP | HAS_INT)) &&
           p->count <= MOST_TERMS;
}

static bool is_of_sizes(const Atom *atom) {
    return !(atom->contents & (HAS_LOOP | HAS_INT));
}

static Split split_at(Context *ctx, Poly *p, Num coefficient, Atom *size) {
    Sum high = sum_begin(ctx);
    for (uint32_t i = 0; i < p->count; i++) {
        Atom *rest;
        if (num_divides(ctx, coefficient, p->terms[i].coefficient) &&
            monomial_divide(ctx, p->terms[i].atom, size, &rest))
            sum_add_term(ctx, &high, num_div(ctx, p->terms[i].coefficient, coefficient), rest);
    }
    Split split = {.high = sum_finish(ctx, &high)};
    split.radix = size ? poly_of(ctx, size) : poly_constant(ctx, coefficient);
    split.low = poly_add_product(ctx, p, NUM(-1), split.high, split.radix);
    return split;
}

typedef VEC(Split) Splits;

static void add_split(Context *ctx, Splits *splits, Split split) {
    for (uint32_t i = 0; i < splits->count; i++)
        if (splits->items[i].radix == split.radix)
            return;
    VEC_PUSH(ctx, *splits, split);
    for (Split *at = &splits->items[splits->count - 1];
         at > splits->items && at[-1].low->count > at->low->count; at--) {
        *at = at[-1];
        at[-1] = split;
    }
}

/* At the factors of its products. The innermost size leaves the shortest low part, and comes first. With
 * `needs_extent` only the terms of sizes alone count, as the number of elements is among those. */
static Splits splits_of(Context *ctx, Poly *p, bool needs_extent) {
    Splits splits = {0};
    for (const Term *term = p->terms; term < p->terms + p->count; term++) {
        if (term->atom->kind != ATOM_PRODUCT || (needs_extent && !is_of_sizes(term->atom)))
            continue;
        for (uint32_t k = 0; k < term->atom->count && splits.count < MOST_RADICES; k++)
            if (is_of_sizes(factor_at(term->atom, k)))
                add_split(ctx, &splits, split_at(ctx, p, NUM(1), factor_at(term->atom, k)));
        if (!num_is_unit(term->coefficient) && splits.count < MOST_RADICES)
            add_split(ctx, &splits, split_at(ctx, p, num_abs(ctx, term->coefficient), NULL));
    }
    return splits;
}

static Expr *compared(Context *ctx, Poly *p, sv_kind relation) {
    return expr_binary(ctx, relation, write_number(ctx, p), expr_int(ctx, NUM(0)));
}

/* A part may be undefined where the whole is, and then nothing is asked. */
static bool is_plainly_natural(Context *ctx, Poly *p) {
    return has_fuel(ctx) && holds(ctx, compared(ctx, p, SV_GE), FOR_A_COMPILER);
}

/* radix*high + low >= 0 if high >= 1 and low >= -radix, or if neither is negative. */
static bool is_natural(Search *search, Poly *p) {
    Context *ctx = search->ctx;
    if (holds(ctx, compared(ctx, p, SV_GE), FOR_A_RULE))
        return true;
    Splits splits = {0};
    bool borrows = num_sign(p->constant) < 0;
    if (is_compound(p))
        splits = splits_of(ctx, p, borrows);
    for (uint32_t i = 0; i < splits.count && search->splits_left-- > 0; i++) {
        const Split *split = &splits.items[i];
        if (is_plainly_natural(ctx, split->radix) &&
            is_plainly_natural(ctx, borrows ? poly_add(ctx, split->low, split->radix) : split->low) &&
            is_natural(search, poly_shift(ctx, split->high, NUM(-borrows))))
            return true;
    }
    return is_plainly_natural(ctx, p);
}

/* radix*high + low is 0 only if both parts are, when low is nearer to 0 than the radix. */
static void add_digits(Search *search, Poly *p, Exprs *differences) {
    Context *ctx = search->ctx;
    Splits splits = is_compound(p) ? splits_of(ctx, p, false) : (Splits){0};
    for (uint32_t i = 0; i < splits.count && search->splits_left-- > 0; i++) {
        const Split *split = &splits.items[i];
        Poly *last = poly_shift(ctx, split->radix, NUM(-1));
        if (is_plainly_natural(ctx, poly_sub(ctx, last, split->low)) &&
            is_plainly_natural(ctx, poly_add(ctx, last, split->low))) {
            add_digits(search, split->low, differences);
            add_digits(search, split->high, differences);
            return;
        }
    }
    VEC_PUSH(ctx, *differences, compared(ctx, p, SV_NE));
}

static const Atom *compound_comparison(const Poly *condition, AtomKind kind) {
    const Atom *atom = poly_as_atom(condition);
    return atom && atom->kind == kind && is_compound(operand(atom, 0)) ? atom : NULL;
}

/* The operands of an `and` or an `or`, or else the condition itself. */
static Polys parts_of(Context *ctx, Poly *condition, AtomKind connective) {
    const Atom *atom = poly_as_atom(condition);
    Polys parts = {0};
    for (uint32_t i = 0; i < (atom && atom->kind == connective ? atom->count : 1); i++)
        VEC_PUSH(ctx, parts, atom && atom->kind == connective ? operand(atom, i) : condition);
    return parts;
}

static bool is_inside(Search *search, Poly *claim) {
    Polys parts = parts_of(search->ctx, claim, ATOM_AND);
    for (uint32_t i = 0; i < parts.count; i++)
        if (!compound_comparison(parts.items[i], ATOM_GE))
            return false;
    for (uint32_t i = 0; i < parts.count; i++)
        if (!is_natural(search, operand(poly_as_atom(parts.items[i]), 0)))
            return false;
    return true;
}

static bool are_apart(Search *search, Poly *claim) {
    Context *ctx = search->ctx;
    Polys parts = parts_of(ctx, claim, ATOM_OR);
    Exprs cases = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        const Atom *difference = compound_comparison(parts.items[i], ATOM_NE);
        if (difference)
            add_digits(search, operand(difference, 0), &cases);
        else
            VEC_PUSH(ctx, cases, write_condition(ctx, parts.items[i]));
    }
    return cases.count > parts.count && holds(ctx, any_of(ctx, cases), FOR_A_PROOF);
}

bool holds_by_digits(Context *ctx, Poly *claim) {
    Search search = {ctx, MOST_SPLITS};
    FactState mark = facts_open_case(ctx);
    bool is_shown = is_inside(&search, claim) || are_apart(&search, claim);
    facts_restore(ctx, mark);
    return is_shown;
}
