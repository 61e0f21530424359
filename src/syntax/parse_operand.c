/* What lies between operators: names, literals, calls, casts and brackets. */
#include "core/walk.h"
#include "syntax/casts.h"
#include "syntax/characters.h"
#include "syntax/functions.h"
#include "syntax/integers.h"
#include "syntax/lanes.h"
#include "syntax/parser.h"
#include "syntax/sources.h"

enum { LONGEST_QUOTED_NAME = 60 };

static int quoted_length(size_t length) {
    return length < LONGEST_QUOTED_NAME ? (int)length : LONGEST_QUOTED_NAME;
}

/* Takes the `length` bytes at `start` for the current token. */
static void stretch_token(Parser *parser, size_t start, size_t length) {
    parser->token.offset = start;
    parser->token.length = length;
}

/* The length of a name with the modules or namespaces before it. */
static size_t qualified_length(const char *name) {
    size_t length = word_length(name);
    bool has_members = is_module(name, length);
    for (;;) {
        size_t joint = starts_with(name + length, "::") ? 2 : has_members && name[length] == '.';
        size_t member = joint ? word_length(name + length + joint) : 0;
        if (!member)
            return length;
        length += joint + member;
    }
}

static Expr **local_named(Parser *parser, const char *name, size_t length) {
    return NOTE_FOR(parser->ctx, &parser->locals, expr_symbol(parser->ctx, name, length), NULL, Expr *);
}

/* At `name :=`, which names the rest of the bracket until the text ends; else NULL, with nothing consumed. */
OWN_FRAME static Expr **parse_local_name(Parser *parser) {
    const char *name = parser->text + parser->token.offset;
    size_t length = parser->token.length;
    const char *next = after_space(name + length);
    if (parser->token.kind != TOKEN_NAME || !starts_with(next, ":="))
        return NULL;
    skip_to(parser, next + 2);
    return local_named(parser, name, length);
}

OWN_FRAME static Value parse_bracketed(Parser *parser) {
    size_t outer_bracket = open_bracket(parser);
    Expr **local = parse_local_name(parser);
    Value inner = parse_from(parser, PRECEDENCE_CHOICE);
    if (local)
        *local = value_expr(parser->ctx, inner);
    close_bracket(parser, outer_bracket, "an operator or `)`");
    return inner;
}

/* ---- Casts ---- */

static const Type *parse_type(Parser *parser) {
    size_t start = parser->token.offset;
    size_t length;
    if (parser->token.kind != TOKEN_NAME)
        fail_expecting(parser, "a type");
    const Type *type = type_at(language_of(parser), parser->text + start, &length);
    if (!type)
        fail_at(parser->ctx, start, SV_ERROR_SYNTAX, "a cast to `%.*s` has no exact meaning",
                quoted_length(qualified_length(parser->text + start)), parser->text + start);
    stretch_token(parser, start, length);
    advance(parser);
    return type;
}

OWN_FRAME static Value converted(Parser *parser, size_t start, const Type *type, Value operand) {
    Site site = site_at(parser, start);
    if (!is_int32(type))
        refuse_negative_unsigned(parser, start, operand.expr);
    end_unsigned_type(parser, start);
    return type_convert(&site, type, operand);
}

/* <TYPE>, up to the `(` that must follow. */
OWN_FRAME static const Type *parse_template_argument(Parser *parser) {
    advance(parser);
    const Type *type = parse_type(parser);
    expect(parser, TOKEN_GT, "`>`");
    if (parser->token.kind != TOKEN_OPEN)
        fail_expecting(parser, "`(`");
    return type;
}

OWN_FRAME static bool is_at_c_cast(const Parser *parser) {
    size_t length;
    const char *inside = after_space(parser->text + parser->token.offset + 1);
    if (!is_cpp(parser) || !type_at(language_of(parser), inside, &length))
        return false;
    const char *next = after_space(inside + length);
    return *next == ')' || word_length(next);
}

/* (TYPE)operand */
OWN_FRAME static Value parse_c_cast(Parser *parser) {
    size_t start = parser->token.offset;
    advance(parser);
    const Type *type = parse_type(parser);
    if (parser->token.kind != TOKEN_CLOSE)
        fail_expecting(parser, "`)`");
    Value operand = parse_after_operator(parser, PRECEDENCE_SIGN);
    return converted(parser, start, type, operand);
}

