/* A toy compiler. It prints a C function that computes this of a tensor x [n, c, h, w], at any sizes:
 *
 *     F.pad(x.view(n, 4, -1, h, w)[:, :, :, 1:].transpose(1, 2).flatten(1, 2), (0, 0, 0, 1))
 *
 * That shuffles the channels and moves each image up by a row. A call that fails gives NULL, which later
 * calls pass on, so errors are checked only where text is printed. */
#include <sizevars.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANK = 4 };

static const char *checked(sv_context *ctx, const char *text) {
    if (!text) {
        fprintf(stderr, "compiler: %s\n", sv_last_error(ctx)->message);
        exit(1);
    }
    return text;
}

/* For code inside the loops, where the facts hold. */
static const char *in_c(sv_context *ctx, sv_expr *expr) {
    return checked(ctx, sv_print_as(ctx, expr, SV_C));
}

/* The hints are the sizes of an example input. They pick the guards, and never enter the kernel. */
static const sv_tensor *trace(sv_context *ctx) {
    sv_expr *n = sv_declare_size(ctx, "n", 2, 1, SV_NONE), *c = sv_declare_size(ctx, "c", 8, 8, SV_NONE);
    sv_expr *h = sv_declare_size(ctx, "h", 5, 2, SV_NONE), *w = sv_declare_size(ctx, "w", 7, 1, SV_NONE);
    sv_expr *shape[] = {n, c, h, w};
    sv_expr *grouped[] = {n, sv_int(ctx, 4), sv_int(ctx, -1), h, w};

    const sv_tensor *view = sv_input(ctx, "x", (sv_list){shape, RANK}, NULL);
    view = sv_view(ctx, view, (sv_list){grouped, RANK + 1});
    view = sv_slice(ctx, view, 3, sv_int(ctx, 1), h, sv_int(ctx, 1));
    view = sv_transpose(ctx, view, 1, 2);
    sv_expr *none = sv_int(ctx, 0), *amounts[] = {none, none, none, sv_int(ctx, 1)};
    return sv_pad(ctx, sv_flatten(ctx, view, 1, 2), (sv_list){amounts, 4}, SV_PAD_CONSTANT);
}

/* One loop for each dimension, a masked load through the whole chain, and a contiguous store. */
static const sv_kernel *lower(sv_context *ctx, const sv_tensor *view) {
    static const char *const names[RANK] = {"i0", "i1", "i2", "i3"};
    if (sv_output_tensor(ctx, view) != SV_OK)
        return NULL;
    sv_expr *index[RANK], *position = sv_int(ctx, 0);
    for (int k = 0; k < RANK; k++) {
        sv_expr *size = sv_layout_of(view)->sizes.items[k];
        index[k] = sv_declare_var(ctx, names[k], size);
        position = sv_add(ctx, sv_mul(ctx, position, size), index[k]);
    }
    sv_sources sources;
    if (sv_sources_of(ctx, view, (sv_list){index, RANK}, &sources) != SV_OK)
        return NULL;
    sv_source x = sources.items[0];
    sv_access accesses[] = {{SV_LOAD, x.offset}, {SV_STORE, position}, {SV_INDEX_EXPR, x.mask}};
    return sv_simplify_kernel(ctx, accesses, 3, NULL);
}

/* The prologue binds n, c, h, w and the precomputed sizes, or returns false with a message. */
static void print_prologue(const char *prologue) {
    const char *statements = strstr(prologue, "/* Inside the function: */");
    printf("%s\n%.*s", sv_preamble(SV_C), (int)(statements - prologue), prologue);
    puts("bool shuffle(const float *in, const int64_t *sizes, const int64_t *strides,\n"
         "             float *out, int64_t *out_sizes, char *sv_message, size_t sv_capacity) {");
    printf("const sv_tensor_info x = {%d, sizes, strides, 0};\n%s", RANK, statements);
    printf("for (int k = 0; k < %d; k++) out_sizes[k] = sv_output0[k];\n", RANK);
}

static void print_loops(sv_context *ctx, const sv_kernel *kernel) {
    puts("/* The kernel: */");
    for (size_t k = 0; k < kernel->nest->count; k++) {
        const char *var = in_c(ctx, kernel->nest->vars.items[k]);
        const char *extent = checked(ctx, sv_print_without_facts(ctx, kernel->sizes.items[k], SV_C));
        printf("for (int64_t %s = 0; %s < %s; %s++)\n", var, var, extent, var);
    }
    puts("{");
    for (size_t k = 0; k < kernel->temporaries.count; k++) {
        sv_definition temporary = kernel->temporaries.items[k];
        printf("    const int64_t %s = %s;\n", in_c(ctx, temporary.symbol), in_c(ctx, temporary.value));
    }
    const char *load = in_c(ctx, kernel->indices.items[0]), *store = in_c(ctx, kernel->indices.items[1]);
    printf("    out[%s] = %s ? in[%s] : 0;\n}\n", store, in_c(ctx, kernel->indices.items[2]), load);
}

int main(void) {
    sv_context *ctx = sv_create(NULL);
    if (!ctx)
        return 1;
    const sv_kernel *kernel = lower(ctx, trace(ctx));
    /* The prologue is made last, so that it has every guard and precomputed size. */
    sv_prologue_options options = {.language = SV_C, .statements_only = true};
    print_prologue(checked(ctx, kernel ? sv_prologue(ctx, &options) : NULL));
    print_loops(ctx, kernel);
    puts("return true;\n}");
    sv_destroy(ctx);
    return 0;
}
