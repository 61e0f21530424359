/* The values that a host's IR has, each until its scope ends. */
#include <string.h>

#include "compiler/ssa/ssa.h"
#include "core/bits.h"
#include "core/text.h"
#include "core/walk.h"

/* Past these, a value is a new symbol, and is not offered for reuse. So the time for each stays bounded. */
enum { LONGEST_VALUE = 120, DEEPEST_VALUE = 60, RECENT_RECORDS = 512 };

typedef struct {
    Table latest; /* by expression */
    uint32_t names;
} Values;

static const Part values_part = {sizeof(Values), NULL};

static void forget(Context *ctx, const Record *record) {
    (void)ctx;
    (void)record;
}

bool is_value_in_scope(const Context *ctx, const SsaValue *value) {
    const Records *records = &scopes_of(ctx)->records;
    return value->record < records->count && records->items[value->record].restate == forget &&
           records->items[value->record].data == value;
}

static SsaValue **latest_for(Context *ctx, const Expr *expr) {
    Values *values = state_of(ctx, &values_part);
    SsaValue **latest = NOTE_FOR(ctx, &values->latest, expr, NULL, SsaValue *);
    while (*latest && !is_value_in_scope(ctx, *latest))
        *latest = (*latest)->namesake;
    return latest;
}

SsaValue *value_spelt_as(Context *ctx, const Expr *expr) {
    return *latest_for(ctx, expr);
}

SsaValues recent_values(Context *ctx) {
    const Records *records = &scopes_of(ctx)->records;
    SsaValues recent = {0};
    for (uint32_t i = records->count; i-- > 0 && records->count - i < RECENT_RECORDS;)
        if (records->items[i].restate == forget)
            VEC_PUSH(ctx, recent, (SsaValue *)records->items[i].data);
    return recent;
}

static SsaValue *add_value(Context *ctx, Expr *expr, Reading reading, int bits) {
    SsaValue **latest = latest_for(ctx, expr);
    SsaValue *value = NEW(ctx, SsaValue);
    *value = (SsaValue){{expr, bits, NULL}, reading, .record = scopes_of(ctx)->records.count, *latest};
    expr_collect_symbols(ctx, expr, &value->symbols);
    scopes_record(ctx, (Record){.restate = forget, .data = value});
    return *latest = value;
}

/* ---- New symbols ---- */

static Expr *declare_new(Context *ctx, Declaration declaration) {
    Values *values = state_of(ctx, &values_part);
    const char *name;
    do
        name = format_string(ctx, "v%u", values->names++);
    while (symbol_find(ctx, name, strlen(name)));
    Expr *symbol = expr_symbol(ctx, name, strlen(name));
    declaration.origin = scopes_of(ctx)->origin;
    scopes_declare(ctx, symbol, &declaration);
    return symbol;
}

/* What no loop changes is a size, since the engine bounds the others by the sizes. */
static SsaValue *add_symbol(Context *ctx, Range range, bool is_condition, int bits) {
    sv_symbol_kind kind = scopes_of(ctx)->loops.count ? SV_INT_SYMBOL : SV_SIZE_SYMBOL;
    Expr *expr =
        declare_new(ctx, (Declaration){kind, .range = is_condition ? (Range){NUM(0), NUM(1)} : range});
    if (is_condition)
        expr = expr_binary(ctx, SV_NE, expr, expr_int(ctx, NUM(0)));
    return add_value(ctx, expr, (Reading){is_condition ? 1 : bits, .is_sure = true}, bits);
}

SsaValue *declare_value(Context *ctx, sv_value_kind kind, int bits) {
    Range range = range_of_type(ctx, bits);
    range.lo = kind == SV_NATURAL_NUMBER ? NUM(0) : range.lo;
    return add_symbol(ctx, range, kind == SV_ANY_CONDITION, bits);
}

static bool is_at_most(Context *ctx, Expr *value, Num limit) {
    return holds_against(ctx, value, SV_LE, limit, NULL, FOR_A_RULE);
}

