/* The checks that the entry points on tensors share. Each returns its argument, or fails. */
#ifndef SV_API_TENSORS_H
#define SV_API_TENSORS_H

#include "api/boundary.h"
#include "compiler/tensor/tensor.h"

Expr *checked_size(Context *ctx, Expr *expr);
/* A copy in the arena. */
sv_list checked_sizes(Context *ctx, sv_list sizes);
sv_dims checked_dims(Context *ctx, sv_dims dims);
/* Also grants fuel for the questions that an operation asks about each pair of dimensions. */
const Tensor *begin_view(Context *ctx, const Tensor *tensor);
/* The same for one or more. */
const Tensor *const *begin_operation(Context *ctx, const Tensor *const *operands, size_t count);

#endif
