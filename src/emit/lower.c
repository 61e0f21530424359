/* Chooses, for each operation, a form of the target that gives Python's value: one that rounds down, is
 * computed in enough bits, and in Triton does not divide by zero in an arm that is not chosen. */
#include <string.h>

#include "core/text.h"
#include "core/walk.h"
#include "emit/emit.h"
#include "emit/steps.h"
#include "engine/engine.h"

enum {
    LONGEST_REPEATED = 16,     /* nodes in an operand that a form may write more than once */
    MOST_NARROW_OPERANDS = 32, /* a longer sum or product is widened with no attempt at a proof */
    LARGEST_REORDERED = 32,    /* trying both orders of every sum and product is quadratic */
    MOST_DECIMAL_BITS = 14000, /* Python refuses a decimal literal of more than 4300 digits */
};

/* ---- Building code ---- */

static Code leaf(Expr *expr, bool is_wide) {
    return (Code){.expr = expr, .length = 1, .is_wide = is_wide, .range = RANGE_ALL};
}

Code verbatim(const Lowering *lowering, const char *text, bool is_wide) {
    return leaf(expr_symbol(lowering->ctx, text, strlen(text)), is_wide);
}

static uint32_t times_written(const Lowering *lowering, int kind, uint32_t index) {
    const char *slot = target_of(lowering->language)->forms[kind].spelling;
    uint32_t times = 0;
    for (; slot && (slot = strpbrk(slot, PATTERN_SLOTS)); slot++)
        times += (uint32_t)(slot[1] - '0') == index;
    return times ? times : 1;
}

Code code_node(const Lowering *lowering, int kind, const Code *operands, uint32_t count) {
    Context *ctx = lowering->ctx;
    uint32_t base = ctx->state.operands.count;
    Code code = leaf(NULL, kind == CODE_WIDEN);
    for (uint32_t i = 0; i < count; i++) {
        VEC_PUSH(ctx, ctx->state.operands, operands[i].expr);
        if (code.length <= LONGEST_REPEATED)
            code.length += times_written(lowering, kind, i) * operands[i].length;
        code.is_wide |= operands[i].is_wide;
        code.is_protected |= operands[i].is_protected;
        code.helpers |= operands[i].helpers;
    }
    code.length = code.length > LONGEST_REPEATED ? LONGEST_REPEATED + 1 : code.length;
    code.is_wide &= !has_trait(kind, IS_CONDITION);
    code.expr = expr_from_stack(ctx, (sv_kind)kind, base);
    return code;
}

/* Takes one or two operands. */
static Code helper_call(const Lowering *lowering, int kind, const Code *operands, uint32_t count) {
    Code parts[] = {verbatim(lowering, target_of(lowering->language)->helpers[kind], false), operands[0],
                    operands[count - 1]};
    return code_node(lowering, count == 1 ? CODE_UNARY_CALL : CODE_BINARY_CALL, parts, count + 1);
}

/* The form, unless it would repeat a long operand: nested repeats grow exponentially. */
static Code form_or_helper(const Lowering *lowering, int kind, const Code *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].length > LONGEST_REPEATED && times_written(lowering, kind, i) > 1)
            return helper_call(lowering, kind, operands, count);
    return code_node(lowering, kind, operands, count);
}

/* Makes an operation 64 bits wide from its first step. After folding, that has an operand that is no literal.
 */
static void widen(const Lowering *lowering, Code *operands) {
    Code *chosen = &operands[operands[0].expr->kind == SV_INT];
    *chosen = code_node(lowering, CODE_WIDEN, chosen, 1);
}

/* ---- Proofs ---- */

/* The same but for the order of a sum or a product of two, as GCC's -Wtautological-compare sees it. */
static bool are_alike(const Expr *a, const Expr *b) {
    if (a == b || a->kind != b->kind || a->count != b->count || a->count == 0 || a->size > LARGEST_REORDERED)
        return a == b;
    bool commutes = a->count == 2 && (a->kind == SV_ADD || a->kind == SV_MUL);
    if (commutes && are_alike(a->operands[0], b->operands[1]) && are_alike(a->operands[1], b->operands[0]))
        return true;
    for (uint32_t i = 0; i < a->count; i++)
        if (!are_alike(a->operands[i], b->operands[i]))
            return false;
    return true;
}