/* tl.cast(VALUE, TYPE), or tl.full([1, ...], VALUE, TYPE) */
OWN_FRAME static Value parse_triton_cast(Parser *parser, size_t start, bool has_shape) {
    size_t outer_bracket = open_bracket(parser);
    if (has_shape) {
        expect(parser, TOKEN_OPEN_INDEX, "a shape");
        while ((accept(parser, TOKEN_NUMBER) || accept(parser, TOKEN_NAME)) && accept(parser, TOKEN_COMMA))
            continue;
        expect(parser, TOKEN_CLOSE_INDEX, "`]`");
        expect(parser, TOKEN_COMMA, "`,`");
    }
    Value operand = parse_from(parser, PRECEDENCE_CHOICE);
    expect(parser, TOKEN_COMMA, "`,` and a type");
    const Type *type = parse_type(parser);
    close_bracket(parser, outer_bracket, "`)`");
    return converted(parser, start, type, operand);
}

/* "TYPE", straight after the current token, which is stretched over it. */
static const Type *take_quoted_type(Parser *parser) {
    const char *string = after_space(parser->text + parser->token.offset + parser->token.length);
    size_t length = quoted_string_length(string);
    const Type *type = length ? sized_type(string + 1, length - 2) : NULL;
    if (!type)
        fail_at(parser->ctx, (size_t)(string - parser->text), SV_ERROR_SYNTAX,
                "expected an integer type in quotes, such as \"int64\"");
    stretch_token(parser, parser->token.offset,
                  (size_t)(string - parser->text) + length - parser->token.offset);
    return type;
}

/* T.Cast("TYPE", VALUE) or T.cast(VALUE, "TYPE"); or T.TYPE(VALUE), given that type. TVM's `/` makes no
 * fraction of integers, so none is accepted. */
OWN_FRAME static Value parse_tvm_cast(Parser *parser, size_t start, const Type *type, bool is_type_first) {
    type = is_type_first ? take_quoted_type(parser) : type;
    size_t outer_bracket = open_bracket(parser);
    if (is_type_first)
        expect(parser, TOKEN_COMMA, "`,`");
    Expr *operand = value_expr(parser->ctx, parse_from(parser, PRECEDENCE_CHOICE));
    if (!type && parser->token.kind != TOKEN_COMMA)
        fail_expecting(parser, "`,` and a type");
    if (!type) {
        type = take_quoted_type(parser);
        advance(parser);
    }
    close_bracket(parser, outer_bracket, "`)`");
    return converted(parser, start, type, value_of(operand));
}

/* operand.to(TYPE) or operand.bit_length() */
OWN_FRAME static Value parse_method(Parser *parser, Value operand) {
    advance(parser);
    size_t start = parser->token.offset;
    const char *after_call =
        after_token(after_token(after_token(parser->text + start, "bit_length"), "("), ")");
    if (after_call) {
        skip_to(parser, after_call);
        return value_of(bit_length_of(parser->ctx, value_number(parser->ctx, operand)));
    }
    if (!is_word(parser->text + start, parser->token.length, "to") || is_cpp(parser))
        fail_expecting(parser, "an attribute of a name, `bit_length()`, or Triton's `to(TYPE)`");
    advance(parser);
    if (parser->token.kind != TOKEN_OPEN)
        fail_expecting(parser, "`(`");
    size_t outer_bracket = open_bracket(parser);
    const Type *type = parse_type(parser);
    close_bracket(parser, outer_bracket, "`)`");
    return converted(parser, start, type, operand);
}

/* ---- Calls ---- */

static void parse_argument(Parser *parser) {
    VEC_PUSH(parser->ctx, parser->arguments, parse_from(parser, PRECEDENCE_CHOICE));
}

static void parse_pair(Parser *parser) {
    if (parser->token.kind != TOKEN_OPEN)
        fail_expecting(parser, "(value, condition)");
    size_t outer_bracket = open_bracket(parser);
    parse_argument(parser);
    expect(parser, TOKEN_COMMA, "`,` and a condition");
    parse_argument(parser);
    close_bracket(parser, outer_bracket, "an operator or `)`");
}

