/* The full procedure, for what the quick prover leaves open: it finds a point, or shows that there is none.
 * It reads the premises as they were stated, so it knows nothing of a case that the rewriter has opened. */
#ifndef SV_ENGINE_SOLVE_SOLVE_H
#define SV_ENGINE_SOLVE_SOLVE_H

#include "core/lookup.h"
#include "core/set.h"

typedef enum { NO_POINT, HAS_POINT, GAVE_UP } Solvability;

/* Some symbols, and all the premises of the current view that are tied to them. */
typedef struct {
    Exprs symbols;
    Exprs premises; /* conditions, in the declared symbols */
    WordSet seen;
    uint32_t closed; /* so many of the symbols have had their premises taken */
} Region;

/* region.c */
/* Adds the symbols of `expr`. False if that takes more than `most` premises. */
bool region_take(Context *ctx, Region *region, Expr *expr, uint32_t most);
/* Adds every declaration and fact. */
void region_take_all(Context *ctx, Region *region);
/* Undeclared symbols first, and then in the order declared. */
void region_sort(Context *ctx, Region *region);
/* A *point* is the `trial_value` of each symbol. False where `expr` is undefined. */
bool evaluate_at_point(Context *ctx, Expr *expr, Num *value);
bool is_true_at_point(Context *ctx, Expr *condition);
bool table_size_at_point(Context *ctx, const Expr *table, TableSize *size);
/* Makes sample `point` of the symbols the point. False if one has no value there. */
bool go_to_sample(Context *ctx, Exprs symbols, int point);
/* Whether the point meets the region's declarations and facts. */
bool is_in_region(Context *ctx, const Region *region);

/* inquiry.c: questions about the points of the region of `subject` at which it is defined. */
typedef struct Inquiry Inquiry;

/* Past `most_premises`, the nearest ones are taken, so a point may not meet the others. NULL if the subject
 * is too large, or names what is out of scope. */
Inquiry *open_inquiry(Context *ctx, Expr *subject, uint32_t most_premises);
/* Whether it has a product or a call so far, and so may not end by itself. */
bool is_nonlinear(const Inquiry *inquiry);
Region *region_of(Inquiry *inquiry);
/* Reads an expression that questions will use. */
void inquiry_prepare(Inquiry *inquiry, Expr *expr);
/* Seeks a point at which `condition`, on the same symbols, holds. */
Solvability inquire(Inquiry *inquiry, Expr *condition);
/* Keeps later questions to the points at which `condition` holds. */
void inquiry_narrow(Inquiry *inquiry, Expr *condition);
/* The greatest lower bound of sign*number that is shown, starting from one that is `known`. It has some value
 * at most `seen`, which may be infinite. */
Num least_value(Inquiry *inquiry, Expr *number, int sign, Num known, Num seen);

/* questions.c */
/* How many premises to take: for a step of other work, which a compiler repeats for each new fact; and for a
 * question of the user's own. */
enum { NEAR_PREMISES = 24, MANY_PREMISES = 4096 };

/* A quick proof for a deep nest of Min and Max. */
bool holds_as_written(Context *ctx, Expr *condition);
/* As decide() and bounds_of(), with the full procedure behind them. */
sv_verdict decide_fully(Context *ctx, Expr *condition, uint32_t most_premises);
Range exact_bounds_of(Context *ctx, Expr *expr);
/* Whether the premises that are tied to the latest fact are shown to allow no point. */
bool are_facts_contradictory(Context *ctx, Expr *fact);

/* ends.c */
/* An upper bound over the sizes if `side` is 1, and a lower one if it is -1; NULL if none is found. */
Expr *bound_in_sizes(Context *ctx, Expr *expr, int side);

/* refine.c */
/* Replaces each part that is shown to equal a constant, an operand, or a multiple of a symbol. */
Expr *refine(Context *ctx, Expr *expr);

/* witness.c */
/* A small point that meets every premise, and at which `condition` is defined and true. Here SV_REFUTED means
 * that there is one, and SV_PROVED that there is none. */
sv_finding find_witness(Context *ctx, Expr *condition, const sv_check_options *options);
/* Saves the values of `symbols` in `point`, or else takes them from it. */
void copy_point(Exprs symbols, Num *point, bool saves);
/* The point as a person reads it: `symbols`, but for a table the values that `readers` take from it. */
sv_definitions describe_point(Context *ctx, Exprs symbols, Exprs readers);

/* explore.c: tries points of a sorted region until `test` holds at one. Adds those tried to `count`. */
typedef struct {
    Context *ctx;
    const Region *region;
    bool (*test)(Context *ctx, void *data);
    void *data;
    uint64_t count;
} Exploration;

/* Whether `condition` takes the value `truth` along some ray from the current point, which is in the region.
 */
bool is_met_on_a_ray(Context *ctx, const Region *region, Expr *condition, bool truth);
/* Every point, smallest first. Gives up at once if there are more than `most`. */
Solvability enumerate_points(Exploration *exploration, uint64_t most);
/* A random walk from the current point, which often goes to the constants of `guide`. */
bool sample_points_near(Exploration *exploration, Expr *guide, uint64_t seed, uint64_t draws);

#endif
