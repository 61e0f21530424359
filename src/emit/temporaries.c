/* Gives names to the shared parts of a large expression. A temporary is computed where its block begins, so
 * an arm that may be skipped is a block of its own. Triton computes every arm anyway, and has one block. */
#include "core/text.h"
#include "core/walk.h"
#include "emit/steps.h"

enum { MOST_TRITON_TEMPORARIES = 100 }; /* each takes a level of brackets, of which Python allows 200 */

const Code *temporary_of(Lowering *lowering, const Expr *part) {
    const Code *name =
        lowering->names.count ? NOTE_FOR(lowering->ctx, &lowering->names, part, NULL, Code) : NULL;
    return name && name->expr ? name : NULL;
}

static bool has_name(Context *ctx, void *lowering, const Expr *part) {
    (void)ctx;
    return temporary_of(lowering, part);
}

static Exprs parts_of_block(Lowering *lowering, Expr *expr) {
    bool is_triton = lowering->language == SV_TRITON;
    for (Naming naming = {!is_triton, 1, has_name, lowering, is_triton ? NULL : &lowering->parts_seen};;
         naming.most_copies *= 2) {
        Exprs parts = parts_to_name(lowering->ctx, expr, &naming);
        if (!is_triton || parts.count <= MOST_TRITON_TEMPORARIES)
            return parts;
    }
}

/* From here on the part is read by that name, under any bypass. Only in Triton does it keep its type. */
static Code name_part(Lowering *lowering, const Expr *part, const char *text, Code value) {
    Code name =
        verbatim(lowering, text, lowering->language == SV_TRITON ? value.is_wide : !expr_is_condition(part));
    name.is_protected = value.is_protected;
    name.range = value.range;
    name.helpers = value.helpers;
    return *NOTE_FOR(lowering->ctx, &lowering->names, part, NULL, Code) = name;
}

static const char *next_name(Lowering *lowering) {
    return format_string(lowering->ctx, "sv_part%u", lowering->next_temporary++);
}

/* Halving the list keeps the nesting shallow. */
static Code bindings_of(Lowering *lowering, Expr *const *parts, uint32_t count) {
    if (count == 1) {
        Code value = lower(lowering, *parts, NULL);
        Code name = name_part(lowering, *parts, next_name(lowering), value);
        return code_node(lowering, CODE_BINDING, (Code[]){name, value}, 2);
    }
    Code first = bindings_of(lowering, parts, count / 2);
    return code_node(lowering, CODE_BINDINGS,
                     (Code[]){first, bindings_of(lowering, parts + count / 2, count - count / 2)}, 2);
}

/* Only a comprehension can name a value inside an expression of Triton, so each adds one to a tuple. The name
 * stays bound after it, and must not change its type in a loop: hence the hash. */
static Code triton_block(Lowering *lowering, Expr *expr, Exprs parts) {
    Context *ctx = lowering->ctx;
    const char *name = format_string(ctx, "sv_parts%x", (uint32_t)expr->entry.hash);
    Code tuple = verbatim(lowering, name, false);
    Code bindings = verbatim(lowering, "((),)", false);
    for (uint32_t i = 0; i < parts.count; i++) {
        Code value = lower(lowering, parts.items[i], expr->has_lazy ? expr_bool(ctx, false) : NULL);
        name_part(lowering, parts.items[i], format_string(ctx, "%s[%u]", name, i), value);
        bindings = code_node(lowering, CODE_BINDING, (Code[]){tuple, value, bindings}, 3);
    }
    return code_node(lowering, CODE_BLOCK, (Code[]){bindings, lower(lowering, expr, NULL), tuple}, 3);
}

static Code block_of(Lowering *lowering, Expr *expr, Exprs parts) {
    Table outside = lowering->lowered;
    lowering->lowered = (Table){0};
    Code bindings = bindings_of(lowering, parts.items, parts.count);
    Code value = lower(lowering, expr, NULL);
    Code block = code_node(lowering, CODE_BLOCK, (Code[]){bindings, value}, 2);
    block.is_wide = value.is_wide;
    block.range = value.range;
    for (uint32_t i = 0; i < parts.count; i++)
        NOTE_FOR(lowering->ctx, &lowering->names, parts.items[i], NULL, Code)->expr = NULL;
    lowering->lowered = outside;
    return block;
}

Code lower_as_block(Lowering *lowering, Expr *expr, Expr *bypass) {
    Code *code = NOTE_FOR(lowering->ctx, &lowering->lowered, expr, expr, Code);
    if (!code->expr) {
        Exprs parts = parts_of_block(lowering, expr);
        *code = parts.count == 0                  ? lower(lowering, expr, bypass)
                : lowering->language == SV_TRITON ? triton_block(lowering, expr, parts)
                                                  : block_of(lowering, expr, parts);
    }
    return *code;
}

const char *text_of(const Lowering *lowering, Code code) {
    Text text = {0};
    print_in_dialect(lowering->ctx, &text, code.expr, target_of(lowering->language)->forms);
    return text.items;
}

static Expr *folded(const Lowering *lowering, Expr *expr) {
    return lowering->language == SV_PYTHON ? expr : fold_constants(lowering->ctx, expr);
}

const char *code_of(Lowering *lowering, Expr *expr) {
    return text_of(lowering, lower_as_block(lowering, folded(lowering, expr), NULL));
}

Listing listing_of(Lowering *lowering, Expr *expr) {
    Listing listing = {0};
    expr = folded(lowering, expr);
    Exprs parts = parts_of_block(lowering, expr);
    for (uint32_t i = 0; i < parts.count; i++) {
        Code value = lower(lowering, parts.items[i], NULL);
        Temporary temporary = {next_name(lowering), text_of(lowering, value)};
        VEC_PUSH(lowering->ctx, listing.temporaries, temporary);
        listing.helpers |= name_part(lowering, parts.items[i], temporary.name, value).helpers;
    }
    Code code = lower(lowering, expr, NULL);
    listing.value = text_of(lowering, code);
    listing.helpers |= code.helpers;
    return listing;
}
