/* Runs printed code against the fuzzer's oracle: one program for each language, with a function and a table
 * of points for each formula. A program that fails is left in its folder. SIZEVARS_TEST_MULTIPLIER and
 * SIZEVARS_TEST_SEED are as in test_random.c. */
#include "support/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/fuzzer/generate.h"
#include "tools/fuzzer/sample.h"

enum { PROBLEMS = 400, SAMPLED_POINTS = 12, MOST_POINTS = 256, TABLE_LENGTH = 8, CHAIN_STEPS = 110 };

/* A random formula may well be a tautology. */
#define STRICTLY                                                                                             \
    "-Wall -Wextra -Werror -Wno-tautological-compare -fsanitize=undefined -fno-sanitize-recover=all"

/* A row is the expected value and then the arguments. */
static const char c_checker[] = "#include <stdio.h>\n"
                                "static int check(int id, int64_t (*formula)(const int64_t *), const int64_t "
                                "*rows, int count, int width) {\n"
                                "    for (int i = 0; i < count; i++, rows += width)\n"
                                "        if (formula(rows + 1) != rows[0])\n"
                                "            return printf(\"formula %d is wrong in row %d\\n\", id, i);\n"
                                "    return 0;\n"
                                "}\n";
static const char python_checker[] =
    "def check(formula, rows):\n"
    "    for expected, *values in rows:\n"
    "        for arguments in argument_types(values):\n"
    "            assert in_interpreter(formula, *arguments) == expected, values\n";

/* The commands find the folder in $PROGRAM_FOLDER. */
static const struct {
    const char *file, *opening, *command;
} targets[] = {
    [SV_PYTHON] = {"p.py",
                   "def argument_types(values): return [values]\nin_interpreter = lambda f, *a: f(*a)\n"
                   "def table(values): return dict(enumerate(values))\n",
                   "${PYTHON:-python3} \"$PROGRAM_FOLDER/p.py\""},
    [SV_C] = {"p.c", "", "cd \"$PROGRAM_FOLDER\" && ${CC:-cc} -std=c11 " STRICTLY " p.c && ./a.out"},
    [SV_CPP] = {"p.cpp", "",
                "cd \"$PROGRAM_FOLDER\" && ${CXX:-c++} -std=c++17 " STRICTLY " p.cpp && ./a.out"},
    [SV_TRITON] =
        {"p.py",
         "from interpreted_triton import TensorHandle, argument_types, in_interpreter, numpy\n"
         "def table(values):\n"
         "    table.cells, kind = numpy.array(values, 'int32'), tl.pointer_type(tl.int32)\n"
         "    return tl.tensor(TensorHandle(numpy.array([table.cells.ctypes.data], 'uint64'), kind), kind)\n",
         "PYTHONPATH=tests/torch \"$TRITON_PYTHON\" -B \"$PROGRAM_FOLDER/p.py\""},
};

typedef struct {
    sv_language language;
    FILE *out;
    sv_context *ctx;
    Oracle oracle;
    Point points[MOST_POINTS];
    int point_count, formula_count;
    /* If not NULL, the value of a formula whose tree is too large for the oracle. */
    int64_t (*value_at)(int64_t a, int64_t b);
    mpz_t expected;
} Program;

static bool is_compiled(const Program *program) {
    return program->language == SV_C || program->language == SV_CPP;
}

/* A table comes last, and is a global of the program. */
static int argument_count(const Problem *problem) {
    int count = problem->symbol_count;
    return count - (problem->symbols[count - 1].declaration.kind == SV_TABLE_SYMBOL);
}

/* At least 1, which is also the answer where there is no value. */
static double magnitude_of(Program *program, const Point *point, sv_expr *expr) {
    program->oracle.gave_up = false;
    if (!oracle_evaluate(&program->oracle, point, expr, program->expected))
        return program->oracle.gave_up ? INFINITY : 1;
    mpz_abs(program->expected, program->expected);
    if (mpz_sizeinbase(program->expected, 2) > 64)
        return INFINITY;
    return mpz_sgn(program->expected) ? mpz_get_d(program->expected) : 1;
}

