/* Cuts the indices of a variant into values, each in the outermost loop that has all it needs. Every division
 * is one. */
#include "compiler/kernel/kernel.h"
#include "compiler/plan/plan.h"
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "engine/engine.h"

typedef struct {
    Expr *expr;
    size_t depth;
    bool is_uniform;
} Placed;

typedef struct {
    Context *ctx;
    const Body *body;
    Table placed, names, uses;
    WordSet symbols; /* of the body, whose names no value may take */
    uint32_t names_tried;
    size_t innermost; /* the depth of the access */
    size_t floor;     /* the least depth at which every loop that a value is needed in has a step */
    VEC(sv_placed_value) values;
} Placing;

static Placed place(Placing *placing, Expr *expr, bool may_be_skipped);

static size_t deeper(size_t a, size_t b) {
    return a < b ? b : a;
}

static Placed named_as(Placing *placing, Placed part, sv_placed_value value) {
    Context *ctx = placing->ctx;
    Placed *name = NOTE_FOR(ctx, &placing->names, part.expr, NULL, Placed);
    if (!name->expr) {
        value.symbol = new_temporary(ctx, "v", &placing->names_tried, &placing->symbols, part.expr);
        value.value = part.expr;
        value.depth = deeper(part.depth, placing->floor);
        value.is_uniform = part.is_uniform;
        VEC_PUSH(ctx, placing->values, value);
        *name = (Placed){value.symbol, value.depth, part.is_uniform};
    }
    return *name;
}

/* A symbol cannot stand for a condition, and the negation in a - b is no operation of its own. */
static Placed named(Placing *placing, Placed part) {
    bool needs_no_name = part.expr->count == 0 || expr_is_condition(part.expr) || part.expr->kind == SV_NEG;
    return needs_no_name ? part : named_as(placing, part, (sv_placed_value){0});
}

static Placed combined(Context *ctx, sv_kind kind, const Placed *operands, uint32_t count) {
    Placed result = {.is_uniform = true};
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < count; i++) {
        VEC_PUSH(ctx, ctx->state.operands, operands[i].expr);
        result.depth = deeper(result.depth, operands[i].depth);
        result.is_uniform &= operands[i].is_uniform;
    }
    result.expr = expr_from_stack(ctx, kind, base);
    return result;
}

static Placed binary(Context *ctx, sv_kind kind, Placed a, Placed b) {
    return combined(ctx, kind, (Placed[]){a, b}, 2);
}

/* Whether `a` is computed less often. */
static bool is_outside(const Placing *placing, Placed a, Placed b) {
    size_t own = deeper(a.depth, placing->floor), other = deeper(b.depth, placing->floor);
    return own != other ? own < other : a.is_uniform && !b.is_uniform;
}

static bool is_natural(Context *ctx, Expr *value) {
    enter_loops(ctx);
    FactState mark = facts_open_case(ctx);
    bool is_shown = holds(ctx, compared_with(ctx, value, SV_GE, 0), FOR_A_COMPILER);
    facts_restore(ctx, mark);
    return is_shown;
}

/* ---- Divisions ---- */

/* With 2**shift the least power that is no less than d, the multiplier is too large by less than 1 in
 * 2**(bits - 1). A dividend below that gains less than 1/d, which never carries. A divisor below 1 counts
 * as 1. */
static sv_placed_value by_reciprocal(Context *ctx, Expr *divisor, int bits) {
    Expr *multiplier = expr_binary(ctx, SV_RECIPROCAL, divisor, literal(ctx, bits - 1));
    Expr *log = expr_unary(ctx, SV_LOG2, at_least(ctx, minus(ctx, divisor, literal(ctx, 1)), 1));
    Expr *shift = expr_where(ctx, compared_with(ctx, divisor, SV_GT, 1), plus(ctx, log, literal(ctx, 1)),
                             literal(ctx, 0));
    return (sv_placed_value){.is_unsigned = true,
                             .multiplier = precomputed_as_written(ctx, multiplier),
                             .shift = precomputed_as_written(ctx, shift)};
}

static Placed unsigned_quotient(Placing *placing, Placed dividend, Placed divisor) {
    Context *ctx = placing->ctx;
    Placed quotient = binary(ctx, SV_FLOORDIV, dividend, divisor);
    int64_t lanes = lanes_of(placing->body, dividend.expr);
    quotient.is_uniform |= lanes > 1 && expr_is_int(divisor.expr, lanes);
    return named_as(placing, quotient,
                    divisor.expr->kind == SV_INT ? (sv_placed_value){.is_unsigned = true}
                                                 : by_reciprocal(ctx, divisor.expr, placing->body->bits));
}

static Placed sign_of(Placing *placing, Placed value) {
    Context *ctx = placing->ctx;
    value.expr = expr_where(ctx, compared_with(ctx, value.expr, SV_LT, 0), literal(ctx, -1), literal(ctx, 0));
    return named(placing, value);
}

