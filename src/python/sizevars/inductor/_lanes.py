"""Computes the masks of a C++ kernel in 32-bit lanes, at every size.

With static shapes Inductor narrows the comparisons of pads, slices and concatenations. A dynamic size has no
upper end, so it leaves them in 64 bits, which takes two registers and a conversion before each load. But
`a + i*step < b` is `i*step < b - a`, and a gap that is wider than the lanes reach may be cut short.
"""

from __future__ import annotations

from typing import Any

import torch
from torch._inductor.codegen import cpp
from torch._inductor.virtualized import V

from ..sympy import Node
from ._cpp_kernels import stays_below
from ._lifetimes import Function

_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_REACH, _LONGEST_STEP = 2**30, 2**20  # a vector has fewer than 2^10 lanes


def _noting_its_scalars(original: Function) -> Function:
    def vector_of(kernel: Any, first: Any, *step: Any) -> Any:
        vector = original(kernel, first, *step)
        if first.dtype == torch.int64:
            vector.sizevars_first, vector.sizevars_step = first, step[0] if step else 0
        return vector

    return vector_of


def _noting_the_index(original: Function) -> Function:
    def index_expr(index: Node, dtype: torch.dtype) -> Any:
        vector = original(index, dtype)
        if hasattr(vector, "sizevars_step"):
            vector.sizevars_index = index
        return vector

    return index_expr


def _may_narrow(ramp: Any, bound: Any) -> bool:
    """Whether `ramp` is an index that never wraps, and `bound` is the same in each lane."""
    return (
        hasattr(ramp, "sizevars_index")
        and getattr(bound, "sizevars_step", None) == 0
        and abs(ramp.sizevars_step) <= _LONGEST_STEP
        and V.kernel._get_num_vectors(torch.int64) == 2 * V.kernel._get_num_vectors(torch.int32)
        and stays_below(ramp.sizevars_index, 2**62)
    )


def _narrowed(ramp: Any, bound: Any) -> tuple[str, str]:
    vector, first = V.kernel._get_vec_type(torch.int32), ramp.sizevars_first
    gap = f"std::clamp<int64_t>({bound.sizevars_first}, {first} - {_REACH}, {first} + {_REACH}) - {first}"
    return f"{vector}::arange(0, {ramp.sizevars_step})", f"{vector}(static_cast<int32_t>({gap}))"


def _in_narrow_lanes(sign: str) -> Function:
    def wrap(original: Function) -> Function:
        def compare(x: Any, y: Any) -> Any:
            if _may_narrow(x, y):
                left, right = _narrowed(x, y)
            elif _may_narrow(y, x):
                right, left = _narrowed(y, x)
            else:
                return original(x, y)
            return f"{V.kernel._get_mask_type(torch.int32)}({left} {sign} {right})"

        return compare

    return wrap


WRAPPED: list[tuple[Any, str, Function]] = [
    (cpp.CppVecKernel, "arange", _noting_its_scalars),
    (cpp.CppVecKernel, "broadcast", _noting_its_scalars),
    (cpp.CppVecOverrides, "index_expr", _noting_the_index),
    *((cpp.CppVecOverrides, name, _in_narrow_lanes(sign)) for name, sign in _SIGNS.items()),
]
