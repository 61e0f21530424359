"""The integers of a wrapper, as PyTorch's symbolic ones, and their translation."""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import sympy
import torch
import torch.export._trace  # a guard needs it, and each check would load it anew
import triton
from torch._dynamo.source import ConstantSource
from torch._subclasses import fake_impls
from torch.fx.experimental.symbolic_shapes import DimDynamic, GuardOnDataDependentSymNode, ShapeEnv
from torch.utils._sympy.numbers import int_oo

from .._errors import UnsupportedError
from .._expr import Expr
from ..sympy import Converter, Node, function_name
from ._frames import for_the_user, is_in_a_message, users_line
from ._model import Path, Symbols

FEW_VALUES, MANY_VALUES = 4, 24  # to follow, where a wrapper or a kernel needs a number's value
_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "BitwiseFn_bitwise_and": operator.and_,
    "BitwiseFn_bitwise_or": operator.or_,
    "BitwiseFn_bitwise_xor": operator.xor,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
}


class Numbers(Converter):
    """A symbol of PyTorch's stands for any expression, so that it needs to know nothing of `NextPow2`."""

    def __init__(self, symbols: Symbols, path: Path) -> None:
        super().__init__(symbols.context)
        self.env = ShapeEnv(specialize_zero_one=False, duck_shape=False)
        for name in ("evaluate_expr", "guard_or_defer_runtime_assert"):
            setattr(self.env, name, self._noting_guards(getattr(self.env, name)))
        self._symbols, self._path = symbols, path
        self.positive: set[Expr] = set()
        self.fixed: set[Expr] = set()
        self._made: dict[Expr, Any] = {}
        self._unknowns = 0

    def value_of(self, expr: Expr) -> int:
        return expr.evaluate({symbol: self._path.point[str(symbol)] for symbol in expr.symbols})

    def symbolic(self, expr: Expr) -> Any:
        if not expr.symbols or expr in self.fixed:
            return self.value_of(expr)
        if expr not in self._made:
            hint, source = self.value_of(expr), ConstantSource(f"n{len(self._made)}")
            lo, hi = self.context.bounds(expr)
            hi = None if lo == hi else hi  # or PyTorch would put the number in its place
            lo = 1 if expr in self.positive else lo
            symbol = self.env.create_symbol(
                hint,
                source,
                DimDynamic.DYNAMIC,
                positive=(lo or 0) > 0 or None,
                do_not_specialize_zero_one=True,
            )
            self.env.constrain_symbol_range(
                symbol, -int_oo if lo is None else lo, int_oo if hi is None else hi
            )
            self._converted[symbol] = expr
            self._made[expr] = self.env.create_symintnode(symbol, hint=hint)
        return self._made[expr]

    def unknown(self, what: str, lo: int | None, hi: int | None, example: int = 1) -> Expr:
        """A number that the wrapper has from the values of a tensor."""
        self._unknowns += 1
        name = f"data{self._unknowns}_{lo}_{hi}".replace("-", "m")
        self._symbols.unknowns[name] = f"{what} at {users_line()}"
        self._path.point.setdefault(name, example)
        return self._symbols.size(name, what, lo, hi)

    def of(self, number: Any) -> Expr:
        return self.from_sympy(
            number.node.expr if isinstance(number, (torch.SymInt, torch.SymBool)) else int(number)
        )

    def _read_symbol(self, symbol: Node) -> Expr:
        if not (symbol.is_integer and self.env.is_unbacked_symint(symbol)):
            raise UnsupportedError(f"`{symbol}` is a float")
        return self.unknown("a size from data", 0 if self.env.var_to_range[symbol].lower >= 0 else None, None)

    def _read(self, node: Node) -> Expr:
        if function_name(node) in _FUNCTIONS:
            return _FUNCTIONS[function_name(node)](*map(self.from_sympy, node.args))
        if function_name(node) in ("PowByNatural", "Pow") and node.args[0] == 2:
            return 2 ** self.from_sympy(node.args[1])
        return super()._read(node)

    def _noting_guards(self, evaluate: Callable[..., Any]) -> Callable[..., Any]:
        def evaluate_expr(question: Node, *arguments: Any, **keywords: Any) -> Any:
            count, is_test = (
                len(self.env.guards),
                isinstance(question, sympy.logic.boolalg.Boolean) and not question.is_Symbol,
            )
            try:
                answer = evaluate(question, *arguments, **keywords)
            except GuardOnDataDependentSymNode:
                if not is_test:
                    raise
                return sympy.S(self.guard(self.unknown("a test of values", 0, 1) == 1))
            for guard in self.env.guards[count:]:
                try:
                    self._add(self.from_sympy(guard.expr), MANY_VALUES if is_test else FEW_VALUES)
                except UnsupportedError:
                    self._path.unmodelled.append((users_line(), f"the other side of the test `{guard.expr}`"))
            return answer

        return evaluate_expr

    def _add(self, guard: Expr, alternatives: int) -> None:
        if guard.symbols:
            self._path.guards.setdefault(guard, (users_line(), alternatives))

    def guard(self, condition: Expr, alternatives: int = MANY_VALUES) -> bool:
        holds = bool(self.value_of(condition))
        self._add(condition if holds else ~condition, alternatives)
        return holds

    def pin(self, expr: Expr) -> int:
        self.guard(expr == self.value_of(expr))
        return self.value_of(expr)

    # ---- What Python does with an `int`, and PyTorch not with a SymInt ----

    def _next_power_of_2(self, number: Any) -> Any:
        """Triton's gives 0 for 0."""
        value = self.of(number)
        return self.symbolic(self.context.next_pow2(value) if number > 0 else 0 * value)

    def _bit_length(self, number: Any) -> Any:
        return self.symbolic(self.context.log2(self.context.next_pow2(abs(self.of(number)) + 1)))

    def _dividing(self, divide: Callable[[Any, Any], Any], is_reflected: bool) -> Callable[[Any, Any], Any]:
        """Python raises for a divisor of 0, so that is a path."""

        def method(own: Any, other: Any) -> Any:
            divisor = own if is_reflected else other
            if isinstance(divisor, torch.SymInt) and not divisor != 0:
                raise ZeroDivisionError("division by zero")
            return divide(own, other)

        return method

    def _end_of_a_slice(self, size: Any, index: Any) -> Any:
        """Where its sign is not evident, PyTorch would take it for a size from data."""
        if (known := _SLICE_INDEX(size, index)) is not None:
            return known
        end, length, context = self.of(index), self.of(size), self.context
        clamped = context.min(end, length) if self.guard(end >= 0) else context.max(end + length, 0)
        return self.symbolic(context.simplify(clamped))

    @contextlib.contextmanager
    def like_integers(self) -> Iterator[None]:
        rounding = triton.next_power_of_2
        plain = rounding.fn
        changes: list[tuple[Any, str, Any]] = [
            (rounding, "fn", lambda n: self._next_power_of_2(n) if isinstance(n, torch.SymInt) else plain(n)),
            (torch.SymInt, "bit_length", lambda n: self._bit_length(n)),
            (torch.SymInt, "__hash__", for_the_user(torch.SymInt.__hash__, lambda n: hash(int(n)))),
            (torch.SymInt, "__repr__", for_the_user(torch.SymInt.__repr__, _as_text)),
            (torch.SymInt, "__format__", for_the_user(torch.SymInt.__format__, _as_text)),
            (torch.SymInt, "__divmod__", lambda a, b: (a // b, a % b)),
            (torch.SymInt, "__rdivmod__", lambda b, a: (a // b, a % b)),
            (fake_impls, "_compute_slice_index", self._end_of_a_slice),
            (math, "sqrt", for_the_user(math.sqrt, lambda x: x**0.5 if _is_symbolic(x) else _SQRT(x))),
        ]
        for name in ("floordiv", "mod", "truediv"):
            for method in (f"__{name}__", f"__r{name}__"):
                divide = self._dividing(getattr(torch.SymInt, method), method.startswith("__r"))
                changes.append((torch.SymInt, method, divide))
        with contextlib.ExitStack() as undo:
            for owner, name, value in changes:
                undo.enter_context(mock.patch.object(owner, name, value, create=True))
            yield


_SQRT, _SLICE_INDEX = math.sqrt, fake_impls._compute_slice_index


def _as_text(number: Any, form: str = "") -> str:
    return format(number.node.hint or 0 if is_in_a_message() else int(number), form)


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, (torch.SymInt, torch.SymFloat))
