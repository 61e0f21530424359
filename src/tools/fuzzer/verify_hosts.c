/* What an answer promises to the host that runs it, beyond its value and its width. */
#include "tools/fuzzer/verify.h"

bool is_unsafe_at(Verifier *verifier, const Point *point, sv_expr *answer) {
    Oracle *oracle = &verifier->oracle;
    oracle->is_eager = true;
    oracle->gave_up = false;
    bool is_unsafe = oracle_evaluate(oracle, point, oracle->problem->query, verifier->actual) &&
                     !oracle_evaluate(oracle, point, answer, verifier->actual) && !oracle->gave_up;
    oracle->is_eager = false;
    return is_unsafe;
}

enum { MOST_DIVISIONS = 64 };

/* One for each pair of operands, since a machine gives the quotient and the remainder together. */
typedef struct {
    sv_expr *items[MOST_DIVISIONS];
    size_t count;
} Divisions;

static bool is_natural(sv_context *ctx, sv_expr *value) {
    unsigned signs = 0;
    return sv_sign(ctx, value, &signs) == SV_OK && !(signs & SV_NEGATIVE);
}

/* False where the promise does not hold: with an operand that may be negative, or that may be skipped. */
static bool list_divisions(sv_context *ctx, sv_expr *expr, Divisions *divisions) {
    sv_kind kind = sv_kind_of(expr);
    for (size_t i = 0; i < sv_operand_count(expr); i++)
        if (kind == SV_WHERE || kind == SV_AND || kind == SV_OR ||
            !list_divisions(ctx, sv_operand(expr, i), divisions))
            return false;
    if (kind != SV_FLOORDIV && kind != SV_MOD)
        return true;
    for (size_t i = 0; i < divisions->count; i++)
        if (sv_operand(divisions->items[i], 0) == sv_operand(expr, 0) &&
            sv_operand(divisions->items[i], 1) == sv_operand(expr, 1))
            return true;
    if (divisions->count == MOST_DIVISIONS)
        return false;
    divisions->items[divisions->count++] = expr;
    return is_natural(ctx, sv_operand(expr, 0)) && is_natural(ctx, sv_operand(expr, 1));
}

bool divides_more_than_counted(sv_context *ctx, sv_expr *answer, sv_expr *code) {
    Divisions divisions = {.count = 0};
    sv_cost cost = {0, 0};
    return list_divisions(ctx, code, &divisions) && sv_cost_of(ctx, &answer, 1, &cost) == SV_OK &&
           divisions.count > cost.hard;
}
