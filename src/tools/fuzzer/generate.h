/* Random problems. */
#ifndef SV_TOOLS_FUZZER_GENERATE_H
#define SV_TOOLS_FUZZER_GENERATE_H

#include "tools/fuzzer/oracle.h"
#include "tools/fuzzer/random.h"

typedef struct {
    sv_context *ctx;
    Problem *problem;
    Oracle *oracle;
    Random random;
    Point witness; /* the values of the symbols declared so far; every fact is made to hold here */
} Generator;

/* Builds the problem for `seed` in `ctx`, and declares nothing there. The oracle is left on that problem. */
void generate_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem);

/* The same, but always the offset through a chain of views, with no fact. */
void generate_view_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem);

/* Asks some problems for a guard, a speculative answer, a fused nest, a check or a range instead, and some at
 * a given width. */
void vary_query_kind(Problem *problem);

/* Adds a symbol to the problem and picks its witness. A loop that would be empty there gets another extent.
 */
sv_expr *generate_symbol(Generator *gen, sv_declaration declaration);
/* A size whose range starts at `least`. */
sv_expr *generate_size(Generator *gen, int least);
/* The value of `expr` at the witness, as a literal; 0 if it has none. */
sv_expr *generate_value_of(Generator *gen, sv_expr *expr);

/* formulas.c: awkward formulas over the symbols declared so far. */
sv_expr *generate_number(Generator *gen, int depth);
sv_expr *generate_divisor(Generator *gen, int depth);
sv_expr *generate_condition(Generator *gen, int depth);
/* Compares `expr` with something near its value at the witness. */
sv_expr *generate_comparison(Generator *gen, sv_expr *expr);

/* views.c: declares sizes and loops, and returns the offset of an element read through a chain of views. */
sv_expr *generate_view_chain(Generator *gen);

#endif
