/* Gives each size its value. An equality becomes a source once all of its sizes but one have values, and the
 * most dependable source is used first. */
#include "compiler/guards/guards.h"
#include "compiler/kernel/kernel.h"
#include "compiler/tensor/shape.h"
#include "core/text.h"
#include "core/walk.h"
#include "emit/prologue/planner.h"
#include "engine/engine.h"
#include "syntax/print.h"

/* Further sources and limits of one size are only checked. */
enum { MOST_ALTERNATIVES = 16 };

/* Best first. The last two determine the size for some inputs only. */
typedef enum { FROM_SIZE, FROM_MULTIPLE, FROM_FACT, FROM_PRODUCT, FROM_STRIDE, GRADE_COUNT } Grade;

typedef struct {
    Expr *size;
    const Claim *claim;
    Solution solution;
    Grade grade;
} Source;

typedef VEC(Source) Sources;

typedef struct {
    bool is_bound;
    bool is_in_result;
    VEC(Claim *) claims; /* that use it */
    Sources sources;
} Size;

typedef struct {
    Planner *planner;
    bool returns_sizes; /* the host receives every size */
    Sources queues[GRADE_COUNT];
    uint32_t taken[GRADE_COUNT];
} Binder;

static Size *size_of(Planner *planner, const Expr *symbol) {
    return NOTE_FOR(planner->ctx, &planner->sizes, symbol, NULL, Size);
}

/* A reading has no declaration, and always has a value. */
static Exprs unbound_sizes_of(Planner *planner, Expr *expr) {
    Exprs symbols = {0};
    expr_collect_symbols(planner->ctx, expr, &symbols);
    uint32_t count = 0;
    for (uint32_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->symbol->declaration && !size_of(planner, symbols.items[i])->is_bound)
            symbols.items[count++] = symbols.items[i];
    symbols.count = count;
    return symbols;
}

void require_bound(Planner *planner, Expr *expr) {
    Exprs missing = unbound_sizes_of(planner, expr);
    if (missing.count == 0)
        return;
    const Symbol *size = missing.items[0]->symbol;
    const char *origin = size->declaration->origin;
    fail_on(
        planner->ctx, size->expr, SV_ERROR_SHAPE,
        "cannot bind the size `%.200s`%s: no input's size or stride, and no equality among the facts, can "
        "be solved for it",
        size->name, origin ? format_string(planner->ctx, ", declared at %.200s", origin) : "");
}

/* ---- Sources ---- */

static Grade grade_of(Planner *planner, const Claim *claim, Expr *coefficient) {
    if (claim->kind == CLAIM_STRIDE)
        return FROM_STRIDE;
    if (!is_surely_nonzero(planner, coefficient))
        return FROM_PRODUCT;
    if (claim->kind == CLAIM_FACT)
        return FROM_FACT;
    return expr_is_int(coefficient, 1) ? FROM_SIZE : FROM_MULTIPLE;
}

/* A guard is never a source: it is a question about values that come from elsewhere. */
static void offer(Binder *binder, const Claim *claim) {
    Planner *planner = binder->planner;
    Expr *equality = claim->check.condition;
    if (claim->unbound != 1 || claim->kind == CLAIM_GUARD || equality->kind != SV_EQ)
        return;
    Source source = {.size = unbound_sizes_of(planner, equality).items[0], .claim = claim};
    if (!solve_for(planner->ctx, equality, source.size, &source.solution))
        return;
    source.grade = grade_of(planner, claim, source.solution.coefficient);
    VEC_PUSH(planner->ctx, binder->queues[source.grade], source);
    VEC_PUSH(planner->ctx, size_of(planner, source.size)->sources, source);
}

static bool take_best(Binder *binder, Grade end, Source *best) {
    for (Grade grade = 0; grade < end; grade++) {
        while (binder->taken[grade] < binder->queues[grade].count) {
            *best = binder->queues[grade].items[binder->taken[grade]++];
            if (!size_of(binder->planner, best->size)->is_bound)
                return true;
        }
    }
    return false;
}

/* ---- What depends on a size ---- */

static bool is_result(const Planner *planner, const TensorEntry *entry) {
    const PlanOptions *options = planner->options;
    if (entry->kind != ENTRY_INPUT)
        return entry->kind == ENTRY_OUTPUT;
    return options->use_of_input && options->use_of_input(options->host, entry->name) == INPUT_LISTED;
}

