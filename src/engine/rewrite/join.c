/* The digit joiner. With every remainder spelt out as a - d*(a // d), the digits of one number cancel like
 * any other terms, whatever shape earlier rules have left them in. The rewrites are in rules/join.rules. */
#include <stdlib.h>

#include "engine/poly/census.h"
#include "engine/rewrite/rules.h"

/* The latest quotients that a new one is compared with. */
enum { MOST_PARTNERS = 32, MOST_NARROWINGS = 6 };
/* Restoring takes quadratic time, so a longer sum is joined in parts. */
enum { LONGEST_JOINED_SUM = 96 };

typedef struct Spelling {
    Mapping mapping;
    Atom *quotients[MOST_PARTNERS];
    uint32_t count;
} Spelling;

/* ---- Spelling out ---- */

static Poly *aligned(Context *ctx, Spelling *spelling, Atom *quotient) {
    engine_of(ctx)->spelling = spelling;
    Poly *partner = spelling->count ? rules_align(ctx, quotient, NULL) : NULL;
    if (partner)
        return partner;
    spelling->quotients[spelling->count++ % MOST_PARTNERS] = quotient;
    return poly_of(ctx, quotient);
}

static Poly *spelt(Context *ctx, Mapping *mapping, Atom *atom) {
    if (!(atom->contents & HAS_QUOTIENT) || !has_fuel(ctx))
        return poly_of(ctx, atom);
    /* Should a rule lead back to this atom, it stands for itself. */
    atom->image = poly_of(ctx, atom);
    atom->image_stamp = mapping->stamp;
    if (atom->kind == ATOM_MOD)
        return poly_map(ctx, mapping, rules_spell(ctx, atom, NULL));
    if (atom->kind != ATOM_DIV)
        return atom_map_operands(ctx, mapping, atom, poly_map);
    Poly *dividend = poly_map(ctx, mapping, operand(atom, 0));
    if (dividend != operand(atom, 0))
        return poly_map(ctx, mapping, build_div(ctx, dividend, operand(atom, 1)));
    Poly *merged = rules_spell(ctx, atom, NULL);
    return merged ? poly_map(ctx, mapping, merged) : aligned(ctx, (Spelling *)mapping, atom);
}

/* The next earlier dividend b over `d` such that `d` divides a + sign*b + offset. */
static bool propose_partner(Context *ctx, Cursor *cursor, Poly *a, Poly *d, int sign, Poly **b, Poly **j) {
    const Spelling *spelling = engine_of(ctx)->spelling;
    while (cursor->position < spelling->count && cursor->position < MOST_PARTNERS) {
        const Atom *earlier = spelling->quotients[cursor->position++];
        *b = operand(earlier, 0);
        if (operand(earlier, 1) == d && (d->count || (*b)->count == a->count) &&
            propose_exact_quotient(ctx, poly_combine(ctx, NUM(1), a, NUM(sign), *b, NUM(sign > 0)), d, j))
            return true;
    }
    return false;
}

bool propose_congruent_quotient(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **j) {
    return propose_partner(ctx, cursor, a, d, -1, b, j);
}

bool propose_mirrored_quotient(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **j) {
    return propose_partner(ctx, cursor, a, d, 1, b, j);
}

/* a // d takes two values; the greater begins at a == d*step. */
static bool is_one_step(Context *ctx, Atom *quotient, Num *step) {
    Range range = range_of_atom(ctx, quotient);
    *step = range.hi;
    return num_is_finite(range.lo) && num_equal(num_add(ctx, range.lo, NUM(1)), range.hi);
}

bool propose_same_step(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **e, Poly **i,
                       Poly **j) {
    const Spelling *spelling = engine_of(ctx)->spelling;
    Num own_step;
    Num step;
    while (cursor->position < spelling->count && cursor->position < MOST_PARTNERS) {
        Atom *earlier = spelling->quotients[cursor->position++];
        if (is_one_step(ctx, earlier, &step) &&
            is_one_step(ctx, atom_binary(ctx, ATOM_DIV, a, d), &own_step)) {
            *b = operand(earlier, 0);
            *e = operand(earlier, 1);
            *i = poly_constant(ctx, own_step);
            *j = poly_constant(ctx, step);
            return true;
        }
    }
    return false;
}

/* ---- Restoring ---- */

static bool shares_top_factor(const Poly *a, const Poly *b) {
    return a->count && poly_has_factor(b, factor_at(a->terms[0].atom, 0));
}

static Poly *cofactor_in(Context *ctx, Poly *sum, Atom *atom) {
    Poly *cofactor;
    poly_split(ctx, sum, atom, &cofactor, NULL);
    return cofactor;
}

static Atom *remainder_in(const Poly *sum, const Atom *quotient) {
    for (uint32_t i = 0; (sum->kinds & KIND_BIT(ATOM_MOD)) && i < sum->count; i++) {
        for (uint32_t k = 0; k < factor_count(sum->terms[i].atom); k++) {
            Atom *atom = factor_at(sum->terms[i].atom, k);
            if (atom->kind == ATOM_MOD && operand(atom, 0) == operand(quotient, 0) &&
                operand(atom, 1) == operand(quotient, 1))
                return atom;
        }
    }
    return NULL;
}

