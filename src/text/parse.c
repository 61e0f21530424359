/* Precedence climbing. A run of one operator is gathered on the operand stack and becomes one node, so time
 * and memory are linear; recursion is bounded by counting open brackets and waiting operators. */
#include "text/parse.h"

#include <string.h>

#include "text/functions.h"
#include "text/lex.h"
#include "text/precedence.h"

enum { LONGEST_QUOTED_TOKEN = 40 };

typedef struct {
    Context *ctx;
    const char *text;
    ParseOptions options;
    Token token; /* the next one to be consumed */
    uint32_t open_brackets, waiting_operators;
    size_t innermost_bracket;
} Parser;

static const struct {
    Precedence precedence;
    sv_kind kind;
} infix[TOKEN_KIND_COUNT] = {
    [TOKEN_OR] = {PRECEDENCE_OR, SV_OR},
    [TOKEN_AND] = {PRECEDENCE_AND, SV_AND},
    [TOKEN_EQ] = {PRECEDENCE_COMPARISON, SV_EQ},
    [TOKEN_NE] = {PRECEDENCE_COMPARISON, SV_NE},
    [TOKEN_LT] = {PRECEDENCE_COMPARISON, SV_LT},
    [TOKEN_LE] = {PRECEDENCE_COMPARISON, SV_LE},
    [TOKEN_GT] = {PRECEDENCE_COMPARISON, SV_GT},
    [TOKEN_GE] = {PRECEDENCE_COMPARISON, SV_GE},
    [TOKEN_BAR] = {PRECEDENCE_BAR, SV_OR},
    [TOKEN_AMPERSAND] = {PRECEDENCE_AMPERSAND, SV_AND},
    [TOKEN_PLUS] = {PRECEDENCE_SUM, SV_ADD},
    [TOKEN_MINUS] = {PRECEDENCE_SUM, SV_ADD},
    [TOKEN_STAR] = {PRECEDENCE_PRODUCT, SV_MUL},
    [TOKEN_FLOORDIV] = {PRECEDENCE_PRODUCT, SV_FLOORDIV},
    [TOKEN_PERCENT] = {PRECEDENCE_PRODUCT, SV_MOD},
    [TOKEN_POWER] = {PRECEDENCE_POWER, SV_POW},
};

static Expr *parse_from(Parser *parser, Precedence loosest);

/* ---- Tokens, brackets and errors ---- */

static void advance(Parser *parser) {
    lex_next(parser->ctx, parser->text, &parser->token);
}

static bool accept(Parser *parser, TokenKind kind) {
    if (parser->token.kind != kind)
        return false;
    advance(parser);
    return true;
}

static _Noreturn void fail_expecting(const Parser *parser, const char *expected) {
    Context *ctx = parser->ctx;
    const Token *token = &parser->token;
    const char *found = parser->text + token->offset;
    if (token->kind == TOKEN_END && parser->open_brackets)
        fail_at(ctx, parser->innermost_bracket, SV_ERROR_SYNTAX, "this `%c` is never closed",
                parser->text[parser->innermost_bracket]);
    if (token->kind == TOKEN_END)
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "expected %s", expected);
    if ((token->kind == TOKEN_CLOSE || token->kind == TOKEN_CLOSE_INDEX) && !parser->open_brackets)
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "this `%c` closes no bracket", *found);
    if (token->length == 2 && strncmp(found, "if", 2) == 0)
        fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "`if` is not an operator; write Where(condition, a, b)");
    bool is_long = token->length > LONGEST_QUOTED_TOKEN;
    fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "expected %s, found `%.*s%s`", expected,
            is_long ? LONGEST_QUOTED_TOKEN : (int)token->length, found, is_long ? "..." : "");
}

/* The next token would add a level to `depth` others. */
static void check_depth(const Parser *parser, uint32_t depth) {
    if (depth >= SV_MAX_DEPTH)
        fail_at(parser->ctx, parser->token.offset, SV_ERROR_LIMIT, "the expression nests more than %d deep",
                SV_MAX_DEPTH);
}

