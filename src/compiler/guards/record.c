/* The list of guards. */
#include "compiler/guards/guards.h"
#include "core/walk.h"
#include "engine/engine.h"
#include "syntax/print.h"

static void classify_as_truth(Context *ctx, sv_guard_info *info) {
    info->kind = SV_POSITIVE_GUARD;
    info->expr = expr_as_number(ctx, info->condition);
}

/* Every condition is e == 0 or e > 0 for some e. */
static void classify(Context *ctx, Poly *normal, sv_guard_info *info) {
    const Atom *atom = poly_as_atom(normal);
    if (atom->kind == ATOM_AND || atom->kind == ATOM_OR) {
        classify_as_truth(ctx, info);
        return;
    }
    info->kind = atom->kind == ATOM_EQ ? SV_ZERO_GUARD : SV_POSITIVE_GUARD;
    info->expr = write_number(ctx, poly_shift(ctx, operand(atom, 0), NUM(atom->kind == ATOM_GE)));
    if (atom->kind == ATOM_NE)
        info->expr = expr_unary(ctx, SV_ABS, info->expr);
    Reach reach = reach_of(ctx, &info->condition, 1);
    if (first_without_hint(ctx, info->expr) != first_without_hint(ctx, info->condition) ||
        !is_within_reach(ctx, &reach, info->expr, false))
        classify_as_truth(ctx, info);
}

static void carry_over(void *fresh, const void *old) {
    const Guards *was = old;
    *(Guards *)fresh =
        (Guards){NULL, {0}, was->is_frozen, was->allocated_sizes, was->number_at_pop, was->relied_on};
}

static const Part guards_part = {sizeof(Guards), carry_over};

Guards *guards_of(Context *ctx) {
    return state_of(ctx, &guards_part);
}

size_t latest_guard_number(const Context *ctx) {
    const Guards *guards = state_if_any(ctx, &guards_part);
    if (!guards)
        return 0;
    size_t newest = guards->newest ? guards->newest->number : 0;
    return newest > guards->number_at_pop ? newest : guards->number_at_pop;
}

void rely_on_guards(Context *ctx, size_t number) {
    if (number && number > guards_of(ctx)->relied_on)
        guards_of(ctx)->relied_on = number;
}

static void restate_guard(Context *ctx, const Record *record);

/* The guard is a fact already. */
static void list_guard(Context *ctx, Guard *guard) {
    guard->older = guards_of(ctx)->newest;
    facts_set(ctx, &guards_of(ctx)->newest, guard);
    scopes_record(ctx, (Record){.restate = restate_guard, .data = guard, .is_lasting = true});
    /* An assertion is checked later than a guard, so it cannot stand in for one. */
    if (!guard->info.is_assertion)
        drop_implied_guards(ctx, guard);
    find_pins(ctx, guard);
}

static void restate_guard(Context *ctx, const Record *record) {
    const Guard *old = record->data;
    Guard *guard = NEW(ctx, Guard);
    guard->number = old->number;
    guard->asked = expr_import(ctx, old->asked);
    guard->info = (sv_guard_info){.kind = old->info.kind,
                                  .expr = expr_import(ctx, old->info.expr),
                                  .condition = expr_import(ctx, old->info.condition),
                                  .origin = string_import(ctx, old->info.origin),
                                  .is_assertion = old->info.is_assertion};
    sv_guard_info *info = &guard->info;
    bool has_lost_a_size = !has_only_sizes(ctx, info->condition);
    if (has_lost_a_size && !has_only_sizes(ctx, guard->asked))
        return;
    info->condition = has_lost_a_size ? guard->asked : info->condition;
    if (has_lost_a_size || !has_only_sizes(ctx, info->expr))
        classify_as_truth(ctx, info);
    state_premise(ctx, (Premise){info->condition, PREMISE_GUARD, guard});
    assume_again(ctx, info->condition);
    list_guard(ctx, guard);
}

