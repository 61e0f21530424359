/* Contexts, errors and the boundary. */
#include <string.h>

#include "api/boundary.h"
#include "engine/engine.h"
#include "syntax/parse.h"

/* The fuel is granted once more for each so many distinct nodes of the input, up to a limit. */
enum { NODES_FOR_MORE_FUEL = 300 };

const char *sv_version(void) {
    return SV_VERSION;
}

static bool is_unused(const uint64_t *spare, size_t count) {
    while (spare && count > 0 && spare[count - 1] == 0)
        count--;
    return !spare || count == 0;
}

sv_context *sv_create(const sv_options *options) {
    return is_unused(options ? options->spare : NULL, COUNT_OF(options->spare))
               ? context_create(options, sizeof(Engine))
               : NULL;
}

void sv_destroy(sv_context *ctx) {
    if (ctx)
        context_destroy(ctx);
}

void sv_reset(sv_context *ctx) {
    if (ctx)
        context_clear(ctx);
}

const sv_error *sv_last_error(const sv_context *ctx) {
    static const sv_error no_context = {.status = SV_ERROR_ARGUMENT, .message = "there is no context"};
    if (!ctx)
        return &no_context;
    ((Context *)ctx)->has_open_chain = false;
    return &ctx->error;
}

bool sv_ran_out_of_fuel(const sv_context *ctx) {
    return ctx && scopes_of(ctx) && (!has_fuel(ctx) || ctx->is_held_back);
}

void sv_cancel(sv_context *ctx) {
    if (ctx)
        ctx->halts |= HALT_CANCELLED;
}

void sv_resume(sv_context *ctx) {
    if (!ctx)
        return;
    ctx->has_spent_a_share |= is_halted(ctx);
    ctx->halts &= ~HALT_CANCELLED;
}

void sv_thread_cleanup(void) {
    flint_release_thread();
}

void recover(Context *ctx) {
    Engine *engine = engine_of(ctx);
    ctx->state.operands.count = engine->terms.count = engine->values.count = engine->visited.count = 0;
    engine->rewrite_depth = engine->retry_depth = 0;
    if (engine->scopes && engine->scopes->rewinds_on_failure)
        scopes_rewind(ctx, engine->scopes->at_entry);
}

void begin_work(Context *ctx, size_t size) {
    /* What the last call cached after its fuel ran out is right, but may be weak. */
    if (!has_fuel(ctx) || ctx->has_spent_a_share)
        scopes_touch(ctx);
    size_t grants = 1 + size / NODES_FOR_MORE_FUEL;
    ctx->fuel = ctx->options.fuel * (int64_t)(grants < SV_MOST_GRANTS ? grants : SV_MOST_GRANTS);
    ctx->has_spent_a_share = ctx->is_held_back = false;
    if (is_halted(ctx))
        ctx->halts &= ~HALT_LOW_MEMORY;
    scopes_of(ctx)->at_entry = scopes_checkpoint(ctx);
    scopes_of(ctx)->rewinds_on_failure = true;
}

void begin_claim(Context *ctx, Expr *input) {
    begin_query(ctx, input);
    ctx->fuel = SV_CLAIM_GRANTS * ctx->options.fuel;
}

static void restate(Context *ctx, Record record) {
    begin_work(ctx, record.subject ? node_count_of(ctx, record.subject) : 0);
    record.restate(ctx, &record);
    scopes_of(ctx)->rewinds_on_failure = false;
}

void adopt_orphans(Context *ctx) {
    for (Records *orphans = &scopes_of(ctx)->orphans; orphans->count > 0; orphans->count--)
        restate(ctx, orphans->items[orphans->count - 1]);
}

static sv_status rebuild(Context *ctx, const State *old, const Scopes *scopes) {
    ENTER_STATUS(ctx);
    carry_over_parts(ctx, old);
    ctx->state.import = fresh_stamp(ctx);
    for (uint32_t i = 0; i < scopes->records.count; i++)
        restate(ctx, scopes->records.items[i]);
    for (uint32_t i = scopes->orphans.count; i-- > 0;)
        restate(ctx, scopes->orphans.items[i]);
    scopes_of(ctx)->origin = string_import(ctx, scopes->origin);
    return SV_OK;
}

sv_status sv_compact(sv_context *ctx) {
    if (!ctx || !scopes_of(ctx))
        return ctx ? SV_OK : SV_ERROR_ARGUMENT;
    Context old;
    Engine old_engine = *engine_of(ctx);
    context_set_aside(ctx, &old);
    *engine_of(ctx) = (Engine){0};
    sv_status status = rebuild(ctx, &old.state, old_engine.scopes);
    context_settle(ctx, &old, status != SV_OK);
    ctx->error.culprit = NULL;
    if (status != SV_OK)
        *engine_of(ctx) = old_engine;
    return status;
}

