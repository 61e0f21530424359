"""The functions of PyTorch that the adapter replaces."""

from __future__ import annotations

import collections
import functools
import operator
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeAlias

import sympy
import torch
from torch._inductor import bounds, codecache, index_propagation, ir, sizevars
from torch._inductor.codegen import common, cpp
from torch._inductor.virtualized import V
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._sympy.functions import FloorDiv

from .. import __version__
from .._errors import Error
from . import _conditions, _indices

Function: TypeAlias = Callable[..., Any]

_ALLOCATOR = sizevars.SizeVarAllocator
_QUERIES: list[tuple[Any, str, Function]] = [
    (_ALLOCATOR, "_simplify_with_ranges", _indices.simplify_with_ranges),
    (_ALLOCATOR, "_simplify_loops_impl", _indices.simplify_loops),
    (_ALLOCATOR, "_stride_vars", _indices.stride_vars),
    (_ALLOCATOR, "statically_known_true", _conditions.is_known()),
    (_ALLOCATOR, "statically_known_equals", _conditions.is_known(operator.eq)),
    (_ALLOCATOR, "statically_known_leq", _conditions.is_known(operator.le)),
    (_ALLOCATOR, "statically_known_geq", _conditions.is_known(operator.ge)),
    (_ALLOCATOR, "statically_known_lt", _conditions.is_known(operator.lt)),
    (_ALLOCATOR, "statically_known_gt", _conditions.is_known(operator.gt)),
    (_ALLOCATOR, "statically_known_multiple_of", _conditions.is_known(_conditions.is_multiple)),
    (ShapeEnv, "_maybe_evaluate_static", _conditions.evaluate_static),
    (cpp, "stride_at_vec_range", _indices.stride_at_vec_range),
    *((module, "bound_sympy", _conditions.bound) for module in (bounds, common, index_propagation)),
]


def _falling_back(ours: Function, counts: collections.Counter[str], original: Function) -> Function:
    def query(*arguments: Any, **keywords: Any) -> Any:
        try:
            answer = ours(*arguments, **keywords)
        except (Error, RecursionError):
            counts["fell_back"] += 1
        else:
            counts["answered"] += 1
            return answer
        return original(*arguments, **keywords)

    return query


def _with_our_cache_key(original: Function) -> Function:
    """The keys of the FX graph cache and of the AOTAutograd cache are hashes of this object's attributes."""

    def initialise(details: Any, *arguments: Any, **keywords: Any) -> None:
        original(details, *arguments, **keywords)
        details.sizevars_version = __version__

    return initialise


def _splitting_only_evenly(original: Function) -> Function:
    """Inductor splits a loop at the divisor of `var // c` without asking whether c divides its extent, and
    loses the last steps. It leaves alone a kernel with a remainder, but we may have removed that."""

    def splits_evenly(node: Any) -> bool:
        if not isinstance(node.node, ir.ComputedBuffer):
            return False
        body = node.node.get_default_sizes_body()[1]
        quotients = (q.args for q in sympy.Tuple(*body.indexing_exprs.values()).atoms(FloorDiv))
        is_multiple = V.graph.sizevars.statically_known_multiple_of
        return all(is_multiple(body.var_ranges[var], c) for var, c in quotients if var in body.iter_vars)

    def try_loop_split(scheduling: Any, nodes: list[Any]) -> Any:
        return original(scheduling, nodes) if all(map(splits_evenly, nodes)) else nodes

    return try_loop_split


def _ordering_by_hints(original: Function) -> Function:
    """Once a view is known to be dense, Inductor sorts its strides with SymPy's `<`, which raises where it
    cannot decide. Given the environment it sorts them by their hints, and adds no guard."""

    def get_fill_order(strides: Any, shape_env: Any = None) -> Any:
        try:
            return original(strides, shape_env)
        except TypeError:
            return original(strides, V.graph.sizevars.shape_env)

    return get_fill_order


_WRAPPED: list[tuple[Any, str, Function]] = [
    (codecache.FxGraphHashDetails, "__init__", _with_our_cache_key),
    (cpp.CppScheduling, "try_loop_split", _splitting_only_evenly),
    (ir, "get_fill_order", _ordering_by_hints),
]


def apply_patches(counts: collections.Counter[str]) -> ExitStack:
    """Closing the result takes them back. Both drop what Dynamo has compiled in this process."""
    queries: list[tuple[Any, str, Function]] = [
        (owner, name, functools.partial(_falling_back, ours, counts)) for owner, name, ours in _QUERIES
    ]
    with ExitStack() as undo:
        torch.compiler.reset()
        undo.callback(torch.compiler.reset)
        for owner, name, wrap in [*_WRAPPED, *queries]:
            original = getattr(owner, name)
            undo.callback(setattr, owner, name, original)
            setattr(owner, name, functools.wraps(original)(wrap(original)))
        return undo.pop_all()