/* Returns what close_bracket() needs. */
static size_t open_bracket(Parser *parser) {
    size_t outer_bracket = parser->innermost_bracket;
    check_depth(parser, parser->open_brackets++);
    parser->innermost_bracket = parser->token.offset;
    advance(parser);
    return outer_bracket;
}

static void close_bracket(Parser *parser, size_t outer_bracket, const char *expected) {
    if (!accept(parser, parser->text[parser->innermost_bracket] == '[' ? TOKEN_CLOSE_INDEX : TOKEN_CLOSE))
        fail_expecting(parser, expected);
    parser->open_brackets--;
    parser->innermost_bracket = outer_bracket;
}

/* Records that `expr` is written at `start`, if it is the one sought. */
static Expr *written_at(Parser *parser, Expr *expr, size_t start) {
    if (expr == parser->options.sought && parser->options.offset) {
        *parser->options.offset = start;
        parser->options.sought = NULL;
    }
    return expr;
}

/* Python's `and`, `&` and `~` give numbers a meaning that nobody intends in a shape formula. */
static Expr *require_condition(const Parser *parser, Expr *operand, TokenKind operation, size_t offset) {
    static const char *const messages[TOKEN_KIND_COUNT] = {
        [TOKEN_OR] = "`or` takes conditions, not numbers",
        [TOKEN_AND] = "`and` takes conditions, not numbers",
        [TOKEN_BAR] = "`|` takes conditions, and binds tighter than a comparison: write (a < b) | (c < d)",
        [TOKEN_AMPERSAND] =
            "`&` takes conditions, and binds tighter than a comparison: write (a < b) & (c < d)",
        [TOKEN_TILDE] = "`~` takes a condition, and binds tighter than a comparison: write ~(a < b)",
    };
    if (!expr_is_condition(operand))
        fail_at(parser->ctx, offset, SV_ERROR_SYNTAX, "%s", messages[operation]);
    return operand;
}

/* ---- Operands ---- */

/* Consumes an operator and reads the operand on its right. */
static Expr *parse_after_operator(Parser *parser, Precedence loosest) {
    check_depth(parser, parser->waiting_operators++);
    advance(parser);
    Expr *operand = parse_from(parser, loosest);
    parser->waiting_operators--;
    return operand;
}

static Expr *parse_call(Parser *parser, size_t start, size_t name_length) {
    Context *ctx = parser->ctx;
    const Function *function = function_named(ctx, parser->text, start, name_length);
    uint32_t base = ctx->state.operands.count;
    size_t outer_bracket = open_bracket(parser);
    while (parser->token.kind != TOKEN_CLOSE) {
        VEC_PUSH(ctx, ctx->state.operands, parse_from(parser, PRECEDENCE_OR));
        if (!accept(parser, TOKEN_COMMA))
            break;
    }
    close_bracket(parser, outer_bracket, "an operator, `,` or `)`");
    Expr *call = function_apply(ctx, function, base, start);
    /* The division inside ModularIndexing or CeilDiv has no text of its own. */
    if (call->count)
        written_at(parser, call->operands[0], start);
    return call;
}

static Expr *parse_element(Parser *parser, size_t start, size_t name_length) {
    Context *ctx = parser->ctx;
    Exprs index = {0};
    size_t outer_bracket = open_bracket(parser);
    while (parser->token.kind != TOKEN_CLOSE_INDEX) {
        VEC_PUSH(ctx, index, expr_as_number(ctx, parse_from(parser, PRECEDENCE_OR)));
        if (!accept(parser, TOKEN_COMMA))
            break;
    }
    close_bracket(parser, outer_bracket, "an operator, `,` or `]`");
    return parser->options.tensor(ctx, parser->text, start, name_length,
                                  &(sv_list){index.items, index.count});
}

