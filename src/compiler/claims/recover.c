/* Works back from the values of a step towards its loop variables. A quantity is *known* if it is the same at
 * any two steps of one launch that give the same values. */
#include "compiler/claims/steps.h"
#include "compiler/digits/digits.h"
#include "core/bits.h"

enum { MOST_ROUNDS = 64, MOST_STRIDES_TRIED = 12 };

typedef struct {
    Steps *steps;
    Context *ctx;
    WordSet known_atoms, seen;
    Atoms found; /* known, and defined at every step */
    Polys sums;  /* likewise, but not yet taken apart */
} Recovery;

static bool is_known(Recovery *recovery, const Poly *p);
static void take(Recovery *recovery, Poly *p);

/* a // (k*d) is (a // d) // k. */
static bool is_coarser_quotient(const Recovery *recovery, const Atom *atom) {
    for (uint32_t i = 0; atom->kind == ATOM_DIV && !operand(atom, 1)->count && i < recovery->found.count;
         i++) {
        const Atom *finer = recovery->found.items[i];
        if (finer->kind == ATOM_DIV && operand(finer, 0) == operand(atom, 0) && !operand(finer, 1)->count &&
            num_sign(operand(finer, 1)->constant) > 0 && num_sign(operand(atom, 1)->constant) > 0 &&
            num_divides(recovery->ctx, operand(finer, 1)->constant, operand(atom, 1)->constant))
            return true;
    }
    return false;
}

static bool is_known_atom(Recovery *recovery, Atom *atom) {
    if (set_has(&recovery->known_atoms, (uintptr_t)atom) || is_coarser_quotient(recovery, atom))
        return true;
    if (atom->kind == ATOM_SYMBOL)
        return is_fixed_at_launch(recovery->ctx, atom->symbol->expr);
    for (uint32_t i = 0; i < atom->count; i++)
        if (recovery->ctx->fuel-- <= 0 ||
            !(atom->kind == ATOM_PRODUCT ? is_known_atom(recovery, factor_at(atom, i))
                                         : is_known(recovery, operand(atom, i))))
            return false;
    set_add(recovery->ctx, &recovery->known_atoms, (uintptr_t)atom);
    return true;
}

static Poly *unknown_terms(Recovery *recovery, const Poly *p) {
    Sum sum = sum_begin(recovery->ctx);
    for (uint32_t i = 0; i < p->count; i++)
        if (!is_known_atom(recovery, p->terms[i].atom))
            sum_add_term(recovery->ctx, &sum, p->terms[i].coefficient, p->terms[i].atom);
    return sum_finish(recovery->ctx, &sum);
}

/* The same for two sums that are known alike. */
static Poly *essence_of(Recovery *recovery, const Poly *p) {
    Context *ctx = recovery->ctx;
    Poly *rest = unknown_terms(recovery, p);
    if (!rest->count)
        return rest;
    return poly_divide_coefficients(
        ctx, rest, num_mul(ctx, poly_content(ctx, rest), NUM(num_sign(rest->terms[0].coefficient))));
}

static bool is_known(Recovery *recovery, const Poly *p) {
    Poly *essence = essence_of(recovery, p);
    return !essence->count || set_has(&recovery->seen, (uintptr_t)essence);
}

static bool shows(Recovery *recovery, Poly *p, sv_kind relation) {
    Context *ctx = recovery->ctx;
    unsigned against = relation == SV_GE ? SV_NEGATIVE : SV_ZERO;
    return !(samples_signs(ctx, p) & against) &&
           is_shown(recovery->steps, expr_binary(ctx, relation, write_number(ctx, p), expr_int(ctx, NUM(0))));
}

/* ---- Sums ---- */

/* Whether two values of `low` are less than `stride` apart. */
static bool is_digit_below(Recovery *recovery, Poly *low, Poly *stride) {
    Context *ctx = recovery->ctx;
    Range range = range_of(ctx, low);
    if (num_is_finite(range.lo) && num_is_finite(range.hi) &&
        shows(recovery, poly_shift(ctx, stride, num_not(ctx, num_sub(ctx, range.hi, range.lo))), SV_GE))
        return true;
    Poly *bare = unknown_terms(recovery, low);
    Poly *forms[] = {bare, poly_neg(ctx, bare), low};
    for (size_t i = 0; i < COUNT_OF(forms) - (low == bare); i++)
        if (shows(recovery, forms[i], SV_GE) &&
            shows(recovery, poly_combine(ctx, NUM(1), stride, NUM(-1), forms[i], NUM(-1)), SV_GE))
            return true;
    return false;
}

