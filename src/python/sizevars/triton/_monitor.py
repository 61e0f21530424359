"""Runs a wrapper under Triton's interpreter, and watches each access. It uses nothing of the prover."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

import numpy
import triton
import triton.language as tl
from torch.utils._python_dispatch import TorchDispatchMode
from triton.runtime import interpreter
from triton.runtime.autotuner import Autotuner

from ._backward import ROW_MAJOR_ONES, Seed, run_with_backward, tensors_in
from ._claims import FaultKind
from ._effects import EMPTY, body_of, effects_of
from ._frames import users_line
from ._gpu import in_users_code
from ._ir import Line
from ._launches import distinct_configs, label_of

_SHIFT = 52  # Pointer number k gets addresses around (k + 1) << _SHIFT, so that an address names its tensor.
_NOBODY, _SEVERAL = -1, -2
# The interpreter's executor would copy each tensor to the host and back.
NO_COPIES: dict[str, Any] = {"_init_args_hst": lambda _, *given: given, "_restore_args_dev": lambda *_: None}


def _elements_of(tensor: Any) -> Any:
    """For each offset from its first element to its last, whether it has one there. One more is false."""
    span = 1 + sum((n - 1) * d for n, d in zip(tensor.shape, tensor.stride(), strict=True))
    flags = numpy.zeros(span + 1 if tensor.numel() else 1, bool)
    numpy.lib.stride_tricks.as_strided(flags, tensor.shape, tensor.stride())[...] = True
    return flags


@dataclasses.dataclass
class _Memory:
    storage: Any
    is_written: Any
    """One flag for each element."""
    users: dict[str, Any] = dataclasses.field(default_factory=dict)
    """For each kind of access, the program of this launch that made it."""


class Monitor(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.faults: dict[tuple[FaultKind, Line], None] = {}
        self._memories: dict[int, _Memory] = {}
        self._pointers: list[tuple[Any, Any]] = []  # each tensor, and where its elements are

    def _memory_of(self, tensor: Any) -> _Memory:
        storage = tensor.untyped_storage()
        if storage._cdata not in self._memories:
            self._memories[storage._cdata] = _Memory(
                storage, numpy.ones(storage.nbytes() // tensor.element_size(), bool)
            )
        return self._memories[storage._cdata]

    def _flags_of(self, tensor: Any) -> Any:
        flags = self._memory_of(tensor).is_written[tensor.storage_offset() :]
        return numpy.lib.stride_tricks.as_strided(flags, tensor.shape, tensor.stride())

    def _watched(self, tensors: Sequence[Any]) -> list[Any]:
        return [t for t in tensors if t.numel() and t.untyped_storage()._cdata in self._memories]

    def use(self, tensors: Sequence[Any], _: str = "") -> None:
        if not all(self._flags_of(tensor).all() for tensor in self._watched(tensors)):
            self.faults["unwritten", users_line()] = None

    def __torch_dispatch__(self, operation: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
        if body := body_of(operation):
            with in_users_code(), self:
                return body(*arguments, **(keywords or {}))
        read, overwritten = effects_of(operation, arguments, keywords or {})
        self.use(read)
        result = operation(*arguments, **(keywords or {}))
        for tensor in self._watched(overwritten):
            self._flags_of(tensor)[...] = True
        for tensor in tensors_in(result) if operation.overloadpacket.__name__ in EMPTY else ():
            self._memory_of(tensor.zero_()).is_written[:] = False
        return result

    def _touch(self, kind: str, tensor: Any, places: Any, program: int, reads: bool) -> None:
        memory = self._memory_of(tensor)
        for other, users in memory.users.items():
            if {kind, other} not in ({"load"}, {"atomic"}) and not numpy.isin(
                users[places], (_NOBODY, program)
            ).all():
                self.faults["race", users_line()] = None
        users = memory.users.setdefault(kind, numpy.full(len(memory.is_written), _NOBODY))
        users[places] = numpy.where(numpy.isin(users[places], (_NOBODY, program)), program, _SEVERAL)
        if kind == "store" or not reads:
            memory.is_written[places] = True
        elif not memory.is_written[places].all():
            self.faults["unwritten", users_line()] = None

    def _translated(self, kind: str, pointers: Any, mask: Any, *, reads: bool = True) -> tuple[Any, Any]:
        """The true addresses, and a mask that leaves out what is outside."""
        builder, addresses = interpreter.interpreter_builder, pointers.data.astype(numpy.int64)
        is_active = numpy.broadcast_to(True if mask is None else mask.data, addresses.shape).astype(bool)
        program = int(numpy.ravel_multi_index(builder.grid_idx, builder.grid_dim))
        true, is_inside = (
            numpy.full(addresses.shape, self._spare.ctypes.data, numpy.uint64),
            numpy.zeros_like(is_active),
        )
        numbers = ((addresses + (1 << (_SHIFT - 1))) >> _SHIFT) - 1
        for number in set(numbers[is_active].tolist()) & set(range(len(self._pointers))):
            (tensor, elements), offsets = self._pointers[number], addresses - ((number + 1) << _SHIFT)
            indices = offsets // tensor.element_size()
            mine = is_active & (numbers == number) & (indices >= 0) & elements.take(indices, mode="clip")
            self._touch(kind, tensor, indices[mine] + tensor.storage_offset(), program, reads)
            true[mine], is_inside = offsets[mine] + tensor.data_ptr(), is_inside | mine
        if (is_active & ~is_inside).any():
            self.faults["out of bounds", users_line()] = None
        return interpreter.TensorHandle(true, pointers.dtype), interpreter.TensorHandle(is_inside, tl.int1)

    _spare = numpy.zeros(2, numpy.int64)  # for an atomic that has no mask, and is outside

    def _changes(self) -> dict[str, Any]:
        old = {
            name: getattr(interpreter.interpreter_builder, f"create_{name}")
            for name in ("masked_load", "masked_store", "atomic_rmw", "atomic_cas")
        }

        def store(pointers: Any, value: Any, mask: Any, *rest: Any) -> Any:
            pointers, mask = self._translated("store", pointers, mask)
            return old["masked_store"](pointers, value, mask, *rest)

        def update(operation: Any, pointers: Any, value: Any, mask: Any, *rest: Any) -> Any:
            pointers, mask = self._translated("atomic", pointers, mask, reads=operation.name != "XCHG")
            return old["atomic_rmw"](operation, pointers, value, mask, *rest)

        return {
            "create_masked_load": lambda p, mask, *a, **k: old["masked_load"](
                *self._translated("load", p, mask), *a, **k
            ),
            "create_masked_store": store,
            "create_atomic_rmw": update,
            "create_atomic_cas": lambda p, *rest: old["atomic_cas"](
                self._translated("atomic", p, None)[0], *rest
            ),
        }

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        convert, launch = interpreter._implicit_cvt, interpreter.GridExecutor.__call__

        def passed(value: Any) -> Any:
            result = convert(value)
            if hasattr(value, "data_ptr"):
                tensor = interpreter._unwrap_tensor(value)
                self._pointers.append((tensor, _elements_of(tensor)))
                result.handle.data[:] = len(self._pointers) << _SHIFT
            return result

        def launch_anew(*arguments: Any, **keywords: Any) -> None:
            self._pointers.clear()
            for memory in self._memories.values():
                memory.users.clear()
            launch(*arguments, **keywords)

        executor = {"__call__": launch_anew, **NO_COPIES}
        with (
            mock.patch.multiple(interpreter.interpreter_builder, **self._changes()),
            mock.patch.multiple(interpreter.GridExecutor, **executor),
            mock.patch.object(interpreter, "_implicit_cvt", passed),
            numpy.errstate(all="ignore"),
            self,
        ):
            yield


@contextlib.contextmanager
def interpreted(configs: Sequence[str] = ()) -> Iterator[None]:
    """Kernels run in the interpreter. An autotuner takes one of `configs`, or else its first."""

    def twin(kernel: Any) -> Any:
        return interpreter.InterpretedFunction(kernel.fn)

    def tune(tuner: Any, *arguments: Any, **keywords: Any) -> Any:
        wanted = [one for one in tuner.configs if label_of(tuner, one) in configs]
        config = (wanted or distinct_configs(tuner, arguments, keywords))[0]
        if config.pre_hook:
            config.pre_hook(
                {**dict(zip(tuner.arg_names, arguments, strict=False)), **keywords, **config.all_kwargs()}
            )
        return tuner.fn.run(*arguments, **keywords, **config.all_kwargs())

    methods: dict[str, Any] = {
        "run": lambda kernel, *arguments, **keywords: twin(kernel).run(*arguments, **keywords),
        "__call__": lambda kernel, *arguments, **keywords: twin(kernel)(*arguments, **keywords),
        "__get__": lambda kernel, owner, _: (
            kernel if owner is None else lambda *a, **k: kernel(owner, *a, **k)
        ),
    }
    with (
        mock.patch.multiple(triton.JITFunction, create=True, **methods),
        mock.patch.object(Autotuner, "run", tune),
        mock.patch.object(triton.knobs.runtime, "interpret", True),
    ):
        yield


def faults_in(
    function: Callable[..., Any],
    arguments: Sequence[Any],
    configs: Sequence[str] = (),
    seed: Seed = ROW_MAJOR_ONES,
) -> list[tuple[FaultKind, Line]]:
    """An error is raised only if there is no fault before it."""
    monitor = Monitor()
    try:
        with interpreted(configs), monitor.watching():
            run_with_backward(function, arguments, monitor.use, seed)
    except Exception:
        if not monitor.faults:
            raise
    return list(monitor.faults)
