#include "engine/scopes/problem.h"

#include <string.h>

#include "engine/facts/samples.h"
#include "engine/rewrite/rewrite.h"

/* Outside its loop, a variable is an integer that is not negative. */
static Clause clause_for(Context *ctx, Premise premise, uint32_t position) {
    Clause clause = {in_declared_symbols(ctx, premise.expr), premise.kind, .position = position};
    if (!is_declaration(premise))
        return clause;
    Declaration *declaration = &clause.declaration;
    *declaration = *premise.expr->symbol->declaration;
    if (declaration->extent && !is_in_view(ctx, premise))
        *declaration = (Declaration){SV_INT_SYMBOL, .range = {NUM(0), NUM_INFINITY}};
    else if (declaration->extent)
        declaration->extent = in_declared_symbols(ctx, declaration->extent);
    return clause;
}

/* A fused variable or a precomputed size is told by what it stands for. */
Problem problem_in_view(Context *ctx, Exprs terms, const WordSet *tied) {
    Problem problem = {0};
    Premises stated = scopes_of(ctx)->stated;
    for (uint32_t i = 0; i < stated.count; i++) {
        Premise premise = stated.items[i];
        Expr *expr = premise.expr;
        if (!is_declaration(premise) ? !is_in_view(ctx, premise)
                                     : expr->has_local || expr->symbol->definition)
            continue;
        if (tied && !set_has(tied, (uintptr_t)expr + !is_declaration(premise)))
            continue;
        Clause clause = clause_for(ctx, premise, i);
        bool is_of_steps = !is_declaration(premise)
                               ? premise.kind == PREMISE_MASK || !is_fixed_at_launch(ctx, clause.expr)
                               : clause.declaration.extent != NULL;
        VEC_PUSH(ctx,
                 *(is_size_symbol(expr) ? &problem.sizes
                   : is_of_steps        ? &problem.steps
                                        : &problem.launch),
                 clause);
    }
    for (uint32_t i = 0; i < terms.count; i++)
        VEC_PUSH(ctx, problem.terms, in_declared_symbols(ctx, terms.items[i]));
    return problem;
}

typedef Expr *(*Map)(Context *, Expr *, const void *);

static Clauses clauses_map(Context *ctx, Clauses clauses, Map map, const void *data) {
    Clauses images = {0};
    for (uint32_t i = 0; i < clauses.count; i++) {
        Clause clause = clauses.items[i];
        TableShape *table = NEW(ctx, TableShape);
        *table = clause.declaration.table ? *clause.declaration.table : *table;
        clause.declaration.table = clause.declaration.table ? table : NULL;
        Expr **parts[] = {&clause.expr,    &clause.value,   &clause.declaration.extent, &table->length,
                          &table->ends[0], &table->ends[1], &table->existence};
        for (size_t k = 0; k < COUNT_OF(parts); k++)
            *parts[k] = *parts[k] ? map(ctx, *parts[k], data) : NULL;
        VEC_PUSH(ctx, images, clause);
    }
    return images;
}

static Problem problem_map(Context *ctx, const Problem *problem, Map map, const void *data) {
    Problem image = {clauses_map(ctx, problem->sizes, map, data),
                     clauses_map(ctx, problem->launch, map, data),
                     .steps = clauses_map(ctx, problem->steps, map, data)};
    for (uint32_t i = 0; i < problem->terms.count; i++)
        VEC_PUSH(ctx, image.terms, map(ctx, problem->terms.items[i], data));
    return image;
}

static Expr *substituted(Context *ctx, Expr *expr, const void *data) {
    Expr *const *pair = data;
    return expr_substitute(ctx, expr, &pair[0], &pair[1], 1);
}

Problem problem_with(Context *ctx, const Problem *problem, Expr *symbol, Expr *value) {
    return problem_map(ctx, problem, substituted, (Expr *[]){symbol, value});
}

