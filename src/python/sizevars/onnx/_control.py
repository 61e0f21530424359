"""Branches, loops and sequences."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from onnx import TensorProto

from .._errors import ContradictionError, ShapeError
from .._expr import Expr
from ._layout import joined, split
from ._node import Node, replaced, rule
from ._sizes import Dim, Impossible, Sizes
from ._values import MOST_ELEMENTS, Container, UnknownShape, Value

# ---- What leaves a subgraph ----


class _Inside:
    """Tells the sizes that are born in a subgraph, and may differ from one run of it to the next."""

    def __init__(self, sizes: Sizes) -> None:
        self._sizes, self._older = sizes, len(sizes.from_data)

    def owns(self, size: Dim) -> bool:
        if isinstance(size, int) or len(self._sizes.from_data) == self._older:
            return False
        names = (str(symbol) for symbol in size.symbols)
        return any(name in self._sizes.from_data and self._sizes.order[name] >= self._older for name in names)

    def outside(self, size: Dim) -> Dim:
        return self._sizes.new_name() if self.owns(size) else size


def _without_shapes(container: Container, other: Value) -> Container:
    """The shapes in its type may hold for one branch or one step alone."""
    if container.proto is None:
        dtype = container.items[0].dtype if container.items else 0
        return Container(Container.sequence_type(dtype))
    known = other if isinstance(other, Container) and other.proto is not None else container
    proto = type(known.proto)()
    proto.CopyFrom(known.proto)
    inner = proto
    while (kind := inner.WhichOneof("value")) in ("sequence_type", "optional_type"):
        inner = getattr(inner, kind).elem_type
    if kind == "tensor_type":
        inner.tensor_type.ClearField("shape")
    return Container(proto)


# ---- If ----


def _either_size(sizes: Sizes, inside: _Inside, condition: Expr | None, a: Dim, b: Dim) -> Dim:
    if inside.owns(a) or inside.owns(b):
        return sizes.new_name()
    if sizes.holds(sizes.equal(a, b)):
        return a
    return (
        sizes.new_name(sizes.min(a, b), sizes.max(a, b))
        if condition is None
        else sizes.where(condition, a, b)
    )


def _either(sizes: Sizes, inside: _Inside, condition: Expr | None, a: Value, b: Value) -> Value:
    if isinstance(a, Container) or isinstance(b, Container):
        return _without_shapes(a, b) if isinstance(a, Container) else _either(sizes, inside, condition, b, a)
    if a.shape is None or b.shape is None or len(a.shape) != len(b.shape):
        return Value(dtype=a.dtype or b.dtype)
    either = functools.partial(_either_size, sizes, inside, condition)
    result = Value(list(map(either, a.shape, b.shape)), dtype=a.dtype)
    if a.dtype != TensorProto.INT64 or result.count is None or not (a.elements and b.elements):
        return result
    if any(map(inside.owns, a.elements + b.elements)):
        return result
    return result.but(elements=[sizes.simplify(x) for x in map(either, a.elements, b.elements)])


def _is_a_proof(error: BaseException | None) -> bool:
    """That no run which takes the branch ends well. Any other error may be a gap in a rule."""
    while error and not isinstance(error, (Impossible, ContradictionError)):
        error = error.__cause__
    return error is not None


@rule("If")
def _if(node: Node) -> list[Value]:
    sizes, given = node.sizes, node.input().elements
    condition = sizes.simplify(given[0]) if given else None
    graphs = node.attribute("then_branch"), node.attribute("else_branch")
    if isinstance(condition, int):
        return node.infer_subgraph(graphs[not condition], [])
    inside, outcomes, errors = _Inside(sizes), [], []
    for graph, taken in zip(graphs, (condition, None if condition is None else ~condition), strict=True):
        try:
            with sizes.branch(taken):
                outcomes.append(node.infer_subgraph(graph, []))
        except (ShapeError, ContradictionError) as error:
            errors.append(error)
            if len(errors) == len(graphs):
                raise
            if not _is_a_proof(error):
                outcomes.append([Value() for _ in graph.output])
            elif taken is not None:
                sizes.require(~taken, str(error))
    if len(outcomes) == 1:
        outcomes *= 2
    return [_either(sizes, inside, condition, a, b) for a, b in zip(*outcomes, strict=True)]


# ---- Loops ----


def _loosened(sizes: Sizes, value: Value, after: Value, changing: set[int]) -> Value:
    """What holds of a carried value both before a step and after it; `value` itself if that is all of it.
    `changing` has the axes that are known to change."""
    if isinstance(value, Container) or value.shape is None:
        return value
    if after.shape is None or len(after.shape) != len(value.shape):
        return Value(dtype=value.dtype)
    pairs = enumerate(zip(value.shape, after.shape, strict=True))
    changed = {k for k, (a, b) in pairs if k not in changing and not sizes.holds(sizes.equal(a, b))}
    changing |= changed
    shape = [sizes.new_name() if k in changed else size for k, size in enumerate(value.shape)]
    return Value(shape, dtype=value.dtype) if changed else value


def _run_body(node: Node, before: list[Value], initial: list[Value], after: list[Value]) -> list[Value]:
    """The outputs of any step, for the inputs `before`, the carried values, and `after`. The carried values
    are loosened until a step keeps their shapes."""
    sizes, skipped = node.sizes, len(before) // 2
    carried = [
        _without_shapes(v, v) if isinstance(v, Container) else Value(v.shape, dtype=v.dtype) for v in initial
    ]
    changing: list[set[int]] = [set() for _ in carried]
    while True:
        with sizes.branch(None):
            outputs = node.infer_subgraph(node.attribute("body"), [*before, *carried, *after])[skipped:]
        looser = list(map(functools.partial(_loosened, sizes), carried, outputs, changing))
        if all(new is old for new, old in zip(looser, carried, strict=True)):
            ends = zip(carried, outputs, strict=False)
            return [
                *(_without_shapes(b, b) if isinstance(b, Container) else a for a, b in ends),
                *outputs[len(carried) :],
            ]
        carried = looser


def _renamed(inside: _Inside, value: Value) -> Value:
    if value.shape is None:
        return value
    return Value([inside.outside(size) for size in value.shape], dtype=value.dtype)


def _stacked(node: Node, inside: _Inside, value: Value, steps: Dim, axis: int) -> Value:
    """With no step, the other sizes are not defined."""
    if value.shape is None:
        return Value(dtype=value.dtype)
    shape = _renamed(inside, value).shape or ()
    shape = shape if node.sizes.holds(steps > 0) else node.sizes.new_shape(len(shape))
    axis = node.axis(axis, len(shape) + 1)
    return Value([*shape[:axis], steps, *shape[axis:]], dtype=value.dtype)


def _count_of_steps(node: Node) -> Dim:
    sizes, body = node.sizes, node.attribute("body")
    has_limit = node.has(0) and node.input(0).count == 1
    most = sizes.simplify(sizes.max(node.numbers(0)[0], 0)) if has_limit else None
    starts = not node.has(1) or sizes.holds((node.input(1).elements or [False])[0])
    copies = {one.output[0]: one.input[0] for one in body.node if one.op_type == "Identity"}
    goes_on = copies.get(body.output[0].name, body.output[0].name) == body.input[1].name
    return most if most is not None and starts and goes_on else sizes.new_name(0, most)


@rule("Loop")
def _loop(node: Node) -> list[Value]:
    initial, steps = [node.input(k) for k in range(2, len(node.inputs))], _count_of_steps(node)
    inside = _Inside(node.sizes)
    counters = [Value([], dtype=TensorProto.INT64), Value([], dtype=TensorProto.BOOL)]
    try:
        outputs = _run_body(node, counters, initial, [])
    except (ShapeError, ContradictionError):
        if node.sizes.holds(steps > 0):
            raise
        # A body that cannot run does no harm in a loop of no steps.
        outputs = [Value() for _ in node.attribute("body").output[1:]]
    carried, scanned = outputs[: len(initial)], outputs[len(initial) :]
    return [
        *(_renamed(inside, one) for one in carried),
        *(_stacked(node, inside, one, steps, 0) for one in scanned),
    ]


@rule("Scan")
def _scan(node: Node) -> list[Value]:
    if node.opset < 9:
        raise UnknownShape
    states = len(node.inputs) - node.attribute("num_scan_inputs")
    axes = node.attribute("scan_input_axes", [0] * (len(node.inputs) - states))
    slices: list[Value] = []
    lengths: list[Dim] = []
    for position, given in enumerate(axes, states):
        shape = node.shape(position)
        axis = node.axis(given, len(shape))
        slices.append(Value(replaced(shape, axis), dtype=node.input(position).dtype))
        lengths.append(node.sizes.require_equal(shape[axis], (lengths or [shape[axis]])[0], "the lengths"))
    node.sizes.require(lengths[0] > 0, "it has no step")
    inside = _Inside(node.sizes)
    outputs = _run_body(node, [], node.given()[:states], slices)
    placed = zip(outputs[states:], node.attribute("scan_output_axes", [0] * len(outputs)), strict=False)
    stacked = [_stacked(node, inside, value, lengths[0], axis) for value, axis in placed]
    return [*(_renamed(inside, value) for value in outputs[:states]), *stacked]


# ---- Sequences whose length is a constant ----


def _items(node: Node) -> Sequence[Value]:
    sequence = node.input()
    if not isinstance(sequence, Container) or not sequence.items:
        raise UnknownShape
    return sequence.items


@rule("SequenceConstruct")
def _sequence_construct(node: Node) -> Value:
    return Container(items=node.given())


@rule("SequenceInsert")
def _sequence_insert(node: Node) -> Value:
    items = list(_items(node))
    items.insert((node.constants(2) or [len(items)])[0], node.input(1))
    return Container(items=items)


@rule("SequenceAt")
def _sequence_at(node: Node) -> Value:
    items = _items(node)
    return items[node.axis((node.constants(1) or [0])[0], len(items))]


@rule("SequenceLength")
def _sequence_length(node: Node) -> Value:
    return Value([], [len(_items(node))])


@rule("SplitToSequence")
def _split_to_sequence(node: Node) -> Value:
    shape = node.shape()
    axis = node.axis(node.attribute("axis", 0), len(shape))
    if node.has(1) and node.shape(1):
        return Container(items=split(node, axis, node.numbers(1, least=0)))
    whole, (length,) = shape[axis], node.constants(1) or [1]
    if not isinstance(whole, int) or not 0 < whole <= length * MOST_ELEMENTS:
        raise UnknownShape
    parts = split(node, axis, [min(length, whole - start) for start in range(0, whole, length)])
    keeps = node.has(1) or node.attribute("keepdims", 1)
    return Container(items=parts if keeps else [part.reshaped(replaced(shape, axis)) for part in parts])


@rule("ConcatFromSequence")
def _concat_from_sequence(node: Node) -> Value:
    items, axis = list(_items(node)), node.attribute("axis")
    if node.attribute("new_axis", 0):
        shapes = [item.shape for item in items if item.shape is not None]
        if len(shapes) < len(items):
            raise UnknownShape
        axis = node.axis(axis, len(shapes[0]) + 1)
        items = [
            item.reshaped([*shape[:axis], 1, *shape[axis:]])
            for item, shape in zip(items, shapes, strict=True)
        ]
    return joined(node, items, axis)
