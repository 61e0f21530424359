/* Strides and loop fusion: examples, then random nests that are run step by step. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "tools/fuzzer/random.h"

enum { TEXT_SIZE = 8192, MOST_LOOPS = 4, MOST_SYMBOLS = MOST_LOOPS + 2, RANDOM_NESTS = 400 };

#define APPEND(text, ...) (void)snprintf((text) + strlen(text), TEXT_SIZE - strlen(text), __VA_ARGS__)

static void append_list(sv_context *ctx, char *text, sv_list list, const char *separator) {
    for (size_t i = 0; i < list.count; i++)
        APPEND(text, "%s%s", i ? separator : "", sv_print(ctx, list.items[i]));
}

static void assert_list(sv_context *ctx, sv_list list, const char *expected) {
    char text[TEXT_SIZE] = "";
    append_list(ctx, text, list, ", ");
    assert_string_equal(text, expected);
}

static sv_list parsed(sv_context *ctx, const char *text) {
    sv_list list = {NULL, 0};
    if (*text)
        assert_int_equal(sv_parse_list(ctx, text, &list), SV_OK);
    return list;
}

static sv_list loop_vars(sv_context *ctx) {
    sv_list vars;
    assert_int_equal(sv_loop_vars(ctx, &vars), SV_OK);
    return vars;
}

/* `expected` is "GROUP < SIZE; " for each loop, then the indices. */
static void fuses_with(sv_fusion_options options, const char *setup, const char *formulas,
                       const char *expected) {
    sv_context *ctx = context_with(setup);
    const sv_nest *nest = sv_simplify_loops(ctx, parsed(ctx, formulas), &options);
    assert_non_null(nest);
    char text[TEXT_SIZE] = "";
    for (size_t i = 0; i < nest->count; i++) {
        append_list(ctx, text, nest->groups[i], " ");
        APPEND(text, " < %s; ", sv_print(ctx, nest->sizes.items[i]));
    }
    append_list(ctx, text, nest->indices, ", ");
    assert_string_equal(text, expected);
    sv_destroy(ctx);
}

static void fuses(const char *setup, const char *formulas, const char *expected) {
    fuses_with((sv_fusion_options){0}, setup, formulas, expected);
}

/* `expected` has "STRIDE; " for each loop, or "first STEP; " if there is none, and then the offset. */
static void has_strides(const char *setup, const char *formula, const char *expected) {
    sv_context *ctx = context_with(setup);
    sv_list vars = loop_vars(ctx);
    sv_expr *index = sv_parse(ctx, formula);
    sv_stride strides[MOST_LOOPS];
    assert_int_equal(sv_stride_vars(ctx, index, vars, strides), SV_OK);
    char text[TEXT_SIZE] = "";
    for (size_t i = 0; i < vars.count; i++) {
        assert_true(!strides[i].stride || strides[i].stride == strides[i].first_step);
        APPEND(text, "%s%s; ", strides[i].stride ? "" : "first ",
               strides[i].first_step ? sv_print(ctx, strides[i].first_step) : "none");
    }
    sv_expr *offset = sv_offset_var(ctx, index, vars);
    APPEND(text, "%s", offset ? sv_print(ctx, offset) : "none");
    assert_string_equal(text, expected);
    sv_destroy(ctx);
}

static void loops_that_line_up_fuse(void **state) {
    (void)state;
    fuses("var i < 5; var j < 6", "6*i + j", "i j < 30; j");
    fuses("var i < 5; var j < 6", "i + 5*j", "j i < 30; i");
    fuses("var i < 5; var j < 6", "6*i + j, i + 5*j", "i < 5; j < 6; 6*i + j, i + 5*j");
    fuses("var i < 2; var j < 3; var k < 4", "4*i + k, j", "j < 3; i k < 8; k, j");
    fuses("size m; size n; var i < m; var j < n + 1", "n*i + i + j", "i j < m*(n + 1); j");
    fuses("size n; assume n % 4 == 0; var i < 3; var j < n // 4", "n*i + 4*j", "i j < 3*(n // 4); 4*j");
    fuses("var i < 5; var j < 6", "", "i j < 30; ");
    fuses("", "7", "7");
}

static void loops_fuse_through_divisions_and_conditions(void **state) {
    (void)state;
    fuses("var i < 5; var j < 6", "FloorDiv(6*i + j, 4)", "i j < 30; j // 4");
    fuses("var i < 5; var j < 6", "6*i + j, j % 3", "i j < 30; j, j % 3");
    fuses("var i < 5; var j < 6", "6*i + j, ModularIndexing(j, 2, 3)", "i j < 30; j, j // 2 % 3");
    fuses("var i < 5; var j < 6", "6*i + j, i < 3", "i j < 30; j, j < 18");
}

