/* sizevars: tensors, their views, and PyTorch's operators. sizevars.h includes this file, and its conventions
 * hold here too. */
#ifndef SIZEVARS_TENSORS_H
#define SIZEVARS_TENSORS_H

#include "sizevars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Tensors ----
 * Views take PyTorch's arguments and follow its rules: a dimension may count from the end, and one size may
 * be -1. Like sv_guard(), a view records what it cannot prove. Where PyTorch raises an error it fails with
 * SV_ERROR_SHAPE. Its arguments use sizes alone, and what it requires of a size with no hint becomes a
 * run-time assertion. Given a NULL tensor, a call fails and keeps the earlier reason. A tensor is valid until
 * its scope is popped. */

typedef struct sv_tensor sv_tensor;

typedef struct {
    const int64_t *items;
    size_t count;
} sv_dims;

typedef struct {
    sv_list sizes, strides; /* as PyTorch would report them */
    sv_expr *offset;        /* from the first element of the input, or of the latest copy */
    bool copy;         /* whether it is in new memory: a reshape on the way had to copy, or it is a result */
    const char *input; /* the name of the input that its elements come from; NULL for a result */
} sv_layout;

/* A tensor argument, whose sizes and strides are expressions of sizes, and from now on known not to be
 * negative. With `strides` NULL it is contiguous.
 */
const sv_tensor *sv_input(sv_context *ctx, const char *name, sv_list sizes, const sv_list *strides);
/* Gives a view a name, by which sv_parse() reads NAME[INDEX, ...] and a prologue defines it. Returns
 * `tensor`. */
const sv_tensor *sv_name_tensor(sv_context *ctx, const char *name, const sv_tensor *tensor);
/* The input or the view in scope that has this name. */
const sv_tensor *sv_find_tensor(sv_context *ctx, const char *name);

/* The same elements in another shape. Fails if the strides allow no such view. */
const sv_tensor *sv_view(sv_context *ctx, const sv_tensor *tensor, sv_list sizes);
/* A view if the strides are known to allow one, and otherwise a contiguous copy. */
const sv_tensor *sv_reshape(sv_context *ctx, const sv_tensor *tensor, sv_list sizes);
/* A reshape that joins the dimensions from `first` to `last`, both included. */
const sv_tensor *sv_flatten(sv_context *ctx, const sv_tensor *tensor, int64_t first, int64_t last);
/* Dimension k of the result is dimension dims.items[k] of `tensor`. */
const sv_tensor *sv_permute(sv_context *ctx, const sv_tensor *tensor, sv_dims dims);
/* Swaps two dimensions. */
const sv_tensor *sv_transpose(sv_context *ctx, const sv_tensor *tensor, int64_t a, int64_t b);
/* Python's [start:end:step] on one dimension. The ends are clamped, and the step is positive. */
const sv_tensor *sv_slice(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *start, sv_expr *end,
                          sv_expr *step);
/* Takes one index of a dimension, and drops that dimension. */
const sv_tensor *sv_select(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *index);
/* Repeats dimensions of size 1, and adds leading ones, with the stride 0. */
const sv_tensor *sv_expand(sv_context *ctx, const sv_tensor *tensor, sv_list sizes);
/* Drops a dimension if its size is 1. */
const sv_tensor *sv_squeeze(sv_context *ctx, const sv_tensor *tensor, int64_t dim);
/* Inserts a dimension of size 1. */
const sv_tensor *sv_unsqueeze(sv_context *ctx, const sv_tensor *tensor, int64_t dim);
/* Windows of `size` elements, `step` apart; a new last dimension runs through each. */
const sv_tensor *sv_unfold(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *size,
                           sv_expr *step);
/* Replaces two dimensions with a last one along their diagonal; a positive `offset` is above the main one. */
const sv_tensor *sv_diagonal(sv_context *ctx, const sv_tensor *tensor, sv_expr *offset, int64_t a, int64_t b);
/* A view with the given layout. `offset` counts as in sv_layout. The view must end within the input or the
 * copy. Fails if a size with no hint decides whether `tensor` is in a copy, or the order of a result. */
const sv_tensor *sv_as_strided(sv_context *ctx, const sv_tensor *tensor, sv_list sizes, sv_list strides,
                               sv_expr *offset);
/* The result of an elementwise operation: a new tensor with the broadcast shape, packed in the order of the
 * operands' strides. May record guards. sv_expand() to its sizes gives each operand as the operation reads
 * it. */
const sv_tensor *sv_broadcast(sv_context *ctx, const sv_tensor *const *operands, size_t count);

