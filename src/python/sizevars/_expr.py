"""Expressions and their operators."""

from __future__ import annotations

import enum
import numbers
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from . import _native

if TYPE_CHECKING:

    class Kind(enum.IntEnum):
        (
            INT, SYMBOL, ADD, MUL, NEG, POW, FLOORDIV, MOD, MIN, MAX, ABS, WHERE,
            EQ, NE, LT, LE, GT, GE, AND, OR, NOT, TRUE, FALSE,
            BIT_AND, BIT_OR, BIT_XOR, BIT_NOT, SHIFT_LEFT, SHIFT_RIGHT, POW2, LOG2, NEXT_POW2, LOOKUP,
            RECIPROCAL,
        ) = range(34)  # fmt: skip

else:
    Kind = enum.IntEnum("Kind", [name.upper() for name in _native.kind_names], start=0, module=__name__)
    Kind.__doc__ = "The operation at the root of an expression, as in `sv_kind`. `SV_EXP2` is `POW2`."

Operand: TypeAlias = "Expr | int | str"
_Key = TypeVar("_Key", bound="Expr | str")
_KINDS = tuple(Kind)


def _as_operand(value: object) -> Expr | int | None:
    """The integers of NumPy and SymPy count too."""
    if isinstance(value, (Expr, int)):
        return value
    return int(value) if isinstance(value, numbers.Integral) else None


def _operator(kind: Kind, *, reflected: bool = False) -> Callable[[Expr, Expr | int], Expr]:
    def apply(self: Expr, other: Expr | int) -> Expr:
        operand = _as_operand(other)
        if operand is not None:
            return self.context.build(kind, (operand, self) if reflected else (self, operand))
        # Python would fall back to identity, and a context would take that False for a condition.
        if kind in (Kind.EQ, Kind.NE) and other is not None:
            raise TypeError(f"an Expr compares with an Expr or an int, not with {type(other).__name__}")
        return NotImplemented  # type: ignore[no-any-return]

    return apply


def _connective(
    logical: Kind, bitwise: Kind, *, reflected: bool = False
) -> Callable[[Expr, Expr | int], Expr]:
    """Joins two conditions, or the bits of two numbers. One of each is refused."""
    on_conditions, on_numbers = (
        _operator(logical, reflected=reflected),
        _operator(bitwise, reflected=reflected),
    )

    def apply(self: Expr, other: Expr | int) -> Expr:
        is_condition = other.is_condition if isinstance(other, Expr) else isinstance(other, bool)
        return (on_conditions if self.is_condition or is_condition else on_numbers)(self, other)

    return apply


class Expr(_native.Handle):
    """An immutable number or condition. Operators build, and simplify nothing."""

    __slots__ = ()

    __add__, __radd__ = _operator(Kind.ADD), _operator(Kind.ADD, reflected=True)
    __mul__, __rmul__ = _operator(Kind.MUL), _operator(Kind.MUL, reflected=True)
    __floordiv__, __rfloordiv__ = _operator(Kind.FLOORDIV), _operator(Kind.FLOORDIV, reflected=True)
    __mod__, __rmod__ = _operator(Kind.MOD), _operator(Kind.MOD, reflected=True)
    __and__ = _connective(Kind.AND, Kind.BIT_AND)
    __rand__ = _connective(Kind.AND, Kind.BIT_AND, reflected=True)
    __or__ = _connective(Kind.OR, Kind.BIT_OR)
    __ror__ = _connective(Kind.OR, Kind.BIT_OR, reflected=True)
    __lshift__, __rlshift__ = _operator(Kind.SHIFT_LEFT), _operator(Kind.SHIFT_LEFT, reflected=True)
    __rshift__, __rrshift__ = _operator(Kind.SHIFT_RIGHT), _operator(Kind.SHIFT_RIGHT, reflected=True)
    __xor__, __rxor__ = _operator(Kind.BIT_XOR), _operator(Kind.BIT_XOR, reflected=True)
    __lt__, __le__ = _operator(Kind.LT), _operator(Kind.LE)
    __gt__, __ge__ = _operator(Kind.GT), _operator(Kind.GE)
    __eq__, __ne__ = _operator(Kind.EQ), _operator(Kind.NE)  # type: ignore[assignment]

    def __sub__(self, other: Expr | int) -> Expr:
        operand = _as_operand(other)
        return NotImplemented if operand is None else self + -operand

    def __rsub__(self, other: int) -> Expr:
        return other + -self

    def __pow__(self, exponent: int) -> Expr:
        return self.context.build(Kind.POW, (self, exponent))

    def __rpow__(self, base: int) -> Expr:
        return self.context.build(Kind.POW2, (self,)) if base == 2 else NotImplemented

    def __neg__(self) -> Expr:
        return self.context.build(Kind.NEG, (self,))

    def __pos__(self) -> Expr:
        return self

    def __abs__(self) -> Expr:
        return self.context.build(Kind.ABS, (self,))

    def __invert__(self) -> Expr:
        return self.context.build(Kind.NOT if self.is_condition else Kind.BIT_NOT, (self,))

    def __hash__(self) -> int:
        return self._address

    def __bool__(self) -> bool:
        """Guessing here would let `and`, `or`, `if` and `0 <= i < n` drop half of a condition unseen."""
        if self.kind in (Kind.EQ, Kind.NE, Kind.LE, Kind.GE) and self.operands[0].same_as(self.operands[1]):
            return self.kind != Kind.NE
        if not self.symbols:
            return bool(self.evaluate({}))
        raise TypeError(
            f"the truth of `{self}` depends on its symbols: join conditions with & | ~, "
            "ask with Context.prove(), or compare spellings with same_as()"
        )

    def __int__(self) -> int:
        value = self.context._value(self)
        if value is None:
            raise TypeError(f"`{self}` is not an integer literal")
        return value

    def __str__(self) -> str:
        return self.context._print(self)

    def __repr__(self) -> str:
        return f"Expr({str(self)!r})"

    @property
    def kind(self) -> Kind:
        return _KINDS[self.context._kind(self)]

    @property
    def is_condition(self) -> bool:
        return self.context._is_condition(self)

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.context._operands(self)

    @property
    def symbols(self) -> tuple[Expr, ...]:
        """The distinct symbols, in the order in which they are written."""
        return self.context._symbols(self)

    def same_as(self, other: Operand) -> bool:
        """Whether the two are built alike."""
        return self.context.expr(self)._address == self.context.expr(other)._address

    def substitute(self, replacements: Mapping[_Key, Operand]) -> Expr:
        """Replaces subexpressions, all at once, and simplifies nothing."""
        return self.context._substitute(self, list(replacements), list(replacements.values()))

    def evaluate(self, values: Mapping[_Key, int]) -> int:
        """Computes exactly, and ignores the facts. A condition gives 1 or 0."""
        return self.context._evaluate(self, dict(values))


class Table:
    """Comes from `Context.table()`. Unlike a tensor's, its `[index]` is the value that is stored there."""

    __iter__ = None  # or Python would count through t[0], t[1], ..., without end

    def __init__(self, symbol: Expr) -> None:
        self.symbol = symbol

    def __getitem__(self, index: Operand) -> Expr:
        return self.symbol.context.build(Kind.LOOKUP, (self.symbol, index))
