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
    sv_window window;
    sv_pad_mode mode;
    bool keeps_dims;
} Arguments;

/* In a signature, t is a tensor, d a dimension and e an expression. A capital stands for a list of them, and
 * * for tensors with no brackets. */
// clang-format off
#define EACH_OPERATION(ROW) \
    ROW(view,           "tE",    "TENSOR, [SIZE, ...]", t, lists[0]) \
    ROW(reshape,        "tE",    "TENSOR, [SIZE, ...]", t, lists[0]) \
    ROW(flatten,        "tdd",   "TENSOR, FIRST, LAST", t, dim[0], dim[1]) \
    ROW(permute,        "tD",    "TENSOR, [DIM, ...]", t, dims) \
    ROW(transpose,      "tdd",   "TENSOR, DIM, DIM", t, dim[0], dim[1]) \
    ROW(slice,          "tdeee", "TENSOR, DIM, START, END, STEP", t, dim[0], exprs[0], exprs[1], exprs[2]) \
    ROW(select,         "tde",   "TENSOR, DIM, INDEX", t, dim[0], exprs[0]) \
    ROW(expand,         "tE",    "TENSOR, [SIZE, ...]", t, lists[0]) \
    ROW(squeeze,        "td",    "TENSOR, DIM", t, dim[0]) \
    ROW(unsqueeze,      "td",    "TENSOR, DIM", t, dim[0]) \
    ROW(unfold,         "tdee",  "TENSOR, DIM, SIZE, STEP", t, dim[0], exprs[0], exprs[1]) \
    ROW(diagonal,       "tedd",  "TENSOR, OFFSET, DIM, DIM", t, exprs[0], dim[0], dim[1]) \
    ROW(as_strided,     "tEEe",  "TENSOR, [SIZE, ...], [STRIDE, ...], OFFSET", t, lists[0], lists[1], exprs[0]) \
    ROW(broadcast,      "*",     "TENSOR, ...", all, given->tensors.count) \
    ROW(broadcast_any,  "*",     "TENSOR, ...", all, given->tensors.count) \
    ROW(expand_any,     "tE",    "TENSOR, [SIZE, ...]", t, lists[0]) \
    ROW(empty,          "E",     "[SIZE, ...]", lists[0]) \
    ROW(cat,            "Td",    "[TENSOR, ...], DIM", all, given->tensors.count, dim[0]) \
    ROW(pad,            "tE",    "TENSOR, [BEFORE, AFTER, ...], mode=reflect", t, lists[0], given->mode) \
    ROW(flip,           "tD",    "TENSOR, [DIM, ...]", t, dims) \
    ROW(python_slice,   "tdeee", "TENSOR, DIM, START, END, STEP", t, dim[0], exprs[0], exprs[1], exprs[2]) \
    ROW(tile,           "tE",    "TENSOR, [COUNT, ...]", t, lists[0]) \
    ROW(sum,            "tD",    "TENSOR, [DIM, ...], keepdim=True", t, dims, given->keeps_dims) \
    ROW(amax,           "tD",    "TENSOR, [DIM, ...], keepdim=True", t, dims, given->keeps_dims) \
    ROW(matmul,         "tt",    "TENSOR, TENSOR", t, all[1]) \
    ROW(conv,           "tt",    "TENSOR, WEIGHT, stride=S, padding=P, dilation=D, groups=G", t, all[1], window) \
    ROW(conv_transpose, "tt",    "TENSOR, WEIGHT, stride=S, padding=P, output_padding=O, dilation=D, groups=G", \
                                 t, all[1], window) \
    ROW(pool,           "tE",    "TENSOR, [KERNEL, ...], stride=S, padding=P, dilation=D, ceil_mode=True", \
                                 t, lists[0], window) \
    ROW(resize,         "tE",    "TENSOR, [SIZE, ...]", t, lists[0]) \
    ROW(gather,         "tdt",   "TENSOR, DIM, INDEX", t, dim[0], all[1]) \
    ROW(index_select,   "tdt",   "TENSOR, DIM, INDEX", t, dim[0], all[1]) \
    ROW(embedding,      "tt",    "WEIGHT, INDEX", t, all[1])
