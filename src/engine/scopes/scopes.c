#include "engine/scopes/scopes.h"

#include "core/walk.h"
#include "engine/facts/samples.h"
#include "engine/rewrite/rewrite.h"

void engine_start(Context *ctx) {
    ctx->fuel = 1;
    polys_init(ctx);
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    engine_of(ctx)->scopes = NEW(ctx, Scopes);
}

Checkpoint scopes_checkpoint(const Context *ctx) {
    const Scopes *scopes = scopes_of(ctx);
    return (Checkpoint){scopes->entered ? scopes->outside : facts_mark(ctx),
                        scopes->declared.count,
                        scopes->mentioned.count,
                        scopes->inner.count,
                        scopes->loops.count,
                        scopes->loop_level,
                        scopes->hidden_loops,
                        scopes->stated.count,
                        scopes->records.count,
                        scopes->set_aside};
}

void scopes_rewind(Context *ctx, Checkpoint checkpoint) {
    Scopes *scopes = scopes_of(ctx);
    facts_restore(ctx, checkpoint.outside);
    while (scopes->declared.count > checkpoint.declared) {
        Symbol *symbol = scopes->declared.items[--scopes->declared.count]->symbol;
        symbol->declaration = NULL;
        symbol->definition = NULL;
    }
    while (scopes->mentioned.count > checkpoint.mentioned) {
        Symbol *symbol = scopes->mentioned.items[--scopes->mentioned.count]->symbol;
        symbol->mentions = symbol->mentions->next;
    }
    scopes->inner.count = checkpoint.inner;
    scopes->loops.count = checkpoint.loops;
    scopes->loop_level = checkpoint.loop_level;
    scopes->hidden_loops = checkpoint.hidden_loops;
    scopes->stated.count = checkpoint.stated;
    scopes->records.count = checkpoint.records;
    scopes->set_aside = checkpoint.set_aside;
    if (scopes->true_at_hints > checkpoint.stated)
        scopes->true_at_hints = checkpoint.stated;
    scopes->entered = 0;
    scopes_touch(ctx);
}

void scopes_touch(Context *ctx) {
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    scopes_of(ctx)->outside.stamp = fresh_stamp(ctx);
}

void leave_loops(Context *ctx) {
    Scopes *scopes = scopes_of(ctx);
    if (scopes->entered)
        facts_restore(ctx, scopes->outside);
    scopes->entered = 0;
}

void scopes_set_aside(Context *ctx, Premises premises) {
    WordSet *set = NEW(ctx, WordSet);
    for (uint32_t i = 0; i < premises.count; i++)
        set_add(ctx, set, key_of_premise(premises.items[i]));
    leave_loops(ctx);
    scopes_of(ctx)->set_aside = set;
    scopes_touch(ctx);
}

/* Where a loop is provably empty there is no point, and any facts will do. */
static void enter_loop(Context *ctx, Declaration *loop) {
    Poly *extent = normalise(ctx, loop->extent);
    if (!loop->has_steps)
        samples_choose_in_loop(loop->atom, samples_of(ctx, extent));
    loop->has_steps = true;
    if (num_sign(range_of(ctx, extent).lo) <= 0)
        (void)learn_nonnegative(ctx, poly_shift(ctx, extent, NUM(-1)));
    Num last = num_sub(ctx, range_of(ctx, extent).hi, NUM(1));
    Knowledge *knowledge = facts_edit(ctx, loop->atom);
    knowledge->range.hi = num_max(num_min(knowledge->range.hi, last), knowledge->range.lo);
    knowledge->extent = extent->count ? extent : NULL;
}

static void begin_inner_entry(Context *ctx) {
    Scopes *scopes = scopes_of(ctx);
    if (scopes->entered++ == 0)
        scopes->outside = facts_mark(ctx);
}

/* These were checked when they were stated, so a divisor that later facts make zero is no error now. */
static void take_again(Context *ctx, Expr *premise) {
    engine_of(ctx)->facts.case_depth++;
    engine_of(ctx)->facts.revisit_depth++;
    if (premise->kind == SV_SYMBOL)
        enter_loop(ctx, premise->symbol->declaration);
    else
        (void)assume_expr(ctx, premise);
    engine_of(ctx)->facts.revisit_depth--;
    engine_of(ctx)->facts.case_depth--;
}

void assume_again(Context *ctx, Expr *condition) {
    leave_loops(ctx);
    take_again(ctx, condition);
}

