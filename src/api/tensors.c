/* Inputs, views, elements and outputs. */
#include <string.h>

#include "api/tensors.h"
#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "engine/engine.h"
#include "syntax/print.h"

/* ---- Arguments ---- */

static const Tensor *checked_tensor(Context *ctx, const Tensor *tensor) {
    check_result(ctx, tensor, "a tensor");
    if (!tensor->in_scope)
        fail(ctx, SV_ERROR_ARGUMENT, "the scope of this tensor has been popped");
    if (tensor->in_scope != ctx)
        fail(ctx, SV_ERROR_ARGUMENT, "this tensor belongs to another context");
    return tensor;
}

Expr *checked_size(Context *ctx, Expr *expr) {
    Expr *number = checked_number(ctx, expr);
    if (!has_only_sizes(ctx, number))
        fail_on(ctx, number, SV_ERROR_ARGUMENT,
                "a shape can use only names declared with `size`, unlike `%.200s`", expr_string(ctx, number));
    return number;
}

/* A copy in the arena, with each item checked. */
static sv_list checked_items(Context *ctx, sv_list list, Expr *(*check)(Context *ctx, Expr *expr)) {
    check_rank(ctx, list.count);
    check_list(ctx, list.items, list.count);
    Expr **items = copy_items(ctx, list, 0);
    for (size_t k = 0; k < list.count; k++)
        items[k] = check(ctx, items[k]);
    return (sv_list){items, list.count};
}

sv_list checked_sizes(Context *ctx, sv_list sizes) {
    return checked_items(ctx, sizes, checked_size);
}

sv_dims checked_dims(Context *ctx, sv_dims dims) {
    check_rank(ctx, dims.count);
    if (dims.count > 0)
        check_pointer(ctx, dims.items, "a list of dimensions");
    return dims;
}

const Tensor *const *begin_operation(Context *ctx, const Tensor *const *operands, size_t count) {
    if (count == 0 || !operands)
        fail(ctx, SV_ERROR_ARGUMENT, "expected at least one tensor");
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rank = rank_of(checked_tensor(ctx, operands[i]));
        ((Tensor *)operands[i])->is_used = true;
        pairs += rank * rank;
    }
    begin_work(ctx, pairs);
    return operands;
}

const Tensor *begin_view(Context *ctx, const Tensor *tensor) {
    return *begin_operation(ctx, &tensor, 1);
}

/* ---- Inputs, names and outputs ---- */

const Tensor *declare_input(Context *ctx, const char *name, sv_list sizes, const sv_list *strides) {
    Expr *symbol = symbol_named(ctx, name);
    sizes = checked_sizes(ctx, sizes);
    sv_list given = strides ? checked_sizes(ctx, *strides) : sizes;
    begin_work(ctx, sizes.count * sizes.count);
    const Tensor *input = tensor_input(ctx, symbol->symbol->name, sizes, strides ? &given : NULL);
    name_input(ctx, symbol, input);
    return input;
}

const sv_tensor *sv_input(sv_context *ctx, const char *name, sv_list sizes, const sv_list *strides) {
    ENTER(ctx, NULL);
    return declare_input(ctx, name, sizes, strides);
}

const sv_tensor *sv_name_tensor(sv_context *ctx, const char *name, const sv_tensor *tensor) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return name_view(ctx, symbol_named(ctx, name), tensor);
}

const sv_tensor *sv_find_tensor(sv_context *ctx, const char *name) {
    ENTER(ctx, NULL);
    check_pointer(ctx, name, "a name");
    const Tensor *tensor = tensor_named(ctx, name, strlen(name));
    if (!tensor)
        fail(ctx, SV_ERROR_ARGUMENT, "`%.100s` is not a tensor", name);
    return tensor;
}

void declare_output(Context *ctx, sv_list sizes) {
    sizes = checked_sizes(ctx, sizes);
    begin_work(ctx, 0);
    for (size_t k = 0; k < sizes.count; k++)
        if (!is_open_size(sizes.items[k]) && is_proved(ctx, compared_with(ctx, sizes.items[k], SV_LT, 0)))
            fail_on(ctx, sizes.items[k], SV_ERROR_SHAPE, "the size `%.200s` is negative",
                    expr_string(ctx, sizes.items[k]));
    add_output(ctx, NULL, sizes);
}

