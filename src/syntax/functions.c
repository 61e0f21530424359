#include "syntax/functions.h"

#include "syntax/characters.h"
#include "syntax/function_table.h"
#include "syntax/integers.h"
#include "syntax/literals.h"

enum { LONGEST_COMPARED_NAME = 32, SHORTEST_SLIPPED_NAME = 7 };

/* ---- On integers and conditions ---- */

static Value build_node(const Call *call) {
    Context *ctx = call->site.ctx;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < call->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, number(call, i));
    return value_of(expr_from_stack(ctx, call->function->kind, base));
}

Value build_identity(const Call *call) {
    return call->arguments[0];
}

static Value build_ceil_div(const Call *call) {
    Expr *dividend = number(call, 0);
    return value_of(expr_ceil_div(call->site.ctx, dividend, number(call, 1)));
}

static Value build_modular_indexing(const Call *call) {
    Expr *base = number(call, 0);
    Expr *divisor = number(call, 1);
    return value_of(expr_modular_indexing(call->site.ctx, base, divisor, number(call, 2)));
}

static Value build_power(const Call *call) {
    Expr *base = number(call, 0);
    return value_of(power_of(call->site.ctx, base, number(call, 1), call->site.offset));
}

Value build_bitwise(const Call *call) {
    Context *ctx = call->site.ctx;
    Expr *left = value_expr(ctx, call->arguments[0]);
    return value_of(
        bitwise_of(ctx, (sv_kind)call->function->variant, left, value_expr(ctx, call->arguments[1])));
}

static Value build_nonzero(const Call *call) {
    Context *ctx = call->site.ctx;
    Expr *value = number(call, 0);
    return value_of(choice_of(ctx, value, value, expr_int(ctx, NUM(1))));
}

/* ---- On fractions too ---- */

static Value build_extreme(const Call *call) {
    bool has_fraction = false;
    for (uint32_t i = 0; i < call->count; i++)
        has_fraction |= call->arguments[i].fraction != NULL;
    if (!has_fraction)
        return build_node(call);
    Value result = call->arguments[0];
    for (uint32_t i = 1; i < call->count; i++)
        result = fraction_extreme(&call->site, call->function->kind, result, call->arguments[i]);
    return result;
}

static Value build_abs(const Call *call) {
    return value_abs(&call->site, call->arguments[0]);
}

Value build_choice(const Call *call) {
    return value_choose(&call->site, call->arguments[0], call->arguments[1], call->arguments[2]);
}

static Value build_eager_choice(const Call *call) {
    Value choice = build_choice(call);
    for (int arm = 1; arm <= 2; arm++)
        choice.expr = after_loads_of(call->site.ctx, call->arguments[arm].expr, choice.expr);
    return choice;
}

static Value build_piecewise(const Call *call) {
    const Value *pair = call->arguments + call->count - 2;
    if (pair[1].expr->kind != SV_TRUE || pair[1].fraction)
        fail_at(call->site.ctx, call->site.offset, SV_ERROR_SYNTAX,
                "the last condition of Piecewise must be True");
    Value result = pair[0];
    while (pair > call->arguments) {
        pair -= 2;
        result = value_choose(&call->site, pair[1], pair[0], result);
    }
    return result;
}

static Value build_double(const Call *call) {
    return fraction_as_double(&call->site, call->arguments[0]);
}

static Value build_true_div(const Call *call) {
    return fraction_divide(&call->site, build_double(call), call->arguments[1]);
}

static Value build_zero_like(const Call *call) {
    Value zero = value_of(expr_int(call->site.ctx, NUM(0)));
    return call->arguments[0].fraction ? fraction_of_rounded(&call->site, zero.expr, call->arguments[0])
                                       : zero;
}

static Value round_to_integer(const Call *call) {
    return value_of(value_round(&call->site, call->arguments[0], (Rounding)call->function->variant, false));
}

/* In C++ the result's type matters: `/` does not truncate a double. */
static Value round_to_float(const Call *call) {
    return fraction_of_rounded(&call->site, round_to_integer(call).expr, call->arguments[0]);
}

static Value round_in_sympy(const Call *call) {
    if (has_c_syntax(call->site.language))
        return round_to_float(call);
    return value_of(value_round(&call->site, call->arguments[0], (Rounding)call->function->variant, true));
}

