"""The functions of JAX that the adapter wraps. JAX answers first, and just as it would alone."""

from __future__ import annotations

import operator
import threading
from typing import Any

from jax._src.export import shape_poly, shape_poly_decision  # noqa: F401  (the second fills in the first)

from .._errors import Error
from .._hosts import Function, Wrapping
from ._oracle import UNKNOWN, Bounds, Dimension, Oracle

_POLYNOMIAL = shape_poly._DimExpr


class _ThisThread(threading.local):
    is_alone = False  # JAX is, as its own tables go by spelling


_THIS_THREAD = _ThisThread()


def _alone(original: Function) -> Function:
    def function(*arguments: Any) -> Any:
        outer, _THIS_THREAD.is_alone = _THIS_THREAD.is_alone, True
        try:
            return original(*arguments)
        finally:
            _THIS_THREAD.is_alone = outer

    return function


_MAKING = threading.Lock()


def _oracle_of(dimension: Dimension) -> Oracle | None:
    """A constraint is checked as it is first read, so none may be simplified by itself."""
    if _THIS_THREAD.is_alone or not isinstance(dimension, _POLYNOMIAL) or not dimension.scope._initialized:
        return None
    scope = vars(dimension.scope)
    with _MAKING:
        if scope.get("sizevars") is None:
            try:
                scope["sizevars"] = _alone(Oracle)(dimension.scope)
            except Error:
                scope["sizevars"] = False
    return scope["sizevars"] or None


def _sample_of(dimension: Dimension) -> int | None:
    oracle = _oracle_of(dimension)
    return oracle.sample(dimension) if oracle else None


def _without_idle_variables(original: Function) -> Function:
    """A polynomial of variables alone stays, since JAX solves the variables from those of the inputs."""

    def normalize(terms: Any, scope: Any) -> Dimension:
        dimension = original(terms, scope)
        has_operation = any(factor.var is None for term, _ in terms for factor, _ in term._factors)
        oracle = _oracle_of(dimension) if has_operation else None
        return _alone(oracle.reduced)(dimension) if oracle else dimension

    return normalize


def _with_our_bounds(original: Function) -> Function:
    def bounds(dimension: Dimension, precision: Any) -> Bounds:
        if not (oracle := _oracle_of(dimension)):
            return original(dimension, precision)  # type: ignore[no-any-return]
        try:
            theirs: Bounds = _alone(original)(dimension, precision)
        except shape_poly.InconclusiveDimensionOperation:  # for a divisor that may be 0
            if (ours := oracle.bounds(dimension)) == UNKNOWN:
                raise
            return ours
        ours = theirs if precision._bounds_are_sufficient(*theirs) else oracle.bounds(dimension)
        return max(theirs[0], ours[0]), min(theirs[1], ours[1])

    return bounds


def _with_our_equality(original: Function) -> Function:
    """JAX's caches put one of two equal dimensions for the other, in any later trace. So the two must have
    the same scope and the same variables, and none is equal to an `int`.

    Only two that hash alike are put to the prover. So that stays rare, and the two functions agree.
    """

    def is_equal(a: Dimension, b: Any) -> bool:
        if _alone(original)(a, b):
            return True
        if not (isinstance(b, _POLYNOMIAL) and a.scope is b.scope and (oracle := _oracle_of(a))):
            return False
        if (sample := oracle.sample(a)) is None or sample != oracle.sample(b):
            return False
        return a._get_vars() == b._get_vars() and oracle.is_zero(_alone(operator.sub)(a, b))

    return is_equal


def _hashing_the_sample(original: Function) -> Function:
    return lambda dimension: (
        original(dimension) if (sample := _sample_of(dimension)) is None else hash(sample)
    )


def _hashing_the_spelling(original: Function) -> Function:
    """A factor keeps its hash, which may be from before the adapter."""
    return lambda factor: factor._hash or _alone(original)(factor)


WRAPPED: list[Wrapping] = [
    (shape_poly, "_bounds_decision", _with_our_bounds),
    (_POLYNOMIAL, "_normalize_sorted_terms", _without_idle_variables),
    (_POLYNOMIAL, "__eq__", _with_our_equality),
    (_POLYNOMIAL, "__hash__", _hashing_the_sample),
    (shape_poly._DimFactor, "__hash__", _hashing_the_spelling),
]
