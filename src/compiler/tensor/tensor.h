/* Tensors: the inputs of a problem, the views of them, and the shapes that its prologue returns. */
#ifndef SV_COMPILER_TENSOR_TENSOR_H
#define SV_COMPILER_TENSOR_TENSOR_H

#include "core/expr.h"

typedef sv_tensor Tensor;

_Static_assert(SV_MAX_RANK <= 64, "a set of dimensions is one word");

/* One dimension of a view: each step along it moves `step` along every dimension of the parent in `along`. */
typedef struct {
    Expr *size, *step;
    uint64_t along;
    Expr *idle_stride;       /* the stride to report if `along` is empty; NULL is 0 */
    Expr *exact_idle_stride; /* the same, for `exact_strides` */
} Axis;

/* How an index of a result leads to one of an operand. `start` is taken off first. */
typedef enum { MOVE_NONE, MOVE_MASKED, MOVE_FLIPPED, MOVE_WRAPPED, MOVE_REFLECTED, MOVE_CLAMPED } MoveKind;

typedef struct {
    MoveKind kind;
    Expr *start;
} Move;

/* The part of a result that holds the elements of `from`. It has a move for each of the last dimensions. */
typedef struct {
    const Tensor *from;
    const Move *moves;
} Piece;

typedef struct {
    const Piece *items;
    size_t count;
} Pieces;

/* How PyTorch's tensor may differ from ours, where that rests on a size with no hint or on a kernel's choice.
 */
typedef enum {
    DOUBT_NONE,
    DOUBT_STORAGE, /* ours is in a copy, and PyTorch's may be in the memory that was copied */
    DOUBT_STRIDES, /* the strides may differ too */
} Doubt;

struct sv_tensor {
    sv_layout layout;
    /* The layout gives an expanded dimension the stride 0, but PyTorch keeps the old one where the new size
     * is 1. That changes no address, only the order of an elementwise result. */
    sv_list exact_strides;
    const char *origin;
    const char *name;       /* the first that it was given; on the trail */
    size_t guard_number;    /* of the latest guard that its layout may rest on */
    Pieces pieces;          /* of a result that only moves elements */
    bool is_used;           /* as an operand, in any scope so far */
    bool has_given_strides; /* an input that was not declared contiguous */
    Doubt doubt;            /* a view has its parent's */

    enum {
        TENSOR_FRESH,    /* an input or a result */
        TENSOR_COPY,     /* the parent's elements in row-major order, in new memory */
        TENSOR_RESHAPED, /* the same, in the parent's memory */
        TENSOR_AXES,     /* starts at the parent's index `corner`, and runs along `axes` */
        TENSOR_STRIDED,  /* related to the parent by its memory alone */
    } kind;
    const Tensor *parent;
    const Tensor *storage; /* the fresh tensor or copy whose memory it is in */
    const Axis *axes;
    Expr *const *corner;
    const Context *in_scope; /* its context, until its scope is popped */
    const Tensor *copy;      /* in the context that is being rebuilt, if that is `import` */
    Stamp import;
};

/* An input, a named view or an output, in the order stated. The list sits on the outer trail, like the
 * guards. */
typedef struct TensorEntry {
    const struct TensorEntry *older;
    enum { ENTRY_INPUT, ENTRY_VIEW, ENTRY_OUTPUT } kind;
    const char *name;     /* NULL for an output */
    const Tensor *tensor; /* NULL for an output that is only a shape */
    sv_list sizes;
} TensorEntry;

static inline size_t rank_of(const Tensor *tensor) {
    return tensor->layout.sizes.count;
}

/* In an output, the literal -1 stands for a size that data decides. */
static inline bool is_open_size(const Expr *size) {
    return expr_is_int(size, -1);
}

/* tensor.c */
void check_rank(Context *ctx, size_t rank);
/* Copies `draft` into the current scope, with its layout simplified. */
const Tensor *tensor_derive(Context *ctx, Tensor draft);
/* Keeps the sizes and strides as they are written. With `strides` NULL it is contiguous. */
const Tensor *tensor_input(Context *ctx, const char *name, sv_list sizes, const sv_list *strides);
/* NULL if no tensor in scope has the name. */
const Tensor *tensor_named(Context *ctx, const char *name, size_t length);
/* Returns `tensor`. */
const Tensor *name_view(Context *ctx, Expr *name, const Tensor *tensor);
void name_input(Context *ctx, Expr *name, const Tensor *tensor);
/* `tensor` may be NULL. */
void add_output(Context *ctx, const Tensor *tensor, sv_list sizes);

/* views.c */
const Tensor *tensor_permute(Context *ctx, const Tensor *tensor, sv_dims dims);
const Tensor *tensor_transpose(Context *ctx, const Tensor *tensor, int64_t a, int64_t b);
const Tensor *tensor_slice(Context *ctx, const Tensor *tensor, int64_t dim, Expr *start, Expr *end,
                           Expr *step);
/* A slice whose ends are within the dimension. */
const Tensor *tensor_narrow(Context *ctx, const Tensor *tensor, size_t dim, Expr *start, Expr *length);
/* PyTorch writes an open end as INT64_MAX, which no size of its exceeds. */
bool is_open_end(Context *ctx, const Expr *position);
const Tensor *tensor_select(Context *ctx, const Tensor *tensor, int64_t dim, Expr *index);
const Tensor *tensor_expand(Context *ctx, const Tensor *tensor, sv_list sizes);
const Tensor *tensor_squeeze(Context *ctx, const Tensor *tensor, int64_t dim);
const Tensor *tensor_unsqueeze(Context *ctx, const Tensor *tensor, int64_t dim);
const Tensor *tensor_unfold(Context *ctx, const Tensor *tensor, int64_t dim, Expr *size, Expr *step);
const Tensor *tensor_diagonal(Context *ctx, const Tensor *tensor, Expr *offset, int64_t a, int64_t b);
const Tensor *tensor_as_strided(Context *ctx, const Tensor *tensor, sv_list sizes, sv_list strides,
                                Expr *offset);
