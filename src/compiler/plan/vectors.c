/* Takes the lanes out of an index. With i = first + lane, where `first` and d are multiples of the number of
 * lanes, i // d is first // d and i % d is first % d + lane. So a vector divides once. */
#include "compiler/plan/plan.h"
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "engine/engine.h"

/* A value is uniform + varying. Either may be NULL for 0. */
typedef struct {
    Expr *uniform, *varying;
    bool is_known;
} Halves;

typedef struct {
    Context *ctx;
    Body *body;
    bool follows_example;
    Table halves;
} Vectors;

Expr *first_of_vector(Context *ctx, Expr *var, int64_t lanes) {
    return times(ctx, literal(ctx, lanes), divided(ctx, var, literal(ctx, lanes)));
}

static Expr *lane_of(Context *ctx, Expr *var, int64_t lanes) {
    return expr_binary(ctx, SV_MOD, var, literal(ctx, lanes));
}

int64_t lanes_of(const Body *body, const Expr *var) {
    for (size_t i = 0; i < body->loops->vars.count; i++)
        if (body->loops->vars.items[i] == var)
            return body->lanes[i];
    return 1;
}

/* The number of lanes, if the varying half is just the lane; or else 1. */
static int64_t lanes_in(const Vectors *vectors, Halves value) {
    bool is_lane = value.varying && value.varying->kind == SV_MOD;
    int64_t lanes = is_lane ? lanes_of(vectors->body, value.varying->operands[0]) : 1;
    return is_lane && expr_is_int(value.varying->operands[1], lanes) ? lanes : 1;
}

static Expr *added(Context *ctx, Expr *a, Expr *b) {
    return a && b ? plus(ctx, a, b) : a ? a : b;
}

static Expr *whole(Context *ctx, Halves value) {
    return added(ctx, value.uniform, value.varying);
}

/* ---- Multiples ---- */

/* Adds the condition to the test, unless it is proved, or is not worth testing. */
static bool wish(Vectors *vectors, Expr *condition) {
    Context *ctx = vectors->ctx;
    leave_loops(ctx);
    sv_verdict verdict = ask(ctx, condition, FOR_A_RULE);
    if (verdict != SV_UNKNOWN ||
        (vectors->follows_example && is_false_at_example(ctx, vectors->body->options, condition)))
        return verdict == SV_PROVED;
    VEC_PUSH(ctx, vectors->body->test, condition);
    return true;
}

static bool is_multiple(Vectors *vectors, Expr *value, int64_t lanes);

static bool are_multiples(Vectors *vectors, Expr *const *values, uint32_t count, int64_t lanes) {
    uint32_t tested = vectors->body->test.count;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_multiple(vectors, values[i], lanes)) {
            vectors->body->test.count = tested;
            return false;
        }
    }
    return true;
}

/* A literal factor leaves less to ask of the others, and a size is asked before a sum. */
static bool has_multiple(Vectors *vectors, const Expr *product, int64_t lanes) {
    Context *ctx = vectors->ctx;
    for (uint32_t i = 0; i < product->count; i++)
        if (product->operands[i]->kind == SV_INT)
            lanes /= num_small_value(num_gcd(ctx, product->operands[i]->value, NUM(lanes)));
    for (int is_leaf = 1; is_leaf >= 0; is_leaf--)
        for (uint32_t i = 0; i < product->count; i++)
            if (product->operands[i]->kind != SV_INT && (product->operands[i]->count == 0) == is_leaf &&
                is_multiple(vectors, product->operands[i], lanes))
                return true;
    return lanes == 1;
}

/* Whether the test can make `value` a multiple of `lanes`; it then does. */
static bool is_multiple(Vectors *vectors, Expr *value, int64_t lanes) {
    Context *ctx = vectors->ctx;
    if (!value || lanes == 1 || ctx->fuel-- <= 0)
        return !value || lanes == 1;
    if (value->count == 0)
        return has_only_sizes(ctx, value) &&
               wish(vectors, compared_with(ctx, lane_of(ctx, value, lanes), SV_EQ, 0));
    if (value->kind == SV_MUL)
        return has_multiple(vectors, value, lanes);
    uint32_t first = value->kind == SV_WHERE;
    return (value->kind == SV_ADD || value->kind == SV_NEG || value->kind == SV_MOD ||
            has_trait(value->kind, IS_CHOICE)) &&
           are_multiples(vectors, value->operands + first, value->count - first, lanes);
}