uint64_t sv_work_done(const sv_context *ctx) {
    return ctx ? ctx->work_done : 0;
}

size_t sv_bytes_held(const sv_context *ctx) {
    return ctx ? ctx->bytes_held : 0;
}

void begin_query(Context *ctx, Expr *input) {
    if (input->has_local)
        checked_one_nest(ctx, input);
    begin_work(ctx, input->size + (size_t)scopes_of(ctx)->inner.count - scopes_of(ctx)->entered);
    enter_loops(ctx);
}

void check_spare(Context *ctx, const uint64_t *spare, size_t count) {
    if (!is_unused(spare, count))
        fail(ctx, SV_ERROR_ARGUMENT, "the options are of a later version than %s, or did not start as zeros",
             SV_VERSION);
}

void check_result(Context *ctx, const void *result, const char *what) {
    if (!result && ctx->is_in_chain)
        fail_again(ctx);
    check_pointer(ctx, result, what);
}

Expr *checked(Context *ctx, Expr *expr) {
    check_result(ctx, expr, "an expression");
    if (!expr_is_own(ctx, expr))
        fail(ctx, SV_ERROR_ARGUMENT, "the expression belongs to another context");
    return expr;
}

Expr *checked_value(Context *ctx, Expr *expr) {
    if (table_of(checked(ctx, expr)))
        fail_on(ctx, expr, SV_ERROR_ARGUMENT, "`%.60s` is a table, and no number", expr->symbol->name);
    return expr;
}

Expr *checked_number(Context *ctx, Expr *expr) {
    return expr_as_number(ctx, checked_value(ctx, expr));
}

Expr *checked_condition(Context *ctx, Expr *expr) {
    if (!expr_is_condition(checked(ctx, expr)))
        fail_on(ctx, expr, SV_ERROR_ARGUMENT, "expected a condition, such as `n > 0`, but this is a number");
    return expr;
}

Expr *checked_symbol(Context *ctx, Expr *expr) {
    if (checked(ctx, expr)->kind != SV_SYMBOL)
        fail_on(ctx, expr, SV_ERROR_ARGUMENT, "expected a symbol");
    return expr;
}

Expr *symbol_named(Context *ctx, const char *name) {
    check_pointer(ctx, name, "a name");
    if (!is_symbol_name(name) && !is_symbol_name(name = symbol_spelling(ctx, name)))
        fail(ctx, SV_ERROR_ARGUMENT, "`%.100s` cannot be the name of a symbol", name);
    return expr_symbol(ctx, name, strlen(name));
}

void check_list(Context *ctx, sv_expr *const *exprs, size_t count) {
    if (count > 0)
        check_pointer(ctx, exprs, "a list of expressions");
    for (size_t i = 0; i < count; i++)
        checked(ctx, exprs[i]);
}

int64_t checked_int64(Context *ctx, Num value) {
    int64_t narrow;
    if (!num_to_int64(value, &narrow))
        fail(ctx, SV_ERROR_LIMIT, "the value does not fit in 64 bits");
    return narrow;
}

void bind_values(Context *ctx, const sv_binding *bindings, size_t count) {
    if (count > 0)
        check_pointer(ctx, bindings, "bindings");
    ctx->state.binding = fresh_stamp(ctx);
    for (size_t i = 0; i < count; i++) {
        Symbol *symbol = checked_symbol(ctx, checked_value(ctx, bindings[i].symbol))->symbol;
        symbol->value = num_from_int64(ctx, bindings[i].value);
        symbol->binding = ctx->state.binding;
    }
}

Num bound_value(Context *ctx, Expr *symbol, const void *unused) {
    (void)unused;
    if (symbol->symbol->binding != ctx->state.binding && symbol->has_local)
        symbol = symbol->symbol->namesake;
    if (symbol->symbol->binding != ctx->state.binding)
        fail_on(ctx, symbol, SV_ERROR_ARGUMENT, "no value is given for `%s`", symbol->symbol->name);
    return symbol->symbol->value;
}

static bool has_value(const Context *ctx, const Expr *symbol) {
    return symbol->symbol->binding == ctx->state.binding;
}

bool is_bound(Context *ctx, Expr *expr) {
    return !expr_find_symbol_failing(ctx, expr, has_value);
}
