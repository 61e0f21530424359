#include "scan.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static bool ends_line(char character) {
    return character == '\0' || character == '\n';
}

size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

char *skip_blanks(char *text) {
    while (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v')
        text++;
    return text;
}

/* A quote anywhere else is an apostrophe in a label or a mistake, and hides nothing. */
size_t step_length(const char *text) {
    const char *quote = *text == '[' || *text == '=' ? skip_blanks((char *)text + 1) : text;
    if (quote == text || (*quote != '\'' && *quote != '"'))
        return 1;
    const char *end = quote + 1;
    while (!ends_line(*end) && *end != *quote)
        end += *end == '\\' && !ends_line(end[1]) ? 2 : 1;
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
    for (size_t open = 0;
         *end && (open || *end == '_' || isalnum((unsigned char)*end) || strchr(".[(", *end));
         end += step_length(end))
        open = brackets_open_after(*end, open);
    return (size_t)(end - text);
}
