"""Prepares the modules of a check's own process for tracing, for good."""

from __future__ import annotations

import functools
import sys
import types
from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl
from triton.runtime import interpreter

from ._frames import is_users

_PLAIN = {torch.SymInt: 0, torch.SymFloat: 0.0, torch.SymBool: False}


def _isinstance(value: Any, kinds: Any) -> bool:
    return isinstance(value, kinds) or isinstance(_PLAIN.get(type(value), value), kinds)


class _LikeType(type):
    """The class of a stand-in for `type`. A module that is imported later may derive from that."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        if cls is not _BUILTINS["type"]:
            return super().__call__(*arguments, **keywords)
        return type(*arguments) if arguments[1:] else type(_PLAIN.get(type(arguments[0]), arguments[0]))

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, type) if cls is _BUILTINS["type"] else super().__instancecheck__(value)

    def __getitem__(cls, parameter: Any) -> Any:
        return types.GenericAlias(type, parameter)


def _extreme(plain: Callable[..., Any], symbolic: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    """It takes no branch, and so makes no path."""

    def extreme(*values: Any, **keywords: Any) -> Any:
        is_of_sizes = len(values) > 1 and not keywords and all(type(v) in (int, torch.SymInt) for v in values)
        return functools.reduce(symbolic, values) if is_of_sizes else plain(*values, **keywords)

    return extreme


_BUILTINS: dict[str, Any] = {
    "len": lambda value: value.shape[0] if isinstance(value, torch.Tensor) and value.dim() else len(value),
    "isinstance": _isinstance,
    "type": _LikeType("type", (type,), {}),
    "min": _extreme(min, torch.sym_min),
    "max": _extreme(max, torch.sym_max),
}


def compilable(value: Any) -> Any:
    """With TRITON_INTERPRET=1 a kernel is made for the interpreter alone."""
    if type(value) is not interpreter.InterpretedFunction:
        return value
    if "sizevars_twin" not in vars(value):
        value.sizevars_twin = triton.JITFunction(value.fn, **value.kwargs)
    return value.sizevars_twin


def _leave_the_interpreter(scopes: list[dict[str, Any]]) -> None:
    """Once it has run a helper, it leaves `tl.core` patched."""
    triton.knobs.runtime.interpret = False
    for name, member in list(vars(tl.core).items()):
        if (
            getattr(member, "__module__", "") == interpreter.__name__
            or member is print
            or type(member) is functools.partial
        ):
            setattr(tl.core, name, getattr(tl, name, None) or member.__kwdefaults__["member"])
    for scope in scopes:
        scope.update(
            {name: twin for name, value in list(scope.items()) if (twin := compilable(value)) is not value}
        )
    for name, function in vars(tl.standard).items():
        if isinstance(function, triton.JITFunction) and hasattr(tl.tensor, name):
            setattr(tl.tensor, name, function)


def prepare_modules(function: Callable[..., Any]) -> None:
    """The user's get builtins that know a traced size. A cache would need the value of each size that is a
    key, and bring tensors of one path into the next, so their caches are turned off."""
    scopes = [vars(module) for module in list(sys.modules.values()) if isinstance(module, types.ModuleType)]
    users = [scope for scope in scopes if is_users(scope.get("__file__") or torch.__file__)]
    users.append(getattr(function, "__globals__", {}))
    _leave_the_interpreter([*users, *(scope for scope in scopes if "triton" in scope.get("__name__", ""))])
    for scope in users:
        scope.update({name: ours for name, ours in _BUILTINS.items() if name not in scope})
        cached = {name: value for name, value in scope.items() if type(value) is functools._lru_cache_wrapper}
        scope.update({name: functools.lru_cache(0)(value.__wrapped__) for name, value in cached.items()})
    captured = triton.JITFunction.get_capture_scope
    triton.JITFunction.get_capture_scope = lambda kernel: {
        name: compilable(value)
        for name, value in captured(kernel).items()
        if name not in _BUILTINS or value is not _BUILTINS[name]
    }
