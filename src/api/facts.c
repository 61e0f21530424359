/* Declarations, facts and scopes. */
#include <string.h>

#include "api/boundary.h"
#include "compiler/claims/claims.h"
#include "compiler/guards/guards.h"
#include "compiler/tensor/tensor.h"
#include "engine/engine.h"
#include "syntax/print.h"

sv_optional sv_given(sv_expr *value) {
    return (sv_optional){true, value};
}

static sv_optional given_unless_null(Expr *value) {
    return (sv_optional){value != NULL, value};
}

static bool is_given(sv_optional literal) {
    return literal.is_given || literal.value;
}

static Num literal_or(Context *ctx, sv_optional literal, Num absent, const char *what) {
    if (is_given(literal) && checked(ctx, literal.value)->kind != SV_INT)
        fail_on(ctx, literal.value, SV_ERROR_ARGUMENT, "%s must be an integer literal", what);
    return is_given(literal) ? literal.value->value : absent;
}

static const char *origin_of(Context *ctx, const sv_declaration *given) {
    return given->origin ? string_import(ctx, given->origin) : scopes_of(ctx)->origin;
}

static Declaration checked_declaration(Context *ctx, const char *name, const sv_declaration *given) {
    if (given->length || given->is_sorted || given->is_distinct)
        fail(ctx, SV_ERROR_ARGUMENT, "only a table has a length, or is sorted or distinct");
    bool is_loop = given->kind == SV_LOOP_SYMBOL;
    if (given->kind != SV_SIZE_SYMBOL && given->kind != SV_INT_SYMBOL && !is_loop)
        fail(ctx, SV_ERROR_ARGUMENT, "%d is not a kind of symbol", (int)given->kind);
    if (is_loop ? is_given(given->least) || is_given(given->most) : given->extent != NULL)
        fail(ctx, SV_ERROR_ARGUMENT, "a loop variable has an extent, and any other symbol a range");
    if (is_given(given->example) && given->kind != SV_SIZE_SYMBOL)
        fail(ctx, SV_ERROR_ARGUMENT, "only a size can have a hint");
    Declaration declaration = {
        .kind = given->kind,
        .range = {literal_or(ctx, given->least, given->kind == SV_INT_SYMBOL ? NUM_MINUS_INFINITY : NUM(0),
                             "the end of a range"),
                  literal_or(ctx, given->most, NUM_INFINITY, "the end of a range")},
        .has_hint = is_given(given->example),
        .hint = literal_or(ctx, given->example, NUM(0), "a hint"),
        .extent = is_loop ? checked_number(ctx, given->extent) : NULL,
        .origin = origin_of(ctx, given),
    };
    if (range_is_empty(declaration.range))
        fail_on(ctx, (is_given(given->least) ? given->least : given->most).value, SV_ERROR_CONTRADICTION,
                "the range of `%s` is empty", name);
    if (is_given(given->example) &&
        range_is_empty(range_intersect(declaration.range, (Range){declaration.hint, declaration.hint})))
        fail_on(ctx, given->example.value, SV_ERROR_CONTRADICTION, "the hint %s is outside the range of `%s`",
                expr_string(ctx, given->example.value), name);
    return declaration;
}

static void declare_given_table(Context *ctx, Expr *symbol, const sv_declaration *given) {
    if (given->extent || is_given(given->example))
        fail(ctx, SV_ERROR_ARGUMENT, "a table has a length, and no extent or hint");
    TableShape *table = NEW(ctx, TableShape);
    *table = (TableShape){.length = expand_definitions(ctx, checked_number(ctx, given->length)),
                          .is_sorted = given->is_sorted,
                          .is_distinct = given->is_distinct};
    for (int side = 0; side < 2; side++) {
        sv_optional end = side ? given->most : given->least;
        table->ends[side] = is_given(end) ? expand_definitions(ctx, checked_number(ctx, end.value)) : NULL;
    }
    begin_work(ctx, node_count_of(ctx, table->length));
    declare_table(
        ctx, symbol,
        &(Declaration){.kind = SV_TABLE_SYMBOL, .range = RANGE_ALL, .origin = origin_of(ctx, given)}, table);
}

static Expr *declare(Context *ctx, const char *name, const sv_declaration *given) {
    Expr *symbol = symbol_named(ctx, name);
    check_pointer(ctx, given, "a declaration");
    CHECK_SPARE(ctx, given);
    if (tensor_named(ctx, name, strlen(name)))
        fail_on(ctx, symbol, SV_ERROR_ARGUMENT, "`%s` is already the name of a tensor", name);
    if (given->kind == SV_TABLE_SYMBOL) {
        declare_given_table(ctx, symbol, given);
        return symbol;
    }
    Declaration declaration = checked_declaration(ctx, name, given);
    begin_work(ctx, declaration.extent ? declaration.extent->size : 0);
    if (declaration.extent)
        check_reads_of_extent(ctx, declaration.extent);
    scopes_declare(ctx, symbol, &declaration);
    return symbol;
}

