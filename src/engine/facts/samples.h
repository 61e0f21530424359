/* A few concrete points, kept for as long as they satisfy the facts. A claim that fails at one of them needs
 * no search for a proof, and a value that all of them share is worth trying to prove. They never justify an
 * answer. */
#ifndef SV_ENGINE_FACTS_SAMPLES_H
#define SV_ENGINE_FACTS_SAMPLES_H

#include "engine/poly/poly.h"

/* The value overflowed or divided by zero. */
#define SAMPLE_UNKNOWN INT64_MIN

/* Points 0 and 1 have every size at its hint. */
enum { HINT_SAMPLE = 0, SAMPLES_OFF_HINTS = (1 << SAMPLE_COUNT) - 4 };

typedef struct Samples {
    int64_t at[SAMPLE_COUNT];
} Samples;

static inline bool is_sample_kept(const Context *ctx, int point) {
    return !(engine_of(ctx)->facts.broken_samples & (1 << point));
}

void samples_set(Atom *atom, Samples samples);
/* `hint` may be NULL. */
void samples_choose(Atom *symbol, Range range, const Num *hint);
void samples_choose_in_loop(Atom *symbol, Samples extent);
Samples samples_of_constant(Num value);
const Samples *new_samples_of(Context *ctx, Poly *p);

static inline Samples samples_of(Context *ctx, const Poly *p) {
    return *(p->samples ? p->samples : new_samples_of(ctx, (Poly *)p));
}

const int64_t *samples_of_atom(Context *ctx, Atom *atom);

/* The set of SV_NEGATIVE, SV_ZERO and SV_POSITIVE that `p` is seen to take. */
unsigned samples_signs(Context *ctx, const Poly *p);
/* The least and greatest value of `p` seen; empty if none is. */
Range samples_range(Context *ctx, const Poly *p);
/* Gives up the points where the sign of `p` is not among `signs`. */
void samples_keep(Context *ctx, const Poly *p, unsigned signs);
/* The value of a // d, if all points agree on it. */
bool samples_quotient(Context *ctx, const Poly *a, const Poly *d, Num *quotient);

#endif
