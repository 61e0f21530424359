/* Runs the function that compiler.c prints, and compares it with a naive loop. Neither needs the library. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

bool shuffle(const float *in, const int64_t *sizes, const int64_t *strides, float *out, int64_t *out_sizes,
             char *message, size_t capacity);

enum { MAX_ELEMENTS = 4096 };

static void shuffle_naively(const float *in, int n, int c, int h, int w, float *out) {
    for (int image = 0; image < n; image++)
        for (int member = 0; member < c / 4; member++)
            for (int group = 0; group < 4; group++)
                for (int row = 1; row <= h; row++)
                    for (int column = 0; column < w; column++)
                        *out++ =
                            row < h ? in[((image * c + group * (c / 4) + member) * h + row) * w + column] : 0;
}

/* False if the kernel ran and was wrong. */
static bool try_shape(int n, int c, int h, int w) {
    float in[MAX_ELEMENTS], out[MAX_ELEMENTS] = {0}, expected[MAX_ELEMENTS] = {0};
    for (int i = 0; i < MAX_ELEMENTS; i++)
        in[i] = (float)(i + 1);
    int64_t sizes[] = {n, c, h, w}, strides[] = {c * h * w, h * w, w, 1}, out_sizes[4];
    char message[200];

    printf("[%d, %d, %d, %d]: ", n, c, h, w);
    if (!shuffle(in, sizes, strides, out, out_sizes, message, sizeof message)) {
        puts(message);
        return true;
    }
    shuffle_naively(in, n, c, h, w, expected);
    bool same = memcmp(out_sizes, (int64_t[]){n, c, h, w}, sizeof out_sizes) == 0;
    for (int i = 0; i < MAX_ELEMENTS; i++)
        same = same && out[i] == expected[i];
    puts(same ? "same as the naive loop" : "WRONG");
    return same;
}

int main(void) {
    static const int shapes[][4] = {{2, 8, 5, 7},  {1, 12, 2, 1}, {3, 20, 9, 4},
                                    {5, 64, 3, 2}, {2, 10, 5, 7}, {2, 8, 1, 7}};
    int wrong = 0;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        wrong += !try_shape(shapes[i][0], shapes[i][1], shapes[i][2], shapes[i][3]);
    return wrong;
}
