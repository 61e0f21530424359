"""The values of a kernel. A tile is a function from the indices of a lane to an expression."""

from __future__ import annotations

import dataclasses
import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ._compile import STAND_IN
from ._ir import Line, Operation, bits_of, shape_of
from ._model import MOST_LANES, Fit, Symbols

_MOST_MEBIBYTES = 32
Index: TypeAlias = tuple[Expr, ...]


class NeedsConstantsError(UnsupportedError):
    """A stand-in length has met a use that it does not stand for."""


class TooLargeError(UnsupportedError):
    """As for a sort of indices."""


class Extent(NamedTuple):
    lane: Expr
    length: Expr


Notes: TypeAlias = tuple[Fit | Extent, ...]


class Term(NamedTuple):
    """One lane's value on unbounded integers, and what was met on the way to it."""

    value: Expr
    notes: Notes = ()


def merged(*notes: Iterable[Fit | Extent]) -> Notes:
    return tuple(dict.fromkeys(note for some in notes for note in some))


def applied(function: Callable[..., Expr], *terms: Term) -> Term:
    return Term(function(*(term.value for term in terms)), merged(*(term.notes for term in terms)))


def only_if(condition: Expr, notes: Notes) -> Notes:
    """A value that is not chosen may wrap."""
    unless = ~condition
    return tuple(n._replace(condition=unless | n.condition) if isinstance(n, Fit) else n for n in notes)


class Tile:
    """Integers or conditions. A scalar ignores its index.

    A launch passes an integer in 64 bits if it needs them, and then all is wide that it flows into. `wide`
    has those integers. A value that `is_constant` is one of Python's integers, which do not wrap.
    """

    def __init__(
        self, at: Callable[[Index], Term], wide: Iterable[Expr] = (), *, is_constant: bool = False
    ) -> None:
        self.at = functools.cache(at)
        self.wide, self.is_constant = tuple(dict.fromkeys(wide)), is_constant

    @classmethod
    def of(cls, value: Expr, wide: Iterable[Expr] = (), *, is_constant: bool = False) -> Tile:
        return cls(lambda _: Term(value), wide, is_constant=is_constant)


@dataclasses.dataclass(frozen=True)
class Address:
    """Pointers. `which` has the number of each one's argument, and that is among `targets`."""

    targets: tuple[int, ...]
    which: Tile
    index: Tile


@dataclasses.dataclass(frozen=True)
class Block:
    """A block pointer or a descriptor."""

    base: Address
    sizes: tuple[Tile, ...]
    strides: tuple[Tile, ...]
    lengths: tuple[Tile, ...]
    offsets: tuple[Tile, ...]


Value: TypeAlias = Tile | Address | Block


def mapped(function: Callable[..., Tile], *values: Value) -> Value:
    """Applies `function` to the tiles that have the same place in values of one type."""
    first = values[0]
    if isinstance(first, Tile):
        return function(*values)
    parts = []
    for field in dataclasses.fields(first):
        column = [getattr(value, field.name) for value in values]
        if field.name == "targets":
            parts.append(tuple(sorted(set().union(*column))))
        elif isinstance(column[0], tuple):
            parts.append(tuple(mapped(function, *row) for row in zip(*column, strict=True)))
        else:
            parts.append(mapped(function, *column))  # type: ignore[arg-type]
    return type(first)(*parts)  # type: ignore[arg-type]


_COMPARISONS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
_WRAPPING = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul, "shli": operator.lshift}
_BITS = {"andi": operator.and_, "ori": operator.or_, "xori": operator.xor}


