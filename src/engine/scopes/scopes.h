/* Declarations and facts, in scopes.
 *
 * There are two views of them. Outside the loops only facts about sizes hold; that is where guards are
 * checked. Inside, every loop has a step to run, and the facts about loop variables and other integers hold
 * too. The inner view is always built on top of the outer one, so nothing learnt inside a loop can leak out
 * of it. */
#ifndef SV_ENGINE_SCOPES_SCOPES_H
#define SV_ENGINE_SCOPES_SCOPES_H

#include "core/set.h"
#include "engine/facts/facts.h"
#include "engine/facts/premise.h"

/* One thing that the user has stated, with the way to state it again: in the enclosing scope if it is
 * lasting, or in a context that is being rebuilt. So `restate` imports whatever it takes from the record. */
typedef struct Record {
    void (*restate)(Context *ctx, const struct Record *record);
    Expr *subject;
    const void *data;
    bool is_lasting; /* it outlives its scope, if its sizes do */
} Record;

typedef VEC(Record) Records;

/* An extent that the user has promised not to be negative, where the facts do not show it. */
typedef struct Promise {
    const struct Promise *older;
    Expr *condition;
    const char *origin;
} Promise;

/* Enough to forget all later declarations and facts. */
typedef struct {
    FactState outside;
    uint32_t declared, mentioned, inner, loops, loop_level, hidden_loops, stated, records;
    const WordSet *set_aside;
} Checkpoint;

typedef struct Scopes {
    Exprs declared, mentioned, loops;
    uint32_t loop_level;   /* counts the engine's own loop variables too */
    uint32_t hidden_loops; /* so many of the first `loops` have been replaced by a fused nest */
    Premises stated;
    uint32_t true_at_hints;   /* so many of those have been found to allow the hints */
    Premises inner;           /* those of the inner view, in order */
    uint32_t entered;         /* how many of them are in force */
    FactState outside;        /* the state before the first of them, while `entered` is not 0 */
    const WordSet *set_aside; /* the loop variables and facts that a claim leaves out for now; may be NULL */
    VEC(Checkpoint) pushed;
    const Promise *newest_promise; /* on the trail */
    Records records;
    Records orphans;    /* the lasting ones of a popped scope, newest first, until they are stated again */
    const char *origin; /* of the declarations and guards to come */
    Checkpoint at_entry;
    bool rewinds_on_failure; /* to `at_entry` */
} Scopes;

static inline Scopes *scopes_of(const Context *ctx) {
    return engine_of(ctx)->scopes;
}

void engine_start(Context *ctx);
Checkpoint scopes_checkpoint(const Context *ctx);
void scopes_rewind(Context *ctx, Checkpoint checkpoint);
/* Outdates every cached result. */
void scopes_touch(Context *ctx);

static inline void scopes_set_width(Context *ctx, sv_index_width width) {
    if (width != ctx->width)
        scopes_touch(ctx);
    ctx->width = width;
}

void enter_loops(Context *ctx);
void leave_loops(Context *ctx);
/* Leaves these loop variables, inner facts and masks out of both views, until the scopes are rewound. */
void scopes_set_aside(Context *ctx, Premises premises);

/* One condition may be both a fact and a mask. */
static inline uintptr_t key_of_premise(Premise premise) {
    return (uintptr_t)premise.expr + (premise.kind == PREMISE_MASK ? 2 : 1);
}

static inline bool is_set_aside(const Context *ctx, Premise premise) {
    return scopes_of(ctx)->set_aside && set_has(scopes_of(ctx)->set_aside, key_of_premise(premise));
}

/* Whether a fact, or the extent of a loop, holds in the current view. */
static inline bool is_in_view(const Context *ctx, Premise premise) {
    const Scopes *scopes = scopes_of(ctx);
    return !is_set_aside(ctx, premise) &&
           (scopes->entered == scopes->inner.count || holds_outside_loops(premise));
}

/* The loop variables in scope, outermost first, until the next declaration. */
Exprs visible_loops(const Context *ctx);

/* For the engine's own symbols. `declaration` is copied, and has been checked but for its extent. */
void declare_symbol(Context *ctx, Expr *symbol, const Declaration *declaration);
/* The same for a user's, which is a premise. */
void scopes_declare(Context *ctx, Expr *symbol, const Declaration *declaration);
/* Notes that `premise` uses the symbols of `expr`, and tells whether all of them are sizes. */
bool mention_symbols(Context *ctx, Expr *expr, Premise premise);
/* Lists it, and no more. */
void state_premise(Context *ctx, Premise premise);
/* False if it is seen that no point is left. */
bool scopes_assume(Context *ctx, Expr *condition);
/* The same, where a fact on the loops is taken only when they are entered. */
void scopes_assume_unchecked(Context *ctx, Expr *fact);
void scopes_mask(Context *ctx, Expr *mask);
/* Takes as a fact what has been one before. It is no error if it now seems false, or a divisor in it zero. */
void assume_again(Context *ctx, Expr *condition);

/* records.c */
void scopes_record(Context *ctx, Record record);
void scopes_push(Context *ctx);
/* With `keeps_lasting`, the lasting records become orphans. */
void scopes_pop(Context *ctx, bool keeps_lasting);
/* From now on the parser reads the symbol `name` as `meaning`. */
void scopes_alias(Context *ctx, Expr *name, Expr *meaning);
/* Makes these declared variables the loops in scope. */
void scopes_replace_loops(Context *ctx, sv_list vars);
/* A copy in this context. Accepts NULL. */
const char *string_import(Context *ctx, const char *string);

#endif