static bool shows(Context *ctx, Expr *value, sv_kind relation, int64_t limit, Expr *bypass) {
    return (value->count == 0 || has_fuel(ctx)) &&
           holds_against(ctx, value, relation, NUM(limit), bypass, FOR_A_PERSON);
}

/* INT32_MIN is left out, so that the negation fits too. */
static bool fits_32_bits(const Lowering *lowering, Expr *value, Expr *bypass) {
    Context *ctx = lowering->ctx;
    return lowering->fits_32_bits ||
           (shows(ctx, value, SV_LE, INT32_MAX, bypass) && shows(ctx, value, SV_GE, -INT32_MAX, bypass));
}

/* Whether a sum or a product, taken from the left, may overflow before it meets a wide operand. */
static bool may_overflow(const Lowering *lowering, Expr *expr, const Code *operands, Expr *bypass) {
    if (lowering->fits_32_bits)
        return false;
    for (uint32_t count = 2; count <= expr->count && !operands[0].is_wide && !operands[count - 1].is_wide;
         count++)
        if (count > MOST_NARROW_OPERANDS ||
            !fits_32_bits(lowering, expr_node(lowering->ctx, expr->kind, expr->operands, count), bypass))
            return true;
    return false;
}

/* ---- Operations ---- */

static Code lower_python_literal(const Lowering *lowering, Expr *literal) {
    if (num_bit_length(literal->value) <= MOST_DECIMAL_BITS)
        return leaf(literal, true);
    Text digits = {0};
    text_add(lowering->ctx, &digits, num_sign(literal->value) < 0 ? "(-0x" : "(0x");
    num_print_in_base(lowering->ctx, &digits, literal->value, 16);
    text_add(lowering->ctx, &digits, ")");
    return verbatim(lowering, text_string(&digits), true);
}

static Code lower_literal(const Lowering *lowering, Expr *literal) {
    if (lowering->language == SV_PYTHON)
        return lower_python_literal(lowering, literal);
    int64_t value = 0;
    if (!num_to_int64(literal->value, &value))
        fail_on(lowering->ctx, literal, SV_ERROR_LIMIT, "the constant %.200s does not fit in 64 bits",
                expr_string(lowering->ctx, literal));
    Code code = leaf(literal, value < -INT32_MAX || value > INT32_MAX);
    code.range = (Range){literal->value, literal->value};
    if (lowering->language == SV_TRITON)
        return code.is_wide ? code_node(lowering, CODE_WIDE_LITERAL, &code, 1) : code;
    /* C reads -9223372036854775808 as the negation of a number that has no signed type. */
    return value == INT64_MIN ? verbatim(lowering, "INT64_MIN", true) : code;
}

static Code lower_symbol(const Lowering *lowering, const Expr *symbol) {
    const char *name = symbol->symbol->name + (*symbol->symbol->name == STAND_IN_MARK);
    Range range = RANGE_ALL;
    Code code = verbatim(lowering,
                         lowering->read_symbol ? lowering->read_symbol(lowering->reader, symbol, &range)
                                               : target_name(lowering->ctx, name, lowering->language),
                         lowering->language != SV_TRITON);
    code.range = range;
    return code;
}

static Code lower_power(Lowering *lowering, Expr *power, const Code *operands, Expr *bypass) {
    int64_t exponent = num_small_value(power->operands[1]->value);
    if (exponent > 2 ? exponent * operands[0].length > LONGEST_REPEATED
                     : operands[0].length > LONGEST_REPEATED) {
        Code call = helper_call(lowering, SV_POW, operands, 2);
        call.is_wide = true;
        return call;
    }
    Expr *factors[LONGEST_REPEATED];
    for (int64_t i = 0; i < exponent; i++)
        factors[i] = power->operands[0];
    return lower(lowering, expr_node(lowering->ctx, SV_MUL, factors, (uint32_t)exponent), bypass);
}

