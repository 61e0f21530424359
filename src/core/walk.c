#include "core/walk.h"

#include "core/table.h"

/* A shared subexpression is visited once for each of its bypasses, so further conditions are left out. */
enum { MOST_BYPASS_CONDITIONS = 8 };

typedef struct {
    Entry entry;
    const Expr *expr, *qualifier;
    void *record;
} Note;

void *note_for(Context *ctx, Table *notes, const Expr *expr, const Expr *qualifier, size_t size) {
    uint64_t hash = hash_mix(expr->entry.hash, qualifier ? qualifier->entry.hash : 0);
    for (Entry *entry = table_chain(notes, hash); entry; entry = entry->next) {
        const Note *known = (const Note *)entry;
        if (known->expr == expr && known->qualifier == qualifier)
            return known->record;
    }
    Note *note = NEW(ctx, Note);
    *note = (Note){.expr = expr, .qualifier = qualifier, .record = arena_zeroed(ctx, size)};
    table_insert(ctx, notes, &note->entry, hash);
    return note->record;
}

static void append_subexpressions(Context *ctx, Expr *expr, Exprs *found, Stamp visit) {
    if (expr->visit == visit)
        return;
    expr->visit = visit;
    for (uint32_t i = 0; i < expr->count; i++)
        append_subexpressions(ctx, expr->operands[i], found, visit);
    VEC_PUSH(ctx, *found, expr);
}

Exprs subexpressions_of(Context *ctx, Exprs roots) {
    Exprs found = {0};
    Stamp visit = fresh_stamp(ctx);
    for (uint32_t i = 0; i < roots.count; i++)
        append_subexpressions(ctx, roots.items[i], &found, visit);
    return found;
}

Expr *unless_bypassed(Context *ctx, Expr *bypass, Expr *claim) {
    return bypass ? expr_binary(ctx, SV_OR, bypass, claim) : claim;
}

static bool may_extend(Context *ctx, const Expr *bypass) {
    return ctx->fuel-- > 0 && !(bypass && bypass->kind == SV_OR && bypass->count >= MOST_BYPASS_CONDITIONS);
}

Expr *bypass_of_operand(Context *ctx, Expr *bypass, sv_kind kind, Expr *const *operands, uint32_t index) {
    if (!has_trait(kind, IS_LAZY))
        return bypass;
    bool runs_if_true = kind == SV_AND || (kind == SV_WHERE && index == 1);
    uint32_t conditions = kind == SV_WHERE ? index > 0 : index;
    for (uint32_t i = 0; i < conditions && may_extend(ctx, bypass); i++)
        bypass = unless_bypassed(ctx, bypass, runs_if_true ? expr_negate(ctx, operands[i]) : operands[i]);
    return bypass;
}
