"""Attention and rotary embeddings, both ONNX's and onnxruntime's."""

from __future__ import annotations

from ._elementwise import require_spreads
from ._node import Node, replaced, rule
from ._runtime import runtime_rule
from ._sizes import Dim, Shape
from ._values import Value


def _per_head(node: Node, width: Dim, heads: Dim) -> Dim:
    node.sizes.require(width % heads == 0, f"{width} does not divide by {heads} heads")
    return node.sizes.simplify(width // heads)


def _by_heads(node: Node, position: int, attribute: str) -> Shape:
    """The batch, the heads, the length and the width of a head, also where the heads lie side by side."""
    if len(node.shape(position)) != 3:
        return node.shape(position, rank=4)
    (batch, length, width), heads = node.shape(position), node.attribute(attribute)
    return batch, heads, length, _per_head(node, width, heads)


def _require_to_match(node: Node, query: Shape, key: Shape, value: Shape) -> None:
    pairs = [(query[0], key[0]), (query[3], key[3]), *zip(key[:3], value[:3], strict=True)]
    for a, b in pairs:
        node.sizes.require_equal(a, b, "the sizes of the query, the key and the value")
    _per_head(node, query[1], key[1])


def _past_length(node: Node, position: int, key: Shape, value: Shape) -> Dim:
    """The cache of values follows that of keys."""
    past = node.shape(position, rank=4)[2] if node.has(position) else 0
    node.require_shape(position, replaced(key, 2, past))
    node.require_shape(position + 1, replaced(value, 2, past))
    return past


def _require_bias(node: Node, position: int, scores: Shape) -> None:
    batch, heads, *rest = scores
    node.require_one_of(position, *((b, h, *rest) for b in (batch, 1) for h in (heads, 1)))


def _outputs(query: Shape, key: Shape, value: Shape, kept: Dim, total: Dim) -> list[Value]:
    """The result with its heads side by side, the two caches, and the scores."""
    batch, heads, length, _ = query
    shapes = (batch, length, heads * value[3]), replaced(key, 2, kept), replaced(value, 2, kept)
    return [*map(Value, shapes), Value([batch, heads, length, total])]


@rule("Attention")
def _attention(node: Node) -> list[Value]:
    query = _by_heads(node, 0, "q_num_heads")
    key, value = (_by_heads(node, position, "kv_num_heads") for position in (1, 2))
    _require_to_match(node, query, key, value)
    total = key[2] + _past_length(node, 4, key, value)
    if node.has(3) and node.input(3).shape:
        # From opset 24 a mask that is too short is padded. Before it, onnxruntime does not broadcast one.
        masked = node.shape(3)[-1] if node.opset >= 24 else total
        node.sizes.require(masked <= total, f"the mask is longer than the {total} keys")
        node.sizes.require(node.sizes.is_strict or node.shape(3)[-1] == masked, "the mask is too short")
        require_spreads(node, 3, (*query[:3], masked))
    node.require_shape(6, query[:1])
    outputs = _outputs(query, key, value, total, total)
    return outputs if len(node.shape()) == 3 else [Value(replaced(query, 3, value[3])), *outputs[1:]]


@runtime_rule("Attention QAttention")
def _projected_attention(node: Node) -> list[Value]:
    """It projects its input to queries, keys and values, and has one cache for the last two."""
    is_quantised, heads = node.proto.op_type == "QAttention", node.attribute("num_heads")
    mask, cache = (5, 8) if is_quantised else (3, 4)
    (batch, length, width), projected = node.shape(rank=3), node.shape(1, rank=2)[1]
    node.require_shape(1, (width, projected))
    inner = node.attribute("qkv_hidden_sizes", None) or [_per_head(node, projected, 3)]
    past = node.shape(cache, rank=5)[3] if node.has(cache) else 0
    caches = (2, batch, heads, past, _per_head(node, inner[-1], heads))
    node.require_shape(cache, caches)
    is_shared = node.attribute("past_present_share_buffer", 0) and node.has(cache)
    total = length + (node.numbers(6)[0] if is_shared else past)
    if not node.has(mask) or len(node.input(mask).shape or ()) != 4:
        lists = ((count,) for count in (batch, 2 * batch, 3 * batch + 2))
        node.require_one_of(mask, *lists, (batch, total), (batch, 1), (1, 1), (batch, length, total))
    if not is_quantised:
        _require_bias(node, 5, (batch, heads, length, total))
    shapes = (batch, length, inner[-1]), caches if is_shared else replaced(caches, 3, total)
    return [Value(shape, dtype=node.input(2 if is_quantised else 0).dtype) for shape in shapes]


def _unpacked(node: Node) -> tuple[Shape, Shape, Shape]:
    """A tensor of five dimensions has the keys and the values, or the queries too, in its fourth."""

    def part(position: int) -> Shape:
        if len(node.shape(position)) != 5:
            return _by_heads(node, position, "num_heads")
        batch, length, heads, _, width = node.shape(position)
        return batch, heads, length, width

    query = part(0)
    key = part(1) if node.has(1) else query
    return query, key, part(2) if node.has(2) else key


@runtime_rule("MultiHeadAttention")
def _multi_head_attention(node: Node) -> list[Value]:
    query, key, value = _unpacked(node)
    _require_to_match(node, query, key, value)
    batch, _, length, _ = query
    past = _past_length(node, 6, key, value)
    total = key[2] + (node.numbers(8)[0] if node.has(8) else past)
    node.require_one_of(4, (batch,), (3 * batch + 2,), (batch, total), (batch, length, total))
    _require_bias(node, 5, (*query[:3], total))
    return _outputs(query, key, value, past if node.has(8) else total, total)


@runtime_rule("GroupQueryAttention")
def _group_query_attention(node: Node) -> list[Value]:
    """A cache that is long enough is written in place."""
    sizes, heads, groups = node.sizes, node.attribute("num_heads"), node.attribute("kv_num_heads")
    batch, length, width = node.shape(rank=3)
    head = _per_head(node, width, heads + (0 if node.has(1) else 2 * groups))
    sizes.require(head % 8 == 0, f"the width of a head, {head}, does not divide by 8")
    for position in (1, 2):
        node.require_shape(position, (batch, length, groups * head))
    key, total = (batch, groups, length, head), node.numbers(6)[0]
    past = _past_length(node, 3, key, key)
    is_served = sizes.any(length == 1, length == total, sizes.all(length > 1, batch == 1))
    sizes.require(is_served, "several tokens follow a cache only in a batch of 1")
    sizes.require(sizes.is_strict or length <= total, f"{length} tokens are more than the {total} in all")
    if node.has(7):
        sizes.require(total <= node.shape(7, rank=2)[0], f"{total} is longer than its rotary tables")
    return _outputs(replaced(key, 1, heads), key, key, sizes.max(past, total), total)


@runtime_rule("RelativePositionBias")
def _relative_position_bias(node: Node) -> Value:
    return Value([1, node.shape(rank=2)[1], *(node.numbers(k, least=0)[0] for k in (1, 2))])


# ---- Rotary embeddings ----


def _batch_and_length(node: Node) -> Shape:
    shape = node.shape()
    return shape[:2] if len(shape) == 3 else node.shape(rank=4)[::2]


@rule("RotaryEmbedding")
def _rotary(node: Node) -> Value:
    steps = _batch_and_length(node)
    turned = node.attribute("rotary_embedding_dim", 0) or _by_heads(node, 0, "num_heads")[3]
    rows = node.shape(1, rank=2)[:1] if node.has(3) else steps
    for position in (1, 2):
        node.require_shape(position, (*rows, turned // 2))
    if node.has(3):
        node.require_shape(3, steps)
        node.like("Gather", rows, node.input(3))
        node.sizes.require(
            node.sizes.is_strict or steps[1] <= rows[0], f"{steps[1]} is longer than its tables"
        )
    return Value(node.shape())


@runtime_rule("RotaryEmbedding")
def _rotary_from_offset(node: Node) -> Value:
    """It takes each token's position, or else the first one."""
    steps, table = _batch_and_length(node), node.shape(2, rank=2)
    node.require_one_of(1, steps, (), (1,))
    node.require_shape(3, table)
    if not node.attribute("is_packed_batching", 0):
        node.sizes.require(steps[1] <= table[0], f"{steps[1]} is longer than its tables")
    return Value(node.shape())
