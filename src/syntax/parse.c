/* Precedence climbing. A run of one operator is gathered on the operand stack and becomes one node, so time
 * and memory are linear; recursion is bounded by counting open brackets and waiting operators. */
#include "syntax/parse.h"

#include "syntax/casts.h"
#include "syntax/characters.h"
#include "syntax/integers.h"
#include "syntax/logs.h"
#include "syntax/parser.h"
#include "syntax/sources.h"

// clang-format off
#define SHARED_PRECEDENCES \
    [TOKEN_OR] = PRECEDENCE_OR, [TOKEN_AND] = PRECEDENCE_AND, \
    [TOKEN_LT] = PRECEDENCE_COMPARISON, [TOKEN_LE] = PRECEDENCE_COMPARISON, \
    [TOKEN_GT] = PRECEDENCE_COMPARISON, [TOKEN_GE] = PRECEDENCE_COMPARISON, \
    [TOKEN_SHIFT_LEFT] = PRECEDENCE_SHIFT, [TOKEN_SHIFT_RIGHT] = PRECEDENCE_SHIFT, \
    [TOKEN_PLUS] = PRECEDENCE_SUM, [TOKEN_MINUS] = PRECEDENCE_SUM, \
    [TOKEN_STAR] = PRECEDENCE_PRODUCT, [TOKEN_PERCENT] = PRECEDENCE_PRODUCT, \
    [TOKEN_SLASH] = PRECEDENCE_PRODUCT, [TOKEN_DOUBLE_SLASH] = PRECEDENCE_PRODUCT, \
    [TOKEN_POWER] = PRECEDENCE_POWER
// clang-format on

static const Precedence python_precedences[TOKEN_KIND_COUNT] = {
    SHARED_PRECEDENCES,
    [TOKEN_IF] = PRECEDENCE_CHOICE,
    [TOKEN_EQ] = PRECEDENCE_COMPARISON,
    [TOKEN_NE] = PRECEDENCE_COMPARISON,
    [TOKEN_BAR] = PRECEDENCE_BAR,
    [TOKEN_CARET] = PRECEDENCE_CARET,
    [TOKEN_AMPERSAND] = PRECEDENCE_AMPERSAND,
};

static const Precedence cpp_precedences[TOKEN_KIND_COUNT] = {
    SHARED_PRECEDENCES,
    [TOKEN_QUESTION] = PRECEDENCE_CHOICE,
    [TOKEN_BAR] = PRECEDENCE_C_BAR,
    [TOKEN_CARET] = PRECEDENCE_C_CARET,
    [TOKEN_AMPERSAND] = PRECEDENCE_C_AMPERSAND,
    [TOKEN_EQ] = PRECEDENCE_C_EQUALITY,
    [TOKEN_NE] = PRECEDENCE_C_EQUALITY,
};

static const sv_kind node_kinds[TOKEN_KIND_COUNT] = {
    [TOKEN_OR] = SV_OR,    [TOKEN_BAR] = SV_OR, [TOKEN_AND] = SV_AND,  [TOKEN_AMPERSAND] = SV_AND,
    [TOKEN_EQ] = SV_EQ,    [TOKEN_NE] = SV_NE,  [TOKEN_LT] = SV_LT,    [TOKEN_LE] = SV_LE,
    [TOKEN_GT] = SV_GT,    [TOKEN_GE] = SV_GE,  [TOKEN_PLUS] = SV_ADD, [TOKEN_MINUS] = SV_ADD,
    [TOKEN_STAR] = SV_MUL,
};

static Precedence next_precedence(const Parser *parser) {
    if (parser->token.kind == TOKEN_NAME && is_at_affine_operator(parser))
        return PRECEDENCE_PRODUCT;
    return parser->precedences[parser->token.kind];
}

static bool is_at_comparison(const Parser *parser) {
    return has_trait(node_kinds[parser->token.kind], IS_COMPARISON);
}

Value parse_after_operator(Parser *parser, Precedence loosest) {
    check_depth(parser, parser->waiting_operators++);
    advance(parser);
    Value operand = parse_from(parser, loosest);
    parser->waiting_operators--;
    parser->right_operand = operand.expr;
    return operand;
}

/* The same for an infix operator that groups from the left. */
static Value parse_right_operand(Parser *parser) {
    return parse_after_operator(parser, next_precedence(parser) + 1);
}

