"""The functions of PyTorch that the adapter replaces."""

from __future__ import annotations

import collections
import contextlib
import functools
import hashlib
import operator
import weakref
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import sympy
from torch._dynamo import guards
from torch._inductor import bounds, codecache, compile_fx_subproc, index_propagation, sizevars
from torch._inductor.codegen import common, cpp
from torch.fx.experimental import symbolic_shapes
from torch.fx.experimental.symbolic_shapes import DimConstraints, GuardOnDataDependentSymNode, ShapeEnv

from .. import _native
from .._errors import Error
from .._hosts import wrap_all
from . import (
    _conditions,
    _cpp_kernels,
    _folds,
    _functions,
    _indices,
    _lanes,
    _lifetimes,
    _mends,
    _nodes,
    _open_questions,
    _places,
    _prologue,
    _recompiles,
    _replay,
    _scales,
    _tails,
    _tiles,
    _triton_kernels,
    enabled,
)
from ._advice import Advice
from ._lifetimes import Function
from ._report import REPORT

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


def _falling_back(ours: Function, name: str, original: Function) -> Function:
    def query(*arguments: Any, **keywords: Any) -> Any:
        if _mends.THIS_THREAD.leaves_all_to_pytorch:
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


def _digest_of_the_build() -> str:
    """A mended library must not load the kernels of a faulty one, though their versions are the same."""
    extension = Path(_native.__file__)
    files = [extension, *sorted(extension.parent.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


_BUILD = _digest_of_the_build()


def _with_our_cache_key(original: Function) -> Function:
    """The keys of the FX graph cache and of the AOTAutograd cache are hashes of this object's attributes."""

    def initialise(details: Any, *arguments: Any, **keywords: Any) -> None:
        original(details, *arguments, **keywords)
        env = codecache.FxGraphCache._get_shape_env()
        details.sizevars = [_BUILD, *(_lifetimes.facts_for_cache_key(env) if env else ())]

    return initialise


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


_WRAPPED: list[tuple[Any, str, Function]] = [
    (codecache.FxGraphHashDetails, "__init__", _with_our_cache_key),
    (ShapeEnv, "produce_guards_verbose", _noting_the_environment),
    (ShapeEnv, "_make_data_dependent_error", _explaining_open_questions),
    (ShapeEnv, "_evaluate_expr", _checking_that_floats_are_exact),
    (symbolic_shapes, "uninteresting_files", _with_our_files),
    (guards, "get_guard_fail_reason_helper", _explaining_recompilations),
    (compile_fx_subproc._SubprocessFxCompile, "process_pool", _with_adapter_in_child),
    (DimConstraints, "prettify_results", _with_our_advice),
]


def apply_patches() -> ExitStack:
    """Closing the result takes them back."""
    queries: list[tuple[Any, str, Function]] = [
        (owner, name, functools.partial(_falling_back, ours, name)) for owner, name, ours in _QUERIES
    ]
    with ExitStack() as undo:
        sympy.core.cache.clear_cache()
        undo.callback(sympy.core.cache.clear_cache)
        parts = (
            _lifetimes,
            _places,
            _replay,
            _prologue,
            _mends,
            _folds,
            _nodes,
            _scales,
            _cpp_kernels,
            _tails,
            _tiles,
            _lanes,
            _triton_kernels,
        )
        wrap_all(undo, [*_WRAPPED, *(row for part in parts for row in part.WRAPPED), *queries])
        for owner, name, replacement in _functions.replacements():
            undo.enter_context(mock.patch.object(owner, name, replacement))
        return undo.pop_all()
