/* Every step keeps the witness valid: facts and symbols are only dropped, never changed. */
#include "tools/fuzzer/shrink.h"

#include <string.h>

enum { MAX_ATTEMPTS = 1000, MAX_ATTEMPTS_ON_RIVAL = 150 };

typedef struct {
    Verifier *verifier;
    Problem *problem;
    sv_context *scratch; /* reset for each attempt, since nothing else frees a query's memory */
    Fault fault;
    int attempts;
} Shrinker;

static bool adopt_if_failing(Shrinker *shrinker, const Problem *smaller) {
    if (shrinker->attempts++ >= (shrinker->verifier->rival ? MAX_ATTEMPTS_ON_RIVAL : MAX_ATTEMPTS))
        return false;
    sv_reset(shrinker->scratch);
    Problem copy = problem_copy(smaller, shrinker->scratch);
    if (verify_problem(shrinker->verifier, &copy).fault != shrinker->fault)
        return false;
    *shrinker->problem = *smaller;
    return true;
}

static bool drop_a_fact(Shrinker *shrinker) {
    for (int i = 0; i < shrinker->problem->fact_count; i++) {
        Problem smaller = *shrinker->problem;
        size_t later = (size_t)(--smaller.fact_count - i);
        memmove((void *)&smaller.facts[i], (void *)&smaller.facts[i + 1], later * sizeof(sv_expr *));
        memmove(&smaller.is_mask[i], &smaller.is_mask[i + 1], later * sizeof(bool));
        if (adopt_if_failing(shrinker, &smaller))
            return true;
    }
    return false;
}

static bool is_used(const Problem *problem, const sv_expr *symbol) {
    bool found = mentions(problem->query, symbol) || mentions(problem->second, symbol);
    for (int i = 0; i < problem->fact_count; i++)
        found = found || mentions(problem->facts[i], symbol);
    for (int i = 0; i < problem->symbol_count; i++) {
        const sv_declaration *declaration = &problem->symbols[i].declaration;
        found = found || mentions(declaration->extent, symbol) || mentions(declaration->length, symbol) ||
                mentions(declaration->least.value, symbol) || mentions(declaration->most.value, symbol);
    }
    return found;
}

static bool drop_a_symbol(Shrinker *shrinker) {
    for (int i = 0; i < shrinker->problem->symbol_count; i++) {
        Problem smaller = *shrinker->problem;
        if (is_used(&smaller, smaller.symbols[i].symbol))
            continue;
        size_t later = (size_t)(--smaller.symbol_count - i);
        memmove(&smaller.symbols[i], &smaller.symbols[i + 1], later * sizeof *smaller.symbols);
        if (adopt_if_failing(shrinker, &smaller))
            return true;
    }
    return false;
}

static bool replace_part(Shrinker *shrinker, sv_expr *part, sv_expr *replacement) {
    Problem smaller = *shrinker->problem;
    if (sv_is_condition(part) != sv_is_condition(replacement) || is_table_of(&smaller, part) ||
        is_table_of(&smaller, replacement))
        return false;
    open_tables(&smaller, smaller.ctx);
    smaller.query = sv_substitute(smaller.ctx, smaller.query, &part, &replacement, 1);
    (void)sv_rollback(smaller.ctx);
    if (!smaller.query || (smaller.kind == QUERY_MULTIPLE && sv_kind_of(smaller.query) != SV_MOD))
        return false;
    return smaller.query != shrinker->problem->query && adopt_if_failing(shrinker, &smaller);
}

/* Replaces `part`, or something inside it, with one of its own operands or with 1. */
static bool prune(Shrinker *shrinker, sv_expr *part) {
    size_t count = sv_operand_count(part);
    for (size_t i = 0; i < count; i++)
        if (replace_part(shrinker, part, sv_operand(part, i)))
            return true;
    if (replace_part(shrinker, part, sv_int(shrinker->problem->ctx, 1)))
        return true;
    for (size_t i = 0; i < count; i++)
        if (prune(shrinker, sv_operand(part, i)))
            return true;
    return false;
}

Finding shrink_problem(Verifier *verifier, Problem *problem, const sv_options *options) {
    Shrinker shrinker = {verifier, problem, sv_create(options), verify_problem(verifier, problem).fault, 0};
    bool has_shrunk = shrinker.scratch && shrinker.fault != FAULT_NONE;
    while (has_shrunk)
        has_shrunk = drop_a_fact(&shrinker) || prune(&shrinker, problem->query) || drop_a_symbol(&shrinker);
    sv_destroy(shrinker.scratch);
    return verify_problem(verifier, problem);
}
