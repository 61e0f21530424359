/* A fraction is computed exactly, beside a count of the roundings that floating-point arithmetic makes on the
 * way. The count is finite only while the float equals the fraction wherever that is a multiple of a power of
 * two. Elsewhere, the fraction is at least 1/(2*denominator) from any integer or half, and a few roundings
 * cannot carry it that far while its numerator is within the bound of docs/pasting.md. */
#include "syntax/values.h"

#include "syntax/integers.h"
#include "syntax/literals.h"

enum {
    MOST_ROUNDINGS = 8,
    UNSURE = MOST_ROUNDINGS + 1,
    DOUBLE_BITS = 53,
    FLOAT32_BITS = 24,
    LONGEST_IN_DOUBLE = 48, /* the bound, in bits */
    LONGEST_IN_FLOAT32 = 22,
    LONGEST_FACTOR = 20, /* of a constant that is no integer, so that the bound leaves room for the sizes */
};

struct Fraction {
    Expr *denominator;
    unsigned roundings;
    bool is_float;      /* even in SymPy, for which `/` alone makes a rational */
    bool is_float64;    /* by a cast; Triton's other floats are float32 */
    bool is_whole;      /* made of integers and rounded floats, with no division */
    size_t offset;      /* what made it a fraction */
    const char *origin; /* its name; NULL for a literal */
};

/* A value in the making. */
typedef struct {
    Expr *numerator;
    Fraction rest;
} Parts;

void require_whole(Context *ctx, const Fraction *fraction) {
    size_t offset = fraction->offset;
    if (fraction->is_whole && fraction->roundings == UNSURE)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "this float meets a constant too large to keep it exact");
    if (fraction->is_whole)
        return;
    if (!fraction->origin)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "only integers are allowed, not floating-point numbers");
    if (*fraction->origin == '/')
        fail_at(ctx, offset, SV_ERROR_SYNTAX,
                "`/` is not an integer operation; write %s to divide and round down",
                ctx->source_language == SV_PYTHON ? "`//`" : "FloorDiv(a, b)");
    fail_at(ctx, offset, SV_ERROR_SYNTAX, "`%s` gives a float, which is not rounded to an integer",
            fraction->origin);
}

bool is_at_most(const Site *site, Expr *lesser, Expr *greater) {
    if (lesser->kind == SV_INT && greater->kind == SV_INT)
        return !num_less(greater->value, lesser->value);
    Expr *condition = expr_binary(site->ctx, SV_LE, lesser, greater);
    /* The prover's frames come on top of the parser's, and the stack is promised to hold only one deep nest.
     */
    bool has_room = site->reading->nesting + condition->depth <= SV_MAX_DEPTH / 2;
    return has_room && site->reading->proves && site->reading->proves(site->ctx, condition);
}

Value value_shift(const Site *site, sv_kind kind, Expr *value, Expr *count) {
    if (site->language == SV_HALIDE && !is_at_most(site, expr_int(site->ctx, NUM(0)), count))
        fail_at(site->ctx, site->offset, SV_ERROR_SYNTAX,
                "Halide shifts the other way by a negative count, and the facts do not rule one out");
    return value_of(expr_binary(site->ctx, kind, value, count));
}

void refuse_one_bit(const Site *site, const Value *operands, uint32_t count) {
    bool is_triton = site->language == SV_TRITON;
    if (!is_triton && site->language != SV_HALIDE)
        return;
    for (uint32_t i = 0; i < count; i++)
        if (!expr_is_condition(operands[i].expr))
            return;
    fail_at(site->ctx, site->offset, SV_ERROR_SYNTAX,
            "%s computes with conditions in one bit, which wraps; cast one with `%s`",
            is_triton ? "Triton" : "Halide", is_triton ? ".to(tl.int32)" : "int32(...)");
}

/* ---- Parts ---- */

static bool is_longer(const Expr *expr, size_t bits) {
    return expr->kind == SV_INT && num_bit_length(expr->value) > bits;
}

static bool is_constant(const Parts *x) {
    return x->numerator->kind == SV_INT && x->rest.denominator->kind == SV_INT;
}

static bool is_power_of_two(Context *ctx, const Expr *expr) {
    if (expr->kind != SV_INT || num_is(expr->value, 0))
        return false;
    Num magnitude = num_abs(ctx, expr->value);
    return num_equal(magnitude, num_pow(ctx, NUM(2), (uint32_t)num_bit_length(magnitude) - 1));
}

