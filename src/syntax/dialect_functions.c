/* The functions of Triton's library, TVM, JAX and Halide: a table for each. */
#include "syntax/casts.h"
#include "syntax/characters.h"
#include "syntax/function_table.h"
#include "syntax/integers.h"

/* ---- Division ---- */

/* a + (b - 1), which rounds a quotient up only if b is positive. */
static Expr *padded_dividend(const Call *call) {
    Context *ctx = call->site.ctx;
    Expr *dividend = number(call, 0);
    Expr *sum = expr_binary(ctx, SV_ADD, dividend, expr_sub(ctx, number(call, 1), expr_int(ctx, NUM(1))));
    refuse_one_bit(&call->site, call->arguments, call->count);
    refuse_wrapping(&call->site, value_of(sum));
    return sum;
}

static Value build_padded_floor(const Call *call) {
    Expr *dividend = padded_dividend(call);
    return value_of(expr_binary(call->site.ctx, SV_FLOORDIV, dividend, number(call, 1)));
}

static Value build_padded_truncation(const Call *call) {
    Expr *dividend = padded_dividend(call);
    return value_of(truncated_quotient(call->site.ctx, dividend, number(call, 1)));
}

static Value build_truncating(const Call *call) {
    Expr *dividend = number(call, 0);
    return value_of((call->function->kind == SV_MOD ? truncated_remainder : truncated_quotient)(
        call->site.ctx, dividend, number(call, 1)));
}

/* ---- Bits and conditions ---- */

static Value build_next_power_of_2(const Call *call) {
    Context *ctx = call->site.ctx;
    Expr *value = number(call, 0);
    Expr *zero = expr_int(ctx, NUM(0));
    Expr *is_positive = expr_binary(ctx, SV_GT, value, zero);
    return value_of(choice_of(ctx, is_positive, expr_unary(ctx, SV_NEXT_POW2, value), zero));
}

static Value build_shift(const Call *call) {
    Expr *value = number(call, 0);
    return value_shift(&call->site, call->function->kind, value, number(call, 1));
}

/* A condition has one bit. */
static Value build_complement(const Call *call) {
    Context *ctx = call->site.ctx;
    Expr *operand = value_expr(ctx, call->arguments[0]);
    return value_of(expr_is_condition(operand) ? expr_unary(ctx, SV_NOT, operand)
                                               : complement_of(ctx, operand));
}

static Expr *truth(const Call *call, uint32_t index) {
    return truth_of(call->site.ctx, value_expr(call->site.ctx, call->arguments[index]));
}

static Value build_not(const Call *call) {
    return value_of(expr_unary(call->site.ctx, SV_NOT, truth(call, 0)));
}

static Value build_connective(const Call *call) {
    Expr *left = truth(call, 0);
    return value_of(expr_binary(call->site.ctx, call->function->kind, left, truth(call, 1)));
}

/* ---- Halide's own ---- */

/* select(c1, v1, c2, v2, ..., otherwise). OpenCL and Metal have a select(otherwise, then, condition). */
static Value build_select(const Call *call) {
    const Site *site = &call->site;
    if (call->count % 2 == 0)
        fail_at(site->ctx, site->offset, SV_ERROR_SYNTAX, "select takes an odd number of arguments");
    Value result = call->arguments[call->count - 1];
    if (expr_is_condition(result.expr))
        require_stated_dialect(site->ctx, site->reading->dialect, site->offset,
                               "`select` has its condition first");
    for (uint32_t i = call->count - 1; i > 0; i -= 2) {
        if (!expr_is_condition(call->arguments[i - 2].expr))
            fail_at(site->ctx, site->offset, SV_ERROR_SYNTAX,
                    "select takes a condition before each value but the last");
        result = value_choose(site, call->arguments[i - 2], call->arguments[i - 1], result);
    }
    return result;
}

/* Where the bounds cross, NumPy and PyTorch give the upper one. */
static Value build_clamp(const Call *call) {
    const Site *site = &call->site;
    Expr *value = number(call, 0);
    Expr *least = number(call, 1);
    Expr *most = number(call, 2);
    if (site->reading->dialect.is_inferred && !is_at_most(site, least, most))
        require_stated_dialect(site->ctx, site->reading->dialect, site->offset,
                               "`clamp` gives the lower bound if the bounds cross");
    return value_of(expr_binary(site->ctx, SV_MAX, expr_binary(site->ctx, SV_MIN, value, most), least));
}

