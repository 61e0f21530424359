/* From expressions to constraints. Each quotient and each choice becomes an unknown, with conditions that
 * give it its value. Where an operation is undefined, any value will do. */
#include "core/walk.h"
#include "engine/rewrite/rewrite.h"
#include "engine/solve/system.h"

void encode_as_defined(Encoder *encoder, Expr *expr) {
    if (expr->count == 0 || !set_add(encoder->solver->ctx, &encoder->evaluated, (uintptr_t)expr))
        return;
    for (uint32_t i = 0; i < (has_trait(expr->kind, IS_LAZY) ? 1 : expr->count); i++)
        encode_as_defined(encoder, expr->operands[i]);
}

static void require(Encoder *encoder, Poly *condition) {
    VEC_PUSH(encoder->solver->ctx, encoder->conditions, condition);
}

static Poly *both(Context *ctx, AtomKind kind, Poly *a, Poly *b) {
    return connect(ctx, kind, (Poly *[]){a, b}, 2);
}

/* sign*(a - b) >= gap */
static Poly *exceeds(Context *ctx, int sign, Poly *a, Poly *b, int gap) {
    return poly_compare(ctx, ATOM_GE, poly_combine(ctx, NUM(sign), a, NUM(-sign), b, NUM(-gap)));
}

static Poly *equals(Context *ctx, Poly *a, Poly *b) {
    return poly_compare(ctx, ATOM_EQ, poly_sub(ctx, a, b));
}

static Encoded within(Encoder *encoder, Poly *value, Range range) {
    Context *ctx = encoder->solver->ctx;
    if (num_is_finite(range.lo))
        require(encoder, poly_compare(ctx, ATOM_GE, poly_shift(ctx, value, num_neg(ctx, range.lo))));
    if (num_is_finite(range.hi))
        require(encoder, poly_compare(ctx, ATOM_GE, poly_affine(ctx, NUM(-1), value, range.hi)));
    return (Encoded){value, range};
}

/* An unknown for `value`, so that a product with it has a low degree. */
static Poly *named(Encoder *encoder, Poly *value) {
    Poly **name = NOTE_FOR(encoder->solver->ctx, &encoder->quotients, value, NULL, Poly *);
    if (!*name) {
        *name = new_unknown(encoder->solver);
        require(encoder, equals(encoder->solver->ctx, *name, value));
    }
    return *name;
}

/* ---- Quotients ---- */

/* a - d*q lies between 0 and d, or else d is 0. */
static Poly *division_law(Context *ctx, Poly *a, Encoded d, Poly *q, bool is_defined) {
    Poly *zero = engine_of(ctx)->zero;
    Poly *remainder = poly_add_product(ctx, a, NUM(-1), d.value, q);
    Poly *cases[] = {zero, zero,
                     is_defined || !range_holds_zero(d.range) ? zero : equals(ctx, d.value, zero)};
    for (int sign = 1; sign >= -1; sign -= 2)
        if (num_sign(sign > 0 ? d.range.hi : d.range.lo) == sign)
            cases[sign < 0] = connect(ctx, ATOM_AND,
                                      (Poly *[]){exceeds(ctx, sign, d.value, zero, 1),
                                                 exceeds(ctx, sign, remainder, zero, 0),
                                                 exceeds(ctx, sign, d.value, remainder, 1)},
                                      3);
    return connect(ctx, ATOM_OR, cases, 3);
}

/* Dividends that differ by a multiple of the divisor share one unknown. */
static Encoded encode_division(Encoder *encoder, Expr *expr, Encoded a, Encoded d) {
    Context *ctx = encoder->solver->ctx;
    if (range_is_point(d.range) && num_is(d.range.lo, 0))
        return d;
    bool is_defined = !range_holds_zero(d.range) || set_has(&encoder->evaluated, (uintptr_t)expr);
    Poly *whole = poly_whole_part(ctx, a.value, d.value);
    Poly *rest = poly_add_product(ctx, a.value, NUM(-1), whole, d.value);
    Poly **known = NOTE_FOR(ctx, &encoder->quotients, rest, d.value, Poly *);
    if (!*known && !d.value->count && !rest->count && !poly_is(d.value, 0)) {
        *known = poly_constant(ctx, num_div(ctx, rest->constant, d.value->constant));
    } else if (!*known) {
        *known = poly_is(rest, 0) ? rest : new_unknown(encoder->solver);
        require(encoder, division_law(ctx, rest, d, *known, is_defined));
    }
    Poly *quotient = poly_add(ctx, *known, whole);
    Range range = is_defined ? short_interval(ctx, SV_FLOORDIV, a.range, d.range) : RANGE_ALL;
    encoder->is_nonlinear |= d.value->count > 0;
    if (d.value->count) /* or else it follows */
        (void)within(encoder, quotient, range);
    if (expr->kind == SV_FLOORDIV)
        return (Encoded){quotient, range};
    Poly *remainder = poly_add_product(ctx, a.value, NUM(-1), d.value, quotient);
    return (Encoded){d.value->count ? named(encoder, remainder) : remainder,
                     is_defined ? short_interval(ctx, SV_MOD, a.range, d.range) : RANGE_ALL};
}

