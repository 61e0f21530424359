/* Follows an element back through views, copies, pads and joins, to the inputs and computed results. */
#include "compiler/tensor/shape.h"
#include "core/walk.h"
#include "engine/engine.h"

enum { MOST_PIECES_FOLLOWED = 4096 };

/* An element that is read where `mask` holds. */
typedef struct {
    const Tensor *tensor;
    sv_list index;
    Expr *mask;
} Read;

typedef VEC(Read) Reads;

static Expr *mask_of(Context *ctx, Piece piece, sv_list index) {
    Expr *mask = expr_bool(ctx, true);
    for (size_t k = 0; k < index.count; k++) {
        Expr *is_inside =
            expr_binary(ctx, SV_AND, compared_with(ctx, index.items[k], SV_GE, 0),
                        expr_binary(ctx, SV_LT, index.items[k], piece.from->layout.sizes.items[k]));
        mask = piece.moves[k].kind == MOVE_MASKED ? expr_binary(ctx, SV_AND, mask, is_inside) : mask;
    }
    return mask;
}

/* The last piece goes first, so that the first comes off the stack first. */
static void push_reads_of_storage(Context *ctx, Reads *stack, Read read) {
    const Tensor *storage = read.tensor->storage;
    sv_list index = index_in_storage(ctx, read.tensor, read.index);
    for (size_t i = storage->pieces.count; i-- > 0;) {
        Piece piece = storage->pieces.items[i];
        sv_list inner = index_in_piece(ctx, piece, index);
        Expr *mask = simplify(ctx, expr_binary(ctx, SV_AND, read.mask, mask_of(ctx, piece, inner)));
        if (mask->kind != SV_FALSE)
            VEC_PUSH(ctx, *stack, {piece.from, inner, mask});
    }
}

/* The mask makes many an offset simpler. A kernel may compute it in lanes that are masked too, so that form
 * is taken only if it is as safe there. */
static Expr *offset_of(Context *ctx, Read read) {
    Expr *offset = address_of(ctx, read.tensor, read.index);
    Expr *plain = simplify(ctx, offset);
    if (read.mask->kind == SV_TRUE)
        return plain;
    Checkpoint unmasked = scopes_checkpoint(ctx);
    scopes_mask(ctx, read.mask);
    enter_loops(ctx);
    Expr *masked = simplify(ctx, plain);
    scopes_rewind(ctx, unmasked);
    enter_loops(ctx);
    Expr *defined = definedness_of(ctx, masked);
    Reach reach = reach_of(ctx, &offset, 1);
    bool is_safe =
        (!defined || holds(ctx, defined, FOR_A_RULE)) && is_within_reach(ctx, &reach, masked, true);
    return is_safe ? masked : plain;
}

sv_sources sources_of(Context *ctx, const Tensor *tensor, sv_list index) {
    tensors_of(ctx)->has_used_strides = true;
    VEC(sv_source) sources = {0};
    Reads stack = {0};
    VEC_PUSH(ctx, stack, {tensor, index, expr_bool(ctx, true)});
    enter_loops(ctx);
    for (int followed = 0; stack.count > 0; followed++) {
        if (followed == MOST_PIECES_FOLLOWED)
            fail(ctx, SV_ERROR_LIMIT, "the element may come from more than %d pieces", MOST_PIECES_FOLLOWED);
        Read read = stack.items[--stack.count];
        read_through_copies(ctx, &read.tensor, &read.index);
        const Tensor *storage = read.tensor->storage;
        if (storage->pieces.count)
            push_reads_of_storage(ctx, &stack, read);
        else
            VEC_PUSH(ctx, sources, {storage, storage->name, offset_of(ctx, read), read.mask});
    }
    return (sv_sources){sources.items, sources.count};
}