static void a_fused_variable_has_its_extent(void **state) {
    (void)state;
    fuses("size n in 2..; var i < 2*n; var j < 360", "10*(j // 60) + 60*(i % n) + j % 10, 360*i + j",
          "i j < 720*n; j % 10 + 10*(j // 60 % (6*n)), j");
    fuses(
        "size b in 2..; size h in 16..17179869183; size w in 16..17179869183; let n = (h // 8)*(w // 8) + 1;"
        "assume 6*b*n <= 2147483647; assume 96*n <= 2147483647; var i < 6*b*n; var j < n",
        "n*i + j", "i j < 6*b*((h // 8)*(w // 8) + 1)*((h // 8)*(w // 8) + 1); j");
}

static void a_count_does_not_overflow_where_a_loop_is_empty(void **state) {
    (void)state;
    const char *batch = "size n in 0..64; size h in 1..65536; size w in 1..65536; assume n*h*w < 2**31;"
                        "var b < n; var y < h; var x < w";
    fuses(batch, "(b*h + y)*w + x, b", "b < n; y x < Where(n > 0, h*w, 0); b*w*h + x, b");
    fuses(batch, "(b*h + y)*w + x", "b y x < n*h*w; x");
    fuses("size n in 1..64; size h in 1..65536; size w in 1..65536; assume (n - 1)*h*w < 2**31;"
          "var a < n; var b < a; var y < h; var x < w",
          "(b*h + y)*w + x, b", "a < n; b < a; y < h; x < w; w*(h*b + y) + x, b");
    fuses("size n in 1..64; size h in 1..65536; size w in 1..65536;"
          "assume (n - 1)*h*w < 2**31; var b < 64; var y < h; var x < w; mask n > 1",
          "(b*h + y)*w + x, b", "b < 64; y < h; x < w; w*(h*b + y) + x, b");
}

static void matching_strides_are_not_enough(void **state) {
    (void)state;
    fuses("var i < 5; var j < 6", "6*i + j, j % 6", "i < 5; j < 6; 6*i + j, j");
    fuses("var r < 6; var c < 9", "9*r + c, -r*c", "r < 6; c < 9; 9*r + c, -(r*c)");
    fuses("var i < 5; var j < 6", "i*(j // 2)", "i < 5; j < 6; i*(j // 2)");
    fuses("var i < 3; var j < 4", "4*i + j, i*(j % 2)", "i < 3; j < 4; 4*i + j, i*(j % 2)");
}

static void only_loops_that_always_run_once_are_dropped(void **state) {
    (void)state;
    fuses("var i < 1; var j < 6", "9*i + j", "j < 6; j");
    fuses("size n; assume n == 1; var i < n", "i + 3", "3");
    fuses("size n in 0..1; var i < n", "i", "i < n; 0");
    fuses("size n; var i < Min(n, 1); var j < 4", "j", "i j < 4*Min(n, 1); j");
    fuses("size n; var i < n; var j < 4; assume i + n == 1", "j", "i j < 4*n; j");
}

static void empty_loops_stay_empty(void **state) {
    (void)state;
    fuses("var i < 5; var j < 0", "j", "i j < 0; 0");
    fuses("size n in 0..0; var i < 5; var j < n", "", "i j < 0; ");
    fuses("size n; var i < 2; var j < n - 3; assume n < 2", "", "i < 2; j < n - 3; ");
}

static void dependent_loops_stay_apart(void **state) {
    (void)state;
    fuses("var i < 4; var j < i + 1; var k < 2; var l < 3", "", "i < 4; j < i + 1; k l < 6; ");
    fuses("var i < 1; var j < i + 2; var k < 3", "3*j + k", "j k < 6; k");
}

static void facts_stay_with_the_old_variables(void **state) {
    (void)state;
    fuses("var i < 5; var j < 6; assume j < 4", "(6*i + j) // 4", "i j < 30; j // 4");
    fuses("var i < 5; var j < 6; assume j % 2 == 0", "6*i + j, j % 2", "i j < 30; j, 0");
}

