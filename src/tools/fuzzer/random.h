/* SplitMix64: a seed gives the same numbers on every machine.
 * C leaves the order of a call's arguments open, so draw at most one of them at random. */
#ifndef SV_TOOLS_FUZZER_RANDOM_H
#define SV_TOOLS_FUZZER_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Both ends are included. */
static inline int random_between(Random *random, int lo, int hi) {
    return lo + (int)(random_bits(random) % (uint64_t)(hi - lo + 1));
}

static inline bool random_one_in(Random *random, int odds) {
    return random_between(random, 1, odds) == 1;
}

#define RANDOM_ITEM(random, array) ((array)[random_bits(random) % (sizeof(array) / sizeof *(array))])

#endif
