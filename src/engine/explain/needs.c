/* Finds the premises that an answer needs by asking again without them. Facts cannot be taken out of the
 * middle of a trail, so the question is put to a second context. */
#include "engine/explain/explain.h"

typedef struct {
    Context *ctx, *trial;
    Inquest inquest;
    Premises premises;         /* in the declared symbols */
    Declaration *declarations; /* likewise */
    bool *is_dropped;
} Retrial;

/* A fused variable or a precomputed size is told by what it stands for. */
static void restate(const Retrial *retrial, uint32_t index) {
    Context *trial = retrial->trial;
    Premise premise = retrial->premises.items[index];
    trial->fuel = trial->options.fuel;
    if (premise.kind == PREMISE_MASK)
        scopes_mask(trial, expr_import(trial, premise.expr));
    else if (fact_of(premise))
        scopes_assume_unchecked(trial, expr_import(trial, premise.expr));
    else if (!premise.expr->has_local && !premise.expr->symbol->definition)
        scopes_import_declaration(trial, premise.expr, retrial->declarations[index]);
}

static bool run_trial(const Retrial *retrial) {
    Context *trial = retrial->trial;
    jmp_buf boundary;
    trial->boundary = &boundary;
    if (setjmp(boundary))
        return false;
    engine_start(trial);
    trial->state.import = fresh_stamp(trial);
    for (uint32_t i = 0; i < retrial->premises.count; i++)
        if (!retrial->is_dropped[i])
            restate(retrial, i);
    trial->fuel = trial->options.fuel;
    enter_loops(trial);
    return retrial->inquest.follows(trial, retrial->inquest.data);
}

/* Importing marks the nodes of the first context, so the two draw their stamps from one counter. */
static bool still_follows(const Retrial *retrial) {
    context_clear(retrial->trial);
    retrial->trial->last_stamp = retrial->ctx->last_stamp;
    bool follows = run_trial(retrial);
    retrial->ctx->last_stamp = retrial->trial->last_stamp;
    return follows;
}

static void set_dropped(Retrial *retrial, const uint32_t *indices, uint32_t count, bool is_dropped) {
    for (uint32_t i = 0; i < count; i++)
        retrial->is_dropped[indices[i]] = is_dropped;
}

/* Drops these premises together if it can, and otherwise tries each half. */
static void drop_idle(Retrial *retrial, const uint32_t *indices, uint32_t count) {
    set_dropped(retrial, indices, count, true);
    if (count == 0 || still_follows(retrial))
        return;
    set_dropped(retrial, indices, count, false);
    if (count > 1) {
        drop_idle(retrial, indices + count / 2, count - count / 2);
        drop_idle(retrial, indices, count / 2);
    }
}

static Retrial retrial_of(Context *ctx, Inquest inquest) {
    Premises stated = scopes_of(ctx)->stated;
    Retrial retrial = {.ctx = ctx,
                       .inquest = inquest,
                       .declarations = NEW_ARRAY(ctx, Declaration, stated.count),
                       .is_dropped = NEW_ARRAY(ctx, bool, stated.count)};
    for (uint32_t i = 0; i < stated.count; i++) {
        Premise premise = stated.items[i];
        if (fact_of(premise))
            premise.expr = in_declared_symbols(ctx, premise.expr);
        else
            retrial.declarations[i] = *premise.expr->symbol->declaration;
        if (retrial.declarations[i].extent)
            retrial.declarations[i].extent = in_declared_symbols(ctx, retrial.declarations[i].extent);
        VEC_PUSH(ctx, retrial.premises, premise);
    }
    return retrial;
}

Premises needed_premises(Context *ctx, Inquest inquest) {
    Retrial retrial = retrial_of(ctx, inquest);
    Premises stated = scopes_of(ctx)->stated;
    VEC(uint32_t) doubted = {0};
    for (uint32_t i = 0; i < stated.count; i++)
        if (inquest.may_be_idle(stated.items[i], inquest.data))
            VEC_PUSH(ctx, doubted, i);
    retrial.trial = context_create(&ctx->options, sizeof(Engine));
    if (!retrial.trial)
        fail(ctx, SV_ERROR_MEMORY, "out of memory");
    retrial.trial->lasting_width = SV_WIDTH_UNBOUNDED;
    drop_idle(&retrial, doubted.items, doubted.count);
    context_destroy(retrial.trial);
    Premises needed = {0};
    for (uint32_t i = 0; i < stated.count; i++)
        if (!retrial.is_dropped[i])
            VEC_PUSH(ctx, needed, stated.items[i]);
    return needed;
}