static void options_keep_loops_apart(void **state) {
    (void)state;
    const char *setup = "var i < 2; var j < 3; var k < 4; var l < 1";
    fuses_with((sv_fusion_options){.keep_innermost = true}, setup, "", "i j < 6; k < 4; ");
    fuses_with((sv_fusion_options){.reduced = 3}, setup, "", "i < 2; j k < 12; ");
    sv_context *ctx = context_with(setup);
    const sv_nest *nest = sv_simplify_loops(ctx, parsed(ctx, ""), &(sv_fusion_options){.reduced = 5});
    assert_null(sv_reindex(ctx, nest, sv_int(ctx, 1)));
    assert_string_equal(sv_last_error(ctx)->message, "cannot reduce 5 loops of 4");
    sv_destroy(ctx);
}

static void a_nest_maps_between_old_and_new(void **state) {
    (void)state;
    sv_context *ctx = context_with("var i < 2; var u < 1; var j < 3; var k < 4");
    const sv_nest *nest = sv_simplify_loops(ctx, parsed(ctx, "4*i + k, j"), NULL);
    assert_list(ctx, nest->old_values, "k // 4, 0, j, k % 4");
    assert_list(ctx, nest->new_values, "j, 4*i + k");
    assert_string_equal(sv_print(ctx, sv_reindex(ctx, nest, sv_parse(ctx, "i + k"))), "k // 4 + k % 4");
    sv_list kept;
    assert_int_equal(sv_prune(ctx, nest, parsed(ctx, "10, 11, 12, 13"), &kept), SV_OK);
    assert_list(ctx, kept, "12, 13");
    assert_int_equal(sv_prune(ctx, nest, parsed(ctx, "10"), &kept), SV_ERROR_ARGUMENT);
    assert_list(ctx, loop_vars(ctx), "i, u, j, k");
    assert_string_equal(sv_print(ctx, sv_simplify(ctx, sv_parse(ctx, "k // 4"))), "0");
    sv_destroy(ctx);
}

static void a_hundred_loops_fuse_into_one(void **state) {
    (void)state;
    sv_context *ctx = context_with("");
    sv_expr *index = sv_int(ctx, 0);
    for (int i = 0; i < 100; i++) {
        char name[TEXT_SIZE] = "";
        APPEND(name, "x%d", i);
        index = sv_add(ctx, sv_mul(ctx, sv_int(ctx, 2), index), sv_declare_var(ctx, name, sv_int(ctx, 2)));
    }
    assert_list(ctx, sv_simplify_loops(ctx, (sv_list){&index, 1}, NULL)->indices, "x99");
    sv_destroy(ctx);
}

static void strides_are_exact_or_absent(void **state) {
    (void)state;
    has_strides("size n; var i < 5; var j < n", "n*i - j + 7", "n; -1; 7");
    has_strides("var i < 5; var j < 6", "i // 2 + 3*j", "first 0; 3; 0");
    has_strides("var i < 5; var j < 6", "i*j + i", "first 1; first 0; 0");
    has_strides("var i < 5; var j < 6", "(4*i + j) // 2", "2; first 0; 0");
    has_strides("int t; var i < 5; var j < 6", "t*i + j + 8*t", "first t; 1; 8*t");
    has_strides("var i < 8", "i % 8", "1; 0");
    has_strides("size n; var i < 8", "Where(n > 4, 2*i + 1, 2*i)", "2; Where(n >= 5, 1, 0)");
    has_strides("var i < 8; assume i % 2 == 0", "i // 2", "first 0; 0");
    has_strides("var i < 8", "12 // i", "first none; none");
    has_strides("var i < 8", "Where(i > 0 and 12 // i > 2, 12 // i, 5)", "first 7; 5");
}

static void stride_hints_order_the_loops(void **state) {
    (void)state;
    sv_context *ctx = context_with("size n = 9; size u; var i < 5; var j < 5; var k < 5; var l < 5");
    sv_expr *index = sv_parse(ctx, "u*i - n*j + (t + 2)*k + t*l");
    int64_t hints[MOST_LOOPS];
    size_t order[MOST_LOOPS];
    assert_int_equal(sv_stride_hints(ctx, index, loop_vars(ctx), hints), SV_OK);
    assert_memory_equal(hints, ((int64_t[]){0, -9, 2, 0}), sizeof hints);
    assert_int_equal(sv_stride_order(ctx, index, loop_vars(ctx), order), SV_OK);
    assert_memory_equal(order, ((size_t[]){2, 1, 0, 3}), sizeof order);
    assert_int_equal(sv_stride_hints(ctx, index, parsed(ctx, "n"), hints), SV_ERROR_ARGUMENT);
    sv_destroy(ctx);
}