static void mark_sizes_in_results(Planner *planner) {
    for (const TensorEntry *entry = tensors_of(planner->ctx)->newest; entry; entry = entry->older) {
        for (size_t k = 0; k < entry->sizes.count && is_result(planner, entry); k++) {
            Exprs sizes = unbound_sizes_of(planner, entry->sizes.items[k]);
            for (uint32_t i = 0; i < sizes.count; i++)
                size_of(planner, sizes.items[i])->is_in_result = true;
        }
    }
}

/* Whether an extent or a mask uses it. */
static bool shapes_the_loops(const Expr *size) {
    for (const Mention *mention = size->symbol->mentions; mention; mention = mention->next)
        if (!holds_outside_loops(mention->premise))
            return true;
    return false;
}

/* Whether any value that passes the checks would do: the size is only a stride, and nothing depends on it. An
 * equality that still has another size to bind would pass the dependence on. */
static bool is_arbitrary(const Binder *binder, const Expr *size) {
    const Size *state = size_of(binder->planner, size);
    for (uint32_t i = 0; i < state->claims.count; i++) {
        const Claim *claim = state->claims.items[i];
        if (claim->kind == CLAIM_SIZE || claim->kind == CLAIM_GUARD ||
            (claim->check.condition->kind == SV_EQ && claim->unbound > 1))
            return false;
    }
    return !binder->returns_sizes && !state->is_in_result && !shapes_the_loops(size);
}

/* ---- Values ---- */

/* It rounds down, so the claim is still to be checked. */
static Expr *value_from(Planner *planner, const Source *source) {
    Solution solution = source->solution;
    check_divisors(planner, solution.coefficient, NULL, source->claim->check.origin);
    check_divisors(planner, solution.product, NULL, source->claim->check.origin);
    if (expr_is_int(solution.coefficient, 1))
        return solution.product;
    return expr_binary(planner->ctx, SV_FLOORDIV, solution.product, solution.coefficient);
}

/* Where the source determines its size; NULL if it always does. */
static Expr *usability_of(Planner *planner, const Source *source) {
    Expr *applies = source->claim->applies;
    if (is_surely_nonzero(planner, source->solution.coefficient))
        return applies;
    Expr *divides = compared_with(planner->ctx, source->solution.coefficient, SV_NE, 0);
    return applies ? expr_binary(planner->ctx, SV_AND, applies, divides) : divides;
}

/* Moves `value` to meet a claim such as `size >= m`, whose other sizes have values. */
static Expr *moved_to_meet(Planner *planner, Expr *value, Expr *size, const Claim *claim) {
    Context *ctx = planner->ctx;
    Expr *condition = claim->check.condition;
    if (claim->unbound != 1 || !expr_is_comparison(condition) || condition->kind == SV_EQ ||
        condition->kind == SV_NE)
        return value;
    bool is_left = condition->operands[0] == size;
    Expr *limit = condition->operands[is_left];
    if (condition->operands[!is_left] != size || unbound_sizes_of(planner, limit).count > 0)
        return value;
    check_divisors(planner, limit, NULL, claim->check.origin);
    bool is_floor = (condition->kind == SV_GT || condition->kind == SV_GE) == is_left;
    if (condition->kind == SV_LT || condition->kind == SV_GT)
        limit = expr_binary(ctx, SV_ADD, limit, literal(ctx, is_floor ? 1 : -1));
    return expr_binary(ctx, is_floor ? SV_MAX : SV_MIN, value, limit);
}

/* The nearest to `value` that the limits of the stride's size allow. */
static Expr *within_limits(Planner *planner, const Source *stride, Expr *value) {
    Context *ctx = planner->ctx;
    const Size *state = size_of(planner, stride->size);
    Range range = stride->size->symbol->declaration->range;
    bool is_plain_stride = value == stride->claim->check.condition->operands[0];
    bool varies = value->kind != SV_INT;
    if (varies && (!is_plain_stride || num_sign(range.lo) > 0))
        value = expr_binary(ctx, SV_MAX, value, expr_int(ctx, range.lo));
    if (varies && num_is_small(range.hi))
        value = expr_binary(ctx, SV_MIN, value, expr_int(ctx, range.hi));
    for (uint32_t i = 0; i < state->claims.count && i < MOST_ALTERNATIVES; i++)
        value = moved_to_meet(planner, value, stride->size, state->claims.items[i]);
    return value;
}

