/* Finds the premises that an answer needs by asking again without them. */
#include "engine/explain/explain.h"

typedef struct {
    Context *ctx;
    Inquest inquest;
    Problem problem;
    bool *is_dropped; /* by position */
} Retrial;

static void drop_from(Clauses *clauses, const bool *is_dropped) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clauses->count; i++)
        if (!is_dropped[clauses->items[i].position])
            clauses->items[kept++] = clauses->items[i];
    clauses->count = kept;
}

static bool still_follows(Context *trial, Problem *problem, void *data) {
    const Retrial *retrial = data;
    drop_from(&problem->sizes, retrial->is_dropped);
    drop_from(&problem->launch, retrial->is_dropped);
    drop_from(&problem->steps, retrial->is_dropped);
    (void)state_problem(trial, problem);
    return retrial->inquest.follows(trial, problem->terms, retrial->inquest.data);
}

static void set_dropped(Retrial *retrial, const uint32_t *indices, uint32_t count, bool is_dropped) {
    for (uint32_t i = 0; i < count; i++)
        retrial->is_dropped[indices[i]] = is_dropped;
}

/* Drops these premises together if it can, and otherwise tries each half. */
static void drop_idle(Retrial *retrial, const uint32_t *indices, uint32_t count) {
    enum { SHARE = 16 };
    set_dropped(retrial, indices, count, true);
    if (count == 0 ||
        holds_in_trial(retrial->ctx, &retrial->problem, retrial->ctx->fuel / SHARE, still_follows, retrial))
        return;
    set_dropped(retrial, indices, count, false);
    if (count > 1) {
        drop_idle(retrial, indices + count / 2, count - count / 2);
        drop_idle(retrial, indices, count / 2);
    }
}

Premises needed_premises(Context *ctx, Exprs terms, Inquest inquest) {
    Premises stated = scopes_of(ctx)->stated;
    enter_loops(ctx);
    Retrial retrial = {ctx, inquest, problem_in_view(ctx, terms, NULL), NEW_ARRAY(ctx, bool, stated.count)};
    VEC(uint32_t) doubted = {0};
    for (uint32_t i = 0; i < stated.count; i++)
        if (!inquest.may_be_idle || inquest.may_be_idle(ctx, stated.items[i]))
            VEC_PUSH(ctx, doubted, i);
    drop_idle(&retrial, doubted.items, doubted.count);
    Premises needed = {0};
    for (uint32_t i = 0; i < stated.count; i++)
        if (!retrial.is_dropped[i])
            VEC_PUSH(ctx, needed, stated.items[i]);
    return needed;
}
