/* Writes expressions as a machine's instructions, with the host's values for the parts that it has.
 *
 * Sums and products may wrap on the way, as their low bits are right in any order. An operand of anything
 * else is a part of the expression, which fits. In an arm that is not chosen it may not, so there only a
 * division could do harm. */
#include "compiler/ssa/ssa.h"
#include "core/bits.h"
#include "core/walk.h"

enum { MOST_TERMS_SHARED = 16, HIGHEST_POWER = 8 };

typedef const sv_instruction Instruction;

typedef struct {
    Context *ctx;
    const Setting *setting;
    VEC(Instruction *) instructions;
    Table selected; /* for each part */
    Table divided;  /* for each dividend and divisor */
    int64_t cost;
    uint32_t arms; /* around the current part */
    bool has_failed;
} Selector;

static Instruction *select_part(Selector *selector, Expr *part);

static Instruction *append(Selector *selector, sv_instruction instruction) {
    sv_instruction *added = NEW(selector->ctx, sv_instruction);
    *added = instruction;
    added->position = selector->instructions.count;
    VEC_PUSH(selector->ctx, selector->instructions, added);
    return added;
}

static Instruction *constant(Selector *selector, Num value, bool is_condition) {
    sv_instruction instruction = {SV_OP_CONSTANT, .is_condition = is_condition};
    Range type = range_of_type(selector->ctx, selector->setting->bits);
    selector->has_failed |=
        !range_is_within((Range){value, value}, type) || !num_to_int64(value, &instruction.constant);
    return append(selector, instruction);
}

/* It stands in for what cannot be written, in code that is then dropped. */
static Instruction *refusal(Selector *selector) {
    selector->has_failed = true;
    return constant(selector, NUM(0), false);
}

static Instruction *compute(Selector *selector, sv_opcode op, Instruction *a, Instruction *b) {
    Context *ctx = selector->ctx;
    if (op == SV_OP_MUL && a->op == SV_OP_CONSTANT && b->op != SV_OP_CONSTANT)
        return compute(selector, op, b, a);
    const Expr *last = b->op == SV_OP_CONSTANT ? expr_int(ctx, num_from_int64(ctx, b->constant)) : NULL;
    selector->cost += cost_of_instruction(ctx, op, last);
    return append(selector, (sv_instruction){op, .is_condition = op >= SV_OP_EQ || a->is_condition, {a, b}});
}

/* ---- The host's values ---- */

static bool needs_a_cast(const Selector *selector, const SsaValue *value) {
    return !expr_is_condition(value->shown.expr) && value->shown.bits != selector->setting->bits;
}

static Instruction *use_value(Selector *selector, const SsaValue *value) {
    selector->cost += needs_a_cast(selector, value);
    return append(selector,
                  (sv_instruction){SV_OP_VALUE, .is_condition = expr_is_condition(value->shown.expr),
                                   .value = &value->shown});
}

/* The oldest lies outside the most loops. */
static const SsaValue *value_equal_to(const Selector *selector, const Poly *normal, bool is_condition) {
    const SsaValue *best = NULL;
    for (uint32_t i = 0; i < selector->setting->offers.count; i++) {
        Offer offer = selector->setting->offers.items[i];
        if (offer.normal != normal || expr_is_condition(offer.value->shown.expr) != is_condition)
            continue;
        int casts = best ? needs_a_cast(selector, offer.value) - needs_a_cast(selector, best) : -1;
        if (casts < 0 || (casts == 0 && offer.value->record < best->record))
            best = offer.value;
    }
    return best;
}

/* The terms of `sum` that add up to `normal`, as a set of bits; 0 if there are none. */
static uint32_t terms_that_give(Context *ctx, const Expr *sum, Poly *normal) {
    uint32_t terms = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        Poly *term = normalise(ctx, sum->operands[i]), *rest = poly_sub(ctx, normal, term);
        if (poly_length(rest) + poly_length(term) == poly_length(normal)) {
            terms |= 1U << i;
            normal = rest;
        }
    }
    return poly_is(normal, 0) ? terms : 0;
}

/* ---- Operations ---- */

static Instruction *add_term(Selector *selector, Instruction *total, Expr *term) {
    bool is_subtracted = total && term->kind == SV_NEG;
    Instruction *operand = select_part(selector, is_subtracted ? term->operands[0] : term);
    return total ? compute(selector, is_subtracted ? SV_OP_SUB : SV_OP_ADD, total, operand) : operand;
}

