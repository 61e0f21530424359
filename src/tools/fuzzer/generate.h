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
    bool has_bits; /* the formulas use bit operations and tables */
} Generator;

/* Builds the problem for `seed` in `ctx`, and declares nothing there. The oracle is left on that problem. */
void generate_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem);

/* The same, but always the offset through a chain of views, with no fact. */
void generate_view_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem);

/* The same as generate_problem(), but with bit operations, and with tables if they are allowed. */
void generate_bit_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, bool allows_tables,
                          Problem *problem);

/* A claim `injective`, `exclusive` or `covers`. Its witness need not meet the facts. */
void generate_layout_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem);

/* Formula number `seed` of `sizevars fuzz`: a problem of any of these families, with any kind of query. */
void generate_any_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem);

/* Asks some problems for a guard, a speculative answer, a fused nest, a check or a range instead, and some at
 * a given width. */
void vary_query_kind(Problem *problem);

/* Adds a symbol with no witness yet. */
ProblemSymbol *add_symbol(Generator *gen, sv_declaration declaration);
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

/* patterns.c: in a pattern, `$` and a small letter is a hole. One with no filling draws it when it is met. */
typedef struct Holes Holes;
struct Holes {
    sv_expr *(*draw)(Generator *gen, char hole, Holes *holes);
    int depth; /* for `draw` */
    sv_expr *fillings['z' - 'a' + 1];
};
sv_expr *fill_pattern(Generator *gen, const char *pattern, Holes *holes);
/* `expr` with one part off by one, or one operator mistaken for another. */
sv_expr *with_a_slip(Generator *gen, sv_expr *expr);

/* bits.c: for a generator that `has_bits`. */
sv_expr *generate_bit_formula(Generator *gen, int depth);
sv_expr *generate_power_of_two(Generator *gen, int depth);

/* layouts.c: makes the whole problem. */
void generate_layout(Generator *gen);

/* views.c: declares sizes and loops, and returns the offset of an element read through a chain of views. */
sv_expr *generate_view_chain(Generator *gen);

#endif
