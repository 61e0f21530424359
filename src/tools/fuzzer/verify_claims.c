/* Verdicts on claims, their counterexamples, and bounds in terms of the sizes. */
#include "tools/fuzzer/sample.h"
#include "tools/fuzzer/verify.h"

/* The loops from an undefined extent on have no values. */
static bool refutes_by_mask(Verifier *verifier, const sv_finding *finding) {
    Oracle *oracle = &verifier->oracle;
    const Problem *problem = oracle->problem;
    for (int i = 0; i < problem->symbol_count; i++) {
        if (problem->symbols[i].declaration.extent == finding->mask)
            return !oracle_evaluate(oracle, &verifier->scratch, finding->mask, verifier->actual);
        if (!is_allowed_value(oracle, &verifier->scratch, i))
            return false;
    }
    return meets_undefined_mask(oracle, &verifier->scratch);
}

/* A symbol that the counterexample leaves out is tied to nothing, so its witness will do. A claim may be
 * undefined whatever some cells hold. */
Finding verify_refutation(Verifier *verifier, const sv_finding *finding,
                          bool (*refutes)(Verifier *, const sv_finding *)) {
    Oracle *oracle = &verifier->oracle;
    bool has_table = false;
    for (int i = 0; i < oracle->problem->symbol_count; i++)
        has_table |= oracle->problem->symbols[i].declaration.kind == SV_TABLE_SYMBOL;
    point_at_witness(oracle, &verifier->scratch);
    point_assign(oracle, &verifier->scratch, finding->at);
    oracle->gave_up = oracle->lacks_cell = false;
    oracle->cells = &finding->at;
    refutes = finding->mask ? refutes_by_mask : refutes;
    bool is_bogus =
        (!refutes(verifier, finding) || (oracle->lacks_cell && !finding->is_undefined)) && !oracle->gave_up;
    oracle->cells = NULL;
    return (Finding){is_bogus ? FAULT_WRONG : FAULT_NONE,
                     oracle->lacks_cell ? "refuted, but a cell that is read is not shown" : "refuted",
                     has_table ? NULL : &verifier->scratch, !oracle->gave_up};
}

static bool refutes_condition(Verifier *verifier, const sv_finding *finding) {
    Oracle *oracle = &verifier->oracle;
    bool is_defined = oracle_evaluate(oracle, &verifier->scratch, oracle->problem->query, verifier->actual);
    return is_defined != finding->is_undefined && !(is_defined && mpz_sgn(verifier->actual)) &&
           is_allowed_point(oracle, &verifier->scratch);
}

Finding verify_check(Verifier *verifier, const Problem *problem) {
    const sv_finding *finding = sv_check(problem->ctx, problem->query, &(sv_check_options){.draws = 100});
    if (!finding)
        return query_refusal(verifier, problem);
    if (finding->verdict == SV_REFUTED)
        return verify_refutation(verifier, finding, refutes_condition);
    if (finding->verdict == SV_PROVED && verifier->undefined_count > 0)
        return (Finding){FAULT_WRONG, "proved, though it is undefined somewhere", NULL, true};
    for (int i = 0; i < verifier->point_count && finding->verdict == SV_PROVED; i++)
        if (mpz_sgn(verifier->expected[i]) == 0)
            return (Finding){FAULT_WRONG, "proved", &verifier->points[i], true};
    return (Finding){.was_tested = finding->verdict == SV_PROVED};
}

static Fault fault_of_end(Verifier *verifier, int index, sv_expr *end, int side) {
    verifier->oracle.gave_up = false;
    if (!oracle_evaluate(&verifier->oracle, &verifier->points[index], end, verifier->actual))
        return verifier->oracle.gave_up ? FAULT_NONE : FAULT_UNDEFINED;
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