/* Python gives these a meaning that nobody intends in a shape formula. */
static _Noreturn void fail_on_number(const Parser *parser, TokenKind operation, size_t offset) {
    static const char *const messages[TOKEN_KIND_COUNT] = {
        [TOKEN_OR] = "`or` takes conditions, not numbers",
        [TOKEN_AND] = "`and` takes conditions, not numbers",
        [TOKEN_BAR] = "`|` binds tighter than a comparison: write (a < b) | (c < d), or a < (b | c)",
        [TOKEN_AMPERSAND] = "`&` binds tighter than a comparison: write (a < b) & (c < d), or a < (b & c)",
    };
    fail_at(parser->ctx, offset, SV_ERROR_SYNTAX, "%s", messages[operation]);
}

/* ---- Prefix operators ---- */

static Expr *complement(const Parser *parser, Expr *operand, size_t offset) {
    Context *ctx = parser->ctx;
    if (expr_is_condition(operand) && language_of(parser) != SV_CPP)
        return expr_unary(ctx, SV_NOT, operand);
    if (expr_is_condition(operand))
        require_stated_dialect(ctx, parser->reading->dialect, offset, "`~` of a condition is -1 or -2");
    return complement_of(ctx, expr_as_number(ctx, operand));
}

OWN_FRAME static Value parse_signed(Parser *parser) {
    TokenKind sign = parser->token.kind;
    Site site = site_at(parser, parser->token.offset);
    Value operand = parse_after_operator(parser, PRECEDENCE_SIGN);
    if (sign == TOKEN_TILDE)
        return value_of(complement(parser, value_expr(site.ctx, operand), site.offset));
    refuse_one_bit(&site, &operand, 1);
    if (sign == TOKEN_MINUS)
        return value_negate(&site, operand);
    return operand.fraction ? operand : value_of(expr_as_number(site.ctx, operand.expr));
}

/* In C++, `not` is another spelling of `!`, and binds as tightly. */
OWN_FRAME static Value parse_not(Parser *parser, Precedence loosest) {
    Context *ctx = parser->ctx;
    size_t start = parser->token.offset;
    if (loosest > PRECEDENCE_NOT && !is_cpp(parser))
        fail_at(ctx, start, SV_ERROR_SYNTAX, "`not` needs brackets here: (not ...)");
    Expr *operand =
        value_expr(ctx, parse_after_operator(parser, is_cpp(parser) ? PRECEDENCE_SIGN : PRECEDENCE_NOT));
    if (parser->text[start] != '!' && next_precedence(parser) > PRECEDENCE_NOT)
        require_stated_dialect(ctx, parser->reading->dialect, start, "`not` binds as tightly as a sign");
    if (expr_is_condition(operand))
        return value_of(expr_unary(ctx, SV_NOT, operand));
    return value_of(expr_binary(ctx, SV_EQ, operand, expr_int(ctx, NUM(0))));
}

static Value parse_prefixed(Parser *parser, Precedence loosest) {
    switch (parser->token.kind) {
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE: return parse_signed(parser);
    case TOKEN_NOT: return parse_not(parser, loosest);
    default: return parse_operand(parser);
    }
}

/* ---- Arithmetic: from here on, each function starts at the operator that follows `left` ---- */

OWN_FRAME static Value parse_power_or_shift(Parser *parser, Value left) {
    Context *ctx = parser->ctx;
    TokenKind operation = parser->token.kind;
    size_t offset = parser->token.offset;
    Expr *base = value_number(ctx, left);
    if (operation == TOKEN_POWER)
        return value_of(
            power_of(ctx, base, value_expr(ctx, parse_after_operator(parser, PRECEDENCE_SIGN)), offset));
    Site site = site_at(parser, offset);
    Value count = parse_right_operand(parser);
    refuse_one_bit(&site, (Value[]){left, count}, 2);
    return value_shift(&site, operation == TOKEN_SHIFT_LEFT ? SV_SHIFT_LEFT : SV_SHIFT_RIGHT, base,
                       value_number(ctx, count));
}

static Expr *truncating(Parser *parser, TokenKind operation, size_t offset, Expr *dividend, Expr *divisor) {
    require_stated_dialect(parser->ctx, parser->reading->dialect, offset,
                           operation == TOKEN_PERCENT ? "`%` takes the dividend's sign"
                           : operation == TOKEN_SLASH ? "`/` rounds towards zero"
                                                      : "`//` rounds towards zero");
    return (operation == TOKEN_PERCENT ? truncated_remainder : truncated_quotient)(parser->ctx, dividend,
                                                                                   divisor);
}

