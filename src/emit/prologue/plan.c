/* Gathers what a problem states, and puts the steps in order. */
#include <string.h>

#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "compiler/tensor/shape.h"
#include "core/text.h"
#include "core/walk.h"
#include "emit/prologue/planner.h"
#include "engine/engine.h"

typedef VEC(const TensorEntry *) Entries;

const Reading *reading_of(Context *ctx, Plan *plan, const Expr *symbol) {
    const Reading *reading = NOTE_FOR(ctx, &plan->readings, symbol, NULL, Reading);
    return reading->input ? reading : NULL;
}

static Expr *read_from(Planner *planner, const char *input, ReadingKind kind, int dim) {
    static const char *const methods[] = {[READ_RANK] = "dim",
                                          [READ_SIZE] = "size",
                                          [READ_STRIDE] = "stride",
                                          [READ_OFFSET] = "storage_offset",
                                          [READ_VARIABLE] = "value"};
    Context *ctx = planner->ctx;
    const char *name = kind == READ_SIZE || kind == READ_STRIDE
                           ? format_string(ctx, "%s.%s(%d)", input, methods[kind], dim)
                           : format_string(ctx, "%s.%s()", input, methods[kind]);
    Expr *symbol = expr_symbol(ctx, name, strlen(name));
    *NOTE_FOR(ctx, &planner->plan.readings, symbol, NULL, Reading) = (Reading){input, kind, dim};
    return symbol;
}

/* Precomputed sizes are defined after the checks, so nothing else may use them. */
static sv_list expanded(Context *ctx, sv_list list) {
    Expr **items = copy_items(ctx, list, 0);
    for (size_t k = 0; k < list.count; k++)
        items[k] = expand_definitions(ctx, items[k]);
    return (sv_list){items, list.count};
}

static void add_claim(Planner *planner, Claim claim) {
    VEC_PUSH(planner->ctx, planner->claims, claim);
}

/* ---- Inputs ---- */

static Expr *extended(Context *ctx, sv_kind kind, Expr *so_far, Expr *next) {
    return so_far ? expr_binary(ctx, kind, so_far, next) : next;
}

/* Where it matters, the tensor is not empty, and so no size has to be raised to 1. */
static Expr *row_major_stride(Context *ctx, sv_list sizes, size_t dim) {
    Expr *stride = NULL;
    for (size_t k = dim + 1; k < sizes.count; k++)
        stride = expr_is_int(sizes.items[k], 1) ? stride : extended(ctx, SV_MUL, stride, sizes.items[k]);
    return stride ? stride : literal(ctx, 1);
}

/* A stride matters only if its dimension has two steps and the tensor has elements. */
static void claim_stride(Planner *planner, const TensorEntry *input, sv_list sizes, size_t dim,
                         Expr *stride) {
    Context *ctx = planner->ctx;
    Expr *reading = read_from(planner, input->name, READ_STRIDE, (int)dim);
    Claim claim = {CLAIM_STRIDE,
                   {expr_binary(ctx, SV_EQ, reading, stride), NULL, "wrong stride", input->tensor->origin},
                   NULL,
                   0};
    for (size_t k = 0; k < sizes.count; k++) {
        int64_t most_idle = k == dim;
        if (is_surely_at_least(planner, sizes.items[k], most_idle + 1))
            continue;
        /* It never matters, but it may still be the only source of a size. */
        if (sizes.items[k]->kind == SV_INT)
            mark_settled(planner, claim.check.condition);
        Expr *extent = read_from(planner, input->name, READ_SIZE, (int)k);
        Expr *is_idle = compared_with(ctx, extent, k == dim ? SV_LE : SV_EQ, most_idle);
        claim.check.unless = extended(ctx, SV_OR, claim.check.unless, is_idle);
        claim.applies = extended(ctx, SV_AND, claim.applies, expr_negate(ctx, is_idle));
    }
    add_claim(planner, claim);
}

static InputUse use_of(const Planner *planner, const TensorEntry *input) {
    const PlanOptions *options = planner->options;
    return options->use_of_input ? options->use_of_input(options->host, input->name) : INPUT_WHOLE;
}

static void claim_size(Planner *planner, Expr *reading, Expr *size, const char *origin) {
    Expr *equality = expr_binary(planner->ctx, SV_EQ, reading, size);
    add_claim(planner, (Claim){.kind = CLAIM_SIZE, .check = {equality, NULL, "wrong size", origin}});
}

