/* Products of unknowns. The linear solver takes each as a variable of its own, so its point may give one the
 * wrong value. A *lemma* rules such a point out: the product of two constraints is a constraint too. */
#include "engine/solve/system.h"

enum { MOST_MONOMIALS = 256, MOST_LEMMAS_AT_ONCE = 12, MOST_SPLITS = 8 };

/* Which products of two monomials are variables already. */
typedef struct {
    Solver *solver;
    Atoms monomials;
    Atom **products; /* a square table */
    bool *is_factor;
} Products;

static Polys polys_of(Solver *solver, Constraints constraints) {
    Polys all = scratch_copy(solver, constraints.rows, constraints.zeros.count);
    for (uint32_t i = 0; i < constraints.zeros.count; i++)
        all.items[all.count++] = constraints.zeros.items[i];
    return all;
}

static bool is_wrong(Solver *solver, Atom *atom) {
    return !num_equal(relaxed_value(solver, poly_of(solver->ctx, atom)), true_value_of_atom(solver, atom));
}

/* ---- Lemmas ---- */

static Products products_in(Solver *solver, Polys list) {
    Context *ctx = solver->ctx;
    Stamp stamp = fresh_stamp(ctx);
    Products table = {solver, scratch_atoms(solver, term_count_of(list)), NULL, NULL};
    index_monomials(solver, list, stamp, &table.monomials);
    uint32_t count = table.monomials.count;
    if (count > MOST_MONOMIALS)
        return table;
    table.products = SCRATCH(solver, Atom *, count * count);
    table.is_factor = SCRATCH(solver, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        Atom *product = table.monomials.items[i];
        for (uint32_t k = 0; k < count && product->kind == ATOM_PRODUCT; k++) {
            Atom *other;
            if (monomial_divide(ctx, product, table.monomials.items[k], &other) && other &&
                other->index_stamp == stamp) {
                table.products[k * count + other->index] = product;
                table.is_factor[k] = true;
            }
        }
    }
    ctx->fuel -= count + count * count / 16;
    return table;
}

static bool has_only_factors(const Products *table, const Poly *p) {
    for (uint32_t i = 0; i < p->count; i++)
        if (!table->is_factor[p->terms[i].atom->index])
            return false;
    return p->count > 0;
}

/* The relaxed value of a*b; false if that has a product that is no variable. */
static bool value_of_product(const Products *table, const Poly *a, const Poly *b, Num *value) {
    Solver *solver = table->solver;
    Context *ctx = solver->ctx;
    *value = NUM(0);
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t k = 0; k < b->count; k++) {
            Atom *product =
                table->products[a->terms[i].atom->index * table->monomials.count + b->terms[k].atom->index];
            if (!product)
                return false;
            Num scale = num_mul(ctx, a->terms[i].coefficient, b->terms[k].coefficient);
            *value = num_add(ctx, *value, num_mul(ctx, scale, relaxed_value(solver, poly_of(ctx, product))));
        }
    }
    Num a_terms = num_sub(ctx, relaxed_value(solver, a), a->constant);
    *value = num_add(ctx, *value,
                     num_add(ctx, num_mul(ctx, a_terms, b->constant),
                             num_mul(ctx, a->constant, relaxed_value(solver, b))));
    return true;
}

/* A zero times anything is zero, so its partner may be a bare monomial. */
static void multiply_zero(const Products *table, Poly *zero, Polys *zeros) {
    Context *ctx = table->solver->ctx;
    for (uint32_t k = 0; k < table->monomials.count; k++) {
        Poly *factor = poly_of(ctx, table->monomials.items[k]);
        Num value;
        if (table->is_factor[k] && value_of_product(table, zero, factor, &value) && !num_is(value, 0))
            VEC_PUSH(ctx, *zeros, poly_mul(ctx, zero, factor));
    }
}

bool add_lemmas(Solver *solver, Constraints constraints, Constraints *lemmas) {
    Context *ctx = solver->ctx;
    Scratch mark = solver->scratch;
    uint32_t before = lemmas->rows.count + lemmas->zeros.count;
    Products table = products_in(solver, polys_of(solver, constraints));
    if (!table.products) {
        scratch_release(solver, mark);
        return false;
    }
    Polys factors = scratch_copy(solver, (Polys){0}, constraints.rows.count);
    for (uint32_t i = constraints.rows.count; i-- > 0;)
        if (has_only_factors(&table, constraints.rows.items[i]))
            factors.items[factors.count++] = constraints.rows.items[i];
    for (uint32_t i = 0; i < constraints.zeros.count; i++)
        if (has_only_factors(&table, constraints.zeros.items[i]))
            multiply_zero(&table, constraints.zeros.items[i], &lemmas->zeros);
    for (uint32_t i = 0; i < factors.count && lemmas->rows.count < before + MOST_LEMMAS_AT_ONCE; i++) {
        Num value;
        for (uint32_t k = i; k < factors.count; k++)
            if (value_of_product(&table, factors.items[i], factors.items[k], &value) && num_sign(value) < 0)
                VEC_PUSH(ctx, lemmas->rows, poly_mul(ctx, factors.items[i], factors.items[k]));
        ctx->fuel -= factors.count;
    }
    scratch_release(solver, mark);
    return lemmas->rows.count + lemmas->zeros.count > before;
}

/* ---- Splits ---- */

static void propose(Context *ctx, Polys *splits, Poly *form, Num most) {
    Poly *split = poly_compare(ctx, ATOM_GE, poly_affine(ctx, NUM(-1), form, most));
    for (uint32_t i = 0; i < splits->count; i++)
        if (splits->items[i] == split || splits->items[i] == poly_not(ctx, split))
            return;
    if (split->count && splits->count < MOST_SPLITS)
        splits->items[splits->count++] = split;
}

