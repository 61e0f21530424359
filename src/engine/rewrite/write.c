#include "engine/rewrite/write.h"

#include "engine/facts/samples.h"
#include "engine/rewrite/rewrite.h"

/* Longer sums are written term by term, as looking for their common factors takes quadratic time. */
enum { LONGEST_FACTORED_SUM = 64 };

typedef struct {
    Context *ctx;
    Stamp stamp;
    Style style;
    Written *written;
} Writer;

/* coefficient*body; the parts of a sum wait on the term and operand stacks, side by side. */
typedef struct {
    uint32_t terms, bodies;
} Parts;

static Expr *write_poly(Writer *w, Poly *p);
static Expr *write_atom(Writer *w, Atom *atom);

static void push_operand(Context *ctx, sv_kind kind, Expr *expr) {
    if (expr->kind != kind)
        VEC_PUSH(ctx, ctx->state.operands, expr);
    for (uint32_t i = 0; expr->kind == kind && i < expr->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, expr->operands[i]);
}

static Expr *flattened(Context *ctx, sv_kind kind, Expr *a, Expr *b) {
    uint32_t base = ctx->state.operands.count;
    push_operand(ctx, kind, a);
    push_operand(ctx, kind, b);
    return expr_from_stack(ctx, kind, base);
}

/* ---- Atoms ---- */

static Expr *write_product(Writer *w, Atom *product) {
    Context *ctx = w->ctx;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t end = product->count, start; end > 0; end = start) {
        Atom *factor = factor_at(product, end - 1);
        for (start = end - 1; start > 0 && factor_at(product, start - 1) == factor;)
            start--;
        Expr *written = write_atom(w, factor);
        if (end - start > 1)
            written = expr_binary(ctx, SV_POW, written, expr_int(ctx, NUM(end - start)));
        push_operand(ctx, SV_MUL, written);
    }
    Exprs *stack = &ctx->state.operands;
    for (uint32_t i = base, k = stack->count - 1;
         w->style.is_ordered && (product->contents & HAS_LOOP) && i < k; i++, k--) {
        Expr *first = stack->items[i];
        stack->items[i] = stack->items[k];
        stack->items[k] = first;
    }
    return expr_from_stack(ctx, SV_MUL, base);
}

static Poly *added_terms(Context *ctx, const Poly *p) {
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < p->count; i++)
        if (num_sign(p->terms[i].coefficient) > 0)
            sum_add_term(ctx, &sum, p->terms[i].coefficient, p->terms[i].atom);
    return sum_finish(ctx, &sum);
}

/* People write n <= 128 and n <= 100, where they write i < 128 and i < 100. */
static bool is_round(Context *ctx, Num limit) {
    return num_sign(limit) > 0 && (num_divides(ctx, NUM(16), limit) || num_divides(ctx, NUM(100), limit));
}

/* Subtracted terms go to the other side, and a constant of 1 into the relation. */
static Expr *write_comparison(Writer *w, const Atom *comparison) {
    Context *ctx = w->ctx;
    Poly *p = operand(comparison, 0);
    Poly *left = added_terms(ctx, p);
    Poly *right = poly_sub(ctx, left, p);
    sv_kind relation = operator_of(comparison);
    if (relation == SV_GE && (!left->count || (right->count && num_is(right->constant, 1)))) {
        Num constant = right->constant;
        Poly *lesser = poly_shift(ctx, right, num_neg(ctx, constant));
        right = poly_shift(ctx, left, num_sub(ctx, NUM(1), constant));
        left = lesser;
        relation = SV_LT;
        if (!right->count && is_round(ctx, num_sub(ctx, right->constant, NUM(1)))) {
            right = poly_shift(ctx, right, NUM(-1));
            relation = SV_LE;
        }
    } else if (right->count) {
        Poly *greater = left;
        left = right;
        right = greater;
        relation = relation == SV_GE ? SV_LE : relation;
    }
    Expr *written_left = write_poly(w, left);
    return expr_binary(ctx, relation, written_left, write_poly(w, right));
}

static Expr *write_truth(Writer *w, Poly *condition) {
    return condition->count ? write_atom(w, condition->terms[0].atom)
                            : expr_bool(w->ctx, poly_is(condition, 1));
}

