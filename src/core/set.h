/* A set of words other than 0, such as hashes or addresses. */
#ifndef SV_CORE_SET_H
#define SV_CORE_SET_H

#include "core/context.h"

/* Starts as zeros, or with zeroed slots of the caller's, a power of two of them. */
typedef struct {
    uint64_t *slots;
    uint32_t size, used;
} WordSet;

void set_grow(Context *ctx, WordSet *set);

static inline uint64_t *set_slot_for(const WordSet *set, uint64_t word) {
    uint32_t slot = (uint32_t)(word * 0x9E3779B97F4A7C15U >> 32) & (set->size - 1);
    while (set->slots[slot] && set->slots[slot] != word)
        slot = (slot + 1) & (set->size - 1);
    return &set->slots[slot];
}

/* Returns whether the word is new. */
static inline bool set_add(Context *ctx, WordSet *set, uint64_t word) {
    if (2 * set->used >= set->size)
        set_grow(ctx, set);
    uint64_t *slot = set_slot_for(set, word);
    if (*slot)
        return false;
    *slot = word;
    set->used++;
    return true;
}

static inline bool set_has(const WordSet *set, uint64_t word) {
    return set->size && *set_slot_for(set, word);
}

#endif
