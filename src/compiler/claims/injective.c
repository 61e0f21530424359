/* No two steps give the same values; or, for `exclusive`, no two that have different owners. */
#include <string.h>

#include "compiler/claims/steps.h"
#include "core/table.h"
#include "core/walk.h"

/* The condition that this step and another agree on each of `quantities`. */
static Expr *collision_on(const Steps *steps, Exprs quantities) {
    Context *ctx = steps->ctx;
    Exprs agree = {0};
    Exprs differ = {0};
    for (uint32_t i = 0; i < quantities.count; i++)
        VEC_PUSH(
            ctx, agree,
            expr_binary(ctx, SV_EQ, quantities.items[i], at_other_step(steps, quantities.items[i], "'")));
    /* Of two steps one comes first, so some owner is further on in the other. */
    for (uint32_t i = 0; i < steps->owners.count; i++)
        VEC_PUSH(ctx, differ,
                 expr_binary(ctx, SV_LT, steps->owners.items[i],
                             at_other_step(steps, steps->owners.items[i], "'")));
    VEC_PUSH(ctx, agree,
             differ.count ? expr_node(ctx, SV_OR, differ.items, differ.count) : expr_bool(ctx, false));
    return all_of(ctx, agree);
}

static Witness seek_collision(Steps *steps, Expr *collision, Effort effort) {
    Checkpoint checkpoint = scopes_checkpoint(steps->ctx);
    declare_other_step(steps);
    Witness witness = seek_launch(steps, collision, effort);
    scopes_rewind(steps->ctx, checkpoint);
    return witness;
}

static void add_injectivity(Steps *steps, Exprs values, bool is_masked) {
    Context *ctx = steps->ctx;
    Expr *is_step = is_a_step(steps, is_masked);
    add_lemma(steps, expr_binary(ctx, SV_AND, is_step, at_other_step(steps, is_step, "'")),
              expr_negate(ctx, collision_on(steps, values)));
}

bool is_shown_injective(Steps *steps, Exprs values, bool is_masked) {
    Context *ctx = steps->ctx;
    bool is_proved = false;
    Exprs known = recover_from(steps, values, &is_proved);
    if (!is_proved) {
        Checkpoint checkpoint = scopes_checkpoint(ctx);
        declare_other_step(steps);
        is_proved = is_shown(steps, expr_negate(ctx, collision_on(steps, known)));
        scopes_rewind(ctx, checkpoint);
    }
    if (is_proved)
        add_injectivity(steps, values, is_masked);
    return is_proved;
}

/* `steps` has been stated. */
static bool is_apart_from(Steps *steps, const Problem *other) {
    Context *ctx = steps->ctx;
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    Exprs differ = {0};
    for (uint32_t i = 0; i < other->steps.count; i++)
        state_clause(ctx, &other->steps.items[i]);
    for (uint32_t i = 0; i < steps->values.count; i++)
        VEC_PUSH(ctx, differ, expr_binary(ctx, SV_NE, steps->values.items[i], other->terms.items[i]));
    bool is_proved = is_shown(steps, any_of(ctx, differ));
    scopes_rewind(ctx, checkpoint);
    return is_proved;
}

/* An `int` may differ between two steps, but two cases would share it. */
static bool are_cases_injective(Context *trial, Problems cases) {
    bool is_proved = true;
    for (uint32_t i = 0; i < cases.count && is_proved; i++) {
        Checkpoint blank;
        Steps steps = steps_of_case(trial, &cases.items[i], false, &blank);
        is_proved = is_shown_injective(&steps, steps.values, true) &&
                    (cases.count == 1 || steps.step_symbols.count == steps.loops.count);
        for (uint32_t k = 0; k < i && is_proved; k++)
            is_proved = is_apart_from(&steps, &cases.items[k]);
        scopes_rewind(trial, blank);
    }
    return is_proved;
}

/* ---- Step by step ---- */

/* A launch's values are told from those of another by its number. Two values may share a hash, so a repeat is
 * only a suspect. */
typedef struct {
    Steps *steps;
    WordSet hashes;
    uint64_t launch, repeated;
} Tally;

static uint64_t hash_here(const Tally *tally) {
    uint64_t hash = tally->launch;
    for (uint32_t i = 0; i < tally->steps->values.count; i++) {
        Num value = NUM(0);
        (void)evaluate_at_point(tally->steps->ctx, tally->steps->values.items[i], &value);
        hash = hash_mix(hash_mix(hash, 0), num_hash(value));
    }
    return hash ? hash : 1;
}

static bool is_repeat(void *data) {
    Tally *tally = data;
    tally->repeated = hash_here(tally);
    return !set_add(tally->steps->ctx, &tally->hashes, tally->repeated);
}

static bool is_repeated_later(void *data) {
    const Tally *tally = data;
    return hash_here(tally) == tally->repeated;
}

static WalkEnd seek_repeat(Steps *steps, int64_t fuel, void *data) {
    ((Tally *)data)->launch++;
    return walk_steps(steps, fuel, is_repeat, data);
}

