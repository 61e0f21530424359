#include "syntax/scan.h"

Scanner scan_start(Context *ctx, const char *text) {
    Scanner scanner = {ctx, text, text};
    scan_skip(&scanner, 0);
    return scanner;
}

/* A last comment is left, so that what is missing at the end is blamed before it. */
void scan_skip(Scanner *scanner, size_t length) {
    const char *next = after_space(scanner->cursor + length);
    while (*next == '#' && next[comment_length(next)])
        next = after_space(next + comment_length(next));
    scanner->cursor = next;
}

const char *scan_take(Scanner *scanner, size_t length) {
    const char *taken = arena_string(scanner->ctx, scanner->cursor, length);
    scan_skip(scanner, length);
    return taken;
}

bool scan_accept(Scanner *scanner, const char *token) {
    const char *next = scanner->cursor;
    bool is_next = *next == *token && starts_with(next, token) &&
                   !(is_word_character(*token) && is_word_character(next[strlen(token)]));
    if (is_next)
        scan_skip(scanner, strlen(token));
    return is_next;
}

void scan_fail(const Scanner *scanner, const char *what) {
    unsigned char byte = (unsigned char)*scanner->cursor;
    if (byte > '~' || (byte && byte < ' '))
        fail_at(scanner->ctx, scan_offset(scanner), SV_ERROR_SYNTAX,
                "a %s character (byte 0x%02X); expected %s", byte > 0x7F ? "non-ASCII" : "control", byte,
                what);
    fail_at(scanner->ctx, scan_offset(scanner), SV_ERROR_SYNTAX, "expected %s", what);
}

void scan_expect(Scanner *scanner, const char *token, const char *what) {
    if (!scan_accept(scanner, token))
        scan_fail(scanner, what);
}

const char *scan_word(Scanner *scanner, const char *what) {
    size_t length = word_length(scanner->cursor);
    if ((unsigned char)scanner->cursor[length] > 0x7F)
        fail_at(scanner->ctx, scan_offset(scanner) + length, SV_ERROR_SYNTAX,
                "a non-ASCII character; a name has only ASCII letters, digits and `_`");
    if (length == 0)
        scan_fail(scanner, what);
    return scan_take(scanner, length);
}

/* A quote anywhere else is an apostrophe in a label or a mistake, and hides nothing. */
size_t step_length(const char *text) {
    const char *quote = *text == '[' || *text == '=' ? after_blanks(text + 1) : text;
    if (quote == text || (*quote != '\'' && *quote != '"'))
        return 1;
    const char *end = quote + 1;
    while (*end && *end != '\n' && *end != *quote)
        end += *end == '\\' && end[1] && end[1] != '\n' ? 2 : 1;
    return *end == *quote ? (size_t)(end + 1 - text) : 1;
}

size_t brackets_open_after(char character, size_t open) {
    if (character == '(' || character == '[' || character == '{')
        return open + 1;
    return open - (open && (character == ')' || character == ']' || character == '}'));
}

/* A bracket straight after the first word is no call: `lanes 4 i(i + 1)` is about `i`. */
size_t name_length(const char *text) {
    const char *end = text + word_length(text);
    if (end == text || (*end != '[' && *end != '.'))
        return (size_t)(end - text);
    for (size_t open = 0; *end && (open || is_word_character(*end) || strchr(".[(", *end));
         end += step_length(end))
        open = brackets_open_after(*end, open);
    return (size_t)(end - text);
}

size_t length_until(const char *text, const char *stops) {
    const char *end = text;
    for (size_t open = 0; *end && (open || !strchr(stops, *end));
         end += *end == '#' ? comment_length(end) : step_length(end))
        open = brackets_open_after(*end, open);
    return (size_t)(end - text);
}
