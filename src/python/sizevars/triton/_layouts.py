"""The layouts of a wrapper's tensors. A trace has one for each input, but stands for all of them until the
wrapper has seen something that depends on it."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch.utils import _pytree as pytree

from .._expr import Expr
from ._arguments import Arguments, Given, Gradient, layouts_of
from ._backward import tensors_in
from ._model import Symbols
from ._numbers import Numbers
from ._places import BROADCAST, strides_in

_SAME_LAYOUT = "clone", "_to_copy", "detach", "alias"
_ROW_MAJOR = "mm", "addmm", "bmm", "baddbmm"
_ROWS = {"memory_format": torch.contiguous_format}


@dataclasses.dataclass
class _Layout:
    """The inputs on whose order in memory a tensor's strides depend. It may have the strides `of` one."""

    inputs: tuple[Given, ...] = ()
    of: Given | None = None
    is_view: bool = False
    dims: tuple[int, ...] = ()
    """For each dimension, the one of `of` that it is."""
    original: Any = None
    """The view that `contiguous()` has copied. At sizes of 1 it would have given the view itself."""


def _permuted(name: str, dims: tuple[int, ...], arguments: Sequence[Any]) -> tuple[int, ...]:
    if name == "permute":
        return tuple(dims[k] for k in arguments[1])
    swapped, (a, b) = list(dims), arguments[1:] or (0, 1)
    swapped[a], swapped[b] = dims[b], dims[a]
    return tuple(swapped)


def _layout_of(tensor: Any) -> _Layout:
    return vars(tensor).get("sizevars_layout") or _Layout()


def ask_for_ones(tensor: Any, dims: Any = None) -> None:
    """PyTorch would squeeze no dimension whose size is a symbol, and make no guard."""
    for dim in range(tensor.dim()) if dims is None or not tensor.dim() else pytree.tree_leaves(dims):
        bool(tensor.shape[dim] == 1)


class Layouts:
    def __init__(
        self,
        symbols: Symbols,
        arguments: Arguments,
        numbers: Numbers,
        point: dict[str, int],
        is_made_empty: Callable[[Any], bool],
    ) -> None:
        self._symbols, self._arguments, self._numbers = symbols, arguments, numbers
        self._point, self._is_made_empty = point, is_made_empty

    def _may_be_empty(self, one: Given) -> bool:
        return not self._numbers.positive.issuperset(one.sizes)

    def tensor(self, one: Given, sizes: Sequence[Any], dtype: Any) -> Any:
        at_least_one = (lambda n: torch.sym_max(n, 1)) if self._may_be_empty(one) else (lambda n: n)
        tensor = torch.empty_strided(
            sizes, strides_in(one.places_at(self._point), sizes, at_least_one), dtype=dtype
        )
        tensor.sizevars_layout = (
            _Layout((one,), one, dims=tuple(range(len(sizes)))) if one.places else _Layout()
        )
        return tensor

    def span_of_a_gradient(self, tensor: Any) -> Expr | None:
        """In all of its layouts. None for any other tensor."""
        if not isinstance(one := _layout_of(tensor).of, Gradient):
            return None
        where, least = self._symbols.context.where, self._symbols.context.min
        pairs = zip(one.places, one.sizes, strict=True)
        return self._symbols.product(where(place == BROADCAST, least(n, 1), n) for place, n in pairs)

    def observe_view(self, tensor: Any) -> None:
        """In another layout, a view may be a copy, or reach other elements."""
        if _layout_of(tensor).is_view:
            self.observe(tensor)

    def observe(self, tensor: Any) -> None:
        for one in _layout_of(tensor).inputs:
            places = (place == self._point[str(place)] for place in one.places)
            self._numbers.guard(self._symbols.all_of(places), len(layouts_of(one)))

    def _needs_no_copy(self, view: Any) -> bool:
        self.observe(view)
        sizes, strides = (list(map(self._numbers.of, row)) for row in (view.shape, view.stride()))
        tests = (
            (n == 1) | (strides[k] == self._symbols.product(sizes[k + 1 :])) for k, n in enumerate(sizes)
        )
        return self._numbers.guard(self._symbols.all_of(tests))

    def stride(self, tensor: Any, dim: int | None = None) -> Any:
        if one := _layout_of(tensor).of:
            own = self._arguments.strides_of(one, self._may_be_empty(one))
            strides = tuple(self._numbers.symbolic(own[k]) for k in _layout_of(tensor).dims)
        elif (original := _layout_of(tensor).original) is not None and self._needs_no_copy(original):
            strides = original.stride()
        else:
            self.observe(tensor)
            strides = tensor.stride()
        return strides if dim is None else strides[dim]

    def is_contiguous(self, tensor: Any, **keywords: Any) -> bool:
        if (one := _layout_of(tensor).of) and not keywords:
            places = (one.places[dim] == k for k, dim in enumerate(_layout_of(tensor).dims))
            return self._numbers.guard(self._symbols.all_of(places))
        self.observe(tensor)
        return self._is_contiguous_here(tensor, keywords)

    def contiguous(self, tensor: Any, **keywords: Any) -> Any:
        """For any layout it gives the same, but for what a write to it does to the original."""
        if not isinstance(tensor, FakeTensor):
            return tensor.contiguous(**keywords)
        if self._is_made_empty(tensor):
            self.observe(tensor)
        if self._is_contiguous_here(tensor, keywords):
            result = torch.ops.aten.alias(tensor) if _layout_of(tensor).inputs else tensor
        else:
            result = tensor.clone(**(keywords or _ROWS))
        is_of_a_view = tensor._is_view() and not (_layout_of(tensor).of or keywords) and result is not tensor
        result.sizevars_layout = _Layout(original=tensor if is_of_a_view else None)
        return result

    def _is_contiguous_here(self, tensor: Any, keywords: dict[str, Any]) -> bool:
        return bool(
            torch._prims_common.is_contiguous_for_memory_format_or_false(tensor, **(keywords or _ROWS))
        )

    def pass_on(self, operation: Any, arguments: Any, keywords: dict[str, Any], results: list[Any]) -> None:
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
                # A copy of a broadcast tensor has other strides.
                of = first.of if operation.is_view or not isinstance(first.of, Gradient) else None
                result.sizevars_layout = _Layout(inputs, of, first.is_view and operation.is_view, first.dims)
            elif first.of and name in ("permute", "transpose", "t"):
                result.sizevars_layout = _Layout(
                    inputs, first.of, dims=_permuted(name, first.dims, arguments)
                )
            elif not name.endswith("_like") and (
                operation.is_view or result.dim() > 1 or name == "_unsafe_view"
            ):
                result.sizevars_layout = _Layout(inputs, None, operation.is_view or name == "_unsafe_view")
