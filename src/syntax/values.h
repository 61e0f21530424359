/* What a part of a text stands for: an integer, a condition, or a fraction that has yet to be rounded. */
#ifndef SV_SYNTAX_VALUES_H
#define SV_SYNTAX_VALUES_H

#include "core/expr.h"
#include "syntax/dialect.h"

typedef struct Fraction Fraction;

typedef struct {
    Expr *expr;               /* of a fraction, the numerator */
    const Fraction *fraction; /* NULL for an integer or a condition */
} Value;

typedef struct {
    const char *type;
    Num least, most;
} TypeRange;

/* One operand of a type such as `unsigned` makes the arithmetic around it wrap. A text with such a type is
 * read a second time, and then every value on the way must fit. */
typedef struct {
    TypeRange range; /* what all such types in the text hold; without a `type` if it has none */
    bool is_checked;
} Wrapping;

/* What all operations of one text share. */
typedef struct {
    Dialect dialect;
    bool (*proves)(Context *ctx, Expr *condition); /* or NULL */
    Wrapping wrapping;
    uint32_t nesting; /* of the parser's calls */
} Reading;

/* Where an operation is written. */
typedef struct {
    Context *ctx;
    sv_language language;
    size_t offset;
    const char *name; /* of the operator, function or type */
    Reading *reading;
} Site;

typedef enum { ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_TO_EVEN } Rounding;

static inline Value value_of(Expr *expr) {
    return (Value){expr, NULL};
}

/* Fails unless the fraction is a float that has been rounded. */
void require_whole(Context *ctx, const Fraction *fraction);

/* An integer or a condition. */
static inline Expr *value_expr(Context *ctx, Value value) {
    if (value.fraction)
        require_whole(ctx, value.fraction);
    return value.expr;
}

static inline Expr *value_number(Context *ctx, Value value) {
    return expr_as_number(ctx, value_expr(ctx, value));
}

/* Whether the declarations and facts prove it. */
bool is_at_most(const Site *site, Expr *lesser, Expr *greater);
/* `kind` is SV_SHIFT_LEFT or SV_SHIFT_RIGHT. */
Value value_shift(const Site *site, sv_kind kind, Expr *value, Expr *count);

/* Fails for Triton's and Halide's arithmetic on nothing but conditions, whose result has one bit too. */
void refuse_one_bit(const Site *site, const Value *operands, uint32_t count);

/* These give fractions, and take any values. */
Value fraction_of_literal(const Site *site, const char *literal, size_t length);
Value fraction_as_double(const Site *site, Value value);
Value fraction_add(const Site *site, Value a, Value b);
Value fraction_multiply(const Site *site, Value a, Value b);
Value fraction_divide(const Site *site, Value a, Value b);
/* `kind` is SV_MIN or SV_MAX. */
Value fraction_extreme(const Site *site, sv_kind kind, Value a, Value b);
/* The float that holds `whole`, the result of rounding `original`. */
Value fraction_of_rounded(const Site *site, Expr *whole, Value original);

/* These give a fraction only if they are given one. */
Value value_negate(const Site *site, Value value);
Value value_abs(const Site *site, Value value);
Value value_choose(const Site *site, Value condition, Value then, Value otherwise);

/* Fails if floating-point arithmetic could give another integer. With `is_sympy`, `/` between integers is
 * exact. */
Expr *value_round(const Site *site, Value value, Rounding rounding, bool is_sympy);

#endif
