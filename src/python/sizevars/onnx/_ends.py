"""The least and the greatest of the indices that a model computes, and what they require of a table.

Both ends are always reached, so a requirement on them is needed and not only enough.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from onnx import TensorProto

from ._node import Node
from ._sizes import Dim, Sizes
from ._values import INTEGER_RANGES, Ends, Value

# Each has its extremes at the corners of a box of operands.
_MONOTONE = frozenset(["Add", "Sub", "Mul", "Div", "Neg", "Min", "Max", "Relu"])


def _extremes(sizes: Sizes, numbers: Sequence[Dim]) -> Ends:
    least, most = (sizes.simplify(functools.reduce(pick, numbers)) for pick in (sizes.min, sizes.max))
    return least, most


def ends_of(sizes: Sizes, value: Value) -> Ends | None:
    if value.ends or value.dtype not in INTEGER_RANGES or not value.elements:
        return value.ends
    return _extremes(sizes, list(dict.fromkeys(value.elements)))


def _vary_apart(operands: Sequence[Value]) -> bool:
    """Whether a broadcast pairs every element of each with every element of the others."""
    axes = [k for one in operands for k, n in enumerate(reversed(one.shape or ())) if not _is_one(n)]
    return len(axes) == len(set(axes))


def _is_one(size: Dim) -> bool:
    return isinstance(size, int) and size == 1


def combined_ends(
    sizes: Sizes, name: str, operands: Sequence[Value], apply: Callable[..., Dim]
) -> Ends | None:
    if name not in _MONOTONE or not any(one.ends for one in operands) or len(operands) > 2:
        return None
    if operands[0].dtype != TensorProto.INT64 or not _vary_apart(operands):
        return None
    first, last = (ends_of(sizes, one) for one in (operands[0], operands[-1]))
    if not first or not last or (name == "Div" and not sizes.holds(last[0] > 0)):
        return None
    if any(isinstance(end, int) and abs(end) >= 2**31 for end in (*first, *last)):  # it may be meant to wrap
        return None
    if name in ("Add", "Sub"):
        ends = tuple(map(apply, first, last if name == "Add" else last[::-1]))
    elif len(operands) == 1:
        ends = _extremes(sizes, list(map(apply, first)))
    else:
        ends = _extremes(sizes, [apply(a, b) for a in first for b in last])
    return None if any(map(sizes.is_too_long, ends)) else (ends[0], ends[1])


def joined_ends(sizes: Sizes, parts: Sequence[Value], axis: int) -> dict[str, object]:
    """The `ends` and the `columns` of a concatenation."""
    if not any(part.ends for part in parts) or any(part.shape is None for part in parts):
        return {}
    shapes, each = [part.shape or () for part in parts], [ends_of(sizes, part) for part in parts]
    are_columns = all(axis == len(shape) - 1 and _is_one(shape[axis]) for shape in shapes)
    is_empty = sizes.all(*(shape[axis] == 0 for shape in shapes))
    is_known = all(each) and all(sizes.holds(sizes.any(is_empty, shape[axis] > 0)) for shape in shapes)
    ends = _extremes(sizes, [end for pair in each for end in pair or ()]) if is_known else None
    return {"ends": ends, "columns": tuple(each) if are_columns else None}


def require_within(node: Node, indices: Sequence[Dim] | None, size: Dim) -> None:
    """`indices` are among those of input 1. If none is known, there must be something to take."""
    sizes = node.sizes
    tests = [(sizes.all(k >= -size, k < size), f"{k} is no index of {size}") for k in indices or ()]
    for is_within, otherwise in tests or [(size > 0, "it indexes nothing")]:
        if is_within is not True:
            sizes.require(sizes.any(sizes.is_empty(node.shape(1)), is_within), otherwise)


def require_tuples_within(node: Node, shape: Sequence[Dim]) -> None:
    """The last axis of input 1 has one index for each size of `shape`."""
    index = node.input(1)
    for k, size in enumerate(shape):
        ends = index.columns[k] if index.columns else index.ends if len(shape) == 1 else None
        require_within(node, ends or (index.elements and index.elements[k :: len(shape)]), size)