/* Multiplying or dividing by it changes only a float's exponent. */
static bool is_scale(Context *ctx, const Parts *x) {
    return !x->rest.roundings && is_power_of_two(ctx, x->numerator) &&
           is_power_of_two(ctx, x->rest.denominator);
}

static Parts parts_of(const Site *site, Value value) {
    if (value.fraction)
        return (Parts){value.expr, *value.fraction};
    Fraction rest = {.denominator = expr_int(site->ctx, NUM(1)), .is_whole = true};
    return (Parts){expr_as_number(site->ctx, value.expr), rest};
}

static void reduce(Context *ctx, Parts *x) {
    Num numerator = x->numerator->value;
    Num denominator = x->rest.denominator->value;
    if (num_is(denominator, 0))
        return;
    Num common = num_gcd(ctx, numerator, denominator);
    common = num_sign(denominator) < 0 ? num_neg(ctx, common) : common;
    x->numerator = expr_int(ctx, num_div(ctx, numerator, common));
    x->rest.denominator = expr_int(ctx, num_div(ctx, denominator, common));
}

static bool is_float32(const Site *site, const Fraction *fraction) {
    return site->language == SV_TRITON && !fraction->is_float64;
}

static bool is_past_bound(const Site *site, const Parts *x, const Fraction *format) {
    size_t bits = is_float32(site, format) ? LONGEST_IN_FLOAT32 : LONGEST_IN_DOUBLE;
    return is_longer(x->numerator, bits) || is_longer(x->rest.denominator, bits);
}

static Value finished(const Site *site, Parts x) {
    if (is_constant(&x))
        reduce(site->ctx, &x);
    if (is_constant(&x) && x.rest.roundings == 1 && is_power_of_two(site->ctx, x.rest.denominator))
        x.rest.roundings = 0;
    if (x.rest.roundings > UNSURE || is_past_bound(site, &x, &x.rest))
        x.rest.roundings = UNSURE;
    Fraction *fraction = NEW(site->ctx, Fraction);
    *fraction = x.rest;
    return (Value){x.numerator, fraction};
}

static void blame(const Site *site, Fraction *fraction) {
    if (!fraction->is_whole)
        return;
    fraction->is_whole = false;
    fraction->offset = site->offset;
    fraction->origin = site->name;
}

/* What a result takes from both of its operands. */
static Fraction merged(const Site *site, const Parts *a, const Parts *b, Expr *denominator,
                       unsigned roundings) {
    bool blames_b = a->rest.is_whole && (!b->rest.is_whole || !a->rest.is_float);
    Fraction result = blames_b ? b->rest : a->rest;
    result.denominator = denominator;
    result.is_float = a->rest.is_float || b->rest.is_float;
    result.is_float64 = a->rest.is_float64 || b->rest.is_float64;
    result.roundings =
        is_past_bound(site, a, &result) || is_past_bound(site, b, &result) ? UNSURE : roundings;
    return result;
}

static unsigned most_roundings(const Parts *a, const Parts *b) {
    return a->rest.roundings > b->rest.roundings ? a->rest.roundings : b->rest.roundings;
}

static Expr *product(Context *ctx, Expr *a, Expr *b) {
    if (a->kind == SV_INT && b->kind == SV_INT)
        return expr_int(ctx, num_mul(ctx, a->value, b->value));
    if (expr_is_int(a, 1) || expr_is_int(b, 1))
        return expr_is_int(a, 1) ? b : a;
    return b->kind == SV_INT ? expr_binary(ctx, SV_MUL, b, a) : expr_binary(ctx, SV_MUL, a, b);
}

/* Rewrites both numerators over the denominator that it returns. */
static Expr *common_denominator(Context *ctx, Parts *a, Parts *b) {
    Expr *for_a = b->rest.denominator;
    Expr *for_b = a->rest.denominator;
    if (for_a == for_b)
        return for_a;
    if (for_a->kind == SV_INT && for_b->kind == SV_INT) {
        Num common = num_gcd(ctx, for_a->value, for_b->value);
        for_a = expr_int(ctx, num_div(ctx, for_a->value, common));
        for_b = expr_int(ctx, num_div(ctx, for_b->value, common));
    }
    a->numerator = product(ctx, a->numerator, for_a);
    b->numerator = product(ctx, b->numerator, for_b);
    return product(ctx, a->rest.denominator, for_a);
}

/* ---- Conversions ---- */

