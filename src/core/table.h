/* A chained hash table of entries that live in the arena. Callers walk a chain and compare their own keys. */
#ifndef SV_CORE_TABLE_H
#define SV_CORE_TABLE_H

#include "core/context.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U + 0x632BE59BD9B4E019U;
    return hash ^ (hash >> 29);
}

/* For a hash that is a sum of others. */
static inline uint64_t hash_spread(uint64_t hash) {
    hash *= 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t length);

static inline Entry *table_chain(const Table *table, uint64_t hash) {
    return table->buckets ? table->buckets[hash & table->mask] : NULL;
}

void table_grow(Context *ctx, Table *table);

static inline void table_insert(Context *ctx, Table *table, Entry *entry, uint64_t hash) {
    if (table->count >= table->mask)
        table_grow(ctx, table);
    Entry **bucket = &table->buckets[hash & table->mask];
    *entry = (Entry){*bucket, hash};
    *bucket = entry;
    table->count++;
}

#endif
