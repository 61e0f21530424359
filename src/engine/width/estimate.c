/* Tells at a glance that a rewrite leads out of reach. Each size is put at its upper end, or far beyond any
 * word, and each loop variable spans its loop there. That only steers the rewriting: it justifies no answer,
 * so floating point will do. */
#include "engine/rewrite/rewrite.h"
#include "engine/width/reach.h"

#define FAR 0x1p64
/* For rounding, and for the constants that slack lets a value gain. */
#define TOLERANCE 1.001

typedef struct {
    double lo, hi;
} Span;

typedef struct Estimate {
    Stamp stamp;
    Span span;
    double peak; /* the least reach that has room for the values on the way to it; 0 if the word has */
} Estimate;

static double height_of(Span span) {
    return greater(-span.lo, span.hi);
}

static Span span_of_operation(sv_kind kind, Span a, Span b) {
    switch (kind) {
    case SV_ADD: return (Span){a.lo + b.lo, a.hi + b.hi};
    case SV_MUL:
        return (Span){lesser(lesser(a.lo * b.lo, a.lo * b.hi), lesser(a.hi * b.lo, a.hi * b.hi)),
                      greater(greater(a.lo * b.lo, a.lo * b.hi), greater(a.hi * b.lo, a.hi * b.hi))};
    case SV_NEG: return (Span){-a.hi, -a.lo};
    case SV_POW: {
        Span power = {1, 1};
        for (int i = 0; i < b.lo && i < SV_MAX_DEGREE; i++)
            power = span_of_operation(SV_MUL, power, a);
        return power;
    }
    case SV_FLOORDIV:
        return b.lo < 0 ? (Span){-height_of(a), height_of(a)}
                        : span_of_operation(SV_MUL, a, (Span){1 / greater(b.hi, 1), 1 / greater(b.lo, 1)});
    case SV_MOD: return (Span){lesser(b.lo, 0), a.lo < 0 ? b.hi : lesser(a.hi, b.hi)};
    case SV_MIN: return (Span){lesser(a.lo, b.lo), lesser(a.hi, b.hi)};
    case SV_MAX: return (Span){greater(a.lo, b.lo), greater(a.hi, b.hi)};
    case SV_ABS: return (Span){0, height_of(a)};
    default:
        return has_trait(kind, IS_CONDITION) ? (Span){0, 1} : (Span){lesser(a.lo, b.lo), greater(a.hi, b.hi)};
    }
}

/* ---- Polynomials ---- */

static Estimate estimate_of(Context *ctx, const Poly *p);
static const Estimate *estimate_of_atom(Context *ctx, Atom *atom);

static double beyond_the_word(const Context *ctx, double height) {
    return height > (ctx->width == SV_WIDTH_64 ? 0x1p63 : 0x1p31) ? height : 0;
}

/* The example keeps the ratios between the sizes that the facts ask for. */
static Span span_of_symbol(Context *ctx, const Atom *symbol) {
    const Knowledge *known = symbol->knowledge;
    double far = FAR * greater((double)symbol->samples[HINT_SAMPLE], 1);
    double hi = num_is_finite(known->range.hi) ? num_to_double(known->range.hi) : far;
    if (known->extent)
        return (Span){0, estimate_of(ctx, known->extent).span.hi};
    if (!(symbol->contents & (HAS_LOOP | HAS_INT)))
        return (Span){hi, hi};
    return (Span){num_is_finite(known->range.lo) ? num_to_double(known->range.lo) : -far, hi};
}

static Estimate estimate_of_product(Context *ctx, Atom *product) {
    Estimate own = {.span = {1, 1}};
    for (uint32_t i = 0; i < product->count; i++) {
        const Estimate *factor = estimate_of_atom(ctx, factor_at(product, i));
        own.span = span_of_operation(SV_MUL, own.span, factor->span);
        own.peak = greater(own.peak, factor->peak);
    }
    return own;
}

/* With slack, an operand may be twice the reach, and a product of sizes counts the elements of a tensor. */
static double peak_of_operand(Context *ctx, const Poly *p, Estimate estimate) {
    bool has_slack = ctx->width == SV_WIDTH_OF_QUERY;
    if (has_slack && !(p->contents & (HAS_LOOP | HAS_INT)) && (p->kinds & KIND_BIT(ATOM_PRODUCT)) &&
        num_is(poly_content(ctx, p), 1) && !num_is_finite(range_of(ctx, p).hi))
        return 0;
    return greater(estimate.peak, beyond_the_word(ctx, height_of(estimate.span)) / (has_slack ? 2 : 1));
}

static Estimate estimate_of_operation(Context *ctx, Atom *atom) {
    Estimate own = {0};
    for (uint32_t i = 0; i < atom->count - (atom->kind == ATOM_CALL); i++) {
        Estimate next = estimate_of(ctx, operand(atom, i));
        /* A comparison is written with terms on both sides. */
        own.peak =
            greater(own.peak, atom_is(atom, COMPARISON_KINDS) ? next.peak
                                                              : peak_of_operand(ctx, operand(atom, i), next));
        own.span = i <= (atom->kind == ATOM_WHERE)
                       ? next.span
                       : span_of_operation(operator_of(atom), own.span, next.span);
    }
    return own;
}

