"""The plan for a kernel's launch. docs/plans.md describes its parts."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from ._expr import Expr


class Loops(NamedTuple):
    """See `sv_loops`."""

    vars: tuple[Expr, ...]
    sizes: tuple[Expr, ...]
    reduced: int
    indices: tuple[Expr, ...]
    old_values: tuple[Expr, ...]
    new_values: tuple[Expr, ...]


class PlacedValue(NamedTuple):
    """See `sv_placed_value`."""

    symbol: Expr
    value: Expr
    depth: int
    is_uniform: bool
    is_unsigned: bool
    multiplier: Expr | None
    shift: Expr | None


class PlacedAccess(NamedTuple):
    index: Expr  # type: ignore[assignment]
    pattern: Literal["uniform", "contiguous"] | None
    along: int
    is_aligned: bool


class VariantCode(NamedTuple):
    values: tuple[str, ...]
    accesses: tuple[str, ...]
    masks: tuple[str, ...]


class Variant(NamedTuple):
    """See `sv_variant`. `code` is None unless a language was asked for."""

    test: tuple[Expr, ...]
    bits: int
    lanes: tuple[int, ...]
    masks: tuple[Expr, ...]
    precomputed: tuple[tuple[Expr, Expr], ...]
    values: tuple[PlacedValue, ...]
    accesses: tuple[PlacedAccess, ...]
    code: VariantCode | None


class Plan(NamedTuple):
    """See `sv_plan`."""

    loops: Loops
    sizes: tuple[Expr, ...]
    variants: tuple[Variant, ...]
    precomputed: tuple[tuple[Expr, Expr], ...]
    choice: Expr


def _variant_from(parts: tuple[Any, ...]) -> Variant:
    *plain, values, accesses, code = parts
    placed = tuple(map(PlacedValue._make, values)), tuple(map(PlacedAccess._make, accesses))
    return Variant._make([*plain, *placed, code and VariantCode._make(code)])


def plan_from(parts: tuple[Any, ...]) -> Plan:
    loops, sizes, variants, precomputed, choice = parts
    return Plan(Loops._make(loops), sizes, tuple(map(_variant_from, variants)), precomputed, choice)
