#include "core/walk.h"

#include "core/table.h"

/* A shared subexpression is visited once for each of its bypasses, so further conditions are left out. */
enum { MOST_BYPASS_CONDITIONS = 8 };

typedef struct {
    Entry entry;
    const Entry *key, *qualifier;
    void *record;
} Note;

void *note_for(Context *ctx, Table *notes, const Entry *key, const Entry *qualifier, size_t size) {
    uint64_t hash = hash_mix(key->hash, qualifier ? qualifier->hash : 0);
    for (Entry *entry = table_chain(notes, hash); entry; entry = entry->next) {
        const Note *known = (const Note *)entry;
        if (known->key == key && known->qualifier == qualifier)
            return known->record;
    }
    Note *note = NEW(ctx, Note);
    *note = (Note){.key = key, .qualifier = qualifier, .record = arena_zeroed(ctx, size)};
    table_insert(ctx, notes, &note->entry, hash);
    return note->record;
}

static void append_subexpressions(Context *ctx, Expr *expr, Exprs *found, Stamp visit) {
    if (expr->visit == visit)
        return;
    expr->visit = visit;
    for (uint32_t i = 0; i < expr->count; i++)
        append_subexpressions(ctx, expr->operands[i], found, visit);
    VEC_PUSH(ctx, *found, expr);
}

Exprs subexpressions_of(Context *ctx, Exprs roots) {
    Exprs found = {0};
    Stamp visit = fresh_stamp(ctx);
    for (uint32_t i = 0; i < roots.count; i++)
        append_subexpressions(ctx, roots.items[i], &found, visit);
    return found;
}

Expr *unless_bypassed(Context *ctx, Expr *bypass, Expr *claim) {
    return bypass ? expr_binary(ctx, SV_OR, bypass, claim) : claim;
}

static bool may_extend(Context *ctx, const Expr *bypass) {
    return ctx->fuel-- > 0 && !(bypass && bypass->kind == SV_OR && bypass->count >= MOST_BYPASS_CONDITIONS);
}

/* A walk comes to a node once for each bypass, so a large operand gets none. */
Expr *bypass_of_operand(Context *ctx, Expr *bypass, sv_kind kind, Expr *const *operands, uint32_t index) {
    if (operands[index]->size > LARGEST_CASE)
        return NULL;
    if (!has_trait(kind, IS_LAZY))
        return bypass;
    bool runs_if_true = kind == SV_AND || (kind == SV_WHERE && index == 1);
    uint32_t conditions = kind == SV_WHERE ? index > 0 : index;
    for (uint32_t i = 0; i < conditions && may_extend(ctx, bypass); i++)
        bypass = unless_bypassed(ctx, bypass, runs_if_true ? expr_negate(ctx, operands[i]) : operands[i]);
    return bypass;
}

Expr *domain_of(Context *ctx, Expr *expr) {
    if (!has_trait(expr->kind, IS_PARTIAL))
        return NULL;
    Expr *last = expr->operands[expr->count - 1];
    Expr *limit = expr_int(ctx, NUM(has_trait(expr->kind, NEEDS_POSITIVE)));
    bool is_plain = last->kind == SV_INT &&
                    (expr_is_division(expr) ? last != limit : !num_less(last->value, limit->value));
    Expr *domain = is_plain ? NULL : expr_binary(ctx, expr_is_division(expr) ? SV_NE : SV_GE, last, limit);
    const TableShape *table = expr->kind == SV_LOOKUP ? table_of(expr->operands[0]) : NULL;
    if (!table)
        return domain;
    Expr *is_below = expr_binary(ctx, SV_LT, last, table->length);
    return domain ? expr_binary(ctx, SV_AND, domain, is_below) : is_below;
}

_Noreturn void fail_undefined(Context *ctx, Expr *expr) {
    fail_on(ctx, expr->operands[expr->count - 1], SV_ERROR_DIVISION, "%s",
            expr_is_division(expr)    ? "the divisor is always zero"
            : expr->kind == SV_LOOKUP ? "the index is always outside the table"
            : has_trait(expr->kind, NEEDS_POSITIVE)
                ? "the operand is never positive"
                : "the count of a shift, or an exponent, is always negative");
}

