"""The context. The methods that need no keywords or records come straight from the extension."""

from __future__ import annotations

import contextlib
import decimal
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from . import _errors, _native
from ._expr import Expr, Kind, Operand, Table
from ._plan import Loops, Plan, plan_from
from ._records import Cost, Explanation, Finding, Kernel, Nest, Schema, Step, Tiles, nest_from
from ._tensor import Tensor, handles_of

Language = Literal["python", "c", "cpp", "triton"]  # in the order of `sv_language`
SourceLanguage = Literal[Language, "jax", "halide"]  # likewise
Width = Literal[None, 32, 64, "unbounded"]
_WIDTHS = (None, 32, 64, "unbounded")  # in the order of `sv_index_width`
_SIZE, _LOOP, _INT = range(3)  # `sv_symbol_kind`


def _code_of(language: SourceLanguage, choices: tuple[str, ...] = get_args(Language)) -> int:
    if language not in choices:
        raise _errors.ArgumentError(f"the language is one of {choices}, not {language!r}")
    return choices.index(language)


def _any_int(digits: str) -> int:
    """int() refuses more than 4300 digits."""
    return int(decimal.Decimal(digits))


def _handle_of(fused: Nest | Kernel) -> _native.Handle:
    return (fused.nest if isinstance(fused, Kernel) else fused)._handle


def _example_of(example: Mapping[str, int] | None) -> tuple[list[str], list[int]]:
    return list(example or ()), list((example or {}).values())