static Expr *write_extremum(Writer *w, const Atom *atom) {
    Poly *a = operand(atom, 0);
    Poly *b = operand(atom, 1);
    if (atom->kind == ATOM_MAX && a->count && a == poly_neg(w->ctx, b))
        return expr_unary(w->ctx, SV_ABS,
                          write_poly(w, num_sign(a->terms[a->count - 1].coefficient) > 0 ? a : b));
    Expr *first = write_poly(w, a);
    Expr *second = write_poly(w, b);
    sv_kind kind = atom->kind == ATOM_MIN ? SV_MIN : SV_MAX;
    return second->kind == kind ? expr_binary(w->ctx, kind, second, first)
                                : expr_binary(w->ctx, kind, first, second);
}

static Expr *write_operation(Writer *w, const Atom *atom) {
    sv_kind kind = operator_of(atom);
    uint32_t base = w->ctx->state.operands.count;
    for (uint32_t i = 0; i < atom->count - (atom->kind == ATOM_CALL); i++)
        VEC_PUSH(w->ctx, w->ctx->state.operands,
                 (takes_condition_at(kind, i) ? write_truth : write_poly)(w, operand(atom, i)));
    return expr_from_stack(w->ctx, kind, base);
}

static Expr *write_new_atom(Writer *w, Atom *atom) {
    if (atom->kind == ATOM_PRODUCT)
        return write_product(w, atom);
    if (atom->kind == ATOM_GROUP)
        return write_poly(w, operand(atom, 0));
    if (atom->kind == ATOM_MIN || atom->kind == ATOM_MAX)
        return write_extremum(w, atom);
    return atom_is(atom, COMPARISON_KINDS) ? write_comparison(w, atom) : write_operation(w, atom);
}

static Expr *write_atom(Writer *w, Atom *atom) {
    if (atom->kind == ATOM_SYMBOL)
        return atom->symbol->expr;
    if (atom->image_stamp != w->stamp) {
        atom->written = write_new_atom(w, atom);
        atom->image_stamp = w->stamp;
    }
    return atom->written;
}

/* ---- Sums ---- */

static void add_part(Context *ctx, Num coefficient, Expr *body) {
    VEC_PUSH(ctx, engine_of(ctx)->terms, {coefficient, NULL});
    VEC_PUSH(ctx, ctx->state.operands, body);
}

/* k*(a // d) + k*j as k*((a + d*j) // d), where a has a constant already and keeps its sign. */
static Poly *absorb_constant(Writer *w, Poly *p) {
    Context *ctx = w->ctx;
    for (uint32_t i = 0; i < p->count; i++) {
        Term term = p->terms[i];
        if (term.atom->kind != ATOM_DIV || operand(term.atom, 1)->count ||
            !num_divides(ctx, term.coefficient, p->constant))
            continue;
        Poly *a = operand(term.atom, 0);
        Poly *d = operand(term.atom, 1);
        Num periods = num_div(ctx, p->constant, term.coefficient);
        Poly *moved = poly_combine(ctx, NUM(1), a, periods, d, NUM(0));
        if (moved->weight > a->weight ||
            (num_sign(range_of(ctx, a).lo) >= 0 && num_sign(range_of(ctx, moved).lo) < 0) ||
            (num_sign(periods) < 0 && num_sign(range_of(ctx, moved).lo) < 0 &&
             !w->written->has_signed_dividend))
            continue;
        w->written->used.absorb = true;
        p = poly_combine(ctx, NUM(1), p, num_neg(ctx, term.coefficient), poly_of(ctx, term.atom),
                         num_neg(ctx, p->constant));
        return poly_add(ctx, p, poly_of_term(ctx, term.coefficient, atom_binary(ctx, ATOM_DIV, moved, d)));
    }
    return p;
}

/* The atom that is a factor of the most terms, if there are two. */
static Atom *commonest_factor(const Poly *p) {
    Atom *commonest = NULL;
    uint32_t most = 1;
    for (uint32_t i = 0; i < p->count; i++) {
        for (uint32_t k = 0; k < factor_count(p->terms[i].atom); k++) {
            Atom *factor = factor_at(p->terms[i].atom, k);
            uint32_t uses = 0;
            for (uint32_t n = i; n < p->count; n++)
                uses += monomial_has(p->terms[n].atom, factor);
            if (uses > most) {
                most = uses;
                commonest = factor;
            }
        }
    }
    return commonest;
}

