/* Other statements of a problem, on which the provers do better. Each is tried in a context of its own. */
#include <string.h>

#include "core/text.h"
#include "core/walk.h"
#include "engine/ask/methods.h"

enum { LIMIT_BITS = 12, MOST_NAMED = 8, MOST_CASES = 1024, LARGEST_RESTATED = 4000 };

enum {
    NO_LIMITS = 1,
    ONLY_EQUATIONS = 2,
    MULTIPLES = 4,
    QUOTIENTS = 8,
    LOOPS = 16,
    UNEVEN_LOOPS = 32,
    EXPONENTS = 64,
    PLAIN = 128,
    BLOCKS = 256,
    OWN_SIZES = 512,
};

static const unsigned short recipes[] = {
    PLAIN | BLOCKS | OWN_SIZES | NO_LIMITS | MULTIPLES | LOOPS,
    PLAIN | BLOCKS | NO_LIMITS | MULTIPLES | LOOPS,
    PLAIN | BLOCKS | NO_LIMITS | MULTIPLES,
    PLAIN | BLOCKS | ONLY_EQUATIONS | MULTIPLES | QUOTIENTS | LOOPS,
    PLAIN | NO_LIMITS | MULTIPLES | LOOPS,
    NO_LIMITS | MULTIPLES | LOOPS,
    NO_LIMITS,
    NO_LIMITS | MULTIPLES | QUOTIENTS,
    EXPONENTS,
    NO_LIMITS | MULTIPLES | LOOPS | UNEVEN_LOOPS,
    ONLY_EQUATIONS | MULTIPLES | QUOTIENTS | LOOPS,
    ONLY_EQUATIONS | MULTIPLES | QUOTIENTS,
    MULTIPLES | LOOPS,
    MULTIPLES | QUOTIENTS,
};

static Expr *size_named(Context *ctx, const char *kind, uint32_t number) {
    const char *name = format_string(ctx, "<%s %u>", kind, number);
    return expr_symbol(ctx, name, strlen(name));
}

/* ---- Fewer facts ----
 * A limit of the hardware, or that a size is not 1, seldom bears on a proof, but it leads the search astray.
 */

static bool is_large(Num value) {
    return num_is_finite(value) && num_bit_length(value) > LIMIT_BITS;
}

static bool is_limit(Context *ctx, Expr *fact) {
    Exprs parts = subexpressions_of(ctx, (Exprs){&fact, 1, 1});
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_INT && is_large(parts.items[i]->value))
            return true;
    return fact->kind == SV_NE;
}

static bool drop_facts(Context *ctx, Problem *problem, bool only_limits) {
    bool is_changed = false;
    for (Clause *size = problem->sizes.items; size < problem->sizes.items + problem->sizes.count; size++) {
        is_changed |= is_large(size->declaration.range.hi);
        size->declaration.range.hi =
            is_large(size->declaration.range.hi) ? NUM_INFINITY : size->declaration.range.hi;
    }
    Clauses kept = {0};
    for (uint32_t i = 0; i < problem->launch.count; i++) {
        Clause clause = problem->launch.items[i];
        bool is_on_sizes = clause.kind == PREMISE_FACT || clause.kind == PREMISE_GUARD;
        if (!is_on_sizes || clause.expr->kind == SV_EQ || (only_limits && !is_limit(ctx, clause.expr)))
            VEC_PUSH(ctx, kept, clause);
    }
    is_changed |= kept.count < problem->launch.count;
    problem->launch = kept;
    return is_changed;
}

/* ---- Products for quotients ----
 * The provers do better on a product of sizes than on one of quotients. */

static bool is_defined_of_sizes(Context *ctx, Expr *expr) {
    return has_only_sizes(ctx, expr) && is_valid(ctx, expr_binary(ctx, SV_EQ, expr, expr), FOR_A_RULE);
}

