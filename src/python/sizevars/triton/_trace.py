"""Runs a wrapper once on fake tensors, and notes what it launches, writes and reads."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import torch
import triton
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode
from triton.runtime.autotuner import Autotuner
from triton.runtime.interpreter import InterpretedFunction
from triton.runtime.jit import TensorWrapper

from .._errors import Error, UnsupportedError
from .._expr import Expr
from ._arguments import Arguments, Input
from ._backward import run_with_backward, tensors_in
from ._effects import EMPTY, RESIZING, SCATTERING, changed_by, effects_of
from ._frames import for_the_user, is_in_a_try, users_line
from ._launches import Kernels, Launcher, RefusedError, distinct_configs, label_of
from ._model import Access, Launch, Path, Pointer, Step, Storage, Table, Use
from ._numbers import Numbers
from ._scopes import compilable

_SAME_LAYOUT = "clone", "_to_copy", "detach", "alias"
_ROW_MAJOR = "mm", "addmm", "bmm", "baddbmm"
_ROWS = {"memory_format": torch.contiguous_format}


@dataclasses.dataclass
class _Layout:
    """The inputs on whose order in memory a tensor's strides depend. It may have the strides `of` one."""

    inputs: tuple[Input, ...] = ()
    of: Input | None = None
    is_view: bool = False
    dims: tuple[int, ...] = ()
    """For each dimension, the one of `of` that it is."""


def _permuted(name: str, dims: tuple[int, ...], arguments: Sequence[Any]) -> tuple[int, ...]:
    if name == "permute":
        return tuple(dims[k] for k in arguments[1])
    swapped, (a, b) = list(dims), arguments[1:] or (0, 1)
    swapped[a], swapped[b] = dims[b], dims[a]
    return tuple(swapped)


def _layout_of(tensor: Any) -> _Layout:
    return vars(tensor).get("sizevars_layout") or _Layout()


def _ask_for_ones(tensor: Any, dims: Any = None) -> None:
    """PyTorch would squeeze no dimension whose size is a symbol, and make no guard."""
    for dim in range(tensor.dim()) if dims is None or not tensor.dim() else pytree.tree_leaves(dims):
        bool(tensor.shape[dim] == 1)


