/* The statements about views. */
#include <stdlib.h>
#include <string.h>

#include "statements.h"
#include "tokens.h"

/* ---- Reading arguments ---- */

static sv_expr *read_expr(Job *job, const char *form) {
    sv_list one;
    if (!read_until(job, ",)]", &one))
        return NULL;
    if (one.count == 0)
        job_fail(job, job->cursor, "expected an expression, as in `%s`", form);
    return one.count ? one.items[0] : NULL;
}

static const sv_tensor *read_tensor(Job *job) {
    const char *start = job->cursor;
    const char *name = read_word(job);
    const sv_tensor *tensor = name ? sv_find_tensor(job->ctx, name) : NULL;
    if (name && !tensor)
        job_fail_in_library(job, start);
    return tensor;
}

static bool as_dimension(Job *job, const char *blamed, const sv_expr *expr, int64_t *dim) {
    return sv_int_value(expr, dim) || job_fail(job, blamed, "a dimension must be a small integer literal");
}

/* ---- Operations ---- */

enum { MOST_OF_A_KIND = 3 };

/* The arguments of one operation, by kind and in the order written. */
typedef struct {
    const sv_tensor **tensors;
    int64_t *dims; /* these two have room for whatever the statement holds */
    sv_expr *exprs[MOST_OF_A_KIND];
    sv_list lists[MOST_OF_A_KIND];
    size_t tensor_count, dim_count, expr_count, list_count;
} Arguments;

typedef enum {
    OP_VIEW,
    OP_RESHAPE,
    OP_FLATTEN,
    OP_PERMUTE,
    OP_TRANSPOSE,
    OP_SLICE,
    OP_SELECT,
    OP_EXPAND,
    OP_SQUEEZE,
    OP_UNSQUEEZE,
    OP_UNFOLD,
    OP_DIAGONAL,
    OP_AS_STRIDED,
    OP_BROADCAST,
} Operation;

/* In a signature, t is a tensor, d a dimension and e an expression. A capital stands for several. */
static const struct {
    const char *name, *signature, *form;
} operations[] = {
    [OP_VIEW] = {"view", "tE", "view(TENSOR, [SIZE, ...])"},
    [OP_RESHAPE] = {"reshape", "tE", "reshape(TENSOR, [SIZE, ...])"},
    [OP_FLATTEN] = {"flatten", "tdd", "flatten(TENSOR, FIRST, LAST)"},
    [OP_PERMUTE] = {"permute", "tD", "permute(TENSOR, [DIM, ...])"},
    [OP_TRANSPOSE] = {"transpose", "tdd", "transpose(TENSOR, DIM, DIM)"},
    [OP_SLICE] = {"slice", "tdeee", "slice(TENSOR, DIM, START, END, STEP)"},
    [OP_SELECT] = {"select", "tde", "select(TENSOR, DIM, INDEX)"},
    [OP_EXPAND] = {"expand", "tE", "expand(TENSOR, [SIZE, ...])"},
    [OP_SQUEEZE] = {"squeeze", "td", "squeeze(TENSOR, DIM)"},
    [OP_UNSQUEEZE] = {"unsqueeze", "td", "unsqueeze(TENSOR, DIM)"},
    [OP_UNFOLD] = {"unfold", "tdee", "unfold(TENSOR, DIM, SIZE, STEP)"},
    [OP_DIAGONAL] = {"diagonal", "tedd", "diagonal(TENSOR, OFFSET, DIM, DIM)"},
    [OP_AS_STRIDED] = {"as_strided", "tEEe", "as_strided(TENSOR, [SIZE, ...], [STRIDE, ...], OFFSET)"},
    [OP_BROADCAST] = {"broadcast", "T", "broadcast(TENSOR, ...)"},
};