/* Under `a % d == 0`, the size `a` gives way to d*q. */
static bool make_product(Context *ctx, Problem *problem, uint32_t index) {
    Expr *fact = problem->launch.items[index].expr;
    Expr *remainder = fact->kind == SV_EQ && expr_is_int(fact->operands[1], 0) ? fact->operands[0] : fact;
    if (remainder->kind != SV_MOD || expr_uses(ctx, remainder->operands[1], remainder->operands[0]))
        return false;
    Expr *size = remainder->operands[0];
    Checkpoint blank = state_launch(ctx, problem);
    bool is_multiple = is_size_symbol(size) && is_defined_of_sizes(ctx, remainder);
    Range counts =
        is_multiple ? bound(ctx, expr_node(ctx, SV_FLOORDIV, remainder->operands, 2), FOR_A_RULE) : RANGE_ALL;
    scopes_rewind(ctx, blank);
    Expr *count = size_named(ctx, "factor", index);
    for (uint32_t i = 0; is_multiple && i < problem->sizes.count; i++)
        if (problem->sizes.items[i].expr == size)
            problem->sizes.items[i] =
                (Clause){count, PREMISE_SYMBOL, .declaration = {SV_SIZE_SYMBOL, .range = counts}};
    if (is_multiple)
        *problem = problem_with(ctx, problem, size, expr_binary(ctx, SV_MUL, remainder->operands[1], count));
    return is_multiple;
}

static Exprs extents_of(Context *ctx, const Problem *problem) {
    Exprs extents = {0};
    for (uint32_t i = 0; i < problem->steps.count; i++)
        if (problem->steps.items[i].declaration.extent)
            VEC_PUSH(ctx, extents, problem->steps.items[i].declaration.extent);
    return extents;
}

/* Each count of tiles gets a name. */
static bool name_quotients(Context *ctx, Problem *problem) {
    Checkpoint blank = state_launch(ctx, problem);
    Exprs parts = subexpressions_of(ctx, extents_of(ctx, problem));
    uint32_t named = 0;
    for (uint32_t i = 0; i < parts.count && named < MOST_NAMED; i++) {
        Expr *part = parts.items[i];
        if (part->kind != SV_FLOORDIV || !is_defined_of_sizes(ctx, part) ||
            !(normalise(ctx, part)->contents & HAS_QUOTIENT))
            continue;
        bool is_negated = num_sign(bound(ctx, part, FOR_A_RULE).hi) <= 0;
        Clause name = {size_named(ctx, "quotient", named++),
                       .value = is_negated ? expr_unary(ctx, SV_NEG, part) : part};
        VEC_PUSH(ctx, problem->launch, name);
        state_clause(ctx, &name);
    }
    scopes_rewind(ctx, blank);
    return named > 0;
}

/* ---- Fixing exponents ----
 * With a constant for each exponent, masks and shifts are remainders and quotients by constants. */

typedef struct {
    unsigned recipe;
    Concern concern;
    bool (*prove)(Context *trial, Problems cases);
    bool is_tried[2 * OWN_SIZES]; /* by the changes that were made */
} Attempt;

typedef struct {
    Expr *symbol;
    Range range;
    bool is_size;
} Exponent;

typedef VEC(Exponent) Exponents;

/* A size's range is taken outside the loops, which may be empty. */
static Exponents exponents_of(Context *ctx, const Problem *problem, bool takes_loops) {
    Exprs sources = extents_of(ctx, problem);
    Exprs counts = {0};
    Exponents exponents = {0};
    for (uint32_t i = 0; i < problem->terms.count; i++)
        VEC_PUSH(ctx, sources, problem->terms.items[i]);
    Exprs parts = subexpressions_of(ctx, sources);
    for (uint32_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == SV_EXP2 || has_trait(parts.items[i]->kind, IS_SHIFT))
            VEC_PUSH(ctx, counts, parts.items[i]->operands[parts.items[i]->count - 1]);
    parts = subexpressions_of(ctx, counts);
    Checkpoint blank = state_problem(ctx, problem);
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *part = parts.items[i];
        if (!is_size_symbol(part) && !(takes_loops && is_loop_symbol(part)))
            continue;
        (is_size_symbol(part) ? leave_loops : enter_loops)(ctx);
        VEC_PUSH(ctx, exponents, {part, range_of(ctx, normalise(ctx, part)), is_size_symbol(part)});
    }
    scopes_rewind(ctx, blank);
    return exponents;
}

