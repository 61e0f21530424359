#include "tools/fuzzer/verify.h"

#include <string.h>

#include "tools/fuzzer/sample.h"

void verifier_init(Verifier *verifier) {
    oracle_init(&verifier->oracle);
    mpz_init(verifier->actual);
    point_init(&verifier->scratch);
    verifier->rival = NULL;
    for (int i = 0; i < MAX_POINTS; i++) {
        point_init(&verifier->points[i]);
        mpz_init(verifier->expected[i]);
    }
}

void verifier_clear(Verifier *verifier) {
    oracle_clear(&verifier->oracle);
    mpz_clear(verifier->actual);
    point_clear(&verifier->scratch);
    for (int i = 0; i < MAX_POINTS; i++) {
        point_clear(&verifier->points[i]);
        mpz_clear(verifier->expected[i]);
    }
}

static void tabulate_query(Verifier *verifier, const Problem *problem) {
    verifier->oracle.problem = problem;
    verifier->oracle.gave_up = false;
    int drawn = sample_points(&verifier->oracle, verifier->points, MAX_POINTS), kept = 0;
    for (int i = 0; i < drawn; i++) {
        if (!oracle_evaluate(&verifier->oracle, &verifier->points[i], problem->query,
                             verifier->expected[kept]))
            continue;
        for (int symbol = 0; symbol < problem->symbol_count; symbol++)
            mpz_swap(verifier->points[kept].values[symbol], verifier->points[i].values[symbol]);
        kept++;
    }
    verifier->point_count = kept;
    verifier->undefined_count = verifier->oracle.gave_up ? 0 : drawn - kept;
}

static Finding fault(Fault kind, const char *answer, const Point *point) {
    return (Finding){kind, answer, point, true};
}

static Finding passed(const Verifier *verifier, bool claimed) {
    return (Finding){.was_tested = claimed && verifier->point_count > 0};
}

static bool may_be_undefined(sv_kind kind) {
    return kind == SV_FLOORDIV || kind == SV_MOD || kind == SV_SHIFT_LEFT || kind == SV_SHIFT_RIGHT ||
           kind == SV_EXP2 || kind == SV_LOG2 || kind == SV_LOOKUP;
}

/* Whether a division, or the like, stands where Where, `and` or `or` may skip it. */
static bool has_skippable_division(const sv_expr *expr, bool is_skippable) {
    sv_kind kind = sv_kind_of(expr);
    bool found = is_skippable && may_be_undefined(kind);
    bool is_lazy = kind == SV_WHERE || kind == SV_AND || kind == SV_OR;
    for (size_t i = 0; !found && i < sv_operand_count(expr); i++)
        found = has_skippable_division(sv_operand(expr, i), is_skippable || (is_lazy && i > 0));
    return found;
}

/* Whether a shift or a power of two counts past SV_MAX_BITS at the witness. */
static bool has_huge_count(Verifier *verifier, sv_expr *expr) {
    sv_kind kind = sv_kind_of(expr);
    size_t count = sv_operand_count(expr);
    for (size_t i = 0; i < count; i++)
        if (has_huge_count(verifier, sv_operand(expr, i)))
            return true;
    if (kind != SV_SHIFT_LEFT && kind != SV_SHIFT_RIGHT && kind != SV_EXP2)
        return false;
    point_at_witness(&verifier->oracle, &verifier->scratch);
    return oracle_evaluate(&verifier->oracle, &verifier->scratch, sv_operand(expr, count - 1),
                           verifier->actual) &&
           mpz_cmp_ui(verifier->actual, SV_MAX_BITS) >= 0;
}

static bool is_past_the_limit(Verifier *verifier, const Problem *problem) {
    bool is_past = !problem->query || has_huge_count(verifier, problem->query);
    for (int i = 0; i < problem->fact_count; i++)
        is_past = is_past || has_huge_count(verifier, problem->facts[i]);
    return is_past;
}

/* It is right to refuse a number past the limit, and an operation that is never defined; of those, only a
 * skipped one leaves a value. */
