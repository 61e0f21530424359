"""Writes our expressions in PyTorch's functions, in the expanded form that Inductor compares."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterable

import sympy
from torch.utils._sympy.functions import FloorDiv, Max, Min, ModularIndexing, Where

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ..sympy import RELATIONS, Node
from ._reader import Reader


def expanded_product(*factors: Node) -> Node:
    return sympy.Add(*itertools.starmap(sympy.Mul, itertools.product(*map(sympy.Add.make_args, factors))))


_BUILDERS: dict[Kind, Callable[..., Node]] = {
    Kind.ADD: sympy.Add,
    Kind.MUL: expanded_product,
    Kind.NEG: operator.neg,
    Kind.POW: lambda base, exponent: expanded_product(*[base] * exponent),
    Kind.MIN: Min,
    Kind.MAX: Max,
}


class Writer:
    """Raises UnsupportedError rather than give a form that some printer or rule of PyTorch gets wrong."""

    def __init__(self, reader: Reader, new_symbols: Iterable[tuple[Expr, Node]] = ()) -> None:
        self._reader, self._context = reader, reader.context
        self._written = {address: node for address, (_, node) in reader.calls.items()}
        self._written.update((symbol._address, node) for symbol, node in new_symbols)

    def write(self, expr: Expr) -> Node:
        node = self._written.get(expr._address)
        if node is None:
            node = self._written[expr._address] = self._write_new(expr)
        return node

    def _write_new(self, expr: Expr) -> Node:
        kind = expr.kind
        if kind == Kind.INT:
            return sympy.Integer(int(expr))
        if kind == Kind.SYMBOL:
            opaque = self._reader.opaques.get(str(expr))
            return opaque.node.xreplace(opaque.values) if opaque else self._reader.to_sympy(expr)
        if kind in (Kind.FLOORDIV, Kind.MIN, Kind.MAX) and (known := self._from_known_call(expr)) is not None:
            return known
        if kind in _BUILDERS:
            return _BUILDERS[kind](*map(self.write, expr.operands))
        if kind == Kind.FLOORDIV:
            return FloorDiv(self.write(expr.operands[0]), self._write_divisor(expr.operands[1]))
        if kind == Kind.MOD:
            return self._write_remainder(*expr.operands)
        if kind == Kind.WHERE:
            return self._write_choice(*expr.operands)
        if kind == Kind.ABS and self._was_given(sympy.Abs):
            return sympy.Abs(self.write(expr.operands[0]))
        raise UnsupportedError(f"not every printer of PyTorch takes `{expr}` as a number")

    def _was_given(self, function: Node) -> bool:
        return any(node.func is function for _, node in self._reader.calls.values())

    def _from_known_call(self, expr: Expr) -> Node | None:
        """Inductor compares spellings, so its (n - 1)//2 + 1 must not come back as (n + 1)//2."""
        symbols = {symbol._address for symbol in expr.symbols}
        for known, node in self._reader.calls.values():
            if known.kind == expr.kind and {symbol._address for symbol in known.symbols} == symbols:
                difference = self._context.simplify(expr - known)
                if difference.kind == Kind.INT:
                    return node + int(difference)
        return None

    def _write_divisor(self, divisor: Expr) -> Node:
        """PyTorch merges nested quotients, which is right only for positive divisors."""
        if not self._context.prove(divisor > 0):
            raise UnsupportedError(f"the divisor `{divisor}` may not be positive")
        return self.write(divisor)

    def _made_natural(self, base: Expr, period: Expr) -> Expr:
        """A remainder is the same a period further on. The sum fits if the query has a dividend as large."""
        raised = self._context.simplify(base + period)
        calls = (node for _, node in self._reader.calls.values() if isinstance(node, ModularIndexing))
        dividends = (self._reader.from_sympy(call.args[0]) for call in list(calls))
        if self._context.prove(raised >= 0) and any(self._context.prove(raised <= one) for one in dividends):
            return raised
        raise UnsupportedError(f"C's remainder of `{base}` may be negative")

    def _write_remainder(self, dividend: Expr, modulus: Expr) -> Node:
        base, divisor = (
            dividend.operands if dividend.kind == Kind.FLOORDIV else (dividend, self._context.expr(1))
        )
        if not self._context.prove(dividend >= 0):
            base = self._made_natural(base, divisor * modulus)
        given = self.write(base)
        node = ModularIndexing(given, self._write_divisor(divisor), self._write_divisor(modulus))
        # PyTorch drops multiples of the modulus, which may be what keeps the dividend from being negative.
        is_changed = isinstance(node, ModularIndexing) and node.args[0] != given
        if is_changed and not self._context.prove(self._reader.from_sympy(node.args[0]) >= 0):
            raise UnsupportedError(f"PyTorch's form of `{dividend}` may be negative")
        return node

    def _write_choice(self, condition: Expr, then: Expr, otherwise: Expr) -> Node:
        """Triton computes both arms, so their divisors too must be safe with no help from the condition."""
        if not self._was_given(Where) or condition.kind not in RELATIONS:
            raise UnsupportedError(f"not every printer of PyTorch takes a choice on `{condition}`")
        relation = RELATIONS[condition.kind](*map(self.write, condition.operands))
        return Where(relation, self.write(then), self.write(otherwise))
