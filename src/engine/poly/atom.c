/* Interning of atoms, and arithmetic on monomials. */
#include <stdlib.h>
#include <string.h>

#include "core/table.h"
#include "engine/poly/poly.h"

/* The fields of Atom.order, from the top: loop level, depth, rank, and 32 bits that tell equals apart. */
enum {
    LEVEL_SHIFT = 44,
    DEPTH_SHIFT = 34,
    RANK_SHIFT = 32,
    DEPTH_MASK = 1023,
    HIGHEST_LEVEL = (1 << 20) - 1
};

static inline Atom *allocate(Context *ctx, AtomKind kind, uint32_t count) {
    Atom *atom = arena_alloc(ctx, sizeof *atom + count * sizeof(Operand));
    memset(&atom->as_poly, 0, offsetof(Atom, range) - offsetof(Atom, as_poly));
    atom->id = engine_of(ctx)->atom_count++;
    atom->hash = kind;
    atom->count = count;
    atom->signature = kind == ATOM_PRODUCT ? 0 : 1U << atom->id % 32;
    atom->weight = 0;
    atom->kinds = (uint16_t)KIND_BIT(kind);
    atom->kind = (uint8_t)kind;
    atom->contents = atom->sample_bits = 0;
    atom->value_stamp = atom->index_stamp = 0;
    return atom;
}

/* Orders undeclared symbols by name, a2 before a10, so that answers do not depend on which was written first.
 */
static uint32_t rank_of_name(const Symbol *symbol) {
    const unsigned char *name = (const unsigned char *)symbol->name;
    uint32_t first = (uint32_t)(name[0] & 0x7F) << 25;
    size_t digits = strspn(symbol->name + 1, "0123456789");
    if (!name[1 + digits] && digits < 8)
        return first | (uint32_t)(strtoul(symbol->name + 1, NULL, 10) + (digits > 0));
    return first | 1U << 24 | (uint32_t)(name[1] & 0x7F) << 17 | (uint32_t)(symbol->entry.hash >> 47);
}

/* Sizes with hints rank lowest, so that equalities replace other symbols by them. */
Atom *atom_for_symbol(Context *ctx, Symbol *symbol, const Declaration *declaration, uint32_t loop_level) {
    Atom *atom = allocate(ctx, ATOM_SYMBOL, 0);
    uint64_t rank = 0;
    if (!declaration || declaration->kind == SV_INT_SYMBOL || declaration->table) {
        atom->contents = HAS_INT;
        rank = 2;
    } else if (declaration->kind == SV_LOOP_SYMBOL) {
        atom->contents = HAS_LOOP;
    } else if (!declaration->has_hint) {
        atom->contents = HAS_UNHINTED;
        rank = 1;
    }
    uint64_t level = loop_level < HIGHEST_LEVEL ? loop_level : HIGHEST_LEVEL;
    atom->symbol = symbol;
    atom->order = level << LEVEL_SHIFT | rank << RANK_SHIFT |
                  (declaration ? engine_of(ctx)->declaration_count++ : rank_of_name(symbol));
    atom->hash = hash_mix(symbol->entry.hash, atom->contents);
    atom->entry = (Entry){NULL, hash_mix(atom->hash, atom->id)};
    return atom;
}

/* It takes the place of its whole in the order. */
Atom *atom_for_part(Context *ctx, Atom *whole, Atom *quotient) {
    Atom *atom = allocate(ctx, ATOM_SYMBOL, 2);
    atom->count = 0;
    atom->operands[0].factor = whole;
    atom->operands[1].factor = quotient;
    atom->symbol = whole->symbol;
    atom->contents = HAS_PART | (quotient->contents & HAS_UNHINTED);
    atom->order = whole->order;
    atom->hash = hash_mix(quotient->hash, HAS_PART);
    atom->entry = (Entry){NULL, hash_mix(atom->hash, atom->id)};
    return atom;
}

Atom *atom_for_unknown(Context *ctx, uint32_t number) {
    Atom *atom = allocate(ctx, ATOM_SYMBOL, 0);
    atom->order = number;
    atom->hash = hash_mix(hash_mix(0, number), 0);
    atom->entry = (Entry){NULL, hash_mix(atom->hash, atom->id)};
    return atom;
}

static uint32_t saturate(uint64_t weight) {
    return weight < UINT32_MAX ? (uint32_t)weight : UINT32_MAX;
}

static void describe_product(Atom *product) {
    uint64_t weight = 2 * ((uint64_t)product->count - 1);
    for (uint32_t i = 0; i < product->count; i++) {
        const Atom *factor = product->operands[i].factor;
        product->kinds |= factor->kinds;
        product->signature |= factor->signature;
        product->contents |= factor->contents;
        product->hash = hash_mix(product->hash, factor->hash);
        weight += factor->weight;
    }
    product->weight = saturate(weight);
    product->order = (product->operands[0].factor->order >> RANK_SHIFT << RANK_SHIFT) | product->hash >> 32;
}

