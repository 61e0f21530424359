/* The engine's form of an expression: an interned polynomial with integer coefficients over atoms, so that
 * equal polynomials are equal pointers. A condition is the polynomial 0 or 1, or one condition atom.
 * Nothing here uses a fact. */
#ifndef SV_ENGINE_POLY_POLY_H
#define SV_ENGINE_POLY_POLY_H

#include "engine/state.h"

typedef enum {
    ATOM_SYMBOL,
    ATOM_PRODUCT, /* two or more other atoms, in falling order, a power being repeated */
    ATOM_GROUP,   /* a sum kept whole, because multiplying it out would blow up */
    ATOM_DIV,
    ATOM_MOD,
    ATOM_MIN, /* Max(a, b) is -Min(-a, -b) ... */
    ATOM_MAX, /* ... until an answer is written out */
    ATOM_WHERE,
    ATOM_GE, /* its one operand compared with 0 */
    ATOM_EQ,
    ATOM_NE,
    ATOM_AND, /* evaluated from the left, as far as needed */
    ATOM_OR,
    ATOM_CALL, /* any other operator, known by its row alone: its operands, and then its sv_kind as a constant
                */
} AtomKind;

#define KIND_BIT(kind) (1U << (kind))

enum {
    PLAIN_KINDS = KIND_BIT(ATOM_SYMBOL) | KIND_BIT(ATOM_PRODUCT),
    DIVISION_KINDS = KIND_BIT(ATOM_DIV) | KIND_BIT(ATOM_MOD),
    CHOICE_KINDS = KIND_BIT(ATOM_MIN) | KIND_BIT(ATOM_MAX) | KIND_BIT(ATOM_WHERE),
    COMPARISON_KINDS = KIND_BIT(ATOM_GE) | KIND_BIT(ATOM_EQ) | KIND_BIT(ATOM_NE),
    CONNECTIVE_KINDS = KIND_BIT(ATOM_AND) | KIND_BIT(ATOM_OR),
    CONDITION_KINDS = COMPARISON_KINDS | CONNECTIVE_KINDS,
};

/* What occurs in an atom or polynomial at any depth. */
enum {
    HAS_QUOTIENT = 1,
    HAS_CHOICE = 2,
    MAY_BE_UNDEFINED = 4, /* a symbolic divisor, or another partial operation */
    HAS_UNHINTED = 8,
    HAS_INT = 16,
    HAS_LOOP = 32,
    HAS_CALL = 64,
    HAS_PART = 128, /* a symbol that stands for a quotient of a size: see rewrite/parts.c */
    HAS_HARD = HAS_QUOTIENT | HAS_CHOICE,
    HAS_NO_HINT = HAS_UNHINTED | HAS_INT | HAS_LOOP,
};

enum { SAMPLE_COUNT = 4 };

typedef union {
    Poly *poly;
    Atom *factor;
} Operand;

struct Atom {
    Entry entry;   /* hashed by identity: a name has a new atom each time that it is declared */
    uint64_t hash; /* by structure, which is what answers may depend on */
    /* Rises with the innermost loop used, then with nesting; it depends on structure alone. */
    uint64_t order;
    uint32_t id; /* breaks a tie in `order` */
    uint32_t count;
    uint32_t signature; /* a bit for each factor, so that most non-divisors show at once */
    uint32_t weight;    /* an estimate of the operations needed; saturates */
    uint16_t kinds;     /* KIND_BIT of itself and of its factors */
    uint8_t kind, contents;
    uint8_t sample_bits; /* the length of its longest sample; 0 until it has them */
    /* From here to `range`, all is zero in a new atom. */
    Poly *as_poly;
    union {
        Symbol *symbol;
        Atom *quotient; /* of a division, once known: see census.h */
        Poly *negation; /* of a condition, once known */
    };
    struct Knowledge *knowledge;
    struct Estimate *estimate; /* once needed: see width/estimate.c */
    Stamp range_stamp, normal_stamp, image_stamp, census_stamp;
    Stamp ends_stamp; /* four times that of the facts, and a bit for each end that is known */
    Range range;
    Poly *ends[2];
    Poly *normal; /* where rewrites are not held back */
    union {
        Poly *image;
        Expr *written;
    };
    union {
        int64_t samples[SAMPLE_COUNT];
        struct { /* over the solver's unknowns: see solve/system.h */
            Stamp value_stamp, index_stamp;
            Num value;
            uint32_t index;
        };
    };
    Operand operands[];
};