/* (a, b), ((a, b), (c, d)), or C++'s ({a, b}) */
static void parse_arguments(Parser *parser, bool are_pairs) {
    size_t outer_bracket = open_bracket(parser);
    bool is_braced = parser->token.kind == TOKEN_OPEN_BRACE;
    size_t call_bracket = is_braced ? open_bracket(parser) : 0;
    while (parser->token.kind != (is_braced ? TOKEN_CLOSE_BRACE : TOKEN_CLOSE)) {
        (are_pairs ? parse_pair : parse_argument)(parser);
        if (!accept(parser, TOKEN_COMMA))
            break;
    }
    if (is_braced)
        close_bracket(parser, call_bracket, "an operator, `,` or `}`");
    close_bracket(parser, outer_bracket, is_braced ? "`)`" : "an operator, `,` or `)`");
}

/* Pops the arguments from `base` up. `type` is that of a template, to which each is converted; or NULL. */
OWN_FRAME static Value finish_call(Parser *parser, size_t start, const Function *function, const Type *type,
                                   uint32_t base) {
    Site site = site_at(parser, start);
    Value *arguments = parser->arguments.items + base;
    uint32_t count = parser->arguments.count - base;
    for (uint32_t i = 0; i < count; i++)
        refuse_negative_unsigned(parser, start, arguments[i].expr);
    for (uint32_t i = 0; type && i < count; i++)
        arguments[i] = type_convert(&site, type, arguments[i]);
    Value call = function_apply(&site, function, arguments, count);
    parser->arguments.count = base;
    /* The division inside ModularIndexing or CeilDiv has no text of its own. */
    if (call.expr->count)
        written_at(parser, call.expr->operands[0], start);
    return call;
}

