"""Tells an error with which a wrapper refuses its arguments from one that only tracing has caused."""

from __future__ import annotations

import dis
import math
import traceback
from collections.abc import Callable
from typing import Any
from unittest import mock

from triton.runtime.jit import KernelInterface

from ._arguments import Arguments, Input
from ._backward import run_with_backward
from ._frames import is_users
from ._launches import Kernels, RefusedError
from ._model import Path
from ._trace import Tracer

_MOST_ELEMENTS_RUN = 2**22


def _place_of(error: Exception) -> str:
    frames = (f for f in reversed(traceback.extract_tb(error.__traceback__)) if is_users(f.filename))
    return next((f" at {frame.filename}:{frame.lineno}" for frame in frames), "")


def _is_stated(error: Exception) -> bool:
    """By the wrapper's own `assert` or `raise`, or by Triton."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    assert last
    code = last.tb_frame.f_code
    is_raised = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    is_own = is_raised and is_users(code.co_filename) and not error.__context__
    return is_own or isinstance(error, (RefusedError, ZeroDivisionError))


def _comes_again(
    error: Exception, function: Callable[..., Any], arguments: Arguments, point: dict[str, int]
) -> bool:
    """At the same line, with real tensors and no launches."""

    def tensor(one: Input) -> Any:
        return one.empty_at(point).zero_().requires_grad_(one.example.requires_grad)

    if any(math.prod(one.shape_at(point)) > _MOST_ELEMENTS_RUN for one in arguments.inputs):
        return False
    try:
        with mock.patch.object(KernelInterface, "__getitem__", lambda *_: lambda *_, **__: None):
            given = arguments.built(tensor, lambda n: point[str(n)])
            run_with_backward(function, given, lambda *_: None, arguments.gradients_at(point))
    except Exception as again:
        return _place_of(again) == _place_of(error)
    return False


def path_at(
    kernels: Kernels, function: Callable[..., Any], arguments: Arguments, point: dict[str, int]
) -> Path:
    """PyTorch traces as if no size were 0 or 1. So where it refuses two sizes, each may be 1 on another path,
    and where it refuses only in the trace, the sizes that are 0 or 1 become constants."""
    tracer, earlier = Tracer(kernels, arguments, point), kernels.compilations
    error, path = tracer.run(function), tracer.path
    path.compilations = kernels.compilations - earlier
    if error is None:
        return path
    path.error = f"{type(error).__name__}{_place_of(error)}: " + str(error).strip().partition("\n")[0]
    if _is_stated(error):
        path.is_refused = True
    elif _comes_again(error, function, arguments, point):
        path.is_refused = True
        tracer.tell_ones_apart(kernels.symbols.used_in([*path.guards][1:][-1:]))
    elif small := [size for size in arguments.sizes if point[str(size)] < 2]:
        tracer = Tracer(kernels, arguments, path.point)
        tracer.path.guards.update(path.guards)
        tracer.fix(small)
        return path if tracer.run(function) else tracer.path
    return path
