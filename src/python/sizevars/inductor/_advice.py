"""Export's suggested fixes: the least size, the greatest size and the multiple of each `Dim`.

PyTorch solves them from the spelling of its guards, and we from their meaning. Export keeps the guards on a
multiple of a new root, so there the `Dim` holds every size that they allow. It refuses guards on a plain
`Dim`, so that one is searched for with the very test that the next export will apply.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import sympy
from torch.export.dynamic_shapes import _DerivedDim, _get_dim_name_mapping
from torch.fx.experimental.symbolic_shapes import _is_supported_equivalence
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

from .._errors import Error, UnsupportedError
from .._expr import Expr, Kind
from ..sympy import Node, function_name
from ._lifetimes import ShapeEnv, enforced_range, replaced
from ._reader import Reader, symbols_of
from ._sizes import Sizes
from ._versions import hints_of

_Answer = TypeVar("_Answer")
_LEAST_TRACED = 2  # PyTorch traces as if no size were 0 or 1
_ENDLESS = 2**48
_MOST_MULTIPLES = 64


class _Progression(NamedTuple):
    """The sizes step*k + offset for k in least..greatest."""

    step: int
    offset: int
    least: int
    greatest: int

    def length(self) -> int:
        return self.greatest - self.least + 1


def _period(node: Node) -> int:
    """A multiple of the period of the quotients and remainders by constants."""
    inner = math.lcm(*map(_period, node.args))
    if node.is_Float:
        return math.lcm(inner, sympy.Rational(str(node)).limit_denominator(1024).q)
    if function_name(node).endswith(("Div", "Mod", "ModularIndexing")):
        return inner * math.prod(abs(int(part)) or 1 for part in node.args[1:] if part.is_Number)
    return inner


def _furthest(start: int, limit: int, holds: Callable[[int], bool]) -> int:
    """The last value on the way from `start` to `limit` for which a monotonic test holds."""
    if holds(limit):
        return limit
    good, bad, stride = start, limit, 1 if limit > start else -1
    while abs(stride) < abs(bad - good) and holds(good + stride):
        good, stride = good + stride, 2 * stride
    bad = good + stride if abs(stride) < abs(bad - good) else bad
    while abs(bad - good) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return good


def _rules_out_zero_or_one(guard: Node) -> bool:
    return (
        isinstance(guard, sympy.Ne) and guard.rhs in (0, 1) and not function_name(guard.lhs).endswith("Mod")
    )


def _needed_at_run_time(guards: list[Node]) -> list[Node]:
    """An exported program needs no guard of PyTorch's special cases: `n // 4 != 1`, and so `n != 4`."""
    special = set(filter(_rules_out_zero_or_one, guards))
    special |= {
        sympy.Ne(*one.lhs.args) for one in special if function_name(one.lhs) == "FloorDiv" and one.rhs == 1
    }
    return [guard for guard in guards if guard not in special]


