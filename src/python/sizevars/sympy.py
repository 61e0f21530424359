"""Conversion to and from SymPy. PyTorch's functions, such as FloorDiv, are read too."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import sympy

from ._context import Context
from ._errors import UnsupportedError
from ._expr import Expr, Kind

__all__ = ["Converter", "simplify"]

Node: TypeAlias = Any  # SymPy's expressions have no types

_KINDS = {
    "Add": Kind.ADD,
    "Mul": Kind.MUL,
    "Min": Kind.MIN,
    "Max": Kind.MAX,
    "Abs": Kind.ABS,
    "Mod": Kind.MOD,
    "PythonMod": Kind.MOD,
    "FloorDiv": Kind.FLOORDIV,
    "CleanDiv": Kind.FLOORDIV,
    "Where": Kind.WHERE,
    "Equality": Kind.EQ,
    "Unequality": Kind.NE,
    "StrictLessThan": Kind.LT,
    "LessThan": Kind.LE,
    "StrictGreaterThan": Kind.GT,
    "GreaterThan": Kind.GE,
    "And": Kind.AND,
    "Or": Kind.OR,
    "Not": Kind.NOT,
    "BooleanTrue": Kind.TRUE,
    "BooleanFalse": Kind.FALSE,
}

_ROUNDINGS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "floor": operator.floordiv,
    "FloorToInt": operator.floordiv,
    "ceiling": lambda a, b: -(-a // b),
    "CeilToInt": lambda a, b: -(-a // b),
    "TruncToInt": lambda a, b: a.context.where(a * b >= 0, a // b, -(-a // b)),
}

_CONNECTIVES = (Kind.AND, Kind.OR, Kind.NOT)
RELATIONS = {
    Kind.EQ: sympy.Eq,
    Kind.NE: sympy.Ne,
    Kind.LT: sympy.Lt,
    Kind.LE: sympy.Le,
    Kind.GT: sympy.Gt,
    Kind.GE: sympy.Ge,
}


def _call(function: Callable[..., Node], *operands: Node) -> Node:
    """SymPy's own rules can lose factors of floor and Mod, and take milliseconds over Min and Max."""
    return function(*operands, evaluate=all(operand.is_number for operand in operands))


def _product(*factors: Node) -> Node:
    """A multiple of one symbol or call is in SymPy's form already, and evaluating it only takes time."""
    is_plain = len(factors) == 2 and factors[0].is_Integer and abs(factors[0].p) > 1
    is_plain = is_plain and (factors[1].is_Symbol or (factors[1].is_Function and not factors[1].is_number))
    return sympy.Mul(*factors, evaluate=not is_plain)


def _sum(*terms: Node) -> Node:
    """Likewise, unlike terms only need SymPy's order: the number, and then the rest by `compare`."""
    parts = {1 if term.is_Number else term.as_coeff_Mul()[1] for term in terms}
    if len(parts) < len(terms) or any(term.is_Add or term is sympy.S.Zero for term in terms):
        return sympy.Add(*terms)
    ordered = sorted(terms, key=functools.cmp_to_key(sympy.Basic.compare))
    return sympy.Add(*sorted(ordered, key=lambda term: not term.is_Number), evaluate=False)


def _quotient(a: Node, b: Node) -> Node:
    return _call(sympy.floor, a * sympy.Rational(1, b) if b.is_Integer and b else a / b)


_BUILDERS: dict[Kind, Callable[..., Node]] = {
    Kind.ADD: _sum,
    Kind.MUL: _product,
    Kind.NEG: operator.neg,
    Kind.POW: sympy.Pow,
    Kind.FLOORDIV: _quotient,
    Kind.MOD: functools.partial(_call, sympy.Mod),
    Kind.MIN: functools.partial(_call, sympy.Min),
    Kind.MAX: functools.partial(_call, sympy.Max),
    Kind.ABS: sympy.Abs,
    Kind.WHERE: lambda condition, a, b: sympy.Piecewise((a, condition), (b, True)),
    **RELATIONS,
    Kind.AND: sympy.And,
    Kind.OR: sympy.Or,
    Kind.NOT: sympy.Not,
    Kind.BIT_NOT: lambda a: -1 - a,
    Kind.SHIFT_LEFT: lambda a, k: a * 2**k,
    Kind.SHIFT_RIGHT: lambda a, k: _quotient(a, 2**k),
    Kind.POW2: lambda k: 2**k,
    Kind.TRUE: lambda: sympy.true,
    Kind.FALSE: lambda: sympy.false,
}


_BIT_KINDS = (Kind.BIT_AND, Kind.BIT_OR, Kind.BIT_XOR)


def _without_bits(expr: Expr) -> Expr | None:
    """SymPy has no bit operations, but one with a literal is a sum of remainders."""
    value, literal = sorted(expr.operands, key=lambda operand: operand.kind == Kind.INT)
    if literal.kind != Kind.INT:
        return None
    mask = int(literal)
    common = value if mask < 0 else expr.context.expr(0)
    for bit in range(mask.bit_length() + 1):
        if step := (mask >> bit & 1) - (mask >> (bit + 1) & 1):
            common += step * (value % (2 << bit))
    if expr.kind == Kind.BIT_AND:
        return common
    return value + literal - (1 if expr.kind == Kind.BIT_OR else 2) * common


def function_name(node: Node) -> str:
    """The name of a class of SymPy or PyTorch. A user's own `Mod` could mean anything, so it has none."""
    module = type(node).__module__ or ""
    return type(node).__name__ if module.startswith(("sympy.", "torch.")) else ""


def rounded(function: str, numerator: Expr, denominator: Expr) -> Expr:
    """The quotient, rounded as by the function of SymPy or PyTorch that has this name."""
    return _ROUNDINGS[function](numerator, denominator)


