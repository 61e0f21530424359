"""Reads PyTorch's expressions by what its generated code computes.

Where that differs from our arithmetic, or is not integer arithmetic at all, the subexpression is *opaque*: a
new symbol stands for it, and it is handed back as it came.
"""

from __future__ import annotations

import copy
import functools
import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import sympy
from torch.utils._sympy.symbol import SymT, symbol_is_type

from .._context import Context
from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ..sympy import Converter, Node, function_name, rounded
from ._floats import ROUNDINGS, fraction_of

# C's and Triton's `%` truncates, and these are printed with it. As constants they fold as in Python.
_TRUNCATING = {"ModularIndexing", "Mod"}
_EXACT = {"FloorDiv", "CleanDiv", "PythonMod", "Min", "Max", "Abs", "Where", "Piecewise", "Identity"}
_DIVIDING = {"FloorDiv", "CleanDiv", "PythonMod", *_TRUNCATING}
_BITWISE = {f"BitwiseFn_bitwise_{name.lower()}": Kind[f"BIT_{name}"] for name in ("AND", "OR", "XOR")}


@functools.lru_cache(maxsize=1 << 14)
def symbols_of(node: Node) -> frozenset[Node]:
    if node.is_Symbol:
        return frozenset([node])
    return frozenset().union(*map(symbols_of, node.args))


@functools.lru_cache(maxsize=1 << 14)
def is_polynomial(node: Node) -> bool:
    return bool(
        node.is_Atom or ((node.is_Add or node.is_Mul or node.is_Pow) and all(map(is_polynomial, node.args)))
    )


def is_call(node: Node) -> bool:
    return isinstance(node, sympy.core.function.Application) and isinstance(node, sympy.Expr)


class Opaque(NamedTuple):
    symbol: Expr
    node: Node
    values: Mapping[Node, Node]
    """Those that were put for the node's symbols."""
    operands: list[Expr] | None
    """None if they are not all integers."""


