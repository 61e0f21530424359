/* Takes a condition as a fact, with the consequences that need the prover or the rules. */
#include "engine/facts/premise.h"
#include "engine/facts/samples.h"
#include "engine/poly/census.h"
#include "engine/rewrite/rewrite.h"

/* The newest facts about a symbol that are taken again when it is replaced. */
enum { MOST_FACTS_REVISITED = 64, DEEPEST_REVISIT = 8, MOST_TERMS_TRIED = 16 };

/* Earlier facts hold the symbol in atoms that no later query will produce, so they are taken again without
 * it. */
static bool revisit_facts(Context *ctx, const Symbol *symbol) {
    if (engine_of(ctx)->facts.is_bare ||
        engine_of(ctx)->facts.case_depth > engine_of(ctx)->facts.revisit_depth ||
        engine_of(ctx)->facts.revisit_depth >= DEEPEST_REVISIT)
        return true;
    engine_of(ctx)->facts.revisit_depth++;
    engine_of(ctx)->facts.case_depth++;
    bool possible = true;
    const Mention *mention = symbol->mentions;
    for (int seen = 0; mention && possible && seen < MOST_FACTS_REVISITED; mention = mention->next, seen++) {
        Expr *fact = fact_of(mention->premise);
        if (!fact || !fact->assumed || !has_fuel(ctx))
            continue;
        facts_set(ctx, &fact->assumed, NULL);
        possible = assume_expr(ctx, fact);
    }
    engine_of(ctx)->facts.case_depth--;
    engine_of(ctx)->facts.revisit_depth--;
    return possible;
}

static bool replace_symbol(Context *ctx, Atom *symbol, Poly *value) {
    const Knowledge known = *symbol->knowledge;
    if (known.replacement)
        return true;
    facts_edit(ctx, symbol)->replacement = value;
    for (const Link *equation = known.equations; equation; equation = equation->next)
        engine_of(ctx)->facts.equation_count--;
    return (!num_is_finite(known.range.lo) ||
            learn_nonnegative(ctx, poly_shift(ctx, value, num_neg(ctx, known.range.lo)))) &&
           (!num_is_finite(known.range.hi) ||
            learn_nonnegative(ctx, poly_affine(ctx, NUM(-1), value, known.range.hi))) &&
           (!known.extent ||
            learn_nonnegative(ctx, poly_combine(ctx, NUM(1), known.extent, NUM(-1), value, NUM(-1)))) &&
           revisit_facts(ctx, symbol->symbol);
}

/* The value that zero == 0 gives the atom of `term`, if that is a step towards cheaper and more outer atoms:
 * a size is never replaced by a loop variable, nor one with a hint by one without. */
static Poly *solve_for(Context *ctx, Poly *zero, Term term) {
    Atom *atom = term.atom;
    if (!num_is_unit(term.coefficient) || atom->kind == ATOM_PRODUCT)
        return NULL;
    Poly *value = poly_combine(ctx, NUM(1), poly_of(ctx, atom), num_neg(ctx, term.coefficient), zero, NUM(0));

    unsigned gained = value->contents & ~atom->contents & HAS_NO_HINT;
    if (gained > (atom->contents & HAS_NO_HINT))
        return NULL;
    if (poly_contains(ctx, value, atom))
        return atom->kind == ATOM_SYMBOL ? in_a_new_part(ctx, atom, value) : NULL;
    if (atom->kind == ATOM_SYMBOL ? value->contents & HAS_HARD : term.atom != zero->terms[0].atom)
        return NULL;
    return value;
}

static Term heaviest_term(const Poly *p) {
    Term heaviest = p->terms[0];
    for (uint32_t i = 1; i < p->count; i++)
        if (p->terms[i].atom->weight > heaviest.atom->weight)
            heaviest = p->terms[i];
    return heaviest;
}

/* NULL unless zero == 0 gives some symbol a value. */
static Atom *solved_symbol(Context *ctx, Poly *zero, Poly **value) {
    for (uint32_t i = 0; i < zero->count && i < MOST_TERMS_TRIED; i++)
        if (zero->terms[i].atom->kind == ATOM_SYMBOL && (*value = solve_for(ctx, zero, zero->terms[i])))
            return zero->terms[i].atom;
    return NULL;
}

