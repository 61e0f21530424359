/* The values over the steps are exactly 0 to the extent, less one. */
#include "compiler/claims/steps.h"
#include "core/walk.h"

enum { MOST_CELLS_SHOWN = 32, MOST_SUSPECTS = 8, BUDGET_FOR_A_SUSPECT = 1 << 24 };

typedef struct {
    Steps *steps;
    WordSet reached; /* each place is told from those of other launches by the launch's number */
    uint64_t launch;
    Num missed;
} Holes;

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

static sv_list list_of_one(Context *ctx, Num value) {
    Expr **item = NEW(ctx, Expr *);
    *item = expr_int(ctx, value);
    return (sv_list){item, 1};
}

/* ---- Proofs ---- */

static bool holds_at_each_launch(Steps *steps, Expr *condition) {
    Checkpoint checkpoint = scopes_checkpoint(steps->ctx);
    leave_out_masks(steps, true);
    bool holds = is_valid(steps, condition);
    scopes_rewind(steps->ctx, checkpoint);
    return holds;
}

/* As many steps as places, none of them outside and no two alike, leave no hole. */
static bool is_shown_by_counting(Steps *steps) {
    Context *ctx = steps->ctx;
    Expr *count = count_with_masks(steps);
    steps->count = count ? count : steps->count;
    Expr *is_enough = count ? expr_binary(ctx, SV_GE, count, steps->extent) : NULL;
    if (!count || !holds_at_each_launch(steps, is_enough) || !is_shown_injective(steps, steps->values, true))
        return false;
    add_lemma(steps, expr_bool(ctx, true), is_enough);
    return true;
}

/* An `int` might take one value at every step. */
static bool is_shown_to_cover(Steps *steps) {
    uint32_t lemmas = steps->lemmas.count;
    if (steps->step_symbols.count > steps->loops.count)
        return false;
    if (is_shown_by_counting(steps))
        return true;
    steps->lemmas.count = lemmas;
    return has_step_for_each_place(steps);
}

/* ---- Holes ---- */

static uint64_t key_of(const Holes *holes, int64_t place) {
    return holes->launch << 32 | (uint64_t)place;
}

/* There are too few steps for the first hole to lie further on. */
static bool note_place(void *data) {
    Holes *holes = data;
    Num place;
    if (evaluate_at_point(holes->steps->ctx, holes->steps->values.items[0], &place) &&
        range_is_within((Range){place, place}, (Range){NUM(0), NUM(INT32_MAX)}))
        set_add(holes->steps->ctx, &holes->reached, key_of(holes, num_small_value(place)));
    return false;
}

static WalkEnd seek_hole(Steps *steps, int64_t *budget, void *data) {
    Holes *holes = data;
    Num extent;
    holes->launch++;
    if (!evaluate_at_point(steps->ctx, steps->extent, &extent) ||
        walk_steps(steps, budget, note_place, holes) != WALK_FINISHED)
        return WALK_TOO_LONG;
    int64_t place = 0;
    while (set_has(&holes->reached, key_of(holes, place)))
        place++;
    holes->missed = NUM(place);
    return num_less(holes->missed, extent) ? WALK_STOPPED : WALK_FINISHED;
}

