/* The results whose every element is an operand's, or a pad's constant. The rules are those of PyTorch's
 * aten/src/ATen/native/TensorShape.cpp, PadNd.cpp and TensorTransformations.cpp. */
#include "compiler/guards/guards.h"
#include "compiler/tensor/shape.h"

static Move *unmoved(Context *ctx, const Tensor *tensor) {
    Move *moves = NEW_ARRAY(ctx, Move, rank_of(tensor));
    for (size_t k = 0; k < rank_of(tensor); k++)
        moves[k] = (Move){MOVE_NONE, literal(ctx, 0)};
    return moves;
}

static const Tensor *moved(Context *ctx, sv_list sizes, const Tensor *from, const Move *moves) {
    Piece *piece = NEW(ctx, Piece);
    *piece = (Piece){from, moves};
    return contiguous_result(ctx, sizes, &from, 1, (Pieces){piece, 1});
}

/* ---- Joining and splitting ---- */

/* PyTorch passes over a vector with no elements, whatever the rank of the others. */
static const Tensor *first_of_highest_rank(const Tensor *const *tensors, size_t count) {
    const Tensor *first = tensors[0];
    for (size_t i = 1; i < count; i++)
        first = rank_of(tensors[i]) > rank_of(first) ? tensors[i] : first;
    return first;
}

static bool takes_part(Request request, sv_list sizes, size_t joined) {
    Context *ctx = request.ctx;
    request.preposition = "with";
    request.other = sizes;
    if (sizes.count != request.shape.count) {
        demand(&request, sizes.count == 1 ? emptiness(ctx, sizes) : expr_bool(ctx, false),
               "the ranks differ");
        return false;
    }
    for (size_t k = 0; k < sizes.count; k++)
        if (k != joined)
            demand(&request, expr_binary(ctx, SV_EQ, request.shape.items[k], sizes.items[k]),
                   "a size differs in another dimension");
    return true;
}

const Tensor *tensor_cat(Context *ctx, const Tensor *const *tensors, size_t count, int64_t dim) {
    Request request = {
        .ctx = ctx, .verb = "join", .shape = first_of_highest_rank(tensors, count)->layout.sizes};
    if (request.shape.count == 0)
        refuse(&request, "it has no dimension");
    size_t joined = wrap_dimension(&request, dim, request.shape.count);
    Expr **sizes = copy_items(ctx, request.shape, 0);
    sizes[joined] = literal(ctx, 0);
    VEC(Piece) pieces = {0};
    for (size_t i = 0; i < count; i++) {
        if (!takes_part(request, tensors[i]->layout.sizes, joined))
            continue;
        Move *moves = unmoved(ctx, tensors[i]);
        moves[joined] = (Move){MOVE_MASKED, sizes[joined]};
        VEC_PUSH(ctx, pieces, {tensors[i], moves});
        sizes[joined] = simplify_size(ctx, plus(ctx, sizes[joined], tensors[i]->layout.sizes.items[joined]));
    }
    return contiguous_result(ctx, (sv_list){sizes, request.shape.count}, tensors, count,
                             (Pieces){pieces.items, pieces.count});
}

void tensor_split(Context *ctx, const Tensor *tensor, sv_list sizes, int64_t dim, const Tensor **pieces) {
    Request request = {ctx, "split", tensor->layout.sizes, "into", sizes};
    if (rank_of(tensor) == 0)
        refuse(&request, "it has no dimension");
    size_t split = wrap_dimension(&request, dim, rank_of(tensor));
    demand_nonnegative(&request, sizes, "a size is negative");
    Expr **starts = NEW_ARRAY(ctx, Expr *, sizes.count + 1);
    starts[0] = literal(ctx, 0);
    for (size_t i = 0; i < sizes.count; i++)
        starts[i + 1] = simplify_size(ctx, plus(ctx, starts[i], sizes.items[i]));
    demand(&request, expr_binary(ctx, SV_EQ, starts[sizes.count], request.shape.items[split]),
           "the sizes do not add up to the dimension's");
    for (size_t i = 0; i < sizes.count; i++)
        pieces[i] = tensor_narrow(ctx, tensor, split, starts[i], sizes.items[i]);
}

/* ---- Padding ---- */

static Expr *at_most_zero(Context *ctx, Expr *amount) {
    return expr_binary(ctx, SV_MIN, amount, literal(ctx, 0));
}

static void check_amount(const Request *request, sv_pad_mode mode, Expr *size, Expr *amount) {
    Context *ctx = request->ctx;
    if (mode == SV_PAD_REFLECT)
        demand(request, expr_binary(ctx, SV_LT, amount, size), "an amount is not below the size");
    if (mode == SV_PAD_CIRCULAR) {
        demand(request, compared_with(ctx, amount, SV_GE, 0), "an amount is negative");
        demand(request, expr_binary(ctx, SV_LE, amount, size), "an amount is above the size");
    }
}

