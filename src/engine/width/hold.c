/* Holds rewrites, and the writing of their results, to the reach of the query. */
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/width/reach.h"

/* The usual writing, the one in another order, which costs the same, and the careful one. */
enum { WRITINGS = 3 };

Expr *writing_within_reach(Context *ctx, Reach *reach, Expr *usual, Poly *p, Style style, Speller *speller) {
    Expr *writings[WRITINGS] = {usual};
    style.is_ordered = true;
    for (int i = 0; i < WRITINGS; i++) {
        style.absorb &= i < 2;
        Expr *next =
            i ? speller->spell(ctx, speller, i == 1 ? p : in_careful_form(ctx, reach, p), style) : usual;
        writings[i] = i && (next == usual || next == writings[i - 1]) ? NULL : next;
        if (writings[i] && is_plainly_within_reach(ctx, reach, writings[i]))
            return writings[i];
    }
    Expr *narrowest = writings[2] ? writings[2] : writings[1] ? writings[1] : usual;
    return is_within_reach(ctx, reach, narrowest, true) ? narrowest : NULL;
}

static Expr *spell_plainly(Context *ctx, Speller *speller, Poly *p, Style style) {
    (void)speller;
    return write_in_style(ctx, p, p->kinds & CONDITION_KINDS, style).expr;
}

typedef struct {
    Reach *reach;
    Poly *p;
} Result;

static bool has_writing(Context *ctx, void *data) {
    enum { UNTRIED, WITHIN, BEYOND };
    const Result *result = data;
    int *verdict = NOTE_FOR(ctx, &reached_values(ctx, result->reach)->verdicts, result->p, NULL, int);
    if (*verdict == UNTRIED) {
        Expr *usual = spell_plainly(ctx, NULL, result->p, (Style){0});
        *verdict =
            writing_within_reach(ctx, result->reach, usual, result->p, (Style){0}, &(Speller){spell_plainly})
                ? WITHIN
                : BEYOND;
    }
    return *verdict == WITHIN;
}

bool is_poly_within_reach(Context *ctx, Reach *reach, Poly *p) {
    return passes_aside(ctx, reach, has_writing, &(Result){reach, p});
}

static bool allows(Context *ctx, Hold *hold, Poly *p, Poly *replaced) {
    Reach *reach = (Reach *)hold;
    return seems_within_reach(ctx, reach, p, replaced) &&
           (engine_of(ctx)->facts.holding != HELD_BY_PROOF || is_poly_within_reach(ctx, reach, p));
}

void hold_rewrites(Context *ctx, Reach *reach, Holding holding) {
    if (!reach->hold.allows)
        reach->hold = (Hold){allows, {0, fresh_stamp(ctx), fresh_stamp(ctx)}, false};
    engine_of(ctx)->facts.hold = &reach->hold;
    set_holding(ctx, num_is_finite(reach->word.hi) ? holding : NOT_HELD);
}
