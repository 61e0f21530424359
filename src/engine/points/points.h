/* Points, and the premises that they must meet. The *current point* is the `trial_value` of each symbol. Any
 * question may move it, so what must last is saved as a Point. */
#ifndef SV_ENGINE_POINTS_POINTS_H
#define SV_ENGINE_POINTS_POINTS_H

#include "core/lookup.h"
#include "core/set.h"

typedef enum { NO_POINT, HAS_POINT, GAVE_UP } Solvability;

/* Some symbols, and all the premises of the current view that are tied to them. */
typedef struct {
    Exprs symbols;
    Exprs premises; /* conditions, in the declared symbols */
    WordSet seen;
    bool has_fact;   /* besides the extents */
    uint32_t closed; /* so many of the symbols have had their premises taken */
} Region;

/* region.c */
/* Adds the symbols of `expr`. False if that takes more than `most` premises. */
bool region_take(Context *ctx, Region *region, Expr *expr, uint32_t most);
/* Adds every declaration and fact. */
void region_take_all(Context *ctx, Region *region);
/* Undeclared symbols first, and then in the order declared. */
void region_sort(Context *ctx, Region *region);
/* False where `expr` is undefined. */
bool evaluate_at_point(Context *ctx, Expr *expr, Num *value);
bool is_true_at_point(Context *ctx, Expr *condition);
bool table_size_at_point(Context *ctx, const Expr *table, TableSize *size);
/* Widens `seen` to hold every value on the way. */
bool trace_at_point(Context *ctx, Expr *expr, Range *seen);
/* Makes sample `point` of the symbols the point. False if one has no value there. */
bool go_to_sample(Context *ctx, Exprs symbols, int point);
/* Whether the point meets the region's declarations and facts. */
bool is_in_region(Context *ctx, const Region *region);

typedef struct {
    Exprs symbols;
    Num *values;
} Point;

Point save_point(Context *ctx, Exprs symbols);
void go_to_point(Point point);
/* The condition that these symbols, but for tables, have their values of the current point. */
Expr *pinned_here(Context *ctx, Exprs symbols);

/* describe.c */
/* The point as a person reads it: `symbols`, but for a table the values that `readers` take from it. */
sv_definitions describe_point(Context *ctx, Exprs symbols, Exprs readers);
/* The current point, where each fused variable of `query` takes the place of the one whose name it has. */
sv_definitions in_names_of(Context *ctx, sv_definitions point, Expr *query);

/* explore.c: tries points of a sorted region until `test` holds at one. Adds those tried to `count`. */
typedef struct {
    Context *ctx;
    const Region *region;
    bool (*test)(Context *ctx, void *data);
    void *data;
    uint64_t count;
    int64_t cost; /* in fuel, of testing one point */
} Exploration;

/* So many nodes are evaluated for one unit of fuel. */
enum { NODES_FOR_A_UNIT = 8 };

/* The values that a symbol may have, given those before it. */
Range range_at_point(Context *ctx, const Expr *symbol);
/* Whether `condition` takes the value `truth` along some ray from the current point, which is in the region.
 */
bool is_met_on_a_ray(Context *ctx, const Region *region, Expr *condition, bool truth);
/* Every point, smallest first. Gives up at once if there are more than the fuel is enough for. */
Solvability enumerate_points(Exploration *exploration);
/* A random walk from the current point, which often goes to the constants of `guide`. */
bool sample_points_near(Exploration *exploration, Expr *guide, uint64_t seed, uint64_t draws);

#endif
