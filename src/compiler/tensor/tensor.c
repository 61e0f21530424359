/* Tensors and their names, which last as long as their scope. */
#include "compiler/tensor/tensor.h"

#include <string.h>

#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"
#include "core/table.h"
#include "engine/engine.h"
#include "syntax/characters.h"
#include "syntax/print.h"

typedef struct {
    Entry entry;
    const char *name;
    const Tensor *tensor; /* on the trail: NULL once its scope is popped */
} TensorName;

/* The outer trail outlasts the loops. */
static void set_in_scope(Context *ctx, void *slot, const void *value) {
    leave_loops(ctx);
    facts_set(ctx, slot, (void *)value);
}

void check_rank(Context *ctx, size_t rank) {
    if (rank > SV_MAX_RANK)
        fail(ctx, SV_ERROR_LIMIT, "a tensor has at most %d dimensions, not %zu", SV_MAX_RANK, rank);
}

static const Tensor *place(Context *ctx, const Tensor *draft) {
    Tensor *tensor = NEW(ctx, Tensor);
    *tensor = *draft;
    if (draft->kind != TENSOR_AXES)
        tensor->exact_strides = draft->layout.strides;
    tensor->origin = scopes_of(ctx)->origin;
    tensor->storage = !draft->parent || draft->kind == TENSOR_COPY ? tensor : draft->parent->storage;
    set_in_scope(ctx, (void *)&tensor->in_scope, ctx);
    return tensor;
}

const Tensor *tensor_derive(Context *ctx, Tensor draft) {
    sv_layout *layout = &draft.layout;
    check_rank(ctx, layout->sizes.count);
    layout->sizes = simplify_sizes(ctx, layout->sizes);
    layout->strides = simplify_sizes(ctx, layout->strides);
    layout->offset = simplify_size(ctx, layout->offset);
    layout->copy = draft.kind == TENSOR_COPY || !draft.parent || draft.parent->layout.copy;
    const Tensor *source = draft.parent ? draft.parent : only_source(&draft);
    layout->input = source ? source->layout.input : NULL;
    if (draft.parent && draft.kind != TENSOR_COPY)
        draft.doubt = draft.parent->doubt;
    draft.guard_number = latest_guard_number(ctx);
    return place(ctx, &draft);
}

/* No tensor has a negative size or stride, so an input makes that a fact, with no guard. */
static void assume_nonnegative(Context *ctx, sv_list values, const char *what) {
    for (size_t k = 0; k < values.count; k++) {
        Expr *value = values.items[k];
        if (is_expected(ctx, compared_with(ctx, value, SV_LT, 0)))
            fail_on(ctx, value, SV_ERROR_SHAPE, "the %s `%.200s` is negative%s", what,
                    expr_string(ctx, value),
                    is_proved(ctx, compared_with(ctx, value, SV_LT, 0)) ? "" : " at the hints");
        if (!is_proved(ctx, compared_with(ctx, value, SV_GE, 0)))
            scopes_assume(ctx, compared_with(ctx, value, SV_GE, 0));
    }
}

const Tensor *tensor_input(Context *ctx, const char *name, sv_list sizes, const sv_list *strides) {
    if (strides && strides->count != sizes.count)
        refuse(&(Request){ctx, "lay out", sizes, "with the strides", *strides}, "the ranks differ");
    assume_nonnegative(ctx, sizes, "size");
    if (strides)
        assume_nonnegative(ctx, *strides, "stride");
    sv_layout layout = {.sizes = sizes, .offset = literal(ctx, 0), .input = name};
    layout.strides = strides ? *strides : simplify_sizes(ctx, contiguous_strides(ctx, sizes));
    return place(ctx, &(Tensor){.kind = TENSOR_FRESH,
                                .layout = layout,
                                .guard_number = strides ? 0 : latest_guard_number(ctx),
                                .has_given_strides = strides != NULL});
}

/* ---- Names ---- */

static TensorName *find_name(Context *ctx, const char *name, size_t length) {
    if (tensors_of(ctx)->names.count == 0)
        return NULL;
    for (Entry *entry = table_chain(&tensors_of(ctx)->names, hash_bytes(name, length)); entry;
         entry = entry->next) {
        TensorName *known = (TensorName *)entry;
        if (strncmp(known->name, name, length) == 0 && !known->name[length])
            return known;
    }
    return NULL;
}

const Tensor *tensor_named(Context *ctx, const char *name, size_t length) {
    const TensorName *known = find_name(ctx, name, length);
    return known ? known->tensor : NULL;
}

static void bind_name(Context *ctx, Expr *name, const Tensor *tensor) {
    const Symbol *symbol = name->symbol;
    size_t length = strlen(symbol->name);
    TensorName *known = find_name(ctx, symbol->name, length);
    if (word_length(symbol->name) < length)
        fail_on(ctx, name, SV_ERROR_ARGUMENT, "`%.100s` cannot be the name of a tensor", symbol->name);
    if (known && known->tensor)
        fail_on(ctx, name, SV_ERROR_ARGUMENT, "`%.100s` is already a tensor", symbol->name);
    if (symbol->declaration || symbol->mentions)
        fail_on(ctx, name, SV_ERROR_ARGUMENT, "`%.100s` is already an integer", symbol->name);
    if (!known) {
        known = NEW(ctx, TensorName);
        known->name = symbol->name;
        table_insert(ctx, &tensors_of(ctx)->names, &known->entry, hash_bytes(symbol->name, length));
    }
    set_in_scope(ctx, (void *)&known->tensor, tensor);
    if (!tensor->name)
        set_in_scope(ctx, (void *)&tensor->name, symbol->name);
    /* A name that has been mentioned cannot be declared. */
    mention_symbols(ctx, name, (Premise){0});
}