// clang-format on

#define AS_MEMBER(name, ...) OP_##name,
#define AS_FORM(name, signature, parameters, ...) {#name, signature, #name "(" parameters ")"},
#define AS_CALL(name, signature, parameters, ...)                                                            \
    case OP_##name: return sv_##name(ctx, __VA_ARGS__);

typedef enum { EACH_OPERATION(AS_MEMBER) } Operation;

typedef struct {
    const char *name, *signature, *form;
} Form;

static const Form operations[] = {EACH_OPERATION(AS_FORM)};

static const sv_tensor *apply(sv_context *ctx, Operation operation, const Arguments *given) {
    const sv_tensor *const *all = given->tensors.items;
    const sv_tensor *t = given->tensors.count ? all[0] : NULL;
    const int64_t *dim = given->dims.items;
    sv_dims dims = {dim, given->dims.count};
    sv_expr *const *exprs = given->exprs.items;
    const sv_list *lists = given->lists.items;
    const sv_window *window = &given->window;
    switch (operation) { EACH_OPERATION(AS_CALL) }
    return NULL;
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

static void read_tensors(Job *job, char kind, Arguments *arguments, const char *form) {
    if (kind == 'T')
        expect(job, "[", form);
    do
        VEC_PUSH(job->in.ctx, arguments->tensors, read_tensor(job));
    while (kind != 't' && accept(job, ",") && !strchr(")]", *job->in.cursor));
    if (kind == 'T')
        expect(job, "]", form);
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
        read_tensors(job, kind, arguments, form);
}

/* The position of the next word among `words`, which end with NULL. */
static int read_choice(Job *job, const char *const *words, const char *expected) {
    int choice = 0;
    while (words[choice] && !accept(job, words[choice]))
        choice++;
    if (!words[choice])
        refuse(job, job->in.cursor, "expected %s", expected);
    return choice;
}

static void read_window_option(Job *job, const char *name, sv_window *window, const char *form) {
    if (is_one_of(name, strlen(name), "groups ceil_mode")) {
        *(*name == 'g' ? &window->groups : &window->ceil_mode) = sv_given(read_one(job, form).items[0]);
        return;
    }
    sv_list *list = *name == 's'   ? &window->stride
                    : *name == 'p' ? &window->padding
                    : *name == 'd' ? &window->dilation
                                   : &window->output_padding;
    *list = *job->in.cursor == '[' ? read_list(job, form) : read_one(job, form);
}

/* NAME=VALUE, for a name that the form shows. */
static void read_option(Job *job, Arguments *arguments, const char *form) {
    static const char *const modes[] = {"constant", "reflect", "replicate", "circular", NULL};
    static const char *const truths[] = {"False", "True", NULL};
    const char *start = job->in.cursor;
    const char *name = word_length(start) ? read_word(job) : "";
    if (!strstr(form, format_string(job->in.ctx, " %s=", name)))
        refuse(job, start, "expected `%s`", form);
    expect(job, "=", form);
    if (strcmp(name, "mode") == 0)
        arguments->mode = (sv_pad_mode)read_choice(job, modes, "constant, reflect, replicate or circular");
    else if (strcmp(name, "keepdim") == 0)
        arguments->keeps_dims = read_choice(job, truths, "True or False");
    else
        read_window_option(job, name, &arguments->window, form);
}

/* To the end of the statement. */
static Arguments read_arguments(Job *job, Form operation) {
    Arguments arguments = {0};
    VEC_RESERVE(job->in.ctx, arguments.tensors, 2);
    VEC_RESERVE(job->in.ctx, arguments.dims, 2);
    VEC_RESERVE(job->in.ctx, arguments.exprs, 3);
    VEC_RESERVE(job->in.ctx, arguments.lists, 2);
    for (size_t k = 0; operation.signature[k]; k++) {
        expect(job, k ? "," : "(", operation.form);
        read_argument(job, operation.signature[k], &arguments, operation.form);
    }
    while (accept(job, ",") && *job->in.cursor != ')')
        read_option(job, &arguments, operation.form);
    expect(job, ")", operation.form);
    expect_end(job, operation.form);
    return arguments;
}

static Operation read_operation(Job *job) {
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (accept(job, operations[i].name))
            return (Operation)i;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        text_format(job->in.ctx, &names, " %s", operations[i].name);
    refuse(job, job->in.cursor, "expected one of:%s split", names.items);
}

/* ---- Statements ---- */

static void answer_tensor(Job *job, const char *name, const sv_tensor *tensor, const char *start) {
    put_string(job, "name", name);
    say(job, " ");
    put_exprs(job, "sizes", sv_layout_of(tensor)->sizes, IN_KERNEL);
    need(job, sv_name_tensor(job->ctx, name, tensor), start);
}

static void answer_split(Job *job, sv_names names, const char *start) {
    Arguments arguments = read_arguments(job, (Form){"split", "tEd", "split(TENSOR, [SIZE, ...], DIM)"});
    sv_list sizes = arguments.lists.items[0];
    if (sizes.count != names.count)
        refuse(job, start, "expected one name for each of the %zu sizes", sizes.count);
    const sv_tensor **pieces = NEW_ARRAY(job->in.ctx, const sv_tensor *, sizes.count);
    need(job, sv_split(job->ctx, arguments.tensors.items[0], sizes, arguments.dims.items[0], pieces) == SV_OK,
         start);
    open_group(job, "pieces", BARE_LIST);
    for (size_t i = 0; i < names.count; i++) {
        say(job, i ? ", " : "");
        open_group(job, NULL, BARE_OBJECT);
        answer_tensor(job, names.items[i], pieces[i], start);
        close_group(job);
    }
    close_group(job);
}

void run_tensor(Job *job) {
    const char *start = job->in.cursor;
    VEC(const char *) names = {0};
    do
        VEC_PUSH(job->in.ctx, names, read_word(job));
    while (accept(job, ","));
    expect(job, "=", "tensor NAME = OP(TENSOR, ...)");
    set_origin(job);
    const char *call = job->in.cursor;
    if (accept(job, "split")) {
        answer_split(job, (sv_names){names.items, names.count}, start);
        return;
    }
    if (names.count > 1)
        refuse(job, start, "only `split` gives several tensors");
    Operation operation = read_operation(job);
    Arguments arguments = read_arguments(job, operations[operation]);
    const sv_tensor *tensor = apply(job->ctx, operation, &arguments);
    need(job, tensor, call);
    answer_tensor(job, names.items[0], tensor, start);
}

void run_source(Job *job) {
    static const char form[] = "source TENSOR[INDEX, ...]";
    const char *start = job->in.cursor;
    const sv_tensor *tensor = read_tensor(job);
    sv_list index = read_list(job, form);
    expect_end(job, form);
    sv_sources sources;
    need(job, sv_sources_of(job->ctx, tensor, index, &sources) == SV_OK, start);
    say(job, sources.count ? "" : "none");
    open_group(job, "sources", BARE_LIST);
    for (size_t i = 0; i < sources.count; i++) {
        say(job, i ? "; " : "");
        open_group(job, NULL, BARE_OBJECT);
        put_string(job, "tensor", sources.items[i].name);
        say(job, " at ");
        put_expr(job, "offset", sources.items[i].offset, IN_KERNEL);
        say(job, " if ");
        put_expr(job, "mask", sources.items[i].mask, IN_KERNEL);
        close_group(job);
    }
    close_group(job);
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