/* ---- Random nests ---- */

typedef struct {
    sv_context *ctx;
    char text[TEXT_SIZE]; /* the setup and the formulas, to report */
    sv_list vars, formulas;
    sv_expr *extents[MOST_LOOPS];
    sv_expr *fact;
    const sv_nest *nest;
    sv_stride strides[MOST_LOOPS]; /* of the first formula */
} Trial;

/* The sizes m and n, then the loop variables that have a value so far. */
typedef struct {
    sv_binding values[MOST_SYMBOLS];
    size_t count;
} Point;

/* Mostly the flat index of a few loops, so that many nests fuse, and often nearly one. */
static void append_formula(Random *random, char *text, const char *const *extents, int count) {
    static const char *const endings[] = {"",   "",     "",         " // 2", " % 3",      " // 2 % 3",
                                          "*n", " < 4", " + x0*x1", "*x1",   " + x1 % 2", " // (n + 1)"};
    bool is_reversed = random_one_in(random, 5);
    APPEND(text, "%.*s(0", count, "((((");
    for (int i = 0; i < count; i++) {
        int loop = is_reversed ? count - 1 - i : i;
        if (random_one_in(random, 5))
            APPEND(text, ")");
        else
            APPEND(text, ")*(%s) + x%d", random_one_in(random, 12) ? "2" : extents[loop], loop);
    }
    APPEND(text, ")%s", RANDOM_ITEM(random, endings));
}

static void draw_trial(Random *random, Trial *trial) {
    static const char *const choices[] = {"0", "1", "2", "2",     "3",   "4",         "6",      "m",
                                          "n", "n", "m", "n + 1", "2*m", "Min(n, 1)", "m // 2", "x0 + 1"};
    static const char *const facts[] = {"True",     "True",        "True",      "x1 < 2",
                                        "x0 == x1", "x1 % 2 == 0", "x0 + m < 3"};
    int count = random_between(random, 2, MOST_LOOPS);
    const char *extents[MOST_LOOPS];
    APPEND(trial->text, "size m; size n");
    for (int i = 0; i < count; i++) {
        extents[i] =
            choices[random_between(random, 0, (int)(sizeof choices / sizeof *choices) - (i ? 1 : 2))];
        APPEND(trial->text, "; var x%d < %s", i, extents[i]);
    }
    sv_context *ctx = trial->ctx = context_with(trial->text);
    trial->vars = loop_vars(ctx);
    for (int i = 0; i < count; i++)
        trial->extents[i] = sv_parse(ctx, extents[i]);
    trial->fact = sv_parse(ctx, RANDOM_ITEM(random, facts));
    if (sv_assume(ctx, trial->fact) != SV_OK)
        trial->fact = sv_bool(ctx, true);
    APPEND(trial->text, "; assume %s; loops ", sv_print(ctx, trial->fact));
    char *formulas = trial->text + strlen(trial->text);
    for (int left = random_between(random, 1, 2); left > 0; left--) {
        append_formula(random, trial->text, extents, count);
        APPEND(trial->text, "%s", left > 1 ? ", " : "");
    }
    trial->formulas = parsed(ctx, formulas);
}

static void require(const Trial *trial, bool holds, const char *what) {
    if (!holds)
        fail_msg("%s: %s", what, trial->text);
}

static int64_t value_at(const Trial *trial, sv_expr *expr, const Point *point) {
    int64_t value = 0;
    require(trial, sv_evaluate(trial->ctx, expr, point->values, point->count, &value) == SV_OK, "no value");
    return value;
}

static void check_strides_at(const Trial *trial, const Point *point) {
    sv_expr *index = trial->formulas.items[0];
    for (size_t i = 0; i < trial->vars.count; i++) {
        Point next = *point;
        next.values[2 + i].value++;
        bool has_next = value_at(trial, trial->fact, &next);
        for (size_t k = 0; k < trial->vars.count; k++)
            has_next &= next.values[2 + k].value < value_at(trial, trial->extents[k], &next);
        if (has_next && trial->strides[i].stride) {
            int64_t step = value_at(trial, index, &next) - value_at(trial, index, point);
            require(trial, value_at(trial, trial->strides[i].stride, point) == step, "wrong stride");
        }
    }
}