/* Where the reported strides, idle as they are, all give `value`, and it is within the size's limits. */
static Expr *reports_agree(Planner *planner, Sources sources, const Source *stride, Expr *value) {
    Context *ctx = planner->ctx;
    Exprs conditions = {0};
    if (!is_surely_nonzero(planner, stride->solution.coefficient))
        VEC_PUSH(ctx, conditions, compared_with(ctx, stride->solution.coefficient, SV_NE, 0));
    for (uint32_t i = 0; i < sources.count; i++) {
        Solution solution = sources.items[i].solution;
        Expr *expected = times(ctx, solution.coefficient, value);
        if (sources.items[i].grade != FROM_STRIDE || expected == solution.product)
            continue;
        Expr *agrees = expr_binary(ctx, SV_EQ, solution.product, expected);
        if (&sources.items[i] != stride && !is_surely_nonzero(planner, solution.coefficient))
            agrees = expr_binary(ctx, SV_OR, compared_with(ctx, solution.coefficient, SV_EQ, 0), agrees);
        VEC_PUSH(ctx, conditions, agrees);
    }
    Expr *limited = within_limits(planner, stride, value);
    if (limited != value)
        VEC_PUSH(ctx, conditions, expr_binary(ctx, SV_EQ, limited, value));
    return conditions.count ? expr_node(ctx, SV_AND, conditions.items, conditions.count) : NULL;
}

/* After a size or a fact, a source with the same factor adds nothing: so the stride of a contiguous [a, a*b].
 */
static Sources distinct_sources(Planner *planner, const Expr *size) {
    Sources all = size_of(planner, size)->sources;
    Sources kept = {0};
    for (uint32_t i = 0; i < all.count && kept.count < MOST_ALTERNATIVES; i++) {
        bool is_covered = false;
        for (uint32_t k = 0; k < kept.count; k++)
            is_covered |= kept.items[k].grade != FROM_STRIDE &&
                          kept.items[k].solution.coefficient == all.items[i].solution.coefficient;
        if (!is_covered)
            VEC_PUSH(planner->ctx, kept, all.items[i]);
    }
    return kept;
}

/* The last of the strides, with a preference for one whose factor is never 0; NULL if there is none. */
static const Source *fallback_stride(Planner *planner, Sources sources) {
    const Source *stride = NULL;
    for (uint32_t i = 0; i < sources.count; i++)
        if (sources.items[i].grade == FROM_STRIDE &&
            (!stride || is_surely_nonzero(planner, sources.items[i].solution.coefficient)))
            stride = &sources.items[i];
    return stride;
}

/* The value where none of the sources is `usable`, which has room for one more condition. A stride that no
 * element is reached by may be anything. If nothing depends on the size, it then takes the nearest value
 * within its limits. Otherwise it takes just what is reported, or the inputs are refused. */
static Expr *last_resort(const Binder *binder, const Source *best, Sources sources, Expr **usable) {
    Planner *planner = binder->planner;
    Context *ctx = planner->ctx;
    const Source *stride = fallback_stride(planner, sources);
    Expr *value = value_from(planner, stride ? stride : best);
    if (stride && is_arbitrary(binder, best->size)) {
        bool divides = is_surely_nonzero(planner, stride->solution.coefficient);
        Num least = best->size->symbol->declaration->range.lo;
        return within_limits(planner, stride, divides ? value : expr_int(ctx, least));
    }
    uint32_t count = sources.count;
    if (stride)
        usable[count++] = reports_agree(planner, sources, stride, value);
    if (usable[count - 1])
        add_check(planner, (Check){expr_node(ctx, SV_OR, usable, count), NULL,
                                   format_string(ctx, "cannot determine %s", best->size->symbol->name),
                                   best->claim->check.origin});
    return value;
}

/* The value from the first source that determines it at run time. */
static Expr *first_usable_value(const Binder *binder, const Source *best) {
    Planner *planner = binder->planner;
    Sources sources = distinct_sources(planner, best->size);
    Expr *values[MOST_ALTERNATIVES];
    Expr *usable[MOST_ALTERNATIVES + 1] = {0};
    for (uint32_t i = 0; i < sources.count; i++) {
        values[i] = value_from(planner, &sources.items[i]);
        usable[i] = usability_of(planner, &sources.items[i]);
        if (!usable[i])
            return values[i];
    }
    Expr *value = last_resort(binder, best, sources, usable);
    for (uint32_t i = sources.count; i-- > 0;)
        value = values[i] == value ? value : expr_where(planner->ctx, usable[i], values[i], value);
    return value;
}

/* ---- Steps ---- */

