/* Seeks a launch and a place that no step reaches. A small launch is walked. In a large one a few places are
 * put to the solver, which is enough as a fault mostly loses whole tiles. */
#include "compiler/claims/steps.h"
#include "core/table.h"

enum {
    MOST_CORNERS = 8,
    RANDOM_PLACES = 8,
    LONGEST_EXTENT = 48,
    MOST_SHRINKS = 64,
    SHORT_WALK = 1 << 18,
    LONG_WALK = 1 << 24
};

typedef struct {
    Steps *steps;
    WordSet reached; /* each place is told from those of other launches by the launch's number */
    uint64_t launch;
    Hole hole;
    Expr *large[LONGEST_EXTENT]; /* launches, as conditions */
} Search;

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

/* ---- Walking ---- */

static uint64_t key_of(const Search *search, int64_t place) {
    return search->launch << 32 | (uint64_t)place;
}

/* There are too few steps for the first hole to lie further on. */
static bool note_place(void *data) {
    Search *search = data;
    Num place;
    if (evaluate_at_point(search->steps->ctx, search->steps->values.items[0], &place) &&
        range_is_within((Range){place, place}, (Range){NUM(0), NUM(INT32_MAX)}))
        set_add(search->steps->ctx, &search->reached, key_of(search, num_small_value(place)));
    return false;
}

static WalkEnd walk_launch(Steps *steps, int64_t *budget, void *data) {
    Search *search = data;
    Num extent;
    search->launch++;
    if (!evaluate_at_point(steps->ctx, steps->extent, &extent) ||
        walk_steps(steps, budget, note_place, search) != WALK_FINISHED)
        return WALK_TOO_LONG;
    int64_t place = 0;
    while (set_has(&search->reached, key_of(search, place)))
        place++;
    search->hole.place = NUM(place);
    return num_less(NUM(place), extent) ? WALK_STOPPED : WALK_FINISHED;
}

/* Of the launches that are too long, it keeps one for each length of the extent in bits, so that they differ
 * widely. */
static WalkEnd walk_or_keep(Steps *steps, int64_t *budget, void *data) {
    Search *search = data;
    WalkEnd end = walk_launch(steps, budget, data);
    Num extent;
    if (end == WALK_TOO_LONG && evaluate_at_point(steps->ctx, steps->extent, &extent) &&
        num_sign(extent) > 0 && num_bit_length(extent) < LONGEST_EXTENT)
        search->large[num_bit_length(extent)] = pinned_here(steps->ctx, steps->launch_symbols);
    return end;
}

/* ---- Asking the solver ---- */

/* The two ends, the places just past a corner of the loops, and some at random. */
static Exprs likely_holes(Steps *steps) {
    Context *ctx = steps->ctx;
    Exprs places = {0};
    VEC_PUSH(ctx, places, number(ctx, 0));
    for (uint32_t first = steps->loops.count + 1; first-- > 0 && places.count < MOST_CORNERS;) {
        Expr *corner = steps->values.items[0];
        for (uint32_t i = steps->loops.count; i-- > 0;) {
            Expr *step = i < first ? number(ctx, 0)
                                   : expr_sub(ctx, extent_of(ctx, steps->loops.items[i]), number(ctx, 1));
            corner = expr_substitute(ctx, corner, &steps->loops.items[i], &step, 1);
        }
        if (is_fixed_at_launch(ctx, corner))
            VEC_PUSH(ctx, places, expr_binary(ctx, SV_ADD, corner, number(ctx, 1)));
    }
    VEC_PUSH(ctx, places, expr_sub(ctx, steps->extent, number(ctx, 1)));
    for (uint64_t i = 0; i < RANDOM_PLACES; i++)
        VEC_PUSH(ctx, places,
                 expr_binary(ctx, SV_MOD, number(ctx, (int64_t)(hash_mix(hash_mix(i, 1), 2) >> 4)),
                             steps->extent));
    return places;
}

/* At the launch of the current point, which the proofs move and this puts back. */
static bool has_hole_by_proof(Search *search) {
    Steps *steps = search->steps;
    Context *ctx = steps->ctx;
    Exprs places = likely_holes(steps);
    Num *values = NEW_ARRAY(ctx, Num, places.count);
    Num extent = NUM(0);
    (void)evaluate_at_point(ctx, steps->extent, &extent);
    for (uint32_t i = 0; i < places.count; i++)
        if (!evaluate_at_point(ctx, places.items[i], &values[i]))
            values[i] = extent;
    Num *point = NEW_ARRAY(ctx, Num, steps->launch_symbols.count);
    copy_point(steps->launch_symbols, point, true);
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    scopes_assume_unchecked(ctx, pinned_here(ctx, steps->launch_symbols));
    bool is_found = false;
    for (uint32_t i = 0; i < places.count && !is_found; i++) {
        search->hole.place = values[i];
        search->hole.places_tried++;
        steps->proofs_left = 1;
        is_found = num_sign(values[i]) >= 0 && num_less(values[i], extent) &&
                   is_shown(steps, expr_binary(ctx, SV_NE, steps->values.items[0], expr_int(ctx, values[i])));
    }
    scopes_rewind(ctx, checkpoint);
    copy_point(steps->launch_symbols, point, false);
    return is_found;
}

