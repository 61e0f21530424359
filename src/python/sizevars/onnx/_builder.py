"""Writes the nodes that compute sizes, each distinct one once."""

from __future__ import annotations

import collections
import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy
from onnx import TensorProto, helper, numpy_helper

from .._errors import Error
from .._expr import Expr, Kind
from ._sizes import Dim, Shape, Sizes
from ._values import FLOAT_BITS, Value

_MOST_COMPUTED, _MOST_COMPARED = 16, 24
_LARGE = 10**9
_FOLDS = {
    Kind.MUL: "Mul",
    Kind.MIN: "Min",
    Kind.MAX: "Max",
    Kind.AND: "And",
    Kind.OR: "Or",
    Kind.EQ: "Equal",
    Kind.LT: "Less",
    Kind.GT: "Greater",
    Kind.LE: "LessOrEqual",
    Kind.GE: "GreaterOrEqual",
}
_SINGLES = {Kind.NEG: "Neg", Kind.NOT: "Not", Kind.ABS: "Abs"}
# The first opset in which each takes int64. All others do from 7 on.
_SINCE = {"Min": 12, "Max": 12, "LessOrEqual": 12, "GreaterOrEqual": 12, "Mod": 10, "Where": 9}
_SINCE |= {"Less": 9, "Greater": 9}


class Cannot(Exception):
    """No tensor at hand has the sizes, or the opset lacks an operator."""


class Names:
    """What all graphs of a model share: new names, and the new constants."""

    def __init__(self, definitions: collections.Counter[str]) -> None:
        self.definitions = definitions
        self.constants: dict[tuple[Any, ...], Any] = {}
        self._numbers = itertools.count()

    def fresh(self) -> str:
        names = (f"sizevars_{number}" for number in self._numbers)
        return next(name for name in names if name not in self.definitions)

    def constant(self, array: Any) -> str:
        key = array.dtype.str, array.shape, array.tobytes()
        if key not in self.constants:
            self.constants[key] = numpy_helper.from_array(array, self.fresh())
        return str(self.constants[key].name)


def _key_of(size: Dim) -> int | str:
    return size if isinstance(size, int) else str(size)


