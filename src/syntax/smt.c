/* SMT-LIB's own `div` and `mod` round differently for a negative divisor, and solvers do poorly on them when
 * it is symbolic. So each division gets a fresh quotient and remainder, tied to its operands by Python's
 * definition. */
#include "syntax/smt.h"

#include <string.h>

#include "core/bits.h"
#include "core/lookup.h"
#include "core/text.h"
#include "core/walk.h"

#define FORMULA(script, ...) format_string((script)->ctx, __VA_ARGS__)

/* The second is written over the first. */
#define USUAL_LOGIC "QF_NIA"
#define WIDEST_LOGIC "ALL   "

static const char always[] = "true";

static SmtTerm *known_term(SmtScript *script, const Expr *expr) {
    return NOTE_FOR(script->ctx, &script->terms, expr, NULL, SmtTerm);
}

static SmtTerm remember(SmtScript *script, const Expr *expr, SmtTerm term) {
    return *known_term(script, expr) = term;
}

static const char *declare(SmtScript *script, const char *name, const char *sort) {
    text_format(script->ctx, script->out, "(declare-const %s %s)\n", name, sort);
    return name;
}

static const char *define(SmtScript *script, const char *sort, const char *formula) {
    if (formula[0] != '(')
        return formula;
    const char *name = FORMULA(script, "t%u", script->names++);
    text_format(script->ctx, script->out, "(define-fun %s () %s %s)\n", name, sort, formula);
    return name;
}

static const char *both(SmtScript *script, const char *a, const char *b) {
    if (a == always || b == always)
        return a == always ? b : a;
    return define(script, "Bool", FORMULA(script, "(and %s %s)", a, b));
}

/* The dot keeps a name apart from the solver's words and from ours. */
static const char *symbol_name(SmtScript *script, const Expr *symbol, const char *prefix) {
    return FORMULA(script, "|%s.%s|", prefix, symbol->symbol->name);
}

static const char *literal(SmtScript *script, Num value) {
    Text digits = {0};
    num_print(script->ctx, &digits, num_abs(script->ctx, value));
    return num_sign(value) < 0 ? FORMULA(script, "(- %s)", digits.items) : digits.items;
}

static SmtTerm division(SmtScript *script, Expr *expr) {
    Context *ctx = script->ctx;
    SmtTerm a = smt_term(script, expr->operands[0]);
    SmtTerm d = smt_term(script, expr->operands[1]);
    const char *q = declare(script, FORMULA(script, "q%u", script->names), "Int");
    const char *r = declare(script, FORMULA(script, "r%u", script->names++), "Int");
    smt_assert(script, FORMULA(script, "(= %s (+ (* %s %s) %s))", a.value, d.value, q, r));
    smt_assert(script, FORMULA(script, "(=> (> %s 0) (and (<= 0 %s) (< %s %s)))", d.value, r, r, d.value));
    smt_assert(script, FORMULA(script, "(=> (< %s 0) (and (< %s %s) (<= %s 0)))", d.value, d.value, r, r));
    bool is_nonzero = expr->operands[1]->kind == SV_INT && !expr_is_int(expr->operands[1], 0);
    const char *defined = both(script, both(script, a.defined, d.defined),
                               is_nonzero ? always : FORMULA(script, "(distinct %s 0)", d.value));
    bool is_quotient = expr->kind == SV_FLOORDIV;
    remember(script, expr_node(ctx, is_quotient ? SV_MOD : SV_FLOORDIV, expr->operands, 2),
             (SmtTerm){is_quotient ? r : q, defined});
    return (SmtTerm){is_quotient ? q : r, defined};
}

static SmtTerm power(SmtScript *script, const Expr *expr) {
    SmtTerm base = smt_term(script, expr->operands[0]);
    const char *result = "1";
    for (int64_t exponent = num_small_value(expr->operands[1]->value); exponent > 0; exponent /= 2) {
        if (exponent % 2)
            result = define(script, "Int", FORMULA(script, "(* %s %s)", result, base.value));
        if (exponent > 1)
            base.value = define(script, "Int", FORMULA(script, "(* %s %s)", base.value, base.value));
    }
    return (SmtTerm){result, base.defined};
}