class Arithmetic:
    """Translates the operations that touch no memory."""

    def __init__(self, symbols: Symbols, has_stand_ins: bool) -> None:
        self.symbols, self.context, self.has_stand_ins = symbols, symbols.context, has_stand_ins
        self.births: dict[Expr, int] = {}  # of each symbol that a kernel makes, in the order of operations
        self.clock = 0
        self._most_bytes = self.context.bytes_held() + (_MOST_MEBIBYTES << 20)
        self._picks: set[Expr] = set()

    def tick(self) -> int:
        self.clock += 1
        return self.clock

    def literal(self, value: int) -> Tile:
        return Tile.of(self.context.expr(value), is_constant=True)

    def symbol_for_each_lane(self, prefix: str, what: str, lo: int | None, hi: int | None) -> Tile:
        birth, names = self.tick(), dict[Index, int]()

        def at(index: Index) -> Term:
            name = f"{prefix}{birth}_{names.setdefault(index, len(names))}"
            self.symbols.unknowns[name] = what
            self.births[symbol := self.symbols.number(name, lo, hi)] = birth
            return Term(symbol)

        return Tile(at)

    def unknown(self, what: str, bits: int | None) -> Tile:
        if bits == 1:
            return self.lifted(lambda flag: flag == 1, self.symbol_for_each_lane("flag", what, 0, 1))
        half = 2 ** ((bits or 64) - 1)
        return self.symbol_for_each_lane(f"unknown{bits or 64}_", what, -half, half - 1)

    def pick(self, what: str) -> Tile:
        """One lane of a tile, but which is not known."""

        def note(lane: Expr) -> Expr:
            self._picks.add(lane)
            return lane

        return self.lifted(note, self.symbol_for_each_lane("pick", what, 0, MOST_LANES - 1))

    def lane(self, index: Expr, length: Expr) -> Term:
        if index in self._picks:
            return Term(self.context.min(index, length - 1))
        return Term(index, (Extent(index, length),) if index.kind == Kind.SYMBOL else ())

    def _test_the_limit(self) -> None:
        if self.context.bytes_held() > self._most_bytes:
            raise TooLargeError(f"a kernel whose indices take more than {_MOST_MEBIBYTES} MiB to read")

    def lifted(self, function: Callable[..., Expr], *tiles: Tile) -> Tile:
        wide = (size for tile in tiles for size in tile.wide)
        is_constant = all(tile.is_constant for tile in tiles)

        def at(index: Index) -> Term:
            term = applied(function, *(tile.at(index) for tile in tiles))
            self._test_the_limit()
            return term

        return Tile(at, wide, is_constant=is_constant)

    def _is_within(self, value: Expr, bits: int) -> Expr:
        lo, hi = self.context.bounds(value)
        half = 2 ** (bits - 1)
        ends = [value >= -half] * (lo is None or lo < -half) + [value < half] * (hi is None or hi >= half)
        return self.symbols.all_of(ends)

    def fitting(self, tile: Tile, bits: int, line: Line, wide: Sequence[Expr]) -> Tile:
        def at(index: Index) -> Term:
            term = tile.at(index)
            fits = self._is_within(term.value, bits)
            if fits.kind == Kind.TRUE:
                return term
            narrow = [one for size in wide if (one := self._is_within(size, 32)).kind != Kind.TRUE]
            return Term(
                term.value,
                merged(
                    term.notes, [Fit(self.symbols.any_of([fits, *(~n for n in narrow)]), line, term.value)]
                ),
            )

        return Tile(at, wide)

    def chosen(self, condition: Tile, then: Value, otherwise: Value, *, is_scalar: bool = True) -> Value:
        def choose(a: Tile, b: Tile) -> Tile:
            def at(index: Index) -> Term:
                test, x, y = condition.at(() if is_scalar else index), a.at(index), b.at(index)
                if x.value.same_as(y.value):
                    return Term(x.value, merged(x.notes, y.notes))
                always = dict.fromkeys([*test.notes, *filter(set(y.notes).__contains__, x.notes)])
                own = [tuple(note for note in term.notes if note not in always) for term in (x, y)]
                notes = merged(always, only_if(test.value, own[0]), only_if(~test.value, own[1]))
                return Term(self.context.where(test.value, x.value, y.value), notes)

            is_constant = condition.is_constant and a.is_constant and b.is_constant
            return a if a is b else Tile(at, (*a.wide, *b.wide), is_constant=is_constant)

        return mapped(choose, then, otherwise)

    def _truncated(self, a: Expr, b: Expr, is_quotient: bool) -> Expr:
        """Triton's division rounds towards zero, which is rounding down if neither sign is negative."""
        divide: Callable[[Expr, Expr], Expr] = operator.floordiv if is_quotient else operator.mod

        def by_natural(divisor: Expr) -> Expr:
            if self.symbols.is_natural(a):
                return divide(a, divisor)
            return self.context.where(a >= 0, divide(a, divisor), -divide(-a, divisor))

        if self.symbols.is_natural(b):
            return by_natural(b)
        return self.context.where(b >= 0, by_natural(b), -by_natural(-b) if is_quotient else by_natural(-b))

    def _unsigned(self, tile: Tile, bits: int) -> Tile:
        def read(value: Expr) -> Expr:
            return (
                value
                if self.symbols.is_natural(value)
                else self.context.where(value < 0, value + 2**bits, value)
            )

        return self.lifted(read, tile)

    def _signed(self, tile: Tile, bits: int) -> Tile:
        return self.lifted(lambda value: (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1), tile)

    def computed(self, operation: Operation, tiles: Sequence[Tile], line: Line) -> Tile | None:
        """None for an operation that is not modelled."""
        name, bits = operation.name.partition(".")[2], bits_of(operation.result_type)
        if bits is None:
            return None
        if shape_of(operation.result_type):  # a tile of constants is a tensor
            tiles = [Tile(tile.at, tile.wide) if tile.is_constant else tile for tile in tiles]
        if name == "cmpi":
            predicate = operation.text.partition(",")[0].strip()
            operands = [self._unsigned(tile, bits) for tile in tiles] if predicate[0] == "u" else tiles
            is_plain = bits > 1 or predicate in ("eq", "ne")
            test = self.lifted(_COMPARISONS[predicate[-2:]], *operands)
            return Tile(test.at, is_constant=test.is_constant) if is_plain else None
        if bits == 1:
            return (
                self.lifted(operator.ne if name == "xori" else _BITS[name], *tiles) if name in _BITS else None
            )
        if name in ("extsi", "extui", "trunci"):
            return self._cast(name, tiles[0], bits_of(operation.types.partition(" to ")[0]) or 64, bits, line)
        if name in _WRAPPING or name == "absi":
            result = self.lifted(_WRAPPING.get(name, abs), *tiles)
            if result.is_constant:
                return Tile(result.at, [result.at(()).value], is_constant=True)
            if bits < 32:
                return self._signed(result, bits)
            return self.fitting(result, 32, line, result.wide) if bits == 32 else result
        return self._exact(name, tiles, bits)

    def _cast(self, name: str, tile: Tile, old_bits: int, bits: int, line: Line) -> Tile:
        if old_bits == 1:
            return self.lifted(lambda test: self.context.where(test, 1 if name == "extui" else -1, 0), tile)
        if name == "trunci":
            return self.fitting(tile, 32, line, ()) if bits == 32 else Tile(self._signed(tile, bits).at)
        return Tile((self._unsigned(tile, old_bits) if name == "extui" else tile).at)

    def _exact(self, name: str, tiles: Sequence[Tile], bits: int) -> Tile | None:
        """The operations that cannot wrap."""
        if name in ("divsi", "remsi") and not all(tile.is_constant for tile in tiles):
            return self.lifted(lambda a, b: self._truncated(a, b, name == "divsi"), *tiles)
        functions: dict[str, Callable[..., Expr]] = {
            **_BITS,
            "divsi": operator.floordiv,
            "remsi": operator.mod,
            "minsi": self.context.min,
            "maxsi": self.context.max,
            "shrsi": operator.rshift,
        }
        if name in functions:
            return self.lifted(functions[name], *tiles)
        if name == "mulhiui":
            result = self.lifted(lambda a, b: a * b >> bits, *(self._unsigned(tile, bits) for tile in tiles))
        elif name.endswith("ui") and name[:-2] + "si" in functions:
            result = self.lifted(functions[name[:-2] + "si"], *(self._unsigned(tile, bits) for tile in tiles))
        else:
            return None
        return self.lifted(lambda value: self._as_signed(value, bits), result)

    def _as_signed(self, value: Expr, bits: int) -> Expr:
        fits = self._is_within(value, bits)
        return value if fits.kind == Kind.TRUE else self.context.where(fits, value, value - 2**bits)

    # ---- Operations that move lanes ----

    def moved(self, operation: Operation, values: Sequence[Value]) -> list[Value] | None:
        name, old, zero = operation.name, shape_of(operation.types), self.context.expr(0)
        if name == "tt.join":
            first = Tile(lambda i: applied(lambda k: k == 0, self.lane(i[-1], self.context.expr(2))))
            halves = (_reindexed(value, lambda i: i[:-1]) for value in values)
            return [self.chosen(first, *halves, is_scalar=False)]
        if name == "tt.split":
            return [_reindexed(values[0], lambda i, k=k: (*i, zero + k)) for k in (0, 1)]  # type: ignore[misc]
        if name == "tt.reshape":
            return [
                mapped(lambda tile: self._reshaped(tile, old, shape_of(operation.result_type)), values[0])
            ]
        axis, order = (operation.numbers("axis") or [0])[0], operation.numbers("order")
        sources: dict[str, Callable[[Index], Index]] = {
            "tt.splat": lambda _: (),
            "tt.unsplat": lambda _: (zero,) * len(old),
            "tt.expand_dims": lambda i: (*i[:axis], *i[axis + 1 :]),
            "tt.broadcast": lambda i: tuple(k if n > 1 else zero for k, n in zip(i, old, strict=True)),
            "tt.trans": lambda i: tuple(i[order.index(k)] for k in range(len(order))),
        }
        return [_reindexed(values[0], sources[name])] if name in sources else None

    def _reshaped(self, tile: Tile, old: Sequence[int], new: Sequence[int]) -> Tile:
        def at(index: Index) -> Term:
            if self.has_stand_ins and STAND_IN in old:
                raise NeedsConstantsError("a tile with a stand-in length is reshaped")
            lanes = [self.lane(k, self.context.expr(n)) for k, n in zip(index, new, strict=True)]
            flat = self.symbols.sum(lane.value * math.prod(new[k + 1 :]) for k, lane in enumerate(lanes))
            self._test_the_limit()
            term = tile.at(tuple(flat // math.prod(old[k + 1 :]) % n for k, n in enumerate(old)))
            return Term(term.value, merged(term.notes, *(lane.notes for lane in lanes)))

        return Tile(at, tile.wide)

    def reduced(self, operation: Operation, values: Sequence[Value], what: str) -> list[Value] | None:
        """A reduction that only selects, as `max` and `argmax` do, gives one of its lanes."""
        head, *body, end = operation.regions[0]
        count, axis = len(values), operation.numbers("axis")[0]
        origins = {name: {place % count} for place, name in enumerate(head.operands)}
        for one in body:
            selects = one.name in ("arith.select", "arith.maxsi", "arith.minsi", "arith.maxui", "arith.minui")
            found = set().union(*(origins.get(name, {-1}) for name in one.operands[-2:])) if selects else {-1}
            origins.update(dict.fromkeys(one.results, found))
        if any(origins.get(name) != {place} for place, name in enumerate(end.operands)):
            return None

        def picked(value: Value) -> Value:
            pick = self.pick(what)
            return _reindexed(value, lambda i: (*i[:axis], pick.at(i).value, *i[axis:]))

        return list(map(picked, values))


def _reindexed(value: Value, source: Callable[[Index], Index]) -> Value:
    return mapped(lambda tile: Tile(lambda index: tile.at(source(index)), tile.wide), value)
