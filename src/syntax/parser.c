#include "syntax/parser.h"

enum { LONGEST_QUOTED_TOKEN = 40 };

_Noreturn void fail_expecting(const Parser *parser, const char *expected) {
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
    bool is_long = token->length > LONGEST_QUOTED_TOKEN;
    fail_at(ctx, token->offset, SV_ERROR_SYNTAX, "expected %s, found `%.*s%s`", expected,
            is_long ? LONGEST_QUOTED_TOKEN : (int)token->length, found, is_long ? "..." : "");
}

size_t open_bracket(Parser *parser) {
    size_t outer_bracket = parser->innermost_bracket;
    check_depth(parser, parser->open_brackets++);
    parser->innermost_bracket = parser->token.offset;
    advance(parser);
    return outer_bracket;
}

void close_bracket(Parser *parser, size_t outer_bracket, const char *expected) {
    char bracket = parser->text[parser->innermost_bracket];
    expect(parser,
           bracket == '('   ? TOKEN_CLOSE
           : bracket == '[' ? TOKEN_CLOSE_INDEX
                            : TOKEN_CLOSE_BRACE,
           expected);
    parser->open_brackets--;
    parser->innermost_bracket = outer_bracket;
}
