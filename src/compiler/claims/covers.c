/* The values over the steps are exactly 0 to the extent, less one. */
#include "compiler/claims/steps.h"
#include "core/walk.h"

enum { MOST_CELLS_SHOWN = 32 };

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

static sv_list list_of_one(Context *ctx, Num value) {
    Expr **item = NEW(ctx, Expr *);
    *item = expr_int(ctx, value);
    return (sv_list){item, 1};
}

/* ---- Proofs ---- */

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
    return holds_at_each_place(steps, is_right_guess(steps, false)) ||
           holds_at_each_place(steps, is_right_guess(steps, true));
}

/* Of several stores, one reaches all places, or one or another reaches each. */
static bool is_covered_by_cases(Context *trial, Problems cases) {
    Exprs guesses = {0};
    bool is_proved = false;
    for (uint32_t i = 0; i < cases.count && !is_proved; i++) {
        Checkpoint blank;
        Steps steps = steps_of_case(trial, &cases.items[i], true, &blank);
        if (cases.count > 1 && steps.step_symbols.count == steps.loops.count)
            VEC_PUSH(trial, guesses, is_right_guess(&steps, false));
        is_proved = i > 0 && i + 1 == cases.count && holds_at_each_place(&steps, any_of(trial, guesses));
        int64_t spared = grant_fuel(trial, trial->fuel / cases.count);
        is_proved = is_proved || is_shown_to_cover(&steps);
        (void)return_fuel(trial, spared);
        scopes_rewind(trial, blank);
    }
    return is_proved;
}

/* ---- The verdict ---- */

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
    int64_t spared = grant_fuel(ctx, ctx->fuel / 4);
    bool is_proved = is_in_range && is_shown_to_cover(steps);
    (void)return_fuel(ctx, spared);
    if (is_proved || (is_in_range && is_shown_restated(steps, PLAIN_RECIPES, is_covered_by_cases)))
        return (sv_finding){.verdict = SV_PROVED};
    spared = grant_fuel(ctx, ctx->fuel / 2);
    Hole hole = find_hole(steps);
    (void)return_fuel(ctx, spared);
    if (hole.outcome == HAS_POINT)
        return (sv_finding){.verdict = SV_REFUTED,
                            .at = with_whole_tables(steps, hole.at),
                            .place = list_of_one(ctx, hole.place),
                            .is_missed = true};
    is_proved = is_in_range &&
                (hole.outcome == NO_POINT || is_shown_restated(steps, OTHER_RECIPES, is_covered_by_cases));
    return (sv_finding){.verdict = is_proved ? SV_PROVED : SV_UNKNOWN, .points = hole.places_tried};
}

static sv_finding check_extent(Steps *steps) {
    Checkpoint checkpoint = scopes_checkpoint(steps->ctx);
    leave_out_masks(steps, true);
    sv_finding finding = seek_undefined(steps->ctx, steps->extent, steps->options);
    scopes_rewind(steps->ctx, checkpoint);
    return finding;
}

/* An extent of sizes is computed before the launch, so there is no launch at which it is undefined. */
static void assume_a_launch(Steps *steps) {
    Context *ctx = steps->ctx;
    for (uint32_t i = 0; i < steps->loops.count; i++) {
        Expr *extent = extent_of(ctx, steps->loops.items[i]);
        Expr *defined = has_only_sizes(ctx, extent) ? definedness_of(ctx, extent) : NULL;
        if (!defined)
            continue;
        scopes_assume_unchecked(ctx, defined);
        VEC_PUSH(ctx, steps->launch_facts, defined);
    }
}

static sv_finding check_launches(Context *ctx, Expr *value, Expr *extent, const sv_check_options *options) {
    Steps steps = steps_of(ctx, (sv_list){&value, 1}, extent, options);
    if (!is_fixed_at_launch(ctx, steps.extent))
        fail_on(ctx, extent, SV_ERROR_ARGUMENT, "the extent of `covers` uses sizes and tables alone");
    assume_a_launch(&steps);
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

sv_finding check_covers(Context *ctx, Expr *value, Expr *extent, const sv_check_options *options) {
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    sv_finding finding = check_launches(ctx, value, extent, options);
    scopes_rewind(ctx, checkpoint);
    return finding;
}
