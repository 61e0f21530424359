"""Which of a shape environment's facts still hold where an answer runs. docs/inductor.md has the reasons."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any, TypeAlias

import torch
from torch._inductor.virtualized import V
from torch.fx.experimental.symbolic_shapes import _has_uninterpretable_sympy_function
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

from ..sympy import Node
from ._versions import hints_of

ShapeEnv: TypeAlias = Any
Range: TypeAlias = Any  # a ValueRanges, or None

_EXPORTED: weakref.WeakSet[ShapeEnv] = weakref.WeakSet()


def is_exported(env: ShapeEnv) -> bool:
    """Whether the program will run without Dynamo's guards. Later passes on it use the same environment."""
    if torch.compiler.is_exporting() or is_compiling_ahead_of_time():
        _EXPORTED.add(env)
    return env in _EXPORTED


def are_all_axioms_enforced(env: ShapeEnv) -> bool:
    """Inductor emits an assertion where a size from data is born, so it has no place for one without any."""
    return not is_exported(env) and not env.deferred_runtime_asserts.get(None)


def enforced_assertions(env: ShapeEnv) -> Iterator[Node]:
    for symbol, assertions in env.deferred_runtime_asserts.items():
        if symbol is not None:
            yield from (one.expr for one in assertions if not _has_uninterpretable_sympy_function(one.expr))


def is_compiling_ahead_of_time() -> bool:
    return V.aot_compilation is True


def enforced_range(env: ShapeEnv, symbol: Node, known: Range) -> Range:
    """AOTInductor checks no input by default, and an exported program a least size only if it is above 2."""
    if known is None or symbol not in hints_of(env) or not is_exported(env):
        return known
    if is_compiling_ahead_of_time():
        return ValueRanges(0, int_oo) if known.lower >= 0 else ValueRanges.unknown_int()
    return ValueRanges(0, known.upper) if known.lower in (1, 2) else known


def facts_for_cache_key(env: ShapeEnv) -> list[str]:
    """What a cached graph may rest on, beside the guards that are stored with it.

    A backward graph has no trace of the forward one's assertions, nor of the sizes that they lead to.
    """
    if not any(map(env.is_unbacked_symint, env.var_to_range)):
        return []
    facts = [*enforced_assertions(env), *(guard.expr for guard in env.guards)]
    return sorted({*map(str, facts), *(f"{symbol} in {known}" for symbol, known in env.var_to_range.items())})
