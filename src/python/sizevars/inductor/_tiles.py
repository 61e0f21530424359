"""Leaves a C++ kernel scalar where it would transpose tiles whose rows hold only a few elements.

Each such row takes a masked load and a masked store, whose cost varies twofold with the code around them.
Inductor has this rule for a single loop, but not for the inner one of a tile.
"""

from __future__ import annotations

import collections
from typing import Any

from torch._inductor.codegen import cpp, cpp_utils

from ._lifetimes import Function

_LONGEST_ROW, _MOST_OPERATIONS = 4, 10
_CHEAP = frozenset(["load", "store", "constant", "add", "sub", "mul", "neg", "square", "output"])


def _is_cheap(bodies: list[Any]) -> bool:
    """Scalar code is slow to convert a float of less than 32 bits."""
    counts = sum((body.op_counts for body in bodies), collections.Counter[str]())
    types = cpp_utils._get_dtype_from_loopbodies(bodies)
    has_short_floats = any(one.is_floating_point and one.itemsize < 4 for one in types)
    return counts.keys() <= _CHEAP and counts.total() <= _MOST_OPERATIONS and not has_short_floats


def _without_short_rows(original: Function) -> Function:
    def select_tiling_indices(selector: Any, functions: Any, sizes: Any, lanes: int) -> Any:
        tiled = original(selector, functions, sizes, lanes)
        if len(tiled) == 2 and _is_cheap(cpp_utils._get_loop_body(functions)):
            row = sizes[0][0][-1]
            if row.is_Integer and row <= _LONGEST_ROW:
                return []
        return tiled

    return select_tiling_indices


WRAPPED: list[tuple[Any, str, Function]] = [(cpp.TilingSelect, "_select_tiling_indices", _without_short_rows)]
