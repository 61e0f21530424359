"""Sequences: those of a constant length, and those that a loop appends to."""

from __future__ import annotations

from collections.abc import Sequence

from onnx import TensorProto

from ._layout import joined, split
from ._node import Node, replaced, rule
from ._sizes import Dim, Shape
from ._values import MOST_ELEMENTS, Appended, Container, Repeated, UnknownShape, Value


def _items(node: Node) -> Sequence[Value]:
    sequence = node.input()
    if not isinstance(sequence, Container) or sequence.items is None:
        raise UnknownShape
    return sequence.items


def _history(node: Node) -> Appended | Repeated | None:
    sequence = node.input()
    return sequence.history if isinstance(sequence, Container) else None


@rule("SequenceEmpty")
def _sequence_empty(node: Node) -> Value:
    return Container(Container.sequence_type(node.attribute("dtype", TensorProto.FLOAT)), items=())


@rule("SequenceConstruct")
def _sequence_construct(node: Node) -> Value:
    return Container(items=node.given())


@rule("SequenceInsert")
def _sequence_insert(node: Node) -> Value:
    if isinstance(history := _history(node), Appended) and not node.has(2):
        longer = history._replace(items=(*history.items, node.input(1)))
        return Container(Container.sequence_type(node.input(1).dtype), history=longer)
    items = list(_items(node))
    items.insert((node.constants(2) or [len(items)])[0], node.input(1))
    return Container(items=items)


@rule("SequenceAt")
def _sequence_at(node: Node) -> Value:
    items = _items(node)
    return items[node.axis((node.constants(1) or [0])[0], len(items))]


@rule("SequenceLength")
def _sequence_length(node: Node) -> Value:
    if isinstance(history := _history(node), Repeated):
        return Value([], [node.sizes.simplify(len(history.first) + history.steps * len(history.each))])
    return Value([], [len(_items(node))])


@rule("SplitToSequence")
def _split_to_sequence(node: Node) -> Value:
    shape = node.shape()
    axis = node.axis(node.attribute("axis", 0), len(shape))
    if node.has(1) and not node.attribute("keepdims", 1):  # onnxruntime heeds that, and the specification not
        return Container(Container.sequence_type(node.input().dtype))
    if node.has(1) and node.shape(1):
        return Container(items=split(node, axis, node.numbers(1, least=0)))
    whole, (length,) = shape[axis], node.constants(1) or [1]
    if not isinstance(whole, int) or not 0 < whole <= length * MOST_ELEMENTS:
        raise UnknownShape
    parts = split(node, axis, [min(length, whole - start) for start in range(0, whole, length)])
    keeps = node.attribute("keepdims", 1)
    return Container(items=parts if keeps else [part.reshaped(replaced(shape, axis)) for part in parts])


def _side_by_side(node: Node, items: Sequence[Value]) -> tuple[Value, int]:
    """And the axis."""
    node.sizes.require(bool(items), "the sequence is empty")
    shapes = [item.shape for item in items if item.shape is not None]
    if len(shapes) < len(items):
        raise UnknownShape
    is_new = node.attribute("new_axis", 0)
    axis = node.axis(node.attribute("axis"), len(shapes[0]) + is_new)
    wider = ([*shape[:axis], *[1] * is_new, *shape[axis:]] for shape in shapes)
    return joined(node, list(map(Value.reshaped, items, wider)), axis), axis


def _shape_of_repeats(node: Node, history: Repeated) -> Shape:
    """The items of the steps need to agree only if there is a step."""
    sizes = node.sizes
    if not history.first:
        sizes.require(history.steps > 0, "the sequence is empty")
    whole, axis = _side_by_side(node, history.first or history.each)
    shape = whole.shape or ()
    if sizes.is_strict and history.first and not sizes.holds(sizes.negate(sizes.is_empty(shape))):
        return sizes.new_shape(len(shape))  # onnxruntime goes by the first item that is not empty
    if node.attribute("new_axis", 0):
        step: Dim = len(history.each)
    elif axis in history.varying_axes or any(item.shape is None for item in history.each):
        return replaced(shape, axis, sizes.new_name())
    else:
        step = sizes.sum(size for item in history.each for size in (item.shape or ())[axis : axis + 1])
    return replaced(shape, axis, (shape[axis] if history.first else 0) + history.steps * step)


@rule("ConcatFromSequence")
def _concat_from_sequence(node: Node) -> Value:
    if isinstance(history := _history(node), Repeated):
        return Value(_shape_of_repeats(node, history), dtype=history.each[0].dtype)
    return _side_by_side(node, _items(node))[0]
