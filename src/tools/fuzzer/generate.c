/* The declarations, the facts and the query of a random problem. */
#include "tools/fuzzer/generate.h"

#include <stdlib.h>

#include "tools/fuzzer/sample.h"

static sv_expr *literal_of(sv_context *ctx, const mpz_t value) {
    if (mpz_fits_slong_p(value))
        return sv_int(ctx, mpz_get_si(value));
    char *digits = malloc(mpz_sizeinbase(value, 10) + 2);
    sv_expr *literal = digits ? sv_parse(ctx, mpz_get_str(digits, 10, value)) : NULL;
    free(digits);
    return literal;
}

sv_expr *generate_value_of(Generator *gen, sv_expr *expr) {
    mpz_t value;
    mpz_init(value);
    bool is_defined = oracle_evaluate(gen->oracle, &gen->witness, expr, value);
    sv_expr *literal = is_defined ? literal_of(gen->ctx, value) : sv_int(gen->ctx, 0);
    mpz_clear(value);
    return literal;
}

sv_expr *generate_symbol(Generator *gen, sv_declaration declaration) {
    static const char initials[] = {[SV_SIZE_SYMBOL] = 's', [SV_LOOP_SYMBOL] = 'x', [SV_INT_SYMBOL] = 'n'};
    int index = gen->problem->symbol_count++;
    char name[16];
    snprintf(name, sizeof name, "%c%d", initials[declaration.kind], index);
    ProblemSymbol *entry = &gen->problem->symbols[index];
    *entry = (ProblemSymbol){sv_symbol(gen->ctx, name), declaration, NULL};
    if (!sample_symbol(gen->oracle, &gen->random, &gen->witness, index)) {
        entry->declaration.extent = sv_int(gen->ctx, random_between(&gen->random, 1, 40));
        sample_symbol(gen->oracle, &gen->random, &gen->witness, index);
    }
    entry->witness = generate_value_of(gen, entry->symbol);
    if (declaration.kind == SV_SIZE_SYMBOL && random_one_in(&gen->random, 2))
        entry->declaration.example.value = entry->witness;
    return entry->symbol;
}

static sv_expr *upper_end(Generator *gen, int least) {
    static const int64_t far_ends[] = {1024, INT32_MAX, INT64_MAX};
    if (random_one_in(&gen->random, 4))
        return sv_int(gen->ctx, RANDOM_ITEM(&gen->random, far_ends));
    return sv_int(gen->ctx, least + random_between(&gen->random, 0, 16));
}

sv_expr *generate_size(Generator *gen, int least) {
    sv_expr *hi = random_one_in(&gen->random, 3) ? upper_end(gen, least) : NULL;
    return generate_symbol(
        gen,
        (sv_declaration){.kind = SV_SIZE_SYMBOL, .least.value = sv_int(gen->ctx, least), .most.value = hi});
}

static void declare_int(Generator *gen) {
    int least = random_between(&gen->random, -20, 4);
    sv_expr *lo = random_one_in(&gen->random, 3) ? NULL : sv_int(gen->ctx, least);
    sv_expr *hi = random_one_in(&gen->random, 3) ? NULL : upper_end(gen, least);
    generate_symbol(gen, (sv_declaration){.kind = SV_INT_SYMBOL, .least.value = lo, .most.value = hi});
}

/* Sizes and loop variables are not negative, so neither is an extent made from them with +, * and //. */
static sv_expr *random_extent(Generator *gen) {
    static const sv_kind kinds[] = {SV_MUL, SV_MUL, SV_MUL, SV_ADD, SV_FLOORDIV, SV_MIN};
    const Problem *problem = gen->problem;
    sv_expr *extent = sv_int(gen->ctx, random_between(&gen->random, 1, 64));
    if (problem->symbol_count == 0 || random_one_in(&gen->random, 2))
        return extent;
    extent = problem->symbols[random_between(&gen->random, 0, problem->symbol_count - 1)].symbol;
    for (int steps = random_between(&gen->random, 0, 2); steps > 0; steps--) {
        sv_kind kind = RANDOM_ITEM(&gen->random, kinds);
        sv_expr *operands[] = {extent, sv_int(gen->ctx, random_between(&gen->random, 2, 8))};
        if (kind != SV_FLOORDIV && random_one_in(&gen->random, 2))
            operands[1] = problem->symbols[random_between(&gen->random, 0, problem->symbol_count - 1)].symbol;
        extent = sv_build(gen->ctx, kind, operands, 2);
    }
    return extent;
}

static void declare_symbols(Generator *gen) {
    for (int sizes = random_between(&gen->random, 0, 2); sizes > 0; sizes--)
        generate_size(gen, random_between(&gen->random, 0, 2));
    for (int loops = random_between(&gen->random, 0, 2); loops > 0; loops--)
        generate_symbol(gen, (sv_declaration){.kind = SV_LOOP_SYMBOL, .extent = random_extent(gen)});
    for (int ints = random_between(&gen->random, gen->problem->symbol_count == 0, 2); ints > 0; ints--)
        declare_int(gen);
}

