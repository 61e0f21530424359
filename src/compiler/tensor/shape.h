/* What the views share: arithmetic on shapes, questions about sizes, and refusals. */
#ifndef SV_COMPILER_TENSOR_SHAPE_H
#define SV_COMPILER_TENSOR_SHAPE_H

#include "compiler/tensor/tensor.h"

/* ---- Arithmetic, which leaves out `+ 0`, `*1` and `// 1`, and uses no fact ---- */

Expr *literal(Context *ctx, int64_t value);
Expr *plus(Context *ctx, Expr *a, Expr *b);
Expr *minus(Context *ctx, Expr *a, Expr *b);
Expr *times(Context *ctx, Expr *a, Expr *b);
Expr *divided(Context *ctx, Expr *a, Expr *b);
Expr *at_least(Context *ctx, Expr *a, int64_t least);
Expr *compared_with(Context *ctx, Expr *a, sv_kind relation, int64_t b);

Expr *element_count(Context *ctx, sv_list sizes);
/* The sum of index[k]*strides[k]. */
Expr *weighted_sum(Context *ctx, sv_list index, sv_list strides);
/* As in PyTorch, a size of 0 counts as 1. */
sv_list contiguous_strides(Context *ctx, sv_list sizes);
/* The condition that one of the sizes is 0. */
Expr *emptiness(Context *ctx, sv_list sizes);
/* The condition that one of the sizes is 0, or else `condition` holds. */
Expr *unless_empty(Context *ctx, sv_list sizes, Expr *condition);
/* The condition that the ranks and the sizes are equal. */
Expr *same_shape(Context *ctx, sv_list a, sv_list b);
/* A copy with room for `extra` more items. */
Expr **copy_items(Context *ctx, sv_list list, size_t extra);
void append_items(Context *ctx, Exprs *items, sv_list list);

static inline sv_list last_items(sv_list list, size_t count) {
    return count ? (sv_list){list.items + list.count - count, count} : (sv_list){0};
}

const char *shape_string(Context *ctx, sv_list sizes);

/* ---- Questions about sizes, asked outside the loops ---- */

Expr *simplify_size(Context *ctx, Expr *expr);
sv_list simplify_sizes(Context *ctx, sv_list sizes);
bool is_proved(Context *ctx, Expr *condition);
/* Whether it is proved or true at the hints. Records nothing. */
bool is_expected(Context *ctx, Expr *condition);
/* The same, with a guard if it is expected. Unlike maybe_guard(), it fails if the guards are frozen. */
bool guard_if_expected(Context *ctx, Expr *condition);
/* Whether the strides are proved to be those of contiguous_strides(). */
bool is_contiguous(Context *ctx, const sv_layout *layout);

/* ---- Refusals ---- */

/* An operation, for messages: "cannot VERB SHAPE [PREPOSITION OTHER]: REASON". */
typedef struct {
    Context *ctx;
    const char *verb;
    sv_list shape;
    const char *preposition; /* NULL if there is no other shape */
    sv_list other;
} Request;

_Noreturn void refuse(const Request *request, const char *reason);
/* Makes sure of a condition: by proof, by a guard, or with no hint by an assertion. Otherwise refuses. */
void demand(const Request *request, Expr *condition, const char *reason);
void demand_nonnegative(const Request *request, sv_list values, const char *reason);
void demand_positive(const Request *request, sv_list values, const char *reason);
/* A bit for each of the shape's dimensions that is listed. Refuses one that is listed twice. */
uint64_t set_of_dimensions(const Request *request, sv_dims dims);
/* One of `count` dimensions, which may count from the end. As in PyTorch, a scalar accepts 0 and -1. */
size_t wrap_dimension(const Request *request, int64_t dim, size_t count);

#endif
