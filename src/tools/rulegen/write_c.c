/* Writes one C function for each rule, and one for each group that tries its rules in order.
 * Each way to match opens a loop, and each test that fails continues the innermost one. */
#include <string.h>

#include "core/text.h"
#include "syntax/print.h"
#include "tools/rulegen/rule.h"

typedef struct {
    const Expr *expr;
    const char *name;
} Value;

typedef struct {
    Context *ctx;
    Text *out;
    const Rule *rule;
    VEC(Value) values; /* the expressions that C variables hold */
    int open_loops, names_used;
} Writer;

#define LINE(w, ...)                                                                                         \
    (text_format((w)->ctx, (w)->out, "%*s", 4 * (w)->open_loops + 4, ""),                                    \
     text_format((w)->ctx, (w)->out, __VA_ARGS__), text_add((w)->ctx, (w)->out, "\n"))
#define OPEN_LOOP(w, ...) (LINE(w, __VA_ARGS__), (w)->open_loops++)
#define CODE(w, ...) format_string((w)->ctx, __VA_ARGS__)

static const char *value_of(Writer *w, Expr *expr);

static _Noreturn void reject(const Writer *w, const char *why, const Expr *expr) {
    fail(w->ctx, SV_ERROR_SYNTAX, "%s: %s", why, expr_string(w->ctx, expr));
}

static const char *known_value(const Writer *w, const Expr *expr) {
    for (uint32_t i = 0; i < w->values.count; i++)
        if (w->values.items[i].expr == expr)
            return w->values.items[i].name;
    return NULL;
}

static const char *temporary(Writer *w, const char *code) {
    const char *name = CODE(w, "t%d", w->names_used++);
    LINE(w, "Poly *%s = %s;", name, code);
    return name;
}

static const char *remember(Writer *w, const Expr *expr, const char *name) {
    VEC_PUSH(w->ctx, w->values, {expr, name});
    return name;
}

static void require(Writer *w, const char *test) {
    LINE(w, "if (!(%s)) continue;", test);
}

static long small_int(const Writer *w, const Expr *expr) {
    if (num_bit_length(expr->value) > 31)
        reject(w, "the number is too large for a rule", expr);
    return (long)num_small_value(expr->value);
}

/* ---- Left sides ---- */

static const char *atom_kind_of(Expr *pattern) {
    bool against_zero = expr_is_comparison(pattern) && expr_is_int(pattern->operands[1], 0);
    switch (pattern->kind) {
    case SV_FLOORDIV: return "ATOM_DIV";
    case SV_MOD: return "ATOM_MOD";
    case SV_MIN: return pattern->count == 2 ? "ATOM_MIN" : NULL;
    case SV_WHERE: return "ATOM_WHERE";
    case SV_GE: return against_zero ? "ATOM_GE" : NULL;
    case SV_EQ: return against_zero ? "ATOM_EQ" : NULL;
    default: return NULL;
    }
}

static void match(Writer *w, Expr *pattern, const char *subject);

static void match_operands(Writer *w, Expr *pattern, const char *atom) {
    int order = w->names_used++;
    if (pattern->kind == SV_MIN)
        OPEN_LOOP(w, "for (uint32_t order%d = 0; order%d < 2; order%d++) {", order, order, order);
    for (uint32_t i = 0; i < (expr_is_comparison(pattern) ? 1 : pattern->count); i++)
        match(w, pattern->operands[i],
              pattern->kind == SV_MIN ? CODE(w, "operand(%s, order%d ^ %u)", atom, order, i)
                                      : CODE(w, "operand(%s, %u)", atom, i));
}

