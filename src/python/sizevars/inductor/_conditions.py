"""What is statically known: the truth of a condition, and the range of a number."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import sympy
import torch
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ..sympy import Node
from ._knowledge import (
    Sizes,
    assume_if_possible,
    connected_to,
    declare_loops,
    refuse_jagged,
    replaced,
    sizes_of,
)
from ._lifetimes import Range, ShapeEnv, are_all_axioms_enforced, enforced_range, is_compiling_ahead_of_time
from ._reader import Reader, symbols_of
from ._versions import hints_of


def _value_of(reader: Reader, expr: Expr) -> Node | None:
    if expr.is_condition:
        truth = reader.context.prove(expr)
        return None if truth is None else sympy.true if truth else sympy.false
    lo, hi = reader.context.bounds(expr)
    return sympy.Integer(lo) if lo is not None and lo == hi else None


def _verdict(reader: Reader, expr: Expr) -> tuple[Node | None, bool]:
    """The value, and whether PyTorch may know more: of an opaque part, or from the normal form of an `or`."""
    return _value_of(reader, expr), bool(reader.opaques) or expr.kind in (Kind.AND, Kind.OR, Kind.NOT)


def _checked(env: ShapeEnv, symbols: frozenset[Node], value: Node | None, may_know_more: bool) -> Node | None:
    """PyTorch gets its turn where it knows more, and where an open question stops the compilation."""
    if value is None and (
        may_know_more or not are_all_axioms_enforced(env) or any(map(env.is_unbacked_symint, symbols))
    ):
        raise UnsupportedError("the question is open")
    return value


def static_value(env: ShapeEnv, build: Callable[..., Expr], *operands: Node) -> Node | None:
    """The constant that build(*operands) is under the environment's ranges and guards, or None."""
    nodes = [replaced(env, operand) for operand in operands]
    symbols = frozenset().union(*map(symbols_of, nodes))

    def ask(reader: Reader) -> tuple[Node | None, bool]:
        declare_loops(reader, env, symbols, {})
        return _verdict(reader, build(*map(reader.from_sympy, nodes)))

    value, may_know_more = sizes_of(env, symbols).answer((build, *nodes), ask)
    if value is None and (connected := connected_to(env, symbols)) != symbols:
        value = sizes_of(env, connected).answer((build, *nodes), ask)[0]
    return _checked(env, symbols, value, may_know_more)


def _as_it_is(expr: Expr) -> Expr:
    return expr


def _value_under(
    env: ShapeEnv, node: Node, axioms: Sequence[Node], ranges: Mapping[Node, Range]
) -> Node | None:
    """Uses no guard but those in `axioms`: with none, PyTorch is asking whether it may leave a guard out."""
    node = replaced(env, node)
    symbols = symbols_of(node)
    loop_vars = symbols - env.var_to_range.keys()
    extents = [replaced(env, axiom) for axiom in axioms if not loop_vars.isdisjoint(symbols_of(axiom))]
    symbols = symbols.union(*map(symbols_of, extents))
    refuse_jagged(env, symbols)
    facts = [*axioms, *extents] if are_all_axioms_enforced(env) else extents
    sizes = Sizes({symbol: enforced_range(env, symbol, ranges.get(symbol)) for symbol in symbols})

    def ask(reader: Reader) -> tuple[Node | None, bool]:
        for axiom in dict.fromkeys(facts):
            if symbols_of(axiom) <= symbols:
                assume_if_possible(reader, axiom)
        return _verdict(reader, reader.from_sympy(node))

    return _checked(env, symbols, *sizes.answer(node, ask))


def _value_at_hints(env: ShapeEnv, node: Node) -> Node:
    hints = {symbol: hints_of(env).get(symbol) for symbol in symbols_of(node)}
    if not all(isinstance(hint, sympy.Integer) for hint in hints.values()):
        raise UnsupportedError("a size has no hint")

    def ask(reader: Reader) -> Node | None:
        return _value_of(reader, reader.at(hints).from_sympy(node))

    # A hint may lie outside a range that the user has asked for, so the ranges are left out.
    value = Sizes({}).answer(node, ask)
    if value is None:
        raise UnsupportedError("a part is opaque")
    return value


def evaluate_static(
    env: ShapeEnv,
    expr: Node,
    *,
    unbacked_only: bool = False,
    compute_hint: bool = False,
    size_oblivious: bool = False,
    axioms: Sequence[Node] | None = None,
    var_to_range: Sequence[tuple[Node, Range]] | None = None,
) -> Node | None:
    """ShapeEnv._maybe_evaluate_static"""
    if unbacked_only or (size_oblivious and env.size_like & symbols_of(replaced(env, expr))):
        raise UnsupportedError("this is not a question of what always holds")
    if compute_hint:
        return _value_at_hints(env, replaced(env, expr))
    if axioms is None and var_to_range is None:
        return static_value(env, _as_it_is, expr)
    if axioms is None:
        raise UnsupportedError("the guards may not hold in other ranges")
    axioms = [axiom for axiom in axioms if not isinstance(axiom, bool)]
    return _value_under(env, expr, axioms, env.var_to_range if var_to_range is None else dict(var_to_range))


def is_known(build: Callable[..., Expr] = _as_it_is) -> Callable[..., bool]:
    """A method `statically_known_...` of SizeVarAllocator."""

    def method(allocator: Node, *operands: Node, **named: Node) -> bool:
        if named or not all(isinstance(operand, (int, sympy.Basic)) for operand in operands):
            raise UnsupportedError("expected integer expressions, by position")
        return bool(static_value(allocator.shape_env, build, *operands))

    return method


def is_multiple(numerator: Expr, denominator: Expr) -> Expr:
    """As in PyTorch, the denominator is taken not to be zero."""
    return numerator % denominator == 0


def bound(expr: Node, ranges: Mapping[Node, Range] | None = None) -> Range:
    """bound_sympy, which takes the sizes that `ranges` lacks from the graph being compiled."""
    if not isinstance(expr, sympy.Expr):
        raise UnsupportedError("only a number has bounds")
    if is_compiling_ahead_of_time():
        raise UnsupportedError("PyTorch trusts ranges that nothing checks")
    tracing = torch._guards.TracingContext.try_get()
    env = tracing and tracing.fake_mode and tracing.fake_mode.shape_env
    known = {symbol: (ranges or {}).get(symbol) for symbol in symbols_of(expr)}
    if env:
        known = {
            symbol: enforced_range(env, symbol, given or env.var_to_range.get(symbol))
            for symbol, given in known.items()
        }

    def ask(reader: Reader) -> tuple[int | None, int | None]:
        ends = reader.context.bounds(reader.from_sympy(expr))
        if reader.opaques:
            raise UnsupportedError("PyTorch knows more of an opaque part")
        return ends

    lo, hi = Sizes(known).answer(expr, ask)
    return ValueRanges(-int_oo if lo is None else lo, int_oo if hi is None else hi)
