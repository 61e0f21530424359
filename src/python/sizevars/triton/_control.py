"""Follows a kernel's branches and loops, which become the masks and the loops of its accesses."""

from __future__ import annotations

import abc
import collections
import graphlib
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._expr import Expr
from ._ir import NAME, Line, Operation
from ._model import Fit, Launch, Step, Symbols
from ._values import (
    Arithmetic,
    Block,
    Index,
    Notes,
    Term,
    Tile,
    Value,
    applied,
    mapped,
    merged,
    only_if,
)

Steps = tuple[Step, ...]


def fits_in(notes: Notes) -> tuple[Fit, ...]:
    return tuple(note for note in notes if isinstance(note, Fit))


def step_of(term: Term, var: Expr | None = None) -> Step:
    return Step(var, term.value, fits_in(term.notes))


def _blocks_in_order(region: Sequence[Operation]) -> list[list[Operation]]:
    """Each starts with its label, and follows all that branch to it."""
    blocks = [[] if region and region[0].name[0] == "^" else [Operation("^bb0", [], "", None)]]
    for operation in region:
        if operation.name[0] == "^" and blocks[-1]:
            blocks.append([])
        blocks[-1].append(operation)
    named = {block[0].name: block for block in blocks}
    order = graphlib.TopologicalSorter(dict.fromkeys(named, ()))
    for name, block in named.items():
        for successor in re.findall(r"\^\w+", block[-1].text if block[-1].name.startswith("cf.") else ""):
            order.add(successor, name)
    return [named[name] for name in order.static_order()]


def _targets_of(value: Value) -> tuple[int, ...]:
    return () if isinstance(value, Tile) else (value.base if isinstance(value, Block) else value).targets


class UnrolledEnd(Tile):
    """An operand of `tl.static_range`."""


class _Way(NamedTuple):
    """How control gets to a block or out of a region, and the values that it brings."""

    masks: Steps
    values: list[Value]


