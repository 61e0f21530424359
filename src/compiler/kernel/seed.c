/* The random seed that a prologue draws for its kernels. */
#include <string.h>

#include "compiler/kernel/kernel.h"
#include "compiler/tensor/tensor.h"
#include "engine/engine.h"

static const Part seed_part = {sizeof(Expr *), NULL};

Expr *seed_in_scope(Context *ctx) {
    return *(Expr **)state_of(ctx, &seed_part);
}

static void restate_seed(Context *ctx, const Record *record) {
    (void)declare_seed(ctx, string_import(ctx, record->data));
}

/* A kernel that uses the seed still runs after its scope has closed, so the seed lasts. */
Expr *declare_seed(Context *ctx, const char *origin) {
    Expr *seed = expr_symbol(ctx, "seed", strlen("seed"));
    if (tensor_named(ctx, "seed", strlen("seed")))
        fail_on(ctx, seed, SV_ERROR_ARGUMENT, "`seed` is already the name of a tensor");
    leave_loops(ctx);
    declare_symbol(
        ctx, seed,
        &(Declaration){.kind = SV_INT_SYMBOL, .range = {NUM(0), NUM(INT32_MAX)}, .origin = origin});
    state_premise(ctx, (Premise){seed, .kind = PREMISE_SYMBOL});
    facts_set(ctx, state_of(ctx, &seed_part), seed);
    scopes_record(ctx, (Record){.restate = restate_seed, .data = origin, .is_lasting = true});
    return seed;
}