static void check_range(Planner *planner, Expr *size) {
    Context *ctx = planner->ctx;
    const Declaration *declaration = size->symbol->declaration;
    Expr *condition = expr_binary(ctx, SV_GE, size, expr_int(ctx, declaration->range.lo));
    if (num_is_finite(declaration->range.hi))
        condition = expr_binary(ctx, SV_AND, condition,
                                expr_binary(ctx, SV_LE, size, expr_int(ctx, declaration->range.hi)));
    add_check(planner, (Check){condition, NULL, "size out of range", declaration->origin});
}

static void bind(Binder *binder, const Source *source) {
    Planner *planner = binder->planner;
    bool is_dependable = source->grade < FROM_PRODUCT;
    Expr *value = is_dependable ? value_from(planner, source) : first_usable_value(binder, source);
    VEC_PUSH(planner->ctx, planner->plan.steps, {.kind = STEP_BIND, .definition = {source->size, value}});
    check_range(planner, source->size);
    const Check *check = &source->claim->check;
    if (value == source->solution.product && expr_is_int(source->solution.coefficient, 1)) {
        check_divisors(planner, check->condition, NULL, check->origin);
        mark_settled(planner, check->condition);
    } else if (is_dependable) {
        add_check(planner, *check);
    }
    Size *state = size_of(planner, source->size);
    state->is_bound = true;
    for (uint32_t i = 0; i < state->claims.count; i++) {
        state->claims.items[i]->unbound--;
        offer(binder, state->claims.items[i]);
    }
}

/* Where no equality has just one size left, several together may determine some, as in [n + m, n - m]. */
static void offer_combinations(Binder *binder) {
    enum { LARGEST_SYSTEM = 64 };
    Planner *planner = binder->planner;
    Context *ctx = planner->ctx;
    Exprs equalities = {0};
    for (uint32_t i = 0; i < planner->claims.count && equalities.count < LARGEST_SYSTEM; i++) {
        const Claim *claim = &planner->claims.items[i];
        if (claim->unbound > 1 && claim->check.condition->kind == SV_EQ &&
            (claim->kind == CLAIM_SIZE || claim->kind == CLAIM_FACT))
            VEC_PUSH(ctx, equalities, claim->check.condition);
    }
    Exprs unknowns =
        equalities.count > 1
            ? unbound_sizes_of(planner, expr_node(ctx, SV_AND, equalities.items, equalities.count))
            : (Exprs){0};
    Exprs solved = unknowns.count && unknowns.count <= LARGEST_SYSTEM
                       ? solve_system(ctx, equalities, unknowns)
                       : (Exprs){0};
    for (uint32_t i = 0; i < solved.count; i++) {
        Claim *claim = NEW(ctx, Claim);
        *claim = (Claim){CLAIM_FACT, {solved.items[i], NULL, "wrong size", NULL}, NULL, 1};
        offer(binder, claim);
    }
}

static bool take_dependable(Binder *binder, Source *best) {
    if (take_best(binder, FROM_PRODUCT, best))
        return true;
    offer_combinations(binder);
    return take_best(binder, FROM_PRODUCT, best);
}

/* In C a variable cannot be below the least int64_t, so that end stands for none. */
static void accept_given_sizes(Planner *planner) {
    sv_list given = planner->options->given_sizes;
    for (size_t i = 0; i < given.count; i++) {
        Range range = given.items[i]->symbol->declaration->range;
        if (!range_is_within(int64_interval(planner->ctx), range))
            check_range(planner, given.items[i]);
        size_of(planner, given.items[i])->is_bound = true;
    }
}

void bind_sizes(Planner *planner) {
    Context *ctx = planner->ctx;
    Binder binder = {.planner = planner,
                     .returns_sizes = planner->options->with_views || seed_in_scope(ctx) ||
                                      precomputed_in_scope(ctx).count > 0};
    accept_given_sizes(planner);
    mark_sizes_in_results(planner);
    for (uint32_t i = 0; i < planner->claims.count; i++) {
        Claim *claim = &planner->claims.items[i];
        Exprs sizes = unbound_sizes_of(planner, claim->check.condition);
        claim->unbound = sizes.count;
        for (uint32_t k = 0; k < sizes.count; k++) {
            Size *state = size_of(planner, sizes.items[k]);
            VEC_PUSH(ctx, state->claims, claim);
        }
        offer(&binder, claim);
    }
    for (Source best; take_dependable(&binder, &best) || take_best(&binder, GRADE_COUNT, &best);)
        bind(&binder, &best);
}