class Builder:
    """One graph's new nodes. It may use what the graphs around it have computed so far."""

    def __init__(self, sizes: Sizes, opset: int, names: Names, outer: Builder | None = None) -> None:
        self.sizes, self.opset, self.names = sizes, opset, names
        self.nodes: list[Any] = []
        self._made: collections.ChainMap[Any, str] = (
            outer._made.new_child() if outer else collections.ChainMap()
        )
        self._tensors: dict[tuple[int | str, ...], tuple[str, Shape]] = dict(outer._tensors) if outer else {}
        self._places: dict[int | str, list[tuple[str, int, Shape]]] = {}
        self._numbers: list[tuple[Expr, str]] = outer._numbers[-_MOST_COMPARED:] if outer else []
        self._indexed_at = -1

    # ---- What is at hand ----

    def offer(self, name: str, shape: Shape) -> None:
        """A tensor whose sizes may be read. The first one with a shape serves for all."""
        self._refresh()
        shape = tuple(map(self.sizes.simplify, shape))
        if (key := tuple(map(_key_of, shape))) not in self._tensors:
            self._tensors[key] = name, shape
            for axis, size in enumerate(shape):
                if not isinstance(size, int):
                    self._places.setdefault(_key_of(size), []).append((name, axis, shape))

    def offer_number(self, size: Dim, name: str) -> None:
        self._made[(_key_of(size),)] = name

    def _refresh(self) -> None:
        """A new fact may give sizes a simpler form."""
        if self._indexed_at != self.sizes.facts_learnt:
            self._indexed_at = self.sizes.facts_learnt
            known = list(self._tensors.values())
            if not self._places or any(self.sizes.simplify(n) is not n for _, shape in known for n in shape):
                self._tensors, self._places = {}, {}
                for name, shape in known:
                    self.offer(name, shape)

    def _places_of(self, size: Dim) -> list[tuple[str, int, Shape]]:
        self._refresh()
        if isinstance(size, int) or _key_of(size) in self._places:
            return self._places.get(_key_of(size), [])[:_MOST_COMPARED]
        for places in itertools.islice(reversed(self._places.values()), _MOST_COMPARED):
            _, axis, shape = places[0]
            if self.sizes.holds(size == shape[axis]):
                return places[:_MOST_COMPARED]
        return []

    def is_computed(self, sizes: Sequence[Dim]) -> bool:
        return tuple(map(_key_of, sizes)) in self._made

    # ---- Nodes ----

    def node(self, operator: str, *inputs: str, **attributes: int) -> str:
        if self.opset < _SINCE.get(operator, 7):
            raise Cannot
        key = operator, inputs, tuple(attributes.items())
        if key not in self._made:
            name = self._made[key] = self.names.fresh()
            self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return self._made[key]

    def integers(self, numbers: Any) -> str:
        try:
            return self.names.constant(numpy.array(numbers, numpy.int64))
        except OverflowError:
            raise Cannot from None

    def _sizes_of(self, name: str, axes: Sequence[int], rank: int) -> str:
        if list(axes) == list(range(rank)):
            return self.node("Shape", name)
        if self.opset >= 15 and list(axes) == list(range(axes[0], axes[-1] + 1)):
            return self.node("Shape", name, start=axes[0], end=axes[-1] + 1)
        return self.node("Gather", self.node("Shape", name), self.integers(axes))

    def holder_of(self, sizes: Sequence[Dim]) -> tuple[str, Sequence[int], int] | None:
        """A tensor that has them all, by choice side by side, with their axes and its rank."""
        first = next(k for k, size in enumerate(sizes) if not isinstance(size, int))
        keys, found = list(map(_key_of, sizes)), None
        for name, axis, shape in self._places_of(sizes[first]):
            own = list(map(_key_of, shape))
            own[axis] = keys[first]
            if axis >= first and own[axis - first :][: len(keys)] == keys:
                return name, range(axis - first, axis - first + len(keys)), len(shape)
            if not found and set(keys) <= set(own):
                found = name, list(map(own.index, keys)), len(shape)
        return found

    def _read(self, sizes: Sequence[Dim]) -> str | None:
        found = self.holder_of(sizes)
        return found and self._sizes_of(*found)

    def _step_between(self, known: Dim, wanted: Expr) -> tuple[str, int] | None:
        """One operation with a constant. The values at one point suggest it, and then it is proved."""
        if isinstance(known, int) or set(known.symbols) != set(wanted.symbols):
            return None
        point = dict.fromkeys(known.symbols, _LARGE)
        try:
            a, b = known.evaluate(point), wanted.evaluate(point)
        except Error:
            return None
        factor, divisor = (round(x / y) if y else 0 for x, y in ((b, a), (a, b)))
        if abs(b - a) < _LARGE**0.5:
            return ("Add", b - a) if self.sizes.holds(wanted == known + (b - a)) else None
        if factor > 1:
            return ("Mul", factor) if self.sizes.holds(wanted == known * factor) else None
        is_quotient = divisor > 1 and self.sizes.holds((known >= 0) & (wanted == known // divisor))
        return ("Div", divisor) if is_quotient else None

    def _derived(self, wanted: Expr) -> str | None:
        """From a number that is computed already, or else one that a tensor has."""
        for known, name in self._numbers[: -_MOST_COMPARED - 1 : -1]:
            if step := self._step_between(known, wanted):
                return self.node(step[0], name, self.integers([step[1]]))
        for (name, axis, shape), *_ in itertools.islice(reversed(self._places.values()), _MOST_COMPARED):
            if step := self._step_between(shape[axis], wanted):
                return self.node(step[0], self._sizes_of(name, [axis], len(shape)), self.integers([step[1]]))
        return None

    def _quotient(self, dividend: Expr, divisor: Expr, operator: str) -> str:
        """It may run before the node that checks the divisor, and a division by 0 would end the process."""
        if not self.sizes.holds(divisor > 0):
            raise Cannot
        a, b = self.number(dividend), self.number(divisor)
        b = b if divisor.kind == Kind.INT else self.node("Max", b, self.integers([1]))
        if operator == "Div" and not self.sizes.holds(dividend >= 0):
            a = self.node("Sub", a, self.node("Mod", a, b))
        return self.node(operator, a, b)

    def _sum(self, terms: Sequence[Expr]) -> str:
        first, *others = sorted(terms, key=lambda term: term.kind == Kind.NEG)
        total = self.number(first)
        for term in others:
            is_negated = term.kind == Kind.NEG
            total = self.node(
                "Sub" if is_negated else "Add", total, self.number(term.operands[0] if is_negated else term)
            )
        return total

    def _computed(self, expr: Expr) -> str:
        kind, operands = expr.kind, expr.operands
        if kind in (Kind.FLOORDIV, Kind.MOD):
            return self._quotient(operands[0], operands[1], "Div" if kind == Kind.FLOORDIV else "Mod")
        if kind == Kind.ADD:
            return self._sum(operands)
        if kind == Kind.NE:
            return self.node("Not", self.node("Equal", *map(self.number, operands)))
        if kind == Kind.POW and operands[1].kind == Kind.INT and int(operands[1]) in range(2, 9):
            kind, operands = Kind.MUL, operands[:1] * int(operands[1])
        if kind == Kind.WHERE and not expr.is_condition:
            return self.node("Where", *map(self.number, operands))
        if kind in _SINGLES:
            return self.node(_SINGLES[kind], self.number(operands[0]))
        if kind not in _FOLDS or (kind not in (Kind.AND, Kind.OR) and any(x.is_condition for x in operands)):
            raise Cannot
        return functools.reduce(functools.partial(self.node, _FOLDS[kind]), map(self.number, operands))

    def number(self, number: Dim) -> str:
        """A tensor with this one element, which is a `bool` for a condition."""
        plain = self.sizes.simplify(number)
        if isinstance(plain, int) or isinstance(number, int):
            return (
                self.names.constant(numpy.array([plain]))
                if isinstance(plain, bool)
                else self.integers([plain])
            )
        if (key := (_key_of(plain),)) not in self._made:
            is_size = not plain.is_condition
            self._made[key] = (is_size and (self._read([plain]) or self._derived(plain))) or self._computed(
                number
            )
            self._numbers += [(plain, self._made[key])] * is_size
        return self._made[key]

    def vector(self, given: Sequence[Dim]) -> str:
        sizes = list(map(self.sizes.simplify, given))
        if all(isinstance(size, int) for size in sizes):
            return self.integers(sizes)
        if len(sizes) == 1:
            return self.number(sizes[0])
        if (key := tuple(map(_key_of, sizes))) not in self._made:
            self._made[key] = self._read(sizes) or self._joined(sizes)
        return self._made[key]

    def _joined(self, sizes: list[Dim]) -> str:
        """In a Concat of constants and one size, onnxruntime's optimiser would put -1 for that size. That
        loses the check of a Reshape, and fails on an empty tensor."""
        mask = [not isinstance(size, int) for size in sizes]
        constants = [size if isinstance(size, int) else 0 for size in sizes]
        if sum(mask) > 1 or -1 in constants:
            return self.node("Concat", *self._pieces(sizes), axis=0)
        size = self.number(sizes[mask.index(True)])
        if self.opset < _SINCE["Where"]:
            return self.node("Add", self.node("Mul", size, self.integers(mask)), self.integers(constants))
        return self.node("Where", self.names.constant(numpy.array(mask)), size, self.integers(constants))

    def _pieces(self, sizes: list[Dim]) -> list[str]:
        pieces = []
        for is_constant, group in itertools.groupby(sizes, lambda size: isinstance(size, int)):
            run = list(group)
            if is_constant or self.is_computed(run):
                pieces.append(self.vector(run))
            elif sum(not self.is_computed([size]) for size in run) > 1 and (whole := self._read(run)):
                pieces.append(whole)
            else:
                pieces += map(self.number, run)
        return pieces

    def _scalar(self, size: Expr) -> str:
        if (key := ("scalar", _key_of(size))) not in self._made:
            found = None if self.is_computed([size]) else self.holder_of([size])
            if found and (self.opset < 15 or ("Shape", found[:1], ()) in self._made):
                self._made[key] = self.node(
                    "Gather", self.node("Shape", found[0]), self.integers(found[1][0])
                )
            else:
                self._made[key] = self.node("Squeeze", self.number(size))
        return self._made[key]

    def tensor(self, value: Value) -> str:
        """One with the elements of `value`."""
        elements: Any = value.elements
        if value.dtype not in FLOAT_BITS:
            elements = list(map(self.sizes.simplify, elements))
        if all(isinstance(element, (int, float)) for element in elements):
            array = numpy.array(elements, helper.tensor_dtype_to_np_dtype(value.dtype))
            return self.names.constant(array.reshape(value.shape))
        is_condition = value.dtype == TensorProto.BOOL
        if value.dtype in FLOAT_BITS or len(elements) > (1 if is_condition else _MOST_COMPUTED):
            raise Cannot
        name = self.vector(elements) if value.shape or is_condition else self._scalar(elements[0])
        if not is_condition and value.dtype != TensorProto.INT64:
            name = self.node("Cast", name, to=value.dtype)
        is_in_shape = len(value.shape or ()) == 1 or not (value.shape or is_condition)
        return name if is_in_shape else self.node("Reshape", name, self.integers(value.shape))