/* No run lasts for 2^50 steps. */
static Expr *reach_of_loop(Context *ctx, Expr *start, Expr *step) {
    Expr *most_steps = expr_int(ctx, num_pow(ctx, NUM(2), 50));
    return expr_binary(ctx, SV_ADD, start, expr_binary(ctx, SV_MUL, step, most_steps));
}

static bool has_room_for_a_step(Context *ctx, Expr *end, Expr *step, Num largest) {
    Expr *last = expr_sub(ctx, end, expr_int(ctx, NUM(1)));
    return expr_is_int(step, 1) || is_at_most(ctx, expr_binary(ctx, SV_ADD, last, step), largest);
}

/* A wrap keeps the remainder by a power of two. */
static void mask_step(Context *ctx, Expr *var, Expr *start, Expr *step, bool may_wrap) {
    Expr *zero = expr_int(ctx, NUM(0));
    if (step->kind != SV_INT)
        scopes_mask(ctx, expr_binary(ctx, SV_GT, step, zero));
    if (expr_is_int(step, 1) || (may_wrap && !(step->kind == SV_INT && num_is_pow2(ctx, step->value))))
        return;
    Expr *distance = start == zero ? var : expr_sub(ctx, var, start);
    scopes_mask(ctx, expr_binary(ctx, SV_EQ, expr_binary(ctx, SV_MOD, distance, step), zero));
}

/* The facts are masks, as a loop that has no step rules out no size. One that goes below 0 is an `int`. An
 * increment that wraps takes the variable below its start, and the loop goes on. */
SsaValue *declare_loop(Context *ctx, Expr *start, Expr *end, Expr *step, int bits) {
    Range range = range_of_type(ctx, bits);
    Expr *reach = has_room_for_a_step(ctx, end, step, range.hi) ? NULL : reach_of_loop(ctx, start, step);
    bool may_wrap = reach && !is_at_most(ctx, reach, range.hi);
    bool has_extent =
        !may_wrap && is_proved_natural(ctx, start) && num_sign(range_of(ctx, normalise(ctx, end)).hi) >= 0;
    bool is_bounded = is_at_most(ctx, end, range.hi);
    Expr *var =
        declare_new(ctx, has_extent ? (Declaration){SV_LOOP_SYMBOL, {NUM(0), NUM_INFINITY}, .extent = end}
                                    : (Declaration){SV_INT_SYMBOL, .range = range});
    if (!has_extent)
        scopes_mask(ctx, expr_binary(ctx, SV_LT, var, end));
    if (!is_bounded)
        scopes_mask(ctx, expr_binary(ctx, SV_LT, var, expr_int(ctx, range.hi)));
    if (reach && !may_wrap)
        scopes_mask(ctx, expr_binary(ctx, SV_LE, var, reach));
    if (!may_wrap && !(has_extent && expr_is_int(start, 0)))
        scopes_mask(ctx, expr_binary(ctx, SV_GE, var, start));
    mask_step(ctx, var, start, step, may_wrap);
    return add_value(ctx, var, (Reading){bits, .is_sure = true}, bits);
}

/* Poison may lie outside the bounds of its formula. But no branch takes it, so it gives no fact. */
SsaValue *define_value(Context *ctx, Expr *formula, int bits) {
    Expr *read = formula;
    Reading reading = read_formulas(ctx, (Exprs){&read, 1, 1}, bits);
    if (!reading.has_wrap && read->depth <= DEEPEST_VALUE && node_count_of(ctx, read) <= LONGEST_VALUE)
        return add_value(ctx, read, reading, bits);
    bool is_condition = expr_is_condition(formula);
    Range range = range_of_type(ctx, bits);
    if (!is_condition) {
        Range own = range_intersect(range, range_of(ctx, normalise(ctx, reading.has_wrap ? formula : read)));
        range = range_is_empty(own) ? range : own;
    }
    SsaValue *value = add_symbol(ctx, range, is_condition, bits);
    value->reading.cost = reading.cost;
    value->reading.is_sure = reading.is_sure;
    return value;
}