/* `left == right + c`, with the c that makes it hold at the witness. */
static sv_expr *equation(Generator *gen, sv_expr *left, sv_expr *right) {
    sv_expr *gap = generate_value_of(gen, sv_sub(gen->ctx, left, right));
    return sv_compare(gen->ctx, left, SV_EQ,
                      gap == sv_int(gen->ctx, 0) ? right : sv_add(gen->ctx, right, gap));
}

static sv_expr *part_of_query(Generator *gen) {
    sv_expr *part = gen->problem->query;
    while (sv_operand_count(part) > 0 && (sv_is_condition(part) || !random_one_in(&gen->random, 4)))
        part = sv_operand(part, (size_t)random_between(&gen->random, 0, (int)sv_operand_count(part) - 1));
    return sv_operand_count(part) > 0 || sv_symbol_name(part) ? part : generate_number(gen, 1);
}

/* Mostly about a part of the query, since other facts seldom bear on the answer. */
static sv_expr *random_fact(Generator *gen) {
    sv_expr *subject = part_of_query(gen);
    switch (random_between(&gen->random, 0, 5)) {
    case 0: return equation(gen, subject, generate_number(gen, 1));
    case 1: {
        sv_expr *remainder = sv_mod(gen->ctx, subject, generate_divisor(gen, 0));
        return sv_compare(gen->ctx, remainder, SV_EQ, generate_value_of(gen, remainder));
    }
    case 2: return sv_compare(gen->ctx, subject, SV_LT, part_of_query(gen));
    case 3: return generate_condition(gen, 2);
    default: return generate_comparison(gen, subject);
    }
}

static void add_facts(Generator *gen) {
    mpz_t truth;
    mpz_init(truth);
    for (int draws = random_between(&gen->random, -2, MAX_FACTS); draws > 0; draws--) {
        sv_expr *fact = random_fact(gen);
        if (oracle_evaluate(gen->oracle, &gen->witness, fact, truth))
            gen->problem->facts[gen->problem->fact_count++] = mpz_sgn(truth) ? fact : sv_not(gen->ctx, fact);
    }
    mpz_clear(truth);
}

static sv_expr *query_about(Generator *gen, sv_expr *formula) {
    QueryKind kind = gen->problem->kind;
    if (kind == QUERY_MULTIPLE)
        return sv_mod(gen->ctx, formula, generate_divisor(gen, 1));
    if (kind == QUERY_PROVE || (kind == QUERY_SIMPLIFY && random_one_in(&gen->random, 6)))
        return random_one_in(&gen->random, 3) ? generate_condition(gen, 3)
                                              : generate_comparison(gen, formula);
    return formula;
}

void generate_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem) {
    static const QueryKind kinds[] = {QUERY_SIMPLIFY, QUERY_SIMPLIFY, QUERY_SIMPLIFY, QUERY_SIMPLIFY,
                                      QUERY_SIMPLIFY, QUERY_PROVE,    QUERY_PROVE,    QUERY_BOUNDS,
                                      QUERY_SIGN,     QUERY_MULTIPLE};
    Generator gen = {.ctx = ctx, .problem = problem, .oracle = oracle, .random = {seed}};
    point_init(&gen.witness);
    *problem = (Problem){.ctx = ctx, .seed = seed, .kind = RANDOM_ITEM(&gen.random, kinds)};
    oracle->problem = problem;
    sv_expr *formula = NULL;
    if (random_one_in(&gen.random, 4)) {
        formula = generate_view_chain(&gen);
    } else {
        declare_symbols(&gen);
        formula = generate_number(&gen, random_between(&gen.random, 1, 4));
    }
    problem->query = query_about(&gen, formula);
    add_facts(&gen);
    point_clear(&gen.witness);
}

void generate_view_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem) {
    Generator gen = {.ctx = ctx, .problem = problem, .oracle = oracle, .random = {seed}};
    point_init(&gen.witness);
    *problem = (Problem){.ctx = ctx, .seed = seed, .kind = QUERY_SIMPLIFY};
    oracle->problem = problem;
    problem->query = generate_view_chain(&gen);
    point_clear(&gen.witness);
}

void vary_query_kind(Problem *problem) {
    Random random = {problem->seed * 3};
    if (problem->kind == QUERY_PROVE && random_one_in(&random, 3))
        problem->kind = QUERY_GUARD;
    if (problem->kind == QUERY_SIMPLIFY && random_one_in(&random, 3))
        problem->kind = random_one_in(&random, 2) ? QUERY_SPECULATE : QUERY_LOOPS;
    if (problem->kind == QUERY_PROVE && random_one_in(&random, 2))
        problem->kind = QUERY_CHECK;
    if (problem->kind == QUERY_BOUNDS && random_one_in(&random, 3))
        problem->kind = QUERY_RANGE;
    if (random_one_in(&random, 3))
        problem->width = (sv_index_width)random_between(&random, SV_WIDTH_32, SV_WIDTH_UNBOUNDED);
}