/* The sign that a sum over the loops seems to keep, so that a flipped index stays n - 1 - i; or else 0. */
static int usual_sign(Context *ctx, const Poly *p) {
    bool has_sign[2] = {false, false};
    for (uint32_t i = 0; i < poly_length(p); i++)
        has_sign[num_sign(poly_term(p, i).coefficient) < 0] = true;
    unsigned seen = has_sign[0] && has_sign[1] && (p->contents & HAS_LOOP)
                        ? samples_signs(ctx, p) & ~(unsigned)SV_ZERO
                        : 0;
    return (seen == SV_POSITIVE) - (seen == SV_NEGATIVE);
}

/* Takes the constant factor out of a factor of a product, with `sign`, or if that is 0 with the leading one.
 */
static Poly *primitive_part(Context *ctx, Poly *p, int sign, Num *scale) {
    Num content = num_gcd(ctx, p->constant, poly_content(ctx, p));
    if ((sign ? sign : num_sign(poly_leading_term(p).coefficient)) < 0)
        content = num_neg(ctx, content);
    bool saves_nothing = poly_length(p) > 1;
    for (uint32_t i = 0; i < p->count; i++)
        saves_nothing &= !num_equal(num_abs(ctx, p->terms[i].coefficient), num_abs(ctx, content));
    content = saves_nothing ? NUM(num_sign(content)) : content;
    *scale = num_mul(ctx, *scale, content);
    return poly_divide_coefficients(ctx, p, content);
}

/* Horner's scheme: adds the part that holds `factor` as one product, and returns the rest of `p`. */
static Poly *add_factored_part(Writer *w, Poly *p, Atom *factor) {
    Context *ctx = w->ctx;
    Poly *cofactor;
    poly_split(ctx, p, factor, &cofactor, NULL);
    Term common = poly_common_term(ctx, cofactor);
    Poly *sum = poly_divide_exactly(ctx, cofactor, poly_of_term(ctx, common.coefficient, common.atom));
    Poly *outer = poly_of_term(ctx, common.coefficient, monomial_mul(ctx, common.atom, factor));
    Poly *rest = poly_add_product(ctx, p, NUM(-1), outer, sum);
    Poly *more = poly_whole_part(ctx, rest, sum);
    Poly *less = poly_add_product(ctx, rest, NUM(-1), more, sum);
    if (poly_length(less) + 2 * poly_length(more) <= poly_length(rest) &&
        (uint64_t)(poly_length(more) + 1) * poly_length(sum) <= LONGEST_FACTORED_SUM) {
        outer = poly_add(ctx, outer, more);
        rest = less;
    }
    Num scale = NUM(1);
    Expr *left = write_poly(w, primitive_part(ctx, outer, 0, &scale));
    int sign = usual_sign(ctx, sum);
    bool would_need_minus = poly_is(rest, 0) && sign * num_sign(scale) < 0;
    Expr *right = write_poly(w, primitive_part(ctx, sum, would_need_minus ? 0 : sign, &scale));
    bool swaps = w->style.is_ordered && !(outer->contents & HAS_LOOP) && (sum->contents & HAS_LOOP);
    add_part(ctx, scale, flattened(ctx, SV_MUL, swaps ? right : left, swaps ? left : right));
    return rest;
}

static Expr *write_term(Context *ctx, Num coefficient, Expr *body, bool is_first) {
    if (num_is(coefficient, 1))
        return body;
    if (num_is(coefficient, -1) || (!is_first && num_sign(coefficient) < 0))
        return expr_unary(ctx, SV_NEG, write_term(ctx, num_neg(ctx, coefficient), body, true));
    return flattened(ctx, SV_MUL, expr_int(ctx, coefficient), body);
}

/* The part to write first, so that the sum needs no unary minus; `count` stands for the constant. */
static uint32_t first_part(const Term *terms, uint32_t count, Num constant) {
    for (uint32_t i = 0; i < count; i++)
        if (num_sign(terms[i].coefficient) > 0)
            return i;
    for (uint32_t i = 0; num_sign(constant) <= 0 && i < count; i++)
        if (!num_is(terms[i].coefficient, -1))
            return i;
    return num_is(constant, 0) ? 0 : count;
}

