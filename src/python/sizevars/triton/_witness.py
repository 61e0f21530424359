"""Turns a refuted claim into a finding: the smallest arguments, their rank, and a run that confirms it."""

from __future__ import annotations

import dataclasses
import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from .._errors import Error, LimitError
from .._expr import Expr, Kind
from ._arguments import Input
from ._claims import Claim
from ._ir import Line
from ._model import PROGRAMS, Fit, Path, Pointer, Use
from ._monitor import faults_in
from ._process import in_a_fork
from ._prover import OTHER, Answer, Prover, one_name_for_equal_sizes
from ._report import Finding, Rank
from ._wraps import Overflow, is_seen

HUGE_BYTES = 2**28
_MOST_ELEMENTS_RUN, _SECONDS_FOR_A_RUN, _HALVINGS = 2**22, 10, 6


class Witness(NamedTuple):
    claim: Claim
    path: Path
    facts: list[Expr]
    """They fix the layouts that the statement has."""
    answer: Answer


class Doubt(NamedTuple):
    """A counterexample that may not be real."""

    reason: str


class Witnesses:
    def __init__(self, prover: Prover, function: Callable[..., Any]) -> None:
        self._prover, self._function = prover, function
        self._symbols, self._arguments = prover.symbols, prover.arguments
        self._is_too_slow = False

    def _ask(self, witness: Witness, *facts: Expr) -> Answer:
        return self._prover.ask(
            witness.claim.statement, [*witness.facts, *facts], witness.path.tables, is_brief=True
        )

    def _value(self, expr: Expr, at: Mapping[str, int]) -> int | None:
        """A table's entries are in the point under their own text."""
        if expr.kind == Kind.LOOKUP:
            return at.get(f"{expr.operands[0]}[{self._value(expr.operands[1], at)}]")
        reads = {part: self._value(part, at) or 0 for part in _reads_in(expr)}
        expr = expr.substitute(reads) if reads else expr
        try:
            return expr.evaluate({symbol: at.get(str(symbol), 0) for symbol in expr.symbols})
        except Error:
            return None

    def _within(self, witness: Witness, *facts: Expr) -> Witness | None:
        """The same fault, where the facts hold."""
        answer = self._ask(witness, *facts)
        is_same = answer.result == "refuted" and answer.fault == witness.answer.fault
        return witness._replace(answer=answer) if is_same else None

    def _smallest(self, witness: Witness) -> Witness:
        """The fewer sizes are free, the easier a claim is. So those that may be 1 are fixed there."""
        at, tied = witness.answer.at, one_name_for_equal_sizes(witness.facts)
        sizes = [
            n for n in (*self._arguments.sizes, *self._arguments.integers) if str(n) in at and n not in tied
        ]
        counts = [[size for size in one.sizes if str(size) in at] for one in self._arguments.inputs]
        numbers = [abs(number) for number in self._arguments.integers if str(number) in at]
        parts = list(dict.fromkeys([*map(self._symbols.product, filter(None, counts)), *numbers]))
        witness = self._with_each_least(self._with_fewest_elements(witness, parts), sizes)
        if self._most_of(parts, witness) > _MOST_ELEMENTS_RUN:
            ones: list[Expr] = []
            for size in sorted(sizes, key=lambda size: witness.answer.at.get(str(size), 0)):
                limits = (part <= self._most_of(parts, witness) for part in parts)
                if smaller := self._within(witness, size == 1, *ones, *limits):
                    witness, ones = smaller, [*ones, size == 1]
            witness = self._with_each_least(self._with_fewest_elements(witness, parts, *ones), sizes)
        return witness

    def _most_of(self, parts: Sequence[Expr], witness: Witness) -> int:
        return max((self._value(part, witness.answer.at) or 0 for part in parts), default=0)

    def _with_fewest_elements(self, witness: Witness, parts: Sequence[Expr], *pins: Expr) -> Witness:
        """Searches by halves for the least limit on all the parts."""
        least = 0
        for _ in range(_HALVINGS):
            most = self._most_of(parts, witness)
            limit = _between(least, most)
            if limit >= most or most - least <= most // 64:
                break
            if smaller := self._within(witness, *pins, *(part <= limit for part in parts)):
                witness = smaller
            else:
                least = limit + 1
        return witness

    def _with_each_least(self, witness: Witness, sizes: Sequence[Expr]) -> Witness:
        """Makes each size in turn as small as the others allow."""
        for size in sorted(sizes, key=lambda size: -witness.answer.at.get(str(size), 0)):
            least = 1
            while (most := witness.answer.at.get(str(size), 0)) > least + most // 64:
                tried, at = least if least < 3 else _between(least, most), witness.answer.at
                pins = (other == (tried if other is size else at.get(str(other), 1)) for other in sizes)
                if smaller := self._within(witness, *pins):
                    witness = smaller
                else:
                    least = tried + 1
        return witness

    def _at_the_example(self, witness: Witness) -> Witness | None:
        point = self._arguments.point
        used = self._symbols.used_in([*witness.facts, *witness.claim.statement.parts])
        return self._within(witness, *(size == point[str(size)] for size in used if str(size) in point))

    def _overlaps(self, pointer: Pointer, at: Mapping[str, int]) -> bool:
        """Then the strides in turn may miss the coordinates of an element."""
        pairs = itertools.pairwise(pointer.runs)
        return any(self._value((inner.size - 1) * inner.stride >= outer.stride, at) for outer, inner in pairs)

    def _doubt(self, witness: Witness) -> str | None:
        claim, path = witness.claim, witness.path
        if witness.answer.fault in ("undefined", "outside"):
            return "a division by zero, or an access out of bounds, may come before it"
        for name in map(str, self._symbols.used_in(claim.statement.parts)):
            if (name := name.removesuffix(OTHER)) in self._symbols.unknowns:
                return f"it depends on {self._symbols.unknowns[name]}"
            if name in path.tables and path.tables[name].argument is None:
                return "it depends on integers that are computed on the way"
            if name in path.tables and path.reads_values:
                return "it depends on values that the wrapper tests; state them with `contents`"
        if claim.kind == "unwritten" and any(launch.unmodelled for launch in path.launches):
            return "an access that is not modelled may write it"
        if claim.kind == "unwritten" and path.storages[claim.access.pointer.storage].is_scattered:
            return "PyTorch writes some of it by index"
        if claim.kind == "unwritten" and not claim.access.is_whole:
            return "a part of the tensor is never written, and may or may not be read"
        if claim.kind == "out of bounds" and self._overlaps(claim.access.pointer, witness.answer.at):
            return "the dimensions of the view overlap"
        if path.unmodelled:
            return "the wrapper does something that is not modelled"
        return None

    def _tensor(self, one: Input, at: Mapping[str, int], path: Path) -> Any:
        tensor = one.empty_at(at)
        flat = tensor.as_strided([tensor.numel()], [1])
        if tensor.is_floating_point() or tensor.is_complex():
            flat.copy_(torch.rand(flat.shape, generator=torch.Generator().manual_seed(0)) + 0.5)
            return tensor.requires_grad_(one.example.requires_grad)
        table = next(table for table in path.tables.values() if table.argument == one.label)
        given = {
            int(m[1]): v for name, v in at.items() if (m := re.fullmatch(rf"{table.name}\[(\d+)\]", name))
        }
        lo, hi = (self._value(end, at) or 0 for end in (table.lo, table.hi))
        flat.copy_(torch.tensor(_filled(given, len(flat), lo, hi, table.order), dtype=torch.int64))
        return tensor

    def _outcome_of(self, run: Callable[[], bool]) -> bool | None:
        """None if the interpreter cannot run it. Once it has been too slow, it is left alone."""
        if self._is_too_slow:
            return None
        try:
            return in_a_fork(run, _SECONDS_FOR_A_RUN)
        except Error as error:
            self._is_too_slow = isinstance(error, LimitError)
            return None

    def _happens(self, claim: Claim, at: Mapping[str, int], tensor: Callable[[Input], Any]) -> bool | None:
        lines = [access.line for access in (claim.access, claim.other) if access]

        def run() -> bool:
            given = self._arguments.built(tensor, lambda n: at[str(n)])
            faults = faults_in(self._function, given, _configs_of(claim), self._arguments.gradients_at(at))
            return any(
                kind == claim.kind and (kind == "unwritten" or _is_near(line, lines)) for kind, line in faults
            )

        return self._outcome_of(run)

    def _wraps(self, claim: Claim, at: Mapping[str, int]) -> bool:
        """A run leaves out loaded values and most steps, so if it shows nothing, that is no doubt."""
        fit = self._first_wrap(claim, at)
        if not (fit and claim.launch) or (value := self._value(fit.value, at)) is None:
            return False
        steps = [step for name, step in at.items() if re.fullmatch(r"step\d+", name)]
        sought = Overflow(claim.launch.kernel, tuple(at.get(name, 0) for name in PROGRAMS), steps, value)

        def given() -> Sequence[Any]:
            return self._arguments.built(
                lambda one: one.empty_at(at).requires_grad_(one.example.requires_grad), lambda n: at[str(n)]
            )

        seed = self._arguments.gradients_at(at)
        return bool(
            self._outcome_of(lambda: is_seen(sought, self._function, given, _configs_of(claim), seed))
        )

    def _largest_bytes(self, path: Path, at: Mapping[str, int]) -> int:
        own: list[int] = [
            math.prod(one.shape_at(at)) * one.example.element_size() for one in self._arguments.inputs
        ]
        return max([0, *own, *((self._value(s.length, at) or 0) * s.element_bytes for s in path.storages)])

    def finding(self, witness: Witness) -> Finding | Doubt:
        if witness.claim.kind == "race" and witness.claim.launch and witness.claim.launch.has_lock:
            return Doubt("a lock may order the two accesses")
        path, doubt = witness.path, self._doubt(witness)
        has_values = any(str(s) in path.tables for s in self._symbols.used_in(witness.claim.statement.parts))
        is_at_example = self._at_the_example(witness) is not None
        if is_at_example and (has_values or doubt) and witness.claim.kind != "overflow":
            is_at_example = bool(self._happens(witness.claim, self._arguments.point, _copy_of))
        witness = self._smallest(witness)
        if not (at := self._prover.completed(witness.answer.at, witness.facts)):
            return Doubt("no arguments were found for a counterexample")
        size = self._largest_bytes(path, at)
        happens: bool | None = None
        if size >= 2**63:
            return Doubt("its counterexample has a tensor that is too large to exist")
        if witness.claim.kind == "overflow":
            happens = (not doubt and self._wraps(witness.claim, at)) or None
            if witness.claim.launch and witness.claim.launch.has_unsigned:
                doubt = doubt or "the value that passes 31 bits may be unsigned"
        elif size <= 4 * _MOST_ELEMENTS_RUN:
            happens = self._happens(witness.claim, at, lambda one: self._tensor(one, at, path))
        if not happens and (doubt or happens is False):
            return Doubt(doubt or "its counterexample does not happen under the interpreter")
        is_huge = size >= HUGE_BYTES
        rank: Rank = (
            "at the example" if is_at_example and not (has_values and witness.claim.kind == "overflow")
            else "needs a huge tensor" if is_huge
            else "depends on loaded values" if has_values
            else "at other sizes"
        )  # fmt: skip
        return dataclasses.replace(self._described(witness, at, rank), bytes=size, is_confirmed=bool(happens))

    def _first_wrap(self, claim: Claim, at: Mapping[str, int]) -> Fit | None:
        return next((fit for fit in claim.fits if not self._value(fit.condition, at)), None)

    def line_of(self, claim: Claim, at: Mapping[str, int]) -> Line:
        """For an overflow, that of the first operation that wraps."""
        return (self._first_wrap(claim, at) or claim.access).line

    def _message(self, claim: Claim, index: int | None, at: Mapping[str, int]) -> str:
        access, other = claim.access, claim.other
        what, tensor = f"the {access.kind}", f"`{access.pointer.name}`"
        if claim.kind == "overflow":
            fit = self._first_wrap(claim, at)
            value = (fit and self._value(fit.value, at)) or "a value"
            return f"{value} wraps in 32 bits, on the way to {what} of {tensor} at line {access.line.number}"
        if index is None:
            return f"{what} of {tensor} " + (
                f"meets the {other.kind} at line {other.line.number}" if other else "is outside it"
            )
        if other is None:
            span = self._value(access.pointer.span, at) or 0
            if 0 <= index < span:
                return f"{what} is at offset {index} of {tensor}, in a gap between the elements of that view"
            return f"{what} is of element {index} of {tensor}, which has {span}"
        program = [at.get(name + OTHER, 0) for name in PROGRAMS]
        second = f"the {other.kind} of program {program} at line {other.line.number}"
        return f"{what} of element {index} of {tensor} meets {second}"

    def _hole(self, witness: Witness, use: Use) -> tuple[str, Line, str]:
        """The kernel, the line and the message. It blames the last store, if there is one."""
        claim, storage = witness.claim, use.access.pointer.storage
        made = witness.path.storages[storage].empty_at or use.access.line
        accesses = ((writer.kernel, one) for writer in claim.writers for one in writer.accesses)
        stores = [(kernel, one.line) for kernel, one in accesses if kernel and one.pointer.storage == storage]
        kernel, line = (
            stores[-1] if stores else (claim.launch.kernel, use.access.line) if claim.launch else ("", made)
        )
        element = f"element {witness.answer.place} of the tensor from line {made.number}"
        return kernel, line, f"{element} is {use.verb}, and nothing has written it"

    def _described(self, witness: Witness, at: Mapping[str, int], rank: Rank) -> Finding:
        claim, access, tables = witness.claim, witness.claim.access, witness.path.tables
        index = witness.answer.place if claim.use else self._value(access.index, at)
        if self._doubt(witness) and not claim.use:  # the run has had other values than the counterexample
            index = None
        if claim.use:
            kernel, line, message = self._hole(witness, claim.use)
        else:
            assert claim.launch
            kernel, line, message = (
                claim.launch.kernel,
                self.line_of(claim, at),
                self._message(claim, index, at),
            )
        has_step = claim.use is None and index is not None
        values = {
            f"{tables[table].argument}.flatten()[{rest}": value
            for name, value in at.items()
            for table, _, rest in [name.partition("[")]
            if rest and tables[table].argument
        }
        return Finding(
            claim.kind,
            rank,
            kernel,
            *line,
            message,
            self._arguments.described(at),
            config=", ".join(dict.fromkeys(_configs_of(claim))),
            program=tuple(at.get(name, 0) for name in PROGRAMS) * has_step,
            lane=tuple(at.get(str(s.var), 0) for s in access.steps if str(s.var).startswith("lane"))
            * has_step,
            index=index,
            values=values,
        )


