/* Seeks a launch and a place that no step reaches. A small launch is walked. In a large one a few places are
 * put to the solver, which is enough as a fault mostly loses whole tiles. */
#include "compiler/claims/steps.h"
#include "core/bisect.h"
#include "core/table.h"

enum { MOST_CORNERS = 8, RANDOM_PLACES = 8, LONGEST_EXTENT = 48, SHORT_WALK = 1 << 15, LONG_WALK = 1 << 21 };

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

static WalkEnd walk_launch(Steps *steps, int64_t fuel, void *data) {
    Search *search = data;
    Num extent;
    search->launch++;
    if (!evaluate_at_point(steps->ctx, steps->extent, &extent) ||
        walk_steps(steps, fuel, note_place, search) != WALK_FINISHED)
        return WALK_TOO_LONG;
    int64_t place = 0;
    while (set_has(&search->reached, key_of(search, place)))
        place++;
    search->hole.place = NUM(place);
    return num_less(NUM(place), extent) ? WALK_STOPPED : WALK_FINISHED;
}

/* Of the launches that are too long, it keeps one for each length of the extent in bits, so that they differ
 * widely. */
static WalkEnd walk_or_keep(Steps *steps, int64_t fuel, void *data) {
    Search *search = data;
    WalkEnd end = walk_launch(steps, fuel, data);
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
    Point launch = save_point(ctx, steps->launch_symbols);
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    scopes_assume_unchecked(ctx, pinned_here(ctx, steps->launch_symbols));
    bool is_found = false;
    for (uint32_t i = 0; i < places.count && !is_found; i++) {
        search->hole.place = values[i];
        search->hole.places_tried++;
        is_found = num_sign(values[i]) >= 0 && num_less(values[i], extent) &&
                   is_shown(steps, expr_binary(ctx, SV_NE, steps->values.items[0], expr_int(ctx, values[i])));
    }
    scopes_rewind(ctx, checkpoint);
    go_to_point(launch);
    return is_found;
}

/* Tries the least launch that meets `suspicion`. */
static bool has_hole_where(Search *search, Expr *suspicion, int64_t fuel) {
    Steps *steps = search->steps;
    Context *ctx = steps->ctx;
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_out_masks(steps, true);
    Witness launch = seek_launch(
        steps, expr_binary(ctx, SV_AND, suspicion, expr_binary(ctx, SV_GT, steps->extent, number(ctx, 0))),
        FOR_A_PROOF);
    scopes_rewind(ctx, checkpoint);
    if (launch.outcome != HAS_POINT)
        return false;
    search->hole.at = launch.at;
    WalkEnd end = walk_launch(steps, fuel, search);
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

typedef struct {
    Search *search;
    sv_definitions best;
    size_t index;
} Shrinking;

static bool has_hole_with_size(Context *ctx, Num *size, void *data) {
    Shrinking *shrinking = data;
    Search *search = shrinking->search;
    bool is_kept =
        has_hole_where(search, launch_of(ctx, shrinking->best, shrinking->index, expr_int(ctx, *size)),
                       SHORT_WALK) &&
        search->hole.at.count == shrinking->best.count;
    shrinking->best = is_kept ? search->hole.at : shrinking->best;
    return is_kept;
}

/* Lowers each size in turn for as long as a hole stays, and comes back to the last launch that had one. */
static bool shrink(Search *search) {
    Context *ctx = search->steps->ctx;
    Shrinking shrinking = {search, search->hole.at, 0};
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    for (; shrinking.index < shrinking.best.count; shrinking.index++) {
        sv_definition size = shrinking.best.items[shrinking.index];
        if (is_size_symbol(size.symbol))
            (void)least_value(ctx, num_max(size.symbol->symbol->declaration->range.lo, NUM(0)),
                              size.value->value, has_hole_with_size, &shrinking);
    }
    (void)return_fuel(ctx, spared);
    Expr *least = launch_of(ctx, shrinking.best, 0, NULL);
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
    int64_t spared = grant_fuel(ctx, ctx->fuel / 4);
    sv_finding collision =
        check_injective(ctx, (sv_list){steps->values.items, 1}, &(sv_check_options){.draws = 100});
    (void)return_fuel(ctx, spared);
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
