/* From the leaves up: expressions to normal polynomials, and polynomials to normal ones under newer facts.
 * An operand that is evaluated only under a condition is simplified with that condition as a fact. */
#include "core/bits.h"
#include "core/set.h"
#include "core/walk.h"
#include "engine/facts/samples.h"
#include "engine/rewrite/rewrite.h"

/* Deeper cases are simplified without their conditions, as each new fact outdates the caches. */
enum { DEEPEST_ASSUMED_CASE = 12, LONGEST_MIN_CHAIN = 32 };

/* The operands of a Where, `and` or `or`: those of an expression or those of an atom. */
typedef struct {
    Expr *expr;
    Atom *atom;
    Mapping *mapping; /* that has come to the atom */
} Source;

static Poly *renormalise_with(Context *ctx, Mapping *mapping, Poly *p) {
    Poly *mapped = poly_map(ctx, mapping, p);
    return mapped == p ? p : join_digits(ctx, mapped);
}

static Poly *normal_operand(Context *ctx, Source source, uint32_t index) {
    if (source.expr)
        return normalise(ctx, source.expr->operands[index]);
    Poly *p = operand(source.atom, index);
    return source.atom->weight > LARGEST_CASE ? renormalise_with(ctx, source.mapping, p)
                                              : renormalise(ctx, p);
}

static uint32_t size_of(Source source) {
    return source.expr ? source.expr->size : source.atom->weight;
}

static bool assume_in_case(Context *ctx, Poly *condition, uint32_t size) {
    return !has_fuel(ctx) || engine_of(ctx)->facts.case_depth > DEEPEST_ASSUMED_CASE || size > LARGEST_CASE ||
           assume_condition(ctx, condition);
}

/* NULL if the arm is never chosen. */
static Poly *normal_arm(Context *ctx, Source source, uint32_t index, Poly *condition) {
    FactState mark = facts_open_case(ctx);
    Poly *arm = assume_in_case(ctx, condition, size_of(source)) ? normal_operand(ctx, source, index) : NULL;
    facts_restore(ctx, mark);
    return arm;
}

static Poly *normal_where(Context *ctx, Source source) {
    Poly *condition = normal_operand(ctx, source, 0);
    Poly *then = poly_is(condition, 0) ? NULL : normal_arm(ctx, source, 1, condition);
    Poly *otherwise = poly_is(condition, 1) ? NULL : normal_arm(ctx, source, 2, poly_not(ctx, condition));
    if (then && otherwise)
        return build_where(ctx, condition, then, otherwise);
    if (!then && !otherwise)
        return engine_of(ctx)->zero; /* there is no point */
    return then ? then : otherwise;
}

/* Where no case is assumed, only `seen` takes out a repeat. */
static void push_conjuncts(Context *ctx, Poly *condition, WordSet *seen) {
    const Atom *atom = poly_as_atom(condition);
    if (atom && atom->kind != ATOM_AND && (!seen || set_add(ctx, seen, (uintptr_t)condition)))
        VEC_PUSH(ctx, engine_of(ctx)->values, condition);
    for (uint32_t i = 0; atom && atom->kind == ATOM_AND && i < atom->count; i++)
        push_conjuncts(ctx, operand(atom, i), seen);
}

/* `a or b` is handled as not (not a and not b). */
static Poly *normal_connective(Context *ctx, Source source, uint32_t count, bool is_or) {
    Polys *stack = &engine_of(ctx)->values;
    uint32_t base = stack->count;
    FactState mark = facts_open_case(ctx);
    WordSet seen = {0};
    bool possible = true;
    for (uint32_t i = 0; possible && i < count; i++) {
        Poly *condition = normal_operand(ctx, source, i);
        condition = is_or ? poly_not(ctx, condition) : condition;
        push_conjuncts(ctx, condition, size_of(source) > LARGEST_CASE ? &seen : NULL);
        possible =
            !poly_is(condition, 0) && (i + 1 == count || assume_in_case(ctx, condition, size_of(source)));
    }
    facts_restore(ctx, mark);
    Poly *all = poly_bool(ctx, possible);
    if (possible && stack->count > base)
        all = stack->count == base + 1 ? stack->items[base]
                                       : build_settled(ctx, atom_from_stack(ctx, ATOM_AND, base));
    stack->count = base;
    return is_or ? poly_not(ctx, all) : all;
}

/* ---- Polynomials ---- */

