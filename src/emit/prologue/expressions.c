/* The expressions of a plan, as checked code. */
#include "core/text.h"
#include "emit/emit.h"
#include "emit/prologue/writer.h"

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

/* An at::Tensor never reports a negative number, but an array may hold one. */
static const char *read_symbol(void *reader, const Expr *symbol, Range *range) {
    Writer *writer = reader;
    *range = int64_interval(writer->ctx);
    const Declaration *declaration = symbol->symbol->declaration;
    const Reading *reading = reading_of(writer->ctx, writer->plan, symbol);
    if (declaration && !range_is_empty(range_intersect(*range, declaration->range)))
        *range = range_intersect(*range, declaration->range);
    else if (reading && reading->kind != READ_VARIABLE && writer->language == SV_CPP)
        range->lo = NUM(0);
    return spell_symbol(writer, symbol);
}

Spelled spell_value(Writer *writer, Expr *expr) {
    Lowering lowering = {writer->ctx, writer->language, .read_symbol = read_symbol, .reader = writer,
                         .next_temporary = writer->temporaries};
    Listing listing = listing_of(&lowering, expr);
    for (uint32_t i = 0; i < listing.temporaries.count; i++) {
        Temporary temporary = listing.temporaries.items[i];
        write_variable(writer, "const int64_t ", temporary.name, temporary.value);
    }
    writer->temporaries = lowering.next_temporary;
    writer->helpers |= listing.helpers;
    return (Spelled){listing.value, may_set_flag(listing.helpers)};
}

/* De Morgan's laws keep the order of evaluation. */
static Expr *contrary_of(Context *ctx, Expr *condition) {
    if ((condition->kind != SV_AND && condition->kind != SV_OR) || condition->size > SV_LARGEST_TREE)
        return expr_negate(ctx, condition);
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < condition->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, contrary_of(ctx, condition->operands[i]));
    return expr_from_stack(ctx, condition->kind == SV_AND ? SV_OR : SV_AND, base);
}

Spelled spell_failure(Writer *writer, Expr *condition) {
    Context *ctx = writer->ctx;
    Expr *contrary = contrary_of(ctx, condition);
    Spelled failure = spell_value(writer, contrary);
    if (failure.may_overflow)
        failure.text = format_string(
            ctx, contrary->kind == SV_AND ? "(%s) || sv_overflow" : "%s || sv_overflow", failure.text);
    return failure;
}
