"""Follows every path of a wrapper. The library finds arguments that no run so far stands for."""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .._expr import Expr
from ._ir import Line
from ._model import Path
from ._numbers import FEW_VALUES
from ._prover import Prover

_STEPS_FOR_A_PATH = 4  # towards the limit, where a refusal or a compilation is one


_Turn = tuple[Line, frozenset[str]]  # where a guard was made, and its symbols


class _Region(NamedTuple):
    """Arguments that meet some guards of a path, and break the next."""

    facts: tuple[Expr, ...]
    guard: Expr
    turns: tuple[_Turn, ...]
    """The guards that have been broken on the way here."""
    most_turns: int


def _regions_beside(path: Path, facts: tuple[Expr, ...], turns: tuple[_Turn, ...]) -> Iterator[_Region]:
    for guard, (line, most_turns) in path.guards.items():
        if guard not in set(facts):
            yield _Region(
                facts,
                guard,
                (*turns, (line, frozenset(map(str, guard.symbols if most_turns != FEW_VALUES else ())))),
                most_turns,
            )
            facts += (guard,)


class Explorer:
    def __init__(self, prover: Prover, trace: Callable[[dict[str, int]], Path], most_paths: int) -> None:
        self._prover, self._trace, self._most_paths = prover, trace, most_paths
        self.paths = [trace(prover.arguments.point)]
        self.left: list[tuple[Line, str]] = []
        self._waiting = collections.deque(_regions_beside(self.paths[0], (), ()))

    def _is_at_the_limit(self) -> bool:
        steps = sum(1 if path.is_refused else _STEPS_FOR_A_PATH for path in self.paths)
        steps += sum(path.compilations for path in self.paths[1:])
        return steps >= _STEPS_FOR_A_PATH * self._most_paths

    def follow(self, assumed: Callable[[], Sequence[Expr]], *, is_last: bool) -> Iterator[Path]:
        """The paths with arguments that meet `assumed`. The others wait for a later call, if any."""
        postponed = []
        while self._waiting:
            facts, guard, turns, most_turns = region = self._waiting.popleft()
            point, line = self._prover.other_arguments([*assumed(), *facts], guard), turns[-1][0]
            if not point and not is_last:
                postponed.append(region)
            elif point is None:
                continue
            elif not point:
                self.left.append((line, "the other side of a test, for which no arguments were found"))
            elif turns.count(turns[-1]) >= most_turns:
                self.left.append((line, f"all but {most_turns} of the values that a number may have here"))
            elif self._is_at_the_limit():
                self.left.append((line, f"paths past the limit of {self._most_paths}"))
                self._waiting.clear()
                return
            else:
                self.paths.append(self._trace(point))
                self._waiting += _regions_beside(self.paths[-1], (*facts, ~guard), turns)
                yield self.paths[-1]
        self._waiting += postponed