typedef struct Term {
    Num coefficient;
    Atom *atom;
} Term;

struct Poly {
    Entry entry;
    uint32_t count;
    uint32_t weight;
    uint16_t kinds;
    uint8_t contents;
    bool is_nonnegative; /* the prover's verdict, with so many goals and in this state */
    uint16_t verdict_goals;
    uint16_t hard; /* its hard cost, once known and unless that is more; see census.h */
    Stamp verdict_stamp, joined_stamp, range_stamp;
    Polys *factors;          /* once known */
    struct Samples *samples; /* the same */
    Poly *joined;
    Range range;
    Num constant;
    Term terms[]; /* in falling order */
};

static inline bool atom_above(const Atom *a, const Atom *b) {
    return a->order != b->order ? a->order > b->order : a->id > b->id;
}

static inline bool atom_is(const Atom *atom, unsigned kinds) {
    return KIND_BIT(atom->kind) & kinds;
}

static inline Poly *operand(const Atom *atom, uint32_t index) {
    return atom->operands[index].poly;
}

static inline bool is_part(const Atom *atom) {
    return atom->kind == ATOM_SYMBOL && (atom->contents & HAS_PART);
}

/* The size, or the larger part, that a part is from. */
static inline Atom *whole_of(const Atom *part) {
    return part->operands[0].factor;
}

/* The quotient that it stands for. */
static inline Atom *meaning_of(const Atom *part) {
    return part->operands[1].factor;
}

/* What an atom computes from its first two operands; a comparison's second is 0. */
sv_kind operator_of(const Atom *atom);

/* These two treat any other atom as a product of one factor, and NULL as a product of none. */
static inline uint32_t factor_count(const Atom *monomial) {
    if (!monomial)
        return 0;
    return monomial->kind == ATOM_PRODUCT ? monomial->count : 1;
}

static inline Atom *factor_at(Atom *monomial, uint32_t index) {
    return monomial->kind == ATOM_PRODUCT ? monomial->operands[index].factor : monomial;
}

static inline bool poly_is_constant(const Poly *p) {
    return p->count == 0;
}

static inline bool poly_is(const Poly *p, int64_t small) {
    return p->count == 0 && num_is(p->constant, small);
}

/* The number of terms, the constant included. */
static inline uint32_t poly_length(const Poly *p) {
    return p->count + !num_is(p->constant, 0);
}

/* Term `index` of poly_length(); the constant comes last, with no atom. */
static inline Term poly_term(const Poly *p, uint32_t index) {
    return index < p->count ? p->terms[index] : (Term){p->constant, NULL};
}

/* The atom that `p` consists of, or NULL. */
static inline Atom *poly_as_atom(const Poly *p) {
    return p->count == 1 && num_is(p->constant, 0) && num_is(p->terms[0].coefficient, 1) ? p->terms[0].atom
                                                                                         : NULL;
}

static inline bool poly_is_total(const Poly *p) {
    return !(p->contents & MAY_BE_UNDEFINED);
}

/* atom.c */
Atom *atom_for_symbol(Context *ctx, Symbol *symbol, const Declaration *declaration, uint32_t loop_level);
Atom *atom_for_part(Context *ctx, Atom *whole, Atom *quotient);
/* A symbol with no name, above those of a lower `number`. */
Atom *atom_for_unknown(Context *ctx, uint32_t number);
Atom *atom_make(Context *ctx, AtomKind kind, const Operand *operands, uint32_t count);
Atom *atom_unary(Context *ctx, AtomKind kind, Poly *a);
/* The order of operands that commute: the lesser top atom first, a constant last. */
bool belongs_first(const Poly *a, const Poly *b);
Atom *atom_binary(Context *ctx, AtomKind kind, Poly *a, Poly *b);
Atom *atom_where(Context *ctx, Poly *condition, Poly *then, Poly *otherwise);
/* An only operand is given twice. */
Atom *atom_call(Context *ctx, sv_kind kind, Poly *a, Poly *b);
/* Takes its operands off the value stack, from `base` up. */
Atom *atom_from_stack(Context *ctx, AtomKind kind, uint32_t base);
/* Monomials are atoms, with NULL for 1. */
Atom *monomial_from(Context *ctx, Atom *const *factors, uint32_t count);
/* Adds its factors to those on the atom stack from `base` up, which stay in order. */
void push_factors_in_order(Context *ctx, uint32_t base, Atom *monomial);
Atom *monomial_mul(Context *ctx, Atom *a, Atom *b);
Atom *monomial_gcd(Context *ctx, Atom *a, Atom *b);
bool product_divide(Context *ctx, Atom *a, Atom *divisor, Atom **quotient);