/* Tries the least launch that meets `suspicion`. */
static bool has_hole_where(Search *search, Expr *suspicion, int64_t budget) {
    Steps *steps = search->steps;
    Context *ctx = steps->ctx;
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_out_masks(steps, true);
    sv_finding launch = seek_launch(
        steps, expr_binary(ctx, SV_AND, suspicion, expr_binary(ctx, SV_GT, steps->extent, number(ctx, 0))));
    scopes_rewind(ctx, checkpoint);
    if (launch.verdict != SV_REFUTED)
        return false;
    search->hole.at = launch.at;
    WalkEnd end = walk_launch(steps, &budget, search);
    return end == WALK_STOPPED || (end == WALK_TOO_LONG && has_hole_by_proof(search));
}

/* ---- Choosing launches ---- */

/* The launch of a point, but with `value` for its symbol number `changed`, if that is given. */
static Expr *launch_of(Context *ctx, sv_definitions at, size_t changed, Expr *value) {
    Exprs pins = {0};
    for (size_t i = 0; i < at.count; i++)
        if (is_fixed_at_launch(ctx, at.items[i].symbol))
            VEC_PUSH(ctx, pins,
                     expr_binary(ctx, SV_EQ, at.items[i].symbol,
                                 value && i == changed ? value : at.items[i].value));
    return all_of(ctx, pins);
}

/* Lowers each size in turn for as long as a hole stays, and comes back to the last launch that had one. */
static bool shrink(Search *search) {
    Context *ctx = search->steps->ctx;
    sv_definitions best = search->hole.at;
    int tries = 0;
    for (size_t i = 0; i < best.count; i++) {
        Num low = is_size_symbol(best.items[i].symbol)
                      ? num_max(best.items[i].symbol->symbol->declaration->range.lo, NUM(0))
                      : NUM_INFINITY;
        for (bool is_first = true; num_less(low, best.items[i].value->value) && tries++ < MOST_SHRINKS;
             is_first = false) {
            Num tried = is_first ? low : num_div(ctx, num_add(ctx, low, best.items[i].value->value), NUM(2));
            if (has_hole_where(search, launch_of(ctx, best, i, expr_int(ctx, tried)), SHORT_WALK) &&
                search->hole.at.count == best.count)
                best = search->hole.at;
            else
                low = num_add(ctx, tried, NUM(1));
        }
    }
    Expr *least = launch_of(ctx, best, 0, NULL);
    return has_hole_where(search, least, LONG_WALK) || has_hole_where(search, least, SHORT_WALK);
}

static bool has_hole_at_random(Search *search) {
    Steps *steps = search->steps;
    if (search_launches(steps, true, walk_or_keep, search) == HAS_POINT)
        return has_hole_where(search, pinned_here(steps->ctx, steps->launch_symbols), LONG_WALK) &&
               shrink(search);
    for (uint32_t i = 0; i < LONGEST_EXTENT; i++)
        if (search->large[i] && has_hole_where(search, search->large[i], 0))
            return shrink(search);
    return false;
}

/* Random launches seldom meet the facts about a table. A row that is cut short shows just past a tile. */
static bool has_hole_past_a_tile(Search *search) {
    enum { LONGEST_TILE = 1 << 13 };
    Steps *steps = search->steps;
    bool has_table = false;
    for (uint32_t i = 0; i < steps->launch_symbols.count; i++)
        has_table |= table_of(steps->launch_symbols.items[i]) != NULL;
    for (int64_t tile = 1; has_table && tile <= LONGEST_TILE; tile *= 2)
        if (has_hole_where(search, expr_binary(steps->ctx, SV_GT, steps->extent, number(steps->ctx, tile)),
                           SHORT_WALK))
            return true;
    return false;
}

/* Holes come of too few steps, or of steps that are wasted on one place. */
static bool has_hole(Search *search) {
    Steps *steps = search->steps;
    Context *ctx = steps->ctx;
    uint32_t lemmas = steps->lemmas.count;
    Expr *count = steps->count ? steps->count : count_without_masks(steps);
    steps->lemmas.count = lemmas;
    if ((count && has_hole_where(search, expr_binary(ctx, SV_LT, count, steps->extent), LONG_WALK)) ||
        has_hole_where(search, expr_bool(ctx, true), LONG_WALK))
        return true;
    sv_finding collision =
        check_injective(ctx, (sv_list){steps->values.items, 1}, &(sv_check_options){.draws = 100});
    return (collision.verdict == SV_REFUTED &&
            has_hole_where(search, launch_of(ctx, collision.at, 0, NULL), LONG_WALK)) ||
           has_hole_past_a_tile(search) || has_hole_at_random(search);
}

Hole find_hole(Steps *steps) {
    Search *search = NEW(steps->ctx, Search);
    search->steps = steps;
    Solvability outcome = search_launches(steps, false, walk_launch, search);
    bool is_found = outcome == HAS_POINT
                        ? has_hole_where(search, pinned_here(steps->ctx, steps->launch_symbols), INT32_MAX)
                        : outcome == GAVE_UP && has_hole(search);
    search->hole.outcome = is_found ? HAS_POINT : outcome == NO_POINT ? NO_POINT : GAVE_UP;
    search->hole.places_tried += search->reached.used;
    return search->hole;
}
