/* Scopes as the user opens and closes them, and the names that they give another meaning. */
#include <string.h>

#include "engine/scopes/scopes.h"

const char *string_import(Context *ctx, const char *string) {
    return string ? arena_string(ctx, string, strlen(string)) : NULL;
}

void scopes_record(Context *ctx, Record record) {
    VEC_PUSH(ctx, scopes_of(ctx)->records, record);
}

static void restate_push(Context *ctx, const Record *record) {
    (void)record;
    scopes_push(ctx);
}

void scopes_push(Context *ctx) {
    Scopes *scopes = scopes_of(ctx);
    VEC_RESERVE(ctx, scopes->records, 1);
    VEC_PUSH(ctx, scopes->pushed, scopes_checkpoint(ctx));
    scopes_record(ctx, (Record){.restate = restate_push});
}

/* Stating the orphans again can fail for want of memory. It is left to the next call, which then fails
 * instead of answering without them. */
void scopes_pop(Context *ctx, bool keeps_lasting) {
    Scopes *scopes = scopes_of(ctx);
    if (scopes->pushed.count == 0)
        fail(ctx, SV_ERROR_ARGUMENT, "there is no scope to pop");
    Checkpoint start = scopes->pushed.items[scopes->pushed.count - 1];
    VEC_RESERVE(ctx, scopes->orphans, scopes->records.count - start.records);
    for (uint32_t i = scopes->records.count; keeps_lasting && i-- > start.records;)
        if (scopes->records.items[i].is_lasting)
            scopes->orphans.items[scopes->orphans.count++] = scopes->records.items[i];
    scopes->pushed.count--;
    scopes_rewind(ctx, start);
}

static void restate_alias(Context *ctx, const Record *record) {
    scopes_alias(ctx, expr_import(ctx, record->subject), expr_import(ctx, (Expr *)record->data));
}

void scopes_alias(Context *ctx, Expr *name, Expr *meaning) {
    leave_loops(ctx);
    facts_set(ctx, &name->symbol->alias, meaning);
    scopes_record(ctx, (Record){.restate = restate_alias, .subject = name, .data = meaning});
}

static void restate_loops(Context *ctx, const Record *record) {
    scopes_replace_loops(ctx, *(const sv_list *)record->data);
}

void scopes_replace_loops(Context *ctx, sv_list vars) {
    Scopes *scopes = scopes_of(ctx);
    sv_list *own = NEW(ctx, sv_list);
    *own = list_import(ctx, vars);
    scopes->hidden_loops = scopes->loops.count;
    for (size_t i = 0; i < own->count; i++) {
        VEC_PUSH(ctx, scopes->loops, own->items[i]);
        if (own->items[i]->has_local)
            state_premise(ctx, (Premise){own->items[i], .kind = PREMISE_SYMBOL});
    }
    scopes_record(ctx, (Record){.restate = restate_loops, .data = own});
}
