"""Reads a float that is rounded to an integer, where doubles give what exact arithmetic gives."""

from __future__ import annotations

import functools
from collections.abc import Callable

from .._errors import UnsupportedError
from .._expr import Expr
from .._floats import Ratio, combine, of_integer
from ..sympy import Node, function_name

ROUNDINGS = ("FloorToInt", "CeilToInt", "TruncToInt")
_BITS = 53
LARGEST_EXACT = 2**_BITS - 1
_OPERATORS = {"Add": "Add", "Mul": "Mul", "IntTrueDiv": "Div", "FloatTrueDiv": "Div"}


def _combined(operator: str | None, a: Ratio, b: Ratio) -> Ratio:
    if not (ratio := operator and combine(operator, a, b, _BITS)):
        raise UnsupportedError("a float may be rounded")
    return ratio


def _ratio_of(node: Node, read: Callable[[Node], Expr]) -> Ratio:
    name = function_name(node)
    if node.is_Float or node.is_Integer:
        numerator, denominator = (float if node.is_Float else int)(node).as_integer_ratio()
        return of_integer(numerator, _BITS)._replace(denominator=denominator)
    if node.is_integer or name == "ToFloat":
        return of_integer(read(node if node.is_integer else node.args[0]), _BITS)
    if name not in _OPERATORS:
        raise UnsupportedError(f"`{node}` may be rounded")
    parts = [_ratio_of(part, read) for part in node.args]
    fold = functools.partial(functools.reduce, functools.partial(_combined, _OPERATORS[name]))
    ratio: Ratio = fold(parts)
    if name == "Add" and len(parts) > 2:  # their order is not known, so the magnitudes together must be small
        return ratio._replace(
            held=fold([part._replace(numerator=abs(part.numerator)) for part in parts]).held
        )
    return ratio


def fraction_of(
    node: Node, read: Callable[[Node], Expr], magnitude: Callable[[Expr], int | None]
) -> tuple[Expr, Expr]:
    """A numerator and a denominator whose quotient rounds to the same integers as `node`."""

    def as_expr(number: Expr | int) -> Expr:
        return read(number) if isinstance(number, int) else number

    ratio = _ratio_of(node, read)
    for number, bits in ratio.held:
        if (largest := magnitude(as_expr(number))) is None or largest > 2**bits:
            raise UnsupportedError(f"a double may not hold `{number}`")
    return as_expr(ratio.numerator), as_expr(ratio.denominator)
