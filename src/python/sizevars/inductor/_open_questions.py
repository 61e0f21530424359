"""A question on data that PyTorch cannot decide, and would stop at."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

import sympy
import torch

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from ..sympy import Node, function_name
from ._floats import ROUNDINGS
from ._knowledge import connected_to, in_order, replaced, sizes_of
from ._lifetimes import ShapeEnv
from ._reader import LARGEST_DIMENSION, Reader, symbols_of
from ._versions import hints_of

_Answer = TypeVar("_Answer")


def _has_rounding(node: Node) -> bool:
    return function_name(node) in ROUNDINGS or any(map(_has_rounding, node.args))


def _limits_for_floats(env: ShapeEnv, node: Node) -> list[Node]:
    """Within these, a double holds each number from data with room to spare."""
    data = in_order(filter(env.is_unbacked_symint, symbols_of(node))) if _has_rounding(node) else []
    return [limit for symbol in data for limit in (symbol <= LARGEST_DIMENSION, symbol >= -LARGEST_DIMENSION)]


def _ask(env: ShapeEnv, node: Node, ask: Callable[[Reader, Expr], _Answer]) -> _Answer:
    def within_limits(reader: Reader) -> _Answer:
        for limit in _limits_for_floats(env, node):
            reader.context.assume(reader.from_sympy(limit))
        return ask(reader, reader.from_sympy(node))

    return sizes_of(env, connected_to(env, symbols_of(node))).answer(object(), within_limits)


def checks_that_settle(env: ShapeEnv, question: Node) -> list[Node]:
    """`4*ceil(u / 4) >= u` is false only where a double cannot hold u, which an assertion can rule out."""
    node = replaced(env, question)
    limits = _limits_for_floats(env, node)

    def is_settled(reader: Reader, expr: Expr) -> bool:
        return expr.is_condition and reader.context.prove(expr) is not None

    helps = bool(limits) and _ask(env, node, is_settled)
    return limits if helps else []


def _as_python(condition: Expr) -> str:
    """`and` and `or` would ask for the truth of a part."""
    if condition.kind == Kind.NOT:
        return f"torch.sym_not({_as_python(condition.operands[0])})"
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


def _example(reader: Reader, env: ShapeEnv, condition: Expr) -> dict[str, int]:
    """With the sizes of this very call, if those allow it."""
    hints = hints_of(env)
    sizes = [size for size in condition.symbols if reader.to_sympy(size) in hints]
    pins = [size == int(hints[reader.to_sympy(size)]) for size in sizes]
    context = reader.context
    point = context.example(context.build(Kind.AND, [condition, *pins, True])) or context.example(condition)
    if not point or reader.opaques:
        raise UnsupportedError("no example is known")
    return point


def _point_text(point: dict[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def _outcomes(reader: Reader, env: ShapeEnv, expr: Expr) -> Iterator[str]:
    if expr.is_condition:
        for truth, case in (("true", expr), ("false", ~expr)):
            example = _point_text(_example(reader, env, case))
            yield f"It is {truth} at {example}. If it always is, add {_weakest_check(case)}"
        return
    point = _example(reader, env, expr <= expr)
    other = _example(reader, env, expr.context.build(Kind.NE, [expr, expr.evaluate(point)]))
    yield from (f"It is {expr.evaluate(one)} at {_point_text(one)}." for one in (point, other))
    yield "If it is always the same, say so with torch._check(... == VALUE)"


def _users_names(env: ShapeEnv) -> dict[str, str]:
    """Of the innermost function outside PyTorch. Under Dynamo none runs, and the symbols keep their names."""
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).split(".")[0] in ("torch", "sizevars"):
        frame = frame.f_back
    found = reversed(frame.f_locals.items()) if frame else ()
    sizes = [(value.node, name) for name, value in found if isinstance(value, torch.SymInt)]
    return {str(node.expr): name for node, name in sizes if node.shape_env is env and node.expr.is_Symbol}


def explanation_of(env: ShapeEnv, question: Node) -> str:
    """Raises UnsupportedError unless it finds an example of each outcome."""
    node = replaced(env, question)
    if not isinstance(node, sympy.Basic) or not symbols_of(node) <= env.var_to_range.keys():
        raise UnsupportedError("a symbol is not known")
    lines = _ask(env, node, lambda reader, expr: list(_outcomes(reader, env, expr)))
    names = _users_names(env)
    return "sizevars: the checks so far leave this open.\n  " + re.sub(
        r"\w+", lambda word: names.get(word[0], word[0]), "\n  ".join(lines)
    )
