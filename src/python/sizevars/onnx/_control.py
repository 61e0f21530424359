"""Branches and loops."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from onnx import TensorProto

from .._errors import ContradictionError, ShapeError
from ._cases import Inside, by_cases
from ._node import Node, replaced, rule
from ._sizes import Dim, Sizes, Truth
from ._values import Appended, Container, Repeated, UnknownShape, Value


def condition_of(node: Node) -> Truth | None:
    """Of an If. None if data decides."""
    given: Any = node.input().elements
    condition: Any = node.sizes.simplify(given[0]) if given and len(given) == 1 else None
    return bool(condition) if isinstance(condition, int) else condition


def branch_of(node: Node, is_true: bool) -> Any:
    return node.attribute("then_branch" if is_true else "else_branch")


@rule("If")
def _if(node: Node) -> list[Value]:
    def outputs(is_true: bool) -> list[Value]:
        return node.infer_subgraph(branch_of(node, is_true), [])

    condition = condition_of(node)
    if isinstance(condition, bool):
        return outputs(condition)
    return by_cases(node.sizes, condition, len(node.proto.output), outputs)


# ---- Loops ----


class _Step(NamedTuple):
    """Any one step."""

    before: list[Value]
    """The carried values."""
    after: list[Value]
    scanned: list[Value]
    goes_on: bool
    """Whether its condition is a constant that is true."""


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


def _on_entry(value: Value) -> Value:
    if isinstance(value, Container):
        return Container(value.without_shapes(value).proto, history=Appended(object(), ()))
    return Value(value.shape, dtype=value.dtype)


def _any_step(node: Node, counters: list[Value], initial: list[Value], slices: list[Value]) -> _Step:
    """The carried values are loosened until a step keeps their shapes."""
    sizes, carried = node.sizes, list(map(_on_entry, initial))
    changing: list[set[int]] = [set() for _ in carried]
    while True:
        with sizes.branch(None):
            outputs = node.infer_subgraph(node.attribute("body"), [*counters, *carried, *slices])
        goes_on = bool(counters) and (outputs.pop(0).elements or [False])[0] is True
        looser = list(map(functools.partial(_loosened, sizes), carried, outputs, changing))
        if all(new is old for new, old in zip(looser, carried, strict=True)):
            return _Step(carried, outputs[: len(carried)], outputs[len(carried) :], goes_on)
        carried = looser


def _grown_sequence(inside: Inside, steps: Dim, initial: Value, before: Value, after: Container) -> Value:
    plain, history = after.without_shapes(after), after.history
    if not (
        isinstance(initial, Container) and isinstance(before, Container) and isinstance(history, Appended)
    ):
        return plain
    is_own = isinstance(before.history, Appended) and before.history.origin is history.origin
    if not is_own or initial.items is None or not history.items:
        return plain
    varying = {k for item in history.items for k, size in enumerate(item.shape or ()) if inside.owns(size)}
    each = tuple(map(inside.renamed, history.items))
    return Container(plain.proto, history=Repeated(initial.items, each, steps, frozenset(varying)))


def _final(sizes: Sizes, inside: Inside, steps: Dim, initial: Value, before: Value, after: Value) -> Value:
    """Of a carried value. A size that each step changes by the same amount is still known."""
    if isinstance(after, Container):
        return _grown_sequence(inside, steps, initial, before, after)
    if isinstance(before, Container):
        return before.without_shapes(before)
    if before.shape is None:
        return Value(dtype=before.dtype)
    shape = []
    for first, old, new in zip(initial.shape or (), before.shape, after.shape or (), strict=True):
        growth = sizes.simplify(new - old) if inside.owns(old) else 0
        shape.append(sizes.new_name() if inside.owns(growth) else first + steps * growth)
    return Value(shape, dtype=before.dtype)


def _finals(node: Node, inside: Inside, steps: Dim, initial: list[Value], step: _Step) -> list[Value]:
    return list(map(functools.partial(_final, node.sizes, inside, steps), initial, step.before, step.after))


def _stacked(node: Node, inside: Inside, value: Value, steps: Dim, axis: int) -> Value:
    """With no step, the other sizes are not defined, and a runtime may not even know their number."""
    if value.shape is None or (node.sizes.is_strict and not node.sizes.holds(steps > 0)):
        return Value(dtype=value.dtype)
    shape = inside.renamed(value).shape or ()
    shape = shape if node.sizes.holds(steps > 0) else node.sizes.new_shape(len(shape))
    axis = node.axis(axis, len(shape) + 1)
    return Value([*shape[:axis], steps, *shape[axis:]], dtype=value.dtype)


def _keeps_its_condition(body: Any) -> bool:
    copies = {one.output[0]: one.input[0] for one in body.node if one.op_type == "Identity"}
    return bool(copies.get(body.output[0].name, body.output[0].name) == body.input[1].name)


def _counter(declared: Any, dtype: int) -> Value:
    """onnxruntime gives it the rank that the body declares."""
    return Value([1] * len(declared.type.tensor_type.shape.dim), dtype=dtype)


@rule("Loop")
def _loop(node: Node) -> list[Value]:
    sizes, body = node.sizes, node.attribute("body")
    initial = [node.input(k) for k in range(2, len(node.inputs))]
    has_limit = node.has(0) and node.input(0).count == 1
    most = sizes.simplify(sizes.max(node.numbers(0)[0], 0)) if has_limit else None
    starts = not node.has(1) or sizes.holds((node.input(1).elements or [False])[0])
    inside, counters = Inside(sizes), list(map(_counter, body.input, (TensorProto.INT64, TensorProto.BOOL)))
    try:
        step = _any_step(node, counters, initial, [])
    except (ShapeError, ContradictionError):
        if starts and (most is None or sizes.holds(most > 0)):
            raise
        return [Value() for _ in body.output[1:]]  # a body that cannot run does no harm in a loop of no steps
    is_counted = starts and (step.goes_on or _keeps_its_condition(body))
    steps = most if most is not None and is_counted else sizes.new_name(0, most)
    finals = _finals(node, inside, steps, initial, step)
    return [*finals, *(_stacked(node, inside, one, steps, 0) for one in step.scanned)]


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
    inside, initial = Inside(node.sizes), node.given()[:states]
    step = _any_step(node, [], initial, slices)
    placed = zip(step.scanned, node.attribute("scan_output_axes", [0] * len(step.scanned)), strict=False)
    stacked = [_stacked(node, inside, value, lengths[0], axis) for value, axis in placed]
    return [*_finals(node, inside, lengths[0], initial, step), *stacked]
