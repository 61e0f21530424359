/* How an index moves with each loop variable. */
#include "compiler/guards/guards.h"
#include "compiler/loops/loops.h"
#include "core/walk.h"
#include "engine/engine.h"

sv_list loops_in_scope(Context *ctx) {
    Exprs loops = visible_loops(ctx);
    return list_import(ctx, (sv_list){loops.items, loops.count});
}

/* ---- Exact strides ---- */

/* An atom is searched once for each `visit`, so stop at the first true. */
static bool uses_loop(Atom *atom, const Atom *var, Stamp visit) {
    if (atom == var)
        return true;
    if (!(atom->contents & HAS_LOOP) || atom->census_stamp == visit)
        return false;
    atom->census_stamp = visit;
    for (uint32_t i = 0; i < atom->count; i++) {
        if (atom->kind == ATOM_PRODUCT && uses_loop(factor_at(atom, i), var, visit))
            return true;
        for (uint32_t k = 0; atom->kind != ATOM_PRODUCT && k < operand(atom, i)->count; k++)
            if (uses_loop(operand(atom, i)->terms[k].atom, var, visit))
                return true;
    }
    return false;
}

Poly *linear_coefficient(Context *ctx, Poly *p, Expr *var) {
    Atom *atom = atom_of_symbol(ctx, var->symbol);
    Stamp visit = fresh_stamp(ctx);
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < p->count; i++) {
        Term term = p->terms[i];
        Atom *cofactor = NULL;
        if (!uses_loop(term.atom, atom, visit))
            continue;
        if (!monomial_divide(ctx, term.atom, atom, &cofactor) ||
            (cofactor && cofactor->contents & HAS_LOOP)) {
            sum_abandon(ctx, &sum);
            return NULL;
        }
        sum_add_term(ctx, &sum, term.coefficient, cofactor);
    }
    return sum_finish(ctx, &sum);
}

/* index(var + 1) - index(var), wherever the loop has a next step. */
static Poly *step_difference(Context *ctx, Expr *index, Expr *var) {
    Expr *next = expr_binary(ctx, SV_ADD, var, expr_int(ctx, NUM(1)));
    Expr *has_next = expr_binary(ctx, SV_LT, next, var->symbol->declaration->extent);
    Expr *step = expr_sub(ctx, expr_substitute(ctx, index, &var, &next, 1), index);
    FactState mark = facts_open_case(ctx);
    Poly *difference = assume_expr(ctx, has_next) ? normalise(ctx, step) : engine_of(ctx)->zero;
    facts_restore(ctx, mark);
    return difference;
}

static Expr *exact_stride(Context *ctx, Expr *index, Expr *var) {
    Expr *simplest = simplify_thoroughly(ctx, index);
    Poly *stride = linear_coefficient(ctx, normalise(ctx, simplest), var);
    /* A fact about `var`, such as that it is even, says nothing of the next step. */
    if (!stride && !var->symbol->mentions)
        stride = step_difference(ctx, simplest, var);
    if (!stride || stride->contents & (HAS_LOOP | HAS_INT))
        return NULL;
    return simplify_unbounded(ctx, write_number(ctx, stride));
}

/* A loop with one step never takes its stride, so the index says nothing of how large that is there. */
static Expr *within_reach(Context *ctx, Expr *index, Expr *var, Expr *stride) {
    Expr *extent = var->symbol->declaration->extent;
    Expr *has_two_steps = expr_binary(ctx, SV_GT, extent, expr_int(ctx, NUM(1)));
    Expr *given[] = {index, extent};
    Reach reach = reach_of(ctx, given, COUNT_OF(given));
    if (is_within_reach(ctx, &reach, stride, false))
        return stride;
    Expr *where_taken = expr_where(ctx, has_two_steps, stride, expr_int(ctx, NUM(0)));
    return has_only_sizes(ctx, extent) && is_within_reach(ctx, &reach, where_taken, false) ? where_taken
                                                                                           : NULL;
}

/* ---- Values at one point ---- */

static Expr *reached_part(Context *ctx, Expr *expr, Stamp visit);