static uint64_t depth_of(const Poly *p) {
    uint64_t depth = 0;
    for (uint32_t i = 0; (p->kinds & ~PLAIN_KINDS) && i < p->count; i++) {
        Atom *monomial = p->terms[i].atom;
        for (uint32_t k = 0; k < factor_count(monomial); k++) {
            uint64_t own = factor_at(monomial, k)->order >> DEPTH_SHIFT & DEPTH_MASK;
            depth = own > depth ? own : depth;
        }
    }
    return depth;
}

/* An operation weighs 2. A quotient weighs 3, so that a tie goes to the remainder and its narrow range. */
static void describe_operation(Context *ctx, Atom *atom) {
    uint64_t level = 0;
    uint64_t depth = 0;
    uint64_t weight = atom->kind == ATOM_DIV ? 3 : 2;
    for (uint32_t i = 0; i < atom->count; i++) {
        const Poly *p = operand(atom, i);
        uint64_t own_level = p->count ? p->terms[0].atom->order >> LEVEL_SHIFT : 0;
        uint64_t own_depth = depth_of(p);
        level = own_level > level ? own_level : level;
        depth = own_depth > depth ? own_depth : depth;
        atom->contents |= p->contents;
        atom->hash = hash_mix(atom->hash, poly_hash(p));
        weight += p->weight;
    }
    if (depth >= SV_MAX_DEPTH)
        fail(ctx, SV_ERROR_LIMIT, "the expression nests more than %d deep", SV_MAX_DEPTH);
    if (atom_is(atom, DIVISION_KINDS)) {
        const Poly *divisor = operand(atom, 1);
        atom->contents |= HAS_QUOTIENT | (divisor->count || poly_is(divisor, 0) ? MAY_BE_UNDEFINED : 0);
    } else if (atom->kind == ATOM_CALL) {
        atom->contents |= HAS_CALL | (has_trait(operator_of(atom), IS_PARTIAL) ? MAY_BE_UNDEFINED : 0);
    } else if (atom_is(atom, CHOICE_KINDS)) {
        atom->contents |= HAS_CHOICE;
    }
    uint64_t rank = atom->kind != ATOM_DIV;
    atom->weight = saturate(weight);
    atom->order = level << LEVEL_SHIFT | (depth + 1) << DEPTH_SHIFT | rank << RANK_SHIFT | atom->hash >> 32;
}

