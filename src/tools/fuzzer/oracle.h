/* The reference evaluator. It reads expressions through the public header and computes with GMP alone, so it
 * shares no arithmetic with the library. */
#ifndef SV_TOOLS_FUZZER_ORACLE_H
#define SV_TOOLS_FUZZER_ORACLE_H

#include "tools/fuzzer/memo.h"
#include "tools/fuzzer/problem.h"
#include "tools/fuzzer/tables.h"

/* One value for each symbol of a problem, in the same order. That of a table is the seed of its cells. */
typedef struct {
    mpz_t values[MAX_SYMBOLS];
} Point;

typedef struct {
    const Problem *problem;
    bool gave_up;     /* on a number of more than SV_MAX_BITS; it stays set */
    bool is_eager;    /* it computes the operands that `Where`, `and` and `or` skip, too */
    size_t most_bits; /* of the values met since the caller last cleared this */
    Memo *memo;       /* if not NULL, a part that is used twice is computed once */

    const sv_definitions *cells; /* if not NULL, a counterexample, from which the tables are read */
    bool lacks_cell;             /* one that `cells` leaves out was read from the seed; it stays set */

    mpz_t operands[SV_MAX_DEPTH + 1]; /* one for each level of nesting; reused, to spare the allocator */
} Oracle;

void point_init(Point *point);
void point_clear(Point *point);
void point_copy(const Problem *problem, Point *to, const Point *from);
void oracle_init(Oracle *oracle);
void oracle_clear(Oracle *oracle);

/* False where `expr` is undefined, is too large, or names a symbol that the problem lacks. A condition gives
 * 1 or 0. */
bool oracle_evaluate(Oracle *oracle, const Point *point, sv_expr *expr, mpz_t value);
void point_at_witness(Oracle *oracle, Point *point);
/* Gives the symbols the values that `at` has for them. */
void point_assign(Oracle *oracle, Point *point, sv_definitions at);
/* Whether symbol `index`, a table, exists at the point's sizes, with any cells that the oracle has for it. */
bool oracle_allows_table(Oracle *oracle, const Point *point, int index);
/* Writes `a = 1, t = [2, 0]`. A long table is cut short. */
void point_write(const Problem *problem, const Point *point, FILE *out);

#endif
