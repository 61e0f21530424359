/* The part of the program from generate.c that is the same for all chains. */
#include <inttypes.h>
#include <stdio.h>

enum { MOST_SYMBOLS = 8 };

typedef struct {
    int64_t (*answer)(const int64_t *values);
    uint64_t seed;
    int64_t last[MOST_SYMBOLS];
    unsigned loops;
    uint64_t sum;
} Row;

static inline int run_rows(const Row *rows, size_t count) {
    int wrong = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        uint64_t sum = 0;
        for (unsigned zeros = 0; zeros <= row->loops; zeros++) {
            int64_t values[MOST_SYMBOLS];
            for (int i = 0; i < MOST_SYMBOLS; i++)
                values[i] = zeros >> i & 1 ? 0 : row->last[i];
            sum += zeros & ~row->loops ? 0 : (uint64_t)row->answer(values);
        }
        if (sum != row->sum)
            wrong += printf("chain %" PRIu64 " has a wrong value\n", row->seed) > 0;
    }
    return wrong > 0;
}
