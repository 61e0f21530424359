/* The inside of ask(): a question, and the methods that ask.c lists. */
#ifndef SV_ENGINE_ASK_METHODS_H
#define SV_ENGINE_ASK_METHODS_H

#include "engine/ask/ask.h"
#include "engine/rewrite/rewrite.h"
#include "engine/solve/solve.h"

/* How many premises the solver takes for a compiler, and for others. */
enum { NEAR_PREMISES = 24, MANY_PREMISES = 4096 };

/* Is there a point at which `condition` has the value `truth`? */
typedef struct {
    Expr *condition;
    bool truth;
    Effort effort;
    const sv_check_options *options; /* NULL unless the point itself is wanted */
    Poly *normal;                    /* of the condition, once it is known */
    Inquiry *inquiry;                /* once it is needed */
    uint64_t points_tried;
    bool is_least; /* the point that was found needs no shrinking */
} Question;

typedef Solvability Method(Context *ctx, Question *question);

static inline Expr *sought_by(Context *ctx, const Question *question) {
    return question->truth ? question->condition : expr_negate(ctx, question->condition);
}

/* proofs.c: these seldom find a point. */
Method as_written, by_rewriting, by_peeling, by_digits, by_plain_restating, by_short_search,
    by_nearest_premises, by_tight_ranges, by_settled_choices, by_residues, by_parts, by_restating,
    by_long_search;
/* NULL if the solver cannot take the question. */
Inquiry *inquiry_of(Context *ctx, Question *question);

/* searches.c: these evaluate the condition. */
Method at_samples, near_samples, at_few_points, at_some_points, at_all_points, at_fixed_sizes, at_many_points;
/* Ranges tell all about a sum of symbols that nothing ties together. */
bool is_sum_of_free_symbols(const Poly *p);
/* Starts each symbol from `first` on at its hint, or as near to 0 as it may be. */
void place_plainly(Context *ctx, Exprs symbols, uint32_t first);

/* reloop.c */
typedef struct {
    Problems cases;
    bool is_changed, is_uneven;
} Relooped;

/* Nothing is stated in `ctx`. With `may_be_uneven`, a loop may be split at a stride that leaves a rest. */
Relooped reloop(Context *ctx, const Problem *problem, bool may_be_uneven);

/* places.c: for a normal form that says that a position is inside its tensor, or that two differ. */
bool holds_by_digits(Context *ctx, Poly *claim);

/* plain.c */
/* Whether it has steps, and a block, a choice or two names for a size. */
bool is_from_a_host(Context *ctx, const Problem *problem);
/* Gives equal sizes one name, shows sizes to be positive, and settles choices. False if nothing changes. */
bool make_plain(Context *ctx, Problem *problem, Concern concern);
/* A host's guards are mostly about its other tensors. */
bool drop_facts_on_other_sizes(Context *ctx, Problem *problem);
/* A size such as `Min(64, NextPow2(n))` becomes a new one with its range. Gives what else is known of those.
 */
Clauses free_blocks(Context *ctx, Problem *problem, bool *is_changed);

/* witness.c */
/* Makes the current point small, and extends it to the premises that are not tied to the question. */
Witness witness_for(Context *ctx, Question *question);

/* bound.c */
/* Learns the bounds that the solver finds for the symbols of `expr`. False if none is new. */
bool learn_tight_ranges(Context *ctx, Expr *expr);

#endif
