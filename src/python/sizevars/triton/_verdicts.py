"""Settles the claims of all paths, and tells a fault from a missing `assert`."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

from .._expr import Expr
from ._claims import Claim, claims_of, facts_of
from ._ir import Line
from ._model import Path
from ._prover import Answer, Prover
from ._report import Finding, MissingAssert, Open, Rank, place_of
from ._witness import Doubt, Witness, Witnesses

_CLAIMED = {
    "out of bounds": "the {0.kind} is inside `{0.pointer.name}`",
    "race": "the {0.kind} of `{0.pointer.name}` has no race",
    "unwritten": "all that is read here has been written",
    "overflow": "nothing wraps on the way to the {0.kind} of `{0.pointer.name}`",
}


class _Tie(NamedTuple):
    """Something that holds in the example, and that a wrapper might take for granted."""

    condition: Expr
    text: str


class _Case(NamedTuple):
    claim: Claim
    path: Path
    facts: list[Expr]


class Verdicts:
    def __init__(
        self, prover: Prover, function: Callable[..., Any], example: Path, most_elements: int | None
    ) -> None:
        self._prover, self._symbols, self._arguments = prover, prover.symbols, prover.arguments
        self._witnesses, self._most_elements = Witnesses(prover, function), most_elements
        self._findings: dict[object, Finding] = {}  # by their cause
        self._refuted: set[object] = set()
        self.asserted: list[Expr] = []
        self._ties = list(self._ties_of_the_example(example.constant_sizes))
        self._left_open: set[object] = set()
        self.missing_asserts: list[MissingAssert] = []
        self.open: dict[Open, None] = {}
        self.accesses: dict[object, bool] = {}  # whether each is settled
        self.problems: list[str] = []

    def leave_open(self, line: Line, reason: str) -> None:
        self.open[Open(*line, reason)] = None

    @property
    def findings(self) -> list[Finding]:
        return sorted(self._findings.values(), key=lambda finding: get_args(Rank).index(finding.rank))

    @property
    def usual(self) -> list[Expr]:
        """What the example suggests of all calls: its ties, and that no tensor is empty."""
        sizes = (size for size in self._arguments.sizes if self._arguments.point[str(size)])
        return [*self._fewest(self._ties), *(size >= 1 for size in sizes)]

    def _fewest(self, ties: Sequence[_Tie]) -> list[Expr]:
        """Of the equations on one size, the first is enough."""
        firsts = {(tie.condition.kind, tie.condition.operands[0]): tie.condition for tie in reversed(ties)}
        return list(firsts.values())[::-1]

    def settle(self, paths: Sequence[Path]) -> None:
        groups: dict[object, list[_Case]] = {}
        for path in paths:
            limits = self._limits_of(path)
            known: dict[object, list[Expr]] = {}
            for claim in claims_of(self._symbols, path):
                if (launches := (claim.launch, *claim.writers)) not in known:
                    known[launches] = [*facts_of(self._symbols, path, launches), *limits]
                tables = [
                    path.tables.get(str(symbol)) for symbol in self._symbols.used_in(claim.statement.parts)
                ]
                key = claim.kind, claim.statement, self._site_of(claim), *filter(None, tables)
                groups.setdefault(key, []).append(_Case(claim, path, known[launches]))
        for kind in ("out of bounds", "race", "unwritten", "overflow"):
            for cases in (cases for cases in groups.values() if cases[0].claim.kind == kind):
                self._settle_group(cases)

    def _limits_of(self, path: Path) -> list[Expr]:
        lengths = dict.fromkeys(storage.length for storage in path.storages if storage.length.symbols)
        sizes = [*lengths, *self._arguments.sizes]
        return [] if self._most_elements is None else [size <= self._most_elements for size in sizes]

    def _ties_of_the_example(self, constants: set[int]) -> Iterator[_Tie]:
        """The likelier come first: sizes at the same place of their shapes."""
        point, labels = self._arguments.point, self._symbols.sizes
        places = {
            s: (k, k - len(one.sizes), one) for one in self._arguments.inputs for k, s in enumerate(one.sizes)
        }
        numbers = [*places, *self._arguments.integers]

        def unlikeness(pair: tuple[Expr, Expr]) -> tuple[bool, bool]:
            a, b = (places.get(number, (None, None, number)) for number in pair)
            return a[2] is b[2], a[0] != b[0] and a[1] != b[1]

        pairs = [(a, b) for a, b in itertools.combinations(numbers, 2) if point[str(a)] == point[str(b)]]
        yield from (
            _Tie(b == a, f"{labels[str(b)]} == {labels[str(a)]}") for a, b in sorted(pairs, key=unlikeness)
        )
        yield from (
            _Tie(n == point[str(n)], f"{labels[str(n)]} == {point[str(n)]}")
            for n in numbers
            if point[str(n)] in constants - {1}
        )
        yield from (
            _Tie(n >= 0, f"{labels[str(n)]} >= 0") for n in self._arguments.integers if point[str(n)] >= 0
        )

    def _site_of(self, claim: Claim) -> tuple[object, ...]:
        pointer = claim.access.pointer
        return (
            claim.kind,
            claim.access.line,
            claim.access.kind,
            pointer.storage if claim.use else pointer.name,
        )

    def _in_each_layout(self, case: _Case) -> Iterator[_Case]:
        for layout in self._arguments.layouts(set(self._symbols.used_in(case.claim.statement.parts))):
            claim = case.claim._replace(statement=case.claim.statement.substituted(layout))
            yield _Case(claim, case.path, [*(place == k for place, k in layout.items()), *case.facts])

    def _ask(self, case: _Case, more: Iterable[Expr] = (), *, is_brief: bool = False) -> Answer:
        facts = [*self.asserted, *more, *case.facts]
        return self._prover.ask(case.claim.statement, facts, case.path.tables, is_brief=is_brief)

    def _settle_group(self, cases: Sequence[_Case]) -> None:
        """Paths that differ in other things have the same claim. It is asked once, under what they share."""
        claim, path, first = cases[0]
        site, others = self._site_of(claim), [set(case.facts) for case in cases[1:]]
        shared = _Case(claim, path, [fact for fact in first if all(fact in facts for facts in others)])
        for common, *own in zip(*map(self._in_each_layout, (shared, *cases)), strict=True):
            if site in self._refuted or site in self._left_open:
                break
            if claim.kind == "overflow" and self._cause_of_overflow(claim) in self._findings:
                if (answer := self._ask(own[0], self.usual, is_brief=True)).result == "refuted":
                    self._add_finding(Witness(own[0].claim, path, own[0].facts, answer))
                break
            is_proved = self._ask(common).result == "proved"
            for case in [common] if is_proved else own:
                if not (is_proved or self._is_settled(case)):
                    self._left_open.add(site)
                self._write_down(case)
                if site in self._refuted or site in self._left_open:
                    break
        if claim.kind == "out of bounds":
            self.accesses[site] = site not in self._left_open

    def _write_down(self, case: _Case) -> None:
        label = f"{case.claim.kind} at {case.claim.access.line}".replace("#", "").replace("\n", " ")
        self.problems.append(
            f"case {label}\n{self._prover.text(case.claim.statement, case.facts, case.path.tables)}\n"
        )

    def _is_settled(self, case: _Case) -> bool:
        claim = case.claim
        if self._ask(case).result == "proved":
            return True
        reason = "no proof and no counterexample was found"
        for facts in (self.usual, self._fewest(self._ties)):
            if (found := self._ask(case, facts)).result == "refuted":
                witness = Witness(claim, case.path, [*self.asserted, *facts, *case.facts], found)
                if (doubt := self._add_finding(witness)) is None:
                    return True
                reason = doubt.reason
            if found.result != "proved":
                break
        else:
            if self._add_missing_asserts(case, self._ties):
                return True
            reason = "it is proved only where the sizes are equal that are so in the example"
        self.leave_open(claim.access.line, f"whether {_CLAIMED[claim.kind].format(claim.access)}: {reason}")
        return False

    def _add_missing_asserts(self, case: _Case, ties: Sequence[_Tie]) -> bool:
        """Adds a tie that each counterexample breaks, and then drops those that the others make needless."""
        needed, own = list[_Tie](), self._symbols.used_in(case.claim.statement.parts)
        while (answer := self._ask(case, (tie.condition for tie in needed))).result != "proved":
            rest = [tie for tie in ties if all(tie is not other for other in needed)]
            known = [tie for tie in rest if all(str(symbol) in answer.at for symbol in tie.condition.symbols)]
            broken = [
                tie
                for tie in known
                if not tie.condition.evaluate({s: answer.at[str(s)] for s in tie.condition.symbols})
            ]
            if not (choices := broken or rest):
                return False
            needed.append(
                min(choices, key=lambda tie: not all(symbol in own for symbol in tie.condition.symbols))
            )
        for tie in needed[::-1]:
            fewer = [other for other in needed if other is not tie]
            needed = (
                fewer if self._ask(case, (other.condition for other in fewer)).result == "proved" else needed
            )
        unbroken = self._ask(case).result != "refuted"
        if unbroken and not any(self._is_broken_without(case, tie, ties) for tie in needed):
            return False
        self.asserted += (tie.condition for tie in needed)
        self.missing_asserts += (
            MissingAssert(tie.text, case.claim.kind, *case.claim.access.line) for tie in needed
        )
        return True

    def _is_broken_without(self, case: _Case, tie: _Tie, ties: Sequence[_Tie]) -> bool:
        """Whether it is refuted where that tie's size alone differs from the example."""
        size = tie.condition.operands[0]
        others = [one for one in ties if not any(size.same_as(side) for side in one.condition.operands)]
        return self._ask(case, [~tie.condition, *self._fewest(others)]).result == "refuted"

    def _cause_of_overflow(self, claim: Claim) -> object:
        return claim.launch and claim.launch.kernel

    def _add_finding(self, witness: Witness) -> Doubt | None:
        """One kernel's overflows have one cause, and so have its faults at the same smallest arguments."""
        claim = witness.claim
        outside = [cause for cause, found in self._findings.items() if found.kind == "out of bounds"]
        reads = any(
            str(symbol) in witness.path.tables for symbol in self._symbols.used_in(claim.statement.parts)
        )
        if outside and (witness.answer.fault == "outside" or (witness.answer.fault == "undefined" and reads)):
            first = self._findings[outside[-1]]  # it follows from that access
            self._add_line(
                outside[-1], claim.access.line if claim.launch else Line(first.file, first.line), claim
            )
            return None
        cause = self._cause_of_overflow(claim)
        if claim.kind != "overflow" or cause not in self._findings:
            finding = self._witnesses.finding(witness)
            if isinstance(finding, Doubt):
                return finding
            cause = (
                cause if claim.kind == "overflow" else (claim.kind, finding.kernel, str(finding.arguments))
            )
            line = Line(finding.file, finding.line)
            self._findings.setdefault(cause, finding)
        else:
            line = self._witnesses.line_of(claim, witness.answer.at)
        self._add_line(cause, line, claim)
        return None

    def _add_line(self, cause: object, line: Line, claim: Claim) -> None:
        first = self._findings[cause]
        if line != (first.file, first.line):
            place = f"line {line.number}" if line.file == first.file else place_of(*line)
            self._findings[cause] = dataclasses.replace(
                first, also=tuple(dict.fromkeys([*first.also, place]))
            )
        self._refuted.add(self._site_of(claim))
