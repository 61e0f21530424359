/* Kernels, precomputed sizes, vector lanes and index width. */
#include "support/check.h"

#include <string.h>

#include "support/command.h"
#include "support/trial.h"

enum { MOST_ACCESSES = 8, LONGEST_ANSWER = 512 };

/* ---- Textbook cases ---- */

static void append(char *answer, const char *text) {
    size_t length = strlen(answer);
    (void)snprintf(answer + length, LONGEST_ANSWER - length, "%s", text);
}

static void append_list(sv_context *ctx, char *answer, sv_list list) {
    for (size_t i = 0; i < list.count; i++) {
        append(answer, i ? ", " : "");
        append(answer, sv_print(ctx, list.items[i]));
    }
}

static void append_definitions(sv_context *ctx, char *answer, sv_definitions definitions) {
    for (size_t i = 0; i < definitions.count; i++) {
        append(answer, sv_symbol_name(definitions.items[i].symbol));
        append(answer, " = ");
        append(answer, sv_print(ctx, definitions.items[i].value));
        append(answer, "; ");
    }
}

static const sv_kernel *kernel_of_loads(sv_context *ctx, sv_list indices) {
    sv_access loads[MOST_ACCESSES];
    assert_true(indices.count <= MOST_ACCESSES);
    for (size_t i = 0; i < indices.count; i++)
        loads[i] = (sv_access){SV_LOAD, indices.items[i]};
    return sv_simplify_kernel(ctx, loads, indices.count, NULL);
}

/* `expected` is "PRECOMPUTED; for EXTENTS: TEMPORARIES; INDICES". */
static void compiles(const char *setup, const char *loads, const char *expected) {
    sv_context *ctx = context_with(setup);
    sv_list indices;
    assert_int_equal(sv_parse_list(ctx, loads, &indices), SV_OK);
    const sv_kernel *kernel = kernel_of_loads(ctx, indices);
    assert_non_null(kernel);
    char answer[LONGEST_ANSWER] = "";
    append_definitions(ctx, answer, kernel->precomputed);
    append(answer, "for ");
    append_list(ctx, answer, kernel->sizes);
    append(answer, ": ");
    append_definitions(ctx, answer, kernel->temporaries);
    append_list(ctx, answer, kernel->indices);
    assert_string_equal(answer, expected);
    sv_destroy(ctx);
}

static void kernels_hoist_what_depends_on_sizes(void **state) {
    (void)state;
    compiles("size h; size w; var y < h; var x < w", "w*y + x", "ps0 = h*w; for ps0: x");
    compiles("size h; size w; var i < 9", "2*h*w*i", "ps0 = 2*h*w; for 9: ps0*i");
    compiles("size h; size w; var i < 9", "i + h + w + 1", "ps0 = h + w + 1; for 9: ps0 + i");
    compiles("size h; size w; var i < 9", "Min(i, h*w), i < w*h", "ps0 = h*w; for 9: Min(ps0, i), i < ps0");
    compiles("size h; var i < 9", "i - h", "for 9: i - h");
}

static void hoisted_values_are_defined_when_loops_are_empty(void **state) {
    (void)state;
    compiles("size m; size n in 1..; var i < n", "m // n", "ps0 = m // n; for n: ps0");
    compiles("size m; size n; var i < n", "m // n", "ps0 = m // Max(n, 1); for n: ps0");
    compiles("size m; size n; var i < 9", "Where(n > 0, m // n, 0)*i",
             "ps0 = Where(n >= 1, m // n, 0); for 9: ps0*i");
}

static void kernels_name_what_is_shared(void **state) {
    (void)state;
    compiles("var i < 99", "i // 7, 3*(i // 7)", "for 99: tmp0 = i // 7; tmp0, 3*tmp0");
    compiles("var i < 99; int tmp0", "i // 7, i // 7, tmp1", "for 99: tmp2 = i // 7; tmp2, tmp2, tmp1");
    compiles("var i < 99", "Where(i > 0, 999 // i, 0), Where(i > 1, 999 // i, 5)",
             "for 99: Where(i >= 1, 999 // i, 0), Where(i >= 2, 999 // i, 5)");
}

static void a_reduction_is_stored_outside_its_loops(void **state) {
    (void)state;
    sv_context *ctx = context_with("var x < 4; var r < 8");
    sv_fusion_options options = {.reduced = 1};
    sv_access accesses[] = {{SV_LOAD, sv_parse(ctx, "8*x + r")}, {SV_REDUCTION, sv_int(ctx, 0)}};
    assert_int_equal(sv_simplify_kernel(ctx, accesses, 2, &options)->nest->count, 2);
    accesses[1].index = sv_parse(ctx, "x + r");
    assert_null(sv_simplify_kernel(ctx, accesses, 2, &options));
    assert_non_null(strstr(sv_last_error(ctx)->message, "the reduced loop `r`"));
    sv_destroy(ctx);
}

