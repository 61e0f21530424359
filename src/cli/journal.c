#include "journal.h"

#include <stdlib.h>
#include <string.h>

static const char size_prefix[] = "ps";

typedef struct JournalEntry {
    Statement statement; /* owns its text */
    bool opens_scope;
    bool was_frozen; /* `freeze` outlasts its scope, so it is no entry of its own */
    uint64_t fingerprint;
    size_t *new_sizes; /* the numbers of the precomputed sizes that it named, in rising order */
    size_t new_size_count;
    size_t sizes_end; /* past the number of every precomputed size so far */
} JournalEntry;

/* ---- Effects ---- */

/* FNV-1a, with the terminator, so that texts cannot run together. */
static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3;
    return hash * 0x100000001B3;
}

/* Covers what the client has been told to check or to compute. A statement that is short of fuel gets further
 * with the results of earlier queries at hand, so this may come out otherwise a second time. */
static uint64_t fingerprint_of(sv_context *ctx, Effect effect) {
    uint64_t hash = hash_text(0xCBF29CE484222325, effect.succeeded ? "succeeded" : "failed");
    sv_guard_list guards = {NULL, 0};
    if (sv_guards(ctx, effect.guard_mark, &guards) != SV_OK)
        hash = hash_text(hash, "unlisted guards");
    for (size_t i = 0; i < guards.count; i++)
        hash = hash_text(hash, sv_print(ctx, guards.items[i]->condition));
    for (size_t i = 0; i < effect.precomputed.count; i++) {
        const sv_definition *size = &effect.precomputed.items[i];
        hash = hash_text(hash_text(hash, sv_symbol_name(size->symbol)), sv_print(ctx, size->value));
    }
    return hash;
}

static size_t number_of(const sv_definition *size) {
    return strtoull(sv_symbol_name(size->symbol) + strlen(size_prefix), NULL, 10);
}

static size_t sizes_end_before(const Journal *journal, size_t position) {
    return position ? journal->entries[position - 1].sizes_end : 0;
}

/* Sizes are numbered and listed in the order in which they are named, so the new ones come last. */
static sv_definitions new_sizes_among(const Journal *journal, sv_definitions sizes) {
    while (sizes.count && number_of(sizes.items) < sizes_end_before(journal, journal->count))
        sizes = (sv_definitions){sizes.items + 1, sizes.count - 1};
    return sizes;
}

/* ---- Recording ---- */

static bool make_room(Journal *journal, const Statement *statement) {
    if (journal->text_bytes + statement->length > SV_DEFAULT_MAX_BYTES)
        return false;
    if (journal->count < journal->capacity)
        return true;
    size_t capacity = 2 * (journal->count + 1);
    JournalEntry *grown = realloc(journal->entries, capacity * sizeof *grown);
    if (grown) {
        journal->entries = grown;
        journal->capacity = capacity;
    }
    return grown;
}

static bool append(Journal *journal, sv_context *ctx, const Statement *statement, Effect effect) {
    if (!make_room(journal, statement))
        return false;
    sv_definitions named = new_sizes_among(journal, effect.precomputed);
    JournalEntry *entry = &journal->entries[journal->count];
    *entry = (JournalEntry){.statement = *statement,
                            .opens_scope = effect.role == OPENS_SCOPE,
                            .was_frozen = journal->is_frozen,
                            .fingerprint = fingerprint_of(ctx, effect),
                            .new_sizes = named.count ? calloc(named.count, sizeof(size_t)) : NULL,
                            .new_size_count = named.count,
                            .sizes_end = sizes_end_before(journal, journal->count)};
    entry->statement.text = strdup(statement->text);
    journal->text_bytes += statement->length;
    journal->count++;
    for (size_t i = 0; entry->new_sizes && i < named.count; i++) {
        entry->new_sizes[i] = number_of(&named.items[i]);
        entry->sizes_end = entry->new_sizes[i] + 1;
    }
    return entry->statement.text && (entry->new_sizes || !named.count);
}

/* Returns whether it had opened a scope. */
static bool drop_newest(Journal *journal) {
    JournalEntry *entry = &journal->entries[--journal->count];
    journal->text_bytes -= entry->statement.length;
    free(entry->statement.text);
    free(entry->new_sizes);
    return entry->opens_scope;
}

static void drop_scope(Journal *journal) {
    for (bool is_dropped = false; !is_dropped;)
        is_dropped = drop_newest(journal);
}

void journal_clear(Journal *journal) {
    while (journal->count)
        drop_newest(journal);
    free(journal->entries);
    *journal = (Journal){0};
}

bool journal_record(Journal *journal, sv_context *ctx, const Statement *statement, Effect effect) {
    switch (effect.succeeded ? effect.role : QUERY) {
    case STARTS_CASE: journal_clear(journal); return true;
    case CLOSES_SCOPE: drop_scope(journal); return true;
    case FREEZES: journal->is_frozen = true; return true;
    case QUERY:
        if (sv_guard_mark(ctx) == effect.guard_mark && !new_sizes_among(journal, effect.precomputed).count)
            return true;
        return append(journal, ctx, statement, effect);
    default: return append(journal, ctx, statement, effect);
    }
}

/* ---- Replaying ---- */

/* The library skips a name that it has seen. Statements that are gone had seen or taken those from `first` on
 * that `entry` did not get, so these are shown to it again. */
static void use_up_skipped_names(sv_context *ctx, const JournalEntry *entry, size_t first) {
    for (size_t number = first, next = 0; next < entry->new_size_count; number++) {
        char name[sizeof size_prefix + 3 * sizeof number];
        *write_count(stpcpy(name, size_prefix), number) = '\0';
        if (number == entry->new_sizes[next])
            next++;
        else
            (void)sv_symbol(ctx, name);
    }
}

bool journal_replay(const Journal *journal, const Session *session) {
    sv_context *ctx = session->ctx;
    Session silent = *session;
    silent.output.is_silent = true;
    sv_reset(ctx);
    for (size_t i = 0; i < journal->count; i++) {
        const JournalEntry *entry = &journal->entries[i];
        use_up_skipped_names(ctx, entry, sizes_end_before(journal, i));
        sv_freeze_guards(ctx, entry->was_frozen);
        if (fingerprint_of(ctx, session_serve(&silent, &entry->statement)) != entry->fingerprint)
            return false;
    }
    sv_freeze_guards(ctx, journal->is_frozen);
    return true;
}