/* The places just past a corner of the loops, and the two ends. */
static Exprs likely_holes(Steps *steps) {
    Context *ctx = steps->ctx;
    Exprs places = {0};
    VEC_PUSH(ctx, places, number(ctx, 0));
    for (uint32_t first = steps->loops.count + 1; first-- > 0 && places.count < MOST_SUSPECTS;) {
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
    return places;
}

/* For a launch that is too large to walk. The proofs move the point, so it is put back. */
static bool has_hole_by_proof(Holes *holes, Expr *launch) {
    Steps *steps = holes->steps;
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
    bool is_found = false;
    for (uint32_t i = 0; i < places.count && !is_found; i++) {
        holes->missed = values[i];
        Expr *reaches = expr_binary(ctx, SV_EQ, steps->values.items[0], expr_int(ctx, values[i]));
        is_found = num_sign(values[i]) >= 0 && num_less(values[i], extent) &&
                   seek_point(ctx, expr_binary(ctx, SV_AND, launch, reaches), &(sv_check_options){.draws = 1})
                           .verdict == SV_PROVED;
    }
    copy_point(steps->launch_symbols, point, false);
    return is_found;
}

/* Tries the least launch that meets `suspicion`. */
static bool has_hole_where(Holes *holes, Expr *suspicion, sv_definitions *at) {
    Steps *steps = holes->steps;
    Context *ctx = steps->ctx;
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_out_masks(steps, true);
    sv_finding launch = seek_launch(
        steps, expr_binary(ctx, SV_AND, suspicion, expr_binary(ctx, SV_GT, steps->extent, number(ctx, 0))));
    scopes_rewind(ctx, checkpoint);
    if (launch.verdict != SV_REFUTED)
        return false;
    *at = launch.at;
    WalkEnd end = seek_hole(steps, &(int64_t){BUDGET_FOR_A_SUSPECT}, holes);
    return end == WALK_STOPPED ||
           (end == WALK_TOO_LONG && has_hole_by_proof(holes, pinned_here(ctx, steps->launch_symbols)));
}

/* The launch of a point, such as one where two steps collide. */
static Expr *launch_of(Context *ctx, sv_definitions at) {
    Exprs pins = {0};
    for (size_t i = 0; i < at.count; i++)
        if (is_fixed_at_launch(ctx, at.items[i].symbol))
            VEC_PUSH(ctx, pins, expr_binary(ctx, SV_EQ, at.items[i].symbol, at.items[i].value));
    return all_of(ctx, pins);
}

/* Holes come of too few steps, or of steps that are wasted on one place. */
static bool has_hole(Holes *holes, bool is_at_hole, sv_definitions *at) {
    Steps *steps = holes->steps;
    Context *ctx = steps->ctx;
    if (is_at_hole)
        return has_hole_where(holes, pinned_here(ctx, steps->launch_symbols), at);
    uint32_t lemmas = steps->lemmas.count;
    Expr *count = steps->count ? steps->count : count_without_masks(steps);
    steps->lemmas.count = lemmas;
    if ((count && has_hole_where(holes, expr_binary(ctx, SV_LT, count, steps->extent), at)) ||
        has_hole_where(holes, expr_bool(ctx, true), at))
        return true;
    sv_finding collision =
        check_injective(ctx, (sv_list){steps->values.items, 1}, &(sv_check_options){.draws = 100});
    if (collision.verdict == SV_REFUTED && has_hole_where(holes, launch_of(ctx, collision.at), at))
        return true;
    return search_launches(steps, true, seek_hole, holes) == HAS_POINT && has_hole(holes, true, at);
}

/* Any value in a table may bear on a hole, so a short table is shown whole. */
static sv_definitions with_whole_tables(Steps *steps, sv_definitions at) {
    Context *ctx = steps->ctx;
    Exprs symbols = {0};
    Exprs readers = {0};
    for (size_t i = 0; i < at.count; i++)
        VEC_PUSH(ctx, *(at.items[i].symbol->kind == SV_SYMBOL ? &symbols : &readers), at.items[i].symbol);
    for (uint32_t i = 0; i < steps->launch_symbols.count; i++) {
        Expr *table = steps->launch_symbols.items[i];
        for (int k = 0; k < MOST_CELLS_SHOWN && table_of(table); k++)
            VEC_PUSH(ctx, readers, expr_binary(ctx, SV_LOOKUP, table, number(ctx, k)));
        if (table_of(table))
            VEC_PUSH(ctx, symbols, table);
    }
    return describe_point(ctx, symbols, readers);
}

static sv_finding settle(Steps *steps, bool is_in_range) {
    Context *ctx = steps->ctx;
    if (is_in_range && is_shown_to_cover(steps))
        return (sv_finding){.verdict = SV_PROVED};
    Holes holes = {.steps = steps};
    Solvability tried = search_launches(steps, false, seek_hole, &holes);
    sv_definitions at = {0};
    if (tried == NO_POINT || !has_hole(&holes, tried == HAS_POINT, &at)) {
        bool is_proved =
            is_in_range && (tried == NO_POINT || is_shown_at_second_try(steps, is_shown_to_cover));
        return (sv_finding){.verdict = is_proved ? SV_PROVED : SV_UNKNOWN, .points = holes.reached.used};
    }
    return (sv_finding){.verdict = SV_REFUTED,
                        .at = with_whole_tables(steps, at),
                        .place = list_of_one(ctx, holes.missed),
                        .is_missed = true};
}

static sv_finding check_extent(Steps *steps) {
    Checkpoint checkpoint = scopes_checkpoint(steps->ctx);
    leave_out_masks(steps, true);
    sv_finding finding = seek_undefined(steps->ctx, steps->extent, steps->options);
    scopes_rewind(steps->ctx, checkpoint);
    return finding;
}

sv_finding check_covers(Context *ctx, Expr *value, Expr *extent, const sv_check_options *options) {
    Steps steps = steps_of(ctx, (sv_list){&value, 1}, extent, options);
    if (!is_fixed_at_launch(ctx, steps.extent))
        fail_on(ctx, extent, SV_ERROR_ARGUMENT, "the extent of `covers` uses sizes and tables alone");
    sv_finding of_extent = check_extent(&steps);
    if (of_extent.verdict == SV_REFUTED)
        return of_extent;
    Expr *is_inside = expr_binary(ctx, SV_AND, expr_binary(ctx, SV_GE, value, number(ctx, 0)),
                                  expr_binary(ctx, SV_LT, value, extent));
    sv_finding finding = check_claim(ctx, is_inside, options);
    Num place;
    if (finding.verdict != SV_REFUTED) {
        add_lemma(&steps, is_a_step(&steps, true), in_declared_symbols(ctx, is_inside));
        finding = settle(&steps, finding.verdict == SV_PROVED && of_extent.verdict == SV_PROVED);
    } else if (evaluate_at_point(ctx, steps.values.items[0], &place)) {
        finding.place = list_of_one(ctx, place);
    }
    if (finding.verdict != SV_REFUTED)
        finding.lemmas = (sv_list){steps.lemmas.items, steps.lemmas.count};
    finding.picture = finding.is_undefined ? NULL : picture_of(&steps, finding.verdict == SV_REFUTED);
    return finding;
}
