"""Confirms an overflow under Triton's interpreter. It uses nothing of the prover.

The tensors are too large to make, so they are fake, each load gives zeros, and only one program runs.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple
from unittest import mock

import numpy
import triton.language as tl
from torch._subclasses.fake_tensor import FakeTensorMode
from triton.runtime import interpreter

from ._backward import Seed, run_with_backward
from ._monitor import NO_COPIES, interpreted

_BUILDER = interpreter.interpreter_builder
_WRAPPING = numpy.add, numpy.subtract, numpy.multiply, numpy.left_shift


class Overflow(NamedTuple):
    kernel: str
    program: tuple[int, ...]
    steps: Collection[int]
    """A loop takes only these, its first and its last."""
    value: int


class _SeenError(BaseException):
    """Ends the run, whatever the wrapper catches."""


def _fits(number: int) -> bool:
    return -(2**31) <= number < 2**31


def _scalar(number: int, is_wide: bool) -> Any:
    kind, array = (tl.int64, numpy.int64) if is_wide else (tl.int32, numpy.int32)
    return tl.tensor(interpreter.TensorHandle(numpy.array([number], array), kind), kind)


class _Watch:
    def __init__(self, sought: Overflow) -> None:
        self._sought, self._is_in_a_kernel = sought, False

    def _note(self, exact: Any) -> None:
        """Each of these values is put in 32 bits."""
        if numpy.any(exact == self._sought.value):
            raise _SeenError

    def _counters(self, ends: Sequence[Any]) -> Iterator[Any]:
        """The interpreter would count with Python's integers, which do not wrap."""
        steps = range(*ends)
        is_wide = any(
            end.dtype == tl.int64 if isinstance(end, tl.tensor) else not _fits(int(end)) for end in ends
        )
        for step in sorted({0, *self._sought.steps, len(steps) - 1}):
            if step in range(len(steps)):
                yield _scalar(steps[step], is_wide)
        if steps and not is_wide:
            self._note(steps[-1] + steps.step)

    def _range(self, *ends: Any, step: Any = None, **_: Any) -> Any:
        ends += () if step is None else (step,)
        return self._counters(ends) if self._is_in_a_kernel else range(*ends)

    def _arithmetic(self) -> dict[str, Any]:
        binary_op, cast_impl = _BUILDER.binary_op, _BUILDER.cast_impl

        def compute(a: Any, b: Any, operation: Any) -> Any:
            if operation in _WRAPPING and a.dtype.scalar == tl.int32:
                self._note(operation(a.data.astype(numpy.int64), b.data))
            return binary_op(a, b, operation)

        def cast(value: Any, kind: Any) -> Any:
            if value.dtype.scalar.is_int() and kind.scalar == tl.int32:
                self._note(value.data)
            return cast_impl(value, kind)

        return {"binary_op": compute, "cast_impl": cast}

    def _one_program_of(self, grid: Any) -> Callable[[Any], tuple[int]]:
        def count(arguments: Any) -> tuple[int]:
            extents = (*map(int, grid(arguments) if callable(grid) else grid), 1, 1)[:3]
            _BUILDER.grid_dim, _BUILDER.grid_idx = extents, self._sought.program
            return (int(all(k < n for k, n in zip(self._sought.program, extents, strict=True))),)

        return count

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        launch, convert, patch = (
            interpreter.GridExecutor.__call__,
            interpreter._implicit_cvt,
            interpreter._patch_lang,
        )

        def launch_if_sought(executor: Any, *arguments: Any, **keywords: Any) -> None:
            if executor.fn.__name__ == self._sought.kernel:
                executor.grid = self._one_program_of(executor.grid)
                with mock.patch.object(self, "_is_in_a_kernel", True):
                    launch(executor, *arguments, **keywords)

        def passed(value: Any) -> Any:
            return _scalar(value, not _fits(value)) if type(value) is int else convert(value)

        def with_our_loops(function: Any) -> Any:
            scope = patch(function)
            scope.set_attr(tl, "range", self._range)
            function.__globals__["range"] = self._range
            return scope

        executor: dict[str, Any] = {"__call__": launch_if_sought, **NO_COPIES}
        with (
            mock.patch.multiple(_BUILDER, **self._arithmetic(), **_with_no_memory()),
            mock.patch.multiple(interpreter.GridExecutor, **executor),
            mock.patch.multiple(interpreter, _implicit_cvt=passed, _patch_lang=with_our_loops),
            numpy.errstate(all="ignore"),
        ):
            yield


def _with_no_memory() -> dict[str, Any]:
    load = _BUILDER.create_masked_load

    def zeros(pointers: Any, *_: Any, **__: Any) -> Any:
        nothing = interpreter.TensorHandle(numpy.zeros(pointers.data.shape, bool), tl.int1)
        return load(pointers, nothing, None, None, None, False)

    return {
        "create_masked_load": zeros,
        "create_atomic_cas": zeros,
        "create_atomic_rmw": lambda _, pointers, *__: zeros(pointers),
        **dict.fromkeys(["create_masked_store", "set_grid_dim", "set_grid_idx"], lambda *_: None),
    }


def is_seen(
    sought: Overflow,
    function: Callable[..., Any],
    arguments: Callable[[], Sequence[Any]],
    configs: Sequence[str],
    seed: Seed,
) -> bool:
    """Whether that program puts that very value in 32 bits. It changes modules, so fork first."""
    try:
        with interpreted(configs), _Watch(sought).watching(), FakeTensorMode(allow_non_fake_inputs=True):
            run_with_backward(function, arguments(), lambda *_: None, seed)
    except _SeenError:
        return True
    return False
