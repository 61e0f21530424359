#include "tools/fuzzer/sample.h"

enum { DRAWS_PER_POINT = 4, MOST_PARTS_SOLVED = 1000 };

/* Mostly small, since most faults show there; now and then past 32, 64 or 128 bits. */
static void draw_distance(Random *random, mpz_t distance) {
    static const int scales[] = {0, 1, 3, 3, 8, 8, 20, 70, 5000};
    int scale = RANDOM_ITEM(random, scales);
    mpz_set_ui(distance, (unsigned long)random_between(random, 0, scale));
    if (random_one_in(random, 24)) {
        static const unsigned bits[] = {31, 32, 62, 63, 64, 130};
        mpz_setbit(distance, RANDOM_ITEM(random, bits));
        mpz_sub_ui(distance, distance, 2);
    }
}

static bool is_within(const mpz_t value, const mpz_t lo, const mpz_t hi) {
    return (!lo || mpz_cmp(lo, value) <= 0) && (!hi || mpz_cmp(value, hi) <= 0);
}

/* Near zero, near an end or anywhere between the ends. NULL is an open end. */
static void draw_between(Random *random, const mpz_t lo, const mpz_t hi, mpz_t value) {
    draw_distance(random, value);
    if (random_one_in(random, 2))
        mpz_neg(value, value);
    if ((!lo && !hi) || (random_one_in(random, 3) && is_within(value, lo, hi)))
        return;
    mpz_abs(value, value);
    if (lo && hi) {
        mpz_t width;
        mpz_init(width);
        mpz_sub(width, hi, lo);
        mpz_add_ui(width, width, 1);
        if (random_one_in(random, 3))
            mpz_set_ui(value, (uint32_t)random_bits(random));
        mpz_mod(value, value, width);
        mpz_clear(width);
    }
    if (lo && (!hi || random_one_in(random, 2)))
        mpz_add(value, lo, value);
    else
        mpz_sub(value, hi, value);
}

/* The values that a symbol other than a table may have, given those before it. */
typedef struct {
    mpz_t lo, hi;
    mpz_srcptr least, most; /* NULL for an open end */
} Ends;

/* False if its loop is empty. Either way, the caller clears `lo` and `hi`. */
static bool read_ends(Oracle *oracle, const Point *point, int index, Ends *ends) {
    const sv_declaration *declaration = &oracle->problem->symbols[index].declaration;
    mpz_inits(ends->lo, ends->hi, NULL);
    bool is_loop = declaration->extent;
    ends->least =
        is_loop || oracle_evaluate(oracle, point, declaration->least.value, ends->lo) ? ends->lo : NULL;
    ends->most =
        is_loop || oracle_evaluate(oracle, point, declaration->most.value, ends->hi) ? ends->hi : NULL;
    if (!is_loop)
        return true;
    bool has_steps = oracle_evaluate(oracle, point, declaration->extent, ends->hi) && mpz_sgn(ends->hi) > 0;
    mpz_sub_ui(ends->hi, ends->hi, 1);
    return has_steps;
}

/* With `keep`, the symbol's present value stays if it is still in range. */
static bool draw_symbol(Oracle *oracle, Random *random, Point *point, int index, bool keep) {
    if (oracle->problem->symbols[index].declaration.length) {
        if (!keep)
            mpz_set_ui(point->values[index], (uint16_t)random_bits(random));
        return oracle_allows_table(oracle, point, index);
    }
    Ends ends;
    bool exists = read_ends(oracle, point, index, &ends);
    if (exists && !(keep && is_within(point->values[index], ends.least, ends.most)))
        draw_between(random, ends.least, ends.most, point->values[index]);
    mpz_clears(ends.lo, ends.hi, NULL);
    return exists;
}

bool is_allowed_value(Oracle *oracle, const Point *point, int index) {
    if (oracle->problem->symbols[index].declaration.length)
        return oracle_allows_table(oracle, point, index);
    Ends ends;
    bool is_allowed =
        read_ends(oracle, point, index, &ends) && is_within(point->values[index], ends.least, ends.most);
    mpz_clears(ends.lo, ends.hi, NULL);
    return is_allowed;
}

bool sample_symbol(Oracle *oracle, Random *random, Point *point, int index) {
    return draw_symbol(oracle, random, point, index, false);
}

bool satisfies_facts(Oracle *oracle, const Point *point) {
    const Problem *problem = oracle->problem;
    mpz_t truth;
    mpz_init(truth);
    bool holds = true;
    for (int i = 0; holds && i < problem->fact_count; i++)
        holds = oracle_evaluate(oracle, point, problem->facts[i], truth) && mpz_sgn(truth) != 0;
    mpz_clear(truth);
    return holds;
}

