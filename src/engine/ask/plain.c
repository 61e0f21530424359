/* Takes out of a problem what a launch from a host brings along: two names for one size, strides that allow
 * for an empty tensor, blocks that follow the sizes, and divisions that allow for any sign. */
#include <string.h>

#include "core/bits.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/ask/methods.h"

enum { MOST_SIZES = 64, MOST_BLOCKS = 12, MOST_CHOICES = 32 };

static Expr *number(Context *ctx, int64_t value) {
    return expr_int(ctx, NUM(value));
}

static Clause *size_of(const Problem *problem, const Expr *symbol) {
    for (uint32_t i = 0; i < problem->sizes.count; i++)
        if (problem->sizes.items[i].expr == symbol)
            return &problem->sizes.items[i];
    return NULL;
}

/* What a clause of the steps computes. */
static Expr **value_of(Clause *clause) {
    return clause->declaration.extent ? &clause->declaration.extent : &clause->expr;
}

static Exprs roots_of(Context *ctx, const Problem *problem) {
    Exprs roots = {0};
    for (uint32_t i = 0; i < problem->steps.count; i++)
        VEC_PUSH(ctx, roots, *value_of(&problem->steps.items[i]));
    for (uint32_t i = 0; i < problem->terms.count; i++)
        VEC_PUSH(ctx, roots, problem->terms.items[i]);
    return roots;
}

static bool is_block(Context *ctx, Expr *expr) {
    return (expr->kind == SV_MIN || expr->kind == SV_MAX || expr->kind == SV_NEXT_POW2) &&
           has_only_sizes(ctx, expr);
}

/* Under `a == b`, the size `a` gives way to `b`. */
static bool equates(Context *ctx, Problem *problem, const Expr *fact) {
    Clause *a = fact->kind == SV_EQ ? size_of(problem, fact->operands[0]) : NULL;
    Clause *b = a ? size_of(problem, fact->operands[1]) : NULL;
    if (!b || a == b)
        return false;
    Range both = {num_max(a->declaration.range.lo, b->declaration.range.lo),
                  num_min(a->declaration.range.hi, b->declaration.range.hi)};
    if (range_is_empty(both))
        return false;
    b->declaration = (Declaration){SV_SIZE_SYMBOL, .range = both};
    *a = problem->sizes.items[--problem->sizes.count];
    *problem = problem_with(ctx, problem, fact->operands[0], fact->operands[1]);
    return true;
}

/* Unless the question is about each launch, one that has no step can be left out. */
static bool raises_sizes(Context *ctx, Problem *problem, Concern concern) {
    bool is_changed = false;
    Checkpoint blank = (concern == OF_EACH_LAUNCH ? state_launch : state_problem)(ctx, problem);
    for (uint32_t i = 0; i < problem->sizes.count && i < MOST_SIZES && has_fuel(ctx); i++) {
        Clause *size = &problem->sizes.items[i];
        Range range = {NUM(1), size->declaration.range.hi};
        if (num_is(size->declaration.range.lo, 0) && !range_is_empty(range) &&
            is_valid(ctx, expr_binary(ctx, SV_GT, size->expr, number(ctx, 0)), FOR_A_COMPILER)) {
            size->declaration = (Declaration){SV_SIZE_SYMBOL, .range = range};
            is_changed = true;
        }
    }
    scopes_rewind(ctx, blank);
    return is_changed;
}

/* The inner choices come first, so that each makes the next one simpler. */
static Expr *with_settled_choices(Context *ctx, Expr *expr) {
    WordSet open = {0};
    for (int round = 0; round < MOST_CHOICES && has_fuel(ctx); round++) {
        Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
        Expr *choice = NULL;
        for (uint32_t i = 0; i < parts.count && !choice; i++)
            if (parts.items[i]->kind == SV_WHERE && !set_has(&open, (uintptr_t)parts.items[i]->operands[0]))
                choice = parts.items[i];
        if (!choice)
            break;
        Expr *test = choice->operands[0];
        int arm = is_valid(ctx, test, FOR_A_COMPILER)                     ? 1
                  : is_valid(ctx, expr_negate(ctx, test), FOR_A_COMPILER) ? 2
                                                                          : 0;
        if (arm)
            expr = expr_substitute(ctx, expr, &choice, &choice->operands[arm], 1);
        else
            set_add(ctx, &open, (uintptr_t)test);
    }
    return expr;
}

/* Each part of sizes alone is simplified at the launch, where it must keep its value if the loops are empty.
 */
static Expr *with_plain_sizes(Context *ctx, Expr *expr) {
    Exprs parts = subexpressions_of(ctx, (Exprs){&expr, 1, 1});
    Exprs old = {0};
    Exprs plain = {0};
    leave_loops(ctx);
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *part = parts.items[i];
        if ((part->kind == SV_MAX || part->kind == SV_MIN || part->kind == SV_WHERE) &&
            has_only_sizes(ctx, part) && !definedness_of(ctx, part)) {
            VEC_PUSH(ctx, old, part);
            VEC_PUSH(ctx, plain, lowest_terms(ctx, part));
        }
    }
    facts_restore(ctx, mark);
    return expr_substitute(ctx, expr, old.items, plain.items, old.count);
}

/* A mask or an extent may use what comes before it. One of sizes alone keeps its value at every launch. */
static bool settles_choices(Context *ctx, Problem *problem) {
    bool is_changed = false;
    Checkpoint blank = state_launch(ctx, problem);
    for (uint32_t i = 0; i < problem->steps.count + problem->terms.count; i++) {
        Clause *clause = i < problem->steps.count ? &problem->steps.items[i] : NULL;
        Expr **value = clause ? value_of(clause) : &problem->terms.items[i - problem->steps.count];
        Expr *plain = with_plain_sizes(ctx, *value);
        enter_loops(ctx);
        if (!is_fixed_at_launch(ctx, plain) && !(clause && clause->declaration.extent))
            plain = with_settled_choices(ctx, plain);
        is_changed |= plain != *value;
        *value = plain;
        if (clause)
            state_clause(ctx, clause);
    }
    scopes_rewind(ctx, blank);
    return is_changed;
}