class _Dimension:
    """One symbol, and the guards that use no other."""

    def __init__(self, env: ShapeEnv, symbol: Node, guards: list[Node]) -> None:
        self._env, self.symbol, self._guards = env, symbol, guards
        self._example, self._range = int(hints_of(env)[symbol]), env.var_to_range[symbol]
        self._least, self._greatest = int(self._range.lower), int(min(self._range.upper, _ENDLESS))
        self._steps = sympy.divisors(math.lcm(*map(_period, guards)))[:_MOST_MULTIPLES]

    def sizes(self) -> _Progression | None:
        """None if the example is the only one."""
        hull = self._ask("size", self._hull)
        steps = (step for step in self._steps if self._example // step >= _LEAST_TRACED)
        found = [hull] if hull.step > 1 else map(self._widest_with, steps)
        return max((one for one in found if one.length() > 1), key=_Progression.length, default=None)

    def _ask(self, name: str, ask: Callable[[Expr, list[Expr]], _Answer]) -> _Answer:
        """`ask` gets the size under that name, and the guards on it that we can read."""
        named = sympy.Symbol(name, integer=True)

        def with_guards(reader: Reader) -> _Answer:
            guards = []
            for guard in _needed_at_run_time(self._guards):
                with contextlib.suppress(Error):
                    guards.append(reader.read_fact(guard.xreplace({self.symbol: named})))
            return ask(reader.from_sympy(named), guards)

        known = enforced_range(self._env, self.symbol, self._range)
        return Sizes({named: known & ValueRanges(-int_oo, _ENDLESS)}).answer(None, with_guards)

    def _hull(self, size: Expr, guards: list[Expr]) -> _Progression:
        context = size.context
        for guard in guards:
            context.assume(guard)
        step, (lo, hi) = context.congruence(size)[0] or 1, context.bounds(size)
        offset = self._example % step - step * (self._example < step)  # the root's example must not be 0
        return _Progression(
            step, offset, -((offset - (lo or 0)) // step), ((hi or _ENDLESS) - offset) // step
        )

    def _widest_with(self, step: int) -> _Progression:
        example, offset = divmod(self._example, step)
        guards = [guard.xreplace({self.symbol: step * self.symbol + offset}) for guard in self._guards]
        first = max(-((offset - self._least) // step), _LEAST_TRACED)
        last = (self._greatest - offset) // step

        def holds(lo: int, hi: int) -> bool:
            is_endless = hi == last and self._greatest == _ENDLESS
            ranges = ((self.symbol, ValueRanges(lo, int_oo if is_endless else hi)),)
            evaluate = self._env._maybe_evaluate_static
            return all(evaluate(guard, axioms=(), var_to_range=ranges) is sympy.true for guard in guards)

        least = _furthest(example, first, lambda lo: holds(lo, example))
        greatest = _furthest(example, last, lambda hi: holds(least, hi))
        return _Progression(step, offset, 0 if least == _LEAST_TRACED < greatest else least, greatest)

    def unsaid(self, name: str) -> str | None:
        """The guards in lowest terms, if they are more than two ends and a multiple."""

        def ask(size: Expr, guards: list[Expr]) -> str | None:
            context = size.context
            needed = context.simplify(context.build(Kind.AND, [*guards, True]))
            with context.scope():
                step, offset, least, greatest = self._hull(size, guards)
            context.assume(
                (size % step == offset % step) & (least <= size // step) & (size // step <= greatest)
            )
            return None if least == greatest or context.prove(needed) else str(needed)

        return self._ask(name, ask)


def _dim_text(name: str, least: int, greatest: Any) -> str:
    ends = [f", min={least}"] * (least > 0) + [f", max={greatest}"] * (greatest is not int_oo)
    return f"{name} = Dim('{name}'{''.join(ends)})"


class Advice:
    """Raises UnsupportedError for the rare `Dim` that it cannot restate."""

    def __init__(self, env: ShapeEnv, debug_names: Mapping[str, str], dynamic_shapes: Any) -> None:
        self._env, self._dims = env, _get_dim_name_mapping(dynamic_shapes)
        sources = {symbol: found[0].name for symbol, found in env.var_to_sources.items() if found}
        names = {symbol: debug_names.get(source, source) for symbol, source in sources.items()}
        self._names = {symbol: name for symbol, name in names.items() if name in self._dims}
        self._values: dict[Node, Node] = {}  # of the free symbols, as they are to be declared
        self._notes: list[str] = []
        self._definitions: list[str] = []
        free = [symbol for symbol in self._names if replaced(env, symbol) == symbol]
        for dimension, sizes in self._solve(free):
            self._restate(dimension, sizes)

    def text(self) -> str:
        fixes = [*self._definitions, *dict.fromkeys(self._equations())]
        if not fixes:
            raise UnsupportedError("no change of a `Dim` was found")
        return "".join(self._notes) + "\nSuggested fixes:\n  " + "\n  ".join(fixes)

    def _solve(self, symbols: list[Node]) -> list[tuple[_Dimension, _Progression | None]]:
        """Once a size is a constant, a guard that it shared with another is on that one alone."""
        guards = list(dict.fromkeys(replaced(self._env, guard.expr) for guard in self._env.guards))
        fixed: dict[Node, tuple[_Dimension, None]] = {}
        while True:
            left = [guard.xreplace({s: hints_of(self._env)[s] for s in fixed}) for guard in guards]
            dimensions = [
                _Dimension(self._env, symbol, [guard for guard in left if symbols_of(guard) == {symbol}])
                for symbol in symbols
                if symbol not in fixed
            ]
            solved = [(dimension, dimension.sizes()) for dimension in dimensions]
            if all(sizes for _, sizes in solved):
                return [*fixed.values(), *solved]
            fixed.update((dimension.symbol, (dimension, None)) for dimension, sizes in solved if not sizes)

    def _restate(self, dimension: _Dimension, sizes: _Progression | None) -> None:
        name = self._names[dimension.symbol]
        dim = self._dims[name]
        if isinstance(dim, _DerivedDim):
            raise UnsupportedError(f"`{name}` was not solved for its root")
        if condition := dimension.unsaid(name):
            self._notes.append(f"\nThe program needs `{condition}`, which no `Dim` says exactly.")
        if sizes is None or sizes.step * (sizes.greatest - 1) + sizes.offset < dim.min:
            self._values[dimension.symbol] = hints_of(self._env)[dimension.symbol]
            return
        step, offset, least, greatest = sizes
        root = name if step == 1 else f"_{name}"
        self._values[dimension.symbol] = step * sympy.Symbol(root, integer=True) + offset
        least = max(least, -((offset - dim.min) // step))
        end = int_oo if greatest == (_ENDLESS - offset) // step else greatest
        if step > 1 or (least, end) != (dim.min, dim.max):
            self._definitions.append(_dim_text(root, least, end))

    def _equations(self) -> Iterator[str]:
        for symbol, name in self._names.items():
            solved = replaced(self._env, symbol)
            if isinstance(self._dims[name], _DerivedDim) or not symbols_of(solved) <= self._values.keys():
                continue
            value = sympy.expand(solved.xreplace(self._values))
            if str(value) != name and (value.is_Integer or _is_supported_equivalence(value)):
                yield f"{name} = {value}"
                derived = (
                    dim for dim in self._dims.values() if getattr(dim, "root", None) is self._dims[name]
                )
                yield from (f"{dim.__name__} = {sympy.expand(dim.fn(value))}" for dim in derived)