static Value refuse_unsigned_abs(const Call *call) {
    fail_at(call->site.ctx, call->site.offset, SV_ERROR_SYNTAX,
            "Halide's `abs` is unsigned, so arithmetic on it wraps; write `Abs` if it does not here");
}

/* ---- The tables ---- */

#define BITWISE(which) 2, .build = build_bitwise, .variant = (which)
#define TRUNCATING(which) 2, .kind = (which), .build = build_truncating

/* Those under `triton.` are run by Python. */
static const Function triton_functions[] = {
    {"tl.cdiv", 2, .build = build_padded_truncation},
    {"triton.cdiv", 2, .build = build_padded_floor},
    {"triton.next_power_of_2", 1, .build = build_next_power_of_2},
};

/* After `T.`, `tir.` or the like. */
static const Function tvm_functions[] = {
    {"floordiv", 2, .kind = SV_FLOORDIV},
    {"FloorDiv", 2, .kind = SV_FLOORDIV},
    {"indexdiv", 2, .kind = SV_FLOORDIV},
    {"floormod", 2, .kind = SV_MOD},
    {"FloorMod", 2, .kind = SV_MOD},
    {"indexmod", 2, .kind = SV_MOD},
    {"truncdiv", TRUNCATING(SV_FLOORDIV)},
    {"Div", TRUNCATING(SV_FLOORDIV)},
    {"truncmod", TRUNCATING(SV_MOD)},
    {"Mod", TRUNCATING(SV_MOD)},
    {"ceildiv", 2, .build = build_padded_floor},
    {"min", 2, .kind = SV_MIN},
    {"Min", 2, .kind = SV_MIN},
    {"max", 2, .kind = SV_MAX},
    {"Max", 2, .kind = SV_MAX},
    {"abs", 1, .kind = SV_ABS},
    {"if_then_else", 3, .build = build_choice},
    {"Select", 3, .build = build_choice},
    {"And", 2, .kind = SV_AND, .build = build_connective},
    {"Or", 2, .kind = SV_OR, .build = build_connective},
    {"Not", 1, .build = build_not},
};

/* Both TVM and Halide have these. */
static const Function intrinsics[] = {
    {"likely", 1, .build = build_identity},
    {"shift_left", 2, .kind = SV_SHIFT_LEFT, .build = build_shift},
    {"shift_right", 2, .kind = SV_SHIFT_RIGHT, .build = build_shift},
    {"bitwise_and", BITWISE(SV_BIT_AND)},
    {"bitwise_or", BITWISE(SV_BIT_OR)},
    {"bitwise_xor", BITWISE(SV_BIT_XOR)},
    {"bitwise_not", 1, .build = build_complement},
};

static const Function halide_functions[] = {
    {"select", 3, .takes_more = true, .build = build_select},
    {"clamp", 3, .build = build_clamp},
    {"likely_if_innermost", 1, .build = build_identity},
    {"abs", 1, .build = refuse_unsigned_abs},
};

static const Function jax_functions[] = {
    {"floordiv", 2, .kind = SV_FLOORDIV},
    {"mod", 2, .kind = SV_MOD},
};

static const Function *find(const Function *table, size_t count, const char *name, size_t length) {
    for (size_t i = 0; i < count; i++)
        if (is_word(name, length, table[i].name))
            return &table[i];
    return NULL;
}

#define FIND(table, name, length) find(table, COUNT_OF(table), name, length)

static const Function *tvm_function(const char *name, size_t length) {
    const Function *function = FIND(tvm_functions, name, length);
    return function ? function : FIND(intrinsics, name, length);
}

static const Function *halide_function(const char *name, size_t length) {
    const Function *function = FIND(halide_functions, name, length);
    return function ? function : FIND(intrinsics, name, length);
}

const Function *dialect_function(sv_language language, const char *name, size_t length) {
    if (has_c_syntax(language))
        return language == SV_HALIDE ? halide_function(name, length) : NULL;
    size_t module = tvm_module_length(name);
    /* TVM prints these three without a module too, and their names leave no doubt. */
    if (module || is_one_of(name, length, "floormod truncdiv truncmod"))
        return tvm_function(name + module, length - module);
    return memchr(name, '.', length) ? FIND(triton_functions, name, length)
                                     : FIND(jax_functions, name, length);
}

bool function_is_jax(const Function *function) {
    return function == FIND(jax_functions, function->name, strlen(function->name));
}
