#include "compiler/claims/steps.h"

#include <string.h>

#include "core/text.h"
#include "core/walk.h"

Expr *extent_of(Context *ctx, const Expr *loop) {
    return in_declared_symbols(ctx, loop->symbol->declaration->extent);
}

/* ---- Sorting the premises ---- */

/* A fused variable is told by the loops that it replaces. */
static void take_loop(Steps *steps, Expr *loop, Exprs *used) {
    Context *ctx = steps->ctx;
    VEC_PUSH(ctx, steps->stated_loops, {loop, .kind = PREMISE_SYMBOL});
    if (loop->has_local)
        return;
    Expr *extent = extent_of(ctx, loop);
    VEC_PUSH(ctx, steps->loops, loop);
    VEC_PUSH(ctx, steps->premises, loop);
    VEC_PUSH(ctx, *used, extent);
    VEC_PUSH(ctx, *used, loop);
}

static void take_fact(Steps *steps, Premise stated, Exprs *used) {
    Context *ctx = steps->ctx;
    Expr *fact = in_declared_symbols(ctx, stated.expr);
    if (holds_outside_loops(stated))
        return;
    VEC_PUSH(ctx, *used, fact);
    if (stated.kind != PREMISE_MASK && is_fixed_at_launch(ctx, fact)) {
        VEC_PUSH(ctx, steps->launch_facts, fact);
        return;
    }
    VEC_PUSH(ctx, steps->premises, fact);
    VEC_PUSH(ctx, steps->stated_masks, stated);
}

Steps steps_of(Context *ctx, sv_list values, Expr *extent, const sv_check_options *options) {
    Steps steps = {.ctx = ctx, .options = options};
    Exprs used = {0};
    const Scopes *scopes = scopes_of(ctx);
    for (uint32_t i = 0; i < scopes->stated.count; i++) {
        Premise premise = scopes->stated.items[i];
        if (!is_declaration(premise))
            take_fact(&steps, premise, &used);
        else if (is_loop_symbol(premise.expr))
            take_loop(&steps, premise.expr, &used);
    }
    for (uint32_t i = 0; i < scopes->inner.count; i++)
        if (is_loop_symbol(scopes->inner.items[i].expr) && scopes->inner.items[i].expr->has_local)
            VEC_PUSH(ctx, steps.stated_masks, scopes->inner.items[i]);
    for (size_t i = 0; i < values.count; i++) {
        VEC_PUSH(ctx, steps.values, expr_as_number(ctx, in_declared_symbols(ctx, values.items[i])));
        VEC_PUSH(ctx, used, steps.values.items[i]);
    }
    if (extent)
        VEC_PUSH(ctx, used, steps.extent = in_declared_symbols(ctx, extent));
    Exprs parts = subexpressions_of(ctx, used);
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_SYMBOL)
            VEC_PUSH(ctx,
                     *(is_fixed_at_launch(ctx, parts.items[i]) ? &steps.launch_symbols : &steps.step_symbols),
                     parts.items[i]);
    region_sort(ctx, &(Region){.symbols = steps.step_symbols});
    steps.owners = steps.loops;
    return steps;
}

void leave_out_masks(Steps *steps, bool also_loops) {
    Context *ctx = steps->ctx;
    Premises left_out = {0};
    for (uint32_t i = 0; i < steps->stated_masks.count; i++)
        VEC_PUSH(ctx, left_out, steps->stated_masks.items[i]);
    for (uint32_t i = 0; i < steps->stated_loops.count && also_loops; i++)
        VEC_PUSH(ctx, left_out, steps->stated_loops.items[i]);
    scopes_set_aside(ctx, left_out);
    enter_loops(ctx);
}

/* ---- Proofs ---- */

/* Many lemmas are guesses, and one that fails must leave fuel for the next. */
static int64_t grant_for_lemma(Context *ctx) {
    enum { SHARE = 6 };
    return grant_fuel(ctx, ctx->fuel / SHARE < ctx->options.fuel ? ctx->fuel / SHARE : ctx->options.fuel);
}

bool is_shown(Steps *steps, Expr *condition) {
    Context *ctx = steps->ctx;
    enter_loops(ctx);
    int64_t spared = grant_for_lemma(ctx);
    bool is_proved = is_valid(ctx, condition, FOR_A_PROOF);
    (void)return_fuel(ctx, spared);
    return is_proved;
}

bool holds_at_each_launch(Steps *steps, Expr *condition) {
    Checkpoint checkpoint = scopes_checkpoint(steps->ctx);
    leave_out_masks(steps, true);
    bool is_proved = is_shown(steps, condition);
    scopes_rewind(steps->ctx, checkpoint);
    return is_proved;
}

