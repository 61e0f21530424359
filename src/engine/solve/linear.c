/* Linear constraints on integers. Equalities and cheap variables are eliminated exactly, as in the Omega
 * test. What is left is solved over the rationals, and if that point does not round, cut across where it is
 * thinnest. */
#include "core/table.h"
#include "engine/solve/system.h"

enum { DEEPEST_CUT = 200 };

/* How an eliminated variable gets its value back: by a formula, or as any value within `bounds`. */
typedef struct Elimination {
    const struct Elimination *earlier;
    Atom *variable;
    Poly *value;
    Polys bounds;
} Elimination;

typedef struct {
    Solver *solver;
    Constraints left;
    const Elimination *latest;
} Reduction;

static void note(Reduction *reduction, Atom *variable, Poly *value, Polys bounds) {
    Elimination *elimination = SCRATCH(reduction->solver, Elimination, 1);
    *elimination = (Elimination){reduction->latest, variable, value, bounds};
    reduction->latest = elimination;
}

/* ---- Parallel rows ---- */

/* The rows whose terms are the same but for their sign: [0] falls with the first term, and [1] rises. */
typedef struct {
    Poly *sides[2];
} Slab;

static bool rises(const Poly *row) {
    return num_sign(row->terms[0].coefficient) > 0;
}

static uint64_t direction_of(Context *ctx, const Poly *row) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < row->count; i++)
        hash = hash_mix(hash + row->terms[i].atom->hash, num_hash(num_abs(ctx, row->terms[i].coefficient)));
    return hash;
}

static bool are_parallel(Context *ctx, const Poly *a, const Poly *b) {
    if (a->count != b->count)
        return false;
    Num sign = NUM(rises(a) == rises(b) ? 1 : -1);
    for (uint32_t i = 0; i < a->count; i++)
        if (a->terms[i].atom != b->terms[i].atom ||
            !num_equal(a->terms[i].coefficient, num_mul(ctx, sign, b->terms[i].coefficient)))
            return false;
    return true;
}

static bool keep_slab(Context *ctx, Slab slab, Constraints *constraints) {
    int room = slab.sides[0] && slab.sides[1]
                   ? num_sign(num_add(ctx, slab.sides[0]->constant, slab.sides[1]->constant))
                   : 1;
    if (room == 0)
        VEC_PUSH(ctx, constraints->zeros, slab.sides[1]);
    for (int side = 1; side >= 0 && room > 0; side--)
        if (slab.sides[side])
            constraints->rows.items[constraints->rows.count++] = slab.sides[side];
    return room >= 0;
}

bool tidy(Solver *solver, Constraints *constraints) {
    Context *ctx = solver->ctx;
    Scratch mark = solver->scratch;
    Polys rows = constraints->rows;
    uint32_t mask = 7;
    while (mask < 2 * rows.count)
        mask = 2 * mask + 1;
    Slab **slots = SCRATCH(solver, Slab *, mask + 1);
    Slab *slabs = SCRATCH(solver, Slab, rows.count);
    Slab *end = slabs;
    bool is_possible = true;
    for (uint32_t i = 0; i < rows.count; i++) {
        Poly *row = poly_tighten(ctx, rows.items[i]);
        is_possible &= row->count || num_sign(row->constant) >= 0;
        if (!row->count)
            continue;
        uint64_t slot = direction_of(ctx, row) & mask;
        while (slots[slot] && !are_parallel(ctx, row, slots[slot]->sides[slots[slot]->sides[1] != NULL]))
            slot = (slot + 1) & mask;
        slots[slot] = slots[slot] ? slots[slot] : end++;
        Poly **side = &slots[slot]->sides[rises(row)];
        *side = *side && num_less((*side)->constant, row->constant) ? *side : row;
    }
    constraints->rows.count = 0;
    for (const Slab *slab = slabs; slab < end; slab++)
        is_possible &= keep_slab(ctx, *slab, constraints);
    ctx->fuel -= rows.count;
    scratch_release(solver, mark);
    return is_possible;
}

/* ---- Equalities ---- */

static void shift_in(Context *ctx, Polys list, const Atom *variable, Poly *shift) {
    for (uint32_t i = 0; i < list.count; i++) {
        Num k = poly_coefficient(list.items[i], variable);
        if (!num_is(k, 0))
            list.items[i] = poly_combine(ctx, NUM(1), list.items[i], k, shift, NUM(0));
    }
}

static Term least_term(Context *ctx, const Poly *p) {
    Term least = p->terms[0];
    for (uint32_t i = 1; i < p->count; i++)
        if (num_less(num_abs(ctx, p->terms[i].coefficient), num_abs(ctx, least.coefficient)))
            least = p->terms[i];
    return least;
}

