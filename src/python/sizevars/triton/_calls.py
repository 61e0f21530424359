"""Finds the wrappers that a script or a test calls, each with an example."""

from __future__ import annotations

import contextlib
import copy
import inspect
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import torch
from torch.utils import _pytree as pytree
from triton.runtime.jit import KernelInterface

from . import Report, check, name_of
from ._backward import tensors_in
from ._frames import is_users, users_line
from ._gpu import pretended_gpu
from ._monitor import interpreted


class Call(NamedTuple):
    function: Callable[..., Any]
    example: tuple[Any, ...]

    def checked(self, most_elements: int | None) -> Report:
        return check(self.function, *self.example, most_elements=most_elements)


def _call_of(frame: types.FrameType) -> Call:
    """The function has one plain parameter for each of the frame's, `*args` and `**kwargs` included."""
    code, values, has_gradients = frame.f_code, dict(frame.f_locals), torch.is_grad_enabled()
    cells = tuple(types.CellType(values.get(name)) for name in code.co_freevars)
    original = types.FunctionType(code, frame.f_globals, closure=cells)
    signature = inspect.signature(original)

    given = inspect.BoundArguments(signature, {name: values[name] for name in signature.parameters})
    if given.args and isinstance(given.args[0], torch.autograd.function.BackwardCFunction):
        return Call(given.args[0]._forward_cls.apply, given.args[1:])

    def function(*example: Any) -> Any:
        given = inspect.BoundArguments(signature, dict(zip(signature.parameters, example, strict=True)))
        with torch.set_grad_enabled(has_gradients):
            return original(*given.args, **given.kwargs)

    plain = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in signature.parameters]
    vars(function)["__signature__"] = inspect.Signature(plain)
    function.__qualname__ = original.__qualname__
    # A module's flags may change before it is checked.
    example = (values[name] for name in signature.parameters)
    return Call(
        function, tuple(copy.copy(one) if isinstance(one, torch.nn.Module) else one for one in example)
    )


def _is_wrapper(frame: types.FrameType) -> bool:
    code = frame.f_code
    is_named = (
        not code.co_name.lstrip("_").startswith(("test", "<module>"))
        and not code.co_flags & inspect.CO_GENERATOR
    )
    if not (is_named and is_users(code.co_filename)):
        return False
    names = inspect.getargs(code)
    return bool(
        tensors_in([frame.f_locals.get(name) for name in (*names.args, names.varargs, names.varkw) if name])
    )


def _sort_of(value: Any) -> object:
    """Two calls whose arguments are of the same sorts have the same check."""
    if isinstance(value, torch.Tensor):
        return value.dtype, value.dim(), value.requires_grad
    if isinstance(value, torch.nn.Module):
        return repr(value), *(str(_settings_of(module)) for module in value.modules())
    if isinstance(value, (bool, float, str, torch.dtype, torch.device, types.NoneType)):
        return value
    return int if type(value) is int else (id(value), str(_settings_of(value)))


def _settings_of(value: Any) -> dict[str, Any]:
    own = getattr(value, "__dict__", {}).items()
    return {
        name: _sort_of(one) if isinstance(one, torch.Tensor) else one for name, one in own if name[0] != "_"
    }


class Calls:
    """A wrapper is the outermost call that takes a tensor and leads to a launch. A launch that has none is
    checked by itself, at its own sizes. One in a backward pass is checked with its forward pass."""

    def __init__(self) -> None:
        self._seen: dict[object, Call] = {}
        self._taken = 0
        self._outermost: tuple[types.FrameType, Call] | None = None

    def take_new(self) -> list[Call]:
        calls, self._taken = list(self._seen.values())[self._taken :], len(self._seen)
        return calls

    def _profile(self, frame: types.FrameType, event: str, _: Any) -> None:
        if self._outermost is None and event == "call" and _is_wrapper(frame):
            self._outermost = frame, _call_of(frame)
        elif self._outermost and event == "return" and frame is self._outermost[0]:
            self._outermost = None

    def _note(self, launch: Callable[[], Any], given: Any) -> None:
        if self._outermost:
            frame, call = self._outermost
            leaves, structure = pytree.tree_flatten(call.example)
            closure = (repr(frame.f_locals.get(name)) for name in frame.f_code.co_freevars)
            key = frame.f_code, name_of(call.function), str(structure), *map(_sort_of, leaves), *closure
            self._seen.setdefault(key, call)
        else:
            launch.__qualname__ = f"the launch at {users_line()}"
            shapes = tuple(tuple(tensor.shape) for tensor in tensors_in(given))
            self._seen.setdefault((users_line(), shapes), Call(launch, ()))

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        """With no GPU, kernels run under Triton's interpreter."""
        indexed = KernelInterface.__getitem__

        def launcher(kernel: Any, grid: Any) -> Callable[..., Any]:
            def launch(*arguments: Any, **keywords: Any) -> Any:
                profile = sys.getprofile()
                sys.setprofile(None)
                try:
                    if torch._C._current_graph_task_id() < 0:
                        self._note(lambda: kernel[grid](*arguments, **keywords), (arguments, keywords))
                    return indexed(kernel, grid)(*arguments, **keywords)
                finally:
                    sys.setprofile(profile)

            return launch

        with contextlib.ExitStack() as stack:
            stack.enter_context(mock.patch.object(KernelInterface, "__getitem__", launcher))
            stack.enter_context(contextlib.nullcontext() if torch.cuda.is_available() else interpreted())
            stack.callback(sys.setprofile, sys.getprofile())
            sys.setprofile(self._profile)
            yield


def some_gpu() -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if torch.cuda.is_available() else pretended_gpu()
