/* The input is a list of facts and then a query, over a fixed set of symbols. Each kind of answer is checked
 * by the fuzzer's evaluator. */
#include "target.h"
#include "tools/fuzzer/verify.h"

static void add_symbol(Problem *problem, const char *name, sv_declaration declaration, int64_t witness) {
    sv_context *ctx = problem->ctx;
    problem->symbols[problem->symbol_count++] =
        (ProblemSymbol){sv_symbol(ctx, name), declaration, sv_int(ctx, witness)};
}

static void add_symbols(Problem *problem) {
    sv_context *ctx = problem->ctx;
    add_symbol(
        problem, "m",
        (sv_declaration){SV_SIZE_SYMBOL, .least.value = sv_int(ctx, 0), .example.value = sv_int(ctx, 4)}, 4);
    add_symbol(problem, "n", (sv_declaration){SV_SIZE_SYMBOL, .least.value = sv_int(ctx, 2)}, 12);
    add_symbol(problem, "x", (sv_declaration){.kind = SV_INT_SYMBOL}, -3);
    add_symbol(problem, "y",
               (sv_declaration){SV_INT_SYMBOL, .least.value = sv_int(ctx, -4), .most.value = sv_int(ctx, 9)},
               5);
    add_symbol(problem, "i", (sv_declaration){SV_LOOP_SYMBOL, .extent = sv_parse(ctx, "m*n")}, 17);
    add_symbol(problem, "j", (sv_declaration){SV_LOOP_SYMBOL, .extent = sv_parse(ctx, "n")}, 7);
    add_symbol(problem, "k", (sv_declaration){SV_LOOP_SYMBOL, .extent = sv_int(ctx, 8)}, 2);
}

static bool is_usable(Problem *problem, sv_expr *expr, int64_t *value_at_witness) {
    sv_binding witness[MAX_SYMBOLS];
    for (int i = 0; i < problem->symbol_count; i++) {
        witness[i].symbol = problem->symbols[i].symbol;
        sv_int_value(problem->symbols[i].witness, &witness[i].value);
    }
    return sv_evaluate(problem->ctx, expr, witness, (size_t)problem->symbol_count, value_at_witness) == SV_OK;
}

static bool has_only_known_symbols(sv_context *ctx, sv_expr *expr) {
    sv_list symbols = {NULL, 0};
    bool known = sv_symbols_of(ctx, expr, &symbols) == SV_OK;
    for (size_t i = 0; i < symbols.count; i++)
        known &= strlen(sv_symbol_name(symbols.items[i])) == 1 &&
                 strchr("mnxyijk", *sv_symbol_name(symbols.items[i]));
    return known;
}

/* A fact is turned round if need be, so that the witness satisfies it. */
static bool fill_problem(Problem *problem, sv_list parts) {
    for (size_t i = 0; i < parts.count; i++) {
        sv_expr *part = parts.items[i];
        int64_t value = 0;
        if (!has_only_known_symbols(problem->ctx, part) || !is_usable(problem, part, &value))
            return false;
        if (i + 1 < parts.count && sv_is_condition(part) && problem->fact_count < MAX_FACTS)
            problem->facts[problem->fact_count++] = value ? part : sv_not(problem->ctx, part);
        problem->query = part;
    }
    return true;
}

static void verify(Problem *problem, QueryKind kind) {
    Verifier *verifier = malloc(sizeof *verifier);
    expect(verifier != NULL, "the harness has memory");
    verifier_init(verifier);
    problem->kind = kind;
    Finding finding = verify_problem(verifier, problem);
    bool hit_a_limit = sv_last_error(problem->ctx)->status >= SV_ERROR_LIMIT;
    bool has_literal_zero = finding.fault == FAULT_REFUSED &&
                            sv_last_error(problem->ctx)->status == SV_ERROR_DIVISION &&
                            sv_kind_of(sv_last_error(problem->ctx)->culprit) == SV_INT;
    /* With this little fuel, a second call may get further. */
    if (finding.fault && finding.fault != FAULT_UNSTABLE && !hit_a_limit && !has_literal_zero) {
        finding_write(&finding, problem, stderr);
        abort();
    }
    verifier_clear(verifier);
    free(verifier);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = as_string(data, size);
    Problem problem = {.ctx = sv_create(FUZZ_OPTIONS), .seed = size};
    sv_list parts;
    add_symbols(&problem);
    /* The evaluator has no limit on numbers, so powers are left to the other targets. */
    if (!strstr(text, "**") && sv_parse_list(problem.ctx, text, &parts) == SV_OK &&
        fill_problem(&problem, parts)) {
        verify(&problem, QUERY_SIMPLIFY);
        verify(&problem, sv_is_condition(problem.query) ? QUERY_PROVE : QUERY_BOUNDS);
    }
    sv_destroy(problem.ctx);
    free(text);
    return 0;
}