static void append(Context *ctx, Expr *condition, Poly *normal, Expr *asked, bool is_assertion) {
    if (guards_of(ctx)->is_frozen && !is_assertion)
        fail_on(ctx, condition, SV_ERROR_FROZEN, "the guards are frozen, and this needs the guard `%.200s`",
                expr_string(ctx, condition));
    Guard *guard = NEW(ctx, Guard);
    guard->info = (sv_guard_info){
        .condition = condition, .origin = scopes_of(ctx)->origin, .is_assertion = is_assertion};
    guard->asked = asked;
    guard->number = latest_guard_number(ctx) + 1;
    classify(ctx, normal, &guard->info);
    state_premise(ctx, (Premise){condition, PREMISE_GUARD, guard});
    if (!assume_expr(ctx, condition))
        fail_on(ctx, condition, SV_ERROR_CONTRADICTION, "`%.200s` contradicts the facts%s",
                expr_string(ctx, condition), is_assertion ? "" : ", which the hints must satisfy");
    list_guard(ctx, guard);
}

/* A guard is computed too, so where its lowest terms are too wide it stays closer to the condition. */
static Expr *guard_for(Context *ctx, Expr *condition, bool is_assertion) {
    Expr *lowest = lowest_terms(ctx, condition);
    Reach reach = reach_of(ctx, &condition, 1);
    if (lowest != condition && !is_within_reach(ctx, &reach, lowest, true))
        lowest = simplify(ctx, condition);
    /* The facts may lead from sizes with hints to one without. */
    return is_assertion || !first_without_hint(ctx, lowest) ? lowest : condition;
}

static void record_where_defined(Context *ctx, Expr *asked, bool is_assertion) {
    leave_loops(ctx);
    Expr *condition = guard_for(ctx, asked, is_assertion);
    if (condition->kind == SV_FALSE)
        fail_on(ctx, asked, SV_ERROR_CONTRADICTION, "`%.200s` is false at every point allowed so far",
                expr_string(ctx, asked));
    for (uint32_t i = 0; i < (condition->kind == SV_AND ? condition->count : 1); i++) {
        Expr *part = condition->kind == SV_AND ? condition->operands[i] : condition;
        Poly *normal = normalise(ctx, part);
        if (poly_is(normal, 0))
            fail_on(ctx, part, SV_ERROR_CONTRADICTION, "`%.200s` contradicts the facts",
                    expr_string(ctx, part));
        /* One that was asked whole has been weighed already. */
        if (!poly_is(normal, 1) && (condition == part || !holds(ctx, part, FOR_A_COMPILER)))
            append(ctx, part, normal, asked, is_assertion);
    }
}

/* An assertion also says that it has a value, which its lowest terms may no longer say. Where that takes many
 * words, it is kept as it was asked. */
void record_guard(Context *ctx, Expr *asked, bool is_assertion) {
    Expr *defined = is_assertion ? definedness_of(ctx, asked) : NULL;
    leave_loops(ctx);
    if (defined && defined->size > LARGEST_CASE && normalise(ctx, asked)->count) {
        append(ctx, asked, normalise(ctx, asked), asked, true);
        return;
    }
    record_where_defined(ctx, asked, is_assertion);
    if (defined && !holds(ctx, defined, FOR_A_COMPILER))
        record_where_defined(ctx, defined, true);
}

sv_guard_list guards_since(Context *ctx, size_t since) {
    size_t count = 0;
    for (const Guard *guard = guards_of(ctx)->newest; guard && guard->number > since; guard = guard->older)
        count += !guard->dropped_for;
    const sv_guard_info **items = NEW_ARRAY(ctx, const sv_guard_info *, count);
    size_t slot = count;
    for (const Guard *guard = guards_of(ctx)->newest; guard && slot > 0; guard = guard->older)
        if (!guard->dropped_for)
            items[--slot] = &guard->info;
    return (sv_guard_list){items, count};
}