class Context(_native.Context):
    """Declarations, facts and guards, and the queries on them. An operand is an Expr, an int or text."""

    __slots__ = ("_spare_numbers",)
    _spare_numbers: Iterator[int]  # for the names that its converters make up

    def __new__(
        cls, *, fuel: int = 0, max_bytes: int = 0, speculate: bool = False, width: Width = None
    ) -> Context:
        """The options are those of `sv_options`, where 0 selects the default, and of set_width()."""
        if fuel < 0 or max_bytes < 0:
            raise _errors.ArgumentError("fuel and max_bytes cannot be negative")
        self = super().__new__(cls, Expr, _errors.BY_STATUS, _errors.ThreadError, fuel, max_bytes, speculate)
        self._spare_numbers = itertools.count()
        self.set_width(width)
        return self

    def set_width(self, width: Width) -> None:
        """Vouches that queries fit in 32 or 64 bits. With None, an answer is no wider than its query."""
        if width not in _WIDTHS:
            raise _errors.ArgumentError(f"the width is one of {_WIDTHS}, not {width!r}")
        self._set_width(_WIDTHS.index(width))

    def size(self, name: str, hint: int | None = None, *, lo: int | None = 0, hi: int | None = None) -> Expr:
        """Declares a size. Both ends are included, None is an open end, and the hint is never a fact."""
        return self._declare(name, _SIZE, hint, -(2**63) if lo is None else lo, hi, None)

    def var(self, name: str, extent: Operand) -> Expr:
        """Declares the next loop: 0 <= name < extent."""
        return self._declare(name, _LOOP, None, None, None, self.expr(extent))

    def integer(self, name: str, *, lo: int | None = None, hi: int | None = None) -> Expr:
        """Declares any other integer, such as an index loaded from a tensor."""
        return self._declare(name, _INT, None, lo, hi, None)

    def table(
        self,
        name: str,
        length: Operand,
        *,
        lo: Operand | None = None,
        hi: Operand | None = None,
        sorted: bool = False,
        distinct: bool = False,
    ) -> Table:
        """Declares integers in memory. The length and the ends are expressions of sizes."""
        return Table(self._declare_table(name, length, lo, hi, sorted, distinct))

    def let_function(self, name: str, parameters: Sequence[str], body: str) -> None:
        """Makes NAME(ARGUMENT, ...) in a text stand for `body`."""
        self._let_function(name, tuple(parameters), body)

    @contextlib.contextmanager
    def scope(self, *, rollback: bool = False) -> Iterator[None]:
        """push() and pop(), or rollback(), around a `with` block. Other threads get a ThreadError."""
        self.push()
        try:
            yield
        finally:
            (self.rollback if rollback else self.pop)()

    @contextlib.contextmanager
    def enter(self, fused: Nest | Kernel) -> Iterator[None]:
        """A scope whose loops are the fused ones, and in which the names in a text mean the new variables."""
        self._enter_nest(_handle_of(fused))
        try:
            yield
        finally:
            self.pop()

    def parse(self, text: str, language: SourceLanguage = "python") -> Expr:
        """Reads an expression. In C, C++ and Triton, division truncates; see docs/pasting.md."""
        return self._parse(text, _code_of(language, get_args(SourceLanguage)))

    def min(self, *operands: Operand) -> Expr:
        return self.build(Kind.MIN, operands)

    def max(self, *operands: Operand) -> Expr:
        return self.build(Kind.MAX, operands)

    def where(self, condition: Operand, then: Operand, otherwise: Operand) -> Expr:
        return self.build(Kind.WHERE, (condition, then, otherwise))

    def log2(self, value: Operand) -> Expr:
        """Rounded down, and undefined below 1."""
        return self.build(Kind.LOG2, (value,))

    def next_pow2(self, value: Operand) -> Expr:
        """The least of 1, 2, 4, ... that is no less than `value`."""
        return self.build(Kind.NEXT_POW2, (value,))

    def cost(self, *exprs: Operand) -> Cost:
        return Cost(*self._cost(exprs))

    def allocate_size(self, example: int, *, duck: bool = False) -> Expr:
        """Declares s0, s1, ... With `duck`, 0 and 1 stay constants, and equal examples share a symbol."""
        return self._allocate_size(example, duck)

    def sign(self, expr: Operand) -> tuple[int, ...]:
        """Those of -1, 0 and 1 that are not ruled out as its sign."""
        possible = self._sign(expr)
        return tuple(sign for bit, sign in enumerate((-1, 0, 1)) if possible >> bit & 1)

    def check(self, claim: Operand) -> Finding:
        """Proves a condition, or else looks for a counterexample."""
        return Finding.from_parts(self._check(claim))

    def injective(self, *values: Operand) -> Finding:
        """The claim that no two steps of the loops give the same values."""
        return Finding.from_parts(self._check_injective(values))

    def exclusive(self, place: Operand, *owners: Operand) -> Finding:
        """The claim that any two steps which give the same place have the same owners."""
        return Finding.from_parts(self._check_exclusive(place, owners))

    def covers(self, value: Operand, extent: Operand) -> Finding:
        """The claim that the values over the steps are exactly 0 to `extent` - 1."""
        return Finding.from_parts(self._check_covers(value, extent))

    def example(self, condition: Operand) -> dict[str, int] | None:
        """A small point at which a condition holds, or None if none is found."""
        finding = Finding.from_parts(self._find_example(condition))
        return finding.at if finding.result == "refuted" else None

    def explain(self, query: Operand, answer: Operand | None = None) -> Explanation:
        """The steps to an answer, by default that of simplify()."""
        steps, facts = self._explain(query, self.simplify(query) if answer is None else answer)
        return Explanation(tuple(map(Step._make, steps)), facts)

    def smt(self, query: Operand, answer: Operand, *, label: str = "query", is_guard: bool = False) -> str:
        """An SMT-LIB script that is `unsat` exactly if the answer is right."""
        return self._smt(label, query, answer, is_guard)

    def run(
        self,
        text: str,
        *,
        file: str | None = None,
        language: Language | None = None,
        explain: bool = False,
        keep_going: bool = False,
    ) -> list[dict[str, Any]]:
        """Runs statements, and returns what `sizevars simplify --json` prints.

        `;` ends a line too, unless the text is that of a `file`. A failure raises, or with `keep_going` is an
        answer with the key "error". `case` is a reset().
        """
        code = -1 if language is None else _code_of(language)
        answers = self._run(text, file, None, code, file is None, explain, keep_going)
        return [json.loads(answer, parse_int=_any_int) for answer in answers]

    def schema(self, text: str) -> Schema:
        """What torchgen derives from an operator's schema."""
        answers = self._run(" ".join(text.splitlines()), "<schema>", "schema", -1, False, False, False)
        if not answers:
            raise _errors.ParseError("expected a schema")
        return Schema(
            **{key: value for key, value in json.loads(answers[0]).items() if key in Schema._fields}
        )

    def reindex(self, fused: Nest | Kernel, expr: Operand) -> Expr:
        """An expression over the old loop variables, as one over the fused ones."""
        return self._reindex(_handle_of(fused), expr)

    def simplify_loops(
        self, formulas: Sequence[Operand], *, keep_innermost: bool = False, reduced: int = 0
    ) -> Nest:
        """Fuses the loops in scope as far as the formulas allow."""
        return nest_from(self._simplify_loops(formulas, keep_innermost, reduced))

    def split_loop(
        self, var: Operand, length: Operand, tile: str, lane: str, formulas: Sequence[Operand]
    ) -> Tiles:
        """Splits a loop into whole tiles of `length` steps and a tail. `tile` and `lane` are new names."""
        return Tiles(*self._split_loop(var, length, tile, lane, formulas))

    def simplify_kernel(
        self,
        indices: Sequence[Operand],
        reduction_stores: Sequence[Operand] = (),
        *,
        keep_innermost: bool = False,
        reduced: int = 0,
    ) -> Kernel:
        """Fuses, simplifies, hoists and shares. The result's indices are those of both lists, in order."""
        accesses = [*indices, *reduction_stores]
        nest, *rest = self._simplify_kernel(accesses, len(reduction_stores), keep_innermost, reduced)
        return Kernel._make([nest_from(nest), *rest])

    def plan_kernel(
        self,
        indices: Sequence[Operand],
        reduction_stores: Sequence[Operand] = (),
        values: Sequence[Operand] = (),
        *,
        lanes: int = 1,
        block: int = 0,
        reduced: int = 0,
        keeps_loops: bool = False,
        has_one_variant: bool = False,
        example: Mapping[str, int] | None = None,
        language: Language | None = None,
    ) -> Plan:
        """The accesses of a variant are those of the three lists, in order. `values` are no addresses."""
        kinds = bytes([0] * len(indices) + [2] * len(reduction_stores) + [3] * len(values))
        options = lanes, block, reduced, keeps_loops, has_one_variant, *_example_of(example)
        code = -1 if language is None else _code_of(language)
        return plan_from(self._plan_kernel([*indices, *reduction_stores, *values], kinds, options, code))

    def split_at_divisors(
        self,
        formulas: Sequence[Operand],
        *,
        lanes: int = 1,
        reduced: int = 0,
        example: Mapping[str, int] | None = None,
    ) -> Loops:
        """Splits each loop at the divisors of its variable that are proved to divide its extent."""
        return Loops._make(
            self._split_at_divisors(formulas, (lanes, 0, reduced, False, False, *_example_of(example)))
        )

    def test_for_natural(self, number: Operand, example: Mapping[str, int] | None = None) -> Expr:
        """A condition on sizes that keeps `number` from being negative. False if none fits the example."""
        return self._test_for_natural(number, (1, 0, 0, False, False, *_example_of(example)))

    def input(self, name: str, sizes: Sequence[Operand], strides: Sequence[Operand] | None = None) -> Tensor:
        """A tensor argument; contiguous unless strides are given."""
        return Tensor(self._input(name, sizes, strides))

    def empty(self, sizes: Sequence[Operand]) -> Tensor:
        """A new, contiguous tensor."""
        return Tensor(self._empty((), sizes))

    def cat(self, tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
        return Tensor(self._cat(handles_of(tensors), dim))

    def tensor(self, name: str) -> Tensor:
        """The input or the view that has this name."""
        return Tensor(self._find_tensor(name))

    def print_as(self, expr: Operand, language: Language, *, use_facts: bool = True) -> str:
        """Code with the same value wherever the facts hold; without them, wherever the ranges do."""
        return self._print_as(expr, _code_of(language), use_facts)

    def name_in(self, name: str, language: Language) -> str:
        """The identifier that generated code uses for a symbol or tensor."""
        return self._name_in(name, _code_of(language))

    def preamble(self, language: Language) -> str:
        """The imports and helpers that print_as() relies on."""
        return self._preamble(_code_of(language))

    def prologue(
        self,
        language: Language = "python",
        function: str | None = None,
        *,
        statements_only: bool = False,
        lazy: bool = False,
        given_sizes: Sequence[Operand] = (),
    ) -> str:
        """Code that binds the sizes from the inputs, checks everything and returns the output shapes.

        The statements read `given_sizes` from the host's variables.
        """
        return self._prologue(_code_of(language), function, statements_only, lazy, given_sizes)
