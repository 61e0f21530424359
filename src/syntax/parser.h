/* What the parser's files share: its state, tokens, brackets and errors. parse.c reads the operators, and
 * parse_operand.c what lies between them. */
#ifndef SV_SYNTAX_PARSER_H
#define SV_SYNTAX_PARSER_H

#include "core/precedence.h"
#include "syntax/lex.h"
#include "syntax/parse.h"
#include "syntax/values.h"

/* Keeps a function's locals out of the frames that every level of nesting pays for. */
#define OWN_FRAME __attribute__((noinline))

typedef struct {
    Context *ctx;
    const char *text;
    ParseOptions options;
    Dialect dialect;
    const Precedence *precedences; /* of each kind of token, as an infix operator */
    Token token;                   /* the next one to be consumed */
    uint32_t open_brackets, waiting_operators;
    size_t innermost_bracket;
    VEC(Value) arguments;    /* of the calls that are open */
    uint32_t open_roundings; /* how many of those round their argument */
} Parser;

/* Reads as far as the operators bind at least as tightly as `loosest`. */
Value parse_from(Parser *parser, Precedence loosest);
/* Consumes an operator and reads the operand on its right. */
Value parse_after_operator(Parser *parser, Precedence loosest);
/* A name, literal, call, cast or bracket. */
Value parse_operand(Parser *parser);

_Noreturn void fail_expecting(const Parser *parser, const char *expected);
/* Returns what close_bracket() needs. */
size_t open_bracket(Parser *parser);
void close_bracket(Parser *parser, size_t outer_bracket, const char *expected);

static inline void advance(Parser *parser) {
    lex_next(parser->ctx, parser->text, parser->dialect, &parser->token);
}

static inline bool accept(Parser *parser, TokenKind kind) {
    if (parser->token.kind != kind)
        return false;
    advance(parser);
    return true;
}

static inline void expect(Parser *parser, TokenKind kind, const char *expected) {
    if (!accept(parser, kind))
        fail_expecting(parser, expected);
}

static inline bool is_cpp(const Parser *parser) {
    return parser->dialect.language == SV_CPP;
}

static inline Site site_at(const Parser *parser, size_t offset) {
    return (Site){parser->ctx, parser->dialect.language, offset, NULL};
}

/* The next token would add a level to `depth` others. */
static inline void check_depth(const Parser *parser, uint32_t depth) {
    if (depth >= SV_MAX_DEPTH)
        fail_at(parser->ctx, parser->token.offset, SV_ERROR_LIMIT, "the expression nests more than %d deep",
                SV_MAX_DEPTH);
}

/* Records that `expr` is written at `start`, if it is the one sought. */
static inline void written_at(Parser *parser, const Expr *expr, size_t start) {
    if (expr == parser->options.sought && parser->options.offset) {
        *parser->options.offset = start;
        parser->options.sought = NULL;
    }
}

#endif