/* One step of Euclid's algorithm on the last zero: shifting its least variable by whole multiples of the
 * others leaves their coefficients smaller than its own. With a coefficient of 1, the variable goes
 * altogether. */
static bool reduce_last_zero(Reduction *reduction) {
    Context *ctx = reduction->solver->ctx;
    Polys *zeros = &reduction->left.zeros;
    Poly *zero = zeros->items[zeros->count - 1];
    if (!zero->count) {
        zeros->count--;
        return poly_is(zero, 0);
    }
    Num content = poly_content(ctx, zero);
    if (!num_divides(ctx, content, zero->constant))
        return false;
    zero = zeros->items[zeros->count - 1] = poly_divide_coefficients(ctx, zero, content);
    Term least = least_term(ctx, zero);
    Poly *variable = poly_of(ctx, least.atom);
    Poly *shift = num_is_unit(least.coefficient)
                      ? poly_scale(ctx, zero, num_neg(ctx, least.coefficient))
                      : poly_sub(ctx, variable, poly_divide_coefficients(ctx, zero, least.coefficient));
    shift_in(ctx, reduction->left.rows, least.atom, shift);
    shift_in(ctx, *zeros, least.atom, shift);
    note(reduction, least.atom, poly_add(ctx, variable, shift), (Polys){0});
    return true;
}

/* ---- Fourier-Motzkin ---- */

typedef struct Use {
    const struct Use *next;
    uint32_t row;
} Use;

/* [0] is for the rows that bound a variable from above, and [1] from below. */
typedef struct {
    const Use *uses;
    uint32_t counts[2];
    bool is_scaled[2];
} Column;

static Column *columns_of(Solver *solver, Polys rows, uint32_t count) {
    Column *columns = SCRATCH(solver, Column, count);
    Use *use = SCRATCH(solver, Use, term_count_of(rows));
    for (uint32_t i = 0; i < rows.count; i++) {
        for (uint32_t k = 0; k < rows.items[i]->count; k++, use++) {
            Term term = rows.items[i]->terms[k];
            Column *column = &columns[term.atom->index];
            bool side = num_sign(term.coefficient) > 0;
            *use = (Use){column->uses, i};
            column->uses = use;
            column->counts[side]++;
            column->is_scaled[side] |= !num_is_unit(term.coefficient);
        }
    }
    return columns;
}

/* Between a bound that is an integer and any other there is an integer, if there is a rational. */
static bool is_cheap_and_exact(const Column *column, Polys rows) {
    uint64_t above = column->counts[0];
    uint64_t below = column->counts[1];
    if ((column->is_scaled[0] && column->is_scaled[1]) || above * below > above + below)
        return false;
    for (const Use *use = column->uses; use; use = use->next)
        if (!rows.items[use->row])
            return false;
    return true;
}

/* Takes the variable's rows out of `rows`, and appends what they say of the others to `shadow`. */
static void project(Reduction *reduction, Atom *variable, const Column *column, Polys rows, Polys *shadow) {
    Context *ctx = reduction->solver->ctx;
    Polys bounds = scratch_copy(reduction->solver, (Polys){0}, column->counts[0] + column->counts[1]);
    for (const Use *use = column->uses; use; use = use->next) {
        bounds.items[bounds.count++] = rows.items[use->row];
        rows.items[use->row] = NULL;
    }
    for (uint32_t i = 0; i < bounds.count && column->counts[0]; i++) {
        Num below = poly_coefficient(bounds.items[i], variable);
        for (uint32_t k = 0; k < bounds.count && num_sign(below) > 0; k++) {
            Num above = num_neg(ctx, poly_coefficient(bounds.items[k], variable));
            if (num_sign(above) > 0)
                shadow->items[shadow->count++] =
                    poly_combine(ctx, above, bounds.items[i], below, bounds.items[k], NUM(0));
        }
    }
    note(reduction, variable, NULL, bounds);
}

/* One pass takes variables that share no row, so a long chain halves each time. */
static bool project_some(Reduction *reduction) {
    Solver *solver = reduction->solver;
    Polys rows = reduction->left.rows;
    Atoms variables = scratch_atoms(solver, term_count_of(rows));
    index_monomials(solver, rows, fresh_stamp(solver->ctx), &variables);
    const Column *columns = columns_of(solver, rows, variables.count);
    const Elimination *before = reduction->latest;
    Polys shadow = scratch_copy(solver, (Polys){0}, rows.count);
    for (uint32_t k = variables.count; k-- > 0;)
        if (is_cheap_and_exact(&columns[k], rows))
            project(reduction, variables.items[k], &columns[k], rows, &shadow);
    for (uint32_t i = 0; i < rows.count; i++)
        if (rows.items[i])
            shadow.items[shadow.count++] = rows.items[i];
    reduction->left.rows = shadow;
    return reduction->latest != before;
}

