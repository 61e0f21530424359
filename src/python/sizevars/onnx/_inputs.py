"""Names the dimensions of a model's inputs."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from typing import Any

from .._errors import Error
from .._expr import Expr, Kind
from ._sizes import Dim, Sizes
from ._types import has_number
from ._values import Container, Value

NO_LABELS = frozenset(["", "?", "-1", "None"])
_FUNCTIONS = ("Min", "Max", "Abs", "Where")


def _dims_of(inputs: list[Any]) -> Iterator[Any]:
    return (dim for one in inputs for dim in one.type.tensor_type.shape.dim)


class _Namer:
    def __init__(self, sizes: Sizes, inputs: list[Any]) -> None:
        self._sizes = sizes
        self._plain = {dim.dim_param for dim in _dims_of(inputs) if self._is_name(dim.dim_param)}
        self._by_text: dict[str, Dim] = {}

    def _parsed(self, text: str) -> Expr | None:
        try:
            return self._sizes.context.parse(text)
        except Error:
            return None

    def _is_name(self, text: str) -> bool:
        if not re.fullmatch(r"[A-Za-z_]\w*", text, re.ASCII) or keyword.iskeyword(text) or text in _FUNCTIONS:
            return False
        parsed = self._parsed(text)
        return parsed is not None and parsed.kind == Kind.SYMBOL

    def _declared(self, name: str) -> Expr:
        if name not in self._sizes.inputs:
            self._sizes.inputs[name] = self._sizes.context.size(name)
        return self._sizes.inputs[name]

    def _made_up(self, wish: str) -> Expr:
        name = re.sub(r"\W+", "_", wish, flags=re.ASCII).strip("_") or "dim"
        name = f"dim_{name}" if name[0].isdigit() else name
        while name in self._plain or name in self._sizes.inputs or not self._is_name(name):
            name += "_"
        return self._declared(name)

    def size_of(self, dim: Any, place: str) -> Dim:
        """A label such as `past + 1` is one name, since nothing checks that it is true."""
        if has_number(dim):
            return int(dim.dim_value)
        text = dim.dim_param
        if text in NO_LABELS:
            return self._made_up(place)
        if text not in self._by_text:
            self._by_text[text] = self._declared(text) if text in self._plain else self._made_up(text)
        return self._by_text[text]


def has_fixed_shape(declared: Any, default: Value) -> bool:
    """Whether every value that a caller may give for an input has the shape of its default."""
    tensor = declared.type.tensor_type
    dims = tuple(dim.dim_value if has_number(dim) else None for dim in tensor.shape.dim)
    return tensor.HasField("shape") and dims == default.shape


def read_inputs(inputs: list[Any], sizes: Sizes) -> dict[str, Value]:
    """Gives a name, in the model too, to each dimension that has none that the problem language takes."""
    namer, values = _Namer(sizes, inputs), {}
    for one in inputs:
        tensor = one.type.tensor_type
        shape = [namer.size_of(dim, f"{one.name}_{axis}") for axis, dim in enumerate(tensor.shape.dim)]
        for dim, size in zip(tensor.shape.dim, shape, strict=True):
            if isinstance(size, Expr):
                dim.dim_param = str(size)
        if one.type.WhichOneof("value") in ("tensor_type", None):
            values[one.name] = Value(shape if tensor.HasField("shape") else None, dtype=tensor.elem_type)
        else:
            values[one.name] = Container(one.type)
    return values