static Placed flipped(Placing *placing, Placed value, Placed sign) {
    return named(placing, binary(placing->ctx, SV_BIT_XOR, value, sign));
}

/* For a < 0, a // d is ~(~a // d). The sign, as a mask, does that with no branch. */
static Placed signed_quotient(Placing *placing, Placed dividend, Placed divisor) {
    Placed sign = sign_of(placing, dividend);
    return flipped(placing, unsigned_quotient(placing, flipped(placing, dividend, sign), divisor), sign);
}

/* The divisor is a literal or a size, and not negative. None of this can trap. A multiple of the divisor may
 * lie below the word, so the remainder of a negative number is mirrored too. */
static Placed total_division(Placing *placing, const Expr *division, Placed dividend, Placed divisor) {
    Context *ctx = placing->ctx;
    bool is_unsigned = is_natural(ctx, division->operands[0]);
    if (division->kind == SV_FLOORDIV)
        return (is_unsigned ? unsigned_quotient : signed_quotient)(placing, dividend, divisor);
    if (is_unsigned && divisor.expr->kind == SV_INT)
        return named_as(placing, binary(ctx, SV_MOD, dividend, divisor),
                        (sv_placed_value){.is_unsigned = true});
    Placed sign = is_unsigned ? dividend : sign_of(placing, dividend);
    Placed magnitude = is_unsigned ? dividend : flipped(placing, dividend, sign);
    Placed multiple = binary(ctx, SV_MUL, divisor, unsigned_quotient(placing, magnitude, divisor));
    Placed rest = binary(ctx, SV_ADD, magnitude, combined(ctx, SV_NEG, &multiple, 1));
    return named(placing, is_unsigned ? rest
                                      : binary(ctx, SV_ADD, binary(ctx, SV_BIT_XOR, rest, sign),
                                               binary(ctx, SV_BIT_AND, divisor, sign)));
}

static bool is_total_divisor(Context *ctx, Expr *divisor) {
    return divisor->kind == SV_INT ? num_sign(divisor->value) > 0
                                   : is_size_symbol(divisor) && is_natural(ctx, divisor);
}

/* ---- Other operations ---- */

/* Another order has other partial sums. The test of 32 bits allows for all, and natural terms stay below the
 * total. */
static bool may_reorder(Placing *placing, const Expr *sum) {
    for (uint32_t i = 0; i < sum->count && placing->body->bits == 64; i++)
        if (!is_natural(placing->ctx, sum->operands[i]))
            return false;
    return true;
}

/* The terms of the outer loops are added first, and each such partial sum is a value. */
static Placed sum_by_loops(Placing *placing, Placed *terms, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        for (uint32_t k = i; k > 0 && is_outside(placing, terms[k], terms[k - 1]); k--) {
            Placed later = terms[k - 1];
            terms[k - 1] = terms[k];
            terms[k] = later;
        }
    }
    uint32_t first = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (is_outside(placing, terms[i - 1], terms[i])) {
            terms[i - 1] = named(placing, combined(placing->ctx, SV_ADD, terms + first, i - first));
            first = i - 1;
        }
    }
    return combined(placing->ctx, SV_ADD, terms + first, count - first);
}

/* An operation that may trap stays where the kernel has it: at the innermost step. */
static Placed place_operation(Placing *placing, Expr *expr, bool may_be_skipped) {
    enum { LONGEST_REORDERED = 64 };
    Context *ctx = placing->ctx;
    Placed *operands = NEW_ARRAY(ctx, Placed, expr->count);
    for (uint32_t i = 0; i < expr->count; i++)
        operands[i] =
            place(placing, expr->operands[i], may_be_skipped || (i > 0 && has_trait(expr->kind, IS_LAZY)));
    Placed result = combined(ctx, expr->kind, operands, expr->count);
    if (!may_be_skipped && expr_is_division(expr) && is_total_divisor(ctx, expr->operands[1]))
        return total_division(placing, expr, named(placing, operands[0]), operands[1]);
    if (!may_be_skipped && expr->kind == SV_ADD && expr->count <= LONGEST_REORDERED &&
        may_reorder(placing, expr))
        return sum_by_loops(placing, operands, expr->count);
    result.depth = domain_of(ctx, expr) ? deeper(result.depth, placing->innermost) : result.depth;
    if (may_be_skipped)
        return result;
    for (uint32_t i = 0; i < (has_trait(expr->kind, IS_LAZY) ? 1 : expr->count); i++)
        operands[i] = is_outside(placing, operands[i], result) ? named(placing, operands[i]) : operands[i];
    result.expr = combined(ctx, expr->kind, operands, expr->count).expr;
    if (!expr_is_division(expr))
        return result;
    return named_as(placing, result,
                    (sv_placed_value){.is_unsigned = is_natural(ctx, expr->operands[0]) &&
                                                     is_natural(ctx, expr->operands[1])});
}