static SmtTerm choice(SmtScript *script, const Expr *expr) {
    SmtTerm condition = smt_term(script, expr->operands[0]);
    SmtTerm then = smt_term(script, expr->operands[1]);
    SmtTerm otherwise = smt_term(script, expr->operands[2]);
    const char *arm =
        then.defined == always && otherwise.defined == always
            ? always
            : FORMULA(script, "(ite %s %s %s)", condition.value, then.defined, otherwise.defined);
    return (SmtTerm){FORMULA(script, "(ite %s %s %s)", condition.value, then.value, otherwise.value),
                     both(script, condition.defined, arm)};
}

static SmtTerm apply(SmtScript *script, sv_kind kind, const char *function, SmtTerm a, SmtTerm b) {
    const char *value = FORMULA(script, "(%s %s %s)", function, a.value, b.value);
    if (kind == SV_MIN || kind == SV_MAX)
        value = FORMULA(script, "(ite %s %s %s)", value, a.value, b.value);
    if (has_trait(kind, IS_LAZY) && b.defined != always)
        b.defined = FORMULA(script, "(%s %s %s)", kind == SV_AND ? "=>" : "or", a.value, b.defined);
    return (SmtTerm){define(script, has_trait(kind, IS_CONDITION) ? "Bool" : "Int", value),
                     both(script, a.defined, b.defined)};
}

/* By a function of SMT-LIB. */
static SmtTerm operation(SmtScript *script, const Expr *expr, const char *function) {
    SmtTerm term = smt_term(script, expr->operands[0]);
    if (expr->count == 1)
        term.value = FORMULA(script, "(%s %s)", function, term.value);
    for (uint32_t i = 1; i < expr->count; i++)
        term = apply(script, expr->kind, function, term, smt_term(script, expr->operands[i]));
    return term;
}

/* ---- Bits and tables ---- */

/* Writes the definition of a function that the script has not used yet. */
static void need_function(SmtScript *script, sv_kind kind, const char *definition) {
    if (!(script->functions & UINT64_C(1) << kind))
        text_format(script->ctx, script->out, "(define-fun-rec %s %s)\n", operators[kind].name, definition);
    script->functions |= UINT64_C(1) << kind;
    memcpy(script->out->items + script->logic_offset, WIDEST_LOGIC, strlen(WIDEST_LOGIC));
}

static const char *by_recursion(SmtScript *script, const Expr *expr, const char *definition) {
    const char *first = smt_term(script, expr->operands[0]).value;
    const char *second = expr->count > 1 ? smt_term(script, expr->operands[1]).value : "";
    need_function(script, expr->kind, definition);
    return FORMULA(script, "(%s %s %s)", operators[expr->kind].name, first, second);
}

static bool is_within(SmtScript *script, Expr *expr, Range limits, Num *most) {
    Range range = declared_interval(script->ctx, &script->intervals, expr);
    *most = range.hi;
    return range_is_within(range, limits);
}

/* Solvers do poorly on a recursive function, so an operand with few bits is taken apart. */
static const char *bit_and(SmtScript *script, const Expr *expr) {
    Context *ctx = script->ctx;
    bool swaps = expr->operands[0]->kind == SV_INT;
    Expr *a = expr->operands[swaps];
    Expr *b = expr->operands[!swaps];
    if (b->kind == SV_INT)
        return smt_term(script, and_in_digits(ctx, a, b, b->value)).value;
    Num most;
    Range word = {NUM(0), int64_interval(ctx).hi};
    if (is_within(script, a, word, &most) || is_within(script, b, word, &most))
        return smt_term(script, and_in_digits(ctx, a, b, num_all_ones(ctx, most))).value;
    return by_recursion(
        script, expr,
        "((a Int) (b Int)) Int (ite (or (= a 0) (= b (- 1))) a (ite (or (= b 0) (= a (- 1))) b "
        "(+ (ite (= (mod a 2) 0) 0 (mod b 2)) (* 2 (bit_and (div a 2) (div b 2))))))");
}