static Finding refusal(Verifier *verifier, const Problem *problem, sv_expr *expr, bool has_value) {
    const sv_error *error = sv_last_error(problem->ctx);
    if (error->status == SV_ERROR_DIVISION && (!has_value || has_skippable_division(expr, false)))
        return (Finding){.fault = FAULT_NONE};
    if (error->status == SV_ERROR_LIMIT && is_past_the_limit(verifier, problem))
        return (Finding){.fault = FAULT_NONE};
    return fault(FAULT_REFUSED, error->message, NULL);
}

Finding query_refusal(Verifier *verifier, const Problem *problem) {
    return refusal(verifier, problem, problem->query, verifier->point_count > 0);
}

Fault fault_at(Verifier *verifier, int index, sv_expr *answer) {
    verifier->oracle.gave_up = false;
    if (!oracle_evaluate(&verifier->oracle, &verifier->points[index], answer, verifier->actual))
        return verifier->oracle.gave_up ? FAULT_NONE : FAULT_UNDEFINED;
    return mpz_cmp(verifier->actual, verifier->expected[index]) != 0 ? FAULT_WRONG : FAULT_NONE;
}

static Finding compare_values(Verifier *verifier, const Problem *problem, sv_expr *answer) {
    for (int i = 0; i < verifier->point_count; i++) {
        Fault kind = fault_at(verifier, i, answer);
        if (kind)
            return fault(kind, sv_print(problem->ctx, answer), &verifier->points[i]);
    }
    return passed(verifier, true);
}

/* Python's code reads back, and has the divisions that every target's has. */
static Finding verify_code(Verifier *verifier, const Problem *problem, sv_expr *answer) {
    sv_context *ctx = problem->ctx;
    const char *text = sv_print_as(ctx, answer, SV_PYTHON);
    sv_expr *code = text && !sv_ran_out_of_fuel(ctx) ? sv_parse(ctx, text) : NULL;
    if (code && code != answer && compare_values(verifier, problem, code).fault)
        return fault(FAULT_MISPRINTED, text, NULL);
    if (code && divides_more_than_counted(ctx, answer, code))
        return fault(FAULT_DIVIDES_MORE, text, NULL);
    return passed(verifier, true);
}

static sv_expr *reread(sv_context *ctx, sv_expr *expr) {
    const char *text = sv_print(ctx, expr);
    return text ? sv_parse(ctx, text) : NULL;
}

/* `expr` has the query's values, so its printed form must have them too. */
static bool survives_printing(Verifier *verifier, const Problem *problem, sv_expr *expr) {
    sv_expr *copy = reread(problem->ctx, expr);
    return copy == expr || (copy && !compare_values(verifier, problem, copy).fault);
}

static bool is_costlier(sv_context *ctx, sv_expr *answer, sv_expr *query) {
    sv_cost after = {0}, before = {0};
    if (sv_cost_of(ctx, &answer, 1, &after) != SV_OK || sv_cost_of(ctx, &query, 1, &before) != SV_OK)
        return true;
    return after.hard != before.hard ? after.hard > before.hard : after.operations > before.operations;
}

/* So that no earlier answer stands in for the work, or lends its spelling. */
static bool starts_afresh(const Problem *problem) {
    sv_expr *refused = NULL;
    return sv_rollback(problem->ctx) == SV_OK && sv_push(problem->ctx) == SV_OK &&
           problem_load(problem, &refused) == SV_OK;
}

/* An answer that was held back by the query's width has another width itself, and promises nothing. */
static bool is_stable(const Problem *problem, sv_expr *answer) {
    sv_context *ctx = problem->ctx;
    if (!starts_afresh(problem))
        return false;
    const char *first = sv_print(ctx, answer), *second = sv_print(ctx, sv_simplify(ctx, answer));
    return (first && second && strcmp(first, second) == 0) ||
           (starts_afresh(problem) && sv_set_index_width(ctx, SV_WIDTH_UNBOUNDED) == SV_OK &&
            sv_simplify(ctx, problem->query) != answer);
}