static const char *name_for(sv_context *ctx, const char *text) {
    return sv_print(ctx, sv_lookup_precomputed_size(ctx, sv_parse(ctx, text)));
}

static void equal_sizes_share_a_name(void **state) {
    (void)state;
    sv_context *ctx = context_with("size a; size b; size c; size ps1; var i < a");
    assert_string_equal(name_for(ctx, "a*(b + 1)"), "ps0");
    assert_string_equal(name_for(ctx, "a + b*a"), "ps0");
    assert_string_equal(name_for(ctx, "ps0 - a"), "ps2");
    assert_string_equal(name_for(ctx, "a*b"), "ps2");
    assert_string_equal(name_for(ctx, "a + b - a"), "b");
    assert_string_equal(name_for(ctx, "a*c + 1"), "ps3");
    assert_int_equal(sv_assume(ctx, sv_parse(ctx, "c == 2*b")), SV_OK);
    assert_string_equal(name_for(ctx, "2*a*b + 1"), "ps3");
    assert_null(name_for(ctx, "a*i"));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_ARGUMENT);
    assert_null(name_for(ctx, "a // (b - b)"));
    assert_int_equal(sv_last_error(ctx)->status, SV_ERROR_DIVISION);
    sv_destroy(ctx);
}

static void precomputed_sizes_keep_their_value_in_their_scope(void **state) {
    (void)state;
    sv_context *ctx = context_with("size a = 3; size b = 5");
    sv_definitions sizes;
    sv_guard_list guards;
    assert_int_equal(sv_push(ctx), SV_OK);
    assert_string_equal(name_for(ctx, "a*b"), "ps0");
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "ps0 - a*b"))), "0");
    assert_null(sv_declare_size(ctx, "ps0", SV_NONE, 0, SV_NONE));
    assert_int_equal(sv_guard_true(ctx, sv_parse(ctx, "ps0 >= 8")), SV_OK);
    assert_int_equal(sv_guards(ctx, 0, &guards), SV_OK);
    assert_string_equal(sv_print(ctx, guards.items[0]->condition), "a*b >= 8");
    assert_int_equal(sv_rollback(ctx), SV_OK);
    assert_string_equal(name_for(ctx, "a*b"), "ps1");
    assert_int_equal(sv_precomputed_sizes(ctx, &sizes), SV_OK);
    assert_int_equal(sizes.count, 1);
    assert_string_equal(sv_symbol_name(sizes.items[0].symbol), "ps1");
    sv_destroy(ctx);
}

/* The pattern across 8 lanes of `i`. */
static sv_lane_pattern pattern_of(const char *setup, const char *index) {
    sv_context *ctx = context_with(setup);
    sv_lane_pattern pattern;
    assert_int_equal(sv_lanes(ctx, sv_parse(ctx, index), sv_symbol(ctx, "i"), 8, &pattern), SV_OK);
    sv_destroy(ctx);
    return pattern;
}

#define contiguous(setup, index) assert_int_equal(pattern_of(setup, index), SV_LANES_CONTIGUOUS)
#define uniform(setup, index) assert_int_equal(pattern_of(setup, index), SV_LANES_UNIFORM)
#define scattered(setup, index) assert_int_equal(pattern_of(setup, index), SV_LANES_UNKNOWN)

static void lanes_see_through_digits(void **state) {
    (void)state;
    contiguous("var i < 384", "i % 32 + 500*(i // 32 % 3) + 64*(i // 96)");
    contiguous("size n; var i < n", "Min(i, n - 1)");
    contiguous("size n; var i < 80*n", "i % (8*n) + 1000*(i // (8*n))");
    contiguous("size n; assume n % 8 == 0; var i < 10*n", "i % n + 1000*(i // n)");
    uniform("size n = 32; assume n % 16 == 0; var i < 10*n", "i // n");
    uniform("var j < 9; var i < 384", "j + i // 16");
    scattered("size n; var i < 10*n", "i % n");
    scattered("var i < 384", "i // 4");
    scattered("var i < 384", "2*i");
}

static void lanes_distrust_what_differs_between_them(void **state) {
    (void)state;
    scattered("var i < 64; int loaded", "loaded");
    scattered("var i < 64; int loaded; assume loaded == i", "loaded");
    scattered("var i < 64; assume i >= 1", "Max(i, 1)");
    scattered("var i < 64; var j < i", "Max(i, j + 1)");
    scattered("var i < 8; assume i >= 1", "100 // i");
}

