#include "text/functions.h"

#include <string.h>

enum { LONGEST_COMPARED_NAME = 32 };

struct Function {
    const char *name;
    uint32_t arity;
    bool takes_more;
    sv_kind kind;                                         /* the node to make of the arguments, as numbers */
    Expr *(*build)(Context *ctx, Expr *const *arguments); /* or else this, given the arguments as written */
};

static Expr *build_identity(Context *ctx, Expr *const *arguments) {
    (void)ctx;
    return arguments[0];
}

static Expr *build_ceil_div(Context *ctx, Expr *const *arguments) {
    Expr *dividend = expr_as_number(ctx, arguments[0]);
    return expr_ceil_div(ctx, dividend, expr_as_number(ctx, arguments[1]));
}

static Expr *build_modular_indexing(Context *ctx, Expr *const *arguments) {
    Expr *base = expr_as_number(ctx, arguments[0]);
    Expr *divisor = expr_as_number(ctx, arguments[1]);
    return expr_modular_indexing(ctx, base, divisor, expr_as_number(ctx, arguments[2]));
}

static Expr *both(Context *ctx, Expr *left, Expr *right) {
    return expr_node(ctx, SV_AND, (Expr *[]){left, right}, 2);
}

/* A choice between conditions is a condition: (c and a) or (not c and b). */
static Expr *build_where(Context *ctx, Expr *const *arguments) {
    Expr *condition = arguments[0];
    if (!expr_is_condition(condition))
        condition = expr_binary(ctx, SV_NE, condition, expr_int(ctx, NUM(0)));
    if (expr_is_condition(arguments[1]) && expr_is_condition(arguments[2])) {
        Expr *chosen = both(ctx, condition, arguments[1]);
        return expr_binary(ctx, SV_OR, chosen, both(ctx, expr_negate(ctx, condition), arguments[2]));
    }
    Expr *then = expr_as_number(ctx, arguments[1]);
    return expr_where(ctx, condition, then, expr_as_number(ctx, arguments[2]));
}

/* The commonest come first. */
static const Function functions[] = {
    {"ModularIndexing", 3, .build = build_modular_indexing},
    {"FloorDiv", 2, .kind = SV_FLOORDIV},
    {"Mod", 2, .kind = SV_MOD},
    {"Min", 2, .takes_more = true, .kind = SV_MIN},
    {"Max", 2, .takes_more = true, .kind = SV_MAX},
    {"Eq", 2, .kind = SV_EQ},
    {"Ne", 2, .kind = SV_NE},
    {"Where", 3, .build = build_where},
    {"Abs", 1, .kind = SV_ABS},
    {"CeilDiv", 2, .build = build_ceil_div},
    {"CleanDiv", 2, .kind = SV_FLOORDIV},
    {"IndexingDiv", 2, .kind = SV_FLOORDIV},
    {"PythonMod", 2, .kind = SV_MOD},
    {"Identity", 1, .build = build_identity},
    {"min", 2, .takes_more = true, .kind = SV_MIN},
    {"max", 2, .takes_more = true, .kind = SV_MAX},
    {"abs", 1, .kind = SV_ABS},
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's distance, blind to case. `length` is at most LONGEST_COMPARED_NAME. */
static size_t edit_distance(const char *written, size_t length, const char *known) {
    size_t row[LONGEST_COMPARED_NAME + 1];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *known; known++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + ((written[i - 1] | ' ') != (*known | ' '));
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* Among equally near names, one with the same first letter wins. */
static _Noreturn void fail_unknown(Context *ctx, const char *name, size_t offset, size_t length) {
    size_t shown = smaller(length, LONGEST_COMPARED_NAME);
    const char *nearest = functions[0].name;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const char *known = functions[i].name;
        size_t distance = 2 * edit_distance(name, shown, known) + ((*name | ' ') != (*known | ' '));
        if (distance < least) {
            least = distance;
            nearest = known;
        }
    }
    bool is_typo = least / 2 <= shown / 2;
    fail_at(ctx, offset, SV_ERROR_SYNTAX, "unknown function `%.*s%s`; %s `%s`%s", (int)shown, name,
            shown < length ? "..." : "",
            is_typo ? "did you mean" : "write `*` to multiply, or use a function such as", nearest,
            is_typo ? "?" : "");
}

const Function *function_named(Context *ctx, const char *text, size_t offset, size_t length) {
    const char *name = text + offset;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const char *known = functions[i].name;
        if (*known == *name && strncmp(known, name, length) == 0 && !known[length])
            return &functions[i];
    }
    fail_unknown(ctx, name, offset, length);
}

Expr *function_apply(Context *ctx, const Function *function, uint32_t base, size_t offset) {
    Exprs *stack = &ctx->state.operands;
    uint32_t count = stack->count - base;
    if (count < function->arity || (count > function->arity && !function->takes_more))
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "%s takes %s%u argument%s, not %u", function->name,
                function->takes_more ? "at least " : "", function->arity, function->arity == 1 ? "" : "s",
                count);
    if (function->build) {
        /* If the stack grows meanwhile, its old items stay valid in the arena. */
        Expr *result = function->build(ctx, stack->items + base);
        stack->count = base;
        return result;
    }
    for (uint32_t i = base; i < stack->count; i++) {
        Expr *number = expr_as_number(ctx, stack->items[i]);
        stack->items[i] = number;
    }
    return expr_from_stack(ctx, function->kind, base);
}
