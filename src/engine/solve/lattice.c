/* Finds a direction in which a polyhedron is thin, as in Lenstra's algorithm. Scaling each constraint by its
 * greatest slack makes the polyhedron roughly round. In a basis of the integer points that is reduced under
 * that measure (LLL), the last coordinate then has the fewest values. The floats only guide: any direction is
 * sound. */
#include <math.h>

#include "engine/solve/system.h"

#define LOVASZ_FACTOR 0.75
#define UNBOUNDED_FACTOR 1e6 /* an unbounded constraint counts as so much wider than the widest */
#define LARGEST_STEP 1e15

typedef struct {
    Num *exact;            /* what one step along it adds to each constraint */
    Poly *coordinate;      /* in the variables */
    double *orthogonal;    /* its part at right angles to the vectors before it */
    double squared_length; /* of that */
} Vector;

typedef struct {
    Context *ctx;
    uint32_t length;
    double *weights;
    Vector *vectors;
} Basis;

static double *weights_of(Tableau *tableau) {
    double *weights = SCRATCH(tableau->solver, double, tableau->row_count);
    double widest = 1;
    for (uint32_t i = 0; i < tableau->row_count; i++) {
        weights[i] = greatest_slack(tableau, i) + 1;
        widest = isfinite(weights[i]) && weights[i] > widest ? weights[i] : widest;
    }
    for (uint32_t i = 0; i < tableau->row_count; i++)
        weights[i] = 1 / (isfinite(weights[i]) ? weights[i] : UNBOUNDED_FACTOR * widest);
    return weights;
}

/* Takes the part along `other` out of `own`, and returns how many times `other` that was. */
static double project_out(const Basis *basis, double *own, const Vector *other) {
    double product = 0;
    for (uint32_t i = 0; i < basis->length; i++)
        product += own[i] * other->orthogonal[i];
    double times = other->squared_length > 0 ? product / other->squared_length : 0;
    for (uint32_t i = 0; i < basis->length; i++)
        own[i] -= times * other->orthogonal[i];
    return times;
}

static void load(const Basis *basis, Vector *vector) {
    for (uint32_t i = 0; i < basis->length; i++)
        vector->orthogonal[i] = basis->weights[i] * num_to_double(vector->exact[i]);
}

static void subtract(const Basis *basis, Vector *vector, Num times, Vector *other) {
    Context *ctx = basis->ctx;
    for (uint32_t i = 0; i < basis->length; i++)
        vector->exact[i] = num_sub(ctx, vector->exact[i], num_mul(ctx, times, other->exact[i]));
    other->coordinate = poly_combine(ctx, NUM(1), other->coordinate, times, vector->coordinate, NUM(0));
}

/* Shortens vector `index` by those before it, and returns the square of its part along the last of them. */
static double shorten(const Basis *basis, uint32_t index) {
    Vector *vector = &basis->vectors[index];
    double last_part = 0;
    load(basis, vector);
    for (uint32_t k = index; k-- > 0;) {
        double times = project_out(basis, vector->orthogonal, &basis->vectors[k]);
        int64_t whole = fabs(times) < LARGEST_STEP ? (int64_t)(times + (times < 0 ? -0.49 : 0.49)) : 0;
        if (k + 1 == index)
            last_part = (times - (double)whole) * (times - (double)whole) * basis->vectors[k].squared_length;
        if (whole == 0)
            continue;
        subtract(basis, vector, NUM(whole), &basis->vectors[k]);
        load(basis, vector);
        for (uint32_t later = k; later < index; later++)
            (void)project_out(basis, vector->orthogonal, &basis->vectors[later]);
    }
    vector->squared_length = 0;
    for (uint32_t i = 0; i < basis->length; i++)
        vector->squared_length += vector->orthogonal[i] * vector->orthogonal[i];
    basis->ctx->fuel -= 1 + (int64_t)index * basis->length / 8;
    return last_part;
}

Poly *thin_direction(Tableau *tableau, Polys rows) {
    Solver *solver = tableau->solver;
    uint32_t count = tableau->variables.count;
    Basis basis = {solver->ctx, rows.count, weights_of(tableau), SCRATCH(solver, Vector, count)};
    Vector *vectors = basis.vectors;
    for (uint32_t k = 0; k < count; k++) {
        Atom *variable = tableau->variables.items[k];
        vectors[k] = (Vector){SCRATCH(solver, Num, rows.count), poly_of(basis.ctx, variable),
                              SCRATCH(solver, double, rows.count), 0};
        for (uint32_t i = 0; i < rows.count; i++)
            vectors[k].exact[i] = poly_coefficient(rows.items[i], variable);
    }
    for (uint32_t k = 0, steps = 0; k < count && steps < 64 * count * count && has_fuel(basis.ctx); steps++) {
        double last_part = shorten(&basis, k);
        if (k == 0 ||
            vectors[k].squared_length + last_part >= LOVASZ_FACTOR * vectors[k - 1].squared_length) {
            k++;
            continue;
        }
        Vector shorter = vectors[k];
        vectors[k] = vectors[k - 1];
        vectors[--k] = shorter;
    }
    return vectors[count - 1].coordinate;
}
