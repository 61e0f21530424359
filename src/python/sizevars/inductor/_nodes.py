"""Short cuts through `SymNode`, whose few questions tracing repeats some hundred thousand times.

Each gives just what PyTorch's own method would, and calls that for all but plain integers with hints.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import sympy
import torch
from torch._subclasses._fake_tensor_utils import _CacheKeyState, _PySymInputStub
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.fx.experimental import proxy_tensor
from torch.fx.experimental.sym_node import SymNode, wrap_node

from ..sympy import Node
from ._reader import symbols_of
from ._versions import replacements_version

Function: TypeAlias = Callable[..., Any]

_MOST_RESULTS = 1 << 14
_TRUE, _FALSE = sympy.true, sympy.false
_integer = functools.lru_cache(maxsize=_MOST_RESULTS)(sympy.Integer)
_text_of = functools.lru_cache(maxsize=_MOST_RESULTS, typed=True)(str)

# These depend on their operands alone. The remainder does not, as its spelling follows the sizes' ranges.
_OPERATIONS: dict[str, tuple[Function, Function]] = {
    "add": (operator.add, operator.add),
    "sub": (operator.sub, operator.sub),
    "mul": (operator.mul, operator.mul),
    "int_floordiv": (operator.floordiv, operator.floordiv),
    "sym_min": (torch.sym_min, min),
    "sym_max": (torch.sym_max, max),
    **{name: (getattr(operator, name),) * 2 for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{name: (getattr(operator, name),) * 2 for name in ("and_", "or_")},
}


def _is_watched(env: Any) -> bool:
    """Whether a debugging aid of PyTorch wants to see every step."""
    return bool(
        env is None
        or env._translation_validation_enabled
        or env.should_record_events
        or torch._logging._internal.GET_DTRACE_STRUCTURED
    )


def _new_node(expr: Node, env: Any, hint: int, constant: int | None, is_plain_sum: bool) -> Any:
    """Always new, as a tracer tells nodes apart by their identity. `expr` has no size that is solved for."""
    node = object.__new__(SymNode)
    node._expr, node.shape_env, node.pytype = expr, env, type(hint)
    node._optimized_summation, node._expr_ver, node._expr_cache = (
        is_plain_sum,
        replacements_version(env),
        expr,
    )
    node._hint, node.constant, node.fx_node = hint, constant, False
    return node


def _remembering(traced_as: Function, on_hints: Function, original: Function) -> Function:
    results: dict[tuple[Node, Node], tuple[Node, bool]] = {}
    get_proxy_mode = proxy_tensor.get_proxy_mode

    def method(a: Any, b: Any) -> Any:
        env = a.shape_env
        kind = type(a._hint)
        if type(b) is not SymNode or kind is not type(b._hint) or kind not in (int, bool) or _is_watched(env):
            return original(a, b)
        key = a.expr, b.expr
        known = results.get(key)
        mode = get_proxy_mode()
        if mode and not (known and _is_traced_lazily(mode, traced_as, a, b)):
            return original(a, b)
        if known:
            node = _new_node(known[0], env, on_hints(a._hint, b._hint), None, known[1])
            if mode:
                proxy_tensor._sym_register(
                    mode.tracer, traced_as, (wrap_node(a), wrap_node(b)), wrap_node(node)
                )
            return node
        node = original(a, b)
        if len(results) == _MOST_RESULTS:
            results.clear()
        results[key] = node._expr, node._optimized_summation
        return node

    return method


def _is_traced_lazily(mode: Any, operation: Function, a: Any, b: Any) -> bool:
    """The tracer folds two constants, and a product with 1."""
    is_folded = (a.constant is not None and b.constant is not None) or (
        operation is operator.mul and 1 in (a.constant, b.constant)
    )
    return bool(mode.tracer.enable_thunkify) and not is_folded


def _tracing_lazily(original: Function) -> Function:
    """The bytes and the contiguity of each new tensor would become nodes of the graph, only to be removed."""

    def new(*arguments: Any, **keywords: Any) -> Any:
        with proxy_tensor.maybe_enable_thunkify():
            return original(*arguments, **keywords)

    return new


def _wrapping_quickly(original: Function) -> Function:
    def wrap_int(node: Any, number: int) -> Any:
        if type(number) is not int or _is_watched(node.shape_env):
            return original(node, number)
        return _new_node(_integer(number), node.shape_env, number, number, False)

    return wrap_int


def _seeing_symbols_quickly(original: Function) -> Function:
    def maybe_as_int(node: Any) -> Any:
        expr = node.expr
        return expr.p if expr.is_Integer else None if symbols_of(expr) else original(node)

    return maybe_as_int


def _knowing_constants(original: Function) -> Function:
    def truth(node: Any, *place: Any) -> Any:
        expr = node._expr
        if (expr is _TRUE or expr is _FALSE) and not _is_watched(node.shape_env):
            return expr is _TRUE
        return original(node, *place)

    return truth


def _expecting_the_obvious(original: Function) -> Function:
    def expect_true(node: Any, *place: Any) -> Any:
        return (node._expr is _TRUE and not _is_watched(node.shape_env)) or original(node, *place)

    return expect_true


def _printing_once(_: Function) -> Function:
    return lambda node: _text_of(node.expr)


def _listing_symbols_once(original: Function) -> Function:
    """The key of the cache of fake tensors holds the symbols of each size, and SymPy seeks them anew."""

    def convert_sym_int(state: Any, key: list[Any], size: Any) -> None:
        node = size.node
        if state.shape_env is None or id(node) in state.sym_node_lookup:
            original(state, key, size)
        else:
            state.sym_node_lookup[id(node)] = len(key)
            state.known_symbols.update(symbols_of(node.expr))
            key.append(_PySymInputStub(size))

    return convert_sym_int


WRAPPED: list[tuple[Any, str, Function]] = [
    *((SymNode, name, functools.partial(_remembering, *pair)) for name, pair in _OPERATIONS.items()),
    *((SymNode, name, _knowing_constants) for name in ("guard_bool", "guard_or_false", "guard_or_true")),
    (SymNode, "expect_true", _expecting_the_obvious),
    (SymNode, "wrap_int", _wrapping_quickly),
    (SymNode, "maybe_as_int", _seeing_symbols_quickly),
    (SymNode, "str", _printing_once),
    (_CacheKeyState, "convert_sym_int", _listing_symbols_once),
    (FunctionalTensor, "__new__", _tracing_lazily),
]