/* The targets take two operands at a time. Halving the list keeps the nesting shallow. */
static Code lower_extremum(const Lowering *lowering, sv_kind kind, const Code *operands, uint32_t count) {
    if (count == 1)
        return operands[0];
    uint32_t half = (count + 1) / 2;
    Code first = lower_extremum(lowering, kind, operands, half);
    Code second = lower_extremum(lowering, kind, operands + half, count - half);
    return are_alike(first.expr, second.expr) ? first
                                              : form_or_helper(lowering, kind, (Code[]){first, second}, 2);
}

static Code protect_divisor(const Lowering *lowering, Expr *divisor, Code code, bool is_nonnegative) {
    Context *ctx = lowering->ctx;
    if (!code.is_protected && shows(ctx, divisor, SV_NE, 0, NULL))
        return code;
    code.is_protected = true;
    if (is_nonnegative)
        return code_node(lowering, SV_MAX, (Code[]){code, leaf(expr_int(ctx, NUM(1)), false)}, 2);
    return form_or_helper(lowering, CODE_NONZERO, &code, 1);
}

/* A divisor that is not negative is positive wherever the division is defined. */
static Code lower_division(const Lowering *lowering, Expr *division, Code *operands, Expr *bypass) {
    Context *ctx = lowering->ctx;
    Expr *dividend = division->operands[0];
    Expr *divisor = division->operands[1];
    bool is_mod = division->kind == SV_MOD;
    bool is_positive = shows(ctx, divisor, SV_GE, 0, bypass);
    if (lowering->language == SV_TRITON && bypass)
        operands[1] = protect_divisor(lowering, divisor, operands[1], is_positive);
    if (!is_positive) {
        /* INT32_MIN / -1 overflows, and so does its remainder. */
        if (!operands[0].is_wide && !operands[1].is_wide && !fits_32_bits(lowering, dividend, bypass))
            widen(lowering, operands);
        return form_or_helper(lowering, is_mod ? CODE_MOD : CODE_FLOORDIV, operands, 2);
    }
    if (shows(ctx, dividend, SV_GE, 0, bypass))
        return code_node(lowering, division->kind, operands, 2);
    bool is_small = divisor->kind == SV_INT && num_less(divisor->value, NUM(INT32_MAX / 2));
    if (is_mod && is_small && target_of(lowering->language)->forms[CODE_MOD_BY_SMALL].spelling)
        return code_node(lowering, CODE_MOD_BY_SMALL, operands, 2);
    return form_or_helper(lowering, is_mod ? CODE_MOD_BY_POSITIVE : CODE_FLOORDIV_BY_POSITIVE, operands, 2);
}

/* A target shifts by less than its word has bits. If the result fits, 63 does what a greater count would. */
static Code lower_count(const Lowering *lowering, Expr *count, Code code, Expr *bypass) {
    Context *ctx = lowering->ctx;
    bool is_computed_anyway = lowering->language == SV_TRITON && bypass;
    if (count->kind == SV_INT)
        return leaf(expr_int(ctx, num_min(count->value, NUM(63))), false);
    if (is_computed_anyway && (code.is_protected || !shows(ctx, count, SV_GE, 0, NULL))) {
        code = code_node(lowering, SV_MAX, (Code[]){code, leaf(expr_int(ctx, NUM(0)), false)}, 2);
        code.is_protected = true;
    }
    if (!code.is_protected && shows(ctx, count, SV_LE, 63, bypass))
        return code;
    return form_or_helper(lowering, SV_MIN, (Code[]){code, leaf(expr_int(ctx, NUM(63)), false)}, 2);
}

