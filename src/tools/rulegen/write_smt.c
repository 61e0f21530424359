/* Writes what must be proved of each rule: wherever its left side is defined and its condition has been
 * shown, its right side is defined and equal. A rule's hints are lemmas, each proved from the same premises
 * before it is used. */
#include "core/text.h"
#include "syntax/smt.h"
#include "tools/rulegen/rule.h"

static bool is_among(const Exprs *exprs, const Expr *symbol) {
    for (uint32_t i = 0; i < exprs->count; i++)
        if (variable_of(exprs->items[i]) == symbol)
            return true;
    return false;
}

/* The prover shows each conjunct only where that conjunct is defined. */
static void assert_shown(SmtScript *script, Expr *condition) {
    for (uint32_t i = 0; condition->kind == SV_AND && i < condition->count; i++)
        assert_shown(script, condition->operands[i]);
    if (condition->kind != SV_AND) {
        SmtTerm term = smt_term(script, condition);
        smt_assert(script, format_string(script->ctx, "(=> %s %s)", term.defined, term.value));
    }
}

static SmtScript begin_with_premises(Context *ctx, Text *out, const Rule *rule, uint32_t hints_proved) {
    const char *label = hints_proved == rule->hints.count
                            ? rule->name
                            : format_string(ctx, "%s, hint %u", rule->name, hints_proved + 1);
    SmtScript script = smt_begin(ctx, out, label);
    Exprs variables = {0};
    expr_collect_symbols(ctx, rule->left, &variables);
    for (uint32_t i = 0; i < variables.count; i++)
        if (!is_among(&rule->totals, variables.items[i]))
            smt_declare_partial(&script, variables.items[i]);
    smt_assert(&script, smt_term(&script, rule->left).defined);
    if (rule->condition)
        assert_shown(&script, rule->condition);
    for (uint32_t i = 0; i < hints_proved; i++)
        smt_assert(&script, smt_holds(&script, rule->hints.items[i]));
    return script;
}

/* x // y == t is proved as "x - y*t lies where a remainder by y does", which defines the quotient. */
static Expr *obligation_of_hint(Context *ctx, Expr *hint) {
    if (hint->kind != SV_EQ || hint->operands[0]->kind != SV_FLOORDIV)
        return hint;
    Expr *x = hint->operands[0]->operands[0];
    Expr *y = hint->operands[0]->operands[1];
    Expr *zero = expr_int(ctx, NUM(0));
    Expr *rest = expr_sub(ctx, x, expr_binary(ctx, SV_MUL, y, hint->operands[1]));
    Expr *above =
        expr_binary(ctx, SV_AND, expr_binary(ctx, SV_LE, zero, rest), expr_binary(ctx, SV_LT, rest, y));
    Expr *below =
        expr_binary(ctx, SV_AND, expr_binary(ctx, SV_LT, y, rest), expr_binary(ctx, SV_LE, rest, zero));
    return expr_binary(ctx, SV_OR, above, below);
}

void write_smt(Context *ctx, Text *out, const Rules *rules, Place *place) {
    for (const Rule *rule = rules->items; rule && rule < rules->items + rules->count; rule++) {
        *place = (Place){rule->file, rule->line};
        for (uint32_t i = 0; i < rule->hints.count; i++) {
            if (!expr_is_condition(rule->hints.items[i]))
                fail(ctx, SV_ERROR_SYNTAX, "a hint must be a condition");
            SmtScript script = begin_with_premises(ctx, out, rule, i);
            smt_finish(&script, smt_holds(&script, obligation_of_hint(ctx, rule->hints.items[i])));
        }
        SmtScript script = begin_with_premises(ctx, out, rule, rule->hints.count);
        smt_finish(&script, smt_agrees(&script, rule->left, rule->right));
    }
}