/* ---- Choices ---- */

static Encoded encode_extremum(Encoder *encoder, sv_kind kind, Encoded a, Encoded b) {
    Context *ctx = encoder->solver->ctx;
    int sign = kind == SV_MAX ? 1 : -1;
    Poly *gap = poly_sub(ctx, a.value, b.value);
    bool is_a_greater = gap->count ? !num_less(a.range.lo, b.range.hi) : num_sign(gap->constant) >= 0;
    if (is_a_greater || !gap->count || !num_less(b.range.lo, a.range.hi))
        return is_a_greater == (kind == SV_MAX) ? a : b;
    Poly *value = new_unknown(encoder->solver);
    require(encoder, exceeds(ctx, sign, value, a.value, 0));
    require(encoder, exceeds(ctx, sign, value, b.value, 0));
    require(encoder, both(ctx, ATOM_OR, exceeds(ctx, -sign, value, a.value, 0),
                          exceeds(ctx, -sign, value, b.value, 0)));
    return within(encoder, value, short_interval(ctx, kind, a.range, b.range));
}

OWN_FRAME static Encoded encode_where(Encoder *encoder, Poly *condition, Encoded then, Encoded otherwise) {
    Context *ctx = encoder->solver->ctx;
    if (!condition->count)
        return poly_is(condition, 1) ? then : otherwise;
    Poly *value = new_unknown(encoder->solver);
    require(encoder,
            both(ctx, ATOM_OR, both(ctx, ATOM_AND, condition, equals(ctx, value, then.value)),
                 both(ctx, ATOM_AND, poly_not(ctx, condition), equals(ctx, value, otherwise.value))));
    return within(encoder, value, range_union(then.range, otherwise.range));
}

/* ---- The rest ---- */

Poly *call_on_unknowns(Context *ctx, sv_kind kind, Poly *a, Poly *b) {
    Num value;
    if (a->count || b->count)
        return poly_of(ctx, atom_call(ctx, kind, a, b));
    (void)operators[kind].apply(ctx, a->constant, b->constant, &value);
    return poly_constant(ctx, value);
}

static Poly *comparison_of(Context *ctx, sv_kind kind, Poly *a, Poly *b) {
    if (kind == SV_EQ || kind == SV_NE)
        return poly_compare(ctx, kind == SV_EQ ? ATOM_EQ : ATOM_NE, poly_sub(ctx, a, b));
    return exceeds(ctx, kind == SV_GE || kind == SV_GT ? 1 : -1, a, b, kind == SV_GT || kind == SV_LT);
}

static Encoded encode_power(Context *ctx, Encoded base, Encoded exponent) {
    Poly *power = engine_of(ctx)->one;
    if (!base.value->count)
        power = poly_constant(
            ctx, num_pow(ctx, base.value->constant, (uint32_t)num_small_value(exponent.range.lo)));
    for (int64_t i = 0; base.value->count && i < num_small_value(exponent.range.lo); i++)
        power = poly_mul(ctx, power, base.value);
    return (Encoded){power, short_interval(ctx, SV_POW, base.range, exponent.range)};
}

/* An only operand is given twice. */
OWN_FRAME static Encoded encode_pair(Encoder *encoder, Expr *expr, Encoded a, Encoded b) {
    Context *ctx = encoder->solver->ctx;
    sv_kind kind = expr->kind;
    if (expr_is_division(expr))
        return encode_division(encoder, expr, a, b);
    if (kind == SV_MIN || kind == SV_MAX)
        return encode_extremum(encoder, kind, a, b);
    if (kind == SV_POW)
        return encode_power(ctx, a, b);
    Range range = short_interval(ctx, kind, a.range, b.range);
    if (expr_is_comparison(expr))
        return (Encoded){comparison_of(ctx, kind, a.value, b.value), range};
    switch (kind) {
    case SV_MUL: return (Encoded){poly_mul(ctx, a.value, b.value), range};
    case SV_NEG: return (Encoded){poly_neg(ctx, a.value), range};
    case SV_NOT: return (Encoded){poly_not(ctx, a.value), range};
    case SV_ABS:
        return within(encoder,
                      encode_extremum(encoder, SV_MAX, a,
                                      (Encoded){poly_neg(ctx, a.value), range_scale(ctx, a.range, NUM(-1))})
                          .value,
                      range);
    default: break;
    }
    Poly *call = call_on_unknowns(ctx, kind, a.value, b.value);
    bool is_defined = !has_trait(kind, IS_PARTIAL) || set_has(&encoder->evaluated, (uintptr_t)expr) ||
                      !num_less(b.range.lo, NUM(has_trait(kind, NEEDS_POSITIVE)));
    if (!call->count)
        return (Encoded){call, {call->constant, call->constant}};
    return within(encoder, call, is_defined ? range : range_union(range, (Range){NUM(0), NUM(0)}));
}