/* In C the type of a shift is that of its left operand alone. */
static Code lower_shift(const Lowering *lowering, Expr *shift, Code *operands, Expr *bypass) {
    Context *ctx = lowering->ctx;
    bool is_left = shift->kind == SV_SHIFT_LEFT;
    bool is_triton = lowering->language == SV_TRITON;
    operands[1] = lower_count(lowering, shift->operands[1], operands[1], bypass);
    bool may_stay_narrow = !operands[1].is_protected && shows(ctx, shift->operands[1], SV_LE, 31, bypass) &&
                           (!is_left || (is_triton && fits_32_bits(lowering, shift, bypass)));
    if (!operands[0].is_wide && !may_stay_narrow)
        operands[0] = code_node(lowering, CODE_WIDEN, operands, 1);
    bool wraps = is_left && !is_triton && !shows(ctx, shift->operands[0], SV_GE, 0, bypass);
    Code code = code_node(lowering, wraps ? CODE_WRAPPING_SHIFT : shift->kind, operands, 2);
    code.is_wide = operands[0].is_wide;
    return code;
}

/* Triton loads in an arm that is not chosen too, and computes in the type of the table, which may have 8
 * bits. */
static Code lower_lookup(Lowering *lowering, Expr *lookup, const Code *operands, Expr *bypass) {
    Context *ctx = lowering->ctx;
    bool is_triton = lowering->language == SV_TRITON;
    Expr *domain = is_triton && bypass ? domain_of(ctx, lookup) : NULL;
    Code code = code_node(lowering, SV_LOOKUP, operands, 2);
    if (domain) {
        Code mask = lower(lowering, fold_constants(ctx, domain), bypass);
        code = code_node(lowering, CODE_MASKED_LOOKUP, (Code[]){operands[0], operands[1], mask}, 3);
        code.is_protected = true;
    }
    code.is_wide = !is_triton;
    if (!is_triton)
        return code;
    return code_node(lowering, fits_32_bits(lowering, lookup, bypass) ? CODE_TO_32_BITS : CODE_WIDEN, &code,
                     1);
}

/* C compilers warn of comparing a value with itself, or an int with a literal that no int reaches. There, any
 * int gives the result that 0 does. */
static Code lower_comparison(Lowering *lowering, Expr *comparison, const Code *operands) {
    Context *ctx = lowering->ctx;
    sv_kind kind = comparison->kind;
    if (are_alike(operands[0].expr, operands[1].expr))
        return leaf(expr_bool(ctx, kind == SV_EQ || kind == SV_LE || kind == SV_GE), false);
    Expr *sides[] = {comparison->operands[0], comparison->operands[1]};
    int literal = sides[1]->kind == SV_INT;
    if (lowering->language == SV_TRITON || sides[literal]->kind != SV_INT || !operands[literal].is_wide ||
        operands[!literal].is_wide)
        return code_node(lowering, kind, operands, 2);
    sides[!literal] = expr_int(ctx, NUM(0));
    return lower(lowering, fold_constants(ctx, expr_node(ctx, kind, sides, 2)), NULL);
}

/* In C, C++ or Triton. */
static Code lower_operation(Lowering *lowering, Expr *expr, Code *operands, Expr *bypass) {
    switch ((sv_kind)expr->kind) {
    case SV_ADD:
    case SV_MUL:
        if (may_overflow(lowering, expr, operands, bypass))
            widen(lowering, operands);
        break;
    case SV_NEG:
    case SV_ABS:
        if (!operands[0].is_wide && !fits_32_bits(lowering, expr, bypass))
            widen(lowering, operands);
        break;
    case SV_POW: return lower_power(lowering, expr, operands, bypass);
    case SV_FLOORDIV:
    case SV_MOD: return lower_division(lowering, expr, operands, bypass);
    case SV_MIN:
    case SV_MAX: return lower_extremum(lowering, expr->kind, operands, expr->count);
    case SV_EQ:
    case SV_NE:
    case SV_LT:
    case SV_LE:
    case SV_GT:
    case SV_GE: return lower_comparison(lowering, expr, operands);
    case SV_SHIFT_LEFT:
    case SV_SHIFT_RIGHT: return lower_shift(lowering, expr, operands, bypass);
    case SV_EXP2:
        return lower(
            lowering,
            expr_binary(lowering->ctx, SV_SHIFT_LEFT, expr_int(lowering->ctx, NUM(1)), expr->operands[0]),
            bypass);
    case SV_RECIPROCAL:
    case SV_LOG2:
    case SV_NEXT_POW2: {
        Code call = code_node(lowering, expr->kind, operands, expr->count);
        call.is_wide = true;
        call.is_protected |= lowering->language == SV_TRITON && bypass;
        return call;
    }
    case SV_LOOKUP: return lower_lookup(lowering, expr, operands, bypass);
    /* These need only their form: they cannot overflow, and the targets compute them as Python does. */
    case SV_INT:
    case SV_SYMBOL:
    case SV_WHERE:
    case SV_AND:
    case SV_OR:
    case SV_NOT:
    case SV_BIT_AND:
    case SV_BIT_OR:
    case SV_BIT_XOR:
    case SV_BIT_NOT:
    case SV_TRUE:
    case SV_FALSE: break;
    }
    return form_or_helper(lowering, expr->kind, operands, expr->count);
}