/* A bound on every value met in computing `expr`, in either arm of a Where. */
static double largest_value(Program *program, const Point *point, sv_expr *expr) {
    sv_kind kind = sv_kind_of(expr);
    if (sv_operand_count(expr) == 0)
        return magnitude_of(program, point, expr);
    int64_t count = (int64_t)sv_operand_count(expr);
    if (kind == SV_POW)
        assert_true(sv_int_value(sv_operand(expr, 1), &count));
    double bound = kind >= SV_BIT_AND ? magnitude_of(program, point, expr) : 1;
    for (int64_t i = 0; i < (count ? count : 1); i++) {
        double next = largest_value(program, point, sv_operand(expr, kind == SV_POW ? 0 : (size_t)i));
        if (kind == SV_MUL || kind == SV_POW)
            bound *= next;
        else
            bound = kind == SV_ADD ? bound + next : (next > bound ? next : bound);
    }
    return bound;
}

static bool can_compute(Program *program, const Point *point, sv_expr *expr) {
    if (program->value_at) {
        mpz_set_si(program->expected,
                   program->value_at(mpz_get_si(point->values[0]), mpz_get_si(point->values[1])));
        return true;
    }
    bool fits = largest_value(program, point, expr) < 9e18;
    for (int i = 0; i < program->oracle.problem->symbol_count; i++)
        fits &= mpz_sizeinbase(point->values[i], 2) < 64;
    return (fits || program->language == SV_PYTHON) &&
           oracle_evaluate(&program->oracle, point, expr, program->expected);
}

static void write_function(const Program *program, const Problem *problem, const char *text) {
    bool is_c = is_compiled(program);
    if (program->language == SV_TRITON)
        fputs("@triton.jit\n", program->out);
    fprintf(program->out, is_c ? "static int64_t f%d(const int64_t *given) {\n" : "def f%d(",
            program->formula_count);
    for (int i = 0; i < argument_count(problem); i++) {
        const char *name =
            sv_name_in(program->ctx, sv_symbol_name(problem->symbols[i].symbol), program->language);
        if (is_c)
            fprintf(program->out, "    int64_t %s = given[%d]; (void)%s;\n", name, i, name);
        else
            fprintf(program->out, "%s, ", name);
    }
    fprintf(program->out, is_c ? "    (void)given;\n    return %s;\n}\n" : "):\n    return %s\n", text);
}

static void write_rows(Program *program, const Problem *problem, sv_expr *expr) {
    bool is_c = is_compiled(program);
    int id = program->formula_count, width = argument_count(problem) + 1, rows = 0;
    fprintf(program->out, is_c ? "static const int64_t rows%d[] = {\n" : "check(f%d, [\n", id);
    for (int i = 0; i < program->point_count; i++) {
        if (!can_compute(program, &program->points[i], expr))
            continue;
        gmp_fprintf(program->out, is_c ? "    %Zd, " : "    [%#Zx, ", program->expected);
        for (int k = 0; k < argument_count(problem); k++)
            gmp_fprintf(program->out, "%Zd, ", program->points[i].values[k]);
        fputs(is_c ? "\n" : "],\n", program->out);
        rows++;
    }
    if (is_c)
        fprintf(program->out, "};\nstatic int check%d(void) { return check(%d, f%d, rows%d, %d, %d); }\n", id,
                id, id, id, rows, width);
    else
        fputs("])\n", program->out);
}

/* False if the formula is undefined or too large at all of the program's points. */
static bool add_formula(Program *program, const Problem *problem, sv_expr *expr) {
    bool is_testable = false;
    for (int i = 0; i < program->point_count && !is_testable; i++)
        is_testable = can_compute(program, &program->points[i], expr);
    if (!is_testable)
        return false;
    const char *text = sv_print_as(program->ctx, expr, program->language);
    if (!text) {
        assert_int_equal(sv_last_error(program->ctx)->status, SV_ERROR_DIVISION);
        return false;
    }
    write_function(program, problem, text);
    write_rows(program, problem, expr);
    program->formula_count++;
    return true;
}

/* Each query as it is written, and simplified. */
static void add_random_formulas(Program *program) {
    uint64_t first = setting("SIZEVARS_TEST_SEED", 1),
             count = PROBLEMS * setting("SIZEVARS_TEST_MULTIPLIER", 1);
    uint64_t added = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        Problem problem;
        sv_expr *refused = NULL;
        sv_reset(program->ctx);
        if (seed % 3 == 0)
            generate_bit_problem(program->ctx, &program->oracle, seed, false, &problem);
        else
            generate_problem(program->ctx, &program->oracle, seed, &problem);
        if (problem_load(&problem, &refused) != SV_OK)
            continue;
        program->point_count = sample_points(&program->oracle, program->points, SAMPLED_POINTS);
        added += add_formula(program, &problem, problem.query);
        sv_expr *answer = sv_simplify(program->ctx, problem.query);
        if (answer && answer != problem.query && sv_operand_count(answer) > 0)
            add_formula(program, &problem, answer);
    }
    program->oracle.problem = NULL;
    assert_true(added > count / 2);
}