OWN_FRAME static Encoded encode_sum(Encoder *encoder, Expr *expr) {
    Context *ctx = encoder->solver->ctx;
    Sum sum = sum_begin(ctx);
    Range range = {NUM(0), NUM(0)};
    for (uint32_t i = 0; i < expr->count; i++) {
        Encoded term = encoded(encoder, expr->operands[i]);
        sum_add(ctx, &sum, NUM(1), term.value);
        range = short_interval(ctx, SV_ADD, range, term.range);
    }
    return (Encoded){sum_finish(ctx, &sum), range};
}

/* Outside its table a lookup has no range. */
OWN_FRAME static Encoded encode_lookup(Encoder *encoder, Expr *lookup) {
    Context *ctx = encoder->solver->ctx;
    (void)encode(encoder, lookup->operands[1]);
    return within(encoder, new_unknown(encoder->solver),
                  set_has(&encoder->evaluated, (uintptr_t)lookup)
                      ? declared_interval(ctx, &(Table){0}, lookup)
                      : RANGE_ALL);
}

OWN_FRAME static Encoded encode_plainer(Encoder *encoder, Expr *expr, Expr *plainer) {
    Context *ctx = encoder->solver->ctx;
    if (set_has(&encoder->evaluated, (uintptr_t)expr))
        encode_as_defined(encoder, plainer);
    Encoded result = encoded(encoder, plainer);
    if (has_trait(expr->kind, IS_SHIFT))
        return result;
    Range a = encoded(encoder, expr->operands[0]).range;
    return within(
        encoder, result.value,
        short_interval(ctx, expr->kind, a, encoded(encoder, expr->operands[expr->count - 1]).range));
}

static Encoded encode_operation(Encoder *encoder, Expr *expr) {
    Context *ctx = encoder->solver->ctx;
    if (expr->kind == SV_ADD)
        return encode_sum(encoder, expr);
    if (expr->kind == SV_LOOKUP)
        return encode_lookup(encoder, expr);
    Expr *plainer = in_plainer_terms(encoder, expr);
    if (plainer != expr)
        return encode_plainer(encoder, expr, plainer);
    Encoded first = encoded(encoder, expr->operands[0]);
    if (expr->kind == SV_WHERE) {
        Encoded then = encoded(encoder, expr->operands[1]);
        return encode_where(encoder, first.value, then, encoded(encoder, expr->operands[2]));
    }
    if (expr->kind == SV_AND || expr->kind == SV_OR) {
        Poly **parts = SCRATCH(encoder->solver, Poly *, expr->count);
        for (uint32_t i = 0; i < expr->count; i++)
            parts[i] = encode(encoder, expr->operands[i]);
        return (Encoded){connect(ctx, expr->kind == SV_AND ? ATOM_AND : ATOM_OR, parts, expr->count),
                         first.range};
    }
    for (uint32_t i = expr->count > 1; i < expr->count; i++)
        first = encode_pair(encoder, expr, first, encoded(encoder, expr->operands[i]));
    return first;
}

Encoded encoded(Encoder *encoder, Expr *expr) {
    Context *ctx = encoder->solver->ctx;
    if (expr->count == 0 && expr->kind != SV_SYMBOL) {
        Num value = expr->kind == SV_INT ? expr->value : NUM(expr->kind == SV_TRUE);
        return (Encoded){poly_constant(ctx, value), {value, value}};
    }
    Encoded *known = NOTE_FOR(ctx, &encoder->encoded, expr, NULL, Encoded);
    if (!known->value) {
        *known = expr->count ? encode_operation(encoder, expr)
                             : within(encoder, new_unknown(encoder->solver),
                                      range_of_atom(ctx, atom_of_symbol(ctx, expr->symbol)));
        require_laws(encoder, expr);
    }
    encoder->is_nonlinear |= known->value->kinds & (KIND_BIT(ATOM_PRODUCT) | KIND_BIT(ATOM_CALL));
    return *known;
}

Poly *encode(Encoder *encoder, Expr *expr) {
    return encoded(encoder, expr).value;
}
