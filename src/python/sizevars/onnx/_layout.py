"""The operators that move elements about."""

from __future__ import annotations

import functools
from typing import Any

import numpy
from onnx import TensorProto

from .._errors import ShapeError
from .._floats import Ratio
from ._cases import by_cases
from ._ends import joined_ends, require_tuples_within, require_within
from ._node import Node, replaced, rule
from ._sizes import Dim, Shape, Sizes, WrongRank
from ._values import INTEGER_RANGES, MOST_ELEMENTS, UnknownShape, Value, count_of

_BEYOND_ANY_SIZE = 2**62
_INT32_MAX = 2**31 - 1

# ---- Reshaping ----


def _stated_size(node: Node, stated: Dim, old: Dim | None) -> Dim | None:
    """None stands for -1. Unless `allowzero` is set, 0 stands for the old size."""
    sizes = node.sizes
    if isinstance(stated, int) and stated > 0:
        return stated
    if stated is old or sizes.holds(stated == -1):
        return old if stated is old else None
    if not sizes.holds(stated >= 0) and not sizes.restrict(stated >= 0):
        sizes.require(stated >= -1, f"the size {stated} is negative")
        return sizes.new_name()
    if node.attribute("allowzero", 0) or sizes.holds(stated > 0):
        return stated
    if old is None:
        if node.input().shape is None and not sizes.restrict(stated > 0):
            return sizes.new_name()
        sizes.require(stated > 0, "a 0 stands for a dimension that the input lacks")
        return stated
    if sizes.holds(sizes.any(stated > 0, old == 0)):
        return stated
    # To rule out an empty tensor is better than a choice in every shape from here on.
    if sizes.holds(sizes.any(stated > 0, sizes.is_empty(node.shape()))) and sizes.restrict(stated > 0):
        return stated
    return sizes.simplify(sizes.where(stated == 0, old, stated))


