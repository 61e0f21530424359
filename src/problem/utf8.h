/* Keeps bytes that are not UTF-8 out of JSON and out of messages. */
#ifndef SV_PROBLEM_UTF8_H
#define SV_PROBLEM_UTF8_H

#include <stdbool.h>
#include <stddef.h>

static inline bool utf8_is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The length of the character at the start of the terminated `text`, or 0 if it is malformed (RFC 3629). */
static inline size_t utf8_length(const char *text) {
    static const unsigned least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned lead = (unsigned char)*text;
    if (lead < 0xC0 || lead >= 0xF8)
        return lead < 0x80;
    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    unsigned code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!utf8_is_continuation(text[i]))
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= least_code[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

#endif