bool is_shown_restated(Steps *steps, Recipes recipes, bool (*prove)(Context *trial, Problems cases)) {
    Context *ctx = steps->ctx;
    enter_loops(ctx);
    Problem problem = problem_in_view(ctx, steps->values, NULL);
    if (steps->extent) {
        VEC_PUSH(ctx, problem.terms, steps->extent);
        /* With no place there is no hole. */
        Expr *has_place = expr_binary(ctx, SV_GT, steps->extent, expr_int(ctx, NUM(0)));
        VEC_PUSH(ctx, problem.launch, {has_place, .kind = PREMISE_FACT});
    }
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    bool is_proved =
        holds_restated(ctx, &problem, steps->extent ? OF_EACH_LAUNCH : OF_ALL_STEPS, recipes, prove);
    (void)return_fuel(ctx, spared);
    return is_proved;
}

Steps steps_of_case(Context *trial, const Problem *problem, bool has_extent, Checkpoint *blank) {
    static const sv_check_options no_sampling = {.draws = 1};
    Exprs terms = problem->terms;
    *blank = state_problem(trial, problem);
    return steps_of(trial, (sv_list){terms.items, terms.count - has_extent},
                    has_extent ? terms.items[terms.count - 1] : NULL, &no_sampling);
}

Witness seek_launch(Steps *steps, Expr *condition, Effort effort) {
    Context *ctx = steps->ctx;
    Exprs symbols = steps->launch_symbols;
    if (symbols.count)
        condition = expr_binary(ctx, SV_AND, condition,
                                mentioning(ctx, expr_node(ctx, SV_ADD, symbols.items, symbols.count)));
    int64_t spared = effort == FOR_A_PERSON ? grant_fuel(ctx, ctx->fuel / 2) : grant_for_lemma(ctx);
    Witness witness = find(ctx, condition, effort, steps->options);
    (void)return_fuel(ctx, spared);
    return witness;
}

void add_lemma(Steps *steps, Expr *hypothesis, Expr *conclusion) {
    Context *ctx = steps->ctx;
    Expr *given = expr_binary(ctx, SV_AND, all_of(ctx, steps->launch_facts), hypothesis);
    Expr *defined = definedness_of(ctx, conclusion);
    conclusion = defined ? expr_binary(ctx, SV_AND, defined, conclusion) : conclusion;
    VEC_PUSH(ctx, steps->lemmas,
             at_other_step(steps, expr_binary(ctx, SV_OR, expr_unary(ctx, SV_NOT, given), conclusion), "''"));
}

/* ---- Two steps at once ---- */

Expr *at_other_step(const Steps *steps, Expr *expr, const char *marks) {
    Context *ctx = steps->ctx;
    Exprs symbols = {0};
    Exprs others = {0};
    Exprs used = {0};
    expr_collect_symbols(ctx, expr, &used);
    for (uint32_t i = 0; i < used.count; i++) {
        const char *name = used.items[i]->symbol->name;
        if (is_fixed_at_launch(ctx, used.items[i]) || name[strlen(name) - 1] == '\'')
            continue;
        name = format_string(ctx, "%s%s", name, marks);
        VEC_PUSH(ctx, symbols, used.items[i]);
        VEC_PUSH(ctx, others, expr_symbol(ctx, name, strlen(name)));
    }
    return expr_substitute(ctx, expr, symbols.items, others.items, symbols.count);
}

static void declare_other(Steps *steps, Expr *symbol) {
    Context *ctx = steps->ctx;
    Declaration declaration = *symbol->symbol->declaration;
    declaration.extent = declaration.extent ? at_other_step(steps, extent_of(ctx, symbol), "'") : NULL;
    Expr *other = at_other_step(steps, symbol, "'");
    declare_symbol(ctx, other, &declaration);
    state_premise(ctx, (Premise){other, .kind = PREMISE_SYMBOL});
}

void declare_other_step(Steps *steps) {
    Context *ctx = steps->ctx;
    bool is_masked = steps->stated_masks.count == 0 || !is_set_aside(ctx, steps->stated_masks.items[0]);
    for (uint32_t i = 0; i < steps->step_symbols.count; i++)
        if (steps->step_symbols.items[i]->symbol->declaration &&
            !is_loop_symbol(steps->step_symbols.items[i]))
            declare_other(steps, steps->step_symbols.items[i]);
    for (uint32_t i = 0; i < steps->premises.count; i++) {
        Expr *premise = steps->premises.items[i];
        if (premise->kind == SV_SYMBOL)
            declare_other(steps, premise);
        else if (is_masked)
            scopes_mask(ctx, at_other_step(steps, premise, "'"));
    }
    enter_loops(ctx);
}

Expr *is_a_step(const Steps *steps, bool is_masked) {
    Context *ctx = steps->ctx;
    Exprs conditions = {0};
    for (uint32_t i = 0; i < steps->step_symbols.count; i++)
        if (steps->step_symbols.items[i]->symbol->declaration &&
            !is_loop_symbol(steps->step_symbols.items[i]))
            VEC_PUSH(ctx, conditions, premise_condition(ctx, steps->step_symbols.items[i]));
    for (uint32_t i = 0; i < steps->premises.count; i++)
        if (is_masked || steps->premises.items[i]->kind == SV_SYMBOL)
            VEC_PUSH(ctx, conditions,
                     in_declared_symbols(ctx, premise_condition(ctx, steps->premises.items[i])));
    return all_of(ctx, conditions);
}
