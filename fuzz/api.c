/* The input is a program of API calls on a few registers. No sequence may crash, and a failure must give a
 * reason. */
#include "target.h"

enum { REGISTERS = 16 };

typedef struct {
    sv_context *ctx;
    const uint8_t *next, *end;
    sv_expr *registers[REGISTERS];
} Machine;

static uint8_t byte(Machine *m) {
    return m->next < m->end ? *m->next++ : 0;
}

static sv_expr *any(Machine *m) {
    return m->registers[byte(m) % REGISTERS];
}

static int64_t number(Machine *m) {
    static const int64_t edges[] = {SV_NONE,   INT64_MAX, INT64_MIN + 1, INT64_C(1) << 62,
                                    INT32_MAX, 1024,      -1024,         96};
    uint8_t code = byte(m);
    return code < 224 ? code % 56 - 8 : edges[code % 8];
}

static const char *name(Machine *m) {
    static const char *const names[] = {"a", "b", "c", "i", "j", "k", "s0", "ps0", "tmp0", "not"};
    return names[byte(m) % (sizeof names / sizeof *names)];
}

static sv_expr *build(Machine *m) {
    sv_kind kind = (sv_kind)(byte(m) % (SV_FALSE + 2));
    sv_expr *operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = any(m);
    sv_expr *built = NULL;
    for (size_t count = 2; !built && count < 6; count++)
        built = sv_build(m->ctx, kind, operands, count % 4);
    return built;
}

static sv_expr *make(Machine *m, uint8_t choice) {
    sv_context *ctx = m->ctx;
    sv_expr *a = any(m);
    sv_expr *b = any(m);
    int64_t hint = number(m);
    int64_t lo = number(m);
    switch (choice) {
    case 0: return sv_int(ctx, hint);
    case 1: return sv_symbol(ctx, name(m));
    case 2: return sv_declare_size(ctx, name(m), hint, lo, SV_NONE);
    case 3: return sv_declare_int(ctx, name(m), lo, hint);
    case 4: return sv_declare_var(ctx, name(m), a);
    case 5: return sv_allocate_size(ctx, hint, lo & 1);
    case 6: return sv_simplify(ctx, a);
    case 7: return sv_substitute(ctx, any(m), &a, &b, 1);
    case 8: return sv_guard_min(ctx, a, b);
    case 9: return sv_lookup_precomputed_size(ctx, a);
    default: return build(m);
    }
}

static sv_status ask_about_loops(Machine *m, uint8_t choice, sv_expr *a, sv_expr *b) {
    sv_context *ctx = m->ctx;
    sv_fusion_options options = {.keep_innermost = choice & 1, .reduced = byte(m) % 3};
    sv_access accesses[] = {{SV_LOAD, a}, {SV_STORE, b}};
    sv_stride stride;
    sv_lane_pattern pattern;
    switch (choice % 4) {
    case 0: return sv_simplify_loops(ctx, (sv_list){&a, 1}, &options) ? SV_OK : sv_last_error(ctx)->status;
    case 1: return sv_simplify_kernel(ctx, accesses, 2, &options) ? SV_OK : sv_last_error(ctx)->status;
    case 2: return sv_stride_vars(ctx, a, (sv_list){&b, 1}, &stride);
    default: return sv_lanes(ctx, a, b, number(m), &pattern);
    }
}

static sv_status ask(Machine *m, uint8_t choice) {
    sv_context *ctx = m->ctx;
    sv_expr *a = any(m);
    sv_expr *b = any(m);
    bool truth;
    int64_t value;
    sv_verdict verdict;
    sv_width width;
    sv_explanation explanation;
    const sv_guard_info *failed;
    switch (choice) {
    case 0: return sv_assume(ctx, a);
    case 1: return sv_push(ctx);
    case 2: return sv_pop(ctx);
    case 3: return sv_prove(ctx, a, &verdict);
    case 4: return sv_bounds(ctx, a, &a, &b);
    case 5: return sv_guard(ctx, a, &truth);
    case 6: return sv_assert_at_run_time(ctx, a);
    case 7: return sv_guard_static_shape(ctx, a, &value);
    case 8: return sv_size_hint(ctx, a, number(m), &value);
    case 9: return sv_check_guards(ctx, &(sv_binding){a, number(m)}, 1, &failed);
    case 10: return sv_fits_32_bits(ctx, a, &width);
    case 11: return sv_explain(ctx, a, b, &explanation);
    case 12: sv_set_speculation(ctx, byte(m) & 1); return SV_OK;
    case 13: sv_freeze_guards(ctx, byte(m) & 1); return SV_OK;
    default: return ask_about_loops(m, byte(m), a, b);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Machine m = {sv_create(FUZZ_OPTIONS), data, data + size, {NULL}};
    static const char *const seeds[] = {"a", "b", "i", "j", "2", "8", "a < b", "i // a"};
    for (int i = 0; i < REGISTERS - 1; i++)
        m.registers[i] = sv_parse(m.ctx, seeds[i % 8]);
    while (m.next < m.end) {
        uint8_t code = byte(&m);
        sv_expr *made = code % 32 < 16 ? make(&m, code % 16) : NULL;
        bool failed = code % 32 < 16 ? !made : ask(&m, code % 16) != SV_OK;
        expect(!failed || (sv_last_error(m.ctx)->status != SV_OK && *sv_last_error(m.ctx)->message),
               "a failure has a reason");
        if (made)
            m.registers[byte(&m) % REGISTERS] = made;
    }
    sv_destroy(m.ctx);
    return 0;
}