static const char *pow2(SmtScript *script, const Expr *expr) {
    enum { MOST_CASES = 128 };
    Num most;
    if (!is_within(script, expr->operands[0], (Range){NUM_MINUS_INFINITY, NUM(MOST_CASES)}, &most))
        return by_recursion(script, expr, "((k Int)) Int (ite (<= k 0) 1 (* 2 (pow2 (- k 1))))");
    const char *count = smt_term(script, expr->operands[0]).value;
    const char *value = "1";
    for (int k = 1; !num_less(most, NUM(k)); k++) {
        const char *power = literal(script, num_shift_left(script->ctx, NUM(1), NUM(k)));
        value = expr->operands[0]->kind == SV_INT
                    ? power
                    : FORMULA(script, "(ite (= %s %d) %s %s)", count, k, power, value);
    }
    return value;
}

/* Each value that is read is a constant of its own, tied to the others by the laws of its table. */
static SmtTerm lookup(SmtScript *script, Expr *expr, const char *defined) {
    Context *ctx = script->ctx;
    SmtTerm term = {declare(script, FORMULA(script, "e%u", script->names++), "Int"), defined};
    remember(script, expr, term);
    smt_assert(script, smt_term(script, law_of_lookup(ctx, expr)).value);
    for (uint32_t i = 0; i < script->lookups.count; i++)
        if (script->lookups.items[i]->operands[0] == expr->operands[0])
            smt_assert(script, smt_term(script, law_of_lookups(ctx, script->lookups.items[i], expr)).value);
    VEC_PUSH(ctx, script->lookups, expr);
    return term;
}

/* For an operator that evaluates all its operands. */
static const char *definedness(SmtScript *script, Expr *expr) {
    const char *defined = always;
    for (uint32_t i = expr->kind == SV_LOOKUP; i < expr->count; i++)
        defined = both(script, defined, smt_term(script, expr->operands[i]).defined);
    Expr *domain = domain_of(script->ctx, expr);
    return domain ? both(script, defined, smt_term(script, domain).value) : defined;
}

static Expr *reciprocal_by_powers(Context *ctx, const Expr *reciprocal) {
    Expr *d = expr_binary(ctx, SV_MAX, reciprocal->operands[0], expr_int(ctx, NUM(1)));
    Expr *excess = expr_sub(ctx, expr_unary(ctx, SV_NEXT_POW2, d), d);
    return expr_ceil_div(ctx, expr_binary(ctx, SV_SHIFT_LEFT, excess, reciprocal->operands[1]), d);
}

static SmtTerm on_bits_or_tables(SmtScript *script, Expr *expr) {
    const char *defined = definedness(script, expr);
    switch (expr->kind) {
    case SV_BIT_AND: return (SmtTerm){bit_and(script, expr), defined};
    case SV_EXP2: return (SmtTerm){pow2(script, expr), defined};
    case SV_LOG2:
        return (SmtTerm){by_recursion(script, expr, "((a Int)) Int (ite (<= a 1) 0 (+ 1 (log2 (div a 2))))"),
                         defined};
    case SV_NEXT_POW2:
        return (SmtTerm){
            by_recursion(script, expr, "((a Int)) Int (ite (<= a 1) 1 (* 2 (next_pow2 (div (+ a 1) 2))))"),
            defined};
    case SV_RECIPROCAL:
        return (SmtTerm){smt_term(script, reciprocal_by_powers(script->ctx, expr)).value, defined};
    case SV_LOOKUP: return lookup(script, expr, defined);
    default: return (SmtTerm){smt_term(script, in_and_and_pow2(script->ctx, expr)).value, defined};
    }
}