sv_status sv_output(sv_context *ctx, sv_list sizes) {
    ENTER_STATUS(ctx);
    declare_output(ctx, sizes);
    return SV_OK;
}

sv_status sv_output_tensor(sv_context *ctx, const sv_tensor *tensor) {
    ENTER_STATUS(ctx);
    begin_view(ctx, tensor);
    add_output(ctx, tensor, tensor->layout.sizes);
    return SV_OK;
}

/* ---- Views ---- */

const sv_tensor *sv_view(sv_context *ctx, const sv_tensor *tensor, sv_list sizes) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_view(ctx, tensor, checked_sizes(ctx, sizes));
}

const sv_tensor *sv_reshape(sv_context *ctx, const sv_tensor *tensor, sv_list sizes) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_reshape(ctx, tensor, checked_sizes(ctx, sizes));
}

const sv_tensor *sv_flatten(sv_context *ctx, const sv_tensor *tensor, int64_t first, int64_t last) {
    ENTER(ctx, NULL);
    return tensor_flatten(ctx, begin_view(ctx, tensor), first, last);
}

const sv_tensor *sv_permute(sv_context *ctx, const sv_tensor *tensor, sv_dims dims) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_permute(ctx, tensor, checked_dims(ctx, dims));
}

const sv_tensor *sv_transpose(sv_context *ctx, const sv_tensor *tensor, int64_t a, int64_t b) {
    ENTER(ctx, NULL);
    return tensor_transpose(ctx, begin_view(ctx, tensor), a, b);
}

const sv_tensor *sv_slice(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *start, sv_expr *end,
                          sv_expr *step) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    sv_list range = checked_sizes(ctx, (sv_list){(Expr *[]){start, end, step}, 3});
    return tensor_slice(ctx, tensor, dim, range.items[0], range.items[1], range.items[2]);
}

const sv_tensor *sv_select(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *index) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_select(ctx, tensor, dim, checked_size(ctx, index));
}

const sv_tensor *sv_expand(sv_context *ctx, const sv_tensor *tensor, sv_list sizes) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_expand(ctx, tensor, checked_sizes(ctx, sizes));
}

const sv_tensor *sv_squeeze(sv_context *ctx, const sv_tensor *tensor, int64_t dim) {
    ENTER(ctx, NULL);
    return tensor_squeeze(ctx, begin_view(ctx, tensor), dim);
}

const sv_tensor *sv_unsqueeze(sv_context *ctx, const sv_tensor *tensor, int64_t dim) {
    ENTER(ctx, NULL);
    return tensor_unsqueeze(ctx, begin_view(ctx, tensor), dim);
}

const sv_tensor *sv_unfold(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *size,
                           sv_expr *step) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    sv_list window = checked_sizes(ctx, (sv_list){(Expr *[]){size, step}, 2});
    return tensor_unfold(ctx, tensor, dim, window.items[0], window.items[1]);
}

const sv_tensor *sv_diagonal(sv_context *ctx, const sv_tensor *tensor, sv_expr *offset, int64_t a,
                             int64_t b) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    return tensor_diagonal(ctx, tensor, checked_size(ctx, offset), a, b);
}

const sv_tensor *sv_as_strided(sv_context *ctx, const sv_tensor *tensor, sv_list sizes, sv_list strides,
                               sv_expr *offset) {
    ENTER(ctx, NULL);
    begin_view(ctx, tensor);
    sv_list new_sizes = checked_sizes(ctx, sizes);
    sv_list new_strides = checked_sizes(ctx, strides);
    return tensor_as_strided(ctx, tensor, new_sizes, new_strides, checked_size(ctx, offset));
}

const sv_tensor *sv_broadcast(sv_context *ctx, const sv_tensor *const *operands, size_t count) {
    ENTER(ctx, NULL);
    return tensor_broadcast(ctx, begin_operation(ctx, operands, count), count);
}

/* ---- Questions ---- */

const sv_layout *sv_layout_of(const sv_tensor *tensor) {
    return tensor && tensor->in_scope ? &tensor->layout : NULL;
}

/* Begins the query about the signs and ranges of the items. */
static sv_list begin_index(Context *ctx, const Tensor *tensor, sv_list index, size_t blamed) {
    size_t nodes = 0;
    for (size_t k = 0; k < index.count; k++)
        nodes += index.items[k]->size;
    begin_work(ctx, nodes + scopes_of(ctx)->inner.count);
    return wrap_index(ctx, tensor, index, blamed);
}

