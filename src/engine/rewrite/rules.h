/* What the code generated from rules/ provides, and what it calls. */
#ifndef SV_ENGINE_REWRITE_RULES_H
#define SV_ENGINE_REWRITE_RULES_H

#include "engine/rewrite/rewrite.h"

/* How many trials of another form, or of a case, may lie inside each other. */
enum { DEEPEST_RETRY = 2 };

/* Decides whether a rule's result is taken; without one, every result is. */
typedef struct Chooser {
    bool (*accepts)(Context *ctx, struct Chooser *chooser, Poly *result);
} Chooser;

/* Takes a result that is cheaper than `rival`. */
typedef struct {
    Chooser chooser;
    Poly *rival;
} CheaperThan;

CheaperThan cheaper_than(Poly *rival);

/* One function for each group. It returns the first result that is taken, or NULL. */
Poly *rules_normal(Context *ctx, Atom *subject, Chooser *chooser);
Poly *rules_retry(Context *ctx, Atom *subject, Chooser *chooser);
Poly *rules_spell(Context *ctx, Atom *subject, Chooser *chooser);
Poly *rules_align(Context *ctx, Atom *subject, Chooser *chooser);
Poly *rules_restore(Context *ctx, Poly *subject, Chooser *chooser);
Poly *rules_narrow(Context *ctx, Poly *subject, Chooser *chooser);
Poly *rules_trade(Context *ctx, Atom *subject, Chooser *chooser);
Poly *rules_lift(Context *ctx, Atom *subject, Chooser *chooser);

/* ---- match.c ---- */

typedef enum { SHAPE_ALONE, SHAPE_ADDED, SHAPE_SUBTRACTED, SHAPE_SCALED } Shape;

/* sum = cofactor*atom + rest */
typedef struct {
    uint32_t term, factor;
    Poly *sum;
    Atom *atom;
    Poly *cofactor, *rest; /* computed on request */
} Match;

bool find_next_match(Context *ctx, Poly *sum, AtomKind kind, Shape shape, Match *match);
Poly *match_cofactor(Context *ctx, Match *match);
Poly *match_rest(Context *ctx, Match *match);

static inline bool next_match(Context *ctx, Poly *sum, AtomKind kind, Shape shape, Match *match) {
    return (sum->kinds & KIND_BIT(kind)) && find_next_match(ctx, sum, kind, shape, match);
}

/* Whether `claim` is shown wherever `excuse` is false. */
bool holds_unless(Context *ctx, Poly *excuse, Poly *claim);

static inline void note_firing(Context *ctx, const char *rule, Poly *from, Poly *to) {
    if (engine_of(ctx)->facts.firings)
        VEC_PUSH(ctx, *engine_of(ctx)->facts.firings, {rule, from, to});
}

/* The subject is `atom`, or else `sum`. */
static inline bool rule_applies(Context *ctx, const char *rule, Atom *atom, Poly *sum, Chooser *chooser,
                                Poly *result) {
    if (chooser && !chooser->accepts(ctx, chooser, result))
        return false;
    if (engine_of(ctx)->facts.firings)
        note_firing(ctx, rule, atom ? poly_of(ctx, atom) : sum, result);
    return true;
}

/* ---- Binders ----
 * A binder proposes values for a rule's witnesses, or returns false. The rule holds for all of their values,
 * so a poor proposal costs time but cannot make an answer wrong. A witness is built from the subject and the
 * facts, so it is defined wherever the subject is. */

/* The place of a binder that makes several proposals. */
typedef struct {
    uint32_t index; /* counts the proposals */
    uint32_t position;
    Poly *last;
} Cursor;

/* propose_division.c */
bool propose_whole_part(Context *ctx, Poly *a, Poly *d, Poly **q);
bool propose_linear_quotient(Context *ctx, Poly *a, Poly *d, Poly **q);
bool propose_low_part(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **g, Poly **e, Poly **h);
bool propose_residue_slack(Context *ctx, Poly *a, Poly *d, Poly **g, Poly **e, Poly **j);
bool propose_excess_over_one(Context *ctx, Poly *a, Poly *d, Poly **q);
bool propose_excess_of_inner_quotient(Context *ctx, Poly *a, Poly *d, Poly **q);
bool propose_periods_below_zero(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **j);

/* propose_algebra.c */
bool propose_falling(Context *ctx, Poly *a, Poly *d);
bool propose_exact_quotient(Context *ctx, Poly *a, Poly *d, Poly **q);
bool propose_common_factor(Context *ctx, Poly *a, Poly *b, Poly **g, Poly **a_part, Poly **b_part);
bool propose_common_terms(Context *ctx, Poly *a, Poly *b, Poly **t);
bool propose_one_factor(Context *ctx, Cursor *cursor, Poly *a, Poly **g, Poly **rest);
bool propose_reduced_pair(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **e);

/* join.c */
bool propose_congruent_quotient(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **j);
bool propose_mirrored_quotient(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **j);
bool propose_same_step(Context *ctx, Cursor *cursor, Poly *a, Poly *d, Poly **b, Poly **e, Poly **i,
                       Poly **j);
bool propose_remainder_scale(Context *ctx, Poly *division, Poly *sum, Poly **j);
bool propose_multiple_in(Context *ctx, Poly *x, Poly *b, Poly **j);
bool propose_half_period(Context *ctx, Poly *division, Poly *sum, Poly **c);
bool propose_lower_quotient(Context *ctx, Cursor *cursor, Poly *division, Poly *sum, Poly **c, Poly **m,
                            Poly **j);
bool propose_digit_scale(Context *ctx, Cursor *cursor, Poly *division, Poly *sum, Poly **c, Poly **m,
                         Poly **j);

#endif
