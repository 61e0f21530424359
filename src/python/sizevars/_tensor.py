"""Tensors, whose views take PyTorch's arguments and record the guards that they need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias, get_args

from . import _native
from ._errors import ArgumentError
from ._expr import Expr, Operand

PadMode = Literal["constant", "reflect", "replicate", "circular"]  # in the order of `sv_pad_mode`
Setting: TypeAlias = "Operand | Sequence[Operand]"


def _lists(*settings: Setting) -> list[Sequence[Operand]]:
    return [[one] if isinstance(one, (Expr, int, str)) else one for one in settings]


class Layout(NamedTuple):
    sizes: tuple[Expr, ...]
    strides: tuple[Expr, ...]
    offset: Expr
    copy: bool
    """Whether a reshape on the way had to copy, or the tensor is a result."""


class Inverse(NamedTuple):
    index: tuple[Expr, ...]  # type: ignore[assignment]
    is_held: Expr


class Source(NamedTuple):
    """Where `mask` holds, an element is the one at `offset` in `tensor`."""

    tensor: Tensor
    name: str | None
    offset: Expr
    mask: Expr


class Tensor:
    """Comes from `Context.input()` or `Context.empty()`, and is valid until its scope is popped."""

    __iter__ = None  # or Python would count through x[0], x[1], ..., to an end that a symbolic size lacks

    def __init__(self, handle: _native.Handle) -> None:
        self._handle = handle
        self.context = handle.context

    @property
    def layout(self) -> Layout:
        return Layout(*self.context._layout(self._handle))

    def __getitem__(self, index: Operand | tuple[Operand, ...]) -> Expr:
        """The offset of an element in the input that it came from. A negative index counts from the end."""
        return self.context._element(self._handle, index if isinstance(index, tuple) else (index,))

    def has_index(self, *index: Operand) -> Expr:
        """The condition that each index is from 0 to below its size, for `Context.check`."""
        return self.context._is_inside(self._handle, index)

    def named(self, name: str) -> Tensor:
        """Gives it a name, for text and for a prologue."""
        return Tensor(self.context._name_tensor(name, self._handle))

    def invert(self, base: Tensor, index: Sequence[Operand]) -> Inverse:
        """Where this view holds the element at `index` of `base`, a tensor that it was derived from."""
        return Inverse(*self.context._invert(self._handle, base._handle, index))

    def view(self, sizes: Sequence[Operand]) -> Tensor:
        return Tensor(self.context._view(self._handle, sizes))

    def reshape(self, sizes: Sequence[Operand]) -> Tensor:
        return Tensor(self.context._reshape(self._handle, sizes))

    def expand(self, sizes: Sequence[Operand]) -> Tensor:
        return Tensor(self.context._expand(self._handle, sizes))

    def squeeze(self, dim: int) -> Tensor:
        return Tensor(self.context._squeeze(self._handle, dim))

    def unsqueeze(self, dim: int) -> Tensor:
        return Tensor(self.context._unsqueeze(self._handle, dim))

    def flatten(self, first: int = 0, last: int = -1) -> Tensor:
        return Tensor(self.context._flatten(self._handle, first, last))

    def transpose(self, a: int, b: int) -> Tensor:
        return Tensor(self.context._transpose(self._handle, a, b))

    def permute(self, dims: Sequence[int]) -> Tensor:
        return Tensor(self.context._permute((self._handle,), tuple(dims)))

    def slice(self, dim: int, start: Operand, end: Operand, step: Operand = 1) -> Tensor:
        return Tensor(self.context._slice(self._handle, dim, start, end, step))

    def select(self, dim: int, index: Operand) -> Tensor:
        return Tensor(self.context._select(self._handle, dim, index))

    def unfold(self, dim: int, size: Operand, step: Operand) -> Tensor:
        return Tensor(self.context._unfold(self._handle, dim, size, step))

    def diagonal(self, offset: Operand = 0, a: int = 0, b: int = 1) -> Tensor:
        return Tensor(self.context._diagonal(self._handle, offset, a, b))

    def as_strided(self, sizes: Sequence[Operand], strides: Sequence[Operand], offset: Operand) -> Tensor:
        return Tensor(self.context._as_strided(self._handle, sizes, strides, offset))

    def broadcast(self, other: Tensor) -> Tensor:
        """The result of an elementwise operation on the two."""
        return Tensor(self.context._broadcast(self._handle, other._handle))

    def sources(self, *index: Operand) -> tuple[Source, ...]:
        """Where an element comes from, through pads and joins too. Where no mask holds it is a constant."""
        found = self.context._sources((self._handle,), index)
        return tuple(Source(Tensor(handle), name, offset, mask) for handle, name, offset, mask in found)

    def broadcast_any(self, *others: Tensor) -> Tensor:
        """As broadcast(), without taking sides on whether a size is 1."""
        return Tensor(self.context._broadcast_any(handles_of([self, *others])))

    def expand_any(self, sizes: Sequence[Operand]) -> Tensor:
        return Tensor(self.context._expand_any((self._handle,), sizes))

    def split(self, sizes: Sequence[Operand], dim: int = 0) -> tuple[Tensor, ...]:
        return tuple(map(Tensor, self.context._split((self._handle,), dim, sizes)))

    def pad(self, amounts: Sequence[Operand], mode: PadMode = "constant") -> Tensor:
        if mode not in get_args(PadMode):
            raise ArgumentError(f"the mode is one of {get_args(PadMode)}, not {mode!r}")
        return Tensor(self.context._pad((self._handle,), get_args(PadMode).index(mode), amounts))

    def flip(self, dims: Sequence[int]) -> Tensor:
        return Tensor(self.context._flip((self._handle,), tuple(dims)))

    def python_slice(self, dim: int, start: Operand, end: Operand, step: Operand) -> Tensor:
        """As slice(), but the step may be negative."""
        return Tensor(self.context._python_slice((self._handle,), dim, start, end, step))

    def tile(self, counts: Sequence[Operand]) -> Tensor:
        return Tensor(self.context._tile((self._handle,), counts))

    def sum(self, dims: Sequence[int] = (), keepdim: bool = False) -> Tensor:
        return Tensor(self.context._sum((self._handle,), tuple(dims), keepdim))

    def amax(self, dims: Sequence[int] = (), keepdim: bool = False) -> Tensor:
        return Tensor(self.context._amax((self._handle,), tuple(dims), keepdim))

    def matmul(self, other: Tensor) -> Tensor:
        return Tensor(self.context._matmul(handles_of([self, other])))

    __matmul__ = matmul

    def conv(
        self,
        weight: Tensor,
        *,
        stride: Setting = 1,
        padding: Setting = 0,
        dilation: Setting = 1,
        groups: Operand = 1,
    ) -> Tensor:
        a, b, c = _lists(stride, padding, dilation)
        return Tensor(self.context._conv(handles_of([self, weight]), a, b, c, groups))

    def conv_transpose(
        self,
        weight: Tensor,
        *,
        stride: Setting = 1,
        padding: Setting = 0,
        output_padding: Setting = 0,
        dilation: Setting = 1,
        groups: Operand = 1,
    ) -> Tensor:
        a, b, c, d = _lists(stride, padding, dilation, output_padding)
        return Tensor(self.context._conv_transpose(handles_of([self, weight]), a, b, c, d, groups))

    def pool(
        self,
        kernel: Sequence[Operand],
        *,
        stride: Setting = (),
        padding: Setting = 0,
        dilation: Setting = 1,
        ceil_mode: Operand = False,
    ) -> Tensor:
        a, b, c = _lists(stride, padding, dilation)
        return Tensor(self.context._pool((self._handle,), a, b, c, kernel, ceil_mode))

    def resize(self, sizes: Sequence[Operand]) -> Tensor:
        return Tensor(self.context._resize((self._handle,), sizes))

    def gather(self, dim: int, index: Tensor) -> Tensor:
        return Tensor(self.context._gather(handles_of([self, index]), dim))

    def index_select(self, dim: int, index: Tensor) -> Tensor:
        return Tensor(self.context._index_select(handles_of([self, index]), dim))

    def embedding(self, index: Tensor) -> Tensor:
        """This tensor is the weight."""
        return Tensor(self.context._embedding(handles_of([self, index])))


def handles_of(tensors: Sequence[Tensor]) -> tuple[_native.Handle, ...]:
    return tuple(tensor._handle for tensor in tensors)
