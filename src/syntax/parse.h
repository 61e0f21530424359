/* Reads the expression syntax of docs/language.md and docs/pasting.md. Errors leave through fail_at(). */
#ifndef SV_SYNTAX_PARSE_H
#define SV_SYNTAX_PARSE_H

#include "core/expr.h"

/* All fields are optional. */
typedef struct {
    sv_language language;
    /* What a name stands for, instead of the symbol with that name. */
    Expr *(*name)(Context *ctx, const char *name, size_t length);
    /* Reads NAME[INDEX, ...], whose name is the `length` bytes from text[start]. For a name on its own,
     * `index` is NULL, and so is the result unless the hook fails. */
    Expr *(*tensor)(Context *ctx, const char *text, size_t start, size_t length, const sv_list *index);
    /* Whether the declarations and facts prove the condition, such as that a cast changes no value. */
    bool (*proves)(Context *ctx, Expr *condition);
    bool (*is_declared_as)(const Expr *symbol, sv_symbol_kind kind);
    /* `offset` receives the byte at which `sought` is first written, if it is. */
    const Expr *sought;
    size_t *offset;
} ParseOptions;

/* `options` may be NULL. */
Expr *parse_expr(Context *ctx, const char *text, const ParseOptions *options);
/* Appends one or more comma-separated expressions to `exprs`; an affine map gives all its results. */
void parse_list(Context *ctx, const char *text, const ParseOptions *options, Exprs *exprs);
/* Whether the parser reads all of `name` as one symbol, and it is a word or a source's tidy spelling. */
bool is_symbol_name(const char *name);
/* For any spelling of a source, such as L["x"].size(0), the name of its symbol; else `name`. */
const char *symbol_spelling(Context *ctx, const char *name);

#endif
