/* Realistic formulas. A tensor's element count is a product of factors; each view groups them into
 * dimensions, splits a flat index into one digit a dimension, and adds the digits up again in another order.
 */
#include "tools/fuzzer/generate.h"

enum { MAX_FACTORS = 4 };

typedef struct {
    sv_expr *sizes[MAX_FACTORS];
    int rank;
} Shape;

/* NULL stands for a factor of 1. */
static sv_expr *times(sv_context *ctx, sv_expr *a, sv_expr *b) {
    return a && b ? sv_mul(ctx, a, b) : a ? a : b;
}

static sv_expr *plus(sv_context *ctx, sv_expr *sum, sv_expr *term) {
    return sum ? sv_add(ctx, term, sum) : term;
}

/* Four large factors make up to 2**40 elements. */
static sv_expr *random_factor(Generator *gen, bool is_dynamic, bool is_large) {
    int most = is_large ? 1 << random_between(&gen->random, 5, 10) : 6;
    if (!is_dynamic || random_one_in(&gen->random, 2))
        return sv_int(gen->ctx, random_between(&gen->random, is_large ? most / 2 : 2, most));
    sv_declaration bounded = {
        .kind = SV_SIZE_SYMBOL, .least.value = sv_int(gen->ctx, 2), .most.value = sv_int(gen->ctx, most)};
    sv_expr *size =
        is_large && random_one_in(&gen->random, 2) ? generate_symbol(gen, bounded) : generate_size(gen, 2);
    /* What a convolution and a pooling leave of a size. */
    switch (random_between(&gen->random, 0, 7)) {
    case 0: return sv_sub(gen->ctx, size, sv_int(gen->ctx, 1));
    case 1: return sv_floordiv(gen->ctx, size, sv_int(gen->ctx, 2));
    default: return size;
    }
}

static void shuffle(Random *random, int *order, int count) {
    for (int i = 0; i < count; i++) {
        int other = random_between(random, 0, i);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

static Shape regroup(Generator *gen, const Shape *factors) {
    int order[MAX_FACTORS];
    shuffle(&gen->random, order, factors->rank);
    Shape shape = {{NULL}, 0};
    for (int i = 0; i < factors->rank; i++) {
        shape.rank += i == 0 || !random_one_in(&gen->random, 3);
        shape.sizes[shape.rank - 1] = times(gen->ctx, shape.sizes[shape.rank - 1], factors->sizes[order[i]]);
    }
    return shape;
}

/* The offset of `indices` once the dimensions are permuted, and now and then flipped. */
static sv_expr *permuted_offset(Generator *gen, const Shape *shape, sv_expr *const *indices) {
    sv_context *ctx = gen->ctx;
    int order[MAX_FACTORS];
    shuffle(&gen->random, order, shape->rank);
    bool keeps_order = random_one_in(&gen->random, 3);
    sv_expr *offset = NULL, *stride = NULL;
    for (int i = 0; i < shape->rank; i++) {
        int dimension = keeps_order ? i : order[i];
        sv_expr *size = shape->sizes[dimension], *index = indices[dimension];
        if (random_one_in(&gen->random, 12))
            index = sv_sub(ctx, sv_sub(ctx, size, sv_int(ctx, 1)), index);
        offset = plus(ctx, offset, times(ctx, stride, index));
        stride = times(ctx, stride, size);
    }
    return offset;
}

/* Dimension 0 is the innermost. The outermost digit needs no modulus, but compilers often write one. */
static void split(Generator *gen, const Shape *shape, sv_expr *flat, sv_expr **digits) {
    sv_expr *stride = NULL;
    for (int i = 0; i < shape->rank; i++) {
        digits[i] = stride ? sv_floordiv(gen->ctx, flat, stride) : flat;
        if (i + 1 < shape->rank || random_one_in(&gen->random, 2))
            digits[i] = sv_mod(gen->ctx, digits[i], shape->sizes[i]);
        stride = times(gen->ctx, stride, shape->sizes[i]);
    }
}

sv_expr *generate_view_chain(Generator *gen) {
    bool is_dynamic = random_one_in(&gen->random, 2);
    bool is_large = random_one_in(&gen->random, 2);
    Shape factors = {{NULL}, random_between(&gen->random, 2 + is_large, MAX_FACTORS)};
    for (int i = 0; i < factors.rank; i++)
        factors.sizes[i] = random_factor(gen, is_dynamic, is_large);

    Shape shape = regroup(gen, &factors);
    sv_expr *indices[MAX_FACTORS] = {NULL};
    for (int i = 0; i < shape.rank; i++)
        indices[i] = generate_symbol(gen, (sv_declaration){.kind = SV_LOOP_SYMBOL, .extent = shape.sizes[i]});
    for (int views = random_between(&gen->random, 1, 2); views > 0; views--) {
        sv_expr *flat = permuted_offset(gen, &shape, indices);
        if (random_one_in(&gen->random, 6))
            flat = sv_add(gen->ctx, flat, sv_int(gen->ctx, random_between(&gen->random, -3, 9)));
        shape = regroup(gen, &factors);
        split(gen, &shape, flat, indices);
    }
    return permuted_offset(gen, &shape, indices);
}
