"""Floats that come from sizes, as in `ceil(height / 4)`, for as long as they are exact."""

from __future__ import annotations

from typing import Any, NamedTuple

from ._sizes import Dim, Sizes

_LARGEST_CONSTANT = 2**12


class Ratio(NamedTuple):
    """Until it is rounded, its denominator is a power of two. After that it serves only for a whole number: a
    quotient of two integers that a float holds has the floor and the ceiling of the exact one."""

    numerator: Dim
    denominator: Dim
    held: tuple[tuple[Dim, int], ...]
    """Integers that must fit in so many bits for it to be exact."""
    roundings: int = 0


def _as_ratio(number: Any) -> Ratio | None:
    if isinstance(number, Ratio):
        return None if number.roundings else number
    if not abs(number) <= _LARGEST_CONSTANT:
        return None
    numerator, denominator = number.as_integer_ratio()
    return Ratio(numerator, denominator, ()) if denominator <= _LARGEST_CONSTANT else None


def _shifted(quotient: Ratio, whole: Any, sign: int) -> Ratio | None:
    """With two bits to spare, a second rounding still crosses no integer."""
    shift = _as_ratio(whole)
    if shift is None or not (isinstance(shift.denominator, int) and shift.denominator == 1):
        return None
    numerator = quotient.numerator + sign * shift.numerator * quotient.denominator
    bits = min(bits for _, bits in quotient.held) - 2
    held = (*quotient.held, *shift.held, (quotient.numerator, bits), (numerator, bits))
    return Ratio(numerator, quotient.denominator, held, 2)


def combine(sizes: Sizes, operator: str, left: Any, right: Any, bits: int) -> Ratio | None:
    if operator in ("Add", "Sub") and isinstance(left, Ratio) and left.roundings == 1:
        return _shifted(left, right, 1 if operator == "Add" else -1)
    a, b = _as_ratio(left), _as_ratio(right)
    if a is None or b is None:
        return None
    across, back = a.numerator * b.denominator, b.numerator * a.denominator
    if operator == "Div":
        held = (*a.held, *b.held, (across, bits), (back, bits))
        is_exact = isinstance(back, int) and back.bit_count() == 1
        return Ratio(across, back, held, 0 if is_exact else 1) if sizes.holds(back > 0) else None
    numerator = {"Add": across + back, "Sub": across - back, "Mul": a.numerator * b.numerator}[operator]
    common = a.denominator * b.denominator
    return Ratio(numerator, common, (*a.held, *b.held, (numerator, bits)))


def rounded(ratio: Ratio, is_up: bool) -> Ratio:
    top, bottom = ratio.numerator, ratio.denominator
    return Ratio(-(-top // bottom) if is_up else top // bottom, 1, ratio.held)


def truncated(sizes: Sizes, ratio: Ratio) -> Dim | None:
    """It becomes a requirement that the floats on the way are exact."""
    if not all(sizes.restrict(abs(number) <= 2**bits) for number, bits in ratio.held):
        return None
    down, up = (rounded(ratio, is_up).numerator for is_up in (False, True))
    return sizes.simplify(sizes.where(ratio.numerator >= 0, down, up))