static const Estimate *estimate_of_atom(Context *ctx, Atom *atom) {
    if (!atom->estimate)
        atom->estimate = NEW(ctx, Estimate);
    if (atom->estimate->stamp != engine_of(ctx)->facts.stamp) {
        atom->estimate->stamp = engine_of(ctx)->facts.stamp;
        ctx->fuel -= atom->count;
        Estimate own = atom->kind == ATOM_SYMBOL    ? (Estimate){.span = span_of_symbol(ctx, atom)}
                       : atom->kind == ATOM_PRODUCT ? estimate_of_product(ctx, atom)
                                                    : estimate_of_operation(ctx, atom);
        if (atom->kind != ATOM_SYMBOL && atom->knowledge && num_is_small(atom->knowledge->range.hi)) {
            own.span.hi = lesser(own.span.hi, as_double(atom->knowledge->range.hi));
            own.span.lo = lesser(own.span.lo, own.span.hi);
        }
        atom->estimate->span = own.span;
        atom->estimate->peak = own.peak;
    }
    return atom->estimate;
}

/* In a good order, the partial sums stay near half of what is added, or of what is subtracted. */
static Estimate estimate_of(Context *ctx, const Poly *p) {
    double constant = num_to_double(p->constant);
    Estimate sum = {.span = {constant, constant}};
    Span bulk = {lesser(constant, 0), greater(constant, 0)};
    for (uint32_t i = 0; i < p->count; i++) {
        const Estimate *own = estimate_of_atom(ctx, p->terms[i].atom);
        double k = num_to_double(p->terms[i].coefficient);
        Span term =
            k < 0 ? (Span){k * own->span.hi, k * own->span.lo} : (Span){k * own->span.lo, k * own->span.hi};
        sum.span = (Span){sum.span.lo + term.lo, sum.span.hi + term.hi};
        bulk = (Span){bulk.lo + lesser(term.lo, 0), bulk.hi + greater(term.hi, 0)};
        sum.peak = greater(sum.peak, own->peak);
    }
    sum.peak = greater(sum.peak, beyond_the_word(ctx, height_of(bulk)) / 2);
    return sum;
}

/* ---- The query ---- */

static Span span_of_expr(Context *ctx, Expr *expr, Stamp visit, Reach *reach) {
    if (expr->visit == visit)
        return *(const Span *)expr->note;
    Span span = {0, 1};
    bool has_summit = false;
    if (expr->kind == SV_INT)
        span.lo = span.hi = num_to_double(expr->value);
    if (expr->kind == SV_SYMBOL)
        span = estimate_of(ctx, normalise(ctx, expr)).span;
    for (uint32_t i = 0; i < expr->count; i++) {
        Span next = span_of_expr(ctx, expr->operands[i], visit, reach);
        has_summit |= expr->operands[i] == reach->estimate.summit;
        span = expr->count > 1 && i <= (expr->kind == SV_WHERE)
                   ? next
                   : span_of_operation(expr->kind, i ? span : next, next);
    }
    double height = height_of(span);
    if (height > reach->estimate.height * TOLERANCE ||
        (has_summit && expr->kind == SV_ADD && height >= reach->estimate.height))
        reach->estimate.summit = expr;
    reach->estimate.height = greater(reach->estimate.height, height);
    if (expr->count > 0) {
        Span *note = arena_alloc(ctx, sizeof *note);
        *note = span;
        expr->note = note;
        expr->visit = visit;
    }
    return span;
}

static double estimated_reach(Context *ctx, Reach *reach) {
    if (reach->estimate.facts != engine_of(ctx)->facts.stamp) {
        Stamp visit = fresh_stamp(ctx);
        reach->estimate.facts = engine_of(ctx)->facts.stamp;
        reach->estimate.height = 0;
        reach->estimate.summit = NULL;
        Holding holding = set_holding(ctx, NOT_HELD);
        for (size_t i = 0; i < reach->query_count; i++)
            (void)span_of_expr(ctx, reach->queries[i], visit, reach);
        set_holding(ctx, holding);
    }
    return reach->estimate.height;
}

Expr *summit_of(Context *ctx, Reach *reach) {
    (void)estimated_reach(ctx, reach);
    return reach->estimate.summit;
}

/* It is the rules on quotients that multiply a value up. */
bool seems_within_reach(Context *ctx, Reach *reach, const Poly *p, const Poly *replaced) {
    double peak = p->contents & HAS_QUOTIENT ? estimate_of(ctx, p).peak / TOLERANCE : 0;
    return !(peak > 0 && peak > estimate_of(ctx, replaced).peak &&
             peak > beyond_the_word(ctx, estimated_reach(ctx, reach)));
}