static void add_conjuncts(Context *ctx, Clauses *clauses, WordSet *seen, Clause clause) {
    Expr *whole = clause.expr;
    if (whole == expr_bool(ctx, true) || !set_add(ctx, seen, (uintptr_t)whole))
        return;
    if (whole->kind != SV_AND)
        VEC_PUSH(ctx, *clauses, clause);
    for (uint32_t i = 0; whole->kind == SV_AND && i < whole->count; i++) {
        clause.expr = whole->operands[i];
        add_conjuncts(ctx, clauses, seen, clause);
    }
}

Clauses conjuncts_apart(Context *ctx, Clauses clauses) {
    Clauses apart = {0};
    WordSet seen = {0};
    for (uint32_t i = 0; i < clauses.count; i++)
        add_conjuncts(ctx, &apart, &seen, clauses.items[i]);
    return apart;
}

/* The samples stay points of the problem. */
static void state_name(Context *ctx, const Clause *clause) {
    leave_loops(ctx);
    Poly *value = normalise(ctx, clause->value);
    scopes_declare(ctx, clause->expr, &(Declaration){.kind = SV_SIZE_SYMBOL, .range = range_of(ctx, value)});
    Samples samples = samples_of(ctx, value);
    samples_set(clause->expr->symbol->declaration->atom, samples);
    scopes_assume_unchecked(ctx, expr_binary(ctx, SV_EQ, clause->expr, clause->value));
}

void state_clause(Context *ctx, const Clause *clause) {
    if (clause->value)
        state_name(ctx, clause);
    else if (clause->kind == PREMISE_SYMBOL)
        scopes_declare(ctx, clause->expr, &clause->declaration);
    else
        (clause->kind == PREMISE_MASK ? scopes_mask : scopes_assume_unchecked)(ctx, clause->expr);
}

static void state_clauses(Context *ctx, Clauses clauses) {
    for (uint32_t i = 0; i < clauses.count; i++)
        state_clause(ctx, &clauses.items[i]);
}

Checkpoint state_launch(Context *ctx, const Problem *problem) {
    Checkpoint blank = scopes_checkpoint(ctx);
    state_clauses(ctx, problem->sizes);
    state_clauses(ctx, problem->launch);
    return blank;
}

Checkpoint state_problem(Context *ctx, const Problem *problem) {
    Checkpoint blank = state_launch(ctx, problem);
    state_clauses(ctx, problem->steps);
    enter_loops(ctx);
    return blank;
}

/* ---- The trial ---- */

static Expr *imported(Context *trial, Expr *expr, const void *unused) {
    (void)unused;
    return expr_import(trial, expr);
}

/* The long numbers of the declarations stay in the owner, which outlives the trial. */
static bool run_trial(Context *trial, const Problem *problem, int64_t fuel,
                      bool (*test)(Context *, Problem *, void *), void *data) {
    jmp_buf boundary;
    trial->boundary = &boundary;
    if (setjmp(boundary))
        return false;
    engine_start(trial);
    trial->fuel = fuel;
    trial->state.import = fresh_stamp(trial);
    Problem own = problem_map(trial, problem, imported, NULL);
    return test(trial, &own, data);
}

/* Importing marks the owner's nodes, so the two draw their stamps from one counter. */
bool holds_in_trial(Context *ctx, const Problem *problem, int64_t fuel,
                    bool (*test)(Context *, Problem *, void *), void *data) {
    sv_options options = ctx->options;
    options.max_bytes -= ctx->bytes_held;
    Context *trial = has_fuel(ctx) && options.max_bytes ? context_create(&options, sizeof(Engine)) : NULL;
    if (!trial)
        return false;
    trial->owner = ctx;
    trial->width = SV_WIDTH_UNBOUNDED;
    trial->last_stamp = ctx->last_stamp;
    bool holds = run_trial(trial, problem, fuel, test, data);
    ctx->last_stamp = trial->last_stamp;
    ctx->work_done += trial->work_done;
    ctx->fuel -= fuel - (trial->fuel > 0 ? trial->fuel : 0);
    ctx->is_held_back |= !holds && (trial->is_held_back || !has_fuel(trial));
    context_destroy(trial);
    return holds;
}
