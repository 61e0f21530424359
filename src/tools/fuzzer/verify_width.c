/* Checks that an answer is no wider than its query, as docs/width.md promises. */
#include "tools/fuzzer/enclosure.h"
#include "tools/fuzzer/verify.h"

/* The values on the way to an answer at one point. */
typedef struct {
    Oracle *oracle;
    const Point *point;
    Interval all, unexcused;
    mpz_t value;
} Trace;

/* `used` has a bit for each of the problem's symbols. */
static bool uses_open_sizes_once(const Problem *problem, const sv_expr *expr, uint64_t *used) {
    for (int i = 0; i < problem->symbol_count; i++) {
        if (problem->symbols[i].symbol != expr)
            continue;
        const sv_declaration *declaration = &problem->symbols[i].declaration;
        bool is_new = !(*used >> i & 1);
        *used |= UINT64_C(1) << i;
        return is_new && declaration->kind == SV_SIZE_SYMBOL && !declaration->most.value;
    }
    for (size_t i = 0; i < sv_operand_count(expr); i++)
        if (!uses_open_sizes_once(problem, sv_operand(expr, i), used))
            return false;
    sv_kind kind = sv_kind_of(expr);
    return kind != SV_POW && kind != SV_EXP2 && kind != SV_SHIFT_LEFT && kind != SV_SYMBOL;
}

static bool is_true(Trace *trace, sv_expr *condition) {
    return oracle_evaluate(trace->oracle, trace->point, condition, trace->value) &&
           mpz_sgn(trace->value) != 0;
}

static void note_value(Trace *trace, sv_expr *expr) {
    uint64_t used = 0;
    if (!oracle_evaluate(trace->oracle, trace->point, expr, trace->value))
        return;
    interval_widen(&trace->all, trace->value);
    bool is_excused =
        sv_kind_of(expr) == SV_MUL && uses_open_sizes_once(trace->oracle->problem, expr, &used) && used;
    if (!is_excused)
        interval_widen(&trace->unexcused, trace->value);
}

static void trace_values(Trace *trace, sv_expr *expr) {
    sv_context *ctx = trace->oracle->problem->ctx;
    sv_kind kind = sv_kind_of(expr);
    sv_expr *partial = sv_operand(expr, 0);
    for (size_t i = kind == SV_LOOKUP; i < sv_operand_count(expr); i++) {
        sv_expr *operand = sv_operand(expr, i);
        if (kind == SV_WHERE && i > 0 && is_true(trace, partial) != (i == 1))
            continue;
        bool is_subtracted = kind == SV_ADD && i > 0 && sv_kind_of(operand) == SV_NEG;
        trace_values(trace, is_subtracted ? sv_operand(operand, 0) : operand);
        if ((kind == SV_AND || kind == SV_OR) && is_true(trace, operand) == (kind == SV_OR))
            break;
        if ((kind == SV_ADD || kind == SV_MUL) && i > 0)
            note_value(trace, partial = (kind == SV_ADD ? sv_add : sv_mul)(ctx, partial, operand));
    }
    note_value(trace, expr);
}

static bool is_over_twice(const Interval *values, const Interval *reach) {
    mpz_t most;
    mpz_init(most);
    mpz_mul_2exp(most, mpz_cmpabs(reach->lo, reach->hi) > 0 ? reach->lo : reach->hi, 1);
    bool is_over = mpz_cmpabs(values->lo, most) > 0 || mpz_cmpabs(values->hi, most) > 0;
    mpz_clear(most);
    return is_over;
}

typedef enum { FITS_32_BITS, FITS_64_BITS, STAYS_NEAR_REACH } Rule;

/* With `sizes` NULL, the rule is about the query at all sizes. */
static bool breaks(const Trace *trace, Rule rule, const Point *sizes) {
    size_t bits = rule == FITS_64_BITS ? 64 : 32;
    if (interval_fits(rule == STAYS_NEAR_REACH ? &trace->unexcused : &trace->all, bits))
        return false;
    Interval reach, extents;
    interval_init(&reach);
    interval_init(&extents);
    bool counts_extents = rule == STAYS_NEAR_REACH || trace->oracle->problem->kind == QUERY_LOOPS;
    bool is_broken =
        enclose_query(trace->oracle, sizes, &reach, counts_extents ? &reach : &extents) &&
        (rule == STAYS_NEAR_REACH ? is_over_twice(&trace->unexcused, &reach) : interval_fits(&reach, bits));
    interval_clear(&reach);
    interval_clear(&extents);
    return is_broken;
}

bool is_too_wide_at(Verifier *verifier, const Point *point, sv_expr *answer) {
    Oracle *oracle = &verifier->oracle;
    sv_index_width width = oracle->problem->width;
    oracle->most_bits = 0;
    if (width == SV_WIDTH_UNBOUNDED || !oracle_evaluate(oracle, point, answer, verifier->actual) ||
        oracle->most_bits < 32)
        return false;
    Trace trace = {.oracle = oracle, .point = point};
    interval_init(&trace.all);
    interval_init(&trace.unexcused);
    mpz_init(trace.value);
    trace_values(&trace, answer);
    bool is_too_wide = width == SV_WIDTH_OF_QUERY
                           ? breaks(&trace, FITS_32_BITS, NULL) || breaks(&trace, FITS_64_BITS, NULL) ||
                                 breaks(&trace, STAYS_NEAR_REACH, point)
                           : breaks(&trace, width == SV_WIDTH_32 ? FITS_32_BITS : FITS_64_BITS, point);
    interval_clear(&trace.all);
    interval_clear(&trace.unexcused);
    mpz_clear(trace.value);
    return is_too_wide;
}