static const sv_tensor *apply(sv_context *ctx, Operation operation, const Arguments *arguments) {
    const sv_tensor *tensor = arguments->tensors[0];
    const int64_t *dims = arguments->dims;
    sv_expr *const *exprs = arguments->exprs;
    const sv_list *lists = arguments->lists;
    switch (operation) {
    case OP_VIEW: return sv_view(ctx, tensor, lists[0]);
    case OP_RESHAPE: return sv_reshape(ctx, tensor, lists[0]);
    case OP_FLATTEN: return sv_flatten(ctx, tensor, dims[0], dims[1]);
    case OP_PERMUTE: return sv_permute(ctx, tensor, (sv_dims){dims, arguments->dim_count});
    case OP_TRANSPOSE: return sv_transpose(ctx, tensor, dims[0], dims[1]);
    case OP_SLICE: return sv_slice(ctx, tensor, dims[0], exprs[0], exprs[1], exprs[2]);
    case OP_SELECT: return sv_select(ctx, tensor, dims[0], exprs[0]);
    case OP_EXPAND: return sv_expand(ctx, tensor, lists[0]);
    case OP_SQUEEZE: return sv_squeeze(ctx, tensor, dims[0]);
    case OP_UNSQUEEZE: return sv_unsqueeze(ctx, tensor, dims[0]);
    case OP_UNFOLD: return sv_unfold(ctx, tensor, dims[0], exprs[0], exprs[1]);
    case OP_DIAGONAL: return sv_diagonal(ctx, tensor, exprs[0], dims[0], dims[1]);
    case OP_AS_STRIDED: return sv_as_strided(ctx, tensor, lists[0], lists[1], exprs[0]);
    default: return sv_broadcast(ctx, arguments->tensors, arguments->tensor_count);
    }
}

static bool read_tensors(Job *job, Arguments *arguments, bool takes_several) {
    do {
        arguments->tensors[arguments->tensor_count] = read_tensor(job);
        if (!arguments->tensors[arguments->tensor_count++])
            return false;
    } while (takes_several && accept_token(job, ",") && *job->cursor != ')');
    return true;
}

static bool read_dimensions(Job *job, Arguments *arguments, const char *form) {
    const char *start = job->cursor;
    sv_list list;
    if (!read_list(job, &list, form))
        return false;
    for (size_t k = 0; k < list.count; k++)
        if (!as_dimension(job, start, list.items[k], &arguments->dims[arguments->dim_count++]))
            return false;
    return true;
}

static bool read_argument(Job *job, char kind, Arguments *arguments, const char *form) {
    if (kind == 't' || kind == 'T')
        return read_tensors(job, arguments, kind == 'T');
    if (kind == 'D')
        return read_dimensions(job, arguments, form);
    if (kind == 'E')
        return read_list(job, &arguments->lists[arguments->list_count++], form);
    const char *start = job->cursor;
    sv_expr *expr = read_expr(job, form);
    if (kind == 'd')
        return expr && as_dimension(job, start, expr, &arguments->dims[arguments->dim_count++]);
    arguments->exprs[arguments->expr_count++] = expr;
    return expr;
}

static bool read_arguments(Job *job, Operation operation, Arguments *arguments) {
    const char *signature = operations[operation].signature;
    const char *form = operations[operation].form;
    for (size_t k = 0; signature[k]; k++)
        if (!expect_token(job, k ? "," : "(", form) || !read_argument(job, signature[k], arguments, form))
            return false;
    (void)accept_token(job, ",");
    return expect_token(job, ")", form) && expect_finished(job, form);
}

static bool read_operation(Job *job, Operation *operation) {
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        *operation = (Operation)i;
        if (job_accept(job, operations[i].name))
            return true;
    }
    job_fail(job, job->cursor, "expected one of:");
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        job_extend_message(job, " ");
        job_extend_message(job, operations[i].name);
    }
    return false;
}

static const sv_tensor *read_and_apply(Job *job, Arguments *arguments) {
    const char *start = job->cursor;
    Operation operation;
    if (!read_operation(job, &operation) || !read_arguments(job, operation, arguments))
        return NULL;
    const sv_tensor *result = apply(job->ctx, operation, arguments);
    if (!result)
        job_fail_in_library(job, start);
    return result;
}

