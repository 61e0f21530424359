/* Usage: generate FIRST COUNT [unbounded]
 * Writes a C program that runs our printed answers to so many random view chains, in int32_t and in int64_t,
 * at every corner of the loops, at the least sizes and at the largest where the query still fits. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/fuzzer/enclosure.h"
#include "tools/fuzzer/generate.h"

typedef struct {
    Oracle oracle;
    Problem problem;
    Point point;
    mpz_t value;
    FILE *rows;
} Generation;

static bool query_fits(Generation *run, const Point *sizes, size_t bits) {
    Interval reach;
    interval_init(&reach);
    bool fits = enclose_query(&run->oracle, sizes, &reach, &reach) && interval_fits(&reach, bits);
    interval_clear(&reach);
    return fits;
}

/* With no width given, a query that may pass the word is promised only twice its reach. */
static bool is_promised(Generation *run, size_t bits) {
    bool has_slack = run->problem.width == SV_WIDTH_OF_QUERY && !query_fits(run, NULL, bits);
    return query_fits(run, &run->point, bits - has_slack);
}

/* Raises the sizes in turn, by ever smaller steps, for as long as the answer is promised to fit. */
static void raise_sizes(Generation *run, size_t bits) {
    for (unsigned long step = 1UL << (bits / 4); step > 0; step /= 2) {
        for (int i = 0; i < run->problem.symbol_count; i++) {
            const sv_declaration *declaration = &run->problem.symbols[i].declaration;
            mpz_ptr size = run->point.values[i];
            if (declaration->extent)
                continue;
            unsigned long rise = step * (mpz_get_ui(size) / 8 + 1);
            mpz_add_ui(size, size, rise);
            bool has_end = oracle_evaluate(&run->oracle, NULL, declaration->most.value, run->value);
            if ((has_end && mpz_cmp(size, run->value) > 0) || !is_promised(run, bits))
                mpz_sub_ui(size, size, rise);
        }
    }
}

/* A row has the sizes and the last steps, a bit for each loop, and the sum of the query over the corners. */
static void write_row(Generation *run, size_t bits) {
    const Problem *problem = &run->problem;
    long last[MAX_SYMBOLS] = {0};
    unsigned loops = 0;
    (void)fprintf(run->rows, "{f%" PRIu64 "_%zu, %" PRIu64 ", {", problem->seed, bits, problem->seed);
    for (int i = 0; i < problem->symbol_count; i++) {
        bool is_loop =
            oracle_evaluate(&run->oracle, &run->point, problem->symbols[i].declaration.extent, run->value);
        last[i] = is_loop ? mpz_get_si(run->value) - 1 : mpz_get_si(run->point.values[i]);
        loops |= (unsigned)is_loop << i;
        (void)fprintf(run->rows, "%ld,", last[i]);
    }
    uint64_t sum = 0;
    for (unsigned zeros = 0; zeros <= loops; zeros++) {
        for (int i = 0; i < problem->symbol_count && !(zeros & ~loops); i++)
            mpz_set_si(run->point.values[i], zeros >> i & 1 ? 0 : last[i]);
        if (!(zeros & ~loops) && oracle_evaluate(&run->oracle, &run->point, problem->query, run->value))
            sum += (uint64_t)mpz_get_si(run->value);
    }
    (void)fprintf(run->rows, "}, %u, %" PRIu64 "U},\n", loops, sum);
}

static void write_function(Generation *run, const char *answer, size_t bits) {
    const Problem *problem = &run->problem;
    for (int i = 0; i < problem->symbol_count; i++)
        oracle_evaluate(&run->oracle, NULL, problem->symbols[i].declaration.least.value,
                        run->point.values[i]);
    if (!is_promised(run, bits))
        return;
    printf("static int64_t f%" PRIu64 "_%zu(const int64_t *v) {", problem->seed, bits);
    for (int i = 0; i < problem->symbol_count; i++)
        printf(" int%zu_t %s = v[%d];", bits, sv_symbol_name(problem->symbols[i].symbol), i);
    printf(" return %s; }\n", answer);
    write_row(run, bits);
    raise_sizes(run, bits);
    write_row(run, bits);
}

/* Each chain is run in the narrowest word that can hold it, and some that have sizes in the wider one
 * instead. */
static bool write_chain(Generation *run, sv_context *ctx, uint64_t seed, bool is_unbounded) {
    sv_reset(ctx);
    generate_view_problem(ctx, &run->oracle, seed, &run->problem);
    for (int i = 0; i < run->problem.symbol_count; i++)
        oracle_evaluate(&run->oracle, NULL, run->problem.symbols[i].declaration.least.value,
                        run->point.values[i]);
    bool has_open_size = !query_fits(run, NULL, 64);
    size_t bits = query_fits(run, &run->point, 31) && !(has_open_size && seed % 2) ? 32 : 64;
    sv_index_width given = bits == 32 ? SV_WIDTH_32 : SV_WIDTH_64;
    run->problem.width = is_unbounded ? SV_WIDTH_UNBOUNDED : seed % 3 ? SV_WIDTH_OF_QUERY : given;
    sv_expr *refused = NULL;
    const char *answer = problem_load(&run->problem, &refused) == SV_OK
                             ? sv_print_as(ctx, sv_simplify(ctx, run->problem.query), SV_C)
                             : NULL;
    if (answer)
        write_function(run, answer, bits);
    else
        (void)fprintf(stderr, "chain %" PRIu64 ": %s\n", seed, sv_last_error(ctx)->message);
    return answer;
}

int main(int argc, char **argv) {
    static Generation run;
    char *rows = NULL;
    size_t length = 0;
    sv_context *ctx = sv_create(NULL);
    if (argc < 3 || !ctx || !(run.rows = open_memstream(&rows, &length)))
        return 2;
    oracle_init(&run.oracle);
    point_init(&run.point);
    mpz_init(run.value);
    printf("%s#include \"run.h\"\n", sv_preamble(SV_C));
    bool is_written = true;
    uint64_t first = strtoull(argv[1], NULL, 10);
    for (uint64_t seed = first; seed < first + strtoull(argv[2], NULL, 10); seed++)
        is_written &= write_chain(&run, ctx, seed, argc > 3);
    is_written &= fclose(run.rows) == 0;
    printf("static const Row rows[] = {\n%s};\n"
           "int main(void) { return run_rows(rows, sizeof rows / sizeof *rows); }\n",
           rows);
    free(rows);
    sv_destroy(ctx);
    return !is_written;
}