void enter_loops(Context *ctx) {
    Scopes *scopes = scopes_of(ctx);
    while (scopes->entered < scopes->inner.count) {
        Premise entry = scopes->inner.items[scopes->entered];
        begin_inner_entry(ctx);
        if (!is_set_aside(ctx, entry))
            take_again(ctx, entry.expr);
    }
}

Exprs visible_loops(const Context *ctx) {
    const Scopes *scopes = scopes_of(ctx);
    uint32_t count = scopes->loops.count - scopes->hidden_loops;
    return (Exprs){.items = count ? scopes->loops.items + scopes->hidden_loops : NULL, .count = count};
}

bool mention_symbols(Context *ctx, Expr *expr, Premise premise) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    bool has_only_sizes = true;
    expr_collect_symbols(ctx, expr, stack);
    for (; stack->count > base; stack->count--) {
        Symbol *symbol = stack->items[stack->count - 1]->symbol;
        Mention *mention = arena_alloc(ctx, sizeof *mention);
        VEC_PUSH(ctx, scopes_of(ctx)->mentioned, symbol->expr);
        *mention = (Mention){symbol->mentions, premise};
        symbol->mentions = mention;
        has_only_sizes &= is_size_symbol(symbol->expr);
    }
    return has_only_sizes;
}

void state_premise(Context *ctx, Premise premise) {
    VEC_PUSH(ctx, scopes_of(ctx)->stated, premise);
    if (!is_declaration(premise))
        mention_symbols(ctx, premise.expr, premise);
}

/* A literal extent is only a range, which needs no entering. One that is plainly natural is not read until
 * then. */
static void place_loop(Context *ctx, Expr *symbol, Declaration *loop) {
    loop->least_extent = plain_interval(ctx, loop->extent).lo;
    if (num_sign(loop->least_extent) < 0 && num_sign(range_of(ctx, normalise(ctx, loop->extent)).hi) < 0)
        fail_on(ctx, loop->extent, SV_ERROR_CONTRADICTION, "the extent of `%s` is negative",
                symbol->symbol->name);
    loop->has_steps = loop->extent->kind == SV_INT;
    if (loop->has_steps) {
        samples_choose_in_loop(loop->atom, samples_of_constant(loop->extent->value));
        loop->atom->knowledge->range.hi = num_max(NUM(0), num_sub(ctx, loop->extent->value, NUM(1)));
        return;
    }
    samples_set(loop->atom, samples_of_constant(NUM(0)));
    VEC_PUSH(ctx, scopes_of(ctx)->inner, {symbol, .kind = PREMISE_SYMBOL});
}

/* Its ends hold outside the loops too. */
static void place_table(Context *ctx, Declaration *declaration) {
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    for (int side = 0; side < 2; side++) {
        Expr *end = declaration->table->ends[side];
        declaration->table_ends[side] = end ? normalise(ctx, end) : NULL;
    }
    facts_restore(ctx, mark);
}

void declare_symbol(Context *ctx, Expr *symbol, const Declaration *declaration) {
    Scopes *scopes = scopes_of(ctx);
    const char *name = symbol->symbol->name;
    bool is_loop = declaration->kind == SV_LOOP_SYMBOL;
    if (is_loop && declaration->extent->kind != SV_INT) {
        if (!mention_symbols(ctx, declaration->extent, (Premise){symbol, .kind = PREMISE_SYMBOL}))
            enter_loops(ctx);
    }
    if (symbol->symbol->declaration || symbol->symbol->alias || symbol->symbol->formula)
        fail_on(ctx, symbol, SV_ERROR_ARGUMENT, "`%s` is already declared", name);
    if (symbol->symbol->mentions)
        fail_on(ctx, symbol, SV_ERROR_ARGUMENT, "`%s` is declared after a fact or an extent has used it",
                name);
    Declaration *copy = arena_alloc(ctx, sizeof *copy);
    *copy = *declaration;
    if (copy->table)
        place_table(ctx, copy);
    copy->atom = atom_for_symbol(ctx, symbol->symbol, copy, is_loop ? ++scopes->loop_level : 0);
    copy->atom->knowledge = knowledge_new(ctx, copy->range);
    if (is_loop)
        place_loop(ctx, symbol, copy);
    else
        samples_choose(copy->atom, copy->range, copy->has_hint ? &copy->hint : NULL);
    VEC_PUSH(ctx, scopes->declared, symbol);
    symbol->symbol->declaration = copy;
    if (symbol->symbol->undeclared_atom)
        scopes_touch(ctx); /* some cached result may hold the name in its old meaning */
}

static void promise_at_launch(Context *ctx, Expr *condition, const char *origin);