/* ---- The way back ---- */

/* Here even a product is a variable, which is 0 if nothing has given it a value. */
static Num linear_value(Solver *solver, const Poly *p) {
    for (uint32_t i = 0; i < p->count; i++)
        if (p->terms[i].atom->value_stamp != solver->point)
            set_value(solver, p->terms[i].atom, NUM(0));
    return relaxed_value(solver, p);
}

static Num smallest_within(Solver *solver, Atom *variable, Polys bounds) {
    Context *ctx = solver->ctx;
    Range range = RANGE_ALL;
    set_value(solver, variable, NUM(0));
    for (uint32_t i = 0; i < bounds.count; i++) {
        Num k = poly_coefficient(bounds.items[i], variable);
        Num room = num_div(ctx, linear_value(solver, bounds.items[i]), num_abs(ctx, k));
        range = range_intersect(range, num_sign(k) > 0 ? (Range){num_neg(ctx, room), NUM_INFINITY}
                                                       : (Range){NUM_MINUS_INFINITY, room});
    }
    return num_min(num_max(NUM(0), range.lo), range.hi);
}

/* ---- What is left ---- */

static bool rounds_to_a_point(const Tableau *tableau, Polys rows) {
    round_to_point(tableau);
    for (uint32_t i = 0; i < rows.count; i++)
        if (num_sign(relaxed_value(tableau->solver, rows.items[i])) < 0)
            return false;
    return true;
}

/* The slice where `offset` is 0, and then each side of it. */
static Solvability cut_across(Solver *solver, Polys rows, Poly *offset) {
    Context *ctx = solver->ctx;
    Solvability slice = solve_linear(solver, (Constraints){rows, {&offset, 1, 1}});
    Polys side = scratch_copy(solver, rows, 1);
    side.count++;
    for (int sign = 1; sign >= -1 && slice == NO_POINT; sign -= 2) {
        side.items[rows.count] = poly_affine(ctx, NUM(sign), offset, NUM(-1));
        slice = solve_linear(solver, (Constraints){.rows = side});
    }
    return slice;
}

static Solvability solve_core(Solver *solver, Polys rows) {
    Scratch mark = solver->scratch;
    Tableau tableau;
    Tableau shrunk;
    Solvability relaxed = solve_rationally(solver, rows, false, &tableau);
    if (relaxed != HAS_POINT || rounds_to_a_point(&tableau, rows))
        return relaxed;
    if (solve_rationally(solver, rows, true, &shrunk) == HAS_POINT && rounds_to_a_point(&shrunk, rows))
        return HAS_POINT;
    Poly *direction = thin_direction(&tableau, rows);
    Poly *offset =
        poly_shift(solver->ctx, direction, num_neg(solver->ctx, rounded_value(&tableau, direction)));
    scratch_release(solver, mark);
    return cut_across(solver, rows, offset);
}

static Solvability reduce_and_solve(Reduction *reduction) {
    Solver *solver = reduction->solver;
    Constraints *left = &reduction->left;
    while (has_fuel(solver->ctx) && solver->depth < DEEPEST_CUT) {
        bool has_zero = left->zeros.count;
        if (!(has_zero ? reduce_last_zero(reduction) : tidy(solver, left)))
            return NO_POINT;
        if (has_zero || left->zeros.count)
            continue;
        if (left->rows.count == 0) {
            solver->point = fresh_stamp(solver->ctx);
            return HAS_POINT;
        }
        if (!project_some(reduction))
            return solve_core(solver, left->rows);
    }
    return GAVE_UP;
}

Solvability solve_linear(Solver *solver, Constraints constraints) {
    Scratch mark = solver->scratch;
    Reduction reduction = {solver,
                           {scratch_copy(solver, constraints.rows, 0),
                            scratch_copy(solver, constraints.zeros, constraints.rows.count / 2)},
                           NULL};
    solver->depth++;
    Solvability outcome = reduce_and_solve(&reduction);
    solver->depth--;
    for (const Elimination *step = reduction.latest; step && outcome == HAS_POINT; step = step->earlier)
        set_value(solver, step->variable,
                  step->value ? linear_value(solver, step->value)
                              : smallest_within(solver, step->variable, step->bounds));
    scratch_release(solver, mark);
    return outcome;
}