bool is_from_a_host(Context *ctx, const Problem *problem) {
    if (problem->steps.count == 0)
        return false;
    Exprs parts = subexpressions_of(ctx, roots_of(ctx, problem));
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_WHERE || is_block(ctx, parts.items[i]))
            return true;
    Clauses facts = conjuncts_apart(ctx, problem->launch);
    for (uint32_t i = 0; i < facts.count; i++) {
        const Expr *fact = facts.items[i].expr;
        if (fact->kind == SV_EQ && size_of(problem, fact->operands[0]) && size_of(problem, fact->operands[1]))
            return true;
    }
    return false;
}

bool make_plain(Context *ctx, Problem *problem, Concern concern) {
    bool is_changed = false;
    for (uint32_t i = 0; i < problem->launch.count && problem->sizes.count <= MOST_SIZES; i++)
        is_changed |= equates(ctx, problem, problem->launch.items[i].expr);
    is_changed |= raises_sizes(ctx, problem, concern);
    return settles_choices(ctx, problem) || is_changed;
}

bool drop_facts_on_other_sizes(Context *ctx, Problem *problem) {
    Exprs parts = subexpressions_of(ctx, roots_of(ctx, problem));
    WordSet own = {0};
    for (uint32_t i = 0; i < parts.count; i++)
        set_add(ctx, &own, (uintptr_t)parts.items[i]);
    Clauses kept = {0};
    for (uint32_t i = 0; i < problem->launch.count; i++) {
        Clause clause = problem->launch.items[i];
        Exprs symbols = {0};
        if (clause.kind == PREMISE_FACT)
            expr_collect_symbols(ctx, clause.expr, &symbols);
        while (symbols.count && set_has(&own, (uintptr_t)symbols.items[symbols.count - 1]))
            symbols.count--;
        if (symbols.count == 0)
            VEC_PUSH(ctx, kept, clause);
    }
    bool is_changed = kept.count < problem->launch.count;
    problem->launch = kept;
    return is_changed;
}

/* ---- Blocks ---- */

/* The outermost come last. */
static Expr *last_block_of(Context *ctx, const Problem *problem) {
    Exprs parts = subexpressions_of(ctx, roots_of(ctx, problem));
    for (uint32_t i = parts.count; i-- > 0;) {
        Expr *part = parts.items[i];
        if (is_block(ctx, part) && is_valid(ctx, expr_binary(ctx, SV_EQ, part, part), FOR_A_RULE))
            return part;
    }
    return NULL;
}

static bool is_power_of_two(Context *ctx, const Expr *expr) {
    if (expr->kind == SV_INT)
        return num_equal(num_next_pow2(ctx, expr->value), expr->value);
    bool is_choice = expr->kind == SV_MIN || expr->kind == SV_MAX;
    for (uint32_t i = 0; is_choice && i < expr->count; i++)
        if (!is_power_of_two(ctx, expr->operands[i]))
            return false;
    return is_choice || expr->kind == SV_NEXT_POW2;
}

/* How it compares with the sizes that it is made of. */
static void compare_with_sizes(Context *ctx, Expr *block, Expr *name, Clauses *facts) {
    static const sv_kind relations[] = {SV_GE, SV_LE};
    Exprs sizes = {0};
    expr_collect_symbols(ctx, block, &sizes);
    for (uint32_t i = 0; i < sizes.count; i++)
        for (size_t k = 0; k < COUNT_OF(relations); k++)
            if (is_valid(ctx, expr_binary(ctx, relations[k], block, sizes.items[i]), FOR_A_COMPILER))
                VEC_PUSH(ctx, *facts,
                         {expr_binary(ctx, relations[k], name, sizes.items[i]), .kind = PREMISE_FACT});
}

Clauses free_blocks(Context *ctx, Problem *problem, bool *is_changed) {
    Clauses facts = {0};
    for (uint32_t count = 0; count < MOST_BLOCKS && has_fuel(ctx); count++) {
        Checkpoint blank = state_launch(ctx, problem);
        Expr *block = last_block_of(ctx, problem);
        const char *text = format_string(ctx, "<block %u>", count);
        Expr *name = expr_symbol(ctx, text, strlen(text));
        Range range = block ? bound(ctx, block, FOR_A_RULE) : RANGE_ALL;
        if (block)
            compare_with_sizes(ctx, block, name, &facts);
        scopes_rewind(ctx, blank);
        if (!block || range_is_empty(range))
            break;
        /* A power of two is a multiple of any that is no larger. */
        Num least =
            num_less(NUM(1), range.lo) && is_power_of_two(ctx, block) ? num_next_pow2(ctx, range.lo) : NUM(1);
        Expr *rest = expr_binary(ctx, SV_MOD, name, expr_int(ctx, least));
        if (!num_is(least, 1))
            VEC_PUSH(ctx, facts, {expr_binary(ctx, SV_EQ, rest, number(ctx, 0)), .kind = PREMISE_FACT});
        *problem = problem_with(ctx, problem, block, name);
        VEC_PUSH(ctx, problem->sizes,
                 {name, PREMISE_SYMBOL, .declaration = {SV_SIZE_SYMBOL, .range = range}});
        *is_changed = true;
    }
    return facts;
}
