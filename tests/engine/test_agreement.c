/* Every statement and printer asks the same engine, so what one of them proves, all do. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "support/command.h"

static sv_expr *choice(sv_context *ctx, sv_expr *condition, const char *then, const char *otherwise) {
    return sv_where(ctx, condition, sv_parse(ctx, then), sv_parse(ctx, otherwise));
}

static bool fits(sv_context *ctx, sv_expr *index) {
    sv_width width = {0};
    assert_int_equal(sv_fits_32_bits(ctx, index, &width), SV_OK);
    return width.fits;
}

/* The name of the first door through which a proved condition is not known; NULL if there is none. */
static const char *door_that_differs(sv_context *ctx, sv_expr *condition, bool has_int) {
    sv_expr *lane = sv_declare_var(ctx, "lane", sv_int(ctx, 8));
    sv_expr *index = choice(ctx, condition, "lane", "lane*lane - 9");
    sv_lane_pattern pattern = SV_LANES_UNKNOWN;
    sv_stride stride = {0};
    /* A claim also says that the condition is defined everywhere. */
    const sv_finding *finding = sv_check(ctx, condition, NULL);
    if (finding->verdict != SV_PROVED && !finding->is_undefined)
        return "check";
    /* The values inside the condition must fit too. */
    if (fits(ctx, sv_add(ctx, choice(ctx, condition, "0", "2147483647"), lane)) !=
        fits(ctx, choice(ctx, condition, "0", "1")))
        return "fits32";
    /* A fact on an `int` need not hold in every lane. */
    if (sv_lanes(ctx, index, lane, 8, &pattern) != SV_OK || (pattern != SV_LANES_CONTIGUOUS && !has_int))
        return "lanes";
    if (sv_stride_vars(ctx, index, (sv_list){&lane, 1}, &stride) != SV_OK || stride.stride != sv_int(ctx, 1))
        return "strides";
    for (sv_language language = SV_C; language <= SV_TRITON; language++) {
        const char *code = sv_print_as(ctx, sv_floordiv(ctx, index, sv_int(ctx, 3)), language);
        const char *bare = language == SV_TRITON ? ") // 3" : ") / 3";
        if (strcmp(code + strlen(code) - strlen(bare), bare) != 0 || strstr(code, "< 0) /"))
            return "a printer";
    }
    return NULL;
}

static void the_conditions_of_the_benchmark(void **state) {
    (void)state;
    FILE *file = fopen("tests/bench/queries/models-prove.szv", "r");
    assert_non_null(file);
    sv_context *ctx = sv_create(NULL);
    char *line = NULL;
    int proved = 0, differing = 0;
    bool has_int = false;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        sv_verdict verdict = SV_UNKNOWN;
        has_int = strncmp(line, "int ", 4) == 0 || (has_int && strncmp(line, "case ", 5) != 0);
        if (strncmp(line, "prove ", 6) != 0) {
            assert_int_equal(sv_run(ctx, line, NULL), SV_OK);
            continue;
        }
        sv_expr *condition = sv_parse(ctx, line + 6);
        assert_int_equal(sv_prove(ctx, condition, &verdict), SV_OK);
        if (verdict == SV_UNKNOWN)
            continue;
        assert_int_equal(sv_push(ctx), SV_OK);
        const char *door =
            door_that_differs(ctx, verdict == SV_PROVED ? condition : sv_not(ctx, condition), has_int);
        if (door)
            print_error("%s does not know what this does: %s", door, line);
        differing += door != NULL;
        assert_int_equal(sv_pop(ctx), SV_OK);
        proved++;
    }
    assert_int_equal(differing, 0);
    assert_true(proved > 100);
    free(line);
    sv_destroy(ctx);
    (void)fclose(file);
}

static void a_chain_of_facts_reaches_every_statement(void **state) {
    (void)state;
    replies_with("size a; size b; size c; size d; assume a <= b; assume b <= c; assume c <= d; assume d <= "
                 "1000; var i < a;"
                 "bounds a; fits32 a; prove a*a <= 1000000; bounds a*a; strides i % d; lanes 4 i i % d",
                 "1..1000\ntrue\ntrue\n1..1000000\nvars [i] strides [1] offset 0\ncontiguous\n");
    command_answers("--lang=c", "int x; int y; assume x + y >= 1; assume x - y >= 1; x // 3", "x / 3\n");
}

static void residues_settle_a_product(void **state) {
    (void)state;
    proves("int i", "i*(i + 1) % 2 == 0");
    proves("int i; int j", "(i*i + j*j) % 4 != 3");
    leaves_unknown("int i", "i*(i + 1) % 4 == 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_conditions_of_the_benchmark),
        cmocka_unit_test(a_chain_of_facts_reaches_every_statement),
        cmocka_unit_test(residues_settle_a_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
