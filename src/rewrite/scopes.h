/* Declarations and facts, in scopes.
 *
 * There are two views of them. Outside the loops only facts about sizes hold; that is where guards are
 * checked. Inside, every loop has a step to run, and the facts about loop variables and other integers hold
 * too. The inner view is always built on top of the outer one, so nothing learnt inside a loop can leak out
 * of it. */
#ifndef SV_REWRITE_SCOPES_H
#define SV_REWRITE_SCOPES_H

#include "facts/facts.h"

typedef struct Mention {
    const struct Mention *next;
    Expr *fact;          /* NULL for an extent */
    struct Guard *guard; /* if the fact is one */
} Mention;

/* Enough to forget all later declarations and facts. */
typedef struct {
    FactState outside;
    uint32_t declared, mentioned, inner, loops, stated;
} Checkpoint;

typedef struct Scopes {
    Exprs declared, mentioned, loops;
    Exprs stated;      /* the declared symbols, facts and guards, in order */
    Exprs inner;       /* loop variables and facts of the inner view, in order */
    uint32_t entered;  /* how many of them are in force */
    FactState outside; /* the state before the first of them, while `entered` is not 0 */
    VEC(Checkpoint) pushed;
    Checkpoint at_entry;
    uint32_t revisit_depth;
} Scopes;

void scopes_init(Context *ctx);
Checkpoint scopes_checkpoint(const Context *ctx);
void scopes_rewind(Context *ctx, Checkpoint checkpoint);
/* Outdates every cached result. */
void scopes_touch(Context *ctx);
void enter_loops(Context *ctx);
void leave_loops(Context *ctx);

/* `declaration` is copied, and has been checked but for its extent. */
void scopes_declare(Context *ctx, Expr *symbol, const Declaration *declaration);
/* Notes that `fact` (NULL for an extent) uses the symbols of `expr`. Returns whether they are all sizes. */
bool mention_symbols(Context *ctx, Expr *expr, Expr *fact, struct Guard *guard);
void scopes_assume(Context *ctx, Expr *condition);

#endif