static Expr *parse_name(Parser *parser) {
    size_t start = parser->token.offset;
    size_t length = parser->token.length;
    advance(parser);
    if (parser->token.kind == TOKEN_OPEN)
        return parse_call(parser, start, length);
    if (parser->options.tensor && parser->token.kind == TOKEN_OPEN_INDEX)
        return parse_element(parser, start, length);
    if (parser->options.tensor)
        parser->options.tensor(parser->ctx, parser->text, start, length, NULL);
    return (parser->options.name ? parser->options.name : expr_symbol)(parser->ctx, parser->text + start,
                                                                       length);
}

static Expr *parse_bracketed(Parser *parser) {
    size_t outer_bracket = open_bracket(parser);
    Expr *inner = parse_from(parser, PRECEDENCE_OR);
    close_bracket(parser, outer_bracket, "an operator or `)`");
    return inner;
}

static Expr *parse_literal(Parser *parser) {
    Expr *literal = parser->token.kind == TOKEN_NUMBER
                        ? expr_int(parser->ctx, parser->token.value)
                        : expr_bool(parser->ctx, parser->token.kind == TOKEN_TRUE);
    advance(parser);
    return literal;
}

static Expr *parse_signed(Parser *parser) {
    TokenKind sign = parser->token.kind;
    size_t start = parser->token.offset;
    Expr *operand = parse_after_operator(parser, PRECEDENCE_SIGN);
    if (sign == TOKEN_TILDE)
        return expr_unary(parser->ctx, SV_NOT, require_condition(parser, operand, sign, start));
    operand = expr_as_number(parser->ctx, operand);
    return sign == TOKEN_MINUS ? expr_unary(parser->ctx, SV_NEG, operand) : operand;
}

static Expr *parse_not(Parser *parser, Precedence loosest) {
    Context *ctx = parser->ctx;
    if (loosest > PRECEDENCE_NOT)
        fail_at(ctx, parser->token.offset, SV_ERROR_SYNTAX, "`not` needs brackets here: (not ...)");
    Expr *operand = parse_after_operator(parser, PRECEDENCE_NOT);
    if (expr_is_condition(operand))
        return expr_unary(ctx, SV_NOT, operand);
    return expr_binary(ctx, SV_EQ, operand, expr_int(ctx, NUM(0)));
}

static Expr *parse_operand(Parser *parser, Precedence loosest) {
    switch (parser->token.kind) {
    case TOKEN_NAME: return parse_name(parser);
    case TOKEN_OPEN: return parse_bracketed(parser);
    case TOKEN_NUMBER:
    case TOKEN_TRUE:
    case TOKEN_FALSE: return parse_literal(parser);
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE: return parse_signed(parser);
    case TOKEN_NOT: return parse_not(parser, loosest);
    default: fail_expecting(parser, "an expression");
    }
}

/* ---- Infix operators: each function starts at the operator that follows `left` ---- */

static Expr *parse_power(Parser *parser, Expr *left) {
    Context *ctx = parser->ctx;
    size_t offset = parser->token.offset;
    Expr *exponent = parse_after_operator(parser, PRECEDENCE_SIGN);
    if (exponent->kind != SV_INT || num_sign(exponent->value) < 0)
        fail_at(ctx, offset, SV_ERROR_SYNTAX, "the exponent must be an integer literal, 0 or more");
    if (num_less(NUM(SV_MAX_BITS), exponent->value))
        fail_at(ctx, offset, SV_ERROR_LIMIT, "the exponent is more than %d", SV_MAX_BITS);
    return expr_binary(ctx, SV_POW, expr_as_number(ctx, left), exponent);
}

static Expr *parse_division(Parser *parser, Expr *left) {
    sv_kind kind = infix[parser->token.kind].kind;
    Expr *divisor = expr_as_number(parser->ctx, parse_after_operator(parser, PRECEDENCE_SIGN));
    return expr_binary(parser->ctx, kind, expr_as_number(parser->ctx, left), divisor);
}

