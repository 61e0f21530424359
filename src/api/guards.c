/* Hints and guards. */
#include <string.h>

#include "api/boundary.h"
#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "engine/engine.h"
#include "syntax/print.h"

sv_status sv_set_origin(sv_context *ctx, const char *origin) {
    ENTER_STATUS(ctx);
    scopes_of(ctx)->origin = origin ? arena_string(ctx, origin, strlen(origin)) : NULL;
    return SV_OK;
}

sv_expr *sv_allocate_size(sv_context *ctx, int64_t example, bool duck) {
    ENTER(ctx, NULL);
    if (example < 0)
        fail(ctx, SV_ERROR_ARGUMENT, "a size cannot be negative");
    begin_work(ctx, 0);
    return allocate_size(ctx, num_from_int64(ctx, example), duck);
}

static int64_t hint_for(Context *ctx, Expr *expr, int64_t fallback) {
    begin_work(ctx, node_count_of(ctx, expr));
    Num value = num_from_int64(ctx, fallback);
    return checked_int64(ctx, value_at_hints(ctx, expr, fallback == SV_NONE ? NULL : &value));
}

sv_status sv_size_hints(sv_context *ctx, sv_expr *const *exprs, size_t count, int64_t fallback,
                        int64_t *hints) {
    ENTER_STATUS(ctx);
    check_list(ctx, exprs, count);
    if (count > 0)
        check_pointer(ctx, hints, "a place for the hints");
    for (size_t i = 0; i < count; i++)
        hints[i] = hint_for(ctx, exprs[i], fallback);
    return SV_OK;
}

sv_status sv_size_hint(sv_context *ctx, sv_expr *expr, int64_t fallback, int64_t *hint) {
    return sv_size_hints(ctx, &expr, 1, fallback, hint);
}

static void begin_question(Context *ctx, Expr *condition, const bool *answer) {
    begin_work(ctx, node_count_of(ctx, checked_condition(ctx, condition)));
    check_pointer(ctx, answer, "a place for the answer");
}

sv_status sv_guard(sv_context *ctx, sv_expr *condition, bool *truth) {
    ENTER_STATUS(ctx);
    begin_question(ctx, condition, truth);
    *truth = guard_condition(ctx, condition);
    return SV_OK;
}

sv_status sv_guard_or(sv_context *ctx, sv_expr *condition, bool fallback, bool *truth) {
    ENTER_STATUS(ctx);
    begin_question(ctx, condition, truth);
    *truth = guard_condition_or(ctx, condition, fallback);
    return SV_OK;
}

sv_status sv_maybe_guard(sv_context *ctx, sv_expr *condition, bool *holds) {
    ENTER_STATUS(ctx);
    begin_question(ctx, condition, holds);
    *holds = maybe_guard(ctx, condition);
    return SV_OK;
}

static _Noreturn void fail_at_hints(Context *ctx, Expr *condition) {
    fail_on(ctx, condition, SV_ERROR_CONTRADICTION, "`%.200s` is false at the hints",
            expr_string(ctx, condition));
}

sv_status sv_guard_true(sv_context *ctx, sv_expr *condition) {
    ENTER_STATUS(ctx);
    begin_work(ctx, node_count_of(ctx, checked_condition(ctx, condition)));
    Outcome outcome = weigh_condition(ctx, condition);
    if (outcome.kind != OUTCOME_NO_HINT && !outcome.truth)
        fail_at_hints(ctx, condition);
    guard_condition(ctx, condition);
    return SV_OK;
}

sv_status sv_assert_at_run_time(sv_context *ctx, sv_expr *condition) {
    ENTER_STATUS(ctx);
    begin_work(ctx, node_count_of(ctx, checked_condition(ctx, condition)));
    if (!has_only_sizes(ctx, condition))
        fail_on(ctx, condition, SV_ERROR_ARGUMENT,
                "an assertion is checked before the loops, so it can use only sizes");
    if (!first_without_hint(ctx, condition))
        check_hints(ctx);
    if (!first_without_hint(ctx, condition) && num_is(value_at_hints(ctx, condition, NULL), 0))
        fail_at_hints(ctx, condition);
    record_guard(ctx, condition, true);
    return SV_OK;
}