/* stride*high + low gives both, if `low` spans less than the stride. */
static bool splits_at(Recovery *recovery, Poly *p, Poly *stride) {
    Context *ctx = recovery->ctx;
    stride = num_sign(poly_leading_term(stride).coefficient) < 0 ? poly_neg(ctx, stride) : stride;
    Poly *high = unknown_terms(recovery, poly_whole_part(ctx, p, stride));
    Poly *low = poly_add_product(ctx, p, NUM(-1), high, stride);
    if (!high->count || poly_is(stride, 1) ||
        unknown_terms(recovery, low)->count >= unknown_terms(recovery, p)->count)
        return false;
    if (!(is_known(recovery, low) ? shows(recovery, stride, SV_NE) : is_digit_below(recovery, low, stride)))
        return false;
    take(recovery, high);
    take(recovery, low);
    return true;
}

static bool is_unknown(void *recovery, Atom *atom) {
    return !is_known_atom(recovery, atom);
}

/* The strides to try are those of the unknown atoms, and the sizes that all terms of such a stride share. */
static bool splits(Recovery *recovery, Poly *p) {
    Context *ctx = recovery->ctx;
    Digits digits = digits_in(ctx, p, is_unknown, recovery);
    WordSet tried = {0};
    for (uint32_t k = digits.count; k-- > 0 && tried.used < MOST_STRIDES_TRIED;) {
        Poly *stride;
        poly_split(ctx, p, digits.items[k].atom, &stride, NULL);
        Poly *strides[] = {stride, poly_of_term(ctx, NUM(1), poly_common_term(ctx, stride).atom)};
        for (size_t n = 0; n < COUNT_OF(strides); n++)
            if (set_add(ctx, &tried, (uintptr_t)strides[n]) && splits_at(recovery, p, strides[n]))
                return true;
    }
    return false;
}

/* The only symbol of `expr` that the launch does not fix, if that is a loop whose extent it does; else NULL.
 */
static Expr *only_loop_of(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    Expr *loop = NULL;
    expr_collect_symbols(ctx, expr, &symbols);
    for (uint32_t i = 0; i < symbols.count; i++) {
        if (is_fixed_at_launch(ctx, symbols.items[i]))
            continue;
        if (loop || !is_loop_symbol(symbols.items[i]))
            return NULL;
        loop = symbols.items[i];
    }
    return loop && is_fixed_at_launch(ctx, extent_of(ctx, loop)) ? loop : NULL;
}

/* Whether each run, start(o) + j for j below length(o), ends before the next one starts. */
static bool are_runs_apart(Recovery *recovery, Expr *outer, Expr *start, Expr *length) {
    Context *ctx = recovery->ctx;
    Expr *zero = expr_int(ctx, NUM(0));
    Expr *next = expr_binary(ctx, SV_ADD, outer, expr_int(ctx, NUM(1)));
    Expr *gap = expr_sub(ctx, expr_substitute(ctx, start, &outer, &next, 1), start);
    Expr *is_last = expr_binary(ctx, SV_OR, expr_binary(ctx, SV_LT, outer, zero),
                                expr_binary(ctx, SV_GE, next, extent_of(ctx, outer)));
    Expr *least[] = {length, zero};
    for (size_t i = 0; i < COUNT_OF(least); i++)
        if (!is_shown(recovery->steps,
                      at_other_step(recovery->steps,
                                    expr_binary(ctx, SV_OR, is_last, expr_binary(ctx, SV_GE, gap, least[i])),
                                    "'")))
            return false;
    return true;
}

/* Rows of unequal length, laid end to end. */
static bool splits_into_runs(Recovery *recovery, Poly *p) {
    Context *ctx = recovery->ctx;
    Atom *inner = p->terms[0].atom;
    if (!inner || inner->kind != ATOM_SYMBOL || !is_loop_symbol(inner->symbol->expr) ||
        !num_is(p->terms[0].coefficient, 1))
        return false;
    Expr *start = write_number(ctx, poly_sub(ctx, p, poly_of(ctx, inner)));
    Expr *length = extent_of(ctx, inner->symbol->expr);
    Expr *outer = only_loop_of(ctx, expr_binary(ctx, SV_ADD, start, length));
    if (!outer || !are_runs_apart(recovery, outer, start, length))
        return false;
    take(recovery, normalise(ctx, outer));
    take(recovery, poly_of(ctx, inner));
    return true;
}

