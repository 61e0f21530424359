"""Floats that come from sizes, as in `ceil(height / 4)`, for as long as they are exact."""

from __future__ import annotations

from typing import Any, NamedTuple


class Ratio(NamedTuple):
    """Until it is rounded, its denominator is a power of two. After that it serves only for a whole number: a
    quotient of two integers that a float holds is further from the next integer than its rounding error, so
    it has the floor and the ceiling of the exact one. The parts are ints or expressions."""

    numerator: Any
    denominator: Any
    held: tuple[tuple[Any, int], ...]
    """Integers whose magnitude must be at most two to that power for it to be exact."""
    roundings: int = 0


def of_integer(number: Any, bits: int) -> Ratio:
    """`bits` is the length of the float's significand."""
    return Ratio(number, 1, ((number, bits),))


def _shifted(quotient: Ratio, shift: Ratio, sign: int) -> Ratio | None:
    """With two bits to spare, a second rounding still crosses no integer."""
    if shift.roundings or shift.denominator != 1:
        return None
    numerator = quotient.numerator + sign * shift.numerator * quotient.denominator
    bits = min(bits for _, bits in quotient.held) - 2
    held = (*quotient.held, *shift.held, (quotient.numerator, bits), (numerator, bits))
    return Ratio(numerator, quotient.denominator, held, 2)


def combine(operator: str, a: Ratio, b: Ratio, bits: int) -> Ratio | None:
    """`operator` is Add, Sub, Mul or Div. A quotient's denominator may be of either sign, or 0."""
    sign = -1 if operator == "Sub" else 1
    if operator in ("Add", "Sub") and a.roundings == 1:
        return _shifted(a, b, sign)
    if a.roundings or b.roundings:
        return None
    if operator == "Div":
        across, back = a.numerator * b.denominator, b.numerator * a.denominator
        is_exact = isinstance(back, int) and back > 0 and back.bit_count() == 1
        return Ratio(across, back, (*a.held, *b.held, (across, bits), (back, bits)), 0 if is_exact else 1)
    if operator == "Mul":
        numerator, common = a.numerator * b.numerator, a.denominator * b.denominator
    else:
        common = max(a.denominator, b.denominator)
        numerator = a.numerator * (common // a.denominator) + b.numerator * (sign * common // b.denominator)
    # A larger denominator could leave the range of the exponent.
    return Ratio(numerator, common, (*a.held, *b.held, (numerator, bits))) if common <= 4**bits else None