Value fraction_of_literal(const Site *site, const char *literal, size_t length) {
    Context *ctx = site->ctx;
    Num numerator = NUM(1);
    Num denominator = NUM(1);
    bool is_read = float_literal_value(ctx, literal, length, &numerator, &denominator);
    Parts x = {expr_int(ctx, numerator),
               {expr_int(ctx, denominator), .is_float = true, .offset = site->offset}};
    reduce(ctx, &x);
    x.rest.roundings = is_read && !is_longer(x.rest.denominator, LONGEST_FACTOR) ? 1 : UNSURE;
    return finished(site, x);
}

Value fraction_as_double(const Site *site, Value value) {
    Parts x = parts_of(site, value);
    /* Widening does not mend a float32 that has been rounded. */
    if (is_float32(site, &x.rest) && x.rest.roundings && !is_constant(&x))
        x.rest.roundings = UNSURE;
    x.rest.is_float = x.rest.is_float64 = true;
    blame(site, &x.rest);
    return finished(site, x);
}

Value fraction_of_rounded(const Site *site, Expr *whole, Value original) {
    Parts x = parts_of(site, value_of(whole));
    x.rest.is_float = true;
    x.rest.offset = site->offset;
    x.rest.is_float64 = original.fraction && original.fraction->is_float64;
    return finished(site, x);
}

Expr *value_round(const Site *site, Value value, Rounding rounding, bool is_sympy) {
    Context *ctx = site->ctx;
    Parts x = parts_of(site, value);
    if (x.rest.roundings == UNSURE && (x.rest.is_float || !is_sympy))
        fail_at(ctx, site->offset, SV_ERROR_SYNTAX,
                "`%s` rounds a %s that may differ from the exact value; write it with integer division",
                site->name, is_float32(site, &x.rest) ? "float32" : "float");
    if (expr_is_int(x.rest.denominator, 1))
        return x.numerator;
    switch (rounding) {
    case ROUND_DOWN: return expr_binary(ctx, SV_FLOORDIV, x.numerator, x.rest.denominator);
    case ROUND_UP: return expr_ceil_div(ctx, x.numerator, x.rest.denominator);
    case ROUND_TO_ZERO: return truncated_quotient(ctx, x.numerator, x.rest.denominator);
    default: return nearest_quotient(ctx, x.numerator, x.rest.denominator);
    }
}

/* ---- Arithmetic ---- */

/* The errors of two inexact terms need not cancel where their sum is whole. Triton may fuse a product into
 * the sum, and so skip the rounding that would have made the product exact. */
Value fraction_add(const Site *site, Value a, Value b) {
    Context *ctx = site->ctx;
    Parts x = parts_of(site, a);
    Parts y = parts_of(site, b);
    unsigned roundings = most_roundings(&x, &y);
    if (roundings)
        roundings =
            (x.rest.roundings && y.rest.roundings) || site->language == SV_TRITON ? UNSURE : roundings + 1;
    Expr *denominator = common_denominator(ctx, &x, &y);
    Expr *sum = x.numerator->kind == SV_INT && y.numerator->kind == SV_INT
                    ? expr_int(ctx, num_add(ctx, x.numerator->value, y.numerator->value))
                    : expr_binary(ctx, SV_ADD, x.numerator, y.numerator);
    return finished(site, (Parts){sum, merged(site, &x, &y, denominator, roundings)});
}

/* Whether the nearest float to p/q is off by at most 2**-(bits + 1) of it. That is never more than half the
 * gap between floats, so a product that should be a float is rounded to it. True of 1/3, but not of 1/49. */
static bool is_stored_closely(Context *ctx, Num p, Num q, uint32_t bits) {
    Num top = num_mul(ctx, q, num_pow(ctx, NUM(2), bits - 1));
    while (num_less(p, top))
        p = num_mul(ctx, p, NUM(2));
    Num below = num_mod(ctx, p, q);
    Num error = num_min(below, num_sub(ctx, q, below));
    return !num_less(p, num_mul(ctx, error, num_pow(ctx, NUM(2), bits + 1)));
}

static bool is_safe_factor(const Site *site, const Parts *x) {
    if (!is_constant(x) || x->rest.roundings != 1 || is_longer(x->numerator, LONGEST_FACTOR) ||
        is_longer(x->rest.denominator, LONGEST_FACTOR) || expr_is_int(x->rest.denominator, 0))
        return false;
    Num p = num_abs(site->ctx, x->numerator->value);
    Num q = x->rest.denominator->value;
    return is_stored_closely(site->ctx, p, q, DOUBLE_BITS) &&
           (site->language != SV_TRITON || is_stored_closely(site->ctx, p, q, FLOAT32_BITS));
}