/* Where `p` has d*t, that is a multiple of d: at most d*k, or at least d*(k + 1). This proposes the k that
 * the point falls after; with `between`, only if it is strictly between the two. */
static void split_cofactor(Solver *solver, Poly *p, Atom *factor, bool between, Polys *splits) {
    Context *ctx = solver->ctx;
    Poly *d = poly_of(ctx, factor);
    Num step = relaxed_value(solver, d);
    if (num_is(step, 0))
        return;
    Poly *t;
    poly_split(ctx, p, factor, &t, NULL);
    t = poly_tighten(ctx, poly_shift(ctx, t, num_neg(ctx, t->constant)));
    Num product = relaxed_value(solver, poly_mul(ctx, d, t));
    Num k = num_div(ctx, product, step);
    if (!num_divides(ctx, step, product))
        propose(ctx, splits, t, k);
    else if (!between && !num_equal(k, relaxed_value(solver, t)))
        propose(ctx, splits, t, num_min(k, relaxed_value(solver, t)));
}

static void split_cofactors(Solver *solver, Polys all, bool between, Polys *splits) {
    for (uint32_t i = all.count; i-- > 0 && splits->count < MOST_SPLITS;) {
        Poly *p = all.items[i];
        for (uint32_t k = 0; k < p->count; k++) {
            Atom *product = p->terms[k].atom;
            for (uint32_t n = 0;
                 product->kind == ATOM_PRODUCT && n < product->count && is_wrong(solver, product); n++)
                split_cofactor(solver, p, factor_at(product, n), between, splits);
        }
    }
}

/* Appends the unknowns in `atom`, at any depth, that `stamp` has not marked. */
static void collect_unknowns(Context *ctx, Atom *atom, Stamp stamp, Atoms *unknowns) {
    if (atom->index_stamp == stamp)
        return;
    atom->index_stamp = stamp;
    if (atom->kind == ATOM_SYMBOL)
        VEC_PUSH(ctx, *unknowns, atom);
    for (uint32_t i = 0; i < atom->count; i++) {
        if (atom->kind == ATOM_PRODUCT)
            collect_unknowns(ctx, factor_at(atom, i), stamp, unknowns);
        for (uint32_t k = 0; atom->kind != ATOM_PRODUCT && k < operand(atom, i)->count; k++)
            collect_unknowns(ctx, operand(atom, i)->terms[k].atom, stamp, unknowns);
    }
}

static Atoms monomials_of(Solver *solver, Polys all) {
    Atoms monomials = scratch_atoms(solver, term_count_of(all));
    index_monomials(solver, all, fresh_stamp(solver->ctx), &monomials);
    return monomials;
}

/* The last resort is to split an unknown at its value, since two such splits fix it. */
Polys product_splits(Solver *solver, Constraints constraints) {
    Context *ctx = solver->ctx;
    Polys splits = scratch_copy(solver, (Polys){0}, MOST_SPLITS);
    Polys all = polys_of(solver, constraints);
    split_cofactors(solver, all, true, &splits);
    split_cofactors(solver, all, false, &splits);
    Atoms monomials = monomials_of(solver, all);
    Atoms unknowns = scratch_atoms(solver, monomials.count);
    Stamp stamp = fresh_stamp(ctx);
    for (uint32_t i = 0; i < monomials.count; i++)
        if (is_wrong(solver, monomials.items[i]))
            collect_unknowns(ctx, monomials.items[i], stamp, &unknowns);
    for (int below = 0; below <= 1; below++) {
        for (uint32_t i = 0; i < unknowns.count; i++) {
            Poly *unknown = poly_of(ctx, unknowns.items[i]);
            propose(ctx, &splits, unknown, num_sub(ctx, relaxed_value(solver, unknown), NUM(below)));
        }
    }
    return splits;
}

/* The factor to leave free: the newest unknown, which is a quotient sooner than its divisor. */
static Atom *free_factor(Atom *monomial, Stamp fixed) {
    for (uint32_t i = 0; i < factor_count(monomial); i++) {
        Atom *factor = factor_at(monomial, i);
        if (factor->kind == ATOM_SYMBOL && factor->index_stamp != fixed)
            return i + 1 < factor_count(monomial) && factor_at(monomial, i + 1) == factor ? NULL : factor;
    }
    return NULL;
}

Poly *linear_slice(Solver *solver, Constraints constraints) {
    Context *ctx = solver->ctx;
    Atoms monomials = monomials_of(solver, polys_of(solver, constraints));
    Atoms fixed = scratch_atoms(solver, monomials.count);
    Stamp stamp = fresh_stamp(ctx);
    for (uint32_t i = 0; i < monomials.count; i++) {
        Atom *spared = free_factor(monomials.items[i], stamp);
        for (uint32_t k = 0; k < factor_count(monomials.items[i]); k++)
            if (factor_at(monomials.items[i], k) != spared)
                collect_unknowns(ctx, factor_at(monomials.items[i], k), stamp, &fixed);
    }
    Poly **equalities = SCRATCH(solver, Poly *, fixed.count);
    for (uint32_t i = 0; i < fixed.count; i++) {
        Poly *unknown = poly_of(ctx, fixed.items[i]);
        equalities[i] = poly_compare(ctx, ATOM_EQ,
                                     poly_shift(ctx, unknown, num_neg(ctx, relaxed_value(solver, unknown))));
    }
    return connect(ctx, ATOM_AND, equalities, fixed.count);
}