/* Where a % d is known to be r, a == d*(a // d) + r. */
static bool learn_exact_division(Context *ctx, const Atom *division) {
    Poly *a = operand(division, 0);
    Poly *d = operand(division, 1);
    Range r = range_of_atom(ctx, atom_binary(ctx, ATOM_MOD, a, d));
    if (!range_is_point(r))
        return true;
    Poly *zero =
        poly_add_product(ctx, poly_shift(ctx, a, num_neg(ctx, r.lo)), NUM(-1), d, build_div(ctx, a, d));
    Poly *value;
    Atom *symbol = solved_symbol(ctx, zero, &value);
    if (symbol)
        return replace_symbol(ctx, symbol, value);
    Term lead = poly_leading_term(a);
    if (lead.atom && num_equal(poly_coefficient(zero, lead.atom), lead.coefficient))
        learn_equation(ctx, zero, lead);
    return true;
}

static bool learn_zero(Context *ctx, Poly *zero) {
    return learn_nonnegative(ctx, zero) && learn_nonnegative(ctx, poly_neg(ctx, zero));
}

static bool assume_value(Context *ctx, Poly *zero) {
    Atom *atom = zero->terms[0].atom;
    if (!learn_zero(ctx, zero))
        return false;
    if (atom_is(atom, DIVISION_KINDS))
        return learn_exact_division(ctx, atom);
    if (atom->kind == ATOM_PRODUCT)
        learn_equation(ctx, zero, zero->terms[0]);
    return atom->kind != ATOM_SYMBOL || revisit_facts(ctx, atom->symbol);
}

static bool assume_zero(Context *ctx, Poly *zero) {
    if (zero->count == 1)
        return assume_value(ctx, zero);
    for (uint32_t i = 0; i < zero->count && i < MOST_TERMS_TRIED; i++) {
        Atom *atom = zero->terms[i].atom;
        Poly *value = solve_for(ctx, zero, zero->terms[i]);
        if (value && atom->kind == ATOM_SYMBOL) {
            samples_keep(ctx, zero, SV_ZERO);
            return replace_symbol(ctx, atom, value);
        }
        if (value) {
            facts_edit(ctx, atom)->replacement = value;
            return learn_zero(ctx, zero);
        }
    }
    learn_equation(ctx, zero, heaviest_term(zero));
    return learn_zero(ctx, zero);
}

/* Zero at one end of the range of `p` moves that end. */
static bool assume_nonzero(Context *ctx, Poly *p) {
    if (!learn_nonzero(ctx, p))
        return false;
    if (p->count == 1)
        return true;
    if (shows_nonnegative(ctx, p, FEW_GOALS))
        return learn_nonnegative(ctx, poly_shift(ctx, p, NUM(-1)));
    p = poly_neg(ctx, p);
    return !shows_nonnegative(ctx, p, FEW_GOALS) || learn_nonnegative(ctx, poly_shift(ctx, p, NUM(-1)));
}

bool assume_condition(Context *ctx, Poly *condition) {
    const Atom *atom = poly_as_atom(condition);
    if (atom && atom->kind == ATOM_EQ)
        return assume_zero(ctx, operand(atom, 0));
    if (atom && atom->kind == ATOM_NE)
        return assume_nonzero(ctx, operand(atom, 0));
    if (!atom || atom->kind != ATOM_AND)
        return learn_condition(ctx, condition);
    for (uint32_t i = 0; i < atom->count; i++)
        if (!assume_condition(ctx, operand(atom, i)))
            return false;
    return true;
}

void mark_as_assumed(Context *ctx, Expr *condition) {
    facts_set(ctx, &condition->assumed, expr_bool(ctx, true));
    facts_set(ctx, &expr_negate(ctx, condition)->assumed, expr_bool(ctx, false));
}

bool assume_expr(Context *ctx, Expr *condition) {
    Poly *normal = normalise(ctx, condition);
    Stamp before = engine_of(ctx)->facts.stamp;
    if (!assume_condition(ctx, normal))
        return false;
    mark_as_assumed(ctx, condition);
    if (poly_is(normal, 1))
        engine_of(ctx)->facts.stamp = before; /* nothing new is known, so the caches stay good */
    return true;
}
