/* The expressions of a plan as code. In C and C++ an operation is plain where the intervals of its operands
 * make it safe, and otherwise calls a helper. */
#include <string.h>

#include "core/text.h"
#include "emit/emit.h"
#include "emit/prologue/writer.h"
#include "emit/steps.h"

enum {
    CODE_CALL_WITH_FLAG = CODE_KIND_COUNT,
    LONGEST_CHAIN = 16,       /* a longer list of operands is halved, which keeps the calls shallow */
    MOST_PYTHON_BITS = 14000, /* Python reads and writes at most 4300 digits */
};

typedef struct {
    Expr *code;
    Range range;
    uint64_t leaves; /* the same for two operands that differ only in their order */
    bool is_wide;    /* its type has 64 bits */
    bool may_overflow;
} Lowered;

static Expr *word(Context *ctx, const char *text) {
    return expr_symbol(ctx, text, strlen(text));
}

const char *spell_symbol(Writer *writer, const Expr *symbol) {
    /* The text before the input's name, after it, and after the dimension. */
    static const char *const forms[][READ_OFFSET + 1][3] = {
        [SV_PYTHON] = {{"len(sv_", "_size)"},
                       {"sv_", "_size[", "]"},
                       {"sv_", "_stride[", "]"},
                       {"", ".storage_offset()"}},
        [SV_C] = {{"", ".rank"}, {"", ".sizes[", "]"}, {"", ".strides[", "]"}, {"", ".offset"}},
        [SV_CPP] = {{"", ".dim()"}, {"", ".size(", ")"}, {"", ".stride(", ")"}, {"", ".storage_offset()"}},
    };
    Context *ctx = writer->ctx;
    const Reading *reading = reading_of(ctx, writer->plan, symbol);
    if (!reading)
        return target_name(ctx, symbol->symbol->name, writer->language);
    if (reading->kind == READ_VARIABLE)
        return reading->input;
    const char *const *form = forms[writer->language][reading->kind];
    const char *start =
        format_string(ctx, "%s%s%s", form[0], target_name(ctx, reading->input, writer->language), form[1]);
    return form[2] ? format_string(ctx, "%s%d%s", start, reading->dim, form[2]) : start;
}

/* ---- Python ---- */

static Expr *lower_for_python(Writer *writer, Expr *expr) {
    Context *ctx = writer->ctx;
    if (expr->kind == SV_SYMBOL)
        return word(ctx, spell_symbol(writer, expr));
    if (expr->kind == SV_INT && num_bit_length(expr->value) > MOST_PYTHON_BITS)
        fail_on(ctx, expr, SV_ERROR_LIMIT, "a constant of a prologue has more than %d bits",
                MOST_PYTHON_BITS);
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < expr->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, lower_for_python(writer, expr->operands[i]));
    return expr->count ? expr_from_stack(ctx, expr->kind, base) : expr;
}

/* ---- C and C++ ---- */

static Lowered lower(Writer *writer, Expr *expr);

static bool fits_int(Range range) {
    return range_is_within(range, (Range){NUM(-INT32_MAX), NUM(INT32_MAX)});
}

static Lowered lower_constant(Context *ctx, Num value) {
    Expr *code = expr_int(ctx, value);
    Range range = {value, value};
    Range limits = int64_interval(ctx);
    if (!range_is_within(range, limits))
        fail_on(ctx, code, SV_ERROR_LIMIT, "the constant %.200s does not fit in 64 bits",
                expr_string(ctx, code));
    return (Lowered){num_equal(value, limits.lo) ? word(ctx, "INT64_MIN") : code, range, code->entry.hash,
                     !fits_int(range), false};
}

/* An at::Tensor never reports a negative number, but an array may hold one. */
static Lowered lower_variable(Writer *writer, Expr *symbol) {
    Range range = int64_interval(writer->ctx);
    const Declaration *declaration = symbol->symbol->declaration;
    const Reading *reading = reading_of(writer->ctx, writer->plan, symbol);
    if (declaration && !range_is_empty(range_intersect(range, declaration->range)))
        range = range_intersect(range, declaration->range);
    else if (reading && reading->kind != READ_VARIABLE && writer->language == SV_CPP)
        range.lo = NUM(0);
    return (Lowered){word(writer->ctx, spell_symbol(writer, symbol)), range, symbol->entry.hash, true, false};
}

/* All of the result but its code. */
static Lowered result_of(Context *ctx, sv_kind kind, Lowered a, Lowered b) {
    return (Lowered){NULL, short_interval(ctx, kind, a.range, b.range), a.leaves + b.leaves,
                     a.is_wide || b.is_wide, a.may_overflow || b.may_overflow};
}