static Value build_floor_of_quotient(const Call *call) {
    Value quotient = build_true_div(call);
    return fraction_of_rounded(&call->site, value_round(&call->site, quotient, ROUND_DOWN, false), quotient);
}

/* ---- The table ---- */

#define EXTREME(which) 2, .takes_more = true, .kind = (which), .build = build_extreme
#define MAGNITUDE 1, .kind = SV_ABS, .build = build_abs
#define SYMPY_ROUNDING(mode) 1, .is_not_cpp = true, .build = round_in_sympy, .variant = (mode)
#define TO_INTEGER(mode) 1, .build = round_to_integer, .variant = (mode)
#define TO_FLOAT(mode) 1, .build = round_to_float, .variant = (mode)

/* The commonest come first. */
static const Function functions[] = {
    {"ModularIndexing", 3, .build = build_modular_indexing},
    {"FloorDiv", 2, .kind = SV_FLOORDIV},
    {"Mod", 2, .kind = SV_MOD},
    {"Min", EXTREME(SV_MIN)},
    {"Max", EXTREME(SV_MAX)},
    {"Eq", 2, .kind = SV_EQ},
    {"Ne", 2, .kind = SV_NE},
    {"Where", 3, .build = build_choice},
    {"Abs", MAGNITUDE},
    {"CeilDiv", 2, .build = build_ceil_div},
    {"CleanDiv", 2, .kind = SV_FLOORDIV},
    {"IndexingDiv", 2, .kind = SV_FLOORDIV},
    {"PythonMod", 2, .kind = SV_MOD},
    {"Identity", 1, .build = build_identity},
    {"min", EXTREME(SV_MIN)},
    {"max", EXTREME(SV_MAX)},
    {"abs", MAGNITUDE},

    /* SymPy, with PyTorch's additions. C has a floor() too. */
    {"floor", 1, .build = round_in_sympy, .variant = ROUND_DOWN},
    {"ceiling", SYMPY_ROUNDING(ROUND_UP)},
    {"FloorToInt", SYMPY_ROUNDING(ROUND_DOWN)},
    {"CeilToInt", SYMPY_ROUNDING(ROUND_UP)},
    {"TruncToInt", SYMPY_ROUNDING(ROUND_TO_ZERO)},
    {"RoundToInt", SYMPY_ROUNDING(ROUND_TO_EVEN)},
    {"TruncToFloat", TO_FLOAT(ROUND_TO_ZERO), .is_not_cpp = true},
    {"ToFloat", 1, .build = build_double},
    {"IntTrueDiv", 2, .build = build_true_div},
    {"FloatTrueDiv", 2, .build = build_true_div},
    {"PowByNatural", 2, .build = build_power},
    {"Piecewise", 2, .takes_more = true, .build = build_piecewise},
    {"ITE", 3, .build = build_choice},
    {"BitwiseFn_bitwise_and", 2, .build = build_bitwise, .variant = SV_BIT_AND},
    {"BitwiseFn_bitwise_or", 2, .build = build_bitwise, .variant = SV_BIT_OR},
    {"BitwiseFn_bitwise_xor", 2, .build = build_bitwise, .variant = SV_BIT_XOR},

    /* Python */
    {"math.floor", TO_INTEGER(ROUND_DOWN)},
    {"math.ceil", TO_INTEGER(ROUND_UP)},
    {"math.trunc", TO_INTEGER(ROUND_TO_ZERO)},
    {"int", TO_INTEGER(ROUND_TO_ZERO), .is_not_cpp = true},
    {"round", TO_INTEGER(ROUND_TO_EVEN), .is_not_cpp = true},
    {"float", 1, .is_not_cpp = true, .build = build_double},
    {"torch.sym_float", 1, .build = build_double},
    {"torch.sym_int", TO_INTEGER(ROUND_TO_ZERO)},
    {"torch.sym_min", EXTREME(SV_MIN)},
    {"torch.sym_max", EXTREME(SV_MAX)},
    {"torch.sym_ite", 3, .build = build_choice},

    /* C++ */
    {"c10::div_floor_integer", 2, .kind = SV_FLOORDIV},
    {"c10::div_floor_floating", 2, .build = build_floor_of_quotient},
    {"c10::div_mod", 2, .kind = SV_MOD},
    {"std::min", EXTREME(SV_MIN)},
    {"std::max", EXTREME(SV_MAX)},
    {"std::abs", MAGNITUDE},
    {"std::floor", TO_FLOAT(ROUND_DOWN)},
    {"std::ceil", TO_FLOAT(ROUND_UP)},
    {"std::trunc", TO_FLOAT(ROUND_TO_ZERO)},
    {"std::nearbyint", TO_FLOAT(ROUND_TO_EVEN)},
    {"std::lrint", TO_INTEGER(ROUND_TO_EVEN)},
    {"std::llrint", TO_INTEGER(ROUND_TO_EVEN)},

    /* Triton. The result of llrint counts as a float, so that it may be cast to the index type. */
    {"triton_helpers.div_floor_integer", 2, .kind = SV_FLOORDIV},
    {"triton_helpers.remainder_integer", 2, .kind = SV_MOD},
    {"triton_helpers.pow_integer", 2, .build = build_power},
    {"triton_helpers.minimum", EXTREME(SV_MIN)},
    {"triton_helpers.maximum", EXTREME(SV_MAX)},
    {"tl.minimum", EXTREME(SV_MIN)},
    {"tl.maximum", EXTREME(SV_MAX)},
    {"tl.where", 3, .build = build_eager_choice},
    {"tl.abs", MAGNITUDE},
    {"tl_math.abs", MAGNITUDE},
    {"tl.zeros_like", 1, .build = build_zero_like},
    {"libdevice.floor", TO_FLOAT(ROUND_DOWN)},
    {"libdevice.ceil", TO_FLOAT(ROUND_UP)},
    {"libdevice.trunc", TO_FLOAT(ROUND_TO_ZERO)},
    {"libdevice.nearbyint", TO_FLOAT(ROUND_TO_EVEN)},
    {"libdevice.llrint", TO_FLOAT(ROUND_TO_EVEN)},

    /* The helpers of sv_preamble() */
    {"sv_quotient", 2, .kind = SV_FLOORDIV},
    {"sv_quotient_by_positive", 2, .kind = SV_FLOORDIV},
    {"sv_remainder", 2, .kind = SV_MOD},
    {"sv_remainder_by_positive", 2, .kind = SV_MOD},
    {"sv_lesser", 2, .kind = SV_MIN},
    {"sv_greater", 2, .kind = SV_MAX},
    {"sv_magnitude", 1, .kind = SV_ABS},
    {"sv_power", 2, .build = build_power},
    {"sv_floor_log2", 1, .kind = SV_LOG2},
    {"sv_power_above", 1, .kind = SV_NEXT_POW2},
    {"sv_reciprocal", 2, .kind = SV_RECIPROCAL},
    {"sv_nonzero", 1, .build = build_nonzero},
};

