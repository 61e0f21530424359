"""The operators that compute: products, reductions, norms and the like."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from onnx import TensorProto

from .._errors import ShapeError
from ._elementwise import fitted, require_spreads
from ._node import Node, replaced, rule
from ._sizes import Dim, Shape, Sizes, WrongRank
from ._values import INTEGER_RANGES, UnknownShape, Value, count_of

# ---- Products ----


@rule("MatMul MatMulInteger QLinearMatMul")
def _matmul(node: Node) -> Value:
    a, b = node.shape(0), node.shape(3 if node.proto.op_type == "QLinearMatMul" else 1)
    if not a or not b:
        raise WrongRank("a scalar is no matrix")
    node.sizes.require_equal(a[-1], b[-2:][0], "the inner sizes")
    return Value([*node.sizes.broadcast_shapes(a[:-2], b[:-2]), *a[-2:-1], *b[1:][-1:]])


@rule("Gemm")
def _gemm(node: Node) -> Value:
    """onnxruntime takes a vector for one row."""
    first = (1, *node.shape()) if len(node.shape()) == 1 else node.shape(rank=2)
    rows, inner = first[:: -1 if node.attribute("transA", 0) else 1]
    other, columns = node.shape(1, rank=2)[:: -1 if node.attribute("transB", 0) else 1]
    node.sizes.require_equal(inner, other, "the inner sizes")
    require_spreads(node, 2, (rows, columns))
    return Value([rows, columns])


def _label_sizes(node: Node, terms: list[str]) -> tuple[dict[str, Dim], Shape]:
    """The size of each label, and those that `...` stands for."""
    labels: dict[str, Dim] = {}
    batch: Shape = ()
    for position, term in enumerate(terms):
        (before, dots, after), shape = term.partition("..."), node.shape(position)
        end = len(shape) - len(after)
        if end < len(before) or (not dots and end > len(before)):
            raise ShapeError(f"`{term}` does not fit {len(shape)} dimensions")
        batch = node.sizes.broadcast_shapes(batch, shape[len(before) : end])
        own: dict[str, Dim] = {}
        for label, size in zip(before + after, shape[: len(before)] + shape[end:], strict=True):
            own[label] = node.sizes.require_equal(own.get(label, size), size, f"the sizes of `{label}`")
        labels.update(
            {label: node.sizes.broadcast(labels.get(label, 1), size) for label, size in own.items()}
        )
    return labels, batch


@rule("Einsum")
def _einsum(node: Node) -> Value:
    operands, arrow, result = node.attribute("equation").replace(" ", "").partition("->")
    labels, batch = _label_sizes(node, operands.split(","))
    result = result if arrow else "..." + "".join(sorted(one for one in labels if operands.count(one) == 1))
    before, dots, after = result.partition("...")
    return Value(
        [*(labels[one] for one in before), *(batch if dots else ()), *(labels[one] for one in after)]
    )


# ---- Reductions ----


def _reduced(node: Node, given: Sequence[int]) -> list[Dim] | None:
    """None if the rank is open. In an empty tensor, onnxruntime leaves a negative axis as it is."""
    sizes, shape, keeps = node.sizes, node.shape(), node.attribute("keepdims", 1)
    left: dict[int, Dim] = {node.axis(axis, len(shape)): 1 for axis in given}
    negative, is_empty = [axis % len(shape) for axis in given if axis < 0], sizes.is_empty(shape)
    if negative and not sizes.restrict(sizes.negate(is_empty)):
        if not keeps:
            return None
        for axis in negative:
            left[axis] = size = sizes.new_name()
            sizes.context.assume(sizes.any(size == 1, sizes.all(is_empty, size == shape[axis])))
    return [left.get(axis, size) for axis, size in enumerate(shape) if keeps or axis not in left]


def _folded(sizes: Sizes, name: str, value: Value) -> list[Any] | None:
    folds = {"ReduceProd": lambda a, b: a * b, "ReduceSum": lambda a, b: a + b}
    fold = {**folds, "ReduceMin": sizes.min, "ReduceMax": sizes.max}.get(name)
    if not fold or value.dtype not in INTEGER_RANGES or not value.elements:
        return None
    total = fitted(sizes, functools.reduce(fold, value.elements), value.dtype)
    return None if total is None else [total]


@rule(
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
    "ReduceSumSquare"
)
def _reduce(node: Node) -> Value:
    shape, keeps = node.shape(), node.attribute("keepdims", 1)
    try:
        given = [] if node.has(1) and node.input(1).count == 0 else node.constants(1, "axes")
    except UnknownShape:
        count = node.input(1).count
        return (
            Value(node.sizes.new_shape(len(shape) - (0 if keeps else count or 0)))
            if keeps or count
            else Value()
        )
    if not given and node.attribute("noop_with_empty_axes", 0):
        return Value(shape)
    left = _reduced(node, given or range(len(shape)))
    is_single = left is not None and count_of(left) == 1
    return Value(left, _folded(node.sizes, node.proto.op_type, node.input()) if is_single else None)


@rule("ArgMax ArgMin")
def _position_of_extreme(node: Node) -> Value:
    return Value(_reduced(node, [node.attribute("axis", 0)]))


@rule("GlobalAveragePool GlobalLpPool GlobalMaxPool")
def _global_pool(node: Node) -> Value:
    shape = node.shape()
    node.sizes.require(node.sizes.negate(node.sizes.is_empty(shape[1:])), "it has no channels or no extent")
    return Value([*shape[:2], *[1] * len(shape[2:])])


# ---- Norms ----


@rule("LayerNormalization RMSNormalization")
def _layer_norm(node: Node) -> list[Value]:
    shape = node.shape()
    for position in (1, 2):
        require_spreads(node, position, shape)
    if len(node.proto.output) == 1:
        return [Value(shape, dtype=node.input(1 if node.proto.op_type == "RMSNormalization" else 0).dtype)]
    axis = node.axis(node.attribute("axis", -1), len(shape))
    statistics = [*shape[:axis], *[1] * (len(shape) - axis)]
    dtype = node.attribute("stash_type", TensorProto.FLOAT)
    return [Value(shape), Value(statistics, dtype=dtype), Value(statistics, dtype=dtype)]


@rule("BatchNormalization InstanceNormalization")
def _channel_norm(node: Node) -> list[Value]:
    shape = node.shape()
    if not node.attribute("spatial", 1):  # each position has statistics of its own
        for position in range(1, len(node.inputs)):
            node.require_shape(position, shape[1:])
        return [Value(shape), *[Value(shape[1:])] * 4]
    channels = shape[1] if len(shape) > 1 else 1
    for position in range(1, len(node.inputs)):
        channels = node.sizes.require_equal(channels, node.shape(position, rank=1)[0], "the channels")
    return [
        Value(replaced(shape, 1, channels) if len(shape) > 1 else shape),
        *(Value([channels]) for _ in range(4)),
    ]


@rule("GroupNormalization")
def _group_norm(node: Node) -> Value:
    channels, groups = node.shape()[1], node.attribute("num_groups")
    node.sizes.require(channels % groups == 0, f"{channels} channels do not divide into {groups} groups")
    for position in (1, 2):
        node.require_one_of(position, [channels if node.opset >= 21 else groups], [1])
    return Value(node.shape())


# ---- Sequences in time ----


@rule("RNN GRU LSTM")
def _recurrent(node: Node) -> list[Value]:
    sizes, batch_is_first = node.sizes, node.attribute("layout", 0)
    length, batch, width = node.shape(rank=3)
    length, batch = (batch, length) if batch_is_first else (length, batch)
    sizes.require_equal(width, node.shape(1, rank=3)[2], "the widths of the input and the weight")
    hidden = node.attribute("hidden_size", None) or node.shape(2, rank=3)[2]
    directions = 2 if node.attribute("direction", "forward") == "bidirectional" else 1
    state = (batch, directions, hidden) if batch_is_first else (directions, batch, hidden)
    for position, shape in ((4, (batch,)), (5, state), (6, state)):
        node.require_shape(position, shape)
    steps = (batch, length, directions, hidden) if batch_is_first else (length, directions, batch, hidden)
    return [Value(steps), Value(state), Value(state)]


@rule("BlackmanWindow HammingWindow HannWindow")
def _window(node: Node) -> Value:
    return Value(node.numbers(0, least=0), dtype=node.attribute("output_datatype", TensorProto.FLOAT))


@rule("STFT")
def _short_time_fourier(node: Node) -> Value:
    (batch, length, *_), (step,) = node.shape(), node.numbers(1, least=1)
    frame = node.numbers(3, least=1)[0] if node.has(3) else node.shape(2, rank=1)[0]
    node.sizes.require(frame <= length, f"a frame of {frame} is longer than the signal")
    return Value(
        [batch, (length - frame) // step + 1, frame // 2 + 1 if node.attribute("onesided", 1) else frame, 2]
    )


@rule("DFT")
def _fourier(node: Node) -> Value:
    shape, given = node.shape(), node.constants(2)
    axis = node.axis(given[0] if given else node.attribute("axis", 1 if node.opset < 20 else -2), len(shape))
    if node.attribute("onesided", 0) and node.attribute("inverse", 0):
        raise UnknownShape
    length = node.numbers(1, least=1)[0] if node.has(1) else shape[axis]
    return Value(
        [*replaced(shape, axis, length // 2 + 1 if node.attribute("onesided", 0) else length)[:-1], 2]
    )
