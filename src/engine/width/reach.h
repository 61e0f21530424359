/* The reach of a query: the values that it meets on its way, at any step of the loops. A kernel that can
 * compute the query has room for all of them, so an answer that stays within them cannot overflow there.
 * docs/width.md states the promise, with its slack and its one exception. */
#ifndef SV_ENGINE_WIDTH_REACH_H
#define SV_ENGINE_WIDTH_REACH_H

#include <math.h>

#include "core/set.h"
#include "engine/facts/samples.h"
#include "engine/rewrite/write.h"

/* Twice this still fits in 32 bits, so it may stand in for a smaller reach. */
#define LEAST_REACH (INT32_MAX / 2)

/* A ceiling is a polynomial that is never above the reach. They are listed by tier, as far as needed. */
typedef enum {
    CEILINGS_OF_PARTS,
    CEILINGS_OF_PARTIAL_RESULTS,
    CEILINGS_OF_THE_SUMMIT, /* the highest part, at the step where it is likely greatest */
    CEILINGS_OF_EXTENTS,    /* they count only where slack does */
    CEILINGS_AT_CORNERS,    /* every part, at the first and the last step */
    CEILING_TIERS
} Tier;

/* What the query reaches in one state of the facts. */
typedef struct {
    Stamp facts;
    Exprs parts;  /* those that are surely evaluated */
    WordSet seen; /* they, and the ceilings but for the extents */
    Polys ceilings[CEILING_TIERS];
    Polys in_sizes[CEILING_TIERS]; /* those of them with no loop variable */
    unsigned listed;               /* a bit for each tier */
    Table verdicts;                /* on the results of rewrites */
    Table heights;                 /* of the values that have taken a proof */
} ReachedValues;

typedef struct Reach {
    Hold hold;
    Expr *const *queries;
    size_t query_count;
    Range word;      /* what always fits */
    bool has_slack;  /* and the exception */
    int most_load;   /* with slack: how many times the reach a value may be */
    int passed_bits; /* 0, 32 or 64: the widest word that the query is seen to overflow; -1 until sought */
    WordSet names;   /* once needed */
    ReachedValues *first, *latest;
    struct {
        Stamp facts;
        double height;
        Expr *summit; /* the first part that is that high, or the sum that it is a term of */
    } estimate;
} Reach;

static inline double as_double(Num a) {
    return num_is_small(a) ? (double)num_small_value(a) : INFINITY;
}

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a < b ? b : a;
}

static inline double magnitude_of(Range range) {
    return greater(fabs(as_double(range.lo)), fabs(as_double(range.hi)));
}

/* reach.c */
/* Under the context's width. It keeps `queries`. */
Reach reach_of(Context *ctx, Expr *const *queries, size_t count);
/* With no slack, so that an answer may be worked on again without the slack adding up. */
Reach exact_reach_of(Context *ctx, Expr *const *queries, size_t count);
ReachedValues *reached_values(Context *ctx, Reach *reach);
Polys ceilings_of(Context *ctx, Reach *reach, Tier tier);
/* Whether the query surely computes this very expression. */
bool is_reached(Context *ctx, Reach *reach, const Expr *expr);
/* Whether the query has this symbol, even if only in a definition, or in an arm that is not chosen. */
bool is_named_by_query(Context *ctx, Reach *reach, const Expr *symbol);

/* compare.c */
/* Whether the query surely computes a value with this normal form. */
bool is_value_reached(Context *ctx, Reach *reach, const Poly *p);
/* Whether `p` is, term by term, below a value of the query at the same step. */
bool is_below_a_value(Context *ctx, Reach *reach, const Poly *p);
/* Whether `p` is shown never to exceed `times` the reach: by its greatest value, or with `searches` by a
 * proof. */
bool is_below_reach(Context *ctx, Reach *reach, Poly *p, int times, bool counts_extents, bool searches);
/* The least factor found for which the magnitude of `p` is at most that many times the reach, by writing `p`
 * as a combination of the query's values. It needs no sign, and may be infinite. */
double load_as_combination(Context *ctx, Reach *reach, Poly *p);
/* The same for all the partial results of `sum` at once, if its terms are those of a sum of the query, scaled
 * alike. */
double load_of_partial_sums(Context *ctx, Reach *reach, const Expr *sum);

/* estimate.c */
/* False if `p` looks too wide, and wider than the part of the query that it replaces. It proves nothing. */
bool seems_within_reach(Context *ctx, Reach *reach, const Poly *p, const Poly *replaced);
/* The part of the queries that looks highest. */
Expr *summit_of(Context *ctx, Reach *reach);

/* careful.c */
/* Equal to `p`, and not normal. Its writing may cost more, but seldom needs a search to be judged. */
Poly *in_careful_form(Context *ctx, Reach *reach, Poly *p);

/* overflow.c */
/* The widest word, of 32 or 64 bits, that one of the queries overflows at some point that is found; or 0. */
int bits_overflowed_by(Context *ctx, Expr *const *queries, size_t count);

/* judge.c */
/* Whether every value on the way to `expr` is shown to be within the reach. With `equals_query`, its own
 * value is one that the query has. */
bool is_within_reach(Context *ctx, Reach *reach, Expr *expr, bool equals_query);
/* The same for a value of the query, where that needs no search. */
bool is_plainly_within_reach(Context *ctx, Reach *reach, Expr *expr);
/* The same for the extent of a new loop, whose variable then counts as reached. */
bool is_extent_within_reach(Context *ctx, Reach *reach, Expr *extent);
/* Runs a test of width. That is no part of the answer: it fires no rule for an explanation, and in its case a
 * divisor of zero is no error. */
bool passes_aside(Context *ctx, const Reach *reach, bool (*test)(Context *, void *), void *data);

/* hold.c */
typedef struct Speller {
    Expr *(*spell)(Context *ctx, struct Speller *speller, Poly *p,
                   Style style); /* NULL if that will not do */
} Speller;

/* `usual`, which is `p` in that style and a value of the query, or a narrower writing of it; NULL if none is
 * shown to be within the reach. */
Expr *writing_within_reach(Context *ctx, Reach *reach, Expr *usual, Poly *p, Style style, Speller *speller);
/* Whether some writing of `p` is, where it stands for a part of the query. */
bool is_poly_within_reach(Context *ctx, Reach *reach, Poly *p);
/* Holds the rewrites to the reach, until the facts are restored. */
void hold_rewrites(Context *ctx, Reach *reach, Holding holding);

#endif