const Tensor *tensor_broadcast(Context *ctx, const Tensor *const *operands, size_t count);
sv_list broadcast_shapes(Context *ctx, sv_list a, sv_list b);
const Tensor *tensor_expand_any(Context *ctx, const Tensor *tensor, sv_list sizes);
const Tensor *tensor_broadcast_any(Context *ctx, const Tensor *const *operands, size_t count);

/* results.c */
const Tensor *contiguous_result(Context *ctx, sv_list sizes, const Tensor *const *operands, size_t count,
                                Pieces pieces);
/* The same for a result with no pieces. `b` may be NULL. */
const Tensor *computed(Context *ctx, Exprs sizes, const Tensor *a, const Tensor *b);
const Tensor *tensor_empty(Context *ctx, sv_list sizes);
const Tensor *tensor_reduce(Context *ctx, const Tensor *tensor, sv_dims dims, bool keeps_dims,
                            bool needs_an_element);
const Tensor *tensor_matmul(Context *ctx, const Tensor *left, const Tensor *right);
const Tensor *tensor_resize(Context *ctx, const Tensor *tensor, sv_list extents);
const Tensor *tensor_gather(Context *ctx, const Tensor *tensor, int64_t dim, const Tensor *index);
const Tensor *tensor_index_select(Context *ctx, const Tensor *tensor, int64_t dim, const Tensor *index);
const Tensor *tensor_embedding(Context *ctx, const Tensor *weight, const Tensor *index);

/* moves.c */
const Tensor *tensor_cat(Context *ctx, const Tensor *const *tensors, size_t count, int64_t dim);
void tensor_split(Context *ctx, const Tensor *tensor, sv_list sizes, int64_t dim, const Tensor **pieces);
const Tensor *tensor_pad(Context *ctx, const Tensor *tensor, sv_list amounts, sv_pad_mode mode);
const Tensor *tensor_flip(Context *ctx, const Tensor *tensor, sv_dims dims);
const Tensor *tensor_python_slice(Context *ctx, const Tensor *tensor, int64_t dim, Expr *start, Expr *end,
                                  Expr *step);
const Tensor *tensor_tile(Context *ctx, const Tensor *tensor, sv_list counts);

/* windows.c: the window has been checked. */
const Tensor *tensor_conv(Context *ctx, const Tensor *input, const Tensor *weight, const sv_window *window,
                          bool is_transposed);
const Tensor *tensor_pool(Context *ctx, const Tensor *input, sv_list kernel, const sv_window *window);

/* sources.c */
sv_sources sources_of(Context *ctx, const Tensor *tensor, sv_list index);

/* order.c */
/* A new tensor of the operands' broadcast `sizes`, with the strides that PyTorch gives it. */
const Tensor *elementwise_result(Context *ctx, sv_list sizes, const Tensor *const *operands, size_t count);

/* reshape.c */
const Tensor *tensor_view(Context *ctx, const Tensor *tensor, sv_list sizes);
const Tensor *tensor_reshape(Context *ctx, const Tensor *tensor, sv_list sizes);
const Tensor *tensor_flatten(Context *ctx, const Tensor *tensor, int64_t first, int64_t last);

/* element.c: all but wrap_index() use no fact, and take an index with no negative item. */
/* The offset in the tensor's own storage. */
Expr *address_of(Context *ctx, const Tensor *tensor, sv_list index);
/* The index of the same element in the tensor's storage, which is contiguous. */
sv_list index_in_storage(Context *ctx, const Tensor *tensor, sv_list index);
sv_list index_in_piece(Context *ctx, Piece piece, sv_list index);
/* The one tensor that every element of a copy or a result comes from; NULL if there is none. */
const Tensor *only_source(const Tensor *storage);
/* Goes to the same element of the earliest tensor that it always comes from. */
void read_through_copies(Context *ctx, const Tensor **tensor, sv_list *index);
/* The offset in the input or result, read through any copies. */
Expr *element_of(Context *ctx, const Tensor *tensor, sv_list index);
/* The index of element number `position` in row-major order. */
sv_list unflatten(Context *ctx, Expr *position, sv_list sizes);
/* A user's index, with negative items counted from the end. Records no guard. Fails, blaming the byte
 * `blamed` of a text, if the rank is wrong or an item is proved to be out of range. */
sv_list wrap_index(Context *ctx, const Tensor *tensor, sv_list index, size_t blamed);
/* The hook `tensor` of ParseOptions. It is in api/tensors.c, since reading an element begins a query. */
Expr *read_tensor_use(Context *ctx, const char *text, size_t start, size_t length, const sv_list *index);

/* invert.c */
sv_inverse invert_view(Context *ctx, const Tensor *view, const Tensor *base, sv_list index);

typedef struct {
    const TensorEntry *newest; /* on the trail */
    Table names;
    bool has_used_strides; /* some answer, in any scope so far, rests on where an element lies */
} Tensors;

Tensors *tensors_of(Context *ctx);

#endif