/* A name that `let` has given parameters. Its body takes numbers. */
OWN_FRAME static Value parse_use_of(Parser *parser, size_t start, const Symbol *name) {
    Context *ctx = parser->ctx;
    sv_list parameters = name->formula->parameters;
    uint32_t base = parser->arguments.count;
    parse_arguments(parser, false);
    uint32_t count = parser->arguments.count - base;
    if (count != parameters.count)
        fail_at(ctx, start, SV_ERROR_SYNTAX, "%.60s takes %zu argument%s, not %u", name->name,
                parameters.count, parameters.count == 1 ? "" : "s", count);
    Expr **arguments = NEW_ARRAY(ctx, Expr *, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = value_number(ctx, parser->arguments.items[base + i]);
    parser->arguments.count = base;
    end_unsigned_type(parser, start);
    Expr *value = expr_substitute(ctx, name->formula->body, parameters.items, arguments, count);
    if (value->size > SV_MAX_EXPANDED && node_count_of(ctx, value) > SV_MAX_EXPANDED)
        fail_at(ctx, start, SV_ERROR_LIMIT, "this use of `%.60s` expands to more than %d different nodes",
                name->name, SV_MAX_EXPANDED);
    return value_of(value);
}

OWN_FRAME static Value parse_call(Parser *parser, size_t start, size_t name_length, const Type *type) {
    const Symbol *name = symbol_find(parser->ctx, parser->text + start, name_length);
    if (name && name->formula && !type)
        return parse_use_of(parser, start, name);
    const Function *function =
        function_named(parser->ctx, language_of(parser), parser->text, start, name_length);
    uint32_t base = parser->arguments.count;
    parser->calls_jax |= function_is_jax(function);
    parser->open_roundings += function_rounds(function);
    parse_arguments(parser, function_takes_pairs(function));
    parser->open_roundings -= function_rounds(function);
    return finish_call(parser, start, function, type, base);
}

/* ---- Names ---- */

OWN_FRAME static Value parse_element(Parser *parser, size_t start, size_t name_length) {
    Context *ctx = parser->ctx;
    Exprs index = {0};
    size_t outer_bracket = open_bracket(parser);
    while (parser->token.kind != TOKEN_CLOSE_INDEX) {
        VEC_PUSH(ctx, index, value_number(ctx, parse_from(parser, PRECEDENCE_CHOICE)));
        if (!accept(parser, TOKEN_COMMA))
            break;
    }
    close_bracket(parser, outer_bracket, "an operator, `,` or `]`");
    end_unsigned_type(parser, start);
    return value_of(
        parser->options.tensor(ctx, parser->text, start, name_length, &(sv_list){index.items, index.count}));
}

static void refuse_tensor(const Parser *parser, size_t start, size_t length) {
    if (parser->options.tensor)
        parser->options.tensor(parser->ctx, parser->text, start, length, NULL);
}

/* NULL, with nothing consumed, if no source starts here. For a tensor t, t.size(0) is refused: as a
 * name, it would be unrelated to that tensor's size. */
OWN_FRAME static Expr *parse_source(Parser *parser, size_t start, size_t root_length) {
    Source source = source_at(parser->text + start);
    if (source.mistake)
        fail_at(parser->ctx, start + source.length, SV_ERROR_SYNTAX, "%s", source.mistake);
    if (!source.length)
        return NULL;
    if (parser->token.kind == TOKEN_DOT)
        refuse_tensor(parser, start, root_length);
    stretch_token(parser, start, source.length);
    advance(parser);
    Expr *symbol = source_symbol(parser->ctx, parser->text + start, source);
    note_thread_id(parser, symbol, start);
    return symbol;
}

/* The type of static_cast<TYPE>(a) or TYPE(a); NULL for a function. */
OWN_FRAME static const Type *cast_named(sv_language language, const char *name, size_t length,
                                        const Type *template_argument) {
    bool is_template = is_one_of(name, length, "static_cast c10::convert") ||
                       (language == SV_HALIDE && is_word(name, length, "cast"));
    return is_template ? template_argument : type_at(language, name, &length);
}

/* At the bracket after a name such as tl.load or T.min, some of which take more than numbers. */
static Value parse_member_call(Parser *parser, size_t start, size_t length) {
    const char *name = parser->text + start;
    if (is_one_of(name, length, "tl.cast tl.full"))
        return parse_triton_cast(parser, start, is_word(name, length, "tl.full"));
    if (is_word(name, length, "tl.load"))
        return parse_load(parser, start);
    if (is_one_of(name, length, "tl.multiple_of tl.max_contiguous tl.max_constancy"))
        return parse_hint(parser);
    size_t module = tvm_module_length(name);
    const Type *type = module ? sized_type(name + module, length - module) : NULL;
    if (type || (module && is_one_of(name + module, length - module, "Cast cast")))
        return parse_tvm_cast(parser, start, type, name[module] == 'C');
    return parse_call(parser, start, length, NULL);
}

/* A function or a cast, whose name is `length` bytes long with its qualifiers. */
OWN_FRAME static Value parse_qualified(Parser *parser, size_t start, size_t length) {
    const char *name = parser->text + start;
    stretch_token(parser, start, length);
    advance(parser);
    const Type *type =
        is_cpp(parser) && parser->token.kind == TOKEN_LT ? parse_template_argument(parser) : NULL;
    if (parser->token.kind != TOKEN_OPEN)
        fail_at(parser->ctx, start, SV_ERROR_SYNTAX, "`%.*s` is not an integer", quoted_length(length), name);
    if (!is_cpp(parser))
        return parse_member_call(parser, start, length);
    const Type *cast = cast_named(language_of(parser), name, length, type);
    if (!cast)
        return parse_call(parser, start, length, type);
    return converted(parser, start, cast, parse_bracketed(parser));
}

/* Who has a constant of this name that is no integer; NULL for nobody. Taken for an integer, the pi of
 * floor(pi*n) would make the rounding vanish, but elsewhere `pi` and `E` are more likely the user's. */
static const char *owner_of_constant(const Parser *parser, const char *name, size_t length) {
    static const char not_finite[] = "int_oo oo zoo";
    static const char in_sympy[] = "pi E GoldenRatio TribonacciConstant EulerGamma Catalan nan inf";
    static const char in_cpp[] =
        "M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_E M_LN2 M_LN10 M_LOG2E M_LOG10E "
        "M_SQRT2 M_SQRT1_2 INFINITY HUGE_VAL HUGE_VALF HUGE_VALL NAN";
    if (is_one_of(name, length, not_finite))
        return "SymPy or PyTorch";
    if (is_cpp(parser))
        return is_one_of(name, length, in_cpp) ? "C++" : NULL;
    return parser->open_roundings && is_one_of(name, length, in_sympy) ? "SymPy" : NULL;
}

OWN_FRAME static void refuse_constant(const Parser *parser, size_t start, const Symbol *undeclared) {
    const char *owner = owner_of_constant(parser, undeclared->name, strlen(undeclared->name));
    if (owner)
        fail_at(parser->ctx, start, SV_ERROR_SYNTAX,
                "`%s` is a constant of %s that is not an integer; if it is a name of yours, declare it",
                undeclared->name, owner);
}

static bool is_cast_template(const Parser *parser, const char *name, size_t length) {
    return is_word(name, length, "static_cast") ||
           (language_of(parser) == SV_HALIDE && is_word(name, length, "cast") &&
            parser->token.kind == TOKEN_LT);
}

OWN_FRAME static bool is_at_new_axes(const Parser *parser) {
    return parser->token.kind == TOKEN_OPEN_INDEX && axes_at(parser->text + parser->token.offset).length;
}

/* A name with nothing after it that belongs to it. */
OWN_FRAME static Value plain_name(Parser *parser, size_t start, size_t length) {
    const char *name = parser->text + start;
    if (is_cpp(parser) && is_word(name, length, "INT64_MIN"))
        return value_of(expr_int(parser->ctx, num_from_int64(parser->ctx, INT64_MIN)));
    if (parser->locals.count && *local_named(parser, name, length))
        return value_of(*local_named(parser, name, length));
    refuse_tensor(parser, start, length);
    Expr *named = meaning_of(parser, name, length);
    if (named->kind == SV_SYMBOL && !named->symbol->declaration)
        refuse_constant(parser, start, named->symbol);
    return value_of(named);
}

OWN_FRAME static Value parse_name(Parser *parser) {
    size_t start = parser->token.offset;
    size_t length = parser->token.length;
    const char *name = parser->text + start;
    Expr *lane = parse_lane(parser);
    if (lane)
        return value_of(lane);
    advance(parser);
    TokenKind next = parser->token.kind;
    if (is_at_new_axes(parser))
        return plain_name(parser, start, length);
    if (next == TOKEN_DOT && library_call_length(name))
        return parse_qualified(parser, start, library_call_length(name));
    if (next == TOKEN_SCOPE || (next == TOKEN_DOT && is_module(name, length)))
        return parse_qualified(parser, start, qualified_length(name));
    if (is_cpp(parser) && (next == TOKEN_OPEN || is_cast_template(parser, name, length)))
        return parse_qualified(parser, start, length);
    if (next == TOKEN_OPEN)
        return parse_call(parser, start, length, NULL);
    Expr *source = next == TOKEN_DOT || next == TOKEN_OPEN_INDEX ? parse_source(parser, start, length) : NULL;
    if (source)
        return value_of(source);
    if (parser->options.tensor && next == TOKEN_OPEN_INDEX)
        return parse_element(parser, start, length);
    return plain_name(parser, start, length);
}

/* ---- Any operand ---- */

OWN_FRAME static Value parse_literal(Parser *parser) {
    Token token = parser->token;
    Site site = site_at(parser, token.offset);
    advance(parser);
    if (token.kind == TOKEN_NUMBER && token.unsigned_bits)
        note_unsigned_literal(&site, token.unsigned_bits);
    if (token.kind == TOKEN_NUMBER)
        return value_of(expr_int(parser->ctx, token.value));
    if (token.kind != TOKEN_FLOAT)
        return value_of(expr_bool(parser->ctx, token.kind == TOKEN_TRUE));
    return fraction_of_literal(&site, parser->text + token.offset, token.length);
}

static Value parse_primary(Parser *parser) {
    switch (parser->token.kind) {
    case TOKEN_NAME:
    case TOKEN_IF: return parse_name(parser);
    case TOKEN_OPEN: return is_at_c_cast(parser) ? parse_c_cast(parser) : parse_bracketed(parser);
    case TOKEN_NUMBER:
    case TOKEN_FLOAT:
    case TOKEN_TRUE:
    case TOKEN_FALSE: return parse_literal(parser);
    default: fail_expecting(parser, "an expression");
    }
}

Value parse_operand(Parser *parser) {
    Value operand = parse_primary(parser);
    while (parser->token.kind == TOKEN_DOT || is_at_new_axes(parser))
        operand = (parser->token.kind == TOKEN_DOT ? parse_method : parse_new_axes)(parser, operand);
    return operand;
}
