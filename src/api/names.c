/* Names for expressions. */
#include <string.h>

#include "api/boundary.h"
#include "compiler/claims/claims.h"
#include "compiler/tensor/tensor.h"
#include "core/text.h"
#include "syntax/characters.h"
#include "syntax/lanes.h"

/* An arange is known by its spelling, so its length must keep its meaning. */
static bool is_length_of_a_lane(Context *ctx, const char *name) {
    const Exprs *loops = &scopes_of(ctx)->loops;
    for (uint32_t i = 0; i < loops->count; i++) {
        Lane lane = lane_at(loops->items[i]->symbol->name);
        if (lane.function && !lane_is_scalar(&lane) && is_word(lane.word, lane.word_length, name))
            return true;
    }
    return false;
}

static Expr *free_name(Context *ctx, const char *name) {
    Expr *symbol = symbol_named(ctx, name);
    if (symbol->symbol->declaration || tensor_named(ctx, name, strlen(name)))
        fail_on(ctx, symbol, SV_ERROR_ARGUMENT, "`%s` is already declared", name);
    if (symbol->symbol->mentions || (symbol->symbol->alias && is_length_of_a_lane(ctx, name)))
        fail_on(ctx, symbol, SV_ERROR_ARGUMENT, "`%s` is defined after a fact or an extent has used it",
                name);
    return symbol;
}

static bool is_unnamed(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return symbol->has_local || !symbol->symbol->alias || symbol->symbol->declaration;
}

sv_expr *sv_let(sv_context *ctx, const char *name, sv_expr *value) {
    ENTER(ctx, NULL);
    begin_work(ctx, node_count_of(ctx, checked_value(ctx, value)));
    Expr *symbol = free_name(ctx, name);
    name_value(ctx, symbol, value);
    /* It would be read as one thing and printed as another. */
    Expr *stale = expr_find_symbol_failing(ctx, value, is_unnamed);
    if (stale)
        fail_on(ctx, stale, SV_ERROR_ARGUMENT, "`%.60s` is used before it is defined", stale->symbol->name);
    return symbol->symbol->alias;
}

/* A parameter is a symbol that no user can write, so that a named value with a namesake in it keeps its
 * meaning. */
static Formula read_formula(Context *ctx, sv_names parameters, const char *body) {
    Exprs symbols = {0};
    WordSet seen = {0};
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    for (size_t i = 0; i < parameters.count; i++) {
        Expr *name = symbol_named(ctx, parameters.items[i]);
        if (!set_add(ctx, &seen, (uintptr_t)name))
            fail_on(ctx, name, SV_ERROR_ARGUMENT, "the parameter `%.60s` is given twice", name->symbol->name);
        const char *own = format_string(ctx, "<%s>", name->symbol->name);
        VEC_PUSH(ctx, symbols, expr_symbol(ctx, own, strlen(own)));
        scopes_alias(ctx, name, symbols.items[i]);
    }
    Formula formula = {list_of(symbols), parse_users_text(ctx, body)};
    scopes_rewind(ctx, checkpoint);
    return formula;
}

sv_status sv_let_function(sv_context *ctx, const char *name, sv_names parameters, const char *body) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, body, "a body");
    if (parameters.count)
        check_pointer(ctx, parameters.items, "parameters");
    begin_work(ctx, parameters.count);
    Expr *symbol = free_name(ctx, name);
    name_formula(ctx, symbol, read_formula(ctx, parameters, body));
    return SV_OK;
}

sv_expr *sv_with_names(sv_context *ctx, sv_expr *query, sv_expr *answer) {
    ENTER(ctx, NULL);
    checked(ctx, query);
    if (!has_names(ctx))
        return checked(ctx, answer);
    begin_query(ctx, query);
    return with_names(ctx, query, checked(ctx, answer));
}
