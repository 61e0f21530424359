"""Keeps a later pass from knowing more than tracing did, where it expects tracing's symbols.

If tracing cannot tell where `x[u]` or `x[:u]` lies, it makes a new symbol for the offset or the size, and
every later pass must define that symbol again. By then a later check may settle the question, so at that node
the questions that were open stay open.
"""

from __future__ import annotations

import threading
from typing import Any

import sympy
from torch._guards import detect_fake_mode
from torch._inductor.graph import GraphLowering
from torch.fx.experimental.symbolic_shapes import PropagateUnbackedSymInts
from torch.fx.experimental.symbolic_shapes import ShapeEnv as TorchShapeEnv
from torch.fx.passes.fake_tensor_prop import FakeTensorProp

from ..sympy import Node
from ._lifetimes import Function, ShapeEnv, lifetimes_of, replaced


class _ThisThread(threading.local):
    stay_open: frozenset[Node] = frozenset()


_THIS_THREAD = _ThisThread()


def is_replaying() -> bool:
    return bool(_THIS_THREAD.stay_open)


def _noting_open_questions(original: Function) -> Function:
    """Only a question with a default may stay open, and its default promises nothing."""

    def evaluate_expr(
        env: ShapeEnv,
        question: Node,
        hint: Any = None,
        fx_node: Any = None,
        size_oblivious: bool = False,
        fallback_value: bool | None = None,
        **keywords: Any,
    ) -> Any:
        arguments = env, question, hint, fx_node, size_oblivious, fallback_value
        if fallback_value is None or hint is not None or not isinstance(question, sympy.Basic):
            return original(*arguments, **keywords)
        stays_open = is_replaying() and replaced(env, question) in _THIS_THREAD.stay_open
        truth = fallback_value if stays_open else original(*arguments, **keywords)
        is_open = lifetimes_of(env).is_open
        is_open[question] = truth is fallback_value
        # Lowering may ask for the parts one by one.
        for part in question.args if isinstance(question, sympy.And) else ():
            is_open.setdefault(part, is_open[question])
        return truth

    return evaluate_expr


def _blaming_open_questions(original: Function) -> Function:
    def create_unbacked_symint(env: ShapeEnv, *arguments: Any, **keywords: Any) -> Any:
        number, lifetimes = original(env, *arguments, **keywords), lifetimes_of(env)
        lifetimes.open_at_birth[number.node._expr] = [
            one for one, is_so in lifetimes.is_open.items() if is_so
        ]
        lifetimes.is_open.clear()
        return number

    return create_unbacked_symint


def _open_at(interpreter: Any, node: Any) -> frozenset[Node]:
    if not (symbols := node.meta.get("unbacked_bindings")):
        return frozenset()
    is_lowering = isinstance(interpreter, GraphLowering)
    env = interpreter.sizevars.shape_env if is_lowering else detect_fake_mode().shape_env
    at_birth = lifetimes_of(env).open_at_birth
    return frozenset(replaced(env, question) for symbol in symbols for question in at_birth.get(symbol, ()))


def _running_as_traced(original: Function) -> Function:
    def run_node(interpreter: Any, node: Any) -> Any:
        before, _THIS_THREAD.stay_open = _THIS_THREAD.stay_open, _open_at(interpreter, node)
        try:
            return original(interpreter, node)
        finally:
            _THIS_THREAD.stay_open = before

    return run_node


WRAPPED: list[tuple[Any, str, Function]] = [
    (TorchShapeEnv, "evaluate_expr", _noting_open_questions),
    (TorchShapeEnv, "create_unbacked_symint", _blaming_open_questions),
    *(
        (one, "run_node", _running_as_traced)
        for one in (PropagateUnbackedSymInts, FakeTensorProp, GraphLowering)
    ),
]