/* As sv_broadcast(), but it takes no side on whether a size is 1. It requires only that the sizes broadcast,
 * and gives a contiguous tensor whose sizes may have a Where. */
const sv_tensor *sv_broadcast_any(sv_context *ctx, const sv_tensor *const *operands, size_t count);
/* The same for sv_expand(): a stride may have a Where. */
const sv_tensor *sv_expand_any(sv_context *ctx, const sv_tensor *tensor, sv_list sizes);
/* Views that lie side by side along `dim`, one in `pieces` for each of `sizes`. */
sv_status sv_split(sv_context *ctx, const sv_tensor *tensor, sv_list sizes, int64_t dim,
                   const sv_tensor **pieces);

/* The operations from here to sv_embedding() give new, contiguous tensors. So do PyTorch's if the operands
 * are contiguous. If one is not, a view that rests on the result's strides is refused. */

/* A buffer of this shape. */
const sv_tensor *sv_empty(sv_context *ctx, sv_list sizes);
/* The tensors end to end along `dim`. */
const sv_tensor *sv_cat(sv_context *ctx, const sv_tensor *const *tensors, size_t count, int64_t dim);

typedef enum { SV_PAD_CONSTANT, SV_PAD_REFLECT, SV_PAD_REPLICATE, SV_PAD_CIRCULAR } sv_pad_mode;

/* `amounts` come in pairs, before and after, from the last dimension backwards. A negative one cuts off,
 * except with SV_PAD_CIRCULAR. */
const sv_tensor *sv_pad(sv_context *ctx, const sv_tensor *tensor, sv_list amounts, sv_pad_mode mode);
/* Reverses these dimensions. */
const sv_tensor *sv_flip(sv_context *ctx, const sv_tensor *tensor, sv_dims dims);
/* sv_slice(), or for a negative step a slice of a flip. There the open end is -INT64_MAX. */
const sv_tensor *sv_python_slice(sv_context *ctx, const sv_tensor *tensor, int64_t dim, sv_expr *start,
                                 sv_expr *end, sv_expr *step);
/* Repeats the last dimensions so many times each, as torch.tile and Tensor.repeat do. */
const sv_tensor *sv_tile(sv_context *ctx, const sv_tensor *tensor, sv_list counts);
/* A reduction of `dims`, or with none of all. */
const sv_tensor *sv_sum(sv_context *ctx, const sv_tensor *tensor, sv_dims dims, bool keep_dims);
/* The same for one that needs an element. */
const sv_tensor *sv_amax(sv_context *ctx, const sv_tensor *tensor, sv_dims dims, bool keep_dims);
/* The product of matrices or vectors. Batches are broadcast as by sv_broadcast(). */
const sv_tensor *sv_matmul(sv_context *ctx, const sv_tensor *a, const sv_tensor *b);

/* A list has one item for each dimension of the kernel, one for all, or none for PyTorch's default. */
typedef struct {
    sv_list stride, padding, dilation;
    sv_list output_padding; /* of a transposed convolution */
    sv_optional groups;     /* of a convolution */
    sv_optional ceil_mode;  /* of a pool: it rounds up unless this is 0 */
    SV_SPARE;
} sv_window;

/* A convolution in as many dimensions as `weight` has after its first two. The input may have a batch, and
 * no other size of it is 0. `window` may be NULL. */
const sv_tensor *sv_conv(sv_context *ctx, const sv_tensor *input, const sv_tensor *weight,
                         const sv_window *window);
/* The same, transposed. */
const sv_tensor *sv_conv_transpose(sv_context *ctx, const sv_tensor *input, const sv_tensor *weight,
                                   const sv_window *window);
/* A pool of the last dimensions, with the rules of max_pool. */
const sv_tensor *sv_pool(sv_context *ctx, const sv_tensor *input, sv_list kernel, const sv_window *window);
/* Interpolates the dimensions after the batch and the channels to `sizes`. */
const sv_tensor *sv_resize(sv_context *ctx, const sv_tensor *tensor, sv_list sizes);
/* One element along `dim` for each of `index`, whose values are not known. */
const sv_tensor *sv_gather(sv_context *ctx, const sv_tensor *tensor, int64_t dim, const sv_tensor *index);
/* One slice along `dim` for each element of a vector. */
const sv_tensor *sv_index_select(sv_context *ctx, const sv_tensor *tensor, int64_t dim,
                                 const sv_tensor *index);
/* One row of a matrix for each element of `index`. */
const sv_tensor *sv_embedding(sv_context *ctx, const sv_tensor *weight, const sv_tensor *index);

