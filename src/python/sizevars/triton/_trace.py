"""Runs a wrapper once on fake tensors, and notes what it launches, writes and reads."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import torch
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode
from triton.runtime.jit import TensorWrapper

from .._errors import UnsupportedError
from .._expr import Expr
from ._arguments import Arguments, Input
from ._backward import run_with_backward, tensors_in
from ._effects import EMPTY, RESIZING, SCATTERING, body_of, changed_by, effects_of
from ._events import LaunchEvents
from ._frames import for_the_user, users_line
from ._gpu import in_users_code
from ._ir import Line
from ._launches import Kernels, Launcher
from ._layouts import Layouts, ask_for_ones
from ._model import Access, Launch, Path, Pointer, Run, Step, Storage, Table, Use
from ._numbers import Numbers

_OWN_NAMESPACES = "aten", "prims", "profiler"  # whose operators launch no kernel of the user's


def _with_ones_known(operation: Callable[[], Any], tensors: Sequence[Any]) -> Any:
    """PyTorch broadcasts no size that is a symbol. Once a guard says that it is 1, it does."""
    try:
        return operation()
    except RuntimeError:
        sizes = (n for tensor in tensors for n in tensor.shape if isinstance(n, torch.SymInt))
        if not [n for n in sizes if n.node.hint == 1 and n == 1]:
            raise
    return operation()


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
        self._mode = FakeTensorMode(
            shape_env=self._numbers.env, allow_non_fake_inputs=True, static_shapes=True
        )
        self._mode.cache_enabled = False  # each path has new symbols
        # PyTorch's strides are plain products if no size can be 0, so empty tensors are a path apart.
        if self._numbers.guard(self._symbols.all_of(size >= 1 for size in arguments.sizes)):
            self._numbers.positive.update(arguments.sizes)
        self._storages: dict[int, tuple[int, Any]] = {}  # by address: its number, and what keeps it alive
        self._tables: dict[int, Table] = {}  # by storage, until it is written
        self._inputs: dict[Input, Any] = {}
        self._gradients: list[Any] = []
        self._may_lack_gradients: Line | None = None  # where the wrapper has asked for that
        self._layouts = Layouts(self._symbols, arguments, self._numbers, self.path.point, self._is_made_empty)
        launcher = Launcher(kernels, self._numbers, self._pointer_for_a_kernel)
        self._events = LaunchEvents(launcher, self._numbers, self.path, self._tables)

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

    def _is_dense(self, tensor: Any, dimensions: Sequence[int] | None = None) -> bool:
        """At all sizes that leave it an element."""
        context, of = self._symbols.context, self._numbers.of
        dimensions = range(tensor.dim()) if dimensions is None else dimensions
        rest = [(of(tensor.size(k)), of(tensor.stride(k))) for k in dimensions]
        rest = [(size, stride) for size, stride in rest if not size.same_as(1)]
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

    def _runs_of(self, tensor: Any) -> tuple[Run, ...]:
        """Its dimensions from the outermost on, with neighbours fused. Nothing if there can be no gap."""
        of, value_of = self._numbers.of, self._numbers.value_of
        kept = [k for k in range(tensor.dim()) if not of(tensor.stride(k)).same_as(0)]
        if self._is_dense(tensor, kept):
            return ()
        dimensions = [Run(of(tensor.size(k)), of(tensor.stride(k))) for k in reversed(kept)]
        has_elements, runs = self._symbols.all_of(run.size > 0 for run in dimensions), list[Run]()
        for size, stride in sorted(
            dimensions, key=lambda run: (value_of(run.stride), len(run.stride.symbols))
        ):
            if runs and self._symbols.context.prove(
                ~has_elements | (stride == runs[-1].size * runs[-1].stride)
            ):
                runs[-1] = runs[-1]._replace(size=size * runs[-1].size)
            elif not size.same_as(1):
                runs.append(Run(size, stride))
        return tuple(reversed(runs))

    def _pointer_to(self, name: str, tensor: Any) -> Pointer:
        storage, offset = self._storage_of(tensor), self._numbers.of(tensor.storage_offset())
        if tensor.element_size() != self.path.storages[storage].element_bytes:
            raise UnsupportedError(f"`{name}` is a view with elements of another width")
        if (span := self._layouts.span_of_a_gradient(tensor)) is not None:
            return Pointer(name, storage, offset, span)
        return Pointer(name, storage, offset, self._span_of(tensor), self._runs_of(tensor))

    def _pointer_for_a_kernel(self, name: str, given: Any) -> Pointer:
        tensor = given.base if isinstance(given, TensorWrapper) else given
        if given.dtype != tensor.dtype and getattr(given.dtype, "itemsize", None) != tensor.element_size():
            raise UnsupportedError(f"`{name}` is reinterpreted with elements of another width")
        tensor = self._fake_of(tensor)
        self._layouts.observe_view(tensor)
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
        tensor = self._layouts.tensor(one, list(map(self._numbers.symbolic, one.sizes)), one.example.dtype)
        return self._inputs.setdefault(one, tensor.requires_grad_(one.example.requires_grad))

    def _gradient(self, number: int, root: Any) -> Any:
        one = self._arguments.gradient(number, list(map(self._numbers.of, root.shape)))
        for place in map(str, one.places):
            self.path.point.setdefault(place, self._arguments.point[place])
        if number == 1 and self._may_lack_gradients:
            self.path.unmodelled.append((self._may_lack_gradients, "a gradient that is None"))
        self._gradients.append(tensor := self._layouts.tensor(one, root.shape, root.dtype))
        self.path.storages[self._storage_of(tensor)].empty_at = None
        return tensor

    def _is_made_empty(self, tensor: Any) -> bool:
        return self.path.storages[self._storage_of(tensor)].empty_at is not None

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
            self._layouts.observe(tensor)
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

    def _refuse_unless_stored(self, view: Any) -> None:
        """A real tensor would raise, where a fake one does not."""
        end, span = self._numbers.of(view.storage_offset()) + self._span_of(view), self._span_of(view)
        if not self._numbers.guard((span == 0) | (end <= self.path.storages[self._storage_of(view)].length)):
            raise RuntimeError("`as_strided` reaches outside its storage")

    def dispatch(self, operation: Any, arguments: Any, keywords: dict[str, Any]) -> Any:
        name = operation.overloadpacket.__name__
        if operation.namespace == "prim" or name.startswith(("sym_", "is_")):
            return operation(*arguments, **keywords)
        if body := body_of(operation):
            with in_users_code(), _Watch(self):
                return body(*arguments, **keywords)
        if operation.namespace not in _OWN_NAMESPACES:
            self.path.unmodelled.append((users_line(), f"any kernel that `{operation.name()}` launches"))
        if name != "lift_fresh":
            arguments, keywords = pytree.tree_map_only(torch.Tensor, self._fake_of, (arguments, keywords))
        tensors = tensors_in((arguments, keywords))
        read, written = effects_of(operation, arguments, keywords)
        self._use(read, f"read by `{name}`")
        if (answer := self._answer_on_values(name, arguments)) is not None:
            return answer
        if name.startswith("squeeze"):
            ask_for_ones(*arguments)
        if name in RESIZING or any(str(tensor.numel()) == "0" for tensor in written if "out" in keywords):
            raise UnsupportedError(f"`{name}` changes the storage of a tensor")
        try:
            with contextlib.nullcontext() if operation.namespace in _OWN_NAMESPACES else in_users_code():
                result = _with_ones_known(lambda: operation(*arguments, **keywords), tensors)
        except RuntimeError:
            for tensor in tensors:
                self._layouts.observe(tensor)
            raise
        if name == "as_strided":
            self._layouts.observe(arguments[0])
            self._refuse_unless_stored(result)
        for tensor in changed_by(operation, arguments, keywords):
            self._tables.pop(self._storage_of(tensor), None)
        self._note_writes(name, written, tensors_in(result))
        self._layouts.pass_on(operation, arguments, keywords, tensors_in(result))
        return result

    # ---- The run ----

    def _changes(self) -> list[tuple[Any, str, Any]]:
        def storage_offset(tensor: Any) -> Any:
            self._layouts.observe(tensor)
            is_given = self._storage_of(tensor) in map(
                self._storage_of, [*self._inputs.values(), *self._gradients]
            )
            own = (
                self._numbers.symbolic(self._numbers.unknown("the offset of an argument", 0, None))
                if is_given
                else 0
            )
            return tensor.storage_offset() + own

        def set_materialize_grads(context: Any, value: bool) -> None:
            context.materialize_grads = value
            self._may_lack_gradients = self._may_lack_gradients if value else users_line()

        methods = {
            "stride": self._layouts.stride,
            "is_contiguous": self._layouts.is_contiguous,
            "contiguous": self._layouts.contiguous,
            "storage_offset": storage_offset,
            "data_ptr": lambda tensor: self._numbers.symbolic(
                self._numbers.unknown("an address", 0, None, 512)
            ),
        }
        return [
            *(
                (FakeTensor, name, for_the_user(getattr(FakeTensor, name), ours))
                for name, ours in methods.items()
            ),
            *self._events.changes(),
            (torch.autograd.function.FunctionCtx, "set_materialize_grads", set_materialize_grads),
            (torch._subclasses.fake_tensor, "CONSTANT_NUMEL_LIMIT", 64),
            (torch.fx.experimental._config, "backed_size_oblivious", True),
        ]

    def run(self, function: Callable[..., Any]) -> Exception | None:
        """Gives what the wrapper raises."""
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
                    run_with_backward(function, arguments, self._use, self._gradient)
            except Exception as error:
                return error
        return None
