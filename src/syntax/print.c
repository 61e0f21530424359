/* The text is Python with the same value. Besides the brackets that Python needs, it has those that spare a
 * reader the precedence table: (2*x) // 3, (-x) // 2, 3*(x // 2), not (a < b). */
#include "syntax/print.h"

#include <string.h>

#include "core/text.h"
#include "core/walk.h"

typedef struct {
    Context *ctx;
    Text *text;
    const Form *dialect; /* may be NULL */
    Table *names;        /* NULL unless some parts have one */
} Printer;

typedef struct {
    const char *text;
    bool is_defined;
} Name;

static void print(const Printer *printer, const Expr *expr);

static void put(const Printer *printer, const char *string) {
    text_add(printer->ctx, printer->text, string);
}

static Form form_of(const Printer *printer, const Expr *expr) {
    if (printer->dialect && printer->dialect[expr->kind].spelling)
        return printer->dialect[expr->kind];
    return (Form){operators[expr->kind].spelling, operators[expr->kind].precedence};
}

static bool is_negative_int(const Expr *expr) {
    return expr->kind == SV_INT && num_sign(expr->value) < 0;
}

static bool is_negation(const Expr *expr) {
    return expr->kind == SV_NEG || is_negative_int(expr);
}

static bool starts_with_minus(const Expr *expr) {
    return is_negation(expr->kind == SV_MUL ? expr->operands[0] : expr);
}

static Name *name_of(const Printer *printer, const Expr *expr) {
    Name *name = printer->names ? NOTE_FOR(printer->ctx, printer->names, expr, NULL, Name) : NULL;
    return name && name->text ? name : NULL;
}

static Precedence precedence_of(const Printer *printer, const Expr *expr) {
    if (name_of(printer, expr))
        return PRECEDENCE_ATOM;
    return is_negative_int(expr) ? PRECEDENCE_SIGN : form_of(printer, expr).precedence;
}

/* In brackets unless it binds at least as tightly as `loosest`. */
static void print_operand(const Printer *printer, const Expr *operand, Precedence loosest) {
    bool is_bracketed = precedence_of(printer, operand) < loosest;
    if (is_bracketed)
        put(printer, "(");
    print(printer, operand);
    if (is_bracketed)
        put(printer, ")");
}

/* The operands but the first, each after the operator. */
static void print_rest(const Printer *printer, const Expr *expr, Precedence loosest) {
    for (uint32_t i = 1; i < expr->count; i++) {
        put(printer, form_of(printer, expr).spelling);
        print_operand(printer, expr->operands[i], loosest);
    }
}

static void print_infix(const Printer *printer, const Expr *expr, Precedence first, Precedence rest) {
    print_operand(printer, expr->operands[0], first);
    print_rest(printer, expr, rest);
}

/* Whether a + c may be written a - |c|: the least number of a word has no negation in it. */
static bool is_subtracted_literal(const Expr *term) {
    int64_t value = 0;
    return is_negative_int(term) &&
           !(num_to_int64(term->value, &value) && (value == INT32_MIN || value == INT64_MIN));
}

/* A term after the first, with its sign. For the same reason, a + (-2)*b is not written a - 2*b. */
static void print_later_term(const Printer *printer, const Expr *term) {
    if (is_subtracted_literal(term)) {
        put(printer, " - ");
        num_print(printer->ctx, printer->text, num_neg(printer->ctx, term->value));
        return;
    }
    const Expr *magnitude = term->kind == SV_NEG ? term->operands[0] : term;
    put(printer, term->kind == SV_NEG ? " - " : " + ");
    print_operand(printer, magnitude, starts_with_minus(magnitude) ? PRECEDENCE_ATOM : PRECEDENCE_PRODUCT);
}

static void print_sum(const Printer *printer, const Expr *sum) {
    print_operand(printer, sum->operands[0], PRECEDENCE_PRODUCT);
    for (uint32_t i = 1; i < sum->count; i++)
        print_later_term(printer, sum->operands[i]);
}

static void print_division(const Printer *printer, const Expr *division) {
    bool is_chain = expr_is_division(division->operands[0]);
    print_infix(printer, division, is_chain ? PRECEDENCE_PRODUCT : PRECEDENCE_POWER, PRECEDENCE_POWER);
}

static void print_prefix(const Printer *printer, const Expr *expr) {
    put(printer, form_of(printer, expr).spelling);
    print_operand(printer, expr->operands[0], PRECEDENCE_POWER);
}

static void print_call(const Printer *printer, const Expr *call) {
    put(printer, form_of(printer, call).spelling);
    for (uint32_t i = 0; i < call->count; i++) {
        put(printer, i ? ", " : "(");
        print(printer, call->operands[i]);
    }
    put(printer, ")");
}

