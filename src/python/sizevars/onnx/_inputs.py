"""Names the dimensions of a model's inputs."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from onnx import TensorProto

from .._errors import ArgumentError, Error
from .._expr import Expr, Kind
from ._sizes import Dim, Sizes
from ._types import has_number
from ._values import INTEGER_RANGES, Container, Value

NO_LABELS = frozenset(["", "?", "-1", "None"])
_MOST_VALUES = 8
_FUNCTIONS = ("Min", "Max", "Abs", "Where")


def _dims_of(inputs: list[Any]) -> Iterator[Any]:
    return (dim for one in inputs for dim in one.type.tensor_type.shape.dim)


class _Namer:
    def __init__(self, sizes: Sizes, inputs: list[Any]) -> None:
        self._sizes = sizes
        self.twins: list[tuple[Dim, Expr]] = []
        """Dimensions with one label, which a strict reading keeps apart since no runtime compares them."""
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

    def declared(self, name: str, most: int | None = None) -> Expr:
        if name not in self._sizes.inputs:
            self._sizes.inputs[name] = self._sizes.context.size(name, hi=most)
        return self._sizes.inputs[name]

    def free_name(self, wish: str) -> str:
        name = re.sub(r"\W+", "_", wish, flags=re.ASCII).strip("_") or "dim"
        name = f"dim_{name}" if name[0].isdigit() else name
        while name in self._plain or name in self._sizes.inputs or not self._is_name(name):
            name += "_"
        return name

    def size_of(self, dim: Any, place: str) -> Dim:
        """A label such as `past + 1` is one name, since nothing checks that it is true."""
        if has_number(dim):
            return int(dim.dim_value)
        text = dim.dim_param
        if text in NO_LABELS:
            return self.declared(self.free_name(place))
        if text not in self._by_text:
            self._by_text[text] = self.declared(text if text in self._plain else self.free_name(text))
        elif self._sizes.is_strict:
            self.twins.append((self._by_text[text], self.declared(self.free_name(f"{place}_twin"))))
            return self.twins[-1][1]
        return self._by_text[text]


def has_fixed_shape(declared: Any, default: Value) -> bool:
    """Whether every value that a caller may give for an input has the shape of its default."""
    tensor = declared.type.tensor_type
    dims = tuple(dim.dim_value if has_number(dim) else None for dim in tensor.shape.dim)
    return tensor.HasField("shape") and dims == default.shape


class Inputs:
    """Gives a name, in the entries too, to each dimension that has none that the problem language takes.

    The values of a small input get names only if the facts have them. `fixed` has those that are numbers now.
    """

    def __init__(
        self, entries: list[Any], sizes: Sizes, facts: Sequence[str], fixed: Mapping[str, int] | None = None
    ) -> None:
        self._sizes, self._namer = sizes, _Namer(sizes, entries)
        self.values = {one.name: self._read(one) for one in entries}
        self.nameable_values: dict[str, list[str]] = {}
        self.named_values: list[tuple[Expr, str, int]] = []
        """Each with its input and its position there."""
        words = {word for fact in facts for word in re.findall(r"\w+", fact)}
        for name, value in self.values.items():
            self._name_values(name, value, words)
        self.facts = [self._parsed(text, fixed or {}) for text in facts]
        self.facts += [twin == first for first, twin in self._namer.twins if str(first) in words]

    def _read(self, entry: Any) -> Value:
        tensor = entry.type.tensor_type
        if entry.type.WhichOneof("value") not in ("tensor_type", None):
            return Container(entry.type)
        shape = [
            self._namer.size_of(dim, f"{entry.name}_{axis}") for axis, dim in enumerate(tensor.shape.dim)
        ]
        for dim, size in zip(tensor.shape.dim, shape, strict=True):
            if isinstance(size, Expr):
                dim.dim_param = str(size)
        return Value(shape if tensor.HasField("shape") else None, dtype=tensor.elem_type)

    def _name_values(self, name: str, value: Value, words: Set[str]) -> None:
        is_bool = value.dtype == TensorProto.BOOL
        if not value.count or value.count > _MOST_VALUES or not (is_bool or value.dtype in INTEGER_RANGES):
            return
        wishes = [name] if value.count == 1 else [f"{name}_{k}" for k in range(value.count)]
        names = self.nameable_values[name] = list(map(self._namer.free_name, wishes))
        if not words.isdisjoint(names):
            symbols = [self._namer.declared(one, 1 if is_bool else None) for one in names]
            self.named_values += ((symbol, name, k) for k, symbol in enumerate(symbols))
            self.values[name] = value.but(elements=[symbol != 0 if is_bool else symbol for symbol in symbols])

    def _parsed(self, text: str, fixed: Mapping[str, int]) -> Expr:
        try:
            fact = self._sizes.context.parse(text)
            fact = fact.substitute(
                {symbol: fixed[str(symbol)] for symbol in fact.symbols if str(symbol) in fixed}
            )
            if strangers := [str(name) for name in fact.symbols if str(name) not in self._sizes.inputs]:
                known = [
                    *self._sizes.inputs,
                    *(one for names in self.nameable_values.values() for one in names),
                ]
                raise ArgumentError(f"`{strangers[0]}` is none of the names {list(dict.fromkeys(known))}")
        except Error as error:
            raise ArgumentError(f"the fact `{text}`: {error}") from None
        return fact if fact.is_condition else fact != 0

    def assume_facts(self) -> None:
        for fact in self.facts:
            try:
                self._sizes.context.assume(fact)
            except Error as error:
                raise ArgumentError(f"the fact `{fact}`: {error}") from None