static void take(Recovery *recovery, Poly *p) {
    Context *ctx = recovery->ctx;
    Poly *essence = essence_of(recovery, p);
    if (!essence->count || !set_add(ctx, &recovery->seen, (uintptr_t)essence))
        return;
    Atom *atom = poly_as_atom(essence);
    if (atom && atom->kind != ATOM_PRODUCT) {
        set_add(ctx, &recovery->known_atoms, (uintptr_t)atom);
        VEC_PUSH(ctx, recovery->found, atom);
    } else if (!splits(recovery, p) && !splits_into_runs(recovery, essence)) {
        VEC_PUSH(ctx, recovery->sums, essence);
    }
}

/* ---- Atoms ---- */

/* A quotient and its remainder give the dividend. */
static void open_division(Recovery *recovery, const Atom *division) {
    Poly *a = operand(division, 0);
    Poly *d = operand(division, 1);
    if (is_known(recovery, d) &&
        is_known(recovery, (division->kind == ATOM_DIV ? build_mod : build_div)(recovery->ctx, a, d)))
        take(recovery, a);
}

/* Each bit that is known of one operand gives that of the other. This goes down from the top, and up to the
 * lowest. */
static void open_xor(Recovery *recovery, Atom *xor_atom) {
    Context *ctx = recovery->ctx;
    for (uint32_t side = 0; side < 2; side++) {
        Poly *own = operand(xor_atom, side);
        Poly *other = operand(xor_atom, !side);
        Num bits = possible_bits(ctx, own);
        if (is_known(recovery, own))
            take(recovery, other);
        for (Num cut = num_sign(bits) > 0 ? num_next_pow2(ctx, num_add(ctx, bits, NUM(1))) : NUM(1);
             num_less(NUM(1), cut) && has_fuel(ctx) &&
             is_known(recovery, build_div(ctx, own, poly_constant(ctx, cut)));
             cut = num_div(ctx, cut, NUM(2)))
            take(recovery, build_div(ctx, other, poly_constant(ctx, cut)));
        if (!num_is(bits, 0))
            take(recovery, build_mod(ctx, other, poly_constant(ctx, num_lowest_bit(ctx, bits))));
    }
}

static void open_atom(Recovery *recovery, Atom *atom) {
    sv_kind kind = operator_of(atom);
    const Atom *table = kind == SV_LOOKUP ? poly_as_atom(operand(atom, 0)) : NULL;
    if (atom_is(atom, DIVISION_KINDS))
        open_division(recovery, atom);
    else if (kind == SV_BIT_XOR)
        open_xor(recovery, atom);
    else if (table && table_of(table->symbol->expr) && table_of(table->symbol->expr)->is_distinct)
        take(recovery, operand(atom, 1));
    else if (kind == SV_EXP2 || atom->kind == ATOM_GROUP)
        take(recovery, operand(atom, 0));
}

static bool are_owners_known(Recovery *recovery) {
    for (uint32_t i = 0; i < recovery->steps->owners.count; i++)
        if (!is_known(recovery, normalise(recovery->ctx, recovery->steps->owners.items[i])))
            return false;
    return true;
}

Exprs recover_from(Steps *steps, Exprs values, bool *is_complete) {
    Context *ctx = steps->ctx;
    Recovery recovery = {.steps = steps, .ctx = ctx};
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    enter_loops(ctx);
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; i < values.count; i++)
        take(&recovery, normalise(ctx, values.items[i]));
    for (uint32_t round = 0, before = UINT32_MAX;
         round < MOST_ROUNDS && before != recovery.seen.used && !are_owners_known(&recovery); round++) {
        before = recovery.seen.used;
        for (uint32_t i = 0; i < recovery.found.count && has_fuel(ctx); i++)
            open_atom(&recovery, recovery.found.items[i]);
        for (uint32_t i = 0; i < recovery.sums.count && has_fuel(ctx); i++)
            take(&recovery, recovery.sums.items[i]);
    }
    *is_complete = are_owners_known(&recovery);
    Exprs known = {0};
    for (uint32_t i = 0; i < recovery.found.count; i++)
        VEC_PUSH(ctx, known, write_number(ctx, poly_of(ctx, recovery.found.items[i])));
    for (uint32_t i = 0; i < recovery.sums.count; i++)
        VEC_PUSH(ctx, known, write_number(ctx, recovery.sums.items[i]));
    facts_restore(ctx, mark);
    (void)return_fuel(ctx, spared);
    return known;
}
