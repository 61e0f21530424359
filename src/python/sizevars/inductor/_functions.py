"""Short cuts through PyTorch's own SymPy functions, such as FloorDiv."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import sympy
from torch.utils._sympy import functions

from ..sympy import Node

Function: TypeAlias = Callable[..., Any]

_MOST_RESULTS = 1 << 14
_DIVISIONS = (functions.FloorDiv, functions.ModularIndexing, functions.Mod, functions.PythonMod)


def _is_whole(term: Node) -> bool:
    factors = sympy.Mul.make_args(term)
    return all(
        factor.is_Integer if factor.is_Number else not factor.is_Pow or factor.exp.is_positive
        for factor in factors
    )


def _cancelled(quotient: Node) -> Node:
    """What sympy.simplify is called for: `quotient` is a polynomial over one of its own factors."""
    sums = [factor for factor in sympy.Mul.make_args(quotient) if factor.is_Add]
    terms = [quotient / sums[0] * term for term in sums[0].args] if len(sums) == 1 else [quotient]
    if all(map(_is_whole, terms)):
        return sympy.Add(*terms)
    cancelled = sympy.cancel(quotient)
    return cancelled if all(map(_is_whole, sympy.Add.make_args(cancelled))) else sympy.simplify(quotient)


def _sympy_that_only_cancels() -> types.ModuleType:
    module = types.ModuleType(sympy.__name__)
    vars(module).update(vars(sympy), simplify=_cancelled)
    return module


def _printing_once(original: Function) -> Function:
    texts = functools.lru_cache(maxsize=_MOST_RESULTS)(lambda node: original(node, sympy.StrPrinter()))

    def text(node: Node, printer: Any) -> Any:
        is_plain = type(printer) is sympy.StrPrinter and printer._settings == printer._get_initial_settings()
        return texts(node) if is_plain else original(node, printer)

    return text


def replacements() -> Iterator[tuple[Any, str, Any]]:
    """SymPy's cache forgets all but the last thousand calls."""
    yield functions, "sympy", _sympy_that_only_cancels()
    yield functions.FloorDiv, "_sympystr", _printing_once(functions.FloorDiv._sympystr)
    for function in _DIVISIONS:
        evaluate: Function = functools.lru_cache(maxsize=_MOST_RESULTS, typed=True)(function.eval.__func__)
        yield function, "eval", classmethod(evaluate)
