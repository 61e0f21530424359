"""Tensors, whose views take PyTorch's arguments and record the guards that they need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from . import _native
from ._expr import Expr, Operand


class Layout(NamedTuple):
    sizes: tuple[Expr, ...]
    strides: tuple[Expr, ...]
    offset: Expr
    copy: bool
    """Whether a reshape on the way had to copy, or the tensor is a result."""


class Inverse(NamedTuple):
    index: tuple[Expr, ...]  # type: ignore[assignment]
    is_held: Expr


class Tensor:
    """Comes from `Context.input()`, and is valid until its scope is popped."""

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
        return Tensor(self.context._permute(self._handle, tuple(dims)))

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
