"""A question on data that PyTorch cannot decide, and would stop at."""

from __future__ import annotations

import contextlib
import inspect
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

import sympy
import torch
from torch._dynamo import symbolic_convert

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ..sympy import Node, function_name
from ._floats import LARGEST_EXACT, ROUNDINGS
from ._knowledge import connected_to, sizes_of
from ._lifetimes import ShapeEnv, replaced
from ._reader import Reader, symbols_of
from ._sizes import in_order
from ._versions import hints_of

_Answer = TypeVar("_Answer")
_LARGEST_COUNT = 2**48  # leaves a double room for a small factor


def _has_rounding(node: Node) -> bool:
    return function_name(node) in ROUNDINGS or any(map(_has_rounding, node.args))


class _Question:
    def __init__(self, env: ShapeEnv, question: Node) -> None:
        self.env, self.node = env, replaced(env, question)
        self.symbols = connected_to(env, symbols_of(self.node))

    def checks(self) -> Iterator[Node]:
        """Also those that PyTorch does not enforce, and that we therefore take no fact from."""
        stated = (one.expr for group in self.env.deferred_runtime_asserts.values() for one in group)
        return (check for check in stated if not symbols_of(check).isdisjoint(self.symbols))

    def limits(self, largest: int) -> list[Node]:
        """On the numbers from data, if the question has a float."""
        data = filter(self.env.is_unbacked_symint, symbols_of(self.node) if _has_rounding(self.node) else ())
        return [limit for symbol in in_order(data) for limit in (symbol <= largest, symbol >= -largest)]

    def ask(self, largest: int, ask: Callable[[Reader, Expr], _Answer]) -> _Answer:
        def within_limits(reader: Reader) -> _Answer:
            for limit in self.limits(largest):
                reader.context.assume(reader.from_sympy(limit))
            return ask(reader, reader.from_sympy(self.node))

        return sizes_of(self.env, self.symbols).answer(object(), within_limits)


def would_stop_the_compilation() -> bool:
    """Otherwise Dynamo breaks the graph, and Python decides."""
    translator = getattr(symbolic_convert.tls, "current_tx", None)
    return bool(torch.compiler.is_exporting() or (translator and translator.one_graph))


def checks_that_settle(env: ShapeEnv, node: Node) -> list[Node]:
    """`4*ceil(u / 4) >= u` is false only where a double cannot hold u, which an assertion can rule out."""

    def is_settled(reader: Reader, expr: Expr) -> bool:
        return expr.is_condition and reader.context.prove(expr) is not None

    question = _Question(env, node)
    for largest in (LARGEST_EXACT, _LARGEST_COUNT) if question.limits(1) else ():
        if question.ask(largest, is_settled):
            return question.limits(largest)
    return []


def _negated(condition: Expr) -> Expr:
    opposites = {Kind.EQ: Kind.NE, Kind.LT: Kind.GE, Kind.GT: Kind.LE, Kind.AND: Kind.OR}
    opposites |= {b: a for a, b in opposites.items()}
    parts = condition.operands
    if condition.kind not in opposites:
        return parts[0] if condition.kind == Kind.NOT else ~condition
    parts = tuple(map(_negated, parts)) if condition.kind in (Kind.AND, Kind.OR) else parts
    return condition.context.build(opposites[condition.kind], parts)


def _as_python(condition: Expr) -> str:
    """`and` and `or` would ask for the truth of a part."""
    if condition.kind == Kind.NOT:
        return _as_python(_negated(condition.operands[0]))
    if condition.kind in (Kind.AND, Kind.OR):
        joint = " & " if condition.kind == Kind.AND else " | "
        return joint.join(f"({_as_python(part)})" for part in condition.operands)
    text = re.sub(r"\b(Min|Max|Abs)\(", lambda call: call[0].lower(), str(condition))
    if re.search(r"[A-Z]\w*\(", text):
        raise UnsupportedError("the condition has no plain spelling")
    return text


def _weakest_check(condition: Expr) -> str:
    """The condition itself, less what is known already."""
    context = condition.context
    plain = context.simplify(condition)
    with context.scope(rollback=True):
        context.assume(plain)
        return f"torch._check({_as_python(plain if context.prove(condition) else condition)})"


def _example(reader: Reader, question: _Question, condition: Expr) -> dict[str, int]:
    """With the sizes of this very call, if those allow it. SymPy confirms that it passes every check."""
    context, hints = reader.context, hints_of(question.env)
    symbols = {str(reader.from_sympy(symbol)): symbol for symbol in in_order(question.symbols)}
    pins = [context.symbol(name) == int(hints[one]) for name, one in symbols.items() if one in hints]
    found = context.example(context.build(Kind.AND, [condition, *pins, True])) or context.example(condition)
    point = {name: value for name, value in (found or {}).items() if name in symbols}
    values = {symbols[name]: sympy.Integer(value) for name, value in point.items()}
    if not point or not all(str(symbol) in symbols for symbol in condition.symbols):
        raise UnsupportedError("no example is known")
    with contextlib.suppress(ArithmeticError, AssertionError):
        if all(check.xreplace(values) is sympy.true for check in question.checks()):
            return point
    raise UnsupportedError("a check that we do not read rules the example out")


def _point_text(point: dict[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _outcomes(reader: Reader, question: _Question, expr: Expr) -> Iterator[str]:
    if expr.is_condition:
        for truth, case in (("true", expr), ("false", _negated(expr))):
            example = _point_text(_example(reader, question, case))
            yield f"It is {truth} at {example}. If it always is, add {_weakest_check(case)}"
        return
    point = _example(reader, question, expr <= expr)
    other = _example(reader, question, expr.context.build(Kind.NE, [expr, expr.evaluate(point)]))
    yield from (f"It is {expr.evaluate(one)} at {_point_text(one)}." for one in (point, other))
    yield "If it is always the same, say so with torch._check(... == VALUE)"


def _users_names(env: ShapeEnv) -> dict[str, str]:
    """Of the innermost function outside PyTorch. Under Dynamo none runs, and the symbols keep their names."""
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).split(".")[0] in ("torch", "sizevars"):
        frame = frame.f_back
    found = list(reversed(frame.f_locals.items())) if frame else []
    tensors = [
        (name, value) for name, value in found if isinstance(value, torch.Tensor) and not value.is_nested
    ]
    named = [(f"{name}.shape[{k}]", size) for name, tensor in tensors for k, size in enumerate(tensor.shape)]
    sizes = [(value.node, name) for name, value in (*named, *found) if isinstance(value, torch.SymInt)]
    return {str(node.expr): name for node, name in sizes if node.shape_env is env and node.expr.is_Symbol}


def explanation_of(env: ShapeEnv, node: Node) -> str:
    """Raises UnsupportedError unless it finds an example of each outcome."""
    question = _Question(env, node)
    if not question.symbols <= env.var_to_range.keys():
        raise UnsupportedError("a symbol is not known")
    lines = question.ask(_LARGEST_COUNT, lambda reader, expr: list(_outcomes(reader, question, expr)))
    names = _users_names(env)
    return "sizevars: the checks so far leave this open.\n  " + re.sub(
        r"\w+", lambda word: names.get(word[0], word[0]), "\n  ".join(lines)
    )