static Finding verify_in_kernel(Verifier *verifier, const Problem *problem, sv_expr *answer) {
    Finding finding = compare_values(verifier, problem, answer);
    for (int i = 0; i < verifier->point_count && !finding.fault; i++) {
        if (is_too_wide_at(verifier, &verifier->points[i], answer))
            return fault(FAULT_WIDER, sv_print(problem->ctx, answer), &verifier->points[i]);
        if (is_unsafe_at(verifier, &verifier->points[i], answer))
            return fault(FAULT_UNSAFE, sv_print(problem->ctx, answer), &verifier->points[i]);
    }
    return finding;
}

/* Asks for each quotient by a product, or of a quotient, in the other spelling. Returns how many there are.
 */
static int ask_other_spellings(sv_context *ctx, sv_expr *expr) {
    int asked = 0;
    for (size_t i = 0; i < sv_operand_count(expr); i++)
        asked += ask_other_spellings(ctx, sv_operand(expr, i));
    if (sv_kind_of(expr) != SV_FLOORDIV && sv_kind_of(expr) != SV_MOD)
        return asked;
    sv_expr *a = sv_operand(expr, 0), *d = sv_operand(expr, 1);
    sv_expr *other =
        sv_kind_of(a) == SV_FLOORDIV ? sv_floordiv(ctx, sv_operand(a, 0), sv_mul(ctx, sv_operand(a, 1), d))
        : sv_kind_of(d) == SV_MUL    ? sv_modular_indexing(ctx, a, sv_operand(d, 0), sv_operand(d, 1))
                                     : NULL;
    return asked + (other && sv_simplify(ctx, other));
}

static Finding verify_after_other_spellings(Verifier *verifier, const Problem *problem, sv_expr *answer) {
    sv_expr *respelt = starts_afresh(problem) && ask_other_spellings(problem->ctx, answer)
                           ? sv_simplify(problem->ctx, problem->query)
                           : NULL;
    return respelt ? verify_in_kernel(verifier, problem, respelt) : passed(verifier, false);
}

static Finding verify_simplify(Verifier *verifier, const Problem *problem) {
    sv_context *ctx = problem->ctx;
    sv_expr *answer = sv_simplify(ctx, problem->query);
    if (!answer)
        return query_refusal(verifier, problem);
    bool is_final = !sv_ran_out_of_fuel(ctx);
    Finding finding = verify_in_kernel(verifier, problem, answer);
    if (finding.fault)
        return finding;
    if (!survives_printing(verifier, problem, problem->query) ||
        !survives_printing(verifier, problem, answer))
        return fault(FAULT_MISPRINTED, sv_print(ctx, answer), NULL);
    if (is_costlier(ctx, answer, problem->query))
        return fault(FAULT_COSTLIER, sv_print(ctx, answer), NULL);
    finding = verify_code(verifier, problem, answer);
    if (finding.fault)
        return finding;
    if (is_final && verifier->point_count > 0 && !is_stable(problem, answer))
        return fault(FAULT_UNSTABLE, sv_print(ctx, answer), NULL);
    Finding respelt = verify_after_other_spellings(verifier, problem, answer);
    return respelt.fault ? respelt : finding;
}

/* `signs` are those that the library leaves open for the query's value. */
static Finding compare_signs(const Verifier *verifier, unsigned signs, const char *answer) {
    for (int i = 0; i < verifier->point_count; i++) {
        int sign = mpz_sgn(verifier->expected[i]);
        if (!(signs & (sign < 0 ? SV_NEGATIVE : sign > 0 ? SV_POSITIVE : SV_ZERO)))
            return fault(FAULT_WRONG, answer, &verifier->points[i]);
    }
    return passed(verifier, signs != (SV_NEGATIVE | SV_ZERO | SV_POSITIVE));
}

static Finding verify_sign(Verifier *verifier, const Problem *problem) {
    static const char *const names[] = {"no sign", "< 0", "== 0", "<= 0", "> 0", "!= 0", ">= 0", "any sign"};
    unsigned signs = 0;
    if (sv_sign(problem->ctx, problem->query, &signs) != SV_OK)
        return query_refusal(verifier, problem);
    return compare_signs(verifier, signs, names[signs % 8]);
}

