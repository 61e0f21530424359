/* What a table holds at a point. The point gives it one number, a seed, and each cell is a function of that.
 */
#ifndef SV_TOOLS_FUZZER_TABLES_H
#define SV_TOOLS_FUZZER_TABLES_H

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

/* A table's declaration, at given sizes. */
typedef struct {
    mpz_t length, lo, hi;
    bool has_lo, has_hi, is_sorted, is_distinct;
} TableShape;

/* Whether any table has this shape. */
bool shape_exists(const TableShape *shape);
/* The value at `index`, which is inside a shape that exists. Takes time in the logarithm of the length. */
void shape_read(const TableShape *shape, uint64_t seed, const mpz_t index, mpz_t value);
/* Whether a table of this shape can have `value` at `index` ... */
bool shape_allows(const TableShape *shape, const mpz_t index, const mpz_t value);
/* ... and whether it can have two values that differ by `rise`, `run` cells apart. `run` is not negative. */
bool shape_allows_step(const TableShape *shape, const mpz_t run, const mpz_t rise);

#endif