/* ---- Any term ---- */

static SmtTerm new_term(SmtScript *script, Expr *expr) {
    switch ((sv_kind)expr->kind) {
    case SV_INT: return (SmtTerm){literal(script, expr->value), always};
    case SV_SYMBOL: return (SmtTerm){declare(script, symbol_name(script, expr, "v"), "Int"), always};
    case SV_TRUE:
    case SV_FALSE: return (SmtTerm){operators[expr->kind].name, always};
    case SV_FLOORDIV:
    case SV_MOD: return division(script, expr);
    case SV_POW: return power(script, expr);
    case SV_WHERE: return choice(script, expr);
    case SV_ADD: return operation(script, expr, "+");
    case SV_MUL: return operation(script, expr, "*");
    case SV_NEG: return operation(script, expr, "-");
    case SV_EQ: return operation(script, expr, "=");
    case SV_NE: return operation(script, expr, "distinct");
    case SV_LT: return operation(script, expr, "<");
    case SV_GT: return operation(script, expr, ">");
    case SV_MIN:
    case SV_LE: return operation(script, expr, "<=");
    case SV_MAX:
    case SV_GE: return operation(script, expr, ">=");
    case SV_ABS:
    case SV_AND:
    case SV_OR:
    case SV_NOT: return operation(script, expr, operators[expr->kind].name);
    case SV_BIT_AND:
    case SV_BIT_OR:
    case SV_BIT_XOR:
    case SV_BIT_NOT:
    case SV_SHIFT_LEFT:
    case SV_SHIFT_RIGHT:
    case SV_EXP2:
    case SV_LOG2:
    case SV_NEXT_POW2:
    case SV_RECIPROCAL:
    case SV_LOOKUP: return on_bits_or_tables(script, expr);
    }
    __builtin_unreachable();
}

SmtTerm smt_term(SmtScript *script, Expr *expr) {
    if (known_term(script, expr)->value)
        return *known_term(script, expr);
    SmtTerm term = new_term(script, expr);
    if (expr->count > 0)
        term.value = define(script, expr_is_condition(expr) ? "Bool" : "Int", term.value);
    term.defined = define(script, "Bool", term.defined);
    return remember(script, expr, term);
}

void smt_declare_partial(SmtScript *script, Expr *symbol) {
    const char *value = declare(script, symbol_name(script, symbol, "v"), "Int");
    remember(script, symbol,
             (SmtTerm){value, declare(script, symbol_name(script, symbol, "defined"), "Bool")});
}

SmtScript smt_begin(Context *ctx, Text *out, const char *label) {
    text_add(ctx, out, "(set-logic ");
    uint32_t logic_offset = out->count;
    text_add(ctx, out, USUAL_LOGIC ")\n(echo \"");
    for (; *label; label++) {
        bool is_plain = *label >= ' ' && *label <= '~' && *label != '"' && *label != '\\';
        text_add_span(ctx, out, is_plain ? label : "?", 1);
    }
    text_add(ctx, out, "\")\n");
    return (SmtScript){.ctx = ctx, .out = out, .logic_offset = logic_offset};
}

void smt_assert(SmtScript *script, const char *formula) {
    if (formula != always)
        text_format(script->ctx, script->out, "(assert %s)\n", formula);
}

const char *smt_holds(SmtScript *script, Expr *condition) {
    SmtTerm term = smt_term(script, condition);
    return both(script, term.defined, term.value);
}

const char *smt_agrees(SmtScript *script, Expr *query, Expr *answer) {
    const char *expected = smt_term(script, query).value;
    SmtTerm term = smt_term(script, answer);
    return both(script, term.defined, FORMULA(script, "(= %s %s)", expected, term.value));
}

void smt_finish(SmtScript *script, const char *claim) {
    text_format(script->ctx, script->out, "(assert (not %s))\n(check-sat)\n(reset)\n", claim);
}