/* A false condition is 0, and so is the remainder of a multiple. */
static Finding compare_verdict(const Verifier *verifier, const Problem *problem, bool truth) {
    bool claims_zero = truth == (problem->kind == QUERY_MULTIPLE);
    return compare_signs(verifier, claims_zero ? SV_ZERO : SV_NEGATIVE | SV_POSITIVE,
                         truth ? "true" : "false");
}

static Finding verify_verdict(Verifier *verifier, const Problem *problem) {
    sv_expr *query = problem->query;
    sv_verdict verdict = SV_UNKNOWN;
    bool is_multiple = problem->kind == QUERY_MULTIPLE;
    sv_status status =
        is_multiple ? sv_is_multiple_of(problem->ctx, sv_operand(query, 0), sv_operand(query, 1), &verdict)
                    : sv_prove(problem->ctx, query, &verdict);
    if (status != SV_OK)
        return query_refusal(verifier, problem);
    return verdict == SV_UNKNOWN ? passed(verifier, false)
                                 : compare_verdict(verifier, problem, verdict == SV_PROVED);
}

/* `direction` is -1 for a lower bound and 1 for an upper one. */
static Finding compare_bound(Verifier *verifier, const Problem *problem, sv_expr *bound, int direction) {
    if (!oracle_evaluate(&verifier->oracle, &verifier->points[0], bound, verifier->actual))
        return passed(verifier, false);
    for (int i = 0; i < verifier->point_count; i++) {
        int order = mpz_cmp(verifier->expected[i], verifier->actual);
        if (direction < 0 ? order < 0 : order > 0)
            return fault(FAULT_WRONG, sv_print(problem->ctx, bound), &verifier->points[i]);
    }
    return passed(verifier, true);
}

static Finding verify_bounds(Verifier *verifier, const Problem *problem) {
    sv_expr *lo = NULL, *hi = NULL;
    if (sv_bounds(problem->ctx, problem->query, &lo, &hi) != SV_OK)
        return query_refusal(verifier, problem);
    Finding lower = compare_bound(verifier, problem, lo, -1);
    return lower.fault || !hi ? lower : compare_bound(verifier, problem, hi, 1);
}

static Finding verify_speculation(Verifier *verifier, const Problem *problem) {
    sv_set_speculation(problem->ctx, true);
    sv_expr *answer = sv_simplify(problem->ctx, problem->query);
    sv_set_speculation(problem->ctx, false);
    return answer ? verify_under_guards(verifier, problem, answer) : query_refusal(verifier, problem);
}

/* The hints may be missing, or be a point where the condition is not defined. */
static Finding verify_guard(Verifier *verifier, const Problem *problem) {
    bool truth = false;
    sv_status status = sv_guard(problem->ctx, problem->query, &truth);
    if (status == SV_OK)
        return verify_under_guards(verifier, problem, sv_bool(problem->ctx, truth));
    return status == SV_ERROR_NO_HINT || status == SV_ERROR_DIVISION ? passed(verifier, false)
                                                                     : query_refusal(verifier, problem);
}

static Finding verify_loops(Verifier *verifier, const Problem *problem) {
    const sv_nest *nest = sv_simplify_loops(problem->ctx, (sv_list){&problem->query, 1}, NULL);
    return nest ? verify_nest(verifier, problem, nest) : query_refusal(verifier, problem);
}

static Finding verify_reply_bound(Verifier *verifier, const Problem *problem, const char *digits,
                                  int direction) {
    sv_expr *bound = digits ? sv_parse(problem->ctx, digits) : NULL;
    if (digits && sv_kind_of(bound) != SV_INT)
        return fault(FAULT_UNREADABLE, "a bound that is no integer", NULL);
    return bound ? compare_bound(verifier, problem, bound, direction) : passed(verifier, false);
}

