"""Where a check on data has run.

PyTorch files each check under the last of its symbols, and runs it where that symbol is born. So a check is a
fact wherever all of its symbols are sure to have been born. That is always so of a question's own symbols.
For the others we follow each pass over the program, and a birth counts until its branch, body or pass ends.
"""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from torch._dynamo.output_graph import OutputGraph
from torch._inductor import compile_fx, ir
from torch._inductor.codegen.simd_kernel_features import SIMDKernelFeatures
from torch._inductor.dependencies import StarDep
from torch._inductor.graph import GraphLowering
from torch._inductor.scheduler import Scheduler
from torch._inductor.virtualized import V
from torch.fx.experimental.proxy_tensor import PythonKeyTracer
from torch.fx.experimental.symbolic_shapes import ShapeEnv as TorchShapeEnv
from torch.fx.passes.fake_tensor_prop import FakeTensorProp

from ..sympy import Node
from ._lifetimes import Checker, Function, ShapeEnv, are_checks_emitted, forget_answers, lifetimes_of


class _Scope(NamedTuple):
    births: list[tuple[ShapeEnv, Node]]
    is_pass: bool
    """Otherwise its nodes are visited in no particular order, and their births say nothing."""


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.scopes: list[_Scope] = []


_THIS_THREAD = _ThisThread()
# For each graph: how many operations it had when the checks of some symbols were complete.
_LOWERED_BIRTHS: weakref.WeakKeyDictionary[Any, list[tuple[int, tuple[Node, ...]]]] = (
    weakref.WeakKeyDictionary()
)


def is_born(env: ShapeEnv, symbol: Node) -> bool:
    return (
        symbol in lifetimes_of(env).born
        or symbol in env.unbacked_inputs
        or not env.is_unbacked_symint(symbol)
    )


def notice_a_graph(env: ShapeEnv) -> None:
    """A graph that is traced outside Dynamo and export runs at any sizes."""
    if _THIS_THREAD.scopes and lifetimes_of(env).checker is Checker.OWNER:
        lifetimes_of(env).checker = Checker.NOBODY


def _begin_lives(env: ShapeEnv, symbols: Iterable[Node]) -> None:
    if new := set(symbols) - lifetimes_of(env).born:
        lifetimes_of(env).born |= new
        for scope in _THIS_THREAD.scopes[-1:]:
            scope.births.extend((env, symbol) for symbol in new)
        forget_answers(env)


def _note_births(env: ShapeEnv, symbols: Iterable[Node]) -> None:
    lifetimes, scopes = lifetimes_of(env), _THIS_THREAD.scopes
    if lifetimes.is_being_traced or (scopes[-1].is_pass if scopes else lifetimes.checker is Checker.OWNER):
        _begin_lives(env, symbols)


def _end_lives(env: ShapeEnv, symbols: set[Node]) -> None:
    if symbols:
        lifetimes_of(env).born -= symbols
        forget_answers(env)
        env.fake_tensor_cache.clear()


@contextlib.contextmanager
def _scope(is_pass: bool = True) -> Iterator[None]:
    _THIS_THREAD.scopes.append(_Scope([], is_pass))
    try:
        yield
    finally:
        births = _THIS_THREAD.scopes.pop().births
        for env in {env for env, _ in births}:
            _end_lives(env, {symbol for owner, symbol in births if owner is env})


def _as_a_scope(original: Function) -> Function:
    def run(*arguments: Any, **keywords: Any) -> Any:
        with _scope():
            return original(*arguments, **keywords)

    return run


def _with_a_scope(original: Function) -> Function:
    @contextlib.contextmanager
    def block(*arguments: Any, **keywords: Any) -> Iterator[Any]:
        with _scope(), original(*arguments, **keywords) as value:
            yield value

    return block


def _noting_a_birth(original: Function) -> Function:
    def create_unbacked_symint(env: ShapeEnv, *arguments: Any, **keywords: Any) -> Any:
        number = original(env, *arguments, **keywords)
        _note_births(env, [number.node._expr])
        return number

    return create_unbacked_symint