/* An `int` is loaded at each step. */
static Placed place_leaf(const Placing *placing, Expr *leaf) {
    const Body *body = placing->body;
    for (size_t i = 0; i < body->loops->vars.count; i++)
        if (body->loops->vars.items[i] == leaf)
            return (Placed){leaf, i + 1, body->lanes[i] == 1};
    bool is_fixed = is_fixed_at_launch(placing->ctx, leaf);
    return (Placed){leaf, is_fixed ? 0 : placing->innermost, is_fixed};
}

static Placed place(Placing *placing, Expr *expr, bool may_be_skipped) {
    if (expr->count == 0)
        return place_leaf(placing, expr);
    Placed *everywhere = NOTE_FOR(placing->ctx, &placing->placed, expr, NULL, Placed);
    Placed *placed = may_be_skipped && !everywhere->expr
                         ? NOTE_FOR(placing->ctx, &placing->placed, expr, expr, Placed)
                         : everywhere;
    if (!placed->expr) {
        *placed = place_operation(placing, expr, may_be_skipped);
        if (!may_be_skipped && *NOTE_FOR(placing->ctx, &placing->uses, expr, NULL, uint32_t) > 1)
            *placed = named(placing, *placed);
    }
    return *placed;
}

/* ---- Accesses ---- */

static void count_uses(Placing *placing, Exprs roots) {
    Exprs parts = subexpressions_of(placing->ctx, roots);
    for (uint32_t i = 0; i < roots.count; i++)
        ++*NOTE_FOR(placing->ctx, &placing->uses, roots.items[i], NULL, uint32_t);
    for (uint32_t i = 0; i < parts.count; i++) {
        set_add(placing->ctx, &placing->symbols, (uintptr_t)parts.items[i]);
        for (uint32_t k = 0; k < parts.items[i]->count; k++)
            ++*NOTE_FOR(placing->ctx, &placing->uses, parts.items[i]->operands[k], NULL, uint32_t);
    }
}

static Expr *placed_root(Placing *placing, Expr *root) {
    Placed placed = place(placing, root, false);
    return (deeper(placed.depth, placing->floor) < placing->innermost ? named(placing, placed) : placed).expr;
}

static sv_placed_access placed_access(Placing *placing, sv_placed_access access) {
    if (!access.start) {
        access.index = placed_root(placing, access.index);
        return access;
    }
    access.start = named(placing, place(placing, access.start, false)).expr;
    access.lane = place(placing, access.lane, false).expr;
    access.index = expr_node(placing->ctx, SV_ADD, (Expr *[]){access.start, access.lane}, 2);
    return access;
}

/* A plan runs no loop if one that is not reduced is empty, unless an outer variable decides that. Above any
 * other loop that may be empty, a value could overflow that the kernel never computes. */
static void enter_depth(Placing *placing, size_t innermost) {
    const Body *body = placing->body;
    size_t kept = body->extents.count - body->loops->reduced;
    placing->innermost = innermost;
    placing->floor = innermost > 0;
    leave_loops(placing->ctx);
    for (size_t i = 0; i < innermost && body->bits == 64; i++) {
        Expr *extent = body->extents.items[i];
        if (!has_only_sizes(placing->ctx, extent) ||
            (i >= kept && !is_proved(placing->ctx, compared_with(placing->ctx, extent, SV_GT, 0))))
            placing->floor = i + 1;
    }
}

void place_values(Context *ctx, const Body *body, Exprs masks, sv_variant *variant) {
    Placing placing = {ctx, .body = body};
    Exprs roots = {0};
    for (size_t i = 0; i < body->count; i++)
        VEC_PUSH(ctx, roots, body->accesses[i].index);
    append_items(ctx, &roots, (sv_list){masks.items, masks.count});
    count_uses(&placing, roots);
    /* A mask is needed as soon as its loop begins. */
    for (uint32_t i = 0; i < masks.count; i++) {
        placing.floor = placing.innermost = i + 1;
        masks.items[i] = place(&placing, masks.items[i], false).expr;
    }
    sv_placed_access *accesses = NEW_ARRAY(ctx, sv_placed_access, body->count);
    for (int is_reduced = 1; is_reduced >= 0; is_reduced--) {
        if (body->aside.count)
            scopes_set_aside(ctx, is_reduced ? body->aside : (Premises){0});
        enter_depth(&placing, body->extents.count - (is_reduced ? body->loops->reduced : 0));
        for (size_t i = 0; i < body->count; i++)
            if ((body->given[i].kind == SV_REDUCTION) == is_reduced)
                accesses[i] = placed_access(&placing, body->accesses[i]);
    }
    *variant = (sv_variant){.bits = body->bits,
                            .lanes = body->lanes,
                            .masks = {masks.items, masks.count},
                            .values = placing.values.items,
                            .value_count = placing.values.count,
                            .accesses = accesses,
                            .access_count = body->count};
}
