/* Formulas from text with holes in it. */
#include <stdlib.h>

#include "tools/fuzzer/generate.h"

static void write_filling(sv_context *ctx, sv_expr *filling, FILE *out) {
    const char *text = sv_symbol_name(filling) ? sv_symbol_name(filling) : sv_print(ctx, filling);
    fprintf(out, sv_symbol_name(filling) ? "%s" : "(%s)", text ? text : "");
}

sv_expr *fill_pattern(Generator *gen, const char *pattern, Holes *holes) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    bool is_whole = true;
    for (const char *at = pattern; *at && is_whole; at++) {
        if (*at != '$') {
            fputc(*at, out);
            continue;
        }
        sv_expr **filling = &holes->fillings[*++at - 'a'];
        *filling = *filling ? *filling : holes->draw(gen, *at, holes);
        is_whole = *filling;
        if (is_whole)
            write_filling(gen->ctx, *filling, out);
    }
    sv_expr *formula = fclose(out) == 0 && is_whole ? sv_parse(gen->ctx, text) : NULL;
    free(text);
    return formula;
}

static sv_kind similar_kind(sv_kind kind) {
    static const sv_kind pairs[][2] = {
        {SV_BIT_XOR, SV_BIT_OR}, {SV_BIT_OR, SV_BIT_AND}, {SV_BIT_AND, SV_BIT_XOR}, {SV_LT, SV_LE},
        {SV_LE, SV_LT},          {SV_MIN, SV_MAX},        {SV_MOD, SV_FLOORDIV},    {SV_FLOORDIV, SV_MOD},
        {SV_ADD, SV_BIT_OR},     {SV_SHIFT_LEFT, SV_MUL}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][0] == kind)
            return pairs[i][1];
    return kind;
}

sv_expr *with_a_slip(Generator *gen, sv_expr *expr) {
    enum { MOST_OPERANDS = 8 };
    size_t count = sv_operand_count(expr);
    sv_kind kind = sv_kind_of(expr);
    size_t first = kind == SV_LOOKUP; /* a table is no number */
    sv_expr *operands[MOST_OPERANDS];
    if (count <= first || count > MOST_OPERANDS || kind == SV_POW)
        return sv_is_condition(expr)
                   ? expr
                   : sv_add(gen->ctx, expr, sv_int(gen->ctx, random_one_in(&gen->random, 2) ? 1 : -1));
    for (size_t i = 0; i < count; i++)
        operands[i] = sv_operand(expr, i);
    if (count == 2 && similar_kind(kind) != kind && random_one_in(&gen->random, 4))
        return sv_build(gen->ctx, similar_kind(kind), operands, count);
    sv_expr **slipped = &operands[first + random_bits(&gen->random) % (count - first)];
    *slipped = with_a_slip(gen, *slipped);
    return sv_build(gen->ctx, kind, operands, count);
}
