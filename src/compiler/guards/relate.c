/* How a new guard bears on the earlier ones. Those are facts by now, so these questions are asked in a bare
 * view, where the symbols concerned have only their declarations. */
#include "compiler/guards/guards.h"
#include "core/walk.h"
#include "engine/engine.h"

/* The most facts that one new guard is compared with; the newest come first. */
enum { MOST_RELATED = 32, MOST_TAKEN_TOGETHER = 8, MOST_MENTIONS_READ = 128, MOST_VALUES_TRIED = 16 };

typedef struct {
    const Premise *items[MOST_RELATED];
    uint32_t count;
} Related;

static void forget_symbols_of(Context *ctx, Expr *expr, Stamp bare) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    expr_collect_symbols(ctx, expr, stack);
    for (; stack->count > base; stack->count--) {
        Symbol *symbol = stack->items[stack->count - 1]->symbol;
        Declaration *declaration = symbol->declaration;
        if (declaration->atom->image_stamp == bare)
            continue;
        Atom *twin = atom_for_symbol(ctx, symbol, declaration, 0);
        twin->knowledge = knowledge_new(ctx, declaration->range);
        twin->image_stamp = bare;
        samples_choose(twin, declaration->range, declaration->has_hint ? &declaration->hint : NULL);
        facts_set(ctx, &declaration->atom, twin);
    }
}

/* What `question` comes to when only the premises are known; a NULL premise is skipped. */
static Poly *in_bare_view(Context *ctx, Expr *question, Expr *const *premises, uint32_t count) {
    FactState mark = facts_open_case(ctx);
    Stamp bare = fresh_stamp(ctx);
    engine_of(ctx)->facts.is_bare = true;
    engine_of(ctx)->facts.broken_samples = 0;
    forget_symbols_of(ctx, question, bare);
    for (uint32_t i = 0; i < count; i++)
        if (premises[i])
            forget_symbols_of(ctx, premises[i], bare);
    /* The second pass sees each premise with the replacements of the later ones. */
    for (uint32_t i = 0; i < (count > 1 ? 2 * count : count); i++)
        if (premises[i % count])
            (void)assume_condition(ctx, normalise(ctx, premises[i % count]));
    Poly *answer = normalise(ctx, question);
    facts_restore(ctx, mark);
    return answer;
}

static bool is_listed(const Related *related, const Expr *fact) {
    for (uint32_t i = 0; i < related->count; i++)
        if (related->items[i]->expr == fact)
            return true;
    return false;
}

/* Adds the facts about sizes and the guards in force that share a symbol with `expr`. */
static void add_related(Context *ctx, Expr *expr, Related *related) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    expr_collect_symbols(ctx, expr, stack);
    for (; stack->count > base; stack->count--) {
        const Mention *mention = stack->items[stack->count - 1]->symbol->mentions;
        for (int read = 0; mention && read < MOST_MENTIONS_READ && related->count < MOST_RELATED; read++) {
            const Premise *premise = &mention->premise;
            if (holds_outside_loops(*premise) && !(premise->guard && premise->guard->dropped_for) &&
                !is_listed(related, premise->expr))
                related->items[related->count++] = premise;
            mention = mention->next;
        }
    }
}

static void push_divisor_checks(Context *ctx, Expr *expr, Stamp visit) {
    if (expr->visit == visit)
        return;
    expr->visit = visit;
    for (uint32_t i = 0; i < expr->count; i++)
        push_divisor_checks(ctx, expr->operands[i], visit);
    Expr *domain = domain_of(ctx, expr);
    if (domain)
        VEC_PUSH(ctx, ctx->state.operands, domain);
}

/* A guard also says that its divisors are not zero, and answers may have relied on that. */
static Expr *defined_and_true(Context *ctx, Expr *condition) {
    uint32_t base = ctx->state.operands.count;
    push_divisor_checks(ctx, condition, fresh_stamp(ctx));
    VEC_PUSH(ctx, ctx->state.operands, condition);
    return expr_from_stack(ctx, SV_AND, base);
}

/* A guard tends to fail where one of its sizes is at or next to one of its other values. */
static Variation failure_along(Context *ctx, Expr *condition, Exprs parts, const Expr *size) {
    Range allowed = size->symbol->declaration->range;
    for (uint32_t i = 0; i < parts.count && i < MOST_VALUES_TRIED; i++) {
        Num value;
        if (!evaluate_at_hints(ctx, parts.items[i], &value))
            continue;
        for (int step = -1; step <= 1; step++) {
            Variation near = {size, num_min(num_max(num_add(ctx, value, NUM(step)), allowed.lo), allowed.hi)};
            if (!holds_at(ctx, condition, near))
                return near;
        }
    }
    return (Variation){NULL, NUM(0)};
}

