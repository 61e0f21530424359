"""What a trace yields: launches, whose accesses are expressions over sizes, programs and lanes."""

from __future__ import annotations

import dataclasses
import functools
import operator
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from .._context import Context
from .._expr import Expr, Kind, Operand
from ._ir import Line

PROGRAMS = "program0", "program1", "program2"
MOST_LANES = 2**20  # in one of Triton's tiles


class Symbols:
    """The context in which all expressions of one check are built. It knows ranges, and no other fact."""

    def __init__(self) -> None:
        self.context = Context(width="unbounded")
        self.ranges: dict[str, tuple[int | None, int | None]] = {}
        self.sizes: dict[str, str] = {}  # all that is fixed before a launch, and how a user would write it
        self.unknowns: dict[str, str] = {}  # what each one is
        self._named: dict[str, Expr] = {}  # one object for each symbol, which a dictionary finds at once
        self._used: dict[int, list[Expr]] = {}  # by an expression's hash, which is its address

    def number(self, name: str, lo: int | None = 0, hi: int | None = None) -> Expr:
        if name not in self.ranges:
            self.ranges[name] = lo, hi
            self._named[name] = self.context.integer(name, lo=lo, hi=hi)
        return self._named[name]

    def size(self, name: str, label: str, lo: int | None = 0, hi: int | None = None) -> Expr:
        self.sizes[name] = label
        return self.number(name, lo, hi)

    def table(self, name: str) -> Expr:
        if name not in self._named:
            self._named[name] = self.context.table(name, 2**63).symbol
        return self._named[name]

    def used_in(self, exprs: Iterable[Expr]) -> dict[Expr, None]:
        used: dict[Expr, None] = {}
        for expr in exprs:
            if hash(expr) not in self._used:
                self._used[hash(expr)] = [self._named[str(symbol)] for symbol in expr.symbols]
            used.update(dict.fromkeys(self._used[hash(expr)]))
        return used

    def is_natural(self, value: Expr) -> bool:
        lo, _ = self.context.bounds(value)
        return lo is not None and lo >= 0

    def has_only_sizes(self, value: Expr) -> bool:
        return all(str(symbol) in self.sizes for symbol in value.symbols)

    def all_of(self, conditions: Iterable[Operand]) -> Expr:
        return self._joined(Kind.AND, Kind.TRUE, conditions)

    def any_of(self, conditions: Iterable[Operand]) -> Expr:
        return self._joined(Kind.OR, Kind.FALSE, conditions)

    def _joined(self, kind: Kind, neutral: Kind, conditions: Iterable[Operand]) -> Expr:
        parts = [part for part in dict.fromkeys(map(self.context.expr, conditions)) if part.kind != neutral]
        return parts[0] if len(parts) == 1 else self.context.build(kind if parts else neutral, parts)

    def product(self, factors: Iterable[Expr]) -> Expr:
        rest = [factor for factor in factors if not factor.same_as(1)]
        return functools.reduce(operator.mul, rest) if rest else self.context.expr(1)

    def sum(self, terms: Iterable[Expr]) -> Expr:
        rest = [term for term in terms if not term.same_as(0)]
        return functools.reduce(operator.add, rest) if rest else self.context.expr(0)


class Fit(NamedTuple):
    """The condition under which an operation does not wrap."""

    condition: Expr
    line: Line
    value: Expr

    def substituted(self, values: Mapping[Expr, Expr]) -> Fit:
        return Fit(self.condition.substitute(values), self.line, self.value.substitute(values))


class Step(NamedTuple):
    """A loop, or with no `var` a mask. `fits` are those on the way to its extent or its condition."""

    var: Expr | None
    value: Expr
    fits: tuple[Fit, ...] = ()


class Table(NamedTuple):
    """The integers of a storage, between two writes."""

    name: str
    length: Expr
    lo: Expr
    hi: Expr
    order: str
    """`sorted`, `distinct`, both or nothing."""
    argument: str | None
    """None if the wrapper or a kernel has computed them."""

    def substituted(self, names: Mapping[Expr, Expr]) -> Table:
        length, lo, hi = (part.substitute(names) for part in (self.length, self.lo, self.hi))
        return self._replace(length=length, lo=lo, hi=hi)


class Run(NamedTuple):
    """One dimension of a view, or several that can be fused."""

    size: Expr
    stride: Expr


class Pointer(NamedTuple):
    """A tensor as a kernel sees it. It reaches from `offset` in its storage for `span` elements."""

    name: str
    storage: int
    offset: Expr
    span: Expr
    runs: tuple[Run, ...] = ()
    """Those of a view that may have gaps, from the outermost on."""
    table: Table | None = None


class Access(NamedTuple):
    kind: Literal["load", "store", "atomic"]
    pointer: Pointer
    index: Expr  # type: ignore[assignment]
    steps: tuple[Step, ...]
    line: Line
    fits: tuple[Fit, ...] = ()
    """Those on the way to the index."""
    is_whole: bool = False
    """Whether PyTorch makes it, to all of the storage."""

    @property
    def address(self) -> Expr:
        return self.index if self.pointer.offset.same_as(0) else self.pointer.offset + self.index


@dataclasses.dataclass(eq=False)
class Launch:
    """One kernel, in one configuration of its autotuner."""

    kernel: str
    config: str = ""
    accesses: list[Access] = dataclasses.field(default_factory=list)
    facts: list[Expr] = dataclasses.field(default_factory=list)
    """Where one is false, Triton or CUDA refuses the launch."""
    unmodelled: list[tuple[Line, str]] = dataclasses.field(default_factory=list)
    has_lock: bool = False
    has_unsigned: bool = False
    prepared: list[Access] = dataclasses.field(default_factory=list)
    """The writes of its configuration's `pre_hook`."""


@dataclasses.dataclass
class Storage:
    length: Expr
    element_bytes: int
    empty_at: Line | None = None
    """Where it was made, if that was with no values."""
    is_scattered: bool = False
    """Whether PyTorch has written elements of it that only their indices name."""


class Use(NamedTuple):
    """PyTorch reads a tensor that was made empty, or the wrapper returns it."""

    access: Access
    verb: str


@dataclasses.dataclass(eq=False)
class Path:
    """One run of the wrapper, which stands for all arguments that meet its guards."""

    point: dict[str, int]
    guards: dict[Expr, tuple[Line, int]] = dataclasses.field(default_factory=dict)
    """With each, where it was made, and how many of its alternatives are worth following."""
    events: list[list[Launch] | Use] = dataclasses.field(default_factory=list)
    """A list has the configurations of one launch. A write by PyTorch is a launch with no kernel."""
    storages: list[Storage] = dataclasses.field(default_factory=list)
    tables: dict[str, Table] = dataclasses.field(default_factory=dict)
    unmodelled: list[tuple[Line, str]] = dataclasses.field(default_factory=list)
    constant_sizes: set[int] = dataclasses.field(default_factory=set)
    """Those of the tensors that are no arguments."""
    reads_values: bool = False
    """Whether the wrapper looks at the values of a tensor, and so may refuse some."""
    compilations: int = 0
    """Of kernels, that no earlier path has needed."""
    error: str | None = None
    is_refused: bool = False

    @property
    def launches(self) -> list[Launch]:
        return [launch for event in self.events if isinstance(event, list) for launch in event]