static Expr *euclidean(Parser *parser, TokenKind operation, size_t offset, Expr *dividend, Expr *divisor) {
    require_stated_dialect(parser->ctx, parser->reading->dialect, offset,
                           operation == TOKEN_PERCENT ? "`%` is never negative" : "`/` divides integers");
    return (operation == TOKEN_PERCENT ? euclidean_remainder : euclidean_quotient)(parser->ctx, dividend,
                                                                                   divisor);
}

OWN_FRAME static Value parse_division(Parser *parser, Value left) {
    Context *ctx = parser->ctx;
    TokenKind operation = parser->token.kind;
    Site site = site_at(parser, parser->token.offset);
    Value right = parse_right_operand(parser);
    if (operation == TOKEN_SLASH && (!is_cpp(parser) || left.fraction || right.fraction)) {
        site.name = "/";
        return fraction_divide(&site, left, right);
    }
    refuse_one_bit(&site, (Value[]){left, right}, 2);
    Expr *dividend = value_number(ctx, left);
    Expr *divisor = value_number(ctx, right);
    if (site.language == SV_HALIDE)
        return value_of(euclidean(parser, operation, site.offset, dividend, divisor));
    if (site.language == SV_PYTHON || site.language == SV_JAX)
        return value_of(
            expr_binary(ctx, operation == TOKEN_PERCENT ? SV_MOD : SV_FLOORDIV, dividend, divisor));
    return value_of(truncating(parser, operation, site.offset, dividend, divisor));
}

/* The operand to the right of `sign`, as a term or a factor. `first` is the other one, or NULL in mid-run. */
OWN_FRAME static Value signed_operand(const Parser *parser, size_t sign, const Value *first, Value operand) {
    Site site = site_at(parser, sign);
    if (first)
        refuse_one_bit(&site, (Value[]){*first, operand}, 2);
    return parser->text[sign] == '-' ? value_negate(&site, operand) : operand;
}

OWN_FRAME static Value joined_fractions(const Parser *parser, size_t sign, Value left, Value right) {
    Site site = site_at(parser, sign);
    return (parser->text[sign] == '*' ? fraction_multiply : fraction_add)(&site, left, right);
}

/* A fraction ends the run, because the order of floating-point operations matters. Where arithmetic may
 * wrap, each partial result is a value to check. */
OWN_FRAME static Value parse_sum_or_product(Parser *parser, Value left) {
    Context *ctx = parser->ctx;
    sv_kind kind = node_kinds[parser->token.kind];
    uint32_t base = ctx->state.operands.count;
    if (!left.fraction)
        VEC_PUSH(ctx, ctx->state.operands, expr_as_number(ctx, left.expr));
    for (bool is_first = true; node_kinds[parser->token.kind] == kind; is_first = false) {
        size_t sign = parser->token.offset;
        Value right = signed_operand(parser, sign, is_first ? &left : NULL, parse_right_operand(parser));
        if (left.fraction || right.fraction) {
            left = left.fraction ? left : value_of(expr_from_stack(ctx, kind, base));
            return joined_fractions(parser, sign, left, right);
        }
        VEC_PUSH(ctx, ctx->state.operands, expr_as_number(ctx, right.expr));
        if (parser->reading->wrapping.is_checked)
            break;
    }
    return value_of(expr_from_stack(ctx, kind, base));
}

/* ---- Conditions and bits ---- */

/* a < b < c is a < b and b < c. */
OWN_FRAME static Value parse_comparisons(Parser *parser, Value first) {
    Context *ctx = parser->ctx;
    uint32_t base = ctx->state.operands.count;
    Expr *left = value_number(ctx, first);
    while (is_at_comparison(parser)) {
        sv_kind relation = node_kinds[parser->token.kind];
        Expr *right = value_number(ctx, parse_right_operand(parser));
        VEC_PUSH(ctx, ctx->state.operands, expr_binary(ctx, relation, left, right));
        left = right;
    }
    return value_of(expr_from_stack(ctx, SV_AND, base));
}

/* a < b < c is (a < b) < c. */
OWN_FRAME static Value parse_cpp_comparison(Parser *parser, Value left, Precedence loosest) {
    Context *ctx = parser->ctx;
    sv_kind relation = node_kinds[parser->token.kind];
    size_t offset = parser->token.offset;
    Expr *right = value_number(ctx, parse_right_operand(parser));
    if (is_at_comparison(parser) || loosest == PRECEDENCE_C_EQUALITY + 1)
        require_stated_dialect(ctx, parser->reading->dialect, offset, "comparisons do not chain");
    if (!left.fraction && left.expr->kind == SV_BIT_XOR && relation == SV_LT && expr_is_int(right, 0))
        return value_of(signs_differ(ctx, left.expr->operands[0], left.expr->operands[1]));
    return value_of(expr_binary(ctx, relation, value_number(ctx, left), right));
}