static bool is_safe(Lowered result) {
    return result.is_wide ? num_is_finite(result.range.lo) && num_is_finite(result.range.hi)
                          : fits_int(result.range);
}

static Lowered with_code(Context *ctx, Lowered result, Expr *code) {
    result.code = code;
    result.range = range_intersect(result.range, int64_interval(ctx));
    return result;
}

static Lowered by_helper(Writer *writer, Lowered result, Helper helper, Expr *a, Expr *b) {
    Context *ctx = writer->ctx;
    bool passes_flag = helper_may_overflow(helper) && writer->language == SV_C;
    Expr *parts[] = {word(ctx, use_helper(writer, helper)), a, b};
    result.is_wide = true;
    result.may_overflow |= helper_may_overflow(helper);
    return with_code(
        ctx, result,
        expr_node(ctx, (sv_kind)(passes_flag ? (int)CODE_CALL_WITH_FLAG : (int)CODE_BINARY_CALL), parts, 3));
}

static Helper division_helper(Context *ctx, sv_kind kind, Range dividend, Range divisor) {
    if (kind == SV_MOD)
        return HELPER_FLOOR_MOD;
    bool may_negate_least =
        num_equal(dividend.lo, int64_interval(ctx).lo) && range_is_within((Range){NUM(-1), NUM(-1)}, divisor);
    return may_negate_least ? HELPER_CHECKED_DIV : HELPER_FLOOR_DIV;
}

static Lowered lower_pair(Writer *writer, sv_kind kind, Lowered a, Lowered b) {
    static const Helper helper_for[] = {[SV_ADD] = HELPER_PLUS,
                                        [SV_MUL] = HELPER_TIMES,
                                        [SV_POW] = HELPER_RAISE,
                                        [SV_MIN] = HELPER_LEAST,
                                        [SV_MAX] = HELPER_MOST};
    Context *ctx = writer->ctx;
    Lowered result = result_of(ctx, kind, a, b);
    bool is_division = kind == SV_FLOORDIV || kind == SV_MOD;
    bool is_plain = is_division
                        ? num_sign(a.range.lo) >= 0 && num_sign(b.range.lo) >= 0 && num_sign(b.range.hi) > 0
                        : (kind == SV_ADD || kind == SV_MUL) && is_safe(result);
    if (is_plain)
        return with_code(ctx, result, expr_binary(ctx, kind, a.code, b.code));
    Helper helper = is_division ? division_helper(ctx, kind, a.range, b.range) : helper_for[kind];
    return by_helper(writer, result, helper, a.code, b.code);
}

static Lowered lower_negation(Writer *writer, Lowered a) {
    Context *ctx = writer->ctx;
    Lowered result = result_of(ctx, SV_NEG, a, a);
    return is_safe(result) ? with_code(ctx, result, expr_unary(ctx, SV_NEG, a.code))
                           : by_helper(writer, result, HELPER_MINUS, expr_int(ctx, NUM(0)), a.code);
}

static Lowered lower_difference(Writer *writer, Lowered a, Lowered b) {
    Context *ctx = writer->ctx;
    Lowered result = result_of(ctx, SV_ADD, a, result_of(ctx, SV_NEG, b, b));
    return is_safe(result) ? with_code(ctx, result, expr_sub(ctx, a.code, b.code))
                           : by_helper(writer, result, HELPER_MINUS, a.code, b.code);
}

static Lowered lower_chain(Writer *writer, sv_kind kind, Expr *const *operands, uint32_t count) {
    if (count > LONGEST_CHAIN) {
        Lowered first = lower_chain(writer, kind, operands, count / 2);
        return lower_pair(writer, kind, first,
                          lower_chain(writer, kind, operands + count / 2, count - count / 2));
    }
    Lowered result = lower(writer, operands[0]);
    for (uint32_t i = 1; i < count; i++)
        result = kind == SV_ADD && operands[i]->kind == SV_NEG
                     ? lower_difference(writer, result, lower(writer, operands[i]->operands[0]))
                     : lower_pair(writer, kind, result, lower(writer, operands[i]));
    return result;
}

/* Compilers warn of comparing a value with itself, or an int with a constant that no int reaches. */
static bool draws_warning(Lowered a, Lowered b) {
    return a.leaves == b.leaves || (!a.is_wide && a.code->count && b.is_wide && !b.code->count) ||
           (!b.is_wide && b.code->count && a.is_wide && !a.code->count);
}