sv_status sv_guard_equals(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return sv_guard_true(ctx, sv_compare(ctx, a, SV_EQ, b));
}

sv_status sv_guard_lt(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return sv_guard_true(ctx, sv_compare(ctx, a, SV_LT, b));
}

sv_status sv_guard_leq(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return sv_guard_true(ctx, sv_compare(ctx, a, SV_LE, b));
}

/* The operand that stands in `relation` to the other. An order that is proved comes before one that is
 * guarded. */
static sv_expr *guard_extremum(sv_context *ctx, sv_expr *a, sv_kind relation, sv_expr *b) {
    ENTER(ctx, NULL);
    Expr *first_wins = expr_binary(ctx, relation, checked_number(ctx, a), checked_number(ctx, b));
    Expr *second_wins = expr_binary(ctx, relation, first_wins->operands[1], first_wins->operands[0]);
    begin_work(ctx, node_count_of(ctx, first_wins));
    Outcome second = weigh_condition(ctx, second_wins);
    if (second.kind == OUTCOME_PROVED && second.truth)
        return b;
    if (maybe_guard(ctx, first_wins))
        return a;
    return maybe_guard(ctx, second_wins) || !guard_condition(ctx, first_wins) ? b : a;
}

sv_expr *sv_guard_min(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return guard_extremum(ctx, a, SV_LE, b);
}

sv_expr *sv_guard_max(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return guard_extremum(ctx, a, SV_GE, b);
}

sv_status sv_guard_static_shape(sv_context *ctx, sv_expr *expr, int64_t *value) {
    sv_status status = sv_size_hint(ctx, expr, SV_NONE, value);
    return status == SV_OK ? sv_guard_equals(ctx, expr, sv_int(ctx, *value)) : status;
}

sv_status sv_maybe_guard_equals(sv_context *ctx, sv_expr *a, sv_expr *b, bool *holds) {
    return sv_maybe_guard(ctx, sv_compare(ctx, a, SV_EQ, b), holds);
}

sv_status sv_maybe_guard_lt(sv_context *ctx, sv_expr *a, sv_expr *b, bool *holds) {
    return sv_maybe_guard(ctx, sv_compare(ctx, a, SV_LT, b), holds);
}

sv_status sv_maybe_guard_leq(sv_context *ctx, sv_expr *a, sv_expr *b, bool *holds) {
    return sv_maybe_guard(ctx, sv_compare(ctx, a, SV_LE, b), holds);
}

sv_status sv_maybe_guard_multiple_of(sv_context *ctx, sv_expr *expr, sv_expr *divisor, bool *holds) {
    return sv_maybe_guard_equals(ctx, sv_mod(ctx, expr, divisor), sv_int(ctx, 0), holds);
}

static sv_expr *lists_are_equal(sv_context *ctx, sv_list a, sv_list b) {
    ENTER(ctx, NULL);
    check_list(ctx, a.items, a.count);
    check_list(ctx, b.items, b.count);
    if (a.count != b.count || a.count == 0)
        return expr_bool(ctx, a.count == b.count);
    uint32_t base = ctx->state.operands.count;
    for (size_t i = 0; i < a.count; i++)
        VEC_PUSH(ctx, ctx->state.operands,
                 expr_binary(ctx, SV_EQ, expr_as_number(ctx, a.items[i]), expr_as_number(ctx, b.items[i])));
    return expr_from_stack(ctx, SV_AND, base);
}

sv_status sv_maybe_guard_list_equals(sv_context *ctx, sv_list a, sv_list b, bool *holds) {
    return sv_maybe_guard(ctx, lists_are_equal(ctx, a, b), holds);
}

size_t sv_guard_mark(const sv_context *ctx) {
    return ctx ? latest_guard_number(ctx) : 0;
}

sv_status sv_guards(sv_context *ctx, size_t since, sv_guard_list *guards) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, guards, "a place for the guards");
    *guards = guards_since(ctx, since);
    return SV_OK;
}

sv_status sv_freeze_guards(sv_context *ctx, bool frozen) {
    ENTER_STATUS(ctx);
    guards_of(ctx)->is_frozen = frozen;
    return SV_OK;
}

