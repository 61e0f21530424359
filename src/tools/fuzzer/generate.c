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

ProblemSymbol *add_symbol(Generator *gen, sv_declaration declaration) {
    static const char initials[] = {
        [SV_SIZE_SYMBOL] = 's', [SV_LOOP_SYMBOL] = 'x', [SV_INT_SYMBOL] = 'n', [SV_TABLE_SYMBOL] = 't'};
    int index = gen->problem->symbol_count++;
    char name[16];
    snprintf(name, sizeof name, "%c%d", initials[declaration.kind], index);
    gen->problem->symbols[index] = (ProblemSymbol){sv_symbol(gen->ctx, name), declaration, NULL};
    if (declaration.length)
        declare_stand_in_table(gen->ctx, name);
    return &gen->problem->symbols[index];
}

sv_expr *generate_symbol(Generator *gen, sv_declaration declaration) {
    int index = gen->problem->symbol_count;
    ProblemSymbol *entry = add_symbol(gen, declaration);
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

/* The first size suits as the count of a shift. */
static void declare_words(Generator *gen) {
    static const int longest_counts[] = {3, 5, 10, 30, 31, 62, 70};
    static const int64_t words[][2] = {
        {0, 255}, {-128, 127}, {-64, -1}, {0, INT32_MAX}, {INT32_MIN, INT32_MAX}, {0, UINT32_MAX}};
    sv_context *ctx = gen->ctx;
    sv_declaration size = {.kind = SV_SIZE_SYMBOL,
                           .least.value = sv_int(ctx, random_one_in(&gen->random, 4))};
    size.most.value =
        random_one_in(&gen->random, 6) ? NULL : sv_int(ctx, RANDOM_ITEM(&gen->random, longest_counts));
    sv_expr *count = generate_symbol(gen, size);
    if (random_one_in(&gen->random, 2))
        generate_size(gen, random_between(&gen->random, 0, 2));
    for (int loops = random_between(&gen->random, 0, 2); loops > 0; loops--) {
        sv_expr *extent = random_one_in(&gen->random, 3) ? random_extent(gen)
                          : size.most.value && random_one_in(&gen->random, 3)
                              ? sv_build(ctx, SV_EXP2, &count, 1)
                              : sv_int(ctx, INT64_C(1) << random_between(&gen->random, 1, 8));
        generate_symbol(gen, (sv_declaration){.kind = SV_LOOP_SYMBOL, .extent = extent});
    }
    if (random_one_in(&gen->random, 2))
        declare_int(gen);
    const int64_t *word = RANDOM_ITEM(&gen->random, words);
    if (random_one_in(&gen->random, 2))
        generate_symbol(gen, (sv_declaration){.kind = SV_INT_SYMBOL,
                                              .least.value = sv_int(ctx, word[0]),
                                              .most.value = sv_int(ctx, word[1])});
}

/* The range has room for distinct values, with little or none to spare. */
static void declare_table(Generator *gen) {
    sv_context *ctx = gen->ctx;
    sv_declaration table = {.kind = SV_TABLE_SYMBOL,
                            .length = sv_int(ctx, random_between(&gen->random, 1, 8))};
    if (random_one_in(&gen->random, 2))
        table.length = sv_add(ctx, gen->problem->symbols[0].symbol, table.length);
    table.is_sorted = random_one_in(&gen->random, 2);
    table.is_distinct = random_one_in(&gen->random, 2);
    int least = random_between(&gen->random, -3, 2);
    table.least.value = random_one_in(&gen->random, 8) ? NULL : sv_int(ctx, least);
    table.most.value = sv_add(ctx, table.length, sv_int(ctx, least + random_between(&gen->random, -1, 3)));
    if (random_one_in(&gen->random, 4))
        table.most.value = random_one_in(&gen->random, 2) ? NULL : sv_int(ctx, INT64_MAX);
    if (!table.is_distinct && random_one_in(&gen->random, 2))
        table.most.value = upper_end(gen, least);
    if (table.is_distinct && !gen->problem->symbols[0].declaration.most.value &&
        sv_kind_of(table.most.value) == SV_INT)
        table.most.value = NULL;
    generate_symbol(gen, table);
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
        part = sv_operand(part, (size_t)random_between(&gen->random, sv_kind_of(part) == SV_LOOKUP,
                                                       (int)sv_operand_count(part) - 1));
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

static QueryKind random_kind(Generator *gen) {
    static const QueryKind kinds[] = {QUERY_SIMPLIFY, QUERY_SIMPLIFY, QUERY_SIMPLIFY, QUERY_SIMPLIFY,
                                      QUERY_SIMPLIFY, QUERY_PROVE,    QUERY_PROVE,    QUERY_BOUNDS,
                                      QUERY_SIGN,     QUERY_MULTIPLE};
    return RANDOM_ITEM(&gen->random, kinds);
}

void generate_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem) {
    Generator gen = {.ctx = ctx, .problem = problem, .oracle = oracle, .random = {seed}};
    point_init(&gen.witness);
    *problem = (Problem){.ctx = ctx, .seed = seed, .kind = random_kind(&gen)};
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

void generate_bit_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, bool allows_tables,
                          Problem *problem) {
    Generator gen = {.ctx = ctx, .problem = problem, .oracle = oracle, .random = {seed}, .has_bits = true};
    point_init(&gen.witness);
    *problem = (Problem){.ctx = ctx, .seed = seed, .kind = random_kind(&gen)};
    oracle->problem = problem;
    open_tables(problem, ctx);
    declare_words(&gen);
    if (random_one_in(&gen.random, 4) && allows_tables)
        declare_table(&gen);
    problem->query = query_about(&gen, generate_number(&gen, random_between(&gen.random, 1, 3)));
    add_facts(&gen);
    (void)sv_rollback(ctx);
    point_clear(&gen.witness);
}

void generate_layout_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem) {
    *problem = (Problem){.ctx = ctx, .seed = seed};
    oracle->problem = problem;
    open_tables(problem, ctx);
    generate_layout(&(Generator){.ctx = ctx, .problem = problem, .oracle = oracle, .random = {seed}});
    (void)sv_rollback(ctx);
}

/* A layout takes far longer than a formula, so there are few. */
void generate_any_problem(sv_context *ctx, Oracle *oracle, uint64_t seed, Problem *problem) {
    enum { LAYOUT_PERIOD = 32, BITS_PERIOD = 4 };
    if (seed % LAYOUT_PERIOD == 0) {
        generate_layout_problem(ctx, oracle, seed, problem);
        return;
    }
    if (seed % BITS_PERIOD == 2)
        generate_bit_problem(ctx, oracle, seed, true, problem);
    else
        generate_problem(ctx, oracle, seed, problem);
    vary_query_kind(problem);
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
    for (int i = 0; i < problem->fact_count; i++)
        problem->is_mask[i] = random_one_in(&random, 4);
}
