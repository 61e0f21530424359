/* Where an element lies. */
#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"

Expr *address_of(Context *ctx, const Tensor *tensor, sv_list index) {
    return plus(ctx, weighted_sum(ctx, index, tensor->layout.strides), tensor->layout.offset);
}

/* No divisor is 0, even where there is no element. */
sv_list unflatten(Context *ctx, Expr *position, sv_list sizes) {
    sv_list strides = contiguous_strides(ctx, sizes);
    Expr **index = NEW_ARRAY(ctx, Expr *, sizes.count);
    for (size_t k = 0; k < sizes.count; k++) {
        index[k] = divided(ctx, position, strides.items[k]);
        if (k > 0)
            index[k] = expr_binary(ctx, SV_MOD, index[k], at_least(ctx, sizes.items[k], 1));
    }
    return (sv_list){index, sizes.count};
}

sv_list index_in_storage(Context *ctx, const Tensor *tensor, sv_list index) {
    return tensor == tensor->storage
               ? index
               : unflatten(ctx, address_of(ctx, tensor, index), tensor->storage->layout.sizes);
}

static Expr *moved_item(Context *ctx, Move move, Expr *item, Expr *size) {
    Expr *shifted = expr_is_int(move.start, 0) ? item : minus(ctx, item, move.start);
    Expr *last = minus(ctx, size, literal(ctx, 1));
    switch (move.kind) {
    case MOVE_FLIPPED: return minus(ctx, last, shifted);
    case MOVE_WRAPPED: return expr_binary(ctx, SV_MOD, shifted, at_least(ctx, size, 1));
    case MOVE_CLAMPED: return expr_binary(ctx, SV_MIN, at_least(ctx, shifted, 0), last);
    case MOVE_REFLECTED:
        return minus(ctx, last, expr_unary(ctx, SV_ABS, minus(ctx, last, expr_unary(ctx, SV_ABS, shifted))));
    case MOVE_NONE:
    case MOVE_MASKED: break;
    }
    return shifted;
}

sv_list index_in_piece(Context *ctx, Piece piece, sv_list index) {
    sv_list sizes = piece.from->layout.sizes;
    Expr **items = copy_items(ctx, last_items(index, sizes.count), 0);
    for (size_t k = 0; k < sizes.count; k++)
        items[k] = moved_item(ctx, piece.moves[k], items[k], sizes.items[k]);
    return (sv_list){items, sizes.count};
}

const Tensor *only_source(const Tensor *storage) {
    if (storage->pieces.count != 1)
        return storage->parent;
    Piece piece = storage->pieces.items[0];
    for (size_t k = 0; k < rank_of(piece.from); k++)
        if (piece.moves[k].kind == MOVE_MASKED)
            return NULL;
    return piece.from;
}

void read_through_copies(Context *ctx, const Tensor **tensor, sv_list *index) {
    for (const Tensor *source; (source = only_source((*tensor)->storage)); *tensor = source) {
        const Tensor *storage = (*tensor)->storage;
        *index = storage->kind == TENSOR_COPY
                     ? unflatten(ctx, address_of(ctx, *tensor, *index), source->layout.sizes)
                     : index_in_piece(ctx, storage->pieces.items[0], index_in_storage(ctx, *tensor, *index));
    }
}

Expr *element_of(Context *ctx, const Tensor *tensor, sv_list index) {
    tensors_of(ctx)->has_used_strides = true;
    rely_on_guards(ctx, tensor->guard_number);
    read_through_copies(ctx, &tensor, &index);
    return address_of(ctx, tensor, index);
}

/* ---- A user's index ---- */

/* A text may hold any number of elements. An open question only leaves a Where for the query to simplify. */
enum { FUEL_FOR_AN_INDEX = 4000 };

/* What is said of sizes alone may be used outside the loops, so it gets no help from them. The index may
 * stand in an arm that is never chosen, so it is asked about in a case, where a divisor may be zero. */
static bool always_holds(Context *ctx, Expr *condition) {
    (has_only_sizes(ctx, condition) ? leave_loops : enter_loops)(ctx);
    FactState mark = facts_open_case(ctx);
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    int64_t spared = grant_fuel(ctx, FUEL_FOR_AN_INDEX);
    sv_verdict verdict = ask(ctx, condition, FOR_A_RULE);
    (void)return_fuel(ctx, spared);
    facts_restore(ctx, mark);
    return verdict == SV_PROVED;
}

/* No index is out of range in a loop that has no step. */
static bool has_empty_loop(Context *ctx) {
    Exprs loops = scopes_of(ctx)->loops;
    for (uint32_t k = 0; k < loops.count; k++)
        if (always_holds(ctx, compared_with(ctx, loops.items[k]->symbol->declaration->extent, SV_LE, 0)))
            return true;
    return false;
}

/* NULL if it is out of range. The choice stays even where one arm would do, so that a claim sees an index
 * that may be negative, or that only a guard keeps from it. */
static Expr *wrap_item(Context *ctx, Expr *item, Expr *size) {
    Expr *from_end = plus(ctx, size, item);
    Expr *is_natural = compared_with(ctx, item, SV_GE, 0);
    Expr *is_before_start = compared_with(ctx, from_end, SV_LT, 0);
    Expr *is_past_end = expr_binary(ctx, SV_GE, item, size);
    if (always_holds(ctx, expr_binary(ctx, SV_OR, is_past_end, is_before_start)))
        return has_empty_loop(ctx) ? item : NULL;
    if (num_sign(declared_interval(ctx, &(Table){0}, item).lo) >= 0 ||
        (!latest_guard_number(ctx) && always_holds(ctx, is_natural)))
        return item;
    bool is_from_start = always_holds(ctx, expr_binary(ctx, SV_OR, is_natural, is_before_start));
    bool is_from_end = !is_from_start &&
                       always_holds(ctx, expr_binary(ctx, SV_OR, expr_negate(ctx, is_natural), is_past_end));
    return expr_where(ctx, expr_binary(ctx, SV_LT, item, expr_first_index(ctx)),
                      is_from_start ? item : from_end, is_from_end ? from_end : item);
}

static _Noreturn void refuse_index(Context *ctx, sv_list sizes, sv_list index, size_t blamed,
                                   const char *reason) {
    fail_at(ctx, blamed, SV_ERROR_SHAPE, "cannot index %.300s with %.300s: %s", shape_string(ctx, sizes),
            shape_string(ctx, index), reason);
}

sv_list wrap_index(Context *ctx, const Tensor *tensor, sv_list index, size_t blamed) {
    sv_list sizes = tensor->layout.sizes;
    if (index.count != sizes.count)
        refuse_index(ctx, sizes, index, blamed, "the ranks differ");
    Expr **items = NEW_ARRAY(ctx, Expr *, index.count);
    for (size_t k = 0; k < index.count; k++) {
        items[k] = wrap_item(ctx, index.items[k], sizes.items[k]);
        if (!items[k])
            refuse_index(ctx, sizes, index, blamed,
                         format_string(ctx, "it is out of range in dimension %zu", k));
    }
    return (sv_list){items, index.count};
}