class ControlFlow(abc.ABC):
    def __init__(self, symbols: Symbols, launch: Launch, line: Line) -> None:
        self._symbols, self._context, self._launch = symbols, symbols.context, launch
        self._arithmetic = Arithmetic(symbols, False)
        self._values: dict[str, Any] = {}
        self._line, self._is_dry = line, False

    @abc.abstractmethod
    def _results(self, operation: Operation, steps: Steps) -> list[Value]:
        """Those of an operation that is no branch and no loop."""

    def _unknown(self, what: str, bits: int | None) -> Tile:
        return self._arithmetic.unknown(f"{what} at {self._line}", bits)

    def _leave_open(self, what: str) -> None:
        if not self._is_dry:
            self._launch.unmodelled.append((self._line, what))

    def _call(self, function: Operation, arguments: Sequence[Value], steps: Steps) -> list[Value]:
        outer, self._values = self._values, dict(zip(function.operands, arguments, strict=True))
        results = self._region(function.regions[0], steps)
        self._values = outer
        return results

    def _joined(self, ways: Sequence[_Way]) -> _Way:
        if len(ways) == 1:
            return ways[0]
        tests = [self._symbols.all_of(mask.value for mask in way.masks) for way in ways]
        fits = fits_in(merged(*(mask.fits for way in ways for mask in way.masks)))
        values = ways[-1].values
        for way, test in zip(ways[-2::-1], tests[-2::-1], strict=True):
            condition = Tile(lambda _, test=test: Term(test, fits))  # type: ignore[misc]
            values = [
                self._arithmetic.chosen(condition, *pair) for pair in zip(way.values, values, strict=True)
            ]
        return _Way((Step(None, self._symbols.any_of(tests), fits),), values)

    def _region(self, region: Sequence[Operation], steps: Steps, given: Sequence[Value] = ()) -> list[Value]:
        blocks = _blocks_in_order(region)
        control = {"scf.for": self._for, "scf.while": self._while, "scf.if": self._if}
        ways = collections.defaultdict(list, {"^bb0": [_Way((), list(given))]})
        for label, *operations in (block for block in blocks if block[0].name in ways):
            masks, values = self._joined(ways[label.name])
            self._values.update(zip(label.operands, values, strict=False))
            for operation in operations:
                self._line = operation.line or self._line
                if operation.name in ("cf.br", "cf.cond_br"):
                    self._branch(operation, masks, ways)
                elif operation.name in ("scf.yield", "scf.condition", "tt.return"):
                    ways["end"].append(_Way(masks, [self._values[name] for name in operation.operands]))
                else:
                    results = control.get(operation.name, self._results)(operation, (*steps, *masks))
                    self._values.update(zip(operation.results, results, strict=True))
        return self._joined(ways["end"]).values if "end" in ways else []

    def _arms(self, condition: Tile) -> list[Steps | None]:
        """The masks of the two arms; None for one that is never taken."""
        test = condition.at(())
        if not test.value.symbols:
            return [(), None] if test.value else [None, ()]
        return [(step_of(test),), (step_of(applied(operator.invert, test)),)]

    def _branch(self, operation: Operation, masks: Steps, ways: dict[str, list[_Way]]) -> None:
        arms = self._arms(self._values[operation.operands[0]]) if operation.name == "cf.cond_br" else [()]
        for arm, (label, passed) in zip(arms, re.findall(r"(\^\w+)(\([^:]*)?", operation.text), strict=True):
            if arm is not None:
                ways[label].append(_Way((*masks, *arm), [self._values[n] for n in re.findall(NAME, passed)]))

    def _if(self, operation: Operation, steps: Steps) -> list[Value]:
        condition = self._values[operation.operands[0]]
        arms = zip(operation.regions, self._arms(condition), strict=False)
        results = [self._region(region, (*steps, *arm)) for region, arm in arms if arm is not None]
        if len(results) < 2:
            return results[0] if results else []
        return [self._arithmetic.chosen(condition, *pair) for pair in zip(*results, strict=True)]

    def _counter(self) -> Tile:
        birth = self._arithmetic.tick()
        self._arithmetic.births[counter := self._symbols.number(f"step{birth}")] = birth
        return Tile.of(counter)

    def _for(self, operation: Operation, steps: Steps) -> list[Value]:
        arithmetic, line = self._arithmetic, self._line
        var, *names = operation.operands
        (first, end, stride), carried = (self._values[name] for name in names[:3]), names[3::2]
        start, counter = arithmetic.clock, self._counter()
        if not (stride.is_constant or self._symbols.is_natural(stride.at(()).value)):
            self._leave_open("a loop whose step may be negative")
        count = arithmetic.lifted(self._count_of, first, end, stride)
        position = arithmetic.lifted(
            lambda a, n, d: self._symbols.sum([a, self._symbols.product([n, d])]), first, counter, stride
        )
        inner = (*steps, step_of(count.at(()), counter.at(()).value))
        is_unrolled = any(isinstance(one, UnrolledEnd) for one in (first, end, stride))
        if operation.types.startswith("i32") and not is_unrolled:  # the step past the last is computed too
            after = arithmetic.fitting(
                arithmetic.lifted(operator.add, position, stride), 32, line, count.wide
            )
            inner += (Step(None, self._context.expr(True), fits_in(after.at(()).notes)),)

        def run(values: Sequence[Value]) -> list[Value]:
            self._values.update(
                {var: Tile(position.at, count.wide, is_constant=is_unrolled)},
                **dict(zip(carried, values, strict=True)),
            )
            return self._region(operation.regions[0], inner)

        after_steps = self._closed_forms([self._values[name] for name in names[4::2]], run, start)
        run(after_steps(counter))
        return after_steps(
            arithmetic.lifted(lambda n: n if self._symbols.is_natural(n) else self._context.max(n, 0), count)
        )

    def _count_of(self, first: Expr, end: Expr, stride: Expr) -> Expr:
        length = end if first.same_as(0) else end - first
        if stride.same_as(1):
            return length
        return (length + stride - 1) // stride if self._symbols.is_natural(stride) else -(-length // stride)

    def _while(self, operation: Operation, steps: Steps) -> list[Value]:
        """A step runs only if its test passes. That the tests before it passed too is left unknown."""
        names, (before, body) = operation.operands, operation.regions
        start, counter, what = self._arithmetic.clock, self._counter(), f"the `while` at {self._line}"
        goes_on = self._arithmetic.unknown(what, 1).at(())
        inner = (*steps, Step(counter.at(()).value, self._context.expr(2**62)), step_of(goes_on))
        passed: list[Value] = []

        def run(values: Sequence[Value]) -> list[Value]:
            self._values.update(zip(names[::2], values, strict=True))
            test, *passed[:] = self._region(before, inner)
            assert isinstance(test, Tile)
            return self._region(body, (*inner, step_of(test.at(()))), passed)

        run(self._closed_forms([self._values[name] for name in names[1::2]], run, start)(counter))
        return [mapped(lambda tile: self._like(tile, what), value) for value in passed]

    def _like(self, tile: Tile, what: str) -> Tile:
        """Any value of the same sort."""
        flag, number = (self._arithmetic.unknown(what, bits) for bits in (1, 64))
        return Tile(lambda index: (flag if tile.at(index).value.is_condition else number).at(index))

    def _closed_forms(
        self, firsts: Sequence[Value], run: Callable[[Sequence[Value]], list[Value]], start: int
    ) -> Callable[[Tile], list[Value]]:
        """The carried values after so many steps. A dry run shows which grow by a fixed amount."""
        what = f"a value that the loop at {self._line} carries"
        holes = [mapped(lambda t: Tile(self._like(t, what).at, t.wide), first) for first in firsts]
        was_dry, self._is_dry = self._is_dry, True
        nexts = run(holes) if firsts else []
        self._is_dry = was_dry
        if any(_targets_of(old) != _targets_of(new) for old, new in zip(firsts, nexts, strict=True)):
            self._leave_open("a pointer that a loop moves to another tensor")

        def is_fixed(value: Expr) -> bool:
            return all(self._arithmetic.births.get(symbol, 0) <= start for symbol in value.symbols)

        def closed(count: Tile, first: Tile, hole: Tile, following: Tile) -> Tile:
            unknown = self._like(first, what)

            def at(index: Index) -> Term:
                old, new = hole.at(index).value, following.at(index)
                if old.is_condition or not is_fixed(growth := self._context.simplify(new.value - old)):
                    return unknown.at(index)
                if growth.same_as(0):
                    return first.at(index)
                now = applied(lambda a, n: a + n * growth, first.at(index), count.at(()))
                return Term(
                    now.value, merged(now.notes, notes_of_step(new.notes, old, now.value - growth, count))
                )

            return Tile(at, (*first.wide, *following.wide))

        def notes_of_step(notes: Notes, hole: Expr, value: Expr, count: Tile) -> Notes:
            """Those of the step before, if there is one."""
            fits = (n.substituted({hole: value}) if isinstance(n, Fit) else n for n in notes)
            return only_if(count.at(()).value > 0, tuple(fits))

        rows = list(zip(firsts, holes, nexts, strict=True))
        return lambda count: [mapped(lambda *tiles: closed(count, *tiles), *row) for row in rows]
