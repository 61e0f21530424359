/* The reference evaluator. It reads expressions through the public header and computes with GMP alone, so it
 * shares no arithmetic with the library. */
#ifndef SV_TOOLS_FUZZER_ORACLE_H
#define SV_TOOLS_FUZZER_ORACLE_H

#include "tools/fuzzer/problem.h"

#include <gmp.h>

/* One value for each symbol of a problem, in the same order. */
typedef struct {
    mpz_t values[MAX_SYMBOLS];
} Point;

typedef struct {
    const Problem *problem;
    bool gave_up;     /* on a number of more than SV_MAX_BITS; it stays set */
    size_t most_bits; /* of the values met since the caller last cleared this */

    mpz_t operands[SV_MAX_DEPTH + 1]; /* one for each level of nesting; reused, to spare the allocator */
} Oracle;

void point_init(Point *point);
void point_clear(Point *point);
void point_copy(const Problem *problem, Point *to, const Point *from);
void oracle_init(Oracle *oracle);
void oracle_clear(Oracle *oracle);

/* False where `expr` divides by zero or names a symbol that the problem lacks. A condition gives 1 or 0. */
bool oracle_evaluate(Oracle *oracle, const Point *point, sv_expr *expr, mpz_t value);

#endif
