"""The functions of PyTorch that the adapter replaces."""

from __future__ import annotations

import collections
import contextlib
import functools
import operator
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeAlias
from unittest import mock

import sympy
import torch
from torch._dynamo import guards
from torch._inductor import bounds, codecache, compile_fx_subproc, index_propagation, ir, sizevars
from torch._inductor.codegen import common, cpp
from torch._inductor.virtualized import V
from torch._subclasses import fake_impls
from torch.fx.experimental import symbolic_shapes
from torch.fx.experimental.symbolic_shapes import DimConstraints, GuardOnDataDependentSymNode, ShapeEnv
from torch.utils._sympy.functions import FloorDiv
from torch.utils._sympy.symbol import SymT, symbol_is_type

from .. import __version__
from .._errors import Error
from . import _conditions, _functions, _indices, _lifetimes, _nodes, _open_questions, _recompiles, enabled
from ._advice import Advice
from ._reader import symbols_of
from ._report import REPORT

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


def _falling_back(ours: Function, name: str, original: Function) -> Function:
    def query(*arguments: Any, **keywords: Any) -> Any:
        if _THIS_THREAD.leaves_all_to_pytorch:
            return original(*arguments, **keywords)
        try:
            answer = ours(*arguments, **keywords)
        except (Error, RecursionError) as error:
            REPORT.note_fallback(name, error)
        else:
            REPORT.answered += 1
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
def _leaving_data_to_pytorch(nodes: Iterable[Any]) -> Iterator[None]:
    before = _THIS_THREAD.leaves_all_to_pytorch
    symbols = frozenset().union(*(symbols_of(sympy.sympify(node)) for node in nodes))
    _THIS_THREAD.leaves_all_to_pytorch |= any(symbol_is_type(symbol, SymT.UNBACKED_INT) for symbol in symbols)
    try:
        yield
    finally:
        _THIS_THREAD.leaves_all_to_pytorch = before


def _keeping_checks_of_data(original: Function) -> Function:
    """A check also narrows ranges, replaces symbols and serves as an axiom, so only PyTorch may drop one."""

    def assert_at_run_time(env: Any, condition: Any, *arguments: Any, **keywords: Any) -> Any:
        with _leaving_data_to_pytorch([condition]):
            return original(env, condition, *arguments, **keywords)

    return assert_at_run_time


def _reshaping_data_plainly(original: Function) -> Function:
    """Inductor matches the sizes of a reshape by divisibility, and where it overshoots, it asserts that they
    are equal. That is never checked of sizes from data, and a stronger proof overshoots more often."""

    def reshape_indexer(old_size: Any, new_size: Any, *arguments: Any) -> Any:
        # PyTorch alone may not see that there is no element, and then finds no match.
        if any(V.graph.sizevars.statically_known_equals(size, 0) for size in (*old_size, *new_size)):
            return lambda _: [sympy.S.Zero] * len(old_size)
        try:
            with _leaving_data_to_pytorch([*old_size, *new_size]):
                return original(old_size, new_size, *arguments)
        except GuardOnDataDependentSymNode:
            if len(old_size) != 1:
                raise
        # Inductor would now copy the tensor, but one dimension splits with no matching.
        strides = ir.FlexibleLayout.contiguous_strides(new_size)
        return lambda index: [sympy.Add(*map(operator.mul, index, strides))]

    return reshape_indexer


def _viewing_data_plainly(original: Function) -> Function:
    """PyTorch takes a dimension into a view unless it knows that the view is long enough. If we prove a size
    from data to be at most 1, it finds no view, and then asserts that the size is 1."""

    def compute_stride(old_shape: Any, old_stride: Any, new_shape: Any, *rest: Any, **keywords: Any) -> Any:
        nodes = [size.node for size in (*old_shape, *new_shape) if isinstance(size, torch.SymInt)]
        with _leaving_data_to_pytorch(node.expr for node in nodes if node.is_symbolic()):
            return original(old_shape, old_stride, new_shape, *rest, **keywords)

    return compute_stride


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


def _explaining_open_questions(original: Function) -> Function:
    def make_error(env: Any, expr: Any, question: Any, *arguments: Any, **keywords: Any) -> Any:
        error = original(env, expr, question, *arguments, **keywords)
        with contextlib.suppress(Error):
            headline, _, rest = str(error).partition("\n")
            error.args = (f"{headline}\n\n{_open_questions.explanation_of(env, question)}\n{rest}",)
        return error

    return make_error


