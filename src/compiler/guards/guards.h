/* Guards: conditions on sizes, true at the hints, that answers have come to rely on. They are facts of the
 * outer view (engine/scopes/scopes.h) and sit on its trail, so a failure takes them back with the rest. When
 * their scope is popped, they are stated again in the one around it.
 */
#ifndef SV_COMPILER_GUARDS_GUARDS_H
#define SV_COMPILER_GUARDS_GUARDS_H

#include "core/expr.h"

/* The hints, but for one size. */
typedef struct {
    const Expr *size;
    Num value;
} Variation;

typedef struct Guard {
    sv_guard_info info;
    const struct Guard *older;
    Expr *asked;   /* the condition that it is a part of, before the facts changed its symbols */
    size_t number; /* from 1 */
    const struct Guard *dropped_for; /* a later guard that implies this one */
    Variation failures[2];           /* points where it is false; an unused one has no size */
} Guard;

typedef struct {
    const Guard *newest; /* on the trail */
    Table ducks;         /* the sizes that equal examples share */
    /* No scope takes these back. */
    bool is_frozen;
    uint32_t allocated_sizes; /* how many names have been tried */
    size_t number_at_pop;     /* no new guard gets a number as low as this */
    size_t relied_on; /* an expression that was handed out means what it does under the guards so far */
} Guards;

Guards *guards_of(Context *ctx);

/* What the hints say about a condition. */
typedef struct {
    enum { OUTCOME_PROVED, OUTCOME_NEEDS_GUARD, OUTCOME_NO_HINT } kind;
    bool truth;
    Exprs guards;  /* that make `truth` hold */
    Expr *culprit; /* the symbol that has no hint */
    Expr *open;    /* what is left of the condition under the facts */
} Outcome;

/* hints.c */
/* The first symbol of `expr` that is not a size with a hint, or NULL. */
Expr *first_without_hint(Context *ctx, Expr *expr);
/* The value at the hints. A size with none takes `fallback`, moved into its range; without one, that fails.
 */
Num value_at_hints(Context *ctx, Expr *expr, const Num *fallback);
_Noreturn void fail_without_hint(Context *ctx, const char *action, Expr *expr, Expr *symbol, Expr *settling);
/* A fact about sizes that is false or undefined at the hints, or NULL. */
Expr *fact_broken_by_hints(Context *ctx);
/* Fails, naming the fact, if there is one. */
void check_hints(Context *ctx);
/* False if it has no hint, or divides by zero there. */
bool evaluate_at_hints(Context *ctx, Expr *expr, Num *value);
/* For a condition whose sizes all have hints. A variation with no size is the hints themselves. */
bool holds_at(Context *ctx, Expr *condition, Variation variation);
Expr *allocate_size(Context *ctx, Num example, bool duck);

/* decide.c */
/* Records nothing. */
Outcome weigh_condition(Context *ctx, Expr *condition);
void record_outcome(Context *ctx, const Outcome *outcome);
/* Decides by proof or else by the hints, and records what that needs. Fails if there is no hint. */
bool guard_condition(Context *ctx, Expr *condition);
/* The same, with an answer where there is no hint. */
bool guard_condition_or(Context *ctx, Expr *condition, bool fallback);
/* True if the condition is proved, or holds at the hints and has been guarded. Otherwise records nothing. */
bool maybe_guard(Context *ctx, Expr *condition);

/* record.c */
/* Takes a condition on sizes as a fact, and lists what the facts did not already show of it. */
void record_guard(Context *ctx, Expr *asked, bool is_assertion);
/* The number of the latest guard, even if that has ended with its sizes. */
size_t latest_guard_number(const Context *ctx);
/* For an expression, such as an element of a view, whose meaning rests on the guards up to `number`. */
void rely_on_guards(Context *ctx, size_t number);
/* The guards in force whose number is above `since`, oldest first. */
sv_guard_list guards_since(Context *ctx, size_t since);

/* relate.c */
void drop_implied_guards(Context *ctx, Guard *newest);
void find_pins(Context *ctx, Guard *newest);

/* terms.c */
/* A class that holds every value of `number`. */
Congruence proved_congruence(Context *ctx, Expr *number);
sv_requirements in_lowest_terms(Context *ctx, sv_list conditions);

/* speculate.c: guards that are true at the hints and leave every size room to vary. Neither records any. */
/* Those with which `condition` is proved; false if none are found. */
bool guards_to_prove(Context *ctx, Expr *condition, Exprs *guards);
/* simplify(), recording the guards that pay if the context speculates. */
Expr *simplify_speculating(Context *ctx, Expr *expr);

#endif
