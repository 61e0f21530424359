/* A set of words other than 0, such as hashes or addresses. */
#ifndef SV_CORE_SET_H
#define SV_CORE_SET_H

#include "core/context.h"

/* Starts as zeros, or with zeroed slots of the caller's, a power of two of them. */
typedef struct {
    uint64_t *slots;
    uint32_t size, used;
} WordSet;

/* Returns whether the word is new. */
bool set_add(Context *ctx, WordSet *set, uint64_t word);
bool set_has(const WordSet *set, uint64_t word);

#endif
