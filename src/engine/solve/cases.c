/* Conditions with `or`, `!=` and products. The linear part is solved first, and a case is split only on what
 * its point gets wrong. */
#include "engine/poly/census.h"
#include "engine/solve/system.h"

enum { DEEPEST_CASE = 180, MOST_LEMMA_ROUNDS = 6, MOST_PRODUCT_SPLITS = 24 };

typedef struct {
    Constraints stated, lemmas;
    Polys choices; /* conditions that are an `or` or a `!=` */
} Case;

/* How an unknown that an equality has replaced gets its value back. */
typedef struct Replacement {
    const struct Replacement *earlier;
    Atom *unknown;
    Poly *value;
} Replacement;

Poly *connect(Context *ctx, AtomKind kind, Poly *const *conditions, uint32_t count) {
    Polys *stack = &engine_of(ctx)->values;
    uint32_t base = stack->count;
    for (uint32_t i = 0; i < count; i++) {
        const Atom *atom = poly_as_atom(conditions[i]);
        if (poly_is(conditions[i], kind == ATOM_OR)) {
            stack->count = base;
            return conditions[i];
        }
        for (uint32_t k = 0; atom && k < (atom->kind == kind ? atom->count : 1); k++)
            VEC_PUSH(ctx, *stack, atom->kind == kind ? operand(atom, k) : conditions[i]);
    }
    if (stack->count > base + 1)
        return poly_of(ctx, atom_from_stack(ctx, kind, base));
    return stack->count > base ? stack->items[--stack->count] : poly_bool(ctx, kind == ATOM_AND);
}

/* False if the condition is. */
static bool add_condition(Context *ctx, Case *here, Poly *condition) {
    const Atom *atom = poly_as_atom(condition);
    if (!atom)
        return poly_is(condition, 1);
    if (atom->kind == ATOM_GE)
        VEC_PUSH(ctx, here->stated.rows, operand(atom, 0));
    else if (atom->kind == ATOM_EQ)
        VEC_PUSH(ctx, here->stated.zeros, operand(atom, 0));
    else if (atom->kind != ATOM_AND)
        VEC_PUSH(ctx, here->choices, condition);
    for (uint32_t i = 0; atom->kind == ATOM_AND && i < atom->count; i++)
        if (!add_condition(ctx, here, operand(atom, i)))
            return false;
    return true;
}

static bool is_linear_list(Polys list) {
    for (uint32_t i = 0; i < list.count; i++)
        if (list.items[i]->kinds & ~KIND_BIT(ATOM_SYMBOL))
            return false;
    return true;
}

static bool is_linear(const Case *here) {
    return is_linear_list(here->stated.rows) && is_linear_list(here->stated.zeros);
}

/* ---- Equalities, which here reach inside products ---- */

typedef struct {
    Mapping mapping;
    Solver *solver;
    const Replacement *replacement;
} Replacer;

static Poly *replaced(Context *ctx, Mapping *mapping, Atom *atom) {
    const Replacer *replacer = (const Replacer *)mapping;
    if (atom->kind == ATOM_SYMBOL)
        return atom == replacer->replacement->unknown ? replacer->replacement->value : poly_of(ctx, atom);
    if (atom_is(atom, COMPARISON_KINDS))
        return poly_compare(ctx, atom->kind, poly_map(ctx, mapping, operand(atom, 0)));
    Poly **operands = SCRATCH(replacer->solver, Poly *, atom->count);
    for (uint32_t i = 0; i < atom->count; i++)
        operands[i] = poly_map(ctx, mapping, operand(atom, i));
    if (atom->kind == ATOM_CALL)
        return call_on_unknowns(ctx, operator_of(atom), operands[0], operands[atom->count - 2]);
    if (atom->kind == ATOM_GROUP)
        return poly_length(operands[0]) > 1 ? poly_of(ctx, atom_unary(ctx, ATOM_GROUP, operands[0]))
                                            : operands[0];
    return connect(ctx, atom->kind, operands, atom->count);
}

static bool replace_everywhere(Solver *solver, Case *here, const Replacement *replacement) {
    Context *ctx = solver->ctx;
    Replacer replacer = {{replaced, fresh_stamp(ctx)}, solver, replacement};
    Polys lists[] = {here->stated.rows, here->stated.zeros, here->lemmas.rows, here->lemmas.zeros,
                     here->choices};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (uint32_t i = 0; i < lists[k].count; i++)
            lists[k].items[i] = poly_map(ctx, &replacer.mapping, lists[k].items[i]);
    Polys choices = scratch_copy(solver, here->choices, 0);
    here->choices.count = 0;
    for (uint32_t i = 0; i < choices.count; i++)
        if (!add_condition(ctx, here, choices.items[i]))
            return false;
    return true;
}

