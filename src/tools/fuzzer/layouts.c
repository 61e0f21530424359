/* Layouts for `injective` and `covers`. Each dimension is walked in a way that reaches every place once, the
 * dimensions are put together with strides, and half of the layouts then get a slip. */
#include "tools/fuzzer/generate.h"

/* $i and $j are the loops, with the extents `outer` and `inner`. $n is a size, $t a positive one and $k a
 * small one. $p is the place in the dimensions before, $x an `int`, $q a permutation of $n, and $o has $t + 1
 * offsets up to $n. */
typedef struct {
    const char *outer, *inner, *place, *size, *facts[2];
} Walk;

static const Walk walks[] = {
    {"$n", NULL, "$i", "$n", {0}},
    {"$n", NULL, "$n - 1 - $i", "$n", {0}},
    {"$n", NULL, "($i + $p) % $n", "$n", {0}},
    {"$n", NULL, "($i + $x) % $n", "$n", {0}},
    {"$n", NULL, "$t*$i % $n", "$n", {0}},
    {"$n", NULL, "4*$i + $x", "4*$n", {0}},
    {"$n*$t", NULL, "$i % $t*$n + $i // $t", "$n*$t", {0}},
    {"$n*$t", NULL, "$i // $t", "$n", {"$i % $t == 0"}},
    {"NextPow2($n)", NULL, "$i", "$n", {"$i < $n"}},
    {"CeilDiv($n, $t)", "$t", "$t*$i + $j", "$n", {"$t*$i + $j < $n"}},
    {"($n + $t - 1) // $t", "$t", "$t*$i + $j", "$n", {"$n > $t*$i + $j"}},
    {"CeilDiv($n, $t)", "$t", "Min($t*$i + $j, $n - 1)", "$n", {0}},
    {"CeilDiv($n, $t)", "Min($t, $n - $t*$i)", "$t*$i + $j", "$n", {0}},
    {"$n // $t", "$t", "$t*$i + $j", "$n", {"$n % $t == 0"}},
    {"$t", "CeilDiv($n - $i, $t)", "$i + $t*$j", "$n", {0}},
    {"$n", "$i + 1", "$i*($i + 1) // 2 + $j", "$n*($n + 1) // 2", {0}},
    {"$n", "$i", "$i*($i - 1) // 2 + $j", "$n*($n - 1) // 2", {0}},
    {"$n", "$n", "$i*($i + 1) // 2 + $j", "$n*($n + 1) // 2", {"$j <= $i"}},
    {"$n", "$t", "$t*$i + Where($i % 2 == 0, $j, $t - 1 - $j)", "$n*$t", {0}},
    {"$n*$t",
     NULL,
     "$t*($i // (2*$t)*2 + $i % (2*$t) % Min($n - $i // (2*$t)*2, 2)) + $i % (2*$t) // Min($n - $i // "
     "(2*$t)*2, 2)",
     "$n*$t",
     {0}},
    {"2**$k", NULL, "$i ^ ($p & (2**$k - 1))", "2**$k", {0}},
    {"1 << $k", NULL, "$i ^ ($i >> 1)", "1 << $k", {0}},
    {"$n", NULL, "$i ^ 1", "$n", {"$n % 2 == 0"}},
    {"$n", "1 << $k", "($i << $k) | $j", "$n << $k", {0}},
    {"$n", "8", "8*$i + ($j ^ ($i & 7))", "8*$n", {0}},
    {"$n", "8", "8*$i + 2*(($j >> 1) ^ ($i % 4)) + ($j & 1)", "8*$n", {0}},
    {"16*$n", NULL, "$i ^ (($i & 12) >> 2)", "16*$n", {0}},
    {"$n", NULL, "$q[$i]", "$n", {0}},
    {"$n", NULL, "$q[$q[$i]]", "$n", {0}},
    {"$t", "Max($o[$i + 1] - $o[$i], 0)", "$o[$i] + $j", "$n", {"$o[0] == 0", "$o[$t] == $n"}},
    {"$t", "$n", "$o[$i] + $j", "$o[$t]", {"$o[0] == 0", "$j < $o[$i + 1] - $o[$i]"}},
};

/* `slips_in` counts down at each chance of a slip, so a layout has one at most. */
typedef struct {
    Generator *gen;
    int slips_in;
} Builder;

static bool slips(Builder *builder) {
    return builder->slips_in-- == 0;
}

static sv_expr *maybe_slipped(Builder *builder, sv_expr *expr) {
    return slips(builder) ? with_a_slip(builder->gen, expr) : expr;
}

/* The witness is only the hint here: a loop may be empty at it. */
static sv_expr *declare(Generator *gen, sv_declaration declaration, int witness) {
    ProblemSymbol *entry = add_symbol(gen, declaration);
    entry->witness = sv_int(gen->ctx, witness);
    if (declaration.kind == SV_SIZE_SYMBOL && random_one_in(&gen->random, 2))
        entry->declaration.example.value = entry->witness;
    return entry->symbol;
}

static sv_expr *size_or_literal(Generator *gen, int least, int most_literal) {
    int value = random_between(&gen->random, least, most_literal);
    if (random_one_in(&gen->random, 2))
        return sv_int(gen->ctx, value);
    sv_declaration size = {.kind = SV_SIZE_SYMBOL, .least.value = sv_int(gen->ctx, least)};
    if (random_one_in(&gen->random, 3))
        size.most.value = sv_int(gen->ctx, most_literal);
    return declare(gen, size, value);
}