/* ---- Halves ---- */

static Halves halves_of(Vectors *vectors, Expr *expr);

static Halves halves_of_sum(Context *ctx, const Halves *terms, uint32_t count) {
    Halves sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = (Halves){added(ctx, sum.uniform, terms[i].uniform), added(ctx, sum.varying, terms[i].varying),
                       true};
    return sum;
}

/* The operation on `half` in place of operand `index`. */
static Expr *with_half(Context *ctx, const Expr *expr, Expr **operands, uint32_t index, Expr *half) {
    operands[index] = half;
    return half ? expr_node(ctx, expr->kind, operands, expr->count) : NULL;
}

/* A divisor of the number of lanes divides each half by itself. */
static bool divides_by_halves(Vectors *vectors, const Expr *division, Halves dividend, Expr *divisor,
                              Halves *result) {
    Context *ctx = vectors->ctx;
    int64_t lanes = lanes_in(vectors, dividend);
    bool is_short = divisor->kind == SV_INT && num_sign(divisor->value) > 0 &&
                    num_less(divisor->value, NUM(lanes)) && num_divides(ctx, divisor->value, NUM(lanes));
    leave_loops(ctx);
    if (lanes == 1 || !dividend.uniform || !has_only_sizes(ctx, divisor) ||
        !is_proved(ctx, compared_with(ctx, divisor, SV_GE, 0)) ||
        !are_multiples(vectors, (Expr *[]){dividend.uniform, divisor}, 2,
                       is_short ? num_small_value(divisor->value) : lanes))
        return false;
    Expr *of_uniform = expr_binary(ctx, division->kind, dividend.uniform, divisor);
    if (is_short)
        *result = (Halves){division->kind == SV_MOD ? NULL : of_uniform,
                           expr_binary(ctx, division->kind, dividend.varying, divisor), true};
    else
        *result = (Halves){of_uniform, division->kind == SV_MOD ? dividend.varying : NULL, true};
    return true;
}

/* first + lane < m is first < m, where both are multiples of the number of lanes. */
static bool compares_by_halves(Vectors *vectors, sv_kind kind, const Halves *sides, uint32_t varying) {
    Context *ctx = vectors->ctx;
    Expr *bound = sides[1 - varying].uniform;
    if ((kind == SV_LE || kind == SV_GT) != (varying == 1)) {
        if (bound->kind != SV_INT)
            return false;
        bound = expr_int(ctx, num_add(ctx, bound->value, NUM(1)));
    }
    int64_t lanes = lanes_in(vectors, sides[varying]);
    return lanes > 1 && sides[varying].uniform &&
           are_multiples(vectors, (Expr *[]){sides[varying].uniform, bound}, 2, lanes);
}

static Halves halves_of_operation(Vectors *vectors, Expr *expr) {
    Context *ctx = vectors->ctx;
    Halves *halves = NEW_ARRAY(ctx, Halves, expr->count);
    Expr **operands = NEW_ARRAY(ctx, Expr *, expr->count);
    uint32_t varying = 0, last = 0;
    for (uint32_t i = 0; i < expr->count; i++) {
        halves[i] = halves_of(vectors, expr->operands[i]);
        operands[i] = whole(ctx, halves[i]);
        varying += halves[i].varying != NULL;
        last = halves[i].varying ? i : last;
    }
    Expr *same = expr_node(ctx, expr->kind, operands, expr->count);
    Halves result = {varying ? NULL : same, varying ? same : NULL, true};
    if (expr->kind == SV_ADD)
        return halves_of_sum(ctx, halves, expr->count);
    if (varying == 1 && (expr->kind == SV_MUL || expr->kind == SV_NEG)) {
        result.uniform = with_half(ctx, expr, operands, last, halves[last].uniform);
        result.varying = with_half(ctx, expr, operands, last, halves[last].varying);
    } else if (varying == 1 && expr_is_division(expr)) {
        (void)divides_by_halves(vectors, expr, halves[0], operands[1], &result);
    } else if (varying == 1 && expr->kind >= SV_LT && expr->kind <= SV_GE &&
               compares_by_halves(vectors, expr->kind, halves, last)) {
        result = (Halves){with_half(ctx, expr, operands, last, halves[last].uniform), NULL, true};
    }
    return result;
}

