/* What the claims about all the steps of the loops share. A *launch* is one value for each size and table. */
#ifndef SV_COMPILER_CLAIMS_STEPS_H
#define SV_COMPILER_CLAIMS_STEPS_H

#include "compiler/claims/claims.h"
#include "engine/engine.h"

/* Every expression here is in the declared symbols. */
typedef struct {
    Context *ctx;
    const sv_check_options *options;
    Exprs values;
    Expr *extent; /* of `covers`; else NULL */
    Exprs owners; /* what steps with equal values must share: the loops, unless the claim is `exclusive` */

    Exprs loops;
    Exprs premises;       /* the loops, and the facts that differ from step to step, in order */
    Exprs step_symbols;   /* the loops, and the `int`s that are used */
    Exprs launch_symbols; /* the sizes and tables that are used */
    Exprs launch_facts;   /* on tables */
    Premises stated_loops, stated_masks; /* as the scopes have them */
    Expr *count;                         /* of the steps, once it is found */
    Exprs lemmas;
} Steps;

/* ---- steps.c ---- */

Steps steps_of(Context *ctx, sv_list values, Expr *extent, const sv_check_options *options);
Expr *extent_of(Context *ctx, const Expr *loop);
/* Until the scopes are rewound, the masks are left out; or with `also_loops`, all but the launch. */
void leave_out_masks(Steps *steps, bool also_loops);
/* Whether a lemma is shown to be defined and true at every step. */
bool is_shown(Steps *steps, Expr *condition);
/* The same with no help from the loops or the masks. */
bool holds_at_each_launch(Steps *steps, Expr *condition);
/* As holds_restated(), where the terms are the values and then any extent. It leaves no lemma. */
bool is_shown_restated(Steps *steps, Recipes recipes, bool (*prove)(Context *trial, Problems cases));
/* States one of its cases, and gives the way back. */
Steps steps_of_case(Context *trial, const Problem *problem, bool has_extent, Checkpoint *blank);
/* A point that gives a value to each symbol of the launch. */
Witness seek_launch(Steps *steps, Expr *condition, Effort effort);
/* `expr` at another step, whose symbols have `marks` after their names. */
Expr *at_other_step(const Steps *steps, Expr *expr, const char *marks);
/* Declares the step with the mark `'`, under the masks that are not left out. */
void declare_other_step(Steps *steps);
/* The condition that the symbols of a step are within their ranges, and with `is_masked` meet the masks. */
Expr *is_a_step(const Steps *steps, bool is_masked);
/* Notes a condition for which the facts on sizes are enough. */
void add_lemma(Steps *steps, Expr *hypothesis, Expr *conclusion);

/* ---- recover.c ---- */

/* Quantities that are equal at any two steps with equal `values`. Sets `is_complete` if the owners are. */
Exprs recover_from(Steps *steps, Exprs values, bool *is_complete);

/* ---- injective.c ---- */

/* Whether two steps that meet the masks which are not left out are shown to share their `values` only if
 * they share their owners. */
bool is_shown_injective(Steps *steps, Exprs values, bool is_masked);

/* ---- count.c ---- */

/* A lower bound of the number of steps, over the launch; NULL if none is found. */
Expr *count_with_masks(Steps *steps);
/* The same if there were no masks. */
Expr *count_without_masks(Steps *steps);

/* ---- invert.c ---- */

/* The condition that a guess is a step, and gives the place. With `clamps`, a digit stops at its loop's last
 * step, as tiles that overlap need. */
Expr *is_right_guess(Steps *steps, bool clamps);
/* Whether such a condition is shown for each place below the extent. */
bool holds_at_each_place(Steps *steps, Expr *condition);

/* ---- holes.c ---- */

typedef struct {
    Solvability outcome; /* NO_POINT if every launch has been tried */
    sv_definitions at;   /* the launch, which is the current point */
    Num place;
    uint64_t places_tried;
} Hole;

Hole find_hole(Steps *steps);

/* ---- walk.c: tries the steps of the launch at the current point. ---- */

typedef enum { WALK_FINISHED, WALK_STOPPED, WALK_TOO_LONG } WalkEnd;

/* `visit` returns true to stop there. It takes at most `fuel`. */
WalkEnd walk_steps(const Steps *steps, int64_t fuel, bool (*visit)(void *data), void *data);
/* Seeks a launch with a fault, and stays there: among all launches if they are few, or else with `samples`
 * among small ones at random. `test` stops at a fault. */
Solvability search_launches(Steps *steps, bool samples,
                            WalkEnd (*test)(Steps *steps, int64_t fuel, void *data), void *data);

/* ---- picture.c ---- */

/* At the launch of the current point if `is_at_fault`, or else at the hints. NULL if it is not wanted, or too
 * large. */
const char *picture_of(Steps *steps, bool is_at_fault);

#endif
