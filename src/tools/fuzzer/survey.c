#include "tools/fuzzer/survey.h"

#include <stdlib.h>
#include <string.h>

#include "tools/fuzzer/sample.h"

#define STRING_OF(text) #text
#define DIGITS_OF(number) STRING_OF(number)

static const char too_many_symbols[] =
    "more than " DIGITS_OF(MAX_SYMBOLS) " symbols bear on this, too many to sample";

typedef struct {
    sv_context *ctx;
    sv_expr *symbols[MAX_SYMBOLS + 1];
    int count; /* one too many if they overflow */
} Reach;

static bool has_reached(const Reach *reach, const sv_expr *symbol) {
    for (int i = 0; i < reach->count; i++)
        if (reach->symbols[i] == symbol)
            return true;
    return false;
}

static sv_declaration declaration_of(sv_context *ctx, sv_expr *symbol) {
    sv_declaration declaration = {.kind = SV_INT_SYMBOL};
    if (sv_symbol_name(symbol) && sv_declaration_of(ctx, symbol, &declaration) == SV_OK && declaration.extent)
        declaration.extent = sv_expand_definitions(ctx, declaration.extent);
    return declaration;
}

static sv_list symbols_of(sv_context *ctx, sv_expr *expr) {
    sv_list symbols = {NULL, 0};
    if (expr)
        (void)sv_symbols_of(ctx, sv_expand_definitions(ctx, expr), &symbols);
    return symbols;
}

static bool touches(const Reach *reach, sv_expr *expr) {
    sv_list symbols = symbols_of(reach->ctx, expr);
    for (size_t i = 0; i < symbols.count; i++)
        if (has_reached(reach, symbols.items[i]))
            return true;
    return false;
}

static void reach_symbol(Reach *reach, sv_expr *symbol);

static void spread(Reach *reach, sv_expr *expr) {
    sv_list symbols = symbols_of(reach->ctx, expr);
    for (size_t i = 0; i < symbols.count; i++)
        reach_symbol(reach, symbols.items[i]);
}

/* A symbol cannot be drawn without those that its declaration uses. */
static void reach_symbol(Reach *reach, sv_expr *symbol) {
    if (reach->count > MAX_SYMBOLS || has_reached(reach, symbol))
        return;
    reach->symbols[reach->count++] = symbol;
    sv_declaration declaration = declaration_of(reach->ctx, symbol);
    spread(reach, declaration.extent);
    spread(reach, declaration.length);
    spread(reach, declaration.least.value);
    spread(reach, declaration.most.value);
}

/* Takes the facts and the loops: all, or those that use a symbol which is reached. */
static void take_premises(Reach *reach, sv_list premises, bool takes_all) {
    for (size_t i = 0; i < premises.count && reach->count <= MAX_SYMBOLS; i++) {
        sv_expr *premise = premises.items[i];
        sv_expr *extent = declaration_of(reach->ctx, premise).extent;
        if ((extent || sv_is_condition(premise)) && (takes_all || touches(reach, extent ? extent : premise)))
            spread(reach, premise);
    }
}

static void take_symbol(Problem *problem, sv_expr *symbol) {
    problem->symbols[problem->symbol_count++] =
        (ProblemSymbol){symbol, declaration_of(problem->ctx, symbol), NULL};
}

/* Any premise may rule out every point, so all are taken if there is room, and otherwise those that are tied
 * to the query. */
static Reach reach_of(sv_context *ctx, sv_expr *query, sv_expr *answer, sv_list premises) {
    Reach tied = {.ctx = ctx};
    spread(&tied, query);
    spread(&tied, answer);
    Reach all = tied;
    take_premises(&all, premises, true);
    if (all.count <= MAX_SYMBOLS)
        return all;
    for (int before = -1; before < tied.count && tied.count <= MAX_SYMBOLS;) {
        before = tied.count;
        take_premises(&tied, premises, false);
    }
    return tied;
}