static bool holds_for_each_value(Context *ctx, Problem *problem, const Attempt *attempt,
                                 const Exponent *exponent, uint32_t count) {
    if (count == 0)
        return attempt->prove(ctx, (Problems){problem, 1, 1});
    Clauses *facts = exponent->is_size ? &problem->launch : &problem->steps;
    bool is_shown = true;
    for (Num value = exponent->range.lo; is_shown && !num_less(exponent->range.hi, value);
         value = num_add(ctx, value, NUM(1))) {
        VEC_PUSH(ctx, *facts,
                 {expr_binary(ctx, SV_EQ, exponent->symbol, expr_int(ctx, value)), .kind = PREMISE_FACT});
        is_shown = holds_for_each_value(ctx, problem, attempt, exponent + 1, count - 1);
        facts->count--;
    }
    return is_shown;
}

static bool holds_for_each_exponent(Context *ctx, Problem *problem, const Attempt *attempt) {
    Exponents exponents = exponents_of(ctx, problem, attempt->concern == OF_EACH_STEP);
    Num cases = NUM(1);
    for (uint32_t i = 0; i < exponents.count && !num_less(NUM(MOST_CASES), cases); i++)
        cases = num_mul(
            ctx, cases,
            num_add(ctx, num_sub(ctx, exponents.items[i].range.hi, exponents.items[i].range.lo), NUM(1)));
    return exponents.count > 0 && !num_less(NUM(MOST_CASES), cases) &&
           holds_for_each_value(ctx, problem, attempt, exponents.items, exponents.count);
}

/* ---- The attempts ---- */

static bool make_attempt(Context *ctx, Problem *problem, void *data) {
    Attempt *attempt = data;
    unsigned recipe = attempt->recipe;
    if (recipe & EXPONENTS)
        return holds_for_each_exponent(ctx, problem, attempt);
    unsigned changes = 0;
    problem->launch = conjuncts_apart(ctx, problem->launch);
    if ((recipe & PLAIN) && make_plain(ctx, problem, attempt->concern))
        changes |= PLAIN;
    if ((recipe & OWN_SIZES) && drop_facts_on_other_sizes(ctx, problem))
        changes |= OWN_SIZES;
    bool has_blocks = false;
    Clauses of_blocks = recipe & BLOCKS ? free_blocks(ctx, problem, &has_blocks) : (Clauses){0};
    changes |= has_blocks ? BLOCKS : 0;
    if ((recipe & PLAIN) && !changes)
        return false;
    if ((recipe & (NO_LIMITS | ONLY_EQUATIONS)) && drop_facts(ctx, problem, true))
        changes |= NO_LIMITS;
    if ((recipe & ONLY_EQUATIONS) && drop_facts(ctx, problem, false))
        changes |= ONLY_EQUATIONS;
    for (uint32_t i = 0; i < of_blocks.count; i++)
        VEC_PUSH(ctx, problem->launch, of_blocks.items[i]);
    for (uint32_t i = 0; (recipe & MULTIPLES) && i < problem->launch.count; i++)
        changes |= make_product(ctx, problem, i) ? MULTIPLES : 0;
    if ((recipe & QUOTIENTS) && name_quotients(ctx, problem))
        changes |= QUOTIENTS;
    Relooped relooped =
        recipe & LOOPS ? reloop(ctx, problem, recipe & UNEVEN_LOOPS) : (Relooped){.cases = {problem, 1, 1}};
    changes |= (relooped.is_changed ? LOOPS : 0) | (relooped.is_uneven ? UNEVEN_LOOPS : 0);
    bool is_new = changes && !attempt->is_tried[changes];
    attempt->is_tried[changes] = true;
    return is_new && attempt->prove(ctx, relooped.cases);
}

bool holds_restated(Context *ctx, const Problem *problem, Concern concern, Recipes which,
                    bool (*prove)(Context *trial, Problems cases)) {
    Attempt attempt = {.concern = concern, .prove = prove};
    if (problem->sizes.count + problem->launch.count + problem->steps.count > LARGEST_RESTATED ||
        (which == PLAIN_RECIPES && !is_from_a_host(ctx, problem)))
        return false;
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        attempt.recipe = recipes[i];
        if ((recipes[i] & PLAIN ? PLAIN_RECIPES : OTHER_RECIPES) == which &&
            holds_in_trial(ctx, problem, ctx->fuel / (recipes[i] & EXPONENTS ? 2 : 3), make_attempt,
                           &attempt))
            return true;
    }
    return false;
}
