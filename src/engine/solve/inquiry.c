/* Puts a region's premises to the solver once, and then any number of questions. */
#include "core/walk.h"
#include "engine/facts/facts.h"
#include "engine/solve/system.h"

struct Inquiry {
    Encoder encoder;
    Region region;
    Expr *expr; /* the subject, or the condition in hand */
    uint32_t most_premises, unknowns_used;
    Solvability outcome;
};

static void require_true(Encoder *encoder, Expr *condition) {
    if (condition)
        VEC_PUSH(encoder->solver->ctx, encoder->conditions, encode(encoder, condition));
}

static bool is_in_scope(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return !symbol->has_local || symbol->symbol->declaration || symbol->symbol->definition;
}

/* The symbols come first, in order, so that a size is an older unknown than any quotient. */
static bool encode_region(Context *ctx, void *data) {
    Inquiry *inquiry = data;
    Encoder *encoder = &inquiry->encoder;
    const Region *region = &inquiry->region;
    if (inquiry->expr->has_local && expr_find_symbol_failing(ctx, inquiry->expr, is_in_scope))
        return false;
    Expr *subject = in_declared_symbols(ctx, inquiry->expr);
    (void)region_take(ctx, &inquiry->region, subject, inquiry->most_premises);
    region_sort(ctx, &inquiry->region);
    encode_as_defined(encoder, subject);
    for (uint32_t i = 0; i < region->premises.count; i++)
        encode_as_defined(encoder, region->premises.items[i]);
    for (uint32_t i = 0; i < region->symbols.count; i++)
        (void)encode(encoder, region->symbols.items[i]);
    for (uint32_t i = 0; i < region->premises.count; i++) {
        require_true(encoder, definedness_of(ctx, region->premises.items[i]));
        require_true(encoder, region->premises.items[i]);
    }
    require_true(encoder, definedness_of(ctx, subject));
    return true;
}

/* Inquiries take turns with the solver's unknowns. A limit that is met only ends the step. */
static bool take_step(Inquiry *inquiry, Context *ctx, bool (*step)(Context *ctx, void *data)) {
    Solver *solver = inquiry->encoder.solver = solver_of(ctx);
    solver->unknowns_used = inquiry->unknowns_used;
    bool is_done = has_fuel(ctx) && holds_within_limits(ctx, step, inquiry);
    inquiry->unknowns_used = solver->unknowns_used;
    return is_done;
}

Inquiry *open_inquiry(Context *ctx, Expr *subject, uint32_t most_premises) {
    Inquiry *inquiry = NEW(ctx, Inquiry);
    *inquiry = (Inquiry){.expr = subject, .most_premises = most_premises};
    return take_step(inquiry, ctx, encode_region) ? inquiry : NULL;
}

bool is_nonlinear(const Inquiry *inquiry) {
    return inquiry->encoder.is_nonlinear;
}

Region *region_of(Inquiry *inquiry) {
    return &inquiry->region;
}

static bool prepare(Context *ctx, void *data) {
    Inquiry *inquiry = data;
    return encode(&inquiry->encoder, in_declared_symbols(ctx, inquiry->expr));
}

void inquiry_prepare(Inquiry *inquiry, Expr *expr) {
    inquiry->expr = expr;
    (void)take_step(inquiry, inquiry->encoder.solver->ctx, prepare);
}

static bool narrow(Context *ctx, void *data) {
    Inquiry *inquiry = data;
    require_true(&inquiry->encoder, in_declared_symbols(ctx, inquiry->expr));
    return true;
}

static bool seek(Context *ctx, void *data) {
    Inquiry *inquiry = data;
    Encoder *encoder = &inquiry->encoder;
    (void)narrow(ctx, data);
    Poly *all = connect(ctx, ATOM_AND, encoder->conditions.items, encoder->conditions.count--);
    inquiry->outcome = solve_condition(encoder->solver, all);
    const Exprs *symbols = &inquiry->region.symbols;
    for (uint32_t i = 0; i < symbols->count && inquiry->outcome == HAS_POINT; i++)
        symbols->items[i]->symbol->trial_value =
            relaxed_value(encoder->solver, encode(encoder, symbols->items[i]));
    for (uint32_t i = 0; i < symbols->count && inquiry->outcome == HAS_POINT; i++)
        if (table_of(symbols->items[i]))
            read_table(encoder, symbols->items[i]);
    return true;
}

Solvability inquire(Inquiry *inquiry, Expr *condition) {
    inquiry->expr = condition;
    return take_step(inquiry, inquiry->encoder.solver->ctx, seek) ? inquiry->outcome : GAVE_UP;
}

void inquiry_narrow(Inquiry *inquiry, Expr *condition) {
    inquiry->expr = condition;
    (void)take_step(inquiry, inquiry->encoder.solver->ctx, narrow);
}
