/* What the parser's files share: its state, tokens, brackets and errors. parse.c reads the operators,
 * parse_operand.c what lies between them, and the others what only Triton, CUDA or MLIR has. */
#ifndef SV_SYNTAX_PARSER_H
#define SV_SYNTAX_PARSER_H

#include "core/precedence.h"
#include "syntax/lex.h"
#include "syntax/parse.h"
#include "syntax/values.h"

/* A place where one of CUDA's unsigned names is written. */
typedef struct {
    Expr *symbol;
    size_t offset;
} ThreadId;

typedef struct {
    Context *ctx;
    const char *text;
    ParseOptions options;
    Reading *reading;
    const Precedence *precedences; /* of each kind of token, as an infix operator */
    Token token;                   /* the next one to be consumed */
    uint32_t open_brackets, waiting_operators;
    size_t innermost_bracket;
    VEC(Value) arguments;    /* of the calls that are open */
    uint32_t open_roundings; /* how many of those round their argument */
    bool calls_jax;
    size_t first_caret;       /* 0 if there is none */
    VEC(ThreadId) thread_ids; /* those whose type has not ended yet */
    Expr *right_operand;      /* the latest that was read */
    Table locals;             /* the values that `:=` has named */
} Parser;

/* Reads as far as the operators bind at least as tightly as `loosest`. */
Value parse_from(Parser *parser, Precedence loosest);
/* Consumes an operator and reads the operand on its right. */
Value parse_after_operator(Parser *parser, Precedence loosest);
/* A name, literal, call, cast or bracket. */
Value parse_operand(Parser *parser);

/* parse_mlir.c */
/* With a name where an operator belongs. */
bool is_at_affine_operator(const Parser *parser);
Value parse_affine_operator(Parser *parser, Value left);
/* False, with nothing consumed, if no map starts here. */
bool parse_affine_map(Parser *parser, Exprs *results);

/* parse_triton.c */
/* tl.program_id(0) and the like. NULL, with nothing consumed, if none starts here. */
Expr *parse_lane(Parser *parser);
/* At the subscript of operand[:, None]. */
Value parse_new_axes(Parser *parser, Value operand);
/* At the bracket of tl.load(...), or of tl.multiple_of(...) and the like. */
Value parse_load(Parser *parser, size_t start);
Value parse_hint(Parser *parser);

/* parse_cuda.c */
void note_thread_id(Parser *parser, Expr *symbol, size_t offset);
/* What has been read since `start` is signed from here on. */
void end_unsigned_type(Parser *parser, size_t start);
/* Fails if what has been read since `start` is unsigned, and `operand` may be negative. */
void refuse_negative_unsigned(const Parser *parser, size_t start, Expr *operand);
/* The same for an infix operator that has just been read, if the sign matters to it. */
void check_unsigned_operands(Parser *parser, size_t start, TokenKind operation, Expr *left, Expr *result);

/* parser.c */
_Noreturn void fail_expecting(const Parser *parser, const char *expected);
/* Returns what close_bracket() needs. */
size_t open_bracket(Parser *parser);
void close_bracket(Parser *parser, size_t outer_bracket, const char *expected);

static inline void advance(Parser *parser) {
    lex_next(parser->ctx, parser->text, parser->reading->dialect, &parser->token);
}

/* Goes on at `next`, past text that has been read without the lexer. */
static inline void skip_to(Parser *parser, const char *next) {
    parser->token.length = (size_t)(next - parser->text) - parser->token.offset;
    advance(parser);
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

static inline sv_language language_of(const Parser *parser) {
    return parser->reading->dialect.language;
}

/* Halide counts too. */
static inline bool is_cpp(const Parser *parser) {
    return has_c_syntax(language_of(parser));
}

static inline Expr *meaning_of(const Parser *parser, const char *name, size_t length) {
    return (parser->options.name ? parser->options.name : expr_symbol)(parser->ctx, name, length);
}

static inline Site site_at(const Parser *parser, size_t offset) {
    return (Site){parser->ctx, language_of(parser), offset, NULL, parser->reading};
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