void sv_set_speculation(sv_context *ctx, bool speculate) {
    if (ctx)
        ctx->options.speculate = speculate;
}

static bool holds_at_bindings(Context *ctx, Expr *condition) {
    Num truth;
    return expr_evaluate(ctx, condition, bound_value, NULL, &truth) && !num_is(truth, 0);
}

static const sv_guard_info *premise_failure(Context *ctx, Expr *condition, const char *origin) {
    sv_guard_info *info = NEW(ctx, sv_guard_info);
    *info = (sv_guard_info){.kind = SV_POSITIVE_GUARD,
                            .expr = expr_as_number(ctx, condition),
                            .condition = condition,
                            .origin = origin};
    return info;
}

static const sv_guard_info *broken_fact(Context *ctx, const Symbol *symbol) {
    for (const Mention *mention = symbol->mentions; mention; mention = mention->next) {
        Expr *fact = assumption_of(mention->premise);
        if (fact && is_bound(ctx, fact) && !holds_at_bindings(ctx, fact))
            return premise_failure(ctx, fact, NULL);
    }
    return NULL;
}

/* Guards leave out what the ranges and facts show, so new sizes must satisfy those too. */
static const sv_guard_info *broken_premise(Context *ctx, Expr *size) {
    const Symbol *symbol = size->symbol;
    const Declaration *declaration = symbol->declaration;
    if (!declaration || declaration->kind != SV_SIZE_SYMBOL)
        fail_on(ctx, size, SV_ERROR_ARGUMENT, "`%s` is not a size", symbol->name);
    bool is_low = num_less(symbol->value, declaration->range.lo);
    if (is_low || num_less(declaration->range.hi, symbol->value)) {
        Expr *end = expr_int(ctx, is_low ? declaration->range.lo : declaration->range.hi);
        return premise_failure(ctx, expr_binary(ctx, is_low ? SV_GE : SV_LE, size, end), declaration->origin);
    }
    return broken_fact(ctx, symbol);
}

/* A precomputed size takes the value of its definition. */
static void bind_precomputed(Context *ctx, sv_definitions precomputed) {
    for (size_t i = 0; i < precomputed.count; i++) {
        Symbol *symbol = precomputed.items[i].symbol->symbol;
        if (symbol->binding == ctx->state.binding)
            fail_on(ctx, symbol->expr, SV_ERROR_ARGUMENT, "`%s` is computed from the sizes", symbol->name);
        if (is_bound(ctx, symbol->definition) &&
            expr_evaluate(ctx, symbol->definition, bound_value, NULL, &symbol->value))
            symbol->binding = ctx->state.binding;
    }
}

static const sv_guard_info *first_failure(Context *ctx, const sv_binding *sizes, size_t count) {
    const sv_guard_info *failed = NULL;
    sv_definitions precomputed = precomputed_in_scope(ctx);
    bind_precomputed(ctx, precomputed);
    for (size_t i = 0; i < count && !failed; i++)
        failed = broken_premise(ctx, sizes[i].symbol);
    for (const Promise *promise = scopes_of(ctx)->newest_promise; promise && !failed;
         promise = promise->older)
        if (is_bound(ctx, promise->condition) && !holds_at_bindings(ctx, promise->condition))
            failed = premise_failure(ctx, promise->condition, promise->origin);
    for (size_t i = 0; i < precomputed.count && !failed; i++)
        if (is_bound(ctx, precomputed.items[i].symbol))
            failed = broken_fact(ctx, precomputed.items[i].symbol->symbol);
    for (const Guard *guard = failed ? NULL : guards_of(ctx)->newest; guard; guard = guard->older) {
        const sv_guard_info *info = &guard->info;
        if (!guard->dropped_for && (!info->is_assertion || is_bound(ctx, info->condition)) &&
            !holds_at_bindings(ctx, info->condition))
            failed = info;
    }
    return failed;
}

sv_status sv_check_guards(sv_context *ctx, const sv_binding *sizes, size_t count,
                          const sv_guard_info **failed) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, failed, "a place for the guard that fails");
    bind_values(ctx, sizes, count);
    *failed = first_failure(ctx, sizes, count);
    return SV_OK;
}