static void restate_promise(Context *ctx, const Record *record) {
    promise_at_launch(ctx, expr_import(ctx, record->subject), string_import(ctx, record->data));
}

/* Precomputed sizes rest on it, so it lasts as they do. */
static void promise_at_launch(Context *ctx, Expr *condition, const char *origin) {
    Scopes *scopes = scopes_of(ctx);
    if (!has_only_sizes(ctx, condition))
        return;
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    bool is_shown = poly_is(normalise(ctx, condition), 1);
    facts_restore(ctx, mark);
    if (is_shown)
        return;
    Promise *promise = NEW(ctx, Promise);
    *promise = (Promise){scopes->newest_promise, condition, origin};
    facts_set(ctx, &scopes->newest_promise, promise);
    scopes_record(ctx, (Record){restate_promise, condition, origin, .is_lasting = true});
}

static void declare_and_record(Context *ctx, Expr *symbol, const Declaration *declaration);

static const TableShape *table_import(Context *ctx, const TableShape *old) {
    TableShape *table = NEW(ctx, TableShape);
    *table = *old;
    Expr **parts[] = {&table->length, &table->ends[0], &table->ends[1], &table->existence};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = expr_import(ctx, *parts[i]);
    return table;
}

static void restate_declaration(Context *ctx, const Record *record) {
    Declaration declaration = *record->subject->symbol->declaration;
    declaration.range = (Range){num_import(ctx, declaration.range.lo), num_import(ctx, declaration.range.hi)};
    declaration.hint = num_import(ctx, declaration.hint);
    declaration.extent = expr_import(ctx, declaration.extent);
    declaration.table = declaration.table ? table_import(ctx, declaration.table) : NULL;
    declaration.origin = string_import(ctx, declaration.origin);
    declare_and_record(ctx, expr_import(ctx, record->subject), &declaration);
}

/* A fused variable is no premise until its nest is entered. */
static void declare_and_record(Context *ctx, Expr *symbol, const Declaration *declaration) {
    declare_symbol(ctx, symbol, declaration);
    if (!symbol->has_local)
        state_premise(ctx, (Premise){symbol, .kind = PREMISE_SYMBOL});
    if (!symbol->has_local && declaration->extent)
        VEC_PUSH(ctx, scopes_of(ctx)->loops, symbol);
    scopes_record(ctx, (Record){.restate = restate_declaration, .subject = symbol});
}

void scopes_declare(Context *ctx, Expr *symbol, const Declaration *declaration) {
    declare_and_record(ctx, symbol, declaration);
    if (declaration->extent && !symbol->has_local && num_sign(symbol->symbol->declaration->least_extent) < 0)
        promise_at_launch(ctx, expr_binary(ctx, SV_GE, declaration->extent, expr_int(ctx, NUM(0))),
                          declaration->origin);
}

static void restate_fact(Context *ctx, const Record *record) {
    scopes_assume_unchecked(ctx, expr_import(ctx, record->subject));
}

static Premise record_fact(Context *ctx, Expr *fact) {
    Premise premise = {fact, .kind = has_only_sizes(ctx, fact) ? PREMISE_FACT : PREMISE_INNER};
    scopes_record(ctx, (Record){.restate = restate_fact, .subject = fact});
    state_premise(ctx, premise);
    return premise;
}

void scopes_assume_unchecked(Context *ctx, Expr *fact) {
    Premise premise = record_fact(ctx, fact);
    if (holds_outside_loops(premise))
        assume_again(ctx, fact);
    else
        VEC_PUSH(ctx, scopes_of(ctx)->inner, premise);
}

static void restate_mask(Context *ctx, const Record *record) {
    scopes_mask(ctx, expr_import(ctx, record->subject));
}

/* One that is false at every step is no error: the kernel then does nothing. */
void scopes_mask(Context *ctx, Expr *mask) {
    scopes_record(ctx, (Record){.restate = restate_mask, .subject = mask});
    state_premise(ctx, (Premise){mask, .kind = PREMISE_MASK});
    VEC_PUSH(ctx, scopes_of(ctx)->inner, {mask, .kind = PREMISE_MASK});
}

bool scopes_assume(Context *ctx, Expr *condition) {
    Premise premise = record_fact(ctx, condition);
    if (holds_outside_loops(premise)) {
        leave_loops(ctx);
    } else {
        enter_loops(ctx);
        VEC_PUSH(ctx, scopes_of(ctx)->inner, premise);
        begin_inner_entry(ctx);
    }
    return assume_expr(ctx, condition);
}