static void find_failures(Context *ctx, Guard *guard) {
    Expr *condition = guard->info.condition;
    if (first_without_hint(ctx, condition))
        return;
    Exprs parts = subexpressions_of(ctx, (Exprs){.items = &condition, .count = 1});
    size_t found = 0;
    for (uint32_t i = 0; i < parts.count && i < MOST_VALUES_TRIED && found < COUNT_OF(guard->failures); i++) {
        if (parts.items[i]->kind == SV_SYMBOL) {
            guard->failures[found] = failure_along(ctx, condition, parts, parts.items[i]);
            found += guard->failures[found].size != NULL;
        }
    }
}

static bool are_seen_to_hold(Context *ctx, Expr *const *premises, uint32_t count, Variation variation) {
    for (uint32_t i = 0; i < count; i++)
        if (premises[i] && (first_without_hint(ctx, premises[i]) || !holds_at(ctx, premises[i], variation)))
            return false;
    return true;
}

/* Most guards are seen not to follow at a point where they fail, which is far quicker than a proof. */
static bool follows_from(Context *ctx, const Guard *guard, Expr *const *premises, uint32_t count) {
    for (size_t i = 0; i < COUNT_OF(guard->failures) && guard->failures[i].size; i++)
        if (are_seen_to_hold(ctx, premises, count, guard->failures[i]))
            return false;
    return poly_is(in_bare_view(ctx, defined_and_true(ctx, guard->info.condition), premises, count), 1);
}

/* By the newest guard alone or, where they are few, by all the other guards and facts. */
static bool is_implied(Context *ctx, const Guard *guard, const Guard *newest, const Related *related) {
    if (follows_from(ctx, guard, &newest->info.condition, 1))
        return true;
    if (related->count <= 2 || related->count > MOST_TAKEN_TOGETHER)
        return false;
    Expr *premises[MOST_TAKEN_TOGETHER];
    for (uint32_t i = 0; i < related->count; i++) {
        const Guard *other = related->items[i]->guard;
        bool is_usable = !other || (other != guard && !other->dropped_for && !other->info.is_assertion);
        premises[related->count - 1 - i] = is_usable ? related->items[i]->expr : NULL;
    }
    return follows_from(ctx, guard, premises, related->count);
}

void drop_implied_guards(Context *ctx, Guard *newest) {
    find_failures(ctx, newest);
    Related related = {.count = 0};
    add_related(ctx, newest->info.condition, &related);
    for (uint32_t i = 0; i < related.count && has_fuel(ctx); i++) {
        Guard *guard = related.items[i]->guard;
        if (guard && guard != newest && is_implied(ctx, guard, newest, &related))
            facts_set(ctx, &guard->dropped_for, newest);
    }
}

static Expr *pinned_value(Context *ctx, Expr *size) {
    Range range = range_of(ctx, normalise(ctx, size));
    return range_is_point(range) ? expr_int(ctx, range.lo) : NULL;
}

/* Takes guards away for as long as the size stays fixed without them. Those left pin it, if the newest is
 * one. */
static bool explain_pin(Context *ctx, const Related *related, const Guard *newest, sv_pin *pin) {
    Expr *premises[MOST_RELATED];
    uint32_t count = related->count;
    for (uint32_t i = 0; i < count; i++)
        premises[count - 1 - i] = related->items[i]->expr;
    Expr *is_fixed = expr_binary(ctx, SV_EQ, pin->size, pin->value);
    const sv_guard_info **needed = NEW_ARRAY(ctx, const sv_guard_info *, count);
    bool needs_newest = false;
    pin->guards = (sv_guard_list){needed, 0};
    for (uint32_t i = 0; i < count; i++) {
        const Guard *guard = related->items[count - 1 - i]->guard;
        if (!guard)
            continue;
        premises[i] = NULL;
        if (poly_is(in_bare_view(ctx, is_fixed, premises, count), 1))
            continue;
        premises[i] = guard->info.condition;
        needed[pin->guards.count++] = &guard->info;
        needs_newest |= guard == newest;
    }
    return needs_newest;
}

static bool fixes_a_symbol(Context *ctx, Expr *condition) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, condition, &symbols);
    for (uint32_t i = 0; i < symbols.count; i++)
        if (pinned_value(ctx, symbols.items[i]))
            return true;
    return false;
}

void find_pins(Context *ctx, Guard *newest) {
    if (!fixes_a_symbol(ctx, newest->info.condition))
        return;
    Related related = {.count = 0};
    add_related(ctx, newest->info.condition, &related);
    Exprs facts = {0};
    for (uint32_t i = 0; i < related.count; i++) {
        VEC_PUSH(ctx, facts, related.items[i]->expr);
        add_related(ctx, related.items[i]->expr, &related);
    }
    Exprs sizes = {0};
    expr_collect_symbols(ctx, expr_node(ctx, SV_AND, facts.items, facts.count), &sizes);
    sv_pin *pins = NEW_ARRAY(ctx, sv_pin, sizes.count);
    newest->info.pins = pins;
    for (uint32_t i = 0; i < sizes.count && has_fuel(ctx); i++) {
        sv_pin pin = {sizes.items[i], pinned_value(ctx, sizes.items[i]), {NULL, 0}};
        if (pin.value && explain_pin(ctx, &related, newest, &pin))
            pins[newest->info.pin_count++] = pin;
    }
}
