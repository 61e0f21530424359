/* Tensors: the inputs of a problem, the views of them, and the shapes that its prologue returns. */
#ifndef SV_TENSOR_TENSOR_H
#define SV_TENSOR_TENSOR_H

#include "expr/expr.h"

typedef sv_tensor Tensor;

struct sv_tensor {
    sv_layout layout;
    const char *origin;
    bool has_given_strides; /* an input that was not declared contiguous */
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

#endif