/* Each is over two integers of any sign, here `a` and `b`. */
static const char *const awkward_formulas[] = {
    "a // b",
    "a % b",
    "a // 7",
    "a % 7",
    "a % 2147483647",
    "a // -3 + a % -3",
    "-7 // b + -7 % b",
    "a // Abs(b) + a % Abs(b)",
    "-a",
    "Abs(a)",
    "a - -b",
    "- - a",
    "a - 3*b",
    "-3*a*b",
    "a**2",
    "(-a)**3",
    "(a % 5 - 2)**20",
    "a**0 + b**1",
    "2147483647*2 + a",
    "65536*65536*a",
    "a + 4294967295",
    "(a < b)*2147483647 + (a < 0)*2147483647",
    "-Where(a < b, -2147483647, 1)*65536*2",
    "Where(a < b, 1, 0) < 5000000000",
    "Min(a, b, 3, a + b)*Max(0, 1, a)",
    "Min(a, a) + Max(a + b, b + a)",
    "a + b == b + a",
    "Min(a, a) <= a",
    "a // a + b % b",
    "a < b or a < 0 and not (b < 0 or a == 1)",
    "(a < b) == (b < 0)",
    "Where(b != 0, a // b, 0)",
    "b == 0 or a % b == 0",
    "Where(b != 0, a // (b*b // b), 0)",
    "Where(b != 0, a // ((Abs(a) + 1)*b // b), 0)",
    "Where(a >= 0, a // 2, a % 3)",
    "Abs(Min(Max((a // 3 // 5 - b) % b // b // 2 % Abs(b), a // b), b))**2",
    "Where(a > 0, a // (a // 3 // 5 // 7 - b), 0)",
};

/* A `long` may have 32 bits. */
static void set_word(mpz_t value, int64_t word) {
    mpz_set_si(value, (long)(word >> 32));
    mpz_mul_2exp(value, value, 32);
    mpz_add_ui(value, value, (uint32_t)word);
}

/* The points are all pairs of a value for `a` and one for `b`. */
static void place_on_grid(Program *program, const int64_t *as, int a_count, const int64_t *bs, int b_count) {
    program->point_count = a_count * b_count;
    for (int i = 0; i < program->point_count; i++) {
        set_word(program->points[i].values[0], as[i / b_count]);
        set_word(program->points[i].values[1], bs[i % b_count]);
    }
}

static void add_awkward_formulas(Program *program) {
    static const int64_t values[] = {0,   1,     -1,        2,         -3,        7,
                                     -20, 65536, INT32_MAX, INT32_MIN, 1LL << 31, -(1LL << 40)};
    enum { VALUES = sizeof values / sizeof *values };
    sv_context *ctx = program->ctx;
    sv_reset(ctx);
    Problem problem = {.ctx = ctx,
                       .symbol_count = 2,
                       .symbols = {{.symbol = sv_symbol(ctx, "a")}, {.symbol = sv_symbol(ctx, "b")}}};
    program->oracle.problem = &problem;
    place_on_grid(program, values, VALUES, values, VALUES);
    for (size_t i = 0; i < sizeof awkward_formulas / sizeof *awkward_formulas; i++)
        assert_true(add_formula(program, &problem, sv_parse(ctx, awkward_formulas[i])));

    static const char *const names[] = {"lambda",      "class",     "None",      "int",       "new",
                                        "tl",          "std",       "NULL",      "EOF",       "stdin",
                                        "linux",       "int64_t",   "INT64_MAX", "__debug__", "_Bool",
                                        "sv_quotient", "SV_HELPER", "this",      "restrict"};
    program->point_count = VALUES;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        sv_expr *a = problem.symbols[0].symbol, *symbol = sv_symbol(ctx, names[i]);
        problem.symbols[1].symbol = symbol;
        assert_true(add_formula(program, &problem, sv_min(ctx, a, symbol)));
    }
    program->oracle.problem = NULL;
}

