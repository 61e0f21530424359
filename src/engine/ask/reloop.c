/* Finds the loops that a kernel's author had in mind, behind its tiles, masks and program ids. Each move maps
 * the steps one to one, and keeps the value of each term. */
#include <string.h>

#include "core/text.h"
#include "core/walk.h"
#include "engine/ask/methods.h"
#include "engine/rewrite/write.h"

enum { MOST_LOOPS = 12, MOST_PIECES = 32 };

/* A problem whose masks all come after its loops. */
typedef struct {
    Problem problem;
    uint32_t loop_count;
    uint32_t cost; /* the divisions and choices that differ from step to step */
} Nest;

typedef struct {
    Context *ctx;
    bool may_be_uneven;
    uint32_t names;
    Relooped result;
} Work;

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

static Clause *loop_of(const Nest *nest, uint32_t index) {
    return &nest->problem.steps.items[index];
}

static Clause new_loop(Work *work, Expr *extent) {
    const char *name = format_string(work->ctx, "<loop %u>", work->names++);
    return (Clause){expr_symbol(work->ctx, name, strlen(name)), PREMISE_SYMBOL,
                    .declaration = {SV_LOOP_SYMBOL, .range = {NUM(0), NUM_INFINITY}, .extent = extent}};
}

/* States the launch and the first `count` loops. */
static Checkpoint state_loops(Context *ctx, const Nest *nest, uint32_t count) {
    Problem outer = nest->problem;
    outer.steps.count = count;
    return state_problem(ctx, &outer);
}

/* It must be defined too: a loop with an undefined extent would lose its steps. */
static bool holds_before_loop(Context *ctx, const Nest *nest, uint32_t index, Expr *condition) {
    Checkpoint blank = state_loops(ctx, nest, index);
    bool is_shown = is_valid(ctx, condition, FOR_A_COMPILER);
    scopes_rewind(ctx, blank);
    return is_shown;
}

static bool uses_loop_from(Context *ctx, const Nest *nest, Expr *expr, uint32_t first) {
    for (uint32_t i = first; i < nest->loop_count; i++)
        if (expr_uses(ctx, expr, loop_of(nest, i)->expr))
            return true;
    return false;
}

/* The masks and the terms, and all their parts. */
static Exprs parts_of(Context *ctx, const Nest *nest) {
    Exprs roots = {0};
    for (uint32_t i = nest->loop_count; i < nest->problem.steps.count; i++)
        VEC_PUSH(ctx, roots, nest->problem.steps.items[i].expr);
    for (uint32_t i = 0; i < nest->problem.terms.count; i++)
        VEC_PUSH(ctx, roots, nest->problem.terms.items[i]);
    return subexpressions_of(ctx, roots);
}

/* What the launch fixes must keep its value where the loops are empty. */
static Expr *simplest(Context *ctx, Expr *expr) {
    (is_fixed_at_launch(ctx, expr) ? leave_loops : enter_loops)(ctx);
    FactState mark = facts_open_case(ctx);
    expr = has_zero_divisor(ctx, expr) ? expr : lowest_terms(ctx, expr);
    facts_restore(ctx, mark);
    return expr;
}

/* No mask is used to simplify anything, since counting the steps looks beyond the masks. */
static Nest tidied(Context *ctx, const Problem *problem) {
    Nest nest = {{problem->sizes, problem->launch, {0}, {0}}, 0, 0};
    Clauses masks = {0};
    Checkpoint blank = state_launch(ctx, problem);
    for (uint32_t i = 0; i < problem->steps.count; i++) {
        Clause clause = problem->steps.items[i];
        if (clause.declaration.extent) {
            clause.declaration.extent = simplest(ctx, clause.declaration.extent);
            state_clause(ctx, &clause);
        }
        VEC_PUSH(ctx, *(clause.declaration.extent ? &nest.problem.steps : &masks), clause);
    }
    nest.loop_count = nest.problem.steps.count;
    for (uint32_t i = 0; i < masks.count; i++)
        masks.items[i] = (Clause){simplest(ctx, masks.items[i].expr), .kind = PREMISE_MASK};
    masks = conjuncts_apart(ctx, masks);
    for (uint32_t i = 0; i < masks.count; i++)
        VEC_PUSH(ctx, nest.problem.steps, masks.items[i]);
    for (uint32_t i = 0; i < problem->terms.count; i++)
        VEC_PUSH(ctx, nest.problem.terms, simplest(ctx, problem->terms.items[i]));
    Exprs parts = parts_of(ctx, &nest);
    for (uint32_t i = 0; i < parts.count; i++)
        nest.cost += (expr_is_division(parts.items[i]) || parts.items[i]->kind == SV_WHERE) &&
                     !is_fixed_at_launch(ctx, parts.items[i]);
    scopes_rewind(ctx, blank);
    return nest;
}