static inline bool monomial_divide(Context *ctx, Atom *a, Atom *divisor, Atom **quotient) {
    if (!divisor || a == divisor) {
        *quotient = divisor ? NULL : a;
        return true;
    }
    return a && !(divisor->signature & ~a->signature) && factor_count(a) > factor_count(divisor) &&
           product_divide(ctx, a, divisor, quotient);
}

static inline bool monomial_has(Atom *monomial, const Atom *factor) {
    for (uint32_t i = 0; i < factor_count(monomial) && (monomial->signature & factor->signature); i++)
        if (factor_at(monomial, i) == factor)
            return true;
    return false;
}

/* poly.c */
void polys_init(Context *ctx);
/* By structure, as for an atom. */
uint64_t poly_hash(const Poly *p);
Poly *intern_constant(Context *ctx, Num value);
Poly *new_poly_of(Context *ctx, Atom *atom);
Poly *poly_of_term(Context *ctx, Num coefficient, Atom *monomial);
/* j*a + k*b + constant */
Poly *poly_combine(Context *ctx, Num j, Poly *a, Num k, Poly *b, Num constant);
/* k*a + constant */
Poly *poly_affine(Context *ctx, Num k, Poly *a, Num constant);
Poly *poly_mul(Context *ctx, Poly *a, Poly *b);
/* a + k*b*c */
Poly *poly_add_product(Context *ctx, Poly *a, Num k, Poly *b, Poly *c);
/* The product of the value stack from `base` up, which it pops. */
Poly *poly_product_from_stack(Context *ctx, uint32_t base);

static inline Poly *poly_of(Context *ctx, Atom *atom) {
    return atom->as_poly ? atom->as_poly : new_poly_of(ctx, atom);
}

static inline Poly *poly_bool(Context *ctx, bool value) {
    return value ? engine_of(ctx)->one : engine_of(ctx)->zero;
}

static inline Poly *poly_constant(Context *ctx, Num value) {
    return num_is(value, 0) || num_is(value, 1) ? poly_bool(ctx, num_is(value, 1))
                                                : intern_constant(ctx, value);
}

static inline Poly *poly_add(Context *ctx, Poly *a, Poly *b) {
    return poly_combine(ctx, NUM(1), a, NUM(1), b, NUM(0));
}

static inline Poly *poly_sub(Context *ctx, Poly *a, Poly *b) {
    return a == b ? engine_of(ctx)->zero : poly_combine(ctx, NUM(1), a, NUM(-1), b, NUM(0));
}

static inline Poly *poly_scale(Context *ctx, Poly *a, Num k) {
    return poly_affine(ctx, k, a, NUM(0));
}

static inline Poly *poly_neg(Context *ctx, Poly *a) {
    return poly_scale(ctx, a, NUM(-1));
}

static inline Poly *poly_shift(Context *ctx, Poly *a, Num constant) {
    return poly_affine(ctx, NUM(1), a, constant);
}

/* Collects terms in any order on the term stack. Sums may nest, the inner one finishing first. */
typedef struct {
    uint32_t base;
    Num constant;
} Sum;

static inline Sum sum_begin(const Context *ctx) {
    return (Sum){engine_of(ctx)->terms.count, NUM(0)};
}

