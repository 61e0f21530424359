#include "core/table.h"

enum { FIRST_BUCKETS = 256 };

uint64_t hash_bytes(const void *bytes, size_t length) {
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = hash_mix(hash, ((const unsigned char *)bytes)[i]);
    return hash;
}

void table_grow(Context *ctx, Table *table) {
    uint32_t old_size = table->buckets ? table->mask + 1 : 0;
    uint32_t size = old_size ? 4 * old_size : FIRST_BUCKETS;
    Entry **buckets = NEW_ARRAY(ctx, Entry *, size);
    for (uint32_t i = 0; i < old_size; i++) {
        for (Entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = buckets[entry->hash & (size - 1)];
            buckets[entry->hash & (size - 1)] = entry;
        }
    }
    table->buckets = buckets;
    table->mask = size - 1;
}