static Expr *parse_sum_or_product(Parser *parser, Expr *left) {
    Context *ctx = parser->ctx;
    TokenKind first = parser->token.kind;
    uint32_t base = ctx->state.operands.count;
    VEC_PUSH(ctx, ctx->state.operands, expr_as_number(ctx, left));
    while (infix[parser->token.kind].kind == infix[first].kind) {
        bool subtracts = parser->token.kind == TOKEN_MINUS;
        Expr *operand = expr_as_number(ctx, parse_after_operator(parser, infix[first].precedence + 1));
        VEC_PUSH(ctx, ctx->state.operands, subtracts ? expr_unary(ctx, SV_NEG, operand) : operand);
    }
    return expr_from_stack(ctx, infix[first].kind, base);
}

/* a < b < c is a < b and b < c. */
static Expr *parse_comparisons(Parser *parser, Expr *left) {
    Context *ctx = parser->ctx;
    uint32_t base = ctx->state.operands.count;
    left = expr_as_number(ctx, left);
    while (infix[parser->token.kind].precedence == PRECEDENCE_COMPARISON) {
        sv_kind relation = infix[parser->token.kind].kind;
        Expr *right = expr_as_number(ctx, parse_after_operator(parser, PRECEDENCE_BAR));
        VEC_PUSH(ctx, ctx->state.operands, expr_binary(ctx, relation, left, right));
        left = right;
    }
    return expr_from_stack(ctx, SV_AND, base);
}

static Expr *parse_connectives(Parser *parser, Expr *left) {
    Context *ctx = parser->ctx;
    TokenKind connective = parser->token.kind;
    uint32_t base = ctx->state.operands.count;
    VEC_PUSH(ctx, ctx->state.operands, require_condition(parser, left, connective, parser->token.offset));
    while (parser->token.kind == connective) {
        size_t offset = parser->token.offset;
        Expr *operand = parse_after_operator(parser, infix[connective].precedence + 1);
        VEC_PUSH(ctx, ctx->state.operands, require_condition(parser, operand, connective, offset));
    }
    return expr_from_stack(ctx, infix[connective].kind, base);
}

static Expr *parse_infix(Parser *parser, Expr *left) {
    switch (infix[parser->token.kind].kind) {
    case SV_ADD:
    case SV_MUL: return parse_sum_or_product(parser, left);
    case SV_FLOORDIV:
    case SV_MOD: return parse_division(parser, left);
    case SV_POW: return parse_power(parser, left);
    case SV_AND:
    case SV_OR: return parse_connectives(parser, left);
    default: return parse_comparisons(parser, left);
    }
}

/* Reads as far as the operators bind at least as tightly as `loosest`. */
static Expr *parse_from(Parser *parser, Precedence loosest) {
    size_t start = parser->token.offset;
    Expr *expr = written_at(parser, parse_operand(parser, loosest), start);
    while (infix[parser->token.kind].precedence >= loosest) {
        check_depth(parser, expr->depth);
        expr = written_at(parser, parse_infix(parser, expr), start);
    }
    return expr;
}

/* ---- Entry points ---- */

static Parser start_parser(Context *ctx, const char *text, const ParseOptions *options) {
    Parser parser = {.ctx = ctx, .text = text};
    if (options)
        parser.options = *options;
    advance(&parser);
    return parser;
}

Expr *parse_expr(Context *ctx, const char *text, const ParseOptions *options) {
    Parser parser = start_parser(ctx, text, options);
    Expr *expr = parse_from(&parser, PRECEDENCE_OR);
    if (parser.token.kind != TOKEN_END)
        fail_expecting(&parser, "an operator");
    return expr;
}

void parse_list(Context *ctx, const char *text, const ParseOptions *options, Exprs *exprs) {
    Parser parser = start_parser(ctx, text, options);
    do {
        VEC_PUSH(ctx, *exprs, parse_from(&parser, PRECEDENCE_OR));
    } while (accept(&parser, TOKEN_COMMA) && parser.token.kind != TOKEN_END);
    if (parser.token.kind != TOKEN_END)
        fail_expecting(&parser, "an operator or `,`");
}

bool is_symbol_name(const char *name) {
    size_t length = lex_word_length(name);
    return length && !name[length] && lex_word_kind(name, length) == TOKEN_NAME;
}
