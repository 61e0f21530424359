"""Infers something under a condition and under its opposite, and joins the two results."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from onnx import TensorProto

from .._errors import ContradictionError, ShapeError
from .._expr import Expr
from ._sizes import Dim, Impossible, Sizes, WrongRank
from ._values import Container, Either, Value


class Inside:
    """Tells the sizes that mean nothing outside a subgraph: those that are born in it, and may differ from
    one run of it to the next, and those that may divide by zero where it does not run."""

    def __init__(self, sizes: Sizes) -> None:
        self._sizes, self._older = sizes, len(sizes.from_data)

    def owns(self, size: Dim) -> bool:
        return not self._sizes.is_defined(size) or self._has_a_new_name(size)

    def _has_a_new_name(self, size: Dim) -> bool:
        if isinstance(size, int) or len(self._sizes.from_data) == self._older:
            return False
        names = (str(symbol) for symbol in size.symbols)
        return any(name in self._sizes.from_data and self._sizes.order[name] >= self._older for name in names)

    def outside(self, size: Dim) -> Dim:
        return self._sizes.new_name() if self.owns(size) else size

    def renamed(self, value: Value) -> Value:
        """A tensor's shape alone, with new names for the sizes of the subgraph."""
        return Value(value.shape and [self.outside(size) for size in value.shape], dtype=value.dtype)


def _either_size(sizes: Sizes, inside: Inside, condition: Expr | None, a: Dim, b: Dim) -> Dim:
    if inside.owns(a) or inside.owns(b):
        return sizes.new_name()
    if sizes.holds(sizes.equal(a, b)):
        return a
    if condition is None:
        return sizes.new_name(sizes.min(a, b), sizes.max(a, b))
    return sizes.where(condition, a, b)


def _either(sizes: Sizes, inside: Inside, condition: Expr | None, a: Value, b: Value) -> Value:
    if isinstance(a, Container) or isinstance(b, Container):
        return a.without_shapes(b) if isinstance(a, Container) else _either(sizes, inside, condition, b, a)
    if a.shape is None or b.shape is None or (condition is None and len(a.shape) != len(b.shape)):
        return Value(dtype=a.dtype or b.dtype)
    if condition is not None and len(a.shape) != len(b.shape):
        return Either(condition, inside.renamed(a), inside.renamed(b))
    either = functools.partial(_either_size, sizes, inside, condition)
    result = Value(list(map(either, a.shape, b.shape)), dtype=a.dtype)
    if a.dtype != TensorProto.INT64 or result.count is None or not (a.elements and b.elements):
        return result
    if any(map(inside.owns, a.elements + b.elements)):
        return result
    return result.but(elements=[sizes.simplify(x) for x in map(either, a.elements, b.elements)])


def _is_a_proof(sizes: Sizes, error: BaseException | None) -> bool:
    """That no run of the case ends well. Any other error may be a gap in a rule."""
    while error and not isinstance(error, (Impossible, ContradictionError)):
        error = error.__cause__
    return error is not None and not (sizes.is_strict and isinstance(error, WrongRank))


def by_cases(
    sizes: Sizes, condition: Expr | None, count: int, infer: Callable[[bool], Sequence[Value]]
) -> list[Value]:
    """`infer` gives `count` values. A case that cannot run is ruled out. With None, data decides."""
    inside, outcomes, errors = Inside(sizes), list[Sequence[Value]](), []
    for is_true in (True, False):
        taken = condition if condition is None or is_true else ~condition
        try:
            with sizes.branch(taken):
                outcomes.append(infer(is_true))
        except (ShapeError, ContradictionError) as error:
            errors.append(error)
            if len(errors) == 2:
                raise
            if not _is_a_proof(sizes, error):
                outcomes.append([Value()] * count)
            elif taken is not None:
                sizes.require(~taken, str(error))
    return [_either(sizes, inside, condition, a, b) for a, b in zip(outcomes[0], outcomes[-1], strict=True)]


def settled(sizes: Sizes, value: Value) -> Value:
    """One of its cases, if the facts have come to decide."""
    if not isinstance(value, Either) or not isinstance(truth := sizes.simplify(value.condition), int):
        return value
    return value.case(bool(truth))
