"""What one node may become, given the shapes of its inputs and outputs.

Only a node that checks nothing new comes here, but for `copying_sizes`, which keeps the check.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from onnx import TensorProto

from ._builder import Builder, Cannot
from ._node import Node
from ._sizes import Dim, Shape, Sizes
from ._values import INTEGER_RANGES, Value

VIEWS = frozenset(["Reshape", "Flatten", "Squeeze", "Unsqueeze"])
_END = 2**63 - 1


def are_equal(sizes: Sizes, a: Shape | None, b: Shape | None) -> bool:
    if a is None or b is None or len(a) != len(b):
        return False
    return all(sizes.holds(sizes.equal(x, y)) for x, y in zip(a, b, strict=True))


def _are_all(node: Node, position: int, number: int) -> bool:
    elements = node.input(position).elements
    return elements is not None and all(
        one == number
        if isinstance(one, float)
        else not isinstance(one, tuple) and node.sizes.holds(one == number)
        for one in elements
    )


def _copied_input(node: Node, result: Value) -> int | None:
    """The input that the output repeats, if the two have one shape."""
    match node.proto.op_type:
        case "Identity" | "Expand" | "Tile" | "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze":
            return 0
        case "Cast" | "CastLike" if node.input().dtype == result.dtype != 0:
            return 0
        case "Slice" if not node.has(4) or _are_all(node, 4, 1):
            return 0
        case "Pad" if node.has(1) and _are_all(node, 1, 0):
            return 0
        case "Transpose" if (order := node.attribute("perm", None)) and order == sorted(order):
            return 0
        case "Dropout" if not node.has(2) or _are_all(node, 2, 0):
            return 0
        case "Mul" | "Div" if _are_all(node, 1, 1):
            return 0
        case "Add" | "Sub" if result.dtype in INTEGER_RANGES and _are_all(node, 1, 0):  # -0.0 + 0 is 0.0
            return 0
        case "Where" if (tests := node.input().elements) and all(test is tests[0] for test in tests):
            return {True: 1, False: 2}.get(tests[0]) if isinstance(tests[0], bool) else None
        case "Concat":
            shapes = (one.shape for one in node.given())
            return next(
                (k for k, shape in enumerate(shapes) if are_equal(node.sizes, shape, result.shape)), None
            )
    return None


def unchanged_input(node: Node, result: Value) -> int | None:
    """Its position, if the node does nothing else than pass it on."""
    position = _copied_input(node, result)
    if position is None or node.proto.op_type == "Identity":
        return position
    return position if are_equal(node.sizes, node.input(position).shape, result.shape) else None


# ---- Reshape ----


def _with_copies(sizes: Sizes, new: Sequence[Dim], old: Shape) -> list[Dim] | None:
    """A 0 for each size that the input has in that place. None if another might be 0, and so be copied."""
    target: list[Dim] = []
    for axis, size in enumerate(map(sizes.simplify, new)):
        is_copy = axis < len(old) and sizes.holds(sizes.equal(size, old[axis]))
        if not is_copy and not sizes.holds(size != 0):
            return None
        target.append(0 if is_copy and not (isinstance(size, int) and size) else size)
    return target


def copying_sizes(node: Node) -> list[Dim] | None:
    """The target of a Reshape without `allowzero` that fails where this one does."""
    stated, old, sizes = node.input(1).elements, node.input().shape, node.sizes
    if stated is None or old is None:
        return None
    if node.attribute("allowzero", 0):
        return _with_copies(sizes, stated, old)
    pairs = zip(stated, (*old, *stated), strict=False)
    return [
        0 if k < len(old) and not isinstance(a, int) and sizes.holds(a == b) else a
        for k, (a, b) in enumerate(pairs)
    ]


def _cost_of(builder: Builder, target: Sequence[Dim]) -> int:
    target = list(map(builder.sizes.simplify, target))
    symbolic = [size for size in target if not isinstance(size, int)]
    if not symbolic:
        return 0
    if builder.is_computed(target):
        return 1
    return 2 if builder.holder_of(target) else 3 + sum(not builder.is_computed([size]) for size in symbolic)


def _targets(sizes: Sizes, new: Shape, old: Shape) -> list[list[Dim]]:
    plain = _with_copies(sizes, new, old)
    if plain is None:
        return []
    positive = [sizes.holds(size > 0) for size in new]
    inferable = (
        k
        for k, size in enumerate(plain)
        if not isinstance(size, int) and all(positive[:k] + positive[k + 1 :])
    )
    longest_first = sorted(inferable, key=lambda k: -len(str(plain[k])))
    whole = [list(map(sizes.simplify, new))] * all(positive)
    return [*([*plain[:k], -1, *plain[k + 1 :]] for k in longest_first), plain, *whole]


def cheapest_reshape(
    builder: Builder, new: Shape, sources: Sequence[tuple[str, Shape]], *, is_constant: bool
) -> list[str]:
    """The inputs of a Reshape without `allowzero`. The sources have the same elements."""
    choices = [(name, target) for name, old in sources for target in _targets(builder.sizes, new, old)]
    choices = [choice for choice in choices if not (is_constant and _cost_of(builder, choice[1]))]
    if not choices:
        raise Cannot
    name, target = min(choices, key=lambda choice: _cost_of(builder, choice[1]))
    return [name, builder.vector(target)]


# ---- Other inputs that may be plainer ----


def _from_the_end(sizes: Sizes, position: Dim, size: Dim) -> Dim:
    if isinstance(position, int):
        return position
    if sizes.holds(position >= size):
        return _END
    back = sizes.simplify(position - size)
    return back if isinstance(back, int) and sizes.holds(position >= 0) else position


def plainer_inputs(builder: Builder, node: Node, result: Value) -> dict[int, list[Dim]]:
    """The elements of some inputs, by their positions."""
    if node.proto.op_type not in ("Expand", "Slice"):
        return {}
    sizes, old, new = node.sizes, node.shape(), result.shape or ()
    if node.proto.op_type == "Expand":
        pairs = zip((*[1] * (len(new) - len(old)), *old), new, strict=True)
        target = [1 if sizes.holds(sizes.equal(a, b)) else b for a, b in pairs]
        while len(new) == len(old) and target and isinstance(target[0], int) and target[0] == 1:
            del target[0]
        return {1: min(target, list(new), key=functools.partial(_cost_of, builder))}
    if not node.has(2) or node.input(1).dtype != TensorProto.INT64:
        return {}
    axes = node.input(3).elements if node.has(3) else range(len(old))
    if (
        axes is None
        or not all(isinstance(axis, int) for axis in axes)
        or (node.has(4) and not _are_all(node, 4, 1))
    ):
        return {}
    return {
        k: [_from_the_end(sizes, one, old[axis]) for one, axis in zip(positions, axes, strict=False)]
        for k in (1, 2)
        if (positions := node.input(k).elements)
    }