static bool is_inside_a_term(Context *ctx, Polys list, Atom *unknown) {
    for (uint32_t i = 0; i < list.count; i++) {
        for (uint32_t k = 0; k < list.items[i]->count; k++) {
            Atom *atom = list.items[i]->terms[k].atom;
            if (atom != unknown &&
                (atom->kinds & ~PLAIN_KINDS ? poly_contains(ctx, poly_of(ctx, atom), unknown)
                                            : monomial_has(atom, unknown)))
                return true;
        }
    }
    return false;
}

/* An unknown that stands alone in `zero`, and if possible one that is in no product. */
static const Term *term_to_solve_for(Context *ctx, const Case *here, Poly *zero) {
    const Term *found = NULL;
    for (const Term *term = zero->terms; term < zero->terms + zero->count; term++) {
        if (term->atom->kind != ATOM_SYMBOL || !num_is_unit(term->coefficient) ||
            is_inside_a_term(ctx, (Polys){&zero, 1, 1}, term->atom))
            continue;
        if (!is_inside_a_term(ctx, here->stated.rows, term->atom) &&
            !is_inside_a_term(ctx, here->stated.zeros, term->atom))
            return term;
        found = found ? found : term;
    }
    return found;
}

/* False if there is no point. */
static bool replace_unknowns(Solver *solver, Case *here, const Replacement **latest) {
    Context *ctx = solver->ctx;
    Polys *zeros = &here->stated.zeros;
    bool is_possible = tidy(solver, &here->stated);
    for (uint32_t i = 0; is_possible && i < zeros->count && has_fuel(ctx);) {
        Poly *equality = poly_compare(ctx, ATOM_EQ, zeros->items[i]);
        if (!equality->count) {
            is_possible = poly_is(equality, 1);
            zeros->items[i] = zeros->items[--zeros->count];
            continue;
        }
        Poly *zero = zeros->items[i++] = operand(poly_as_atom(equality), 0);
        const Term *term = term_to_solve_for(ctx, here, zero);
        if (!term)
            continue;
        Replacement *replacement = SCRATCH(solver, Replacement, 1);
        *replacement = (Replacement){*latest, term->atom,
                                     poly_combine(ctx, NUM(1), poly_of(ctx, term->atom),
                                                  num_neg(ctx, term->coefficient), zero, NUM(0))};
        *latest = replacement;
        is_possible = replace_everywhere(solver, here, replacement) && tidy(solver, &here->stated);
        i = 0;
    }
    return is_possible;
}

/* ---- The search ---- */

static Solvability solve_case(Solver *solver, const Case *outer, Poly *condition, int splits_left);

static bool is_true_point(Solver *solver, const Case *here) {
    for (uint32_t i = 0; i < here->stated.rows.count; i++)
        if (num_sign(true_value(solver, here->stated.rows.items[i])) < 0)
            return false;
    for (uint32_t i = 0; i < here->stated.zeros.count; i++)
        if (!num_is(true_value(solver, here->stated.zeros.items[i]), 0))
            return false;
    for (uint32_t i = 0; i < here->choices.count; i++)
        if (num_is(true_value(solver, here->choices.items[i]), 0))
            return false;
    return true;
}

static Polys joined(Solver *solver, Polys a, Polys b) {
    Polys both = scratch_copy(solver, a, b.count);
    for (uint32_t i = 0; i < b.count; i++)
        both.items[both.count++] = b.items[i];
    return both;
}

static Solvability solve_relaxed(Solver *solver, Case *here) {
    for (int round = 0;; round++) {
        Scratch mark = solver->scratch;
        Solvability outcome =
            solve_linear(solver, (Constraints){joined(solver, here->stated.rows, here->lemmas.rows),
                                               joined(solver, here->stated.zeros, here->lemmas.zeros)});
        scratch_release(solver, mark);
        if (outcome != HAS_POINT || round == MOST_LEMMA_ROUNDS || is_linear(here) ||
            is_true_point(solver, here) || !add_lemmas(solver, here->stated, &here->lemmas))
            return outcome;
    }
}

/* The newest comes first, as it is nearest to the question. */
static Poly *take_broken_choice(Solver *solver, Case *here, Num (*value_of)(Solver *solver, const Poly *p)) {
    Polys *choices = &here->choices;
    for (uint32_t i = choices->count; i-- > 0;) {
        Poly *choice = choices->items[i];
        if (!num_is(value_of(solver, choice), 0))
            continue;
        for (choices->count--; i < choices->count; i++)
            choices->items[i] = choices->items[i + 1];
        return choice;
    }
    return NULL;
}