/* Undeclared names come first, and the others in their order, so that an extent follows what it uses. */
static const char *gather(Problem *problem, sv_expr *answer) {
    sv_context *ctx = problem->ctx;
    sv_list premises;
    if (!problem->query || !answer || sv_premises(ctx, &premises) != SV_OK)
        return sv_last_error(ctx)->message;
    Reach reach = reach_of(ctx, problem->query, answer, premises);
    if (reach.count > MAX_SYMBOLS)
        return too_many_symbols;
    for (int k = 0; k < reach.count; k++) {
        size_t i = 0;
        while (i < premises.count && premises.items[i] != reach.symbols[k])
            i++;
        if (i == premises.count)
            take_symbol(problem, reach.symbols[k]);
    }
    sv_expr *facts = sv_bool(ctx, true);
    for (size_t i = 0; i < premises.count; i++) {
        sv_expr *premise = premises.items[i];
        if (has_reached(&reach, premise))
            take_symbol(problem, premise);
        else if (sv_is_condition(premise) && touches(&reach, premise))
            facts = sv_and(ctx, facts, sv_expand_definitions(ctx, premise));
    }
    problem->facts[0] = facts;
    problem->fact_count = sv_kind_of(facts) != SV_TRUE;
    return facts ? NULL : sv_last_error(ctx)->message;
}

static size_t size_of(const Problem *problem, const Point *point) {
    size_t bits = 0;
    for (int i = 0; i < problem->symbol_count; i++)
        bits += mpz_sizeinbase(point->values[i], 2) + (mpz_sgn(point->values[i]) != 0);
    return bits;
}

static void test_point(Survey *survey, Oracle *oracle, const Point *point, sv_expr *answer, mpz_t values[2]) {
    const Problem *problem = &survey->problem;
    oracle->gave_up = false;
    if (!oracle_evaluate(oracle, point, problem->query, values[0]))
        return;
    bool agrees = oracle_evaluate(oracle, point, answer, values[1]) && mpz_cmp(values[0], values[1]) == 0;
    survey->points += !oracle->gave_up;
    if (agrees || oracle->gave_up)
        return;
    if (!survey->is_refuted || size_of(problem, point) < size_of(problem, &survey->counterexample))
        point_copy(problem, &survey->counterexample, point);
    survey->is_refuted = true;
}

/* Formulas tend to go wrong at their own constants, so one symbol moves to one of those, or next to it. */
static bool move_to_a_constant(Oracle *oracle, Random *random, Point *point) {
    const Problem *problem = oracle->problem;
    sv_expr *part = problem->query;
    while (sv_operand_count(part) > 0)
        part = sv_operand(part, random_bits(random) % sv_operand_count(part));
    if (sv_kind_of(part) != SV_INT || problem->symbol_count == 0)
        return true;
    mpz_ptr value = point->values[random_between(random, 0, problem->symbol_count - 1)];
    oracle_evaluate(oracle, point, part, value);
    mpz_add_ui(value, value, (unsigned long)random_between(random, 0, 2));
    mpz_sub_ui(value, value, 1);
    return sample_repair(oracle, random, point);
}

/* A walk from point to neighbouring point. It sets out from the hints, where real facts hold. */
static void walk(Survey *survey, Oracle *oracle, sv_expr *answer, uint64_t draws) {
    const Problem *problem = &survey->problem;
    Random random = {problem->seed};
    Point here, next;
    mpz_t values[2];
    point_init(&here);
    point_init(&next);
    mpz_inits(values[0], values[1], NULL);
    for (int i = 0; i < problem->symbol_count; i++)
        oracle_evaluate(oracle, &here, problem->symbols[i].declaration.example.value, here.values[i]);
    for (uint64_t draw = 0; draw < draws; draw++) {
        if (sample_neighbour(oracle, &random, &here, &next) &&
            (draw % 4 < 3 || move_to_a_constant(oracle, &random, &next))) {
            test_point(survey, oracle, &next, answer, values);
            point_copy(problem, &here, &next);
        }
    }
    mpz_clears(values[0], values[1], NULL);
    point_clear(&here);
    point_clear(&next);
}

const char *survey_run(Survey *survey, sv_context *ctx, sv_expr *query, sv_expr *answer, uint64_t seed,
                       uint64_t draws) {
    *survey = (Survey){.problem = {.ctx = ctx, .seed = seed, .query = sv_expand_definitions(ctx, query)}};
    point_init(&survey->counterexample);
    answer = sv_expand_definitions(ctx, answer);
    const char *obstacle = gather(&survey->problem, answer);
    Oracle *oracle = obstacle ? NULL : malloc(sizeof *oracle);
    if (!oracle)
        return obstacle ? obstacle : "out of memory";
    oracle_init(oracle);
    oracle->problem = &survey->problem;
    Memo memo = {0};
    oracle->memo = &memo;
    walk(survey, oracle, answer, draws);
    memo_clear(&memo);
    oracle_clear(oracle);
    free(oracle);
    return NULL;
}

void survey_clear(Survey *survey) {
    point_clear(&survey->counterexample);
}
