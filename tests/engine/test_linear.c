/* Random claims with constant divisors, each at the edge of its truth, against enumeration. The solver must
 * get every one right, and leave none open. */
#include "support/check.h"

#include "tools/fuzzer/random.h"

enum { SYMBOLS = 3, MOST_FACTS = 4, CLAIMS = 3000 };

typedef struct {
    sv_context *ctx;
    Random random;
    sv_expr *symbols[SYMBOLS], *facts[MOST_FACTS];
    int64_t lo[SYMBOLS], hi[SYMBOLS], point[SYMBOLS];
    int fact_count;
} Draw;

static int64_t apply(sv_kind kind, int64_t a, int64_t b) {
    switch (kind) {
    case SV_ADD: return a + b;
    case SV_MUL: return a * b;
    case SV_NEG: return -a;
    case SV_FLOORDIV: return (a - ((a % b) + b) % b) / b;
    case SV_MOD: return ((a % b) + b) % b;
    case SV_MIN: return a < b ? a : b;
    case SV_MAX: return a < b ? b : a;
    case SV_EQ: return a == b;
    case SV_NE: return a != b;
    case SV_LE: return a <= b;
    case SV_AND: return a && b;
    default: assert_int_equal(kind, SV_OR); return a || b;
    }
}

static int64_t value_of(const Draw *draw, const sv_expr *expr) {
    int64_t value = 0;
    if (sv_int_value(expr, &value))
        return value;
    for (int i = 0; i < SYMBOLS; i++)
        if (expr == draw->symbols[i])
            return draw->point[i];
    sv_kind kind = sv_kind_of(expr);
    value = value_of(draw, sv_operand(expr, 0));
    if (kind == SV_WHERE)
        return value_of(draw, sv_operand(expr, value ? 1 : 2));
    for (size_t i = kind != SV_NEG; i < sv_operand_count(expr); i++)
        value = apply(kind, value, value_of(draw, sv_operand(expr, i)));
    return value;
}

static sv_expr *draw_condition(Draw *draw, int depth);

static sv_expr *draw_number(Draw *draw, int depth) {
    static const int constants[] = {2, 2, 3, 4, 5, 6, 7, 8, 12, 16, 37, 64, -3, -8};
    sv_context *ctx = draw->ctx;
    if (depth == 0)
        return draw->symbols[random_between(&draw->random, 0, SYMBOLS - 1)];
    sv_expr *a = draw_number(draw, depth - 1);
    sv_expr *b = draw_number(draw, random_between(&draw->random, 0, depth - 1));
    sv_expr *c = sv_int(ctx, RANDOM_ITEM(&draw->random, constants));
    sv_expr *sum = sv_add(ctx, sv_mul(ctx, sv_int(ctx, RANDOM_ITEM(&draw->random, constants)), a), b);
    switch (random_between(&draw->random, 0, 8)) {
    case 0: return sv_sub(ctx, a, b);
    case 1: return sum;
    case 2: return sv_floordiv(ctx, sv_add(ctx, a, b), c);
    case 3: return sv_floordiv(ctx, sum, c);
    case 4: return sv_mod(ctx, a, c);
    case 5: return sv_mod(ctx, sum, c);
    case 6: return sv_min(ctx, a, sv_add(ctx, b, c));
    case 7: return sv_max(ctx, a, b);
    default: return sv_where(ctx, draw_condition(draw, 0), a, b);
    }
}

/* It nearly holds at the current point. */
static sv_expr *draw_condition(Draw *draw, int depth) {
    static const sv_kind relations[] = {SV_EQ, SV_NE, SV_LE, SV_LE};
    sv_expr *number = draw_number(draw, depth);
    sv_expr *limit = sv_int(draw->ctx, value_of(draw, number) + random_one_in(&draw->random, 4));
    sv_expr *comparison = sv_compare(draw->ctx, number, RANDOM_ITEM(&draw->random, relations), limit);
    if (depth == 0 || !random_one_in(&draw->random, 4))
        return comparison;
    sv_expr *other = draw_condition(draw, depth - 1);
    return random_one_in(&draw->random, 3) ? sv_and(draw->ctx, comparison, other)
                                           : sv_or(draw->ctx, comparison, other);
}