class _Watch(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, tracer: Tracer) -> None:
        super().__init__()
        self._tracer = tracer

    def __torch_dispatch__(self, operation: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
        with torch._C.DisableTorchFunction():
            return self._tracer.dispatch(operation, arguments, keywords or {})


class Tracer:
    def __init__(self, kernels: Kernels, arguments: Arguments, point: dict[str, int]) -> None:
        self.path = Path(dict(point))
        self._symbols, self._arguments = kernels.symbols, arguments
        self._numbers = Numbers(self._symbols, self.path)
        self._launcher = Launcher(kernels, self._numbers, self._pointer_for_a_kernel)
        self._mode = FakeTensorMode(
            shape_env=self._numbers.env, allow_non_fake_inputs=True, static_shapes=True
        )
        self._mode.cache_enabled = False  # each path has new symbols
        # PyTorch's strides are plain products if no size can be 0, so empty tensors are a path apart.
        if self._numbers.guard(self._symbols.all_of(size >= 1 for size in arguments.sizes)):
            self._numbers.positive.update(arguments.sizes)
        self._storages: dict[int, tuple[int, Any]] = {}  # by address: its number, and what keeps it alive
        self._tables: dict[int, Table] = {}  # by storage, until it is written
        self._choices: dict[Any, tuple[list[Any], list[Launch]]] = {}  # of each autotuner's last launch
        self._tuned: Sequence[str] | None = None

    def tell_ones_apart(self, symbols: Iterable[Expr]) -> None:
        for size in filter(set(self._arguments.sizes).__contains__, symbols):
            self._numbers.guard(size != 1)

    def fix(self, sizes: Sequence[Expr]) -> None:
        self._numbers.fixed.update(sizes)
        self._numbers.guard(self._symbols.all_of(size == self._numbers.value_of(size) for size in sizes))

    # ---- Tensors ----

    def _storage_of(self, tensor: Any) -> int:
        storage, width = tensor.untyped_storage(), tensor.element_size()
        if storage._cdata not in self._storages:
            self._storages[storage._cdata] = len(self.path.storages), storage
            is_whole = not tensor._is_view() and tensor.storage_offset() == 0 and self._is_dense(tensor)
            length = self._numbers.of(tensor.numel() if is_whole else storage.nbytes() // width)
            self.path.storages.append(Storage(length, width))
        return self._storages[storage._cdata][0]

    def _span_of(self, tensor: Any) -> Expr:
        """From the first element to past the last."""
        of, context = self._numbers.of, self._symbols.context
        if self._is_dense(tensor):
            return of(tensor.numel())
        last = self._symbols.sum(of((n - 1) * d) for n, d in zip(tensor.shape, tensor.stride(), strict=True))
        return context.where(of(tensor.numel()) > 0, last + 1, 0)

    def _is_dense(self, tensor: Any) -> bool:
        """At all sizes that leave it an element."""
        context, of = self._symbols.context, self._numbers.of
        rest = [
            (of(n), of(d)) for n, d in zip(tensor.shape, tensor.stride(), strict=True) if not of(n).same_as(1)
        ]
        has_elements, expected = self._symbols.all_of(size > 0 for size, _ in rest), context.expr(1)
        while rest:
            fitting = (
                k
                for k in reversed(range(len(rest)))
                if context.prove(~has_elements | (rest[k][1] == expected))
            )
            if (place := next(fitting, None)) is None:
                return False
            expected *= rest.pop(place)[0]
        return True

    def _pointer_to(self, name: str, tensor: Any) -> Pointer:
        storage, offset = self._storage_of(tensor), self._numbers.of(tensor.storage_offset())
        if tensor.element_size() != self.path.storages[storage].element_bytes:
            raise UnsupportedError(f"`{name}` is a view with elements of another width")
        return Pointer(name, storage, offset, self._span_of(tensor))

    def _pointer_for_a_kernel(self, name: str, given: Any) -> Pointer:
        tensor = given.base if isinstance(given, TensorWrapper) else given
        if given.dtype != tensor.dtype and getattr(given.dtype, "itemsize", None) != tensor.element_size():
            raise UnsupportedError(f"`{name}` is reinterpreted with elements of another width")
        tensor = self._fake_of(tensor)
        if _layout_of(tensor).is_view:
            self._observe(tensor)
        pointer = self._pointer_to(name, tensor)
        if tensor.is_floating_point() or tensor.is_complex() or given.dtype != tensor.dtype:
            return pointer
        if pointer.storage not in self._tables:
            self._declare_table(tensor, None, ())
        return pointer._replace(table=self._tables[pointer.storage])

    def _fake_of(self, tensor: Any) -> Any:
        """A tensor that the wrapper has from elsewhere keeps its sizes."""
        if isinstance(tensor, FakeTensor):
            if tensor.fake_mode is not self._mode:
                raise UnsupportedError("the wrapper keeps a tensor from one call to the next")
            return tensor
        self.path.constant_sizes.update(tensor.shape)
        return self._mode.from_tensor(tensor, static_shapes=True)

    def _declare_table(self, tensor: Any, one: Input | None, arguments: Sequence[Any]) -> None:
        storage, known = self._storage_of(tensor), one.contents if one else {}
        limits = (
            (0, 1)
            if tensor.dtype == torch.bool
            else (torch.iinfo(tensor.dtype).min, torch.iinfo(tensor.dtype).max)
        )
        ends = [known.get(key, limit) for key, limit in zip(("least", "most"), limits, strict=True)]
        lo, hi = (self._numbers.of(end(*arguments) if callable(end) else end) for end in ends)
        order = " ".join(word for word in ("sorted", "distinct") if known.get(word))
        name = f"table{len(self.path.tables)}"
        table = Table(name, self.path.storages[storage].length, lo, hi, order, one.label if one else None)
        self._tables[storage] = self.path.tables[name] = table

    def _input(self, one: Input) -> Any:
        sizes, strides = list(map(self._numbers.symbolic, one.sizes)), [0] * len(one.sizes)
        step: Any = 1
        for dimension in reversed(one.order_at(self.path.point)):
            strides[dimension], step = (
                step,
                step * (sizes[dimension] if self._numbers.positive else torch.sym_max(sizes[dimension], 1)),
            )
        tensor = torch.empty_strided(sizes, strides, dtype=one.example.dtype)
        tensor.sizevars_layout = (
            _Layout((one,), one, dims=tuple(range(len(sizes)))) if one.places else _Layout()
        )
        self._inputs[one] = tensor.requires_grad_(one.example.requires_grad)
        return tensor

    # ---- Layouts. A path has one for each input, and is about that alone once the wrapper has seen it. ----

    def _observe(self, tensor: Any) -> None:
        for one in _layout_of(tensor).inputs:
            places = (place == self.path.point[str(place)] for place in one.places)
            self._numbers.guard(
                self._symbols.all_of(places), len(list(self._arguments.layouts({one.places[0]})))
            )

    def _stride(self, tensor: Any, dim: int | None = None) -> Any:
        if one := _layout_of(tensor).of:
            own = self._arguments.strides_of(one, not self._numbers.positive)
            strides = tuple(self._numbers.symbolic(own[k]) for k in _layout_of(tensor).dims)
        else:
            self._observe(tensor)
            strides = tensor.stride()
        return strides if dim is None else strides[dim]

    def _is_contiguous(self, tensor: Any, **keywords: Any) -> bool:
        if (one := _layout_of(tensor).of) and not keywords:
            places = (one.places[dim] == k for k, dim in enumerate(_layout_of(tensor).dims))
            return self._numbers.guard(self._symbols.all_of(places))
        self._observe(tensor)
        return self._is_contiguous_here(tensor, keywords)

    def _contiguous(self, tensor: Any, **keywords: Any) -> Any:
        """For any layout it gives the same, but for what a write to it does to the original."""
        if not isinstance(tensor, FakeTensor):
            return tensor.contiguous(**keywords)
        if self.path.storages[self._storage_of(tensor)].empty_at:
            self._observe(tensor)
        if self._is_contiguous_here(tensor, keywords):
            result = torch.ops.aten.alias(tensor) if _layout_of(tensor).inputs else tensor
        else:
            result = tensor.clone(**(keywords or _ROWS))
        result.sizevars_layout = _Layout()
        return result

    def _is_contiguous_here(self, tensor: Any, keywords: dict[str, Any]) -> bool:
        return bool(
            torch._prims_common.is_contiguous_for_memory_format_or_false(tensor, **(keywords or _ROWS))
        )

    def _pass_layouts_on(
        self, operation: Any, arguments: Any, keywords: dict[str, Any], results: list[Any]
    ) -> None:
        name, tensors = operation.overloadpacket.__name__, tensors_in((arguments, keywords))
        inputs = tuple(dict.fromkeys(one for tensor in tensors for one in _layout_of(tensor).inputs))
        if not inputs or name.startswith("new_") or name in _ROW_MAJOR:
            return
        is_kept = keywords.get("memory_format") in (None, torch.preserve_format)
        first = _layout_of(tensors[0])
        for result in results:
            if any(result is tensor for tensor in tensors) and torch.Tag.inplace_view not in operation.tags:
                continue
            if is_kept and (name in _SAME_LAYOUT or name.endswith("_like")):
                result.sizevars_layout = _Layout(
                    inputs, first.of, first.is_view and operation.is_view, first.dims
                )
            elif first.of and name in ("permute", "transpose", "t"):
                result.sizevars_layout = _Layout(
                    inputs, first.of, dims=_permuted(name, first.dims, arguments)
                )
            elif not name.endswith("_like") and (
                operation.is_view or result.dim() > 1 or name == "_unsafe_view"
            ):
                result.sizevars_layout = _Layout(inputs, None, operation.is_view or name == "_unsafe_view")

    # ---- PyTorch's operations ----

    def _access_of(self, kind: Literal["load", "store"], tensor: Any) -> Access | None:
        """None unless the tensor was made empty."""
        storage = self.path.storages[self._storage_of(tensor)]
        if not storage.empty_at:
            return None
        pointer, of = self._pointer_to("", tensor), self._numbers.of
        is_whole = self._is_dense(tensor) and bool(
            self._symbols.context.prove(pointer.span == storage.length)
        )
        if is_whole:
            shape = [(storage.length, self._symbols.context.expr(1))]
        else:
            self._observe(tensor)
            shape = [(of(n), of(d)) for n, d in zip(tensor.shape, tensor.stride(), strict=True)]
        elements = [self._symbols.number(f"element{k}") for k in range(len(shape))]
        loops = tuple(Step(element, n) for element, (n, _) in zip(elements, shape, strict=True))
        index = self._symbols.sum(
            self._symbols.product([k, d]) for k, (_, d) in zip(elements, shape, strict=True)
        )
        line = users_line()
        return Access(kind, pointer, index, loops, line if line.file else storage.empty_at, is_whole=is_whole)

    def _use(self, tensors: Iterable[Any], verb: str) -> None:
        uses = (self._access_of("load", tensor) for tensor in tensors if isinstance(tensor, FakeTensor))
        self.path.events += [Use(use, verb) for use in uses if use]

    def _item(self, tensor: Any) -> Any:
        """Each value that the wrapper asks for is one more size."""
        is_flag = tensor.dtype == torch.bool
        value = self._numbers.symbolic(
            self._numbers.unknown("a value of a tensor", *((0, 1) if is_flag else (None, None)))
        )
        return value == 1 if is_flag else value

    def _answer_on_values(self, name: str, arguments: Any) -> Any:
        """None unless the operation gives Python something from a tensor's values."""
        self.path.reads_values |= name in ("_local_scalar_dense", "_assert_async")
        if name in ("equal", "allclose"):
            return self._numbers.guard(self._numbers.unknown("a comparison of tensors", 0, 1) == 1)
        is_unknown = name == "_local_scalar_dense" and arguments[0].constant is None
        return self._item(arguments[0]) if is_unknown and not arguments[0].is_floating_point() else None

    def _note_writes(self, name: str, written: list[Any], results: list[Any]) -> None:
        for storage in (self.path.storages[self._storage_of(tensor)] for tensor in results):
            storage.empty_at = users_line() if name in EMPTY else storage.empty_at
        for tensor in written:
            if name in SCATTERING:
                self.path.storages[self._storage_of(tensor)].is_scattered = True
            elif write := self._access_of("store", tensor):
                self.path.events.append([Launch("", accesses=[write])])

    def dispatch(self, operation: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        name = operation.overloadpacket.__name__
        if operation.namespace == "prim" or name.startswith(("sym_", "is_")):
            return operation(*arguments, **keywords)
        if name != "lift_fresh":
            arguments, keywords = pytree.tree_map_only(torch.Tensor, self._fake_of, (arguments, keywords))
        tensors = tensors_in((arguments, keywords))
        read, written = effects_of(operation, arguments, keywords)
        self._use(read, f"read by `{name}`")
        if (answer := self._answer_on_values(name, arguments)) is not None:
            return answer
        if name.startswith("squeeze"):
            _ask_for_ones(*arguments)
        if name in RESIZING or any(str(tensor.numel()) == "0" for tensor in written if "out" in keywords):
            raise UnsupportedError(f"`{name}` changes the storage of a tensor")
        try:
            result = operation(*arguments, **keywords)
        except RuntimeError:
            for tensor in tensors:
                self._observe(tensor)
            raise
        for tensor in changed_by(operation, arguments, keywords):
            self._tables.pop(self._storage_of(tensor), None)
        self._note_writes(name, written, tensors_in(result))
        self._pass_layouts_on(operation, arguments, keywords, tensors_in(result))
        return result

    # ---- Launches ----

    def _launch(self, kernel: Any, *arguments: Any, warmup: bool = False, **keywords: Any) -> None:
        if warmup:
            raise UnsupportedError("a kernel is compiled apart from its launch")
        try:
            launch = self._launcher.read(kernel, arguments, keywords, self._tuned or ())
        except Error as error:
            launch = Launch(kernel.__name__, unmodelled=[(users_line(), str(error))])
        self._refuse_unless_launched(launch)
        self.path.events.append([launch])
        if self._tuned is None:
            self._forget_tables([launch])

    def _refuse_unless_launched(self, launch: Launch) -> None:
        """A fact that holds here is no guard, as its other side is a refusal and needs no trace.

        Where the wrapper may catch a refusal, any launch may fail.
        """
        if is_in_a_try() and self._numbers.guard(self._numbers.unknown("whether a launch fails", 0, 1) == 0):
            raise RefusedError(f"the launch of `{launch.kernel}` fails")
        for fact in launch.facts:
            if not self._numbers.value_of(fact) and not self._numbers.guard(fact):
                raise RefusedError(f"`{launch.kernel}` cannot be launched unless {fact}")

    def _forget_tables(self, launches: Sequence[Launch]) -> None:
        if any(launch.unmodelled for launch in launches):
            self._tables.clear()
        for access in (access for launch in launches for access in launch.accesses if access.kind != "load"):
            self._tables.pop(access.pointer.storage, None)

    def _configs_of(self, tuner: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        """An earlier call with the same key may have pruned them, so sizes outside the key are unknown."""

        def other(size: Any) -> Any:
            what = f"a size that is not in the key of `{tuner.base_fn.__name__}`"
            return self._numbers.symbolic(self._numbers.unknown(what, 0, None, max(size.node.hint or 0, 0)))

        def earlier(name: str, value: Any) -> Any:
            if isinstance(value, FakeTensor):
                return value.new_zeros(pytree.tree_map_only(torch.SymInt, unless_in_key, list(value.shape)))
            return (
                unless_in_key(value) if isinstance(value, torch.SymInt) and name not in tuner.keys else value
            )

        def unless_in_key(size: Any) -> Any:
            return (
                size
                if any(
                    self._numbers.of(size).same_as(self._numbers.of(given[name]))
                    for name in tuner.keys
                    if isinstance(given.get(name), torch.SymInt)
                )
                else other(size)
            )

        given = dict(zip(tuner.arg_names, arguments, strict=False)) | keywords
        if tuner.early_config_prune:
            arguments = [earlier(*pair) for pair in zip(tuner.arg_names, arguments, strict=False)]
            keywords = {name: earlier(name, value) for name, value in keywords.items()}
        return distinct_configs(tuner, arguments, keywords)

    def _tune(self, tuner: Any, *arguments: Any, **keywords: Any) -> None:
        """Any configuration may win, unless it is refused."""
        configs, choices, events = self._configs_of(tuner, arguments, keywords), [], self.path.events
        accepted = list[Any]()
        refusal: Exception = RefusedError("the autotuner has no configuration")
        self._tuned = [name for config in configs for name in config.kwargs] if len(configs) > 1 else []
        for config in configs:
            start, given = len(events), {**keywords, **config.all_kwargs()}
            try:
                if config.pre_hook:
                    config.pre_hook({**dict(zip(tuner.arg_names, arguments, strict=False)), **given})
                tuner.fn.run(*arguments, **given)
            except (RefusedError, AssertionError) as error:
                refusal = error
            else:
                *hooks, launch = (event[0] for event in events[start:] if isinstance(event, list))
                zeroed = [access for hook in hooks for access in hook.accesses]
                accepted.append(config)
                choices.append(dataclasses.replace(launch, config=label_of(tuner, config), prepared=zeroed))
            del events[start:]
        self._tuned = None
        if not choices:
            raise refusal
        events.append(choices)
        self._forget_tables(choices)
        self._choices[tuner] = accepted, choices

    def _best_config(self, tuner: Any) -> Any:
        """Once the wrapper asks which has won, each is a path."""
        configs, launches = self._choices[tuner]
        if len(configs) > 1:
            best = self._numbers.pin(self._numbers.unknown("the best configuration", 0, len(configs) - 1))
            configs[:], launches[:] = [configs[best]], [launches[best]]
        return configs[0]

    # ---- The run ----

    def _changes(self) -> list[tuple[Any, str, Any]]:
        def storage_offset(tensor: Any) -> Any:
            self._observe(tensor)
            is_given = any(self._storage_of(one) == self._storage_of(tensor) for one in self._inputs.values())
            own = (
                self._numbers.symbolic(self._numbers.unknown("the offset of an argument", 0, None))
                if is_given
                else 0
            )
            return tensor.storage_offset() + own

        methods = {
            "stride": self._stride,
            "is_contiguous": self._is_contiguous,
            "contiguous": self._contiguous,
            "storage_offset": storage_offset,
            "data_ptr": lambda tensor: self._numbers.symbolic(self._numbers.unknown("an address", 0, None)),
        }
        return [
            *(
                (FakeTensor, name, for_the_user(getattr(FakeTensor, name), ours))
                for name, ours in methods.items()
            ),
            (triton.JITFunction, "run", lambda *a, **k: self._launch(*a, **k)),
            (InterpretedFunction, "run", lambda kernel, *a, **k: self._launch(compilable(kernel), *a, **k)),
            (Autotuner, "run", lambda *a, **k: self._tune(*a, **k)),
            (Autotuner, "best_config", property(self._best_config)),
            (torch._subclasses.fake_tensor, "CONSTANT_NUMEL_LIMIT", 64),
            (torch.fx.experimental._config, "backed_size_oblivious", True),
        ]

    def run(self, function: Callable[..., Any]) -> Exception | None:
        """Gives what the wrapper raises."""
        self._inputs: dict[Input, Any] = {}
        with contextlib.ExitStack() as stack:
            for owner, name, value in self._changes():
                stack.callback(setattr, owner, name, getattr(owner, name, None))
                setattr(owner, name, value)
            stack.enter_context(self._mode)
            stack.enter_context(self._numbers.like_integers())
            arguments = self._arguments.built(self._input, self._numbers.symbolic)
            for one, tensor in self._inputs.items():
                if not (tensor.is_floating_point() or tensor.is_complex()):
                    self._declare_table(tensor, one, arguments)
            try:
                with _Watch(self):
                    run_with_backward(function, arguments, self._use)
            except Exception as error:
                return error
        return None
