/* Expressions and names in the target languages. */
#include <string.h>

#include "api/boundary.h"
#include "emit/emit.h"
#include "syntax/parse.h"

static bool is_target(sv_language language) {
    return (unsigned)language <= SV_TRITON;
}

static void check_language(Context *ctx, sv_language language) {
    if (language == SV_JAX || language == SV_HALIDE)
        fail(ctx, SV_ERROR_ARGUMENT,
             "JAX and Halide are only read; code is written in Python, C, C++ or Triton");
    if (!is_target(language))
        fail(ctx, SV_ERROR_ARGUMENT, "%d is not an sv_language", (int)language);
}

const char *sv_print_as(sv_context *ctx, sv_expr *expr, sv_language language) {
    ENTER(ctx, NULL);
    begin_query(ctx, checked(ctx, expr));
    check_language(ctx, language);
    Text text = {0};
    emit_expr(ctx, &text, expr, language);
    return text.items;
}

const char *sv_print_without_facts(sv_context *ctx, sv_expr *expr, sv_language language) {
    ENTER(ctx, NULL);
    begin_work(ctx, node_count_of(ctx, checked_one_nest(ctx, checked(ctx, expr))));
    check_language(ctx, language);
    Text text = {0};
    emit_without_facts(ctx, &text, expr, language);
    return text.items;
}

const sv_variant_code *sv_print_variant(sv_context *ctx, const sv_plan *plan, size_t variant,
                                        sv_language language) {
    ENTER(ctx, NULL);
    check_result(ctx, plan, "a plan");
    check_language(ctx, language);
    if (variant >= plan->count)
        fail(ctx, SV_ERROR_ARGUMENT, "the plan has no variant %zu", variant);
    begin_work(ctx, plan->variants[variant].value_count + plan->variants[variant].access_count);
    enter_loops(ctx);
    return emit_variant(ctx, &plan->variants[variant], language);
}

const char *sv_name_in(sv_context *ctx, const char *name, sv_language language) {
    ENTER(ctx, NULL);
    check_language(ctx, language);
    check_pointer(ctx, name, "a name");
    name = symbol_spelling(ctx, name);
    if (!is_symbol_name(name))
        fail(ctx, SV_ERROR_ARGUMENT, "`%.100s` cannot be the name of a symbol or a tensor", name);
    return target_name(ctx, arena_string(ctx, name, strlen(name)), language);
}

const char *sv_preamble(sv_language language) {
    return is_target(language) ? target_preamble(language) : NULL;
}