/* An `int` is loaded from a tensor, so each lane has its own. */
static Halves halves_of_leaf(Vectors *vectors, Expr *leaf) {
    Context *ctx = vectors->ctx;
    int64_t lanes = lanes_of(vectors->body, leaf);
    if (lanes > 1)
        return (Halves){first_of_vector(ctx, leaf, lanes), lane_of(ctx, leaf, lanes), true};
    return is_loop_symbol(leaf) || is_fixed_at_launch(ctx, leaf) ? (Halves){leaf, NULL, true}
                                                                 : (Halves){NULL, leaf, true};
}

static Halves halves_of(Vectors *vectors, Expr *expr) {
    Halves *halves = NOTE_FOR(vectors->ctx, &vectors->halves, expr, NULL, Halves);
    if (!halves->is_known)
        *halves = expr->count ? halves_of_operation(vectors, expr) : halves_of_leaf(vectors, expr);
    return *halves;
}

/* ---- Accesses ---- */

static sv_placed_access access_by_halves(Vectors *vectors, Expr *index, bool is_address) {
    Halves halves = halves_of(vectors, index);
    int64_t lanes = lanes_in(vectors, halves);
    sv_placed_access access = {whole(vectors->ctx, halves), .pattern = !halves.varying ? SV_LANES_UNIFORM
                                                                       : lanes > 1     ? SV_LANES_CONTIGUOUS
                                                                                       : SV_LANES_UNKNOWN};
    while (halves.varying && lanes > 1 &&
           vectors->body->loops->vars.items[access.along] != halves.varying->operands[0])
        access.along++;
    if (is_address && lanes > 1 && halves.uniform && is_multiple(vectors, halves.uniform, lanes))
        return (sv_placed_access){access.index,   access.pattern, access.along,
                                  halves.uniform, halves.varying, lanes};
    return access;
}

/* Whether some address would be contiguous along this loop, if the sizes were right. */
static bool runs_along_memory(Context *ctx, const Body *body, size_t loop) {
    Body trial = {body->options, body->loops, .lanes = NEW_ARRAY(ctx, int64_t, body->loops->vars.count)};
    Vectors vectors = {ctx, .body = &trial};
    for (size_t i = 0; i < body->loops->vars.count; i++)
        trial.lanes[i] = i == loop ? body->options->lanes : 1;
    for (size_t i = 0; i < body->count; i++)
        if (body->given[i].kind <= SV_STORE &&
            lanes_in(&vectors, halves_of(&vectors, body->accesses[i].index)) > 1)
            return true;
    return false;
}

/* The result of a reduction is stored seldom, so only a load or a store of each step counts for an outer
 * loop. */
static bool is_worth_vectors(Context *ctx, const Body *body, size_t loop) {
    return has_only_sizes(ctx, body->extents.items[loop]) &&
           (loop + 1 == body->loops->vars.count || runs_along_memory(ctx, body, loop));
}

bool split_into_lanes(Context *ctx, Body *body, bool follows_example) {
    Vectors vectors = {ctx, body, .follows_example = follows_example};
    bool has_vectors = false;
    for (size_t i = 0; i < body->loops->vars.count && body->options->lanes > 1; i++) {
        if (is_worth_vectors(ctx, body, i) &&
            is_multiple(&vectors, body->extents.items[i], body->options->lanes)) {
            body->lanes[i] = body->options->lanes;
            has_vectors = true;
        }
    }
    for (size_t i = 0; i < body->count && has_vectors; i++)
        body->accesses[i] =
            access_by_halves(&vectors, body->accesses[i].index, body->given[i].kind != SV_INDEX_EXPR);
    return has_vectors;
}