/* Triton computes every operand, so there the bypass is False: it grants no fact, and only marks an operand
 * whose value may be dropped. */
static Expr *operand_bypass(const Lowering *lowering, Expr *expr, uint32_t index, Expr *bypass) {
    if (lowering->language == SV_PYTHON || lowering->read_symbol)
        return NULL;
    if (lowering->language == SV_TRITON)
        return has_trait(expr->kind, IS_LAZY) && index > 0 ? expr_bool(lowering->ctx, false) : bypass;
    return bypass_of_operand(lowering->ctx, bypass, expr->kind, expr->operands, index);
}

/* Every int64_t compares with a longer constant as 0 does. This keeps a range such as 0..2**64 usable. */
static bool is_beyond_reach(const Lowering *lowering, const Expr *expr) {
    return lowering->read_symbol && lowering->language != SV_PYTHON && expr_is_comparison(expr) &&
           expr->operands[0]->kind == SV_SYMBOL && expr->operands[1]->kind == SV_INT &&
           !num_to_int64(expr->operands[1]->value, &(int64_t){0});
}

/* A target may share one of our signs, but none has our functions. */
static void check_spelling(const Lowering *lowering, Expr *expr) {
    if (expr->count && operators[expr->kind].precedence == PRECEDENCE_ATOM &&
        !target_of(lowering->language)->forms[expr->kind].spelling)
        fail_on(lowering->ctx, expr, SV_ERROR_LIMIT, "`%s` has no form in this language",
                operators[expr->kind].spelling);
}

Code lower(Lowering *lowering, Expr *expr, Expr *bypass) {
    Context *ctx = lowering->ctx;
    if (is_beyond_reach(lowering, expr))
        expr = fold_constants(ctx, expr_binary(ctx, expr->kind, expr_int(ctx, NUM(0)), expr->operands[1]));
    if (temporary_of(lowering, expr))
        return *temporary_of(lowering, expr);
    Code *code = NOTE_FOR(ctx, &lowering->lowered, expr, expr->count ? bypass : NULL, Code);
    if (code->expr)
        return *code;
    check_spelling(lowering, expr);
    Code *operands = NEW_ARRAY(ctx, Code, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        bool may_be_skipped = i > 0 && has_trait(expr->kind, IS_LAZY) && lowering->language != SV_TRITON;
        operands[i] = (may_be_skipped && expr->operands[i]->size > SV_LARGEST_TREE ? lower_as_block : lower)(
            lowering, expr->operands[i], operand_bypass(lowering, expr, i, bypass));
    }
    if (expr->kind == SV_INT)
        *code = lower_literal(lowering, expr);
    else if (expr->kind == SV_SYMBOL)
        *code = lower_symbol(lowering, expr);
    else if (lowering->language == SV_PYTHON)
        *code = code_node(lowering, expr->kind, operands, expr->count);
    else if (lowering->read_symbol && !expr_is_condition(expr))
        *code = lower_checked(lowering, expr, operands);
    else
        *code = lower_operation(lowering, expr, operands, bypass);
    return *code;
}