Finding verify_reply(Verifier *verifier, const Problem *problem, const Reply *reply) {
    tabulate_query(verifier, problem);
    if (!reply->is_given)
        return passed(verifier, false);
    if (problem->kind == QUERY_BOUNDS || problem->kind == QUERY_SIGN) {
        Finding lower = verify_reply_bound(verifier, problem, reply->lo, -1);
        return lower.fault || !reply->hi ? lower : verify_reply_bound(verifier, problem, reply->hi, 1);
    }
    const char *result = reply->result ? reply->result : "";
    if (problem->kind == QUERY_SIMPLIFY) {
        sv_expr *answer = sv_parse(problem->ctx, result);
        return answer ? compare_values(verifier, problem, answer)
                      : fault(FAULT_UNREADABLE, sv_last_error(problem->ctx)->message, NULL);
    }
    if (strcmp(result, "true") != 0 && strcmp(result, "false") != 0)
        return strcmp(result, "unknown") == 0 ? passed(verifier, false)
                                              : fault(FAULT_UNREADABLE, "no verdict", NULL);
    return compare_verdict(verifier, problem, *result == 't');
}

static size_t write_only_problem(void *problem, size_t index, FILE *out) {
    (void)index;
    return problem_write(problem, out);
}

static Finding verify_rival(Verifier *verifier, const Problem *problem) {
    Problem copy = *problem;
    Reply reply;
    (void)rival_ask(verifier->rival, write_only_problem, &copy, 1, &reply);
    Finding finding = verify_reply(verifier, problem, &reply);
    reply_free(&reply);
    return finding;
}

static Finding verify_in_scope(Verifier *verifier, const Problem *problem) {
    if (problem->kind == QUERY_INJECTIVE || problem->kind == QUERY_EXCLUSIVE || problem->kind == QUERY_COVERS)
        return verify_layout(verifier, problem);
    tabulate_query(verifier, problem);
    sv_expr *refused = NULL;
    if (problem_load(problem, &refused) != SV_OK)
        return refusal(verifier, problem, refused, true);
    switch (problem->kind) {
    case QUERY_SIMPLIFY: return verify_simplify(verifier, problem);
    case QUERY_BOUNDS: return verify_bounds(verifier, problem);
    case QUERY_SPECULATE: return verify_speculation(verifier, problem);
    case QUERY_GUARD: return verify_guard(verifier, problem);
    case QUERY_LOOPS: return verify_loops(verifier, problem);
    case QUERY_CHECK: return verify_check(verifier, problem);
    case QUERY_RANGE: return verify_range(verifier, problem);
    case QUERY_SIGN: return verify_sign(verifier, problem);
    default: return verify_verdict(verifier, problem);
    }
}

Finding verify_problem(Verifier *verifier, const Problem *problem) {
    if (problem->query && verifier->rival)
        return verify_rival(verifier, problem);
    if (!problem->query || sv_push(problem->ctx) != SV_OK)
        return refusal(verifier, problem, NULL, false);
    Finding finding = verify_in_scope(verifier, problem);
    sv_rollback(problem->ctx);
    return finding;
}

Finding verify_answer(Verifier *verifier, const Problem *problem, sv_expr *answer) {
    tabulate_query(verifier, problem);
    return compare_values(verifier, problem, answer);
}

void finding_write(const Finding *finding, const Problem *problem, FILE *out) {
    static const char *const descriptions[] = {
        [FAULT_NONE] = "no fault",
        [FAULT_REFUSED] = "a sound problem is refused",
        [FAULT_WRONG] = "the answer is wrong",
        [FAULT_UNDEFINED] = "the answer is undefined where the query is defined",
        [FAULT_UNSAFE] = "a host that computes both arms can compute the query, but not the answer",
        [FAULT_DIVIDES_MORE] = "the code divides more often than the cost says",
        [FAULT_COSTLIER] = "the answer costs more than the query",
        [FAULT_WIDER] = "the answer needs wider integers than the query",
        [FAULT_UNSTABLE] = "simplifying the answer changes it",
        [FAULT_MISPRINTED] = "the query or this answer reads back as something else",
        [FAULT_BAD_GUARD] = "a guard of this answer is false at the hints",
        [FAULT_UNREADABLE] = "the answer cannot be read",
    };
    problem_write(problem, out);
    fprintf(out, "# %s: %s\n", descriptions[finding->fault], finding->answer ? finding->answer : "");
    if (!finding->point)
        return;
    fputs("# at ", out);
    point_write(problem, finding->point, out);
    fputc('\n', out);
}
