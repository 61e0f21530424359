"""Whether an index, as SymPy has come to spell it, suits the integer type that Inductor will pick.

The library keeps an answer within the values of its query. But the query may hold a large value that Inductor
would have removed, and Inductor widens a kernel by the plain interval of an index. So intervals at the hints
have the last word.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterable, Mapping

from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges, bound_sympy

from .._errors import UnsupportedError
from ..sympy import Node, function_name

_Interval = tuple[int, int]
_INT32_MAX, _INT64_MAX = 2**31 - 1, 2**63 - 1


def _hull(values: Iterable[int]) -> _Interval:
    ends = list(values)
    return min(ends), max(ends)


def _product(a: _Interval, b: _Interval) -> _Interval:
    return _hull(x * y for x in a for y in b)


def _quotient(a: _Interval, b: _Interval) -> _Interval:
    return _hull(x // y for x in a for y in b) if b[0] > 0 else _product(a, (-1, 1))


class Intervals:
    """A symbol with neither a hint nor an extent counts as 1."""

    def __init__(self, hints: Mapping[Node, Node], extents: Mapping[Node, Node]) -> None:
        self._hints, self._largest = hints, _INT64_MAX
        self._known: dict[Node, _Interval] = {}
        steps = {var: max(self.of(extent)[1], 1) for var, extent in extents.items()}
        self._known = {var: (0, count - 1) for var, count in steps.items()}
        self._largest = _INT32_MAX if math.prod(steps.values()) <= _INT32_MAX else _INT64_MAX

    def of(self, node: Node) -> _Interval:
        """Raises UnsupportedError if a value on the way is too large."""
        if node not in self._known:
            lo, hi = self._known[node] = self._compute(node)
            if max(-lo, hi) > self._largest:
                raise UnsupportedError("an index may not fit in its kernel's type")
        return self._known[node]

    def _compute(self, node: Node) -> _Interval:
        if not node.args:
            value = self._hints.get(node, node)
            return (int(value),) * 2 if value.is_Integer else (1, 1)
        name, parts = function_name(node), [self.of(part) for part in node.args]
        if name == "Add":
            return sum(map(operator.itemgetter(0), parts)), sum(map(operator.itemgetter(1), parts))
        if name == "Mul":
            return functools.reduce(_product, parts)
        if name == "Pow" and node.exp.is_Integer:
            return functools.reduce(_product, [parts[0]] * int(node.exp), (1, 1))
        if name in ("FloorDiv", "CleanDiv"):
            return _quotient(parts[0], parts[1])
        if name in ("ModularIndexing", "Mod", "PythonMod"):
            return 0, max(parts[-1][1] - 1, 0)
        if name in ("Min", "Max"):
            lows, highs = zip(*parts, strict=True)
            return (min(lows), min(highs)) if name == "Min" else (max(lows), max(highs))
        return _hull(abs(end) if name == "Abs" else end for part in parts for end in part)


def would_widen(index: Node, sizes: Mapping[Node, Node], extents: Mapping[Node, Node]) -> bool:
    """Where the loops of an index are static, Inductor bounds it over all sizes that fit in 32 bits."""
    symbols = index.free_symbols
    loops = {var: extent for var, extent in extents.items() if var in symbols}
    if symbols.isdisjoint(sizes) or not all(isinstance(n, int) or n.is_Integer for n in loops.values()):
        return False
    ranges = {var: ValueRanges(0, max(int(extent) - 1, 0)) for var, extent in loops.items()}
    for size in symbols & sizes.keys():
        ranges[size] = ValueRanges(min(sizes[size].lower, _INT32_MAX), min(sizes[size].upper, _INT32_MAX))
    try:
        return bool(_INT32_MAX < bound_sympy(index, ranges).upper < int_oo)
    except (ZeroDivisionError, TypeError, ValueError, AttributeError):  # Inductor then leaves the type alone
        return False
