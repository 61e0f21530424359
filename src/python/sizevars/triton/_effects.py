"""What an operation of PyTorch's does to the values of its operands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch

from ._backward import tensors_in

EMPTY = "empty", "empty_like", "empty_strided", "empty_permuted", "new_empty", "new_empty_strided"
_OVERWRITING = "copy_", "fill_", "zero_", "normal_", "uniform_", "random_", "bernoulli_", "exponential_"
SCATTERING = (
    "index_put_",
    "_index_put_impl_",
    "index_copy_",
    "index_fill_",
    "scatter_",
    "masked_fill_",
    "masked_scatter_",
    "put_",
)
RESIZING = "resize_", "resize_as_", "set_"


def _needs_only_sizes(operation: Any) -> bool:
    name = operation.overloadpacket.__name__
    is_view = operation.is_view or name == "_unsafe_view" or torch.Tag.inplace_view in operation.tags
    return bool(
        is_view
        or operation.namespace == "prim"
        or name.endswith("_like")
        or name.startswith(("new_", "sym_", "is_"))
    )


def _operands(
    operation: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Iterator[tuple[Any, list[Any], bool]]:
    """Each parameter, its tensors, and whether they are changed."""
    for place, parameter in enumerate(() if _needs_only_sizes(operation) else operation._schema.arguments):
        tensors = tensors_in(arguments[place] if place < len(arguments) else keywords.get(parameter.name))
        yield parameter, tensors, bool(parameter.alias_info and parameter.alias_info.is_write)


def _is_ignored(name: str, parameter: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> bool:
    """Each gradient of a convolution reads the other operand, and `addmm` no term whose factor is 0."""
    if name == "convolution_backward" and parameter in ("input", "weight"):
        return not arguments[-1][parameter == "input"]
    return parameter == "self" and keywords.get("beta") == 0


def changed_by(operation: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    return [
        one
        for _, tensors, is_changed in _operands(operation, arguments, keywords)
        if is_changed
        for one in tensors
    ]


def effects_of(
    operation: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[list[Any], list[Any]]:
    """The tensors whose values it reads, and those that it overwrites, or if it is SCATTERING a part of."""
    name, read, written = operation.overloadpacket.__name__, list[Any](), list[Any]()
    for parameter, tensors, is_changed in _operands(operation, arguments, keywords):
        is_ignored = _is_ignored(name, parameter.name, arguments, keywords)
        if is_changed and (parameter.is_out or name in _OVERWRITING or name in SCATTERING or is_ignored):
            written += tensors
        elif not is_ignored:
            read += tensors
    return read, written


def body_of(operation: Any) -> Any:
    """The function that a `custom_op` or a `triton_op` runs on a GPU. None for any other operator."""
    bodies = getattr(torch._library.custom_ops.OPDEFS.get(operation.name()), "_backend_fns", {})
    return bodies.get("cuda") or bodies.get(None)
