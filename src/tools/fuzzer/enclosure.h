/* Interval arithmetic on GMP, to bound from above what a query can reach. An answer that passes such a bound
 * is surely too wide, so there is no false alarm. */
#ifndef SV_TOOLS_FUZZER_ENCLOSURE_H
#define SV_TOOLS_FUZZER_ENCLOSURE_H

#include "tools/fuzzer/oracle.h"

typedef struct {
    mpz_t lo, hi;
} Interval;

void interval_init(Interval *interval);
void interval_clear(Interval *interval);
void interval_widen(Interval *interval, const mpz_t value);
/* Whether a signed word of so many bits holds it. */
bool interval_fits(const Interval *interval, size_t bits);

/* Widens `values` to hold every value on the way to the problem's query, and `extents` to hold those on the
 * way to its loops' extents, at all steps of the loops. The other symbols are as at `point`, or with NULL
 * anywhere in their ranges. False if there is no bound. */
bool enclose_query(Oracle *oracle, const Point *point, Interval *values, Interval *extents);

#endif