@rule("Reshape")
def _reshape(node: Node) -> Value:
    sizes, old = node.sizes, node.input().shape
    stated = node.numbers(1)
    shape = [
        _stated_size(node, one, old[k] if old and k < len(old) else None) for k, one in enumerate(stated)
    ]
    others = [size for size in shape if size is not None]
    if len(others) < len(shape) - 1:
        raise ShapeError("only one size can be -1")
    if old is None:
        return Value([sizes.new_name() if size is None else size for size in shape])
    total, part = sizes.product(old), sizes.product(others)
    if len(others) == len(shape):
        sizes.require_equal(total, part, "the numbers of elements")
        return node.input().reshaped([total] if len(shape) == 1 else others)
    sizes.require(part > 0, "-1 is ambiguous, as another size is 0")
    sizes.require(total % part == 0, f"{total} elements do not divide by {part}")
    return node.input().reshaped([sizes.simplify(total // part) if size is None else size for size in shape])


@rule("Flatten")
def _flatten(node: Node) -> Value:
    shape, axis = node.shape(), node.attribute("axis", 1)
    axis = axis if axis == len(shape) else node.axis(axis, len(shape))
    return node.input().reshaped([node.sizes.product(shape[:axis]), node.sizes.product(shape[axis:])])


def _unless_axes_are_data(node: Node, change: int) -> Value | None:
    """With axes from data, only the rank is known."""
    if not node.has(1) or node.input(1).elements is not None or node.input(1).count is None:
        return None
    return Value(node.sizes.new_shape(len(node.shape()) + change * (node.input(1).count or 0)))


@rule("Unsqueeze")
def _unsqueeze(node: Node) -> Value:
    if ranked := _unless_axes_are_data(node, 1):
        return ranked
    shape, axes = list(node.shape()), node.constants(1, "axes") or []
    for axis in sorted(node.axes(axes, len(shape) + len(axes))):
        shape.insert(axis, 1)
    return node.input().reshaped(shape)


@rule("Squeeze")
def _squeezed(node: Node) -> Value:
    if ranked := _unless_axes_are_data(node, -1):
        return ranked
    sizes, shape, given = node.sizes, node.shape(), node.constants(1, "axes")
    tests = [] if given else [sizes.simplify(size == 1) for size in shape]
    if undecided := list(dict.fromkeys(test for test in tests if not isinstance(test, int))):
        return Value() if undecided[1:] else by_cases(sizes, undecided[0], 1, lambda _: [_squeezed(node)])[0]
    ones = [axis for axis, size in enumerate(shape) if sizes.holds(size == 1)]
    axes = {node.axis(axis, len(shape)) for axis in given or ones}
    for axis in sorted(axes):
        sizes.require(shape[axis] == 1, f"the size {shape[axis]} is not 1")
    return node.input().reshaped([size for axis, size in enumerate(shape) if axis not in axes])


@rule("Transpose")
def _transpose(node: Node) -> Value:
    value, shape = node.input(), node.shape()
    order = node.attribute("perm", range(len(shape))[::-1])
    if sorted(order) != list(range(len(shape))):
        raise WrongRank(f"{list(order)} is not an order of {len(shape)} dimensions")
    return value.moved([shape[axis] for axis in order], lambda array: array.transpose(order), keeps_ends=True)


@rule("Expand")
def _expand(node: Node) -> Value:
    shape = node.sizes.broadcast_shapes(node.shape(), tuple(node.numbers(1, least=0)))
    return node.input().moved(shape, lambda array: numpy.broadcast_to(array, shape), keeps_ends=True)


@rule("Tile")
def _tile(node: Node) -> Value:
    node.require_length(1, len(node.shape()), "the counts and the dimensions")
    counts = node.numbers(1, least=0)
    shape = [node.sizes.product(pair) for pair in zip(node.shape(), counts, strict=True)]
    return node.input().moved(
        shape, lambda array: numpy.tile(array, counts) if array.size else array, keeps_ends=True
    )


@rule("DepthToSpace SpaceToDepth")
def _between_depth_and_space(node: Node) -> Value:
    (batch, channels, *extents), block = node.shape(rank=4), node.attribute("blocksize")
    to_space = node.proto.op_type == "DepthToSpace"
    for size, factor in [(channels, block**2)] if to_space else [(extent, block) for extent in extents]:
        node.sizes.require(size % factor == 0, f"{size} does not divide by {factor}")
    if to_space:
        return Value([batch, channels // block**2, *(extent * block for extent in extents)])
    return Value([batch, channels * block**2, *(extent // block for extent in extents)])


# ---- Joining and splitting ----


def _shared_size(sizes: Sizes, shapes: list[Shape], axis: int, *, is_whole: bool) -> Dim:
    """onnxruntime does not check the sizes of an empty part."""
    all_sizes = [shape[axis] for shape in shapes]
    if not sizes.is_strict:
        return functools.reduce(lambda a, b: sizes.require_equal(a, b, "the sizes"), all_sizes)
    if is_whole and all(sizes.holds(sizes.equal(size, all_sizes[0])) for size in all_sizes):
        return all_sizes[0]
    full = next((shape for shape in shapes if sizes.holds(sizes.negate(sizes.is_empty(shape)))), None)
    if full is None:
        return sizes.new_name()
    for shape in shapes:
        fits = sizes.any(sizes.is_empty(shape), sizes.equal(shape[axis], full[axis]))
        sizes.require(fits, f"the sizes differ: {full[axis]} and {shape[axis]}")
    return full[axis]


def joined(node: Node, parts: list[Value], axis: int) -> Value:
    sizes, shapes = node.sizes, [part.shape for part in parts if part.shape is not None]
    if not shapes:
        raise UnknownShape
    shape, axis = list(shapes[0]), node.axis(axis, len(shapes[0]))
    for other in shapes[1:]:
        if len(other) != len(shape):
            raise WrongRank(f"the ranks differ: {len(shape)} and {len(other)}")
    for k in (k for k in range(len(shape)) if k != axis):
        shape[k] = _shared_size(sizes, shapes, k, is_whole=len(shapes) == len(parts))
    known = sizes.sum(other[axis] for other in shapes)
    shape[axis] = known if len(shapes) == len(parts) else sizes.new_name(known)
    count = count_of(shape)
    elements = _joined_elements(sizes, parts, axis) if count is not None and count <= MOST_ELEMENTS else None
    return Value(shape, elements, dtype=parts[0].dtype).but(**joined_ends(sizes, parts, axis))


def _joined_elements(sizes: Sizes, parts: list[Value], axis: int) -> list[Any] | None:
    """One size from data does not hide the others of a shape."""
    lists = [part.elements for part in parts]
    if any(part.count is None for part in parts) or all(elements is None for elements in lists):
        return None
    if parts[0].dtype not in INTEGER_RANGES and any(elements is None for elements in lists):
        return None
    everything: list[Any] = []
    positions = []
    for part, elements in zip(parts, lists, strict=True):
        count = part.count or 0
        if axis:
            positions.append(numpy.arange(count).reshape(part.shape) + len(everything))
        everything += [sizes.new_name(None) for _ in range(count)] if elements is None else elements
    return [everything[k] for k in numpy.concatenate(positions, axis).ravel()] if axis else everything


@rule("Concat")
def _concat(node: Node) -> Value:
    return joined(node, node.given(), node.attribute("axis"))


def split(node: Node, axis: int, lengths: list[Dim]) -> list[Value]:
    shape = node.shape()
    node.sizes.require_equal(node.sizes.sum(lengths), shape[axis], "the sum of the parts and the whole")
    parts: list[Value] = []
    start: Dim = 0
    for length in lengths:
        parts.append(_sliced(node.input(), replaced(shape, axis, length), {axis: (start, length, 1)}))
        start = node.sizes.simplify(start + length)
    return parts


@rule("Split")
def _split(node: Node) -> list[Value]:
    sizes, count = node.sizes, len(node.proto.output)
    axis = node.axis(node.attribute("axis", 0), len(node.shape()))
    whole = node.shape()[axis]
    if node.has(1):
        node.require_length(1, count, "the numbers of sizes and of outputs")
    if lengths := node.numbers(1, least=0) if node.has(1) else node.attribute("split", None):
        return split(node, axis, lengths)
    if node.opset < 18:
        sizes.require(whole % count == 0, f"{whole} does not divide by {count}")
    length = sizes.simplify(-(-whole // count))
    last = sizes.simplify(whole - length * (count - 1))
    sizes.require(last >= int(node.opset >= 18), f"{whole} is too small for {count} parts")
    return split(node, axis, [*[length] * (count - 1), last])


@rule("Pad")
def _pad(node: Node) -> Value:
    sizes, shape = node.sizes, list(node.shape())
    axes = node.axes(node.constants(3) or range(len(shape)), len(shape))
    if node.has(1) and node.input(1).count != 2 * len(axes):
        node.require_length(1, 2 * len(axes), "the pads and the sides")
    amounts, mode = (
        node.numbers(1) if node.has(1) else node.attribute("pads"),
        node.attribute("mode", "constant"),
    )
    for axis, before, after in zip(axes, amounts[: len(axes)], amounts[len(axes) :], strict=True):
        left = shape[axis] + sizes.min(before, 0) + sizes.min(after, 0)
        if mode != "constant":
            is_idle = sizes.any(
                sizes.max(before, after) <= 0, sizes.is_strict and sizes.is_empty(node.shape())
            )
            sizes.require(sizes.any(is_idle, left > int(mode == "reflect")), "too little to pad with")
        shape[axis] = sizes.simplify(shape[axis] + before + after)
        sizes.require(shape[axis] >= 0, "it cuts off more than there is")
    return Value(shape)


# ---- Slices and gathers ----


def _sliced(value: Value, shape: Shape, runs: dict[int, tuple[Dim, Dim, Dim]]) -> Value:
    """A run is a start, a count and a step."""
    if not all(isinstance(number, int) for run in runs.values() for number in run):
        return Value(shape, dtype=value.dtype)

    def pick(array: Any) -> Any:
        for axis, (start, count, step) in runs.items():
            array = array.take([start + step * k for k in range(int(count))], axis)
        return array

    return value.moved(shape, pick)


def _clamped(sizes: Sizes, position: Dim, size: Dim, least: Dim, most: Dim) -> Dim:
    if isinstance(position, int) and (abs(position) >= _BEYOND_ANY_SIZE or position == _INT32_MAX):
        return most if position > 0 else sizes.min(least, most)
    counted = sizes.where(position < 0, position + size, position)
    return sizes.simplify(sizes.min(sizes.max(counted, least), most))


def _run_of(sizes: Sizes, size: Dim, start: Dim, end: Dim, step: Dim) -> tuple[Dim, Dim, Dim]:
    sizes.require(step != 0, "its step is 0")
    # Backwards to the largest end, onnxruntime takes everything and the specification nothing.
    is_clear = sizes.holds(step < 0) and not (isinstance(end, int) and end >= _INT32_MAX)
    if sizes.holds(step > 0):
        first = _clamped(sizes, start, size, 0, size)
        length = _clamped(sizes, end, size, 0, size) - first
    elif is_clear:
        first = _clamped(sizes, start, size, 0, size - 1)
        length = first - _clamped(sizes, end, size, -1, size - 1)
    else:
        return sizes.new_name(), sizes.new_name(0, size), step
    count = sizes.simplify((sizes.max(length, 0) - 1) // (step if sizes.holds(step > 0) else -step) + 1)
    return first, sizes.new_name(0, size) if sizes.depends_on_data(start + step) else count, step


@rule("Slice")
def _slice(node: Node) -> Value:
    shape = node.shape()
    try:
        starts, ends = (
            node.numbers(k) if node.has(k) else node.attribute(name)
            for k, name in ((1, "starts"), (2, "ends"))
        )
        axes = node.axes(node.constants(3, "axes") or range(len(starts)), len(shape))
        steps = node.numbers(4) if node.has(4) else [1] * len(axes)
    except UnknownShape:
        return Value([node.sizes.new_name(0, size) for size in shape])
    runs = {
        axis: _run_of(node.sizes, shape[axis], *run)
        for axis, *run in zip(axes, starts, ends, steps, strict=True)
    }
    return _sliced(
        node.input(), tuple(runs[k][1] if k in runs else size for k, size in enumerate(shape)), runs
    )


@rule("Gather")
def _gather(node: Node) -> Value:
    value, shape = node.input(), node.shape()
    axis = node.axis(node.attribute("axis", 0), len(shape))
    require_within(node, node.input(1).ends or node.input(1).elements, shape[axis])
    result, indices = replaced(shape, axis, *node.shape(1)), node.input(1).elements
    if indices is None or not all(isinstance(index, int) for index in indices):
        return Value(result)
    if len(shape) == 1 and (elements := value.elements) is not None:
        return Value(result, [elements[index] for index in indices])
    return value.moved(result, lambda array: array.take(numpy.array(indices, int), axis))


@rule("GatherElements")
def _gather_elements(node: Node) -> Value:
    shape = node.shape()
    axis, index = node.axis(node.attribute("axis", 0), len(shape)), node.shape(1, rank=len(shape))
    require_within(node, node.input(1).ends or node.input(1).elements, shape[axis])
    for size, taken in zip(replaced(shape, axis), replaced(index, axis), strict=True):
        node.sizes.require(taken <= size, f"the index has {taken} where the data has {size}")
    return Value(index)


@rule("Scatter ScatterElements")
def _scatter_elements(node: Node) -> Value:
    _gather_elements(node)
    node.require_shape(2, node.shape(1))
    return Value(node.shape())


@rule("ScatterND")
def _scatter_nd(node: Node) -> Value:
    *outer, depth = node.shape(1)
    if isinstance(depth, int):
        node.require_shape(2, (*outer, *node.shape()[depth:]))
        require_tuples_within(node, node.shape()[:depth])
    return Value(node.shape())


@rule("GatherND")
def _gather_nd(node: Node) -> Value:
    shape, (*outer, depth), batch = node.shape(), node.shape(1), node.attribute("batch_dims", 0)
    if not isinstance(depth, int):
        return Value()
    if batch + depth > len(shape):
        raise ShapeError("an index has more items than the data has dimensions")
    for axis in range(batch):
        node.sizes.require_equal(shape[axis], outer[axis], "the batches")
    require_tuples_within(node, shape[batch : batch + depth])
    return Value([*outer, *shape[batch + depth :]])


# ---- Sizes from data ----


@rule("NonZero")
def _non_zero(node: Node) -> Value:
    """onnxruntime takes a scalar for a vector, and the specification does not."""
    rank, value = len(node.shape()) or node.sizes.new_name(0, 1), node.input()
    if value.ends and value.dtype in INTEGER_RANGES and node.sizes.holds(value.ends[0] > 0):
        return Value([rank, node.sizes.product(node.shape())])
    return Value([rank, node.sizes.new_name(0, node.sizes.product(node.shape()))])


def _along_axis_or_flat(node: Node) -> tuple[Shape, int]:
    axis = node.attribute("axis", None)
    if axis is None:
        return (node.sizes.product(node.shape()),), 0
    return node.shape(), node.axis(axis, len(node.shape()))


@rule("Compress")
def _compress(node: Node) -> Value:
    shape, axis = _along_axis_or_flat(node)
    most = node.sizes.min(shape[axis], node.sizes.product(node.shape(1)))
    return Value(replaced(shape, axis, node.sizes.new_name(0, most)))


@rule("Unique")
def _unique(node: Node) -> list[Value]:
    shape, axis = _along_axis_or_flat(node)
    count = node.sizes.new_name(0, shape[axis])
    return [Value(replaced(shape, axis, count)), Value([count]), Value([shape[axis]]), Value([count])]


@rule("TopK")
def _top_k(node: Node) -> list[Value]:
    shape = node.shape()
    axis = node.axis(node.attribute("axis", -1), len(shape))
    if node.has(1) and node.input(1).elements is None:
        count: Dim = node.sizes.new_name(0, shape[axis])
    else:
        count = node.numbers(1, least=0)[0] if node.has(1) else node.attribute("k")
    node.sizes.require(count <= shape[axis], f"it takes {count} of {shape[axis]}")
    return [Value(replaced(shape, axis, count)), Value(replaced(shape, axis, count), dtype=TensorProto.INT64)]


@rule("NonMaxSuppression")
def _non_max_suppression(node: Node) -> Value:
    return Value([node.sizes.new_name(0, node.sizes.product(node.shape(1))), 3])


@rule("OneHot")
def _one_hot(node: Node) -> Value:
    shape, given = node.shape(), node.input(1).elements
    depth = given[0] if given and not isinstance(given[0], Ratio) else node.sizes.new_name(1)
    depth = int(depth) if isinstance(depth, float) else depth
    node.sizes.require(depth > 0, "its depth is not positive")
    axis = node.axis(node.attribute("axis", -1), len(shape) + 1)
    return Value([*shape[:axis], depth, *shape[axis:]])
