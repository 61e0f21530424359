/* Builds the long inputs of the tests of limits. */
#ifndef SIZEVARS_TESTS_REPEAT_H
#define SIZEVARS_TESTS_REPEAT_H

#include <stdlib.h>
#include <string.h>

/* `before` repeated `count` times, `middle`, and `after` repeated `count` times. The caller frees it. */
static inline char *repeat_around(const char *before, const char *middle, const char *after, size_t count) {
    char *text = malloc((strlen(before) + strlen(after)) * count + strlen(middle) + 1);
    if (!text)
        abort();
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, before);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, after);
    return text;
}

#endif