/* Here `b` is mostly a count or an index, and `t` is a table of 32-bit numbers. */
static const char *const formulas_on_bits[] = {
    "a & b",
    "a | b",
    "a ^ b",
    "~a",
    "-~a",
    "~-a",
    "a & -8 | 5",
    "a & 4294967295",
    "a ^ 2147483648",
    "a | -4294967296",
    "a + b & a - b ^ b | 1",
    "(a | b) & (a ^ 3)",
    "a & 3 == b & 3",
    "(a < b) + 0 ^ b",
    "~((a < b) + 0)",
    "a << b",
    "a >> b",
    "2**b",
    "-2**b",
    "1 << b",
    "-1 << b",
    "0 << b",
    "7 >> b",
    "-7 >> b",
    "4294967296 >> b",
    "a << 0",
    "a << 1",
    "a << 31",
    "a << 32",
    "a << 62",
    "a << 63",
    "a << 64",
    "a << 200",
    "a >> 0",
    "a >> 31",
    "a >> 32",
    "a >> 63",
    "a >> 64",
    "a >> 200",
    "a >> 4294967296",
    "a << b % 32",
    "a >> b % 32",
    "a >> b % 64",
    "(a & 1) << (b & 31)",
    "a % 8 << b % 8",
    "a + 1 << b - 1",
    "a << 3 >> b",
    "(a >> b) // 3 + (a << 2) % 5",
    "Where(a < 0, 1, 3) << b",
    "(a < b) << 31",
    "1 << (a < b)",
    "2**(b % 33) - 1 & a",
    "Log2(a)",
    "Log2(Abs(a) + 1) << 31",
    "NextPow2(a)",
    "NextPow2(b)*65536*65536",
    "a >> Log2(b)",
    "2**Log2(a)",
    "Where(b >= 0, a >> b, a << -b)",
    "b < 0 or a >> b == 0",
    "Where(a > 0, Log2(a), -1)",
    "Where(a > 0, b // 2**Log2(a), 0)",
    "Where(b >= 0, a % 2**(b % 40), 0)",
    "Where(0 <= b < 40, a // (1 << b), 0)",
    "Where(b > 0, a // NextPow2(b), 0)",
    "t[b]",
    "t[0] + t[b]",
    "t[b]*t[7 - b]",
    "-t[a % 8]",
    "t[t[b] & 7]",
    "t[b] << 31",
    "t[b] // -1",
    "a >> t[b] % 70",
    "Where(0 <= a < 8, t[a], b)",
    "Where(a < 0 or a > 7, b, t[a])",
    "0 <= a < 8 and t[a] > 0",
    "a < 0 or a > 7 or t[a] < t[b & 7]",
    "Where(b == 1, t[a], 5)",
    "Where(b != 0, t[a // b % 8], 0)",
    "Where(0 <= a < 8, t[t[a] % 8], 0)",
    "Where(0 <= a < 8, b // t[a], 0)",
};

static void write_table(Program *program, sv_expr *table) {
    fputs(is_compiled(program) ? "static const int32_t t[] = {" : "t = table([", program->out);
    for (int i = 0; i < TABLE_LENGTH; i++) {
        sv_expr *cell = sv_build(program->ctx, SV_LOOKUP, (sv_expr *[]){table, sv_int(program->ctx, i)}, 2);
        assert_true(oracle_evaluate(&program->oracle, &program->points[0], cell, program->expected));
        gmp_fprintf(program->out, "%Zd, ", program->expected);
    }
    fputs(is_compiled(program) ? "};\n" : "])\n", program->out);
}

/* A load that is not masked reads far outside the table. */
static void add_formulas_on_bits(Program *program) {
    static const int64_t words[] = {
        0, 1, -1, 2, 5, -20, 65536, INT32_MAX, INT32_MIN, 1LL << 31, -(1LL << 40), (1LL << 62) - 1};
    static const int64_t counts[] = {-1, -40, 0, 1, 7, 30, 31, 32, 33, 62, 63, 64, 200, 1LL << 32};
    sv_context *ctx = program->ctx;
    sv_reset(ctx);
    sv_declaration table = {.kind = SV_TABLE_SYMBOL,
                            .length = sv_int(ctx, TABLE_LENGTH),
                            .least = sv_given(sv_int(ctx, INT32_MIN)),
                            .most = sv_given(sv_int(ctx, INT32_MAX))};
    Problem problem = {.ctx = ctx,
                       .symbol_count = 3,
                       .symbols = {{.symbol = sv_symbol(ctx, "a")},
                                   {.symbol = sv_symbol(ctx, "b")},
                                   {.symbol = sv_declare(ctx, "t", &table), .declaration = table}}};
    program->oracle.problem = &problem;
    place_on_grid(program, words, sizeof words / sizeof *words, counts, sizeof counts / sizeof *counts);
    write_table(program, problem.symbols[2].symbol);
    for (size_t i = 0; i < sizeof formulas_on_bits / sizeof *formulas_on_bits; i++)
        if (!add_formula(program, &problem, sv_parse(ctx, formulas_on_bits[i])))
            fail_msg("`%s` is not tested", formulas_on_bits[i]);
    program->oracle.problem = NULL;
}