/* The least and the greatest value; they cross if the facts allow no point. */
static void enumerate(Draw *draw, int index, const sv_expr *number, int64_t ends[2]) {
    for (draw->point[index] = draw->lo[index]; draw->point[index] <= draw->hi[index]; draw->point[index]++) {
        int met = 0;
        if (index + 1 < SYMBOLS)
            enumerate(draw, index + 1, number, ends);
        while (index + 1 == SYMBOLS && met < draw->fact_count && value_of(draw, draw->facts[met]))
            met++;
        if (index + 1 < SYMBOLS || met < draw->fact_count)
            continue;
        int64_t value = value_of(draw, number);
        ends[0] = value < ends[0] ? value : ends[0];
        ends[1] = value > ends[1] ? value : ends[1];
    }
}

/* False if the library finds the facts contradictory. */
static bool draw_premises(Draw *draw) {
    for (int i = 0; i < SYMBOLS; i++) {
        draw->lo[i] = random_one_in(&draw->random, 4) ? random_between(&draw->random, -1000, 1000) : -i;
        draw->hi[i] = draw->lo[i] + random_between(&draw->random, 1, i ? 8 : 24);
        draw->point[i] = random_between(&draw->random, (int)draw->lo[i], (int)draw->hi[i]);
        draw->symbols[i] = sv_declare_int(draw->ctx, (char[]){(char)('x' + i), 0}, draw->lo[i], draw->hi[i]);
    }
    for (int count = random_between(&draw->random, 0, MOST_FACTS); draw->fact_count < count;) {
        sv_expr *fact = draw_condition(draw, random_between(&draw->random, 1, 2));
        if (sv_assume(draw->ctx, draw->facts[draw->fact_count++] = fact) != SV_OK)
            return false;
    }
    return true;
}

/* NULL if all is right. */
static const char *fault_of(Draw *draw) {
    sv_context *ctx = draw->ctx;
    bool is_possible = draw_premises(draw);
    sv_expr *number = draw_number(draw, 2);
    int64_t ends[] = {INT64_MAX, INT64_MIN};
    enumerate(draw, 0, number, ends);
    if (is_possible != (ends[0] <= ends[1]))
        return is_possible ? "a contradiction is missed" : "sound facts are refused";
    if (!is_possible)
        return NULL;
    sv_verdict holds = SV_UNKNOWN;
    sv_expr *lo = NULL, *hi = NULL;
    if (sv_prove(ctx, sv_compare(ctx, number, SV_LE, sv_int(ctx, ends[1])), &holds) != SV_OK ||
        holds != SV_PROVED)
        return "a true claim is not proved";
    const sv_finding *finding = sv_check(ctx, sv_compare(ctx, number, SV_GT, sv_int(ctx, ends[0])), NULL);
    if (!finding || finding->verdict != SV_REFUTED)
        return "a false claim is not refuted";
    bool is_exact =
        sv_bounds(ctx, number, &lo, &hi) == SV_OK && lo == sv_int(ctx, ends[0]) && hi == sv_int(ctx, ends[1]);
    return is_exact ? NULL : "the bounds are not exact";
}

static void the_solver_agrees_with_enumeration(void **state) {
    (void)state;
    sv_context *ctx = sv_create(NULL);
    uint64_t first = setting("SIZEVARS_TEST_SEED", 0);
    int faults = 0;
    for (uint64_t seed = first; seed < first + CLAIMS * setting("SIZEVARS_TEST_MULTIPLIER", 1); seed++) {
        sv_reset(ctx);
        const char *fault = fault_of(&(Draw){.ctx = ctx, .random = {seed}});
        if (fault && faults++ < 20)
            print_message("seed %llu: %s\n", (unsigned long long)seed, fault);
    }
    sv_destroy(ctx);
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solver_agrees_with_enumeration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