static unsigned roundings_of_product(const Site *site, const Parts *x, const Parts *y) {
    const Parts *exact = x->rest.roundings ? y : x;
    const Parts *other = x->rest.roundings ? x : y;
    if (!other->rest.roundings || is_scale(site->ctx, exact))
        return other->rest.roundings;
    return !exact->rest.roundings && is_safe_factor(site, other) ? 2 : UNSURE;
}

Value fraction_multiply(const Site *site, Value a, Value b) {
    Parts x = parts_of(site, a);
    Parts y = parts_of(site, b);
    Expr *denominator = product(site->ctx, x.rest.denominator, y.rest.denominator);
    Fraction rest = merged(site, &x, &y, denominator, roundings_of_product(site, &x, &y));
    return finished(site, (Parts){product(site->ctx, x.numerator, y.numerator), rest});
}

/* Triton's float32 division is approximate, but it leaves constants to Python. */
static unsigned roundings_of_quotient(const Site *site, const Parts *x, const Parts *y) {
    if (is_scale(site->ctx, y))
        return x->rest.roundings;
    bool is_approximate =
        is_float32(site, &x->rest) && is_float32(site, &y->rest) && !(is_constant(x) && is_constant(y));
    return most_roundings(x, y) || is_approximate ? UNSURE : 1;
}

Value fraction_divide(const Site *site, Value a, Value b) {
    Parts x = parts_of(site, a);
    Parts y = parts_of(site, b);
    Expr *denominator = product(site->ctx, x.rest.denominator, y.numerator);
    Fraction rest = merged(site, &x, &y, denominator, roundings_of_quotient(site, &x, &y));
    blame(site, &rest);
    return finished(site, (Parts){product(site->ctx, x.numerator, y.rest.denominator), rest});
}

static bool is_positive_literal(const Expr *expr) {
    return expr->kind == SV_INT && num_sign(expr->value) > 0;
}

Value fraction_extreme(const Site *site, sv_kind kind, Value a, Value b) {
    Context *ctx = site->ctx;
    Parts x = parts_of(site, a);
    Parts y = parts_of(site, b);
    Expr *denominator = common_denominator(ctx, &x, &y);
    /* The order of two fractions is that of their numerators only over a positive denominator. */
    if (!is_positive_literal(denominator)) {
        x.numerator = product(ctx, x.numerator, denominator);
        y.numerator = product(ctx, y.numerator, denominator);
        denominator = product(ctx, denominator, denominator);
    }
    Fraction rest = merged(site, &x, &y, denominator, most_roundings(&x, &y));
    return finished(site, (Parts){expr_binary(ctx, kind, x.numerator, y.numerator), rest});
}

Value value_negate(const Site *site, Value value) {
    Expr *numerator =
        value.fraction ? parts_of(site, value).numerator : expr_as_number(site->ctx, value.expr);
    return (Value){expr_unary(site->ctx, SV_NEG, numerator), value.fraction};
}

Value value_abs(const Site *site, Value value) {
    Parts x = parts_of(site, value);
    x.numerator = expr_unary(site->ctx, SV_ABS, x.numerator);
    if (!is_positive_literal(x.rest.denominator))
        x.rest.denominator = expr_unary(site->ctx, SV_ABS, x.rest.denominator);
    return value.fraction ? finished(site, x) : value_of(x.numerator);
}

Value value_choose(const Site *site, Value condition, Value then, Value otherwise) {
    Context *ctx = site->ctx;
    Expr *test = value_expr(ctx, condition);
    if (!then.fraction && !otherwise.fraction)
        return value_of(choice_of(ctx, test, then.expr, otherwise.expr));
    Parts x = parts_of(site, then);
    Parts y = parts_of(site, otherwise);
    /* Either denominator may be zero where its arm is not chosen. */
    Expr *denominator = x.rest.denominator == y.rest.denominator
                            ? x.rest.denominator
                            : choice_of(ctx, test, x.rest.denominator, y.rest.denominator);
    Fraction rest = merged(site, &x, &y, denominator, most_roundings(&x, &y));
    return finished(site, (Parts){choice_of(ctx, test, x.numerator, y.numerator), rest});
}
