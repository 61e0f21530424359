/* The error boundary of the public entry points, and the checks of their arguments. */
#ifndef SV_API_BOUNDARY_H
#define SV_API_BOUNDARY_H

#include "engine/engine.h"

#define ENTER_CALL(ctx, failure, ends_chain)                                                                 \
    jmp_buf boundary;                                                                                        \
    do {                                                                                                     \
        if (!(ctx))                                                                                          \
            return failure;                                                                                  \
        (ctx)->boundary = &boundary;                                                                         \
        if (setjmp(boundary)) {                                                                              \
            recover(ctx);                                                                                    \
            (ctx)->has_open_chain = !(ends_chain);                                                           \
            return failure;                                                                                  \
        }                                                                                                    \
        (ctx)->is_in_chain = (ctx)->has_open_chain;                                                          \
        (ctx)->has_open_chain &= !(ends_chain);                                                              \
        prepare(ctx);                                                                                        \
    } while (0)

/* Begins an entry point: if anything after it fails, the function returns `failure`, or the status. */
#define ENTER(ctx, failure) ENTER_CALL(ctx, failure, false)
#define ENTER_STATUS(ctx) ENTER_CALL(ctx, (ctx) ? (ctx)->error.status : SV_ERROR_ARGUMENT, true)

/* `options` may be NULL. */
#define CHECK_SPARE(ctx, options)                                                                            \
    check_spare(ctx, (options) ? (options)->spare : NULL, COUNT_OF((options)->spare))
void check_spare(Context *ctx, const uint64_t *spare, size_t count);

void recover(Context *ctx);
/* States again what the latest sv_pop() has kept. */
void adopt_orphans(Context *ctx);

static inline void prepare(Context *ctx) {
    if (!scopes_of(ctx))
        engine_start(ctx);
    scopes_of(ctx)->rewinds_on_failure = false;
    if (scopes_of(ctx)->orphans.count)
        adopt_orphans(ctx);
}

/* For entry points that use or change the facts: fills the fuel for an input of `size` nodes, and makes a
 * failure take the facts back to where they are now. */
void begin_work(Context *ctx, size_t size);
/* The same, inside the loops. */
void begin_query(Context *ctx, Expr *input);
/* The same with the fuel of a claim. */
void begin_claim(Context *ctx, Expr *input);

/* For what another call has returned: a NULL keeps the error that caused it. */
void check_result(Context *ctx, const void *result, const char *what);
/* Each returns its argument, or fails. */
Expr *checked(Context *ctx, Expr *expr);
/* Any expression but a table. */
Expr *checked_value(Context *ctx, Expr *expr);
Expr *checked_number(Context *ctx, Expr *expr);
Expr *checked_condition(Context *ctx, Expr *expr);
Expr *checked_symbol(Context *ctx, Expr *expr);

/* expressions.c */
Expr *parse_users_text(Context *ctx, const char *text);

/* locals.c */
/* Fails if `expr` has both a variable of a fused nest and one that it replaces. Returns `expr`. */
Expr *checked_one_nest(Context *ctx, Expr *expr);
bool mixes_nests(Context *ctx, Expr *expr);
/* The local symbol of `expr` that has the name of `symbol`, or else `symbol`. */
Expr *namesake_in(Context *ctx, Expr *expr, Expr *symbol);
/* The same for a loop variable. Fails if it is none, or if `index` is over loops that have replaced it. */
Expr *checked_loop_of(Context *ctx, Expr *index, Expr *var);
/* `formula` without its precomputed sizes and temporaries. Fails if its nest has not been entered. */
Expr *checked_formula(Context *ctx, Expr *formula);

void check_list(Context *ctx, sv_expr *const *exprs, size_t count);
int64_t checked_int64(Context *ctx, Num value);
Expr *symbol_named(Context *ctx, const char *name);
/* The work of sv_input() and sv_output(), with their checks. */
const sv_tensor *declare_input(Context *ctx, const char *name, sv_list sizes, const sv_list *strides);
void declare_output(Context *ctx, sv_list sizes);

/* Gives symbols the values that bound_value(), a Lookup, returns until the next call. */
void bind_values(Context *ctx, const sv_binding *bindings, size_t count);
Num bound_value(Context *ctx, Expr *symbol, const void *unused);
/* Whether every symbol of `expr` has such a value. */
bool is_bound(Context *ctx, Expr *expr);

static inline void check_pointer(Context *ctx, const void *pointer, const char *what) {
    if (!pointer)
        fail(ctx, SV_ERROR_ARGUMENT, "expected %s, but got NULL", what);
}

/* NULL for an open end. */
static inline Expr *end_of_range(Context *ctx, Num end) {
    return num_is_finite(end) ? expr_int(ctx, end) : NULL;
}

static inline sv_list list_of(Exprs exprs) {
    return (sv_list){exprs.items, exprs.count};
}

#endif
