/* The statements about views. */
#include "problem/statements.h"

static const sv_tensor *read_tensor(Job *job) {
    const char *start = job->in.cursor;
    const sv_tensor *tensor = sv_find_tensor(job->ctx, read_word(job));
    need(job, tensor, start);
    return tensor;
}

/* ---- Operations ---- */

/* The arguments of one operation, by kind and in the order written. */
typedef struct {
    VEC(const sv_tensor *) tensors;
    VEC(int64_t) dims;
    Exprs exprs;
    VEC(sv_list) lists;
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
    const sv_tensor *tensor = arguments->tensors.items[0];
    const int64_t *dims = arguments->dims.items;
    sv_expr *const *exprs = arguments->exprs.items;
    const sv_list *lists = arguments->lists.items;
    switch (operation) {
    case OP_VIEW: return sv_view(ctx, tensor, lists[0]);
    case OP_RESHAPE: return sv_reshape(ctx, tensor, lists[0]);
    case OP_FLATTEN: return sv_flatten(ctx, tensor, dims[0], dims[1]);
    case OP_PERMUTE: return sv_permute(ctx, tensor, (sv_dims){dims, arguments->dims.count});
    case OP_TRANSPOSE: return sv_transpose(ctx, tensor, dims[0], dims[1]);
    case OP_SLICE: return sv_slice(ctx, tensor, dims[0], exprs[0], exprs[1], exprs[2]);
    case OP_SELECT: return sv_select(ctx, tensor, dims[0], exprs[0]);
    case OP_EXPAND: return sv_expand(ctx, tensor, lists[0]);
    case OP_SQUEEZE: return sv_squeeze(ctx, tensor, dims[0]);
    case OP_UNSQUEEZE: return sv_unsqueeze(ctx, tensor, dims[0]);
    case OP_UNFOLD: return sv_unfold(ctx, tensor, dims[0], exprs[0], exprs[1]);
    case OP_DIAGONAL: return sv_diagonal(ctx, tensor, exprs[0], dims[0], dims[1]);
    case OP_AS_STRIDED: return sv_as_strided(ctx, tensor, lists[0], lists[1], exprs[0]);
    case OP_BROADCAST: break;
    }
    return sv_broadcast(ctx, arguments->tensors.items, arguments->tensors.count);
}

static sv_list read_one(Job *job, const char *form) {
    sv_list one = read_until(job, ",)]");
    if (one.count == 0)
        refuse(job, job->in.cursor, "expected an expression, as in `%s`", form);
    return one;
}

static void read_dimensions(Job *job, bool takes_several, Arguments *arguments, const char *form) {
    const char *start = job->in.cursor;
    sv_list list = takes_several ? read_list(job, form) : read_one(job, form);
    for (size_t k = 0; k < list.count; k++) {
        int64_t dim = 0;
        if (!sv_int_value(list.items[k], &dim))
            refuse(job, start, "a dimension must be a small integer literal");
        VEC_PUSH(job->in.ctx, arguments->dims, dim);
    }
}

static void read_argument(Job *job, char kind, Arguments *arguments, const char *form) {
    Context *scratch = job->in.ctx;
    if (kind == 'd' || kind == 'D')
        read_dimensions(job, kind == 'D', arguments, form);
    else if (kind == 'e')
        VEC_PUSH(scratch, arguments->exprs, read_one(job, form).items[0]);
    else if (kind == 'E')
        VEC_PUSH(scratch, arguments->lists, read_list(job, form));
    else
        do
            VEC_PUSH(scratch, arguments->tensors, read_tensor(job));
        while (kind == 'T' && accept(job, ",") && *job->in.cursor != ')');
}

static Operation read_operation(Job *job) {
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (accept(job, operations[i].name))
            return (Operation)i;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        text_format(job->in.ctx, &names, " %s", operations[i].name);
    refuse(job, job->in.cursor, "expected one of:%s", names.items);
}

static const sv_tensor *run_operation(Job *job) {
    const char *start = job->in.cursor;
    Operation operation = read_operation(job);
    const char *signature = operations[operation].signature;
    const char *form = operations[operation].form;
    Arguments arguments = {0};
    VEC_RESERVE(job->in.ctx, arguments.tensors, 1);
    for (size_t k = 0; signature[k]; k++) {
        expect(job, k ? "," : "(", form);
        read_argument(job, signature[k], &arguments, form);
    }
    (void)accept(job, ",");
    expect(job, ")", form);
    expect_end(job, form);
    const sv_tensor *result = apply(job->ctx, operation, &arguments);
    need(job, result, start);
    return result;
}

/* ---- Statements ---- */

void run_tensor(Job *job) {
    const char *start = job->in.cursor;
    const char *name = read_word(job);
    expect(job, "=", "tensor NAME = OP(TENSOR, ...)");
    set_origin(job);
    const sv_tensor *tensor = run_operation(job);
    put_string(job, "name", name);
    say(job, " ");
    put_exprs(job, "sizes", sv_layout_of(tensor)->sizes, IN_KERNEL);
    need(job, sv_name_tensor(job->ctx, name, tensor), start);
}

void run_layout(Job *job) {
    const sv_layout *layout = sv_layout_of(read_tensor(job));
    expect_end(job, "layout NAME");
    put_exprs(job, labelled(job, "sizes"), layout->sizes, IN_KERNEL);
    put_exprs(job, labelled(job, "strides"), layout->strides, IN_KERNEL);
    put_expr(job, labelled(job, "offset"), layout->offset, IN_KERNEL);
    put_literal(job, labelled(job, "copy"), layout->copy ? "true" : "false");
}

void run_invert(Job *job) {
    static const char form[] = "invert VIEW BASE[INDEX, ...]";
    const char *start = job->in.cursor;
    const sv_tensor *view = read_tensor(job);
    const sv_tensor *base = read_tensor(job);
    sv_list index = read_list(job, form);
    expect_end(job, form);
    set_origin(job);
    sv_inverse inverse;
    need(job, sv_invert_view(job->ctx, view, base, index, &inverse) == SV_OK, start);
    put_exprs(job, "index", inverse.index, IN_KERNEL);
    say(job, " if ");
    put_expr(job, "held", inverse.is_held, IN_KERNEL);
}
