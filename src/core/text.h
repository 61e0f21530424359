/* Strings built in the arena. A Text is always terminated once anything has been added to it. */
#ifndef SV_CORE_TEXT_H
#define SV_CORE_TEXT_H

#include <string.h>

#include "core/context.h"

void text_add_span(Context *ctx, Text *text, const char *start, size_t length);
void text_format(Context *ctx, Text *text, const char *format, ...) PRINTF_LIKE(3);
const char *format_string(Context *ctx, const char *format, ...) PRINTF_LIKE(2);
/* Far quicker than formatting. */
const char *digits_of(Context *ctx, uint64_t number);

static inline const char *text_string(const Text *text) {
    return text->count ? text->items : "";
}

static inline void text_add(Context *ctx, Text *text, const char *string) {
    text_add_span(ctx, text, string, strlen(string));
}

#endif
