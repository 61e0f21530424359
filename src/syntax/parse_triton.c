/* Triton's forms that are more than a function of numbers: its variables, new axes, loads and hints. */
#include "syntax/characters.h"
#include "syntax/integers.h"
#include "syntax/lanes.h"
#include "syntax/parser.h"

static bool is_declared_as(const Parser *parser, const Expr *symbol, sv_symbol_kind kind) {
    return parser->options.is_declared_as && parser->options.is_declared_as(symbol, kind);
}

static Expr *lane_symbol(const Parser *parser, const Lane *lane) {
    LaneName name = lane_name(lane);
    return meaning_of(parser, name.text, strlen(name.text));
}

/* ---- Variables ---- */

/* The word is a part of a name, so no argument would ever be put in its place. */
static bool is_parameter(const Parser *parser, const Lane *lane) {
    const Symbol *name = symbol_find(parser->ctx, lane->word, lane->word_length);
    return name && name->alias && name->alias->kind == SV_SYMBOL && !word_length(name->alias->symbol->name);
}

OWN_FRAME Expr *parse_lane(Parser *parser) {
    size_t start = parser->token.offset;
    Lane lane = lane_at(parser->text + start);
    if (!lane.function)
        return NULL;
    if (names_formula(parser->ctx, lane.function, strlen(lane.function))) {
        if (!starts_with(parser->text + start, "tl."))
            return NULL;
        lane.mistake = "`let` has given this function's name another meaning";
    }
    if (!lane.mistake && is_parameter(parser, &lane))
        lane.mistake = "the length of an arange cannot be a parameter; pass the arange itself";
    if (lane.mistake)
        fail_at(parser->ctx, start, SV_ERROR_SYNTAX, "%s", lane.mistake);
    skip_to(parser, parser->text + start + lane.length);
    return lane_symbol(parser, &lane);
}

/* ---- New axes ---- */

/* What `symbol`, a part of `vector`, becomes on another axis. Any name but a size may be a vector itself. */
static Expr *moved(const Parser *parser, Expr *symbol, const Expr *vector, size_t later_axes) {
    const char *name = symbol->symbol->name;
    Lane lane = lane_at(name);
    if (lane_is_scalar(&lane) || is_declared_as(parser, symbol, SV_SIZE_SYMBOL) ||
        is_declared_as(parser, symbol, SV_TABLE_SYMBOL))
        return symbol;
    if (!lane.function)
        lane = (Lane){.length = word_length(name), .word = name, .word_length = word_length(name)};
    if (name[lane.length] || lane.later_axes || lane.word_length > LONGEST_LANE_WORD || symbol->has_local)
        fail_at(parser->ctx, parser->token.offset, SV_ERROR_SYNTAX, "`%.60s` cannot be given a new axis",
                name);
    lane.later_axes = later_axes;
    Expr *image = lane_symbol(parser, &lane);
    bool is_surprise = !lane.function && (symbol->symbol->declaration || symbol != vector);
    if (is_surprise && image->kind == SV_SYMBOL && !image->symbol->declaration)
        fail_at(parser->ctx, parser->token.offset, SV_ERROR_SYNTAX,
                "on another axis, `%.60s` is another variable; declare `%.120s`, or keep a scalar outside "
                "the subscript",
                name, image->symbol->name);
    return image;
}

OWN_FRAME Value parse_new_axes(Parser *parser, Value operand) {
    Context *ctx = parser->ctx;
    const char *bracket = parser->text + parser->token.offset;
    Axes axes = axes_at(bracket);
    if (axes.mistake)
        fail_at(ctx, parser->token.offset, SV_ERROR_SYNTAX, "%s", axes.mistake);
    if (operand.fraction)
        fail_at(ctx, parser->token.offset, SV_ERROR_SYNTAX,
                "only integers and conditions can be given a new axis");
    Exprs symbols = {0};
    if (axes.later_axes)
        expr_collect_symbols(ctx, operand.expr, &symbols);
    Expr **images = NEW_ARRAY(ctx, Expr *, symbols.count);
    for (uint32_t i = 0; i < symbols.count; i++)
        images[i] = moved(parser, symbols.items[i], operand.expr, axes.later_axes);
    skip_to(parser, bracket + axes.length);
    return value_of(expr_substitute(ctx, operand.expr, symbols.items, images, symbols.count));
}