/* Pops the parts and adds them up. */
static Expr *write_parts(Context *ctx, Parts parts, Num constant) {
    uint32_t count = engine_of(ctx)->terms.count - parts.terms;
    uint32_t first = first_part(engine_of(ctx)->terms.items + parts.terms, count, constant);
    uint32_t base = ctx->state.operands.count;
    for (uint32_t n = 0; n <= count; n++) {
        uint32_t i = n == 0 ? first : n - (n <= first);
        if (i < count)
            VEC_PUSH(ctx, ctx->state.operands,
                     write_term(ctx, engine_of(ctx)->terms.items[parts.terms + i].coefficient,
                                ctx->state.operands.items[parts.bodies + i], n == 0));
        else if (!num_is(constant, 0))
            VEC_PUSH(ctx, ctx->state.operands, expr_int(ctx, constant));
    }
    Expr *sum = expr_from_stack(ctx, SV_ADD, base);
    engine_of(ctx)->terms.count = parts.terms;
    ctx->state.operands.count = parts.bodies;
    return sum;
}

static Parts begin_parts(const Context *ctx) {
    return (Parts){engine_of(ctx)->terms.count, ctx->state.operands.count};
}

/* 4*x - 4*y as 4*(x - y): moves the later parts with the coefficient of part `index`, or minus it, into it.
 */
static void gather_equal_coefficients(Context *ctx, Parts parts, uint32_t index) {
    Engine *state = engine_of(ctx);
    uint32_t count = state->terms.count - parts.terms;
    Num coefficient = state->terms.items[parts.terms + index].coefficient;
    Num negated = num_neg(ctx, coefficient);
    Parts inner = begin_parts(ctx);
    uint32_t kept = index + 1;
    for (uint32_t i = index; i < count; i++) {
        Term term = state->terms.items[parts.terms + i];
        Expr *body = ctx->state.operands.items[parts.bodies + i];
        if (num_equal(term.coefficient, coefficient) || num_equal(term.coefficient, negated)) {
            add_part(ctx, NUM(num_equal(term.coefficient, coefficient) ? 1 : -1), body);
        } else {
            state->terms.items[parts.terms + kept] = term;
            ctx->state.operands.items[parts.bodies + kept++] = body;
        }
    }
    if (kept < count) {
        Expr *gathered = write_parts(ctx, inner, NUM(0));
        ctx->state.operands.items[parts.bodies + index] = gathered;
    }
    state->terms.count = parts.terms + kept;
    ctx->state.operands.count = parts.bodies + kept;
}

static Expr *with_constant_second(Context *ctx, Expr *sum) {
    if (sum->kind != SV_ADD || sum->operands[sum->count - 1]->kind != SV_INT)
        return sum;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < sum->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, sum->operands[i == 1 ? sum->count - 1 : i - (i > 1)]);
    return expr_from_stack(ctx, SV_ADD, base);
}

static Expr *write_poly(Writer *w, Poly *p) {
    Context *ctx = w->ctx;
    if (poly_is_constant(p))
        return expr_int(ctx, p->constant);
    if (poly_as_atom(p))
        return write_atom(w, p->terms[0].atom);
    Parts parts = begin_parts(ctx);
    bool is_short = p->count <= LONGEST_FACTORED_SUM;
    for (Atom *factor; is_short && (p->kinds & KIND_BIT(ATOM_PRODUCT)) && (factor = commonest_factor(p));)
        p = add_factored_part(w, p, factor);
    if (w->style.absorb && is_short && (p->kinds & KIND_BIT(ATOM_DIV)) && !num_is(p->constant, 0))
        p = absorb_constant(w, p);
    for (uint32_t i = p->count; i-- > 0;)
        add_part(ctx, p->terms[i].coefficient, write_atom(w, p->terms[i].atom));
    for (uint32_t i = 0; is_short && i + 1 < engine_of(ctx)->terms.count - parts.terms; i++)
        if (!num_is_unit(engine_of(ctx)->terms.items[parts.terms + i].coefficient))
            gather_equal_coefficients(ctx, parts, i);
    Expr *sum = write_parts(ctx, parts, p->constant);
    return w->style.is_ordered && num_sign(p->constant) < 0 ? with_constant_second(ctx, sum) : sum;
}

Written write_in_style(Context *ctx, Poly *p, bool is_condition, Style style) {
    Written written = {0};
    p = without_parts(ctx, dress(ctx, p, style.lift, &written));
    Writer writer = {ctx, fresh_stamp(ctx), style, &written};
    written.expr = is_condition ? write_truth(&writer, p) : write_poly(&writer, p);
    return written;
}

Expr *write_number(Context *ctx, Poly *p) {
    return write_in_style(ctx, p, false, (Style){.absorb = true}).expr;
}

Expr *write_condition(Context *ctx, Poly *p) {
    return write_in_style(ctx, p, true, (Style){.absorb = true}).expr;
}
