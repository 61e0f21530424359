"""What is statically known: the truth of a condition, and the range of a number."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import sympy
import torch
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ..sympy import Node
from ._knowledge import connected_to, declare_loops, facts_of, refuse_jagged, sizes_of
from ._lifetimes import (
    THIS_THREAD,
    Range,
    ShapeEnv,
    enforced_range,
    has_guards,
    may_pytorch_know_more,
    replaced,
)
from ._prologue import as_pytorch_would, relied_on
from ._reader import Reader, symbols_of
from ._replay import is_replaying
from ._sizes import Sizes, assume_if_possible
from ._versions import hints_of


@dataclass
class _Verdict:
    value: Node | None
    may_pytorch_know_more: bool = field(compare=False)
    """Of an opaque part, or from the normal form of an `or`."""
    is_claim: bool


def _verdict_relied_on(sizes: Sizes, key: Hashable, ask: Callable[[Reader], _Verdict]) -> _Verdict:
    return relied_on(sizes, key, ask, lambda verdict: verdict.is_claim)


def _value_of(reader: Reader, expr: Expr) -> Node | None:
    if expr.is_condition:
        truth = reader.context.prove(expr)
        return None if truth is None else sympy.true if truth else sympy.false
    lo, hi = reader.context.bounds(expr)
    return sympy.Integer(lo) if lo is not None and lo == hi else None


def _verdict(reader: Reader, expr: Expr, claims_only_truth: bool = False) -> _Verdict:
    value = _value_of(reader, expr)
    is_claim = value is sympy.true if claims_only_truth else value is not None
    return _Verdict(value, bool(reader.opaques) or expr.kind in (Kind.AND, Kind.OR, Kind.NOT), is_claim)


def _checked(env: ShapeEnv, symbols: frozenset[Node], verdict: _Verdict) -> Node | None:
    """PyTorch gets its turn where it knows more, and where an open question stops the compilation."""
    if verdict.value is None and (
        verdict.may_pytorch_know_more
        or may_pytorch_know_more(env)
        or any(map(env.is_unbacked_symint, symbols))
    ):
        raise UnsupportedError("the question is open")
    return verdict.value


def _static_value(env: ShapeEnv, build: Callable[..., Expr] | None, *operands: Node) -> Node | None:
    """The constant that build(*operands), or with no `build` the operand, is under the facts; or None."""
    nodes = [replaced(env, operand) for operand in operands]
    symbols = frozenset().union(*map(symbols_of, nodes))

    def ask(reader: Reader) -> _Verdict:
        declare_loops(reader, env, symbols, {})
        exprs = [reader.from_sympy(node) for node in nodes]
        return _verdict(reader, build(*exprs) if build else exprs[0], claims_only_truth=bool(build))

    verdict = _verdict_relied_on(sizes_of(env, symbols), (build, *nodes), ask)
    if verdict.value is None and (connected := connected_to(env, symbols)) != symbols:
        verdict = _verdict_relied_on(sizes_of(env, connected), (build, *nodes), ask)
    return _checked(env, symbols, verdict)


def _as_it_is(expr: Expr) -> Expr:
    return expr


def _range_given(env: ShapeEnv, symbol: Node, given: Range) -> Range:
    """PyTorch derives a loop's upper end from the ranges of the sizes, so it holds only where those do."""
    if given is None or symbol in env.var_to_range or has_guards(env):
        return enforced_range(env, symbol, given)
    return ValueRanges(given.lower, int_oo) if given.is_int else None


def _value_under(
    env: ShapeEnv, node: Node, axioms: Sequence[Node], ranges: Mapping[Node, Range]
) -> Node | None:
    """With no axioms, PyTorch is asking whether it may leave a guard out. Otherwise they are the loops'
    extents, and all of its guards and checks."""
    node = replaced(env, node)
    symbols = symbols_of(node)
    loop_vars = symbols - env.var_to_range.keys()
    extents = [replaced(env, axiom) for axiom in axioms if not loop_vars.isdisjoint(symbols_of(axiom))]
    symbols = symbols.union(*map(symbols_of, extents))
    refuse_jagged(env, symbols)
    given = {replaced(env, axiom) for axiom in axioms}
    facts = [fact for fact in facts_of(env) if fact in given] if given else []
    sizes = Sizes({symbol: _range_given(env, symbol, ranges.get(symbol)) for symbol in symbols}, facts)

    def ask(reader: Reader) -> _Verdict:
        for extent in dict.fromkeys(extents):
            assume_if_possible(reader, extent)
        return _verdict(reader, reader.from_sympy(node))

    return _checked(env, symbols, _verdict_relied_on(sizes, (node, *extents, *sizes.ranges.items()), ask))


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
    if axioms is None and THIS_THREAD.is_issuing_guards:
        axioms = ()
    if axioms is None and var_to_range is None:
        return _static_value(env, None, expr)
    if axioms is None:
        raise UnsupportedError("the guards may not hold in other ranges")
    axioms = [axiom for axiom in axioms if not isinstance(axiom, bool)]
    return _value_under(env, expr, axioms, env.var_to_range if var_to_range is None else dict(var_to_range))


def is_known(build: Callable[..., Expr] = _as_it_is) -> Callable[..., bool]:
    """A method `statically_known_...` of SizeVarAllocator."""

    def method(allocator: Node, *operands: Node, **named: Node) -> bool:
        if named or not all(isinstance(operand, (int, sympy.Basic)) for operand in operands):
            raise UnsupportedError("expected integer expressions, by position")
        env = allocator.shape_env
        if is_replaying() and any(map(env.is_unbacked_symint, symbols_of(sympy.Tuple(*operands)))):
            return False
        return bool(_static_value(env, build, *operands))

    return method


def is_multiple(numerator: Expr, denominator: Expr) -> Expr:
    """As in PyTorch, the denominator is taken not to be zero."""
    return numerator % denominator == 0


def bound(expr: Node, ranges: Mapping[Node, Range] | None = None) -> Range:
    """bound_sympy, which takes the sizes that `ranges` lacks from the graph being compiled."""
    if not isinstance(expr, sympy.Expr):
        raise UnsupportedError("only a number has bounds")
    tracing = torch._guards.TracingContext.try_get()
    env = tracing and tracing.fake_mode and tracing.fake_mode.shape_env
    known = {symbol: (ranges or {}).get(symbol) for symbol in symbols_of(expr)}
    if env and not has_guards(env) and hints_of(env):
        raise UnsupportedError("PyTorch trusts ranges that nothing checks")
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

    with as_pytorch_would(all(factor.as_base_exp()[0].is_Atom for factor in sympy.Mul.make_args(expr))):
        lo, hi = relied_on(Sizes(known), (expr, *known.items()), ask)
    return ValueRanges(-int_oo if lo is None else lo, int_oo if hi is None else hi)