static inline void sum_add_term(Context *ctx, Sum *sum, Num coefficient, Atom *monomial) {
    if (!monomial)
        sum->constant = num_add(ctx, sum->constant, coefficient);
    else if (!num_is(coefficient, 0))
        VEC_PUSH(ctx, engine_of(ctx)->terms, {coefficient, monomial});
}

static inline void sum_abandon(Context *ctx, const Sum *sum) {
    engine_of(ctx)->terms.count = sum->base;
}

static inline void sum_add(Context *ctx, Sum *sum, Num k, const Poly *p) {
    if (num_is(k, 0))
        return;
    uint32_t count = p->count;
    VEC_RESERVE(ctx, engine_of(ctx)->terms, count);
    Term *terms = engine_of(ctx)->terms.items + engine_of(ctx)->terms.count;
    engine_of(ctx)->terms.count += count;
    for (const Term *term = p->terms; term < p->terms + count; term++)
        *terms++ = (Term){num_mul(ctx, k, term->coefficient), term->atom};
    if (!num_is(p->constant, 0))
        sum->constant = num_add(ctx, sum->constant, num_mul(ctx, k, p->constant));
}

/* Puts its terms in order, with each monomial once, and returns their number. */
uint32_t sum_merge(Context *ctx, const Sum *sum);
Poly *sum_finish(Context *ctx, const Sum *sum);

/* algebra.c */
Num poly_coefficient(const Poly *p, const Atom *monomial);
/* Whether `atom` is a factor of some term. */
bool poly_has_factor(const Poly *p, const Atom *atom);
/* The greatest factor of any term; `p` is not constant. */
Atom *poly_top_atom(const Poly *p);
/* p = cofactor*atom + rest, where `atom` is no factor in `rest`. */
void poly_split(Context *ctx, Poly *p, Atom *atom, Poly **cofactor, Poly **rest);
/* The gcd of the coefficients, without the constant. */
Num poly_content(Context *ctx, const Poly *p);
/* The greatest term with a positive coefficient that divides every term of `p`, which is not 0. */
Term poly_common_term(Context *ctx, const Poly *p);
/* Rounds every coefficient and the constant down. */
Poly *poly_divide_coefficients(Context *ctx, Poly *p, Num divisor);
/* The polynomial with the least coefficients that is non-negative exactly where `p` is. */
Poly *poly_tighten(Context *ctx, Poly *p);
/* The greatest term in lexicographic order. */
Term poly_leading_term(const Poly *p);
/* NULL unless the division is exact. */
Poly *poly_divide_exactly(Context *ctx, Poly *a, Poly *divisor);
/* A q such that a - q*divisor has fewer terms, or a smaller constant; 0 if none is found. */
Poly *poly_whole_part(Context *ctx, Poly *a, Poly *divisor);
/* Raw conditions, in lowest terms. `kind` is ATOM_GE, ATOM_EQ or ATOM_NE. */
Poly *poly_compare(Context *ctx, AtomKind kind, Poly *p);
Poly *poly_not(Context *ctx, Poly *condition);
/* Under this, a Min or a Where is the first of its last two operands, and otherwise the second. */
Poly *condition_of_choice(Context *ctx, const Atom *choice);

/* Rebuilds polynomials with each factor replaced by its image, which is computed once for each `stamp`. */
typedef struct Mapping {
    Poly *(*image_of)(Context *ctx, struct Mapping *mapping, Atom *factor);
    Stamp stamp;
} Mapping;

Poly *poly_map(Context *ctx, Mapping *mapping, Poly *p);
/* The same kind of atom over `transform` of each operand. */
Poly *atom_map_operands(Context *ctx, Mapping *mapping, Atom *atom,
                        Poly *(*transform)(Context *, Mapping *, Poly *));
/* Replaces `atom` at every depth. */
Poly *poly_substitute(Context *ctx, Poly *p, Atom *atom, Poly *replacement);

/* factor.c */
/* Polynomials whose product is `p` (not 0): a constant, then factors that are not constant. They are
 * irreducible unless `p` is too large to factor. */
const Polys *poly_factors(Context *ctx, Poly *p);
/* A common divisor of `a` and `divisor`, the greatest one unless `divisor` is too large to factor. */
Poly *poly_gcd(Context *ctx, Poly *a, Poly *divisor);

#endif
