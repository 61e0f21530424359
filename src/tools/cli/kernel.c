/* The statements for code generators: whole kernels, vector lanes and index width. */
#include <stdlib.h>

#include "statements.h"

/* The strings of one list in an answer, on the heap. */
typedef struct {
    char **items;
    size_t count;
} Strings;

static void strings_free(Strings *strings) {
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free((void *)strings->items);
}

static bool strings_reserve(Job *job, Strings *strings, size_t capacity) {
    strings->items = (char **)calloc(capacity + 1, sizeof *strings->items);
    return strings->items || job_fail(job, job->cursor, "out of memory");
}

/* Appends "name = value", or the value alone if `symbol` is NULL. */
static bool strings_add(Job *job, Speller *spell, Strings *strings, const sv_expr *symbol, sv_expr *value) {
    const char *text = spell(job->output, value);
    const char *name = symbol ? spell_name(job->output, symbol) : "";
    if (!text || !name)
        return job_fail_in_expression(job);
    if (asprintf(&strings->items[strings->count], "%s%s%s", name, symbol ? " = " : "", text) < 0)
        return job_fail(job, job->cursor, "out of memory");
    strings->count++;
    return true;
}

static bool print_values(Job *job, Speller *spell, sv_list values, Strings *strings) {
    bool printed = strings_reserve(job, strings, values.count);
    for (size_t i = 0; printed && i < values.count; i++)
        printed = strings_add(job, spell, strings, NULL, values.items[i]);
    return printed;
}

static bool print_definitions(Job *job, Speller *spell, sv_definitions definitions, Strings *strings) {
    bool printed = strings_reserve(job, strings, definitions.count);
    for (size_t i = 0; printed && i < definitions.count; i++)
        printed = strings_add(job, spell, strings, definitions.items[i].symbol, definitions.items[i].value);
    return printed;
}

/* Plain output labels the list with its key. */
static void answer_strings(const Output *output, const char *key, Strings strings) {
    answer_punctuation(output, " ");
    answer_punctuation(output, key);
    answer_punctuation(output, " ");
    answer_list(output, key, (const char *const *)strings.items, strings.count);
}

static bool answer_kernel(Job *job, const sv_kernel *kernel) {
    enum { SIZES, INDICES, PRECOMPUTED, TEMPORARIES, LIST_COUNT };
    static const char *const keys[LIST_COUNT] = {"sizes", "indices", "precomputed", "temporaries"};
    Strings lists[LIST_COUNT] = {0};
    bool printed = print_values(job, spell_without_facts, kernel->sizes, &lists[SIZES]) &&
                   print_values(job, spell_expr, kernel->indices, &lists[INDICES]) &&
                   print_definitions(job, spell_without_facts, kernel->precomputed, &lists[PRECOMPUTED]) &&
                   print_definitions(job, spell_expr, kernel->temporaries, &lists[TEMPORARIES]) &&
                   enter_if_asked(job, kernel->nest);
    if (printed) {
        answer_begin(job->output, job->statement, "kernel");
        answer_groups(job->output, kernel->nest);
        for (int i = 0; i < LIST_COUNT; i++)
            answer_strings(job->output, keys[i], lists[i]);
        answer_end(job->output);
    }
    for (int i = 0; i < LIST_COUNT; i++)
        strings_free(&lists[i]);
    return printed;
}

bool run_kernel(Job *job) {
    sv_list indices = {NULL, 0};
    if (!job_parse_list(job, &indices))
        return false;
    if (!job_set_origin(job))
        return false;
    sv_access *loads = calloc(indices.count + 1, sizeof *loads);
    if (!loads)
        return job_fail(job, job->cursor, "out of memory");
    for (size_t i = 0; i < indices.count; i++)
        loads[i] = (sv_access){SV_LOAD, indices.items[i]};
    const sv_kernel *kernel = sv_simplify_kernel(job->ctx, loads, indices.count, NULL);
    free(loads);
    if (!kernel)
        return job_fail_in_expression(job);
    return answer_kernel(job, kernel);
}

bool run_enter(Job *job) {
    job->enters_nest = true;
    if (job_accept(job, "loops"))
        return run_loops(job);
    return job_accept(job, "kernel")
               ? run_kernel(job)
               : job_fail(job, job->cursor, "expected `enter loops EXPR, ...` or `enter kernel EXPR, ...`");
}

static bool read_lane_count(Job *job, int64_t *lanes) {
    const char *start = job->cursor;
    sv_expr *count = job_read_integer(job);
    if (count && sv_int_value(count, lanes) && *lanes >= 1)
        return true;
    return job_fail(job, start, "expected a positive number of lanes; write `lanes N VAR EXPR`");
}

bool run_lanes(Job *job) {
    static const char *const words[] = {
        [SV_LANES_UNKNOWN] = "unknown", [SV_LANES_UNIFORM] = "uniform", [SV_LANES_CONTIGUOUS] = "contiguous"};
    int64_t lanes = 0;
    if (!read_lane_count(job, &lanes))
        return false;
    const char *var_at = job->cursor;
    sv_expr *var = job_read_symbol(job);
    sv_expr *index = var ? job_parse_rest(job) : NULL;
    if (!index)
        return false;
    sv_lane_pattern pattern = SV_LANES_UNKNOWN;
    if (sv_lanes(job->ctx, index, var, lanes, &pattern) == SV_OK)
        return job_answer(job, "lanes", words[pattern]);
    return sv_last_error(job->ctx)->status == SV_ERROR_ARGUMENT ? job_fail_in_library(job, var_at)
                                                                : job_fail_in_expression(job);
}

bool run_fits32(Job *job) {
    sv_expr *index = job_parse_rest(job);
    sv_width width;
    if (!index)
        return false;
    if (sv_fits_32_bits(job->ctx, index, &width) != SV_OK)
        return job_fail_in_expression(job);
    Strings needs = {0};
    bool printed = print_values(job, spell_without_facts, width.guards, &needs);
    if (printed) {
        answer_begin(job->output, job->statement, "fits32");
        answer_string(job->output, "result", width.fits ? "true" : "unknown");
        if (needs.count > 0 || job->output->is_json)
            answer_strings(job->output, "needs", needs);
        answer_end(job->output);
    }
    strings_free(&needs);
    return printed;
}