class Reader(Converter):
    """Valid for as long as the scope that it was made in."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.opaques: dict[str, Opaque] = {}
        self.calls: dict[int, tuple[Expr, Node]] = {}
        """The calls that were read exactly and as they stand, by the address of our form."""
        self.is_for_kernel = False
        """If so, `Identity` and floats are opaque, and so keep their spelling."""
        self.keeps_calls_without: frozenset[Node] | None = None
        """If set, a call that has none of these symbols is opaque, and so keeps its spelling."""
        self._values: Mapping[Node, Node] = {}
        self._parent: Reader | None = None
        self._is_defined = False

    def for_inner_scope(self) -> Reader:
        inner = Reader(self.context)
        inner._originals, inner.opaques = dict(self._originals), dict(self.opaques)
        inner._converted = {node: expr for node, expr in self._converted.items() if node.is_Symbol}
        return inner

    def at(self, values: Mapping[Node, Node]) -> Reader:
        """A reader that puts these values for symbols, all at once."""
        reader = copy.copy(self)
        reader._values, reader._parent, reader._converted = values, self, {}
        return reader

    def read_fact(self, fact: Node) -> Expr:
        """What holds is defined, so its divisors need no proof. It can be tested, so no part is opaque."""
        reader = copy.copy(self)
        reader._converted, reader._is_defined = dict(self._converted), True
        return reader.from_sympy(fact)

    def declare(self, symbol: Node, kind: str, *extent: Expr, **ends: int | None) -> None:
        # A loaded index is an integer, although Inductor does not always say so.
        if not (symbol.is_integer or symbol_is_type(symbol, SymT.TMP)):
            raise UnsupportedError(f"`{symbol}` is not an integer")
        self._converted[symbol] = getattr(self.context, kind)(self._name_for(symbol), *extent, **ends)

    def _spare_numbers(self) -> Iterator[int]:
        """A reader has its scope to itself, so the names of a closed scope serve again."""
        return itertools.count(len(self._originals))

    def _read(self, node: Node) -> Expr:
        if self._parent and node in self._values:
            return self._parent.from_sympy(self._values[node])
        if self._parent and symbols_of(node).isdisjoint(self._values):
            return self._parent.from_sympy(node)
        if is_call(node):
            return self._read_call(node)
        if (
            node.is_Relational
            and node.rel_op in ("==", "!=")
            and node.rhs == 0
            and function_name(node.lhs) == "Mod"
            and self._has_nonzero_divisors(node.lhs)
        ):
            # Whether a remainder is zero does not depend on the rounding.
            remainder = super()._read(node.lhs)
            return remainder == 0 if node.rel_op == "==" else remainder != 0
        return super()._read(node)

    def _read_symbol(self, symbol: Node) -> Expr:
        raise UnsupportedError(f"nothing is known of `{symbol}`")

    def _read_call(self, node: Node) -> Expr:
        name = function_name(node)
        try:
            expr = self._read_exactly(node, name)
        except UnsupportedError:
            return self._opaque(node, (None, None))
        if name in _TRUNCATING and not self._has_natural_operands(node):
            return self._opaque(node, self._remainder_range(node.args[-1]))
        if (name == "Identity" and self.is_for_kernel) or self._keeps(node):
            return self._opaque(node, self.context.bounds(expr))
        if not self._parent and name != "Identity":
            self.calls[expr._address] = expr, node
        return expr

    def _read_exactly(self, node: Node, name: str) -> Expr:
        if name in ROUNDINGS and not self.is_for_kernel:
            numerator, denominator = fraction_of(node.args[0], self.from_sympy, self._magnitude)
            if self.context.prove(denominator != 0):
                return rounded(name, numerator, denominator)
        if name in _BITWISE and not self.is_for_kernel and self.keeps_calls_without is None:
            return self.context.build(_BITWISE[name], [self.from_sympy(part) for part in node.args])
        if name in _EXACT - _DIVIDING or (name in _DIVIDING and self._has_nonzero_divisors(node)):
            return super()._read(node)
        raise UnsupportedError(f"`{name}` has no exact meaning here")

    def _has_nonzero_divisors(self, node: Node) -> bool:
        """Our proofs hold wherever an expression is defined, but a check must fail where it is not."""
        return self._is_defined or all(
            part.is_Integer or self.context.prove(self.from_sympy(part) != 0) for part in node.args[1:]
        )

    def _magnitude(self, expr: Expr) -> int | None:
        return self.context.bounds(abs(expr))[1]

    def _keeps(self, node: Node) -> bool:
        return self.keeps_calls_without is not None and symbols_of(node).isdisjoint(self.keeps_calls_without)

    def _has_natural_operands(self, node: Node) -> bool:
        return all(self.context.prove(self.from_sympy(operand) >= 0) for operand in node.args)

    def _remainder_range(self, modulus: Node) -> tuple[int | None, int | None]:
        most = self.context.bounds(abs(self.from_sympy(modulus)))[1]
        return (1 - most, most - 1) if most else (None, None)

    def _opaque(self, node: Node, ends: tuple[int | None, int | None]) -> Expr:
        if not node.is_integer or self._is_defined:
            raise UnsupportedError(f"`{type(node).__name__}` is not an integer function that we read")
        values = {symbol: value for symbol, value in self._values.items() if symbol in symbols_of(node)}
        try:
            operands = [self.from_sympy(operand) for operand in node.args]
        except UnsupportedError:
            operands = None
        for known in self.opaques.values():
            if (known.node == node and known.values == values) or self._has_operands(known, node, operands):
                return known.symbol
        name = self._name_for(sympy.Dummy())
        symbol = self.context.integer(name, lo=ends[0], hi=ends[1])
        self.opaques[name] = Opaque(symbol, node, values, operands)
        return symbol

    def _has_operands(self, known: Opaque, node: Node, operands: list[Expr] | None) -> bool:
        """Whether `known` is the same function of equal operands."""
        if known.node.func != node.func or not known.operands or len(known.operands) != len(operands or ()):
            return False
        return not self._keeps(node) and all(
            self.context.prove(a == b) for a, b in zip(known.operands, operands or (), strict=True)
        )
