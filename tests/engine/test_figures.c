/* Holds the strength and the work on the benchmark's queries to today's figures. Lower a figure when it
 * improves. */
#include <stdio.h>
#include <string.h>

#include "support/check.h"

/* The work may rise by so many parts in a hundred, as FLINT's versions order factors differently. */
enum { WORK_TOLERANCE = 3 };

typedef struct {
    sv_context *ctx;
    FILE *file;
    size_t left; /* hard operations, or questions that are open */
} Score;

static size_t read_file(void *user, char *buffer, size_t capacity) {
    return fread(buffer, 1, capacity, ((Score *)user)->file);
}

static bool score_answer(void *user, const sv_answer *answer) {
    Score *score = user;
    const sv_field *result = sv_field_named(answer->fields, "result");
    sv_cost cost = {0, 0};
    assert_int_equal(answer->status, SV_OK);
    if (result && result->expr)
        assert_int_equal(sv_cost_of(score->ctx, &result->expr, 1, &cost), SV_OK);
    score->left += cost.hard + (result && (strcmp(result->text, "unknown") == 0 ||
                                           strcmp(result->text, "not refuted") == 0));
    return true;
}

static void holds_figures(const char *name, size_t most_left, uint64_t work) {
    char path[100];
    (void)snprintf(path, sizeof path, "tests/bench/queries/%s.szv", name);
    Score score = {sv_create(NULL), fopen(path, "r"), 0};
    assert_non_null(score.file);
    assert_int_equal(sv_run(score.ctx, NULL,
                            &(sv_run_options){.on_answer = score_answer, .read = read_file, .user = &score}),
                     SV_OK);
    uint64_t done = sv_work_done(score.ctx);
    sv_destroy(score.ctx);
    (void)fclose(score.file);
    if (score.left > most_left || done > work + work * WORK_TOLERANCE / 100)
        fail_msg("%s: %zu left, with %llu terms of work", name, score.left, (unsigned long long)done);
}

static void indices_of_models(void **state) {
    (void)state;
    holds_figures("models-simplify", 470, 54190);
}

static void chains_of_views(void **state) {
    (void)state;
    holds_figures("views-simplify", 396, 77144);
}

static void conditions_of_models(void **state) {
    (void)state;
    holds_figures("models-prove", 127, 110002);
}

static void claims(void **state) {
    (void)state;
    holds_figures("claims-linear", 0, 534657);
    holds_figures("claims-symbolic", 0, 5296025);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_of_models),
        cmocka_unit_test(chains_of_views),
        cmocka_unit_test(conditions_of_models),
        cmocka_unit_test(claims),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
