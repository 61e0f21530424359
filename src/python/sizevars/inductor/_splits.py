"""Splits the loops of a C++ kernel at their divisors, as the library plans it.

That happens after fusion, so it changes no decision of the scheduler.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from torch._inductor import dependencies
from torch._inductor.loop_body import LoopBody
from torch._inductor.virtualized import V
from torch.utils._sympy.functions import FloorDiv, ModularIndexing

from .._errors import UnsupportedError
from ..sympy import Node
from ._indices import ask_in_loops
from ._lifetimes import replaced
from ._reader import Reader, is_polynomial, symbols_of
from ._versions import hints_of
from ._writer import Writer

_LANES = 8  # a shorter inner loop costs more than its division


class _Split(NamedTuple):
    extents: tuple[Node, ...]
    reduced: int
    old_values: tuple[Node, ...]
    """In terms of _variable(0), _variable(1), ..."""


def _variable(position: int) -> Node:
    return sympy.Symbol(f"_loop{position}", integer=True, nonnegative=True)


def _divisions_in(node: Any) -> list[Node]:
    """Fused nodes share their outer loops, whether or not each takes them as a reduction."""
    body = node._body
    names = {var: _variable(position) for position, var in enumerate([*body.iter_vars, *body.reduce_vars])}
    indices = [index for index in body.indexing_exprs.values() if not is_polynomial(sympy.sympify(index))]
    calls = sympy.Tuple(*indices).atoms(FloorDiv, ModularIndexing)
    return [call.xreplace(names) for call in calls if not symbols_of(call).isdisjoint(names)]


def _plan(divisions: Sequence[Node], extents: Sequence[Node], reduced: int) -> _Split:
    env = V.graph.sizevars.shape_env
    loops = {_variable(position): extent for position, extent in enumerate(extents)}
    divisions = sorted({replaced(env, division) for division in divisions}, key=sympy.default_sort_key)
    sizes = frozenset().union(*(symbols_of(replaced(env, node)) for node in [*divisions, *extents]))

    def ask(reader: Reader) -> _Split:
        reader.is_for_kernel = True
        formulas = []
        for division in divisions:
            with contextlib.suppress(UnsupportedError):  # they only steer
                formulas.append(reader.from_sympy(division))
        example = {str(reader.from_sympy(s)): int(hints_of(env)[s]) for s in sizes if s in hints_of(env)}
        split = reader.context.split_at_divisors(formulas, lanes=_LANES, reduced=reduced, example=example)
        writer = Writer(reader, [(var, _variable(position)) for position, var in enumerate(split.vars)])
        return _Split(
            tuple(map(writer.write, split.sizes)), split.reduced, tuple(map(writer.write, split.old_values))
        )

    return ask_in_loops(env, ("split", reduced), [*divisions, *loops], loops, ask)


def _apply(split: _Split, node: Any, loop_count: int) -> None:
    """A node has all the loops, with or without a reduction, or else only those that are not reduced."""
    kept, reduced = map(len, node._sizes)
    end = len(split.extents) - (split.reduced if kept + reduced < loop_count else 0)
    middle = end - (split.reduced if reduced else 0)
    sizes = list(split.extents[:middle]), list(split.extents[middle:end])
    (new, new_reduced), ranges = dependencies.index_vars_no_squeeze(*sizes, prefix="y")
    names = {_variable(position): var for position, var in enumerate([*new, *new_reduced])}
    old = [value.xreplace(names) for value in split.old_values[: kept + reduced]]
    node._body = LoopBody(
        node._body, [old[:kept], old[kept:]], ranges, new, new_reduced, allow_same_symbol_in_index=True
    )
    node._sizes = sizes
    node.group = node.group[0], node.scheduler.get_backend(node.group[0]).group_fn(sizes)


def _finds_a_position(node: Any) -> bool:
    """Inductor numbers the lanes of an argmax as if they lay along the innermost reduced loop. So those loops
    stay whole, as it might put the vectors along the outer half."""
    return bool(node.is_reduction()) and "arg" in str(node.node.get_reduction_type())


def split_loops(nodes: Sequence[Any]) -> None:
    divisions = [division for node in nodes for division in _divisions_in(node)]
    kept, reduced = max(nodes, key=lambda node: node.is_reduction()).group[1]
    shapes = (kept, reduced), ((*kept, *reduced), ()), (kept, ())
    if any(map(_finds_a_position, nodes)):
        counted = {_variable(len(kept) + position) for position in range(len(reduced))}
        divisions = [division for division in divisions if counted.isdisjoint(symbols_of(division))]
    if not divisions or any(node.group[1] not in shapes for node in nodes):
        return
    split = _plan(divisions, [*kept, *reduced], len(reduced))
    if len(split.extents) > len(kept) + len(reduced):
        for node in nodes:
            _apply(split, node, len(kept) + len(reduced))
