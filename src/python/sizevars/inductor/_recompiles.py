"""Explains why a compiled graph does not take the sizes of a call. Dynamo keeps its guards as Python text."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._context import Context
from .._errors import Error
from .._expr import Expr, Kind

_LOCAL = re.compile(r"L\['(\w+)'\]")
_DIMENSION = re.compile(r"\.size\(\)\[\d+\]$")
_LAYOUT = re.compile(r"\.stride\(\)|\.storage_offset\(\)")
_MOST_GUARDS = 400


class _Guard(NamedTuple):
    condition: Expr
    origin: str


def _read_guards(context: Context, manager: Any) -> tuple[list[_Guard], list[str]]:
    """Those on integers, and the text of the others. A chain such as `2 <= n <= 9` is two, with two
    origins."""
    guards, unread = [], []
    for line in (
        line for one in manager.root.get_epilogue_lambda_guards() for line in one.verbose_code_parts()
    ):
        code, _, origin = line.partition("  # ")
        try:
            condition = context.parse(code)
        except Error:
            unread.append(code)
            continue
        parts = condition.operands if condition.kind == Kind.AND else (condition,)
        origins = re.split(r"(?<=\)) and ", origin.strip(), maxsplit=1)
        origins = origins if len(origins) == len(parts) else [origin.strip()] * len(parts)
        guards += [_Guard(*pair) for pair in zip(parts, origins, strict=True) if pair[0].is_condition]
    return guards, unread


def _is_on_layout(condition: Expr) -> bool:
    return condition.kind == Kind.EQ and bool(_LAYOUT.search(str(condition)))


def _values(guards: list[_Guard], scope: dict[str, Any]) -> dict[str, int]:
    """A symbol's name is the Python that Dynamo evaluates for it. It fails if, say, a rank has changed."""
    values = {}
    for name in dict.fromkeys(str(symbol) for guard in guards for symbol in guard.condition.symbols):
        with contextlib.suppress(Exception):
            values[name] = eval(name, scope)
    return {name: value for name, value in values.items() if type(value) is int}


def _holds(condition: Expr, values: Mapping[str, int]) -> bool:
    try:
        return bool(condition.evaluate({str(symbol): values[str(symbol)] for symbol in condition.symbols}))
    except Error:
        return False


def _lowest_terms(context: Context, condition: Expr, given: list[Expr]) -> Expr:
    """Dimensions are not negative. An equality that is given would replace a symbol, so none is taken."""
    with context.scope(rollback=True):
        for symbol in condition.symbols:
            if _DIMENSION.search(str(symbol)):
                context.assume(symbol >= 0)
        for fact in given:
            if fact.kind != Kind.EQ or any(side.kind == Kind.MOD for side in fact.operands):
                context.assume(fact)
        return context.simplify(condition)


def _accepted(context: Context, conditions: list[Expr]) -> list[Expr]:
    """Conditions that together say the same, each in terms of what the others leave open."""
    kept = list(dict.fromkeys(map(str, conditions)))
    remaining = [context.parse(text) for text in kept]
    for position in reversed(range(len(remaining))):
        condition = remaining.pop(position)
        names = set(map(str, condition.symbols))
        related = [other for other in remaining if set(map(str, other.symbols)) <= names]
        plain = _lowest_terms(context, condition, related)
        if plain.kind != Kind.TRUE:
            remaining.insert(position, plain)
    return remaining


def explain(manager: Any, arguments: Mapping[str, Any]) -> str | None:
    """None if no guard on sizes fails."""
    context = Context(width="unbounded")
    guards, unread = _read_guards(context, manager)
    values = _values(guards, {"L": arguments, "G": manager.global_scope["G"]})
    known = [guard for guard in guards if all(str(symbol) in values for symbol in guard.condition.symbols)]
    failed = next((guard for guard in known if not _holds(guard.condition, values)), None)
    if not failed:
        return None
    point = ", ".join(f"{symbol} = {values[str(symbol)]}" for symbol in failed.condition.symbols)
    lines = [
        f"needs {_lowest_terms(context, failed.condition, [])}, but {point}",
        f"because of: {failed.origin}",
    ]
    sizes = [guard.condition for guard in known if not _is_on_layout(guard.condition)]
    if 0 < len(sizes) <= _MOST_GUARDS:
        accepted = ", ".join([*map(str, _accepted(context, sizes)), *unread])
        lines.append(f"with the same layout it accepts: {accepted}")
    return _LOCAL.sub(r"\1", "\n  ".join(lines))
