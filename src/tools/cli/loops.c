/* The statements that ask about the whole loop nest. */
#include <stdlib.h>

#include "statements.h"

static void answer_names(const Output *output, const char *key, sv_list symbols) {
    answer_list_open(output, key);
    for (size_t i = 0; i < symbols.count; i++)
        answer_string(output, NULL, spell_name(output, symbols.items[i]));
    answer_list_close(output);
}

void answer_groups(const Output *output, const sv_nest *nest) {
    answer_punctuation(output, "groups ");
    answer_list_open(output, "groups");
    for (size_t i = 0; i < nest->count; i++)
        answer_names(output, NULL, nest->groups[i]);
    answer_list_close(output);
}

bool enter_if_asked(Job *job, const sv_nest *nest) {
    return !job->enters_nest || sv_enter_nest(job->ctx, nest) == SV_OK ||
           job_fail_in_library(job, job->cursor);
}

static bool print_all(const Output *output, Speller *spell, sv_list exprs, const char **texts) {
    for (size_t i = 0; i < exprs.count; i++) {
        texts[i] = spell(output, exprs.items[i]);
        if (!texts[i])
            return false;
    }
    return true;
}

/* `texts` has room for the sizes and the indices. */
static bool answer_nest(Job *job, const sv_nest *nest, const char **texts) {
    const Output *output = job->output;
    if (!print_all(output, spell_without_facts, nest->sizes, texts) ||
        !print_all(output, spell_expr, nest->indices, texts + nest->count))
        return job_fail_in_expression(job);
    if (!enter_if_asked(job, nest))
        return false;
    answer_begin(output, job->statement, "loops");
    answer_groups(output, nest);
    answer_punctuation(output, " sizes ");
    answer_list(output, "sizes", texts, nest->count);
    answer_punctuation(output, " indices ");
    answer_list(output, "indices", texts + nest->count, nest->indices.count);
    answer_end(output);
    return true;
}

static sv_expr *steps_of(sv_context *ctx, sv_list loops) {
    sv_expr *steps = sv_int(ctx, 1);
    for (size_t i = 0; i < loops.count; i++) {
        sv_declaration loop = {.extent = NULL};
        (void)sv_declaration_of(ctx, loops.items[i], &loop);
        steps = sv_mul(ctx, steps, loop.extent);
    }
    return steps;
}

/* Over the old variables, each new formula is the old one, and each new extent is that of its group. */
static bool claim_nest(Job *job, sv_list formulas, const sv_nest *nest) {
    for (size_t i = 0; i < formulas.count + nest->count; i++) {
        bool is_formula = i < formulas.count;
        sv_expr *before =
            is_formula ? formulas.items[i] : steps_of(job->ctx, nest->groups[i - formulas.count]);
        sv_expr *after = is_formula ? nest->indices.items[i] : nest->sizes.items[i - formulas.count];
        if (!job_claim(job, before,
                       sv_substitute(job->ctx, after, nest->vars.items, nest->new_values.items, nest->count)))
            return false;
    }
    return true;
}

bool run_loops(Job *job) {
    sv_list formulas = {NULL, 0};
    if (!job_parse_list(job, &formulas))
        return false;
    const sv_nest *nest = sv_simplify_loops(job->ctx, formulas, NULL);
    if (!nest)
        return job_fail_in_expression(job);
    if (job->output->audit && !claim_nest(job, formulas, nest))
        return false;
    const char **texts = (const char **)calloc(nest->count + formulas.count + 1, sizeof *texts);
    bool is_answered = texts ? answer_nest(job, nest, texts) : job_fail(job, job->cursor, "out of memory");
    free((void *)texts);
    return is_answered;
}

/* `strides` and `texts` have room for each of `vars`. */
static bool answer_strides(Job *job, sv_expr *index, sv_list vars, sv_stride *strides, const char **texts) {
    const Output *output = job->output;
    if (sv_stride_vars(job->ctx, index, vars, strides) != SV_OK)
        return job_fail_in_expression(job);
    for (size_t i = 0; i < vars.count; i++)
        if (strides[i].stride &&
            !print_all(output, spell_without_facts, (sv_list){&strides[i].stride, 1}, &texts[i]))
            return job_fail_in_expression(job);
    /* With a loop, the strides have shown that the index is defined elsewhere. */
    const char *offset = spell_without_facts(output, sv_offset_var(job->ctx, index, vars));
    if (!offset && (vars.count == 0 || sv_last_error(job->ctx)->status != SV_ERROR_DIVISION))
        return job_fail_in_expression(job);
    answer_begin(output, job->statement, "strides");
    answer_punctuation(output, "vars ");
    answer_names(output, "vars", vars);
    answer_punctuation(output, " strides ");
    answer_list(output, "strides", texts, vars.count);
    if (output->is_json) {
        answer_list_open(output, "exact");
        for (size_t i = 0; i < vars.count; i++)
            answer_integer(output, NULL, texts[i] ? "true" : "false");
        answer_list_close(output);
    }
    answer_punctuation(output, " offset ");
    answer_string(output, "offset", offset);
    answer_end(output);
    return true;
}

bool run_strides(Job *job) {
    sv_expr *index = job_parse_rest(job);
    if (!index)
        return false;
    sv_list vars;
    if (sv_loop_vars(job->ctx, &vars) != SV_OK)
        return job_fail_in_expression(job);
    sv_stride *strides = calloc(vars.count + 1, sizeof *strides);
    const char **texts = (const char **)calloc(vars.count + 1, sizeof *texts);
    bool is_answered = strides && texts ? answer_strides(job, index, vars, strides, texts)
                                        : job_fail(job, job->cursor, "out of memory");
    free(strides);
    free((void *)texts);
    return is_answered;
}