static Expr *as_condition(const Parser *parser, Value value, TokenKind connective, size_t offset) {
    Expr *operand = value_expr(parser->ctx, value);
    if (expr_is_condition(operand))
        return operand;
    if (!is_cpp(parser))
        fail_on_number(parser, connective, offset);
    if (connective != TOKEN_AND && connective != TOKEN_OR)
        fail_at(parser->ctx, offset, SV_ERROR_SYNTAX,
                "`%c` between a condition and a number has no exact form", parser->text[offset]);
    return truth_of(parser->ctx, operand);
}

OWN_FRAME static Value parse_connectives(Parser *parser, Value left) {
    Context *ctx = parser->ctx;
    TokenKind connective = parser->token.kind;
    uint32_t base = ctx->state.operands.count;
    VEC_PUSH(ctx, ctx->state.operands, as_condition(parser, left, connective, parser->token.offset));
    while (parser->token.kind == connective) {
        size_t offset = parser->token.offset;
        VEC_PUSH(ctx, ctx->state.operands,
                 as_condition(parser, parse_right_operand(parser), connective, offset));
    }
    Expr *joined = expr_from_stack(ctx, node_kinds[connective], base);
    Expr *result = joined;
    for (uint32_t i = 1; i < joined->count && language_of(parser) == SV_TRITON; i++)
        result = after_loads_of(ctx, joined->operands[i], result);
    return value_of(result);
}

OWN_FRAME static Value parse_bitwise(Parser *parser, Value first, Precedence loosest) {
    Context *ctx = parser->ctx;
    TokenKind token = parser->token.kind;
    size_t offset = parser->token.offset;
    Expr *left = value_expr(ctx, first);
    Expr *right = value_expr(ctx, parse_right_operand(parser));
    sv_kind kind = token == TOKEN_CARET ? SV_BIT_XOR : token == TOKEN_BAR ? SV_BIT_OR : SV_BIT_AND;
    if (token == TOKEN_CARET && !parser->first_caret)
        parser->first_caret = offset;
    /* Python reads a < 3 & b < 4 as a < (3 & b) < 4. That is meant only with a mask, as in 0 <= a & 7 < 8. */
    bool lacks_brackets = loosest > PRECEDENCE_COMPARISON && is_at_comparison(parser) &&
                          word_length(after_space(parser->text + offset + 1)) > 0;
    if (kind != SV_BIT_XOR && !is_cpp(parser) && (lacks_brackets || expr_is_condition(right)))
        fail_on_number(parser, token, offset);
    return value_of(bitwise_of(ctx, kind, left, right));
}

/* left if CONDITION else OTHERWISE, or left ? THEN : OTHERWISE */
OWN_FRAME static Value parse_choice(Parser *parser, Value left) {
    Site site = site_at(parser, parser->token.offset);
    Value middle = parse_after_operator(parser, is_cpp(parser) ? PRECEDENCE_CHOICE : PRECEDENCE_OR);
    if (!is_word(parser->text + parser->token.offset, parser->token.length, is_cpp(parser) ? ":" : "else"))
        fail_expecting(parser, is_cpp(parser) ? "an operator or `:`" : "an operator or `else`");
    Value otherwise = parse_after_operator(parser, PRECEDENCE_CHOICE);
    return is_cpp(parser) ? value_choose(&site, left, middle, otherwise)
                          : value_choose(&site, middle, left, otherwise);
}

static Value parse_infix(Parser *parser, Value left, Precedence loosest) {
    switch (parser->token.kind) {
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_STAR: return parse_sum_or_product(parser, left);
    case TOKEN_SLASH:
    case TOKEN_DOUBLE_SLASH:
    case TOKEN_PERCENT: return parse_division(parser, left);
    case TOKEN_NAME: return parse_affine_operator(parser, left);
    case TOKEN_POWER:
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT: return parse_power_or_shift(parser, left);
    case TOKEN_AND:
    case TOKEN_OR: return parse_connectives(parser, left);
    case TOKEN_AMPERSAND:
    case TOKEN_BAR:
        return expr_is_condition(left.expr) ? parse_connectives(parser, left)
                                            : parse_bitwise(parser, left, loosest);
    case TOKEN_CARET: return parse_bitwise(parser, left, loosest);
    case TOKEN_IF:
    case TOKEN_QUESTION: return parse_choice(parser, left);
    default:
        return is_cpp(parser) ? parse_cpp_comparison(parser, left, loosest) : parse_comparisons(parser, left);
    }
}