/* ---- In a context that is being rebuilt ---- */

static const Axis *import_axes(Context *ctx, const Tensor *old) {
    Axis *axes = NEW_ARRAY(ctx, Axis, rank_of(old));
    for (size_t k = 0; k < rank_of(old); k++) {
        Axis axis = old->axes[k];
        axes[k] = (Axis){expr_import(ctx, axis.size), expr_import(ctx, axis.step), axis.along,
                         expr_import(ctx, axis.idle_stride), expr_import(ctx, axis.exact_idle_stride)};
    }
    return axes;
}

static Pieces import_pieces(Context *ctx, Pieces old) {
    Piece *pieces = NEW_ARRAY(ctx, Piece, old.count);
    for (size_t i = 0; i < old.count; i++) {
        Move *moves = NEW_ARRAY(ctx, Move, rank_of(old.items[i].from));
        for (size_t k = 0; k < rank_of(old.items[i].from); k++)
            moves[k] = (Move){old.items[i].moves[k].kind, expr_import(ctx, old.items[i].moves[k].start)};
        pieces[i] = (Piece){old.items[i].from->copy, moves};
    }
    return (Pieces){pieces, old.count};
}

/* What it is made from has been imported. */
static void import_one_tensor(Context *ctx, Tensor *old) {
    Tensor draft = *old;
    draft.parent = old->parent ? old->parent->copy : NULL;
    draft.layout.sizes = list_import(ctx, old->layout.sizes);
    draft.layout.strides = list_import(ctx, old->layout.strides);
    draft.layout.offset = expr_import(ctx, old->layout.offset);
    draft.layout.input = string_import(ctx, old->layout.input);
    draft.exact_strides = list_import(ctx, old->exact_strides);
    draft.pieces = import_pieces(ctx, old->pieces);
    draft.in_scope = NULL;
    draft.name = NULL;
    if (old->kind == TENSOR_AXES && old->parent) {
        draft.axes = import_axes(ctx, old);
        draft.corner = list_import(ctx, (sv_list){old->corner, rank_of(old->parent)}).items;
    }
    scopes_of(ctx)->origin = string_import(ctx, old->origin);
    old->copy = place(ctx, &draft);
    old->import = ctx->state.import;
}

/* A chain of views may be far longer than the stack is deep. */
static const Tensor *import_tensor(Context *ctx, const Tensor *old) {
    VEC(Tensor *) waiting = {0};
    if (old)
        VEC_PUSH(ctx, waiting, (Tensor *)old);
    while (waiting.count > 0) {
        uint32_t count = waiting.count;
        Tensor *next = waiting.items[count - 1];
        for (size_t i = 0; i < next->pieces.count; i++)
            if (next->pieces.items[i].from->import != ctx->state.import)
                VEC_PUSH(ctx, waiting, (Tensor *)next->pieces.items[i].from);
        if (next->parent && next->parent->import != ctx->state.import)
            VEC_PUSH(ctx, waiting, (Tensor *)next->parent);
        if (waiting.count > count)
            continue;
        waiting.count--;
        if (next->import != ctx->state.import)
            import_one_tensor(ctx, next);
    }
    return old ? old->copy : NULL;
}

static void restate_entry(Context *ctx, const Record *record) {
    const TensorEntry *old = record->data;
    const Tensor *tensor = import_tensor(ctx, old->tensor);
    if (old->kind == ENTRY_OUTPUT)
        add_output(ctx, tensor, list_import(ctx, old->sizes));
    else if (old->kind == ENTRY_INPUT)
        name_input(ctx, expr_symbol(ctx, old->name, strlen(old->name)), tensor);
    else
        (void)name_view(ctx, expr_symbol(ctx, old->name, strlen(old->name)), tensor);
}

/* ---- Entries ---- */

static void add_entry(Context *ctx, TensorEntry draft) {
    TensorEntry *entry = NEW(ctx, TensorEntry);
    *entry = draft;
    entry->older = tensors_of(ctx)->newest;
    set_in_scope(ctx, (void *)&tensors_of(ctx)->newest, entry);
    scopes_record(ctx, (Record){.restate = restate_entry, .data = entry});
}

void name_input(Context *ctx, Expr *name, const Tensor *tensor) {
    bind_name(ctx, name, tensor);
    add_entry(ctx, (TensorEntry){.kind = ENTRY_INPUT,
                                 .name = name->symbol->name,
                                 .tensor = tensor,
                                 .sizes = tensor->layout.sizes});
}

const Tensor *name_view(Context *ctx, Expr *name, const Tensor *tensor) {
    bind_name(ctx, name, tensor);
    add_entry(ctx, (TensorEntry){.kind = ENTRY_VIEW,
                                 .name = name->symbol->name,
                                 .tensor = tensor,
                                 .sizes = tensor->layout.sizes});
    return tensor;
}

void add_output(Context *ctx, const Tensor *tensor, sv_list sizes) {
    add_entry(ctx, (TensorEntry){.kind = ENTRY_OUTPUT, .tensor = tensor, .sizes = sizes});
}

static void carry_over(void *fresh, const void *old) {
    ((Tensors *)fresh)->has_used_strides = ((const Tensors *)old)->has_used_strides;
}

Tensors *tensors_of(Context *ctx) {
    static const Part part = {sizeof(Tensors), carry_over};
    return state_of(ctx, &part);
}