/* `expected` is "fits", or the guards, or the culprit if there are none. */
static void has_width(const char *setup, const char *index, const char *expected) {
    sv_context *ctx = context_with(setup);
    sv_width width;
    char answer[LONGEST_ANSWER] = "";
    assert_int_equal(sv_fits_32_bits(ctx, sv_parse(ctx, index), &width), SV_OK);
    assert_int_equal(sv_guard_mark(ctx), 0);
    append_list(ctx, answer, width.guards);
    if (width.guards.count == 0)
        append(answer, width.fits ? "fits" : sv_print(ctx, width.culprit));
    assert_string_equal(answer, expected);
    sv_destroy(ctx);
}

static void width_counts_every_intermediate_value(void **state) {
    (void)state;
    has_width("var i < 65536; var j < 32768", "32768*i + j", "fits");
    has_width("var i < 65536", "i*i // 65536", "i*i");
    has_width("var i < 65536", "i**2 % 7", "i**2");
    has_width("var i < 65536", "i*i*0", "i*i");
    has_width("var i < 2", "2147483647 + i - 1", "2147483647 + i");
    has_width("var i < 2", "2147483647 - 1 + i", "fits");
    has_width("var i < 9", "i % 4294967296", "4294967296");
    has_width("var i < 9", "i - 2147483648", "fits"); /* it is i + (-2147483648) */
    has_width("var i < 9", "i + 2147483648", "2147483648");
    has_width("int a in -2147483648..-1", "-1 - a", "fits");
    has_width("int a in -2147483648..-1", "a % -1", "a // (-1)");
    has_width("var i < 2000000000", "Where(i < 1000, i*i, 0)", "fits");
    has_width("var i < 2000000000", "Where(i < 1000, 0, i*i)", "i*i");
    has_width("var i < 2000000000", "i < 1000 and i*i < 99", "fits");
}

static void width_proposes_guards(void **state) {
    (void)state;
    has_width("size n = 100; var i < n", "4*i", "n <= 536870912");
    has_width("size h = 9 in 2..; size w = 9; var y < h; var x < w", "w*y + x", "h*w <= 2147483648");
    has_width("size n; var i < n", "i", "i");
    has_width("size n = 3000000000; var i < n", "i", "i");
}

static void statements_answer_in_json(void **state) {
    (void)state;
    Outcome outcome = command_run((Command){
        .arguments = ARGUMENTS("simplify", "--json", "-"),
        .input = "size n = 9\nvar i < 2*n\nkernel i // 3, i // 3\nlanes 4 i i\nfits32 i\nlanes 0 i i\n"});
    assert_string_equal(
        outcome.out,
        "{\"line\": 3, \"op\": \"kernel\", \"groups\": [[\"i\"]], \"sizes\": [\"ps0\"], \"indices\": "
        "[\"tmp0\", \"tmp0\"], \"precomputed\": [\"ps0 = 2*n\"], \"temporaries\": [\"tmp0 = i // 3\"]}\n"
        "{\"line\": 4, \"op\": \"lanes\", \"result\": \"contiguous\"}\n"
        "{\"line\": 5, \"op\": \"fits32\", \"result\": \"unknown\", \"needs\": [\"n <= 1073741824\"]}\n"
        "{\"line\": 6, \"error\": \"expected a positive number of lanes; write `lanes N VAR EXPR`\"}\n");
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
}

/* ---- Random problems, against the fuzzer's oracle ---- */

/* Evaluates a part of the kernel at a point of the declared loops, into `actual`. */
static bool run_part(Trial *trial, const sv_kernel *kernel, const Point *point, sv_expr *part) {
    const sv_nest *nest = kernel->nest;
    part = with_definitions(trial->ctx, part, kernel->temporaries);
    part = with_definitions(trial->ctx, part, kernel->precomputed);
    part = sv_substitute(trial->ctx, part, nest->vars.items, nest->new_values.items, nest->count);
    return oracle_evaluate(&trial->oracle, point, part, trial->actual);
}

/* Sizes drawn with no regard to the loops, which may then be empty. */
static void check_precomputed_are_defined(Trial *trial, const sv_kernel *kernel) {
    Random random = {trial->problem.seed};
    for (int draws = 0; draws < POINTS && trial->problem.fact_count == 0; draws++) {
        for (int i = 0; i < trial->problem.symbol_count; i++)
            (void)sample_symbol(&trial->oracle, &random, &trial->points[0], i);
        for (size_t i = 0; i < kernel->precomputed.count; i++)
            require(trial, run_part(trial, kernel, &trial->points[0], kernel->precomputed.items[i].value),
                    "a precomputed size divides by zero");
    }
}

