#include "tools/fuzzer/enclosure.h"

enum { LONGEST_BOUND = SV_MAX_BITS / 16 };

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

/* The result has no bit that both operands lack, and the sign counts as one. */
static void combine_bits(sv_kind kind, Interval *a, Interval *b) {
    if (kind == SV_BIT_AND && (mpz_sgn(a->lo) >= 0 || mpz_sgn(b->lo) >= 0)) {
        if (mpz_sgn(a->lo) < 0 || (mpz_sgn(b->lo) >= 0 && mpz_cmp(b->hi, a->hi) < 0))
            mpz_set(a->hi, b->hi);
        mpz_set_ui(a->lo, 0);
        return;
    }
    interval_widen(a, b->lo);
    interval_widen(a, b->hi);
    bool has_sign = mpz_sgn(a->lo) < 0;
    mpz_com(a->lo, a->lo);
    mpz_ui_pow_ui(a->hi, 2, mpz_sizeinbase(mpz_cmp(a->lo, a->hi) > 0 ? a->lo : a->hi, 2));
    mpz_mul_si(a->lo, a->hi, has_sign ? -1 : 0);
    mpz_sub_ui(a->hi, a->hi, 1);
}

static void clamp(mpz_t value, long least, long most) {
    if (mpz_cmp_si(value, least) < 0 || mpz_cmp_si(value, most) > 0)
        mpz_set_si(value, mpz_cmp_si(value, least) < 0 ? least : most);
}

/* A power that is cut short here is too long to count as a bound, and divides any bound to 0 or -1. */
static void raise_two_to(mpz_t count) {
    clamp(count, 0, LONGEST_BOUND);
    mpz_ui_pow_ui(count, 2, mpz_get_ui(count));
}

static void take_log2(mpz_t value) {
    mpz_set_ui(value, mpz_sgn(value) > 0 ? mpz_sizeinbase(value, 2) - 1 : 0);
}

static void round_up_to_power(mpz_t value) {
    mpz_sub_ui(value, value, 1);
    mpz_ui_pow_ui(value, 2, mpz_sgn(value) > 0 ? mpz_sizeinbase(value, 2) : 0);
}

static void map_ends(Interval *a, void (*rising)(mpz_t)) {
    rising(a->lo);
    rising(a->hi);
}

static bool is_short(const Interval *a) {
    return mpz_sizeinbase(a->lo, 2) + mpz_sizeinbase(a->hi, 2) < LONGEST_BOUND;
}

/* a = OP a */
static bool transform(sv_kind kind, Interval *a) {
    switch (kind) {
    case SV_NOT: break;
    case SV_NEG: negate(a); break;
    case SV_ABS: make_symmetric(a); break;
    case SV_BIT_NOT:
        mpz_swap(a->lo, a->hi);
        mpz_com(a->lo, a->lo);
        mpz_com(a->hi, a->hi);
        break;
    case SV_EXP2: map_ends(a, raise_two_to); break;
    case SV_LOG2: map_ends(a, take_log2); break;
    case SV_NEXT_POW2: map_ends(a, round_up_to_power); break;
    default: return false;
    }
    return is_short(a);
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
    } else if (kind == SV_BIT_AND || kind == SV_BIT_OR || kind == SV_BIT_XOR) {
        combine_bits(kind, a, b);
    } else if (kind == SV_SHIFT_LEFT || kind == SV_SHIFT_RIGHT) {
        map_ends(b, raise_two_to);
        span_corners(a, b, kind == SV_SHIFT_LEFT ? mpz_mul : mpz_fdiv_q);
    } else if (kind != SV_LOOKUP) { /* a table's interval is that of its values */
        return false;
    }
    return is_short(a);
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
    if (count == 1 && !transform(kind, result))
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

/* The ends of its range are not computed on the way to anything. */
static bool enclose_table(Box *box, const sv_declaration *table, Interval *values) {
    Interval *seen = box->seen, ignored, most;
    interval_init(&ignored);
    interval_init(&most);
    box->seen = &ignored;
    bool is_bounded = table->least.value && table->most.value && enclose(box, table->least.value, values) &&
                      enclose(box, table->most.value, &most);
    interval_widen(values, most.hi);
    box->seen = seen;
    interval_clear(&ignored);
    interval_clear(&most);
    return is_bounded;
}

static bool enclose_symbol(Box *box, const Point *point, int index) {
    const sv_declaration *declaration = &box->oracle->problem->symbols[index].declaration;
    Interval *symbol = &box->symbols[index];
    if (declaration->length)
        return enclose_table(box, declaration, symbol);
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