/* Every value on the way passes through here. */
OWN_FRAME static void finish_value(Parser *parser, Value value, size_t start) {
    written_at(parser, value.expr, start);
    if (value.fraction && language_of(parser) == SV_HALIDE)
        fail_at(parser->ctx, start, SV_ERROR_SYNTAX, "Halide's floats have no exact integer meaning");
    if (parser->reading->wrapping.is_checked) {
        Site site = site_at(parser, start);
        refuse_wrapping(&site, value);
    }
}

Value parse_from(Parser *parser, Precedence loosest) {
    size_t start = parser->token.offset;
    parser->reading->nesting++;
    Value value = parse_prefixed(parser, loosest);
    finish_value(parser, value, start);
    while (next_precedence(parser) >= loosest) {
        check_depth(parser, value.expr->depth);
        TokenKind operation = parser->token.kind;
        Expr *left = value.expr;
        value = parse_infix(parser, value, loosest);
        if (parser->thread_ids.count)
            check_unsigned_operands(parser, start, operation, left, value.expr);
        finish_value(parser, value, start);
    }
    parser->reading->nesting--;
    return value;
}

/* ---- Entry points ---- */

/* Reads an expression or an affine map, and appends what it finds to `list`. Without that, there must be one.
 */
static Expr *parse_item(Parser *parser, Exprs *list) {
    size_t start = parser->token.offset;
    Exprs results = {0};
    if (!parse_affine_map(parser, list ? list : &results)) {
        Expr *expr = value_expr(parser->ctx, parse_from(parser, PRECEDENCE_CHOICE));
        if (list)
            VEC_PUSH(parser->ctx, *list, expr);
        return expr;
    }
    if (results.count > 1)
        fail_at(
            parser->ctx, start, SV_ERROR_SYNTAX,
            "this map has %u results, but one is expected; `kernel`, `loops` and `injective` take several",
            results.count);
    return results.count ? results.items[0] : NULL;
}

static Expr *parse_once(Context *ctx, const char *text, const ParseOptions *options, Reading *reading,
                        Exprs *list) {
    /* So that reading a text again takes no more memory. */
    enum { USUAL_ARGUMENTS = 64 };
    Value arguments[USUAL_ARGUMENTS];
    Parser parser = {ctx, text, *options, reading, .arguments = {arguments, 0, USUAL_ARGUMENTS}};
    parser.precedences = is_cpp(&parser) ? cpp_precedences : python_precedences;
    advance(&parser);
    Expr *expr;
    do
        expr = parse_item(&parser, list);
    while (list && accept(&parser, TOKEN_COMMA) && parser.token.kind != TOKEN_END);
    if (parser.token.kind != TOKEN_END)
        fail_expecting(&parser, list ? "an operator or `,`" : "an operator");
    if (parser.calls_jax && parser.first_caret)
        fail_at(ctx, parser.first_caret, SV_ERROR_SYNTAX,
                "this looks like JAX, where `^` is a power; read it with `--from jax`, or write all of it as "
                "Python");
    return expr;
}

/* Reads one expression; or, given `list`, appends to it all that have commas between them. */
static Expr *parse_text(Context *ctx, const char *text, const ParseOptions *options, Exprs *list) {
    static const ParseOptions defaults;
    options = options ? options : &defaults;
    const char *guard = guard_in_log_line(ctx, text);
    text = guard ? guard : text;
    Reading reading = {dialect_of(ctx, text, guard ? SV_PYTHON : options->language),
                       .proves = options->proves};
    Expr *expr = parse_once(ctx, text, options, &reading, list);
    if (reading.wrapping.range.type) {
        reading.wrapping.is_checked = true;
        parse_once(ctx, text, options, &reading, list ? &(Exprs){0} : NULL);
    }
    return expr;
}

Expr *parse_expr(Context *ctx, const char *text, const ParseOptions *options) {
    return parse_text(ctx, text, options, NULL);
}

void parse_list(Context *ctx, const char *text, const ParseOptions *options, Exprs *exprs) {
    parse_text(ctx, text, options, exprs);
}

static bool is_whole_source(const char *name, Source source) {
    return source.length && !source.mistake && !name[source.length];
}

bool is_symbol_name(const char *name) {
    size_t length = word_length(name);
    if (!name[length])
        return length && !lex_is_reserved(name, length);
    Source source = source_at(name);
    return is_whole_source(name, source) && source.is_tidy;
}

const char *symbol_spelling(Context *ctx, const char *name) {
    Source source = source_at(name);
    return is_whole_source(name, source) ? source_symbol(ctx, name, source)->symbol->name : name;
}
