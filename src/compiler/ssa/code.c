/* Weighs a host's instructions against their simplest form, and against the same with what is known of signs.
 */
#include "compiler/ssa/ssa.h"
#include "core/walk.h"

enum { MOST_OFFERS = 48 };

/* The formulas, taken together. */
typedef struct {
    Exprs exprs;
    Reading reading;
    Exprs needed;  /* the parts that are computed in any case */
    WordSet parts; /* the same */
} Query;

static void add_needed(Context *ctx, Query *query, Expr *part) {
    if (!set_add(ctx, &query->parts, (uintptr_t)part))
        return;
    VEC_PUSH(ctx, query->needed, part);
    for (uint32_t i = 0; i < (has_trait(part->kind, IS_LAZY) ? 1 : part->count); i++)
        add_needed(ctx, query, part->operands[i]);
}

static Query read_query(Context *ctx, sv_list formulas, int bits) {
    Query query = {0};
    for (size_t i = 0; i < formulas.count; i++)
        VEC_PUSH(ctx, query.exprs, formulas.items[i]);
    query.reading = read_formulas(ctx, query.exprs, bits);
    for (uint32_t i = 0; i < query.exprs.count; i++)
        add_needed(ctx, &query, query.exprs.items[i]);
    return query;
}

/* ---- The values that may be used ---- */

static bool has_all_symbols(const WordSet *symbols, const SsaValue *value) {
    for (uint32_t i = 0; i < value->symbols.count; i++)
        if (!set_has(symbols, (uintptr_t)value->symbols.items[i]))
            return false;
    return true;
}

/* One that may be poison serves only where the query would then be poison too. */
static void offer(Context *ctx, Setting *setting, const Query *query, SsaValue *value) {
    bool is_needed =
        set_has(&query->parts, (uintptr_t)value->shown.expr) &&
        (value->shown.bits >= query->reading.widest || value->reading.widest >= query->reading.widest);
    if (!value->is_erased && (value->reading.is_sure || is_needed))
        VEC_PUSH(ctx, setting->offers, {value, normalise(ctx, expr_as_number(ctx, value->shown.expr))});
}

static Setting setting_for(Context *ctx, const Query *query, Exprs results) {
    Setting setting = {query->reading.widest > 32 ? 64 : 32, .is_sure = query->reading.is_sure};
    Exprs roots = {0};
    for (uint32_t i = 0; i < 2 * results.count; i++)
        VEC_PUSH(ctx, roots, (i % 2 ? results : query->exprs).items[i / 2]);
    Exprs parts = subexpressions_of(ctx, roots);
    WordSet spelt = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        set_add(ctx, &spelt, (uintptr_t)parts.items[i]);
        for (SsaValue *value = value_spelt_as(ctx, parts.items[i]); value; value = value->namesake)
            offer(ctx, &setting, query, value);
    }
    SsaValues recent = recent_values(ctx);
    for (uint32_t i = 0, most = setting.offers.count + MOST_OFFERS;
         i < recent.count && setting.offers.count < most; i++)
        if (!set_has(&spelt, (uintptr_t)recent.items[i]->shown.expr) &&
            has_all_symbols(&spelt, recent.items[i]))
            offer(ctx, &setting, query, recent.items[i]);
    for (uint32_t i = 0; i < query->needed.count; i++)
        if (expr_is_division(query->needed.items[i]))
            VEC_PUSH(ctx, setting.divisors, normalise(ctx, query->needed.items[i]->operands[1]));
    return setting;
}

/* ---- The choice ---- */

/* Each value on the way to an answer then fits in the code's type, unless the query is poison. */
static Exprs simplified(Context *ctx, const Query *query) {
    Exprs answers = {0};
    scopes_set_width(ctx, query->reading.widest > 32 ? SV_WIDTH_64 : SV_WIDTH_32);
    for (uint32_t i = 0; i < query->exprs.count; i++)
        VEC_PUSH(ctx, answers, simplify_for_user(ctx, query->exprs.items[i]));
    return answers;
}

static void drop_offers_of(Setting *setting, SsaValues dying) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < setting->offers.count; i++) {
        bool stays = true;
        for (uint32_t k = 0; k < dying.count; k++)
            stays &= setting->offers.items[i].value != dying.items[k];
        if (stays)
            setting->offers.items[count++] = setting->offers.items[i];
    }
    setting->offers.count = count;
}

typedef struct {
    sv_code code;
    int64_t cost;
} Best;

/* `kept` is the cost of the dying values, unless the code does without them. */
static void consider(Context *ctx, Best *best, const Setting *setting, Exprs results, int bits,
                     int64_t kept) {
    sv_code code = {.is_cheaper = true, .bits = setting->bits};
    int64_t cost = select_instructions(ctx, setting, results, &code);
    for (uint32_t i = 0; i < results.count && cost < INT64_MAX; i++)
        cost += bits != code.bits && !code.results[i]->is_condition && code.results[i]->op > SV_OP_CONSTANT;
    if (cost < best->cost - kept)
        *best = (Best){code, cost + kept};
}

sv_code cheapest_code(Context *ctx, sv_list formulas, int bits, SsaValues dying) {
    Query query = read_query(ctx, formulas, bits);
    if (query.reading.has_wrap)
        return (sv_code){0};
    int64_t kept = 0;
    for (uint32_t i = 0; i < dying.count; i++)
        kept += dying.items[i]->reading.cost;
    Best best = {.cost = query.reading.cost + kept};
    Exprs answers = simplified(ctx, &query);
    Setting setting = setting_for(ctx, &query, answers);
    consider(ctx, &best, &setting, answers, bits, kept);
    consider(ctx, &best, &setting, query.exprs, bits, kept);
    if (kept) {
        drop_offers_of(&setting, dying);
        consider(ctx, &best, &setting, answers, bits, 0);
    }
    return best.code;
}