/* Now and then it lacks the order that the walk needs, or has more. */
static sv_expr *declare_table(Generator *gen, bool has_offsets, Holes *holes) {
    sv_declaration table = {.kind = SV_TABLE_SYMBOL, .least.value = sv_int(gen->ctx, 0)};
    table.length = fill_pattern(gen, has_offsets ? "$t + 1" : "$n", holes);
    table.most.value =
        fill_pattern(gen, has_offsets || random_one_in(&gen->random, 8) ? "$n" : "$n - 1", holes);
    table.is_sorted = has_offsets != random_one_in(&gen->random, 8);
    table.is_distinct = !has_offsets && !random_one_in(&gen->random, 8);
    return declare(gen, table, 0);
}

static sv_expr *draw_filling(Generator *gen, char hole, Holes *holes) {
    switch (hole) {
    case 'n': return size_or_literal(gen, random_between(&gen->random, 0, 2), 7);
    case 't': return size_or_literal(gen, 1, 4);
    case 'k': return size_or_literal(gen, 0, 3);
    case 'x':
        return declare(gen,
                       (sv_declaration){.kind = SV_INT_SYMBOL,
                                        .least.value = sv_int(gen->ctx, 0),
                                        .most.value = sv_int(gen->ctx, random_between(&gen->random, 0, 4))},
                       0);
    default: return declare_table(gen, hole == 'o', holes);
    }
}

static sv_expr *declare_loop(Builder *builder, const char *pattern, Holes *holes) {
    Generator *gen = builder->gen;
    sv_expr *extent = fill_pattern(gen, pattern, holes);
    if (slips(builder))
        extent = sv_add(gen->ctx, extent, sv_int(gen->ctx, random_one_in(&gen->random, 2) ? 1 : -1));
    return declare(gen, (sv_declaration){.kind = SV_LOOP_SYMBOL, .extent = extent}, 0);
}

static void add_fact(Builder *builder, sv_expr *fact, bool is_mask) {
    Problem *problem = builder->gen->problem;
    if (problem->fact_count == MAX_FACTS)
        return;
    problem->is_mask[problem->fact_count] = is_mask;
    problem->facts[problem->fact_count++] = fact;
}

/* Returns the place along the new dimension. */
static sv_expr *add_dimension(Builder *builder, sv_expr *place_before, sv_expr **size) {
    Generator *gen = builder->gen;
    static const char *const stray_masks[] = {"$n > 2", "$n % 2 == 0", "$q[$i + 1] >= 0", "$n // $i >= 0"};
    const Walk *walk = &RANDOM_ITEM(&gen->random, walks);
    Holes holes = {.draw = draw_filling, .fillings['p' - 'a'] = place_before};
    holes.fillings['i' - 'a'] = declare_loop(builder, walk->outer, &holes);
    if (walk->inner)
        holes.fillings['j' - 'a'] = declare_loop(builder, walk->inner, &holes);
    for (int i = 0; i < 2 && walk->facts[i]; i++) {
        bool is_mask = random_one_in(&gen->random, 3);
        if (!slips(builder))
            add_fact(builder, maybe_slipped(builder, fill_pattern(gen, walk->facts[i], &holes)), is_mask);
    }
    if (slips(builder))
        add_fact(builder, fill_pattern(gen, RANDOM_ITEM(&gen->random, stray_masks), &holes), true);
    *size = fill_pattern(gen, walk->size, &holes);
    return maybe_slipped(builder, fill_pattern(gen, walk->place, &holes));
}

/* The new dimension is the inner or the outer one. */
static void join_dimension(Builder *builder, sv_expr **place, sv_expr **size) {
    Generator *gen = builder->gen;
    sv_expr *places[] = {*place, NULL}, *sizes[] = {*size, NULL};
    places[1] = add_dimension(builder, *place, &sizes[1]);
    int inner = random_between(&gen->random, 0, 1);
    sv_expr *stride = maybe_slipped(builder, sizes[inner]);
    *place = sv_add(gen->ctx, sv_mul(gen->ctx, stride, places[!inner]), places[inner]);
    *size = sv_mul(gen->ctx, sizes[0], sizes[1]);
}

/* Neighbours may share a place, which is right if a tile or a row of them has one owner. */
static void add_owner(Generator *gen) {
    Problem *problem = gen->problem;
    for (int i = 0, loops = 0; i < problem->symbol_count; i++)
        if (problem->symbols[i].declaration.kind == SV_LOOP_SYMBOL && random_one_in(&gen->random, ++loops))
            problem->second = problem->symbols[i].symbol;
    if (problem->second)
        problem->kind = QUERY_EXCLUSIVE;
    if (random_one_in(&gen->random, 2))
        problem->query = sv_floordiv(gen->ctx, problem->query, sv_int(gen->ctx, 2));
}

void generate_layout(Generator *gen) {
    Problem *problem = gen->problem;
    Builder builder = {gen, random_between(&gen->random, -5, 7)};
    problem->kind = random_one_in(&gen->random, 2) ? QUERY_INJECTIVE : QUERY_COVERS;
    sv_expr *size = NULL;
    problem->query = add_dimension(&builder, sv_int(gen->ctx, 1), &size);
    if (random_one_in(&gen->random, 2))
        join_dimension(&builder, &problem->query, &size);
    if (problem->kind == QUERY_COVERS)
        problem->second = maybe_slipped(&builder, size);
    else if (random_one_in(&gen->random, 4))
        problem->second = add_dimension(&builder, problem->query, &size);
    else if (random_one_in(&gen->random, 3))
        add_owner(gen);
}