/* A new step maps to an old one and back, so no two of them are the same old step. */
static void check_step(const Trial *trial, const Point *fused) {
    const sv_nest *nest = trial->nest;
    Point old = {{fused->values[0], fused->values[1]}, 2};
    for (size_t i = 0; i < trial->vars.count; i++) {
        int64_t value = value_at(trial, nest->old_values.items[i], fused);
        require(trial, value >= 0 && value < value_at(trial, trial->extents[i], &old),
                "outside the old loop");
        old.values[old.count++] = (sv_binding){trial->vars.items[i], value};
    }
    for (size_t i = 0; i < nest->count; i++)
        require(trial, value_at(trial, nest->new_values.items[i], &old) == fused->values[2 + i].value,
                "no way back");
    if (!value_at(trial, trial->fact, &old))
        return;
    for (size_t i = 0; i < trial->formulas.count; i++)
        require(trial,
                value_at(trial, trial->formulas.items[i], &old) ==
                    value_at(trial, nest->indices.items[i], fused),
                "wrong index");
    check_strides_at(trial, &old);
}

/* Runs the loops that `point` leaves open, and counts the steps. */
static int64_t run_nest(const Trial *trial, sv_list vars, sv_expr *const *extents, Point point,
                        bool is_fused) {
    size_t level = point.count - 2;
    if (level == vars.count) {
        if (is_fused)
            check_step(trial, &point);
        return 1;
    }
    int64_t extent = value_at(trial, extents[level], &point);
    int64_t steps = 0;
    point.count++;
    for (int64_t value = 0; value < extent; value++) {
        point.values[2 + level] = (sv_binding){vars.items[level], value};
        steps += run_nest(trial, vars, extents, point, is_fused);
    }
    return steps;
}

static void check_trial(Random *random, Trial *trial) {
    sv_context *ctx = trial->ctx;
    const sv_nest *nest = trial->nest = sv_simplify_loops(ctx, trial->formulas, NULL);
    require(trial,
            nest && sv_stride_vars(ctx, trial->formulas.items[0], trial->vars, trial->strides) == SV_OK,
            sv_last_error(ctx)->message);
    if (!nest)
        return;
    sv_cost before;
    sv_cost after;
    assert_int_equal(sv_cost_of(ctx, trial->formulas.items, trial->formulas.count, &before), SV_OK);
    assert_int_equal(sv_cost_of(ctx, nest->indices.items, nest->indices.count, &after), SV_OK);
    require(trial, after.hard <= before.hard, "more hard operations");
    for (int i = 0; i < 4; i++) {
        Point sizes = {{{sv_symbol(ctx, "m"), 0}, {sv_symbol(ctx, "n"), 0}}, 2};
        sizes.values[0].value = random_between(random, 0, 4);
        sizes.values[1].value = random_between(random, 0, 4);
        require(trial,
                run_nest(trial, trial->vars, trial->extents, sizes, false) ==
                    run_nest(trial, nest->vars, nest->sizes.items, sizes, true),
                "another number of steps");
    }
}

static void random_nests_visit_the_same_offsets(void **state) {
    (void)state;
    const char *multiplier = getenv("SIZEVARS_TEST_MULTIPLIER");
    long count = RANDOM_NESTS * (multiplier ? strtol(multiplier, NULL, 10) : 1);
    long fused = 0;
    for (long seed = 0; seed < count; seed++) {
        Random random = {(uint64_t)seed};
        Trial trial = {0};
        draw_trial(&random, &trial);
        check_trial(&random, &trial);
        fused += trial.nest->count > 0 && trial.nest->groups[trial.nest->count - 1].count > 1;
        sv_destroy(trial.ctx);
    }
    assert_true(4 * fused >= count);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_that_line_up_fuse),
        cmocka_unit_test(loops_fuse_through_divisions_and_conditions),
        cmocka_unit_test(a_fused_variable_has_its_extent),
        cmocka_unit_test(a_count_does_not_overflow_where_a_loop_is_empty),
        cmocka_unit_test(matching_strides_are_not_enough),
        cmocka_unit_test(only_loops_that_always_run_once_are_dropped),
        cmocka_unit_test(empty_loops_stay_empty),
        cmocka_unit_test(dependent_loops_stay_apart),
        cmocka_unit_test(facts_stay_with_the_old_variables),
        cmocka_unit_test(options_keep_loops_apart),
        cmocka_unit_test(a_nest_maps_between_old_and_new),
        cmocka_unit_test(a_hundred_loops_fuse_into_one),
        cmocka_unit_test(strides_are_exact_or_absent),
        cmocka_unit_test(stride_hints_order_the_loops),
        cmocka_unit_test(random_nests_visit_the_same_offsets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