static Poly *renormalised(Context *ctx, Mapping *mapping, Atom *atom) {
    if (atom->kind == ATOM_SYMBOL)
        return build_settled(ctx, atom);
    if (!has_fuel(ctx))
        return poly_of(ctx, atom);
    ctx->fuel--;
    if (atom->kind == ATOM_WHERE)
        return normal_where(ctx, (Source){NULL, atom, mapping});
    if (atom->kind == ATOM_AND || atom->kind == ATOM_OR)
        return normal_connective(ctx, (Source){NULL, atom, mapping}, atom->count, atom->kind == ATOM_OR);
    Poly *a =
        operator_of(atom) == SV_LOOKUP ? operand(atom, 0) : renormalise_with(ctx, mapping, operand(atom, 0));
    if (atom->kind == ATOM_GROUP)
        return poly_length(a) > 1 ? poly_of(ctx, atom_unary(ctx, ATOM_GROUP, a)) : a;
    if (atom->count == 1)
        return build_comparison(ctx, atom->kind, a);
    Poly *b = renormalise_with(ctx, mapping, operand(atom, 1));
    if (atom->kind == ATOM_CALL)
        return build_call(ctx, operator_of(atom), a, atom->count > 2 ? b : a);
    if (atom->kind == ATOM_MIN)
        return build_min(ctx, a, b);
    return atom->kind == ATOM_DIV ? build_div(ctx, a, b) : build_mod(ctx, a, b);
}

Poly *renormalise(Context *ctx, Poly *p) {
    Mapping mapping = {renormalised, fresh_stamp(ctx)};
    return renormalise_with(ctx, &mapping, p);
}

Poly *renormalise_if(Context *ctx, Poly *condition, Poly *p) {
    if (p->weight > LARGEST_CASE)
        return p;
    FactState mark = facts_open_case(ctx);
    Poly *there = assume_in_case(ctx, condition, p->weight) ? renormalise(ctx, p) : NULL;
    facts_restore(ctx, mark);
    return there;
}

/* ---- Expressions ---- */

Atom *atom_of_symbol(Context *ctx, Symbol *symbol) {
    if (symbol->declaration)
        return symbol->declaration->atom;
    if (!symbol->undeclared_atom) {
        Atom *atom = atom_for_symbol(ctx, symbol, NULL, 0);
        atom->knowledge = knowledge_new(ctx, RANGE_ALL);
        samples_choose(atom, RANGE_ALL, NULL);
        symbol->undeclared_atom = atom;
    }
    return symbol->undeclared_atom;
}

static bool is_scaled(const Expr *expr) {
    return expr->kind == SV_MUL && expr->count == 2 && expr->operands[0]->kind == SV_INT;
}

static void add_to_sum(Context *ctx, Sum *sum, Expr *expr) {
    Num scale = NUM(1);
    for (; expr->kind == SV_NEG || is_scaled(expr); expr = expr->operands[expr->count - 1])
        scale = expr->kind == SV_NEG ? num_neg(ctx, scale) : num_mul(ctx, scale, expr->operands[0]->value);
    if (expr->kind == SV_INT)
        sum_add_term(ctx, sum, num_mul(ctx, scale, expr->value), NULL);
    else
        sum_add(ctx, sum, scale, normalise(ctx, expr));
}

static Poly *normal_sum(Context *ctx, Expr *expr) {
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < expr->count; i++)
        add_to_sum(ctx, &sum, expr->operands[i]);
    return join_digits(ctx, sum_finish(ctx, &sum));
}

/* A nested product is taken apart too, so that its sums are grouped alike however it is bracketed. */
static void push_factors(Context *ctx, Expr *product) {
    for (uint32_t i = 0; i < product->count; i++) {
        Expr *factor = product->operands[i];
        if (factor->kind == SV_MUL && factor->size <= 8 * SV_MAX_DEGREE)
            push_factors(ctx, factor);
        else
            VEC_PUSH(ctx, engine_of(ctx)->values, normalise(ctx, factor));
    }
}

static Poly *normal_product(Context *ctx, Expr *expr) {
    uint32_t base = engine_of(ctx)->values.count;
    push_factors(ctx, expr);
    Poly *product = poly_product_from_stack(ctx, base);
    return has_equations(ctx) ? join_digits(ctx, product) : product;
}

static Poly *normal_power(Context *ctx, Expr *expr) {
    Poly *base = normalise(ctx, expr->operands[0]);
    uint32_t exponent = (uint32_t)num_small_value(expr->operands[1]->value);
    if (poly_is_constant(base))
        return poly_constant(ctx, num_pow(ctx, base->constant, exponent));
    if (exponent > SV_MAX_DEGREE)
        fail_on(ctx, expr, SV_ERROR_LIMIT, "a power of a symbol is limited to the exponent %d",
                SV_MAX_DEGREE);
    uint32_t first = engine_of(ctx)->values.count;
    for (uint32_t i = 0; i < exponent; i++)
        VEC_PUSH(ctx, engine_of(ctx)->values, base);
    return poly_product_from_stack(ctx, first);
}

/* Inside a case, a divisor that is zero only says that the expression is not defined in that case. */
static Poly *normal_division(Context *ctx, Expr *expr) {
    Poly *a = normalise(ctx, expr->operands[0]);
    Poly *d = normalise(ctx, expr->operands[1]);
    if (poly_is(d, 0) && (engine_of(ctx)->facts.case_depth == 0 || expr->operands[1]->kind == SV_INT))
        fail_undefined(ctx, expr);
    return expr->kind == SV_FLOORDIV ? build_div(ctx, a, d) : build_mod(ctx, a, d);
}

