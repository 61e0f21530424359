/* The code of a variant of a plan. Its test vouches for its type, and its values say how to divide. */
#include "core/bits.h"
#include "emit/emit.h"
#include "emit/steps.h"
#include "engine/engine.h"

static Code cast(const Lowering *lowering, int kind, Code code) {
    bool has_types = target_of(lowering->language)->forms[kind].spelling && code.expr->kind != SV_INT;
    return has_types ? code_node(lowering, kind, &code, 1) : code;
}

static const char *code_of_value(Lowering *lowering, const sv_placed_value *value) {
    if (!value->is_unsigned)
        return code_of(lowering, value->value);
    bool is_narrow = lowering->fits_32_bits;
    Expr *const *operands = value->value->operands;
    Code dividend = lower(lowering, operands[0], NULL);
    if (value->multiplier && lowering->language != SV_PYTHON) {
        Code parts[] = {dividend, lower(lowering, value->multiplier, NULL),
                        lower(lowering, value->shift, NULL)};
        return text_of(
            lowering,
            code_node(lowering, is_narrow ? CODE_BY_RECIPROCAL_32 : CODE_BY_RECIPROCAL_64, parts, 3));
    }
    int to_unsigned = is_narrow ? CODE_UNSIGNED_32 : CODE_UNSIGNED_64;
    Code parts[] = {cast(lowering, to_unsigned, dividend),
                    cast(lowering, to_unsigned, lower(lowering, operands[1], NULL))};
    return text_of(lowering, cast(lowering, is_narrow ? CODE_TO_32_BITS : CODE_WIDEN,
                                  code_node(lowering, value->value->kind, parts, 2)));
}

/* Triton loads a whole vector only where it sees the alignment, and it sees that of a shift. */
static const char *code_of_access(Lowering *lowering, const sv_placed_access *access) {
    Context *ctx = lowering->ctx;
    if (!access->start || lowering->language != SV_TRITON)
        return code_of(lowering, access->index);
    Code log = lower(lowering, expr_int(ctx, num_log2(NUM(access->alignment))), NULL);
    Code vectors =
        code_node(lowering, SV_SHIFT_RIGHT, (Code[]){lower(lowering, access->start, NULL), log}, 2);
    Code start = code_node(lowering, SV_SHIFT_LEFT, (Code[]){vectors, log}, 2);
    return text_of(lowering,
                   code_node(lowering, SV_ADD, (Code[]){start, lower(lowering, access->lane, NULL)}, 2));
}

const sv_variant_code *emit_variant(Context *ctx, const sv_variant *variant, sv_language language) {
    Lowering lowering = {ctx, language, .fits_32_bits = variant->bits == 32};
    const char **values = NEW_ARRAY(ctx, const char *, variant->value_count);
    const char **accesses = NEW_ARRAY(ctx, const char *, variant->access_count);
    const char **masks = NEW_ARRAY(ctx, const char *, variant->masks.count);
    FactState mark = facts_open_case(ctx);
    for (size_t i = 0; i < variant->value_count; i++)
        values[i] = code_of_value(&lowering, &variant->values[i]);
    for (size_t i = 0; i < variant->access_count; i++)
        accesses[i] = code_of_access(&lowering, &variant->accesses[i]);
    for (size_t i = 0; i < variant->masks.count; i++)
        masks[i] = code_of(&lowering, variant->masks.items[i]);
    facts_restore(ctx, mark);
    sv_variant_code *code = NEW(ctx, sv_variant_code);
    *code = (sv_variant_code){values, accesses, masks};
    return code;
}
