"""The functions of PyTorch that the adapter replaces."""

from __future__ import annotations

import collections
import contextlib
import functools
import inspect
import operator
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any, TypeAlias

import sympy
import torch
from torch._inductor import bounds, codecache, compile_fx_subproc, index_propagation, ir, sizevars
from torch._inductor.codegen import common, cpp
from torch._inductor.virtualized import V
from torch.fx.experimental.symbolic_shapes import DimConstraints, ShapeEnv
from torch.utils._sympy.functions import FloorDiv

from .. import __version__
from .._errors import Error
from . import _conditions, _indices, _lifetimes
from ._advice import Advice
from ._reader import symbols_of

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


class _ThisThread(threading.local):
    leaves_all_to_pytorch = False


_THIS_THREAD = _ThisThread()


def _falling_back(ours: Function, counts: collections.Counter[str], original: Function) -> Function:
    def query(*arguments: Any, **keywords: Any) -> Any:
        if _THIS_THREAD.leaves_all_to_pytorch:
            return original(*arguments, **keywords)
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
        env = codecache.FxGraphCache._get_shape_env()
        details.sizevars = [__version__, *(_lifetimes.facts_for_cache_key(env) if env else ())]

    return initialise


@contextlib.contextmanager
def _leaving_data_to_pytorch(env: Any, nodes: Iterable[Any]) -> Iterator[None]:
    before = _THIS_THREAD.leaves_all_to_pytorch
    symbols = frozenset().union(*(symbols_of(sympy.sympify(node)) for node in nodes))
    _THIS_THREAD.leaves_all_to_pytorch |= any(map(env.is_unbacked_symint, symbols))
    try:
        yield
    finally:
        _THIS_THREAD.leaves_all_to_pytorch = before


def _keeping_checks_of_data(original: Function) -> Function:
    """A check also narrows ranges, replaces symbols and serves as an axiom, so only PyTorch may drop one."""

    def assert_at_run_time(env: Any, condition: Any, *arguments: Any, **keywords: Any) -> Any:
        with _leaving_data_to_pytorch(env, [condition]):
            return original(env, condition, *arguments, **keywords)

    return assert_at_run_time


def _reshaping_data_plainly(original: Function) -> Function:
    """Inductor matches the sizes of a reshape by divisibility, and where it overshoots, it asserts that they
    are equal. That is never checked of sizes from data, and a stronger proof overshoots more often."""

    def reshape_indexer(old_size: Any, new_size: Any, *arguments: Any) -> Any:
        with _leaving_data_to_pytorch(V.graph.sizevars.shape_env, [*old_size, *new_size]):
            return original(old_size, new_size, *arguments)

    return reshape_indexer


_ENV_OF_CONSTRAINTS: weakref.WeakKeyDictionary[Any, weakref.ref[Any]] = weakref.WeakKeyDictionary()


def _noting_the_environment(original: Function) -> Function:
    def produce_guards(env: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return original(env, *arguments, **keywords)
        finally:
            if env.dim_constraints:
                _ENV_OF_CONSTRAINTS[env.dim_constraints] = weakref.ref(env)

    return produce_guards


def _with_our_advice(original: Function) -> Function:
    def prettify_results(constraints: Any, signature: Any, shapes: Any, error: Any, specialised: Any) -> Any:
        names, env = constraints._dcp.source_name_to_debug_name, _ENV_OF_CONSTRAINTS[constraints]()
        if names and shapes and error:
            with contextlib.suppress(Error):
                return Advice(env, names, shapes).text()
        return original(constraints, signature, shapes, error, specialised)

    return prettify_results


def _compile_in_child(*arguments: Any) -> tuple[Any, collections.Counter[str]]:
    counts: collections.Counter[str] = collections.Counter()
    with apply_patches(counts):
        return compile_fx_subproc._SubprocessFxCompile._run_in_child_subprocess(*arguments), counts


class _PoolWithAdapter:
    """The process of Inductor's subprocess mode is spawned, so it has none of our patches."""

    def __init__(self, pool: Any, counts: collections.Counter[str]) -> None:
        self._pool, self._counts = pool, counts

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)

    def submit(self, _: Function, *arguments: Any) -> Future[Any]:
        output: Future[Any] = Future()

        def finish(job: Future[Any]) -> None:
            if job.exception():
                output.set_exception(job.exception())
            else:
                self._counts.update(job.result()[1])
                output.set_result(job.result()[0])

        self._pool.submit(_compile_in_child, *arguments).add_done_callback(finish)
        return output


def _with_adapter_in_child(counts: collections.Counter[str], original: Function) -> Function:
    return lambda *_: _PoolWithAdapter(original(), counts)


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
    (ShapeEnv, "guard_or_defer_runtime_assert", _keeping_checks_of_data),
    (ShapeEnv, "produce_guards_verbose", _noting_the_environment),
    (DimConstraints, "prettify_results", _with_our_advice),
    (cpp.CppScheduling, "try_loop_split", _splitting_only_evenly),
    (ir.View, "_dynamic_reshape_indexer", _reshaping_data_plainly),
    (ir, "get_fill_order", _ordering_by_hints),
]


def apply_patches(counts: collections.Counter[str]) -> ExitStack:
    """Closing the result takes them back. Both drop what Dynamo has compiled in this process."""
    queries: list[tuple[Any, str, Function]] = [
        (owner, name, functools.partial(_falling_back, ours, counts)) for owner, name, ours in _QUERIES
    ]
    child = compile_fx_subproc._SubprocessFxCompile
    queries.append((child, "process_pool", functools.partial(_with_adapter_in_child, counts)))
    with ExitStack() as undo:
        torch.compiler.reset()
        undo.callback(torch.compiler.reset)
        for owner, name, wrap in [*_WRAPPED, *queries]:
            original = getattr(owner, name)
            undo.callback(setattr, owner, name, inspect.getattr_static(owner, name))
            setattr(owner, name, functools.wraps(original)(wrap(original)))
        return undo.pop_all()
