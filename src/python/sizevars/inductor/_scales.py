"""Keeps the scale of nearest upsampling a constant, and reads it as an integer where that is exact."""

from __future__ import annotations

import types
from typing import Any

import sympy
import torch
from torch._decomp import decompositions
from torch.fx.experimental.symbolic_shapes import statically_known_true

from ._lifetimes import Function

_LONGEST_EXACT = 2**23  # a float32 holds each position below this, plus a half


def _scale_of(before: Any, after: Any, given: float | None) -> float | None:
    """None unless it is a constant."""
    if given is not None and given > 0:
        return given
    if not (isinstance(before, torch.SymInt) and isinstance(after, torch.SymInt)):
        return None
    ratio = sympy.sympify(after.node.expr) / before.node.expr
    return float(ratio) if ratio.is_Integer and ratio > 0 else None


def _is_exact(scale: float | None, after: Any) -> bool:
    """Multiplying by the inverse of a power of two rounds nothing."""
    is_power = scale is not None and float(scale).is_integer() and int(scale).bit_count() == 1
    return is_power and bool(statically_known_true(after <= _LONGEST_EXACT))


def _with_constant_scales(original: Function) -> Function:
    """PyTorch computes `size / (size*scale)` at every step. A size of 1 gives the same number."""

    def compute_indices(tensor: Any, output_size: Any, scales: Any, exact: bool = False) -> Any:
        sizes = tensor.shape[-len(output_size) :]
        scales = list(map(_scale_of, sizes, output_size, scales))
        shape = [size if scale is None else 1 for size, scale in zip(sizes, scales, strict=True)]
        indices = original(
            types.SimpleNamespace(shape=shape, device=tensor.device), output_size, scales, exact
        )
        for axis, (scale, after) in enumerate(zip(scales, output_size, strict=True)):
            if _is_exact(scale, after):
                positions = torch.arange(after, device=tensor.device)
                indices[axis] = torch.div(positions, int(scale), rounding_mode="floor").view(
                    indices[axis].shape
                )
        return indices

    return compute_indices


WRAPPED: list[tuple[Any, str, Function]] = [
    (decompositions, "_compute_upsample_nearest_indices", _with_constant_scales)
]