static void open_input(Planner *planner, const TensorEntry *input) {
    Context *ctx = planner->ctx;
    const Tensor *tensor = input->tensor;
    sv_list sizes = expanded(ctx, input->sizes);
    int count = (int)sizes.count;
    bool is_whole = use_of(planner, input) == INPUT_WHOLE;
    bool reads_strides =
        is_whole && count > 0 && (tensor->has_given_strides || !planner->options->ignores_contiguity);
    VEC_PUSH(ctx, planner->plan.steps,
             {.kind = STEP_INPUT, .name = input->name, .reads_strides = reads_strides});
    Expr *rank = read_from(planner, input->name, READ_RANK, 0);
    add_check(planner, (Check){compared_with(ctx, rank, is_whole ? SV_EQ : SV_GE, count), NULL, "wrong rank",
                               tensor->origin});
    for (int k = 0; k < count; k++)
        claim_size(planner, read_from(planner, input->name, READ_SIZE, is_whole ? k : k - count),
                   sizes.items[k], tensor->origin);
    /* The layout has the strides of a contiguous input as the facts simplify them. */
    for (size_t k = 0; reads_strides && k < sizes.count; k++)
        claim_stride(planner, input, sizes, k,
                     tensor->has_given_strides ? expand_definitions(ctx, tensor->layout.strides.items[k])
                                               : row_major_stride(ctx, sizes, k));
}

/* The host's sizes come first, so that they are bound to its variables and not to a tensor. */
static void open_inputs(Planner *planner, Entries newest_first) {
    HostSizes given = planner->options->host_sizes;
    for (uint32_t i = 0; i < given.count; i++)
        claim_size(planner, read_from(planner, given.items[i].variable, READ_VARIABLE, 0),
                   given.items[i].size, NULL);
    for (uint32_t i = newest_first.count; i-- > 0;)
        if (newest_first.items[i]->kind == ENTRY_INPUT &&
            use_of(planner, newest_first.items[i]) <= INPUT_TRAILING)
            open_input(planner, newest_first.items[i]);
}

/* ---- Facts and guards ---- */

static void claim_fact(Planner *planner, Expr *fact, const char *problem, const char *origin) {
    for (uint32_t i = 0; fact->kind == SV_AND && i < fact->count; i++)
        claim_fact(planner, fact->operands[i], problem, origin);
    if (fact->kind != SV_AND && fact->kind != SV_TRUE && has_only_sizes(planner->ctx, fact))
        add_claim(planner, (Claim){.kind = CLAIM_FACT,
                                   .check = {expand_definitions(planner->ctx, fact), NULL, problem, origin}});
}

/* `mentioned` has a symbol once for each of its mentions, which are listed newest first. */
static void claim_stated_facts(Planner *planner) {
    Context *ctx = planner->ctx;
    Exprs mentioned = scopes_of(ctx)->mentioned;
    Table cursors = {0};
    Table is_listed = {0};
    Exprs facts = {0};
    for (uint32_t i = mentioned.count; i-- > 0;) {
        const Mention **cursor = NOTE_FOR(ctx, &cursors, mentioned.items[i], NULL, const Mention *);
        *cursor = *cursor ? (*cursor)->next : mentioned.items[i]->symbol->mentions;
        if (assumption_of((*cursor)->premise))
            VEC_PUSH(ctx, facts, (*cursor)->premise.expr);
    }
    for (uint32_t i = facts.count; i-- > 0;) {
        bool *is_claimed = NOTE_FOR(ctx, &is_listed, facts.items[i], NULL, bool);
        if (!*is_claimed)
            claim_fact(planner, facts.items[i], "broken fact", NULL);
        *is_claimed = true;
    }
}

static bool is_precomputed(Context *ctx, Expr *symbol) {
    return precomputed_used_by(ctx, (Exprs){.items = &symbol, .count = 1}).count > 0;
}

/* A range of one value binds its size. */
static void claim_declaration(Planner *planner, Expr *symbol) {
    Context *ctx = planner->ctx;
    const Declaration *declaration = symbol->symbol->declaration;
    if (declaration->kind == SV_SIZE_SYMBOL && range_is_point(declaration->range) &&
        !is_precomputed(ctx, symbol))
        claim_fact(planner, expr_binary(ctx, SV_EQ, symbol, expr_int(ctx, declaration->range.lo)),
                   "size out of range", declaration->origin);
}

static void claim_promises(Planner *planner) {
    VEC(const Promise *) promises = {0};
    for (const Promise *promise = scopes_of(planner->ctx)->newest_promise; promise; promise = promise->older)
        VEC_PUSH(planner->ctx, promises, promise);
    for (uint32_t i = promises.count; i-- > 0;)
        claim_fact(planner, promises.items[i]->condition, "negative extent", promises.items[i]->origin);
}

static void claim_premises(Planner *planner) {
    Context *ctx = planner->ctx;
    claim_stated_facts(planner);
    sv_guard_list guards = guards_since(ctx, 0);
    for (size_t i = 0; i < guards.count; i++) {
        const sv_guard_info *guard = guards.items[i];
        const char *problem = guard->is_assertion ? "failed assertion" : "failed guard";
        add_claim(planner, (Claim){.kind = CLAIM_GUARD,
                                   .check = {expand_definitions(ctx, guard->condition), NULL, problem,
                                             guard->origin}});
    }
    Exprs declared = scopes_of(ctx)->declared;
    for (uint32_t i = 0; i < declared.count; i++)
        claim_declaration(planner, declared.items[i]);
    claim_promises(planner);
}