static const sv_tensor *run_operation(Job *job) {
    size_t most = strlen(job->cursor) + 1;
    Arguments arguments = {.tensors = (const sv_tensor **)calloc(most, sizeof(sv_tensor *)),
                           .dims = calloc(most, sizeof(int64_t))};
    const sv_tensor *result = NULL;
    if (arguments.tensors && arguments.dims)
        result = read_and_apply(job, &arguments);
    else
        job_fail(job, job->cursor, "out of memory");
    free((void *)arguments.tensors);
    free(arguments.dims);
    return result;
}

/* ---- Answers ---- */

/* An answer is begun only once all of it is known to print. */
static bool check_printable(Job *job, sv_list exprs) {
    for (size_t k = 0; k < exprs.count; k++)
        if (!spell_expr(job->output, exprs.items[k]))
            return job_fail_in_library(job, job->statement->text);
    return true;
}

static void answer_exprs(const Job *job, const char *key, sv_list exprs) {
    answer_list_open(job->output, key);
    for (size_t k = 0; k < exprs.count; k++)
        answer_string(job->output, NULL, spell_expr(job->output, exprs.items[k]));
    answer_list_close(job->output);
}

/* ---- Statements ---- */

bool run_tensor(Job *job) {
    const char *start = job->cursor;
    const char *name = read_word(job);
    if (!name || !expect_token(job, "=", "tensor NAME = OP(TENSOR, ...)") || !job_set_origin(job))
        return false;
    const sv_tensor *tensor = run_operation(job);
    if (!tensor || !check_printable(job, sv_layout_of(tensor)->sizes))
        return false;
    if (!sv_name_tensor(job->ctx, name, tensor))
        return job_fail_in_library(job, start);
    answer_begin(job->output, job->statement, "tensor");
    answer_string(job->output, "name", name);
    answer_punctuation(job->output, " ");
    answer_exprs(job, "sizes", sv_layout_of(tensor)->sizes);
    answer_end(job->output);
    return true;
}

bool run_layout(Job *job) {
    const Output *output = job->output;
    const sv_layout *layout = sv_layout_of(read_tensor(job));
    if (!layout || !expect_finished(job, "layout NAME") || !check_printable(job, layout->sizes) ||
        !check_printable(job, layout->strides) || !check_printable(job, (sv_list){&layout->offset, 1}))
        return false;
    answer_begin(output, job->statement, "layout");
    answer_punctuation(output, "sizes ");
    answer_exprs(job, "sizes", layout->sizes);
    answer_punctuation(output, " strides ");
    answer_exprs(job, "strides", layout->strides);
    answer_punctuation(output, " offset ");
    answer_string(output, "offset", spell_expr(job->output, layout->offset));
    answer_punctuation(output, " copy ");
    answer_integer(output, "copy", layout->copy ? "true" : "false");
    answer_end(output);
    return true;
}

bool run_invert(Job *job) {
    static const char form[] = "invert VIEW BASE[INDEX, ...]";
    const char *start = job->cursor;
    const sv_tensor *view = read_tensor(job);
    const sv_tensor *base = view ? read_tensor(job) : NULL;
    sv_list index;
    if (!base || !read_list(job, &index, form) || !expect_finished(job, form) || !job_set_origin(job))
        return false;
    sv_inverse inverse;
    if (sv_invert_view(job->ctx, view, base, index, &inverse) != SV_OK)
        return job_fail_in_library(job, start);
    if (!check_printable(job, inverse.index) || !check_printable(job, (sv_list){&inverse.is_held, 1}))
        return false;
    answer_begin(job->output, job->statement, "invert");
    answer_exprs(job, "index", inverse.index);
    answer_punctuation(job->output, " if ");
    answer_string(job->output, "held", spell_expr(job->output, inverse.is_held));
    answer_end(job->output);
    return true;
}