/* An inequality that has been tried is false in the cases after it. */
static Solvability try_each(Solver *solver, Case *here, Poly *choice, int splits_left) {
    Context *ctx = solver->ctx;
    const Atom *atom = poly_as_atom(choice);
    Solvability outcome = NO_POINT;
    for (uint32_t i = 0; i < (atom->kind == ATOM_NE ? 2 : atom->count); i++) {
        Poly *option =
            atom->kind == ATOM_NE
                ? poly_compare(ctx, ATOM_GE, poly_affine(ctx, NUM(i ? -1 : 1), operand(atom, 0), NUM(-1)))
                : operand(atom, i);
        Solvability own = solve_case(solver, here, option, splits_left);
        if (own == HAS_POINT || (own == GAVE_UP && splits_left == 0))
            return own;
        outcome = own == GAVE_UP ? own : outcome;
        if (atom->kind == ATOM_OR && (option->kinds & (KIND_BIT(ATOM_GE) | KIND_BIT(ATOM_NE))))
            (void)add_condition(ctx, here, poly_not(ctx, option));
    }
    return outcome;
}

static bool is_stated(const Case *here, Poly *condition) {
    const Poly *row = operand(poly_as_atom(condition), 0);
    for (uint32_t i = 0; i < here->stated.rows.count; i++)
        if (here->stated.rows.items[i] == row)
            return true;
    return false;
}

/* A split with one side that is closed at once costs no branching, so all are tried for that first. */
static Solvability split_products(Solver *solver, Case *here, int splits_left) {
    Context *ctx = solver->ctx;
    Polys splits = product_splits(solver, here->stated);
    if (solve_case(solver, here, linear_slice(solver, here->stated), 0) == HAS_POINT)
        return HAS_POINT;
    Poly *first = NULL;
    for (uint32_t i = 0; i < splits.count; i++) {
        Poly *sides[] = {splits.items[i], poly_not(ctx, splits.items[i])};
        if (is_stated(here, sides[0]) || is_stated(here, sides[1]))
            continue;
        first = first ? first : sides[0];
        for (int side = 0; side < 2; side++) {
            Solvability glance = solve_case(solver, here, sides[side], 0);
            if (glance != GAVE_UP)
                return glance == HAS_POINT ? glance : solve_case(solver, here, sides[!side], splits_left - 1);
        }
    }
    if (!first)
        return GAVE_UP;
    return try_each(solver, here, connect(ctx, ATOM_OR, (Poly *[]){first, poly_not(ctx, first)}, 2),
                    splits_left > 3 ? splits_left - 3 : 0);
}

static Solvability search(Solver *solver, Case *here, int splits_left) {
    Solvability relaxed = solve_relaxed(solver, here);
    if (relaxed != HAS_POINT || is_true_point(solver, here))
        return has_fuel(solver->ctx) || relaxed == NO_POINT ? relaxed : GAVE_UP;
    Poly *choice = take_broken_choice(solver, here, relaxed_value);
    choice = choice ? choice : take_broken_choice(solver, here, true_value);
    if (choice)
        return try_each(solver, here, choice, splits_left);
    return splits_left > 0 ? split_products(solver, here, splits_left) : GAVE_UP;
}

static Solvability solve_case(Solver *solver, const Case *outer, Poly *condition, int splits_left) {
    enum { ROOM = 16 };
    if (!has_fuel(solver->ctx) || solver->depth >= DEEPEST_CASE)
        return GAVE_UP;
    Scratch mark = solver->scratch;
    Case *here = SCRATCH(solver, Case, 1);
    *here = (Case){
        {scratch_copy(solver, outer->stated.rows, ROOM), scratch_copy(solver, outer->stated.zeros, ROOM)},
        {scratch_copy(solver, outer->lemmas.rows, 2 * ROOM), scratch_copy(solver, outer->lemmas.zeros, ROOM)},
        scratch_copy(solver, outer->choices, ROOM)};
    const Replacement *latest = NULL;
    solver->depth++;
    bool is_possible = add_condition(solver->ctx, here, condition) &&
                       (is_linear(here) || replace_unknowns(solver, here, &latest));
    Solvability outcome = is_possible ? search(solver, here, splits_left) : NO_POINT;
    solver->depth--;
    for (; latest && outcome == HAS_POINT; latest = latest->earlier)
        set_value(solver, latest->unknown, true_value(solver, latest->value));
    scratch_release(solver, mark);
    return outcome;
}

/* Splits on products need not end, so their depth grows by stages. */
Solvability solve_condition(Solver *solver, Poly *condition) {
    Solvability outcome = GAVE_UP;
    for (int splits = 3; splits <= MOST_PRODUCT_SPLITS && outcome == GAVE_UP; splits *= 2)
        outcome = solve_case(solver, &(Case){0}, condition, splits);
    return outcome;
}
