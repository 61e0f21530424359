"""Reads a float that is rounded to an integer, where doubles give what exact arithmetic gives."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._errors import UnsupportedError
from .._expr import Expr
from ..sympy import Node, function_name

ROUNDINGS = ("FloorToInt", "CeilToInt", "TruncToInt")

# A double holds every integer up to here. The quotient of two such is further from the next integer than its
# rounding error, so it has the floor and the ceiling of the exact one.
LARGEST_EXACT = 2**53 - 1


class _Dyadic(NamedTuple):
    """The value of a float that has not been rounded yet."""

    numerator: Expr
    denominator: int  # a power of two


class FloatReader:
    def __init__(self, read: Callable[[Node], Expr], magnitude: Callable[[Expr], int | None]) -> None:
        self._read, self._magnitude = read, magnitude

    def fraction(self, node: Node) -> tuple[Expr, Expr]:
        """A numerator and a denominator whose quotient rounds to the same integers as `node`."""
        if function_name(node) in ("IntTrueDiv", "FloatTrueDiv"):
            a, b = map(self._dyadic, node.args)
            return self._small(a.numerator * b.denominator), self._small(b.numerator * a.denominator)
        exact = self._dyadic(node)
        return exact.numerator, exact.numerator.context.expr(exact.denominator)

    def _small(self, expr: Expr) -> Expr:
        magnitude = self._magnitude(expr)
        if magnitude is None or magnitude > LARGEST_EXACT:
            raise UnsupportedError(f"a double may not hold `{expr}`")
        return expr

    def _dyadic(self, node: Node) -> _Dyadic:
        name = function_name(node)
        if node.is_Float:
            numerator, denominator = float(node).as_integer_ratio()
            return _Dyadic(self._small(self._read(numerator)), denominator)
        if node.is_integer or name == "ToFloat":
            return _Dyadic(self._small(self._read(node if node.is_integer else node.args[0])), 1)
        if name in ("IntTrueDiv", "FloatTrueDiv") and node.args[1].is_Number:
            dividend, divisor = self._dyadic(node.args[0]), float(node.args[1])
            if divisor >= 1 and divisor.is_integer() and int(divisor).bit_count() == 1:
                return _Dyadic(dividend.numerator, dividend.denominator * int(divisor))
        if name not in ("Add", "Mul"):
            raise UnsupportedError(f"`{node}` may be rounded")
        parts = [self._dyadic(part) for part in node.args]
        return self._sum(parts) if name == "Add" else self._product(parts)

    def _sum(self, terms: list[_Dyadic]) -> _Dyadic:
        """The order of the additions is not known, so the magnitudes together must be small."""
        denominator = max(term.denominator for term in terms)
        first, *rest = (term.numerator * (denominator // term.denominator) for term in terms)
        self._small(sum(map(abs, rest), abs(first)))
        return _Dyadic(sum(rest, first), denominator)

    def _product(self, factors: list[_Dyadic]) -> _Dyadic:
        numerator, denominator = factors[0]
        for factor in factors[1:]:
            numerator, denominator = (
                self._small(numerator * factor.numerator),
                denominator * factor.denominator,
            )
        return _Dyadic(numerator, denominator)
