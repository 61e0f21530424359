/* What the libFuzzer targets share. */
#ifndef SIZEVARS_FUZZ_TARGET_H
#define SIZEVARS_FUZZ_TARGET_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sizevars.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Sanitized code is slow, so a query gets less fuel than usual. */
#define FUZZ_OPTIONS (&(sv_options){.fuel = 20000, .max_bytes = 64 << 20})

static inline void expect(bool holds, const char *claim) {
    if (!holds) {
        (void)fprintf(stderr, "broken: %s\n", claim);
        abort();
    }
}

/* The caller frees it. */
static inline char *as_string(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    expect(text != NULL, "the harness has memory");
    return memcpy(text, data, size);
}

#endif
