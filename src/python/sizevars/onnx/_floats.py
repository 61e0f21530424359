"""The floats of a model that are constants, or exact ratios of sizes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import _floats
from .._floats import Ratio
from ._sizes import Dim, Sizes

# A constant with more digits, such as 0.7, would leave the sizes no room to be exact.
_LARGEST_CONSTANT = 2**12
_MOST_HELD = 64


def _as_ratio(number: Any) -> Ratio | None:
    if isinstance(number, Ratio):
        return number
    if not abs(number) <= _LARGEST_CONSTANT:
        return None
    numerator, denominator = number.as_integer_ratio()
    return Ratio(numerator, denominator, ()) if denominator <= _LARGEST_CONSTANT else None


def _combined(sizes: Sizes, operator: str, left: Any, right: Any, bits: int) -> Ratio | None:
    a, b = _as_ratio(left), _as_ratio(right)
    ratio = a and b and _floats.combine(operator, a, b, bits)
    return ratio if ratio and (operator != "Div" or sizes.holds(ratio.denominator > 0)) else None


def rounded(ratio: Ratio, is_up: bool) -> Ratio:
    top, bottom = ratio.numerator, ratio.denominator
    return Ratio(-(-top // bottom) if is_up else top // bottom, 1, ratio.held)


def _nearest(sizes: Sizes, ratio: Ratio, bits: int) -> Ratio | None:
    """A tie goes to the even integer. With one bit to spare, a rounded quotient crosses no half."""
    if ratio.roundings > 1:
        return None
    top, bottom = 2 * ratio.numerator + ratio.denominator, 2 * ratio.denominator
    is_odd_tie = top % (2 * bottom) == bottom
    return Ratio(top // bottom - sizes.where(is_odd_tie, 1, 0), 1, (*ratio.held, (ratio.numerator, bits - 1)))


def _extreme(sizes: Sizes, name: str, left: Any, right: Any, bits: int) -> Ratio | None:
    """Rounding keeps the order, so one of the two may be rounded if the other is whole."""
    a, given = (left, right) if isinstance(left, Ratio) else (right, left)
    if isinstance(given, float) and given * (1 if name == "Min" else -1) >= 2**bits:
        return Ratio(*a)  # it is exact only below that
    b = Ratio(int(given), 1, ()) if isinstance(given, float) and given.is_integer() else _as_ratio(given)
    if b is None:
        return None
    a, b = (b, a) if b.roundings else (a, b)
    if b.roundings or (a.roundings and b.denominator != 1):
        return None
    common = a.denominator if a.roundings else max(a.denominator, b.denominator)
    first = a.numerator if a.roundings else a.numerator * (common // a.denominator)
    top = (sizes.min if name == "Min" else sizes.max)(first, b.numerator * (common // b.denominator))
    return Ratio(top, common, (*a.held, *b.held, (top, bits)), a.roundings)


def _applied(sizes: Sizes, name: str, numbers: Sequence[Any], bits: int) -> Ratio | None:
    first: Ratio = numbers[0]
    match name:
        case "Floor" | "Ceil":
            return rounded(first, name == "Ceil")
        case "Round":
            return _nearest(sizes, first, bits)
        case "Neg":
            return first._replace(numerator=-first.numerator)
        case "Reciprocal":
            return _combined(sizes, "Div", 1.0, first, bits)
        case "Min" | "Max":
            return _extreme(sizes, name, first, numbers[1], bits)
        case "Add" | "Sub" | "Mul" | "Div":
            return _combined(sizes, name, first, numbers[1], bits)
    return None


def apply(sizes: Sizes, name: str, numbers: Sequence[Any], bits: int) -> Ratio | None:
    """An operator, on floats of which one at least comes from sizes. None if it is not followed."""
    ratio = _applied(sizes, name, numbers, bits)
    if ratio is None:
        return None
    held = {(str(n := sizes.simplify(number)), most): (n, most) for number, most in ratio.held}
    ratio = ratio._replace(numerator=sizes.simplify(ratio.numerator), held=tuple(held.values()))
    return None if sizes.is_too_long(ratio.numerator) or len(held) > _MOST_HELD else ratio


def truncated(sizes: Sizes, ratio: Ratio) -> Dim | None:
    """It becomes a requirement that the floats on the way are exact."""
    if not all(sizes.restrict(abs(number) <= 2**bits) for number, bits in ratio.held):
        return None
    down, up = (rounded(ratio, is_up).numerator for is_up in (False, True))
    return sizes.simplify(sizes.where(ratio.numerator >= 0, down, up))
