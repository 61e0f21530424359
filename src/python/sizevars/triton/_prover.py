"""Writes a claim in the problem language, and puts it to the library."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from .._context import Context
from .._errors import ContradictionError, DivisionError, Error
from .._expr import Expr, Kind
from ._arguments import Arguments
from ._model import Symbols, Table

OTHER = "_other"  # ends the names of a second step
_LITTLE_FUEL = 20_000


class Statement(NamedTuple):
    keyword: Literal["check", "exclusive", "covers"]
    values: tuple[Expr, ...]
    steps: tuple[tuple[Expr | None, Expr], ...] = ()
    """Loops and masks."""
    owners: tuple[Expr, ...] = ()

    @property
    def parts(self) -> list[Expr]:
        return [*self.values, *(value for _, value in self.steps)]

    def substituted(self, values: Mapping[Expr, Expr | int]) -> Statement:
        if not values:
            return self
        steps = tuple((var, value.substitute(values)) for var, value in self.steps)
        return self._replace(values=tuple(value.substitute(values) for value in self.values), steps=steps)


class Answer(NamedTuple):
    result: Literal["proved", "refuted", "open"]
    at: Mapping[str, int] = {}
    fault: str | None = None
    place: int | None = None


def _is_tie(fact: Expr) -> bool:
    """Of two sizes of tensors, which have the same range."""
    return fact.kind == Kind.EQ and all(
        side.kind == Kind.SYMBOL and re.search(r"_size\d_*$", str(side)) for side in fact.operands
    )


def one_name_for_equal_sizes(facts: Sequence[Expr]) -> dict[Expr, Expr]:
    """So the claims on tensors of one shape have one text, and are asked once."""
    names: dict[Expr, Expr] = {}
    for fact in filter(_is_tie, facts):
        a, b = sorted((names.get(side, side) for side in fact.operands), key=str, reverse=True)
        if not a.same_as(b):
            names = {old: b if new.same_as(a) else new for old, new in names.items()} | {a: b}
    return names


class Prover:
    def __init__(self, symbols: Symbols, arguments: Arguments) -> None:
        self.symbols, self.arguments = symbols, arguments
        self._answers: dict[tuple[str, bool], Answer] = {}

    def text(self, statement: Statement, facts: Sequence[Expr], tables: Mapping[str, Table]) -> str:
        """A case of a problem file, whose last line is the claim."""
        read = [
            tables[name]
            for name in map(str, self.symbols.used_in([*statement.parts, *facts]))
            if name in tables
        ]
        loops = {var for var, _ in statement.steps if var is not None}
        used = self.symbols.used_in(
            [*facts, *statement.parts, *(e for t in read for e in (t.length, t.lo, t.hi))]
        )
        facts = [*dict.fromkeys(facts), *self.arguments.layouts_exist(set(used))]
        used |= self.symbols.used_in(facts)
        names = [str(symbol) for symbol in used if symbol not in loops and str(symbol) not in tables]
        lines = [self._declaration("size", name) for name in self.symbols.sizes if name in names]
        lines += (f"assume {fact}" for fact in facts)
        lines += (f"table {t.name} [{t.length}] in {t.lo}..{t.hi} {t.order}".rstrip() for t in read)
        lines += (self._declaration("int", name) for name in names if name not in self.symbols.sizes)
        lines += (
            f"mask {value}" if var is None else f"var {var} < {value}" for var, value in statement.steps
        )
        values = [f"({value})" for value in statement.values]
        owners = f": {', '.join(map(str, statement.owners))}" if statement.owners else ""
        claim = " < ".join(values) if statement.keyword == "covers" else ", ".join(values) + owners
        return "\n".join([*lines, f"{statement.keyword} {claim}"])

    def _declaration(self, keyword: str, name: str) -> str:
        lo, hi = self.symbols.ranges[name]
        return f"{keyword} {name} in {-(2**63) if lo is None else lo}..{'' if hi is None else hi}"

    def ask(
        self,
        statement: Statement,
        facts: Sequence[Expr],
        tables: Mapping[str, Table],
        *,
        is_brief: bool = False,
    ) -> Answer:
        """With `is_brief` the answer only adds detail to a report, and gets little work."""
        names = one_name_for_equal_sizes(facts)
        if names:
            facts = [fact.substitute(names) for fact in facts if not _is_tie(fact)]
            tables = {name: table.substituted(names) for name, table in tables.items()}
            statement = statement.substituted(names)
        key = text, _ = self.text(statement, facts, tables), is_brief
        if key not in self._answers:
            self._answers[key] = self._answer(text, statement, facts, _LITTLE_FUEL * is_brief)
        answer = self._answers[key]
        tied = {str(old): answer.at[str(new)] for old, new in names.items() if str(new) in answer.at}
        return answer._replace(at={**answer.at, **tied})

    def _answer(self, text: str, statement: Statement, facts: Sequence[Expr], fuel: int) -> Answer:
        try:
            found = Context(fuel=fuel).run(text)[-1]
        except (ContradictionError, DivisionError) as error:
            # Nothing is divided inside a loop that has no step.
            outer = statement._replace(
                keyword="check",
                values=(self.symbols.context.expr(False),),
                steps=statement.steps[:-1],
                owners=(),
            )
            if isinstance(error, DivisionError) and not (
                statement.steps and self.ask(outer, facts, {}).result == "proved"
            ):
                return Answer("open")
            if statement.keyword != "covers":
                return Answer("proved")
            return self.ask(Statement("check", (statement.values[1] <= 0,)), facts, {})._replace(
                fault="hole", place=0
            )
        except Error:
            return Answer("open")
        if found["result"] != "refuted":
            return Answer("proved" if found["result"] == "proved" else "open")
        pairs = [(*item.split(" = "),) for item in found["at"]]
        pairs += [
            (name + OTHER, value) for name, value in (item.split(" = ") for item in found.get("other", ()))
        ]
        place = int(found["place"][0]) if found.get("place") else None
        return Answer("refuted", {name: int(value) for name, value in pairs}, found.get("fault"), place)

    def completed(self, at: Mapping[str, int], facts: Sequence[Expr]) -> dict[str, int]:
        """A counterexample has only the sizes that bear on it. This gives all, or nothing if it fails."""
        context = self.symbols.context
        pins = [context.symbol(name) == value for name, value in at.items() if name in self.symbols.sizes]
        used = self.symbols.used_in([*facts, *pins])
        names = [*used, *(place for one in self.arguments.with_a_place_in(used) for place in one.places)]
        total = self.symbols.sum(names)
        answer = self.ask(Statement("check", (total != total,)), [*pins, *facts], {})
        if answer.result != "refuted":
            return {}
        least = {str(size): min(self.arguments.point[str(size)], 1) for size in self.arguments.sizes}
        return {**self.arguments.point, **least, **answer.at, **at}

    def other_arguments(self, facts: Sequence[Expr], known: Expr) -> dict[str, int] | None:
        """Where `known` is false, at sizes above 1 if it can. None if it never is, or empty if unsure."""
        if (answer := self.ask(Statement("check", (known,)), facts, {})).result != "refuted":
            return None if answer.result == "proved" else {}
        for least in (2, 1) * any(answer.at.get(str(size), 0) < 2 for size in self.arguments.sizes):
            usual = [*facts, ~known, *(size >= least for size in self.arguments.sizes)]
            if point := self.completed({}, usual):
                return point
        return self.completed(answer.at, [*facts, ~known])
