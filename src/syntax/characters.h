/* Classes of ASCII characters, whatever the locale. */
#ifndef SV_SYNTAX_CHARACTERS_H
#define SV_SYNTAX_CHARACTERS_H

#include <stdbool.h>
#include <string.h>

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || is_digit(c);
}

static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline const char *after_space(const char *text) {
    while (is_space(*text))
        text++;
    return text;
}

/* The same within a line. */
static inline const char *after_blanks(const char *text) {
    while (is_space(*text) && *text != '\n')
        text++;
    return text;
}

static inline size_t comment_length(const char *start) {
    return strcspn(start, "\r\n");
}

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What follows `token`, a whole word or punctuation, and the space after it. NULL unless `text` starts with
 * it, and for a NULL `text`, so that calls can be nested. */
static inline const char *after_token(const char *text, const char *token) {
    if (!text || *text != *token || !starts_with(text, token))
        return NULL;
    const char *end = text + strlen(token);
    return is_word_character(*token) && is_word_character(*end) ? NULL : after_space(end);
}

/* The length of a string with its quotes, or 0. */
static inline size_t quoted_string_length(const char *start) {
    const char *end = *start == '\'' || *start == '"' ? strchr(start + 1, *start) : NULL;
    return end ? (size_t)(end + 1 - start) : 0;
}

static inline size_t digit_count(const char *start) {
    return strspn(start, "0123456789");
}

/* The length of the name or reserved word at `start`, or 0. */
static inline size_t word_length(const char *start) {
    size_t length = 0;
    while (is_word_character(start[length]))
        length++;
    return is_digit(*start) ? 0 : length;
}

static inline bool is_word(const char *word, size_t length, const char *known) {
    return length == strlen(known) && memcmp(word, known, length) == 0;
}

/* `words` has single spaces between them. */
static inline bool is_one_of(const char *word, size_t length, const char *words) {
    for (size_t known; *words; words += known + (words[known] == ' ')) {
        known = strcspn(words, " ");
        if (known == length && memcmp(word, words, length) == 0)
            return true;
    }
    return false;
}

#endif
