/* Rewrites of one atom that are kept only if the whole expression gets cheaper: the rules of the group
 * `trade`, and searches over the choices that rest on the prover. */
#include "core/table.h"
#include "engine/poly/census.h"
#include "engine/rewrite/rules.h"

/* The outermost atoms that are tried in one round. */
enum { MOST_ATOMS_TRIED = 48 };

typedef struct {
    Chooser chooser;
    Poly *whole;
    Atom *subject;
    Poly *improved;
} Trade;

static bool offer_whole(Context *ctx, Trade *trade, Poly *candidate) {
    if (poly_is_cheaper(ctx, candidate, trade->whole) && is_allowed(ctx, candidate, trade->whole))
        trade->improved = candidate;
    return trade->improved != NULL;
}

static bool offer_for_subject(Context *ctx, Chooser *chooser, Poly *replacement) {
    Trade *trade = (Trade *)chooser;
    return offer_whole(ctx, trade,
                       renormalise(ctx, poly_substitute(ctx, trade->whole, trade->subject, replacement)));
}

/* The rules know only equalities; a disequality is the negation of one. */
static bool offer_negated(Context *ctx, Chooser *chooser, Poly *replacement) {
    return offer_for_subject(ctx, chooser, poly_not(ctx, replacement));
}

static bool by_rules(Context *ctx, Trade *trade) {
    Atom *subject = trade->subject;
    trade->chooser.accepts = subject->kind == ATOM_NE ? offer_negated : offer_for_subject;
    if (subject->kind == ATOM_NE)
        subject = poly_as_atom(poly_not(ctx, poly_of(ctx, subject)));
    return (atom_is(subject, DIVISION_KINDS) ? rules_retry : rules_trade)(ctx, subject, &trade->chooser) !=
           NULL;
}

/* A choice inside a choice is idle if the outer one is provably the same with one of its operands in its
 * place. This covers the absorption laws of Min and Max, at any depth and with any offsets. */
static bool by_dropping_inner(Context *ctx, Trade *trade, Atom *inner) {
    Poly *outer = poly_of(ctx, trade->subject);
    if (!atom_is(inner, CHOICE_KINDS) || !poly_contains(ctx, outer, inner))
        return false;
    for (uint32_t i = inner->count - 2; i < inner->count; i++) {
        if (inner->kind == ATOM_WHERE && !poly_is_total(operand(inner, i)))
            continue;
        Poly *without = poly_substitute(ctx, outer, inner, operand(inner, i));
        if (poly_is_total(without) && shows_zero(ctx, poly_sub(ctx, outer, without), MANY_GOALS) &&
            offer_for_subject(ctx, &trade->chooser, without))
            return true;
    }
    return false;
}

/* The same for a condition, its negation, and either one moved by a constant. */
static uint64_t boundary_of(Context *ctx, Poly *condition) {
    const Atom *atom = poly_as_atom(condition);
    if (!atom || atom->count > 1)
        return poly_hash(condition) + poly_hash(poly_not(ctx, condition));
    uint64_t boundary = 0;
    for (uint32_t i = 0; i < operand(atom, 0)->count; i++)
        boundary = hash_mix(boundary, operand(atom, 0)->terms[i].atom->hash);
    return boundary;
}

/* Choices that turn on the same condition become one choice between the two cases of the whole. */
static bool by_splitting(Context *ctx, Trade *trade, const Atom *other) {
    Poly *condition = condition_of_choice(ctx, trade->subject);
    if (!atom_is(other, CHOICE_KINDS) || !poly_is_total(condition) ||
        boundary_of(ctx, condition) != boundary_of(ctx, condition_of_choice(ctx, other)))
        return false;
    const Atom *whole = poly_as_atom(trade->whole);
    Poly *then = renormalise_if(ctx, condition, trade->whole);
    Poly *otherwise = renormalise_if(ctx, poly_not(ctx, condition), trade->whole);
    if (!then || !otherwise)
        return false;
    if (!(whole && atom_is(whole, CONDITION_KINDS)))
        return offer_whole(ctx, trade, build_where(ctx, condition, then, otherwise));
    Poly *either =
        build_or(ctx, build_and(ctx, condition, then), build_and(ctx, poly_not(ctx, condition), otherwise));
    return offer_whole(ctx, trade, either);
}

/* Each operand has been simplified under those before it; the other order finds the rest. */
static bool by_reversing(Context *ctx, Trade *trade) {
    Atom *connective = trade->subject;
    if (connective->contents & MAY_BE_UNDEFINED)
        return false;
    uint32_t base = engine_of(ctx)->values.count;
    for (uint32_t i = connective->count; i-- > 0;)
        VEC_PUSH(ctx, engine_of(ctx)->values, operand(connective, i));
    return offer_for_subject(ctx, &trade->chooser,
                             poly_of(ctx, atom_from_stack(ctx, connective->kind, base)));
}

/* `others` are the atoms that come before the subject, among them all that are inside it. */
static bool try_subject(Context *ctx, Trade *trade, uint32_t first_other, uint32_t end) {
    if (atom_is(trade->subject, CONNECTIVE_KINDS))
        return by_reversing(ctx, trade);
    if (by_rules(ctx, trade))
        return true;
    for (uint32_t i = first_other; atom_is(trade->subject, CHOICE_KINDS) && i < end && has_fuel(ctx); i++) {
        Atom *other = engine_of(ctx)->visited.items[i];
        if (by_dropping_inner(ctx, trade, other) || by_splitting(ctx, trade, other))
            return true;
    }
    return false;
}

static Poly *one_trade(Context *ctx, Poly *whole) {
    Atoms *stack = &engine_of(ctx)->visited;
    uint32_t base = poly_push_atoms(ctx, whole, 0);
    uint32_t end = stack->count;
    uint32_t kept = base;
    for (uint32_t i = base; i < end; i++)
        if (atom_is(stack->items[i], CHOICE_KINDS | CONDITION_KINDS) ||
            (atom_is(stack->items[i], DIVISION_KINDS) && has_equations(ctx)))
            stack->items[kept++] = stack->items[i];
    uint32_t first = kept - base > MOST_ATOMS_TRIED ? kept - MOST_ATOMS_TRIED : base;
    Trade trade = {.whole = whole};
    for (uint32_t i = first; i < kept && !trade.improved && has_fuel(ctx); i++) {
        trade.subject = stack->items[i];
        try_subject(ctx, &trade, first, i);
    }
    stack->count = base;
    return trade.improved;
}

static bool has_subjects(const Context *ctx, const Poly *p) {
    return (p->contents & HAS_CHOICE) || (p->kinds & CONDITION_KINDS) ||
           ((p->contents & HAS_QUOTIENT) && has_equations(ctx));
}

Poly *trade_for_cheaper(Context *ctx, Poly *p) {
    for (Poly *cheaper; has_subjects(ctx, p) && (cheaper = one_trade(ctx, p));)
        p = cheaper;
    return p;
}