static bool check_kernel(Trial *trial) {
    sv_expr *query = trial->problem.query;
    sv_expr *indices[] = {query, sv_mul(trial->ctx, query, sv_int(trial->ctx, 3))};
    const sv_kernel *kernel = kernel_of_loads(trial->ctx, (sv_list){indices, 2});
    if (!kernel)
        return false;
    for (const Point *point = trial->points; point < trial->points + trial->point_count; point++) {
        for (size_t k = 0; k < 2 && oracle_evaluate(&trial->oracle, point, indices[k], trial->expected);
             k++) {
            for (size_t i = 0; i < kernel->temporaries.count; i++)
                require(trial, run_part(trial, kernel, point, kernel->temporaries.items[i].value),
                        "a temporary divides by zero");
            bool is_defined = run_part(trial, kernel, point, kernel->indices.items[k]);
            require(trial, is_defined && mpz_cmp(trial->actual, trial->expected) == 0, "an index differs");
        }
    }
    check_precomputed_are_defined(trial, kernel);
    return kernel->precomputed.count + kernel->temporaries.count > 0;
}

static void kernels_compute_the_same_indices(void **state) {
    (void)state;
    run_trials(check_kernel, 4);
}

static void check_lane(Trial *trial, Point *point, int var, unsigned long lanes, sv_lane_pattern pattern) {
    if (!oracle_evaluate(&trial->oracle, point, trial->problem.query, trial->actual))
        return;
    unsigned long lane = mpz_fdiv_ui(point->values[var], lanes);
    mpz_sub_ui(point->values[var], point->values[var], lane);
    if (oracle_evaluate(&trial->oracle, point, trial->problem.query, trial->expected)) {
        mpz_add_ui(trial->expected, trial->expected, pattern == SV_LANES_CONTIGUOUS ? lane : 0);
        require(trial, mpz_cmp(trial->actual, trial->expected) == 0, "a lane breaks the pattern");
    }
    mpz_add_ui(point->values[var], point->values[var], lane);
}

static bool check_lanes(Trial *trial) {
    unsigned long lanes = 2 + trial->problem.seed % 3;
    bool was_tested = false;
    for (int var = 0; var < trial->problem.symbol_count; var++) {
        const ProblemSymbol *loop = &trial->problem.symbols[var];
        sv_lane_pattern pattern = SV_LANES_UNKNOWN;
        if (loop->declaration.kind == SV_LOOP_SYMBOL)
            (void)sv_lanes(trial->ctx, trial->problem.query, loop->symbol, (int64_t)lanes, &pattern);
        for (int i = 0; i < trial->point_count && pattern != SV_LANES_UNKNOWN; i++)
            check_lane(trial, &trial->points[i], var, lanes, pattern);
        was_tested |= pattern != SV_LANES_UNKNOWN;
    }
    return was_tested;
}

static void lanes_follow_their_pattern(void **state) {
    (void)state;
    run_trials(check_lanes, 8);
}

static bool check_width(Trial *trial) {
    sv_expr *index = trial->problem.query;
    sv_width width;
    if (sv_fits_32_bits(trial->ctx, index, &width) != SV_OK || (!width.fits && width.guards.count == 0))
        return false;
    sv_expr *guards = width.fits ? sv_bool(trial->ctx, true)
                                 : sv_build(trial->ctx, SV_AND, width.guards.items, width.guards.count);
    for (const Point *point = trial->points; point < trial->points + trial->point_count; point++)
        if (oracle_evaluate(&trial->oracle, point, guards, trial->expected) &&
            mpz_sgn(trial->expected) != 0 && oracle_evaluate(&trial->oracle, point, index, trial->expected))
            require(trial, stays_in_32_bits(trial, point, index), "a value overflows");
    return true;
}

static void values_fit_where_the_guards_hold(void **state) {
    (void)state;
    run_trials(check_width, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_hoist_what_depends_on_sizes),
        cmocka_unit_test(hoisted_values_are_defined_when_loops_are_empty),
        cmocka_unit_test(kernels_name_what_is_shared),
        cmocka_unit_test(a_reduction_is_stored_outside_its_loops),
        cmocka_unit_test(equal_sizes_share_a_name),
        cmocka_unit_test(precomputed_sizes_keep_their_value_in_their_scope),
        cmocka_unit_test(lanes_see_through_digits),
        cmocka_unit_test(lanes_distrust_what_differs_between_them),
        cmocka_unit_test(width_counts_every_intermediate_value),
        cmocka_unit_test(width_proposes_guards),
        cmocka_unit_test(statements_answer_in_json),
        cmocka_unit_test(kernels_compute_the_same_indices),
        cmocka_unit_test(lanes_follow_their_pattern),
        cmocka_unit_test(values_fit_where_the_guards_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
