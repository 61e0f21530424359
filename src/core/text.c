#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void text_add_span(Context *ctx, Text *text, const char *start, size_t length) {
    VEC_RESERVE(ctx, *text, length + 1);
    memcpy(text->items + text->count, start, length);
    text->count += (uint32_t)length;
    text->items[text->count] = '\0';
}

/* Measures first, so that no va_list is open when the arena fails. */
#define APPEND_FORMATTED(ctx, text, format)                                                                  \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);                                       \
        va_end(arguments);                                                                                   \
        VEC_RESERVE(ctx, text, length + 1);                                                                  \
        va_start(arguments, format);                                                                         \
        (void)vsnprintf((text).items + (text).count, length + 1, format, arguments);                         \
        va_end(arguments);                                                                                   \
        (text).count += (uint32_t)length;                                                                    \
    } while (0)

void text_format(Context *ctx, Text *text, const char *format, ...) {
    APPEND_FORMATTED(ctx, *text, format);
}

const char *format_string(Context *ctx, const char *format, ...) {
    Text text = {0};
    APPEND_FORMATTED(ctx, text, format);
    return text.items;
}

const char *digits_of(Context *ctx, uint64_t number) {
    enum { MOST_DIGITS = 20 };
    char *digit = (char *)arena_zeroed(ctx, MOST_DIGITS + 1) + MOST_DIGITS;
    do
        *--digit = (char)('0' + number % 10);
    while (number /= 10);
    return digit;
}
