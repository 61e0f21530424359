"""The sizes of one model, and what it requires of them. A size that is a number stays a Python int."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from .._context import Context
from .._errors import ContradictionError, Error, ShapeError
from .._expr import Expr, Kind

Dim: TypeAlias = "int | Expr"
Truth: TypeAlias = "bool | Expr"
Shape: TypeAlias = "tuple[Dim, ...]"


_MOST_REASONED_ABOUT = 3  # unrelated sizes in one broadcast; the cases double with each
_LONGEST_TEXT = 600


class Impossible(ShapeError):
    """It is proved that a node's sizes never agree."""


class WrongRank(Impossible):
    """The specification forbids it, though a runtime may let a few such pass."""


class Requirement(NamedTuple):
    condition: Expr
    node: str
    """The first node by which it is needed."""


class DataSize(NamedTuple):
    """A size that the shapes of the inputs do not determine."""

    node: str
    least: Dim | None
    most: Dim | None


class Sizes:
    def __init__(self, labels: Container[str] = (), *, is_strict: bool = False) -> None:
        """No new name is one of `labels`."""
        self.context, self._labels = Context(), labels
        self.is_strict = is_strict
        """Whether every fact must be one that some node checks."""
        self.facts_learnt = 0
        self.inputs: dict[str, Expr] = {}
        self.from_data: dict[str, DataSize] = {}
        self.order: dict[str, int] = {}
        """The position of each in `from_data`."""
        self.requirements: list[Requirement] = []
        self.node = ""
        """The one in hand, for messages."""
        self._numbers = itertools.count()
        self._path: list[Expr | None] = []  # the conditions of the branches in hand; None if data decides
        self._simplified: dict[int, Dim] = {}
        self._handles: dict[int, Expr] = {}
        self._sample: dict[str, int] = {}
        self._lengths: dict[int, int] = {}
        self._short_names: dict[int, Expr] = {}
        self._broadcast_from: dict[int, dict[int, Expr]] = {}  # the sizes that a choice among them is made of

    # ---- Arithmetic ----

    def simplify(self, number: Dim) -> Dim:
        """Equal answers are one object, so `is` is a quick test."""
        if isinstance(number, int):
            return number
        address = number._address
        known = self._simplified.get(address)
        if known is None:
            known = self._simplified[address] = self._as_dim(self._one_arm(self.context.simplify(number)))
        return known

    def _one_arm(self, expr: Expr) -> Expr:
        """A later fact may show that the sizes of a broadcast always give one of them."""
        if expr.kind != Kind.WHERE or expr.is_condition:
            return expr
        likely = (arm for arm in expr.operands[1:] if self._at_the_sample(expr == arm) != 0)
        return next((arm for arm in likely if self.context.prove(expr == arm) and self.is_defined(arm)), expr)

    def is_defined(self, number: Dim) -> bool:
        """Whether it is proved to have a value at all allowed sizes. What was simplified under a condition
        may divide by zero outside it, and a proof says nothing of such sizes."""
        return isinstance(number, int) or self.context.check(number == number).result == "proved"

    def _as_dim(self, expr: Expr) -> Dim:
        kind = expr.kind
        if kind in (Kind.TRUE, Kind.FALSE):
            return kind == Kind.TRUE
        return int(expr) if kind == Kind.INT else self._handles.setdefault(expr._address, expr)

    def holds(self, condition: Truth) -> bool:
        """Whether it is proved."""
        return self._at_the_sample(condition) != 0 and self.simplify(condition) is True

    def _at_the_sample(self, number: Dim) -> int | None:
        """None if it has no value there."""
        if isinstance(number, int) or not self._sample:
            return None
        try:
            return number.evaluate({symbol: self._sample[str(symbol)] for symbol in number.symbols})
        except (KeyError, Error):
            return None

    def draw_sample(self) -> None:
        """Sizes at which the facts hold. A claim that is false there needs no attempt at a proof, which costs
        most when it fails. Large and unequal sizes refute the most."""
        for least in (1000, 30, 0):
            wishes = (size >= least + least // 7 * (k % 5) for k, size in enumerate(self.inputs.values()))
            if sample := self.context.example(self.all(*wishes)):
                break
        self._sample = sample or {}

    def equal(self, a: Dim, b: Dim) -> Truth:
        return a is b or a == b

    def any(self, *conditions: Truth) -> Truth:
        return self._join(Kind.OR, True, conditions)

    def all(self, *conditions: Truth) -> Truth:
        return self._join(Kind.AND, False, conditions)

    def _join(self, kind: Kind, deciding: bool, conditions: Iterable[Truth]) -> Truth:
        parts = [part for part in conditions if part is not (not deciding)]
        if any(part is deciding for part in parts):
            return deciding
        return self.context.build(kind, parts) if parts else not deciding

    def negate(self, condition: Truth) -> Truth:
        return not condition if isinstance(condition, int) else ~condition

    def where(self, condition: Truth, then: Dim, otherwise: Dim) -> Dim:
        decided = self.simplify(condition)
        if isinstance(decided, int):
            return then if decided else otherwise
        return self.context.where(decided, then, otherwise)

    def min(self, a: Dim, b: Dim) -> Dim:
        return min(a, b) if isinstance(a, int) and isinstance(b, int) else self.context.min(a, b)

    def max(self, a: Dim, b: Dim) -> Dim:
        return max(a, b) if isinstance(a, int) and isinstance(b, int) else self.context.max(a, b)

    def sum(self, terms: Iterable[Dim]) -> Dim:
        listed = list(terms)
        numbers = [term for term in listed if isinstance(term, int)]
        return (
            sum(numbers)
            if len(numbers) == len(listed)
            else self.simplify(self.context.build(Kind.ADD, listed))
        )

    def product(self, factors: Iterable[Dim]) -> Dim:
        constant, symbolic = 1, []
        for factor in factors:
            if isinstance(factor, int):
                constant *= factor
            else:
                symbolic.append(factor)
        return self.simplify(self.context.build(Kind.MUL, [constant, *symbolic])) if symbolic else constant

    def is_empty(self, shape: Shape) -> Truth:
        return self.any(*(size == 0 for size in shape))

    # ---- Names ----

    def new_name(self, least: Dim | None = 0, most: Dim | None = None) -> Expr:
        """For a number that depends on data."""
        names = (f"u{number}" for number in self._numbers)
        name = next(name for name in names if name not in self.inputs and name not in self._labels)
        symbol = self.context.integer(name)
        least, most = (end if end is None else self.simplify(end) for end in (least, most))
        self.order[name] = len(self.from_data)
        self.from_data[name] = DataSize(self.node, least, most)
        if least is not None:
            self.context.assume(symbol >= least)
        if most is not None:
            self.context.assume(symbol <= most)
        return self._handles.setdefault(symbol._address, symbol)

    def is_too_long(self, number: Dim) -> bool:
        """There is room to name each of its sizes twice, as a broadcast among them does."""
        if isinstance(number, int):
            return False
        if number._address not in self._lengths:
            room = sum(2 * len(str(symbol)) + 20 for symbol in number.symbols)
            self._lengths[number._address] = len(str(number)) - room
        return self._lengths[number._address] > _LONGEST_TEXT

    def shortened(self, size: Dim) -> Dim:
        """Simplified, or else a new name, which is the same for all uses in this scope."""
        size = self.simplify(size)
        if isinstance(size, int) or not self.is_too_long(size):
            return size
        if size._address not in self._short_names:
            self._short_names[size._address] = self.new_name()
        return self._short_names[size._address]

    def new_shape(self, rank: int) -> Shape:
        return tuple(self.new_name() for _ in range(rank))

    def depends_on_data(self, number: Dim) -> bool:
        return not isinstance(number, int) and any(str(symbol) in self.from_data for symbol in number.symbols)

    # ---- Requirements ----

    def require(self, condition: Truth, otherwise: str) -> None:
        """The node fails unless the condition holds. If it never does, raises Impossible with that text."""
        needed = self.simplify(condition)
        if needed is True:
            return
        try:
            self.context.assume(needed)
        except ContradictionError:
            raise Impossible(otherwise) from None
        self._simplified.clear()
        if self._at_the_sample(needed) == 0:
            self.draw_sample()
        self._list_requirement(needed)

    def _list_requirement(self, needed: Dim) -> None:
        self.facts_learnt += 1
        branches = [branch for branch in self._path if branch is not None]
        whole = self.any(*map(self.negate, branches), self.context.expr(needed))
        if len(branches) == len(self._path) and not self.depends_on_data(whole):
            self.requirements.append(Requirement(self.context.expr(whole), self.node))

    def require_equal(self, a: Dim, b: Dim, what: str) -> Dim:
        """Returns the plainer of the two."""
        if a is not b:
            self.require(a == b, f"{what} differ: {a} and {b}")
        return b if isinstance(b, int) or (self.from_data and self.depends_on_data(a)) else a

    def restrict(self, condition: Truth) -> bool:
        """Requires more than the node does, if a check of the inputs can see to that. Returns whether it
        holds."""
        needed = self.simplify(condition)
        if isinstance(needed, int):
            return bool(needed)
        if self.is_strict or self.depends_on_data(needed) or any(branch is None for branch in self._path):
            return False
        self.require(needed, f"`{needed}` is false")
        return True

    @contextlib.contextmanager
    def branch(self, condition: Expr | None) -> Iterator[None]:
        """What is learnt in the block is forgotten after it. With None, data decides whether it runs."""
        outside, self._simplified = (
            (self._simplified, dict(self._broadcast_from), dict(self._short_names)),
            {},
        )
        sample = self._sample
        self._path.append(None if condition is None or self.depends_on_data(condition) else condition)
        try:
            with self.context.scope():
                if condition is not None:
                    self.context.assume(condition)
                    if self._at_the_sample(condition) == 0:
                        self.draw_sample()
                yield
        finally:
            self._path.pop()
            self._sample = sample
            self._simplified, self._broadcast_from, self._short_names = outside

    def broadcast(self, a: Dim, b: Dim) -> Dim:
        """Takes no side on whether a size is 1."""
        if a is b or (isinstance(b, int) and b == 1):
            return a
        if isinstance(a, int) and a == 1:
            return b
        of_a, of_b = self._sources_of(a), self._sources_of(b)
        sources = of_a | of_b
        if len(sources) in (len(of_a), len(of_b)):
            return a if len(sources) == len(of_a) else b
        a_stays, b_stays = self.any(a == b, b == 1), self.any(a == b, a == 1)
        if len(sources) > _MOST_REASONED_ABOUT and not any(map(self.depends_on_data, (a, b))):
            self._list_requirement(self.any(a_stays, a == 1))
            return self._first_not_one(sources)
        self.require(self.any(a_stays, a == 1), f"the sizes {a} and {b} do not broadcast")
        if self.holds(a_stays) or self.holds(b_stays):
            return self.simplify(a if self.holds(a_stays) else b)
        if self.depends_on_data(a) or self.depends_on_data(b):
            return self.new_name()  # along a residual stream, the choices would nest without end
        size = self.simplify(self.where(a == 1, b, a))
        if isinstance(size, Expr) and size.kind == Kind.WHERE:
            self._broadcast_from[size._address] = sources
        return size

    def _sources_of(self, size: Dim) -> dict[int, Expr]:
        expr = self.context.expr(size)
        return self._broadcast_from.get(expr._address, {expr._address: expr})

    def _first_not_one(self, sources: dict[int, Expr]) -> Expr:
        """Each source is written once. A choice between two earlier choices would double with every node."""
        *others, size = sources.values()
        for other in reversed(others):
            size = self.context.where(other == 1, size, other)
        self._broadcast_from[size._address] = sources
        self._simplified[size._address] = size = self._handles.setdefault(size._address, size)
        return size

    def broadcast_shapes(self, a: Shape, b: Shape) -> Shape:
        if len(a) < len(b):
            a, b = b, a
        extra = len(a) - len(b)
        return (*a[:extra], *map(self.broadcast, a[extra:], b)) if b and a is not b else a