/* A long list is halved, to keep the nesting shallow. */
static Poly *normal_extremum(Context *ctx, Expr *expr, uint32_t first, uint32_t count) {
    if (count == 1)
        return normalise(ctx, expr->operands[first]);
    uint32_t left_count = count > LONGEST_MIN_CHAIN ? count / 2 : count - 1;
    Poly *a = normal_extremum(ctx, expr, first, left_count);
    Poly *b = normal_extremum(ctx, expr, first + left_count, count - left_count);
    return expr->kind == SV_MIN ? build_min(ctx, a, b) : build_max(ctx, a, b);
}

/* What the comparison holds against 0. */
static Poly *difference_in(Context *ctx, Expr *comparison) {
    Poly *left = normalise(ctx, comparison->operands[0]);
    Poly *right = normalise(ctx, comparison->operands[1]);
    int direction = comparison->kind == SV_LT || comparison->kind == SV_LE ? -1 : 1;
    int gap = comparison->kind == SV_LT || comparison->kind == SV_GT;
    Poly *difference = poly_combine(ctx, NUM(direction), left, NUM(-direction), right, NUM(-gap));
    return left->count && right->count ? join_digits(ctx, difference) : difference;
}

static Poly *normal_comparison(Context *ctx, Expr *expr) {
    AtomKind kind = expr->kind == SV_EQ ? ATOM_EQ : expr->kind == SV_NE ? ATOM_NE : ATOM_GE;
    return build_comparison(ctx, kind, difference_in(ctx, expr));
}

static void check_domain(Context *ctx, Expr *expr) {
    Expr *domain = engine_of(ctx)->facts.case_depth == 0 ? domain_of(ctx, expr) : NULL;
    if (domain && poly_is(normalise(ctx, domain), 0))
        fail_undefined(ctx, expr);
}

static Poly *normal_lookup(Context *ctx, Expr *lookup) {
    Expr *name = lookup->operands[0];
    if (!table_of(name) && engine_of(ctx)->facts.case_depth == 0)
        fail_on(ctx, name, SV_ERROR_ARGUMENT, "`%.60s` is no table in scope", name->symbol->name);
    Poly *table = poly_of(ctx, atom_of_symbol(ctx, name->symbol));
    return build_call(ctx, SV_LOOKUP, table, normalise(ctx, lookup->operands[1]));
}

static Poly *normal_call(Context *ctx, Expr *expr) {
    check_domain(ctx, expr);
    if (expr->kind == SV_LOOKUP)
        return normal_lookup(ctx, expr);
    if (expr->kind == SV_BIT_NOT || has_trait(expr->kind, IS_SHIFT))
        return normalise(ctx, in_and_and_pow2(ctx, expr));
    Poly *value = normalise(ctx, expr->operands[0]);
    for (uint32_t i = expr->count > 1; i < expr->count; i++)
        value = build_call(ctx, expr->kind, value, normalise(ctx, expr->operands[i]));
    return value;
}

static Poly *normal_form(Context *ctx, Expr *expr) {
    if (expr->assumed && !engine_of(ctx)->facts.is_bare)
        return poly_bool(ctx, expr->assumed->kind == SV_TRUE);
    switch (expr->kind) {
    case SV_INT: return poly_constant(ctx, expr->value);
    case SV_SYMBOL:
        return expr->symbol->definition ? normalise(ctx, expr->symbol->definition)
                                        : build_settled(ctx, atom_of_symbol(ctx, expr->symbol));
    case SV_ADD: return normal_sum(ctx, expr);
    case SV_MUL: return normal_product(ctx, expr);
    case SV_NEG: return poly_neg(ctx, normalise(ctx, expr->operands[0]));
    case SV_POW: return normal_power(ctx, expr);
    case SV_FLOORDIV:
    case SV_MOD: return normal_division(ctx, expr);
    case SV_MIN:
    case SV_MAX: return normal_extremum(ctx, expr, 0, expr->count);
    case SV_ABS: {
        Poly *value = normalise(ctx, expr->operands[0]);
        return build_max(ctx, value, poly_neg(ctx, value));
    }
    case SV_WHERE: return normal_where(ctx, (Source){.expr = expr});
    case SV_AND:
    case SV_OR: return normal_connective(ctx, (Source){.expr = expr}, expr->count, expr->kind == SV_OR);
    case SV_NOT: return poly_not(ctx, normalise(ctx, expr->operands[0]));
    case SV_TRUE:
    case SV_FALSE: return poly_bool(ctx, expr->kind == SV_TRUE);
    default: return expr_is_comparison(expr) ? normal_comparison(ctx, expr) : normal_call(ctx, expr);
    }
}

Poly *normalise_anew(Context *ctx, Expr *expr) {
    expr->normal = normal_form(ctx, expr);
    expr->normal_stamp = engine_of(ctx)->facts.stamp;
    expr->hold_stamp = engine_of(ctx)->facts.hold_stamp;
    return expr->normal;
}
