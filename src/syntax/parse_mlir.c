/* MLIR's affine maps, and its operators `floordiv`, `ceildiv` and `mod`. A dimension or a symbol of a map is
 * the problem's symbol of that name. */
#include "syntax/characters.h"
#include "syntax/parser.h"

bool is_at_affine_operator(const Parser *parser) {
    return is_one_of(parser->text + parser->token.offset, parser->token.length, "floordiv ceildiv mod");
}

OWN_FRAME Value parse_affine_operator(Parser *parser, Value left) {
    Context *ctx = parser->ctx;
    size_t offset = parser->token.offset;
    char initial = parser->text[offset];
    Expr *dividend = value_number(ctx, left);
    Expr *divisor = value_number(ctx, parse_after_operator(parser, PRECEDENCE_PRODUCT + 1));
    if (divisor->kind == SV_INT && num_sign(divisor->value) < 0)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "MLIR does not define division by a negative number");
    if (initial == 'c')
        return value_of(expr_ceil_div(ctx, dividend, divisor));
    return value_of(expr_binary(ctx, initial == 'm' ? SV_MOD : SV_FLOORDIV, dividend, divisor));
}

/* What follows a list of names in brackets; NULL if there is none. */
static const char *after_names(const char *text, const char *opening, const char *closing) {
    const char *next = after_token(text, opening);
    while (next && (is_word_character(*next) || is_space(*next) || *next == ','))
        next++;
    return after_token(next, closing);
}

/* What follows (d0, d1)[s0] ->; or NULL. No expression has that arrow. */
static const char *after_arrow(const char *text) {
    const char *after_dimensions = after_names(text, "(", ")");
    const char *after_symbols = after_names(after_dimensions, "[", "]");
    return after_token(after_symbols ? after_symbols : after_dimensions, "->");
}

static void parse_results(Parser *parser, Exprs *results) {
    if (parser->token.kind != TOKEN_OPEN)
        fail_expecting(parser, "the results of the map, in brackets");
    size_t outer_bracket = open_bracket(parser);
    do
        VEC_PUSH(parser->ctx, *results, value_number(parser->ctx, parse_from(parser, PRECEDENCE_CHOICE)));
    while (accept(parser, TOKEN_COMMA));
    close_bracket(parser, outer_bracket, "an operator, `,` or `)`");
}

bool parse_affine_map(Parser *parser, Exprs *results) {
    const char *start = parser->text + parser->token.offset;
    const char *wrapped = after_token(after_token(start, "affine_map"), "<");
    const char *end = after_arrow(wrapped ? wrapped : start);
    if (!end)
        return false;
    skip_to(parser, end);
    parse_results(parser, results);
    if (wrapped)
        expect(parser, TOKEN_GT, "`>`");
    return true;
}