static Witness try_steps(Steps *steps, bool samples) {
    Context *ctx = steps->ctx;
    Tally tally = {.steps = steps};
    if (steps->owners.items != steps->loops.items) /* a repeat may be within one owner */
        return (Witness){.outcome = GAVE_UP};
    Solvability outcome = search_launches(steps, samples, seek_repeat, &tally);
    if (outcome != HAS_POINT)
        return (Witness){.outcome = outcome};
    Exprs pins = {0};
    VEC_PUSH(ctx, pins, pinned_here(ctx, steps->launch_symbols));
    VEC_PUSH(ctx, pins, at_other_step(steps, pinned_here(ctx, steps->loops), "'"));
    (void)walk_steps(steps, ctx->fuel, is_repeated_later, &tally);
    VEC_PUSH(ctx, pins, pinned_here(ctx, steps->loops));
    VEC_PUSH(ctx, pins, collision_on(steps, steps->values));
    Witness witness = seek_collision(steps, all_of(ctx, pins), FOR_A_PERSON);
    return witness.outcome == HAS_POINT ? witness : (Witness){.outcome = GAVE_UP};
}

/* ---- The report ---- */

static bool is_of_other_step(const Expr *symbol) {
    return symbol->kind == SV_SYMBOL && symbol->symbol->name[strlen(symbol->symbol->name) - 1] == '\'';
}

/* The current point has both steps. `written` has the values as the user wrote them. */
static void describe_collision(Steps *steps, Expr *written, sv_finding *finding) {
    Context *ctx = steps->ctx;
    VEC(sv_definition) first = {0};
    for (size_t i = 0; i < finding->at.count; i++)
        if (!is_of_other_step(finding->at.items[i].symbol))
            VEC_PUSH(ctx, first, finding->at.items[i]);
    finding->at = in_names_of(ctx, (sv_definitions){first.items, first.count}, written);
    finding->parts = named_parts(ctx, written);
    Exprs place = {0};
    for (uint32_t i = 0; i < steps->values.count; i++) {
        Num value = NUM(0);
        (void)evaluate_at_point(ctx, steps->values.items[i], &value);
        VEC_PUSH(ctx, place, expr_int(ctx, value));
    }
    finding->place = (sv_list){place.items, place.count};
    for (uint32_t i = 0; i < steps->step_symbols.count; i++) {
        Expr *symbol = steps->step_symbols.items[i];
        symbol->symbol->trial_value = at_other_step(steps, symbol, "'")->symbol->trial_value;
    }
    finding->other = in_names_of(ctx, describe_point(ctx, steps->step_symbols, (Exprs){0}), written);
    finding->other_parts = named_parts(ctx, written);
}

/* The cheap ways come first. Walking finds the earliest collision, and the solver the rare one. Loops that
 * are injective once they are restated need no owners. */
static Witness find_collision(Steps *steps) {
    if (is_shown_injective(steps, steps->values, true) ||
        is_shown_restated(steps, PLAIN_RECIPES, are_cases_injective))
        return (Witness){.outcome = NO_POINT};
    Witness witness = try_steps(steps, false);
    if (witness.outcome == GAVE_UP)
        witness = seek_collision(steps, collision_on(steps, steps->values), FOR_A_PROOF);
    if (witness.outcome == GAVE_UP && is_shown_restated(steps, OTHER_RECIPES, are_cases_injective))
        witness.outcome = NO_POINT;
    if (witness.outcome == GAVE_UP)
        witness = seek_collision(steps, collision_on(steps, steps->values), FOR_A_PERSON);
    Witness sampled = witness.outcome == GAVE_UP ? try_steps(steps, true) : witness;
    return sampled.outcome == HAS_POINT ? sampled : witness;
}

/* `terms` are the values and any owners, as the user wrote them. */
static sv_finding settle(Steps *steps, sv_list terms) {
    Context *ctx = steps->ctx;
    Expr *written = expr_node(ctx, SV_ADD, terms.items, (uint32_t)terms.count);
    sv_finding finding = seek_undefined(ctx, written, steps->options);
    if (finding.verdict == SV_REFUTED) {
        finding.parts = named_parts(ctx, written);
        return finding;
    }
    bool is_defined = finding.verdict == SV_PROVED;
    finding = finding_of(find_collision(steps));
    if (finding.verdict == SV_REFUTED) {
        describe_collision(steps, written, &finding);
    } else {
        finding.verdict = is_defined ? finding.verdict : SV_UNKNOWN;
        if (steps->lemmas.count == 0)
            add_injectivity(steps, steps->values, true);
        finding.lemmas = (sv_list){steps->lemmas.items, steps->lemmas.count};
    }
    finding.picture = picture_of(steps, finding.verdict == SV_REFUTED);
    return finding;
}

sv_finding check_injective(Context *ctx, sv_list values, const sv_check_options *options) {
    Steps steps = steps_of(ctx, values, NULL, options);
    return settle(&steps, values);
}

sv_finding check_exclusive(Context *ctx, sv_list place_and_owners, const sv_check_options *options) {
    Steps steps = steps_of(ctx, place_and_owners, NULL, options);
    steps.owners = (Exprs){steps.values.items + 1, .count = steps.values.count - 1};
    steps.values.count = 1;
    return settle(&steps, place_and_owners);
}