static Expr *padded_size(const Request *request, sv_pad_mode mode, Expr *size, Expr *const *amounts) {
    Context *ctx = request->ctx;
    check_amount(request, mode, size, amounts[0]);
    check_amount(request, mode, size, amounts[1]);
    Expr *padded = plus(ctx, plus(ctx, size, amounts[0]), amounts[1]);
    Expr *left = plus(ctx, plus(ctx, size, at_most_zero(ctx, amounts[0])), at_most_zero(ctx, amounts[1]));
    if (mode == SV_PAD_CONSTANT)
        demand(request, compared_with(ctx, left, SV_GE, 0), "more is cut off than there is");
    else if (mode != SV_PAD_CIRCULAR)
        demand(request, compared_with(ctx, padded, SV_GT, 0), "no element is left");
    return padded;
}

static void check_padded_rank(const Request *request, sv_pad_mode mode) {
    size_t rank = request->shape.count;
    size_t padded = request->other.count / 2;
    if (request->other.count % 2 || padded > rank)
        refuse(request, "the amounts must be pairs, one at most for each dimension");
    if (mode == SV_PAD_CONSTANT)
        return;
    if (padded < 1 || padded > 3 || rank < padded + 1 || rank > padded + 2)
        refuse(request, "this mode pads 1 to 3 dimensions, after the channels and any batch");
    if (mode != SV_PAD_CIRCULAR)
        demand_positive(request, last_items(request->shape, padded + 1), "it has no channels or no extent");
}

const Tensor *tensor_pad(Context *ctx, const Tensor *tensor, sv_list amounts, sv_pad_mode mode) {
    static const MoveKind kinds[] = {[SV_PAD_CONSTANT] = MOVE_MASKED,
                                     [SV_PAD_REFLECT] = MOVE_REFLECTED,
                                     [SV_PAD_REPLICATE] = MOVE_CLAMPED,
                                     [SV_PAD_CIRCULAR] = MOVE_WRAPPED};
    Request request = {ctx, "pad", tensor->layout.sizes, "by", amounts};
    check_padded_rank(&request, mode);
    Expr **sizes = copy_items(ctx, request.shape, 0);
    Move *moves = unmoved(ctx, tensor);
    for (size_t pair = 0; 2 * pair < amounts.count; pair++) {
        size_t k = rank_of(tensor) - 1 - pair;
        sizes[k] = padded_size(&request, mode, sizes[k], &amounts.items[2 * pair]);
        moves[k] = (Move){kinds[mode], amounts.items[2 * pair]};
    }
    return moved(ctx, (sv_list){sizes, rank_of(tensor)}, tensor, moves);
}

/* ---- Reversing and repeating ---- */

const Tensor *tensor_flip(Context *ctx, const Tensor *tensor, sv_dims dims) {
    Request request = {.ctx = ctx, .verb = "flip", .shape = tensor->layout.sizes};
    uint64_t flipped = set_of_dimensions(&request, dims);
    Move *moves = unmoved(ctx, tensor);
    for (size_t k = 0; k < rank_of(tensor); k++)
        moves[k].kind = flipped >> k & 1 ? MOVE_FLIPPED : MOVE_NONE;
    return moved(ctx, request.shape, tensor, moves);
}

/* Position p is position -1 - p of the flipped dimension, whichever end it counts from. */
const Tensor *tensor_python_slice(Context *ctx, const Tensor *tensor, int64_t dim, Expr *start, Expr *end,
                                  Expr *step) {
    if (!guard_if_expected(ctx, compared_with(ctx, step, SV_LT, 0)))
        return tensor_slice(ctx, tensor, dim, start, end, step);
    Expr *ends[] = {start, end};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        ends[i] = is_open_end(ctx, ends[i]) ? expr_int(ctx, num_neg(ctx, ends[i]->value))
                                            : simplify_size(ctx, minus(ctx, literal(ctx, -1), ends[i]));
    return tensor_slice(ctx, tensor_flip(ctx, tensor, (sv_dims){&dim, 1}), dim, ends[0], ends[1],
                        simplify_size(ctx, expr_unary(ctx, SV_NEG, step)));
}

const Tensor *tensor_tile(Context *ctx, const Tensor *tensor, sv_list counts) {
    Request request = {ctx, "tile", tensor->layout.sizes, "by", counts};
    demand_nonnegative(&request, counts, "a count is negative");
    sv_list longer = counts.count > rank_of(tensor) ? counts : request.shape;
    Expr **sizes = copy_items(ctx, longer, 0);
    Move *moves = unmoved(ctx, tensor);
    for (size_t back = 1; back <= counts.count && back <= rank_of(tensor); back++) {
        size_t k = rank_of(tensor) - back;
        sizes[longer.count - back] = times(ctx, counts.items[counts.count - back], request.shape.items[k]);
        moves[k].kind = expr_is_int(counts.items[counts.count - back], 1) ? MOVE_NONE : MOVE_WRAPPED;
    }
    return moved(ctx, (sv_list){sizes, longer.count}, tensor, moves);
}