/* ATOM, ATOM + rest, rest - ATOM or cofactor*ATOM + rest */
static void match_term(Writer *w, Expr *pattern, const char *subject) {
    Expr *term = pattern;
    Expr *rest = NULL;
    Expr *cofactor = NULL;
    const char *shape = "SHAPE_ALONE";
    if (pattern->kind == SV_ADD && pattern->count == 2) {
        bool rest_first = variable_of(pattern->operands[0]) != NULL;
        term = pattern->operands[rest_first];
        rest = pattern->operands[!rest_first];
        shape = "SHAPE_ADDED";
        if (term->kind == SV_NEG) {
            shape = "SHAPE_SUBTRACTED";
            term = term->operands[0];
        } else if (term->kind == SV_MUL && term->count == 2) {
            shape = "SHAPE_SCALED";
            cofactor = term->operands[0];
            term = term->operands[1];
        }
    }
    if (!atom_kind_of(term))
        reject(w, "not a pattern", pattern);
    int id = w->names_used++;
    OPEN_LOOP(w, "for (Match m%d = {0}; next_match(ctx, %s, %s, %s, &m%d);) {", id, subject,
              atom_kind_of(term), shape, id);
    match_operands(w, term, CODE(w, "m%d.atom", id));
    if (!w->rule->group.is_raw)
        remember(w, term, CODE(w, "poly_of(ctx, m%d.atom)", id));
    if (cofactor)
        match(w, cofactor, CODE(w, "match_cofactor(ctx, &m%d)", id));
    if (rest)
        match(w, rest, CODE(w, "match_rest(ctx, &m%d)", id));
}

static void match(Writer *w, Expr *pattern, const char *subject) {
    Expr *variable = variable_of(pattern);
    if (pattern->kind == SV_INT)
        require(w, CODE(w, "poly_is(%s, %ld)", subject, small_int(w, pattern)));
    else if (!variable)
        match_term(w, pattern, subject);
    else if (known_value(w, variable))
        require(w, CODE(w, "%s == %s", subject, known_value(w, variable)));
    else
        remember(w, variable, subject); /* computed where it is first used */
}

/* ---- Values ---- */

/* sum + sign*term, where `sum` may be NULL for 0; a constant is left in `*constant`. */
static const char *add_term(Writer *w, const char *sum, Expr *term, long sign, long *constant) {
    if (term->kind == SV_INT) {
        *constant += sign * small_int(w, term);
        return sum;
    }
    if (term->kind == SV_NEG)
        return add_term(w, sum, term->operands[0], -sign, constant);
    if (term->kind == SV_MUL && term->count == 2 && !known_value(w, term)) {
        const char *left = value_of(w, term->operands[0]);
        const char *right = value_of(w, term->operands[1]);
        return temporary(w, CODE(w, "poly_add_product(ctx, %s, NUM(%ld), %s, %s)",
                                 sum ? sum : "engine_of(ctx)->zero", sign, left, right));
    }
    const char *value = value_of(w, term);
    if (!sum)
        return sign > 0 ? value : temporary(w, CODE(w, "poly_neg(ctx, %s)", value));
    return temporary(w, CODE(w, "poly_%s(ctx, %s, %s)", sign > 0 ? "add" : "sub", sum, value));
}

static const char *shifted(Writer *w, const char *sum, long constant) {
    sum = sum ? sum : "engine_of(ctx)->zero";
    return constant ? temporary(w, CODE(w, "poly_shift(ctx, %s, NUM(%ld))", sum, constant)) : sum;
}

static const char *sum_of(Writer *w, Expr *expr) {
    const char *sum = NULL;
    long constant = 0;
    for (uint32_t i = 0; i < expr->count; i++)
        sum = add_term(w, sum, expr->operands[i], expr->kind == SV_NEG ? -1 : 1, &constant);
    return shifted(w, sum, constant);
}

/* Turns an inequality into result + *constant >= 0, and an equality into result + *constant == 0. */
static const char *difference_of(Writer *w, Expr *comparison, long *constant) {
    bool falls = comparison->kind == SV_LT || comparison->kind == SV_LE;
    *constant = comparison->kind == SV_LT || comparison->kind == SV_GT ? -1 : 0;
    const char *greater = add_term(w, NULL, comparison->operands[falls], 1, constant);
    return shifted(w, add_term(w, greater, comparison->operands[!falls], -1, constant), 0);
}

static const char *comparison_of(Writer *w, Expr *expr, bool is_raw) {
    long constant;
    const char *difference = difference_of(w, expr, &constant);
    const char *kind = expr->kind == SV_NE ? "ATOM_NE" : "ATOM_GE";
    return CODE(w, "%s(ctx, %s, %s)", is_raw ? "poly_compare" : "build_comparison",
                expr->kind == SV_EQ ? "ATOM_EQ" : kind, shifted(w, difference, constant));
}