def _configs_of(claim: Claim) -> list[str]:
    return [launch.config for launch in (claim.launch, *claim.writers) if launch and launch.config]


def _between(least: int, most: int) -> int:
    """It halves the number of digits first."""
    return math.isqrt(most * max(least, 1)) if most > 4 * least + 4 else (most + least) // 2


def _reads_in(expr: Expr) -> list[Expr]:
    """The outermost lookups."""
    found, seen, waiting = [], set(), [expr]
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            found += [part] * (part.kind == Kind.LOOKUP)
            waiting += () if part.kind == Kind.LOOKUP else part.operands
    return found


def _is_near(line: Any, lines: Sequence[Any]) -> bool:
    """Python gives the first line of a call, and Triton its last."""
    return any(line.file == other.file and abs(line.number - other.number) <= 12 for other in lines)


def _copy_of(one: Input) -> Any:
    return one.example.detach().to("cpu", copy=True).requires_grad_(one.example.requires_grad)


def _filled(given: Mapping[int, int], length: int, lo: int, hi: int, order: str) -> list[int]:
    """A table with the `given` entries, whose others are small and keep what is known of it."""
    values, spare = list[int](), min(max(0, lo), hi)
    for place in range(length):
        if place in given:
            value = given[place]
        elif "sorted" in order:
            step = "distinct" in order
            first = min([spare, *(v - step * k for k, v in given.items())])
            value = values[-1] + step if values else first
        else:
            while "distinct" in order and spare in given.values():
                spare += 1
            value, spare = spare, spare + ("distinct" in order)
        values.append(value)
    return values