sv_expr *sv_declare(sv_context *ctx, const char *name, const sv_declaration *declaration) {
    ENTER(ctx, NULL);
    return declare(ctx, name, declaration);
}

static sv_optional optional_int(Context *ctx, int64_t value) {
    return given_unless_null(value == SV_NONE ? NULL : expr_int(ctx, num_from_int64(ctx, value)));
}

static sv_expr *declare_in_range(sv_context *ctx, const char *name, sv_symbol_kind kind, int64_t hint,
                                 int64_t lo, int64_t hi) {
    ENTER(ctx, NULL);
    /* A size with no `least` would start at 0. */
    sv_optional least =
        kind == SV_SIZE_SYMBOL ? sv_given(expr_int(ctx, num_from_int64(ctx, lo))) : optional_int(ctx, lo);
    return declare(
        ctx, name,
        &(sv_declaration){
            .kind = kind, .least = least, .most = optional_int(ctx, hi), .example = optional_int(ctx, hint)});
}

sv_expr *sv_declare_size(sv_context *ctx, const char *name, int64_t hint, int64_t lo, int64_t hi) {
    return declare_in_range(ctx, name, SV_SIZE_SYMBOL, hint, lo, hi);
}

sv_expr *sv_declare_int(sv_context *ctx, const char *name, int64_t lo, int64_t hi) {
    return declare_in_range(ctx, name, SV_INT_SYMBOL, SV_NONE, lo, hi);
}

sv_expr *sv_declare_var(sv_context *ctx, const char *name, sv_expr *extent) {
    return sv_declare(ctx, name, &(sv_declaration){.kind = SV_LOOP_SYMBOL, .extent = extent});
}

sv_status sv_declaration_of(sv_context *ctx, sv_expr *symbol, sv_declaration *declaration) {
    ENTER_STATUS(ctx);
    const Declaration *known = checked_symbol(ctx, symbol)->symbol->declaration;
    check_pointer(ctx, declaration, "a place for the declaration");
    *declaration = (sv_declaration){.kind = SV_INT_SYMBOL};
    if (known && known->table)
        *declaration = (sv_declaration){.kind = SV_TABLE_SYMBOL,
                                        .least = given_unless_null(known->table->ends[0]),
                                        .most = given_unless_null(known->table->ends[1]),
                                        .origin = known->origin,
                                        .length = known->table->length,
                                        .is_sorted = known->table->is_sorted,
                                        .is_distinct = known->table->is_distinct};
    else if (known)
        *declaration = (sv_declaration){
            .kind = known->kind,
            .least = given_unless_null(known->extent ? NULL : end_of_range(ctx, known->range.lo)),
            .most = given_unless_null(end_of_range(ctx, known->range.hi)),
            .example = given_unless_null(known->has_hint ? expr_int(ctx, known->hint) : NULL),
            .extent = known->extent,
            .origin = known->origin};
    return SV_OK;
}

sv_status sv_premises(sv_context *ctx, sv_list *premises) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, premises, "a place for the premises");
    const Premises *stated = &scopes_of(ctx)->stated;
    Exprs copy = {0};
    for (uint32_t i = 0; i < stated->count; i++)
        VEC_PUSH(ctx, copy, stated->items[i].expr);
    *premises = list_of(copy);
    return SV_OK;
}

sv_status sv_assume(sv_context *ctx, sv_expr *condition) {
    ENTER_STATUS(ctx);
    begin_work(ctx, node_count_of(ctx, checked_condition(ctx, condition)));
    assume_consistent(ctx, condition);
    return SV_OK;
}

sv_status sv_mask(sv_context *ctx, sv_expr *condition) {
    ENTER_STATUS(ctx);
    begin_work(ctx, node_count_of(ctx, checked_condition(ctx, condition)));
    scopes_mask(ctx, condition);
    return SV_OK;
}

sv_status sv_push(sv_context *ctx) {
    ENTER_STATUS(ctx);
    scopes_push(ctx);
    return SV_OK;
}

static sv_status close_scope(sv_context *ctx, bool keeps_lasting) {
    ENTER_STATUS(ctx);
    size_t guards = latest_guard_number(ctx);
    scopes_pop(ctx, keeps_lasting);
    if (guards)
        guards_of(ctx)->number_at_pop = guards;
    return SV_OK;
}

sv_status sv_pop(sv_context *ctx) {
    return close_scope(ctx, true);
}

sv_status sv_rollback(sv_context *ctx) {
    return close_scope(ctx, false);
}

size_t sv_scope_depth(const sv_context *ctx) {
    return ctx && scopes_of(ctx) ? scopes_of(ctx)->pushed.count : 0;
}