def sign_range(symbol: Node) -> tuple[int | None, int | None]:
    """The range that the assumptions of an integer symbol give."""
    lo = 1 if symbol.is_positive else 0 if symbol.is_nonnegative else None
    hi = -1 if symbol.is_negative else 0 if symbol.is_nonpositive else None
    return lo, hi


class Converter:
    """Converts between SymPy and one context, and gives back the very symbols that it was given.

    An integer symbol stands for the context's symbol of the same name. Converting declares and assumes
    nothing.
    """

    def __init__(self, context: Context) -> None:
        self.context = context
        self._converted: dict[Node, Expr] = {}
        self._originals: dict[str, Node] = {}

    def from_sympy(self, node: Node) -> Expr:
        """Raises UnsupportedError for anything that has no exact meaning on integers."""
        if isinstance(node, int):
            return self.context.expr(node)
        expr = self._converted.get(node)
        if expr is None:
            expr = self._converted[node] = self._read(node)
        return expr

    def to_sympy(self, expr: Expr) -> Node:
        """`a // b` becomes floor(a/b), and Where a Piecewise. A new symbol becomes an integer Symbol."""
        return self._write(self.context.expr(expr), {})

    def _read(self, node: Node) -> Expr:
        if not isinstance(node, sympy.Basic):
            raise TypeError(f"expected a SymPy expression, but got {type(node).__name__}")
        if node.is_Integer:
            return self.context.expr(node.p)
        if isinstance(node, sympy.Symbol):
            return self._read_symbol(node)
        name = function_name(node)
        if name in _KINDS:
            return self.context.build(_KINDS[name], [self.from_sympy(arg) for arg in node.args])
        if name in _ROUNDINGS:
            return rounded(name, *self._read_fraction(node.args[0]))
        if name == "Pow" and node.exp.is_Integer and node.exp.p >= 0:
            return self.from_sympy(node.base) ** int(node.exp)
        if name == "ModularIndexing":
            base, divisor, modulus = map(self.from_sympy, node.args)
            return (base if node.args[1] == 1 else base // divisor) % modulus
        if name == "Identity":
            return self.from_sympy(node.args[0])
        if name == "Piecewise" and node.args[-1].cond is sympy.true:
            return self._read_pieces(node.args)
        raise UnsupportedError(f"`{node}` ({type(node).__name__}) has no exact meaning on integers")

    def _read_fraction(self, node: Node) -> list[Expr]:
        parts = node.args if function_name(node) == "IntTrueDiv" else node.as_numer_denom()
        return [self.from_sympy(part) for part in parts]

    def _read_pieces(self, pieces: tuple[Node, ...]) -> Expr:
        expr = self.from_sympy(pieces[-1].expr)
        for piece in reversed(pieces[:-1]):
            expr = self.context.where(self.from_sympy(piece.cond), self.from_sympy(piece.expr), expr)
        return expr

    def _read_symbol(self, symbol: Node) -> Expr:
        if not symbol.is_integer:
            raise UnsupportedError(
                f"`{symbol}` may not be an integer: make it with Symbol(..., integer=True)"
            )
        return self.context.symbol(self._name_for(symbol))

    def _name_for(self, node: Node) -> str:
        """A symbol keeps its name unless that is taken or is no name here."""
        name = node.name if type(node) is sympy.Symbol and self._is_name(node.name) else ""
        numbers = self._spare_numbers()
        while not name or self._originals.setdefault(name, node) != node:
            name = f"_sympy{next(numbers)}"
        return name

    def _spare_numbers(self) -> Iterator[int]:
        """Two converters must not give one name to different symbols."""
        return self.context._spare_numbers

    def _is_name(self, name: str) -> bool:
        try:
            return str(self.context.symbol(name)) == name
        except ValueError:
            return False

    def _write(self, expr: Expr, written: dict[int, Node]) -> Node:
        node = written.get(expr._address)
        if node is None:
            node = written[expr._address] = self._write_new(expr, written)
        return node

    def _write_new(self, expr: Expr, written: dict[int, Node]) -> Node:
        kind = expr.kind
        if kind == Kind.INT:
            return sympy.Integer(int(expr))
        if kind == Kind.SYMBOL:
            name = str(expr)
            if name not in self._originals:
                self._originals[name] = sympy.Symbol(name, integer=True)
            return self._originals[name]
        if kind in _BIT_KINDS and (arithmetic := _without_bits(expr)) is not None:
            return self._write(arithmetic, written)
        if kind not in _BUILDERS:
            raise UnsupportedError(f"SymPy has no counterpart of `{expr}`")
        parts = expr.operands
        condition_count = len(parts) if kind in _CONNECTIVES else int(kind == Kind.WHERE)
        operands = [self._write(operand, written) for operand in parts]
        for i, operand in enumerate(parts[condition_count:], condition_count):
            if operand.is_condition:
                operands[i] = sympy.Piecewise((1, operands[i]), (0, True))
        return _BUILDERS[kind](*operands)


def simplify(node: Node, facts: Iterable[Node] = ()) -> Node:
    """Simplifies a SymPy expression of integers, given the signs of its symbols and any facts."""
    node, facts = sympy.sympify(node, strict=True), [sympy.sympify(fact, strict=True) for fact in facts]
    converter = Converter(Context())
    for symbol in sympy.ordered(node.free_symbols.union(*(fact.free_symbols for fact in facts))):
        lo, hi = sign_range(symbol)
        converter.context.integer(str(converter.from_sympy(symbol)), lo=lo, hi=hi)
    for fact in facts:
        converter.context.assume(converter.from_sympy(fact))
    return converter.to_sympy(converter.context.simplify(converter.from_sympy(node)))