static const char *operation_of(Writer *w, Expr *expr, bool is_raw) {
    static const char *const builders[KIND_LIMIT] = {
        [SV_MUL] = "poly_mul",  [SV_FLOORDIV] = "build_div", [SV_MOD] = "build_mod",
        [SV_MIN] = "build_min", [SV_MAX] = "build_max",      [SV_WHERE] = "build_where",
        [SV_AND] = "build_and", [SV_OR] = "build_or",        [SV_NOT] = "poly_not"};
    if (!builders[expr->kind] || (is_raw && !expr_is_division(expr) && expr->kind != SV_MUL))
        reject(w, "not supported here", expr);
    const char *value = value_of(w, expr->operands[0]);
    if (expr->kind == SV_NOT)
        return CODE(w, "poly_not(ctx, %s)", value);
    if (expr->kind == SV_WHERE) {
        const char *then = value_of(w, expr->operands[1]);
        return CODE(w, "build_where(ctx, %s, %s, %s)", value, then, value_of(w, expr->operands[2]));
    }
    for (uint32_t i = 1; i < expr->count; i++) {
        const char *next = value_of(w, expr->operands[i]);
        value = is_raw && expr_is_division(expr)
                    ? CODE(w, "poly_of(ctx, atom_binary(ctx, %s, %s, %s))", atom_kind_of(expr), value, next)
                    : CODE(w, "%s(ctx, %s, %s)", builders[expr->kind], value, next);
    }
    return value;
}

static const char *value_of(Writer *w, Expr *expr) {
    expr = variable_of(expr) ? variable_of(expr) : expr;
    for (Value *value = w->values.items; value && value < w->values.items + w->values.count; value++) {
        if (value->expr == expr) {
            if (strchr(value->name, '('))
                value->name = temporary(w, value->name);
            return value->name;
        }
    }
    if (expr->kind == SV_SYMBOL)
        reject(w, "neither the left side nor the binder gives a value to", expr);
    if (expr->kind == SV_INT)
        return shifted(w, NULL, small_int(w, expr));
    if (expr->kind == SV_ADD || expr->kind == SV_NEG)
        return remember(w, expr, sum_of(w, expr));
    bool is_raw = w->rule->group.is_raw;
    const char *code =
        expr_is_comparison(expr) ? comparison_of(w, expr, is_raw) : operation_of(w, expr, is_raw);
    return remember(w, expr, temporary(w, code));
}

/* ---- Conditions ---- */

static void check(Writer *w, Expr *condition) {
    if (condition->kind == SV_AND) {
        for (uint32_t i = 0; i < condition->count; i++)
            check(w, condition->operands[i]);
    } else if (condition->kind == SV_OR && condition->count == 2 &&
               expr_is_comparison(condition->operands[1])) {
        const char *excuse = value_of(w, condition->operands[0]);
        require(w,
                CODE(w, "holds_unless(ctx, %s, %s)", excuse, comparison_of(w, condition->operands[1], true)));
    } else if (condition->kind == SV_EQ || condition->kind == SV_NE) {
        const char *left = value_of(w, condition->operands[0]);
        const char *right = value_of(w, condition->operands[1]);
        require(w, CODE(w, "shows_%s(ctx, poly_sub(ctx, %s, %s), FEW_GOALS)",
                        condition->kind == SV_EQ ? "zero" : "nonzero", left, right));
    } else if (expr_is_comparison(condition)) {
        bool falls = condition->kind == SV_LT || condition->kind == SV_LE;
        const char *greater = value_of(w, condition->operands[falls]);
        const char *lesser = value_of(w, condition->operands[!falls]);
        require(w, CODE(w, "shows_gap(ctx, %s, %s, NUM(%d), FEW_GOALS)", greater, lesser,
                        condition->kind == SV_LT || condition->kind == SV_GT));
    } else {
        reject(w, "not supported as a condition", condition);
    }
}