def _noting_a_rebirth(original: Function) -> Function:
    """A later pass makes a new symbol, and then gives it the old one's name."""

    def rename(env: ShapeEnv, new: Node, old: Node) -> None:
        original(env, new, old)
        if new in lifetimes_of(env).born:
            _note_births(env, [old])

    return rename


def _noting_lowered_births(original: Function) -> Function:
    def create_deferred_runtime_asserts(graph: Any, node: Any, symbols: Any) -> None:
        original(graph, node, symbols)
        _note_births(graph.sizevars.shape_env, symbols)
        if symbols:
            _LOWERED_BIRTHS.setdefault(graph, []).append((len(graph.operations), tuple(symbols)))

    return create_deferred_runtime_asserts


def _ending_the_trace(original: Function) -> Function:
    def call_user_compiler(output: Any, *arguments: Any, **keywords: Any) -> Any:
        lifetimes = lifetimes_of(output.shape_env)
        if lifetimes.is_being_traced:
            lifetimes.is_being_traced, lifetimes.born_in_forward = False, frozenset(lifetimes.born)
            _end_lives(output.shape_env, set(lifetimes.born))
        return original(output, *arguments, **keywords)

    return call_user_compiler


def _after_the_forward_graph(original: Function) -> Function:
    def codegen_and_compile(compiler: Any, module: Any, inputs: Any, to_check: Any, options: Any) -> Any:
        env = compile_fx.shape_env_from_inputs(inputs)
        with _scope(is_pass=False):
            if env and options.get("is_backward"):
                _begin_lives(env, lifetimes_of(env).born_in_forward)
            return original(compiler, module, inputs, to_check, options)

    return codegen_and_compile


def _keeping_checks_first(original: Function) -> Function:
    """Nothing depends on a check, so fusion could move a kernel ahead of the one that it rests on. Here all
    that uses data stays behind the checks that were lowered before it."""

    def compute_dependencies(scheduler: Any) -> None:
        latest = None
        for node in scheduler.nodes if are_checks_emitted(V.graph.sizevars.shape_env) else ():
            if latest and node.node.get_free_symbol_uses(unbacked_only=True):
                node.add_fake_dep(StarDep(latest))
            if isinstance(node.node, ir.AssertScalar) and node.node.get_free_symbol_uses(unbacked_only=True):
                latest = node.node.get_name()
        original(scheduler)

    return compute_dependencies


def _behind_the_same_checks(original: Function) -> Function:
    """Lowering may have dropped a clamp for a check on other data, and then only that check shows that the
    size fits in 32 bits. A kernel that uses data stays behind the checks that were lowered before it."""

    def select_index_dtype(features: Any) -> Any:
        graph, operations = V.graph, [node.node for node in features.scheduler_nodes()]
        names = {
            one.get_operation_name() for one in operations if one.get_free_symbol_uses(unbacked_only=True)
        }
        if not names:
            return original(features)
        place = max(
            (i for i, one in enumerate(graph.operations) if one.get_operation_name() in names), default=0
        )
        with _scope():
            births = _LOWERED_BIRTHS.get(graph, ())
            _begin_lives(
                graph.sizevars.shape_env, [s for count, born in births if count <= place for s in born]
            )
            return original(features)

    return select_index_dtype


WRAPPED: list[tuple[Any, str, Function]] = [
    (OutputGraph, "subtracer", _with_a_scope),
    (TorchShapeEnv, "ignore_fresh_unbacked_symbols", _with_a_scope),
    (PythonKeyTracer, "trace", _as_a_scope),
    (FakeTensorProp, "propagate_dont_convert_inputs", _as_a_scope),
    (GraphLowering, "run", _as_a_scope),
    (TorchShapeEnv, "create_unbacked_symint", _noting_a_birth),
    (TorchShapeEnv, "_rename_unbacked_to", _noting_a_rebirth),
    (GraphLowering, "create_deferred_runtime_asserts", _noting_lowered_births),
    (OutputGraph, "call_user_compiler", _ending_the_trace),
    (compile_fx._InProcessFxCompile, "codegen_and_compile", _after_the_forward_graph),
    (Scheduler, "compute_dependencies", _keeping_checks_first),
    (SIMDKernelFeatures, "select_index_dtype", _behind_the_same_checks),
]
