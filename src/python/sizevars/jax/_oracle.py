"""What the library knows of the dimensions of one scope: its constraints, which each exported call checks."""

from __future__ import annotations

import contextlib
import functools
import math
import operator
import threading
import zlib
from typing import Any, TypeAlias

from jax._src.export import shape_poly

from .._context import Context
from .._errors import Error, UnsupportedError
from .._expr import Expr, Kind

Dimension: TypeAlias = Any  # an `int`, or one of JAX's polynomials
Bounds: TypeAlias = tuple[float, float]
UNKNOWN: Bounds = -math.inf, math.inf

_OPERATIONS: dict[Kind, Any] = {
    Kind.ADD: operator.add,
    Kind.MUL: operator.mul,
    Kind.POW: operator.pow,
    Kind.FLOORDIV: operator.floordiv,
    Kind.MOD: operator.mod,
    Kind.MIN: shape_poly.core.min_dim,
    Kind.MAX: shape_poly.core.max_dim,
}


class Oracle:
    """Raises Error unless it finds sizes that meet the constraints."""

    def __init__(self, scope: Any) -> None:
        self._context, self._lock = Context(width="unbounded"), threading.RLock()
        self._factors: dict[Any, Expr] = {}
        self._point: dict[str, int] = {}  # it meets the constraints
        self._values: dict[Any, int] = {}
        self._zeros: dict[Any, bool] = {}
        self._reduced: dict[Any, Dimension] = {}
        facts = []
        for constraint in scope._explicit_constraints:
            difference = self._read(constraint.diff)
            facts.append(difference == 0 if constraint.cmp.name == "EQ" else difference >= 0)
            self._context.assume(facts[-1])
        if facts:
            self._meet(functools.reduce(operator.and_, facts))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the scope starts with none."""
        return type(None), ()

    def _meet(self, constraints: Expr) -> None:
        """At large sizes that differ, few dimensions have one value."""
        large = [size >= 16 + 7 * place for place, size in enumerate(constraints.symbols)]
        total = sum(constraints.symbols, self._context.expr(0))
        mentioning_all = total == total
        point = self._context.example(functools.reduce(operator.and_, large, mentioning_all))
        if (point := point or self._context.example(mentioning_all)) is None:
            raise UnsupportedError("no sizes are found that meet the constraints")
        self._point.update(point)

    # ---- Reading and writing ----

    def _symbol(self, label: str, least: int | None) -> Expr:
        name = f"d{len(self._point)}"
        self._point[name] = 1000 + zlib.crc32(label.encode()) % 1000000
        return self._context.size(name, lo=least)

    def _read_factor(self, factor: Any) -> Expr:
        """JAX's own variables, such as `args[0].shape[0]`, may be 0. A division by 0 may give anything."""
        if factor.var is not None:
            return self._symbol(factor.var, int(factor.var.isidentifier()))
        operands = [self._read(operand) for operand in factor.operands]
        if factor.operation in ("min", "max"):
            return (self._context.min if factor.operation == "min" else self._context.max)(*operands)
        if factor.operation in ("floordiv", "mod") and self._context.prove(operands[1] != 0):
            return operands[0] // operands[1] if factor.operation == "floordiv" else operands[0] % operands[1]
        return self._symbol(str(factor), None)

    def _read(self, dimension: Dimension) -> Expr:
        if not hasattr(dimension, "_sorted_terms"):
            return self._context.expr(int(dimension))
        total = self._context.expr(0)
        for term, coefficient in dimension._sorted_terms:
            product = self._context.expr(int(coefficient))
            for factor, power in term._factors:
                if factor not in self._factors:
                    self._factors[factor] = self._read_factor(factor)
                product *= self._factors[factor] ** power
            total += product
        return total

    def _write(self, expr: Expr, scope: Any) -> Dimension:
        if expr.kind == Kind.INT:
            return int(expr)
        if expr.kind == Kind.SYMBOL:
            factor = next(factor for factor, read in self._factors.items() if read.same_as(expr))
            return shape_poly._DimExpr._from_term(shape_poly._DimTerm.from_factor(factor, 1), 1, scope)
        operands = [self._write(operand, scope) for operand in expr.operands]
        if expr.kind == Kind.NEG:
            return -operands[0]
        if expr.kind not in _OPERATIONS:
            raise UnsupportedError(f"JAX has no {expr.kind.name}")
        return functools.reduce(_OPERATIONS[expr.kind], operands)

    # ---- Questions ----

    def _reduce(self, dimension: Dimension) -> Dimension:
        expr, sample = self._read(dimension), self.sample(dimension)
        if sample is not None and self._context.prove(expr == sample):
            return sample
        simpler = self._context.simplify(expr) if len(expr.symbols) > 1 else expr
        has_fewer = set(map(str, simpler.symbols)) < set(map(str, expr.symbols))
        return self._write(simpler, dimension.scope) if has_fewer else dimension

    def reduced(self, dimension: Dimension) -> Dimension:
        """Without the variables on which it does not depend, so a constant is an `int`."""
        with self._lock, contextlib.suppress(Error, shape_poly.InconclusiveDimensionOperation):
            if (key := dimension._sorted_terms) not in self._reduced:
                self._reduced[key] = self._reduce(dimension)
            return self._reduced[key]
        return dimension

    def sample(self, dimension: Dimension) -> int | None:
        """Its value at one choice of the sizes, so equal dimensions share it. None if it has none."""
        with self._lock, contextlib.suppress(Error):
            if (key := dimension._sorted_terms) not in self._values:
                expr = self._read(dimension)
                self._values[key] = expr.evaluate({size: self._point[str(size)] for size in expr.symbols})
            return self._values[key]
        return None

    def is_zero(self, dimension: Dimension) -> bool:
        with self._lock, contextlib.suppress(Error):
            if (key := dimension._sorted_terms) not in self._zeros:
                self._zeros[key] = bool(self._context.prove(self._read(dimension) == 0))
            return self._zeros[key]
        return False

    def bounds(self, dimension: Dimension) -> Bounds:
        """JAX mostly wants the sign, so that gets a proof of its own."""
        with self._lock, contextlib.suppress(Error):
            expr = self._read(dimension)
            least, most = self._context.bounds(expr)
            lo, hi = -math.inf if least is None else least, math.inf if most is None else most
            if lo < 0 <= hi and self._context.prove(expr >= 0):
                return 0, hi
            limits = (limit for limit in (-1, 0) if lo <= limit < hi and self._context.prove(expr <= limit))
            return lo, next(limits, hi)
        return UNKNOWN