/* It starts from the value that has the most of its terms. NULL if none has two. */
static Instruction *select_sum_from_a_value(Selector *selector, const Expr *sum) {
    const SsaValue *best = NULL;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < selector->setting->offers.count && sum->count <= MOST_TERMS_SHARED; i++) {
        Offer offer = selector->setting->offers.items[i];
        bool is_sum = poly_length(offer.normal) > 1 && !expr_is_condition(offer.value->shown.expr);
        uint32_t terms = is_sum ? terms_that_give(selector->ctx, sum, offer.normal) : 0;
        if (__builtin_popcount(terms) > (taken ? __builtin_popcount(taken) : 1)) {
            best = offer.value;
            taken = terms;
        }
    }
    Instruction *total = best ? use_value(selector, best) : NULL;
    for (uint32_t i = 0; best && i < sum->count; i++)
        total = taken >> i & 1 ? total : add_term(selector, total, sum->operands[i]);
    return total;
}

static Instruction *select_sum(Selector *selector, const Expr *sum) {
    Instruction *shared = sum->count > 2 ? select_sum_from_a_value(selector, sum) : NULL;
    return shared ? shared
                  : add_term(selector, select_part(selector, left_operand_of(selector->ctx, sum)),
                             sum->operands[sum->count - 1]);
}

static Instruction *select_arm(Selector *selector, Expr *arm) {
    selector->arms++;
    Instruction *selected = select_part(selector, arm);
    selector->arms--;
    return selected;
}

static Instruction *select_binary(Selector *selector, sv_opcode op, const Expr *part) {
    Expr *last = part->operands[part->count - 1];
    Instruction *left =
        select_part(selector, part->count > 2 ? left_operand_of(selector->ctx, part) : part->operands[0]);
    return compute(selector, op, left,
                   (has_trait(part->kind, IS_LAZY) ? select_arm : select_part)(selector, last));
}

static Instruction *select_choice(Selector *selector, const Expr *choice) {
    Instruction *condition = select_part(selector, choice->operands[0]);
    Instruction *then = select_arm(selector, choice->operands[1]);
    Instruction *otherwise = select_arm(selector, choice->operands[2]);
    selector->cost += cost_of_instruction(selector->ctx, SV_OP_SELECT, NULL);
    return append(selector, (sv_instruction){SV_OP_SELECT, .operands = {condition, then, otherwise}});
}

/* The host has divided by it already; or it is positive, and surely fits. */
static bool is_safe_divisor(const Selector *selector, Expr *divisor, Instruction *selected) {
    Context *ctx = selector->ctx;
    const Setting *setting = selector->setting;
    bool is_value = selected->op == SV_OP_VALUE || selected->op == SV_OP_CONSTANT;
    if ((selector->arms && !is_value) || !is_proved_natural(ctx, divisor))
        return false;
    for (uint32_t i = 0; i < setting->divisors.count; i++)
        if (setting->divisors.items[i] == normalise(ctx, divisor))
            return true;
    bool is_sure = selected->op == SV_OP_VALUE ? ((const SsaValue *)selected->value)->reading.is_sure
                                               : is_value || setting->is_sure;
    return is_sure && holds_against(ctx, divisor, SV_GT, NUM(0), NULL, FOR_A_COMPILER);
}

static Instruction *select_division(Selector *selector, const Expr *division) {
    Context *ctx = selector->ctx;
    Expr *dividend = division->operands[0], *divisor = division->operands[1];
    Instruction *a = select_part(selector, dividend), *b = select_part(selector, divisor);
    if (!is_safe_divisor(selector, divisor, b))
        return refusal(selector);
    if (is_proved_natural(ctx, dividend)) {
        selector->cost -= saving_by_sharing(ctx, &selector->divided, division);
        return compute(selector, division->kind == SV_MOD ? SV_OP_REM : SV_OP_DIV, a, b);
    }
    if (divisor->kind == SV_INT && num_is_pow2(ctx, divisor->value))
        return division->kind == SV_MOD
                   ? compute(selector, SV_OP_AND, a,
                             constant(selector, num_sub(ctx, divisor->value, NUM(1)), false))
                   : compute(selector, SV_OP_SHIFT_RIGHT, a,
                             constant(selector, num_log2(divisor->value), false));
    if (division->kind == SV_FLOORDIV)
        return compute(selector, SV_OP_FLOORDIV, a, b);
    Instruction *quotient = select_part(selector, expr_binary(ctx, SV_FLOORDIV, dividend, divisor));
    return compute(selector, SV_OP_SUB, a, compute(selector, SV_OP_MUL, quotient, b));
}