/* The condition under which a lazy operator does not come to operand `index`. */
static Expr *skips(Context *ctx, Expr *expr, uint32_t index) {
    if (expr->kind == SV_WHERE)
        return index == 1 ? expr_negate(ctx, expr->operands[0]) : expr->operands[0];
    Expr *before = expr_node(ctx, expr->kind, expr->operands, index);
    return expr->kind == SV_OR ? before : expr_negate(ctx, before);
}

static Expr *domain_in_claim(Context *ctx, Expr *expr) {
    bool may_wrap = expr->kind == SV_LT && is_first_index(expr->operands[1]);
    return may_wrap ? expr_binary(ctx, SV_GE, expr->operands[0], expr_int(ctx, NUM(0)))
                    : domain_of(ctx, expr);
}

static Expr *definedness(Context *ctx, Expr *expr, Expr *(*domain)(Context *, Expr *), Stamp visit) {
    if (expr->count == 0 || expr->visit == visit)
        return expr->count ? expr->image : NULL;
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    for (uint32_t i = 0; i <= expr->count; i++) {
        Expr *part = i < expr->count ? definedness(ctx, expr->operands[i], domain, visit) : domain(ctx, expr);
        if (part && i > 0 && has_trait(expr->kind, IS_LAZY))
            part = expr_binary(ctx, SV_OR, skips(ctx, expr, i), part);
        if (part && (stack->count == base || stack->items[stack->count - 1] != part))
            VEC_PUSH(ctx, *stack, part);
    }
    expr->visit = visit;
    return expr->image = stack->count > base ? expr_from_stack(ctx, SV_AND, base) : NULL;
}

Expr *definedness_of(Context *ctx, Expr *expr) {
    return definedness(ctx, expr, domain_of, fresh_stamp(ctx));
}

Expr *definedness_in_claim(Context *ctx, Expr *expr) {
    return definedness(ctx, expr, domain_in_claim, fresh_stamp(ctx));
}

bool has_zero_divisor(Context *ctx, Expr *expr) {
    Exprs parts = subexpressions_of(ctx, (Exprs){.items = &expr, .count = 1});
    for (uint32_t i = 0; i < parts.count; i++)
        if (expr_is_division(parts.items[i]) && expr_is_int(parts.items[i]->operands[1], 0))
            return true;
    return false;
}

typedef struct {
    bool is_known;
    Range range;
} Interval;

typedef Range (*Narrowing)(Context *, Expr *, Range);

static Range interval_of_symbol(Context *ctx, Table *known, const Declaration *declaration,
                                Narrowing narrow) {
    if (!declaration || !declaration->extent)
        return declaration ? declaration->range : RANGE_ALL;
    Num extent = interval_of(ctx, known, declaration->extent, narrow).hi;
    return (Range){NUM(0), num_max(num_sub(ctx, extent, NUM(1)), NUM(0))};
}

static Range interval_of_operation(Context *ctx, Table *known, Expr *expr, Narrowing narrow) {
    const TableShape *table = expr->kind == SV_LOOKUP ? table_of(expr->operands[0]) : NULL;
    if (table) {
        Range range = {table->ends[0] ? interval_of(ctx, known, table->ends[0], narrow).lo
                                      : NUM_MINUS_INFINITY,
                       table->ends[1] ? interval_of(ctx, known, table->ends[1], narrow).hi : NUM_INFINITY};
        return range_is_empty(range) ? RANGE_ALL : range;
    }
    uint32_t first = expr->kind == SV_WHERE;
    Range range = interval_of(ctx, known, expr->operands[first], narrow);
    if (expr->count == 1)
        range = short_interval(ctx, expr->kind, range, range);
    for (uint32_t i = first + 1; i < expr->count; i++)
        range = short_interval(ctx, expr->kind, range, interval_of(ctx, known, expr->operands[i], narrow));
    return range;
}

Range interval_of(Context *ctx, Table *known, Expr *expr, Narrowing narrow) {
    if (expr->count == 0 && expr->kind != SV_SYMBOL)
        return expr->kind == SV_INT ? (Range){expr->value, expr->value} : (Range){NUM(0), NUM(1)};
    Interval *interval = NOTE_FOR(ctx, known, expr, NULL, Interval);
    if (!interval->is_known) {
        Range range = expr->count ? interval_of_operation(ctx, known, expr, narrow)
                                  : interval_of_symbol(ctx, known, expr->symbol->declaration, narrow);
        *interval = (Interval){true, narrow ? narrow(ctx, expr, range) : range};
    }
    return interval->range;
}