static Expr *rebuild_reached(Context *ctx, Expr *expr, Stamp visit) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    for (uint32_t i = 0; i < expr->count; i++) {
        Expr *part = reached_part(ctx, expr->operands[i], visit);
        if (!part || (i == 1 && expr_is_division(expr) && poly_is(normalise(ctx, part), 0))) {
            stack->count = base;
            return NULL;
        }
        if (i == 0 && expr->kind == SV_WHERE && poly_is_constant(normalise(ctx, part)))
            return reached_part(ctx, expr->operands[poly_is(normalise(ctx, part), 1) ? 1 : 2], visit);
        VEC_PUSH(ctx, *stack, part);
        if ((expr->kind == SV_AND || expr->kind == SV_OR) &&
            poly_is(normalise(ctx, part), expr->kind == SV_OR))
            break;
    }
    Expr *rebuilt = expr_from_stack(ctx, expr->kind, base);
    Expr *domain = expr_is_division(rebuilt) ? NULL : domain_of(ctx, rebuilt);
    return domain && poly_is(normalise(ctx, domain), 0) ? NULL : rebuilt;
}

/* `expr` without the operands that are never evaluated; NULL if what is left divides by zero. */
static Expr *reached_part(Context *ctx, Expr *expr, Stamp visit) {
    if (expr->count == 0)
        return expr;
    if (expr->visit != visit) {
        expr->image = rebuild_reached(ctx, expr, visit);
        expr->visit = visit;
    }
    return expr->image;
}

Expr *with_zeros(Context *ctx, Expr *expr, sv_list vars) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    Expr *zero = expr_int(ctx, NUM(0));
    if (vars.count == 0)
        return expr;
    for (size_t i = 0; i < vars.count; i++)
        VEC_PUSH(ctx, *stack, zero);
    Expr *result = expr_substitute(ctx, expr, vars.items, stack->items + base, vars.count);
    stack->count = base;
    return result;
}

Expr *offset_at_zero(Context *ctx, Expr *index, sv_list vars) {
    enter_loops(ctx);
    Expr *substituted = with_zeros(ctx, index, vars);
    Expr *offset = reached_part(ctx, substituted, fresh_stamp(ctx));
    if (!offset)
        return NULL;
    /* An assumed equality can bring one of `vars` back. */
    Expr *simplest = simplify(ctx, offset);
    return with_zeros(ctx, simplest, vars) == simplest ? simplest : offset;
}

static Expr *first_step(Context *ctx, Expr *index, Expr *var) {
    Exprs symbols = {0};
    expr_collect_symbols(ctx, index, &symbols);
    Exprs loops = {0};
    for (uint32_t i = 0; i < symbols.count; i++)
        if (is_loop_symbol(symbols.items[i]))
            VEC_PUSH(ctx, loops, symbols.items[i]);
    Expr *one = expr_int(ctx, NUM(1));
    Expr *step = expr_sub(ctx, expr_substitute(ctx, index, &var, &one, 1), index);
    return offset_at_zero(ctx, step, (sv_list){loops.items, loops.count});
}

sv_stride stride_along(Context *ctx, Expr *index, Expr *var) {
    enter_loops(ctx);
    Expr *stride = exact_stride(ctx, index, var);
    stride = stride ? within_reach(ctx, index, var, stride) : NULL;
    return (sv_stride){var, stride, .first_step = stride ? stride : first_step(ctx, index, var)};
}

/* ---- Hints ---- */

static bool is_hinted_or_no_size(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    const Declaration *declaration = symbol->symbol->declaration;
    return !declaration || declaration->kind != SV_SIZE_SYMBOL || declaration->has_hint;
}

static Num hint_or_zero(Context *ctx, Expr *symbol, const void *unused) {
    (void)ctx;
    (void)unused;
    const Declaration *declaration = symbol->symbol->declaration;
    return declaration && declaration->has_hint ? declaration->hint : NUM(0);
}

Num stride_hint(Context *ctx, Expr *index, Expr *var) {
    Expr *step = stride_along(ctx, index, var).first_step;
    Num hint;
    if (!step || expr_find_symbol_failing(ctx, step, is_hinted_or_no_size) ||
        !expr_evaluate(ctx, step, hint_or_zero, NULL, &hint))
        return NUM(0);
    return hint;
}
