/* The simplex method, in exact integers with one denominator for each row. The variables are free, and each
 * constraint is a variable that must not be negative. Those in the columns are 0. Bland's rule, which takes
 * the lowest index at each choice, rules out cycles. */
#include <math.h>

#include "engine/solve/system.h"

enum { DENOMINATOR, CONSTANT, FIRST_COLUMN };
enum { LARGEST_TABLEAU = 1 << 20, ENTRIES_FOR_A_UNIT_OF_FUEL = 4, FUEL_FOR_A_BIG_ENTRY = 4 };

#define NONE UINT32_MAX

static uint32_t width_of(const Tableau *tableau) {
    return FIRST_COLUMN + tableau->variables.count;
}

static bool is_constraint(const Tableau *tableau, uint32_t index) {
    return index >= tableau->variables.count;
}

static void reduce_row(Context *ctx, Num *row, uint32_t width) {
    Num common = row[DENOMINATOR];
    for (uint32_t k = CONSTANT; k < width && !num_is(common, 1); k++)
        common = num_is(row[k], 0) ? common : num_gcd(ctx, row[k], common);
    for (uint32_t k = 0; k < width && !num_is(common, 1); k++)
        row[k] = num_is(row[k], 0) ? row[k] : num_div(ctx, row[k], common);
    ctx->fuel -=
        num_is_big(row[DENOMINATOR]) ? FUEL_FOR_A_BIG_ENTRY * width : 1 + width / ENTRIES_FOR_A_UNIT_OF_FUEL;
}

/* Solves the row for the column's variable, and puts that into the other rows. */
static void pivot(Tableau *tableau, uint32_t index, uint32_t column) {
    Context *ctx = tableau->solver->ctx;
    uint32_t width = width_of(tableau);
    uint32_t place = FIRST_COLUMN + column;
    Num *solved = tableau->rows[index];
    Num denominator = solved[DENOMINATOR];
    bool is_positive = num_sign(solved[place]) > 0;
    solved[DENOMINATOR] = num_abs(ctx, solved[place]);
    solved[place] = num_neg(ctx, denominator);
    for (uint32_t k = CONSTANT; k < width && is_positive; k++)
        solved[k] = num_neg(ctx, solved[k]);
    for (uint32_t i = 0; i < tableau->row_count; i++) {
        Num *row = tableau->rows[i];
        Num factor = row[place];
        if (i == index || num_is(factor, 0))
            continue;
        row[place] = NUM(0);
        row[DENOMINATOR] = num_mul(ctx, row[DENOMINATOR], solved[DENOMINATOR]);
        for (uint32_t k = CONSTANT; k < width; k++)
            row[k] = num_add(ctx, num_mul(ctx, row[k], solved[DENOMINATOR]), num_mul(ctx, factor, solved[k]));
        reduce_row(ctx, row, width);
    }
    uint32_t leaving = tableau->in_row[index];
    tableau->in_row[index] = tableau->in_column[column];
    tableau->in_column[column] = leaving;
}

/* Rounding moves a row by at most half the sum of its coefficients, and a row above -1 is at least 0. */
static Num *new_row(const Tableau *tableau, const Poly *p, bool shrinks) {
    Context *ctx = tableau->solver->ctx;
    Num *row = SCRATCH(tableau->solver, Num, width_of(tableau));
    Num norm = NUM(0);
    for (uint32_t i = 0; i < p->count; i++) {
        row[FIRST_COLUMN + p->terms[i].atom->index] = p->terms[i].coefficient;
        norm = num_add(ctx, norm, num_abs(ctx, p->terms[i].coefficient));
    }
    row[DENOMINATOR] = NUM(1);
    row[CONSTANT] = shrinks ? num_sub(ctx, p->constant, num_div(ctx, norm, NUM(2))) : p->constant;
    return row;
}

/* A free variable goes into a row and stays there. One that no constraint has is left at 0. */
static void move_into_a_row(Tableau *tableau, uint32_t column) {
    Context *ctx = tableau->solver->ctx;
    uint32_t best = NONE;
    Num least = NUM_INFINITY;
    for (uint32_t i = 0; i < tableau->row_count && !num_is(least, 1); i++) {
        Num magnitude = num_abs(ctx, tableau->rows[i][FIRST_COLUMN + column]);
        if (is_constraint(tableau, tableau->in_row[i]) && !num_is(magnitude, 0) &&
            num_less(magnitude, least)) {
            best = i;
            least = magnitude;
        }
    }
    if (best != NONE)
        pivot(tableau, best, column);
}

static uint32_t broken_row(const Tableau *tableau) {
    uint32_t best = NONE;
    for (uint32_t i = 0; i < tableau->row_count; i++)
        if (is_constraint(tableau, tableau->in_row[i]) && num_sign(tableau->rows[i][CONSTANT]) < 0 &&
            (best == NONE || tableau->in_row[i] < tableau->in_row[best]))
            best = i;
    return best;
}

