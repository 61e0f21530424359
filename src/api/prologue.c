/* Prologues and the random seed. */
#include <string.h>

#include "api/boundary.h"
#include "compiler/kernel/kernel.h"
#include "emit/emit.h"
#include "emit/operator/operator.h"
#include "emit/prologue/writer.h"
#include "engine/engine.h"
#include "syntax/parse.h"

/* The caller will call it by this name, so a clash is refused rather than renamed. */
static const char *function_name(Context *ctx, const sv_prologue_options *options) {
    const char *name = options->function;
    if (!name || strcmp(name, "prologue") == 0)
        return "prologue";
    if (!is_symbol_name(name) || is_library_function(name, options->language) ||
        strcmp(target_name(ctx, name, options->language), name) != 0)
        fail(ctx, SV_ERROR_ARGUMENT, "`%.100s` cannot be the name of a function in this language", name);
    return name;
}

static const char *shape_function(Context *ctx, const sv_prologue_options *options) {
    if (!schema_in_scope(ctx))
        fail(ctx, SV_ERROR_ARGUMENT, "a lazy shape function needs an operator; state its schema with `op`");
    if (options->language != SV_CPP && (options->language != SV_PYTHON || options->lazy))
        fail(ctx, SV_ERROR_ARGUMENT,
             "an operator's prologue is written in Python or C++, and a lazy one in C++");
    if (options->statements_only || seed_in_scope(ctx))
        fail(ctx, SV_ERROR_ARGUMENT, "an operator's prologue is a whole function, and has no seed");
    return write_shape_function(ctx, options->language,
                                options->function ? function_name(ctx, options) : NULL, options->lazy);
}

static sv_list given_sizes(Context *ctx, const sv_prologue_options *options) {
    if (!options->given_sizes)
        return (sv_list){0};
    if (!options->statements_only)
        fail(ctx, SV_ERROR_ARGUMENT, "only a prologue's statements can read sizes that the host has");
    sv_list given = *options->given_sizes;
    check_list(ctx, given.items, given.count);
    for (size_t i = 0; i < given.count; i++)
        if (!is_size_symbol(given.items[i]) || given.items[i]->symbol->definition)
            fail_on(ctx, given.items[i], SV_ERROR_ARGUMENT,
                    "only a declared size can be given to a prologue");
    return given;
}

const char *sv_prologue(sv_context *ctx, const sv_prologue_options *options) {
    ENTER(ctx, NULL);
    check_pointer(ctx, options, "the options of the prologue");
    CHECK_SPARE(ctx, options);
    if (options->language != SV_PYTHON && options->language != SV_C && options->language != SV_CPP)
        fail(ctx, SV_ERROR_ARGUMENT, "a prologue is written in Python, C or C++");
    sv_list given = given_sizes(ctx, options);
    if (schema_in_scope(ctx) || options->lazy)
        return shape_function(ctx, options);
    const char *name = options->statements_only ? NULL : function_name(ctx, options);
    Plan plan =
        plan_prologue(ctx, &(PlanOptions){.with_views = options->statements_only, .given_sizes = given});
    return write_prologue(ctx, &plan, options->language, name);
}

sv_expr *sv_random_seed(sv_context *ctx) {
    ENTER(ctx, NULL);
    if (seed_in_scope(ctx))
        return seed_in_scope(ctx);
    begin_work(ctx, 0);
    return declare_seed(ctx, scopes_of(ctx)->origin);
}
