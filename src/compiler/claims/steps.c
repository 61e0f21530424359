#include "compiler/claims/steps.h"

#include <string.h>

#include "core/text.h"
#include "core/walk.h"

/* Bounds the time that one claim takes, however many loops it has. */
enum { MOST_PROOFS = 200 };

static bool is_launch_symbol(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return is_size_symbol(symbol) || table_of(symbol);
}

bool is_fixed_at_launch(Context *ctx, Expr *expr) {
    return !expr_find_symbol_failing(ctx, expr, is_launch_symbol);
}

Expr *extent_of(Context *ctx, const Expr *loop) {
    return in_declared_symbols(ctx, loop->symbol->declaration->extent);
}

Expr *all_of(Context *ctx, Exprs conditions) {
    return conditions.count ? expr_node(ctx, SV_AND, conditions.items, conditions.count)
                            : expr_bool(ctx, true);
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
    Steps steps = {.ctx = ctx, .options = options, .proofs_left = MOST_PROOFS};
    Exprs used = {0};
    const Scopes *scopes = scopes_of(ctx);
    for (uint32_t i = 0; i < scopes->stated.count; i++) {
        Premise premise = scopes->stated.items[i];
        if (fact_of(premise))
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
                     *(is_launch_symbol(ctx, parts.items[i]) ? &steps.launch_symbols : &steps.step_symbols),
                     parts.items[i]);
    region_sort(ctx, &(Region){.symbols = steps.step_symbols});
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
    ctx->fuel = ctx->options.fuel;
    enter_loops(ctx);
}

/* ---- Proofs ---- */

bool is_shown(Steps *steps, Expr *condition) {
    Context *ctx = steps->ctx;
    if (steps->proofs_left-- <= 0)
        return false;
    if (!has_fuel(ctx))
        scopes_touch(ctx);
    ctx->fuel = ctx->options.fuel > INT64_MAX / 4 ? INT64_MAX : 4 * ctx->options.fuel;
    enter_loops(ctx);
    FactState mark = facts_open_case(ctx);
    bool holds =
        !has_zero_divisor(ctx, condition) && decide_fully(ctx, condition, MANY_PREMISES) == SV_PROVED;
    facts_restore(ctx, mark);
    ctx->fuel = ctx->options.fuel;
    return holds;
}

bool is_valid(Steps *steps, Expr *condition) {
    Expr *defined = definedness_of(steps->ctx, condition);
    return (!defined || is_shown(steps, defined)) && is_shown(steps, condition);
}

bool holds_at_each_launch(Steps *steps, Expr *condition) {
    Checkpoint checkpoint = scopes_checkpoint(steps->ctx);
    leave_out_masks(steps, true);
    bool holds = is_valid(steps, condition);
    scopes_rewind(steps->ctx, checkpoint);
    return holds;
}

typedef struct {
    Steps *steps;
    bool (*prove)(Steps *steps);
} Attempt;

static bool make_attempt(Context *ctx, void *data) {
    (void)ctx;
    const Attempt *attempt = data;
    attempt->steps->proofs_left = MOST_PROOFS;
    return attempt->prove(attempt->steps);
}

bool is_shown_at_second_try(Steps *steps, bool (*prove)(Steps *steps)) {
    Context *ctx = steps->ctx;
    uint32_t lemmas = steps->lemmas.count;
    Expr *subject = expr_node(ctx, SV_ADD, steps->values.items, steps->values.count);
    bool holds = holds_at_second_try(ctx, (Retry){subject, true, make_attempt, &(Attempt){steps, prove}});
    steps->lemmas.count = lemmas;
    return holds;
}

sv_finding seek_launch(Steps *steps, Expr *condition) {
    Context *ctx = steps->ctx;
    Exprs symbols = steps->launch_symbols;
    if (symbols.count)
        condition = expr_binary(ctx, SV_AND, condition,
                                mentioning(ctx, expr_node(ctx, SV_ADD, symbols.items, symbols.count)));
    return seek_point(ctx, condition, steps->options);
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
        if (is_launch_symbol(ctx, used.items[i]) || name[strlen(name) - 1] == '\'')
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
    ctx->fuel = ctx->options.fuel;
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

Expr *pinned_here(Context *ctx, Exprs symbols) {
    Exprs pins = {0};
    for (uint32_t i = 0; i < symbols.count; i++) {
        Expr *symbol = symbols.items[i];
        if (!table_of(symbol))
            VEC_PUSH(ctx, pins, expr_binary(ctx, SV_EQ, symbol, expr_int(ctx, symbol->symbol->trial_value)));
    }
    return all_of(ctx, pins);
}