/* The sizes, strides and offset. NULL if `tensor` is, or if its scope has been popped. */
const sv_layout *sv_layout_of(const sv_tensor *tensor);
/* The offset of an element in the input that it came from, read through any copies, flips, tiles and pads
 * that add no constant; for any other result, in that result. A negative index counts from the end, with a
 * Where if its sign is open, and the offset is then not simplified, so that a claim sees it. One that is
 * proved to be out of range is SV_ERROR_SHAPE. */
sv_expr *sv_element(sv_context *ctx, const sv_tensor *tensor, sv_list index);

typedef struct {
    const sv_tensor *tensor; /* an input, or a result that is computed */
    const char *name;        /* NULL if it has none */
    sv_expr *offset;         /* in that tensor, where the mask holds */
    sv_expr *mask;
} sv_source;

typedef struct {
    const sv_source *items;
    size_t count;
} sv_sources;

/* Where an element comes from, through pads and joins too. At most one mask holds, and where none does the
 * element is a pad's constant. `index` is read as by sv_element(), and must be in range. Fails with
 * SV_ERROR_LIMIT past 4096 pieces. */
sv_status sv_sources_of(sv_context *ctx, const sv_tensor *tensor, sv_list index, sv_sources *sources);
/* The condition that each index is from 0 to below its size, for sv_check(). Here none counts from the end.
 */
sv_expr *sv_is_inside(sv_context *ctx, const sv_tensor *tensor, sv_list index);

typedef struct {
    sv_expr *is_held; /* a condition */
    sv_list index;    /* where the view has the element, if it does */
    SV_SPARE;
} sv_inverse;

/* Where `view` holds the element at `index` of `base`, a tensor that it was derived from: what it takes to
 * write a mutated view back. Fails with SV_ERROR_SHAPE if the view may overlap itself, or is a copy. `index`
 * is read as by sv_element(), and must be in range. May record guards. */
sv_status sv_invert_view(sv_context *ctx, const sv_tensor *view, const sv_tensor *base, sv_list index,
                         sv_inverse *inverse);

/* Adds a shape to those that the prologue returns. The literal -1 stands for a size that data decides. */
sv_status sv_output(sv_context *ctx, sv_list sizes);
/* The same with a tensor's shape. */
sv_status sv_output_tensor(sv_context *ctx, const sv_tensor *tensor);

/* ---- PyTorch's operators ----
 * docs/operators.md gives the syntax of a schema, and how its arguments bind. */

typedef enum { SV_SCHEMA_FUNCTIONAL, SV_SCHEMA_INPLACE, SV_SCHEMA_OUT, SV_SCHEMA_MUTABLE } sv_schema_kind;

/* What torchgen derives from a schema. */
typedef struct {
    const char *text; /* with the usual spacing */
    sv_schema_kind kind;
    const char *dispatcher; /* its signature in C++ */
    const char *lazy_node;  /* NULL if lazy tensors do not support one of its types */
    sv_names lazy_values;
    const char *out_variant, *copy_variant; /* schemas, or NULL for none */
} sv_schema;

/* Reads a schema, and changes nothing. After a failure, the error's offset is the byte to blame. */
const sv_schema *sv_parse_schema(sv_context *ctx, const char *text);
/* Gives sv_prologue() the operator's parameters, until this scope is popped. It is sv_prologue() that
 * compares them with the declarations. A problem has one operator. */
sv_status sv_operator(sv_context *ctx, const char *text);

typedef struct {
    sv_list sizes;
    bool has_leading; /* any number of sizes may come before them */
    size_t most_rank; /* with `has_leading`; 0 for no limit */
    bool expands;     /* the tensor need only broadcast to them */
    SV_SPARE;
} sv_argument_shape;

typedef struct {
    sv_list sizes;
    bool has_leading;  /* they follow the leading sizes of the inputs */
    bool is_broadcast; /* it has no sizes of its own, but is the broadcast of `operands` */
    sv_names operands; /* arguments; none stands for all the tensors that are not out arguments */
    const char *dtype; /* for a lazy shape: an argument, or a type such as "int64"; may be NULL */
    SV_SPARE;
} sv_result_shape;

/* Like sv_input(), for the shapes that only an operator has. */
sv_status sv_operator_input(sv_context *ctx, const char *name, const sv_argument_shape *shape);
/* Like sv_output(), for the shapes that only an operator has. */
sv_status sv_operator_output(sv_context *ctx, const sv_result_shape *shape);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
