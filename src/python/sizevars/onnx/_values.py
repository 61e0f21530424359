"""What is known of one value of a graph."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from onnx import TensorProto, helper, numpy_helper

from ._sizes import Dim, Shape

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


class UnknownShape(Exception):
    """A rule lacks something, so ONNX's own inference gets its turn."""


class Value:
    """A tensor. Its `dtype` is 0 and its `shape` None where they are not known."""

    __slots__ = ("_elements", "dtype", "ends", "shape", "stored", "was_read")

    def __init__(
        self,
        shape: Sequence[Dim] | None = None,
        elements: list[Any] | None = None,
        *,
        dtype: int = 0,
        ends: tuple[Dim, Dim] | None = None,
    ) -> None:
        self.shape: Shape | None = None if shape is None else tuple(shape)
        self.dtype = dtype
        self.ends = ends
        """The least and the greatest element, unless it is empty."""
        self.stored: Any = None
        """The TensorProto of a constant."""
        self.was_read = False
        self._elements = elements

    @staticmethod
    def of_constant(tensor: Any) -> Value:
        if any(size < 0 for size in tensor.dims):
            raise ValueError(f"the tensor `{tensor.name}` has a negative size")
        value = Value(tensor.dims, dtype=tensor.data_type)
        value.stored = tensor if tensor.data_location != TensorProto.EXTERNAL else None
        return value

    @property
    def count(self) -> int | None:
        """The number of elements, if that is a constant."""
        sizes = [size for size in self.shape or () if isinstance(size, int)]
        return math.prod(sizes) if self.shape is not None and len(sizes) == len(self.shape) else None

    @property
    def elements(self) -> list[Any] | None:
        """In row-major order, if the tensor is small and they follow from the inputs' shapes."""
        if self.stored is not None and not self.was_read and self.dtype in _FOLLOWED:
            self.was_read = (self.count or 0) <= MOST_ELEMENTS
            self._elements = numpy_helper.to_array(self.stored).ravel().tolist() if self.was_read else None
        return self._elements

    def reshaped(self, shape: Sequence[Dim]) -> Value:
        """The same elements in the same order."""
        result = Value(shape, self.elements, dtype=self.dtype, ends=self.ends)
        if result._elements is not None and result.count is None:
            result._elements = None
        return result

    def moved(self, shape: Sequence[Dim], move: Callable[[Any], Any]) -> Value:
        """The elements that `move` picks from a NumPy array, if there are few."""
        result = Value(shape, dtype=self.dtype)
        count = result.count
        if count is not None and count <= MOST_ELEMENTS and (elements := self.elements) is not None:
            picked = move(numpy.arange(len(elements)).reshape(self.shape))
            result._elements = [elements[position] for position in numpy.ravel(picked).tolist()]
        return result


class Container(Value):
    """A sequence, an optional or a map."""

    __slots__ = ("items", "proto")

    def __init__(self, proto: Any = None, items: Sequence[Value] | None = None) -> None:
        super().__init__()
        self.proto = proto
        """Its TypeProto, unless it is a sequence with `items`."""
        self.items = items

    @staticmethod
    def sequence_type(dtype: int, shape: Sequence[int | str | None] | None = None) -> Any:
        return helper.make_sequence_type_proto(helper.make_tensor_type_proto(dtype, shape))
