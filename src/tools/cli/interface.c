/* The statements that say what a prologue takes and returns. */
#include "statements.h"
#include "tokens.h"

bool run_op(Job *job) {
    return sv_operator(job->ctx, job->cursor) == SV_OK ||
           job_fail_in_library(job, job->cursor + sv_last_error(job->ctx)->offset);
}

/* A list of sizes, which may start with `...`. */
static bool read_shape(Job *job, sv_list *sizes, bool *has_leading, const char *form) {
    if (!expect_token(job, "[", form))
        return false;
    *has_leading = accept_token(job, "...");
    if (*has_leading && *job->cursor != ']' && !expect_token(job, ",", form))
        return false;
    return read_until(job, ")]", sizes) && expect_token(job, "]", form);
}

static bool read_rank_limit(Job *job, size_t *most_rank) {
    if (!expect_token(job, "<=", "input NAME [..., SIZE] rank <= 4"))
        return false;
    const char *start = job->cursor;
    int64_t most = 0;
    sv_expr *literal = job_read_integer(job);
    if (literal && (!sv_int_value(literal, &most) || most < 1 || most > SV_MAX_RANK))
        return job_fail(job, start, "a limit on the rank is from 1 to %d", SV_MAX_RANK);
    *most_rank = (size_t)most;
    return literal;
}

bool run_input(Job *job) {
    static const char form[] = "input NAME [SIZE, ...] strides [STRIDE, ...]";
    const char *start = job->cursor;
    const char *name = read_word(job);
    sv_argument_shape shape = {.expands = name && job_accept(job, "expands")};
    if (!name || !read_shape(job, &shape.sizes, &shape.has_leading, form))
        return false;
    bool is_plain = !shape.expands && !shape.has_leading;
    bool has_strides = is_plain && job_accept(job, "strides");
    sv_list strides;
    if ((has_strides && !read_list(job, &strides, form)) ||
        (shape.has_leading && job_accept(job, "rank") && !read_rank_limit(job, &shape.most_rank)) ||
        !expect_finished(job, form) || !job_set_origin(job))
        return false;
    bool is_declared = is_plain ? sv_input(job->ctx, name, shape.sizes, has_strides ? &strides : NULL) != NULL
                                : sv_operator_input(job->ctx, name, &shape) == SV_OK;
    return is_declared || job_fail_in_library(job, start);
}

/* After the bracket. `names` has room for one more than the library takes, so that it does the refusing. */
static bool read_operands(Job *job, const char **names, size_t *count) {
    while (*count <= SV_MAX_ARGUMENTS && !accept_token(job, ")")) {
        if (*count && !expect_token(job, ",", "output broadcast(ARGUMENT, ...)"))
            return false;
        names[*count] = read_word(job);
        if (!names[(*count)++])
            return false;
    }
    return true;
}

static bool finish_output(Job *job, const char *start, sv_result_shape shape, const char *form) {
    bool has_dtype = job_accept(job, "dtype");
    shape.dtype = has_dtype ? read_word(job) : NULL;
    if ((has_dtype && !shape.dtype) ||
        (shape.operands.count <= SV_MAX_ARGUMENTS && !expect_finished(job, form)))
        return false;
    bool is_plain = !shape.has_leading && !shape.is_broadcast && !has_dtype;
    return (is_plain ? sv_output(job->ctx, shape.sizes) : sv_operator_output(job->ctx, &shape)) == SV_OK ||
           job_fail_in_library(job, start);
}

bool run_output(Job *job) {
    static const char form[] = "output NAME [SIZE, ...]";
    const char *start = job->cursor;
    const char *operands[SV_MAX_ARGUMENTS + 1];
    sv_result_shape shape = {.operands.items = operands};
    shape.is_broadcast = job_accept(job, "broadcast") && accept_token(job, "(");
    if (shape.is_broadcast)
        return read_operands(job, operands, &shape.operands.count) && finish_output(job, start, shape, form);
    job->cursor = (char *)start;
    const char *name = read_word(job);
    if (name && job_at_end(job))
        return sv_output_tensor(job->ctx, sv_find_tensor(job->ctx, name)) == SV_OK ||
               job_fail_in_library(job, start);
    return name && read_shape(job, &shape.sizes, &shape.has_leading, form) &&
           finish_output(job, start, shape, form);
}
