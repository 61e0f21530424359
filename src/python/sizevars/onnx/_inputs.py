"""Names the dimensions of a model's inputs."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from typing import Any

from .._errors import Error
from .._expr import Expr, Kind
from ._sizes import Dim, Sizes
from ._values import Container, Value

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

    def _formula(self, text: str) -> Expr | None:
        """`2*s0` and `past + length` are formulas, but `batch-size` is a name unless both parts are."""
        parsed = self._parsed(text)
        names = [str(symbol) for symbol in parsed.symbols] if parsed is not None else []
        if parsed is None or parsed.is_condition or not names or not all(map(self._is_name, names)):
            return None
        if not self._plain.issuperset(names) and not (len(names) == 1 and "*" in text):
            return None
        for name in names:
            self._declared(name)
        return parsed

    def size_of(self, dim: Any, place: str) -> Dim:
        if dim.HasField("dim_value") and dim.dim_value >= 0:
            return int(dim.dim_value)
        text = dim.dim_param
        if text in ("", "?", "-1", "None"):
            return self._made_up(place)
        if text not in self._by_text:
            size = self._declared(text) if text in self._plain else self._formula(text)
            self._by_text[text] = self._made_up(text) if size is None else size
        return self._by_text[text]


def read_inputs(inputs: list[Any], sizes: Sizes) -> dict[str, Value]:
    """Gives a name, in the model too, to each dimension that has none that the problem language takes."""
    namer, values = _Namer(sizes, inputs), {}
    for one in inputs:
        tensor = one.type.tensor_type
        shape = [namer.size_of(dim, f"{one.name}_{axis}") for axis, dim in enumerate(tensor.shape.dim)]
        for dim, size in zip(tensor.shape.dim, shape, strict=True):
            if isinstance(size, Expr) and size.kind == Kind.SYMBOL:
                dim.dim_param = str(size)
        if one.type.WhichOneof("value") in ("tensor_type", None):
            values[one.name] = Value(shape if tensor.HasField("shape") else None, dtype=tensor.elem_type)
        else:
            values[one.name] = Container(one.type)
    for size in (size for value in values.values() for size in value.shape or ()):
        sizes.context.assume(size >= 0)
    return values