bool meets_undefined_mask(Oracle *oracle, const Point *point) {
    const Problem *problem = oracle->problem;
    mpz_t truth;
    mpz_init(truth);
    bool is_allowed = true, is_undefined = false;
    for (int i = 0; is_allowed && i < problem->fact_count; i++) {
        bool is_mask = picks_steps(problem, i);
        if (is_mask && is_undefined)
            continue;
        bool is_defined = oracle_evaluate(oracle, point, problem->facts[i], truth);
        is_undefined |= is_mask && !is_defined;
        is_allowed = is_defined ? mpz_sgn(truth) != 0 : is_mask;
    }
    mpz_clear(truth);
    return is_allowed && is_undefined;
}

bool is_allowed_point(Oracle *oracle, const Point *point) {
    for (int i = 0; i < oracle->problem->symbol_count; i++)
        if (!is_allowed_value(oracle, point, i))
            return false;
    return satisfies_facts(oracle, point);
}

/* Moves a symbol so that `side == other` holds, where `side` is that symbol or its remainder. */
static bool solve_side(Oracle *oracle, Point *point, sv_expr *side, sv_expr *other, mpz_t scratch[2]) {
    sv_expr *symbol = sv_kind_of(side) == SV_MOD ? sv_operand(side, 0) : side;
    for (int i = 0; i < oracle->problem->symbol_count; i++) {
        if (oracle->problem->symbols[i].symbol == symbol &&
            oracle_evaluate(oracle, point, side, scratch[0]) &&
            oracle_evaluate(oracle, point, other, scratch[1])) {
            mpz_sub(point->values[i], point->values[i], scratch[0]);
            mpz_add(point->values[i], point->values[i], scratch[1]);
            return true;
        }
    }
    return false;
}

/* Names can make a conjunction exponentially long, so only `parts_left` of its parts are tried. */
static void solve_equalities(Oracle *oracle, Random *random, Point *point, sv_expr *fact, int *parts_left) {
    for (size_t i = 0; sv_kind_of(fact) == SV_AND && i < sv_operand_count(fact) && (*parts_left)-- > 0; i++)
        solve_equalities(oracle, random, point, sv_operand(fact, i), parts_left);
    if (sv_kind_of(fact) != SV_EQ)
        return;
    mpz_t scratch[2];
    mpz_inits(scratch[0], scratch[1], NULL);
    size_t first = random_one_in(random, 2);
    if (!solve_side(oracle, point, sv_operand(fact, first), sv_operand(fact, !first), scratch))
        solve_side(oracle, point, sv_operand(fact, !first), sv_operand(fact, first), scratch);
    mpz_clears(scratch[0], scratch[1], NULL);
}

bool sample_repair(Oracle *oracle, Random *random, Point *point) {
    for (int i = 0; i < oracle->problem->symbol_count; i++)
        if (!draw_symbol(oracle, random, point, i, true))
            return false;
    return satisfies_facts(oracle, point);
}

/* A fresh draw seldom meets an equality, so under facts a point keeps some values of an earlier one. */
bool sample_neighbour(Oracle *oracle, Random *random, const Point *earlier, Point *point) {
    const Problem *problem = oracle->problem;
    for (int i = 0; i < problem->symbol_count; i++) {
        mpz_set(point->values[i], earlier->values[i]);
        if (!draw_symbol(oracle, random, point, i, problem->fact_count > 0 && random_one_in(random, 2)))
            return false;
    }
    if (satisfies_facts(oracle, point))
        return true;
    for (int i = 0; i < problem->fact_count; i++)
        solve_equalities(oracle, random, point, problem->facts[i], &(int){MOST_PARTS_SOLVED});
    return sample_repair(oracle, random, point);
}

/* Solving an equality can square a value at each point, until the oracle gives up on formulas that use it. */
static bool is_modest(const Problem *problem, const Point *point) {
    enum { MOST_BITS = 512 };
    for (int i = 0; i < problem->symbol_count; i++)
        if (mpz_sizeinbase(point->values[i], 2) > MOST_BITS)
            return false;
    return true;
}

int sample_points(Oracle *oracle, Point *points, int capacity) {
    const Problem *problem = oracle->problem;
    point_at_witness(oracle, &points[0]);
    Random random = {~problem->seed};
    int count = 1;
    for (int draws = 0; count < capacity && draws < DRAWS_PER_POINT * capacity; draws++)
        count += sample_neighbour(oracle, &random, &points[count - 1], &points[count]) &&
                 is_modest(problem, &points[count]);
    return count;
}
