#include "core/set.h"

enum { FIRST_SIZE = 64 };

void set_grow(Context *ctx, WordSet *set) {
    WordSet old = *set;
    uint32_t size = old.size ? 4 * old.size : FIRST_SIZE;
    *set = (WordSet){NEW_ARRAY(ctx, uint64_t, size), size, old.used};
    for (uint32_t i = 0; i < old.size; i++)
        if (old.slots[i])
            *set_slot_for(set, old.slots[i]) = old.slots[i];
}
