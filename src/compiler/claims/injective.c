/* No two steps give the same values. */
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
    /* Of two steps one comes first, so some loop is further on in the other. */
    for (uint32_t i = 0; i < steps->loops.count; i++)
        VEC_PUSH(
            ctx, differ,
            expr_binary(ctx, SV_LT, steps->loops.items[i], at_other_step(steps, steps->loops.items[i], "'")));
    VEC_PUSH(ctx, agree,
             differ.count ? expr_node(ctx, SV_OR, differ.items, differ.count) : expr_bool(ctx, false));
    return all_of(ctx, agree);
}

static sv_finding seek_collision(Steps *steps, Expr *collision, const sv_check_options *options) {
    Context *ctx = steps->ctx;
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    const sv_check_options *usual = steps->options;
    declare_other_step(steps);
    steps->options = options;
    sv_finding finding = seek_launch(steps, collision);
    steps->options = usual;
    scopes_rewind(ctx, checkpoint);
    return finding;
}

static void add_injectivity(Steps *steps, Exprs values, bool is_masked) {
    Context *ctx = steps->ctx;
    Expr *is_step = is_a_step(steps, is_masked);
    add_lemma(steps, expr_binary(ctx, SV_AND, is_step, at_other_step(steps, is_step, "'")),
              expr_negate(ctx, collision_on(steps, values)));
}

static bool is_shown_by(Steps *steps, Exprs known) {
    return seek_collision(steps, collision_on(steps, known), &(sv_check_options){.draws = 1}).verdict ==
           SV_PROVED;
}

bool is_shown_injective(Steps *steps, Exprs values, bool is_masked) {
    bool is_complete = false;
    Exprs known = recover_from(steps, values, &is_complete);
    if (!is_complete && !is_shown_by(steps, known))
        return false;
    add_injectivity(steps, values, is_masked);
    return true;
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

static WalkEnd seek_repeat(Steps *steps, int64_t *budget, void *data) {
    ((Tally *)data)->launch++;
    return walk_steps(steps, budget, is_repeat, data);
}

static sv_finding try_steps(Steps *steps, bool samples) {
    Context *ctx = steps->ctx;
    Tally tally = {.steps = steps};
    Solvability outcome = search_launches(steps, samples, seek_repeat, &tally);
    if (outcome != HAS_POINT)
        return (sv_finding){.verdict = outcome == NO_POINT ? SV_PROVED : SV_UNKNOWN};
    Exprs pins = {0};
    VEC_PUSH(ctx, pins, pinned_here(ctx, steps->launch_symbols));
    VEC_PUSH(ctx, pins, at_other_step(steps, pinned_here(ctx, steps->loops), "'"));
    (void)walk_steps(steps, &(int64_t){INT32_MAX}, is_repeated_later, &tally);
    VEC_PUSH(ctx, pins, pinned_here(ctx, steps->loops));
    VEC_PUSH(ctx, pins, collision_on(steps, steps->values));
    sv_finding finding = seek_collision(steps, all_of(ctx, pins), steps->options);
    return finding.verdict == SV_REFUTED ? finding : (sv_finding){.verdict = SV_UNKNOWN};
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
    finding->at = (sv_definitions){first.items, first.count};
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
    finding->other = describe_point(ctx, steps->step_symbols, (Exprs){0});
    finding->other_parts = named_parts(ctx, written);
}

static bool are_values_shown_distinct(Steps *steps) {
    return is_shown_injective(steps, steps->values, true);
}

/* The cheap ways come first. Walking finds the earliest collision, and the solver the rare one. */
static sv_finding settle(Steps *steps) {
    bool is_complete = false;
    Exprs known = recover_from(steps, steps->values, &is_complete);
    sv_finding finding = is_complete ? (sv_finding){.verdict = SV_PROVED} : try_steps(steps, false);
    if (finding.verdict == SV_UNKNOWN && is_shown_by(steps, known))
        finding.verdict = SV_PROVED;
    if (finding.verdict == SV_UNKNOWN)
        finding = seek_collision(steps, collision_on(steps, steps->values), steps->options);
    if (finding.verdict == SV_UNKNOWN && is_shown_at_second_try(steps, are_values_shown_distinct))
        finding.verdict = SV_PROVED;
    sv_finding sampled = finding.verdict == SV_UNKNOWN ? try_steps(steps, true) : finding;
    return sampled.verdict == SV_REFUTED ? sampled : finding;
}

sv_finding check_injective(Context *ctx, sv_list values, const sv_check_options *options) {
    Steps steps = steps_of(ctx, values, NULL, options);
    Expr *written = expr_node(ctx, SV_ADD, values.items, (uint32_t)values.count);
    sv_finding finding = seek_undefined(ctx, written, options);
    if (finding.verdict == SV_REFUTED) {
        finding.parts = named_parts(ctx, written);
        return finding;
    }
    bool is_defined = finding.verdict == SV_PROVED;
    finding = settle(&steps);
    if (finding.verdict == SV_REFUTED) {
        describe_collision(&steps, written, &finding);
    } else {
        finding.verdict = is_defined ? finding.verdict : SV_UNKNOWN;
        add_injectivity(&steps, steps.values, true);
        finding.lemmas = (sv_list){steps.lemmas.items, steps.lemmas.count};
    }
    finding.picture = picture_of(&steps, finding.verdict == SV_REFUTED);
    return finding;
}
