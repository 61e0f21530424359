/* The answers of one scope mostly go into one kernel. So a quotient keeps the spelling of the first answer
 * that has it: after i // c % b, the quotient i // (b*c) is i // c // b, which needs no third division. */
#include "core/table.h"
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/scopes/scopes.h"
#include "engine/simplify/simplify.h"

/* An earlier answer. It is in scope for as long as its record is. */
typedef struct {
    Expr *answer;
    uint32_t record;
} Source;

typedef struct {
    Entry entry;
    Expr *division;
    Source source;
} Spelt;

/* Most scopes have one query, so an answer is not read until the next one comes. */
typedef struct {
    Table by_quotient;
    Source unread;
} Spellings;

static const Part spellings_part = {sizeof(Spellings), NULL};

/* Spellings are no facts, so a context that is rebuilt may forget them. */
static void forget(Context *ctx, const Record *record) {
    (void)ctx;
    (void)record;
}

static bool is_in_scope(const Context *ctx, Source source) {
    const Records *records = &scopes_of(ctx)->records;
    return source.answer && source.record < records->count &&
           records->items[source.record].restate == forget &&
           records->items[source.record].data == source.answer;
}

static bool has_operands_of(const Expr *a, const Expr *b) {
    return a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1];
}

/* The first spelling in scope, unless an answer has had this one too. */
static Expr *earlier_spelling(Context *ctx, const Table *spellings, const Expr *division) {
    const Spelt *first = NULL;
    uint64_t hash = hash_of_quotient(division);
    for (Entry *entry = table_chain(spellings, hash); entry; entry = entry->next) {
        const Spelt *spelt = (const Spelt *)entry;
        if (entry->hash != hash || !is_in_scope(ctx, spelt->source))
            continue;
        if (has_operands_of(spelt->division, division))
            return spelt->division;
        first = first && first->source.record < spelt->source.record ? first : spelt;
    }
    return first ? first->division : NULL;
}

static void remember(Context *ctx, Table *spellings, Expr *division, Source source) {
    const Expr *known = earlier_spelling(ctx, spellings, division);
    if (known && has_operands_of(known, division))
        return;
    uint64_t hash = hash_of_quotient(division);
    Spelt *spelt = (Spelt *)table_chain(spellings, hash);
    while (spelt && (spelt->entry.hash != hash || is_in_scope(ctx, spelt->source)))
        spelt = (Spelt *)spelt->entry.next;
    if (!spelt) {
        spelt = NEW(ctx, Spelt);
        table_insert(ctx, spellings, &spelt->entry, hash);
    }
    spelt->division = division;
    spelt->source = source;
}

/* A division by literals is a multiplication, and one of sizes is done once, before the loops. */
static bool is_dear(Context *ctx, Expr *division) {
    const Expr *link = division;
    while (link->operands[1]->kind == SV_INT && link->operands[0]->kind == SV_FLOORDIV)
        link = link->operands[0];
    return link->operands[1]->kind != SV_INT && !has_only_sizes(ctx, division);
}

static Exprs dear_divisions_of(Context *ctx, Expr *expr) {
    Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
    uint32_t count = 0;
    for (uint32_t i = 0; i < parts.count; i++)
        if (expr_is_division(parts.items[i]) && is_dear(ctx, parts.items[i]))
            parts.items[count++] = parts.items[i];
    return (Exprs){parts.items, count, count};
}

static Expr *respelt(Context *ctx, const Table *spellings, Expr *answer, Expr *query) {
    Exprs divisions = dear_divisions_of(ctx, answer);
    Exprs earlier = {0};
    for (uint32_t i = 0; i < divisions.count; i++) {
        Expr *spelling = earlier_spelling(ctx, spellings, divisions.items[i]);
        if (spelling && !has_operands_of(spelling, divisions.items[i]))
            VEC_PUSH(ctx, earlier, spelling);
    }
    if (earlier.count == 0)
        return answer;
    Expr *shared = sharing_quotients_with(ctx, answer, earlier);
    Reach reach = reach_of(ctx, &query, 1);
    bool is_safe = safe_answer(ctx, shared, query) == shared && is_within_reach(ctx, &reach, shared, true);
    return is_safe ? shared : answer;
}

Expr *spelt_as_before(Context *ctx, Expr *answer, Expr *query) {
    if (!answer->has_hard || !answer->is_nonlinear || answer->size > LARGEST_CASE)
        return answer;
    Spellings *spellings = state_of(ctx, &spellings_part);
    Exprs unread =
        is_in_scope(ctx, spellings->unread) ? dear_divisions_of(ctx, spellings->unread.answer) : (Exprs){0};
    for (uint32_t i = 0; i < unread.count; i++)
        remember(ctx, &spellings->by_quotient, unread.items[i], spellings->unread);
    if (spellings->by_quotient.count)
        answer = respelt(ctx, &spellings->by_quotient, answer, query);
    spellings->unread = (Source){answer, scopes_of(ctx)->records.count};
    scopes_record(ctx, (Record){.restate = forget, .data = answer});
    return answer;
}
