/* Verdicts on claims, their counterexamples, and bounds in terms of the sizes. */
#include "tools/fuzzer/sample.h"
#include "tools/fuzzer/verify.h"

/* A symbol that the counterexample leaves out is tied to nothing, so its witness will do. */
static void read_point(Verifier *verifier, const Problem *problem, sv_definitions at) {
    for (int i = 0; i < problem->symbol_count; i++) {
        sv_expr *value = problem->symbols[i].witness;
        for (size_t k = 0; k < at.count; k++)
            value = at.items[k].symbol == problem->symbols[i].symbol ? at.items[k].value : value;
        oracle_evaluate(&verifier->oracle, NULL, value, verifier->scratch.values[i]);
    }
}

Finding verify_check(Verifier *verifier, const Problem *problem) {
    Oracle *oracle = &verifier->oracle;
    const sv_finding *finding = sv_check(problem->ctx, problem->query, &(sv_check_options){.draws = 100});
    if (!finding)
        return query_refusal(verifier, problem);
    if (finding->verdict == SV_REFUTED) {
        read_point(verifier, problem, finding->at);
        oracle->gave_up = false;
        bool holds = oracle_evaluate(oracle, &verifier->scratch, problem->query, verifier->actual) &&
                     mpz_sgn(verifier->actual);
        bool is_bogus = (holds || !is_allowed_point(oracle, &verifier->scratch)) && !oracle->gave_up;
        return (Finding){is_bogus ? FAULT_WRONG : FAULT_NONE, "refuted", &verifier->scratch, true};
    }
    if (finding->verdict == SV_PROVED && verifier->undefined_count > 0)
        return (Finding){FAULT_WRONG, "proved, though it is undefined somewhere", NULL, true};
    for (int i = 0; i < verifier->point_count && finding->verdict == SV_PROVED; i++)
        if (mpz_sgn(verifier->expected[i]) == 0)
            return (Finding){FAULT_WRONG, "proved", &verifier->points[i], true};
    return (Finding){.was_tested = finding->verdict == SV_PROVED};
}

static Fault fault_of_end(Verifier *verifier, int index, sv_expr *end, int side) {
    if (!oracle_evaluate(&verifier->oracle, &verifier->points[index], end, verifier->actual))
        return FAULT_UNDEFINED;
    return side * mpz_cmp(verifier->expected[index], verifier->actual) > 0 ? FAULT_WRONG : FAULT_NONE;
}

Finding verify_range(Verifier *verifier, const Problem *problem) {
    sv_expr *ends[] = {NULL, NULL};
    if (sv_bounds_in_sizes(problem->ctx, problem->query, &ends[0], &ends[1]) != SV_OK)
        return query_refusal(verifier, problem);
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < verifier->point_count && ends[side]; i++) {
            Fault fault = fault_of_end(verifier, i, ends[side], side ? 1 : -1);
            if (fault)
                return (Finding){fault, sv_print(problem->ctx, ends[side]), &verifier->points[i], true};
        }
    }
    return (Finding){.was_tested = verifier->point_count > 0 && (ends[0] || ends[1])};
}
