/* The last changes to an answer's atoms, which the rules would undo. */
#include "engine/rewrite/rules.h"
#include "engine/rewrite/write.h"

typedef struct {
    Mapping mapping;
    const Poly *whole;
    bool lift;
    Written *written;
} Dressing;

/* Whether writing sign*p takes a unary minus. */
static bool needs_minus(const Poly *p, int sign) {
    for (uint32_t i = 0; i < poly_length(p); i++) {
        Term term = poly_term(p, i);
        if (num_sign(term.coefficient) == sign || (term.atom && !num_is_unit(term.coefficient)))
            return false;
    }
    return p->count > 0;
}

static int balance_of_signs(const Poly *p) {
    int balance = 0;
    for (uint32_t i = 0; i < p->count; i++)
        balance += num_sign(p->terms[i].coefficient);
    return balance;
}

static bool reads_better_as_max(Context *ctx, Poly *a, Poly *b, Num coefficient) {
    if (a == poly_neg(ctx, b))
        return true;
    int saved = needs_minus(a, 1) + needs_minus(b, 1) - needs_minus(a, -1) - needs_minus(b, -1);
    if (saved || !num_is(coefficient, 0))
        return saved ? saved > 0 : num_sign(coefficient) < 0;
    return balance_of_signs(a) + balance_of_signs(b) < 0;
}

static Poly *dressed_min(Context *ctx, Dressing *dressing, Atom *min) {
    Poly *a = poly_map(ctx, &dressing->mapping, operand(min, 0));
    Poly *b = poly_map(ctx, &dressing->mapping, operand(min, 1));
    if (!reads_better_as_max(ctx, a, b, poly_coefficient(dressing->whole, min)))
        return poly_of(ctx, atom_binary(ctx, ATOM_MIN, a, b));
    return poly_of_term(ctx, NUM(-1), atom_binary(ctx, ATOM_MAX, poly_neg(ctx, a), poly_neg(ctx, b)));
}

/* Opens the case in which a division is defined. */
static FactState where_defined(Context *ctx, Poly *divisor) {
    FactState mark = facts_open_case(ctx);
    if (range_holds_zero(range_of(ctx, divisor)))
        (void)assume_condition(ctx, poly_compare(ctx, ATOM_NE, divisor));
    return mark;
}

bool may_divide_negative(Context *ctx, Poly *dividend, Poly *divisor) {
    if (shows_nonnegative(ctx, dividend, FEW_GOALS))
        return false;
    FactState mark = where_defined(ctx, divisor);
    bool may = !shows_nonnegative(ctx, dividend, FEW_GOALS);
    facts_restore(ctx, mark);
    return may;
}

static Poly *lifted_division(Context *ctx, Atom *division) {
    FactState mark = where_defined(ctx, operand(division, 1));
    Poly *lifted = rules_lift(ctx, division, NULL);
    facts_restore(ctx, mark);
    return lifted;
}

static Poly *dressed(Context *ctx, Mapping *mapping, Atom *atom) {
    Dressing *dressing = (Dressing *)mapping;
    if (atom->kind == ATOM_MIN)
        return dressed_min(ctx, dressing, atom);
    if ((atom_is(atom, DIVISION_KINDS)) && may_divide_negative(ctx, operand(atom, 0), operand(atom, 1))) {
        Poly *lifted = dressing->lift && has_fuel(ctx) ? lifted_division(ctx, atom) : NULL;
        dressing->written->used.lift |= lifted != NULL;
        dressing->written->has_signed_dividend |= !lifted;
        if (lifted)
            return poly_map(ctx, mapping, lifted);
    }
    return atom_map_operands(ctx, mapping, atom, poly_map);
}

Poly *dress(Context *ctx, Poly *p, bool lift, Written *written) {
    if (!(p->contents & HAS_HARD))
        return p;
    Dressing dressing = {{dressed, fresh_stamp(ctx)}, p, lift, written};
    return poly_map(ctx, &dressing.mapping, p);
}