/* Spelled `&` and `|`, these bind tighter than the comparisons that they join. */
static void print_connective(const Printer *printer, const Expr *expr) {
    bool is_bitwise = precedence_of(printer, expr) > PRECEDENCE_COMPARISON;
    Precedence loosest = is_bitwise ? PRECEDENCE_ATOM : PRECEDENCE_NOT;
    print_infix(printer, expr, loosest, loosest);
}

static void print_pattern(const Printer *printer, const Expr *expr, const char *pattern) {
    for (const char *slot; (slot = strpbrk(pattern, PATTERN_SLOTS)); pattern = slot + 2) {
        text_add_span(printer->ctx, printer->text, pattern, (size_t)(slot - pattern));
        Precedence loosest = *slot == '$'   ? PRECEDENCE_POWER
                             : *slot == '#' ? PRECEDENCE_SUM
                                            : PRECEDENCE_NONE;
        print_operand(printer, expr->operands[slot[1] - '0'], loosest);
    }
    put(printer, pattern);
}

static void print_operation(const Printer *printer, const Expr *expr) {
    if (expr->kind == SV_ADD)
        print_sum(printer, expr);
    else if (expr->kind == SV_MUL)
        print_infix(printer, expr, PRECEDENCE_SIGN, PRECEDENCE_POWER);
    else if (expr_is_division(expr))
        print_division(printer, expr);
    else if (has_trait(expr->kind, TAKES_CONDITIONS))
        print_connective(printer, expr);
    else if (expr_is_comparison(expr))
        print_infix(printer, expr, PRECEDENCE_SUM, PRECEDENCE_SUM);
    else if (has_trait(expr->kind, IS_BITWISE | IS_SHIFT))
        print_infix(printer, expr, PRECEDENCE_SIGN, PRECEDENCE_SIGN);
    else
        print_infix(printer, expr, PRECEDENCE_ATOM, PRECEDENCE_ATOM);
}

static void print_node(const Printer *printer, const Expr *expr) {
    if ((printer->dialect || expr->kind == SV_LOOKUP) &&
        strpbrk(form_of(printer, expr).spelling, PATTERN_SLOTS)) {
        print_pattern(printer, expr, form_of(printer, expr).spelling);
        return;
    }
    if (expr->kind == SV_INT)
        num_print(printer->ctx, printer->text, expr->value);
    else if (expr->count == 0)
        put(printer, expr->kind == SV_SYMBOL ? expr->symbol->name : form_of(printer, expr).spelling);
    else if (operators[expr->kind].precedence == PRECEDENCE_ATOM)
        print_call(printer, expr);
    else if (expr->count == 1)
        print_prefix(printer, expr);
    else
        print_operation(printer, expr);
}

static void print(const Printer *printer, const Expr *expr) {
    Name *name = name_of(printer, expr);
    if (!name) {
        print_node(printer, expr);
    } else if (name->is_defined) {
        put(printer, name->text);
    } else {
        name->is_defined = true;
        text_format(printer->ctx, printer->text, "(%s := ", name->text);
        print_node(printer, expr);
        put(printer, ")");
    }
}

void print_in_dialect(Context *ctx, Text *text, const Expr *expr, const Form *dialect) {
    if (expr->size > SV_MAX_PRINTED)
        fail(ctx, SV_ERROR_LIMIT, "written out, the expression has more than %d nodes", SV_MAX_PRINTED);
    print(&(Printer){ctx, text, dialect, NULL}, expr);
}

/* A `t`, and underscores until no symbol of `expr` starts so. */
static const char *prefix_of_names(Context *ctx, Expr *expr) {
    Exprs symbols = {0};
    size_t length = 1;
    expr_collect_symbols(ctx, expr, &symbols);
    for (uint32_t i = 0; i < symbols.count; i++) {
        const char *name = symbols.items[i]->symbol->name;
        size_t taken = *name == 't' ? 2 + strspn(name + 1, "_") : 0;
        length = taken > length ? taken : length;
    }
    char *prefix = memset(arena_zeroed(ctx, length + 1), '_', length);
    *prefix = 't';
    return prefix;
}

void print_expr(Context *ctx, Text *text, const Expr *expr) {
    Exprs parts = parts_to_name(ctx, (Expr *)expr, &(Naming){0});
    const char *prefix = parts.count ? prefix_of_names(ctx, (Expr *)expr) : NULL;
    Table names = {0};
    for (uint32_t i = 0; i < parts.count; i++)
        NOTE_FOR(ctx, &names, parts.items[i], NULL, Name)->text = format_string(ctx, "%s%u", prefix, i);
    print(&(Printer){ctx, text, NULL, parts.count ? &names : NULL}, expr);
}

const char *expr_string(Context *ctx, const Expr *expr) {
    Text text = {0};
    print_expr(ctx, &text, expr);
    return text.items;
}
