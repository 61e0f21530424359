"""What is known of one value of a graph."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy
from onnx import TensorProto, helper, numpy_helper

from .._expr import Expr
from ._sizes import Dim, Shape

Ends: TypeAlias = "tuple[Dim, Dim]"

MOST_ELEMENTS = 256
"""Of a tensor whose elements are followed."""

INTEGER_RANGES = {
    getattr(TensorProto, f"{sign}INT{bits}"): (0, 2**bits - 1)
    if sign
    else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    for sign in ("", "U")
    for bits in (8, 16, 32, 64)
}
FLOAT_BITS = {TensorProto.FLOAT: 24, TensorProto.DOUBLE: 53}
_FOLLOWED = {TensorProto.BOOL, *INTEGER_RANGES, *FLOAT_BITS}


def is_followed(tensor: Any) -> bool:
    return tensor.data_type in _FOLLOWED and math.prod(tensor.dims) <= MOST_ELEMENTS


class UnknownShape(Exception):
    """A rule lacks something, so ONNX's own inference gets its turn."""


class _Constant:
    """Decodes a TensorProto when its elements are first needed."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor

    @functools.cached_property
    def elements(self) -> tuple[Any, ...]:
        return tuple(numpy_helper.to_array(self._tensor).ravel().tolist())


class Value:
    """A tensor. Its `dtype` is 0 and its `shape` None where they are not known.

    It never changes, since a branch shares it with the graph around, where the branch's facts do not hold.
    """

    __slots__ = ("_elements", "columns", "defaults", "dtype", "ends", "shape")
    shape: Shape | None
    dtype: int
    ends: Ends | None
    """The least and the greatest element, unless it is empty."""
    columns: tuple[Ends | None, ...] | None
    """The same for each position along the last axis."""
    defaults: frozenset[str]
    """The inputs whose default values its elements and its ends come from."""
    _elements: tuple[Any, ...] | _Constant | None

    def __init__(
        self,
        shape: Sequence[Dim] | None = None,
        elements: Sequence[Any] | _Constant | None = None,
        *,
        dtype: int = 0,
        ends: Ends | None = None,
        columns: tuple[Ends | None, ...] | None = None,
        defaults: frozenset[str] = frozenset(),
    ) -> None:
        put = object.__setattr__
        put(self, "shape", None if shape is None else tuple(shape))
        put(self, "_elements", tuple(elements) if isinstance(elements, list) else elements)
        put(self, "dtype", dtype)
        put(self, "ends", ends)
        put(self, "columns", columns)
        put(self, "defaults", defaults)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Value cannot be changed; use but()")

    def but(self, **changes: Any) -> Value:
        """A copy with other arguments of the constructor."""
        kept = {"dtype": self.dtype, "ends": self.ends, "columns": self.columns, "defaults": self.defaults}
        return Value(**{"shape": self.shape, "elements": self._elements, **kept, **changes})

    @staticmethod
    def of_constant(tensor: Any) -> Value:
        if any(size < 0 for size in tensor.dims):
            raise ValueError(f"the tensor `{tensor.name}` has a negative size")
        is_read = is_followed(tensor) and tensor.data_location != TensorProto.EXTERNAL
        return Value(tensor.dims, _Constant(tensor) if is_read else None, dtype=tensor.data_type)

    @property
    def count(self) -> int | None:
        """The number of elements, if that is a constant."""
        return count_of(self.shape)

    @property
    def has_elements(self) -> bool:
        return self._elements is not None

    @property
    def elements(self) -> tuple[Any, ...] | None:
        """In row-major order, if the tensor is small and they follow from the inputs' shapes."""
        return self._elements.elements if isinstance(self._elements, _Constant) else self._elements

    def reshaped(self, shape: Sequence[Dim]) -> Value:
        """The same elements in the same order."""
        elements = self._elements if self.has_elements and count_of(shape) is not None else None
        return Value(shape, elements, dtype=self.dtype, ends=self.ends)

    def moved(self, shape: Sequence[Dim], move: Callable[[Any], Any], keeps_ends: bool = False) -> Value:
        """The elements that `move` picks from a NumPy array, if there are few."""
        count, picked = count_of(shape), None
        if count is not None and count <= MOST_ELEMENTS and (elements := self.elements) is not None:
            positions = numpy.ravel(move(numpy.arange(len(elements)).reshape(self.shape)))
            picked = [elements[position] for position in positions.tolist()]
        return Value(shape, picked, dtype=self.dtype, ends=self.ends if keeps_ends else None)


def count_of(shape: Sequence[Dim] | None) -> int | None:
    sizes = [size for size in shape or () if isinstance(size, int)]
    return math.prod(sizes) if shape is not None and len(sizes) == len(shape) else None


class Either(Value):
    """A tensor whose rank depends on a condition, as after a squeeze of a size that may be 1."""

    __slots__ = ("_cases", "condition")
    condition: Expr
    _cases: tuple[Value, Value]

    def __init__(self, condition: Expr, then: Value, otherwise: Value) -> None:
        super().__init__(dtype=then.dtype or otherwise.dtype)
        object.__setattr__(self, "condition", condition)
        object.__setattr__(self, "_cases", (otherwise, then))

    def case(self, is_true: bool) -> Value:
        return self._cases[is_true]


class Appended(NamedTuple):
    """A sequence in the body of a loop: the one that came in, and then some items."""

    origin: object
    items: tuple[Value, ...]


class Repeated(NamedTuple):
    """A sequence after a loop: some first items, and then the same number for each step."""

    first: tuple[Value, ...]
    each: tuple[Value, ...]
    steps: Dim
    varying_axes: frozenset[int]
    """Along these, the size may differ from step to step."""


class Container(Value):
    """A sequence, an optional or a map."""

    __slots__ = ("history", "items", "proto")
    proto: Any
    """Its TypeProto, unless it is a sequence with `items`."""
    items: tuple[Value, ...] | None
    history: Appended | Repeated | None

    def __init__(
        self,
        proto: Any = None,
        items: Sequence[Value] | None = None,
        history: Appended | Repeated | None = None,
    ) -> None:
        super().__init__()
        object.__setattr__(self, "history", history)
        object.__setattr__(self, "proto", proto)
        object.__setattr__(self, "items", None if items is None else tuple(items))

    def without_shapes(self, other: Value) -> Container:
        """The shapes in its type may hold for one branch or one step alone."""
        if self.proto is None:
            dtype = self.items[0].dtype if self.items else 0
            return Container(Container.sequence_type(dtype))
        known = other if isinstance(other, Container) and other.proto is not None else self
        proto = type(known.proto)()
        proto.CopyFrom(known.proto)
        inner = proto
        while (kind := inner.WhichOneof("value")) in ("sequence_type", "optional_type"):
            inner = getattr(inner, kind).elem_type
        if kind == "tensor_type":
            inner.tensor_type.ClearField("shape")
        return Container(proto)

    @staticmethod
    def sequence_type(dtype: int, shape: Sequence[int | str | None] | None = None) -> Any:
        return helper.make_sequence_type_proto(helper.make_tensor_type_proto(dtype, shape))
