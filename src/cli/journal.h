/* The statements that make up the state of a context. A context frees nothing until it is reset, so a service
 * sheds what its queries and popped scopes have left behind by resetting it and running these again. */
#ifndef SV_CLI_JOURNAL_H
#define SV_CLI_JOURNAL_H

#include "session.h"

/* Starts as zeros. */
typedef struct {
    struct JournalEntry *entries;
    size_t count, capacity;
    size_t text_bytes;
    bool is_frozen;
} Journal;

/* Takes note of a statement that has just run in `ctx`. False if there is no room for it. */
bool journal_record(Journal *journal, sv_context *ctx, const Statement *statement, Effect effect);
/* Resets the session's context, and silently builds the state again. False unless every statement has just
 * the effect that it had at first. */
bool journal_replay(const Journal *journal, const Session *session);
/* Frees it, and leaves it empty. */
void journal_clear(Journal *journal);

#endif
