/* FLINT aborts on huge input and must not be jumped across, so it gets a small copy of the polynomial and
 * fills in a fixed table, with no call back into the library. */
#include "engine/poly/flint_bridge.h"

#ifdef SV_WITHOUT_FLINT

void flint_add_factors(Context *ctx, Poly *p, Polys *factors) {
    VEC_PUSH(ctx, *factors, p);
}

void flint_release_thread(void) {
}

#else

#include <stdlib.h>

#include <flint/flint.h>
#include <flint/fmpz.h>
#include <flint/fmpz_mpoly.h>
#include <flint/fmpz_mpoly_factor.h>

enum { MOST_VARIABLES = 8, MOST_TERMS = 64, HIGHEST_DEGREE = 8, FUEL_OF_FACTORING = 5000 };
enum { LARGEST_COEFFICIENT_BITS = FLINT_BITS - 4, BYTES_FOR_FACTORING = 1 << 24 };

typedef struct {
    slong coefficient;
    ulong exponents[MOST_VARIABLES];
} Row;

typedef struct {
    Atom *variables[MOST_VARIABLES];
    int variable_count;
    Row rows[MOST_TERMS]; /* the polynomial on the way in; its factors, one after another, on the way out */
    int row_count;
    int factor_ends[HIGHEST_DEGREE], factor_count;
    slong unit;
} Sheet;

static bool add_row(Sheet *sheet, Term term) {
    if (sheet->row_count == MOST_TERMS || !num_is_small(term.coefficient) ||
        num_bit_length(term.coefficient) >= FLINT_BITS || factor_count(term.atom) > HIGHEST_DEGREE)
        return false;
    Row *row = &sheet->rows[sheet->row_count++];
    row->coefficient = (slong)num_small_value(term.coefficient);
    for (uint32_t i = 0; i < factor_count(term.atom); i++) {
        int column = 0;
        while (column < sheet->variable_count && sheet->variables[column] != factor_at(term.atom, i))
            column++;
        if (column == MOST_VARIABLES)
            return false;
        sheet->variable_count += column == sheet->variable_count;
        sheet->variables[column] = factor_at(term.atom, i);
        row->exponents[column]++;
    }
    return true;
}

static bool copy_factor_out(Sheet *sheet, const fmpz_mpoly_t factor, const fmpz_mpoly_ctx_t ring) {
    for (slong i = 0; i < fmpz_mpoly_length(factor, ring); i++) {
        if (sheet->row_count == MOST_TERMS || fmpz_bits(factor->coeffs + i) > LARGEST_COEFFICIENT_BITS)
            return false;
        Row *row = &sheet->rows[sheet->row_count++];
        row->coefficient = fmpz_get_si(factor->coeffs + i);
        fmpz_mpoly_get_term_exp_ui(row->exponents, factor, i, ring);
    }
    sheet->factor_ends[sheet->factor_count++] = sheet->row_count;
    return true;
}

static bool factor_sheet(Sheet *sheet) {
    fmpz_mpoly_ctx_t ring;
    fmpz_mpoly_t product;
    fmpz_mpoly_factor_t factors;
    fmpz_mpoly_ctx_init(ring, sheet->variable_count, ORD_LEX);
    fmpz_mpoly_init(product, ring);
    fmpz_mpoly_factor_init(factors, ring);
    for (int i = 0; i < sheet->row_count; i++)
        fmpz_mpoly_push_term_si_ui(product, sheet->rows[i].coefficient, sheet->rows[i].exponents, ring);
    fmpz_mpoly_sort_terms(product, ring);

    bool fits = fmpz_mpoly_factor(factors, product, ring);
    sheet->row_count = 0;
    sheet->unit = fmpz_get_si(factors->constant);
    for (slong i = 0; fits && i < factors->num; i++)
        for (slong power = fmpz_get_si(factors->exp + i); fits && power > 0; power--)
            fits = copy_factor_out(sheet, factors->poly + i, ring);

    fmpz_mpoly_factor_clear(factors, ring);
    fmpz_mpoly_clear(product, ring);
    fmpz_mpoly_ctx_clear(ring);
    return fits;
}

static Poly *poly_from_rows(Context *ctx, const Sheet *sheet, int first, int end) {
    Sum sum = sum_begin(ctx);
    for (const Row *row = sheet->rows + first; row < sheet->rows + end; row++) {
        Atom *monomial = NULL;
        for (int column = 0; column < sheet->variable_count; column++)
            for (ulong power = 0; power < row->exponents[column]; power++)
                monomial = monomial_mul(ctx, monomial, sheet->variables[column]);
        sum_add_term(ctx, &sum, NUM(row->coefficient), monomial);
    }
    return sum_finish(ctx, &sum);
}

/* FLINT ends the process where malloc fails. So it is not called unless far more than it takes can be had. */
static void require_memory(Context *ctx) {
    void *volatile room = malloc(BYTES_FOR_FACTORING);
    if (!room)
        fail(ctx, SV_ERROR_MEMORY, "out of memory");
    free(room);
}

void flint_add_factors(Context *ctx, Poly *p, Polys *factors) {
    Sheet *sheet = NEW(ctx, Sheet);
    bool fits = true;
    for (uint32_t i = 0; fits && i < poly_length(p); i++)
        fits = add_row(sheet, poly_term(p, i));
    ctx->fuel -= FUEL_OF_FACTORING;
    if (fits)
        require_memory(ctx);
    if (!fits || !factor_sheet(sheet)) {
        VEC_PUSH(ctx, *factors, p);
        return;
    }
    for (int i = 0; i < sheet->factor_count; i++) {
        Poly *factor = poly_from_rows(ctx, sheet, i ? sheet->factor_ends[i - 1] : 0, sheet->factor_ends[i]);
        VEC_PUSH(ctx, *factors, i ? factor : poly_scale(ctx, factor, NUM(sheet->unit)));
    }
}

void flint_release_thread(void) {
    flint_cleanup();
}

#endif
