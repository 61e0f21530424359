"""The floats of a model that are constants, or exact ratios of sizes."""

from __future__ import annotations

from typing import Any

from .. import _floats
from .._floats import Ratio
from ._sizes import Dim, Sizes

# A constant with more digits, such as 0.7, would leave the sizes no room to be exact.
_LARGEST_CONSTANT = 2**12


def _as_ratio(number: Any) -> Ratio | None:
    if isinstance(number, Ratio):
        return number
    if not abs(number) <= _LARGEST_CONSTANT:
        return None
    numerator, denominator = number.as_integer_ratio()
    return Ratio(numerator, denominator, ()) if denominator <= _LARGEST_CONSTANT else None


def combine(sizes: Sizes, operator: str, left: Any, right: Any, bits: int) -> Ratio | None:
    a, b = _as_ratio(left), _as_ratio(right)
    ratio = a and b and _floats.combine(operator, a, b, bits)
    return ratio if ratio and (operator != "Div" or sizes.holds(ratio.denominator > 0)) else None


def rounded(ratio: Ratio, is_up: bool) -> Ratio:
    top, bottom = ratio.numerator, ratio.denominator
    return Ratio(-(-top // bottom) if is_up else top // bottom, 1, ratio.held)


def truncated(sizes: Sizes, ratio: Ratio) -> Dim | None:
    """It becomes a requirement that the floats on the way are exact."""
    if not all(sizes.restrict(abs(number) <= 2**bits) for number, bits in ratio.held):
        return None
    down, up = (rounded(ratio, is_up).numerator for is_up in (False, True))
    return sizes.simplify(sizes.where(ratio.numerator >= 0, down, up))