/* ---- Rules and groups ---- */

static void call_binder(Writer *w) {
    const Rule *rule = w->rule;
    Text call = {0};
    text_format(w->ctx, &call, "propose_%s(ctx%s", rule->binder, rule->binder_repeats ? ", &cursor" : "");
    for (uint32_t i = 0; i < rule->binder_arguments.count; i++)
        text_format(w->ctx, &call, ", %s", value_of(w, rule->binder_arguments.items[i]));
    for (uint32_t i = 0; i < rule->witnesses.count; i++) {
        Expr *witness = rule->witnesses.items[i];
        if (witness->kind != SV_SYMBOL || known_value(w, witness))
            reject(w, "a witness must be a new name", witness);
        text_format(w->ctx, &call, ", &%s", remember(w, witness, temporary(w, "NULL")));
    }
    if (rule->binder_repeats)
        OPEN_LOOP(w, "for (Cursor cursor = {0}; has_fuel(ctx) && %s); cursor.index++) {", call.items);
    else
        require(w, CODE(w, "%s)", call.items));
}

static const char *subject_type(const Rule *rule) {
    return atom_kind_of(rule->left) ? "Atom" : "Poly";
}

static void write_rule(Context *ctx, Text *out, const Rule *rule) {
    Writer writer = {.ctx = ctx, .out = out, .rule = rule};
    Writer *w = &writer;
    text_format(ctx, out,
                "\n/* %s:%d */\nstatic Poly *rule_%s(Context *ctx, %s *subject, Chooser *chooser) {\n",
                rule->file, rule->line, rule->name, subject_type(rule));
    OPEN_LOOP(w, "for (bool first = true; first; first = false) {");
    if (atom_kind_of(rule->left))
        match_operands(w, rule->left, "subject");
    else
        match(w, rule->left, remember(w, expr_symbol(ctx, "sum", strlen("sum")), "subject"));
    for (uint32_t i = 0; i < rule->totals.count; i++)
        require(w, CODE(w, "poly_is_total(%s)", value_of(w, rule->totals.items[i])));
    if (rule->binder)
        call_binder(w);
    if (rule->condition)
        check(w, rule->condition);
    const char *result = value_of(w, rule->right);
    LINE(w, "if (rule_applies(ctx, \"%s\", %s, chooser, %s)) return %s;", rule->name,
         atom_kind_of(rule->left) ? "subject, NULL" : "NULL, subject", result, result);
    while (w->open_loops-- > 0)
        LINE(w, "}");
    text_add(ctx, out, "    return NULL;\n}\n");
}

static bool in_same_group(const Rule *a, const Rule *b) {
    return strcmp(a->group.name, b->group.name) == 0;
}

static void write_group(Context *ctx, Text *out, const Rule *first, const Rule *end) {
    text_format(ctx, out,
                "\nPoly *rules_%s(Context *ctx, %s *subject, Chooser *chooser) {\n    Poly *result;\n",
                first->group.name, subject_type(first));
    for (const Rule *rule = first; rule < end; rule++) {
        if (!in_same_group(rule, first))
            continue;
        const char *kind = atom_kind_of(rule->left);
        text_format(ctx, out, "    if (%s(result = rule_%s(ctx, subject, chooser))) return result;\n",
                    kind ? format_string(ctx, "subject->kind == %s && ", kind) : "", rule->name);
    }
    text_add(ctx, out, "    return NULL;\n}\n");
}

void write_c(Context *ctx, Text *out, const Rules *rules, Place *place) {
    text_add(ctx, out,
             "/* Generated by rulegen from the files in rules/. */\n#include \"engine/rewrite/rules.h\"\n");
    for (uint32_t i = 0; i < rules->count; i++) {
        *place = (Place){rules->items[i].file, rules->items[i].line};
        write_rule(ctx, out, &rules->items[i]);
    }
    for (uint32_t i = 0; i < rules->count; i++) {
        uint32_t first = 0;
        while (!in_same_group(&rules->items[first], &rules->items[i]))
            first++;
        if (first == i)
            write_group(ctx, out, &rules->items[i], rules->items + rules->count);
    }
}
