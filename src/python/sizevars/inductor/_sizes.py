"""A context for one set of sizes, and the facts that each of its answers rests on."""

from __future__ import annotations

import bisect
import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from torch.utils._sympy.symbol import SymT, symbol_is_type
from torch.utils._sympy.value_ranges import ValueRanges

from .._errors import Error
from ..sympy import Node, sign_range
from ._lifetimes import Range, natural_range
from ._reader import Reader, symbols_of
from ._report import REPORT

_Answer = TypeVar("_Answer")


class Limit(NamedTuple):
    """One end of a size's range. As a SymPy relation, `n >= 1` would be True."""

    symbol: Node
    value: Node
    is_upper: bool


Fact = Limit | Node


def in_order(symbols: Iterable[Node]) -> list[Node]:
    """Answers depend on the order of declarations, and the order of a set on the hash seed."""
    return sorted(symbols, key=lambda symbol: symbol.name)


def ends_of(symbol: Node, known: Range) -> tuple[int | None, int | None]:
    """As in PyTorch, a known range overrules the symbol's sign. An end that is not an integer is open."""
    if known is None:
        return sign_range(symbol)
    lo, hi = (int(end) if end.is_Integer else None for end in (known.lower, known.upper))
    return lo, hi


def declare_in_range(reader: Reader, symbol: Node, kind: str, known: Range) -> None:
    lo, hi = ends_of(symbol, known)
    reader.declare(symbol, "integer" if lo is None or lo < 0 else kind, lo=lo, hi=hi)


def assume_if_possible(reader: Reader, fact: Node) -> bool:
    """To leave a fact out is always sound."""
    with contextlib.suppress(Error):
        reader.context.assume(reader.read_fact(fact))
        return True
    return False


def range_under(symbol: Node, facts: Iterable[Fact]) -> Range:
    ends = [natural_range(symbol).lower, natural_range(symbol).upper]
    for fact in facts:
        if isinstance(fact, Limit) and fact.symbol == symbol:
            ends[fact.is_upper] = fact.value
    return ValueRanges(*ends)


def _is_size(symbol: Node) -> bool:
    return bool(symbol_is_type(symbol, (SymT.SIZE, SymT.UNBACKED_INT)))


class Sizes:
    def __init__(self, ranges: Mapping[Node, Range], facts: Iterable[Node] = ()) -> None:
        self.ranges = ranges
        self.facts: list[Fact] = list(self._limits())
        self.query_count = 0
        self._answers: dict[Hashable, Any] = {}
        self._weaker: dict[tuple[Fact, ...], Sizes] = {}
        self._reader = Reader(REPORT.new_context())
        for symbol in in_order(ranges):
            declare_in_range(self._reader, symbol, "size", ranges[symbol])
        self.assume(facts)

    def _limits(self) -> Iterator[Limit]:
        for symbol in in_order(filter(_is_size, self.ranges)):
            known, natural = self.ranges[symbol], natural_range(symbol)
            if known is not None and known.lower.is_Integer and known.lower != natural.lower:
                yield Limit(symbol, known.lower, is_upper=False)
            if known is not None and known.upper.is_Integer:
                yield Limit(symbol, known.upper, is_upper=True)

    def assume(self, facts: Iterable[Node]) -> None:
        """Takes those that have no other symbols than ours."""
        for fact in facts:
            if self.ranges.keys() >= symbols_of(fact) and assume_if_possible(self._reader, fact):
                self.facts.append(fact)
                self._answers.clear()

    def answer(self, key: Hashable, ask: Callable[[Reader], _Answer]) -> _Answer:
        """Runs `ask` in a scope of its own, unless `key` has its answer already."""
        if key not in self._answers:
            self.query_count += 1
            with self._reader.context.scope(rollback=True):
                self._answers[key] = ask(self._reader.for_inner_scope())
        answer: _Answer = self._answers[key]
        return answer

    def _with_only(self, chosen: set[Fact]) -> Sizes:
        facts = tuple(fact for fact in self.facts if fact in chosen)
        if facts not in self._weaker:
            ranges = {s: range_under(s, facts) if _is_size(s) else known for s, known in self.ranges.items()}
            self._weaker[facts] = Sizes(ranges, (fact for fact in facts if not isinstance(fact, Limit)))
        return self._weaker[facts]

    def facts_needed(self, key: Hashable, ask: Callable[[Reader], object], granted: set[Fact]) -> list[Fact]:
        """A few facts that give the same answer together with those that are granted.

        The shortest prefix of the facts that suffices ends with one that is needed, and so on backwards.
        """
        expected, needed = self.answer(key, ask), list[Fact]()

        def suffice(more: Sequence[Fact]) -> bool:
            with contextlib.suppress(Error):
                return self._with_only({*granted, *needed, *more}).answer(key, ask) == expected
            return False

        rest = [fact for fact in self.facts if fact not in granted]
        while rest and not suffice(()):
            last = bisect.bisect_left(range(1, len(rest)), True, key=lambda count: suffice(rest[:count]))
            needed.insert(0, rest[last])
            del rest[last:]
        if needed:
            self._weaker.clear()
        return needed
