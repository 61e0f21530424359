/* The one way to ask the engine. Each question is about the points of the current view at which its
 * expression is defined. docs/prover.md describes the methods. */
#ifndef SV_ENGINE_ASK_ASK_H
#define SV_ENGINE_ASK_ASK_H

#include "engine/points/points.h"
#include "engine/scopes/problem.h"

/* Who waits for the answer. */
typedef enum {
    FOR_A_RULE,     /* one of very many steps */
    FOR_A_COMPILER, /* a step of other work, which a compiler repeats for each new fact */
    FOR_A_PROOF,    /* a lemma */
    FOR_A_PERSON,   /* the question of a statement */
} Effort;

/* ask.c */
/* SV_PROVED if it is true at every point, and SV_REFUTED if at none. */
sv_verdict ask(Context *ctx, Expr *condition, Effort effort);
/* Whether it is proved. */
bool holds(Context *ctx, Expr *condition, Effort effort);
/* The same, and that it is defined at every point. */
bool is_valid(Context *ctx, Expr *condition, Effort effort);
/* The same for `value` in this relation to `limit`, unless it is bypassed; see core/walk.h. */
bool holds_against(Context *ctx, Expr *value, sv_kind relation, Num limit, Expr *bypass, Effort effort);

typedef struct {
    Solvability outcome;
    sv_definitions at; /* with HAS_POINT; it is the current point too */
    uint64_t points_tried;
} Witness;

/* A small point that meets every premise, and at which `condition` has been evaluated and is true. */
Witness find(Context *ctx, Expr *condition, Effort effort, const sv_check_options *options);
/* Takes a fact, and fails if the premises that are tied to it are shown to allow no point. */
void assume_consistent(Context *ctx, Expr *fact);

/* bound.c */
Range bound(Context *ctx, Expr *number, Effort effort);

/* restate.c */
/* What a question is about: each step by itself, the steps of a launch together, or also launches with none.
 */
typedef enum { OF_EACH_STEP, OF_ALL_STEPS, OF_EACH_LAUNCH } Concern;
/* The plain ones undo what a launch from a host brings along, and do nothing to a problem that has none of
 * it. */
typedef enum { PLAIN_RECIPES, OTHER_RECIPES } Recipes;

/* Whether `prove` succeeds on some other statement of `problem`. It gets a context with nothing stated, and
 * cases whose steps together are those of the problem, at the launches that are of concern or at more. */
bool holds_restated(Context *ctx, const Problem *problem, Concern concern, Recipes which,
                    bool (*prove)(Context *trial, Problems cases));

#endif