/* The j that cancels the quotient of k*(a // d) + b, if a or a % d is there to take its place. */
bool propose_remainder_scale(Context *ctx, Poly *division, Poly *sum, Poly **j) {
    Atom *quotient = poly_as_atom(division);
    bool has_dividend = shares_top_factor(operand(quotient, 0), sum);
    Atom *remainder = has_dividend ? NULL : remainder_in(sum, quotient);
    if (!has_dividend && !remainder && !has_equations(ctx))
        return false;
    *j = poly_neg(ctx, poly_whole_part(ctx, cofactor_in(ctx, sum, quotient), operand(quotient, 1)));
    if (has_dividend || poly_is(*j, 0))
        return !poly_is(*j, 0);
    if (remainder)
        return cofactor_in(ctx, sum, remainder) == poly_neg(ctx, *j);
    return range_is_point(range_of_atom(ctx, atom_make(ctx, ATOM_MOD, quotient->operands, 2)));
}

/* The j for which b holds j*x, going by the first term of x. */
bool propose_multiple_in(Context *ctx, Poly *x, Poly *b, Poly **j) {
    if (!shares_top_factor(x, b))
        return false;
    *j = cofactor_in(ctx, b, x->terms[0].atom);
    return !poly_is(*j, 0) && propose_exact_quotient(ctx, *j, poly_constant(ctx, x->terms[0].coefficient), j);
}

/* Half of d, if the sum has another quotient by d or by that half, with the same coefficient or its negation.
 */
bool propose_half_period(Context *ctx, Poly *division, Poly *sum, Poly **c) {
    const Atom *quotient = poly_as_atom(division);
    Poly *d = operand(quotient, 1);
    Num k = num_abs(ctx, poly_coefficient(sum, quotient));
    for (uint32_t i = 0; i < sum->count; i++) {
        Term term = sum->terms[i];
        if (term.atom->kind == ATOM_DIV && term.atom != quotient &&
            num_equal(num_abs(ctx, term.coefficient), k) &&
            operand(term.atom, 0)->count == operand(quotient, 0)->count &&
            propose_exact_quotient(ctx, d, poly_constant(ctx, NUM(2)), c) &&
            (operand(term.atom, 1) == d || operand(term.atom, 1) == *c))
            return true;
    }
    return false;
}

/* Each quotient in the sum by a factor c of d may be the a // c of a // c % m. This j cancels it. */
bool propose_lower_quotient(Context *ctx, Cursor *cursor, Poly *division, Poly *sum, Poly **c, Poly **m,
                            Poly **j) {
    Atom *quotient = poly_as_atom(division);
    Poly *d = operand(quotient, 1);
    while (cursor->position < sum->count) {
        Atom *lower = factor_at(sum->terms[cursor->position++].atom, 0);
        if (lower->kind != ATOM_DIV || operand(lower, 1) == d ||
            !shares_top_factor(operand(lower, 0), operand(quotient, 0)))
            continue;
        *c = operand(lower, 1);
        if (propose_exact_quotient(ctx, d, *c, m)) {
            *j = cofactor_in(ctx, sum, lower);
            return true;
        }
    }
    return false;
}

/* The same, with the j that cancels a // d. */
bool propose_digit_scale(Context *ctx, Cursor *cursor, Poly *division, Poly *sum, Poly **c, Poly **m,
                         Poly **j) {
    while (propose_lower_quotient(ctx, cursor, division, sum, c, m, j))
        if (propose_exact_quotient(ctx, poly_neg(ctx, cofactor_in(ctx, sum, poly_as_atom(division))), *m, j))
            return true;
    return false;
}

static Poly *restore_terms(Context *ctx, Poly *p) {
    if (!(p->kinds & KIND_BIT(ATOM_DIV)))
        return p;
    CheaperThan best = cheaper_than(p);
    for (Poly *next; (next = rules_restore(ctx, best.rival, &best.chooser));)
        best.rival = next;
    return best.rival;
}

/* From the outside in, while the terms of a sum are still spelt like the dividends that they came from. */
static Poly *restore_all(Context *ctx, Mapping *mapping, Poly *p) {
    return poly_map(ctx, mapping, restore_terms(ctx, p));
}

static Poly *restored(Context *ctx, Mapping *mapping, Atom *atom) {
    if (!(atom->contents & HAS_QUOTIENT) || !has_fuel(ctx))
        return poly_of(ctx, atom);
    if (atom->kind != ATOM_DIV && atom->kind != ATOM_MOD)
        return atom_map_operands(ctx, mapping, atom, restore_all);
    Poly *dividend = restore_all(ctx, mapping, operand(atom, 0));
    return (atom->kind == ATOM_DIV ? build_div : build_mod)(ctx, dividend, operand(atom, 1));
}

/* ---- The joiner ---- */