/* Puts `loops` in the place of loop `index`, and `value` for its variable. */
static Problem with_loops(Context *ctx, const Problem *problem, uint32_t index, Clauses loops, Expr *value) {
    Problem changed = *problem;
    changed.steps = (Clauses){0};
    for (uint32_t i = 0; i < problem->steps.count; i++)
        for (uint32_t k = 0; k < (i == index ? loops.count : 1); k++)
            VEC_PUSH(ctx, changed.steps, i == index ? loops.items[k] : problem->steps.items[i]);
    return problem_with(ctx, &changed, problem->steps.items[index].expr, value);
}

/* ---- A mask as an extent ---- */

/* The `n` for which the condition is `loop < n` at every step; NULL if there is none. */
static Expr *threshold_of(Context *ctx, const Nest *nest, uint32_t index, Expr *condition) {
    Expr *loop = loop_of(nest, index)->expr;
    if (!expr_is_comparison(condition) || !expr_uses(ctx, condition, loop))
        return NULL;
    Checkpoint blank = state_loops(ctx, nest, nest->loop_count);
    FactState mark = facts_open_case(ctx);
    const Atom *comparison = poly_as_atom(normalise(ctx, condition));
    Expr *limit = comparison && comparison->kind == ATOM_GE
                      ? write_number(ctx, poly_combine(ctx, NUM(1), operand(comparison, 0), NUM(1),
                                                       normalise(ctx, loop), NUM(1)))
                      : NULL;
    facts_restore(ctx, mark);
    scopes_rewind(ctx, blank);
    return limit && !uses_loop_from(ctx, nest, limit, index) ? limit : NULL;
}

static bool shortens_loop(Context *ctx, Nest *nest, uint32_t index) {
    Expr *extent = loop_of(nest, index)->declaration.extent;
    for (uint32_t i = nest->loop_count; i < nest->problem.steps.count; i++) {
        Expr *limit = threshold_of(ctx, nest, index, nest->problem.steps.items[i].expr);
        if (!limit || !holds_before_loop(ctx, nest, index, expr_binary(ctx, SV_LE, limit, extent)))
            continue;
        loop_of(nest, index)->declaration.extent = limit;
        nest->problem.steps.items[i].expr = expr_bool(ctx, true);
        *nest = tidied(ctx, &nest->problem);
        return true;
    }
    return false;
}

/* ---- Two loops as one ---- */

/* A persistent program `low` of `stride` takes the items low + stride*high below some total. That is in the
 * dividend of its count of turns, in one of three spellings. */
static Expr *total_of_turns(Context *ctx, const Nest *nest, uint32_t high, uint32_t low) {
    Expr *turns = loop_of(nest, high)->declaration.extent;
    Expr *program = loop_of(nest, low)->expr;
    Expr *stride = loop_of(nest, low)->declaration.extent;
    Nest endless = {problem_with(ctx, &nest->problem, program, program), nest->loop_count, 0};
    loop_of(&endless, high)->declaration = (Declaration){SV_INT_SYMBOL, .range = {NUM(0), NUM_INFINITY}};
    Expr *turn = loop_of(nest, high)->expr;
    Expr *item = expr_binary(ctx, SV_ADD, expr_binary(ctx, SV_MUL, stride, turn), program);
    Exprs parts = subexpressions_of(ctx, (Exprs){&turns, 1, 1});
    for (uint32_t i = 0; i < parts.count; i++) {
        if (parts.items[i]->kind != SV_FLOORDIV || !expr_uses(ctx, parts.items[i], program))
            continue;
        Expr *first =
            expr_substitute(ctx, parts.items[i]->operands[0], &program, (Expr *[]){number(ctx, 0)}, 1);
        Expr *next = expr_binary(ctx, SV_ADD, first, number(ctx, 1));
        Expr *totals[] = {expr_sub(ctx, next, stride), expr_unary(ctx, SV_NEG, first), next};
        for (size_t k = 0; k < COUNT_OF(totals); k++) {
            Expr *is_turn = expr_as_number(ctx, expr_binary(ctx, SV_LT, turn, turns));
            Expr *is_item = expr_as_number(ctx, expr_binary(ctx, SV_LT, item, totals[k]));
            if (!uses_loop_from(ctx, nest, totals[k], low) &&
                holds_before_loop(ctx, &endless, high + 1, expr_binary(ctx, SV_EQ, is_turn, is_item)))
                return totals[k];
        }
    }
    return NULL;
}

