/* Machine arithmetic, a host's values, and the cheapest code beside them. */
#include "compiler/ssa/ssa.h"
#include "api/boundary.h"
#include "syntax/integers.h"

static int checked_bits(Context *ctx, int bits) {
    if (bits < 1 || bits > 64)
        fail(ctx, SV_ERROR_ARGUMENT, "a type has 1 to 64 bits, and not %d", bits);
    return bits;
}

sv_expr *sv_wrap(sv_context *ctx, sv_expr *value, int bits) {
    ENTER(ctx, NULL);
    value = checked_number(ctx, value);
    return wrapped(ctx, value, checked_bits(ctx, bits));
}

sv_expr *sv_unsigned(sv_context *ctx, sv_expr *value, int bits) {
    ENTER(ctx, NULL);
    value = checked_number(ctx, value);
    return as_unsigned(ctx, value, checked_bits(ctx, bits));
}

sv_expr *sv_truncdiv(sv_context *ctx, sv_expr *a, sv_expr *b) {
    ENTER(ctx, NULL);
    return truncated_quotient(ctx, checked_number(ctx, a), checked_number(ctx, b));
}

sv_expr *sv_truncmod(sv_context *ctx, sv_expr *a, sv_expr *b) {
    ENTER(ctx, NULL);
    return truncated_remainder(ctx, checked_number(ctx, a), checked_number(ctx, b));
}

sv_expr *sv_udiv(sv_context *ctx, sv_expr *a, sv_expr *b, int bits) {
    return sv_wrap(ctx, sv_floordiv(ctx, sv_unsigned(ctx, a, bits), sv_unsigned(ctx, b, bits)), bits);
}

sv_expr *sv_urem(sv_context *ctx, sv_expr *a, sv_expr *b, int bits) {
    return sv_wrap(ctx, sv_mod(ctx, sv_unsigned(ctx, a, bits), sv_unsigned(ctx, b, bits)), bits);
}

static const sv_value *shown(SsaValue *value, void *user) {
    value->shown.user = user;
    return &value->shown;
}

const sv_value *sv_declare_value(sv_context *ctx, sv_value_kind kind, int bits, void *user) {
    ENTER(ctx, NULL);
    if ((unsigned)kind > SV_ANY_CONDITION)
        fail(ctx, SV_ERROR_ARGUMENT, "%d is not an sv_value_kind", (int)kind);
    begin_work(ctx, 0);
    return shown(declare_value(ctx, kind, checked_bits(ctx, bits)), user);
}

const sv_value *sv_declare_loop(sv_context *ctx, sv_expr *start, sv_expr *end, sv_expr *step, int bits,
                                void *user) {
    ENTER(ctx, NULL);
    Expr *parts[] = {checked_number(ctx, start), checked_number(ctx, end), checked_number(ctx, step)};
    if (step->kind == SV_INT && num_sign(step->value) <= 0)
        fail_on(ctx, step, SV_ERROR_ARGUMENT, "the step of a loop must be positive");
    begin_query(ctx, expr_node(ctx, SV_ADD, parts, COUNT_OF(parts)));
    return shown(declare_loop(ctx, parts[0], parts[1], parts[2], checked_bits(ctx, bits)), user);
}

const sv_value *sv_define_value(sv_context *ctx, sv_expr *formula, int bits, void *user) {
    ENTER(ctx, NULL);
    begin_query(ctx, checked_value(ctx, formula));
    return shown(define_value(ctx, formula, checked_bits(ctx, bits)), user);
}

static SsaValue *checked_ssa_value(Context *ctx, const sv_value *value) {
    check_result(ctx, value, "a value");
    if (!is_value_in_scope(ctx, (const SsaValue *)value))
        fail(ctx, SV_ERROR_ARGUMENT, "the value is not in scope");
    return (SsaValue *)value;
}

sv_status sv_erase_value(sv_context *ctx, const sv_value *value) {
    ENTER_STATUS(ctx);
    checked_ssa_value(ctx, value)->is_erased = true;
    return SV_OK;
}

static const sv_code *code_in_own_width(Context *ctx, sv_list formulas, int bits, sv_values dying) {
    ENTER(ctx, NULL);
    check_list(ctx, formulas.items, formulas.count);
    if (formulas.count == 0)
        fail(ctx, SV_ERROR_ARGUMENT, "expected at least one formula");
    Exprs numbers = {0};
    for (size_t i = 0; i < formulas.count; i++)
        VEC_PUSH(ctx, numbers, checked_number(ctx, formulas.items[i]));
    if (dying.count)
        check_pointer(ctx, dying.items, "the dying values");
    SsaValues values = {0};
    for (size_t i = 0; i < dying.count; i++)
        VEC_PUSH(ctx, values, checked_ssa_value(ctx, dying.items[i]));
    begin_query(ctx, expr_node(ctx, SV_ADD, numbers.items, numbers.count));
    sv_code *code = NEW(ctx, sv_code);
    *code = cheapest_code(ctx, formulas, checked_bits(ctx, bits), values);
    return code;
}

const sv_code *sv_cheapest_code(sv_context *ctx, sv_list formulas, int bits, sv_values dying) {
    if (!ctx)
        return NULL;
    sv_index_width width = ctx->width;
    const sv_code *code = code_in_own_width(ctx, formulas, bits, dying);
    scopes_set_width(ctx, width);
    return code;
}
