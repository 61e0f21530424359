#include "core/set.h"

enum { FIRST_SIZE = 128 };

static uint64_t *slot_for(const WordSet *set, uint64_t word) {
    uint32_t slot = (uint32_t)(word * 0x9E3779B97F4A7C15U >> 32) & (set->size - 1);
    while (set->slots[slot] && set->slots[slot] != word)
        slot = (slot + 1) & (set->size - 1);
    return &set->slots[slot];
}

static void grow(Context *ctx, WordSet *set) {
    WordSet old = *set;
    uint32_t size = old.size ? 4 * old.size : FIRST_SIZE;
    *set = (WordSet){NEW_ARRAY(ctx, uint64_t, size), size, old.used};
    for (uint32_t i = 0; i < old.size; i++)
        if (old.slots[i])
            *slot_for(set, old.slots[i]) = old.slots[i];
}

bool set_add(Context *ctx, WordSet *set, uint64_t word) {
    if (2 * set->used >= set->size)
        grow(ctx, set);
    uint64_t *slot = slot_for(set, word);
    bool is_new = !*slot;
    *slot = word;
    set->used += is_new;
    return is_new;
}

bool set_has(const WordSet *set, uint64_t word) {
    return set->size && *slot_for(set, word);
}