/* The new loop takes the place of the first of the two, so their extents may use only what is before that. */
static bool merges(Work *work, Nest *nest, uint32_t high, uint32_t low) {
    Context *ctx = work->ctx;
    uint32_t first = high < low ? high : low;
    Expr *stride = loop_of(nest, low)->declaration.extent;
    Expr *count = loop_of(nest, high)->declaration.extent;
    if (high == low || uses_loop_from(ctx, nest, stride, first))
        return false;
    Expr *total = !uses_loop_from(ctx, nest, count, first) ? expr_binary(ctx, SV_MUL, count, stride)
                  : low < high && !work->result.is_uneven &&
                          holds_before_loop(ctx, nest, first, expr_binary(ctx, SV_GT, stride, number(ctx, 0)))
                      ? total_of_turns(ctx, nest, high, low)
                      : NULL;
    if (!total)
        return false;
    Clause flat = new_loop(work, total);
    Expr *digits[] = {expr_binary(ctx, SV_FLOORDIV, flat.expr, stride),
                      expr_binary(ctx, SV_MOD, flat.expr, stride)};
    Problem merged = with_loops(ctx, &nest->problem, high + low - first, (Clauses){0}, digits[first == high]);
    merged = with_loops(ctx, &merged, first, (Clauses){&flat, 1, 1}, digits[first == low]);
    Nest candidate = tidied(ctx, &merged);
    if (candidate.cost > nest->cost ||
        !holds_before_loop(ctx, nest, first, expr_binary(ctx, SV_GE, stride, number(ctx, 0))))
        return false;
    *nest = candidate;
    return true;
}

/* ---- One loop as two digits ---- */

/* Where the stride does not divide the extent, the count of the high digit depends on the low one. */
static bool splits_at(Work *work, Nest *nest, uint32_t index, Expr *stride, bool is_even) {
    Context *ctx = work->ctx;
    Expr *extent = loop_of(nest, index)->declaration.extent;
    Clause low = new_loop(work, stride);
    Checkpoint blank = state_loops(ctx, nest, index);
    Expr *count = is_even ? simplest(ctx, expr_binary(ctx, SV_FLOORDIV, extent, stride))
                          : expr_ceil_div(ctx, expr_sub(ctx, extent, low.expr), stride);
    scopes_rewind(ctx, blank);
    Expr *is_exact = expr_binary(ctx, SV_EQ, extent, expr_binary(ctx, SV_MUL, stride, count));
    bool may_be_zero = is_even && !definedness_of(ctx, count);
    if ((is_even && !holds_before_loop(ctx, nest, index, is_exact)) ||
        !holds_before_loop(ctx, nest, index,
                           expr_binary(ctx, may_be_zero ? SV_GE : SV_GT, stride, number(ctx, 0))))
        return false;
    Clause high = new_loop(work, count);
    Problem split = with_loops(
        ctx, &nest->problem, index, (Clauses){(Clause[]){is_even ? high : low, is_even ? low : high}, 2, 2},
        expr_binary(ctx, SV_ADD, expr_binary(ctx, SV_MUL, stride, high.expr), low.expr));
    Nest candidate = tidied(ctx, &split);
    if (candidate.cost >= nest->cost)
        return false;
    *nest = candidate;
    work->result.is_uneven |= !is_even;
    return true;
}

static bool splits(Work *work, Nest *nest, uint32_t index, bool is_even) {
    Context *ctx = work->ctx;
    Exprs parts = parts_of(ctx, nest);
    for (uint32_t i = 0; i < parts.count && has_fuel(ctx); i++) {
        Expr *part = parts.items[i];
        if (expr_is_division(part) && expr_uses(ctx, part->operands[0], loop_of(nest, index)->expr) &&
            !uses_loop_from(ctx, nest, part->operands[1], index) &&
            splits_at(work, nest, index, part->operands[1], is_even))
            return true;
    }
    return false;
}

/* A merge leaves fewer loops at no higher cost, and a split lowers the cost, so the moves come to an end. */
static bool makes_a_move(Work *work, Nest *nest) {
    uint32_t count = nest->loop_count;
    for (uint32_t i = 0; i < count; i++)
        if (shortens_loop(work->ctx, nest, i))
            return true;
    for (uint32_t i = 0; i < count * count && has_fuel(work->ctx); i++)
        if (merges(work, nest, i / count, i % count))
            return true;
    for (uint32_t i = 0; i < count * (work->may_be_uneven ? 2 : 1); i++)
        if (splits(work, nest, i % count, i < count))
            return true;
    return false;
}

