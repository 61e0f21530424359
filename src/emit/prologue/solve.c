/* Solves equalities for the symbols that they are linear in. */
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

/* ---- Systems ---- */

/* A row has a coefficient for each unknown, and then how many times each equality has gone into it. */
static bool read_row(Context *ctx, Expr *difference, Exprs unknowns, Num *row, Expr **rest) {
    *rest = difference;
    for (uint32_t k = 0; k < unknowns.count; k++) {
        Line line;
        Exprs symbols = {0};
        if (!read_line(ctx, *rest, unknowns.items[k], &line))
            return false;
        expr_collect_symbols(ctx, line.slope, &symbols);
        if (symbols.count || !expr_evaluate(ctx, line.slope, NULL, NULL, &row[k]))
            return false;
        *rest = line.rest;
    }
    return true;
}

static void eliminate(Context *ctx, Num *row, const Num *pivot, uint32_t column, uint32_t width) {
    Num times = row[column];
    Num common = NUM(0);
    for (uint32_t k = 0; k < width; k++) {
        row[k] = num_sub(ctx, num_mul(ctx, row[k], pivot[column]), num_mul(ctx, times, pivot[k]));
        common = num_gcd(ctx, common, row[k]);
    }
    for (uint32_t k = 0; k < width; k++)
        row[k] = num_div(ctx, row[k], common);
}

/* NULL unless the row has `column` alone. */
static Expr *equality_of(Context *ctx, const Num *row, uint32_t column, Exprs unknowns, Exprs rests) {
    for (uint32_t k = 0; k < unknowns.count; k++)
        if (k != column && !num_is(row[k], 0))
            return NULL;
    Num sign = NUM(num_sign(row[column]));
    Expr *sum = literal(ctx, 0);
    for (uint32_t i = 0; i < rests.count; i++) {
        Num times = num_mul(ctx, sign, row[unknowns.count + i]);
        Expr *term = scaled(ctx, expr_int(ctx, num_abs(ctx, times)), rests.items[i]);
        sum = expr_is_int(term, 0)
                  ? sum
                  : joined(ctx, SV_ADD, sum, num_sign(times) < 0 ? opposite_of(ctx, term) : term);
    }
    return expr_binary(ctx, SV_EQ,
                       scaled(ctx, expr_int(ctx, num_abs(ctx, row[column])), unknowns.items[column]), sum);
}

/* Gauss-Jordan elimination, in integers. */
Exprs solve_system(Context *ctx, Exprs equalities, Exprs unknowns) {
    uint32_t width = unknowns.count + equalities.count;
    Num **pivots = NEW_ARRAY(ctx, Num *, unknowns.count);
    Exprs rests = {0};
    for (uint32_t i = 0; i < equalities.count; i++) {
        Num *row = NEW_ARRAY(ctx, Num, width);
        Expr *rest = NULL;
        if (!read_row(ctx, expr_sub(ctx, equalities.items[i]->operands[0], equalities.items[i]->operands[1]),
                      unknowns, row, &rest))
            continue;
        row[unknowns.count + rests.count] = NUM(-1);
        VEC_PUSH(ctx, rests, rest);
        uint32_t column = unknowns.count;
        for (uint32_t k = 0; k < unknowns.count; k++)
            if (pivots[k] && !num_is(row[k], 0))
                eliminate(ctx, row, pivots[k], k, width);
        for (uint32_t k = unknowns.count; k-- > 0;)
            column = num_is(row[k], 0) ? column : k;
        for (uint32_t k = 0; k < unknowns.count && column < unknowns.count; k++)
            if (k == column)
                pivots[k] = row;
            else if (pivots[k] && !num_is(pivots[k][column], 0))
                eliminate(ctx, pivots[k], row, column, width);
    }
    Exprs solved = {0};
    for (uint32_t k = 0; k < unknowns.count; k++) {
        Expr *equality = pivots[k] ? equality_of(ctx, pivots[k], k, unknowns, rests) : NULL;
        if (equality)
            VEC_PUSH(ctx, solved, equality);
    }
    return solved;
}
