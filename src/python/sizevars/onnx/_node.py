"""What a rule is given, and the table of rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from onnx import NodeProto, helper

from .._errors import ShapeError
from ._sizes import Dim, Shape, Sizes, WrongRank
from ._values import MOST_ELEMENTS, UnknownShape, Value

_NEEDED: Any = object()
_OPSET_OF_A_TWIN = 18


class Node:
    """One node, with what is known of its inputs."""

    __slots__ = ("attributes", "infer_subgraph", "inputs", "opset", "proto", "sizes")

    def __init__(
        self,
        proto: Any,
        opset: int,
        inputs: list[Value | None],
        attributes: Mapping[str, Any],
        sizes: Sizes,
        infer_subgraph: Callable[[Any, Sequence[Value]], list[Value]],
    ) -> None:
        self.proto, self.opset, self.inputs, self.attributes = proto, opset, inputs, attributes
        self.sizes, self.infer_subgraph = sizes, infer_subgraph

    def attribute(self, name: str, default: Any = _NEEDED) -> Any:
        found = self.attributes.get(name)
        if found is None and default is _NEEDED:
            raise ShapeError(f"it has no attribute `{name}`")
        value = default if found is None else helper.get_attribute_value(found)
        return value.decode() if isinstance(value, bytes) else value

    def has(self, position: int) -> bool:
        return position < len(self.inputs) and self.inputs[position] is not None

    def input(self, position: int = 0) -> Value:
        value = self.inputs[position] if position < len(self.inputs) else None
        if value is None:
            raise ShapeError(f"it has no input number {position}")
        return value

    def given(self) -> list[Value]:
        return [value for value in self.inputs if value is not None]

    def shape(self, position: int = 0, rank: int | None = None) -> Shape:
        """Raises UnknownShape if even the rank is open."""
        shape = self.input(position).shape
        if shape is None:
            raise UnknownShape
        if rank is not None and len(shape) != rank:
            raise WrongRank(f"input number {position} has {len(shape)} dimensions, not {rank}")
        return shape

    def require_shape(self, position: int, shape: Sequence[Dim]) -> None:
        """Of an input, if it is given and its rank is known."""
        if self.has(position) and self.input(position).shape is not None:
            for size, needed in zip(self.shape(position, len(shape)), shape, strict=True):
                self.sizes.require_equal(size, needed, f"the sizes of input number {position}")

    def require_one_of(self, position: int, *shapes: Sequence[Dim]) -> None:
        """Like `require_shape`, where several shapes will do."""
        own = self.input(position).shape if self.has(position) else None
        if own is not None:
            sizes = self.sizes
            fits = (sizes.all(*map(sizes.equal, own, shape)) for shape in shapes if len(shape) == len(own))
            sizes.require(sizes.any(*fits), f"input number {position} cannot have the shape {list(own)}")

    def all_like(self, operator: str, *inputs: Shape | Value | None, **attributes: Any) -> Sequence[Value]:
        """The outputs of a standard operator on these inputs, which has this node's attributes and the given
        ones. What it requires is required."""
        values = [one if one is None or isinstance(one, Value) else Value(one) for one in inputs]
        more = {name: helper.make_attribute(name, value) for name, value in attributes.items()}
        proto = NodeProto(op_type=operator, output=self.proto.output)
        twin = Node(
            proto, _OPSET_OF_A_TWIN, values, {**self.attributes, **more}, self.sizes, self.infer_subgraph
        )
        found = RULES[operator](twin)
        return [found] if isinstance(found, Value) else found

    def like(self, operator: str, *inputs: Shape | Value | None, **attributes: Any) -> Shape:
        """The shape of the first of those outputs."""
        shape = self.all_like(operator, *inputs, **attributes)[0].shape
        if shape is None:
            raise UnknownShape
        return shape

    def require_length(self, position: int, length: int, what: str) -> None:
        """Of a vector, whose elements can then be named."""
        self.sizes.require_equal(self.shape(position, rank=1)[0], length, what)
        self.inputs[position] = self.input(position).but(shape=[length])

    def numbers(self, position: int, least: Dim | None = None) -> list[Dim]:
        """The elements of a small tensor of integers. Those that depend on data get new names, which the
        later nodes of this graph see too."""
        value = self.input(position)
        if value.elements is None:
            if value.count is None or value.count > MOST_ELEMENTS:
                raise UnknownShape
            names = [self.sizes.new_name(least) for _ in range(value.count)]
            value = self.inputs[position] = value.but(elements=names)
        numbers = list(value.elements or ())
        for number in numbers if least is not None else ():
            self.sizes.require(number >= least, f"{number} is below {least}")
        return numbers

    def constants(self, position: int, attribute: str = "") -> list[int] | None:
        """Integers from an input, or in older opsets an attribute. None if neither is given."""
        if not self.has(position):
            constants: list[int] | None = self.attribute(attribute, None)
            return constants
        elements = self.input(position).elements
        if elements is None or not all(isinstance(element, int) for element in elements):
            raise UnknownShape
        return list(elements)

    def axis(self, axis: int, rank: int) -> int:
        if not -rank <= axis < rank:
            raise WrongRank(f"there is no axis {axis} among {rank}")
        return axis % rank

    def axes(self, axes: Sequence[int], rank: int) -> list[int]:
        wrapped = [self.axis(axis, rank) for axis in axes]
        if len(set(wrapped)) < len(wrapped):
            raise ShapeError(f"an axis is repeated in {list(axes)}")
        return wrapped


Rule: TypeAlias = "Callable[[Node], Value | Sequence[Value]]"

RULES: dict[str, Rule] = {}
"""By the operator's name, with its domain and a dot in front unless that is ONNX's own."""


AnyRule = TypeVar("AnyRule", bound=Rule)


def rule(names: str) -> Callable[[AnyRule], AnyRule]:
    def enter(function: AnyRule) -> AnyRule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return enter


def replaced(shape: Shape, axis: int, *sizes: Dim) -> Shape:
    return (*shape[:axis], *sizes, *shape[axis + 1 :])
