/* Claims in the forms that kernels give them. Each true one has a faulty twin, which must not be proved. */
#include <stdio.h>

#include "support/check.h"
#include "support/command.h"

/* `text` has one `%s`, which takes the right piece and then the wrong one. */
static void tells_apart(const char *text, const char *right, const char *wrong) {
    char problem[1000];
    (void)snprintf(problem, sizeof problem, text, right);
    replies_with(problem, "proved\n");
    (void)snprintf(problem, sizeof problem, text, wrong);
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("simplify", "-e", problem)});
    assert_memory_equal(outcome.out, "refuted", 7);
    outcome_free(&outcome);
}

static void a_limit_of_the_grid_loses_no_proof(void **state) {
    (void)state;
    tells_apart("size B in 1..; size H in 1..; size G in 1..; size S in 1..; assume H %% G == 0; assume S != "
                "1; assume B*G <= 65535;"
                "assume CeilDiv(S, 32) < 2**31; var p < B*G; var j < H // G; var t < CeilDiv(S, 32); var l < "
                "32; mask 32*t + l < S;"
                "check (p*(H // G) + j)*S + 32*t + l < B*H*S%s",
                "", " - 1");
}

static void a_tiled_loop_is_one_loop(void **state) {
    (void)state;
    tells_apart("size n in 1..; size a in 1..; size b in 1..; var p < CeilDiv(n*a, 128); var l < 128; let i "
                "= 128*p + l; mask i < n*a;"
                "injective i %% a + (%s)*(i // a)",
                "a + b", "b");
}

static void a_persistent_loop_covers_its_tiles(void **state) {
    (void)state;
    tells_apart("size M in 1..; size N in 1..; let tiles = CeilDiv(N, 8); var p < 5; var k < Max(0, "
                "CeilDiv(M*tiles - p%s, 5)); var j < 8;"
                "let c = (p + 5*k) %% tiles*8 + j; mask c < N; covers (p + 5*k) // tiles*N + c < M*N",
                "", " - 1");
}

static void several_stores_cover_together(void **state) {
    (void)state;
    tells_apart("size n in 1..; size a in 1..; size b in 1..; var s < 2; var i < Where(s == 0, n*a, n*b%s);"
                "covers Where(s == 0, i // a*(a + b) + i %% a, i // b*(a + b) + a + i %% b) < n*(a + b)",
                "", " - 1");
    tells_apart("size n in 1..; size d in 1..32; var s < 2; var r < n; var c < 32; mask Where(s == 0, r == "
                "0, r > %s) and c < d; covers r*d + c < n*d",
                "0", "1");
}

/* A loop over a divisor of zero would have no steps, and so lose those at which the claim fails. */
static void a_stride_that_may_be_zero_splits_no_loop(void **state) {
    (void)state;
    tells_apart("size n in 1..; size d; var i < n; check Where(d == 0, %s, i // d*d + i %% d) < n", "i", "n");
}

static void an_extent_that_divides_by_zero_has_no_launch(void **state) {
    (void)state;
    tells_apart("size n; size B; var p < CeilDiv(n, B); var l < B; mask B*p + l < n%s; covers B*p + l < n",
                "", " - 1");
}

static void a_long_divisor_cancels(void **state) {
    (void)state;
    char setup[2000] = "var r < 9", divisor[1000] = "w0", text[3100];
    for (int k = 0, used = 9, length = 2; k < 70; k++) {
        used += sprintf(setup + used, "; size w%d in 1..", k);
        length += k ? sprintf(divisor + length, " + w%d", k) : 0;
    }
    (void)snprintf(text, sizeof text, "%s; let d = %s; var c < d; (r*d + c) // d; (r*d + c) %% d", setup,
                   divisor);
    replies_with(text, "r\nc\n");
}

static void a_loop_over_halves_fuses(void **state) {
    (void)state;
    replies_with("size w in 1..; size R; var r < R; var c < 2*w; loops w*r + c // 2",
                 "groups [[r, c]] sizes [2*w*R] indices [c // 2]\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_of_the_grid_loses_no_proof),
        cmocka_unit_test(a_tiled_loop_is_one_loop),
        cmocka_unit_test(a_persistent_loop_covers_its_tiles),
        cmocka_unit_test(several_stores_cover_together),
        cmocka_unit_test(a_stride_that_may_be_zero_splits_no_loop),
        cmocka_unit_test(an_extent_that_divides_by_zero_has_no_launch),
        cmocka_unit_test(a_long_divisor_cancels),
        cmocka_unit_test(a_loop_over_halves_fuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