def _checking_that_floats_are_exact(original: Function) -> Function:
    def evaluate(env: Any, question: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return original(env, question, *arguments, **keywords)
        except GuardOnDataDependentSymNode:
            checks = []
            if _open_questions.would_stop_the_compilation():
                with contextlib.suppress(Error):
                    checks = _open_questions.checks_that_settle(env, question)
            if not checks or env._suppress_guards_tls() or env.runtime_asserts_frozen:
                raise
        for check in checks:
            env.guard_or_defer_runtime_assert(check, "a double must hold this number exactly")
        return original(env, question, *arguments, **keywords)

    return evaluate


def _explaining_recompilations(original: Function) -> Function:
    def reason(manager: Any, arguments: Any, compile_id: Any, *rest: Any, **keywords: Any) -> Any:
        text = original(manager, arguments, compile_id, *rest, **keywords)
        found = None
        with contextlib.suppress(Error):
            found = _recompiles.explain(manager, arguments)
        function = manager.cache_entry.code.co_name if manager.cache_entry else "a function"
        found_or_told = (
            found or "is refused: " + text.removeprefix(f"{compile_id}: ").partition("\nUser stack")[0]
        )
        explanation = f"graph {compile_id} of {function} {found_or_told}"
        if explanation not in REPORT.recompilations:
            REPORT.recompilations.append(explanation)
        return f"{text}\nsizevars: {explanation}" if found else text

    return reason


def _with_our_files(original: Function) -> Function:
    """PyTorch blames a guard or an error on the innermost frame that is not in these files."""
    ours = {str(path) for path in Path(__file__).parent.glob("*.py")}
    return functools.cache(lambda: original() | ours)


def _compile_in_child(dump: Any, *arguments: Any) -> tuple[Any, int, collections.Counter[str]]:
    with enabled(any_version=True):
        REPORT.start(dump)
        compiled = compile_fx_subproc._SubprocessFxCompile._run_in_child_subprocess(*arguments)
    return compiled, REPORT.answered, REPORT.reasons


class _PoolWithAdapter:
    """The process of Inductor's subprocess mode is spawned, so it has none of our patches."""

    def __init__(self, pool: Any) -> None:
        self._pool = pool

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)

    def submit(self, _: Function, *arguments: Any) -> Future[Any]:
        output: Future[Any] = Future()

        def finish(job: Future[Any]) -> None:
            if job.exception():
                output.set_exception(job.exception())
                return
            compiled, answered, reasons = job.result()
            REPORT.answered += answered
            REPORT.reasons.update(reasons)
            output.set_result(compiled)

        self._pool.submit(_compile_in_child, REPORT.dump, *arguments).add_done_callback(finish)
        return output


def _with_adapter_in_child(original: Function) -> Function:
    return lambda *_: _PoolWithAdapter(original())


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
    (ShapeEnv, "_make_data_dependent_error", _explaining_open_questions),
    (ShapeEnv, "_evaluate_expr", _checking_that_floats_are_exact),
    (symbolic_shapes, "uninteresting_files", _with_our_files),
    (guards, "get_guard_fail_reason_helper", _explaining_recompilations),
    (compile_fx_subproc._SubprocessFxCompile, "process_pool", _with_adapter_in_child),
    (DimConstraints, "prettify_results", _with_our_advice),
    (cpp.CppScheduling, "try_loop_split", _splitting_only_evenly),
    (ir.View, "_dynamic_reshape_indexer", _reshaping_data_plainly),
    (fake_impls, "_compute_stride", _viewing_data_plainly),
    (ir, "get_fill_order", _ordering_by_hints),
]


def apply_patches() -> ExitStack:
    """Closing the result takes them back."""
    queries: list[tuple[Any, str, Function]] = [
        (owner, name, functools.partial(_falling_back, ours, name)) for owner, name, ours in _QUERIES
    ]
    with ExitStack() as undo:
        sympy.core.cache.clear_cache()
        undo.callback(sympy.core.cache.clear_cache)
        for owner, name, wrap in [*_WRAPPED, *_nodes.WRAPPED, *queries]:
            original = getattr(owner, name)
            undo.enter_context(mock.patch.object(owner, name, functools.wraps(original)(wrap(original))))
        for owner, name, replacement in _functions.replacements():
            undo.enter_context(mock.patch.object(owner, name, replacement))
        return undo.pop_all()