/* The kernel needs the sizes in its extents and facts, even if no step does. */
static void require_mentioned_sizes(Planner *planner) {
    Exprs declared = scopes_of(planner->ctx)->declared;
    for (uint32_t i = 0; i < declared.count; i++) {
        const Symbol *symbol = declared.items[i]->symbol;
        if (symbol->mentions && symbol->declaration->kind == SV_SIZE_SYMBOL)
            require_bound(planner, expand_definitions(planner->ctx, symbol->expr));
    }
}

/* Sizes come first, since a wrong one makes the strides wrong too. */
static void check_claims(Planner *planner) {
    for (uint32_t i = 0; i < planner->claims.count; i++)
        require_bound(planner, planner->claims.items[i].check.condition);
    for (unsigned kind = CLAIM_SIZE; kind <= CLAIM_GUARD; kind++)
        for (uint32_t i = 0; i < planner->claims.count; i++)
            if (planner->claims.items[i].kind == kind)
                add_check(planner, planner->claims.items[i].check);
}

/* ---- Results ---- */

static Expr *computable(Planner *planner, Expr *expr) {
    Expr *value = expand_definitions(planner->ctx, expr);
    require_bound(planner, value);
    check_divisors(planner, value, NULL, NULL);
    return value;
}

static sv_list all_computable(Planner *planner, sv_list list) {
    Expr **items = copy_items(planner->ctx, list, 0);
    for (size_t k = 0; k < list.count; k++)
        items[k] = computable(planner, items[k]);
    return (sv_list){items, list.count};
}

static void define_view(Planner *planner, const TensorEntry *view) {
    sv_layout layout = view->tensor->layout;
    Expr *start = read_from(planner, layout.input, READ_OFFSET, 0);
    layout.sizes = all_computable(planner, layout.sizes);
    layout.strides = all_computable(planner, layout.strides);
    Expr *offset = computable(planner, layout.offset);
    layout.offset = expr_is_int(offset, 0) ? start : expr_binary(planner->ctx, SV_ADD, start, offset);
    VEC_PUSH(planner->ctx, planner->plan.steps, {.kind = STEP_VIEW, .name = view->name, .layout = layout});
}

static void define_output(Planner *planner, const TensorEntry *output) {
    sv_list sizes = all_computable(planner, output->sizes);
    for (size_t k = 0; k < sizes.count && !output->tensor; k++)
        if (!is_open_size(output->sizes.items[k]) && !is_surely_at_least(planner, sizes.items[k], 0))
            add_check(planner, (Check){compared_with(planner->ctx, sizes.items[k], SV_GE, 0), NULL,
                                       "negative output size", NULL});
    VEC_PUSH(planner->ctx, planner->plan.steps,
             {.kind = STEP_OUTPUT, .name = output->name, .layout = {.sizes = sizes}});
}

static void define_kernel_values(Planner *planner) {
    Context *ctx = planner->ctx;
    sv_definitions precomputed = precomputed_in_scope(ctx);
    for (size_t i = 0; i < precomputed.count; i++) {
        sv_definition size = {precomputed.items[i].symbol, computable(planner, precomputed.items[i].value)};
        VEC_PUSH(ctx, planner->plan.steps, {.kind = STEP_PRECOMPUTE, .definition = size});
    }
    if (seed_in_scope(ctx))
        VEC_PUSH(ctx, planner->plan.steps, {.kind = STEP_SEED, .definition = {seed_in_scope(ctx), NULL}});
}

Plan plan_prologue(Context *ctx, const PlanOptions *options) {
    Planner planner = {.ctx = ctx, .options = options};
    Entries newest_first = {0};
    for (const TensorEntry *entry = tensors_of(ctx)->newest; entry; entry = entry->older)
        VEC_PUSH(ctx, newest_first, entry);
    open_inputs(&planner, newest_first);
    claim_premises(&planner);
    bind_sizes(&planner);
    check_claims(&planner);
    require_mentioned_sizes(&planner);
    define_kernel_values(&planner);
    for (uint32_t i = newest_first.count; i-- > 0;) {
        const TensorEntry *entry = newest_first.items[i];
        if (entry->kind == ENTRY_OUTPUT ||
            (entry->kind == ENTRY_INPUT && use_of(&planner, entry) == INPUT_LISTED))
            define_output(&planner, entry);
        else if (entry->kind == ENTRY_VIEW && options->with_views && !entry->tensor->layout.copy)
            define_view(&planner, entry);
    }
    return planner.plan;
}
