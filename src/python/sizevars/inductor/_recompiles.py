"""Explains why a compiled graph does not take the sizes of a call. Dynamo keeps its guards as Python text."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Mapping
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


def _assume_dimensions(context: Context, names: Iterable[str]) -> None:
    for name in filter(_DIMENSION.search, names):
        context.assume(context.symbol(name) >= 0)


def explain(manager: Any, arguments: Mapping[str, Any]) -> str | None:
    """None if no guard on sizes fails."""
    context = Context(width="unbounded")
    guards, unread = _read_guards(context, manager)
    values = _values(guards, {"L": arguments, "G": manager.global_scope["G"]})
    known = [guard for guard in guards if all(str(symbol) in values for symbol in guard.condition.symbols)]
    failed = next((guard for guard in known if not _holds(guard.condition, values)), None)
    if not failed:
        return None
    _assume_dimensions(context, values)
    point = ", ".join(f"{symbol} = {values[str(symbol)]}" for symbol in failed.condition.symbols)
    lines = [
        f"needs {context.simplify(failed.condition)}, but {point}",
        f"because of: {failed.origin}",
    ]
    sizes = [guard.condition for guard in known if not _is_on_layout(guard.condition)]
    if 0 < len(sizes) <= _MOST_GUARDS:
        accepted = ", ".join([*(str(condition) for condition, _ in context.lowest_terms(sizes)), *unread])
        lines.append(f"with the same layout it accepts: {accepted}")
    return _LOCAL.sub(r"\1", "\n  ".join(lines))