/* ---- Finding and applying ---- */

/* A name in lower case and without `_`. */
typedef struct {
    char text[LONGEST_COMPARED_NAME + 1];
} Letters;

static Letters letters_of(const char *name, size_t length) {
    Letters letters = {0};
    for (size_t i = 0, count = 0; i < length && count < LONGEST_COMPARED_NAME; i++)
        if (name[i] != '_')
            letters.text[count++] = (char)(name[i] | ' ');
    return letters;
}

/* Whether `written` is `known` but for one letter that is left out, or two that have changed places. */
static bool is_slip_for(const char *written, const char *known) {
    while (*known && *written == *known)
        written++, known++;
    if (!*known)
        return false;
    bool are_swapped = known[1] && written[0] == known[1] && written[1] == known[0];
    return strcmp(written, known + 1) == 0 || (are_swapped && strcmp(written + 2, known + 2) == 0);
}

/* A near name is no guide to the meaning: floormod is not FloorDiv, nor fmod Mod, nor std::rint std::lrint.
 * So a letter that is changed or added never counts, and a slip only in a long name with no qualifier. */
static bool is_spelling_of(const Letters *written, const char *known) {
    Letters letters = letters_of(known, strlen(known));
    bool allows_slips = strlen(known) >= SHORTEST_SLIPPED_NAME && !strpbrk(known, ".:_");
    return strcmp(written->text, letters.text) == 0 ||
           (allows_slips && is_slip_for(written->text, letters.text));
}

static bool is_available(const Function *function, sv_language language) {
    return !has_c_syntax(language) || !(function->is_not_cpp || strchr(function->name, '.'));
}

