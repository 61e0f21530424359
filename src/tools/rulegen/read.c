/* Splits each line of a rule file into its clauses, and reads those with the library's own parser. */
#define _POSIX_C_SOURCE                                                                                      \
    200809L // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for getdelim
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "syntax/parse.h"
#include "tools/rulegen/rule.h"

static Expr *rule_variable(Context *ctx, const char *name, size_t length) {
    Expr *symbol = expr_symbol(ctx, name, length);
    return isupper((unsigned char)name[0]) ? expr_binary(ctx, SV_NE, symbol, expr_int(ctx, NUM(0))) : symbol;
}

static const ParseOptions rule_syntax = {.name = rule_variable};

Expr *variable_of(Expr *expr) {
    if (expr->kind == SV_NE && expr->operands[0]->kind == SV_SYMBOL &&
        isupper((unsigned char)expr->operands[0]->symbol->name[0]))
        return expr->operands[0];
    return expr->kind == SV_SYMBOL ? expr : NULL;
}

/* Ends `text` before `separator`, and returns what follows it; NULL if there is none. */
static char *cut(char *text, const char *separator) {
    char *found = strstr(text, separator);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(separator);
}

static char *cut_required(Context *ctx, char *text, const char *separator) {
    char *rest = cut(text, separator);
    if (!rest)
        fail(ctx, SV_ERROR_SYNTAX, "expected `%s`", separator);
    return rest;
}

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static const char *checked_name(Context *ctx, char *text) {
    text = trimmed(text);
    if (!is_symbol_name(text))
        fail(ctx, SV_ERROR_SYNTAX, "`%s` is not a name", text);
    return text;
}

/* [WITNESS, ... =] BINDER(ARGUMENT, ...) */
static void read_binder(Context *ctx, char *text, Rule *rule) {
    char *call = cut(text, "=");
    if (call)
        parse_list(ctx, text, &rule_syntax, &rule->witnesses);
    call = trimmed(call ? call : text);
    char *arguments = cut_required(ctx, call, "(");
    char *close = strrchr(arguments, ')');
    if (!close || close[1])
        fail(ctx, SV_ERROR_SYNTAX, "expected the binder's call to end with ')'");
    *close = '\0';
    rule->binder = checked_name(ctx, call);
    parse_list(ctx, arguments, &rule_syntax, &rule->binder_arguments);
}

static void read_rule(Context *ctx, char *line, Rule *rule) {
    char *left = cut_required(ctx, line, ":");
    char *right = cut_required(ctx, left, "=>");
    char *hints = cut(right, " hint ");
    char *totals = cut(right, " total ");
    char *repeated = cut(right, " for ");
    char *binder = repeated ? repeated : cut(right, " with ");
    char *condition = cut(right, " if ");
    rule->name = checked_name(ctx, line);
    rule->left = parse_expr(ctx, left, &rule_syntax);
    rule->right = parse_expr(ctx, right, &rule_syntax);
    rule->condition = condition ? parse_expr(ctx, condition, &rule_syntax) : NULL;
    rule->binder_repeats = repeated != NULL;
    if (binder)
        read_binder(ctx, binder, rule);
    if (totals)
        parse_list(ctx, totals, &rule_syntax, &rule->totals);
    if (hints)
        parse_list(ctx, hints, &rule_syntax, &rule->hints);
    if (expr_is_condition(rule->left) != expr_is_condition(rule->right))
        fail(ctx, SV_ERROR_SYNTAX, "one side is a condition and the other a number");
    if (rule->condition && !expr_is_condition(rule->condition))
        fail(ctx, SV_ERROR_SYNTAX, "expected a condition after 'if'");
}

static char *read_file(Context *ctx, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(ctx, SV_ERROR_ARGUMENT, "cannot open the file");
    char *bytes = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&bytes, &capacity, '\0', file);
    bool is_text = length <= 0 || bytes[length - 1] != '\0';
    char *text = arena_string(ctx, length > 0 ? bytes : "", length > 0 ? (size_t)length : 0);
    free(bytes);
    (void)fclose(file);
    if (!is_text)
        fail(ctx, SV_ERROR_SYNTAX, "the file holds a NUL byte; save it as UTF-8");
    for (char *blank = strpbrk(text, "\t\r"); blank; blank = strpbrk(blank, "\t\r"))
        *blank = *blank == '\r' && blank[1] != '\n' ? '\n' : ' ';
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

void read_rules(Context *ctx, const char *path, Rules *rules, Place *place) {
    *place = (Place){path, 0};
    Group group = {0};
    uint32_t first = rules->count;
    for (char *line = read_file(ctx, path), *next; line; line = next) {
        next = cut(line, "\n");
        place->line++;
        cut(line, "#");
        line = trimmed(line);
        if (strncmp(line, "group ", 6) == 0) {
            group.is_raw = cut(line + 6, " raw") != NULL;
            group.name = checked_name(ctx, line + 6);
        } else if (strncmp(line, "hint ", 5) == 0 && !strchr(line, ':')) {
            if (rules->count == first)
                fail(ctx, SV_ERROR_SYNTAX, "expected a rule before its 'hint' line");
            parse_list(ctx, line + 5, &rule_syntax, &rules->items[rules->count - 1].hints);
        } else if (*line) {
            if (!group.name)
                fail(ctx, SV_ERROR_SYNTAX, "expected a 'group' line before the first rule");
            Rule rule = {.file = path, .line = place->line, .group = group};
            read_rule(ctx, line, &rule);
            VEC_PUSH(ctx, *rules, rule);
        }
    }
}
