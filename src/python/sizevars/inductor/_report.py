"""What the adapter tells of its work: counts, reasons for falling back, and the queries themselves."""

from __future__ import annotations

import collections
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._context import Context
from .._expr import Expr, Operand

_QUOTED = re.compile(r"`[^`]*[^\w`][^`]*`|`[a-z_]+\d+`")


class Report:
    def __init__(self) -> None:
        self.answered = 0
        self.reasons: collections.Counter[str] = collections.Counter()
        self.recompilations: collections.deque[str] = collections.deque(maxlen=1000)
        self.dump: Path | None = None

    def start(self, dump: Path | None) -> None:
        self.__init__()  # type: ignore[misc]
        self.dump = dump
        if dump:
            dump.touch()

    def note_fallback(self, function: str, error: BaseException) -> None:
        """Expressions are left out, so that alike reasons are counted together."""
        self.reasons[f"{function}: {_QUOTED.sub('`...`', str(error))}"] += 1

    def new_context(self) -> Context:
        """With a width, an answer has no value on the way above its query's. That suits 64 bits too."""
        return _Recorder(self.dump) if self.dump else Context(width=32)


def _range_text(lo: int | None, hi: int | None) -> str:
    return "" if lo is None and hi is None else f" in {'' if lo is None else lo}..{'' if hi is None else hi}"


class _Recorder(Context):
    """Adds each query to a problem file, as a case of its own with all that is in scope."""

    __slots__ = ("_path", "_scopes")

    def __new__(cls, _: Path) -> Any:
        return super().__new__(cls, width=32)

    def __init__(self, path: Path) -> None:
        self._path, self._scopes = path.absolute(), [["case query", "width 32"]]

    def _stated(self, statement: str, result: Any) -> Any:
        self._scopes[-1].append(statement)
        return result

    def _asked(self, keyword: str, ask: Callable[[Operand], Any], query: Operand) -> Any:
        """The query is written first, so that the file has it even if the process dies of it."""
        lines = [line for scope in self._scopes for line in scope]
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n".join([*lines, f"{keyword} {query}\n\n"]))
        return ask(query)

    def size(self, name: str, hint: int | None = None, *, lo: int | None = 0, hi: int | None = None) -> Any:
        return self._stated(f"size {name}{_range_text(lo, hi)}", super().size(name, hint, lo=lo, hi=hi))

    def integer(self, name: str, *, lo: int | None = None, hi: int | None = None) -> Any:
        return self._stated(f"int {name}{_range_text(lo, hi)}", super().integer(name, lo=lo, hi=hi))

    def var(self, name: str, extent: Operand) -> Any:
        return self._stated(f"var {name} < {extent}", super().var(name, extent))

    def assume(self, condition: Operand, /) -> None:
        super().assume(condition)
        self._stated(f"assume {condition}", None)

    def push(self) -> None:
        super().push()
        self._scopes.append([])

    def pop(self) -> None:
        super().pop()
        self._scopes.pop()

    def rollback(self) -> None:
        super().rollback()
        self._scopes.pop()

    def simplify(self, expr: Operand, /) -> Expr:
        answer: Expr = self._asked("simplify", super().simplify, expr)
        return answer

    def prove(self, condition: Operand, /) -> Any:
        return self._asked("prove", super().prove, condition)

    def bounds(self, expr: Operand, /) -> Any:
        return self._asked("bounds", super().bounds, expr)


REPORT = Report()
