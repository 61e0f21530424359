/* The inside of the solver: systems of polynomial constraints over unknowns of its own. Such a polynomial has
 * no quotient or choice in it. docs/prover.md describes the method. */
#ifndef SV_ENGINE_SOLVE_SYSTEM_H
#define SV_ENGINE_SOLVE_SYSTEM_H

#include "core/set.h"
#include "engine/poly/poly.h"
#include "engine/solve/solve.h"

typedef struct {
    char *chunk;
    size_t used, size;
} Scratch;

typedef struct {
    Context *ctx;
    Scratch scratch; /* a stack, for what one step needs */
    Atoms unknowns;  /* each search uses them again */
    uint32_t unknowns_used, depth;
    Stamp point; /* names the values that the latest success has left in the atoms */
} Solver;

/* Each of `rows` is at least 0, and each of `zeros` is 0. */
typedef struct {
    Polys rows, zeros;
} Constraints;

/* system.c */
/* With no unknown in use. */
Solver *solver_of(Context *ctx);
Poly *new_unknown(Solver *solver);
/* Zeroed, and valid until scratch_release() of an earlier copy of `solver->scratch`. */
void *scratch_alloc(Solver *solver, size_t size);
#define SCRATCH(solver, Type, count) ((Type *)scratch_alloc(solver, sizeof(Type) * (size_t)(count)))
void scratch_release(Solver *solver, Scratch mark);
Polys scratch_copy(Solver *solver, Polys list, uint32_t extra);
/* Appends the monomials of `list` that `stamp` has not yet marked, and gives each its index. */
void index_monomials(Solver *solver, Polys list, Stamp stamp, Atoms *monomials);
/* Room for those of `term_count` terms. */
Atoms scratch_atoms(Solver *solver, size_t term_count);
size_t term_count_of(Polys list);

static inline void set_value(const Solver *solver, Atom *atom, Num value) {
    atom->value = value;
    atom->value_stamp = solver->point;
}

/* The value at the point. A product has one of its own, which is *relaxed*: it may not be that of its
 * factors. */
Num relaxed_value(Solver *solver, const Poly *p);
/* The same from the values of the unknowns alone. A condition is 1 or 0. */
Num true_value(Solver *solver, const Poly *p);
Num true_value_of_atom(Solver *solver, Atom *atom);

/* simplex.c: the rational relaxation, in the scratch. */
typedef struct {
    Solver *solver;
    Atoms variables;
    uint32_t row_count;
    Num **rows;                   /* each is a denominator, a constant, and a coefficient for each column */
    uint32_t *in_row, *in_column; /* an index into `variables`, or past those into the constraints */
} Tableau;

/* With `shrinks`, each row must have the room for all variables to be rounded. */
Solvability solve_rationally(Solver *solver, Polys rows, bool shrinks, Tableau *tableau);
/* Makes the point the nearest one in integers. */
void round_to_point(const Tableau *tableau);
/* The greatest value of constraint `index`, roughly; it may be infinite. */
double greatest_slack(Tableau *tableau, uint32_t index);
/* The value of `form`, which has no constant, to the nearest integer. */
Num rounded_value(const Tableau *tableau, const Poly *form);

/* lattice.c */
/* A linear form that takes few integer values on the polyhedron. */
Poly *thin_direction(Tableau *tableau, Polys rows);

/* linear.c: takes each monomial as a variable. */
/* Puts the rows in lowest terms, keeps the tightest of parallel ones, and finds the zeros among them. False
 * if there is no point. */
bool tidy(Solver *solver, Constraints *constraints);
Solvability solve_linear(Solver *solver, Constraints constraints);

/* products.c */
/* Appends the products of two constraints that the relaxed point breaks, and returns whether there is one. */
bool add_lemmas(Solver *solver, Constraints constraints, Constraints *lemmas);
/* Conditions to split on, the likeliest first, so that lemmas may then rule the point out. */
Polys product_splits(Solver *solver, Constraints constraints);
/* A condition that fixes enough unknowns at their values to leave the constraints linear. */
Poly *linear_slice(Solver *solver, Constraints constraints);

/* cases.c */
/* `kind` is ATOM_AND or ATOM_OR. Folds what is constant. */
Poly *connect(Context *ctx, AtomKind kind, Poly *const *conditions, uint32_t count);
Solvability solve_condition(Solver *solver, Poly *condition);

/* encode.c */
typedef struct {
    Solver *solver;
    Table encoded, quotients;
    WordSet evaluated; /* the expressions that have a value at every point */
    Polys conditions;
    Exprs lookups, powers; /* those encoded so far */
    bool is_nonlinear;
} Encoder;

typedef struct {
    Poly *value;
    Range range; /* holds the value at every point */
} Encoded;

/* Notes that `expr` is defined wherever the result will be used. Comes before any encode(). */
void encode_as_defined(Encoder *encoder, Expr *expr);
/* Its meaning rests on `encoder->conditions`, which exclude no point. */
Poly *encode(Encoder *encoder, Expr *expr);
Encoded encoded(Encoder *encoder, Expr *expr);
/* An operator with no encoding of its own. An only operand is given twice. */
Poly *call_on_unknowns(Context *ctx, sv_kind kind, Poly *a, Poly *b);

/* laws.c: bit operations, powers of two and tables. */
/* An equal expression that the solver knows more of; else `expr`. */
Expr *in_plainer_terms(Encoder *encoder, Expr *expr);
/* Adds what is known of an operation that has just been encoded, and has no exact encoding. */
void require_laws(Encoder *encoder, Expr *expr);
/* Gives `table` the values of the solver's point. The sizes have theirs already. */
void read_table(Encoder *encoder, Expr *table);

#endif