static int64_t value_of_chain(int64_t a, int64_t b) {
    for (int i = 0; i < CHAIN_STEPS && b != 0; i++)
        a = ((a * a + a / b - (a % b != 0 && (a < 0) != (b < 0))) % 1009 + 1009) % 1009;
    return a;
}

/* Each step uses the one before it three times, and is skipped where its divisor is 0. */
static void add_long_chain(Program *program) {
    sv_context *ctx = program->ctx;
    sv_reset(ctx);
    sv_expr *a = sv_symbol(ctx, "a"), *b = sv_symbol(ctx, "b"), *chain = a;
    Problem problem = {.ctx = ctx, .symbol_count = 2, .symbols = {{.symbol = a}, {.symbol = b}}};
    for (int i = 0; i < CHAIN_STEPS; i++)
        chain = sv_mod(ctx, sv_add(ctx, sv_mul(ctx, chain, chain), sv_floordiv(ctx, chain, b)),
                       sv_int(ctx, 1009));
    chain = sv_where(ctx, sv_parse(ctx, "b != 0"), chain, a);
    const char *text = sv_print_as(ctx, chain, program->language);
    assert_non_null(text);
    assert_in_range(strlen(text), 100, 1000 * CHAIN_STEPS);
    program->oracle.problem = &problem;
    place_on_grid(program, (const int64_t[]){65536}, 1, (const int64_t[]){0, -3}, 2);
    write_function(program, &problem, text);
    program->value_at = value_of_chain;
    write_rows(program, &problem, chain);
    program->value_at = NULL;
    program->formula_count++;
    program->oracle.problem = NULL;
}

static void write_program(Program *program) {
    fprintf(program->out, "%s%s%s", targets[program->language].opening, sv_preamble(program->language),
            is_compiled(program) ? c_checker : python_checker);
    add_awkward_formulas(program);
    add_formulas_on_bits(program);
    add_long_chain(program);
    add_random_formulas(program);
    if (!is_compiled(program))
        return;
    fputs("int main(void) {\n    int failures = 0;\n", program->out);
    for (int i = 0; i < program->formula_count; i++)
        fprintf(program->out, "    failures += check%d();\n", i);
    fputs("    return failures != 0;\n}\n", program->out);
}

static void save_program(const char *path, sv_language language) {
    Program *program = calloc(1, sizeof *program);
    assert_non_null(program);
    program->language = language;
    program->out = fopen(path, "w");
    assert_non_null(program->out);
    program->ctx = sv_create(NULL);
    oracle_init(&program->oracle);
    mpz_init(program->expected);
    for (int i = 0; i < MOST_POINTS; i++)
        point_init(&program->points[i]);
    write_program(program);
    for (int i = 0; i < MOST_POINTS; i++)
        point_clear(&program->points[i]);
    mpz_clear(program->expected);
    oracle_clear(&program->oracle);
    sv_destroy(program->ctx);
    assert_int_equal(fclose(program->out), 0);
    free(program);
}

static void agrees_with_the_oracle(sv_language language) {
    char folder[] = "/tmp/sizevars-printers-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    assert_int_equal(setenv("PROGRAM_FOLDER", folder, 1), 0);
    snprintf(path, sizeof path, "%s/%s", folder, targets[language].file);
    save_program(path, language);
    if (system(targets[language].command) != 0) // NOLINT(cert-env33-c)
        fail_msg("%s failed", path);
    assert_int_equal(system("rm -r \"$PROGRAM_FOLDER\""), 0); // NOLINT(cert-env33-c)
}

static void python_runs(void **state) {
    (void)state;
    agrees_with_the_oracle(SV_PYTHON);
}

static void c_compiles_and_runs(void **state) {
    (void)state;
    agrees_with_the_oracle(SV_C);
}

static void cpp_compiles_and_runs(void **state) {
    (void)state;
    agrees_with_the_oracle(SV_CPP);
}

/* `make test-torch` names a Python that has Triton. */
static void triton_runs_in_its_interpreter(void **state) {
    (void)state;
    if (!getenv("TRITON_PYTHON"))
        skip();
    agrees_with_the_oracle(SV_TRITON);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(python_runs),
        cmocka_unit_test(c_compiles_and_runs),
        cmocka_unit_test(cpp_compiles_and_runs),
        cmocka_unit_test(triton_runs_in_its_interpreter),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sv_thread_cleanup();
    return failures;
}