/* ---- Loads ---- */

/* What follows NAME=, if that is next; else NULL. */
static const char *after_keyword(const Parser *parser, const char *keyword) {
    const char *value = after_token(after_token(parser->text + parser->token.offset, keyword), "=");
    return value && *value != '=' ? value : NULL;
}

/* , [KEYWORD=]VALUE. NULL if it is left out or None. */
static Expr *parse_optional(Parser *parser, const char *keyword) {
    const char *argument = after_token(parser->text + parser->token.offset, ",");
    const char *named = after_token(after_token(argument, keyword), "=");
    const char *after_word =
        argument ? after_token(after_space(argument + word_length(argument)), "=") : NULL;
    bool has_keyword = after_word && *after_word != '=';
    if (!argument || (has_keyword && !named))
        return NULL;
    skip_to(parser, has_keyword ? named : argument);
    if (!is_word(parser->text + parser->token.offset, parser->token.length, "None"))
        return value_expr(parser->ctx, parse_from(parser, PRECEDENCE_CHOICE));
    advance(parser);
    return NULL;
}

/* These do not change the value. */
static void skip_cache_options(Parser *parser) {
    while (accept(parser, TOKEN_COMMA)) {
        const char *value = after_keyword(parser, "eviction_policy");
        value = value ? value : after_keyword(parser, "cache_modifier");
        if (!value || !quoted_string_length(value))
            fail_expecting(parser, "`mask`, `other`, `eviction_policy` or `cache_modifier`, in that order");
        skip_to(parser, value + quoted_string_length(value));
    }
}

static Expr *parse_address(Parser *parser) {
    Context *ctx = parser->ctx;
    const Symbol *table = symbol_find(ctx, parser->text + parser->token.offset, parser->token.length);
    if (!table || !is_declared_as(parser, table->expr, SV_TABLE_SYMBOL) || table->alias)
        fail_at(
            ctx, parser->token.offset, SV_ERROR_SYNTAX,
            "`tl.load` is read as `tl.load(TABLE + INDEX)`; declare the pointer with `table NAME [LENGTH]`");
    advance(parser);
    Expr *index = parser->token.kind == TOKEN_PLUS
                      ? value_number(ctx, parse_after_operator(parser, PRECEDENCE_SUM))
                      : expr_int(ctx, NUM(0));
    return expr_binary(ctx, SV_LOOKUP, table->expr, index);
}

OWN_FRAME Value parse_load(Parser *parser, size_t start) {
    size_t outer_bracket = open_bracket(parser);
    Expr *loaded = parse_address(parser);
    Expr *mask = parse_optional(parser, "mask");
    Expr *other = parse_optional(parser, "other");
    skip_cache_options(parser);
    close_bracket(parser, outer_bracket, "`+`, `,` or `)`");
    if (mask && !other)
        fail_at(parser->ctx, start, SV_ERROR_SYNTAX,
                "where its mask is false, this load gives any value; add `other=`, or `assume` the mask and "
                "leave it out");
    return value_of(mask ? choice_of(parser->ctx, mask, loaded, other) : loaded);
}

/* ---- Hints ---- */

/* What a hint promises is not taken as a fact. */
OWN_FRAME Value parse_hint(Parser *parser) {
    size_t outer_bracket = open_bracket(parser);
    Value value = parse_from(parser, PRECEDENCE_CHOICE);
    expect(parser, TOKEN_COMMA, "an operator or `,`");
    bool is_list = parser->token.kind == TOKEN_OPEN_INDEX || parser->token.kind == TOKEN_OPEN;
    size_t call_bracket = is_list ? open_bracket(parser) : 0;
    do
        parse_from(parser, PRECEDENCE_CHOICE);
    while (is_list && accept(parser, TOKEN_COMMA));
    if (is_list)
        close_bracket(parser, call_bracket, "an operator, `,` or a closing bracket");
    close_bracket(parser, outer_bracket, "`)`");
    return value;
}
