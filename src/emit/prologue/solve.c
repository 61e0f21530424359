/* Solves an equality for a symbol that it is linear in. */
#include "compiler/tensor/shape.h"
#include "emit/prologue/planner.h"

/* slope*unknown + rest */
typedef struct {
    Expr *slope, *rest;
} Line;

/* A sum or a product, with literals folded. */
static Expr *joined(Context *ctx, sv_kind kind, Expr *a, Expr *b) {
    if (a->kind == SV_INT && b->kind == SV_INT)
        return expr_int(ctx, (kind == SV_ADD ? num_add : num_mul)(ctx, a->value, b->value));
    return (kind == SV_ADD ? plus : times)(ctx, a, b);
}

static Expr *opposite_of(Context *ctx, Expr *a) {
    return a->kind == SV_NEG ? a->operands[0] : expr_unary(ctx, SV_NEG, a);
}

static Expr *scaled(Context *ctx, Expr *a, Expr *factor) {
    return expr_is_int(a, 0) ? a : joined(ctx, SV_MUL, a, factor);
}

static bool is_level(Line line) {
    return expr_is_int(line.slope, 0);
}

static bool extend_line(Context *ctx, sv_kind kind, Line *line, Line next) {
    if (kind == SV_ADD) {
        *line =
            (Line){joined(ctx, SV_ADD, line->slope, next.slope), joined(ctx, SV_ADD, line->rest, next.rest)};
        return true;
    }
    Line sloped = is_level(next) ? *line : next;
    Line level = is_level(next) ? next : *line;
    *line = (Line){scaled(ctx, sloped.slope, level.rest), scaled(ctx, sloped.rest, level.rest)};
    return is_level(level);
}

static bool read_line(Context *ctx, Expr *expr, Expr *unknown, Line *line) {
    *line = expr == unknown ? (Line){literal(ctx, 1), literal(ctx, 0)} : (Line){literal(ctx, 0), expr};
    Line *parts = NEW_ARRAY(ctx, Line, expr->count);
    bool has_unknown = false;
    for (uint32_t i = 0; i < expr->count; i++) {
        if (!read_line(ctx, expr->operands[i], unknown, &parts[i]))
            return false;
        has_unknown |= !is_level(parts[i]) || parts[i].rest != expr->operands[i];
    }
    if (!has_unknown)
        return true;
    if (expr->kind == SV_NEG) {
        *line = (Line){opposite_of(ctx, parts[0].slope), opposite_of(ctx, parts[0].rest)};
        return true;
    }
    *line = parts[0];
    bool is_linear = expr->kind == SV_ADD || expr->kind == SV_MUL;
    for (uint32_t i = 1; i < expr->count && is_linear; i++)
        is_linear = extend_line(ctx, expr->kind, line, parts[i]);
    return is_linear;
}

bool solve_for(Context *ctx, Expr *equality, Expr *unknown, Solution *solution) {
    Line left;
    Line right;
    if (!read_line(ctx, equality->operands[0], unknown, &left) ||
        !read_line(ctx, equality->operands[1], unknown, &right))
        return false;
    Expr *slope = joined(ctx, SV_ADD, left.slope, opposite_of(ctx, right.slope));
    bool falls = slope->kind == SV_NEG || (slope->kind == SV_INT && num_sign(slope->value) < 0);
    Expr *minuend = falls ? left.rest : right.rest;
    Expr *subtrahend = falls ? right.rest : left.rest;
    *solution = (Solution){falls ? opposite_of(ctx, slope) : slope,
                           joined(ctx, SV_ADD, minuend, opposite_of(ctx, subtrahend))};
    return !expr_is_int(slope, 0);
}