static sv_list checked_index(Context *ctx, const Tensor *tensor, sv_list index) {
    checked_tensor(ctx, tensor);
    return begin_index(ctx, tensor, checked_items(ctx, index, checked_number), 0);
}

Expr *read_tensor_use(Context *ctx, const char *text, size_t start, size_t length, const sv_list *index) {
    enum { LONGEST_QUOTED_NAME = 100 };
    const char *name = text + start;
    int quoted = length < LONGEST_QUOTED_NAME ? (int)length : LONGEST_QUOTED_NAME;
    const Tensor *tensor = tensor_named(ctx, name, length);
    if (tensor && !index)
        fail_at(ctx, start, SV_ERROR_SYNTAX,
                "`%.*s` is a tensor; write `%.*s[...]` for the offset of an element", quoted, name, quoted,
                name);
    if (!index)
        return NULL;
    if (!tensor)
        fail_at(ctx, start, SV_ERROR_SYNTAX, "`%.*s` is not a tensor or a table", quoted, name);
    return element_of(ctx, tensor, begin_index(ctx, tensor, *index, start));
}

/* A claim must still see that. One that is made of sizes and has one sign is meant so. */
static bool may_count_from_end(Context *ctx, Expr *offset) {
    Exprs parts = subexpressions_of(ctx, (Exprs){&offset, 1, 1});
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *const *operands = parts.items[i]->operands;
        if (parts.items[i]->kind != SV_WHERE || operands[0]->kind != SV_LT ||
            !is_first_index(operands[0]->operands[1]))
            continue;
        bool is_meant = operands[1] == operands[2] && has_only_sizes(ctx, operands[0]);
        if (!is_meant && ask(ctx, operands[0], FOR_A_RULE) != SV_REFUTED)
            return true;
    }
    return false;
}

sv_expr *sv_element(sv_context *ctx, const sv_tensor *tensor, sv_list index) {
    ENTER(ctx, NULL);
    Expr *offset = element_of(ctx, tensor, checked_index(ctx, tensor, index));
    begin_query(ctx, offset);
    if (may_count_from_end(ctx, offset))
        return offset;
    Expr *simplest = simplify(ctx, offset);
    rely_on_guards(ctx, simplest == offset ? 0 : latest_guard_number(ctx));
    return simplest;
}

sv_status sv_sources_of(sv_context *ctx, const sv_tensor *tensor, sv_list index, sv_sources *sources) {
    ENTER_STATUS(ctx);
    check_pointer(ctx, sources, "a place for the sources");
    *sources = sources_of(ctx, tensor, checked_index(ctx, tensor, index));
    return SV_OK;
}

sv_expr *sv_is_inside(sv_context *ctx, const sv_tensor *tensor, sv_list index) {
    ENTER(ctx, NULL);
    sv_list sizes = checked_tensor(ctx, tensor)->layout.sizes;
    sv_list numbers = checked_items(ctx, index, checked_number);
    if (numbers.count != sizes.count)
        fail(ctx, SV_ERROR_SHAPE, "the tensor has %zu dimensions, but the index has %zu", sizes.count,
             numbers.count);
    rely_on_guards(ctx, tensor->guard_number);
    Exprs conditions = {0};
    for (size_t i = 0; i < sizes.count; i++) {
        VEC_PUSH(ctx, conditions, expr_binary(ctx, SV_LE, expr_int(ctx, NUM(0)), numbers.items[i]));
        VEC_PUSH(ctx, conditions, expr_binary(ctx, SV_LT, numbers.items[i], sizes.items[i]));
    }
    return conditions.count ? expr_node(ctx, SV_AND, conditions.items, conditions.count)
                            : expr_bool(ctx, true);
}

sv_status sv_invert_view(sv_context *ctx, const sv_tensor *view, const sv_tensor *base, sv_list index,
                         sv_inverse *inverse) {
    ENTER_STATUS(ctx);
    checked_tensor(ctx, view);
    check_pointer(ctx, inverse, "a place for the inverse");
    sv_list wrapped = checked_index(ctx, base, index);
    *inverse = invert_view(ctx, begin_view(ctx, view), base, wrapped);
    return SV_OK;
}