/* ---- Pieces ---- */

static void take_nest(Work *work, const Problem *problem, uint32_t most_pieces);

/* A short loop that a choice or an extent uses picks one of several stores. */
static bool unrolls(Work *work, const Nest *nest, uint32_t index, Exprs choices, uint32_t most_pieces) {
    Context *ctx = work->ctx;
    const Clause *loop = loop_of(nest, index);
    Expr *extent = loop->declaration.extent;
    if (extent->kind != SV_INT || num_less(NUM(most_pieces), extent->value) || num_sign(extent->value) <= 0)
        return false;
    bool is_selector = false;
    for (uint32_t i = 0; i < choices.count; i++)
        is_selector |= expr_uses(ctx, choices.items[i], loop->expr);
    uint32_t count = (uint32_t)num_small_value(extent->value);
    for (uint32_t k = 0; is_selector && k < count; k++) {
        Problem piece = with_loops(ctx, &nest->problem, index, (Clauses){0}, number(ctx, k));
        take_nest(work, &piece, most_pieces / count);
    }
    return is_selector;
}

/* A choice between a head and a tail cuts its loop in two. */
static bool cuts(Work *work, const Nest *nest, uint32_t index, Expr *choice, uint32_t most_pieces) {
    Context *ctx = work->ctx;
    Expr *extent = loop_of(nest, index)->declaration.extent;
    Expr *cut = threshold_of(ctx, nest, index, choice);
    cut = cut || !expr_is_comparison(choice) ? cut : threshold_of(ctx, nest, index, expr_negate(ctx, choice));
    if (!cut || most_pieces < 2 ||
        !holds_before_loop(ctx, nest, index,
                           expr_binary(ctx, SV_AND, expr_binary(ctx, SV_GE, cut, number(ctx, 0)),
                                       expr_binary(ctx, SV_LE, cut, extent))))
        return false;
    for (int is_tail = 0; is_tail < 2; is_tail++) {
        Clause part = new_loop(work, is_tail ? expr_sub(ctx, extent, cut) : cut);
        Problem piece = with_loops(ctx, &nest->problem, index, (Clauses){&part, 1, 1},
                                   is_tail ? expr_binary(ctx, SV_ADD, part.expr, cut) : part.expr);
        take_nest(work, &piece, most_pieces / 2);
    }
    return true;
}

static bool falls_into_pieces(Work *work, const Nest *nest, uint32_t most_pieces) {
    Context *ctx = work->ctx;
    Exprs parts = parts_of(ctx, nest);
    Exprs choices = {0};
    for (uint32_t i = 0; i < nest->loop_count; i++)
        VEC_PUSH(ctx, choices, loop_of(nest, i)->declaration.extent);
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_WHERE)
            VEC_PUSH(ctx, choices, parts.items[i]->operands[0]);
        else if (parts.items[i]->kind == SV_EQ && parts.items[i]->operands[0]->kind == SV_SYMBOL)
            VEC_PUSH(ctx, choices, parts.items[i]);
    for (uint32_t i = 0; i < nest->loop_count; i++) {
        for (uint32_t k = nest->loop_count; k < choices.count && has_fuel(ctx); k++)
            if (cuts(work, nest, i, choices.items[k], most_pieces))
                return true;
        if (unrolls(work, nest, i, choices, most_pieces))
            return true;
    }
    return false;
}

/* No two pieces share a variable. */
static void take_nest(Work *work, const Problem *problem, uint32_t most_pieces) {
    Context *ctx = work->ctx;
    Nest nest = tidied(ctx, problem);
    while (nest.loop_count <= MOST_LOOPS && has_fuel(ctx) && makes_a_move(work, &nest))
        work->result.is_changed = true;
    if (has_fuel(ctx) && falls_into_pieces(work, &nest, most_pieces)) {
        work->result.is_changed = true;
        return;
    }
    for (uint32_t i = 0; i < nest.loop_count; i++) {
        Clause renamed = new_loop(work, loop_of(&nest, i)->declaration.extent);
        nest.problem = with_loops(ctx, &nest.problem, i, (Clauses){&renamed, 1, 1}, renamed.expr);
    }
    VEC_PUSH(ctx, work->result.cases, nest.problem);
}

Relooped reloop(Context *ctx, const Problem *problem, bool may_be_uneven) {
    Work work = {ctx, .may_be_uneven = may_be_uneven};
    int64_t spared = grant_fuel(ctx, ctx->fuel / 2);
    take_nest(&work, problem, MOST_PIECES);
    (void)return_fuel(ctx, spared);
    return work.result;
}