static uint32_t column_that_raises(const Tableau *tableau, const Num *row) {
    uint32_t best = NONE;
    for (uint32_t k = 0; k < tableau->variables.count; k++)
        if (num_sign(row[FIRST_COLUMN + k]) > 0 &&
            (best == NONE || tableau->in_column[k] < tableau->in_column[best]))
            best = k;
    return best;
}

Solvability solve_rationally(Solver *solver, Polys rows, bool shrinks, Tableau *tableau) {
    *tableau = (Tableau){solver, scratch_atoms(solver, term_count_of(rows)), .row_count = rows.count};
    index_monomials(solver, rows, fresh_stamp(solver->ctx), &tableau->variables);
    uint32_t count = tableau->variables.count;
    if ((uint64_t)count * rows.count > LARGEST_TABLEAU)
        return GAVE_UP;
    tableau->rows = SCRATCH(solver, Num *, rows.count);
    tableau->in_column = SCRATCH(solver, uint32_t, count + rows.count);
    tableau->in_row = tableau->in_column + count;
    for (uint32_t i = 0; i < count + rows.count; i++)
        tableau->in_column[i] = i;
    for (uint32_t i = 0; i < rows.count; i++)
        tableau->rows[i] = new_row(tableau, rows.items[i], shrinks);
    for (uint32_t k = 0; k < count && has_fuel(solver->ctx); k++)
        move_into_a_row(tableau, k);
    while (has_fuel(solver->ctx)) {
        uint32_t row = broken_row(tableau);
        uint32_t column = row == NONE ? NONE : column_that_raises(tableau, tableau->rows[row]);
        if (column == NONE)
            return row == NONE ? HAS_POINT : NO_POINT;
        pivot(tableau, row, column);
    }
    return GAVE_UP;
}

static Num nearest(Context *ctx, Num numerator, Num denominator) {
    return num_div(ctx, num_add(ctx, numerator, num_div(ctx, denominator, NUM(2))), denominator);
}

void round_to_point(const Tableau *tableau) {
    Solver *solver = tableau->solver;
    solver->point = fresh_stamp(solver->ctx);
    for (uint32_t k = 0; k < tableau->variables.count; k++)
        set_value(solver, tableau->variables.items[k], NUM(0));
    for (uint32_t i = 0; i < tableau->row_count; i++)
        if (!is_constraint(tableau, tableau->in_row[i]))
            set_value(solver, tableau->variables.items[tableau->in_row[i]],
                      nearest(solver->ctx, tableau->rows[i][CONSTANT], tableau->rows[i][DENOMINATOR]));
}

Num rounded_value(const Tableau *tableau, const Poly *form) {
    Context *ctx = tableau->solver->ctx;
    Num numerator = NUM(0);
    Num denominator = NUM(1);
    for (uint32_t i = 0; i < tableau->row_count; i++) {
        if (is_constraint(tableau, tableau->in_row[i]))
            continue;
        const Num *row = tableau->rows[i];
        Num part =
            num_mul(ctx, poly_coefficient(form, tableau->variables.items[tableau->in_row[i]]), row[CONSTANT]);
        Num scale = num_div(ctx, row[DENOMINATOR], num_gcd(ctx, denominator, row[DENOMINATOR]));
        denominator = num_mul(ctx, denominator, scale);
        numerator = num_add(ctx, num_mul(ctx, numerator, scale),
                            num_mul(ctx, part, num_div(ctx, denominator, row[DENOMINATOR])));
    }
    return nearest(ctx, numerator, denominator);
}

/* The constraint that first reaches 0 as the column's variable grows. */
static uint32_t limiting_row(const Tableau *tableau, uint32_t column) {
    Context *ctx = tableau->solver->ctx;
    uint32_t place = FIRST_COLUMN + column;
    uint32_t best = NONE;
    for (uint32_t i = 0; i < tableau->row_count; i++) {
        const Num *row = tableau->rows[i];
        if (!is_constraint(tableau, tableau->in_row[i]) || num_sign(row[place]) >= 0)
            continue;
        const Num *rival = tableau->rows[best == NONE ? i : best];
        int order = num_sign(num_sub(ctx, num_mul(ctx, rival[CONSTANT], row[place]),
                                     num_mul(ctx, row[CONSTANT], rival[place])));
        if (best == NONE || order < 0 || (order == 0 && tableau->in_row[i] < tableau->in_row[best]))
            best = i;
    }
    return best;
}

double greatest_slack(Tableau *tableau, uint32_t index) {
    uint32_t count = tableau->variables.count;
    while (has_fuel(tableau->solver->ctx)) {
        uint32_t place = 0;
        while (tableau->in_column[place] != count + index)
            place++;
        uint32_t column = place < count ? place : column_that_raises(tableau, tableau->rows[place - count]);
        if (column == NONE) {
            const Num *row = tableau->rows[place - count];
            return num_to_double(row[CONSTANT]) / num_to_double(row[DENOMINATOR]);
        }
        uint32_t limit = limiting_row(tableau, column);
        if (limit == NONE)
            break;
        pivot(tableau, limit, column);
    }
    return INFINITY;
}
