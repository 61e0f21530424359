/* A cursor over the text of a statement or a schema. It finds where words, names and brackets end; the
 * expressions between them are the parser's to read. Errors leave through fail_at(). */
#ifndef SV_SYNTAX_SCAN_H
#define SV_SYNTAX_SCAN_H

#include "core/context.h"
#include "syntax/characters.h"

typedef struct {
    Context *ctx;
    const char *text;
    const char *cursor; /* never at space, nor at a comment unless that ends the text */
} Scanner;

Scanner scan_start(Context *ctx, const char *text);
void scan_skip(Scanner *scanner, size_t length);
/* The same, and returns a copy of what it has passed. */
const char *scan_take(Scanner *scanner, size_t length);
/* Passes a whole word, or punctuation, if it comes next. */
bool scan_accept(Scanner *scanner, const char *token);
/* These two fail with "expected `what`". */
void scan_expect(Scanner *scanner, const char *token, const char *what);
const char *scan_word(Scanner *scanner, const char *what);
_Noreturn void scan_fail(const Scanner *scanner, const char *what);

static inline bool scan_is_at_end(const Scanner *scanner) {
    return !*scanner->cursor || *scanner->cursor == '#';
}

static inline size_t scan_offset(const Scanner *scanner) {
    return (size_t)(scanner->cursor - scanner->text);
}

/* How far a search moves on from `text`: one byte, or from a `[` or `=` past the quoted key or default after
 * it. */
size_t step_length(const char *text);
/* How many brackets are open after `character`, if `open` were before it. */
size_t brackets_open_after(char character, size_t open);
/* The length of a word with its subscripts, attributes and calls, such as L['x'].size()[0]. */
size_t name_length(const char *text);
/* The distance to the first of `stops` that is outside the brackets opened on the way, or to the end. */
size_t length_until(const char *text, const char *stops);

#endif
