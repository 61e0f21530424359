#include "tools/fuzzer/tables.h"

#include "tools/fuzzer/random.h"

/* How much wider the range is than the table needs. */
static void find_slack(const TableShape *shape, const mpz_t lo, const mpz_t hi, mpz_t slack) {
    mpz_sub(slack, hi, lo);
    if (shape->is_distinct) {
        mpz_sub(slack, slack, shape->length);
        mpz_add_ui(slack, slack, 1);
    }
}

bool shape_exists(const TableShape *shape) {
    if (mpz_sgn(shape->length) <= 0 || !shape->has_lo || !shape->has_hi)
        return mpz_sgn(shape->length) >= 0;
    mpz_t slack;
    mpz_init(slack);
    find_slack(shape, shape->lo, shape->hi, slack);
    bool exists = mpz_sgn(slack) >= 0;
    mpz_clear(slack);
    return exists;
}

/* An open end is put a little further from the other than the table needs. */
static void close_ends(const TableShape *shape, Random *random, mpz_t lo, mpz_t hi) {
    mpz_t span;
    mpz_init(span);
    mpz_add_ui(span, shape->length, (unsigned long)random_between(random, 0, 40));
    if (shape->has_lo)
        mpz_set(lo, shape->lo);
    else if (shape->has_hi)
        mpz_sub(lo, shape->hi, span);
    else
        mpz_set_si(lo, random_between(random, -20, 4));
    if (shape->has_hi)
        mpz_set(hi, shape->hi);
    else
        mpz_add(hi, lo, span);
    mpz_clear(span);
}

static Random random_for_cell(uint64_t seed, const mpz_t index) {
    Random random = {seed};
    return (Random){random_bits(&random) ^ mpz_get_ui(index)};
}

/* Often at an end, where faults show. */
static void draw_value(Random random, const mpz_t lo, const mpz_t hi, mpz_t value) {
    if (random_one_in(&random, 3)) {
        mpz_set(value, random_one_in(&random, 2) ? lo : hi);
        return;
    }
    mpz_sub(value, hi, lo);
    mpz_add_ui(value, value, 1);
    mpz_mul_ui(value, value, (uint32_t)random_bits(&random));
    mpz_fdiv_q_2exp(value, value, 32);
    mpz_add(value, value, lo);
}

/* The middle cell splits the range between the two halves. `lo` and `hi` are used up. */
static void read_by_halving(const TableShape *shape, uint64_t seed, const mpz_t index, mpz_t lo, mpz_t hi,
                            mpz_t value) {
    mpz_t first, end, middle;
    mpz_inits(first, middle, NULL);
    mpz_init_set(end, shape->length);
    for (int side = 1; side != 0;) {
        mpz_add(middle, first, end);
        mpz_fdiv_q_2exp(middle, middle, 1);
        draw_value(random_for_cell(seed, middle), lo, hi, value);
        side = mpz_cmp(index, middle);
        mpz_set(side < 0 ? hi : lo, value);
        mpz_add_ui(side < 0 ? end : first, middle, side > 0);
    }
    mpz_clears(first, end, middle, NULL);
}

/* Half of them run from one end of the range to the other, as offsets do. A strict one adds the index. */
static void read_sorted(const TableShape *shape, uint64_t seed, const mpz_t index, mpz_t lo, mpz_t hi,
                        mpz_t value) {
    find_slack(shape, lo, hi, value);
    mpz_add(hi, lo, value);
    mpz_add_ui(value, index, 1);
    if (seed % 2 && (mpz_sgn(index) == 0 || mpz_cmp(value, shape->length) == 0))
        mpz_set(value, mpz_sgn(index) == 0 ? lo : hi);
    else
        read_by_halving(shape, seed, index, lo, hi, value);
    if (shape->is_distinct)
        mpz_add(value, value, index);
}

/* Steps that share no factor with the size of the range reach no value twice. */
static void read_distinct(Random *random, const mpz_t index, const mpz_t lo, mpz_t hi, mpz_t value) {
    mpz_ptr size = hi;
    mpz_sub(size, hi, lo);
    mpz_add_ui(size, size, 1);
    unsigned long step = (unsigned long)random_between(random, 1, 60);
    while (mpz_gcd_ui(NULL, size, step) != 1)
        step++;
    mpz_mul_ui(value, index, step);
    mpz_sub_ui(value, value, (unsigned long)random_between(random, 0, 60));
    mpz_mod(value, value, size);
    mpz_add(value, value, lo);
}

void shape_read(const TableShape *shape, uint64_t seed, const mpz_t index, mpz_t value) {
    Random random = {seed};
    mpz_t lo, hi;
    mpz_inits(lo, hi, NULL);
    close_ends(shape, &random, lo, hi);
    if (shape->is_sorted)
        read_sorted(shape, seed, index, lo, hi, value);
    else if (shape->is_distinct)
        read_distinct(&random, index, lo, hi, value);
    else
        draw_value(random_for_cell(seed, index), lo, hi, value);
    mpz_clears(lo, hi, NULL);
}

bool shape_allows(const TableShape *shape, const mpz_t index, const mpz_t value) {
    mpz_t first, last;
    mpz_init_set(first, value);
    mpz_init_set(last, value);
    if (shape->is_sorted && shape->is_distinct) {
        mpz_sub(first, value, index);
        mpz_add(last, first, shape->length);
        mpz_sub_ui(last, last, 1);
    }
    bool allows = mpz_sgn(index) >= 0 && mpz_cmp(index, shape->length) < 0 &&
                  (!shape->has_lo || mpz_cmp(shape->lo, first) <= 0) &&
                  (!shape->has_hi || mpz_cmp(last, shape->hi) <= 0);
    mpz_clears(first, last, NULL);
    return allows;
}

bool shape_allows_step(const TableShape *shape, const mpz_t run, const mpz_t rise) {
    if (mpz_sgn(run) == 0)
        return mpz_sgn(rise) == 0;
    if (shape->is_sorted)
        return shape->is_distinct ? mpz_cmp(rise, run) >= 0 : mpz_sgn(rise) >= 0;
    return !shape->is_distinct || mpz_sgn(rise) != 0;
}
