/* Run-time support for the generated rules. */
#include "engine/facts/samples.h"
#include "engine/poly/census.h"
#include "engine/rewrite/rules.h"

static bool has_shape(const Poly *sum, Term term, Shape shape) {
    if (shape == SHAPE_ALONE)
        return poly_as_atom(sum) == term.atom;
    return num_is(term.coefficient, shape == SHAPE_ADDED ? 1 : -1);
}

static bool is_factor_before(const Poly *sum, uint32_t end, const Atom *atom) {
    for (uint32_t i = 0; (sum->kinds & KIND_BIT(ATOM_PRODUCT)) && i < end; i++)
        if (monomial_has(sum->terms[i].atom, atom))
            return true;
    return false;
}

bool find_next_match(Context *ctx, Poly *sum, AtomKind kind, Shape shape, Match *match) {
    for (uint32_t i = match->term, k = match->factor; i < sum->count; i++, k = 0) {
        Term term = sum->terms[i];
        if (!(term.atom->kinds & KIND_BIT(kind)) ||
            (shape != SHAPE_SCALED && (term.atom->kind != kind || !has_shape(sum, term, shape))))
            continue;
        while (k < factor_count(term.atom)) {
            Atom *atom = factor_at(term.atom, k++);
            if (atom->kind == kind && (shape != SHAPE_SCALED || !is_factor_before(sum, i, atom))) {
                *match = (Match){
                    i,   k, sum, atom, shape == SHAPE_SCALED ? NULL : poly_constant(ctx, term.coefficient),
                    NULL};
                return has_fuel(ctx);
            }
        }
    }
    return false;
}

Poly *match_cofactor(Context *ctx, Match *match) {
    if (!match->cofactor)
        poly_split(ctx, match->sum, match->atom, &match->cofactor, NULL);
    return match->cofactor;
}

Poly *match_rest(Context *ctx, Match *match) {
    if (!match->rest)
        match->rest =
            poly_add_product(ctx, match->sum, NUM(-1), match_cofactor(ctx, match), poly_of(ctx, match->atom));
    return match->rest;
}

static bool is_seen_false(Context *ctx, const Poly *excuse, const Poly *claim) {
    Samples excused = samples_of(ctx, excuse);
    Samples claimed = samples_of(ctx, claim);
    for (int k = 0; k < SAMPLE_COUNT; k++)
        if (is_sample_kept(ctx, k) && excused.at[k] == 0 && claimed.at[k] == 0)
            return true;
    return false;
}

/* The claim is rewritten in a case, by rules that may ask the same of its parts. So that counts as a retry.
 */
bool holds_unless(Context *ctx, Poly *excuse, Poly *claim) {
    enum { HEAVIEST_CLAIM = 40 };
    if (poly_is_constant(claim) || ((claim->contents & HAS_CHOICE) && claim->weight > HEAVIEST_CLAIM) ||
        engine_of(ctx)->retry_depth == DEEPEST_RETRY || is_seen_false(ctx, excuse, claim))
        return poly_is(claim, 1);
    engine_of(ctx)->retry_depth++;
    Poly *there = renormalise_if(ctx, poly_not(ctx, excuse), claim);
    engine_of(ctx)->retry_depth--;
    return !there || poly_is(there, 1);
}

static bool is_cheaper_than_rival(Context *ctx, Chooser *chooser, Poly *result) {
    return poly_is_cheaper(ctx, result, ((CheaperThan *)chooser)->rival);
}

CheaperThan cheaper_than(Poly *rival) {
    return (CheaperThan){{is_cheaper_than_rival}, rival};
}
