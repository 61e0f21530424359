#include "support/workload.h"

#include <stdio.h>

const char *const workload_answers[WORKLOAD_STEPS] = {"h",
                                                      "w",
                                                      "True",
                                                      "i",
                                                      "i",
                                                      "x // (h + 2)",
                                                      "x*y",
                                                      "True",
                                                      "True",
                                                      "18446744073709551616",
                                                      "j",
                                                      "6*i + j",
                                                      "ps0 + j",
                                                      "True",
                                                      "True",
                                                      "True",
                                                      "(y + x // 3) // 4 + 8",
                                                      "8",
                                                      "x % 8"};

static sv_expr *simplified(sv_context *ctx, const char *text) {
    return sv_simplify(ctx, sv_parse(ctx, text));
}

static sv_expr *guarded(sv_context *ctx, const char *text) {
    bool truth = false;
    sv_expr *yes = sv_bool(ctx, true);
    return yes && sv_guard(ctx, sv_parse(ctx, text), &truth) == SV_OK && truth ? yes : NULL;
}

static sv_expr *done(sv_context *ctx, sv_status (*call)(sv_context *)) {
    sv_expr *yes = sv_bool(ctx, true);
    return yes && call(ctx) == SV_OK ? yes : NULL;
}

static sv_expr *first_of_kernel(sv_context *ctx, const char *text) {
    sv_access load = {SV_LOAD, sv_parse(ctx, text)};
    const sv_kernel *kernel = sv_simplify_kernel(ctx, &load, 1, &(sv_fusion_options){.keep_innermost = true});
    return kernel ? kernel->indices.items[0] : NULL;
}

static sv_expr *result_of(sv_context *ctx, int step) {
    sv_expr *result = NULL;
    sv_expr *other = NULL;
    switch (step) {
    case 0: return sv_declare_size(ctx, "h", 8, 3, SV_NONE);
    case 1: return sv_declare_size(ctx, "w", 12, 1, SV_NONE);
    case 2:
        result = sv_bool(ctx, true);
        return result && sv_assume(ctx, sv_parse(ctx, "w % 4 == 0")) == SV_OK ? result : NULL;
    case 3: return sv_declare_var(ctx, "i", sv_parse(ctx, "h*w"));
    case 4: return simplified(ctx, "i % w + 4*(w // 4)*(i // w % h)");
    case 5: return simplified(ctx, "x*(h - 2) // (h*h - 4)");
    case 6: return simplified(ctx, "Min(x, y)*Max(x, y)");
    case 7: return guarded(ctx, "h // 2 > 2");
    case 8: return guarded(ctx, "h > 6");
    case 9: return sv_bounds(ctx, sv_parse(ctx, "2**64*(i % 2)"), &other, &result) == SV_OK ? result : NULL;
    case 10: return sv_declare_var(ctx, "j", sv_int(ctx, 6));
    case 11: return simplified(ctx, "4*((6*i + j) // 4) + (6*i + j) % 4");
    case 12: return first_of_kernel(ctx, "j + h*w");
    case 13: return done(ctx, sv_push);
    case 14: return guarded(ctx, "w > 5");
    case 15: return done(ctx, sv_pop);
    case 16: return simplified(ctx, "Min(w, 8) + (x // 3 + y) // 4");
    case 17: return sv_compact(ctx) == SV_OK ? simplified(ctx, "ps0*0 + Min(w, 8) + i // w // h") : NULL;
    default: return simplified(ctx, "Where(h >= 7, x - 8*(x // 8), y)");
    }
}

bool workload_step(sv_context *ctx, int step, char *answer) {
    sv_expr *result = result_of(ctx, step);
    /* A step that has changed the facts must not be repeated, so its answer is not left to a call that may
     * fail. */
    const char *text = sv_kind_of(result) == SV_TRUE ? "True" : sv_symbol_name(result);
    text = text || !result ? text : sv_print(ctx, result);
    return text && snprintf(answer, WORKLOAD_ANSWER_BYTES, "%s", text) > 0;
}
