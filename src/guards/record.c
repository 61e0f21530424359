/* The list of guards. */
#include "guards/guards.h"
#include "rewrite/rewrite.h"
#include "rewrite/scopes.h"
#include "rewrite/write.h"
#include "text/print.h"

/* Every condition is e == 0 or e > 0 for some e. */
static void classify(Context *ctx, Expr *condition, Poly *normal, sv_guard_info *info) {
    const Atom *atom = poly_as_atom(normal);
    info->kind = atom->kind == ATOM_EQ ? SV_ZERO_GUARD : SV_POSITIVE_GUARD;
    if (atom->kind == ATOM_OR ||
        first_without_hint(ctx, write_condition(ctx, normal)) != first_without_hint(ctx, condition)) {
        info->kind = SV_POSITIVE_GUARD;
        info->expr = expr_as_number(ctx, condition);
    } else if (atom->kind == ATOM_NE) {
        info->expr = expr_unary(ctx, SV_ABS, write_number(ctx, operand(atom, 0)));
    } else {
        info->expr = write_number(ctx, poly_shift(ctx, operand(atom, 0), NUM(atom->kind == ATOM_GE)));
    }
}

static void append(Context *ctx, Expr *condition, Poly *normal, bool is_assertion) {
    if (ctx->state.is_frozen && !is_assertion)
        fail_on(ctx, condition, SV_ERROR_FROZEN, "the guards are frozen, and this needs the guard `%.200s`",
                expr_string(ctx, condition));
    const Guard *older = ctx->state.newest_guard;
    Guard *guard = NEW(ctx, Guard);
    guard->info =
        (sv_guard_info){.condition = condition, .origin = ctx->state.origin, .is_assertion = is_assertion};
    guard->older = older;
    guard->number = older ? older->number + 1 : 1;
    classify(ctx, condition, normal, &guard->info);
    mention_symbols(ctx, condition, condition, guard);
    if (!assume_expr(ctx, condition))
        fail_on(ctx, condition, SV_ERROR_CONTRADICTION, "`%.200s` contradicts the facts%s",
                expr_string(ctx, condition), is_assertion ? "" : ", which the hints must satisfy");
    facts_set(ctx, &ctx->state.newest_guard, guard);
    /* An assertion is checked later than a guard, so it cannot stand in for one. */
    if (!is_assertion)
        drop_implied_guards(ctx, guard);
    find_pins(ctx, guard);
}

void record_guard(Context *ctx, Expr *condition, bool is_assertion) {
    leave_loops(ctx);
    Expr *lowest = lowest_terms(ctx, condition);
    if (lowest->kind == SV_TRUE)
        return;
    if (lowest->kind == SV_FALSE)
        fail_on(ctx, condition, SV_ERROR_CONTRADICTION, "`%.200s` is false at every point allowed so far",
                expr_string(ctx, condition));
    if (is_assertion || !first_without_hint(ctx, lowest))
        condition = lowest;
    for (uint32_t i = 0; i < (condition->kind == SV_AND ? condition->count : 1); i++) {
        Expr *part = condition->kind == SV_AND ? condition->operands[i] : condition;
        Poly *normal = normalise(ctx, part);
        if (poly_is(normal, 0))
            fail_on(ctx, part, SV_ERROR_CONTRADICTION, "`%.200s` contradicts the facts",
                    expr_string(ctx, part));
        if (!poly_is(normal, 1))
            append(ctx, part, normal, is_assertion);
    }
}

sv_guard_list guards_since(Context *ctx, size_t since) {
    size_t count = 0;
    for (const Guard *guard = ctx->state.newest_guard; guard && guard->number > since; guard = guard->older)
        count += !guard->dropped_for;
    const sv_guard_info **items = NEW_ARRAY(ctx, const sv_guard_info *, count);
    size_t slot = count;
    for (const Guard *guard = ctx->state.newest_guard; guard && slot > 0; guard = guard->older)
        if (!guard->dropped_for)
            items[--slot] = &guard->info;
    return (sv_guard_list){items, count};
}
