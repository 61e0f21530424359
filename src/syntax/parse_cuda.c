/* CUDA's threadIdx.x and the like are unsigned, and so is what is computed from them, unless a 64-bit name
 * takes part. Names have no types here, so the text has one meaning only where no such value is negative.
 * Sums, products and bit operations agree modulo 2**32, and are checked where their result is used. */
#include "syntax/characters.h"
#include "syntax/parser.h"

void note_thread_id(Parser *parser, Expr *symbol, size_t offset) {
    const char *name = symbol->symbol->name;
    size_t root = word_length(name);
    if (is_one_of(name, root, "threadIdx blockIdx blockDim gridDim") &&
        is_one_of(name + root, strlen(name + root), ".x .y .z"))
        VEC_PUSH(parser->ctx, parser->thread_ids, {symbol, offset});
}

static bool is_unsigned_since(const Parser *parser, size_t start) {
    return parser->thread_ids.count && parser->thread_ids.items[parser->thread_ids.count - 1].offset >= start;
}

void end_unsigned_type(Parser *parser, size_t start) {
    while (is_unsigned_since(parser, start))
        parser->thread_ids.count--;
}

/* Even one that is not declared is not negative. */
static Expr *with_natural_ids(const Parser *parser, Expr *value) {
    enum { MOST_IDS = 12 };
    Expr *ids[MOST_IDS], *magnitudes[MOST_IDS];
    uint32_t count = 0;
    for (uint32_t i = parser->thread_ids.count; i-- > 0 && count < MOST_IDS; count++) {
        ids[count] = parser->thread_ids.items[i].symbol;
        magnitudes[count] = expr_unary(parser->ctx, SV_ABS, ids[count]);
    }
    return expr_substitute(parser->ctx, value, ids, magnitudes, count);
}

OWN_FRAME void refuse_negative_unsigned(const Parser *parser, size_t start, Expr *operand) {
    if (!is_unsigned_since(parser, start) || expr_is_condition(operand))
        return;
    Site site = site_at(parser, start);
    if (!is_at_most(&site, expr_int(parser->ctx, NUM(0)), with_natural_ids(parser, operand)))
        fail_at(
            parser->ctx, start, SV_ERROR_SYNTAX,
            "`%s` is unsigned in CUDA, and the facts do not show that no operand here is negative; if the "
            "kernel converts it to `int` first, write that cast, or name the value with `let`",
            parser->thread_ids.items[parser->thread_ids.count - 1].symbol->symbol->name);
}

OWN_FRAME void check_unsigned_operands(Parser *parser, size_t start, TokenKind operation, Expr *left,
                                       Expr *result) {
    switch (operation) {
    case TOKEN_LT:
    case TOKEN_LE:
    case TOKEN_GT:
    case TOKEN_GE:
    case TOKEN_SLASH:
    case TOKEN_DOUBLE_SLASH:
    case TOKEN_PERCENT:
    case TOKEN_SHIFT_RIGHT:
        refuse_negative_unsigned(parser, start, left);
        refuse_negative_unsigned(parser, start, parser->right_operand);
        break;
    default: break;
    }
    if (expr_is_condition(result))
        end_unsigned_type(parser, start);
}