Range declared_interval(Context *ctx, Table *known, Expr *expr) {
    return interval_of(ctx, known, expr, NULL);
}

Range plain_interval(Context *ctx, const Expr *expr) {
    enum { LARGEST_PLAIN = 64 };
    if (expr->kind == SV_INT)
        return (Range){expr->value, expr->value};
    if (expr->kind == SV_SYMBOL)
        return expr->symbol->declaration ? expr->symbol->declaration->range : RANGE_ALL;
    if (expr->size > LARGEST_PLAIN ||
        (expr->kind != SV_ADD && expr->kind != SV_MUL && !expr_is_division(expr)))
        return RANGE_ALL;
    Range range = plain_interval(ctx, expr->operands[0]);
    for (uint32_t i = 1; i < expr->count && num_is_finite(range.lo); i++) {
        Range next = plain_interval(ctx, expr->operands[i]);
        bool is_plain = expr_is_division(expr) ? num_sign(next.lo) > 0 : num_is_finite(next.lo);
        range = is_plain ? short_interval(ctx, expr->kind, range, next) : RANGE_ALL;
    }
    return range;
}

/* ---- Names for shared parts ---- */

typedef struct {
    uint64_t copies; /* how often it is written; saturates */
    bool is_always_evaluated;
    const Expr *arm; /* the latest first arm of a Where that was seen to evaluate it */
} Usage;

/* What both arms of a Where evaluate near their top is evaluated whenever the Where is. */
static void visit_arm(Context *ctx, Table *usages, Expr *part, const Expr *first_arm, bool is_second,
                      int *budget) {
    if ((*budget)-- <= 0)
        return;
    Usage *usage = NOTE_FOR(ctx, usages, part, NULL, Usage);
    usage->is_always_evaluated |= is_second && usage->arm == first_arm;
    usage->arm = is_second ? usage->arm : first_arm;
    for (uint32_t k = 0; k < (has_trait(part->kind, IS_LAZY) ? 1 : part->count); k++)
        visit_arm(ctx, usages, part->operands[k], first_arm, is_second, budget);
}

static void pass_usage_down(Context *ctx, Table *usages, const Expr *part, Usage usage) {
    enum { NODES_OF_AN_ARM = 200 };
    for (int side = 0; side < 2 && part->kind == SV_WHERE && usage.is_always_evaluated; side++)
        visit_arm(ctx, usages, part->operands[1 + side], part->operands[1], side, &(int){NODES_OF_AN_ARM});
    for (uint32_t k = 0; k < part->count; k++) {
        Usage *below = NOTE_FOR(ctx, usages, part->operands[k], NULL, Usage);
        below->copies = below->copies + usage.copies < UINT32_MAX ? below->copies + usage.copies : UINT32_MAX;
        below->is_always_evaluated |=
            usage.is_always_evaluated && (k == 0 || !has_trait(part->kind, IS_LAZY));
    }
}

/* The negation in a - b is no operation of its own. */
Exprs parts_to_name(Context *ctx, Expr *expr, const Naming *naming) {
    enum { SMALLEST_NAMED = 8 };
    Exprs parts = expr->size > SV_LARGEST_TREE ? subexpressions_of(ctx, (Exprs){&expr, 1, 1}) : (Exprs){0};
    Table usages = {0};
    uint32_t first = parts.count;
    if (naming->work && *naming->work > SV_MAX_IN_ARMS)
        fail(ctx, SV_ERROR_LIMIT, "written out, the arms of the expression have more than %d nodes",
             SV_MAX_IN_ARMS);
    for (uint32_t i = parts.count; i-- > 0;) {
        Expr *part = parts.items[i];
        Usage usage = part == expr ? (Usage){1, true, NULL} : *NOTE_FOR(ctx, &usages, part, NULL, Usage);
        if (!usage.copies || (naming->has_name && naming->has_name(ctx, naming->data, part)))
            continue;
        if (naming->work)
            ++*naming->work;
        if (usage.copies > 1 && usage.copies > naming->most_copies && part->size >= SMALLEST_NAMED &&
            part->kind != SV_NEG && (usage.is_always_evaluated || !naming->is_lazy)) {
            parts.items[--first] = part;
            usage.copies = 1;
        }
        pass_usage_down(ctx, &usages, part, usage);
    }
    return first < parts.count ? (Exprs){parts.items + first, .count = parts.count - first} : (Exprs){0};
}