static inline bool has_operands(const Atom *atom, const Operand *operands, uint32_t count) {
    if (atom->count != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (atom->operands[i].poly != operands[i].poly)
            return false;
    return true;
}

static Atom *create(Context *ctx, AtomKind kind, const Operand *operands, uint32_t count, uint64_t hash) {
    Atom *atom = allocate(ctx, kind, count);
    for (uint32_t i = 0; i < count; i++)
        atom->operands[i] = operands[i];
    if (kind == ATOM_PRODUCT)
        describe_product(atom);
    else
        describe_operation(ctx, atom);
    ctx->fuel -= count;
    table_insert(ctx, &engine_of(ctx)->atoms, &atom->entry, hash);
    return atom;
}

/* Both kinds of operand begin with their Entry. */
static inline Atom *find_or_create(Context *ctx, AtomKind kind, const Operand *operands, uint32_t count) {
    uint64_t hash = kind;
    for (uint32_t i = 0; i < count; i++)
        hash = 33 * hash + ((const Entry *)operands[i].poly)->hash;
    hash = hash_spread(hash);
    for (Entry *entry = table_chain(&engine_of(ctx)->atoms, hash); entry; entry = entry->next) {
        Atom *known = (Atom *)entry;
        if (entry->hash == hash && known->kind == kind && has_operands(known, operands, count))
            return known;
    }
    return create(ctx, kind, operands, count, hash);
}

Atom *atom_make(Context *ctx, AtomKind kind, const Operand *operands, uint32_t count) {
    if (count >= 8)
        spend_fuel(ctx, count / 8);
    return find_or_create(ctx, kind, operands, count);
}

Atom *atom_unary(Context *ctx, AtomKind kind, Poly *a) {
    return atom_make(ctx, kind, &(Operand){a}, 1);
}

bool belongs_first(const Poly *a, const Poly *b) {
    if (!a->count || !b->count)
        return a->count || (!b->count && num_less(a->constant, b->constant));
    if (a->terms[0].atom != b->terms[0].atom)
        return atom_above(b->terms[0].atom, a->terms[0].atom);
    return poly_hash(a) <= poly_hash(b);
}

Atom *atom_binary(Context *ctx, AtomKind kind, Poly *a, Poly *b) {
    bool swapped = (kind == ATOM_MIN || kind == ATOM_MAX) && !belongs_first(a, b);
    return find_or_create(ctx, kind, (Operand[]){{swapped ? b : a}, {swapped ? a : b}}, 2);
}

Atom *atom_where(Context *ctx, Poly *condition, Poly *then, Poly *otherwise) {
    return atom_make(ctx, ATOM_WHERE, (Operand[]){{condition}, {then}, {otherwise}}, 3);
}

Atom *atom_call(Context *ctx, sv_kind kind, Poly *a, Poly *b) {
    bool swaps = has_trait(kind, COMMUTES) && !belongs_first(a, b);
    uint32_t count = operators[kind].operand_count;
    Operand operands[] = {{swaps ? b : a}, {swaps ? a : b}, {NULL}};
    operands[count].poly = poly_constant(ctx, NUM(kind));
    return atom_make(ctx, ATOM_CALL, operands, count + 1);
}

Atom *atom_from_stack(Context *ctx, AtomKind kind, uint32_t base) {
    Polys *stack = &engine_of(ctx)->values;
    uint32_t count = stack->count - base;
    stack->count = base;
    if (kind == ATOM_MIN || kind == ATOM_MAX)
        return atom_binary(ctx, kind, stack->items[base], stack->items[base + 1]);
    return atom_make(ctx, kind, (const Operand *)(stack->items + base), count);
}

/* Room for `count` factors above the top of the atom stack. */
static Atom **factor_buffer(Context *ctx, uint32_t count) {
    VEC_RESERVE(ctx, engine_of(ctx)->visited, count);
    return engine_of(ctx)->visited.items + engine_of(ctx)->visited.count;
}

Atom *monomial_from(Context *ctx, Atom *const *factors, uint32_t count) {
    if (count <= 1)
        return count ? factors[0] : NULL;
    return atom_make(ctx, ATOM_PRODUCT, (const Operand *)factors, count);
}

static void check_degree(Context *ctx, uint32_t degree) {
    if (degree > SV_MAX_DEGREE)
        fail(ctx, SV_ERROR_LIMIT, "a product has more than %d symbolic factors", SV_MAX_DEGREE);
}

/* Into `count` factors that are in order. */
static inline void insert_factors(Atom **factors, uint32_t count, Atom *monomial) {
    for (uint32_t k = factor_count(monomial); k > 0; k--) {
        Atom *factor = factor_at(monomial, k - 1);
        for (; count > 0 && atom_above(factor, factors[count - 1]); count--)
            factors[count - 1 + k] = factors[count - 1];
        factors[count - 1 + k] = factor;
    }
}

void push_factors_in_order(Context *ctx, uint32_t base, Atom *monomial) {
    Atoms *stack = &engine_of(ctx)->visited;
    check_degree(ctx, stack->count - base + factor_count(monomial));
    VEC_RESERVE(ctx, *stack, factor_count(monomial));
    insert_factors(stack->items + base, stack->count - base, monomial);
    stack->count += factor_count(monomial);
}

Atom *monomial_mul(Context *ctx, Atom *a, Atom *b) {
    if (!a || !b)
        return a ? a : b;
    Atom *factors[SV_MAX_DEGREE];
    uint32_t count = factor_count(a);
    check_degree(ctx, count + factor_count(b));
    for (uint32_t i = 0; i < count; i++)
        factors[i] = factor_at(a, i);
    insert_factors(factors, count, b);
    return atom_make(ctx, ATOM_PRODUCT, (const Operand *)factors, count + factor_count(b));
}

Atom *monomial_gcd(Context *ctx, Atom *a, Atom *b) {
    if (a == b)
        return a;
    if (!a || !b || !(a->signature & b->signature))
        return NULL;
    Atom **factors = factor_buffer(ctx, factor_count(a));
    uint32_t count = 0;
    for (uint32_t i = 0, k = 0; i < factor_count(a) && k < factor_count(b);) {
        Atom *left = factor_at(a, i);
        Atom *right = factor_at(b, k);
        if (left == right)
            factors[count++] = left;
        i += !atom_above(right, left);
        k += !atom_above(left, right);
    }
    return monomial_from(ctx, factors, count);
}

bool product_divide(Context *ctx, Atom *a, Atom *divisor, Atom **quotient) {
    Atom **factors = factor_buffer(ctx, a->count);
    uint32_t matched = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        if (matched < factor_count(divisor) && factor_at(a, i) == factor_at(divisor, matched))
            matched++;
        else
            factors[i - matched] = factor_at(a, i);
    }
    if (matched < factor_count(divisor))
        return false;
    *quotient = monomial_from(ctx, factors, a->count - matched);
    return true;
}

sv_kind operator_of(const Atom *atom) {
    switch ((AtomKind)atom->kind) {
    case ATOM_SYMBOL: return SV_SYMBOL;
    case ATOM_PRODUCT: return SV_MUL;
    case ATOM_GROUP: return SV_ADD;
    case ATOM_DIV: return SV_FLOORDIV;
    case ATOM_MOD: return SV_MOD;
    case ATOM_MIN: return SV_MIN;
    case ATOM_MAX: return SV_MAX;
    case ATOM_WHERE: return SV_WHERE;
    case ATOM_GE: return SV_GE;
    case ATOM_EQ: return SV_EQ;
    case ATOM_NE: return SV_NE;
    case ATOM_AND: return SV_AND;
    case ATOM_OR: return SV_OR;
    case ATOM_CALL: return (sv_kind)num_small_value(operand(atom, atom->count - 1)->constant);
    }
    __builtin_unreachable();
}