/* Our name for a function that is written another way; NULL unless it surely has the same value. */
static const char *name_meant_by(const char *name, size_t length, sv_language language) {
    static const char *const synonyms[][2] = {
        {"Mod", "floormod pymod"},
        {"FloorDiv", "floordivide divfloor"},
        {"CeilDiv", "ceilingdiv divceil"},
        {"ModularIndexing", "modularindex"},
        {"Min", "minimum"},
        {"Max", "maximum"},
        {"Abs", "absolute"},
    };
    Letters written = letters_of(name, length);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (is_one_of(written.text, strlen(written.text), synonyms[i][1]))
            return synonyms[i][0];
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (is_available(&functions[i], language) && is_spelling_of(&written, functions[i].name))
            return functions[i].name;
    return NULL;
}

static _Noreturn void fail_unknown(Context *ctx, sv_language language, const char *name, size_t offset,
                                   size_t length) {
    bool is_long = length > LONGEST_COMPARED_NAME;
    int shown = is_long ? LONGEST_COMPARED_NAME : (int)length;
    const char *meant = is_long ? NULL : name_meant_by(name, length, language);
    if (meant)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "unknown function `%.*s`; did you mean `%s`?", shown, name,
                meant);
    fail_at(ctx, offset, SV_ERROR_SYNTAX, "unknown function `%.*s%s`; if it is a factor, %s", shown, name,
            is_long ? "..." : "", HOW_TO_MULTIPLY);
}

/* Under any module, namespace or prefix. */
static bool is_float_function(const char *name, size_t length) {
    static const char names[] =
        "sqrt rn cbrt exp exp2 log log2 log10 pow sin cos tan sinh cosh tanh asin acos "
        "atan asinh acosh atanh FloatPow RoundDecimal round lround llround";
    size_t start = length;
    while (start > 0 && !strchr(".:_", name[start - 1]))
        start--;
    return is_one_of(name + start, length - start, names);
}

/* An operator that is written as a call needs no row here. */
static const Function *operator_named(Context *ctx, const char *name, size_t length) {
    for (sv_kind kind = 0; is_kind(kind); kind++) {
        const Operator *known = &operators[kind];
        if (known->operand_count && is_word(name, length, known->spelling)) {
            Function *function = NEW(ctx, Function);
            *function =
                (Function){known->spelling, known->operand_count, has_trait(kind, TAKES_MORE), .kind = kind};
            return function;
        }
    }
    return NULL;
}

const Function *function_named(Context *ctx, sv_language language, const char *text, size_t offset,
                               size_t length) {
    const char *name = text + offset;
    /* Halide gives one of our names another meaning. */
    const Function *function = language == SV_HALIDE ? dialect_function(language, name, length) : NULL;
    if (function)
        return function;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const char *known = functions[i].name;
        if (*known != *name || strncmp(known, name, length) != 0 || known[length])
            continue;
        if (!is_available(&functions[i], language))
            fail_at(ctx, offset, SV_ERROR_SYNTAX, "`%s` cannot be used in text that is read as %s", known,
                    language == SV_CPP ? "C++" : "Halide");
        return &functions[i];
    }
    function = operator_named(ctx, name, length);
    function = function ? function : dialect_function(language, name, length);
    if (function)
        return function;
    if (length <= LONGEST_COMPARED_NAME && is_float_function(name, length))
        fail_at(ctx, offset, SV_ERROR_SYNTAX,
                "`%.*s` is a floating-point function with no exact integer meaning", (int)length, name);
    fail_unknown(ctx, language, name, offset, length);
}

bool function_takes_pairs(const Function *function) {
    return function->build == build_piecewise;
}

bool function_rounds(const Function *function) {
    return function->build == round_in_sympy || function->build == round_to_integer ||
           function->build == round_to_float;
}

Value function_apply(const Site *where, const Function *function, const Value *arguments, uint32_t count) {
    Site site = *where;
    if (count < function->arity || (count > function->arity && !function->takes_more))
        fail_at(site.ctx, site.offset, SV_ERROR_SYNTAX, "%s takes %s%u argument%s, not %u", function->name,
                function->takes_more ? "at least " : "", function->arity, function->arity == 1 ? "" : "s",
                count);
    site.name = function->name;
    if (function->kind != SV_INT && !has_trait(function->kind, IS_CONDITION))
        refuse_one_bit(&site, arguments, count);
    return (function->build ? function->build : build_node)(&(Call){site, function, arguments, count});
}
