"""Brings what a model requires of its inputs into lowest terms."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from .._context import Context
from .._expr import Expr, Kind
from ._sizes import Requirement

_LONGEST_PERIOD = 2**20


def _period(expr: Expr) -> int:
    """A multiple of the period of its quotients and remainders by constants."""
    inner = math.lcm(*map(_period, expr.operands))
    if expr.kind in (Kind.FLOORDIV, Kind.MOD) and expr.operands[1].kind == Kind.INT:
        return inner * abs(int(expr.operands[1]))
    return inner


def _is_total(expr: Expr) -> bool:
    """A condition that divides by a size implies that it is not 0, but cannot stand in for the test of
    that."""
    may_fail = expr.kind in (Kind.FLOORDIV, Kind.MOD) and expr.operands[1].kind != Kind.INT
    return not may_fail and all(map(_is_total, expr.operands))


def _prime_factors(number: int) -> Iterator[int]:
    prime = 2
    while prime * prime <= min(number, _LONGEST_PERIOD):
        while number % prime == 0:
            yield prime
            number //= prime
        prime += 1
    yield number


class _Reducer:
    """Has a context of its own, in which no requirement is a fact."""

    def __init__(self, names: Iterable[str], facts: Iterable[Expr]) -> None:
        self.context = Context()
        for name in names:
            self.context.size(name)
        for fact in facts:
            self.context.assume(str(fact))

    def follows(self, condition: Expr, given: Iterable[Requirement]) -> bool:
        with self.context.scope():
            for one in given:
                self.context.assume(one.condition)
            return self.context.prove(condition) is True

    def hull(self, size: Expr, given: Sequence[Requirement]) -> list[Expr]:
        """The multiple and the two ends that the requirements imply."""
        context = self.context
        period = math.lcm(*(_period(one.condition) for one in given if str(size) in _names(one)))
        with context.scope():
            for one in given:
                context.assume(one.condition)
            (least, most), example = context.bounds(size), (context.example(size >= 0) or {}).get(str(size))
            step = 1
            for factor in _prime_factors(period) if example is not None else ():
                step *= (
                    factor if context.prove(size % (step * factor) == (example or 0) % (step * factor)) else 1
                )
        if least == most:
            return [context.build(Kind.EQ, [size, least or 0])]
        ends = [size >= (least or 0), *([] if most is None else [size <= most])]
        return [context.build(Kind.EQ, [size % step, (example or 0) % step]), *ends]

    def first_to_need(self, condition: Expr, given: Sequence[Requirement]) -> str:
        with self.context.scope():
            for one in given:
                self.context.assume(one.condition)
                if self.context.prove(condition):
                    return one.node
        return given[-1].node

    def plain(self, one: Requirement, given: Iterable[Requirement]) -> Requirement:
        with self.context.scope():
            for other in given:
                if other.condition.kind != Kind.EQ or other.condition.operands[0].kind == Kind.MOD:
                    self.context.assume(other.condition)
            return one._replace(condition=self.context.simplify(one.condition))


def _names(one: Requirement) -> set[str]:
    return set(map(str, one.condition.symbols))


def _parts(one: Requirement) -> Iterator[Requirement]:
    parts = one.condition.operands if one.condition.kind == Kind.AND else [one.condition]
    return (Requirement(part, one.node) for part in parts)


def in_lowest_terms(
    found: Sequence[Requirement], names: Sequence[str], facts: Sequence[Expr]
) -> list[Requirement]:
    """The same conditions: the multiple and the ends of each size, and then what those leave unsaid."""
    reducer = _Reducer(names, facts)
    context = reducer.context
    given = [
        part for one in found for part in _parts(one._replace(condition=context.parse(str(one.condition))))
    ]
    used = set().union(*map(_names, given))
    hulls: list[Requirement] = []
    for name in filter(used.__contains__, names):
        for condition in reducer.hull(context.symbol(name), given):
            if not reducer.follows(condition, hulls):
                hulls.append(Requirement(condition, reducer.first_to_need(condition, given)))
    rest = [reducer.plain(one, hulls) for one in given if not reducer.follows(one.condition, hulls)]
    for position in reversed(range(len(rest))):
        later = [one for one in rest[position + 1 :] if _is_total(one.condition)]
        if reducer.follows(rest[position].condition, [*hulls, *rest[:position], *later]):
            del rest[position]
    return hulls + rest