static Poly *cheapest_by_equations(Context *ctx, Poly *p) {
    const Link *equation;
    for (uint32_t i = 0; has_fuel(ctx) && (equation = equation_for(ctx, p, i)); i++) {
        if (equation->lead.atom->weight < equation->poly->weight / 2 && !meets_equation(p, equation))
            continue;
        Poly *reduced = reduce_by_equation(ctx, p, equation);
        if (poly_is_cheaper(ctx, reduced, p))
            p = reduced;
    }
    return p;
}

static Poly *spell_and_restore(Context *ctx, Poly *p) {
    uint32_t hard = poly_hard_cost(ctx, p);
    if (hard < 2)
        return NULL;
    Spelling *spelling = arena_alloc(ctx, sizeof *spelling);
    spelling->mapping = (Mapping){spelt, fresh_stamp(ctx)};
    spelling->count = 0;
    Poly *spelt_out = poly_map(ctx, &spelling->mapping, p);
    if (has_equations(ctx))
        spelt_out = cheapest_by_equations(ctx, spelt_out);
    if (spelt_out == p || poly_hard_cost(ctx, spelt_out) >= hard)
        return NULL;
    Mapping restoring = {restored, fresh_stamp(ctx)};
    Poly *joined = restore_all(ctx, &restoring, spelt_out);
    return poly_is_cheaper(ctx, spelt_out, joined) ? restore_terms(ctx, spelt_out) : joined;
}

static Poly *join(Context *ctx, Poly *p) {
    if (has_equations(ctx))
        p = cheapest_by_equations(ctx, p);
    if (!(p->contents & HAS_QUOTIENT) || !has_fuel(ctx))
        return p;
    Firings *firings = engine_of(ctx)->facts.firings;
    uint32_t fired = firings ? firings->count : 0;
    Poly *joined = spell_and_restore(ctx, p);
    if (firings && !joined)
        firings->count = fired; /* they led nowhere */
    return joined ? joined : restore_terms(ctx, p);
}

static bool is_no_harder(Context *ctx, Chooser *chooser, Poly *result) {
    Poly *rival = ((CheaperThan *)chooser)->rival;
    return result != rival && poly_hard_cost(ctx, result) <= poly_hard_cost(ctx, rival);
}

/* `p` with its digits joined, or NULL if that is too wide. */
static Poly *join_if_allowed(Context *ctx, Poly *p) {
    Poly *joined = join(ctx, p);
    for (int step = 0; joined && !is_allowed(ctx, joined, p); step++) {
        CheaperThan no_harder = {{is_no_harder}, joined};
        joined = step < MOST_NARROWINGS ? rules_narrow(ctx, joined, &no_harder.chooser) : NULL;
        joined = joined ? restore_terms(ctx, joined) : NULL;
    }
    return joined;
}

/* The symbol that a term's digits are most likely digits of. */
static const Atom *root_of(Term term) {
    const Atom *atom = factor_at(term.atom, 0);
    while (atom->count > 0 && operand(atom, 0)->count > 0)
        atom = poly_top_atom(operand(atom, 0));
    return atom;
}

static int by_root(const void *a, const void *b) {
    const Atom *left = root_of(*(const Term *)a);
    const Atom *right = root_of(*(const Term *)b);
    return atom_above(left, right) - atom_above(right, left);
}

static Poly *join_by_roots(Context *ctx, Poly *p) {
    Term *terms = NEW_ARRAY(ctx, Term, p->count);
    for (uint32_t i = 0; i < p->count; i++)
        terms[i] = p->terms[i];
    qsort(terms, p->count, sizeof *terms, by_root);
    ctx->fuel -= p->count;
    Sum whole = sum_begin(ctx);
    whole.constant = p->constant;
    for (uint32_t start = 0, end = 0; start < p->count; start = end) {
        Sum part = sum_begin(ctx);
        for (; end < p->count && root_of(terms[end]) == root_of(terms[start]); end++)
            sum_add_term(ctx, &part, terms[end].coefficient, terms[end].atom);
        Poly *apart = sum_finish(ctx, &part);
        Poly *joined = join_if_allowed(ctx, apart);
        sum_add(ctx, &whole, NUM(1), joined ? joined : apart);
    }
    return sum_finish(ctx, &whole);
}

static Poly *join_in_best_way(Context *ctx, Poly *p) {
    Poly *joined = p->count > LONGEST_JOINED_SUM && has_fuel(ctx) ? NULL : join_if_allowed(ctx, p);
    /* The digits of one number may join where those of another are held back. */
    Poly *in_parts =
        !joined || (joined != p && engine_of(ctx)->facts.holding) ? join_by_roots(ctx, p) : joined;
    return joined && !poly_is_cheaper(ctx, in_parts, joined) ? joined : in_parts;
}

Poly *join_digits(Context *ctx, Poly *p) {
    if (!(p->contents & HAS_QUOTIENT) && !has_equations(ctx))
        return p;
    if (p->joined_stamp != engine_of(ctx)->facts.stamp) {
        Holding holding = set_holding(ctx, NOT_HELD);
        p->joined = join_in_best_way(ctx, p);
        p->joined_stamp = engine_of(ctx)->facts.stamp;
        set_holding(ctx, holding);
    }
    return is_allowed(ctx, p->joined, p) ? p->joined : join_in_best_way(ctx, p);
}