static Lowered lower_comparison(Writer *writer, Expr *comparison) {
    Context *ctx = writer->ctx;
    Expr *left = comparison->operands[0];
    Expr *right = comparison->operands[1];
    Lowered a = lower(writer, left);
    /* Every int64_t compares with a longer constant as 0 does. This keeps a range such as 0..2**64 usable. */
    if (left->kind == SV_SYMBOL && right->kind == SV_INT &&
        !range_is_within((Range){right->value, right->value}, int64_interval(ctx)))
        return lower(writer,
                     fold_constants(ctx, expr_binary(ctx, comparison->kind, expr_int(ctx, NUM(0)), right)));
    Lowered b = lower(writer, right);
    Lowered result = result_of(ctx, comparison->kind, a, b);
    if (!draws_warning(a, b))
        return with_code(ctx, result, expr_binary(ctx, comparison->kind, a.code, b.code));
    Expr *order = by_helper(writer, result, HELPER_ORDER, a.code, b.code).code;
    return with_code(ctx, result, expr_binary(ctx, comparison->kind, order, expr_int(ctx, NUM(0))));
}

/* A Where or a connective, which cannot overflow itself. */
static Lowered lower_choice(Writer *writer, Expr *expr) {
    Context *ctx = writer->ctx;
    Lowered result = {.range = {NUM(0), NUM(1)}};
    Lowered *operands = NEW_ARRAY(ctx, Lowered, expr->count);
    Expr **codes = NEW_ARRAY(ctx, Expr *, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        operands[i] = lower(writer, expr->operands[i]);
        codes[i] = operands[i].code;
        result.leaves += operands[i].leaves;
        result.may_overflow |= operands[i].may_overflow;
    }
    if (expr->kind == SV_WHERE) {
        result.range = range_union(operands[1].range, operands[2].range);
        result.is_wide = operands[1].is_wide || operands[2].is_wide;
    }
    return with_code(ctx, result, expr_node(ctx, expr->kind, codes, expr->count));
}

static Lowered lower(Writer *writer, Expr *expr) {
    Context *ctx = writer->ctx;
    if (expr_is_comparison(expr))
        return lower_comparison(writer, expr);
    if (expr->kind == SV_WHERE || expr_is_condition(expr))
        return lower_choice(writer, expr);
    switch (expr->kind) {
    case SV_INT: return lower_constant(ctx, expr->value);
    case SV_SYMBOL: return lower_variable(writer, expr);
    case SV_NEG: return lower_negation(writer, lower(writer, expr->operands[0]));
    case SV_ABS: {
        Lowered a = lower(writer, expr->operands[0]);
        return by_helper(writer, result_of(ctx, SV_ABS, a, a), HELPER_DISTANCE, a.code,
                         expr_int(ctx, NUM(0)));
    }
    default: return lower_chain(writer, expr->kind, expr->operands, expr->count);
    }
}

/* ---- Text ---- */

static Lowered lower_whole(Writer *writer, Expr *expr) {
    if (writer->language == SV_PYTHON)
        return (Lowered){.code = lower_for_python(writer, expr)};
    return lower(writer, fold_constants(writer->ctx, expr));
}

static Spelled printed(Writer *writer, Lowered lowered) {
    Form forms[CODE_CALL_WITH_FLAG + 1] = {
        [CODE_CALL_WITH_FLAG] = {"@0(&sv_overflow, @1, @2)", PRECEDENCE_ATOM}};
    memcpy(forms, target_of(writer->language)->forms, CODE_KIND_COUNT * sizeof *forms);
    Text text = {0};
    print_in_dialect(writer->ctx, &text, lowered.code, forms);
    return (Spelled){text.items, lowered.may_overflow};
}

Spelled spell_value(Writer *writer, Expr *expr) {
    check_printable(writer->ctx, expr);
    return printed(writer, lower_whole(writer, expr));
}

/* De Morgan's laws keep the order of evaluation. */
static Expr *contrary_of(Context *ctx, Expr *condition) {
    if (condition->kind != SV_AND && condition->kind != SV_OR)
        return expr_negate(ctx, condition);
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < condition->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, contrary_of(ctx, condition->operands[i]));
    return expr_from_stack(ctx, condition->kind == SV_AND ? SV_OR : SV_AND, base);
}

Spelled spell_failure(Writer *writer, Expr *condition) {
    Context *ctx = writer->ctx;
    check_printable(ctx, condition);
    Lowered failure = lower_whole(writer, contrary_of(ctx, condition));
    if (failure.may_overflow)
        failure.code = expr_binary(ctx, SV_OR, failure.code, word(ctx, "sv_overflow"));
    return printed(writer, failure);
}
