#include "tools/fuzzer/enclosure.h"

typedef struct {
    Oracle *oracle;
    Interval symbols[MAX_SYMBOLS];
    bool is_bounded[MAX_SYMBOLS];
    Interval *seen;
} Box;

void interval_init(Interval *interval) {
    mpz_inits(interval->lo, interval->hi, NULL);
}

void interval_clear(Interval *interval) {
    mpz_clears(interval->lo, interval->hi, NULL);
}

void interval_widen(Interval *interval, const mpz_t value) {
    if (mpz_cmp(value, interval->lo) < 0)
        mpz_set(interval->lo, value);
    if (mpz_cmp(value, interval->hi) > 0)
        mpz_set(interval->hi, value);
}

bool interval_fits(const Interval *interval, size_t bits) {
    mpz_t complement;
    mpz_init(complement);
    mpz_com(complement, interval->lo);
    bool fits = mpz_sizeinbase(interval->hi, 2) < bits && mpz_sizeinbase(complement, 2) < bits;
    mpz_clear(complement);
    return fits;
}

static void set_ends(Interval *interval, const mpz_t lo, const mpz_t hi) {
    mpz_set(interval->lo, lo);
    mpz_set(interval->hi, hi);
}

static void negate(Interval *a) {
    mpz_swap(a->lo, a->hi);
    mpz_neg(a->lo, a->lo);
    mpz_neg(a->hi, a->hi);
}

static void make_symmetric(Interval *a) {
    mpz_abs(a->lo, a->lo);
    mpz_abs(a->hi, a->hi);
    if (mpz_cmp(a->lo, a->hi) > 0)
        mpz_swap(a->lo, a->hi);
    mpz_neg(a->lo, a->hi);
}

/* For an operation that is monotone in each operand. */
static void span_corners(Interval *a, const Interval *b, void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr)) {
    mpz_t corners[4];
    for (int i = 0; i < 4; i++) {
        mpz_init(corners[i]);
        operation(corners[i], i < 2 ? a->lo : a->hi, i % 2 ? b->lo : b->hi);
    }
    set_ends(a, corners[0], corners[0]);
    for (int i = 0; i < 4; i++) {
        interval_widen(a, corners[i]);
        mpz_clear(corners[i]);
    }
}

static void divide(Interval *a, Interval *b) {
    if (mpz_sgn(b->lo) == 0 && mpz_sgn(b->hi) > 0)
        mpz_set_ui(b->lo, 1);
    if (mpz_sgn(b->lo) > 0 || mpz_sgn(b->hi) < 0)
        span_corners(a, b, mpz_fdiv_q);
    else
        make_symmetric(a);
}

static void take_remainder(Interval *a, Interval *b) {
    if (mpz_sgn(b->hi) > 0)
        mpz_sub_ui(b->hi, b->hi, 1);
    mpz_set_ui(a->lo, 0);
    mpz_set_ui(a->hi, 0);
    interval_widen(a, b->lo);
    interval_widen(a, b->hi);
}

static void note(Box *box, const Interval *values) {
    interval_widen(box->seen, values->lo);
    interval_widen(box->seen, values->hi);
}

/* a = a OP b, and `b` is used up. */
static bool combine(Box *box, sv_kind kind, Interval *a, Interval *b) {
    if (kind == SV_ADD) {
        span_corners(a, b, mpz_add);
    } else if (kind == SV_MUL) {
        span_corners(a, b, mpz_mul);
    } else if (kind == SV_POW) {
        make_symmetric(a);
        mpz_pow_ui(a->hi, a->hi, mpz_get_ui(b->hi));
        mpz_neg(a->lo, a->hi);
    } else if (kind == SV_FLOORDIV || kind == SV_MOD) {
        divide(a, b);
        note(box, a); /* a remainder takes the quotient too */
        if (kind == SV_MOD)
            take_remainder(a, b);
    } else if (kind == SV_MIN || kind == SV_MAX || kind == SV_WHERE) {
        interval_widen(a, b->lo);
        interval_widen(a, b->hi);
    } else {
        return false;
    }
    return mpz_sizeinbase(a->lo, 2) + mpz_sizeinbase(a->hi, 2) < SV_MAX_BITS / 16;
}

static bool enclose_leaf(Box *box, sv_expr *leaf, Interval *result) {
    const Problem *problem = box->oracle->problem;
    for (int i = 0; i < problem->symbol_count; i++) {
        if (problem->symbols[i].symbol == leaf) {
            set_ends(result, box->symbols[i].lo, box->symbols[i].hi);
            return box->is_bounded[i];
        }
    }
    return sv_kind_of(leaf) != SV_SYMBOL && oracle_evaluate(box->oracle, NULL, leaf, result->lo) &&
           oracle_evaluate(box->oracle, NULL, leaf, result->hi);
}

static bool enclose(Box *box, sv_expr *expr, Interval *result) {
    sv_kind kind = sv_kind_of(expr);
    size_t count = sv_operand_count(expr);
    bool is_bounded = count ? enclose(box, sv_operand(expr, 0), result) : enclose_leaf(box, expr, result);
    if (kind == SV_NEG || kind == SV_ABS)
        (kind == SV_NEG ? negate : make_symmetric)(result);
    else if (count == 1 && kind != SV_NOT)
        return false;
    Interval next;
    interval_init(&next);
    for (size_t i = 1; is_bounded && i < count; i++) {
        is_bounded = enclose(box, sv_operand(expr, i), &next) &&
                     (sv_is_condition(expr) || combine(box, kind, result, &next));
        note(box, result);
    }
    interval_clear(&next);
    if (sv_is_condition(expr)) {
        mpz_set_ui(result->lo, 0);
        mpz_set_ui(result->hi, 1);
    }
    note(box, result);
    return is_bounded;
}

static bool enclose_symbol(Box *box, const Point *point, int index) {
    const sv_declaration *declaration = &box->oracle->problem->symbols[index].declaration;
    Interval *symbol = &box->symbols[index];
    if (declaration->extent) {
        bool is_bounded = enclose(box, declaration->extent, symbol);
        mpz_set_ui(symbol->lo, 0);
        mpz_sub_ui(symbol->hi, symbol->hi, mpz_sgn(symbol->hi) > 0);
        return is_bounded;
    }
    if (point)
        set_ends(symbol, point->values[index], point->values[index]);
    return point || (oracle_evaluate(box->oracle, NULL, declaration->least.value, symbol->lo) &&
                     oracle_evaluate(box->oracle, NULL, declaration->most.value, symbol->hi));
}

bool enclose_query(Oracle *oracle, const Point *point, Interval *values, Interval *extents) {
    const Problem *problem = oracle->problem;
    Box box = {.oracle = oracle, .seen = extents};
    bool is_bounded = true;
    for (int i = 0; i < problem->symbol_count; i++) {
        interval_init(&box.symbols[i]);
        box.is_bounded[i] = enclose_symbol(&box, point, i);
        is_bounded &= box.is_bounded[i] || !problem->symbols[i].declaration.extent;
    }
    box.seen = values;
    Interval result;
    interval_init(&result);
    is_bounded = is_bounded && enclose(&box, problem->query, &result);
    interval_clear(&result);
    for (int i = 0; i < problem->symbol_count; i++)
        interval_clear(&box.symbols[i]);
    return is_bounded;
}