static bool is_literal_below(const Expr *expr, int limit) {
    return expr->kind == SV_INT &&
           range_is_within((Range){expr->value, expr->value}, (Range){NUM(0), NUM(limit - 1)});
}

/* Powers and shifts are taken only by small constants. */
static Instruction *select_power(Selector *selector, const Expr *part) {
    Context *ctx = selector->ctx;
    if (!is_literal_below(part->operands[1],
                          part->kind == SV_POW ? HIGHEST_POWER : selector->setting->bits - 1))
        return refusal(selector);
    Instruction *base = select_part(selector, part->operands[0]);
    Num count = part->operands[1]->value;
    if (part->kind == SV_SHIFT_RIGHT)
        return compute(selector, SV_OP_SHIFT_RIGHT, base, constant(selector, count, false));
    if (part->kind == SV_SHIFT_LEFT)
        return compute(selector, SV_OP_MUL, base,
                       constant(selector, num_shift_left(ctx, NUM(1), count), false));
    Instruction *product = num_is(count, 0) ? constant(selector, NUM(1), false) : base;
    for (int64_t i = 1; i < num_small_value(count); i++)
        product = compute(selector, SV_OP_MUL, product, base);
    return product;
}

static Instruction *select_unary(Selector *selector, const Expr *part) {
    Instruction *operand = select_part(selector, part->operands[0]);
    if (part->kind == SV_NOT || part->kind == SV_BIT_NOT)
        return compute(selector, SV_OP_XOR, operand,
                       constant(selector, NUM(part->kind == SV_NOT ? 1 : -1), part->kind == SV_NOT));
    Instruction *negated = compute(selector, SV_OP_SUB, constant(selector, NUM(0), false), operand);
    return part->kind == SV_ABS ? compute(selector, SV_OP_MAX, operand, negated) : negated;
}

static Instruction *select_operation(Selector *selector, const Expr *part) {
    static const sv_opcode binary[KIND_LIMIT] = {
        [SV_MUL] = SV_OP_MUL, [SV_MIN] = SV_OP_MIN,     [SV_MAX] = SV_OP_MAX,   [SV_AND] = SV_OP_AND,
        [SV_OR] = SV_OP_OR,   [SV_BIT_AND] = SV_OP_AND, [SV_BIT_OR] = SV_OP_OR, [SV_BIT_XOR] = SV_OP_XOR,
        [SV_EQ] = SV_OP_EQ,   [SV_NE] = SV_OP_NE,       [SV_LT] = SV_OP_LT,     [SV_LE] = SV_OP_LE,
        [SV_GT] = SV_OP_GT,   [SV_GE] = SV_OP_GE};
    switch (part->kind) {
    case SV_ADD: return select_sum(selector, part);
    case SV_WHERE: return select_choice(selector, part);
    case SV_FLOORDIV:
    case SV_MOD: return select_division(selector, part);
    case SV_POW:
    case SV_SHIFT_LEFT:
    case SV_SHIFT_RIGHT: return select_power(selector, part);
    case SV_NEG:
    case SV_ABS:
    case SV_NOT:
    case SV_BIT_NOT: return select_unary(selector, part);
    default:
        return binary[part->kind] ? select_binary(selector, binary[part->kind], part) : refusal(selector);
    }
}

static Instruction *select_part(Selector *selector, Expr *part) {
    Context *ctx = selector->ctx;
    Instruction **selected = NOTE_FOR(ctx, &selector->selected, part, NULL, Instruction *);
    if (*selected)
        return *selected;
    bool is_condition = expr_is_condition(part);
    Poly *normal = normalise(ctx, expr_as_number(ctx, part));
    if (poly_is_constant(normal))
        return *selected = constant(selector, normal->constant, is_condition);
    const SsaValue *value = value_equal_to(selector, normal, is_condition);
    return *selected = value ? use_value(selector, value) : select_operation(selector, part);
}

int64_t select_instructions(Context *ctx, const Setting *setting, Exprs results, sv_code *code) {
    Selector selector = {ctx, setting, .cost = 0};
    Instruction **selected = NEW_ARRAY(ctx, Instruction *, results.count);
    for (uint32_t i = 0; i < results.count; i++)
        selected[i] = select_part(&selector, results.items[i]);
    code->instructions = selector.instructions.items;
    code->count = selector.instructions.count;
    code->results = selected;
    return selector.has_failed ? INT64_MAX : selector.cost;
}
