/* Working with expressions, without the facts. */
#include "api/boundary.h"
#include "compiler/guards/guards.h"
#include "compiler/tensor/tensor.h"
#include "syntax/parse.h"
#include "syntax/print.h"

sv_status sv_cost_of(sv_context *ctx, sv_expr *const *exprs, size_t count, sv_cost *cost) {
    ENTER_STATUS(ctx);
    check_list(ctx, exprs, count);
    check_pointer(ctx, cost, "a place for the cost");
    *cost = expr_cost(ctx, exprs, count);
    return SV_OK;
}

sv_status sv_symbols_of(sv_context *ctx, sv_expr *expr, sv_list *symbols) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, symbols, "a place for the symbols");
    Exprs found = {0};
    expr_collect_symbols(ctx, checked(ctx, expr), &found);
    *symbols = list_of(found);
    return SV_OK;
}

static Expr *substitute_checked(Context *ctx, Expr *expr, Expr *const *from, Expr *const *to, size_t count) {
    check_list(ctx, from, count);
    check_list(ctx, to, count);
    Expr **replacements = NEW_ARRAY(ctx, Expr *, count);
    Expr **replaced = NEW_ARRAY(ctx, Expr *, count);
    for (size_t i = 0; i < count; i++) {
        replaced[i] = namesake_in(ctx, expr, checked_value(ctx, from[i]));
        replacements[i] =
            expr_is_condition(from[i]) ? checked_condition(ctx, to[i]) : checked_number(ctx, to[i]);
    }
    return expr_substitute(ctx, expr, replaced, replacements, count);
}

sv_expr *sv_substitute(sv_context *ctx, sv_expr *expr, sv_expr *const *from, sv_expr *const *to,
                       size_t count) {
    ENTER(ctx, NULL);
    return substitute_checked(ctx, checked(ctx, expr), from, to, count);
}

sv_expr *sv_expand_definitions(sv_context *ctx, sv_expr *expr) {
    ENTER(ctx, NULL);
    return expand_definitions(ctx, checked(ctx, expr));
}

sv_status sv_evaluate(sv_context *ctx, sv_expr *expr, const sv_binding *bindings, size_t count,
                      int64_t *value) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, value, "a place for the value");
    Num exact;
    bind_values(ctx, bindings, count);
    if (!expr_evaluate(ctx, checked(ctx, expr), bound_value, NULL, &exact))
        fail_on(ctx, expr, SV_ERROR_DIVISION, "division by zero, or another operation with no value");
    *value = checked_int64(ctx, exact);
    return SV_OK;
}

sv_status sv_set_source_language(sv_context *ctx, sv_language language) {
    ENTER_STATUS(ctx);
    if ((unsigned)language > SV_HALIDE)
        fail(ctx, SV_ERROR_ARGUMENT, "%d is not an sv_language", (int)language);
    ctx->source_language = language;
    return SV_OK;
}

static Expr *meaning_of_name(Context *ctx, const char *name, size_t length) {
    Expr *symbol = expr_symbol(ctx, name, length);
    return symbol->symbol->alias ? symbol->symbol->alias : symbol;
}

/* A table gives a value, and a tensor an offset. */
static Expr *read_indexed(Context *ctx, const char *text, size_t start, size_t length, const sv_list *index) {
    const Symbol *symbol = symbol_find(ctx, text + start, length);
    if (symbol && symbol->alias && !index)
        return NULL;
    if (symbol && symbol->formula)
        fail_at(ctx, start, SV_ERROR_SYNTAX, "`%.60s` has parameters; write `%.60s(...)`", symbol->name,
                symbol->name);
    if (!symbol || !table_of(symbol->expr))
        return read_tensor_use(ctx, text, start, length, index);
    if (!index || index->count != 1)
        fail_at(ctx, start, SV_ERROR_SYNTAX, "`%.60s` is a table; write `%.60s[INDEX]` for a value in it",
                symbol->name, symbol->name);
    return expr_binary(ctx, SV_LOOKUP, symbol->expr, index->items[0]);
}

static bool is_declared_as(const Expr *symbol, sv_symbol_kind kind) {
    return symbol->symbol->declaration && symbol->symbol->declaration->kind == kind;
}

/* A text without loop variables may become a guard or an extent, which must hold where no loop runs too. */
static bool facts_prove(Context *ctx, Expr *condition) {
    Scopes *scopes = scopes_of(ctx);
    bool is_within_work = scopes->rewinds_on_failure;
    Checkpoint at_entry = scopes->at_entry;
    begin_query(ctx, condition);
    if (is_within_work)
        scopes->at_entry = at_entry;
    if (!has_loop_variable(ctx, condition))
        leave_loops(ctx);
    rely_on_guards(ctx, latest_guard_number(ctx));
    return holds(ctx, condition, FOR_A_COMPILER);
}

static ParseOptions user_syntax(const Context *ctx) {
    return (ParseOptions){.language = ctx->source_language,
                          .name = meaning_of_name,
                          .tensor = read_indexed,
                          .proves = facts_prove,
                          .is_declared_as = is_declared_as};
}

Expr *parse_users_text(Context *ctx, const char *text) {
    ParseOptions options = user_syntax(ctx);
    return parse_expr(ctx, text, &options);
}

sv_expr *sv_parse(sv_context *ctx, const char *text) {
    ENTER(ctx, NULL);
    check_pointer(ctx, text, "text");
    return parse_users_text(ctx, text);
}

sv_status sv_parse_list(sv_context *ctx, const char *text, sv_list *exprs) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, text, "text");
    check_pointer(ctx, exprs, "a place for the expressions");
    Exprs parsed = {0};
    ParseOptions options = user_syntax(ctx);
    parse_list(ctx, text, &options, &parsed);
    *exprs = list_of(parsed);
    return SV_OK;
}

size_t sv_locate(sv_context *ctx, const char *text, const sv_expr *part) {
    if (!text || !part)
        return 0;
    ENTER(ctx, 0);
    size_t offset = 0;
    Exprs parsed = {0};
    ParseOptions options = user_syntax(ctx);
    options.sought = part;
    options.offset = &offset;
    parse_list(ctx, text, &options, &parsed);
    return offset;
}

const char *sv_print(sv_context *ctx, sv_expr *expr) {
    ENTER(ctx, NULL);
    return expr_string(ctx, checked_one_nest(ctx, checked(ctx, expr)));
}
